//! The order in which games are played. A game whose remote entrant is away or in another game
//! waits, and lets the others pass.

use std::collections::{BTreeMap, VecDeque};
use std::sync::{Condvar, Mutex, PoisonError};
use std::time::{Duration, Instant};

use crate::Update;
use crate::pool::lock;

/// How often a connection is looked for. No look counts for more than twice this, so that the
/// time in which the host was stopped is held against nobody.
const POLL: Duration = Duration::from_millis(25);
const FIRST_REMINDER: Duration = Duration::from_secs(10);
const REMINDER_INTERVAL: Duration = Duration::from_secs(30);

/// How a tournament learns of its remote entrants.
#[derive(Clone, Copy)]
pub struct Remotes<'a> {
    /// By entrant.
    pub is_connected: &'a (dyn Fn(usize) -> bool + Sync),
    /// How long one that has not come yet is waited for, once nothing else can be played.
    pub join_time: Duration,
    /// The same for one that has left.
    pub return_time: Duration,
}

#[derive(Clone, Default)]
struct Presence {
    is_playing: bool,
    has_come: bool,
    waited: Duration,
    reminders: u32,
}

/// What is known of each remote entrant, from one round to the next.
pub(crate) struct Attendance<'a> {
    remotes: Remotes<'a>,
    entrants: Mutex<Vec<Presence>>,
    freed: Condvar,
    tell: &'a (dyn Fn(Update) + Sync),
}

impl<'a> Attendance<'a> {
    pub(crate) fn new(
        remotes: Remotes<'a>,
        entrants: usize,
        tell: &'a (dyn Fn(Update) + Sync),
    ) -> Self {
        let entrants = Mutex::new(vec![Presence::default(); entrants]);
        Self { remotes, entrants, freed: Condvar::new(), tell }
    }

    fn patience(&self, presence: &Presence) -> Duration {
        if presence.has_come { self.remotes.return_time } else { self.remotes.join_time }
    }

    /// Takes these entrants for a game if all are free, and each is here or, with `gives_up`, has
    /// been waited for long enough. Returns those who are absent.
    fn claim(&self, wanted: &[usize], gives_up: bool) -> Option<Vec<usize>> {
        let (mut entrants, mut absent) = (lock(&self.entrants), Vec::new());
        for &entrant in wanted {
            let presence = &mut entrants[entrant];
            if presence.is_playing {
                return None;
            } else if (self.remotes.is_connected)(entrant) {
                if !presence.has_come {
                    (self.tell)(Update::Arrived(entrant));
                }
                *presence = Presence { has_come: true, ..Presence::default() };
            } else if gives_up && presence.waited >= self.patience(presence) {
                absent.push(entrant);
            } else {
                return None;
            }
        }
        for &entrant in wanted {
            entrants[entrant].is_playing = true;
        }
        Some(absent)
    }

    /// Waits a moment for these entrants, or until a game ends.
    fn wait(&self, wanted: impl Fn(usize) -> bool) {
        let began = Instant::now();
        let waited = self.freed.wait_timeout(lock(&self.entrants), POLL);
        let mut entrants = waited.unwrap_or_else(PoisonError::into_inner).0;
        for (entrant, presence) in entrants.iter_mut().enumerate() {
            if presence.is_playing || !wanted(entrant) || (self.remotes.is_connected)(entrant) {
                continue;
            }
            presence.waited += began.elapsed().min(2 * POLL);
            if presence.waited >= FIRST_REMINDER + REMINDER_INTERVAL * presence.reminders
                && let Some(left) = self.patience(presence).checked_sub(presence.waited)
            {
                presence.reminders += 1;
                (self.tell)(Update::Waiting { entrant, left });
            }
        }
    }
}

/// The right to play a game. Its remote entrants are in no other until this is dropped.
pub(crate) struct Ticket<'a> {
    pub(crate) game: u64,
    /// Those of its remote entrants who forfeit it.
    pub(crate) absent: Vec<usize>,
    claimed: Vec<usize>,
    attendance: &'a Attendance<'a>,
}

