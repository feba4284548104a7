use std::time::Duration;

use stackbout_engine::{Board, Event, Falling, Game, GarbageRow, Name, Picture, Piece, Rules};
use stackbout_protocol::{Seat, Table};

use super::*;
use crate::testing::{NAMES, drawn, preferences, rules, table};

fn scene<'a>(rules: &'a Rules, table: &'a Table, seat: Option<usize>) -> Scene<'a> {
    let focus = seat.and_then(|seat| Focus::on(table, seat, Duration::ZERO));
    Scene { rules, table, focus, rates: Vec::new(), awaited: Vec::new() }
}

fn picture(scene: &Scene<'_>, (width, height): (u16, u16), looks: &[(&str, &str)]) -> String {
    let theme = Theme::new(&preferences(looks), |_| None);
    drawn(width, height, |buffer| {
        scene.draw(&mut Canvas::new(buffer, &theme), None);
    })
}

#[test]
fn without_colour_pieces_ghost_and_garbage_differ() {
    let rules = rules(&[("width", "6"), ("height", "6")]);
    let board = Board::from_rows(rules.size, &["###.##"]).unwrap();
    let (mut game, mut stack) = (Game::on(board, [Piece::O]), Picture::of(&board));
    let corner = board.drops(Piece::O).next().unwrap();
    stack.follow(&mut game, &rules, Event::Placed(corner)).unwrap();
    let falling = Falling::spawn(&rules, &game.board, Piece::T).right(&game.board).unwrap();
    let ghost = Some(falling.landing(&game.board));
    let table = Table::from_iter([(Seat::new(Name::lossy("ada"), stack), game)]);
    let mut scene = scene(&rules, &table, Some(0));
    scene.focus = scene.focus.map(|it| Focus {
        falling: Some(falling.into()),
        ghost: ghost.map(Into::into),
        incoming: 2,
        ..it
    });

    let screen = picture(&scene, (40, 15), &[("ascii", "on"), ("colours", "none")]);
    let well: Vec<_> =
        screen.lines().skip(5).take(9).map(|row| format!("{row:40}")[13..27].to_owned()).collect();
    let expected = [
        "       T      ",
        "     T T T    ",
        "| . . . . . .|",
        "| . . . . . .|",
        "| . . . . . .|",
        "|O O  .:: . .|",
        "!O O :::::: .|",
        "!###### .####|",
        "+--- ada ----+",
    ];
    assert_eq!(well, expected, "{screen}");
}

#[test]
fn up_to_eight_boards_fit_80x24_and_keep_their_rates_in_120x40() {
    let rules = Rules::default();
    for (seats, focus) in (1..=8).flat_map(|seats| [(seats, None), (seats, Some(seats - 1))]) {
        let table = table(&vec![Game::new(rules.size); seats]);
        let [small, large] =
            [(80, 24), (120, 40)].map(|it| picture(&scene(&rules, &table, focus), it, &[]));
        for screen in [&small, &large] {
            assert!(NAMES[..seats].iter().all(|name| screen.contains(name)), "{screen}");
            assert_eq!(screen.matches(['▝', '▘']).count(), 2 * seats, "{screen}");
        }
        assert_eq!(large.matches("PPS").count(), seats, "{large}");
        // A floor this long shows that the person's own board has kept its size.
        assert!(
            focus.is_none() || small.contains(&format!("▀▀▀▀▀▀▀ {}", NAMES[seats - 1])),
            "{small}"
        );
    }
}

#[test]
fn the_size_that_a_small_window_asks_for_is_enough_and_no_more() {
    for (seats, width, height) in [(1, "4", "1"), (2, "10", "20"), (8, "10", "20"), (8, "16", "40")]
    {
        let rules = rules(&[("width", width), ("height", height)]);
        let table = table(&vec![Game::new(rules.size); seats]);
        let screen = |window| picture(&scene(&rules, &table, Some(0)), window, &[]);
        let asking = screen((30, 10));
        let needed = asking.split_whitespace().skip_while(|word| *word != "needs").nth(1).unwrap();
        let (columns, rows) = needed.split_once('x').unwrap();
        let (columns, rows) = (columns.parse().unwrap(), rows.parse().unwrap());
        let fits = |window| !screen(window).contains("Too small");
        assert_eq!(
            [(columns, rows), (columns - 1, rows), (columns, rows - 1)].map(fits),
            [true, false, false]
        );
    }
}

#[test]
fn previews_that_have_no_room_are_spelled_out() {
    let rules = rules(&[("previews", "32")]);
    let table = table(&[Game::on(Board::empty(rules.size), [Piece::Z; 32])]);
    let screen = picture(&scene(&rules, &table, Some(0)), (80, 24), &[]);
    let (drawn, spelled) = (screen.matches('█').count() / 8, screen.matches('Z').count());
    assert!(drawn >= 5 && drawn + spelled == 32, "{screen}");
}

#[test]
fn above_the_top_a_tall_window_shows_more_and_a_short_one_scrolls() {
    let rules = rules(&[("preset", "league")]);
    let mut board = Board::empty(rules.size);
    for _ in 0..25 {
        board.raise_under(
            GarbageRow::from_holes(rules.size, 0b11_1111_1110).unwrap(),
            rules.overflow,
        );
    }
    let table = table(&[Game::on(board, [Piece::O])]);
    let plain = [("ascii", "on"), ("colours", "none")];
    // The rows of the stack, those between walls, and whether the floor says that more is below.
    let seen = |window| {
        let screen = picture(&scene(&rules, &table, Some(0)), window, &plain);
        (screen.matches("##").count(), screen.matches("|##").count(), screen.contains("+~~"))
    };
    assert_eq!([(80, 24), (80, 27)].map(seen), [(22, 17, true), (25, 20, false)]);
}

#[test]
fn every_new_piece_is_seen_whole_in_80x24_however_it_is_rotated() {
    let presets = ["nes", "classic", "versus", "modern", "league"];
    for (preset, piece) in presets.into_iter().flat_map(|it| Piece::ALL.map(|p| (it, p))) {
        let rules = rules(&[("preset", preset), ("previews", "0")]);
        let table = table(&[Game::new(rules.size)]);
        let board = Board::empty(rules.size);
        let spawned = Falling::spawn(&rules, &board, piece);
        for quarters in 0..4 {
            let falling = spawned.rotate_by(&board, quarters).map_or(spawned, |it| it.0);
            let mut scene = scene(&rules, &table, Some(0));
            scene.focus = scene.focus.map(|it| Focus { falling: Some(falling.into()), ..it });
            let screen = picture(&scene, (80, 24), &[]);
            assert_eq!(screen.matches('█').count(), 8, "{preset}\n{screen}");
        }
    }
}
