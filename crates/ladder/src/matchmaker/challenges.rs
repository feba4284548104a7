//! Matches against hosted players: the offer to someone who waits, and challenges by name.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_engine::{Name, Rules, nearest};
use stackbout_protocol::{Code, Refusal};
use stackbout_server::{ConnectionId, PairingId};

use super::queue::{PoolKey, Waiting};
use super::{Matchmaker, Output, Stage, refusal};
use crate::error::{Result, refuse};
use crate::pairing::Candidate;
use crate::store::Hosted;
use crate::{Account, AccountId, Key, Kind, LadderError, names};

/// How long a hosted player may take to start, as a program may.
const GATHERING_TIME: Duration = Duration::from_secs(30);
/// How long one that could not play is left out.
const FAILURE_PAUSE: Duration = Duration::from_secs(600);
/// How old the list of hosted players may be for an offer.
const LIST_AGE: Duration = Duration::from_secs(2);

/// A hosted player that is to join the server for one match.
pub(crate) struct HostedSeat {
    pub(crate) pairing: PairingId,
    pub(crate) account: Account,
    /// It opens the account once.
    pub(crate) key: Key,
    pub(crate) rules: Rules,
    pub(crate) seats: usize,
}

pub(super) struct Hosting {
    /// By key, those who are called and have not yet joined.
    pub(super) invitations: HashMap<String, (PairingId, Account)>,
    pub(super) playing: usize,
    most: usize,
    /// By rules, with the time at which each was read.
    lists: HashMap<String, (Instant, Arc<[Hosted]>)>,
    /// When a version could not play by some rules.
    failures: HashMap<(AccountId, u32, String), Instant>,
}

impl Hosting {
    pub(super) fn new(most: usize) -> Self {
        let (invitations, lists, failures) = Default::default();
        Self { invitations, playing: 0, most, lists, failures }
    }
}

/// The `count` best opponents for a player, none of a household that is `taken` or of another's.
fn nearest_hosted<'a>(
    player: &Candidate,
    hosted: impl Iterator<Item = &'a Hosted>,
    mut taken: Vec<AccountId>,
    count: usize,
) -> Option<Vec<&'a Hosted>> {
    // An entered bot may play like nobody, so a person gets one only for want of others.
    let order = |it: &Hosted| {
        (
            player.is_person && it.account.kind == Kind::Bot,
            player.cost(it.account.id, it.rating) as u64,
        )
    };
    let mut hosted: Vec<_> = hosted.collect();
    hosted.sort_by_cached_key(|it| order(it));
    let mut chosen = Vec::new();
    for other in hosted {
        if chosen.len() < count && !taken.contains(&other.account.household) {
            taken.push(other.account.household);
            chosen.push(other);
        }
    }
    (chosen.len() == count).then_some(chosen)
}

impl Matchmaker {
    /// Those who can play by these rules.
    fn hosted(&mut self, now: Instant, rules: &str) -> Result<Arc<[Hosted]>> {
        let Hosting { lists, failures, .. } = &mut self.hosting;
        lists.retain(|_, (read, _)| now - *read < LIST_AGE);
        if let Some((_, list)) = lists.get(rules) {
            return Ok(Arc::clone(list));
        }
        failures.retain(|_, failed| now - *failed < FAILURE_PAUSE);
        let mut list = self.store.hosted(rules)?;
        list.retain(|it| {
            !failures.contains_key(&(it.account.id, it.account.version, rules.to_owned()))
        });
        let list = Arc::from(list);
        lists.insert(rules.to_owned(), (now, Arc::clone(&list)));
        Ok(list)
    }

    /// The nearest hosted player, if there are enough of them to fill a match.
    pub(super) fn offer(
        &mut self,
        now: Instant,
        key: &PoolKey,
        conn: ConnectionId,
    ) -> Option<Hosted> {
        if self.hosting.playing + key.seats - 1 > self.hosting.most {
            return None;
        }
        let hosted = self.hosted(now, &key.rules).ok()?;
        let waiting = self.pools.get(key)?.waiting.iter().find(|it| it.conn == conn)?;
        let player = self.candidate(now, waiting);
        let chosen = nearest_hosted(&player, hosted.iter(), vec![player.household], key.seats - 1)?;
        chosen.first().copied().cloned()
    }

    /// Starts a match against a hosted player. Further seats go to others who wait, and then to the
    /// nearest hosted players.
    pub(super) fn challenge(
        &mut self,
        now: Instant,
        conn: ConnectionId,
        opponent: &str,
    ) -> Result<(), Refusal> {
        let is_here = |pool: &super::Pool| pool.waiting.iter().any(|it| it.conn == conn);
        // Otherwise they have just been paired.
        let Some((key, _)) = self.pools.iter().find(|(_, pool)| is_here(pool)) else {
            return Ok(());
        };
        let key = key.clone();
        self.gather(now, &key, conn, opponent).map_err(|error| refusal(Code::Unavailable, error))
    }

