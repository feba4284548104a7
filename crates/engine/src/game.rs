use arrayvec::ArrayVec;

use crate::position::lock;
use crate::{
    AttackTable, Board, Clear, Counters, Event, Finish, Garbage, Movement, Overflow, Pace, Piece,
    PieceSet, Placement, Randomizer, Rules, Size, Spin, Streak,
};

/// The most coming pieces that a game shows.
pub const MAX_PREVIEWS: usize = 32;

/// The current piece and then the previews.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Queue(ArrayVec<Piece, { MAX_PREVIEWS + 1 }>);

/// Keeps as many pieces as a queue holds.
impl FromIterator<Piece> for Queue {
    fn from_iter<I: IntoIterator<Item = Piece>>(pieces: I) -> Self {
        Self(pieces.into_iter().take(MAX_PREVIEWS + 1).collect())
    }
}

impl std::ops::Deref for Queue {
    type Target = [Piece];

    #[inline]
    fn deref(&self) -> &[Piece] {
        &self.0
    }
}

/// One seat's game: all that its player may know, and nothing of the pieces still to be drawn.
///
/// ```
/// # use stackbout_engine::{Board, Game, Piece, Placement, Rules, Size};
/// let board = Board::from_rows(Size::STANDARD, &["######...."])?;
/// let mut game = Game::on(board, [Piece::I, Piece::T]);
/// let placement = Placement::from_cells(&[[6, 0], [7, 0], [8, 0], [9, 0]])?;
/// assert_eq!(game.place(&Rules::default(), placement)?.clear.rows, 1);
/// assert_eq!(game.piece(), Some(Piece::T));
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Game {
    pub board: Board,
    pub queue: Queue,
    pub hold: Option<Piece>,
    /// Announced garbage, in the order in which it will rise.
    pub incoming: Vec<Garbage>,
    pub streak: Streak,
    pub counters: Counters,
    pub tally: Tally,
    pub finish: Option<Finish>,
}

/// What a seat has done so far.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Tally {
    /// Pieces placed, a losing one included.
    pub pieces: u64,
    pub lines: u64,
    pub score: u64,
    /// Attack rows earned, whether or not anyone received them.
    pub attack: u64,
}

/// What a placement did.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Locked {
    /// The rows that cleared; bit `y` is row `y`.
    pub cleared: u64,
    /// The attack rows that it earned.
    pub attack: usize,
    /// Those of them that are left after cancelling.
    pub sent: usize,
    pub clear: Clear,
}

/// A piece that a player can place now.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Hand {
    pub piece: Piece,
    /// Whether the current piece must be held to get it.
    pub hold: bool,
    /// The piece that comes after it, if that is known.
    pub next: Option<Piece>,
}

/// Why a placement or an event is refused. The game is left as it was.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Illegal {
    #[error("this seat has no piece to place now")]
    NoTurn,
    #[error("these rules have no hold")]
    NoHold,
    #[error("the cells form {found}, but the piece to place is {expected}")]
    WrongPiece { expected: Piece, found: Piece },
    #[error("a cell is already filled or beyond the wall; y counts up from the floor")]
    Blocked,
    #[error("the piece would fall further; y counts up from the floor")]
    Floating,
    #[error("these rules allow straight drops only")]
    NotADrop,
    #[error("no shifts, rotations and soft drops bring the piece there")]
    Unreachable,
    #[error("no last rotation gives the piece that spin, or these rules count none")]
    NoSpin,
    #[error("more pieces or garbage rows wait than a game can hold")]
    Overfull,
    #[error("the piece that holding brings cannot start: its spawn is blocked")]
    HoldBlocked,
}

impl Game {
    /// No seat has more rows on their way: see [`Game::is_swamped`].
    const MAX_INCOMING: usize = 4096;

    /// A game on an empty board, before any piece is dealt.
    pub fn new(size: Size) -> Self {
        Self::on(Board::empty(size), [])
    }

    /// A game on this board, with the current piece and then the previews.
    pub fn on(board: Board, queue: impl IntoIterator<Item = Piece>) -> Self {
        let (queue, tally) = (queue.into_iter().collect(), Tally::default());
        Self {
            board,
            queue,
            hold: None,
            incoming: Vec::new(),
            streak: Streak::default(),
            counters: Counters::default(),
            tally,
            finish: None,
        }
    }

