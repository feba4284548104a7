//! The queue: one pool for each set of rules and number of seats.

use std::time::{Duration, Instant};

use stackbout_engine::Rules;
use stackbout_protocol::{Code, Offer, QueueStatus, Refusal, Reply};
use stackbout_server::{ConnectionId, LadderCommand, PairingId, Wish};

use super::{Credentials, HALTED, Matchmaker, Pairing, Stage, refusal};
use crate::Account;
use crate::pairing::{Candidate, Recent, pair};
use crate::rating::Rating;

const STATUS_INTERVAL: Duration = Duration::from_secs(1);
/// After a result, its bots need about this long to be back in the queue.
const RETURN_TIME: Duration = Duration::from_millis(100);

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct PoolKey {
    pub(super) rules: String,
    pub(super) seats: usize,
}

pub(super) struct Pool {
    pub(super) rules: Rules,
    pub(super) waiting: Vec<Waiting>,
    /// Those who are in its matches, apart from hosted players.
    playing: usize,
    returning_until: Option<Instant>,
    /// When it is next looked at, unless something changes first.
    due: Option<Instant>,
}

pub(super) struct Waiting {
    pub(super) conn: ConnectionId,
    pub(super) account: Account,
    pub(super) is_person: bool,
    pub(super) is_hosted: bool,
    /// Whether it joined to meet one opponent, and wants no other.
    pub(super) insists: bool,
    rating: Rating,
    since: Instant,
    next_status: Instant,
}

impl Pool {
    pub(super) fn note_return(&mut self, now: Instant) {
        self.returning_until = Some(now + RETURN_TIME);
    }
}

impl Matchmaker {
    /// The pool, which will be looked at again.
    pub(super) fn pool(&mut self, key: &PoolKey, rules: Rules) -> &mut Pool {
        let new =
            || Pool { rules, waiting: Vec::new(), playing: 0, returning_until: None, due: None };
        let pool = self.pools.entry(key.clone()).or_insert_with(new);
        pool.due = None;
        pool
    }

