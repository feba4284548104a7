//! The person's own game, played here so that no key waits for the network.

use std::collections::VecDeque;
use std::time::Duration;

use stackbout_engine::{
    Clear, Event, Falling, Game, Overflow, Pace, Picture, Piece, Placement, Rotation, Rules, Spawn,
    Spin, Twist,
};
use stackbout_protocol::{Place, Turn};

use crate::active_piece::ActivePiece;
use crate::auto_repeat::AutoRepeat;
use crate::control::Control;
use crate::finesse::{KeyCount, KeyPress};
use crate::stats::{Placed, progress};

/// Keys pressed between two pieces are kept for the next, unless it takes longer than this.
pub(crate) const TYPE_AHEAD: Duration = Duration::from_secs(1);
pub(crate) const MAX_TYPED_AHEAD: usize = 64;
/// A hard drop this soon after a piece locked by itself was meant for that piece.
pub(crate) const LATE_DROP: Duration = Duration::from_millis(120);
/// The part of a turn's time that is left for the placement to reach the server.
pub(crate) const TRAVEL: Duration = Duration::from_millis(500);
/// For how long before a forced drop the person is warned.
pub(crate) const WARNING: Duration = Duration::from_secs(3);

/// A game with its picture.
#[derive(Clone, Debug)]
struct Snapshot {
    game: Game,
    picture: Picture,
}

impl Snapshot {
    /// Does what the server will do with a placement. Says whether it was legal.
    fn play(&mut self, rules: &Rules, placement: Placement) -> bool {
        let legal = self.picture.follow(&mut self.game, rules, Event::Placed(placement)).is_ok();
        if legal && !self.game.board.overflows() {
            return self.picture.follow(&mut self.game, rules, Event::Rose).is_ok();
        }
        legal
    }
}

/// The last turn that the server has announced.
#[derive(Debug)]
struct Confirmed {
    turn: u64,
    position: Snapshot,
    /// When the piece has to be dropped.
    deadline: Option<Duration>,
}

/// What happens next without a key press.
#[derive(Clone, Copy)]
enum Step {
    Shift(Control),
    Fall,
    Timeout,
}

/// Moves the pieces of one seat in one match.
#[derive(Debug)]
pub struct LocalPlayer {
    rules: Rules,
    confirmed: Confirmed,
    /// The placements for the confirmed turn and the one after it.
    unanswered: Vec<Placement>,
    /// The confirmed position after those.
    position: Snapshot,
    piece: Option<ActivePiece>,
    /// Whether the falling piece came by way of the hold.
    swapped: bool,
    typed_ahead: VecDeque<KeyPress>,
    /// For the falling piece.
    keys: KeyCount,
    no_drop_until: Duration,
    now: Duration,
    outbox: Vec<Place>,
    /// What the last placement cleared or spun, until it is taken.
    clear: Option<(Clear, Piece)>,
    placed: Vec<Placed>,
}

impl Confirmed {
    fn of(turn: &Turn, rules: &Rules, now: Duration) -> Option<Self> {
        let (seat, game) = turn.table.iter().nth(turn.seat)?;
        let position = Snapshot { game: game.clone(), picture: seat.picture.clone() };
        let deadline = turn.time_left.and_then(|left| now.checked_add(left - TRAVEL.min(left / 4)));
        (game.board.size() == rules.size).then_some(Self { turn: turn.turn, position, deadline })
    }
}

impl LocalPlayer {
    /// Starts from a turn, unless it makes no sense under these rules.
    pub fn new(rules: Rules, turn: &Turn, now: Duration) -> Option<Self> {
        let confirmed = Confirmed::of(turn, &rules, now)?;
        let mut player = Self {
            rules,
            position: confirmed.position.clone(),
            confirmed,
            unanswered: Vec::new(),
            piece: None,
            swapped: false,
            typed_ahead: VecDeque::new(),
            keys: KeyCount::default(),
            no_drop_until: now,
            now,
            outbox: Vec::new(),
            clear: None,
            placed: Vec::new(),
        };
        player.spawn();
        Some(player)
    }

