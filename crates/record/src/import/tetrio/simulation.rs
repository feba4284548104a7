//! Playing one player's keys again, frame by frame.

use std::ops::Range;
use std::time::Duration;

use stackbout_engine::{
    Board, Event, Falling, Game, Garbage, GarbageRow, Illegal, Movement, Piece, Placement, Rules,
};

use super::auto_shift::{AutoShift, Direction};
use super::file::{self, EventKind, Key, Message};
use super::garbage::{Exchange, ReceivedRow};
use super::options::{Buffering, Options, Rising};
use super::piece::ActivePiece;
use super::random;
use super::totals::Totals;

/// The value of `sdf` that stands for an instant soft drop.
const INSTANT: f64 = 41.0;
/// For so many steps after a piece locks by itself, `safelock` ignores hard drops.
const SAFE_STEPS: u8 = 7;
/// About ten hours of fast play.
const MAX_PLACEMENTS: usize = 100_000;

/// Something that a recording keeps.
pub(super) enum Step {
    Dealt(Piece),
    /// These of the received rows joined the queue.
    Arrived(Range<usize>),
    Rose,
    /// With the game before it, and the received rows that waited.
    Placed {
        seen: Box<Game>,
        waiting: Range<usize>,
        placement: Placement,
    },
}

pub(super) struct Outcome {
    pub(super) steps: Vec<(Duration, Step)>,
    pub(super) received: Vec<ReceivedRow>,
    pub(super) totals: Totals,
    pub(super) board: Board,
    pub(super) ended_at: Duration,
}

struct Simulation<'a> {
    options: &'a Options,
    /// The rules, less what `exchange` and `piece` decide here.
    lenient: Rules,
    game: Game,
    pieces: Box<dyn Iterator<Item = Piece>>,
    /// Missing once the game is lost.
    piece: Option<ActivePiece>,
    has_held: bool,
    auto_shift: AutoShift,
    keys_down: Vec<Key>,
    safe_steps: u8,
    gravity: Rising,
    /// The level, and the lines cleared in it.
    level: (f64, f64),
    exchange: Option<Exchange>,
    /// The garbage rows at the bottom of the stack.
    garbage_rows: u32,
    frame: u32,
    subframe: f64,
    steps: Vec<(Duration, Step)>,
    totals: Totals,
}

pub(super) fn run(
    options: &Options,
    events: &[file::Event],
    stated_pieces: usize,
) -> Result<Outcome, String> {
    let mut simulation = Simulation::new(options);
    let illegal = |why: Illegal| format!("its keys lead to an impossible placement: {why}");
    simulation.next_piece().map_err(illegal)?;
    for event in events {
        while simulation.frame < event.frame && simulation.piece.is_some() {
            simulation.finish_frame().map_err(illegal)?;
        }
        if simulation.piece.is_none() || event.kind == EventKind::End {
            break;
        }
        match event.kind {
            EventKind::KeyDown | EventKind::KeyUp => simulation.key(event).map_err(illegal)?,
            EventKind::Ige => simulation.message(&event.data)?,
            EventKind::End | EventKind::Other => {}
        }
        if simulation.totals.pieces > MAX_PLACEMENTS {
            return Err("it has over 100,000 placements, the limit for a round".into());
        }
    }
    // The last frame ran to its end only if a piece locked by itself there and ended the game.
    if simulation.totals.pieces < stated_pieces {
        simulation.advance_to(1.0).map_err(illegal)?;
    }
    Ok(simulation.outcome())
}

impl<'a> Simulation<'a> {
    fn new(options: &'a Options) -> Self {
        let mut lenient = options.rules;
        (lenient.movement, lenient.combo_blocking) = (Movement::Anywhere, false);
        let (mut gravity, level) =
            (options.gravity, options.levels.map_or(1, |it| it.first).into());
        if let Some(levels) = options.levels {
            gravity.value = levels.gravity(level);
        }
        Self {
            options,
            lenient,
            game: Game::new(lenient.size),
            pieces: random::pieces(options.seed, options.no_szo),
            piece: None,
            has_held: false,
            auto_shift: AutoShift::new(options.handling),
            keys_down: Vec::new(),
            safe_steps: 0,
            gravity,
            level: (level, 0.0),
            exchange: options.garbage.map(|it| Exchange::new(options.rules, it, options.seed)),
            garbage_rows: 0,
            frame: 0,
            subframe: 0.0,
            steps: Vec::new(),
            totals: Totals::default(),
        }
    }

