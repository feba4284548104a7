use super::*;
use crate::features::INPUTS;
use crate::testing::{drawn, rules};

/// In the order of the paper's table.
fn features(rows: &[&str], changes: &str, next: Option<Piece>) -> [usize; PAPER] {
    let (board, placement) = drawn(rows);
    let mut inputs = [0.0; INPUTS];
    measure_paper(&rules(changes), &board, next, placement, &mut inputs);
    std::array::from_fn(|index| inputs[AttackReady as usize + index] as usize)
}

/// The feature with this number in the paper's table.
fn feature(number: usize, rows: &[&str]) -> usize {
    features(rows, "", None)[number - 1]
}

#[test]
fn attack_ready_is_what_an_upright_i_would_send() {
    assert_eq!(feature(1, &["oooo.", "####.", "####.", "####.", "####."]), 3);
    assert_eq!(feature(1, &["oooo.", "#.##.", "####."]), 1);
    assert_eq!(feature(1, &["oooo.", "###.."]), 0);
}

#[test]
fn towers_stand_two_above_both_neighbours() {
    let rows = ["..o...", "..o...", "#.o...", "#.o#.#"];
    assert_eq!(feature(2, &rows), 2);
    assert_eq!(feature(3, &rows), 3, "only the new tower has grown");
    assert_eq!(feature(3, &["#oo.", "#oo."]), 0, "a tower that goes is no growth");
}

#[test]
fn flats_are_made_broken_and_measured() {
    let rows = ["#ooo...", "##o##.."];
    assert_eq!([4, 5, 6].map(|number| feature(number, &rows)), [3, 1, 4]);
}

#[test]
fn heights_are_compared_with_the_top_of_the_stack() {
    assert_eq!([7, 8].map(|it| feature(it, &["oo..", "oo..", "##.."])), [2, 0]);
    assert_eq!([7, 8].map(|it| feature(it, &["#...", "#oo.", "#oo.", "###."])), [0, 3]);
    assert_eq!(feature(7, &["oo..", "oo##"]), 0, "the clear takes the growth back");
}

#[test]
fn holes_are_made_by_landing_and_removed_by_clearing() {
    assert_eq!([9, 10].map(|it| feature(it, &["oooo.", "#..#."])), [2, 0]);
    assert_eq!([9, 10].map(|it| feature(it, &["oooo#", "#.##."])), [1, 2]);
    assert_eq!(feature(9, &["#....", "oooo."]), 0, "a tuck fills a hole");
}

#[test]
fn only_holes_near_the_surface_count_as_covered() {
    assert_eq!(feature(11, &["oo..", "oo..", "##..", "##..", "##..", ".#.."]), 2);
    assert_eq!(feature(11, &["oo..", "oo..", "##..", "##..", "##..", "##..", ".#.."]), 0);
}

#[test]
fn a_buried_well_is_a_hole_two_deep() {
    let rows = ["ooo..", "o##..", "#.#..", "..#.."];
    assert_eq!([11, 16].map(|it| feature(it, &rows)), [3, 1]);
}

#[test]
fn cleared_rows_are_counted() {
    assert_eq!(feature(12, &["o...", "o###", "o#.#", "o###"]), 2);
}

#[test]
fn the_next_piece_fits_where_it_leaves_no_gap() {
    let fits = |changes, next| features(&["oooo..."], changes, next)[12];
    assert_eq!([Piece::O, Piece::S, Piece::I].map(|next| fits("", Some(next))), [5, 1, 8]);
    assert_eq!(fits("pieces=OS", None), 3, "without a preview, the mean");

    let to_the_top = [&["oooo."][..], &["####."; 18]].concat();
    assert_eq!(features(&to_the_top, "", Some(Piece::O))[12], 0);
}

#[test]
fn a_well_is_closed_by_a_piece_that_leaves_a_gap_in_it() {
    assert_eq!(feature(14, &["ooo.", "#o#.", "#.#.", "#.##"]), 3);
    assert_eq!(feature(14, &["ooo.", "#o#.", "####"]), 0);
}

#[test]
fn a_well_is_opened_by_clearing_its_lid_and_made_by_building_beside_it() {
    let opened = ["#oooo", "#.###", "#.###"];
    assert_eq!([15, 18].map(|it| feature(it, &opened)), [2, 0]);
    let made = ["#.o..", "#.o..", "#.oo."];
    assert_eq!([15, 18].map(|it| feature(it, &made)), [0, 3]);
    assert_eq!(feature(18, &[".#oo", ".#oo"]), 0, "this well was there before");
}

#[test]
fn a_wall_is_one_side_of_a_well() {
    assert_eq!(feature(17, &[".oo.#.#", ".oo.###"]), 2);
}

#[test]
fn a_well_is_removed_only_by_filling_it_from_its_floor() {
    assert_eq!(feature(19, &["oo...", "o#...", "o#..."]), 1);
    assert_eq!(feature(19, &["oo...", "oo...", ".#...", ".#..."]), 0);
    assert_eq!(feature(19, &[".#..", ".#..", "o#..", "o#..", "o#..", "o#.."]), 0);
}

#[test]
fn a_value_reaches_a_level_at_its_threshold() {
    use Level::{High, Low, Middle};
    let levels =
        |number: usize| [0, 1, 2, 3, 4, 5].map(|it| paper_levels(&[it as f32; INPUTS])[number - 1]);
    assert_eq!(levels(6), [Low, Low, Low, Middle, Middle, High]);
    assert_eq!(levels(12), [Low, Middle, Middle, High, High, High]);
    assert_eq!(levels(19)[..2], [Low, High]);
}
