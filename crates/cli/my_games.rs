//! The person's own games, for a command that is given no `PATH`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use stackbout_learner::Episode;
pub(crate) use stackbout_tui::own_games::{ENOUGH, TOO_FEW};
use stackbout_tui::own_games::{FOLDER, episode, seat};

use crate::config::Config;
use crate::games::for_each;
use crate::output::note;
use crate::wrong_use;

pub(crate) fn folder(config: &Config) -> anyhow::Result<PathBuf> {
    let folder = config.folder(None, FOLDER)?;
    let remedy = "you have no recorded games yet; run `stackbout play`, or give a PATH";
    if folder.is_dir() { Ok(folder) } else { Err(wrong_use(remedy)) }
}

/// The person's part in each of their own games.
pub(crate) fn episodes(config: &Config) -> anyhow::Result<Vec<Episode>> {
    let (person, mut episodes, mut others) = (config.person(None), Vec::new(), BTreeSet::new());
    for_each(&[folder(config)?], |_, game| {
        let people = game.recording.header().players.iter().filter(|player| player.person);
        match seat(&game.recording, &person) {
            Some(seat) => episodes.extend(episode(&game, seat)),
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
        anyhow::ensure!(!episodes.is_empty(), passed);
        note(format_args!("note: {passed}"));
    }
    Ok(episodes)
}
