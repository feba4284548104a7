//! The file that a long command will write, checked before the work begins.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::OnceLock;

use anyhow::{anyhow, bail, ensure};
use stackbout_record::{Overwrite, Recording, Reservation, opening, save};

pub(crate) struct Destination {
    pub(crate) path: PathBuf,
    overwrite: Overwrite,
    reservation: OnceLock<Reservation>,
}

impl Destination {
    /// Refuses a folder and a recording, and without `force` any file that exists: there, or
    /// [beside](Self::beside) it with one of `endings`.
    pub(crate) fn claim(path: PathBuf, endings: &[&str], force: bool) -> anyhow::Result<Self> {
        let mut all =
            [path.clone()].into_iter().chain(endings.iter().map(|it| path.with_extension(it)));
        if path.is_dir() {
            bail!("{} is a folder; give --out the name of a file", path.display());
        } else if Recording::recognises(&opening(&path)) {
            bail!(
                "{} is a recording, which is never replaced; choose another name",
                path.display()
            );
        } else if let Some(taken) = all.find(|it| it.exists() && !force) {
            bail!("{} exists; add --force to replace it, or choose another name", taken.display());
        }
        let overwrite = if force { Overwrite::Allow } else { Overwrite::Refuse };
        Ok(Self { path, overwrite, reservation: OnceLock::new() })
    }

    /// A [prepared](Self::prepare) file, for a command that never replaces one.
    pub(crate) fn fresh(path: PathBuf) -> anyhow::Result<Self> {
        let fresh = Self { path, overwrite: Overwrite::Refuse, reservation: OnceLock::new() };
        fresh.prepare().map(|()| fresh)
    }

    /// Makes its folder, and keeps other runs from starting on the same file.
    pub(crate) fn prepare(&self) -> anyhow::Result<()> {
        let _ = self.reservation.set(reserve(&self.path)?);
        let is_in_the_way = self.overwrite == Overwrite::Refuse && self.path.exists();
        ensure!(!is_in_the_way, "{} exists; choose another name", self.path.display());
        Ok(())
    }

    pub(crate) fn save(&self, bytes: &[u8]) -> anyhow::Result<()> {
        save(&self.path, bytes, self.overwrite).map_err(unwritable(&self.path))
    }

    /// The path of a file that goes with this one.
    pub(crate) fn beside(&self, ending: &str) -> PathBuf {
        self.path.with_extension(ending)
    }
}

pub(crate) fn reserve(path: &Path) -> anyhow::Result<Reservation> {
    Reservation::new(path).map_err(unwritable(path))
}

/// Writes a file that is ours to replace.
pub(crate) fn replace(path: &Path, bytes: &[u8]) -> anyhow::Result<()> {
    save(path, bytes, Overwrite::Allow).map_err(unwritable(path))
}

pub(crate) fn unwritable(path: &Path) -> impl Fn(io::Error) -> anyhow::Error {
    move |error| anyhow!("cannot write {}: {error}; choose another place", path.display())
}

/// The first of `STEM-1.ENDING`, `STEM-2.ENDING` and so on that is neither in `folder`
/// nor being written there.
pub(crate) fn unused_path(folder: &Path, stem: &str, ending: &str) -> PathBuf {
    let mut paths = (1..).map(|number| folder.join(format!("{stem}-{number}.{ending}")));
    paths.find(|path| !path.exists() && !Reservation::exists(path)).unwrap_or_default()
}
