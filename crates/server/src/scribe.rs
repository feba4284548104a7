//! Writes recordings on a thread of its own, so that a slow or full disk holds up no match.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use stackbout_record::{Header, create_recording_file};

use crate::outbox::Page;

/// Play waits at most this long for a round to reach the file, and only if the disk has kept up
/// so far. So on a healthy disk no client hears of a round that `kill -9` could lose.
const PATIENCE: Duration = Duration::from_millis(2);
/// Bytes that may wait for the disk. Beyond this, recordings are cut short.
const BACKLOG: usize = 32 << 20;
const RETRY: Duration = Duration::from_secs(1);
const REPORT_INTERVAL: Duration = Duration::from_secs(30);

/// Bytes that have not reached a file.
#[derive(Default)]
struct Backlog {
    /// Those that the thread has not yet tried to write.
    queued: AtomicUsize,
    /// Those that it tried, and keeps for another try.
    kept: AtomicUsize,
}

pub(crate) struct Scribe {
    pages: mpsc::Sender<Vec<Page>>,
    backlog: Arc<Backlog>,
    thread: JoinHandle<u64>,
    /// Matches whose recordings have lost a page, and so get no more.
    cut: Vec<u64>,
    lost: u64,
    slow: Complaint,
}

impl Scribe {
    pub(crate) fn start(folder: PathBuf) -> io::Result<Self> {
        Self::start_with(folder.clone(), move |header, number, bytes| {
            create_recording_file(&folder, header, number, bytes).map(|(_, file): (_, File)| file)
        })
    }

    fn start_with<W: Write>(
        folder: PathBuf,
        create: impl FnMut(&Header, u64, &[u8]) -> io::Result<W> + Send + 'static,
    ) -> io::Result<Self> {
        let (pages, inbox) = mpsc::channel();
        let backlog = Arc::<Backlog>::default();
        let shared = Arc::clone(&backlog);
        let thread =
            thread::Builder::new().spawn(move || write_all(&folder, create, &inbox, &shared))?;
        Ok(Self { pages, backlog, thread, cut: Vec::new(), lost: 0, slow: Complaint::default() })
    }

    pub(crate) fn write(&mut self, mut pages: Vec<Page>) {
        let queued = self.backlog.queued.load(Ordering::Acquire);
        let waiting = queued + self.backlog.kept.load(Ordering::Acquire);
        if queued > BACKLOG / 32 {
            self.slow.make(format_args!(
                "the disk is slow: {} kB of recordings wait for it",
                queued >> 10
            ));
        }
        for page in &mut pages {
            if waiting > BACKLOG && !self.cut.contains(&page.number) {
                tracing::error!(
                    "the recording of match {} is cut short: too much waits for the disk",
                    page.number
                );
                self.cut.push(page.number);
                self.lost += 1;
            }
            if self.cut.contains(&page.number) {
                (page.header, page.bytes) = (None, Vec::new());
                self.cut.retain(|number| *number != page.number || !page.last);
            }
        }
        pages.retain(|page| page.last || !page.bytes.is_empty());
        if pages.is_empty() {
            return;
        }
        self.backlog.queued.fetch_add(size(&pages), Ordering::AcqRel);
        let _ = self.pages.send(pages);

        // Not sleeping: being woken again would take longer than the write does.
        let give_up = Instant::now() + PATIENCE;
        while queued == 0
            && self.backlog.queued.load(Ordering::Acquire) > 0
            && Instant::now() < give_up
        {
            thread::yield_now();
        }
    }

    /// Waits for the disk, and returns how many recordings are not whole.
    pub(crate) fn finish(self) -> u64 {
        drop(self.pages);
        self.lost + self.thread.join().unwrap_or(1)
    }
}

fn size(pages: &[Page]) -> usize {
    pages.iter().map(|page| page.bytes.len()).sum()
}

/// Logs an error, but not again and again.
#[derive(Default)]
struct Complaint(Option<Instant>);

impl Complaint {
    fn make(&mut self, message: std::fmt::Arguments) {
        if self.0.is_none_or(|last| last.elapsed() >= REPORT_INTERVAL) {
            tracing::error!("{message}");
            self.0 = Some(Instant::now());
        }
    }
}

/// A recording that is being written.
struct Draft<W> {
    header: Box<Header>,
    file: Option<W>,
    unwritten: Vec<u8>,
    complete: bool,
    failed: bool,
}

