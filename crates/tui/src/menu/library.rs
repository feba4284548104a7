//! The person's own games and imitators, as found on disk. Nothing else is stored about them.

use std::path::{Path, PathBuf};

use stackbout_record::{Loaded, find, load};

use super::Menu;
use crate::form::Form;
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

    fn imitator_file(&self, number: u64) -> PathBuf {
        self.config.models.join(format!("my-imitator-{number}.sbm"))
    }

    fn newest_imitator(&self) -> Option<u32> {
        let number = |entry: std::fs::DirEntry| {
            let name = entry.file_name().into_string().ok()?;
            name.strip_prefix("my-imitator-")?.strip_suffix(".sbm")?.parse().ok()
        };
        std::fs::read_dir(&self.config.models).ok()?.flatten().filter_map(number).max()
    }

    /// The newest imitator as a `BOT`.
    pub(super) fn my_imitator(&self) -> Option<String> {
        Some(format!("imitator={}", self.imitator_file(self.newest_imitator()?.into()).display()))
    }

    pub(super) fn next_imitator_file(&self) -> PathBuf {
        self.imitator_file(self.newest_imitator().map_or(1, |newest| u64::from(newest) + 1))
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
