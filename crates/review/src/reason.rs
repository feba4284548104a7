//! Why a placement is worse than another, in a player's words. A reason is a fact about the two
//! boards, which is checked here and not taken from the judge.

use std::fmt;

use stackbout_bots::{Feature, FeatureSet, Features};
use stackbout_engine::{Board, Clear, Game, Locked, Piece, Placement, Rules, Spin};
use stackbout_record::ClearName;

/// A gap one cell wide and this deep is a well. Only an I fills it.
const WELL_DEPTH: usize = 3;

/// So near the top, with the garbage that is on its way, height matters before all else.
const DANGER_ROWS: usize = 5;

/// The plainest difference, of those in this order.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Reason {
    TopsOut,
    /// No way was found to survive the next pieces after it, and one was after the better move.
    LeadsToTopOut,
    CoversWell,
    MakesHoles(usize),
    /// The clear that the better move makes, and its piece.
    MissesClear(Clear, Piece),
    SpoilsTSlot,
    BreaksBackToBack,
    BuriesHole,
    FillsWell,
    MakesWell,
    StacksHigh,
    NoPlaceFor(Piece),
    MissesTSlot,
    Uneven,
    /// Nothing shows on the two boards, and the difference lies in what can follow.
    SuitsNextPiecesLess,
}

/// What a placement does.
struct Outcome {
    placement: Placement,
    locked: Locked,
    /// Before any garbage rises.
    after: Game,
    tops_out: bool,
    has_t_slot: bool,
}

impl Outcome {
    fn of(rules: &Rules, game: &Game, placement: Placement) -> Option<Self> {
        let mut after = game.clone();
        let locked = after.place(rules, placement).ok()?;
        let mut risen = after.clone();
        risen.rise_under(rules);
        let slot = FeatureSet::default().with(Feature::TSlot);
        let features = Features::of(slot, &game.board, placement, rules.overflow);
        let has_t_slot = rules.spins && features.is_some_and(|it| it[Feature::TSlot] > 0.0);
        Some(Self { placement, locked, after, tops_out: risen.board.overflows(), has_t_slot })
    }

    fn board(&self) -> &Board {
        &self.after.board
    }

    /// Whether a piece that can come next has a drop that makes no hole.
    fn has_place_for_next(&self, rules: &Rules) -> bool {
        let board = self.board();
        let fits = |piece| board.drops(piece).any(|it| board.with(it).holes() == board.holes());
        self.after.hands(rules).any(|hand| fits(hand.piece))
    }
}

/// The columns that lie [`WELL_DEPTH`] or more below both their neighbours, with their heights.
fn wells(board: &Board) -> Vec<(usize, usize)> {
    let heights: Vec<_> = board.heights().collect();
    let beside = |x: Option<usize>| x.and_then(|x| heights.get(x).copied()).unwrap_or(usize::MAX);
    let is_well = |&(x, height): &(usize, usize)| {
        beside(x.checked_sub(1)).min(beside(Some(x + 1))) >= height + WELL_DEPTH
    };
    heights.iter().copied().enumerate().filter(is_well).collect()
}

/// The filled cells above the highest hole, which must all clear before it can be filled.
fn cover(board: &Board) -> usize {
    let over_hole = |(column, height): (&u64, usize)| {
        let hole = (0..height).rfind(|y| column >> y & 1 == 0)?;
        Some((hole, height - hole - 1))
    };
    board.columns().iter().zip(board.heights()).filter_map(over_hole).max().map_or(0, |it| it.1)
}