    pub(super) fn candidate(&self, now: Instant, waiting: &Waiting) -> Candidate<'_> {
        Candidate {
            account: waiting.account.id,
            household: waiting.account.household,
            rating: waiting.rating,
            is_person: waiting.is_person,
            waited: now - waiting.since,
            recent: self.recent.get(&waiting.account.id).unwrap_or(Recent::NONE),
        }
    }

    pub(super) fn enqueue(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        wish: Wish,
    ) -> Result<(), Refusal> {
        let Some(visitor) = self.visitors.get(&conn) else { return Ok(()) };
        if self.is_halted {
            return Err(Refusal::new(Code::Unavailable, format!("{HALTED}; try later")));
        }
        let key = PoolKey { rules: wish.rules.to_string(), seats: wish.seats.get() };
        let account = visitor.account.clone();
        let rating = self.store.rating(&account, &key.rules);
        let waiting = Waiting {
            conn,
            is_person: visitor.is_person,
            is_hosted: matches!(visitor.credentials, Credentials::Hosted(_)),
            insists: wish.challenge.is_some(),
            rating: rating.map_err(|error| refusal(Code::BadKey, error))?,
            since: now,
            next_status: now,
            account,
        };
        if let Credentials::Hosted(pairing) = visitor.credentials {
            return self.hosted_arrived(pairing, waiting);
        }
        let mut all = self.pools.values().flat_map(|pool| &pool.waiting);
        if let Some(earlier) = all.find(|it| it.account.id == waiting.account.id) {
            let why = "another connection has joined the queue with this account";
            self.dismiss(earlier.conn, Refusal::new(Code::Replaced, why));
        }
        self.pool(&key, wish.rules).waiting.push(waiting);
        wish.challenge.map_or(Ok(()), |opponent| self.challenge(now, conn, &opponent))
    }

    /// Starts the matches that can start, and tells the rest how it is going. Returns when the pool
    /// is next due.
    pub(super) fn advance_pool(&mut self, now: Instant, key: &PoolKey) -> Option<Instant> {
        let pool = self.pools.get_mut(key)?;
        if pool.due.is_some_and(|due| now < due) {
            return pool.due;
        }
        pool.returning_until.take_if(|until| *until <= now);
        let others_playing = pool.playing > 0 || pool.returning_until.is_some();
        if self.is_halted {
            for Waiting { conn, .. } in std::mem::take(&mut pool.waiting) {
                self.dismiss(conn, Refusal::new(Code::Unavailable, format!("{HALTED}; try later")));
            }
        }
        let waiting = &self.pools.get(key)?.waiting;
        let candidates: Vec<_> = waiting.iter().map(|it| self.candidate(now, it)).collect();
        let conns = |group: Vec<usize>| group.into_iter().map(|it| waiting[it].conn).collect();
        let groups: Vec<Vec<_>> =
            pair(&candidates, key.seats, others_playing).into_iter().map(conns).collect();
        for group in groups {
            let id = self.open(key, &group, Stage::Playing)?;
            self.start(id);
        }

        let is_due = |waiting: &&Waiting| waiting.next_status <= now;
        let due: Vec<_> =
            self.pools.get(key)?.waiting.iter().filter(is_due).map(|it| it.conn).collect();
        for conn in due {
            self.send_status(now, key, conn);
        }
        let pool = self.pools.get_mut(key)?;
        pool.due = pool.waiting.iter().map(|it| it.next_status).chain(pool.returning_until).min();
        let due = pool.due;
        if due.is_none() && pool.playing == 0 {
            self.pools.remove(key);
        }
        due
    }

    /// A person is offered a hosted opponent when it is time. A bot is simply given one.
    fn send_status(&mut self, now: Instant, key: &PoolKey, conn: ConnectionId) -> Option<()> {
        let pool = self.pools.get_mut(key)?;
        let (count, playing) = (pool.waiting.len() as u32, pool.playing as u32);
        let waiting = pool.waiting.iter_mut().find(|it| it.conn == conn)?;
        let offer_at = waiting.since + self.store.settings().offer_after;
        let next = now + STATUS_INTERVAL;
        waiting.next_status = if now < offer_at { next.min(offer_at) } else { next };
        let Waiting { rating, since, is_person, .. } = *waiting;
        let offer = if offer_at <= now { self.offer(now, key, conn) } else { None };
        if let Some(offer) = &offer
            && !is_person
            && self.challenge(now, conn, &offer.account.name).is_ok()
        {
            return Some(());
        }
        let status = QueueStatus {
            rules: key.rules.clone(),
            seats: key.seats as u32,
            waiting: count,
            playing,
            waited_ms: (now - since).as_millis() as u64,
            rating: rating.rating.round() as i32,
            deviation: rating.deviation.round() as u32,
            provisional: rating.is_provisional(),
            offer: offer.map(|hosted| Offer {
                name: hosted.account.name,
                kind: hosted.account.kind.to_string(),
                rating: hosted.rating.rating.round() as i32,
            }),
        };
        self.command(LadderCommand::Send(conn, Reply::Queue(status)));
        Some(())
    }

    /// Takes these out of the pool for a match. Any other seats are for hosted players.
    pub(super) fn open(
        &mut self,
        key: &PoolKey,
        conns: &[ConnectionId],
        stage: Stage,
    ) -> Option<PairingId> {
        let pool = self.pools.get_mut(key)?;
        let players: Vec<_> = pool.waiting.extract_if(.., |it| conns.contains(&it.conn)).collect();
        pool.playing += players.len();
        let hosted = key.seats - players.len();
        self.hosting.playing += hosted;
        self.pairings_made += 1;
        let pairing = Pairing { pool: key.clone(), rules: pool.rules, players, hosted, stage };
        self.pairings.insert(self.pairings_made, pairing);
        Some(self.pairings_made)
    }

    pub(super) fn start(&mut self, id: PairingId) {
        let Some(pairing) = self.pairings.get_mut(&id) else { return };
        pairing.stage = Stage::Playing;
        pairing.players.sort_by(|a, b| a.account.name.cmp(&b.account.name));
        let players = pairing.players.iter().map(|player| player.conn).collect();
        self.command(LadderCommand::Seat { pairing: id, players });
    }

    /// The one way for a pairing to end.
    pub(super) fn close(&mut self, id: PairingId) -> Option<Pairing> {
        let pairing = self.pairings.remove(&id)?;
        self.pool(&pairing.pool, pairing.rules).playing -= pairing.pool.seats - pairing.hosted;
        self.hosting.playing -= pairing.hosted;
        self.hosting.invitations.retain(|_, (other, _)| *other != id);
        Some(pairing)
    }

    /// Calls off a match that has not started. Its players keep the time that they have waited.
    pub(super) fn cancel(&mut self, id: PairingId) {
        let Some(Pairing { pool, rules, players, .. }) = self.close(id) else { return };
        for player in players {
            if player.is_hosted || player.insists {
                self.dismiss(
                    player.conn,
                    Refusal::new(Code::Unavailable, "the match is called off"),
                );
            } else if self.visitors.contains_key(&player.conn) {
                self.pool(&pool, rules).waiting.push(player);
            }
        }
    }
}
