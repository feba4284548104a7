use std::collections::{BTreeMap, HashSet};

use super::*;
use crate::board::tests::board;
use crate::{Falling, Movement, Overflow, Preset, Rotation, Size, Spawn, Stream};

/// A plain breadth-first search that tries every key in every position.
fn by_key_presses(rules: &Rules, board: &Board, piece: Piece) -> Vec<Placement> {
    let mut start = Falling::spawn(rules, board, piece);
    if rules.overflow != Overflow::BlockOut || rules.movement == Movement::Drops {
        start = start.lifted(4 + board.stack_height().saturating_sub(board.height()));
    }
    let mut open = vec![start];
    let mut seen = HashSet::from([start]);
    let mut best = BTreeMap::new();
    while let Some(at) = open.pop() {
        if at.down(board).is_none() {
            let placement = at.landing(board);
            let known = best.entry(placement.bare()).or_insert(placement);
            *known = placement.max(*known);
        }
        let rotations = [1, 2, 3].map(|quarters| Some(at.rotate_by(board, quarters)?.0));
        let keys = [at.left(board), at.right(board), at.down(board)].into_iter().chain(rotations);
        open.extend(keys.flatten().filter(|next| seen.insert(*next)));
    }
    best.into_values().collect()
}

fn cavernous_board(stream: &mut Stream, width: usize, overflow: Overflow) -> Board {
    let height = if stream.below(2) == 0 { 20 } else { 1 + stream.below(40) };
    let size = Size::new(width, height).unwrap();
    let highest = if overflow == Overflow::BlockOut { (height + 6).min(40) } else { height };
    let (stack, density) = (1 + stream.below(highest), 1 + stream.below(6));
    let solid = stream.below(8) == 0;
    let column = |_| match solid {
        true => (1 << stream.below(stack + 1)) - 1,
        false => (0..stack).map(|y| u64::from(stream.below(10) < density) << y).sum(),
    };
    Board::from_columns_under(size, overflow, (0..width).map(column))
}

#[test]
fn the_generator_equals_a_search_of_key_presses() {
    let mut stream = Stream::new(17, 0);
    let mut moves = MoveList::default();
    let (mut tucks, mut t_spins, mut other_spins, mut cut_off) = (0, 0, 0, 0);
    for case in 0..390 {
        let rules = Rules {
            rotation: Rotation::ALL[case % 3],
            rotate_180: stream.below(2) == 0,
            spins: stream.below(4) != 0,
            all_spins: stream.below(2) == 0,
            movement: if stream.below(12) == 0 { Movement::Drops } else { Movement::Tucks },
            overflow: [Overflow::Strict, Overflow::BlockOut][stream.below(2)],
            spawn: Spawn::ALL[stream.below(3)],
            ..Rules::default()
        };
        let board = cavernous_board(&mut stream, 4 + case % 13, rules.overflow);
        for piece in Piece::ALL {
            let pressed = by_key_presses(&rules, &board, piece);
            for generate in [MoveList::generate, MoveList::generate_portably] {
                generate(&mut moves, &rules, &board, piece);
                let generated: Vec<_> = moves.iter().collect();
                assert_eq!(generated, pressed, "{piece} in {rules} on {board:?}");
                assert_eq!(moves.len(), pressed.len());
                assert!(pressed.iter().all(|it| moves.find(it.bare()) == Some(*it)));
            }
            for drop in board.drops(piece) {
                let is_legal = pressed.iter().any(|it| it.bare() == drop);
                assert_eq!(rules.reaches(&board, drop), is_legal, "{drop} on {board:?}");
                cut_off += usize::from(!is_legal);
            }
            tucks += pressed.iter().filter(|it| !board.is_drop(**it)).count();
            let spins = pressed.iter().filter(|it| it.spin() != Spin::None).count();
            *(if piece == Piece::T { &mut t_spins } else { &mut other_spins }) += spins;
        }
    }
    let met = [tucks, t_spins, other_spins, cut_off];
    assert!(met.iter().all(|count| *count > 150), "the boards offered only {met:?}");
}

#[test]
fn perft_gives_the_counts_that_other_generators_do() {
    let rules = Rules::default();
    let queue = "IOLJSZ".chars().filter_map(Piece::from_letter).collect::<Vec<_>>();
    let start = Position::new(Board::empty(rules.size));
    let counts = [1, 2, 3, 4, 5].map(|depth| rules.perft(&start, &queue[..depth]));
    assert_eq!(counts, [17, 153, 5266, 188_374, 3_497_187]);
}

#[test]
fn a_t_spin_triple_needs_kicks_and_a_slide_needs_tucks() {
    let slot = board(&["##...", "#....", "#.###", "#..##", "#.###"]);
    let triple = Placement::from_cells(&[[1, 0], [1, 1], [2, 1], [1, 2]]).unwrap();
    let slide = Placement::from_cells(&[[1, 3], [2, 3], [3, 3], [2, 4]]).unwrap();
    let reached = |preset: Preset| [triple, slide].map(|it| preset.rules().reaches(&slot, it));
    assert_eq!(reached(Preset::Versus), [true, true]);
    assert_eq!(reached(Preset::Classic), [false, true]);
    assert_eq!(reached(Preset::Research), [false, false]);
    assert_eq!(Preset::Modern.rules().clearing_spins(&slot), [triple.with_spin(Spin::Full)]);
}

#[test]
fn an_s_that_cannot_move_is_a_mini_where_all_pieces_spin() {
    let slot = board(&["##..#", "#..##"]);
    let double = Placement::from_cells(&[[1, 0], [2, 0], [2, 1], [3, 1]]).unwrap();
    let spins = |preset: Preset| preset.rules().clearing_spins_of(&slot, Piece::S);
    assert_eq!(spins(Preset::League), [double.with_spin(Spin::Mini)]);
    assert_eq!(spins(Preset::Modern), []);
    assert!(Preset::Modern.rules().reaches(&slot, double));
}
