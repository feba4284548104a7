//! Who plays whom. No I/O and no clock: the caller says how long each has waited.

use std::collections::VecDeque;
use std::time::Duration;

use crate::AccountId;
use crate::rating::Rating;

/// Two ratings may be this far apart, and twice their joint deviation, and more for each second
/// that the longer-waiting has waited.
const WINDOW: f64 = 100.0;
const WIDENING: f64 = 50.0;
/// Until then the same players do not meet again while others may yet come free.
const REMATCH_AFTER: Duration = Duration::from_secs(10);
/// What having met counts as, in points of rating: in the last match, and in the one before.
/// Each earlier one counts half as much.
const LAST_MATCH_COST: f64 = 5000.0;
const EARLIER_MATCH_COST: f64 = 200.0;
const REMEMBERED_MATCHES: usize = 6;

/// The opponents in someone's last matches, newest first.
#[derive(Clone, Debug, Default)]
pub(crate) struct Recent(VecDeque<Vec<AccountId>>);

impl Recent {
    pub(crate) const NONE: &'static Self = &Self(VecDeque::new());

    /// `players` may include oneself.
    pub(crate) fn push(&mut self, players: Vec<AccountId>) {
        self.0.push_front(players);
        self.0.truncate(REMEMBERED_MATCHES);
    }

    fn met_last(&self, other: AccountId) -> bool {
        self.0.front().is_some_and(|last| last.contains(&other))
    }

    pub(crate) fn cost(&self, other: AccountId) -> f64 {
        let met = self.0.iter().enumerate().filter(|(_, players)| players.contains(&other));
        met.map(|(ago, _)| match ago {
            0 => LAST_MATCH_COST,
            _ => EARLIER_MATCH_COST / f64::from(1 << (ago - 1)),
        })
        .sum()
    }
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Candidate<'a> {
    pub(crate) account: AccountId,
    /// Its owner, or else itself.
    pub(crate) household: AccountId,
    pub(crate) rating: Rating,
    pub(crate) is_person: bool,
    pub(crate) waited: Duration,
    pub(crate) recent: &'a Recent,
}

impl Candidate<'_> {
    fn gap(&self, other: Rating) -> f64 {
        (self.rating.rating - other.rating).abs()
    }

    fn is_near(&self, other: &Self) -> bool {
        let doubt = self.rating.deviation.hypot(other.rating.deviation);
        let waited = self.waited.max(other.waited).as_secs_f64();
        self.gap(other.rating) <= WINDOW + 2.0 * doubt + WIDENING * waited
    }

    /// How poor an opponent this is.
    pub(crate) fn cost(&self, other: AccountId, rating: Rating) -> f64 {
        self.gap(rating) + self.recent.cost(other)
    }
}

/// The matches to start now, as indexes into `waiting`. `others_playing` says whether anyone who
/// wants these rules and seats is in a match, and so will be back.
pub(crate) fn pair(waiting: &[Candidate], seats: usize, others_playing: bool) -> Vec<Vec<usize>> {
    let mut by_wait: Vec<_> = (0..waiting.len()).collect();
    by_wait.sort_by_key(|index| std::cmp::Reverse(waiting[*index].waited));
    let has_alternatives = others_playing || waiting.len() > seats;
    let mut is_free = vec![true; waiting.len()];
    let mut matches = Vec::new();
    for &first in &by_wait {
        if !is_free[first] {
            continue;
        }
        let own = &waiting[first];
        // Bots that are all here gain nothing by waiting. A person is soon offered a better match.
        let suits = |a: &Candidate, b: &Candidate| {
            let need_not_wait = !(others_playing || a.is_person || b.is_person);
            a.household != b.household && (need_not_wait || a.is_near(b))
        };
        let others = by_wait.iter().filter(|it| is_free[**it] && suits(own, &waiting[**it]));
        let cost = |index: usize| own.cost(waiting[index].account, waiting[index].rating);
        let mut others: Vec<_> = others.map(|index| (cost(*index), *index)).collect();
        others.sort_by(|a, b| a.0.total_cmp(&b.0));
        let mut group = vec![first];
        for (_, other) in others {
            if group.len() < seats && group.iter().all(|it| suits(&waiting[*it], &waiting[other])) {
                group.push(other);
            }
        }
        let is_rematch = group[1..].iter().all(|it| own.recent.met_last(waiting[*it].account));
        if group.len() < seats || (is_rematch && has_alternatives && own.waited < REMATCH_AFTER) {
            continue;
        }
        for index in &group {
            is_free[*index] = false;
        }
        matches.push(group);
    }
    matches
}

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;

    fn settled(id: i64, rating: f64) -> Candidate<'static> {
        Candidate {
            account: AccountId(id),
            household: AccountId(id),
            rating: Rating { rating, deviation: 50.0 },
            is_person: true,
            waited: Duration::ZERO,
            recent: Recent::NONE,
        }
    }

    #[test]
    fn the_nearest_meet_and_the_window_widens_with_waiting_and_doubt() {
        let four = [1000.0, 1900.0, 1100.0, 2000.0].map(|it| settled(it as i64, it));
        assert_eq!(pair(&four, 2, false), [[0, 2], [1, 3]]);
        let [weak, strong, ..] = four;
        let after = |seconds| Candidate { waited: Duration::from_secs(seconds), ..weak };
        assert!(pair(&[after(13), strong], 2, false).is_empty());
        assert_eq!(pair(&[after(14), strong], 2, false), [[0, 1]]);
        let new = Candidate { rating: Rating::new(1200.0), ..weak };
        assert_eq!(pair(&[new, strong], 2, false), [[0, 1]]);
    }

    #[test]
    fn no_match_seats_one_owner_twice() {
        let owned = |id, owner| Candidate { household: AccountId(owner), ..settled(id, 1500.0) };
        let waiting = [owned(1, 1), owned(2, 5), owned(3, 5), owned(4, 1), owned(6, 6)];
        assert_eq!(pair(&waiting, 3, false), [[0, 1, 4]]);
        assert!(pair(&waiting, 4, false).is_empty());
    }

    #[test]
    fn four_bots_all_meet_however_far_apart_they_are() {
        let mut recent = vec![Recent::default(); 4];
        let mut met = BTreeSet::new();
        for _ in 0..8 {
            let bot = |id: usize| Candidate {
                is_person: false,
                recent: &recent[id],
                ..settled(id as i64, [1000.0, 1010.0, 2500.0, 2510.0][id])
            };
            for mut group in pair(&[0, 1, 2, 3].map(bot), 2, false) {
                group.sort_unstable();
                for id in &group {
                    recent[*id].push(group.iter().map(|it| AccountId(*it as i64)).collect());
                }
                met.insert(group);
            }
        }
        assert_eq!(met.len(), 6);
    }

    #[test]
    fn a_rematch_waits_only_while_others_may_come_free() {
        let mut recent = Recent::default();
        recent.push(vec![AccountId(1), AccountId(2)]);
        let both = |seconds| {
            let waited = Duration::from_secs(seconds);
            [1, 2].map(|id| Candidate { recent: &recent, waited, ..settled(id, 1500.0) })
        };
        assert_eq!(pair(&both(0), 2, false).len(), 1);
        assert_eq!(pair(&both(9), 2, true).len(), 0);
        assert_eq!(pair(&both(10), 2, true).len(), 1);
    }
}