    /// Takes the server's word, and plays again on top of it what the server has yet to see. A
    /// piece that is falling on the same board stays where it is.
    pub fn handle_turn(&mut self, turn: &Turn, repeat: &mut AutoRepeat, now: Duration) {
        self.advance(repeat, now);
        let Some(confirmed) = Confirmed::of(turn, &self.rules, self.now) else { return };
        let before = (self.turn(), self.position.game.board, self.position.game.piece());
        let answered = confirmed.turn.wrapping_sub(self.confirmed.turn);
        self.unanswered.drain(..answered.min(self.unanswered.len() as u64) as usize);
        self.position = confirmed.position.clone();
        self.confirmed = confirmed;
        let legal = self.unanswered.iter().take_while(|it| self.position.play(&self.rules, **it));
        let legal = legal.count();
        self.unanswered.truncate(legal);

        let after = (self.turn(), self.position.game.board, self.position.game.piece());
        if self.piece.is_none() || before != after {
            self.spawn();
        }
        self.catch_up(repeat);
    }

    /// The server has refused a placement, so its turn is played again.
    pub fn handle_refusal(&mut self) {
        if !std::mem::take(&mut self.unanswered).is_empty() {
            self.position = self.confirmed.position.clone();
            self.typed_ahead.clear();
            self.spawn();
        }
    }

    /// Acts on a key, at the time of the last [`LocalPlayer::advance`].
    pub fn handle_control(&mut self, control: Control, repeat: &AutoRepeat) {
        let is_late = control == Control::HardDrop && self.now < self.no_drop_until;
        if !is_late && self.typed_ahead.len() < MAX_TYPED_AHEAD {
            let may_be_repeat = control.repeats() && !repeat.is_held(control);
            self.typed_ahead.push_back(KeyPress { control, at: self.now, may_be_repeat });
            self.catch_up(repeat);
        }
    }

    /// Lets gravity, held keys and the turn's clock act up to `now`.
    pub fn advance(&mut self, repeat: &mut AutoRepeat, now: Duration) {
        while let Some((time, step)) = self.next_step(repeat).filter(|(time, _)| *time <= now) {
            self.now = time;
            let locks = match (step, &mut self.piece) {
                (Step::Shift(direction), _) => {
                    self.act(direction, repeat);
                    repeat.shifted(time);
                    false
                }
                (Step::Fall, Some(piece)) => !piece.fall(&self.position.game.board, time),
                _ => true,
            };
            if locks {
                self.no_drop_until = time + LATE_DROP;
                // As on the NES, each piece needs a new press, or one press could end the game.
                if self.rules.lock_delay == 0 {
                    repeat.release(Control::SoftDrop);
                }
                self.lock();
            }
        }
        self.now = self.now.max(now);
    }

    /// When something next happens without a key press.
    pub fn next_change(&self, repeat: &AutoRepeat) -> Option<Duration> {
        let next_second = |deadline: Duration| {
            let left = deadline.saturating_sub(self.now + Duration::from_nanos(1));
            deadline - Duration::from_secs(left.as_secs()).min(WARNING)
        };
        let step = self.next_step(repeat).map(|(time, _)| time);
        step.into_iter().chain(self.deadline().map(next_second)).min()
    }

    /// The placements to send.
    pub fn take_places(&mut self) -> Vec<Place> {
        std::mem::take(&mut self.outbox)
    }

    /// The last clear or spin, and its piece, since this was last called.
    pub fn take_clear(&mut self) -> Option<(Clear, Piece)> {
        self.clear.take()
    }

    /// The pieces that were placed since this was last called.
    pub fn take_placed(&mut self) -> Vec<Placed> {
        std::mem::take(&mut self.placed)
    }

