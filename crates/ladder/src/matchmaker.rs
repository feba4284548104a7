//! Answers the server: who may join, and who plays whom. It takes events and the time, and gives
//! commands. It reads the store, and leaves writing to another thread.

mod challenges;
mod queue;

use std::collections::{BTreeMap, HashMap};
use std::time::{Duration, Instant};

use stackbout_engine::{Name, Rules};
use stackbout_protocol::{AccountKey, Code, NewRating, Outcome, Rated, Refusal, Reply};
use stackbout_server::{ConnectionId, Identity, LadderCommand, LadderEvent, PairingId};

pub(crate) use self::challenges::HostedSeat;
use self::challenges::Hosting;
use self::queue::{Pool, PoolKey, Waiting};
use crate::error::Result;
use crate::pairing::Recent;
use crate::{Account, AccountId, Kind, LadderError, MatchInfo, MatchResult, Placing, Store};

/// How soon a replaced key or a suspension reaches those who are connected.
const REVOCATION_CHECK: Duration = Duration::from_secs(1);
const HALTED: &str =
    "rated play has stopped, because the server cannot store results (its disk may be full)";

pub(crate) enum Input {
    Server(LadderEvent),
    Stored(PairingId, MatchInfo),
    /// Whether the disk takes results.
    Disk(bool),
    HostedFailed(PairingId, Account),
}

pub(crate) enum Output {
    Command(LadderCommand),
    Store(PairingId, MatchResult),
    Spawn(HostedSeat),
}

/// A connection with an account.
struct Visitor {
    account: Account,
    is_person: bool,
    credentials: Credentials,
}

enum Credentials {
    Key(AccountKey),
    /// One of our own players, called for this match.
    Hosted(PairingId),
}

/// A match, from when its players are chosen until its result is stored.
struct Pairing {
    pool: PoolKey,
    rules: Rules,
    /// By seat, once it has started.
    players: Vec<Waiting>,
    /// How many of its seats are for hosted players.
    hosted: usize,
    stage: Stage,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Stage {
    /// Its hosted players are on their way.
    Gathering {
        until: Instant,
    },
    Playing,
    Storing,
}

pub(crate) struct Matchmaker {
    store: Store,
    visitors: HashMap<ConnectionId, Visitor>,
    pools: BTreeMap<PoolKey, Pool>,
    pairings: BTreeMap<PairingId, Pairing>,
    pairings_made: PairingId,
    recent: HashMap<AccountId, Recent>,
    hosting: Hosting,
    is_halted: bool,
    revocations: u64,
    next_revocation_check: Instant,
    outputs: Vec<Output>,
}

/// A storage error names the server's files, so only the organiser sees it.
fn refusal(code: Code, error: LadderError) -> Refusal {
    if let LadderError::Storage(cause) = error {
        tracing::error!("{cause}");
        return Refusal::new(Code::Unavailable, "the server cannot read its ladder; try later");
    }
    Refusal::new(code, error)
}

impl Matchmaker {
    /// `most_hosted` is how many hosted players may be in live matches at once.
    pub(crate) fn new(store: Store, most_hosted: usize, now: Instant) -> Self {
        Self {
            store,
            visitors: HashMap::new(),
            pools: BTreeMap::new(),
            pairings: BTreeMap::new(),
            pairings_made: 0,
            recent: HashMap::new(),
            hosting: Hosting::new(most_hosted),
            is_halted: false,
            revocations: 0,
            next_revocation_check: now,
            outputs: Vec::new(),
        }
    }

    pub(crate) fn take_outputs(&mut self) -> Vec<Output> {
        std::mem::take(&mut self.outputs)
    }

    fn command(&mut self, command: LadderCommand) {
        self.outputs.push(Output::Command(command));
    }

    fn tell(&mut self, conn: ConnectionId, refusal: Refusal) {
        self.command(LadderCommand::Send(conn, Reply::Error(refusal)));
    }

