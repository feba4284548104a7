//! The person's own games, for a command that is given no `PATH`.

use std::collections::BTreeSet;
use std::path::PathBuf;

use stackbout_record::Loaded;
use stackbout_tui::own_games::{FOLDER, seat};

use crate::config::Config;
use crate::games;
use crate::output::note;
use crate::wrong_use;

pub(crate) fn folder(config: &Config) -> anyhow::Result<PathBuf> {
    let folder = config.folder(None, FOLDER)?;
    let remedy = "you have no recorded games yet; run `stackbout play`, or give a PATH";
    if folder.is_dir() { Ok(folder) } else { Err(wrong_use(remedy)) }
}

/// Gives `take` each game in the person's folder, with their seat if they had one.
pub(crate) fn for_each(
    config: &Config,
    mut take: impl FnMut(&Loaded, &[usize]) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let (person, mut has_played, mut others) = (config.person(None), false, BTreeSet::new());
    games::for_each(&[folder(config)?], |_, game| {
        let people = game.recording.header().players.iter().filter(|player| player.person);
        let own_seat = seat(&game.recording, &person);
        match own_seat {
            Some(seat) => has_played |= game.recording.last()[seat].tally.pieces > 0,
            None => others.extend(people.map(|player| player.name.to_string())),
        }
        take(&game, own_seat.as_slice())
    })?;
    // Another name may be a friend's, at a second terminal of this account.
    if !others.is_empty() {
        let passed = format!(
            "your name is {person}, so the games of {} were passed over; give --player for each name that is yours",
            Vec::from_iter(others).join(", ")
        );
        anyhow::ensure!(has_played, passed);
        note(format_args!("note: {passed}"));
    }
    Ok(())
}
