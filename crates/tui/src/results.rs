//! The person's wins and losses against each opponent.

use std::cmp::Ordering;
use std::io;
use std::path::Path;

use serde::{Deserialize, Serialize};
use stackbout_engine::{Ending, Game, Name};

use crate::files::append_csv;

/// A recording of a match on a server has only the person's own side, so its results are kept in
/// this file beside it. Hidden files are not taken for games.
pub(crate) const ONLINE_FILE: &str = ".results.csv";

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(crate) enum Verdict {
    Win,
    Loss,
    Draw,
}

/// How one match went against one of its other players.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Meeting {
    /// Seconds since 1970.
    pub(crate) started: Option<u64>,
    pub(crate) opponent: String,
    pub(crate) result: Verdict,
}

/// Whoever outlasts another has beaten them. A match that the person left counts for nothing.
pub(crate) fn meetings(
    names: &[&Name],
    games: &[Game],
    own: usize,
    started: Option<u64>,
) -> Vec<Meeting> {
    let Some(mine) = games.get(own).and_then(|game| game.finish) else { return Vec::new() };
    if mine.ending == Ending::Left {
        return Vec::new();
    }
    let others = names.iter().zip(games).enumerate().filter(|(seat, _)| *seat != own);
    let meeting = |(_, (name, game)): (usize, (&&Name, &Game))| {
        // One who is still in when the recording ends has outlasted the person.
        let result = match mine.place.cmp(&game.finish.map_or(0, |it| it.place)) {
            Ordering::Less => Verdict::Win,
            Ordering::Equal => Verdict::Draw,
            Ordering::Greater => Verdict::Loss,
        };
        // Copies of one bot are numbered.
        let original = names.iter().find(|it| (2..=8).any(|copy| it.numbered(copy) == **name));
        let copied = original.filter(|it| **it != names[own]).unwrap_or(name);
        Meeting { started, opponent: copied.to_string(), result }
    };
    others.map(meeting).collect()
}

pub(crate) fn append_online(folder: &Path, meetings: &[Meeting]) -> io::Result<()> {
    if meetings.is_empty() {
        return Ok(());
    }
    append_csv(&folder.join(ONLINE_FILE), meetings)
}

/// Those that can be read, and how many rows cannot.
pub(crate) fn read_online(folder: &Path) -> (Vec<Meeting>, usize) {
    let sheet = csv::ReaderBuilder::new().trim(csv::Trim::All).from_path(folder.join(ONLINE_FILE));
    let Ok(sheet) = sheet else { return (Vec::new(), 0) };
    let rows: Vec<_> = sheet.into_deserialize().map(Result::ok).collect();
    let damaged = rows.iter().filter(|row| row.is_none()).count();
    (rows.into_iter().flatten().collect(), damaged)
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Finish, Size};

    use super::*;

    #[test]
    fn stored_results_are_read() {
        let (meetings, damaged) = read_online(&crate::testing::stored(""));
        let read = meetings.iter().map(|it| (it.started, it.opponent.as_str(), it.result));
        let expected = [
            (Some(1_790_000_000), "bob, jr", Verdict::Loss),
            (None, "expert", Verdict::Win),
            (Some(1_790_000_300), "expert", Verdict::Draw),
        ];
        assert_eq!((Vec::from_iter(read), damaged), (expected.into(), 0));
    }

    #[test]
    fn each_opponent_is_met_once_a_seat_and_the_results_are_kept() {
        let names = ["ada", "bob, jr", "expert", "expert-2", "ada-2"].map(Name::lossy);
        let met = |ending| {
            let games = [3, 1, 5, 3, 2].map(|place| {
                let mut game = Game::new(Size::STANDARD);
                game.finish = Some(Finish { place, ending });
                game
            });
            meetings(&names.each_ref(), &games, 0, Some(7))
        };
        let (all, folder) = (met(Ending::ToppedOut), tempfile::tempdir().unwrap());
        let results: Vec<_> = all.iter().map(|it| (it.opponent.as_str(), it.result)).collect();
        use Verdict::*;
        assert_eq!(
            results,
            [("bob, jr", Loss), ("expert", Win), ("expert", Draw), ("ada-2", Loss)]
        );
        assert_eq!(met(Ending::Left), []);

        append_online(folder.path(), &all[..1]).unwrap();
        append_online(folder.path(), &all[1..]).unwrap();
        assert_eq!(read_online(folder.path()), (all, 0));
    }
}
