//! The panel that says how a game went.

use stackbout_engine::Game;
use stackbout_protocol::{NewRating, Outcome};
use stackbout_record::count;

use super::RoomScreen;
use crate::bests::Achieved;
use crate::draw::{Panel, Tone, race_time};
use crate::keyboard::RELEASE_TIP;
use crate::match_state::MatchState;
use crate::modes::Mode;
use crate::standings::{Standings, has_survived};

const TIP_WIDTH: usize = 56;

impl RoomScreen {
    pub(super) fn result_panel(&self, state: &MatchState, outcome: &Outcome) -> Panel {
        let mut panel = match state.own_game() {
            Some(game) if state.is_solo() => self.solo_result(state, game),
            _ => self.match_result(state, outcome),
        };
        let rated = outcome.rated.as_ref().zip(state.seat);
        if let Some(rating) = rated.and_then(|(rated, seat)| rated.seats.get(seat)) {
            let NewRating { rating, change, provisional, .. } = rating;
            let mark = if *provisional { ", still provisional" } else { "" };
            let news = format!("Your rating is now {rating} ({change:+}){mark}");
            panel = panel.gap().line(Tone::Strong, news);
        }
        if self.tip_after == Some(outcome.number) {
            let lines = textwrap::wrap(RELEASE_TIP, TIP_WIDTH).into_iter();
            panel = lines.fold(panel.gap(), |panel, line| panel.line(Tone::Faint, line));
        }
        let next = self.room.iter().map(|room| self.next_step(room));
        next.fold(panel.gap(), |panel, step| panel.line(Tone::Accent, step))
    }

    fn solo_result(&self, state: &MatchState, game: &Game) -> Panel {
        let (stats, tally, time) = (&state.stats, game.tally, state.own_time());
        let lines = count(tally.lines, "line");
        let (first, second) = match state.race {
            Some(rows) if has_survived(game) && state.rules.dig.is_some() => (
                Achieved::Time(time).to_string(),
                format!("{} in {lines}", count(rows, "garbage row")),
            ),
            Some(_) if has_survived(game) => (Achieved::Time(time).to_string(), lines),
            Some(rows) => {
                let made = stackbout_input::progress(&state.rules, game);
                (format!("{made} of {rows} rows cleared"), format!("after {}", race_time(time, 0)))
            }
            None => {
                let level = state.rules.level_after(tally.lines);
                let rest = format!("{lines}, level {level}, in {}", race_time(time, 0));
                (Achieved::Points(tally.score).to_string(), rest)
            }
        };
        let title = match has_survived(game) {
            true if state.rules.max_time.is_some() && state.race.is_none() => "Time is up",
            true => "Finished",
            false => "Game over",
        };
        let mut panel = Panel::new(title).line(Tone::Strong, first);
        if let Some((tone, verdict)) = self.verdict() {
            panel = panel.line(tone, verdict);
        }
        panel = panel.gap().line(Tone::Plain, second);
        let speed =
            format!("{}, {} a second (PPS)", count(tally.pieces, "piece"), state.rates(0).pps());
        panel = panel.line(Tone::Plain, speed).line(Tone::Plain, technique(state));
        if state.is_classic() {
            let (rate, burned) = (stats.quad_rate(), count(stats.burned(), "line"));
            panel = panel.line(Tone::Plain, format!("quad rate {rate}%, {burned} burned"));
            let drought = count(stats.longest_drought, "piece");
            panel = panel.line(Tone::Plain, format!("longest drought: {drought} without an I"));
        }
        let split = |rows: u64| Some(format!("{rows} at {}", race_time(stats.splits.at(rows)?, 2)));
        let splits: Vec<_> = state.split_rows().into_iter().filter_map(split).collect();
        if splits.is_empty() { panel } else { panel.line(Tone::Faint, splits.join("   ")) }
    }

    /// How the game compares with the best before it.
    fn verdict(&self) -> Option<(Tone, String)> {
        let is_daily = self.options.to_beat.as_ref()?.mode == Mode::Daily;
        let (new_best, the_best) = match is_daily {
            true => ("A new best for today", "today's best"),
            false => ("A new personal best", "your best"),
        };
        let best = self.best().map(|best| best.achieved);
        let (own, best) = match (self.run.as_ref().map(|run| run.achieved), best) {
            (Some(own), Some(best)) => (own, best),
            (Some(_), None) => return Some((Tone::Good, new_best.to_owned())),
            (None, best) => return Some((Tone::Faint, format!("{the_best} is {}", best?))),
        };
        let lead = own.lead_over(best);
        Some(match lead {
            1.. => (Tone::Good, format!("{new_best}, by {}", own.describe_lead(lead))),
            0 => (Tone::Good, format!("level with {the_best}")),
            _ => (Tone::Faint, format!("{} behind {the_best} of {best}", own.describe_lead(lead))),
        })
    }

    fn match_result(&self, state: &MatchState, outcome: &Outcome) -> Panel {
        let rates: Vec<_> = (0..state.table().games().len()).map(|it| state.rates(it)).collect();
        let (room, lobby) = (self.room.as_deref(), self.lobby.as_deref());
        let standings = Standings { outcome, seat: state.seat, rates: &rates, room, lobby };
        let panel = standings.panel(&self.theme);
        if state.seat.is_none() {
            return panel;
        }
        let (sent, received) = (count(state.stats.sent, "garbage row"), state.stats.received);
        panel
            .gap()
            .line(Tone::Plain, format!("You sent {sent} and received {received}"))
            .line(Tone::Plain, technique(state))
    }
}

fn technique(state: &MatchState) -> String {
    let faults = count(state.stats.finesse_faults, "finesse fault");
    format!("{:.2} keys a piece (KPP), {faults}", state.stats.keys_a_piece())
}
