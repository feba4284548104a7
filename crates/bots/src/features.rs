//! What a linear player can weigh. `kernel/measure.rs` takes the measures.

use stackbout_engine::word_enum;

word_enum! {
    /// A measure of a placement, or of the board once its rows have cleared.
    ///
    /// A **step** is the difference in height from one column to the next. A column's **well** is
    /// how far it lies below the lower of its neighbours.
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
        /// How many of the steps -2 to 2 occur.
        PatternDiversity = "pattern_diversity",

        RowsCleared = "rows_cleared",
        /// 1 if exactly one row clears.
        Single = "single",
        Double = "double",
        Triple = "triple",
        Quad = "quad",
        /// 1 if the board is left empty.
        PerfectClear = "perfect_clear",

        /// The number, from 1, of the highest row that has a hole.
        HighestHole = "highest_hole",
        ColumnsWithHoles = "columns_with_holes",
        /// Holes that are open to the sky on one side.
        Overhangs = "overhangs",
        /// Rows without a hole that lack only one cell, up to four.
        ReadyRows = "ready_rows",
        /// 1 if there are four such rows.
        QuadReady = "quad_ready",
        /// 1 if there is a roofed slot of the shape that a T-spin double needs.
        TSlot = "t_slot",
        /// How many of its two rows the T would clear.
        TSlotRows = "t_slot_rows",

        /// The height of the tallest column, to the power of 1.5.
        WeightedHeight = "weighted_height",
        CumulativeHeight = "cumulative_height",
        /// The tallest column less the lowest.
        RelativeHeight = "relative_height",
        /// The sizes of all steps.
        Roughness = "roughness",
        /// How far the columns reach into the upper half of the board.
        UpperHalf = "upper_half",
        /// For each column, the square of how far it reaches into the top six rows.
        Crowding = "crowding",
        LastColumn = "last_column",
        /// How many steps are 0.
        Flats = "flats",
        /// How many of O, S and Z have no drop that leaves no gap under it.
        Misfits = "misfits",

        /// d(d + 1) / 2 for each well of depth d.
        OpenWells = "open_wells",
        /// How many wells only an I can fill.
        DeepWells = "deep_wells",
        DeepestWell = "deepest_well",
        /// d(d + 1) / 2 for the deepest well alone.
        DeepestWellSum = "deepest_well_sum",
        /// The roughness if the last of the deepest wells were filled in.
        StackRoughness = "stack_roughness",
        /// The same, counting only what each step has beyond 2.
        StackCliffs = "stack_cliffs",

        /// The attack rows that the placement earns, apart from a perfect clear's. A player that
        /// weighs this also tries spins.
        Attack = "attack",
        /// 1 if it ends a run of difficult clears.
        BrokenChain = "broken_chain",
        /// 1 if it is a T that clears nothing with a full spin.
        WastedT = "wasted_t",
    }
}

impl Feature {
    pub(crate) const COUNT: usize = Self::ALL.len();

    /// Whether it describes the placement itself. Looking ahead, these add up over the pieces.
    pub(crate) const fn is_of_placement(self) -> bool {
        use Feature::*;
        matches!(
            self,
            LandingHeight
                | ErodedCells
                | RowsCleared
                | Single
                | Double
                | Triple
                | Quad
                | PerfectClear
        )
    }
}

/// Some of the [`Feature`]s.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct FeatureSet(u64);

impl FeatureSet {
    pub const DELLACHERIE: Self = Self::run(Feature::LandingHeight, Feature::CumulativeWells);
    pub const BCTS: Self = Self::run(Feature::LandingHeight, Feature::RowsWithHoles);
    /// All that the published controllers use.
    pub const DT: Self = Self::run(Feature::LandingHeight, Feature::PatternDiversity);
    pub const TETNET: Self = Self::run(Feature::WeightedHeight, Feature::Roughness)
        .with(Feature::RowsCleared)
        .with(Feature::Holes);
    /// Those that the board and the placement's cells decide.
    pub const BOARD: Self = Self::run(Feature::LandingHeight, Feature::StackCliffs);
    /// Those of `tortoise`, `hare` and `champion`.
    #[cfg(target_arch = "x86_64")]
    pub(crate) const TUNED: Self = Self(
        Self::BOARD.0
            & !Self::run(Feature::TSlot, Feature::TSlotRows).with(Feature::PerfectClear).0,
    );
    /// Those that depend on the rules and on the game so far. The kernel knows nothing of them.
    pub(crate) const STREAK: Self = Self::run(Feature::Attack, Feature::WastedT);

    /// The sets that have a name.
    pub const NAMED: [(&'static str, Self); 6] = [
        ("dellacherie", Self::DELLACHERIE),
        ("bcts", Self::BCTS),
        ("dt", Self::DT),
        ("tetnet", Self::TETNET),
        ("board", Self::BOARD),
        ("all", Self(Self::BOARD.0 | Self::STREAK.0)),
    ];

    /// The features from `first` to `last`.
    pub(crate) const fn run(first: Feature, last: Feature) -> Self {
        Self((2 << last as u32) - (1 << first as u32))
    }

    #[must_use]
    pub const fn with(self, feature: Feature) -> Self {
        Self(self.0 | 1 << feature as u32)
    }

    #[inline(always)]
    pub fn has(self, feature: Feature) -> bool {
        self.0 >> feature as u32 & 1 == 1
    }

    #[inline(always)]
    pub(crate) fn meets(self, other: Self) -> bool {
        self.0 & other.0 != 0
    }

    #[cfg(target_arch = "x86_64")]
    pub(crate) fn covers(self, other: Self) -> bool {
        other.0 & !self.0 == 0
    }

    pub fn iter(self) -> impl Iterator<Item = Feature> + Clone {
        Feature::ALL.iter().copied().filter(move |feature| self.has(*feature))
    }
}

impl FromIterator<Feature> for FeatureSet {
    fn from_iter<I: IntoIterator<Item = Feature>>(features: I) -> Self {
        features.into_iter().fold(Self::default(), Self::with)
    }
}