impl Reason {
    /// Why `played` is worse than `better`, unless one of them is illegal.
    pub(crate) fn of(
        rules: &Rules,
        game: &Game,
        played: Placement,
        better: Placement,
    ) -> Option<Self> {
        let (played, better) =
            (Outcome::of(rules, game, played)?, Outcome::of(rules, game, better)?);
        let (before, own, other) = (&game.board, played.board(), better.board());
        let wells_before = wells(before);
        // The lowest cell that it puts into a well's column, above the well's floor.
        let gap_in_well = |outcome: &Outcome| {
            let cells = outcome.placement.cells();
            let gap = |&(well, floor): &(usize, usize)| {
                let lowest = cells.iter().filter(|(x, _)| *x == well).map(|(_, y)| *y).min()?;
                lowest.checked_sub(floor)
            };
            wells_before.iter().filter_map(gap).max()
        };
        let new_holes = own.holes().saturating_sub(before.holes());
        let has_more_holes = new_holes > 0 && own.holes() > other.holes();
        let (own_clear, other_clear) = (played.locked.clear, better.locked.clear);
        let is_missed = better.locked.attack > played.locked.attack;
        let had_t_slot = rules.spins && has_t_spin_double(rules, before);
        let is_high = 2 * own.stack_height() > own.height();
        let is_near_top = own.stack_height() + game.incoming.len() + DANGER_ROWS > own.height();
        let is_higher = played.placement.top() > better.placement.top();
        let next = played.after.piece().filter(|_| !played.has_place_for_next(rules));

        Some(if played.tops_out {
            Self::TopsOut
        } else if has_more_holes
            && gap_in_well(&played) > Some(0)
            && gap_in_well(&better) <= Some(0)
        {
            Self::CoversWell
        } else if has_more_holes {
            Self::MakesHoles(new_holes)
        } else if is_near_top && is_higher && other_clear.rows <= own_clear.rows {
            Self::StacksHigh
        } else if is_missed && (other_clear.is_difficult() || other_clear.perfect) {
            Self::MissesClear(other_clear, better.placement.piece())
        } else if had_t_slot && better.has_t_slot && !played.has_t_slot && own_clear.rows < 2 {
            Self::SpoilsTSlot
        } else if rules.attack_table.back_to_back > 0
            && game.streak.back_to_back
            && better.after.streak.back_to_back
            && !played.after.streak.back_to_back
        {
            Self::BreaksBackToBack
        } else if cover(own) > cover(before).max(cover(other)) && own.holes() <= before.holes() {
            Self::BuriesHole
        } else if gap_in_well(&played).is_some()
            && gap_in_well(&better).is_none()
            && own_clear.rows < 4
        {
            Self::FillsWell
        } else if wells(own).len() > wells_before.len().max(wells(other).len()).max(1) {
            Self::MakesWell
        } else if is_high && own.stack_height() > before.stack_height().max(other.stack_height()) {
            Self::StacksHigh
        } else if other_clear.rows > own_clear.rows {
            Self::MissesClear(other_clear, better.placement.piece())
        } else if let Some(next) = next
            && better.has_place_for_next(rules)
        {
            Self::NoPlaceFor(next)
        } else if better.has_t_slot && !played.has_t_slot {
            Self::MissesTSlot
        } else if own.bumpiness() > other.bumpiness() + 1 {
            Self::Uneven
        } else {
            Self::SuitsNextPiecesLess
        })
    }
}

fn has_t_spin_double(rules: &Rules, board: &Board) -> bool {
    let is_double =
        |it: &Placement| it.spin() == Spin::Full && board.with(*it).full_rows().count_ones() >= 2;
    rules.clearing_spins(board).iter().any(is_double)
}

/// Such as `a T-spin double`, if any row clears.
pub(crate) fn clear_name(clear: Clear, piece: Piece) -> Option<String> {
    let name = ClearName::alone(&clear, piece).to_string();
    let article = if name.starts_with(['I', 'L', 'O', 'S']) { "an" } else { "a" };
    (clear.rows > 0).then(|| format!("{article} {name}"))
}

/// Words that follow "This placement".
impl fmt::Display for Reason {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        const NUMBERS: [&str; 8] =
            ["two", "three", "four", "five", "six", "seven", "eight", "nine"];
        match *self {
            Self::TopsOut => f.write_str("tops out"),
            Self::LeadsToTopOut => f.write_str("leads to a top-out"),
            Self::CoversWell => f.write_str("covers the well"),
            Self::MakesHoles(..=1) => f.write_str("makes a hole"),
            Self::MakesHoles(holes) => match NUMBERS.get(holes - 2) {
                Some(word) => write!(f, "makes {word} holes"),
                None => write!(f, "makes {holes} holes"),
            },
            Self::MissesClear(clear, piece) => {
                write!(f, "misses {}", clear_name(clear, piece).unwrap_or_default())
            }
            Self::SpoilsTSlot => f.write_str("spoils the T-spin slot"),
            Self::BreaksBackToBack => f.write_str("breaks back-to-back"),
            Self::BuriesHole => f.write_str("buries a hole deeper"),
            Self::FillsWell => f.write_str("fills the well without a quad"),
            Self::MakesWell => f.write_str("makes another gap that needs an I"),
            Self::StacksHigh => f.write_str("stacks too high"),
            Self::NoPlaceFor(piece) => write!(f, "leaves no place for the {piece}"),
            Self::MissesTSlot => f.write_str("misses a T-spin setup"),
            Self::Uneven => f.write_str("makes the stack bumpy"),
            Self::SuitsNextPiecesLess => f.write_str("suits the next pieces less well"),
        }
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Preset;

