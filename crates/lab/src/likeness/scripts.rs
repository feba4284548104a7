//! How the scripted teachers choose. None draws from a softmax over features, as imitators do.

use stackbout_bots::{best_placement, ranked};
use stackbout_engine::{Board, Piece, Placement, Position, Shape, Spin, Stream, View};

/// A placement, and how many times as long as usual it takes.
pub(super) type Choice = (Placement, f64);

pub(super) fn happens(percent: usize, stream: &mut Stream) -> bool {
    stream.below(100) < percent
}

/// The board once the piece has locked, and the rows that it cleared.
fn after(board: &Board, placement: Placement) -> (Board, usize) {
    let mut board = board.with(placement);
    let rows = board.clear_rows().count_ones() as usize;
    (board, rows)
}

fn new_holes(board: &Board, placement: Placement) -> usize {
    after(board, placement).0.holes().saturating_sub(board.holes())
}

/// The drop that comes of a slip, or what was meant if there is no such drop.
fn slip(view: &View, meant: Placement, shape: Shape, x: usize) -> Placement {
    let drop = view.board().drop(shape, x).map(|drop| drop.with_hold(meant.hold()));
    drop.filter(|drop| view.game().check(view.rules(), *drop).is_ok()).unwrap_or(meant)
}

/// Looks from the left, takes the first drop that is low and leaves no hole, and now and then goes
/// a column too far.
pub(super) fn hasty(view: &View, stream: &mut Stream) -> Choice {
    let board = view.board();
    let mut drops: Vec<_> = board.drops(view.piece()).collect();
    drops.sort_by_key(|drop| (drop.x(), drop.top()));
    let lowest = drops.iter().map(|drop| drop.top()).min().unwrap_or(0);
    let is_good = |drop: &&Placement| drop.top() <= lowest + 2 && new_holes(board, **drop) == 0;
    let (meant, effort) = match drops.iter().find(is_good) {
        Some(drop) => (*drop, 0.7 + 0.08 * drop.x() as f64),
        None => {
            let least_bad = drops.iter().min_by_key(|it| it.top() + 2 * new_holes(board, **it));
            (least_bad.copied().unwrap_or(view.untouched()), 1.8)
        }
    };
    if !happens(5, stream) {
        return (meant, effort);
    }
    let is_left = meant.x() < view.untouched().x();
    let further = if is_left { meant.x().saturating_sub(1) } else { meant.x() + 1 };
    (slip(view, meant, meant.shape(), further), effort)
}

/// Keeps the right column open for quads, by rules in a fixed order. On a high stack it panics:
/// it hurries, clears what it can and slips often, until the stack is low again.
pub(super) fn well_keeper(view: &View, panics: &mut bool, stream: &mut Stream) -> Choice {
    let (board, well) = (view.board(), view.board().width() - 1);
    *panics = board.stack_height() > if *panics { 8 } else { 12 };
    let order = |drop: &Placement| {
        let ((next, rows), holes) = (after(board, *drop), new_holes(board, *drop));
        let heights: Vec<_> = next.heights().take(well).collect();
        let steps: usize = heights.windows(2).map(|pair| pair[0].abs_diff(pair[1])).sum();
        let blocks_well = drop.x() + drop.shape().width() > well && board.holes() == 0;
        match *panics {
            true => [drop.top() + 4 * holes + 2 * (4 - rows), steps, 0, 0],
            false => [usize::from(rows < 4), holes, blocks_well.into(), steps + 2 * drop.y()],
        }
    };
    let meant = board.drops(view.piece()).min_by_key(order).unwrap_or(view.untouched());
    let effort = if *panics { 0.5 } else { 0.7 + 0.05 * board.stack_height() as f64 };
    if !happens(if *panics { 10 } else { 1 }, stream) {
        return (meant, effort);
    }
    let beside = (meant.x() + 2 * stream.below(2)).saturating_sub(1);
    (slip(view, meant, meant.shape(), beside), effort)
}