    fn dismiss(&mut self, conn: ConnectionId, refusal: Refusal) {
        self.command(LadderCommand::Refuse(conn, Refusal { closing: true, ..refusal }));
        self.forget(conn);
    }

    /// Call [`Matchmaker::advance`] afterwards.
    pub(crate) fn handle(&mut self, now: Instant, input: Input) {
        match input {
            Input::Server(LadderEvent::Join { conn, name, key, person, rated }) => {
                let command = match self.identify(conn, &name, key, person, rated) {
                    Ok(identity) => LadderCommand::Admit(conn, identity),
                    Err(refusal) => LadderCommand::Refuse(conn, refusal),
                };
                self.command(command);
            }
            Input::Server(LadderEvent::Queued { conn, wish }) => {
                if let Err(refusal) = self.enqueue(now, conn, *wish) {
                    self.dismiss(conn, refusal);
                }
            }
            Input::Server(LadderEvent::Challenge { conn, opponent }) => {
                if let Err(refusal) = self.challenge(now, conn, &opponent) {
                    self.tell(conn, refusal);
                }
            }
            Input::Server(LadderEvent::Gone(conn)) => self.forget(conn),
            Input::Server(LadderEvent::NotSeated(pairing)) => self.cancel(pairing),
            Input::Server(LadderEvent::Finished { pairing, outcome, recording }) => {
                if let Err(error) = self.finish(pairing, &outcome, recording) {
                    tracing::error!("a rated match cannot be stored: {error}");
                }
            }
            Input::Stored(pairing, info) => self.announce(now, pairing, info),
            Input::Disk(takes_results) => self.set_halted(!takes_results),
            Input::HostedFailed(pairing, account) => self.hosted_failed(now, pairing, &account),
        }
    }

    /// Does what is due, and says when to call again at the latest.
    pub(crate) fn advance(&mut self, now: Instant) -> Instant {
        if self.next_revocation_check <= now {
            self.next_revocation_check = now + REVOCATION_CHECK;
            self.check_revocations();
            self.give_up_gathering(now);
        }
        let pools: Vec<_> = self.pools.keys().cloned().collect();
        let due = pools.iter().filter_map(|pool| self.advance_pool(now, pool)).min();
        due.unwrap_or(self.next_revocation_check).min(self.next_revocation_check)
    }

    fn identify(
        &mut self,
        conn: ConnectionId,
        name: &str,
        key: Option<AccountKey>,
        is_person: bool,
        rated: bool,
    ) -> Result<Identity, Refusal> {
        let Some(key) = key.filter(|key| !key.expose().trim().is_empty()) else {
            if rated {
                let why = "rated play needs an account's `key`; ask the organiser for one";
                return Err(Refusal::new(Code::BadKey, why));
            }
            self.store.check_guest(name).map_err(|error| refusal(Code::NameTaken, error))?;
            return Ok(Identity::Guest);
        };
        if let Some((pairing, account)) = self.hosting.invitations.remove(key.expose()) {
            let name = Name::lossy(&account.name);
            let credentials = Credentials::Hosted(pairing);
            self.visitors.insert(conn, Visitor { account, is_person: false, credentials });
            return Ok(Identity::Hosted(name));
        }
        let account = self.authenticate(&key).map_err(|error| refusal(Code::BadKey, error))?;
        let name = Name::lossy(&account.name);
        // A person has no cap on their speed.
        if is_person && account.kind != Kind::Person {
            let why = format!("`{name}` is a bot's account; a person needs one of their own");
            return Err(Refusal::new(Code::NotAllowed, why));
        }
        if rated && account.hosted {
            let why = format!("the server plays the rated matches of `{name}` itself");
            return Err(Refusal::new(Code::NotAllowed, why));
        }
        self.visitors
            .insert(conn, Visitor { account, is_person, credentials: Credentials::Key(key) });
        Ok(Identity::Account(name))
    }

