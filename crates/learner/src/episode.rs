use std::hash::Hasher;

use fnv::FnvHasher;
use rayon::prelude::*;
use stackbout_arena::{Style, watch_games};
use stackbout_bots::{BotError, BotFactory};
use stackbout_engine::{Name, Rules, View};
use stackbout_record::{Decision, Recording};

/// What one player did in one match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Episode {
    /// The match's name.
    pub name: Name,
    pub player: Name,
    pub rules: Rules,
    /// Stands for the pieces dealt. Episodes that share it are held out together or not at all.
    pub deal: Fingerprint,
    /// In the order of play.
    pub decisions: Vec<Decision>,
}

/// A hash that means the same in every release.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Fingerprint(pub(crate) u64);

/// So many pieces tell one deal from another, even where only two kinds are dealt.
const OPENING: usize = 32;

impl Episode {
    /// An episode for each seat that placed a piece.
    pub fn from_recording(name: &Name, recording: &Recording) -> Vec<Self> {
        let header = recording.header();
        let mut seats = vec![Vec::new(); header.players.len()];
        for decision in recording.decisions() {
            seats[decision.seat].push(decision);
        }
        // From the pieces and not the name, which copies of a match or reruns of a seed do not share.
        let longest = seats.iter().max_by_key(|decisions| decisions.len());
        let deal = Fingerprint::of_deal(longest.map_or(&[], Vec::as_slice));
        let played = header.players.iter().zip(seats).filter(|(_, it)| !it.is_empty());
        played
            .map(|(player, decisions)| Self {
                name: name.clone(),
                player: player.name.clone(),
                rules: header.rules,
                deal,
                decisions,
            })
            .collect()
    }

    /// A bot's play in a match that was not recorded.
    pub(crate) fn of_play(
        player: &str,
        rules: Rules,
        deal: Fingerprint,
        decisions: Vec<Decision>,
    ) -> Self {
        Self { name: Name::lossy("practice"), player: Name::lossy(player), rules, deal, decisions }
    }

    /// A bot's single games, on rayon's current pool. `rules` should have a limit.
    pub fn of_bot(
        bot: &dyn BotFactory,
        rules: Rules,
        games: u64,
        seed: u64,
    ) -> Result<Vec<Self>, BotError> {
        let note = |decisions: &mut Vec<_>, view: &View, placement| {
            decisions.push(Decision::new(0, view.game().clone(), placement));
        };
        let episode = |(_, decisions): (_, Vec<_>)| {
            Self::of_play("bot", rules, Fingerprint::of_deal(&decisions), decisions)
        };
        watch_games(bot, rules, (games, seed), note).map(|game| game.map(episode)).collect()
    }

    pub fn style(&self) -> Style {
        style_of(self.examples())
    }

    /// Stands for the boards and placements, whatever the file, match and player are called.
    pub(crate) fn fingerprint(&self) -> Fingerprint {
        Fingerprint::of(self.decisions.iter().flat_map(|Decision { game, placement, .. }| {
            let placed = [placement.shape().index(), placement.x(), placement.y()];
            let board = game.board.columns().iter().flat_map(|column| column.to_le_bytes());
            board.chain(placed.map(|number| number as u8))
        }))
    }

    pub(crate) fn examples(&self) -> impl Iterator<Item = Example<'_>> {
        self.decisions.iter().map(|decision| Example { rules: &self.rules, decision })
    }
}

/// One decision, with the rules that it was made under.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Example<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) decision: &'a Decision,
}

/// The style of some decisions, as one game.
pub(crate) fn style_of<'a>(examples: impl Iterator<Item = Example<'a>>) -> Style {
    let mut style = Style::default();
    for Example { rules, decision } in examples {
        style.note(rules, &decision.game, decision.placement);
    }
    style.games = style.pieces.min(1);
    style
}

impl Fingerprint {
    fn of(bytes: impl Iterator<Item = u8>) -> Self {
        let mut hasher = FnvHasher::default();
        for byte in bytes {
            hasher.write_u8(byte);
        }
        Self(hasher.finish())
    }

    fn of_deal(decisions: &[Decision]) -> Self {
        let pieces = decisions.iter().filter_map(|decision| decision.game.piece());
        Self::of(pieces.take(OPENING).map(|piece| piece.index() as u8))
    }
}

#[cfg(test)]
mod tests {
    use crate::testing::episodes;

    #[test]
    fn each_seat_is_an_episode_and_all_share_the_deal() {
        let duel = episodes("max_pieces=40", 2, 1);
        let seats: Vec<_> =
            duel.iter().map(|it| (it.player.as_str(), it.decisions.len())).collect();
        assert_eq!(seats, [("p0", 40), ("p1", 40)]);
        assert_eq!(duel[0].deal, duel[1].deal);
        assert_eq!(duel[0].deal, episodes("max_pieces=90", 1, 1)[0].deal, "the same seed again");
        assert_ne!(duel[0].deal, episodes("max_pieces=40", 1, 2)[0].deal);
    }

    #[test]
    fn a_fingerprint_follows_the_play_and_not_the_names() {
        let episode = episodes("max_pieces=40", 1, 1).remove(0);
        let mut other = episode.clone();
        std::mem::swap(&mut other.name, &mut other.player);
        assert_eq!(other.fingerprint(), episode.fingerprint());
        other.decisions[39].placement = other.decisions[0].placement;
        assert_ne!(other.fingerprint(), episode.fingerprint());
    }

    #[test]
    fn the_hash_is_fnv_1a() {
        assert_eq!(super::Fingerprint::of("foobar".bytes()).0, 0x8594_4171_f739_67e8);
    }
}