    /// The piece to place, unless the game is over or waits for one.
    #[inline]
    pub fn piece(&self) -> Option<Piece> {
        self.queue.first().copied().filter(|_| self.is_in())
    }

    /// The piece that is placed instead if the current one is held, where that is allowed.
    #[inline]
    pub fn alternative(&self, rules: &Rules) -> Option<Piece> {
        if !rules.hold {
            return None;
        }
        let other = self.hold.or(self.queue.get(1).copied())?;
        (!self.is_blocked_out(rules, other)).then_some(other)
    }

    #[inline]
    fn is_blocked_out(&self, rules: &Rules, piece: Piece) -> bool {
        rules.is_blocked_out(&self.board, piece, self.streak.combo > 0)
    }

    /// Ends the game if the current piece cannot start.
    #[inline]
    fn check_spawn(&mut self, rules: &Rules) {
        if self.queue.first().is_some_and(|piece| self.is_blocked_out(rules, *piece)) {
            self.board.block_out();
        }
    }

    /// Every legal placement: those of the current piece, and then those that hold it.
    pub fn placements(&self, rules: &Rules) -> Vec<Placement> {
        let Some(current) = self.piece() else { return Vec::new() };
        let mut placements = rules.placements(&self.board, current);
        if let Some(other) = self.alternative(rules) {
            let held = rules.placements(&self.board, other);
            placements.extend(held.into_iter().map(|placement| placement.with_hold(true)));
        }
        placements
    }

    /// The current piece, and then the one that holding brings, if that is allowed and another.
    #[inline]
    pub fn hands(&self, rules: &Rules) -> impl Iterator<Item = Hand> + Clone + use<> {
        let other = self.alternative(rules).is_some_and(|other| Some(other) != self.piece());
        self.hand(false).into_iter().chain(self.hand(true).filter(|_| other))
    }

    /// What is placed with or without holding, whatever the rules allow.
    #[inline]
    pub fn hand(&self, hold: bool) -> Option<Hand> {
        let (current, from_queue) = (self.piece()?, usize::from(hold && self.hold.is_none()));
        let piece = if hold { self.hold.or(self.queue.get(1).copied())? } else { current };
        Some(Hand { piece, hold, next: self.queue.get(1 + from_queue).copied() })
    }

    /// With a bag, the pieces from which the next to be shown is drawn, if the queue tells.
    pub fn left_in_bag(&self, rules: &Rules) -> Option<PieceSet> {
        let in_hand = self.queue.len() + usize::from(self.hold.is_some());
        let kinds = rules.pieces.iter().count();
        let drawn = (self.tally.pieces as usize).wrapping_add(in_hand) % kinds;
        let drawn = &self.queue[self.queue.len().checked_sub(drawn)?..];
        let left = PieceSet::new(rules.pieces.iter().filter(|piece| !drawn.contains(piece)))?;
        let adds_up = left.iter().count() + drawn.len() == kinds;
        (matches!(rules.randomizer, Randomizer::Bag | Randomizer::Cycle) && adds_up).then_some(left)
    }

    /// Whether the seat is still playing.
    #[inline]
    pub fn is_in(&self) -> bool {
        self.finish.is_none()
    }

    /// Judges a placement.
    #[inline]
    pub fn check(&self, rules: &Rules, placement: Placement) -> Result<(), Illegal> {
        let current = self.piece().filter(|_| !self.board.overflows()).ok_or(Illegal::NoTurn)?;
        let expected = match placement.hold() {
            true if !rules.hold || self.hand(true).is_none() => return Err(Illegal::NoHold),
            true => self.alternative(rules).ok_or(Illegal::HoldBlocked)?,
            false => current,
        };
        if placement.piece() != expected {
            return Err(Illegal::WrongPiece { expected, found: placement.piece() });
        }
        match rules.reaches(&self.board, placement) {
            true => Ok(()),
            false => Err(self.why_unreached(rules, placement)),
        }
    }

    #[cold]
    fn why_unreached(&self, rules: &Rules, placement: Placement) -> Illegal {
        let lower = placement.y().checked_sub(1);
        let lower = lower.and_then(|y| Placement::new(placement.shape(), placement.x(), y));
        if placement.spin() != Spin::None && rules.reaches(&self.board, placement.bare()) {
            Illegal::NoSpin
        } else if !self.board.fits(placement) {
            Illegal::Blocked
        } else if lower.is_some_and(|lower| self.board.fits(lower)) {
            Illegal::Floating
        } else if rules.movement == Movement::Drops {
            Illegal::NotADrop
        } else {
            Illegal::Unreachable
        }
    }

