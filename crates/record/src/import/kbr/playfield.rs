//! One player's field and falling piece, as KBlocks moves them.

use stackbout_engine::{Board, Game, GarbageRow, Placement, Size};

use super::random::Random;
use crate::kblocks::{Pose, TYPES};

const SIZE: Size = Size::STANDARD;

/// KBlocks reads the piece after this one from beyond its list.
pub(super) const DEFINED_PIECES: usize = 4095;

const VALUES: u8 = 28;

pub(super) fn piece_values(seed: u8) -> Vec<u8> {
    let mut random = Random::new(seed);
    // The first value is drawn but never dealt.
    (0..=DEFINED_PIECES).map(|_| random.below(VALUES.into())).skip(1).collect()
}

/// A move or lock that the piece which the seed gives cannot have made.
pub(super) struct Contradiction(pub(super) &'static str);

#[derive(Clone)]
pub(super) struct Playfield {
    board: Board,
    values: Vec<u8>,
    locked: usize,
    pose: Pose,
    /// Whether garbage has come since the piece last moved, and so may have risen into it.
    squeezed: bool,
    /// The values that the falling piece could have, going by its moves alone; a bit for each.
    candidates: u32,
    odds: f64,
}

impl Playfield {
    pub(super) fn new(seed: u8) -> Self {
        Self {
            board: Board::empty(SIZE),
            values: piece_values(seed),
            locked: 0,
            pose: Pose::SPAWN,
            squeezed: false,
            candidates: (1 << VALUES) - 1,
            odds: 1.0,
        }
    }

    pub(super) fn locked(&self) -> usize {
        self.locked
    }

    /// The odds against pieces that have nothing to do with the moves getting this far. Each lock
    /// multiplies them by 28 over the number of values that fit, so such pieces ever reach odds
    /// of n in at most one file of n.
    pub(super) fn odds(&self) -> f64 {
        self.odds
    }

    /// The board, the falling piece and the next, as far as they are defined.
    pub(super) fn seen(&self) -> Game {
        let coming = self.values.iter().skip(self.locked).take(2);
        Game::on(self.board, coming.map(|value| TYPES[usize::from(value / 4)]))
    }

    fn fits(&self, pose: Pose, value: u8) -> bool {
        pose.fits(&self.board, value)
    }

    /// Drops the candidates that fail `test`, and returns the piece's own value if it is left.
    fn narrow(&mut self, test: impl Fn(&Self, u8) -> bool) -> Option<u8> {
        let left = (0..VALUES).filter(|it| self.candidates >> it & 1 == 1 && test(self, *it));
        self.candidates = left.map(|value| 1 << value).sum();
        self.values.get(self.locked).copied().filter(|value| self.candidates >> value & 1 == 1)
    }

    pub(super) fn shift(&mut self, right: i64, down: i64, turns: u8) -> Result<(), Contradiction> {
        let Pose { x, y, turns: before } = self.pose;
        self.pose = Pose { x: x + right, y: y + down, turns: (before + turns) % 4 };
        self.squeezed = false;
        let value = self.narrow(|playfield, value| playfield.fits(playfield.pose, value));
        value.map(drop).ok_or(Contradiction("moves into a wall or the stack"))
    }

    /// Follows garbage upwards.
    pub(super) fn lift(&mut self) {
        self.pose.y = (self.pose.y - 1).max(0);
    }

    /// Returns the placement, unless garbage had risen into the piece.
    pub(super) fn lock(&mut self) -> Result<Option<Placement>, Contradiction> {
        let (pose, below) = (self.pose, Pose { y: self.pose.y + 1, ..self.pose });
        let value = self
            .narrow(|playfield, value| !playfield.fits(below, value))
            .ok_or(Contradiction("locks in mid-air"))?;
        let placement = self
            .narrow(|playfield, value| playfield.squeezed || playfield.fits(pose, value))
            .and_then(|_| Placement::from_cells(&pose.cells(value)).ok())
            .ok_or(Contradiction("locks inside the stack"))?;
        let clean = self.board.fits(placement);
        self.odds *= f64::from(VALUES) / f64::from(self.candidates.count_ones());

        // Cells above the field are lost before rows clear.
        self.board = Board::from_columns(SIZE, self.board.with(placement).columns().to_vec());
        self.board.clear_rows();
        self.locked += 1;
        (self.pose, self.squeezed, self.candidates) = (Pose::SPAWN, false, (1 << VALUES) - 1);
        Ok(clean.then_some(placement))
    }

    /// Adds one row of an attack of `rows`, which is also its number of holes and their distance.
    /// Returns it, unless it is all holes.
    pub(super) fn raise(&mut self, rows: u8, random: &mut Random) -> Option<GarbageRow> {
        let (first, rows) = (usize::from(random.below(SIZE.width() as u16)), usize::from(rows));
        let holes = (0..rows).fold(0, |holes, i| holes | 1 << ((first + i * rows) % SIZE.width()));
        let columns = self.board.columns().iter().enumerate();
        let raised = columns.map(|(x, column)| column << 1 | u64::from(holes >> x & 1 == 0));
        (self.board, self.squeezed) = (Board::from_columns(SIZE, raised), true);
        GarbageRow::from_holes(SIZE, holes)
    }
}
