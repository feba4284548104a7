//! Who moves when in a match without a server. Time is counted, and never waited for.

use std::time::Duration;

use stackbout_engine::{Match, Pace, Placement, SeatCount, View};

use crate::{Bot, BotError};

/// In free pace a bot with a [thinking time](Bot::thinking_time) chooses when its turn comes, and
/// places when that time has passed. Otherwise the seats move in rounds, in their order.
#[derive(Clone, Debug, Default)]
pub struct Schedule {
    /// By seat, when it next chooses or places.
    due: [Duration; SeatCount::MAX],
    chosen: [Option<Placement>; SeatCount::MAX],
    /// When the latest turn was due.
    now: Duration,
    /// In synchronized pace a round lasts as long as its longest thinking time.
    round_start: Duration,
    elapsed: Option<Duration>,
}

impl Schedule {
    /// A bot without a pace of its own places two pieces a second.
    pub const UNPACED: Duration = Duration::from_millis(500);

    /// The view of the seat that is next, unless the match is over.
    #[inline]
    pub fn next<'a>(&self, playing: &'a Match) -> Option<View<'a>> {
        // Comparing the views themselves would copy them, which a fast bot would notice.
        let mut first = None;
        for (seat, due) in self.due.iter().enumerate().take(playing.games().len()) {
            if first.is_none_or(|(_, earliest)| due < earliest) && playing.view(seat).is_some() {
                first = Some((seat, due));
            }
        }
        playing.view(first?.0)
    }

    /// Whether the seat's turn is later than the last one that was taken.
    #[inline]
    pub fn is_later(&self, seat: usize) -> bool {
        self.due[seat] > self.now
    }

    /// Takes the turn of the seat that is next. It gives no placement if the bot is still thinking.
    #[inline]
    pub fn take_turn(
        &mut self,
        view: &View,
        bot: &mut (impl Bot + ?Sized),
    ) -> Result<Option<Placement>, BotError> {
        let (seat, is_free) = (view.seat(), view.rules().pace == Pace::Free);
        if self.is_later(seat) {
            self.now = self.due[seat];
            self.round_start = self.elapsed.unwrap_or_default();
            self.elapsed = self.elapsed.map(|elapsed| if is_free { self.now } else { elapsed });
        }
        if let Some(placement) = self.chosen[seat].take() {
            return Ok(Some(placement));
        }
        self.skip_round(seat);
        let placement = bot.choose(view)?;
        let Some(time) = bot.thinking_time() else { return Ok(Some(placement)) };
        if !is_free {
            self.elapsed = self.elapsed.max(Some(self.round_start.saturating_add(time)));
            return Ok(Some(placement));
        }
        (self.due[seat], self.chosen[seat]) = (self.now.saturating_add(time), Some(placement));
        self.elapsed = Some(self.now);
        Ok(None)
    }

    /// Gives the seat no further turn in this round.
    #[inline]
    pub fn skip_round(&mut self, seat: usize) {
        self.due[seat] = self.now.saturating_add(Self::UNPACED);
    }

    /// The time since the match began, once a bot has shown a pace.
    #[inline]
    pub fn elapsed(&self) -> Option<Duration> {
        self.elapsed
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Settings;

    use super::*;
    use crate::{Weights, place, play};

    /// Takes so many milliseconds over each piece, if any are given.
    struct Paced(Option<u64>);

    impl Bot for Paced {
        fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
            Weights::DELLACHERIE.clone().choose(view)
        }

        fn thinking_time(&self) -> Option<Duration> {
            self.0.map(Duration::from_millis)
        }
    }

    /// The seat and the time in milliseconds of a match's first placements.
    fn placements(pace: &str, times: [Option<u64>; 2]) -> Vec<(usize, Option<u128>)> {
        let rules = Settings::from_iter([("pace", pace), ("max_pieces", "9")]).rules().unwrap();
        let (mut playing, mut bots) = (Match::new(rules, SeatCount::DUEL, 1), times.map(Paced));
        let (mut schedule, mut placed) = (Schedule::default(), Vec::new());
        while let Some(view) = schedule.next(&playing) {
            let seat = view.seat();
            if let Some(placement) = schedule.take_turn(&view, &mut bots[seat]).unwrap() {
                place(&mut playing, seat, placement).unwrap();
                placed.push((seat, schedule.elapsed().map(|time| time.as_millis())));
            }
        }
        let ([one, other], mut watched) = (&mut bots, Vec::new());
        play(rules, 1, &mut [one, other], |view, _| watched.push(view.seat())).unwrap();
        assert_eq!(watched, Vec::from_iter(placed.iter().map(|it| it.0)));
        placed[..5].to_vec()
    }

    fn timed(placements: [(usize, u128); 5]) -> [(usize, Option<u128>); 5] {
        placements.map(|(seat, time)| (seat, Some(time)))
    }

    #[test]
    fn free_pace_orders_placements_by_summed_thinking_times() {
        let expected = timed([(1, 300), (1, 600), (0, 700), (1, 900), (1, 1200)]);
        assert_eq!(placements("free", [Some(700), Some(300)]), expected);
    }

    #[test]
    fn a_bot_without_a_pace_places_two_pieces_a_second() {
        let expected = timed([(1, 0), (1, 500), (0, 800), (1, 1000), (1, 1500)]);
        assert_eq!(placements("free", [Some(800), None]), expected);
    }

    #[test]
    fn without_any_pace_the_seats_alternate_and_no_time_is_counted() {
        assert_eq!(placements("free", [None, None]), [0, 1, 0, 1, 0].map(|seat| (seat, None)));
    }

    #[test]
    fn a_synchronized_round_lasts_as_long_as_its_slowest_bot() {
        let expected = timed([(0, 300), (1, 700), (0, 1000), (1, 1400), (0, 1700)]);
        assert_eq!(placements("synchronized", [Some(300), Some(700)]), expected);
    }
}
