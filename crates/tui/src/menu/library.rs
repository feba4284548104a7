//! The person's own games, as found on disk.

use std::path::{Path, PathBuf};

use stackbout_engine::{Pace, Rules};
use stackbout_record::{Loaded, find, load};

use super::Menu;
use crate::form::Form;
use crate::modes::Mode;
use crate::own_games;

/// The recordings in a folder, oldest first. A folder that is not there yet has none.
pub(super) fn files(folder: &Path) -> Vec<PathBuf> {
    find(&[folder.to_owned()]).map(|found| found.files).unwrap_or_default()
}

impl Menu<'_> {
    /// Gives `add` each of the person's games and their seat in it. It also returns the number of
    /// files that could not be read.
    pub(super) async fn own_games<T: Send + 'static>(
        &mut self,
        mut taken: T,
        add: fn(&mut T, Loaded, usize),
    ) -> anyhow::Result<(T, usize)> {
        let (folder, name) = (self.session.games.clone(), self.session.name.clone());
        let read = move || {
            let mut unreadable = 0;
            for file in files(&folder) {
                let games = load(&file).inspect_err(|_| unreadable += 1).unwrap_or_default();
                for game in games {
                    if let Some(seat) = own_games::seat(&game.recording, &name) {
                        add(&mut taken, game, seat);
                    }
                }
            }
            (taken, unreadable)
        };
        let reading = self.session.wait("Reading your games", tokio::task::spawn_blocking(read));
        reading.await?.ok_or_else(|| anyhow::anyhow!("your games were not read"))
    }
}

/// The rules without where a game starts and ends. An imitator learns from all games in which they
/// are the same.
pub(super) fn same_game(rules: Rules) -> Rules {
    let mut rules = rules.without_goal();
    rules.level = 0;
    rules
}

/// What the menu calls these rules: a solo mode, a preset, or else a preset and its changes.
pub(super) fn rules_name(mut rules: Rules) -> String {
    rules.level = 0;
    let mut preset = rules.preset.rules();
    let usual_pace = std::mem::replace(&mut preset.pace, rules.pace);
    let without_goal = || Mode::ALL.into_iter().find(|mode| same_game(mode.rules()) == rules);
    match (preset == rules, rules.pace) {
        (true, pace) if pace == usual_pace => rules.preset.to_string(),
        (true, Pace::Free) => format!("{}, free pace", rules.preset),
        (true, _) => format!("{}, turn-based", rules.preset),
        (false, _) => match Mode::of(rules).or_else(without_goal) {
            Some(mode) => mode.name().to_owned(),
            None => rules.to_string(),
        },
    }
}

/// Adds a line to the form, if some files could not be read.
pub(super) fn note_unreadable<B: Clone>(form: &mut Form<B>, count: usize) {
    if count > 0 {
        form.note(format!(
            "{count} of your recordings cannot be read; `stackbout verify` says why."
        ));
    }
}
