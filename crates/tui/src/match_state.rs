//! One match, as a player or a spectator follows it.

mod own_stats;

use std::sync::Arc;
use std::time::Duration;

use stackbout_engine::{Board, Game, Name, Pace, Rules, SeatCount, Tally};
use stackbout_input::{AutoRepeat, LocalPlayer, Splits, Stats};
use stackbout_protocol::{Table, Turn};
use stackbout_record::ClearName;

use crate::Preferences;
use crate::draw::{Focus, Rates, Scene};
use crate::modes::race_length;

/// A shorter wait is not worth naming anyone for, and would only flicker.
const WAIT_BEFORE_NAMING: Duration = Duration::from_millis(300);
/// For how long a clear is named.
const CLEAR_SHOWN: Duration = Duration::from_millis(1200);

/// So many more garbage rows on their way at once ring the bell.
const LARGE_ATTACK: usize = 4;

/// The part of a seat's game that has been seen, which for a late spectator is not all of it.
#[derive(Clone, Copy, Debug)]
struct Observed {
    from: Tally,
    ended_at: Option<Duration>,
}

/// All times are playing time.
#[derive(Debug)]
pub(crate) struct MatchState {
    pub(crate) number: u64,
    pub(crate) rules: Rules,
    pub(crate) seat: Option<usize>,
    /// There from the first turn until the seat is out or the connection is lost.
    pub(crate) local: Option<LocalPlayer>,
    /// Of the person's own game.
    pub(crate) stats: Stats,
    /// The rows to clear, if the person plays alone and for time.
    pub(crate) race: Option<u64>,
    /// Those of the race to beat.
    pub(crate) best_splits: Option<Splits>,
    /// Whether a large attack has come since this was last cleared.
    pub(crate) is_attacked: bool,
    table: Arc<Table>,
    observed: Vec<Observed>,
    started_at: Duration,
    table_at: Duration,
    /// When a piece was last seen falling here or, without one, a round began.
    moved_at: Duration,
    /// The name of the person's last clear or spin, and its time.
    clear: Option<(ClearName, Duration)>,
    now: Duration,
}

