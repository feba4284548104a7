//! The `modern` preset.

use crate::*;

fn modern() -> Rules {
    Preset::Modern.rules()
}

/// The game before the piece that is drawn as `o`, and its placement with the best spin.
fn drawn(rows: &[&str]) -> (Game, Placement) {
    drawn_under(&modern(), rows)
}

pub(super) fn drawn_under(rules: &Rules, rows: &[&str]) -> (Game, Placement) {
    let stack: Vec<_> = rows.iter().map(|row| row.replace('o', ".")).collect();
    let own = |(row, y): (&&str, i64)| {
        row.match_indices('o').map(|(x, _)| [x as i64, y]).collect::<Vec<_>>()
    };
    let cells: Vec<_> = rows.iter().rev().zip(0..).flat_map(own).collect();
    let (board, at) =
        (Board::from_rows(Size::STANDARD, &stack).unwrap(), Placement::from_cells(&cells).unwrap());
    let mut placements = rules.placements(&board, at.piece()).into_iter();
    (
        Game::on(board, [at.piece(), Piece::O]),
        placements.find(|it| it.cells() == at.cells()).unwrap(),
    )
}

pub(super) const DOUBLE: [&str; 3] = ["####......", "###ooo####", "####o#####"];
pub(super) const QUAD: [&str; 5] =
    ["#.........", "#########o", "#########o", "#########o", "#########o"];

#[test]
fn spins_and_clears_earn_by_the_table() {
    let earned = |rows: &[&str], streak| {
        let (mut game, placement) = drawn(rows);
        game.streak = streak;
        let locked = game.place(&modern(), placement).unwrap();
        (placement.spin(), locked.attack, game.tally.score)
    };
    let (fresh, chained) = (Streak::default(), Streak { combo: 0, back_to_back: true });
    assert_eq!(earned(&DOUBLE, fresh), (Spin::Full, 4, 1200));
    assert_eq!(earned(&DOUBLE, chained), (Spin::Full, 5, 1800));
    let triple = ["##........", "#.........", "#o########", "#oo#######", "#o########"];
    assert_eq!(earned(&triple, fresh), (Spin::Full, 6, 1600));
    let mini = ["o.........", "oo........", "o#########"];
    assert_eq!(earned(&mini, chained), (Spin::Mini, 1, 300));
    assert_eq!(earned(&QUAD, fresh), (Spin::None, 4, 800));
    assert_eq!(earned(&QUAD[1..], fresh), (Spin::None, 14, 2800), "a perfect clear");
    let single = ["#.........", "######oooo"];
    assert_eq!(earned(&single, Streak { combo: 4, ..chained }), (Spin::None, 2, 300));
}

#[test]
fn a_plain_clear_ends_back_to_back_and_no_clear_ends_a_combo() {
    let after = |rows: &[&str]| {
        let (mut game, placement) = drawn(rows);
        game.streak = Streak { combo: 2, back_to_back: true };
        game.place(&modern(), placement).unwrap();
        (game.streak.combo, game.streak.back_to_back)
    };
    assert_eq!(
        [after(&QUAD), after(&["######oooo"]), after(&["......oooo"])],
        [(3, true), (3, false), (0, true)]
    );
}

#[test]
fn a_spin_must_have_been_possible_and_need_not_be_claimed() {
    let (game, double) = drawn(&DOUBLE);
    assert_eq!(game.clone().place(&modern(), double.with_spin(Spin::None)).unwrap().attack, 1);
    assert_eq!(game.check(&Rules::default(), double), Err(Illegal::NoSpin));
    let (open, dropped) = drawn(&["###ooo####", "####o#####"]);
    assert_eq!(open.check(&modern(), dropped.with_spin(Spin::Mini)), Err(Illegal::NoSpin));
}

