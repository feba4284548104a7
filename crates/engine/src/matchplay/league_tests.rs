//! The `league` and `nes` presets, and the rules that came with them.

use super::modern_tests::{DOUBLE, QUAD, drawn_under};
use crate::*;

const SINGLE: [&str; 2] = ["#.........", "######oooo"];

fn league() -> Rules {
    Preset::League.rules()
}

/// The game after the drawn placement, which `prepare` sets the scene for.
fn played(rules: &Rules, rows: &[&str], prepare: impl FnOnce(&mut Game)) -> (Game, Locked) {
    let (mut game, placement) = drawn_under(rules, rows);
    prepare(&mut game);
    let locked = game.place(rules, placement).unwrap();
    (game, locked)
}

fn attack(rows: &[&str], prepare: impl FnOnce(&mut Game)) -> usize {
    played(&league(), rows, prepare).1.attack
}

fn garbage(rows: usize) -> Vec<Garbage> {
    vec![Garbage { due: 0, row: GarbageRow::from_holes(Size::STANDARD, 1).unwrap() }; rows]
}

#[test]
fn combos_multiply() {
    let in_combo = |rows, combo| attack(rows, |game| game.streak.combo = combo);
    assert_eq!([0, 1, 2, 5].map(|combo| in_combo(&DOUBLE, combo)), [4, 5, 6, 9]);
    assert_eq!([0, 1, 2, 5, 6, 15, 16].map(|it| in_combo(&SINGLE, it)), [0, 0, 1, 1, 2, 2, 3]);
    assert_eq!(attack(&QUAD, |game| game.streak = Streak { combo: 2, back_to_back: true }), 7);
}

#[test]
fn a_broken_chain_of_four_back_to_backs_or_more_surges() {
    let after_chain = |rows, back_to_backs| {
        let (game, locked) = played(&league(), rows, |game| {
            game.streak.back_to_back = true;
            game.counters.back_to_backs = back_to_backs;
        });
        (locked.attack, game.counters.back_to_backs)
    };
    assert_eq!([3, 4, 9].map(|chain| after_chain(&SINGLE, chain)), [(0, 0), (4, 0), (9, 0)]);
    assert_eq!(after_chain(&QUAD, 9), (5, 10));
    assert_eq!(after_chain(&["##oo######", "#oo#######"], 4), (7, 5));
}

#[test]
fn a_perfect_clear_is_added_or_flat() {
    assert_eq!(attack(&QUAD[1..], |_| {}), 9);
    let (game, locked) = played(&league(), &SINGLE[1..], |game| game.streak.back_to_back = true);
    assert_eq!((locked.attack, game.streak.back_to_back), (6, true));
    let flat = Settings::from_iter([("preset", "modern"), ("flat_perfect", "on")]).rules().unwrap();
    assert_eq!(played(&flat, &QUAD[1..], |_| {}).1.attack, 10);
}

#[test]
fn a_quad_through_garbage_earns_a_row_more() {
    let (game, locked) = played(&league(), &QUAD, |game| game.counters.garbage_rows = 2);
    assert_eq!((locked.attack, game.counters.garbage_rows), (5, 0));
    assert_eq!(attack(&SINGLE, |game| game.counters.garbage_rows = 1), 0);
}

#[test]
fn the_opener_cancels_double_for_a_player_who_is_behind() {
    let left_and_sent = |pieces, sent_before, waiting| {
        let (game, locked) = played(&league(), &QUAD, |game| {
            (game.tally.pieces, game.counters.opener_sent) = (pieces, sent_before);
            game.incoming = garbage(waiting);
        });
        (game.incoming.len(), locked.sent)
    };
    assert_eq!(left_and_sent(13, 0, 10), (2, 0));
    assert_eq!(left_and_sent(14, 0, 10), (6, 0));
    assert_eq!(left_and_sent(13, 11, 10), (6, 0));
    assert_eq!(left_and_sent(13, 0, 3), (0, 1));
}

#[test]
fn garbage_waits_for_the_end_of_a_combo_and_rises_eight_rows_at_a_time() {
    let rises = |rows| {
        let (mut game, _) = played(&league(), rows, |game| game.incoming = garbage(11));
        game.rise_under(&league());
        (game.counters.garbage_rows, game.incoming.len())
    };
    assert_eq!([rises(&SINGLE), rises(&["......oooo"])], [(0, 11), (8, 3)]);
}

