//! Writes recordings on a thread of its own, so that a slow or full disk holds up no match.

use std::collections::{HashMap, HashSet};
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::{AcqRel, Acquire};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use stackbout_record::Header;
use tokio::sync::Notify;
use tokio::sync::mpsc::UnboundedSender;

use crate::FinishedMatch;
use crate::outbox::Chunk;
use crate::rate::ThrottledLog;

/// Bytes that may wait for the disk. Beyond this, recordings are cut short.
const BACKLOG: usize = 32 << 20;
const RETRY: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(crate) struct Progress {
    /// Bytes that have not reached a file.
    backlog: AtomicUsize,
    /// Chunks that the thread has written, or failed to write and keeps for another try.
    pub(crate) chunks: AtomicUsize,
    pub(crate) changed: Notify,
}

enum Job {
    Append(Chunk),
    /// With whether the recording is whole.
    Finish(FinishedMatch, bool),
}

pub(crate) struct RecordingWriter {
    pub(crate) progress: Arc<Progress>,
    jobs: mpsc::Sender<Job>,
    thread: JoinHandle<Vec<u64>>,
    /// Matches whose recordings have lost a chunk, and so get no more.
    cut: HashSet<u64>,
    log: ThrottledLog,
}

impl RecordingWriter {
    /// `create` makes a match's file from its header, its number and its first bytes.
    pub(crate) fn start<W: Write>(
        folder: PathBuf,
        create: impl Fn(&Path, &Header, u64, &[u8]) -> io::Result<(PathBuf, W)> + Send + 'static,
        listener: Option<UnboundedSender<FinishedMatch>>,
    ) -> io::Result<Self> {
        let (jobs, inbox) = mpsc::channel();
        let progress = Arc::<Progress>::default();
        let shared = Arc::clone(&progress);
        let work = move || write_all(&folder, create, &inbox, &shared, listener);
        let thread = thread::Builder::new().spawn(work)?;
        Ok(Self { progress, jobs, thread, cut: HashSet::new(), log: ThrottledLog::default() })
    }

    /// Whether the chunk is passed on to the disk. It is not if too much waits there.
    pub(crate) fn append(&mut self, chunk: Chunk) -> bool {
        let (number, waiting) = (chunk.number, self.progress.backlog.load(Acquire));
        if waiting > BACKLOG / 32 {
            let kb = waiting >> 10;
            self.log.error(format_args!("the disk is slow: {kb} kB of recordings wait for it"));
        }
        if waiting > BACKLOG && self.cut.insert(number) {
            tracing::error!("the recording of match {number} is cut short: the disk is too slow");
        }
        if self.cut.contains(&number) {
            return false;
        }
        self.progress.backlog.fetch_add(chunk.bytes.len(), AcqRel);
        self.jobs.send(Job::Append(chunk)).is_ok()
    }

    /// Closes the match's file once all of it is written, and then announces the match.
    pub(crate) fn finish(&mut self, finished: FinishedMatch) {
        let whole = !self.cut.contains(&finished.outcome.number);
        let _ = self.jobs.send(Job::Finish(finished, whole));
    }

    /// Waits for the disk, and returns how many recordings are not whole.
    pub(crate) fn stop(mut self) -> u64 {
        drop(self.jobs);
        self.cut.extend(self.thread.join().unwrap_or(vec![0]));
        self.cut.len() as u64
    }
}

struct OpenRecording<W> {
    header: Box<Header>,
    file: Option<(PathBuf, W)>,
    /// Empty between two jobs, unless a write has failed.
    unwritten: Vec<u8>,
    finished: Option<(FinishedMatch, bool)>,
}

impl<W: Write> OpenRecording<W> {
    /// Writes what it can. What it cannot stays, so that a later try carries on from that byte.
    fn flush(
        &mut self,
        create: impl FnOnce(&Header, &[u8]) -> io::Result<(PathBuf, W)>,
    ) -> io::Result<()> {
        let Some((_, file)) = &mut self.file else {
            self.file = Some(create(&self.header, &self.unwritten)?);
            self.unwritten = Vec::new();
            return Ok(());
        };
        while !self.unwritten.is_empty() {
            match file.write(&self.unwritten)? {
                0 => return Err(io::ErrorKind::WriteZero.into()),
                written => drop(self.unwritten.drain(..written)),
            }
        }
        Ok(())
    }
}

