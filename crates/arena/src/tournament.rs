use std::sync::{Mutex, PoisonError};

use rayon::prelude::*;
use stackbout_bots::{Bot, BotError};
use stackbout_engine::match_seed;

use crate::referee::{ArenaError, Conditions, Entrant, Forfeit, play};
use crate::standings::{Scoreboard, Standing};

/// A game of a tournament that has just ended.
pub struct Played<'a> {
    /// By seat.
    pub entrants: [&'a Entrant; 2],
    pub forfeits: &'a [Forfeit],
}

/// Plays `games` games for each pair on rayon's current pool. Every pair meets the same seeds, and
/// takes turns in the first seat.
pub fn round_robin(
    entrants: &[Entrant],
    games: u64,
    conditions: &Conditions,
    progress: &(dyn Fn(Played) + Sync),
) -> Result<Vec<Standing>, ArenaError> {
    let pairs: Vec<_> =
        (0..entrants.len()).flat_map(|a| (a + 1..entrants.len()).map(move |b| [a, b])).collect();
    let scoreboard = Mutex::new(Scoreboard::new(entrants.iter().map(|it| it.label.clone())));
    let build = || entrants.iter().map(|it| it.factory.build()).collect::<Vec<Box<dyn Bot>>>();
    (0..games * pairs.len() as u64).into_par_iter().try_for_each_init(build, |bots, index| {
        let (game, mut seated) = (index / pairs.len() as u64, pairs[index as usize % pairs.len()]);
        seated.rotate_left(game as usize % 2);
        let [one, other] = bots.get_disjoint_mut(seated).map_err(|_| ArenaError::Seats)?;
        let (which, names) = (
            (index + 1, match_seed(conditions.seed, game)),
            seated.map(|it| entrants[it].name.clone()),
        );
        let (ended, forfeits) =
            play(conditions, which, &names, &mut [&mut **one, &mut **other], &|_| {})?;
        if let Some(Forfeit { seat, cause }) =
            forfeits.iter().find(|it| matches!(it.cause, BotError::Unsuited(_)))
        {
            return Err(ArenaError::Bot {
                label: entrants[seated[*seat]].label.clone(),
                cause: cause.clone(),
            });
        }
        let places =
            [0, 1].map(|seat| (seated[seat], ended[seat].finish.map_or(1, |finish| finish.place)));
        scoreboard.lock().unwrap_or_else(PoisonError::into_inner).add(places);
        progress(Played { entrants: seated.map(|it| &entrants[it]), forfeits: &forfeits });
        Ok(())
    })?;
    Ok(scoreboard.into_inner().unwrap_or_else(PoisonError::into_inner).standings())
}
