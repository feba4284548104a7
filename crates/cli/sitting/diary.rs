use std::path::PathBuf;
use std::time::{Duration, SystemTime};

use anyhow::anyhow;
use stackbout_engine::Name;
use stackbout_record::{Transcript, create_recording_file};
use stackbout_tui::Move;

/// Records a person's side of matches on another server. The match in progress is saved when this
/// is dropped, so also after a panic.
pub(super) struct Diary {
    name: Name,
    folder: PathBuf,
    /// The match's number, its placements, and the time of the last.
    open: Option<(u64, Transcript, Duration)>,
    saved: bool,
    failure: Option<anyhow::Error>,
}

impl Diary {
    pub(super) fn new(name: Name, folder: PathBuf) -> Self {
        Self { name, folder, open: None, saved: false, failure: None }
    }

    pub(super) fn add(&mut self, Move { number, rules, seen, placement, at }: Move) {
        if self.open.as_ref().is_some_and(|(open, ..)| *open != number) {
            self.save();
        }
        let started =
            || SystemTime::UNIX_EPOCH.elapsed().ok().map(|now| now.saturating_sub(at).as_secs());
        let fresh =
            || (number, Transcript::online(rules, self.name.clone(), started()), Duration::ZERO);
        let (_, transcript, last) = self.open.get_or_insert_with(fresh);
        // The terminal has judged it already.
        let _ = transcript.place(0, &seen, placement, (at, at.saturating_sub(*last)));
        *last = at;
    }

    fn save(&mut self) {
        let Some((number, transcript, _)) = self.open.take() else { return };
        let write = || {
            let recording = transcript.finish()?;
            anyhow::Ok(create_recording_file(
                &self.folder,
                recording.header(),
                number,
                &recording.to_bytes(),
            )?)
        };
        match write() {
            Ok(_) => self.saved = true,
            Err(error) => {
                self.failure = Some(anyhow!("cannot record in {}: {error}", self.folder.display()))
            }
        }
    }

    /// Says whether anything was recorded, and what went wrong.
    pub(super) fn close(mut self) -> (bool, Option<anyhow::Error>) {
        self.save();
        (self.saved, self.failure.take())
    }
}

impl Drop for Diary {
    fn drop(&mut self) {
        self.save();
    }
}