    /// A browser has its session's token in place of a key.
    fn authenticate(&self, key: &AccountKey) -> Result<Account> {
        let key = key.expose();
        self.store.authenticate(key).or_else(|error| self.store.session(key)?.ok_or(error))
    }

    fn check_revocations(&mut self) {
        let count = self.store.revocations().unwrap_or(self.revocations);
        if std::mem::replace(&mut self.revocations, count) == count {
            return;
        }
        let revoked = |(conn, visitor): (&ConnectionId, &Visitor)| match &visitor.credentials {
            Credentials::Key(key)
                if let Err(LadderError::Refused(why)) = self.authenticate(key) =>
            {
                Some((*conn, Refusal::new(Code::BadKey, why)))
            }
            _ => None,
        };
        for (conn, refusal) in self.visitors.iter().filter_map(revoked).collect::<Vec<_>>() {
            self.dismiss(conn, refusal);
        }
    }

    fn forget(&mut self, conn: ConnectionId) {
        if self.visitors.remove(&conn).is_none() {
            return;
        }
        for pool in self.pools.values_mut() {
            pool.waiting.retain(|waiting| waiting.conn != conn);
        }
        let waits_here = |pairing: &Pairing| {
            matches!(pairing.stage, Stage::Gathering { .. })
                && pairing.players.iter().any(|player| player.conn == conn)
        };
        if let Some((&id, _)) = self.pairings.iter().find(|(_, pairing)| waits_here(pairing)) {
            self.cancel(id);
        }
    }

    fn finish(&mut self, id: PairingId, outcome: &Outcome, recording: Vec<u8>) -> Result<()> {
        let Some(pairing) = self.pairings.get_mut(&id) else { return Ok(()) };
        pairing.stage = Stage::Storing;
        let seats = pairing.players.iter().zip(outcome.table.games());
        let seats = seats.map(|(it, game)| Placing::new(it.account.id, it.account.version, game));
        let result = MatchResult::new(pairing.rules, seats.collect(), Some(recording))?;
        self.outputs.push(Output::Store(id, result));
        if self.is_halted {
            self.explain_delay(id);
        }
        Ok(())
    }

    fn announce(&mut self, now: Instant, id: PairingId, mut info: MatchInfo) {
        let Some(pairing) = self.close(id) else { return };
        let accounts: Vec<_> = pairing.players.iter().map(|player| player.account.id).collect();
        for account in &accounts {
            self.recent.entry(*account).or_default().push(accounts.clone());
        }
        self.pool(&pairing.pool, pairing.rules).note_return(now);
        let places =
            info.standings.iter().map(|it| format!("{}. {} {:+.0}", it.place, it.name, it.change));
        tracing::info!("rated match {}: {}", info.id, places.collect::<Vec<_>>().join(", "));
        info.standings.sort_by_key(|seat| seat.seat);
        let seats = info.standings.iter().map(|seat| NewRating {
            rating: seat.rating.round() as i32,
            deviation: seat.deviation.round() as u32,
            provisional: seat.provisional,
            change: seat.change.round() as i32,
        });
        let rated = Rated { id: info.id, seats: seats.collect() };
        self.command(LadderCommand::Stored { pairing: id, rated });
    }

    fn set_halted(&mut self, is_halted: bool) {
        self.is_halted = is_halted;
        if !is_halted {
            return;
        }
        for (id, stage) in self.pairings.iter().map(|(id, it)| (*id, it.stage)).collect::<Vec<_>>()
        {
            match stage {
                Stage::Gathering { .. } => self.cancel(id),
                Stage::Storing => self.explain_delay(id),
                Stage::Playing => {}
            }
        }
    }

    fn explain_delay(&mut self, id: PairingId) {
        let players = self.pairings.get(&id).into_iter().flat_map(|pairing| &pairing.players);
        for conn in players.map(|player| player.conn).collect::<Vec<_>>() {
            let why = format!("{HALTED}; this result follows once it is stored");
            self.tell(conn, Refusal::new(Code::Unavailable, why));
        }
    }
}
