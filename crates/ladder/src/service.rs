//! A ladder beside a running server: the threads, and the channels between them.
//!
//! The matchmaker answers the server, the writer stores results, the house plays hosted bots in
//! live matches, and the idle worker learns imitators and lets hosted bots play each other.

use std::path::PathBuf;
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError, Sender};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

use anyhow::{anyhow, ensure};
use stackbout_registry::SandboxConfig;
use stackbout_server::{Config, Handle, Wish};
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::background::{BackgroundMatches, rest_after};
use crate::house::House;
use crate::matchmaker::{HostedSeat, Input, Matchmaker, Output};
use crate::store::now;
use crate::writer::{self, Job};
use crate::{ServerLock, Store, learning};

/// How often the idle worker looks for work.
const IDLE_POLL: Duration = Duration::from_secs(1);
/// How long it waits after an error, so that one which lasts does not flood the log.
const ERROR_PAUSE: Duration = Duration::from_secs(5);
/// What a hosted program gets for a turn where the server sets no limit.
const PROGRAM_TURN: Duration = Duration::from_secs(10);
/// As `nice` counts: the rooms' thread comes before hosted bots, and everything before idle work.
const HOUSE_NICENESS: i32 = 5;
const IDLE_NICENESS: i32 = 19;

/// None stops the matchmaker.
type Inbox = Sender<Option<Input>>;

/// A ladder that has its folder to itself, and waits for its server.
pub struct Ladder {
    store: Store,
    lock: ServerLock,
    inbox: (Inbox, Receiver<Option<Input>>),
    most_hosted: usize,
    turn_time: Duration,
}

pub struct RunningLadder {
    _lock: ServerLock,
    inbox: Inbox,
    matchmaker: JoinHandle<()>,
    writer: JoinHandle<usize>,
    /// Dropping it stops the idle worker.
    _keep_working: Sender<()>,
}

impl Ladder {
    /// Makes `config` ask this ladder about everyone who joins.
    pub fn attach(store: Store, config: &mut Config) -> anyhow::Result<Self> {
        Wish::new(config.rules, config.room.players).map_err(stackbout_registry::wrong_use)?;
        let lock = store.lock()?;
        store.set_default_rules(&config.rules)?;
        store.add_built_in()?;
        let inbox = mpsc::channel();
        let sender = inbox.0.clone();
        config.ladder = Some(Arc::new(move |event| drop(sender.send(Some(Input::Server(event))))));
        let turn_time = config.room.turn_limit().unwrap_or(PROGRAM_TURN);
        Ok(Self { store, lock, inbox, most_hosted: config.limits.house_bots, turn_time })
    }

    /// `private` is what hosted programs must not see, besides the ladder's folder.
    pub fn start(
        self,
        server: Handle,
        sandbox: SandboxConfig,
        private: &[PathBuf],
    ) -> anyhow::Result<RunningLadder> {
        let Self { store, lock, inbox: (inbox, inputs), most_hosted, turn_time } = self;
        let house = House::new(store.clone(), sandbox, private);
        let (jobs, job_inbox) = mpsc::channel();
        let (seats, seat_inbox) = unbounded_channel();
        let (keep_working, stop_working) = mpsc::channel();

        let (own_store, own_inbox) = (store.clone(), inbox.clone());
        let report = move |takes_results| drop(own_inbox.send(Some(Input::Disk(takes_results))));
        let writer = spawn("ladder-writer", move || writer::run(&own_store, &job_inbox, report))?;

        let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
        let live = play_live(house.clone(), server.clone(), seat_inbox, inbox.clone());
        spawn("ladder-house", move || {
            lower_priority(HOUSE_NICENESS);
            runtime.block_on(live);
            runtime.shutdown_background();
        })?;

        let matches = BackgroundMatches::new(store.clone(), house, turn_time);
        let (own_store, own_jobs) = (store.clone(), jobs.clone());
        spawn("ladder-idle", move || {
            work_when_idle(&own_store, matches, &own_jobs, &stop_working)
        })?;

        let matchmaker = Matchmaker::new(store, most_hosted, Instant::now());
        let links = Links { server, inbox: inbox.clone(), jobs, seats };
        let matchmaker = spawn("ladder-queue", move || make_matches(matchmaker, &inputs, &links))?;
        Ok(RunningLadder { _lock: lock, inbox, matchmaker, writer, _keep_working: keep_working })
    }
}

