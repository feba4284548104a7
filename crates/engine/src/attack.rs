//! Who gets garbage, and where its holes are.

use arrayvec::ArrayVec;

use crate::random::Purpose;
use crate::{AttackTable, Game, GarbageRow, Holes, Rules, SeatCount, Stream, Target};

pub(crate) type Seats = ArrayVec<usize, { SeatCount::MAX }>;

/// The random choices behind attacks. Each seat has its own streams, so that what one seat does
/// changes no draw of another's.
#[derive(Clone, Debug)]
pub(crate) struct Attacks {
    holes: Vec<Stream>,
    targets: Vec<Stream>,
}

impl Attacks {
    pub(crate) fn new(seed: u64, seats: usize) -> Self {
        let streams = |purpose| (0..seats).map(|s| Stream::of_match(seed, purpose, s)).collect();
        Self { holes: streams(Purpose::Holes), targets: streams(Purpose::Targets) }
    }

    pub(crate) fn victims(&mut self, target: Target, games: &[Game], attacker: usize) -> Seats {
        let mut victims: Seats =
            (0..games.len()).filter(|&seat| seat != attacker && games[seat].is_in()).collect();
        match target {
            Target::All => return victims,
            Target::Nobody => victims.clear(),
            Target::Random => {}
            Target::Leader => {
                let most = victims.iter().map(|&seat| games[seat].tally.attack).max();
                victims.retain(|seat| Some(games[*seat].tally.attack) == most);
            }
        }
        victims.get(self.targets[attacker].below(victims.len())).copied().into_iter().collect()
    }

    /// The rows of one attack.
    pub(crate) fn rows(
        &mut self,
        rules: &Rules,
        victim: usize,
        rows: usize,
    ) -> ArrayVec<GarbageRow, { AttackTable::MOST as usize }> {
        let (width, stream) = (rules.size.width(), &mut self.holes[victim]);
        let mut row = |holes| GarbageRow::spaced(width, stream.below(width), holes);
        match rules.holes {
            Holes::Spaced => (0..rows).map(|_| row(rows.min(3))).collect(),
            Holes::Single => std::iter::repeat_n(row(1), rows).collect(),
        }
    }
}

/// The rows that every seat starts with under `dig`. No hole lies directly under another, so each
/// row has to be uncovered.
pub(crate) fn dig_rows(rules: &Rules, seed: u64) -> Vec<GarbageRow> {
    let width = rules.size.width();
    let rows = rules.dig.map_or(0, |rows| usize::from(rows.get())).min(rules.size.height() - 1);
    if rows == 0 {
        return Vec::new();
    }
    let mut stream = Stream::of_match(seed, Purpose::Dig, 0);
    let mut hole = stream.below(width);
    let next = |_| {
        hole = (hole + 1 + stream.below(width - 1)) % width;
        GarbageRow::spaced(width, hole, 1)
    };
    (0..rows).map(next).collect()
}

/// The rows that end every match of two or more.
#[derive(Clone, Debug)]
pub(crate) struct SuddenDeath {
    start: u64,
    next: u64,
    holes: Stream,
}

impl SuddenDeath {
    pub(crate) fn new(rules: &Rules, seed: u64, seats: usize) -> Option<Self> {
        let start = rules.sudden_death.filter(|_| seats > 1)?.get().into();
        Some(Self { start, next: start, holes: Stream::of_match(seed, Purpose::SuddenDeath, 0) })
    }

    /// As it stands once `round` rounds have passed.
    pub(crate) fn after(mut self, round: u64) -> Self {
        while self.next <= round {
            let pause = self.pause(self.next);
            self.next = if pause > 1 { self.next + pause } else { round.saturating_add(1) };
            if pause == 1 {
                break;
            }
        }
        self
    }

    fn pause(&self, round: u64) -> u64 {
        50u64.saturating_sub((round - self.start) / 50).max(1)
    }

    /// The row that everyone gets once `round` rounds have passed, if it is time for one.
    #[inline]
    pub(crate) fn row(&mut self, rules: &Rules, round: u64) -> Option<GarbageRow> {
        if round < self.next {
            return None;
        }
        self.next = round + self.pause(round);
        let width = rules.size.width();
        Some(GarbageRow::spaced(width, self.holes.below(width), 1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn sudden_death_starts_slowly_and_ends_with_a_row_every_round() {
        let rules = Rules::default();
        let mut sudden_death = SuddenDeath::new(&rules, 1, 2).unwrap();
        let rounds: Vec<_> = (0..3000).filter(|&r| sudden_death.row(&rules, r).is_some()).collect();
        assert_eq!(rounds[..5], [500, 550, 599, 648, 696]);
        assert!(rounds.ends_with(&(2950..3000).collect::<Vec<_>>()));
        assert!(SuddenDeath::new(&rules, 1, 1).is_none());
    }

    #[test]
    fn attacks_go_to_opponents_who_are_still_in() {
        let mut games = vec![Game::new(crate::Size::STANDARD); 4];
        games[1].finish = Some(crate::Finish { place: 4, ending: crate::Ending::Left });
        (games[0].tally.attack, games[1].tally.attack, games[3].tally.attack) = (9, 9, 2);
        let mut attacks = Attacks::new(1, 4);
        let mut hit = |target| {
            let mut seats: Vec<_> =
                (0..30).map(|_| attacks.victims(target, &games, 0).to_vec()).collect();
            seats.sort();
            seats.dedup();
            seats
        };
        assert_eq!(hit(Target::All), [[2, 3]]);
        assert_eq!(hit(Target::Random), [[2], [3]]);
        assert_eq!(hit(Target::Leader), [[3]]);
        assert_eq!(hit(Target::Nobody), [[]]);
    }
}
