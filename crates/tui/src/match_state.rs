//! One match, as a player or a spectator follows it.

use std::sync::Arc;
use std::time::Duration;

use stackbout_engine::{Board, Game, Name, Pace, Rules, SeatCount, Tally};
use stackbout_input::{AutoRepeat, LocalPlayer};
use stackbout_protocol::{Table, Turn};

use crate::Preferences;
use crate::draw::{Focus, Rates, Scene, clear_name};

/// A shorter wait is not worth naming anyone for, and would only flicker.
const WAIT_BEFORE_NAMING: Duration = Duration::from_millis(300);
/// For how long a clear is named.
const CLEAR_SHOWN: Duration = Duration::from_millis(1200);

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
    table: Arc<Table>,
    observed: Vec<Observed>,
    started_at: Duration,
    table_at: Duration,
    /// When a piece was last seen falling here or, without one, a round began.
    moved_at: Duration,
    /// The name of the person's last clear or spin, and its time.
    clear: Option<(String, Duration)>,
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
        (self.table, self.table_at) = (table, now);
        if self.observed.is_empty() {
            let seen = |game: &Game| Observed { from: game.tally, ended_at: None };
            self.observed = self.table.games().iter().map(seen).collect();
        }
        for (seen, game) in self.observed.iter_mut().zip(self.table.games()) {
            seen.ended_at = seen.ended_at.or(game.finish.map(|_| now));
        }
        if !self.own_game().is_some_and(Game::is_in) {
            self.local = None;
        }
    }

    pub(crate) fn handle_turn(&mut self, turn: &Turn, repeat: &mut AutoRepeat, now: Duration) {
        match &mut self.local {
            Some(player) => player.handle_turn(turn, repeat, now),
            None => self.local = LocalPlayer::new(self.rules, turn, now),
        }
        self.handle_table(Arc::clone(&turn.table), now);
    }

    pub(crate) fn advance(&mut self, repeat: &mut AutoRepeat, now: Duration) {
        self.now = self.now.max(now);
        let Some(player) = &mut self.local else { return };
        if player.falling().is_some() {
            self.moved_at = self.now;
        }
        player.advance(repeat, now);
        if let Some((clear, piece)) = player.take_clear() {
            self.clear = Some((clear_name(&self.rules, clear, piece), self.now));
        }
    }

    /// When the screen next changes without a key or a message.
    pub(crate) fn next_change(&self, repeat: &AutoRepeat) -> Option<Duration> {
        let seconds = self.now.saturating_sub(self.started_at).as_secs();
        let looks = [
            Some(self.started_at + Duration::from_secs(seconds + 1)),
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
        let still = Focus::on(&self.table, seat, self.time(seat))?;
        let Some(player) = &self.local else { return Some(still) };
        let (game, picture) = (player.game(), player.picture());
        let (hold, next) = player.hold_and_next();
        Some(Focus {
            picture,
            tally: game.tally,
            incoming: player.incoming(&self.table.games()[seat]),
            combo: game.streak.combo,
            back_to_backs: game.counters.back_to_backs,
            hold,
            hold_used: player.has_swapped(),
            next,
            falling: player.falling().map(Into::into),
            ghost: player
                .falling()
                .filter(|_| preferences.ghost)
                .map(|it| it.landing(&game.board).into()),
            stats: if preferences.pile_stats { stack_stats(&game.board) } else { Vec::new() },
            drops_in: player.warning(),
            caption: match &self.clear {
                Some((name, time)) if self.now < *time + CLEAR_SHOWN => Some(name.clone()),
                _ => None,
            },
            ..still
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
