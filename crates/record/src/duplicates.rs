//! Recognising a game that was read before: in a copy, an import or an export of its file.

use std::collections::HashSet;
use std::hash::{DefaultHasher, Hash, Hasher};

use stackbout_engine::{Event, Name};

use crate::{Change, Completion, Loaded, Origin, Recording};

/// Formats that name their players after the file, so that a renamed copy has other names.
const NAMELESS: [&str; 3] = ["ngf", "kbr", "fumen"];

/// What is kept of the games so far: four hashes of each.
#[derive(Default)]
pub(crate) struct Duplicates(HashSet<u64>);

/// Two games are the same if their play is, and nothing that both know tells them apart.
struct Identity {
    play: u64,
    players: Detail,
    /// With the rules, seats and results. Deterministic bots can repeat a short game by chance.
    seed: Detail,
}

#[derive(Clone, Copy, Hash)]
enum Detail {
    Known(u64),
    Unknown,
    /// Stands for both of the others, so that a game that lacks the detail is one look-up.
    Any,
}

impl Duplicates {
    /// Notes the games of a file, and says of each whether an earlier file had it.
    pub(crate) fn check(&mut self, games: &[Loaded], file: &Name) -> Vec<bool> {
        let games: Vec<_> = games.iter().map(|it| Identity::of(&it.recording, file)).collect();
        let is_known = |game: &Identity| game.keys(Detail::matches).any(|it| self.0.contains(&it));
        let repeated = games.iter().map(is_known).collect();
        for game in games {
            self.0.extend(game.keys(|detail| [detail, Detail::Any]));
        }
        repeated
    }
}

impl Detail {
    fn matches(self) -> [Self; 2] {
        match self {
            Self::Known(_) => [self, Self::Unknown],
            Self::Unknown | Self::Any => [Self::Any; 2],
        }
    }
}

impl Identity {
    fn of(recording: &Recording, file: &Name) -> Self {
        let header = recording.header();
        let mut seats = vec![DefaultHasher::new(); header.players.len()];
        for entry in recording.entries() {
            if let Change::Event(Event::Placed(placement)) = entry.change {
                placement.bare().hash(&mut seats[entry.seat]);
            }
        }
        // An export names its players in the order of their first placements, and not by seat.
        let mut seats: Vec<_> = seats.iter().map(Hasher::finish).zip(&header.players).collect();
        seats.sort_by_key(|(play, player)| (*play, &player.name));
        let (plays, names): (Vec<_>, Vec<_>) =
            seats.into_iter().map(|(play, player)| (play, &player.name)).unzip();

        let is_nameless = match &header.origin {
            Origin::Played => false,
            Origin::Imported(format) => NAMELESS.contains(&format.as_str()) || names == [file],
        };
        let results = || header.players.iter().zip(recording.last());
        let seed = match recording.completion() {
            Completion::Closed { seed: Some(seed) } => {
                let results: Vec<_> = results().map(|(it, game)| (&it.name, game.finish)).collect();
                Detail::Known(hash((seed, header.rules, results)))
            }
            _ => Detail::Unknown,
        };
        Self {
            play: hash((plays, first_position(recording))),
            players: if is_nameless { Detail::Unknown } else { Detail::Known(hash(names)) },
            seed,
        }
    }

    fn keys(&self, spellings: fn(Detail) -> [Detail; 2]) -> impl Iterator<Item = u64> {
        let with = move |players| spellings(self.seed).map(|seed| hash((self.play, players, seed)));
        spellings(self.players).into_iter().flat_map(with)
    }
}

/// Tells apart single positions, in which the same placement is made or none.
fn first_position(recording: &Recording) -> Option<u64> {
    match recording.decisions().next() {
        Some(decision) => Some(hash(decision.game.board.columns())),
        None => recording.last().first().map(|game| hash(game.board.columns())),
    }
}

fn hash(value: impl Hash) -> u64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish()
}
