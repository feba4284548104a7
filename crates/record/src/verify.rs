use stackbout_engine::{Ending, Event, Match, SeatCount};

use crate::{Change, Completion, Entry, Recording};

/// How much of a recording could be checked.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Verified {
    /// Every placement is legal. Without a seed nothing more can be said.
    Placements,
    /// The seed and the placements also give exactly these pieces, garbage and results.
    Everything,
}

/// A recording that its own seed contradicts.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error(
    "it was altered: after {placements} placements it differs from the match that its seed gives"
)]
pub struct Mismatch {
    placements: usize,
}

impl Recording {
    /// Plays the match again from its seed, if it has one, and compares every event.
    pub fn verify(&self) -> Result<Verified, Mismatch> {
        let (Completion::Closed { seed: Some(seed) }, Some(seats)) =
            (self.completion(), SeatCount::new(self.header().players.len()))
        else {
            return Ok(Verified::Placements);
        };
        let mut again = Match::new(self.header().rules, seats, seed);
        let mut ahead = self.entries();
        loop {
            let same = |(&(seat, event), entry): (&(usize, Event), &Entry)| {
                entry.seat == seat && entry.change == Change::Event(event)
            };
            let expected = again.events();
            if expected.len() > ahead.len() || !expected.iter().zip(ahead).all(same) {
                break;
            }
            ahead = &ahead[expected.len()..];
            if ahead.is_empty() {
                return Ok(Verified::Everything);
            }
            if !repeat(&mut again, ahead) {
                break;
            }
        }
        let agreed = &self.entries()[..self.entries().len() - ahead.len()];
        let is_placement = |entry: &&Entry| matches!(entry.change, Change::Event(Event::Placed(_)));
        Err(Mismatch { placements: agreed.iter().filter(is_placement).count() })
    }
}

/// Does to `again` what the players did to cause the entries at the front of `ahead`.
fn repeat(again: &mut Match, ahead: &[Entry]) -> bool {
    let time_is_up = again.rules().time_limit().is_some_and(|limit| ahead[0].at >= limit);
    if time_is_up && forfeit(&ahead[0]).is_none() {
        again.end_by_time();
        return !again.events().is_empty();
    }
    let place = forfeit(&ahead[0]).map(|(place, _)| place);
    let together = ahead.iter().map_while(forfeit).take_while(|it| Some(it.0) == place);
    let leavers: Vec<_> = together.map(|(_, leaver)| leaver).collect();
    if !leavers.is_empty() {
        again.forfeit(&leavers);
        return !again.events().is_empty();
    }
    for entry in ahead {
        let Change::Event(Event::Placed(placement)) = entry.change else { return false };
        if again.place(entry.seat, placement).is_err() {
            return false;
        }
        if !again.events().is_empty() {
            return true;
        }
    }
    false
}

/// The place, seat and ending of an entry that the rules alone would not have caused.
fn forfeit(entry: &Entry) -> Option<(usize, (usize, Ending))> {
    let Change::Event(Event::Finished(finish)) = entry.change else { return None };
    finish.ending.is_forfeit().then_some((finish.place, (entry.seat, finish.ending)))
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use stackbout_engine::Finish;

    use super::*;
    use crate::recorder::tests::recorded_match;

    #[test]
    fn played_matches_verify() {
        for seed in 0..200 {
            let pace = ["synchronized", "free"][seed % 2];
            let (bytes, _) = recorded_match(pace, 1 + seed / 2 % 8, seed as u64);
            assert_eq!(Recording::from_bytes(&bytes).unwrap().verify(), Ok(Verified::Everything));
        }
    }

    #[test]
    fn a_timed_game_ends_at_its_limit_and_at_no_other_time() {
        let settings = [("max_time", "120"), ("dig", "5")];
        let rules = stackbout_engine::Settings::from_iter(settings).rules().unwrap();
        let verify = |placed_at, ended_at| {
            let players = vec![crate::Player { name: "ada".parse().unwrap(), person: true }];
            let origin = crate::Origin::Played;
            let header = crate::Header { rules, players, started: None, origin };
            let mut playing = Match::new(rules, SeatCount::SOLO, 1);
            let mut recorder = crate::Recorder::new(&header, &playing);
            playing.place(0, playing.view(0).unwrap().untouched()).unwrap();
            recorder.step(&playing, Duration::from_secs(placed_at), |_| Duration::ZERO);
            playing.end_by_time();
            recorder.step(&playing, Duration::from_secs(ended_at), |_| Duration::ZERO);
            Recording::from_bytes(&recorder.close(1)).unwrap().verify()
        };
        assert_eq!(verify(119, 120), Ok(Verified::Everything));
        assert!(verify(118, 119).is_err() && verify(120, 120).is_err());
    }

    #[test]
    fn another_seed_or_another_winner_does_not() {
        let real = Recording::from_bytes(&recorded_match("synchronized", 2, 1).0).unwrap();
        let forged = |entries: &[Entry], seed| {
            let closed = Completion::Closed { seed: Some(seed) };
            Recording::new(real.header().clone(), entries.to_vec(), closed).unwrap().verify()
        };
        assert_eq!(forged(real.entries(), 2), Err(Mismatch { placements: 0 }));
        let mut entries = real.entries().to_vec();
        let second = Finish { place: 2, ending: Ending::Survived };
        entries.last_mut().unwrap().change = Change::Event(Event::Finished(second));
        assert!(forged(&entries, 1).is_err());
    }
}