#[test]
fn an_attack_cancels_first_and_the_rest_waits_a_piece_with_one_hole() {
    let ((mut attacker, quad), rules) = (drawn(&QUAD), modern());
    let row = GarbageRow::from_holes(Size::STANDARD, 1).unwrap();
    attacker.incoming = vec![Garbage { due: 1, row }];
    let games = [attacker, Game::on(Board::empty(Size::STANDARD), [Piece::O])];
    let mut playing = Match::guess(&View::new(&rules, &games, 0).unwrap(), 1);
    let untouched = |playing: &mut Match, seat| {
        let placement = playing.view(seat).unwrap().untouched();
        playing.place(seat, placement).unwrap();
    };
    playing.place(0, quad).unwrap();
    untouched(&mut playing, 1);
    let [own, other] = playing.games() else { unreachable!() };
    assert_eq!(
        (own.incoming.len(), own.board.stack_height(), other.board.stack_height()),
        (0, 1, 2)
    );
    assert_eq!(other.incoming, [other.incoming[0]; 3]);
    assert_eq!(other.incoming[0].row.holes().count_ones(), 1);
    [0, 1].into_iter().for_each(|seat| untouched(&mut playing, seat));
    let risen = |y| (0..10).filter(|x| playing.games()[1].board.is_filled(*x, y)).count() == 9;
    assert_eq!([0, 1, 2, 3].map(risen), [true, true, true, false]);
}

#[test]
fn a_piece_may_stick_out_while_part_of_it_is_inside() {
    let mut rules = modern();
    rules.size = Size::new(4, 2).unwrap();
    let mut game = Game::on(Board::from_rows(rules.size, &["##.."]).unwrap(), [Piece::O; 3]);
    let (mut picture, o) = (Picture::of(&game.board), Shape::flat(Piece::O));
    let placed = Event::Placed(game.board.drop(o, 0).unwrap());
    picture.follow(&mut game, &rules, placed).unwrap();
    assert!(!game.board.overflows());
    assert_eq!(picture.rows(), ["OO..", "OO..", "##.."]);
    assert_eq!(
        Picture::from_packed_rows(rules.size, picture.packed_rows().to_vec()).board(),
        game.board
    );

    let mut above = game.clone();
    above.place(&rules, game.board.drop(o, 1).unwrap()).unwrap();
    assert!(above.board.overflows(), "no cell is inside");
    let mut pushed = game.board;
    pushed.raise(GarbageRow::from_holes(rules.size, 1).unwrap());
    assert!(pushed.overflows());
    game.place(&rules, game.board.drop(o, 2).unwrap()).unwrap();
    assert_eq!(game.board, Board::from_rows(rules.size, &["##.."]).unwrap());
}

#[test]
fn the_rest_of_the_bag_follows_from_what_a_player_sees() {
    let mut playing =
        Match::new(Rules { size: Size::new(10, 40).unwrap(), ..modern() }, SeatCount::SOLO, 3);
    for turn in 0..18 {
        let view = playing.view(0).unwrap();
        let (left, piece) = (
            view.game().left_in_bag(view.rules()).unwrap(),
            view.game().hands(view.rules()).last(),
        );
        let hand =
            piece.filter(|_| turn % 3 == 1).or(view.game().hands(view.rules()).next()).unwrap();
        let lowest = view.board().drops(hand.piece).min_by_key(|drop| drop.top()).unwrap();
        let size = (
            7 - (view.game().tally.pieces as usize + 6 + usize::from(view.game().hold.is_some()))
                % 7,
            left.iter().count(),
        );
        playing.place(0, lowest.with_hold(hand.hold)).unwrap();
        let dealt = playing
            .events()
            .iter()
            .find_map(|(_, it)| if let Event::Dealt(it) = it { Some(*it) } else { None });
        assert!(left.contains(dealt.unwrap()) && size.0 == size.1, "turn {turn}");
    }
}

#[test]
fn the_attack_table_is_configuration() {
    let rules =
        Settings::from_iter([("preset", "modern"), ("clear_rows", "1, 1,2 9 9")]).rules().unwrap();
    assert_eq!(rules.to_string(), "modern, clear_rows 1 1 2 9");
    let (mut game, quad) = drawn(&QUAD);
    assert_eq!(game.place(&rules, quad).unwrap().attack, 9);
    assert!(Settings::from_iter([("combo_rows", "41")]).rules().is_err());
}

#[test]
fn without_previews_it_has_no_hold_and_its_settings_read_back() {
    let rules = Settings::from_iter([("preset", "modern"), ("previews", "0")]).rules().unwrap();
    assert_eq!((rules.hold, rules.settings().rules()), (false, Ok(rules)));
}