    use super::*;
    use crate::tests::marked;

    /// The reason for playing the cells marked `p` instead of those marked `b`. An `x` is both.
    /// The piece that comes next is an O.
    fn reason(preset: Preset, rows: &[&str]) -> String {
        let (rules, (board, played), (_, better)) =
            (preset.rules(), marked(rows, "px"), marked(rows, "bx"));
        let mut game = Game::on(board, [played.piece(), Piece::O, Piece::O]);
        (game.hold, game.streak.back_to_back) = (rules.hold.then_some(Piece::O), true);
        let spun = |it: Placement| game.placements(&rules).into_iter().find(|own| own.bare() == it);
        Reason::of(&rules, &game, spun(played).unwrap(), spun(better).unwrap()).unwrap().to_string()
    }

    #[test]
    fn each_reason_names_what_is_on_the_board() {
        let well = "#########.";
        let cases: [(&str, &[&str]); 11] = [
            ("covers the well", &["bb......pp", "bb......pp", well, well, well]),
            ("makes two holes", &["bb..pp....", "bb..pp....", "#####.###.", "#####.###."]),
            ("makes a hole", &["bb..pp....", "bb..pp....", "#####.###."]),
            (
                "misses a quad",
                &[
                    "pppp......",
                    "#########b",
                    "#########b",
                    "#########b",
                    "#########b",
                    "#.########",
                ],
            ),
            ("buries a hole deeper", &["bb..pp....", "bb..pp....", well, "####.####."]),
            (
                "fills the well without a quad",
                &["bbbb.....p", "#.#######p", "#.#######p", "#########p"],
            ),
            (
                "makes another gap that needs an I",
                &[".p........", ".p........", ".p........", ".pbbbb....", well, well, well],
            ),
            (
                "misses a double",
                &["pp........", "pp........", "########bb", "########bb", "####.#####"],
            ),
            (
                "leaves no place for the O",
                &["...p......", "b..p......", "b..p......", "b.#p.#.#..", "b########."],
            ),
            ("makes the stack bumpy", &["bb..pp....", "bb..pp...."]),
            ("suits the next pieces less well", &["bb......pp", "bb......pp"]),
        ];
        for (expected, rows) in cases {
            assert_eq!(reason(Preset::Versus, rows), expected, "{rows:#?}");
        }
    }

    #[test]
    fn a_high_stack_is_named_and_so_is_a_top_out() {
        let tower = |height: usize| {
            let mut rows = vec!["pp........"; 2];
            rows.extend(vec!["##........"; height - 2]);
            rows.extend(["##bb......"; 2]);
            reason(Preset::League, &rows)
        };
        assert_eq!(tower(12), "stacks too high");
        let mut rows = vec!["....pp...."; 2];
        rows.extend(["....##...."; 17]);
        rows.extend(["bb..##...."; 2]);
        assert_eq!(reason(Preset::Versus, &rows), "tops out");
    }

    #[test]
    fn spins_and_back_to_back_are_reasons_where_they_count() {
        let cases: [(&str, &[&str]); 4] = [
            ("misses a T-spin double", &["........p.", "####...ppp", "###bbb####", "####b#####"]),
            (
                "spoils the T-spin slot",
                &[
                    ".........b",
                    ".........b",
                    "....p....b",
                    "####p....b",
                    "###.p.####",
                    "####p#####",
                ],
            ),
            ("breaks back-to-back", &["bbbb......", "######pppp", "#.########"]),
            ("misses a T-spin setup", &["..bb....pp", "##bb....pp", "###...####", "####.#####"]),
        ];
        for (expected, rows) in cases {
            assert_eq!(reason(Preset::Modern, rows), expected, "{rows:#?}");
        }
    }
}
