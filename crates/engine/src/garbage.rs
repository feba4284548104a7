use crate::Size;

/// A row that rises from the floor: full but for its holes, of which it has at least one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct GarbageRow(u16);

/// A garbage row on its way to a seat.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Garbage {
    /// It rises once the seat has placed this many pieces, before the next one comes.
    pub due: u64,
    pub row: GarbageRow,
}

impl GarbageRow {
    /// The row with a hole at each set bit, unless the board has no such columns or would be
    /// left with none filled.
    pub fn from_holes(size: Size, holes: u16) -> Option<Self> {
        (1..(1u32 << size.width()) - 1).contains(&holes.into()).then_some(Self(holes))
    }

    /// The row with `count` holes, `count` columns apart from `first` and wrapping round. A hole
    /// that falls on another moves on to the next filled column.
    pub(crate) fn spaced(width: usize, first: usize, count: usize) -> Self {
        let mut row = Self(0);
        for start in (0..count).map(|i| first + i * count) {
            let filled = (start..start + width).map(|x| x % width).find(|x| !row.has_hole(*x));
            row.0 |= filled.map_or(0, |x| 1 << x);
        }
        row
    }

    /// Bit `x` is set if column `x` is a hole.
    pub fn holes(self) -> u16 {
        self.0
    }

    pub fn has_hole(self, x: usize) -> bool {
        x < Size::MAX_WIDTH && self.0 >> x & 1 == 1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn drawn(width: usize, first: usize, count: usize) -> String {
        let row = GarbageRow::spaced(width, first, count);
        (0..width).map(|x| if row.has_hole(x) { '.' } else { '#' }).collect()
    }

    #[test]
    fn holes_are_as_far_apart_as_they_are_many() {
        assert_eq!(drawn(10, 4, 1), "####.#####");
        assert_eq!(drawn(10, 9, 2), "#.#######.");
        assert_eq!(drawn(10, 5, 3), "#.###.##.#");
    }

    #[test]
    fn a_repeated_hole_moves_to_the_next_filled_column() {
        assert_eq!(drawn(6, 1, 3), "#..#.#");
    }
}