    /// Judges a placement and plays it. If it loses, the board [overflows](Board::overflows).
    pub fn place(&mut self, rules: &Rules, placement: Placement) -> Result<Locked, Illegal> {
        self.check(rules, placement)?;
        Ok(self.place_unchecked(rules, placement))
    }

    /// Plays a placement that [`Game::check`] has passed.
    #[inline]
    pub(crate) fn place_unchecked(&mut self, rules: &Rules, placement: Placement) -> Locked {
        let current = self.queue.0.pop_at(0);
        if placement.hold() && std::mem::replace(&mut self.hold, current).is_none() {
            self.queue.0.pop_at(0);
        }
        let mut locked =
            lock(rules, &mut self.board, &mut self.streak, &mut self.counters, placement);
        if rules.cancel && locked.attack > 0 {
            locked.sent = self.cancel(rules, locked.attack);
        }
        let tally = &mut self.tally;
        tally.pieces = tally.pieces.saturating_add(1);
        tally.score = tally.score.saturating_add(rules.points(&locked.clear, tally.lines));
        tally.lines = tally.lines.saturating_add(locked.clear.rows as u64);
        tally.attack = tally.attack.saturating_add(locked.attack as u64);
        self.check_spawn(rules);
        locked
    }

    /// Spends an attack on the incoming garbage, oldest first, and returns what is left to send.
    fn cancel(&mut self, rules: &Rules, attack: usize) -> usize {
        let waiting = self.incoming.len();
        let sent = attack.saturating_sub(waiting);
        let mut cancelling = attack;
        if self.tally.pieces < rules.opener_pieces.into() {
            let sent_before = &mut self.counters.opener_sent;
            if waiting >= usize::from(*sent_before) {
                cancelling *= 2;
            }
            *sent_before = sent_before.saturating_add(sent as u8);
        }
        self.incoming.drain(..cancelling.min(waiting));
        sent
    }

    /// Adds a row behind those that rise no later.
    pub(crate) fn announce(&mut self, garbage: Garbage) {
        let place = self.incoming.iter().rposition(|it| it.due <= garbage.due);
        self.incoming.insert(place.map_or(0, |last| last + 1), garbage);
    }

    /// The announced rows whose delay is over.
    #[inline]
    pub fn due(&self) -> &[Garbage] {
        &self.incoming[..self.incoming.iter().take_while(|it| it.due <= self.tally.pieces).count()]
    }

    /// Those of them that rise before the next piece.
    #[inline]
    pub fn rising(&self, rules: &Rules) -> &[Garbage] {
        if rules.combo_blocking && self.streak.combo > 0 {
            return &[];
        }
        let due = self.due();
        &due[..rules.garbage_cap.map_or(due.len(), |cap| due.len().min(cap.get().into()))]
    }

    /// [`Game::rise_under`] the default rules, which is right for `versus`, `classic`, `research`
    /// and `modern`.
    pub fn rise(&mut self) {
        self.rise_under(&Rules::default());
    }

    /// Lets the [rising](Game::rising) rows enter, up to the one that buries the player.
    pub fn rise_under(&mut self, rules: &Rules) {
        for garbage in self.incoming.drain(..self.rising(rules).len()) {
            if self.board.overflows() {
                break;
            }
            self.board.raise_under(garbage.row, rules.overflow);
            if rules.attack_table.garbage_clear > 0 || rules.dig.is_some() {
                self.counters.garbage_rows = self.counters.garbage_rows.saturating_add(1);
            }
        }
        self.check_spawn(rules);
    }

    /// Whether so much garbage waits that the player is out at once.
    pub(crate) fn is_swamped(&self, rules: &Rules) -> bool {
        // Only rules that hold garbage back can come near this. The rest is room for a last round.
        const MOST_WAITING: usize = Game::MAX_INCOMING - 8 * AttackTable::MOST as usize;
        let survives_more = rules.overflow == Overflow::BlockOut
            || rules.garbage_cap.is_some()
            || rules.combo_blocking;
        let most_at_once = if survives_more { Size::MAX_HEIGHT } else { self.board.height() };
        // In free pace a player could otherwise outlast everyone by never placing.
        let mut due_together = self.incoming.chunk_by(|a, b| a.due == b.due);
        self.incoming.len() > MOST_WAITING
            || (rules.pace == Pace::Free && due_together.any(|rows| rows.len() > most_at_once))
    }

