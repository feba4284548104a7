//! Games that an imitator plays in order to learn from them.

use rayon::prelude::*;
use stackbout_bots::{Bot, BotError, BotFactory, Seating, play};
use stackbout_engine::{Name, Rules, bot_seed, match_seed};
use stackbout_record::Decision;

use crate::{Episode, Fingerprint, Imitator};

const LONGEST_GAME: u64 = 250;

/// At least `wanted` positions that `player` gets into, each with its own placement. With a
/// teacher the games are duels against it, and the placements are those that it would make.
pub(super) fn practise(
    player: &Imitator,
    teacher: Option<&dyn BotFactory>,
    mut rules: Rules,
    wanted: u64,
    seed: u64,
) -> Result<Vec<Episode>, BotError> {
    rules = rules.without_goal();
    rules.max_pieces = LONGEST_GAME.min(wanted).try_into().ok();
    let game = |index: u64| {
        let seed = match_seed(seed, index);
        let [mut labeller, mut opponent] = [(); 2].map(|()| teacher.map(BotFactory::build));
        if let Some(labeller) = &mut labeller {
            let names = ["imitator", "teacher"].map(Name::lossy).to_vec();
            labeller.start(&Seating::new(rules, 0, names, bot_seed(seed, 0)))?;
        }
        let mut player = player.clone();
        let mut bots: Vec<&mut dyn Bot> = vec![&mut player];
        bots.extend(opponent.as_mut().map(|it| &mut **it as &mut dyn Bot));
        let mut decisions = Ok(Vec::new());
        play(rules, seed, &mut bots, |view, own| {
            let (0, Ok(so_far)) = (view.seat(), &mut decisions) else { return };
            match labeller.as_mut().map_or(Ok(own), |it| it.choose(view)) {
                Ok(placement) => so_far.push(Decision::new(0, view.game().clone(), placement)),
                Err(error) => decisions = Err(error),
            }
        })?;
        Ok(Episode::of_play("teacher", rules, Fingerprint(seed), decisions?))
    };
    // Games may end early, so they are played in batches until there are enough placements.
    let mut episodes: Vec<Episode> = Vec::new();
    while let Some(short @ 1..) =
        wanted.checked_sub(episodes.iter().map(|it| it.decisions.len() as u64).sum())
    {
        let batch = episodes.len() as u64..episodes.len() as u64 + short.div_ceil(LONGEST_GAME);
        episodes.extend(batch.into_par_iter().map(game).collect::<Result<Vec<_>, BotError>>()?);
    }
    Ok(episodes)
}
