//! The recording of a match between bots in this process.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use stackbout_bots::Schedule;
use stackbout_engine::{Match, Name, SeatCount};
use stackbout_record::{Header, Origin, Player, Recorder, create_recording_file};

/// Where a match's recording goes.
#[derive(Clone, Copy)]
pub(crate) enum RecordTo<'a> {
    /// A new file there, written as the match goes on.
    Folder(&'a Path),
    /// For a caller who writes the whole file at once, which takes far fewer system calls.
    Memory,
}

/// A finished recording.
pub enum Recorded {
    File(PathBuf),
    Bytes(Vec<u8>),
}

impl Recorded {
    pub fn into_bytes(self) -> Option<Vec<u8>> {
        match self {
            Self::Bytes(bytes) => Some(bytes),
            Self::File(_) => None,
        }
    }
}

pub(crate) struct RecordingWriter {
    recorder: Recorder,
    file: Option<(PathBuf, File)>,
    began: Instant,
    /// The time of the latest entry.
    at: Duration,
    /// By seat, how long its latest placement took.
    pub(crate) thought: [Duration; SeatCount::MAX],
}

impl RecordingWriter {
    pub(crate) fn start(
        to: RecordTo,
        number: u64,
        names: &[Name],
        playing: &Match,
    ) -> io::Result<Self> {
        let player = |name: &Name| Player { name: name.clone(), person: false };
        let header = Header {
            rules: *playing.rules(),
            players: names.iter().map(player).collect(),
            started: SystemTime::UNIX_EPOCH.elapsed().ok().map(|since| since.as_secs()),
            origin: Origin::Played,
        };
        let mut recorder = Recorder::new(&header, playing);
        let file = match to {
            RecordTo::Folder(folder) => {
                Some(create_recording_file(folder, &header, number, &recorder.take())?)
            }
            RecordTo::Memory => None,
        };
        let (at, thought) = Default::default();
        Ok(Self { recorder, file, began: Instant::now(), at, thought })
    }

    /// Where a bot has a pace, the times are the schedule's. Otherwise they are the real ones.
    #[inline]
    pub(crate) fn step(&mut self, playing: &Match, schedule: &Schedule, now: Instant) {
        if !playing.events().is_empty() {
            self.at = self.at.max(schedule.elapsed().unwrap_or_else(|| now - self.began));
            self.recorder.step(playing, self.at, |seat| self.thought[seat]);
        }
    }

    pub(crate) fn flush(&mut self) -> io::Result<()> {
        self.file.as_mut().map_or(Ok(()), |(_, file)| file.write_all(&self.recorder.take()))
    }

    /// Whether the match has outgrown what a recording holds.
    pub(crate) fn is_cut(&self) -> bool {
        self.recorder.is_full()
    }

    pub(crate) fn close(self, seed: u64) -> io::Result<Recorded> {
        let bytes = self.recorder.close(seed);
        let Some((path, mut file)) = self.file else { return Ok(Recorded::Bytes(bytes)) };
        file.write_all(&bytes).map(|()| Recorded::File(path))
    }
}