impl RunningLadder {
    /// Stores the last results. Call it after the server has stopped.
    pub fn stop(self) -> anyhow::Result<()> {
        let _ = self.inbox.send(None);
        let failed = |_| anyhow!("the ladder failed");
        self.matchmaker.join().map_err(failed)?;
        let unstored = self.writer.join().map_err(failed)?;
        ensure!(
            unstored == 0,
            "the disk did not take {}, of which no player was told; free some space",
            stackbout_record::count(unstored, "result")
        );
        Ok(())
    }
}

fn spawn<T: Send + 'static>(
    name: &str,
    work: impl FnOnce() -> T + Send + 'static,
) -> anyhow::Result<JoinHandle<T>> {
    let spawned = thread::Builder::new().name(name.to_owned()).spawn(work);
    spawned.map_err(|error| anyhow!("cannot start the ladder's threads: {error}"))
}

/// Of this thread, and of the threads and programs that it starts. Only Linux keeps it by thread.
pub fn lower_priority(_niceness: i32) {
    #[cfg(target_os = "linux")]
    #[expect(unsafe_code, reason = "process control; the call takes no pointer")]
    unsafe {
        libc::nice(_niceness);
    }
}

struct Links {
    server: Handle,
    inbox: Inbox,
    jobs: Sender<Job>,
    seats: UnboundedSender<HostedSeat>,
}

fn make_matches(mut matchmaker: Matchmaker, inputs: &Receiver<Option<Input>>, links: &Links) {
    let mut is_stopping = false;
    let mut due = Instant::now();
    while !is_stopping {
        let first = inputs.recv_timeout(due.saturating_duration_since(Instant::now())).ok();
        // Those who come back together are paired together.
        for input in first.into_iter().chain(inputs.try_iter().take(256)) {
            match input {
                Some(input) => matchmaker.handle(Instant::now(), input),
                None => is_stopping = true,
            }
        }
        due = matchmaker.advance(Instant::now());
        for output in matchmaker.take_outputs() {
            match output {
                Output::Command(command) => links.server.send(command),
                Output::Spawn(seat) => drop(links.seats.send(seat)),
                Output::Store(pairing, result) => {
                    let inbox = links.inbox.clone();
                    let stored = move |info| drop(inbox.send(Some(Input::Stored(pairing, info))));
                    let _ = links.jobs.send(Job::Store(result.into(), Box::new(stored)));
                }
            }
        }
    }
    let _ = links.jobs.send(Job::Stop);
}

async fn play_live(
    house: House,
    server: Handle,
    mut seats: UnboundedReceiver<HostedSeat>,
    inbox: Inbox,
) {
    while let Some(seat) = seats.recv().await {
        let (pairing, account, inbox) = (seat.pairing, seat.account.clone(), inbox.clone());
        let played = house.clone().play(server.address(None), seat);
        tokio::spawn(async move {
            if let Err(error) = played.await {
                tracing::warn!("the hosted {} has left: {error}", account.name);
                let _ = inbox.send(Some(Input::HostedFailed(pairing, account)));
            }
        });
    }
}

fn work_when_idle(
    store: &Store,
    mut matches: BackgroundMatches,
    jobs: &Sender<Job>,
    stop: &Receiver<()>,
) {
    lower_priority(IDLE_NICENESS);
    let share = store.settings().cpu_share;
    let mut work_once = || {
        store.enforce_quota()?;
        if store.next_teacher()?.is_some() {
            let pool = rayon::ThreadPoolBuilder::new().num_threads(1).build()?;
            pool.install(|| learning::learn_next(store, Default::default()))?;
            return Ok(Duration::ZERO);
        }
        let began = Instant::now();
        let played = if share > 0 { matches.play_one(now())? } else { None };
        let Some(result) = played else { return Ok(IDLE_POLL) };
        let (sender, stored) = mpsc::channel();
        let _ = jobs.send(Job::Store(result.into(), Box::new(move |info| drop(sender.send(info)))));
        let work = began.elapsed();
        // While the disk is full, this waits.
        let _ = stored.recv();
        anyhow::Ok(rest_after(work, share))
    };
    loop {
        let rest = work_once().unwrap_or_else(|error| {
            tracing::warn!("{error}");
            ERROR_PAUSE
        });
        if stop.recv_timeout(rest) != Err(RecvTimeoutError::Timeout) {
            return;
        }
    }
}