    fn outcome(mut self) -> Outcome {
        let (ended_at, mut received) = (self.now(), Vec::new());
        if let Some(exchange) = self.exchange {
            self.totals.garbage.attack = exchange.rows_earned;
            self.totals.garbage.sent = exchange.rows_sent;
            received = exchange.received;
        }
        Outcome {
            steps: self.steps,
            received,
            totals: self.totals,
            board: self.game.board,
            ended_at,
        }
    }

    fn now(&self) -> Duration {
        Duration::from_micros(((f64::from(self.frame) + self.subframe) * 1e6 / 60.0).round() as u64)
    }

    fn note(&mut self, step: Step) {
        self.steps.push((self.now(), step));
    }

    fn is_down(&self, key: Key) -> bool {
        self.keys_down.contains(&key)
    }

    fn message(&mut self, data: &file::EventData) -> Result<(), String> {
        match (&mut self.exchange, data.message, data.attack) {
            (Some(exchange), Some(Message::Interaction), Some(attack)) => {
                let rows = exchange.receive(attack)?;
                self.note(Step::Arrived(rows));
            }
            (Some(exchange), Some(Message::InteractionConfirm), Some(attack)) => {
                exchange.confirm(attack, self.frame);
            }
            _ => {}
        }
        Ok(())
    }

    fn key(&mut self, event: &file::Event) -> Result<(), Illegal> {
        if event.data.subframe > self.subframe {
            self.advance_to(event.data.subframe.min(1.0))?;
        }
        let Some(key) = event.data.key else { return Ok(()) };
        let is_press = event.kind == EventKind::KeyDown;
        self.keys_down.retain(|down| *down != key);
        if is_press {
            self.keys_down.push(key);
        }
        let direction = if key == Key::MoveLeft { Direction::Left } else { Direction::Right };
        match (key, is_press) {
            (Key::MoveLeft | Key::MoveRight, true) => {
                self.auto_shift.press(direction, event.data.hoisted);
                self.shift(direction);
            }
            (Key::MoveLeft | Key::MoveRight, false) => self.auto_shift.release(direction),
            (Key::RotateCw, true) => self.rotate(1),
            (Key::Rotate180, true) => self.rotate(2),
            (Key::RotateCcw, true) => self.rotate(3),
            (Key::Hold, true) => self.hold(),
            (Key::HardDrop, true) if self.safe_steps == 0 => self.lock()?,
            _ => {}
        }
        Ok(())
    }

    fn finish_frame(&mut self) -> Result<(), Illegal> {
        self.advance_to(1.0)?;
        (self.frame, self.subframe) = (self.frame + 1, 0.0);
        self.raise_garbage()?;
        self.gravity.tick(self.frame);
        if let Some(exchange) = &mut self.exchange {
            exchange.options.multiplier.tick(self.frame);
        }
        Ok(())
    }

    /// One step of auto-shift and then of falling, up to this fraction of the frame.
    fn advance_to(&mut self, subframe: f64) -> Result<(), Illegal> {
        let frames = subframe - std::mem::replace(&mut self.subframe, subframe);
        let (direction, shifts) = self.auto_shift.advance(frames, self.game.board.width());
        for _ in 0..shifts {
            self.shift(direction);
        }

        self.safe_steps = self.safe_steps.saturating_sub(1);
        let (mut rows, handling) = (self.gravity.value * frames, self.options.handling);
        if self.is_down(Key::SoftDrop) && handling.sdf == INSTANT {
            rows = 400.0 * frames;
        } else if self.is_down(Key::SoftDrop) {
            rows = (rows * handling.sdf).max(0.05 * handling.sdf);
        }
        if let Some(piece) = &mut self.piece
            && piece.fall(&self.game.board, rows, frames, self.options.lock_frames)
        {
            self.safe_steps = if handling.safelock { SAFE_STEPS } else { 0 };
            self.lock()?;
        }
        Ok(())
    }

    /// Under very fast gravity, a piece reaches the floor before it moves again.
    fn apply_instant_gravity(&mut self) {
        let (handling, height) = (self.options.handling, self.game.board.height() as f64);
        let mut is_instant = self.options.instant_gravity && self.gravity.value > height;
        if self.is_down(Key::SoftDrop) && handling.may20g {
            is_instant |= handling.sdf == INSTANT || self.gravity.value * handling.sdf > height;
        }
        if is_instant && let Some(piece) = &mut self.piece {
            piece.drop_to_floor(&self.game.board);
        }
    }

