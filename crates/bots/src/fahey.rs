use multiversion::multiversion;
use stackbout_engine::{Board, Overflow, Piece, Placement, View};

use crate::{Bot, BotError, best_placement, ranked, usual_placements};

/// Colin Fahey's two-piece player (2003), the opponent in the imitation paper.
///
/// It tries every straight drop of the current piece and then of the next, and clears rows only
/// when both have landed. Without a preview it looks at one piece and rewards cleared rows.
#[derive(Clone, Copy, Debug, Default)]
pub struct Fahey;

// His weights times 100, so that equal merits are exactly equal.
const HOLE: i32 = -65;
const CELL_PER_ROW: i32 = -10;
const WELL_DEPTH: i32 = -20;
const ROW_CLEARED: i32 = 30;

impl Bot for Fahey {
    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        Ok(best_placement(view, scored(view)))
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        Some(ranked(scored(view)))
    }

    /// Of the drops that leave room for the next piece.
    fn placement_scores(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        let merit = |(drop, worth): (_, Worth)| {
            let (of_two, of_one) = worth?;
            let merit = if view.next().is_empty() { of_two.unwrap_or(of_one) } else { of_two? };
            Some((drop, f64::from(merit) / 100.0))
        };
        Some(scored(view).filter_map(merit).collect())
    }
}

/// `None` loses now. Next come the drops after which his search finds no room for the next piece.
type Worth = Option<(Option<i32>, i32)>;

fn scored(view: &View) -> impl Iterator<Item = (Placement, Worth)> {
    let (rules, board) = (view.rules(), view.board());
    let ceiling = match rules.overflow {
        Overflow::BlockOut => rules.overflow.ceiling(board.size()),
        _ => board.height(),
    };
    view.game().hands(rules).flat_map(move |hand| {
        let scored = move |drop: Placement| {
            (drop.with_hold(hand.hold), worth(board, ceiling, drop, hand.next))
        };
        usual_placements(rules, board, hand).map(scored)
    })
}

#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
fn worth(board: &Board, ceiling: usize, first: Placement, next: Option<Piece>) -> Worth {
    let one = land(board, ceiling, first)?;
    let (merit_of_one, cleared) = merit(one);
    let Some(next) = next else {
        return Some((None, merit_of_one + ROW_CLEARED * cleared));
    };
    let mut best = None;
    for second in one.drops(next) {
        if let Some(two) = land(&one, ceiling, second) {
            best = best.max(Some(merit(two).0));
        }
    }
    Some((best, if best.is_some() { 0 } else { merit_of_one }))
}

#[inline(always)]
fn land(board: &Board, ceiling: usize, drop: Placement) -> Option<Board> {
    (drop.top() <= ceiling).then(|| board.with(drop))
}

/// The merit of the board once its full rows have cleared, and how many those were.
#[inline(always)]
fn merit(mut board: Board) -> (i32, i32) {
    let cleared = board.clear_rows().count_ones() as i32;
    let height = |column: u64| 64 - column.leading_zeros() as i32;
    let (columns, mut merit, mut left) = (board.columns(), 0, i32::MAX);
    for (x, &column) in columns.iter().enumerate() {
        let (own, right) = (height(column), columns.get(x + 1).map_or(i32::MAX, |c| height(*c)));
        // Rows count from 1: the whole column's sum, less that of its holes.
        let mut rows = own * (own + 1) / 2;
        let mut holes = !column & ((1 << own) - 1);
        merit += HOLE * holes.count_ones() as i32 + WELL_DEPTH * (left.min(right) - own).max(0);
        while holes != 0 {
            rows -= holes.trailing_zeros() as i32 + 1;
            holes &= holes - 1;
        }
        merit += CELL_PER_ROW * rows;
        left = own;
    }
    (merit, cleared)
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Game, Rules, Size};

    use super::*;

    fn board(rows: &[&str]) -> Board {
        Board::from_rows(Size::new(rows[0].len(), 20).unwrap(), rows).unwrap()
    }

    #[test]
    fn merit_counts_holes_cell_heights_and_wells_after_the_clear() {
        // One hole; cells in rows 1, 1 and 2, 2; wells 2 and 1 deep.
        let drawn = board(&[".##.", "####", ".#.#"]);
        assert_eq!(merit(drawn), (-65 - 10 * 6 - 20 * 3, 1));
    }

    #[test]
    fn the_preview_changes_the_choice() {
        let choice = |next| {
            let game = Game::on(board(&["##...##.", "##...##.", "#######."]), [Piece::L, next]);
            Fahey.choose(&View::solo(&Rules::default(), &game).unwrap()).unwrap()
        };
        let choices = Piece::ALL.map(choice);
        assert!(choices.iter().any(|choice| *choice != choices[0]), "{choices:?}");
    }
}
