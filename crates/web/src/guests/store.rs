//! What is kept for visitors, and its limits. It has no clock or threads.

use std::collections::{HashMap, VecDeque};
use std::net::IpAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use axum::http::StatusCode;
use serde::{Deserialize, Serialize};
use stackbout_engine::Name;
use stackbout_server::PersonMatch;

use super::learning::{Job, Learned, Progress};
use crate::problem::Problem;

/// For how long a game is kept, and an imitator after its last match.
pub(crate) const DAYS: u64 = 7;
const LIFETIME: Duration = Duration::from_secs(DAYS * 86_400);
/// Beyond this the oldest games go.
const GAME_BYTES: usize = 32 << 20;
/// The most imitators that wait or learn at once, and the most of one address among them.
const QUEUE: usize = 24;
const QUEUE_PER_ADDRESS: usize = 6;
/// The most games that one imitator learns from.
const GAMES: usize = 100;

/// Whoever has the secret may teach an imitator more, or delete it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub(crate) struct Claim {
    pub(crate) id: String,
    pub(crate) secret: String,
}

struct Imitator {
    secret: String,
    address: IpAddr,
    used: Instant,
    name: Name,
    learned: Option<Arc<Learned>>,
    failure: Option<String>,
}

pub(crate) struct Status {
    pub(crate) name: Name,
    /// While it is in the queue: how many are before it, and the share that is done.
    pub(crate) learning: Option<(usize, f64)>,
    pub(crate) learned: Option<Arc<Learned>>,
    /// Why it was last not learned.
    pub(crate) failure: Option<String>,
}

pub(super) struct GuestStore {
    pub(super) most: usize,
    /// Oldest first.
    games: VecDeque<(Instant, Arc<PersonMatch>)>,
    game_bytes: usize,
    imitators: HashMap<String, Imitator>,
    queue: Vec<(String, IpAddr, Arc<Progress>)>,
}

/// With a generous share for its tokens and its place in the list.
fn size(played: &PersonMatch) -> usize {
    played.recording.capacity() + 1024
}

impl GuestStore {
    pub(super) fn new(most: usize) -> Self {
        let (games, imitators, queue) = Default::default();
        Self { most, games, game_bytes: 0, imitators, queue }
    }

    pub(super) fn keep(&mut self, now: Instant, mut played: PersonMatch) {
        played.recording.shrink_to_fit();
        self.game_bytes += size(&played);
        self.games.push_back((now, played.into()));
        self.expire(now);
    }

    pub(super) fn expire(&mut self, now: Instant) {
        while let Some((ended, played)) = self.games.front()
            && (self.game_bytes > GAME_BYTES || *ended + LIFETIME <= now)
        {
            self.game_bytes -= size(played);
            self.games.pop_front();
        }
        self.imitators.retain(|_, imitator| now < imitator.used + LIFETIME);
    }

    fn is_claimed(&self, claim: &Claim) -> bool {
        self.imitators.get(&claim.id).is_some_and(|imitator| imitator.secret == claim.secret)
    }

    /// The `earlier` claim goes on if it still holds. Otherwise the `fresh` one is used.
    pub(super) fn queue(
        &mut self,
        now: Instant,
        name: Name,
        tokens: &[String],
        (earlier, fresh): (Option<Claim>, Claim),
        address: IpAddr,
    ) -> Result<(Claim, Job), Problem> {
        let claim = earlier.filter(|claim| self.is_claimed(claim)).unwrap_or(fresh);
        let from_here = self.queue.iter().filter(|it| it.1 == address).count();
        let is_queued = self.queue.iter().any(|it| it.0 == claim.id);
        if is_queued || from_here >= QUEUE_PER_ADDRESS || self.queue.len() >= QUEUE {
            let message = "The server is busy learning imitators. Your games are kept, so try again in a moment.";
            return Err(Problem::new(StatusCode::TOO_MANY_REQUESTS, message));
        }
        let tokens: std::collections::HashSet<_> = tokens.iter().collect();
        let own_seat = |(_, played): &(Instant, Arc<PersonMatch>)| {
            let (seat, _) = played.tokens.iter().find(|(_, token)| tokens.contains(token))?;
            Some((Arc::clone(played), *seat))
        };
        let games: Vec<_> = self.games.iter().rev().filter_map(own_seat).take(GAMES).collect();
        if games.is_empty() {
            return Err(Problem::not_found("The server has no game of yours. Play one first."));
        }
        let learned = self.imitators.remove(&claim.id).and_then(|earlier| earlier.learned);
        self.make_room(address);
        let secret = claim.secret.clone();
        let imitator =
            Imitator { secret, address, used: now, name: name.clone(), learned, failure: None };
        self.imitators.insert(claim.id.clone(), imitator);
        let progress = Arc::<Progress>::default();
        self.queue.push((claim.id.clone(), address, Arc::clone(&progress)));
        Ok((claim, Job { name, games, progress }))
    }

    /// When all places are taken, the address that has most loses the one that was used longest
    /// ago. So nobody can push out everyone else's.
    fn make_room(&mut self, asker: IpAddr) {
        if self.imitators.len() < self.most {
            return;
        }
        let mut counts = HashMap::from([(asker, 1)]);
        for imitator in self.imitators.values() {
            *counts.entry(imitator.address).or_default() += 1;
        }
        let rank = |it: &Imitator| (std::cmp::Reverse(counts[&it.address]), it.used);
        if let Some((id, _)) = self.imitators.iter().min_by_key(|(_, it)| rank(it)) {
            self.imitators.remove(&id.clone());
        }
    }

