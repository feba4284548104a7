//! The move generator: where shifts, turns and soft drops can bring a piece.
//!
//! It floods whole columns at once. For each stance and each `x` of the piece's box, one mask has
//! a bit for every `y` that the piece can reach.

use crate::rotation::Stance;
use crate::{Board, Movement, Piece, Placement, Rotation, Rules, Size, Spin, Twist};

type Masks = [[u64; Size::MAX_WIDTH]; 4];

/// A row above any pile, where the piece can take every stance and column.
const OPEN_AIR: u64 = 1 << (Size::CEILING + 8);

impl Rules {
    /// Every legal placement of the piece, losing ones included, in their sort order. Each has the
    /// best spin that it can have.
    pub fn placements(&self, board: &Board, piece: Piece) -> Vec<Placement> {
        let spins = self.spins && piece == Piece::T;
        if self.movement == Movement::Drops || (board.holes() == 0 && !spins) {
            return board.drops(piece).collect();
        }
        let free: Masks = Stance::all(piece).map(|stance| free_rows(board, stance));
        let (reached, turned) = match self.movement {
            Movement::Anywhere => (free, [free; 2]),
            _ => flood(board, piece, self.rotation, &free),
        };
        let mut placements = Vec::new();
        for stance in Stance::all(piece) {
            for (x, &rows) in reached[stance.facing()].iter().enumerate() {
                // The flood is closed under falling, so the foot of each run is at rest.
                let mut resting = rows & !(rows << 1);
                while resting != 0 {
                    let y = resting.trailing_zeros() as usize;
                    let came_by = |kick: &usize| turned[kick / 4][stance.facing()][x] >> y & 1 == 1;
                    let kick = [4, 0].into_iter().find(came_by).filter(|_| spins);
                    let spin = kick.map(|kick| stance.spin(board, (x, y), kick));
                    placements.push(
                        Placement::at(stance.shape(), x, y).with_spin(spin.unwrap_or_default()),
                    );
                    resting &= resting - 1;
                }
            }
        }
        placements.sort_unstable();
        placements.dedup();
        placements
    }

    /// Whether the piece can be brought to rest there, with at least its spin.
    #[inline]
    pub fn reaches(&self, board: &Board, placement: Placement) -> bool {
        let allows = |legal: &Placement| {
            legal.bare() == placement.bare() && legal.spin() >= placement.spin()
        };
        (board.is_drop(placement) && placement.spin() == Spin::None)
            || self.placements(board, placement.piece()).iter().any(allows)
    }

    /// The T-spins that clear rows. Most boards have none, which this finds out quickly.
    pub fn clearing_spins(&self, board: &Board) -> Vec<Placement> {
        let clears = |placement: &Placement| board.with(*placement).full_rows() != 0;
        let might_spin = |stance: Stance| {
            free_rows(board, stance).into_iter().enumerate().any(|(x, free)| {
                let mut resting = free & !(free << 1) & cornered(board, stance, x);
                while resting != 0
                    && !clears(&Placement::at(stance.shape(), x, resting.trailing_zeros() as usize))
                {
                    resting &= resting - 1;
                }
                resting != 0
            })
        };
        if !self.spins || !Stance::all(Piece::T).into_iter().any(might_spin) {
            return Vec::new();
        }
        let mut spins = self.placements(board, Piece::T);
        spins.retain(|placement| placement.spin() != Spin::None && clears(placement));
        spins
    }
}

/// The rows in which a T at `x` would have three corners blocked.
fn cornered(board: &Board, stance: Stance, x: usize) -> u64 {
    let side = |dx: i8| {
        let column = x.checked_add_signed((dx - stance.corner().0).into());
        let column = column.and_then(|x| board.columns().get(x)).copied().unwrap_or(u64::MAX);
        (column << 1 | 1, column >> 1)
    };
    let ((a, b), (c, d)) = (side(-1), side(1));
    lift((a & b & (c | d)) | (c & d & (a | b)), stance.corner().1)
}

/// The rows that the piece reaches; and those that it comes to by a turn, with any of the first
/// four kicks and with the fifth.
fn flood(board: &Board, piece: Piece, rotation: Rotation, free: &Masks) -> (Masks, [Masks; 2]) {
    let mut reached = free.map(|columns| columns.map(|free| fall(OPEN_AIR & free, free)));
    let mut turned = [Masks::default(); 2];
    loop {
        let before = reached;
        for stance in Stance::all(piece) {
            for x in 0..board.width() {
                let here = reached[stance.facing()][x];
                // Moves the positions in `rows` that fit, and returns those that did not.
                let mut attempt =
                    |rows: u64, to: Stance, (dx, dy): (i8, i8), kick: Option<usize>| {
                        let Some(x) =
                            x.checked_add_signed(dx.into()).filter(|x| *x < board.width())
                        else {
                            return rows;
                        };
                        let free = free[to.facing()][x];
                        let arrived = lift(rows, dy) & free;
                        if arrived & !reached[to.facing()][x] != 0 {
                            reached[to.facing()][x] |= fall(arrived, free);
                        }
                        if let Some(kick) = kick {
                            turned[kick / 4][to.facing()][x] |= arrived;
                        }
                        rows & !lift(arrived, -dy)
                    };
                attempt(here, stance, (-1, 0), None);
                attempt(here, stance, (1, 0), None);
                for twist in [Twist::Clockwise, Twist::Anticlockwise] {
                    let mut blocked = here;
                    for (kick, by) in rotation.kicks(stance, twist).enumerate() {
                        blocked = attempt(blocked, stance.turned(twist), by, Some(kick));
                        if blocked == 0 {
                            break;
                        }
                    }
                }
            }
        }
        if reached == before {
            return (reached, turned);
        }
    }
}