impl Drop for Ticket<'_> {
    fn drop(&mut self) {
        for &entrant in &self.claimed {
            lock(&self.attendance.entrants)[entrant].is_playing = false;
            self.attendance.freed.notify_all();
        }
    }
}

/// Gives each game when it can be played. `next` blocks while all that are left have to wait.
pub(crate) struct GameQueue<'a, I> {
    /// Each game, with its remote entrants.
    games: I,
    /// By their remote entrants, the games that have had to wait.
    waiting: BTreeMap<Vec<usize>, VecDeque<u64>>,
    attendance: &'a Attendance<'a>,
    is_stopped: &'a (dyn Fn() -> bool + Sync),
}

impl<'a, I> GameQueue<'a, I> {
    pub(crate) fn new(
        games: I,
        attendance: &'a Attendance<'a>,
        is_stopped: &'a (dyn Fn() -> bool + Sync),
    ) -> Self {
        Self { games, waiting: BTreeMap::new(), attendance, is_stopped }
    }

    /// The earliest waiting game whose entrants can be claimed.
    fn release(&mut self, gives_up: bool) -> Option<Ticket<'a>> {
        let attendance = self.attendance;
        let mut lines: Vec<_> = self.waiting.iter_mut().collect();
        lines.sort_by_key(|(_, games)| games.front().copied());
        let ticket = lines.into_iter().find_map(|(remote, games)| {
            let absent = attendance.claim(remote, gives_up)?;
            Some(Ticket { game: games.pop_front()?, absent, claimed: remote.clone(), attendance })
        });
        self.waiting.retain(|_, games| !games.is_empty());
        ticket
    }
}

impl<'a, I: Iterator<Item = (u64, Vec<usize>)>> Iterator for GameQueue<'a, I> {
    type Item = Ticket<'a>;

    fn next(&mut self) -> Option<Ticket<'a>> {
        let attendance = self.attendance;
        while !(self.is_stopped)() {
            if let Some(ticket) = self.release(false) {
                return Some(ticket);
            }
            for (game, remote) in &mut self.games {
                if !self.waiting.contains_key(&remote)
                    && let Some(absent) = attendance.claim(&remote, false)
                {
                    return Some(Ticket { game, absent, claimed: remote, attendance });
                }
                self.waiting.entry(remote).or_default().push_back(game);
            }
            if self.waiting.is_empty() {
                break;
            } else if let Some(ticket) = self.release(true) {
                return Some(ticket);
            }
            attendance.wait(|entrant| self.waiting.keys().any(|it| it.contains(&entrant)));
        }
        None
    }
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicBool, Ordering};

    use super::*;

    #[test]
    fn an_absent_entrant_forfeits_only_what_is_left_when_all_else_is_played() {
        let is_here = AtomicBool::new(false);
        let is_connected = |entrant| entrant == 1 || is_here.load(Ordering::Relaxed);
        let remotes = Remotes { is_connected: &is_connected, join_time: POLL, return_time: POLL };
        let attendance = Attendance::new(remotes, 2, &|_| ());
        let games = (1..).zip([vec![0], vec![1], vec![1], vec![], vec![0, 1], vec![0]]);
        let mut queue = GameQueue::new(games, &attendance, &|| false);
        let mut next = || queue.next().map(|it| (it.game, it.absent.clone(), it));

        // Game 3 waits while its entrant is in game 2.
        let (two, four) = (next().unwrap(), next().unwrap());
        assert_eq!((two.0, four.0), (2, 4));
        drop(two);
        let mut next = || next().map(|it| (it.0, it.1));
        assert_eq!([next(), next()], [Some((3, vec![])), Some((1, vec![0]))]);
        is_here.store(true, Ordering::Relaxed);
        assert_eq!([next(), next(), next()], [Some((5, vec![])), Some((6, vec![])), None]);
    }
}
