//! What the network sees. Each group of inputs is a choice of one among its cases.

use stackbout_engine::{Overflow, Piece, PieceSet, Position, Rules};

use crate::state::WIDTH;

/// Names the first case of each group, and the number of all cases.
macro_rules! groups {
    ($total:ident after $start:expr;) => { pub(crate) const $total: usize = $start; };
    ($total:ident after $start:expr; $(#[$doc:meta])* $name:ident: $cases:expr, $($rest:tt)*) => {
        $(#[$doc])* const $name: usize = $start;
        groups!($total after $name + $cases; $($rest)*);
    };
}
pub(crate) use groups;

groups! {
    CASES after 0;
    /// By column, its neighbours' cells from one row below its top to two above.
    SURFACE: WIDTH * 256,
    /// By column, its height above the lowest, and the cells on its highest hole.
    COLUMN: WIDTH * 12 * 8,
    STACK_HEIGHT: 28,
    /// That of the four columns in which pieces start, with the garbage that waits.
    SPAWN_HEIGHT: 32,
    CELLS: 48,
    HOLES: 24,
    /// Holes on top of each other count as one.
    HOLE_RUNS: 16,
    ROW_TRANSITIONS: 32,
    /// The lowest column, and the rows that lack only it.
    WELL: WIDTH * 7,
    /// How many cells each of the well's first four rows lacks.
    WELL_ROWS: 256,
    /// For each of the highest runs of holes, its column and length.
    RUN_PLACE: RUNS * (WIDTH * 4 + 1),
    /// The cells above it, and how far below the well it lies.
    RUN_COVER: RUNS * 8 * 8,
    /// The first and the last slot for a T-spin double: what its rows lack, and how high it lies.
    DOUBLE_SLOT: 2 * (4 * 4 * 4 + 1),
    /// A slot for an upright T, by the rows that it would clear.
    TRIPLE_SLOT: 5,
    /// The height and the cells of a stack that is low enough for a perfect clear.
    LOW_STACK: 7 * 30 + 1,
    HOLD: 8,
    STREAK: 2 * 10,
    CHAIN: 24,
    WAITING: 16,
    NEXT_PIECES: 3 * 8,
    /// How soon a T comes, and an I.
    DISTANCE: 2 * 20,
    BLOCK_OUT: 2,
}

/// The cases below this are rare for the most part.
pub(crate) const LOCAL_CASES: usize = STACK_HEIGHT;
const RUNS: usize = 3;

pub(crate) type StateInputs = [u16; 2 * WIDTH + 2 * RUNS + 16];
pub(crate) type QueueInputs = [u16; 6];

/// What all lines of one length share. `bag` is what the piece after `known` is drawn from.
pub(crate) fn of_queue(rules: &Rules, known: &[Piece], bag: PieceSet) -> QueueInputs {
    let next = |at: usize| NEXT_PIECES + 8 * at + known.get(at).map_or(7, |piece| piece.index());
    let left = bag.iter().count();
    let distance = |piece: Piece| match known.iter().position(|it| *it == piece) {
        Some(at) => at.min(6),
        None if bag.contains(piece) => 7 + (known.len() + left / 2).min(12),
        None => 7 + (known.len() + left + 3).min(12),
    };
    let (t, i) = (DISTANCE + distance(Piece::T), DISTANCE + 20 + distance(Piece::I));
    let block_out = BLOCK_OUT + usize::from(rules.overflow == Overflow::BlockOut);
    [next(0), next(1), next(2), t, i, block_out].map(|case| case as u16)
}

#[inline(always)]
pub(crate) fn height_of(column: u64) -> usize {
    (u64::BITS - column.leading_zeros()) as usize
}

/// The empty cells below the column's top.
#[inline(always)]
pub(crate) fn holes_of(column: u64) -> u64 {
    !column & ((1 << height_of(column)) - 1)
}

/// Each of a byte's bits in four bits of its own, so that a sum counts eight rows at once.
const SPREAD: [u32; 256] = {
    let mut spread = [0; 256];
    let mut byte = 1;
    while byte < 256 {
        spread[byte] = spread[byte / 2] << 4 | (byte as u32 & 1);
        byte += 1;
    }
    spread
};

/// A board, and what several groups need to know of it.
struct Stack {
    /// With a full column on each side for the wall.
    walled: [u64; WIDTH + 2],
    heights: [usize; WIDTH],
    holes: [u64; WIDTH],
    well: usize,
    /// The well's height.
    base: usize,
    /// The empty cells in each of eight rows from `base`, in four bits a row.
    lacking: u32,
}

impl Stack {
    #[inline(always)]
    fn new(columns: &[u64; WIDTH]) -> Self {
        let (mut walled, mut heights, mut holes) = ([u64::MAX; WIDTH + 2], [0; WIDTH], [0; WIDTH]);
        let mut lowest = usize::MAX;
        for (x, &column) in columns.iter().enumerate() {
            (walled[x + 1], heights[x], holes[x]) = (column, height_of(column), holes_of(column));
            lowest = lowest.min(heights[x] << 4 | x);
        }
        let (base, mut lacking) = (lowest >> 4, 0);
        for column in columns {
            lacking += SPREAD[usize::from(!(column >> base) as u8)];
        }
        Self { walled, heights, holes, well: lowest & 15, base, lacking }
    }

    /// The empty cells in row `y`. Rows far from the well's count as nearly empty.
    #[inline(always)]
    fn lacking(&self, y: usize) -> usize {
        match y.wrapping_sub(self.base) {
            row @ 0..8 => (self.lacking >> (4 * row) & 15) as usize,
            _ => WIDTH - 1,
        }
    }

    /// The case of the slot in which a T points down into column `x`.
    #[inline(always)]
    fn double_slot(&self, x: usize) -> usize {
        let y = self.heights[x];
        let (lower, upper) = (self.lacking(y).clamp(1, 4), self.lacking(y + 1).clamp(3, 6));
        1 + 16 * (lower - 1) + 4 * (upper - 3) + (y - self.base).min(3)
    }

    /// The case of the slot in which an upright T points under the top cell of column `x`.
    #[inline(always)]
    fn triple_slot(&self, x: usize) -> usize {
        let Some(y) = self.heights[x].checked_sub(3) else { return 0 };
        let is_roofed = |column: u64| column >> y & 0b11111 == 0b10000;
        let side = match (is_roofed(self.walled[x]), is_roofed(self.walled[x + 2])) {
            (true, _) => x,
            (_, true) => x + 2,
            _ => return 0,
        };
        let mut full = 0b111;
        for (at, column) in self.walled.iter().enumerate() {
            full &= if at == side { 0b111 } else { column >> y | u64::from(at == x + 1) << 1 };
        }
        1 + full.count_ones() as usize
    }

    /// `RUN_PLACE` and `RUN_COVER`.
    #[inline(always)]
    fn put_runs(&self, put: &mut impl FnMut(usize)) {
        // Bit by bit, the leftmost column that has a hole in each row.
        let (mut rows, mut leftmost) = (0, [0; 4]);
        for (x, holes) in self.holes.iter().enumerate() {
            for (bit, mask) in leftmost.iter_mut().enumerate() {
                *mask |= if x >> bit & 1 == 1 { holes & !rows } else { 0 };
            }
            rows |= holes;
        }
        for run in 0..RUNS {
            let (mut place, mut cover) = (0, 0);
            if let Some(y) = rows.checked_ilog2() {
                let bit = |bit: usize| ((leftmost[bit] >> y & 1) as usize) << bit;
                let x = bit(0) | bit(1) | bit(2) | bit(3);
                let length = (self.holes[x] << (63 - y)).leading_ones();
                let above = (self.walled[x + 1] >> y).count_ones() as usize;
                place = 1 + 4 * x + length.min(4) as usize - 1;
                cover = 8 * above.min(7) + (self.base + 3).saturating_sub(y as usize).min(7);
                rows &= (1 << (y + 1 - length)) - 1;
            }
            put(RUN_PLACE + run * (WIDTH * 4 + 1) + place);
            put(RUN_COVER + run * 64 + cover);
        }
    }
}

/// `waiting` rows of garbage are announced and have not risen.
#[inline(always)]
pub(crate) fn of_state(position: &Position, waiting: usize) -> StateInputs {
    let padded = position.board.padded_columns();
    let stack = Stack::new(&std::array::from_fn(|x| padded[x]));
    let Stack { walled, heights, holes, well, base, .. } = &stack;
    let (mut inputs, mut count): (StateInputs, _) = ([0; _], 0);
    let mut put = |case: usize| {
        inputs[count] = case as u16;
        count += 1;
    };

    let (mut doubles, mut thin_roofs, mut cells, mut runs) = (0u32, 0u32, 0, 0);
    for x in 0..WIDTH {
        let (height, column) = (heights[x], walled[x + 1]);
        let beside = |column: u64| ((column << 1 | 1) >> height & 15) as usize;
        let surface = beside(walled[x]) << 4 | beside(walled[x + 2]);
        let cover = if holes[x] == 0 { 0 } else { height - height_of(holes[x]) };
        put(SURFACE + 256 * x + surface);
        put(COLUMN + 96 * x + 8 * (height - base).min(11) + cover.min(7));
        doubles |= u32::from(matches!(surface & 0xee, 0xa2 | 0x2a)) << x;
        thin_roofs |= u32::from(cover == 1) << x;
        cells += column.count_ones() as usize;
        runs += (holes[x] & column >> 1).count_ones() as usize;
    }
    let top = height_of(walled[1..=WIDTH].iter().fold(0, |all, column| all | column));
    let mut transitions = 0;
    for x in 0..=WIDTH {
        transitions += ((walled[x] ^ walled[x + 1]) & ((1 << top) - 1)).count_ones() as usize;
    }
    // The network knows boards of 20 rows, and what counts is the room that is left.
    let as_on_20 = |height: usize| (height + 20).saturating_sub(position.board.height());
    let spawn = height_of(walled[4] | walled[5] | walled[6] | walled[7]);
    put(STACK_HEIGHT + as_on_20(top).min(27));
    put(SPAWN_HEIGHT + as_on_20(spawn + waiting).min(31));
    put(CELLS + (cells / 4).min(47));
    put(HOLES + (heights.iter().sum::<usize>() - cells).min(23));
    put(HOLE_RUNS + runs.min(15));
    put(ROW_TRANSITIONS + (transitions / 2).saturating_sub(top).min(31));

    let ready = (stack.lacking ^ 0x1111_1111).trailing_zeros() as usize / 4;
    put(WELL + 7 * well + ready.min(6));
    let lack = |row: usize| (stack.lacking(base + row).clamp(1, 4) - 1) << (2 * row);
    put(WELL_ROWS + lack(0) + lack(1) + lack(2) + lack(3));
    stack.put_runs(&mut put);

    let others = doubles & doubles.wrapping_sub(1);
    let slot = |x: u32| if x < 32 { stack.double_slot(x as usize) } else { 0 };
    put(DOUBLE_SLOT + slot(doubles.trailing_zeros()));
    put(DOUBLE_SLOT + 65 + slot(others.checked_ilog2().unwrap_or(32)));
    let mut triple = 0;
    while thin_roofs != 0 {
        triple = triple.max(stack.triple_slot(thin_roofs.trailing_zeros() as usize));
        thin_roofs &= thin_roofs - 1;
    }
    put(TRIPLE_SLOT + triple);
    // An odd number of cells can never be cleared away.
    let is_low = top <= 6 && cells % 2 == 0;
    put(LOW_STACK + if is_low { 1 + 30 * top + (cells / 2).min(29) } else { 0 });

    let Position { hold, streak, counters, .. } = position;
    put(HOLD + hold.map_or(7, Piece::index));
    put(STREAK + 10 * usize::from(streak.back_to_back) + usize::from(streak.combo).min(9));
    put(CHAIN + usize::from(counters.back_to_backs).min(23));
    put(WAITING + waiting.min(15));
    inputs
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Size};

    use super::*;

    /// The cases of the group that begins at `start`.
    fn cases(rows: &[&str], start: usize, end: usize) -> Vec<usize> {
        let position = Position::new(Board::from_rows(Size::STANDARD, rows).unwrap());
        let all = of_state(&position, 0).map(usize::from);
        all.into_iter().filter(|it| (start..end).contains(it)).map(|it| it - start).collect()
    }

    #[test]
    fn slots_for_t_spins_are_seen_with_what_their_rows_lack() {
        let double = |rows| cases(rows, DOUBLE_SLOT, TRIPLE_SLOT)[0];
        assert_eq!(double(&["###.......", "##...#####", "###.######"]), 1);
        assert_eq!(double(&["....##....", "##...####.", "###.######"]), 1 + 4);
        assert_eq!(double(&["##...#####", "###.######"]), 0);
        let triple = ["##........", "#.........", "#.########", "#..#######", "#.######.#"];
        assert_eq!(cases(&triple, TRIPLE_SLOT, LOW_STACK), [1 + 2]);
    }

    #[test]
    fn runs_of_holes_are_listed_from_the_top() {
        let rows = ["#######...", "##.#######", "##.#######", "########.#"];
        let places = [1 + 4 * 2 + 1, 41 + 1 + 4 * 8, 82];
        assert_eq!(cases(&rows, RUN_PLACE, RUN_COVER), places);
    }
}