    fn shift(&mut self, direction: Direction) {
        if self.piece.as_mut().is_some_and(|piece| piece.shift(&self.game.board, direction)) {
            self.apply_instant_gravity();
        }
    }

    fn rotate(&mut self, quarters: usize) {
        if let Some(piece) = &mut self.piece
            && piece.rotate(&self.game.board, quarters)
            && piece.is_at_wall
        {
            self.auto_shift.cut();
        }
    }

    fn hold(&mut self) {
        if self.piece.is_some() && self.lenient.hold && !self.has_held {
            self.has_held = true;
            self.totals.holds += 1;
            self.spawn();
            self.totals.lost_by_hold = self.piece.is_none();
        }
    }

    fn next_piece(&mut self) -> Result<(), Illegal> {
        while self.game.queue.len() <= self.lenient.previews.into()
            && let Some(piece) = self.pieces.next()
        {
            self.game.apply(&self.lenient, Event::Dealt(piece))?;
            self.note(Step::Dealt(piece));
        }
        self.has_held = false;
        self.spawn();
        Ok(())
    }

    fn spawn(&mut self) {
        if self.piece.take().is_some_and(|piece| piece.is_at_wall) {
            self.auto_shift.cut();
        }
        let (options, board) = (self.options, &self.game.board);
        let Some(hand) = self.game.hand(self.has_held) else { return };
        let after_clear = self.game.streak.combo > 0;
        if board.overflows() || options.rules.is_blocked_out(board, hand.piece, after_clear) {
            return;
        }
        let falling = Falling::spawn(&options.rules, board, hand.piece);
        self.piece = Some(ActivePiece::new(falling, options.lock_resets));

        let buffers_hold = options.handling.ihs == Buffering::Hold && options.rules.hold;
        if buffers_hold && self.is_down(Key::Hold) && !self.has_held {
            return self.hold();
        }
        if options.handling.irs == Buffering::Hold {
            let keys = [(Key::RotateCw, 1), (Key::Rotate180, 2), (Key::RotateCcw, 3)];
            self.rotate(keys.iter().filter(|it| self.is_down(it.0)).map(|it| it.1).sum());
        }
        self.apply_instant_gravity();
    }

    fn lock(&mut self) -> Result<(), Illegal> {
        let Some(piece) = &self.piece else { return Ok(()) };
        let placement = piece.falling.landing(&self.game.board).with_hold(self.has_held);
        let waiting = self.exchange.as_ref().map_or(0..0, Exchange::waiting);
        self.note(Step::Placed { seen: Box::new(self.game.clone()), waiting, placement });

        let locked = self.game.place(&self.lenient, placement)?;
        let garbage_cleared =
            (locked.cleared & ((1 << self.garbage_rows.min(63)) - 1)).count_ones();
        self.garbage_rows -= garbage_cleared;
        self.totals.garbage.cleared += garbage_cleared as usize;
        self.totals.count(&locked.clear);
        self.count_towards_level(locked.clear.rows);
        if let Some(exchange) = &mut self.exchange {
            exchange.lock(&locked.clear, self.game.tally.pieces, self.frame);
            if exchange.options.gradual.is_none() {
                self.raise_garbage()?;
            }
        }
        self.next_piece()
    }

    fn count_towards_level(&mut self, lines: usize) {
        let (Some(levels), (level, in_level)) = (self.options.levels, &mut self.level) else {
            return;
        };
        *in_level += lines as f64;
        while *in_level >= levels.lines_of(*level) {
            *in_level -= levels.lines_of(*level);
            *level += 1.0;
            self.gravity.value = levels.gravity(*level);
        }
    }

    fn raise_garbage(&mut self) -> Result<(), Illegal> {
        let (due, before) = (self.game.tally.pieces, self.garbage_rows);
        while let Some(hole) = self.exchange.as_mut().and_then(|it| it.enter(due, self.frame))
            && let Some(row) = GarbageRow::from_holes(self.lenient.size, 1 << hole)
        {
            self.game.apply(&self.lenient, Event::Announced(Garbage { due, row }))?;
            self.game.apply(&self.lenient, Event::Rose)?;
            self.garbage_rows += 1;
            if let Some(piece) = &mut self.piece {
                piece.ride_up(&self.game.board);
            }
        }
        if self.garbage_rows > before {
            self.note(Step::Rose);
        }
        if self.game.board.overflows() {
            self.piece = None;
        }
        Ok(())
    }
}