    fn gather(
        &mut self,
        now: Instant,
        key: &PoolKey,
        conn: ConnectionId,
        opponent: &str,
    ) -> Result<()> {
        let hosted = self.hosted(now, &key.rules)?;
        let opponent = self.find_opponent(opponent, &hosted)?;
        let Some(pool) = self.pools.get(key) else { return Ok(()) };
        let Some(own) = pool.waiting.iter().find(|it| it.conn == conn) else { return Ok(()) };
        if opponent.household == own.account.household {
            refuse!("`{}` is your own, and a rated match is against others", opponent.name);
        }
        let (mut conns, mut taken) = (vec![conn], vec![own.account.household, opponent.household]);
        for other in &pool.waiting {
            if taken.len() < key.seats && !taken.contains(&other.account.household) {
                conns.push(other.conn);
                taken.push(other.account.household);
            }
        }
        let (rules, empty) = (pool.rules, key.seats - taken.len());
        let Some(others) = nearest_hosted(&self.candidate(now, own), hosted.iter(), taken, empty)
        else {
            refuse!("the server has too few players of its own to fill {} seats", key.seats)
        };
        if self.hosting.playing + 1 + empty > self.hosting.most {
            refuse!("the server is at its limit of {} `house_bots`; try later", self.hosting.most);
        }
        let accounts = others.into_iter().map(|it| it.account.clone()).chain([opponent]);
        let called = accounts.map(|it| Ok((it, Key::new()?))).collect::<Result<Vec<_>>>()?;
        let stage = Stage::Gathering { until: now + GATHERING_TIME };
        let Some(pairing) = self.open(key, &conns, stage) else { return Ok(()) };
        for (account, secret) in called {
            self.hosting.invitations.insert(secret.expose().to_owned(), (pairing, account.clone()));
            let seat = HostedSeat { pairing, account, key: secret, rules, seats: key.seats };
            self.outputs.push(Output::Spawn(seat));
        }
        Ok(())
    }

    /// A person's name stands for their imitator, and a built-in bot's needs no mark.
    fn find_opponent(&self, typed: &str, hosted: &[Hosted]) -> Result<Account> {
        let forms = [
            names::marked(typed, names::IMITATOR),
            typed.to_owned(),
            names::marked(typed, names::BUILT_IN),
        ];
        let mut known = None;
        for form in forms {
            match self.store.account(&form) {
                Ok(account) if account.hosted && !account.suspended => return Ok(account),
                Ok(account) => known = Some(account),
                Err(LadderError::NotFound(_)) => {}
                Err(error) => return Err(error),
            }
        }
        let Some(Account { name, kind, imitate, suspended, .. }) = known else {
            let bare = hosted.iter().map(|it| names::unmarked(&it.account.name));
            let hint = nearest(typed, bare).map(|name| format!("; did you mean `{name}`?"));
            refuse!(
                "there is no `{}` on this ladder{}",
                Name::lossy(typed),
                hint.unwrap_or_default()
            )
        };
        match kind {
            _ if suspended => refuse!("`{name}` is suspended"),
            Kind::Person if imitate => refuse!(
                "the imitator of {name} is not ready; it needs a few matches, and time to learn"
            ),
            Kind::Person => refuse!("{name} has not agreed to have an imitator"),
            Kind::Bot => refuse!("`{name}` plays from its author's machine; meet it in the queue"),
            _ => refuse!("`{name}` no longer plays"),
        }
    }

    pub(super) fn hosted_arrived(&mut self, id: PairingId, player: Waiting) -> Result<(), Refusal> {
        let pairing = self.pairings.get_mut(&id);
        let pairing =
            pairing.ok_or_else(|| Refusal::new(Code::Unavailable, "the match is called off"))?;
        pairing.players.push(player);
        if pairing.players.len() == pairing.pool.seats {
            self.start(id);
        }
        Ok(())
    }

    pub(super) fn hosted_failed(&mut self, now: Instant, id: PairingId, account: &Account) {
        let Some(pairing) =
            self.pairings.get(&id).filter(|it| matches!(it.stage, Stage::Gathering { .. }))
        else {
            return;
        };
        let rules = pairing.pool.rules.clone();
        let conns: Vec<_> = pairing.players.iter().map(|player| player.conn).collect();
        for conn in conns {
            let why = format!("`{}` cannot play just now; the server's log says why", account.name);
            self.tell(conn, Refusal::new(Code::Unavailable, why));
        }
        self.hosting.lists.remove(&rules);
        self.hosting.failures.insert((account.id, account.version, rules), now);
        self.cancel(id);
    }

    pub(super) fn give_up_gathering(&mut self, now: Instant) {
        let is_late = |id: &PairingId| {
            let stage = self.pairings.get(id).map(|pairing| pairing.stage);
            matches!(stage, Some(Stage::Gathering { until }) if until <= now)
        };
        let late = self.hosting.invitations.values().filter(|(id, _)| is_late(id));
        for (id, account) in late.cloned().collect::<Vec<_>>() {
            tracing::warn!("{} has not started within {GATHERING_TIME:?}", account.name);
            self.hosted_failed(now, id, &account);
        }
    }
}
