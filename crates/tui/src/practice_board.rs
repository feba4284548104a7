//! A practice game with its falling piece: a board to play on without a server or gravity.

use std::sync::Arc;
use std::time::Duration;

use stackbout_engine::{Name, View};
use stackbout_input::{AutoRepeat, Control, LocalPlayer};
use stackbout_protocol::{Seat, Table, Turn};
use stackbout_record::ClearName;
use stackbout_review::Practice;

use crate::draw::{Focus, Scene};

pub(crate) struct PracticeBoard {
    practice: Practice,
    table: Arc<Table>,
    /// Unless the game is lost.
    player: Option<LocalPlayer>,
    /// What the last placement cleared.
    clear: Option<ClearName>,
    now: Duration,
}

impl PracticeBoard {
    pub(crate) fn new(practice: Practice) -> Self {
        let table = table(&practice);
        let mut board = Self { practice, table, player: None, clear: None, now: Duration::ZERO };
        board.next_piece();
        board
    }

    pub(crate) fn practice(&self) -> &Practice {
        &self.practice
    }

    pub(crate) fn player(&self) -> Option<&LocalPlayer> {
        self.player.as_ref()
    }

    pub(crate) fn undo(&mut self) {
        self.practice.undo();
        self.next_piece();
    }

    pub(crate) fn restart(&mut self) {
        self.practice.restart();
        self.next_piece();
    }

    pub(crate) fn handle_control(&mut self, control: Control, repeat: &AutoRepeat) {
        if let Some(player) = &mut self.player
            && control.exists_under(self.practice.rules())
        {
            player.handle_control(control, repeat);
            self.take_placement();
        }
    }

    /// Lets held keys act, and says when they next will.
    pub(crate) fn advance(&mut self, repeat: &mut AutoRepeat, now: Duration) -> Option<Duration> {
        self.now = self.now.max(now);
        self.player.as_mut()?.advance(repeat, self.now);
        self.take_placement();
        self.player.as_ref()?.next_change(repeat)
    }

    /// Plays the placement that the person has made, if there is one.
    fn take_placement(&mut self) {
        let Some(player) = &mut self.player else { return };
        let Some(place) = player.take_places().into_iter().next() else { return };
        let rules = *self.practice.rules();
        let clear = player.take_clear().map(|(clear, piece)| ClearName::of(&rules, &clear, piece));
        let judged = View::solo(&rules, self.practice.game()).and_then(|it| place.judge(&it).ok());
        let is_played = judged.is_some_and(|placement| self.practice.place(placement).is_ok());
        self.next_piece();
        if is_played {
            self.clear = clear;
        }
    }

    /// Follows a change of the practice game.
    fn next_piece(&mut self) {
        self.table = table(&self.practice);
        self.clear = None;
        let turn = Turn::new(0, 0, 0, None, Arc::clone(&self.table));
        self.player = match self.practice.is_lost() {
            true => None,
            false => LocalPlayer::new(*self.practice.rules(), &turn, self.now),
        };
    }

    pub(crate) fn scene(&self, has_ghost: bool) -> Scene<'_> {
        let tally = self.practice.game().tally;
        let stats = [
            ("move", tally.pieces.saturating_add(1)),
            ("lines", tally.lines),
            ("attack", tally.attack),
        ];
        let focus = Focus::on(&self.table, 0, Duration::ZERO).map(|still| {
            let still = Focus {
                caption: self.clear.map(|name| name.to_string()),
                own_stats: Some(stats.map(|(label, value)| (label, value.to_string())).into()),
                ..still
            };
            match &self.player {
                Some(player) => still.steered_by(player, has_ghost),
                None => still,
            }
        });
        let (rules, table) = (self.practice.rules(), &self.table);
        Scene { rules, table, focus, rates: Vec::new(), awaited: Vec::new() }
    }
}

fn table(practice: &Practice) -> Arc<Table> {
    let seat = Seat::new(Name::lossy("practice"), practice.picture().clone());
    Arc::new(Table::from_iter([(seat, practice.game().clone())]))
}
