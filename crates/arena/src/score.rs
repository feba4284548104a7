use std::time::Duration;

use serde::{Deserialize, Serialize};
use stackbout_bots::SearchStats;
use stackbout_engine::{Event, Game, Placement};
use stackbout_record::{Change, Recording};

use crate::style::{Style, doubled_height};

/// One game of a tournament: a line of `results.jsonl`.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct GameResult {
    /// Its number in the schedule, from 1.
    pub game: u64,
    pub seats: Vec<Score>,
    /// Whether the game outgrew its recording.
    #[serde(default, skip_serializing_if = "is_default")]
    pub recording_cut: bool,
}

impl GameResult {
    /// Whether all but the times and the wording of forfeits is the same.
    pub fn agrees_with(&self, other: &Self) -> bool {
        let play = |it: &Score| {
            (it.entrant, it.place, it.pieces, it.lines, it.attack, it.heights, it.forfeit.is_some())
        };
        self.seats.iter().map(play).eq(other.seats.iter().map(play))
    }
}

/// How one seat did.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Score {
    /// An index into the entrants.
    pub entrant: usize,
    pub place: u8,
    pub pieces: u32,
    pub lines: u32,
    pub attack: u32,
    /// Twice the height of each piece's middle, summed.
    pub heights: u64,
    pub thinking_us: u64,
    /// Placements that stood in for its own.
    #[serde(default, skip_serializing_if = "is_default")]
    pub fallbacks: u64,
    #[serde(default, skip_serializing_if = "is_default")]
    pub search: Searched,
    /// The size of its error output in the folder.
    #[serde(default, skip_serializing_if = "is_default")]
    pub error_bytes: u64,
    /// Why it forfeited, with the end of its error output.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub forfeit: Option<String>,
}

/// [`SearchStats`] as they are stored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Searched {
    moves: u64,
    nodes: u64,
    depth: u64,
}

impl From<SearchStats> for Searched {
    fn from(SearchStats { moves, nodes, depth, .. }: SearchStats) -> Self {
        Self { moves, nodes, depth }
    }
}

impl From<Searched> for SearchStats {
    fn from(Searched { moves, nodes, depth }: Searched) -> Self {
        Self::new(moves, nodes, depth)
    }
}

fn is_default<T: Default + PartialEq>(value: &T) -> bool {
    *value == T::default()
}

impl Score {
    fn note(&mut self, placement: Placement, thought: Duration) {
        self.heights += doubled_height(placement);
        self.thinking_us =
            self.thinking_us.saturating_add(((thought.as_nanos() + 500) / 1000) as u64);
    }

    pub(crate) fn close(&mut self, game: &Game) {
        self.place = game.finish.map_or(1, |finish| finish.place as u8);
        [self.pieces, self.lines, self.attack] =
            [game.tally.pieces, game.tally.lines, game.tally.attack]
                .map(|it| it.min(u32::MAX.into()) as u32);
    }

    pub(crate) fn style(&self) -> Style {
        let [pieces, lines, attack] = [self.pieces, self.lines, self.attack].map(u64::from);
        Style {
            games: 1,
            pieces,
            lines,
            attack_rows: attack,
            heights: self.heights,
            clears: [0; 4],
        }
    }

    /// The scores of a finished match of two or more. `entrant` numbers a player's name.
    pub fn of_recording(
        recording: &Recording,
        mut entrant: impl FnMut(&str) -> usize,
    ) -> Option<Vec<Self>> {
        let games = recording.last();
        if games.len() < 2 || games.iter().any(Game::is_in) {
            return None;
        }
        let mut scores = Vec::new();
        for (player, game) in recording.header().players.iter().zip(games) {
            let ending = game.finish?.ending;
            let forfeit = ending.is_forfeit().then(|| ending.phrase().to_owned());
            let mut score =
                Self { entrant: entrant(player.name.as_str()), forfeit, ..Self::default() };
            score.close(game);
            scores.push(score);
        }
        for entry in recording.entries() {
            if let Change::Event(Event::Placed(placement)) = entry.change {
                scores[entry.seat].note(placement, entry.thought);
            }
        }

        Some(scores)
    }
}
