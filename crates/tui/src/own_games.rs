//! The games of the person at the keyboard.

use stackbout_engine::Name;
use stackbout_record::{Header, Origin, Recording};

/// The folder, within the data folder, for the person's own games.
pub const FOLDER: &str = "my-games";
/// With fewer placements some piece has hardly been seen.
pub const TOO_FEW: u64 = 100;

/// The person's seat: the one of their name. Where they hosted only bots, it is theirs under any name.
pub fn seat(recording: &Recording, name: &Name) -> Option<usize> {
    let Header { players, origin, .. } = recording.header();
    let people: Vec<_> = (0..players.len()).filter(|&seat| players[seat].person).collect();
    let is_alone = people.len() == 1 && *origin == Origin::Played;
    people.into_iter().find(|&seat| is_alone || players[seat].name == *name)
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Rules;
    use stackbout_record::Transcript;

    use super::*;

    #[test]
    fn a_friends_side_from_another_terminal_is_not_the_persons() {
        let (sam, friend) = (Name::lossy("sam"), Name::lossy("sam-2"));
        let side = |name: &Name| {
            Transcript::online(Rules::default(), name.clone(), None).finish().unwrap()
        };
        assert_eq!([&sam, &friend].map(|name| seat(&side(name), &sam)), [Some(0), None]);
    }
}