    #[inline]
    pub(crate) fn wants_piece(&self, rules: &Rules) -> bool {
        self.queue.len() <= usize::from(rules.previews).min(MAX_PREVIEWS)
    }

    #[inline]
    pub(crate) fn deal(&mut self, rules: &Rules, piece: Piece) -> Result<(), Illegal> {
        self.queue.0.try_push(piece).map_err(|_| Illegal::Overfull)?;
        if self.queue.len() == 1 {
            self.check_spawn(rules);
        }
        Ok(())
    }

    /// Follows an event from a match or a recording. A placement is judged again.
    pub fn apply(&mut self, rules: &Rules, event: Event) -> Result<(), Illegal> {
        if !self.is_in() {
            return Err(Illegal::NoTurn);
        }
        match event {
            Event::Dealt(piece) => self.deal(rules, piece)?,
            Event::Placed(placement) => drop(self.place(rules, placement)?),
            Event::Announced(_) if self.incoming.len() >= Self::MAX_INCOMING => {
                return Err(Illegal::Overfull);
            }
            Event::Announced(garbage) => self.announce(garbage),
            Event::Rose => self.rise_under(rules),
            Event::Finished(finish) => self.finish = Some(finish),
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::tests::board;
    use crate::{Preset, Shape};

    fn at(piece: Piece, x: usize, y: usize) -> Placement {
        Placement::new(Shape::flat(piece), x, y).unwrap()
    }

    #[test]
    fn each_kind_of_illegal_placement_has_its_reason_and_changes_nothing() {
        let start = Game::on(board(&["#####...", "..#.....", "..#....."]), [Piece::O]);
        let mut game = start.clone();
        let mut refusal = |preset: Preset, at| game.place(&preset.rules(), at).unwrap_err();
        let wrong = Illegal::WrongPiece { expected: Piece::O, found: Piece::T };
        assert_eq!(refusal(Preset::Versus, at(Piece::T, 5, 0)), wrong);
        assert_eq!(refusal(Preset::Versus, at(Piece::O, 2, 0)), Illegal::Blocked);
        assert_eq!(refusal(Preset::Versus, at(Piece::O, 7, 0)), Illegal::Blocked);
        assert_eq!(refusal(Preset::Versus, at(Piece::O, 6, 18)), Illegal::Floating);
        assert_eq!(refusal(Preset::Versus, at(Piece::O, 0, 0)), Illegal::Unreachable);
        assert_eq!(refusal(Preset::Research, at(Piece::O, 3, 0)), Illegal::NotADrop);
        assert_eq!(refusal(Preset::Versus, at(Piece::O, 6, 0).with_hold(true)), Illegal::NoHold);
        assert_eq!(game, start);
        assert!(game.place(&Rules::default(), at(Piece::O, 3, 0)).is_ok());
    }

    #[test]
    fn a_piece_that_sticks_out_clears_rows_only_if_lenient() {
        let low = Board::from_rows(Size::new(4, 2).unwrap(), &["##..", "###."]).unwrap();
        for (overflow, lines, lost) in [(Overflow::Strict, 0, true), (Overflow::Lenient, 1, false)]
        {
            let mut game = Game::on(low, [Piece::O]);
            game.place(&Rules { overflow, ..Rules::default() }, at(Piece::O, 2, 1)).unwrap();
            assert_eq!((game.tally.lines, game.board.overflows()), (lines, lost));
        }
    }

    #[test]
    fn the_first_hold_plays_the_next_piece_and_the_second_swaps() {
        let rules = Rules { hold: true, ..Rules::default() };
        let mut game = Game::on(Board::empty(rules.size), [Piece::T, Piece::O, Piece::I, Piece::S]);
        game.place(&rules, at(Piece::O, 0, 0).with_hold(true)).unwrap();
        assert_eq!((game.hold, &*game.queue), (Some(Piece::T), &[Piece::I, Piece::S][..]));
        game.place(&rules, at(Piece::T, 4, 0).with_hold(true)).unwrap();
        assert_eq!((game.hold, &*game.queue), (Some(Piece::I), &[Piece::S][..]));
    }
}