impl<W: Write> Draft<W> {
    /// Writes what it can. What it cannot stays, so that a later try carries on from that byte.
    fn flush(
        &mut self,
        number: u64,
        create: &mut impl FnMut(&Header, u64, &[u8]) -> io::Result<W>,
    ) -> io::Result<()> {
        let Some(file) = &mut self.file else {
            self.file = Some(create(&self.header, number, &self.unwritten)?);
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

/// The thread's work. Returns how many recordings it had to leave unfinished.
fn write_all<W: Write>(
    folder: &Path,
    mut create: impl FnMut(&Header, u64, &[u8]) -> io::Result<W>,
    inbox: &mpsc::Receiver<Vec<Page>>,
    backlog: &Backlog,
) -> u64 {
    let (mut drafts, mut complaint) = (HashMap::<u64, Draft<W>>::new(), Complaint::default());
    let mut retry_at: Option<Instant> = None;
    loop {
        let received = match retry_at {
            Some(time) => inbox.recv_timeout(time.saturating_duration_since(Instant::now())),
            None => inbox.recv().map_err(Into::into),
        };
        let is_last = matches!(received, Err(mpsc::RecvTimeoutError::Disconnected));
        let (pages, mut due) = (received.unwrap_or_default(), Vec::new());
        let taken = size(&pages);
        for Page { number, header, bytes, last } in pages {
            let new = |header| Draft {
                header,
                file: None,
                unwritten: Vec::new(),
                complete: false,
                failed: false,
            };
            drafts.extend(header.map(|header| (number, new(header))));
            if let Some(draft) = drafts.get_mut(&number) {
                backlog.kept.fetch_add(bytes.len(), Ordering::AcqRel);
                draft.unwritten.extend(bytes);
                draft.complete = last;
                due.extend((!draft.failed).then_some(number));
            }
        }
        if is_last || retry_at.take_if(|time| *time <= Instant::now()).is_some() {
            due = drafts.keys().copied().collect();
        }
        for number in due {
            let Some(draft) = drafts.get_mut(&number) else { continue };
            let before = draft.unwritten.len();
            let flushed = draft.flush(number, &mut create);
            backlog.kept.fetch_sub(before - draft.unwritten.len(), Ordering::AcqRel);
            draft.failed = flushed.is_err();
            if let Err(error) = flushed {
                let folder = folder.display();
                complaint.make(format_args!(
                    "cannot write recordings in {folder}: {error}; play goes on, and they are kept in memory until you mend that"
                ));
                retry_at.get_or_insert(Instant::now() + RETRY);
            } else if draft.complete {
                drafts.remove(&number);
            }
        }
        backlog.queued.fetch_sub(taken, Ordering::AcqRel);
        if is_last {
            return drafts.values().filter(|draft| draft.failed).count() as u64;
        }
    }
}

#[cfg(test)]
mod tests {
    use std::sync::Mutex;

    use stackbout_engine::Rules;
    use stackbout_record::Origin;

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

    fn scribe_on(disk: &Disk, room: usize) -> Scribe {
        disk.0.lock().unwrap().1 = room;
        let disk = disk.clone();
        let create =
            move |_: &Header, _, bytes: &[u8]| disk.clone().write_all(bytes).map(|()| disk.clone());
        let mut scribe = Scribe::start_with("here".into(), create).unwrap();
        let header = Header {
            rules: Rules::default(),
            players: Vec::new(),
            started: None,
            origin: Origin::Played,
        };
        scribe.write(vec![Page { header: Some(header.into()), ..page(b"head ", false) }]);
        scribe
    }

    fn page(bytes: &[u8], last: bool) -> Page {
        Page { number: 1, header: None, bytes: bytes.to_vec(), last }
    }

    #[test]
    fn a_disk_that_fills_and_is_freed_loses_nothing() {
        let disk = Disk::default();
        let mut scribe = scribe_on(&disk, 8);
        scribe.write(vec![page(b"round ", false)]);
        scribe.write(vec![page(b"end", true)]);
        while scribe.backlog.queued.load(Ordering::Acquire) > 0 {
            thread::yield_now();
        }
        assert_eq!(*disk.0.lock().unwrap(), (b"head rou".to_vec(), 0));
        disk.0.lock().unwrap().1 = 100;
        assert_eq!(scribe.finish(), 0);
        assert_eq!(disk.0.lock().unwrap().0, b"head round end");
    }

    #[test]
    fn a_disk_that_stays_full_is_counted() {
        let mut scribe = scribe_on(&Disk::default(), 8);
        scribe.write(vec![page(b"round end", true)]);
        assert_eq!(scribe.finish(), 1);
    }

    #[test]
    fn a_stalled_disk_stalls_nobody_and_takes_bounded_memory() {
        let disk = Disk::default();
        let mut scribe = scribe_on(&disk, usize::MAX);
        let stall = disk.0.lock().unwrap();
        (0..100).for_each(|_| scribe.write(vec![page(&vec![1; 1 << 20], false)]));
        scribe.write(vec![page(b"end", true)]);
        drop(stall);
        assert_eq!(scribe.finish(), 1);
        let written = &disk.0.lock().unwrap().0;
        assert!(
            written.len() <= BACKLOG + (2 << 20) && written.ends_with(&[1]),
            "cut short, with no gap"
        );
    }
}