    /// How many garbage rows were sent, and how many rose, between the confirmed turn and `next`,
    /// if that is this seat one placement later. `latest` is as for [`LocalPlayer::incoming`].
    pub fn garbage_before(&self, latest: &Game, next: &Game) -> Option<(usize, usize)> {
        let confirmed = &self.confirmed.position.game;
        let is_same_turn = latest.tally.pieces == confirmed.tally.pieces;
        let mut game = if is_same_turn { latest } else { confirmed }.clone();
        let sent = game.place(&self.rules, *self.unanswered.first()?).ok()?.sent;
        let risen = next.board.stack_height().saturating_sub(game.board.stack_height());
        (game.tally.pieces == next.tally.pieces).then_some((sent, risen))
    }

    /// The game as it will be once the server has seen every placement.
    pub fn game(&self) -> &Game {
        &self.position.game
    }

    pub fn picture(&self) -> &Picture {
        &self.position.picture
    }

    /// How many garbage rows will be waiting once the server has seen every placement. `latest` is
    /// this seat in the server's last table, which alone has the rows announced during the turn.
    pub fn incoming(&self, latest: &Game) -> usize {
        let seen = latest.tally.pieces.saturating_sub(self.confirmed.position.game.tally.pieces);
        let mut game = latest.clone();
        for placement in self.unanswered.iter().skip(seen as usize) {
            if game.place(&self.rules, *placement).is_ok() {
                game.rise_under(&self.rules);
            }
        }
        game.incoming.len()
    }

    pub fn falling(&self) -> Option<Falling> {
        self.piece.as_ref().map(ActivePiece::falling)
    }

    /// Whether the hold has been used for the falling piece.
    pub fn has_swapped(&self) -> bool {
        self.swapped
    }

    /// The piece in the hold, and those that come after the falling one.
    pub fn hold_and_next(&self) -> (Option<Piece>, &[Piece]) {
        let game = &self.position.game;
        let (hold, taken) = match self.swapped {
            true => (game.piece(), 1 + usize::from(game.hold.is_none())),
            false => (game.hold, usize::from(self.piece.is_some())),
        };
        (hold, game.queue.get(taken..).unwrap_or_default())
    }

    /// The seconds until the piece is dropped for lack of time, once they are few.
    pub fn warning(&self) -> Option<u128> {
        let left = self.deadline()?.saturating_sub(self.now);
        (left <= WARNING).then(|| left.as_nanos().div_ceil(1_000_000_000))
    }

    /// The turn that the next placement answers.
    fn turn(&self) -> u64 {
        self.confirmed.turn.wrapping_add(self.unanswered.len() as u64)
    }

    fn deadline(&self) -> Option<Duration> {
        let is_open = self.piece.is_some() && self.unanswered.is_empty();
        if is_open { self.confirmed.deadline } else { None }
    }

    fn next_step(&self, repeat: &AutoRepeat) -> Option<(Duration, Step)> {
        let (piece, game) = (self.piece.as_ref()?, &self.position.game);
        let shift = repeat.next_shift().filter(|(direction, _)| self.moved(*direction).is_some());
        let fall_time = repeat.fall_time(self.rules.fall_time(game.tally.lines));
        let steps = [
            shift.map(|(direction, time)| (time, Step::Shift(direction))),
            piece.due(&game.board, fall_time).map(|time| (time, Step::Fall)),
            self.deadline().map(|time| (time, Step::Timeout)),
        ];
        let steps = steps.into_iter().flatten().map(|(time, step)| (time.max(self.now), step));
        steps.min_by_key(|(time, _)| *time)
    }

    /// Acts on the keys that have been waiting, as far as there is a piece for them.
    fn catch_up(&mut self, repeat: &AutoRepeat) {
        // All or none: a drop without the shifts before it would land in the wrong place.
        let is_stale = |key: &KeyPress| key.at + TYPE_AHEAD < self.now;
        if self.piece.is_some() && self.typed_ahead.front().is_some_and(is_stale) {
            self.typed_ahead.clear();
        }
        while let Some(&key) = self.typed_ahead.front().filter(|it| self.can_act(it.control)) {
            self.typed_ahead.pop_front();
            self.keys.add(key);
            self.act(key.control, repeat);
        }
    }

