//! The shapes, kicks and timings of a set of rules, for the browser's script, which knows none.

use std::collections::BTreeMap;
use std::iter::successors;
use std::time::Duration;

use serde::Serialize;
use stackbout_engine::{Board, Falling, Movement, Overflow, Pace, Piece, Rules, Shape, Size};

use crate::active_piece::ActivePiece;
use crate::local_player::{
    LATE_DROP, MAX_TYPED_AHEAD, TRAVEL, TYPE_AHEAD, WARNING, skips_first_row,
};

/// Gravity is at its fastest by then, from any starting level.
const LINES: u64 = 400;

type Offset = (i8, i8);

/// What `local-player.js` needs to do as [`LocalPlayer`](crate::LocalPlayer) does. Times are in
/// nanoseconds. `falling.js` describes each key.
#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
pub struct RuleData {
    width: usize,
    height: usize,
    previews: u8,
    hold: bool,
    rotate_180: bool,
    pieces: BTreeMap<char, PieceData>,
    drops_only: bool,
    blocks_out: bool,
    starts_below_stack: bool,
    clutch: bool,
    skips_first_row: bool,
    all_spins: bool,
    lead: u8,
    cancel: bool,
    combo_blocking: bool,
    garbage_cap: Option<u8>,
    fall_times: Vec<(u64, Option<u128>)>,
    lock_delay: u128,
    max_resets: u8,
    type_ahead: u128,
    max_typed_ahead: usize,
    late_drop: u128,
    travel: u128,
    warning: u128,
}

#[derive(Debug, Serialize)]
#[serde(rename_all = "camelCase")]
struct PieceData {
    spawn: Offset,
    can_spin: bool,
    /// Clockwise from the one in which it starts.
    facings: Vec<Facing>,
}

/// Offsets are from the lower left corner of the shape's box.
#[derive(Debug, Serialize)]
struct Facing {
    cells: [Offset; 4],
    /// For one, two and three quarters clockwise: where the box moves, and whether that makes a
    /// mini a full spin.
    kicks: [Vec<(i8, i8, bool)>; 3],
    /// Around a T's middle, first the two that it points between.
    corners: Vec<Offset>,
}

impl RuleData {
    pub fn of(rules: &Rules) -> Self {
        let mut fall_times: Vec<_> = (0..LINES)
            .map(|lines| (lines, rules.fall_time(lines).map(|time| time.as_nanos())))
            .collect();
        fall_times.dedup_by_key(|(_, time)| *time);
        let is_block_out = rules.overflow == Overflow::BlockOut;
        Self {
            width: rules.size.width(),
            height: rules.size.height(),
            previews: rules.previews,
            hold: rules.hold,
            rotate_180: rules.rotate_180,
            pieces: Piece::ALL.map(|it| (it.letter(), PieceData::of(rules, it))).into(),
            drops_only: rules.movement == Movement::Drops,
            blocks_out: is_block_out && rules.movement != Movement::Anywhere,
            starts_below_stack: is_block_out && rules.movement == Movement::Tucks,
            clutch: rules.clutch,
            skips_first_row: skips_first_row(rules),
            all_spins: rules.all_spins,
            lead: (rules.pace == Pace::Free).into(),
            cancel: rules.cancel,
            combo_blocking: rules.combo_blocking,
            garbage_cap: rules.garbage_cap.map(|cap| cap.get()),
            fall_times,
            lock_delay: Duration::from_millis(rules.lock_delay.into()).as_nanos(),
            max_resets: ActivePiece::MAX_RESETS,
            type_ahead: TYPE_AHEAD.as_nanos(),
            max_typed_ahead: MAX_TYPED_AHEAD,
            late_drop: LATE_DROP.as_nanos(),
            travel: TRAVEL.as_nanos(),
            warning: WARNING.as_nanos(),
        }
    }
}

impl PieceData {
    fn of(rules: &Rules, piece: Piece) -> Self {
        let facings = on_the_spot(rules, piece);
        // The engine counts facings from flat side down, which only a T's shape tells apart.
        let flat = Shape::flat(Piece::T).cells().map(|(x, y)| (x as i8, y as i8));
        let to_flat = on_the_spot(rules, Piece::T).iter().position(|it| offsets(*it) == flat);
        let first = 4 - to_flat.unwrap_or(0);
        let facing = |(index, from): (usize, &Falling)| Facing {
            cells: offsets(*from),
            kicks: [1, 2, 3].map(|quarters| {
                let (old, new) =
                    (corner(*from), corner(facings[(index + quarters) % facings.len()]));
                let shift = |&(x, y): &Offset| {
                    let upgrades = rules.rotation.upgrades_mini((x, y), quarters);
                    (new.0 - old.0 + x, new.1 - old.1 + y, upgrades)
                };
                let kicks = rules.rotation.kicks(piece, first + index, quarters).iter();
                if quarters == 2 && !rules.rotate_180 {
                    Vec::new()
                } else {
                    kicks.map(shift).collect()
                }
            }),
            corners: if piece == Piece::T { t_corners(offsets(*from)) } else { Vec::new() },
        };
        Self {
            spawn: corner(Falling::spawn(rules, &Board::empty(rules.size), piece)),
            can_spin: rules.can_spin(piece) && rules.movement != Movement::Drops,
            facings: facings.iter().enumerate().map(facing).collect(),
        }
    }
}

/// The piece in its four facings, as it rotates where nothing makes it kick.
fn on_the_spot(rules: &Rules, piece: Piece) -> Vec<Falling> {
    let board = Board::empty(Size::STANDARD);
    let rotated = |falling: &Falling| Some(falling.rotate_by(&board, 1)?.0);
    successors(Some(Falling::spawn(rules, &board, piece)), rotated).take(4).collect()
}

fn corner(falling: Falling) -> Offset {
    let cells = falling.cells().into_iter();
    cells
        .fold((i8::MAX, i8::MAX), |(left, bottom), (x, y)| (left.min(x as i8), bottom.min(y as i8)))
}

fn offsets(falling: Falling) -> [Offset; 4] {
    let (left, bottom) = corner(falling);
    falling.cells().map(|(x, y)| (x as i8 - left, y as i8 - bottom))
}

fn t_corners(cells: [Offset; 4]) -> Vec<Offset> {
    let touches = |(x, y): Offset| {
        cells.iter().filter(|cell| (cell.0 - x).abs() + (cell.1 - y).abs() == 1).count()
    };
    let (x, y) = cells.into_iter().max_by_key(|cell| touches(*cell)).unwrap_or_default();
    let mut corners = vec![(x - 1, y - 1), (x - 1, y + 1), (x + 1, y - 1), (x + 1, y + 1)];
    corners.sort_by_key(|corner| std::cmp::Reverse(touches(*corner)));
    corners
}