/// For each `x`, the rows in which the stance overlaps nothing.
fn free_rows(board: &Board, stance: Stance) -> [u64; Size::MAX_WIDTH] {
    let (shape, mut free) = (stance.shape(), [0; Size::MAX_WIDTH]);
    let cells = shape.cells();
    for (free, under) in free.iter_mut().zip(board.columns().windows(shape.width())) {
        *free =
            cells.iter().fold(OPEN_AIR | (OPEN_AIR - 1), |free, &(x, y)| free & !(under[x] >> y));
    }
    free
}

/// Spreads `rows` downwards through `free`, doubling the stride each time.
fn fall(mut rows: u64, mut free: u64) -> u64 {
    for stride in [1, 2, 4, 8, 16, 32] {
        rows |= free & rows >> stride;
        free &= free >> stride;
    }
    rows
}

fn lift(rows: u64, by: i8) -> u64 {
    if by >= 0 { rows << by } else { rows >> -by }
}

#[cfg(test)]
mod tests {
    use std::collections::{BTreeSet, HashSet};

    use super::*;
    use crate::board::tests::board;
    use crate::{Falling, Preset, Stream};

    /// Tries every key in every position, cell by cell.
    fn by_key_presses(rules: &Rules, board: &Board, piece: Piece) -> Vec<Placement> {
        let mut open = vec![Falling::spawn(rules, board, piece).lifted(4)];
        let mut seen: HashSet<_> = open.iter().copied().collect();
        let mut placements = BTreeSet::new();
        while let Some(at) = open.pop() {
            if at.down(board).is_none() {
                placements.insert(at.landing(board));
            }
            let (clockwise, anti) =
                (at.turn(board, Twist::Clockwise), at.turn(board, Twist::Anticlockwise));
            let keys = [at.left(board), at.right(board), at.down(board), clockwise, anti];
            open.extend(keys.into_iter().flatten().filter(|next| seen.insert(*next)));
        }
        let is_best = |it: &&Placement| {
            !placements.iter().any(|other| other.bare() == it.bare() && other > it)
        };
        placements.iter().filter(is_best).copied().collect()
    }

    fn cavernous_board(stream: &mut Stream) -> Board {
        let size = Size::new(4 + stream.below(13), 1 + stream.below(40)).unwrap();
        let (pile, density) = (1 + stream.below(size.height()), 1 + stream.below(6));
        let solid = stream.below(8) == 0;
        let column = |_| match solid {
            true => (1 << stream.below(pile + 1)) - 1,
            false => (0..pile).map(|y| u64::from(stream.below(10) < density) << y).sum(),
        };
        Board::from_columns(size, (0..size.width()).map(column))
    }

    #[test]
    fn the_generator_equals_a_search_of_key_presses() {
        let mut stream = Stream::new(17, 0);
        let (mut tucks, mut spins) = (0, 0);
        for _ in 0..200 {
            let board = cavernous_board(&mut stream);
            for &preset in Preset::ALL {
                let rules = Rules { size: board.size(), ..preset.rules() };
                for piece in Piece::ALL {
                    let generated = rules.placements(&board, piece);
                    let pressed = by_key_presses(&rules, &board, piece);
                    assert_eq!(generated, pressed, "{piece} in {preset} on {board:?}");
                    tucks += generated.iter().filter(|it| !board.is_drop(**it)).count();
                    if piece == Piece::T {
                        let clears = |it: &Placement| {
                            it.spin() != Spin::None && board.with(*it).full_rows() != 0
                        };
                        assert!(
                            rules
                                .clearing_spins(&board)
                                .into_iter()
                                .eq(pressed.into_iter().filter(clears))
                        );
                        spins += generated.iter().filter(|it| it.spin() != Spin::None).count();
                    }
                }
            }
        }
        assert!(
            tucks > 5000 && spins > 200,
            "the boards offered only {tucks} tucks, {spins} spins"
        );
    }

    #[test]
    fn a_t_spin_triple_needs_kicks_and_a_slide_needs_tucks() {
        let slot = board(&["##...", "#....", "#.###", "#..##", "#.###"]);
        let triple = Placement::from_cells(&[[1, 0], [1, 1], [2, 1], [1, 2]]).unwrap();
        let slide = Placement::from_cells(&[[1, 3], [2, 3], [3, 3], [2, 4]]).unwrap();
        let reached = |preset: Preset| [triple, slide].map(|it| preset.rules().reaches(&slot, it));
        assert_eq!(reached(Preset::Versus), [true, true]);
        assert_eq!(reached(Preset::Classic), [false, true]);
        assert_eq!(reached(Preset::Research), [false, false]);
    }
}
