//! The nine features of the published one-piece controllers (Dellacherie; Thiery and Scherrer).

use std::ops::Index;

use stackbout_engine::{Board, Overflow, Placement, word_enum};

word_enum! {
    /// A measure of a placement, or of the board once its rows have cleared.
    #[non_exhaustive]
    pub enum Feature {
        /// The row of the piece's middle, before rows clear.
        LandingHeight = "landing_height",
        /// Rows cleared, times the piece's own cells in them.
        ErodedCells = "eroded_cells",
        /// Changes between filled and empty along the rows. Walls are filled.
        RowTransitions = "row_transitions",
        /// The same up the columns. The floor is filled and the sky is empty.
        ColumnTransitions = "column_transitions",
        Holes = "holes",
        /// For each empty cell between two filled ones, 1 plus the empty cells right below it.
        CumulativeWells = "cumulative_wells",
        /// Filled cells with a hole somewhere below them.
        HoleDepth = "hole_depth",
        RowsWithHoles = "rows_with_holes",
        /// How many of the steps -2 to 2 occur between neighbouring columns.
        PatternDiversity = "pattern_diversity",
    }
}

/// The value of every [`Feature`] for one placement.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Features(pub [f64; Feature::ALL.len()]);

impl Index<Feature> for Features {
    type Output = f64;

    fn index(&self, feature: Feature) -> &f64 {
        &self.0[feature as usize]
    }
}

impl Features {
    /// The features of the placement, unless it loses.
    #[inline(always)]
    pub fn of(before: &Board, placement: Placement, overflow: Overflow) -> Option<Self> {
        let mut after = *before;
        let cleared = after.lock(placement, overflow);
        if after.overflows() {
            return None;
        }
        let own_cells_cleared: u32 = match cleared {
            0 => 0,
            _ => placement.columns().map(|(_, cells)| (cells & cleared).count_ones()).sum(),
        };

        let (columns, wall) = (after.columns(), (1u64 << after.height()) - 1);
        let (mut row_transitions, mut column_transitions, mut wells) = (0, 0, 0);
        let (mut holes, mut hole_depth, mut rows_with_holes, mut steps) = (0, 0, 0u64, 0u32);
        let mut left = wall;
        for (x, &column) in columns.iter().enumerate() {
            let right = columns.get(x + 1).copied().unwrap_or(wall);
            row_transitions += (left ^ column).count_ones();
            column_transitions += (column ^ (column << 1 | 1)).count_ones();

            let gaps = !column & ((1 << (64 - column.leading_zeros())) - 1);
            holes += gaps.count_ones();
            rows_with_holes |= gaps;
            hole_depth += (column >> column.trailing_ones()).count_ones();

            let mut well = !column & left & right;
            while well != 0 {
                wells += well.count_ones();
                well = well >> 1 & !column;
            }
            let step = (left.leading_zeros() + 2).wrapping_sub(column.leading_zeros());
            if x > 0 && step < 5 {
                steps |= 1 << step;
            }
            left = column;
        }
        row_transitions += (left ^ wall).count_ones();

        Some(Self([
            f64::from((placement.y() + placement.top() - 1) as u32) / 2.0,
            f64::from(cleared.count_ones() * own_cells_cleared),
            f64::from(row_transitions),
            f64::from(column_transitions),
            f64::from(holes),
            f64::from(wells),
            f64::from(hole_depth),
            f64::from(rows_with_holes.count_ones()),
            f64::from(steps.count_ones()),
        ]))
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Size;

    use super::*;

    #[test]
    fn features_describe_the_board_after_the_clear() {
        let size = Size::new(5, 6).unwrap();
        let before = Board::from_rows(size, &["#....", "##..#", "#.#.#"]).unwrap();
        let o = Placement::from_cells(&[[2, 1], [3, 1], [2, 2], [3, 2]]).unwrap();
        // That leaves  #.##.
        //              #.#.#
        let features = Features::of(&before, o, Overflow::Strict).unwrap();
        assert_eq!(features.0, [1.5, 2.0, 16.0, 7.0, 1.0, 5.0, 1.0, 1.0, 4.0]);
    }

    #[test]
    #[ignore = "needs feature-cases.json from the folder that STACKBOUT_DATA names"]
    fn features_equal_those_of_mdptetris() {
        let path = std::env::var("STACKBOUT_DATA").unwrap() + "/feature-cases.json";
        let file: serde_json::Value =
            serde_json::from_slice(&std::fs::read(path).unwrap()).unwrap();
        let cases = file["cases"].as_array().unwrap();
        assert_eq!(cases.len(), 12);
        for case in cases {
            let board = |key: &str| {
                let rows: Vec<String> = serde_json::from_value(case[key].clone()).unwrap();
                Board::from_rows(Size::STANDARD, &rows).unwrap()
            };
            let cells: Vec<[i64; 2]> = serde_json::from_value(case["placement"].clone()).unwrap();
            let (mut playing, placement) = (board("board"), Placement::from_cells(&cells).unwrap());
            let features = Features::of(&playing, placement, Overflow::Strict).unwrap();
            for &feature in Feature::ALL {
                let expected = case["features"][feature.word()].as_f64().unwrap();
                assert_eq!(features[feature], expected, "{feature} in {}", case["name"]);
            }
            assert_eq!(
                playing.lock(placement, Overflow::Strict).count_ones(),
                case["lines_cleared"]
            );
            assert_eq!(playing, board("board_after"));
        }
    }
}
