//! The games of the person at the keyboard.

use std::collections::BTreeSet;
use std::path::PathBuf;

use stackbout_engine::Name;
use stackbout_learner::Lesson;
use stackbout_record::{Header, Loaded, Origin, Recording};

use crate::config::Config;
use crate::games::for_each;
use crate::output::note;
use crate::wrong_use;

/// The folder, within the data folder, for the person's own games.
pub(crate) const MY_GAMES: &str = "my-games";
/// With fewer placements some piece has hardly been seen.
pub(crate) const TOO_FEW: usize = 100;
/// About five minutes of play.
pub(crate) const ENOUGH: usize = 300;

/// The person's seat: the one of their name. Where they hosted only bots, it is theirs under any name.
pub(crate) fn seat(recording: &Recording, name: &Name) -> Option<usize> {
    let Header { players, origin, .. } = recording.header();
    let people: Vec<_> = (0..players.len()).filter(|&seat| players[seat].person).collect();
    let is_alone = people.len() == 1 && *origin == Origin::Played;
    people.into_iter().find(|&seat| is_alone || players[seat].name == *name)
}

/// The folder of the person's own games, for a command that is given no `PATH`.
pub(crate) fn folder(config: &Config) -> anyhow::Result<PathBuf> {
    let folder = config.folder(None, MY_GAMES)?;
    let remedy = "you have no recorded games yet; run `stackbout play`, or give a PATH";
    if folder.is_dir() { Ok(folder) } else { Err(wrong_use(remedy)) }
}

/// The person's part in a game.
pub(crate) fn lesson(Loaded { name, recording, .. }: &Loaded, seat: usize) -> Option<Lesson> {
    let player = &recording.header().players[seat].name;
    Lesson::from_recording(name, recording).into_iter().find(|lesson| lesson.player == *player)
}

/// The person's part in each of their own games.
pub(crate) fn lessons(config: &Config) -> anyhow::Result<Vec<Lesson>> {
    let (person, mut lessons, mut others) = (config.person(None), Vec::new(), BTreeSet::new());
    for_each(&[folder(config)?], |_, game| {
        let people = game.recording.header().players.iter().filter(|player| player.person);
        match seat(&game.recording, &person) {
            Some(seat) => lessons.extend(lesson(&game, seat)),
            None => others.extend(people.map(|player| player.name.to_string())),
        }
        Ok(())
    })?;
    // Another name may be a friend's, at a second terminal of this account.
    if !others.is_empty() {
        let passed = format!(
            "your name is {person}, so the games of {} were passed over; give --player for each name that is yours",
            Vec::from_iter(others).join(", ")
        );
        anyhow::ensure!(!lessons.is_empty(), passed);
        note(format_args!("note: {passed}"));
    }
    Ok(lessons)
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
