use std::time::Duration;

use stackbout_engine::{Event, Match};

use crate::format::{self, OpenStep};
use crate::{Header, Recording};

/// Turns a match into the bytes of a recording as it is played. The caller writes them out.
#[derive(Debug)]
pub struct Recorder {
    unwritten: Vec<u8>,
    step: OpenStep,
    entries: usize,
}

impl Recorder {
    /// Begins the recording of a match that has just been dealt.
    pub fn new(header: &Header, playing: &Match) -> Self {
        let mut recorder =
            Self { unwritten: format::begin(header), step: OpenStep::default(), entries: 0 };
        recorder.step(playing, Duration::ZERO, |_| Duration::ZERO);
        recorder
    }

    /// Records what the match last did. `thought` gives the time that a seat took to place.
    #[inline]
    pub fn step(&mut self, playing: &Match, at: Duration, thought: impl Fn(usize) -> Duration) {
        self.entries += playing.events().len();
        if self.is_full() {
            return;
        }
        self.step.advance(&mut self.unwritten, at);
        for (seat, event) in playing.events() {
            let is_placement = matches!(event, Event::Placed(_));
            self.step.push(
                *seat,
                event,
                if is_placement { thought(*seat) } else { Duration::ZERO },
            );
        }
    }

    /// Whether the match has outgrown what a recording holds. The rest of it is not recorded.
    #[inline]
    pub fn is_full(&self) -> bool {
        self.entries > Recording::MAX_ENTRIES
    }

    /// The bytes since the last call, which are whole frames.
    pub fn take(&mut self) -> Vec<u8> {
        self.step.flush(&mut self.unwritten);
        std::mem::take(&mut self.unwritten)
    }

    /// The last bytes. Only these hold the seed, which is secret while the match runs.
    pub fn close(mut self, seed: u64) -> Vec<u8> {
        self.step.flush(&mut self.unwritten);
        if !self.is_full() {
            format::push_end(&mut self.unwritten, Some(seed));
        }
        self.unwritten
    }
}

#[cfg(test)]
pub(crate) mod tests {
    use stackbout_engine::{Ending, Name, SeatCount, Settings, Stream};

    use super::*;
    use crate::{Origin, Player};

    /// A short match of careless players with hold, attacks and sudden death. A fourth seat leaves.
    pub(crate) fn recorded_match(pace: &str, seats: usize, seed: u64) -> (Vec<u8>, Match) {
        let settings = [
            ("width", "5"),
            ("height", "10"),
            ("sudden_death", "5"),
            ("hold", "on"),
            ("pace", pace),
        ];
        let rules = Settings::from_iter(settings).rules().unwrap();
        let player = |seat| Player { name: Name::lossy(&format!("p{seat}")), person: seat == 0 };
        let players = (0..seats).map(player).collect();
        let header = Header { rules, players, started: Some(1), origin: Origin::Played };
        let mut playing = Match::new(rules, SeatCount::new(seats).unwrap(), seed);
        let mut recorder = Recorder::new(&header, &playing);
        let mut stream = Stream::new(seed, 0);
        for tick in 1.. {
            let turns: Vec<_> = (0..seats).filter_map(|seat| playing.view(seat)).collect();
            let Some(view) = turns.get(stream.below(turns.len())) else { break };
            if view.seat() == 3 && tick > 9 {
                playing.forfeit(&[(3, Ending::Left)]);
            } else {
                let hold = stream.below(5) == 0;
                let piece =
                    view.game().alternative(&rules).filter(|_| hold).unwrap_or(view.piece());
                let choices = rules.placements(view.board(), piece).into_iter();
                let tidiest =
                    choices.min_by_key(|it| 2 * view.board().with(*it).holes() + it.top());
                playing.place(view.seat(), tidiest.unwrap().with_hold(hold)).unwrap();
            }
            recorder.step(&playing, Duration::from_millis(tick), |seat| {
                Duration::from_micros(seat as u64)
            });
        }
        (recorder.close(seed), playing)
    }

    #[test]
    fn a_replay_ends_as_the_match_did() {
        for (pace, seats) in [("synchronized", 1), ("synchronized", 8), ("free", 5)] {
            let (bytes, played) = recorded_match(pace, seats, 2);
            assert_eq!(Recording::from_bytes(&bytes).unwrap().last(), played.games());
        }
    }
}