impl MatchState {
    /// A match with empty boards.
    pub(crate) fn new<'a>(
        number: u64,
        rules: Rules,
        players: impl Iterator<Item = &'a str>,
        seat: Option<usize>,
        now: Duration,
    ) -> Self {
        let names: Vec<_> = players.take(SeatCount::MAX).map(Name::lossy).collect();
        Self {
            number,
            rules,
            seat,
            local: None,
            stats: Stats::default(),
            race: if names.len() == 1 { race_length(&rules) } else { None },
            best_splits: None,
            is_attacked: false,
            table: Arc::new(Table::plain(&names, &vec![Game::new(rules.size); names.len()])),
            observed: Vec::new(),
            started_at: now,
            table_at: now,
            moved_at: now,
            clear: None,
            now,
        }
    }

    pub(crate) fn table(&self) -> &Table {
        &self.table
    }

    pub(crate) fn own_game(&self) -> Option<&Game> {
        self.table.games().get(self.seat?)
    }

    /// Takes the boards. The person's own stays the local player's, which may be ahead of it.
    pub(crate) fn handle_table(&mut self, table: Arc<Table>, now: Duration) {
        if table.round() != self.table.round() {
            self.moved_at = now;
        }
        if self.seat.and_then(|seat| table.games().get(seat)).is_none_or(|game| !game.is_in()) {
            self.count_garbage(&table);
            self.local = None;
        }
        let waiting = self.own_game().map_or(0, |game| game.incoming.len());
        (self.table, self.table_at) = (table, now);
        self.is_attacked |=
            self.own_game().is_some_and(|it| it.incoming.len() >= waiting + LARGE_ATTACK);
        if self.observed.is_empty() {
            let seen = |game: &Game| Observed { from: game.tally, ended_at: None };
            self.observed = self.table.games().iter().map(seen).collect();
        }
        for (seen, game) in self.observed.iter_mut().zip(self.table.games()) {
            seen.ended_at = seen.ended_at.or(game.finish.map(|_| now));
        }
    }

    pub(crate) fn handle_turn(&mut self, turn: &Turn, repeat: &mut AutoRepeat, now: Duration) {
        self.count_garbage(&turn.table);
        match &mut self.local {
            Some(player) => player.handle_turn(turn, repeat, now),
            None => self.local = LocalPlayer::new(self.rules, turn, now),
        }
        self.handle_table(Arc::clone(&turn.table), now);
    }

    /// Counts the rows that went and came with the placement that `next` is the first table to show.
    fn count_garbage(&mut self, next: &Table) {
        let count =
            || self.local.as_ref()?.garbage_before(self.own_game()?, next.games().get(self.seat?)?);
        let Some((sent, risen)) = count() else { return };
        self.stats.sent += sent as u64;
        self.stats.received += risen as u64;
        self.is_attacked |= risen >= LARGE_ATTACK && self.rules.pace == Pace::Synchronized;
    }

    pub(crate) fn advance(&mut self, repeat: &mut AutoRepeat, now: Duration) {
        self.now = self.now.max(now);
        let Some(player) = &mut self.local else { return };
        if player.falling().is_some() {
            self.moved_at = self.now;
        }
        player.advance(repeat, now);
        for placed in player.take_placed() {
            self.stats.add(placed, self.started_at);
        }
        if let Some((clear, piece)) = player.take_clear() {
            self.clear = Some((ClearName::of(&self.rules, &clear, piece), self.now));
        }
    }

    /// When the screen next changes without a key or a message.
    pub(crate) fn next_change(&self, repeat: &AutoRepeat) -> Option<Duration> {
        let tick = if self.has_running_clock() { 100 } else { 1000 };
        let ticks = self.now.saturating_sub(self.started_at).as_millis() as u64 / tick;
        let looks = [
            Some(self.started_at + Duration::from_millis((ticks + 1) * tick)),
            self.is_waiting().then_some(self.moved_at + WAIT_BEFORE_NAMING),
            self.clear.as_ref().map(|(_, time)| *time + CLEAR_SHOWN),
        ];
        let piece = self.local.as_ref().and_then(|player| player.next_change(repeat));
        looks.into_iter().flatten().filter(|time| *time > self.now).chain(piece).min()
    }

    pub(crate) fn scene(&self, preferences: &Preferences) -> Scene<'_> {
        let seats = 0..self.table.games().len();
        let is_slow = self.is_waiting() && self.now >= self.moved_at + WAIT_BEFORE_NAMING;
        let is_awaited = |seat: &usize| {
            is_slow && Some(*seat) != self.seat && self.table.seats()[*seat].thinking
        };
        Scene {
            rules: &self.rules,
            table: &self.table,
            focus: self.focus(preferences),
            rates: seats.clone().map(|seat| self.rates(seat)).collect(),
            awaited: seats.filter(is_awaited).collect(),
        }
    }

    pub(crate) fn rates(&self, seat: usize) -> Rates {
        match (self.observed.get(seat), self.table.games().get(seat)) {
            (Some(seen), Some(game)) => Rates::between(seen.from, game.tally, self.time(seat)),
            _ => Rates::default(),
        }
    }

    /// For how long the person has played.
    pub(crate) fn own_time(&self) -> Duration {
        let ended_at = self.seat.and_then(|seat| self.observed.get(seat)?.ended_at);
        ended_at.unwrap_or(self.now).saturating_sub(self.started_at)
    }

    /// Takes the server's time for the person's game, which is the one that is recorded.
    pub(crate) fn set_own_time(&mut self, time: Duration) {
        if let Some(seen) = self.seat.and_then(|seat| self.observed.get_mut(seat)) {
            seen.ended_at = Some(self.started_at + time);
        }
    }

    /// Whether the clock shows tenths of a second.
    fn has_running_clock(&self) -> bool {
        self.seat.is_some() && (self.race.is_some() || self.rules.max_time.is_some())
    }

    /// For how long the seat has been seen playing. It moves on with each table and each second,
    /// not with each key, so that the rates do not flicker.
    fn time(&self, seat: usize) -> Duration {
        let ended_at = self.observed.get(seat).and_then(|seen| seen.ended_at);
        let since_start = |time: Duration| time.saturating_sub(self.started_at);
        let seconds = Duration::from_secs(since_start(self.now).as_secs());
        ended_at.map_or(seconds.max(since_start(self.table_at)), since_start)
    }

    fn is_waiting(&self) -> bool {
        let falling = self.local.as_ref().and_then(LocalPlayer::falling);
        self.rules.pace == Pace::Synchronized && falling.is_none()
    }

    fn focus(&self, preferences: &Preferences) -> Option<Focus<'_>> {
        let seat = self.seat.or((self.table.games().len() == 1).then_some(0))?;
        let mut still = Focus::on(&self.table, seat, self.time(seat))?;
        if self.seat.is_some() {
            let game = self.local.as_ref().map_or(&self.table.games()[seat], LocalPlayer::game);
            (still.own_stats, still.splits) = (Some(self.own_stats(seat, game)), self.splits());
        }
        let Some(player) = &self.local else { return Some(still) };
        let board = &player.game().board;
        Some(Focus {
            incoming: player.incoming(&self.table.games()[seat]),
            stats: if preferences.pile_stats { stack_stats(board) } else { Vec::new() },
            caption: match &self.clear {
                Some((name, time)) if self.now < *time + CLEAR_SHOWN => Some(name.to_string()),
                _ => None,
            },
            ..still.steered_by(player, preferences.ghost)
        })
    }
}

fn stack_stats(board: &Board) -> Vec<(&'static str, String)> {
    let stats = [
        ("height", board.stack_height()),
        ("bumpiness", board.bumpiness()),
        ("closed holes", board.closed_holes()),
    ];
    stats.map(|(label, value)| (label, value.to_string())).into()
}
