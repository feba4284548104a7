//! The 5x2 patterns around a placement, and the choice of those that say most about the teacher.

use stackbout_engine::{Board, Placement};

const WIDTH: usize = 5;
const ALL: usize = 1 << (2 * WIDTH);
/// How many patterns an SVM sees.
pub(super) const SELECTED: usize = 20;

/// Two rows of five cells: the lower in bits 0 to 4, the upper in bits 5 to 9, each from the left.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Pattern(u16);

/// The patterns that an SVM sees, the most informative first.
pub(super) type SelectedPatterns = [Pattern; SELECTED];

impl Pattern {
    pub(crate) fn from_code(code: u16) -> Option<Self> {
        (usize::from(code) < ALL).then_some(Self(code))
    }

    pub(crate) fn code(self) -> u16 {
        self.0
    }

    fn index(self) -> usize {
        self.0.into()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PatternSet(pub(crate) [u64; ALL / 64]);

impl PatternSet {
    pub(super) fn contains(&self, pattern: Pattern) -> bool {
        self.0[pattern.index() / 64] >> (pattern.index() % 64) & 1 == 1
    }

    /// Whether the pattern is new to the set.
    fn insert(&mut self, pattern: Pattern) -> bool {
        let is_new = !self.contains(pattern);
        self.0[pattern.index() / 64] |= 1 << (pattern.index() % 64);
        is_new
    }
}

impl FromIterator<Pattern> for PatternSet {
    fn from_iter<I: IntoIterator<Item = Pattern>>(patterns: I) -> Self {
        let mut set = Self::default();
        for pattern in patterns {
            set.insert(pattern);
        }
        set
    }
}

/// A landed piece's bounding box, grown by two columns on each side and a row below and above.
#[derive(Clone, Copy)]
pub(super) struct SmallField {
    /// From the bottom; bit 0 is the leftmost cell. The walls and the floor are filled.
    rows: [u8; 6],
    /// How many places a pattern has, from side to side and upwards.
    across: usize,
    up: usize,
}

impl SmallField {
    pub(super) fn around(placement: Placement, before: &Board) -> Self {
        let (shape, locked) = (placement.shape(), before.with(placement));
        let mut rows = [0; 6];
        for offset in 0..shape.width() + WIDTH - 1 {
            let x = (placement.x() + offset).wrapping_sub(WIDTH / 2);
            let from_floor = locked.columns().get(x).map_or(u64::MAX, |column| column << 1 | 1);
            for (y, row) in (placement.y()..).zip(&mut rows) {
                *row |= ((from_floor >> y & 1) as u8) << offset;
            }
        }
        Self { rows, across: shape.width(), up: shape.height() + 1 }
    }

    /// The active patterns: those that equal a window, empty cells too. One may come twice.
    pub(super) fn patterns(self) -> impl Iterator<Item = Pattern> {
        let cells = move |x: usize, y: usize| u16::from(self.rows[y] >> x) & ((1 << WIDTH) - 1);
        let window = move |x, y| Pattern(cells(x, y) | cells(x, y + 1) << WIDTH);
        (0..self.up).flat_map(move |y| (0..self.across).map(move |x| window(x, y)))
    }
}

/// How many placements were chosen, and how many passed over.
#[derive(Clone, Copy, Default)]
struct Count {
    chosen: u64,
    passed_over: u64,
}

impl Count {
    fn add(&mut self, chosen: bool) {
        *(if chosen { &mut self.chosen } else { &mut self.passed_over }) += 1;
    }

    /// The bits needed to say of every placement whether it was chosen.
    fn bits(self) -> f64 {
        let all = (self.chosen + self.passed_over) as f64;
        let bits =
            |part: u64| if part == 0 { 0.0 } else { part as f64 * (all / part as f64).log2() };
        bits(self.chosen) + bits(self.passed_over)
    }
}

/// Counts the placements that activate each pattern.
pub(super) struct PatternCounts {
    all: Count,
    active: Vec<Count>,
}

impl PatternCounts {
    pub(super) fn new() -> Self {
        Self { all: Count::default(), active: vec![Count::default(); ALL] }
    }

    pub(super) fn add(&mut self, patterns: impl Iterator<Item = Pattern>, chosen: bool) {
        self.all.add(chosen);
        let mut seen = PatternSet::default();
        for pattern in patterns.filter(|pattern| seen.insert(*pattern)) {
            self.active[pattern.index()].add(chosen);
        }
    }

    /// The patterns with the greatest information gain. A tie goes to the lower code.
    pub(super) fn most_informative(&self) -> SelectedPatterns {
        let doubt_left = |active: &Count| {
            let chosen = self.all.chosen - active.chosen;
            let inactive = Count { chosen, passed_over: self.all.passed_over - active.passed_over };
            active.bits() + inactive.bits()
        };
        let mut ranked: Vec<_> = self.active.iter().map(doubt_left).zip(0..).collect();
        ranked.sort_by(|a, b| a.0.total_cmp(&b.0));
        std::array::from_fn(|rank| Pattern(ranked[rank].1))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::drawn;

    /// The windows from the bottom left, each as its upper and its lower row.
    fn windows(rows: &[&str]) -> Vec<String> {
        let (board, placement) = drawn(rows);
        let row = |cells: u16| -> String {
            (0..WIDTH).map(|x| if cells >> x & 1 == 1 { '#' } else { '.' }).collect()
        };
        let draw = |Pattern(code)| format!("{}/{}", row(code >> WIDTH), row(code));
        SmallField::around(placement, &board).patterns().map(draw).collect()
    }

    #[test]
    fn the_wall_and_the_floor_are_filled() {
        assert_eq!(
            windows(&["oo....", "oo.#.."]),
            [
                "####./#####",
                "###.#/#####",
                "####./####.",
                "###../###.#",
                "##.../####.",
                "#..../###.."
            ]
        );
    }

    #[test]
    fn a_row_that_is_about_to_clear_is_still_there() {
        assert_eq!(
            windows(&["....o.", "....o.", "....o.", "####o#", "##.###"]),
            ["#####/.####", "..#.#/#####", "..#.#/..#.#", "..#.#/..#.#", "....#/..#.#"]
        );
    }

    #[test]
    fn a_flat_i_has_four_windows_in_each_of_two_rows() {
        assert_eq!(
            windows(&["..oooo..", "#..#...#"]),
            [
                "..###/#..#.",
                ".####/..#..",
                "####./.#...",
                "###../#...#",
                "...../..###",
                "...../.####",
                "...../####.",
                "...../###.."
            ]
        );
    }

    #[test]
    fn patterns_rank_by_information_gain_and_then_by_code() {
        let mut counts = PatternCounts::new();
        let mut add =
            |codes: &[u16], chosen| counts.add(codes.iter().map(|it| Pattern(*it)), chosen);
        // 900 tells all, 700 and 800 tell some, and 500 is in every placement and tells nothing.
        add(&[500, 900, 800, 800, 800], true);
        add(&[500, 900], true);
        add(&[500, 700], false);
        add(&[500], false);
        assert_eq!(counts.most_informative().map(Pattern::code)[..5], [900, 700, 800, 0, 1]);
    }
}
