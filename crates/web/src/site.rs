//! What all requests share, and their ways to the ladder and the rooms.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::extract::State;
use axum::http::StatusCode;
use stackbout_client::{Address, Fingerprint, list_rooms};
use stackbout_ladder::Store;
use stackbout_protocol::RoomInfo;
use stackbout_server::{Handle, Limits};
use tokio::sync::{Mutex, OwnedSemaphorePermit, Semaphore};

use crate::limiter::Limiter;
use crate::problem::Problem;
use crate::visitor::Visitor;
use crate::{Access, Certificate, Guests, Origin};

/// However many visit, the rooms' thread lists the rooms no more often than this.
const ROOMS_MAX_AGE: Duration = Duration::from_millis(500);
/// Threads that read the ladder and render pages. Few, so that visitors leave the rooms a core.
const PAGE_THREADS: usize = 2;

/// Everything that the site needs to know.
pub struct SiteConfig {
    pub server: Handle,
    /// Where the server takes TCP, UDP and TLS.
    pub game_address: SocketAddr,
    pub takes_tls: bool,
    /// What a TLS address of the server must pin.
    pub pin: Option<Fingerprint>,
    pub ladder: Option<Store>,
    /// Without this, visitors cannot make imitators.
    pub guests: Option<Guests>,
    /// With this, the site is served over TLS.
    pub https: Option<Certificate>,
    pub access: Access,
    pub limits: Limits,
    /// Requests a second from one address.
    pub request_rate: u32,
}

impl SiteConfig {
    /// Only the rooms, without TLS.
    pub fn plain(server: Handle, game_address: SocketAddr, limits: Limits) -> Self {
        Self {
            server,
            game_address,
            takes_tls: false,
            pin: None,
            ladder: None,
            guests: None,
            https: None,
            access: Access::default(),
            limits,
            request_rate: 200,
        }
    }
}

pub(crate) struct Site {
    pub(crate) config: SiteConfig,
    /// Whether it listens only on loopback.
    pub(crate) is_local: bool,
    pub(crate) requests: Limiter,
    /// A permit for each kilobyte of `total_queue_size`.
    queue: Arc<Semaphore>,
    quick_jobs: Arc<Semaphore>,
    slow_jobs: Arc<Semaphore>,
    /// Archives wait in temporary files while they are downloaded.
    pub(crate) archives: Arc<Semaphore>,
    rooms: Mutex<Option<(Instant, Arc<[RoomInfo]>)>>,
}

pub(crate) type Shared = State<Arc<Site>>;

fn kilobytes(bytes: u64) -> u32 {
    // Within what a semaphore can count on any platform.
    bytes.div_ceil(1 << 10).min(1 << 28) as u32
}

impl Site {
    pub(crate) fn new(config: SiteConfig, address: SocketAddr) -> Self {
        let connection_rate = config.request_rate;
        let semaphore = |permits| Arc::new(Semaphore::new(permits));
        Self {
            is_local: address.ip().to_canonical().is_loopback(),
            requests: Limiter::new(Limits { connection_rate, ..config.limits }),
            queue: semaphore(kilobytes(config.limits.total_queue_size as u64) as usize),
            quick_jobs: semaphore(PAGE_THREADS),
            slow_jobs: semaphore(1),
            archives: semaphore(2),
            rooms: Mutex::default(),
            config,
        }
    }

    /// How long a visitor may take to send a request, or to read on.
    pub(crate) fn patience(&self) -> Duration {
        match self.config.limits.idle_time {
            Duration::ZERO => Duration::from_secs(365 * 86_400),
            limit => limit,
        }
    }

    /// Counts a body against `total_queue_size`. One that is larger than that goes alone.
    pub(crate) fn reserve(&self, bytes: u64) -> Result<OwnedSemaphorePermit, Problem> {
        let wanted = kilobytes(bytes.min(self.config.limits.total_queue_size as u64));
        Arc::clone(&self.queue).try_acquire_many_owned(wanted).map_err(|_| {
            let message = "Other transfers fill the server's `total_queue_size`. Try again soon.";
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, message)
        })
    }

    pub(crate) fn store(&self) -> Result<&Store, Problem> {
        let message = "This server keeps no accounts, ratings or matches. \
            Its organiser can add them with --ladder.";
        self.config.ladder.as_ref().ok_or_else(|| Problem::not_found(message))
    }

    pub(crate) fn guests(&self) -> Result<&Guests, Problem> {
        let message = "This server learns no imitators of its visitors.";
        let guests = self.config.guests.as_ref().filter(|guests| guests.learns());
        guests.ok_or_else(|| Problem::not_found(message))
    }

    /// Whether the server has room for `main` alone, as one that is hosted from the menu.
    pub(crate) fn has_one_room(&self) -> bool {
        self.config.limits.rooms == 1 && self.config.ladder.is_none()
    }

    /// The site's address, for a link that this visitor hands on.
    pub(crate) fn origin_for<'a>(&'a self, visitor: &'a Visitor) -> &'a Origin {
        self.config.access.url.as_ref().unwrap_or(&visitor.origin)
    }

    /// Uses the ladder on another thread, for milliseconds.
    pub(crate) async fn quick<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self, &Store) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.run(&self.quick_jobs, job).await
    }

    /// The same for what may take seconds. Such jobs wait for each other, and no page waits for them.
    pub(crate) async fn slow<T: Send + 'static>(
        self: &Arc<Self>,
        job: impl FnOnce(&Self, &Store) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        self.run(&self.slow_jobs, job).await
    }

    async fn run<T: Send + 'static>(
        self: &Arc<Self>,
        threads: &Arc<Semaphore>,
        job: impl FnOnce(&Self, &Store) -> Result<T, Problem> + Send + 'static,
    ) -> Result<T, Problem> {
        // Waiting here, a job whose visitor has gone is dropped before it costs anything.
        let permit = Arc::clone(threads).acquire_owned().await.map_err(Problem::internal)?;
        let site = Arc::clone(self);
        let run = move || {
            let _permit = permit;
            job(&site, site.store()?)
        };
        tokio::task::spawn_blocking(run).await.map_err(Problem::internal)?
    }

    /// The rooms: those with a match first, and then the fullest.
    pub(crate) async fn rooms(&self) -> Result<Arc<[RoomInfo]>, Problem> {
        let mut cache = self.rooms.lock().await;
        if let Some((listed, rooms)) = &*cache
            && listed.elapsed() < ROOMS_MAX_AGE
        {
            return Ok(Arc::clone(rooms));
        }
        let mut rooms = list_rooms(&self.config.server.address(None)).await.map_err(|_| {
            let message = "The server is full or stopping, and lists no rooms. Try again soon.";
            Problem::new(StatusCode::SERVICE_UNAVAILABLE, message)
        })?;
        rooms.sort_by_key(|room| std::cmp::Reverse((room.playing, room.members.len())));
        Ok(Arc::clone(&cache.insert((Instant::now(), rooms.into())).1))
    }

    /// Whether the server takes TCP, UDP and TLS only from its own machine.
    pub(crate) fn game_is_local(&self) -> bool {
        self.config.game_address.ip().to_canonical().is_loopback()
    }

    /// What this visitor gives to `--connect`.
    pub(crate) fn address_for(&self, visitor: &Visitor) -> String {
        let SiteConfig { game_address, pin, .. } = self.config;
        match self.game_is_local() {
            true => game_address.to_string(),
            false if !self.config.takes_tls => {
                format!("{}:{}", visitor.origin.host(), game_address.port())
            }
            false => Address::tls(visitor.origin.host(), game_address.port(), pin).to_string(),
        }
    }
}