    fn can_act(&self, control: Control) -> bool {
        // One turn ahead, the piece that a first hold brings may not have been shown yet.
        let is_unknown = self.rules.hold && self.position.game.hand(true).is_none();
        self.piece.is_some() && !(control == Control::Hold && is_unknown)
    }

    fn act(&mut self, control: Control, repeat: &AutoRepeat) {
        let moved = self.moved(control);
        let (game, now) = (&self.position.game, self.now);
        let Some(piece) = &mut self.piece else { return };
        match (control, moved) {
            (_, Some(to)) => piece.move_to(to, &game.board, now),
            (Control::SoftDrop, _) => {
                while piece.fall(&game.board, now) && repeat.soft_drop_is_instant() {}
            }
            (Control::HardDrop, _) => self.lock(),
            (Control::Hold, _) if !self.swapped => {
                if let Some(other) = game.alternative(&self.rules) {
                    (self.piece, self.swapped) = (Some(self.activate(other)), true);
                }
            }
            _ => {}
        }
    }

    /// Where a shift or a rotation takes the piece, unless it is blocked.
    fn moved(&self, control: Control) -> Option<Falling> {
        let (falling, board) = (self.falling()?, &self.position.game.board);
        match control {
            Control::Left => falling.left(board),
            Control::Right => falling.right(board),
            Control::Clockwise => falling.turn(board, Twist::Clockwise),
            Control::Anticlockwise => falling.turn(board, Twist::Anticlockwise),
            Control::Rotate180 => falling.rotate_180(board),
            _ => None,
        }
    }

    fn lock(&mut self) {
        let Some(falling) = self.falling() else { return };
        let placement = falling.landing(&self.position.game.board).with_hold(self.swapped);
        self.outbox.push(Place::new(self.turn(), placement));
        self.unanswered.push(placement);
        let locked = self.position.game.clone().place(&self.rules, placement).ok();
        let board = self.position.game.board;
        let start = Falling::spawn(&self.rules, &board, placement.piece());
        let keys = std::mem::take(&mut self.keys);
        let clear = locked.map(|it| it.clear).filter(|it| it.rows > 0 || it.spin != Spin::None);
        self.clear = clear.map(|clear| (clear, placement.piece())).or(self.clear);
        self.position.play(&self.rules, placement);
        self.placed.push(Placed {
            piece: placement.piece(),
            rows: locked.map_or(0, |it| it.clear.rows as u64),
            keys: keys.keys(),
            faults: keys.faults(&board, start, placement),
            progress: progress(&self.rules, &self.position.game),
            at: self.now,
        });
        self.spawn();
    }

    /// Starts the next piece, if it and its board are certain.
    fn spawn(&mut self) {
        let lead = usize::from(self.rules.pace == Pace::Free);
        let game = &self.position.game;
        let is_certain = self.unanswered.len() <= lead && !game.board.overflows();
        self.piece = if is_certain { game.piece().map(|piece| self.activate(piece)) } else { None };
        self.swapped = false;
    }

    fn activate(&self, piece: Piece) -> ActivePiece {
        let lock_delay = Duration::from_millis(self.rules.lock_delay.into());
        let board = &self.position.game.board;
        let mut falling = Falling::spawn(&self.rules, board, piece);
        if skips_first_row(&self.rules) && board.stack_height() + 2 <= board.height() {
            falling = falling.down(board).unwrap_or(falling);
        }
        ActivePiece::new(falling, board, lock_delay, self.now)
    }
}

/// Far above the stack the first row gives the player nothing, and a screen of 24 rows has no room
/// for it.
pub(crate) fn skips_first_row(rules: &Rules) -> bool {
    let spawn = if rules.overflow == Overflow::BlockOut { rules.spawn } else { Spawn::Above };
    // The NES's pieces hang from their centres, so rotating takes them a row higher.
    spawn == Spawn::High || (spawn == Spawn::Above && rules.rotation == Rotation::Nes)
}

#[cfg(test)]
mod tests;