/// The thread's work. Returns the matches whose recordings it had to leave unfinished.
fn write_all<W: Write>(
    folder: &Path,
    create: impl Fn(&Path, &Header, u64, &[u8]) -> io::Result<(PathBuf, W)>,
    inbox: &mpsc::Receiver<Job>,
    progress: &Progress,
    listener: Option<UnboundedSender<FinishedMatch>>,
) -> Vec<u64> {
    let announce = |finished| drop(listener.as_ref().map(|listener| listener.send(finished)));
    let mut open = HashMap::<u64, OpenRecording<W>>::new();
    let mut log = ThrottledLog::default();
    let mut retry_at: Option<Instant> = None;
    loop {
        let job = match retry_at {
            Some(time) => inbox.recv_timeout(time.saturating_duration_since(Instant::now())),
            None => inbox.recv().map_err(Into::into),
        };
        let is_last = matches!(job, Err(mpsc::RecvTimeoutError::Disconnected));
        let is_chunk = matches!(job, Ok(Job::Append(_)));
        let mut due = Vec::new();
        match job {
            Ok(Job::Append(Chunk { number, header: Some(header), bytes: unwritten })) => {
                open.insert(
                    number,
                    OpenRecording { header, file: None, unwritten, finished: None },
                );
                due.push(number);
            }
            Ok(Job::Append(chunk)) if let Some(recording) = open.get_mut(&chunk.number) => {
                due.extend(recording.unwritten.is_empty().then_some(chunk.number));
                recording.unwritten.extend(chunk.bytes);
            }
            Ok(Job::Finish(it, whole))
                if let Some(recording) = open.get_mut(&it.outcome.number) =>
            {
                due.extend(recording.unwritten.is_empty().then_some(it.outcome.number));
                recording.finished = Some((it, whole));
            }
            Ok(Job::Finish(finished, _)) => announce(finished),
            _ => {}
        }
        if is_last || retry_at.take_if(|time| *time <= Instant::now()).is_some() {
            due = open.keys().copied().collect();
        }
        for number in due {
            let Some(recording) = open.get_mut(&number) else { continue };
            let before = recording.unwritten.len();
            let flushed = recording.flush(|header, bytes| create(folder, header, number, bytes));
            progress.backlog.fetch_sub(before - recording.unwritten.len(), AcqRel);
            if let Err(error) = flushed {
                log.error(format_args!(
                    "cannot write recordings in {}: {error}; play goes on, and they are kept in memory until you fix that", folder.display()
                ));
                retry_at.get_or_insert(Instant::now() + RETRY);
            } else if let Some((mut finished, whole)) = recording.finished.take() {
                let path = open.remove(&number).and_then(|it| it.file).map(|(path, _)| path);
                finished.recording = if whole { path } else { None };
                announce(finished);
            }
        }
        if is_chunk {
            progress.chunks.fetch_add(1, AcqRel);
            progress.changed.notify_one();
        }
        if is_last {
            open.values_mut().filter_map(|it| it.finished.take()).for_each(|it| announce(it.0));
            return open.iter().filter(|it| !it.1.unwritten.is_empty()).map(|it| *it.0).collect();
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use stackbout_engine::{Name, Rules};
    use stackbout_protocol::{Outcome, Table};
    use stackbout_record::Origin;
    use tokio::sync::mpsc::{UnboundedReceiver, unbounded_channel};

    use super::*;

    /// One file on a disk: its bytes, and the room that is left. Holding the lock stalls it.
    #[derive(Clone, Default)]
    struct Disk(Arc<Mutex<(Vec<u8>, usize)>>);

    impl Write for Disk {
        fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
            let (file, room) = &mut *self.0.lock().unwrap();
            let taken = bytes.len().min(*room);
            file.extend(&bytes[..taken]);
            *room -= taken;
            if taken == 0 { Err(io::ErrorKind::StorageFull.into()) } else { Ok(taken) }
        }

        fn flush(&mut self) -> io::Result<()> {
            Ok(())
        }
    }

    fn writer_on(disk: &Disk, room: usize) -> (RecordingWriter, UnboundedReceiver<FinishedMatch>) {
        disk.0.lock().unwrap().1 = room;
        let disk = disk.clone();
        let create = move |_: &Path, _: &Header, _, bytes: &[u8]| {
            disk.clone().write_all(bytes).map(|()| ("1.sbr".into(), disk.clone()))
        };
        let (listener, announced) = unbounded_channel();
        let mut writer = RecordingWriter::start("here".into(), create, Some(listener)).unwrap();
        let header = Header {
            rules: Rules::default(),
            players: Vec::new(),
            started: None,
            origin: Origin::Played,
        };
        writer.append(Chunk { header: Some(header.into()), ..chunk(b"head ") });
        (writer, announced)
    }

    fn chunk(bytes: &[u8]) -> Chunk {
        Chunk { number: 1, header: None, bytes: bytes.to_vec() }
    }

    fn finished() -> FinishedMatch {
        let outcome = Outcome::new(1, None, Table::plain(&[], &[]).into());
        FinishedMatch { room: Name::lossy("main"), outcome, recording: None }
    }

    #[test]
    fn a_disk_that_fills_and_is_freed_loses_nothing_and_only_then_is_the_match_announced() {
        let disk = Disk::default();
        let (mut writer, mut announced) = writer_on(&disk, 8);
        writer.append(chunk(b"round "));
        writer.append(chunk(b"end"));
        writer.finish(finished());
        // A chunk of no match, which shows that the thread has come this far.
        writer.append(Chunk::default());
        while writer.progress.chunks.load(Acquire) < 4 {
            thread::yield_now();
        }
        assert_eq!(*disk.0.lock().unwrap(), (b"head rou".to_vec(), 0));
        assert!(announced.is_empty());
        disk.0.lock().unwrap().1 = 100;
        assert_eq!(writer.stop(), 0);
        assert_eq!(disk.0.lock().unwrap().0, b"head round end");
        assert_eq!(announced.try_recv().unwrap().recording, Some("1.sbr".into()));
        assert!(announced.is_empty());
    }

    #[test]
    fn a_disk_that_stays_full_is_counted() {
        let (mut writer, mut announced) = writer_on(&Disk::default(), 8);
        writer.append(chunk(b"round end"));
        writer.finish(finished());
        assert_eq!(writer.stop(), 1);
        assert_eq!(announced.try_recv().unwrap().recording, None);
    }

    #[test]
    fn a_stalled_disk_stalls_nobody_and_takes_bounded_memory() {
        let disk = Disk::default();
        let (mut writer, mut announced) = writer_on(&disk, usize::MAX);
        let stall = disk.0.lock().unwrap();
        for _ in 0..100 {
            writer.append(chunk(&vec![1; 1 << 20]));
        }
        assert!(!writer.append(chunk(b"end")));
        writer.finish(finished());
        drop(stall);
        assert_eq!(writer.stop(), 1);
        assert_eq!(announced.try_recv().unwrap().recording, None);
        let written = &disk.0.lock().unwrap().0;
        assert!(
            written.len() <= BACKLOG + (2 << 20) && written.ends_with(&[1]),
            "cut short, with no gap"
        );
    }
}
