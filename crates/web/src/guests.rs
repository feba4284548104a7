//! Visitors' games and imitators. They need no account, are kept in memory, and expire.

mod learning;
mod store;

use std::net::IpAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;

use anyhow::anyhow;
use stackbout_client::{Address, Join};
use stackbout_engine::Name;
use stackbout_ladder::Store;
use stackbout_registry::seat;
use stackbout_server::BotSpawner;
use tokio::sync::Semaphore;

pub(crate) use self::learning::Learned;
use self::store::GuestStore;
pub(crate) use self::store::{Claim, DAYS, Status};
use crate::problem::Problem;

/// What `fill` takes before the id of a visitor's imitator.
const PREFIX: &str = "imitator:";
const MARK: &str = " (imitator)";

/// Learns visitors' imitators, one at a time, and seats them in rooms.
#[derive(Clone)]
pub struct Guests {
    store: Arc<Mutex<GuestStore>>,
    /// One permit, which is given in the order of asking.
    turn: Arc<Semaphore>,
}

impl Guests {
    /// Has the server hand over people's games, and lets `fill` take imitators: the visitors', of
    /// which `most` are kept, and the ladder's.
    pub fn attach(
        hosting: &mut stackbout_server::Config,
        most: usize,
        ladder: Option<Store>,
    ) -> Self {
        let store = Arc::new(Mutex::new(GuestStore::new(most)));
        let guests = Self { store, turn: Arc::new(Semaphore::new(1)) };
        let keeper = guests.clone();
        if most > 0 {
            let keep = move |played| keeper.store().keep(Instant::now(), played);
            hosting.person_matches = Some(Arc::new(keep));
        }
        let others = hosting.spawner.take();
        hosting.spawner = Some(Arc::new(Spawner { guests: guests.clone(), ladder, others }));
        guests
    }

    fn store(&self) -> MutexGuard<'_, GuestStore> {
        let mut store = self.store.lock().unwrap_or_else(PoisonError::into_inner);
        store.expire(Instant::now());
        store
    }

    pub(crate) fn learns(&self) -> bool {
        self.store().most > 0
    }

    /// What `fill` takes for this imitator.
    pub(crate) fn bot(id: &str) -> String {
        format!("{PREFIX}{id}")
    }

    /// Queues an imitator of the seats that had these tokens. With an `earlier` one's claim, it
    /// takes that one's place.
    pub(crate) fn learn(
        &self,
        name: Name,
        tokens: &[String],
        earlier: Option<Claim>,
        address: IpAddr,
    ) -> Result<Claim, Problem> {
        let random = || getrandom::u64().map_err(Problem::internal);
        let fresh = Claim {
            id: format!("{:016x}", random()?),
            secret: format!("{:016x}{:016x}", random()?, random()?),
        };
        let address = stackbout_server::subscriber(address);
        let (claim, job) =
            self.store().queue(Instant::now(), name, tokens, (earlier, fresh), address)?;
        let (guests, id) = (self.clone(), claim.id.clone());
        tokio::spawn(async move {
            let _permit = guests.turn.acquire().await;
            let learned = tokio::task::spawn_blocking(move || job.run()).await;
            let learned = learned.unwrap_or_else(|error| Err(Problem::internal(error).message));
            guests.store().finish(&id, learned);
        });
        Ok(claim)
    }

    pub(crate) fn status(&self, id: &str) -> Result<Status, Problem> {
        self.store().status(id).ok_or_else(|| {
            Problem::not_found(format!(
                "This imitator is gone. One is kept for {DAYS} days after its last match, \
                 unless its player deletes it, or the server restarts or runs out of room."
            ))
        })
    }

    pub(crate) fn learned(&self, id: &str) -> Result<Arc<Learned>, Problem> {
        let message = "This imitator has not been learned yet. Try again in a moment.";
        self.status(id)?.learned.ok_or_else(|| Problem::not_found(message))
    }

    pub(crate) fn delete(&self, claim: &Claim) -> Result<(), Problem> {
        self.store().delete(claim)
    }
}

struct Spawner {
    guests: Guests,
    ladder: Option<Store>,
    others: Option<Arc<dyn BotSpawner>>,
}

impl BotSpawner for Spawner {
    fn names(&self) -> Vec<String> {
        self.others.as_ref().map(|others| others.names()).unwrap_or_default()
    }

    fn unlisted(&self, bot: &str) -> Option<Name> {
        match bot.strip_prefix(PREFIX) {
            Some(id) => Some(Name::lossy(&format!("{}{MARK}", self.guests.learned(id).ok()?.name))),
            // The rooms' thread must not wait for the ladder, so only `spawn` looks there.
            None => (self.ladder.is_some() && bot.ends_with(MARK)).then(|| Name::lossy(bot)),
        }
    }

    fn spawn(&self, bot: &str, server: Address, join: Join) {
        let (guests, name) = (self.guests.clone(), bot.to_owned());
        match (bot.strip_prefix(PREFIX), self.ladder.clone(), &self.others) {
            (Some(id), ..) => {
                let id = id.to_owned();
                guests.store().touch(Instant::now(), &id);
                let learned = move || guests.learned(&id).map_err(|it| anyhow!(it.message));
                seat(move || Ok(Box::new(learned()?.model.imitator())), server, join);
            }
            (None, Some(ladder), _) if bot.ends_with(MARK) => {
                seat(move || Ok(Box::new(ladder.imitator_model(&name)?.imitator())), server, join);
            }
            (None, _, Some(others)) => others.spawn(bot, server, join),
            (None, _, None) => {}
        }
    }
}