/// A T that points down under one overhang, and so would be a T-spin.
fn t_slot(board: &Board) -> Option<Placement> {
    board.heights().enumerate().skip(1).find_map(|(x, y)| {
        let sides = |y| [x - 1, x + 1].into_iter().filter(|x| board.is_filled(*x, y)).count();
        if [sides(y), sides(y + 1), sides(y + 2)] != [2, 0, 1] {
            return None;
        }
        let (x, y) = (x as i64, y as i64);
        Placement::from_cells(&[[x, y], [x - 1, y + 1], [x, y + 1], [x + 1, y + 1]]).ok()
    })
}

/// What the spinner thinks of a board. It sees a T-slot as filled.
fn worth(board: &Board) -> i64 {
    let slot = t_slot(board).filter(|_| board.stack_height() < 13);
    let filled = slot.map_or(*board, |slot| board.with(slot));
    let promise = slot.map_or(0, |_| 10 + 12 * filled.full_rows().count_ones() as usize);
    let (height, cells) = (board.stack_height(), board.heights().sum::<usize>());
    let danger = height.saturating_sub(10).pow(2);
    promise as i64 - (22 * filled.holes() + 3 * filled.bumpiness() + cells / 2 + danger) as i64
}

/// Holds, saves its T for a slot, and tries the next piece after its four best placements. It
/// sometimes rotates wrongly.
pub(super) fn spinner(view: &View, stream: &mut Stream) -> Choice {
    let (game, rules) = (view.game(), view.rules());
    let weigh = |placement: Placement| {
        let mut position = Position::of(game);
        let attack = position.play(rules, view.piece(), placement).attack as i64;
        let wastes_t = placement.piece() == Piece::T && placement.spin() != Spin::Full;
        let gain = 15 * attack - 12 * i64::from(wastes_t) - 4 * i64::from(placement.hold());
        ((placement, position.board, gain), gain + worth(&position.board))
    };
    let look_ahead = |(placement, board, gain): (Placement, Board, i64)| {
        let next = game.hand(placement.hold()).and_then(|hand| hand.next);
        let drops = next.into_iter().flat_map(|piece| board.drops(piece));
        let best = drops.map(|drop| worth(&after(&board, drop).0)).max();
        (placement, 2 * gain + worth(&board) + best.unwrap_or(0))
    };
    let shortlist = ranked(game.placements(rules).into_iter().map(weigh)).into_iter().take(4);
    let meant = best_placement(view, shortlist.map(look_ahead));
    let extra = [(meant.hold(), 0.4), (!view.board().is_drop(meant.bare()), 0.9)];
    let effort = 0.8 + extra.iter().filter(|it| it.0).map(|it| it.1).sum::<f64>();
    let others: Vec<_> = Shape::of(meant.piece()).filter(|it| *it != meant.shape()).collect();
    if others.is_empty() || !happens(2, stream) {
        return (meant, effort);
    }
    (slip(view, meant, others[stream.below(others.len())], meant.x()), effort)
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Game, Preset};

    use super::*;

    #[test]
    fn the_spinner_sees_a_slot_and_takes_it() {
        let rules = Preset::League.rules();
        let rows = ["####......", "###...####", "####.#####"];
        let game = Game::on(Board::from_rows(rules.size, &rows).unwrap(), [Piece::T, Piece::O]);
        let (placed, _) = spinner(&View::solo(&rules, &game).unwrap(), &mut Stream::new(1, 0));
        assert_eq!((Some(placed.bare()), placed.spin()), (t_slot(&game.board), Spin::Full));
    }

    #[test]
    fn the_well_keeper_waits_for_a_quad_and_panics_until_the_stack_is_low() {
        let (rules, mut panics) = (Preset::Versus.rules(), false);
        let play = |height| {
            let board = Board::from_rows(rules.size, &vec!["#########."; height]).unwrap();
            let game = Game::on(board, [Piece::I]);
            let view = View::solo(&rules, &game).unwrap();
            let (placed, _) = well_keeper(&view, &mut panics, &mut Stream::new(1, 0));
            (after(&board, placed).1, panics)
        };
        let expected = [(0, false), (4, false), (4, true), (4, true), (4, false)];
        assert_eq!([3, 10, 13, 10, 8].map(play), expected);
    }
}
