//! The names of the network's inputs. A stored model depends on their order, factors and
//! definitions, so a change to any of them needs a new kind of model frame.

/// An enum of inputs, each with the factor that brings a usual value to about 4.
macro_rules! inputs {
    ($(#[$meta:meta])* $name:ident from $first:expr; $($(#[$doc:meta])* $input:ident * $factor:literal,)+) => {
        $(#[$meta])*
        #[derive(Clone, Copy, Debug)]
        pub(crate) enum $name {
            $($(#[$doc])* $input,)+
        }

        impl $name {
            pub(crate) const FACTORS: &[i32] = &[$($factor),+];
            /// The number after that of the last input.
            pub(crate) const END: usize = $first + Self::FACTORS.len();
        }

        impl Input for $name {
            #[inline]
            fn scaled(self, value: i32) -> (u8, i32) {
                (($first + self as usize) as u8, value * Self::FACTORS[self as usize])
            }
        }
    };
}

pub(crate) trait Input: Copy {
    /// The input's number, and the value times its factor.
    fn scaled(self, value: i32) -> (u8, i32);
}

/// What a scaled value of 1 is to the network.
pub(crate) const UNIT: f32 = 0.25;

/// The numbers and scaled values of the inputs that are not 0.
pub(crate) type Sparse = [(u8, i8)];

inputs! {
    /// Of a board. The situation has them as they are, and a placement by how much it changes them.
    Measure from 0;
    Height * 2,
    /// The height of the four middle columns, where pieces start.
    MiddleHeight * 1,
    /// The square of the height beyond half the board's, over four.
    Danger * 1,
    HeightRange * 1,
    /// Empty cells under a filled one, but for those of a T-slot.
    Holes * 4,
    /// Those of them that are open to the side.
    OpenHoles * 4,
    RowsWithHoles * 4,
    /// Filled cells above each column's highest hole.
    CellsOverHoles * 1,
    /// Filled cells above the board's highest hole.
    CellsOverTopHole * 2,
    RowTransitions * 1,
    ColumnTransitions * 1,
    /// Each well's depth as 1 + 2 + ... + depth, but for the main well: the lowest column.
    OtherWells * 1,
    DeepWells * 4,
    TwoDeepWells * 4,
    Bumpiness * 1,
    /// As if the main well were not there; and the same with each step squared.
    StackBumpiness * 1,
    StackRoughness * 1,
    Flats * 2,
    StepsUp * 2,
    StepsDown * 2,
    Cliffs * 4,
    /// By how many columns of even height those of odd height are outnumbered, or the reverse.
    Parity * 1,
    WellDepth * 1,
    TwoWideWellDepth * 1,
    WellAtLeft * 4,
    WellAtRight * 4,
    WellFromWall * 1,
    /// Rows that lack only the main well's cell, up to four; and those beyond four.
    ReadyRows * 2,
    SpareReadyRows * 1,
    QuadReady * 4,
    /// The empty cells in the four rows from the main well's floor.
    QuadMissing * 1,
    LeftHeight * 1,
    RightHeight * 1,
    /// The middle columns' height less that of the outer ones.
    Mound * 1,
    /// Kinds of piece that have no drop without a hole, outside a deep main well.
    Misfits * 4,
    /// A slot for a T-spin double, with its overhang; the rows that a T would clear there; and how
    /// nearly those two rows are full, from 0 to 8.
    Slot * 4,
    SlotRows * 4,
    SlotFullness * 1,
    /// The same shape without its overhang, and how nearly its rows are full.
    Notch * 4,
    NotchFullness * 1,
    /// An overhang whose slot lacks its other side.
    HalfSlot * 4,
    /// A slot for a T-spin triple, and its full rows.
    TripleSlot * 4,
    TripleSlotRows * 2,
}

inputs! {
    /// Of a placement.
    Move from Measure::END;
    Loses * 16,
    AboveLowest * 1,
    AboveMean * 1,
    Single * 4,
    Double * 4,
    Triple * 4,
    Quad * 4,
    OwnCellsCleared * 1,
    GarbageCleared * 4,
    PerfectClear * 8,
    SpinSingle * 4,
    SpinDouble * 4,
    SpinTriple * 4,
    SpinWithoutRows * 4,
    MiniClear * 4,
    TWithoutSpin * 4,
    IWithoutQuad * 4,
    Attack * 1,
    Cancels * 1,
    BreaksBackToBack * 4,
    ContinuesCombo * 4,
    Hold * 4,
    /// What is in the hold afterwards.
    KeepsT * 4,
    KeepsI * 4,
    KeepsO * 4,
    KeepsSOrZ * 4,
    Tuck * 4,
    Shifts * 1,
    Rotates * 4,
    RotatesTwice * 4,
    AtWall * 4,
    /// The piece's sides that touch the stack, a wall or the floor.
    Contact * 1,
    GapsBelow * 4,
    /// It leaves cells in the main well, or in the column of the highest hole.
    CoversWell * 4,
    CoversTopHole * 4,
    /// The drops without a hole that the next piece has, the one after it, and the held one.
    NextFits * 1,
    NextMisfit * 4,
    SecondMisfit * 4,
    HeldMisfit * 4,
    /// The bumpiness after the next piece's best drop without a hole, less that before this one.
    NextBumpiness * 1,
    /// A T-slot's rows, a notch or a ready quad, times whether its piece is held or next.
    SlotWithT * 4,
    NotchWithT * 4,
    QuadWithI * 4,
    /// See [`crate::look_ahead`].
    Safe * 1,
    SafeWithNext * 1,
    Builds * 1,
    BuildsWithNext * 1,
}

impl Move {
    /// Whether the input of this number comes from [`crate::look_ahead`].
    pub(crate) fn looks_ahead(number: usize) -> bool {
        number >= usize::from(Self::Safe.scaled(0).0)
    }
}

inputs! {
    /// Of the situation, beside its board.
    Context from Measure::END;
    Incoming * 1,
    /// The rows that rise after this placement.
    Rising * 1,
    Combo * 4,
    BackToBack * 4,
    BackToBacks * 1,
    /// Falls from 7 to 0 over the first pieces.
    Opening * 1,
    FirstPiece * 4,
    /// Rows a second, over four.
    Gravity * 1,
    RulesHaveSpins * 4,
    RulesHaveHold * 4,
    RulesHaveBag * 4,
    PlacesT * 4,
    PlacesI * 4,
    PlacesO * 4,
    PlacesSOrZ * 4,
    HoldIsEmpty * 4,
    HoldsT * 4,
    HoldsI * 4,
    /// From 6 for the next piece down to 0 for one that is not in sight.
    TIsNear * 1,
    IIsNear * 1,
}