    /// A failure leaves what was learned before.
    pub(super) fn finish(&mut self, id: &str, learned: Result<Learned, String>) {
        self.queue.retain(|it| it.0 != id);
        let Some(imitator) = self.imitators.get_mut(id) else { return };
        match learned {
            Ok(learned) => imitator.learned = Some(learned.into()),
            Err(why) => imitator.failure = Some(why),
        }
    }

    pub(super) fn status(&self, id: &str) -> Option<Status> {
        let Imitator { name, learned, failure, .. } = self.imitators.get(id)?;
        let ahead = self.queue.iter().position(|it| it.0 == id);
        Some(Status {
            name: name.clone(),
            learning: ahead.map(|ahead| (ahead, self.queue[ahead].2.share())),
            learned: learned.clone(),
            failure: failure.clone(),
        })
    }

    pub(super) fn touch(&mut self, now: Instant, id: &str) {
        if let Some(imitator) = self.imitators.get_mut(id) {
            imitator.used = now;
        }
    }

    pub(super) fn delete(&mut self, claim: &Claim) -> Result<(), Problem> {
        if !self.is_claimed(claim) {
            let message = "This imitator is gone already, or was made in another browser.";
            return Err(Problem::not_found(message));
        }
        self.imitators.remove(&claim.id);
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn game(token: &str, bytes: usize) -> PersonMatch {
        PersonMatch { recording: vec![0; bytes], seed: 1, tokens: vec![(1, token.to_owned())] }
    }

    fn claim(id: usize) -> Claim {
        Claim { id: id.to_string(), secret: format!("secret of {id}") }
    }

    /// Asks for imitator `id` of the games of the token `t`, from an address that ends in `host`.
    fn ask(store: &mut GuestStore, now: Instant, id: usize, host: u8) -> Result<Job, u16> {
        let (name, claims) = (Name::lossy("ada"), (Some(claim(id)), claim(id)));
        let queued = store.queue(now, name, &["t".to_owned()], claims, [192, 0, 2, host].into());
        queued.map(|(_, job)| job).map_err(|problem| problem.status.as_u16())
    }

    fn with_a_game(most: usize) -> (GuestStore, Instant) {
        let (mut store, now) = (GuestStore::new(most), Instant::now());
        store.keep(now, game("t", 10));
        (store, now)
    }

    #[test]
    fn only_a_seats_own_token_finds_its_games_and_only_the_secret_changes_an_imitator() {
        let (mut store, now) = with_a_game(9);
        store.keep(now, game("another", 10));
        let job = ask(&mut store, now, 1, 1).unwrap();
        assert_eq!(job.games.iter().map(|it| it.1).collect::<Vec<_>>(), [1]);
        let guessed = Claim { secret: "guess".to_owned(), ..claim(1) };
        assert!(store.delete(&guessed).is_err());
        let (claims, home) = ((Some(guessed), claim(2)), [127, 0, 0, 1].into());
        let other = store.queue(now, Name::lossy("eve"), &["t".to_owned()], claims, home);
        assert_eq!(other.unwrap().0, claim(2));
        assert!(store.delete(&claim(1)).is_ok() && store.status("1").is_none());
    }

    #[test]
    fn the_queue_is_bounded_for_each_address_and_in_all() {
        let (mut store, now) = with_a_game(500);
        let mut taken = |ids: std::ops::Range<usize>, host: fn(usize) -> u8| {
            ids.filter(|id| ask(&mut store, now, *id, host(*id)).is_ok()).count()
        };
        assert_eq!(taken(0..20, |_| 1), QUEUE_PER_ADDRESS);
        assert_eq!(taken(20..90, |id| id as u8), QUEUE - QUEUE_PER_ADDRESS);
        assert_eq!(store.status("2").unwrap().learning, Some((2, 0.0)));
        store.finish("0", Err("too few".to_owned()));
        assert_eq!(store.status("2").unwrap().learning, Some((1, 0.0)));
        assert_eq!(ask(&mut store, now, 2, 200).err(), Some(429));
        assert!(ask(&mut store, now, 0, 1).is_ok());
    }

    #[test]
    fn one_address_pushes_out_only_its_own_imitators() {
        let (mut store, now) = with_a_game(4);
        for id in 0..30 {
            let host = if id < 2 { id as u8 } else { 9 };
            ask(&mut store, now + Duration::from_secs(id as u64), id, host).unwrap();
            store.finish(&id.to_string(), Err(String::new()));
        }
        let kept: Vec<_> = (0..30).filter(|id| store.status(&id.to_string()).is_some()).collect();
        assert_eq!(kept, [0, 1, 28, 29]);
    }

    #[test]
    fn games_and_unused_imitators_expire_and_games_have_a_quota() {
        let (mut store, now) = with_a_game(9);
        for id in [1, 2] {
            ask(&mut store, now, id, 1).unwrap();
        }
        store.touch(now + LIFETIME / 2, "2");
        store.expire(now + LIFETIME);
        assert!(store.status("1").is_none() && store.status("2").is_some());
        assert_eq!(ask(&mut store, now + LIFETIME, 3, 1).err(), Some(404));

        for _ in 0..5 {
            store.keep(now + LIFETIME, game("t", GAME_BYTES / 4));
        }
        assert_eq!(store.games.len(), 3);
    }
}