/// A game whose columns are filled to these heights.
fn towers(heights: [u32; 10], queue: [Piece; 2]) -> Game {
    let columns = heights.map(|height| (1 << height) - 1);
    Game::on(Board::from_columns_under(Size::STANDARD, Overflow::BlockOut, columns), queue)
}

#[test]
fn only_a_blocked_spawn_or_row_40_ends_a_game() {
    let lost_after = |heights, rows| {
        let mut game = towers(heights, [Piece::T, Piece::T]);
        game.incoming = garbage(rows);
        game.rise_under(&league());
        game.board.overflows()
    };
    assert!(!lost_after([32, 32, 0, 13, 13, 13, 0, 0, 0, 0], 8));
    assert!(lost_after([33, 32, 0, 13, 13, 13, 0, 0, 0, 0], 8));
    assert!(lost_after([0, 0, 0, 14, 0, 0, 0, 0, 0, 0], 8));
}

#[test]
fn a_tower_keeps_a_piece_from_the_columns_behind_it() {
    let game = towers([0, 0, 30, 0, 0, 0, 0, 0, 0, 0], [Piece::O, Piece::O]);
    let behind = game.board.drop(Shape::flat(Piece::O), 0).unwrap();
    assert_eq!(game.check(&league(), behind), Err(Illegal::Unreachable));
    assert_eq!(game.placements(&league()).len(), 2 * 6);
}

#[test]
fn a_clear_lets_a_blocked_piece_start_higher() {
    let mut game = towers([0, 0, 0, 0, 0, 0, 22, 0, 0, 0], [Piece::O, Piece::I]);
    let on_top = game.board.drop(Shape::flat(Piece::I), 3).unwrap().with_hold(true);
    assert_eq!(game.check(&league(), on_top), Err(Illegal::HoldBlocked));
    game.streak.combo = 1;
    assert_eq!(game.check(&league(), on_top), Ok(()));
    let no_clutch = Rules { clutch: false, ..league() };
    assert_eq!(game.check(&no_clutch, on_top), Err(Illegal::HoldBlocked));
}

#[test]
fn pieces_start_where_they_do_in_the_games() {
    let start = |preset: Preset, piece| {
        Falling::spawn(&preset.rules(), &Board::empty(Size::STANDARD), piece).cells()
    };
    assert_eq!(start(Preset::League, Piece::T), [(3, 21), (4, 21), (5, 21), (4, 22)]);
    assert_eq!(start(Preset::League, Piece::I), [(3, 21), (4, 21), (5, 21), (6, 21)]);
    assert_eq!(start(Preset::Nes, Piece::T), [(5, 18), (4, 19), (5, 19), (6, 19)]);
    assert_eq!(start(Preset::Nes, Piece::I), [(3, 19), (4, 19), (5, 19), (6, 19)]);
}

#[test]
fn careless_matches_end_and_their_events_rebuild_them() {
    let mut stream = Stream::new(5, 0);
    let mut endings = Vec::new();
    for seed in 0..120 {
        let mut rules = [league(), Preset::Nes.rules()][seed % 2];
        rules.size = Size::new(4 + stream.below(3), [4, 20, 40][stream.below(3)]).unwrap();
        rules.previews = if rules.hold { 1 } else { stream.below(2) as u8 };
        let seats = SeatCount::new(1 + stream.below(3)).unwrap();
        let mut playing = Match::new(rules, seats, seed as u64);
        let mut copies = vec![(Game::new(rules.size), Picture::empty(rules.size)); seats.get()];
        loop {
            for &(seat, event) in playing.events() {
                let (game, picture) = &mut copies[seat];
                picture.follow(game, &rules, event).unwrap();
                assert_eq!(picture.board().columns(), game.board.columns());
            }
            let turns: Vec<_> = (0..seats.get()).filter_map(|seat| playing.view(seat)).collect();
            let Some(view) = turns.get(stream.below(turns.len())) else { break };
            let cost = |it: &Placement| view.board().with(*it).holes() + it.top() + stream.below(4);
            let placement = view.game().placements(&rules).into_iter().min_by_key(cost).unwrap();
            playing.place(view.seat(), placement).unwrap();
        }
        assert!(copies.iter().map(|copy| &copy.0).eq(playing.games()));
        endings.extend(playing.games().iter().map(|game| game.finish.unwrap().ending));
    }
    assert!(endings.contains(&Ending::ToppedOut) && endings.contains(&Ending::Buried));
}
