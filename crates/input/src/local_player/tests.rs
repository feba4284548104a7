use std::sync::Arc;

use stackbout_engine::{Board, GarbageRow, Match, Name, SeatCount, Settings};
use stackbout_protocol::Table;

use super::*;
use crate::Handling;
use Control::*;

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn rules(pairs: &[(&str, &str)]) -> Rules {
    Settings::from_iter(pairs.iter().copied()).rules().unwrap()
}

/// A player with its keys and its clock.
struct Seat {
    player: LocalPlayer,
    repeat: AutoRepeat,
    now: Duration,
}

fn turn(games: &[Game], time_left: Option<Duration>) -> Turn {
    let table = Table::plain(&["ada", "bob"].map(Name::lossy), games);
    Turn::new(1, games[0].tally.pieces, 0, time_left, Arc::new(table))
}

impl Seat {
    fn at(rules: Rules, turn: &Turn) -> Self {
        let handling = Handling { das: ms(100), arr: ms(20), soft_drop: ms(10) };
        Self {
            player: LocalPlayer::new(rules, turn, ms(0)).unwrap(),
            repeat: AutoRepeat::new(handling),
            now: ms(0),
        }
    }

    /// On an empty board, with these pieces to come.
    fn with(pairs: &[(&str, &str)], pieces: &str) -> Self {
        let (rules, pieces) = (rules(pairs), pieces.chars().filter_map(Piece::from_letter));
        Self::at(rules, &turn(&[Game::on(Board::empty(rules.size), pieces)], None))
    }

    fn wait(&mut self, millis: u64) {
        self.now += ms(millis);
        self.player.advance(&mut self.repeat, self.now);
    }

    fn tap(&mut self, controls: &[Control]) {
        controls.iter().for_each(|control| self.player.handle_control(*control, &self.repeat));
    }

    fn press(&mut self, control: Control) {
        self.repeat.press(control, self.now);
        self.tap(&[control]);
    }

    fn hear(&mut self, games: &[Game]) {
        self.player.handle_turn(&turn(games, None), &mut self.repeat, self.now);
    }

    /// The leftmost column and the lowest row of the falling piece.
    fn corner(&self) -> (usize, usize) {
        let cells = self.player.falling().unwrap().cells();
        (cells.iter().map(|it| it.0).min().unwrap(), cells.iter().map(|it| it.1).min().unwrap())
    }

    fn stack(&self) -> Vec<String> {
        let rows = self.player.picture().rows().into_iter();
        rows.skip_while(|row| row.chars().all(|c| c == '.')).collect()
    }

    fn sent(&mut self) -> Vec<Placement> {
        let placement = |it: &Place| Placement::from_cells(&it.cells).unwrap().with_hold(it.hold);
        self.player.take_places().iter().map(placement).collect()
    }
}

#[test]
fn a_held_direction_repeats_after_its_delay_and_a_rotation_does_not_stop_it() {
    let mut seat = Seat::with(&[("width", "16")], "O");
    seat.press(Left);
    seat.wait(99);
    assert_eq!(seat.corner().0, 6);
    seat.wait(21);
    assert_eq!(seat.corner().0, 4);
    seat.tap(&[Clockwise]);
    seat.repeat.release(Clockwise);
    seat.wait(40);
    assert_eq!(seat.corner().0, 2);
}

#[test]
fn a_tap_the_other_way_leaves_a_held_direction_charged() {
    let mut seat = Seat::with(&[("gravity", "off")], "O");
    seat.press(Right);
    seat.wait(500);
    assert_eq!((seat.corner().0, seat.player.next_change(&seat.repeat)), (8, None));
    seat.press(Left);
    seat.wait(50);
    assert_eq!(seat.corner().0, 7);
    seat.repeat.release(Left);
    seat.wait(0);
    assert_eq!(seat.corner().0, 8);
}

#[test]
fn rates_of_zero_go_all_the_way_at_once() {
    let mut seat = Seat::with(&[], "O");
    seat.repeat = AutoRepeat::new(Handling { das: ms(0), arr: ms(0), soft_drop: ms(0) });
    seat.press(Left);
    seat.wait(0);
    seat.tap(&[SoftDrop]);
    assert_eq!(seat.corner(), (0, 0));
}

#[test]
fn a_piece_falls_lands_and_locks_after_the_delay() {
    let mut seat = Seat::with(&[("height", "4")], "O");
    seat.wait(800);
    assert_eq!(seat.corner().1, 3);
    seat.press(SoftDrop);
    seat.wait(20 + 499);
    assert_eq!((seat.corner().1, seat.sent().len()), (0, 0));
    seat.wait(1);
    assert_eq!(seat.stack(), ["....OO....", "....OO...."]);
    assert_eq!(seat.sent().len(), 1);
}

#[test]
fn moves_put_off_the_lock_only_so_often() {
    let mut seat = Seat::with(&[("height", "2")], "O");
    seat.tap(&[SoftDrop, SoftDrop]);
    let locks_after = |control: &Control| {
        seat.tap(&[*control]);
        seat.wait(400);
        !seat.sent().is_empty()
    };
    assert_eq!([Left, Right].iter().cycle().take(100).position(locks_after), Some(15));
}

#[test]
fn without_a_lock_delay_a_piece_can_slide_until_it_would_fall_again() {
    let mut seat = Seat::with(&[("preset", "classic"), ("height", "2")], "O");
    seat.tap(&[SoftDrop, SoftDrop]);
    seat.wait(700);
    seat.tap(&[Left]);
    seat.wait(100);
    assert_eq!(seat.stack(), ["...OO.....", "...OO....."]);
}

#[test]
fn a_drop_just_after_a_piece_locked_by_itself_spares_the_next() {
    let mut seat = Seat::with(&[("pace", "free"), ("height", "4")], "OO");
    seat.tap(&[SoftDrop; 4]);
    seat.wait(550);
    seat.tap(&[HardDrop]);
    assert_eq!(seat.sent().len(), 1);
    seat.wait(100);
    seat.tap(&[HardDrop]);
    assert_eq!(seat.sent().len(), 1);
}

#[test]
fn hold_works_once_for_each_piece() {
    let mut seat = Seat::with(&[("hold", "on"), ("previews", "2"), ("pace", "free")], "TIO");
    seat.tap(&[Hold, Hold]);
    assert_eq!(seat.player.hold_and_next(), (Some(Piece::T), &[Piece::O][..]));
    seat.tap(&[HardDrop, Hold, HardDrop]);
    assert_eq!(seat.stack(), ["....T.....", "...TTT....", "...IIII..."]);
    assert!(seat.sent().iter().all(|placement| placement.hold()));
}

#[test]
fn the_piece_is_dropped_in_time_after_a_warning() {
    let rules = rules(&[("gravity", "off")]);
    let game = Game::on(Board::empty(rules.size), [Piece::O]);
    let mut seat = Seat::at(rules, &turn(&[game], Some(ms(10_000))));
    let mut warnings = Vec::new();
    while let Some(time) = seat.player.next_change(&seat.repeat) {
        seat.player.advance(&mut seat.repeat, time);
        warnings.push((time.as_millis(), seat.player.warning()));
    }
    assert_eq!(warnings, [(6500, Some(3)), (7500, Some(2)), (8500, Some(1)), (9500, None)]);
    assert_eq!(seat.sent().len(), 1);
}

#[test]
fn keys_between_two_pieces_are_kept_unless_the_wait_is_long() {
    for (wait, column) in [(150, 2), (3000, 4)] {
        let mut server = Match::new(rules(&[("pieces", "O")]), SeatCount::SOLO, 1);
        let mut seat = Seat::at(*server.rules(), &turn(server.games(), None));
        seat.tap(&[HardDrop, Left, Left]);
        assert_eq!(seat.player.falling(), None);
        seat.wait(wait);
        server.place(0, seat.sent()[0]).unwrap();
        seat.hear(server.games());
        assert_eq!(seat.corner(), (column, 20));
    }
}

#[test]
fn in_free_pace_the_next_piece_starts_at_once_and_the_answer_does_not_disturb_it() {
    let settings = [("pace", "free"), ("pieces", "O"), ("previews", "5")];
    let mut server = Match::new(rules(&settings), SeatCount::SOLO, 1);
    let mut seat = Seat::at(*server.rules(), &turn(server.games(), None));
    seat.tap(&[HardDrop, Left, SoftDrop]);
    server.place(0, seat.sent()[0]).unwrap();
    seat.hear(server.games());
    assert_eq!(seat.corner(), (3, 19));
    seat.tap(&[HardDrop, HardDrop, HardDrop]);
    let turns: Vec<_> = seat.player.take_places().iter().map(|place| place.turn).collect();
    assert_eq!((turns, seat.player.falling()), (vec![1, 2], None));
}

/// The server's answers come as late as they can, while sudden death sends garbage.
#[test]
fn playing_ahead_under_garbage_never_needs_a_rewind() {
    let settings = [("pace", "free"), ("sudden_death", "1"), ("hold", "on"), ("height", "40")];
    let mut rises = 0;
    for seed in 0..20 {
        let mut server = Match::new(rules(&settings), SeatCount::DUEL, seed);
        let mut seat = Seat::at(*server.rules(), &turn(server.games(), None));
        let (mut answers, mut round) = (VecDeque::new(), 0);
        while !server.is_over() {
            if seat.player.falling().is_none() || !seat.player.typed_ahead.is_empty() {
                let answer: Vec<Game> = answers.pop_front().unwrap();
                seat.hear(&answer);
            } else {
                round += 1;
                seat.tap(&[Hold][..round % 2]);
                seat.tap(&[[Left; 4], [Clockwise; 4], [Right; 4]][round % 3]);
                seat.tap(&[HardDrop]);
            }
            for placement in seat.sent() {
                server.place(0, placement).unwrap();
                rises += server.events().iter().filter(|it| **it == (0, Event::Rose)).count();
                answers.push_back(server.games().to_vec());
            }
            assert_eq!(seat.player.game().board, server.games()[0].board);
        }
    }
    assert!(rises >= 10, "garbage rose only {rises} times");
}

#[test]
fn a_refused_placement_is_taken_back() {
    let mut seat = Seat::with(&[], "OT");
    seat.tap(&[HardDrop]);
    seat.player.handle_refusal();
    seat.tap(&[Left, HardDrop]);
    assert_eq!(seat.stack(), ["...OO.....", "...OO....."]);
    assert!(seat.player.take_places().iter().all(|place| place.turn == 0));
}

/// A seat under `league` without gravity, on a board with these rows at its bottom.
fn league(rows: &[&str], pieces: &str) -> Seat {
    let rules = rules(&[("preset", "league"), ("gravity", "off")]);
    let mut board = Board::from_rows(rules.size, &rows[..rows.len().min(20)]).unwrap();
    for row in rows.iter().skip(20) {
        let holes = row.chars().rev().fold(0, |holes, cell| holes << 1 | u16::from(cell == '.'));
        board.raise_under(GarbageRow::from_holes(rules.size, holes).unwrap(), rules.overflow);
    }
    let game = Game::on(board, pieces.chars().filter_map(Piece::from_letter));
    Seat::at(rules, &turn(&[game], None))
}

#[test]
fn the_180_works_only_where_the_rules_have_it() {
    for (preset, expected) in
        [("league", ["...TTT....", "....T....."]), ("modern", ["....T.....", "...TTT...."])]
    {
        let mut seat = Seat::with(&[("preset", preset)], "T");
        seat.tap(&[Rotate180, HardDrop]);
        assert_eq!(seat.stack(), expected);
    }
}

#[test]
fn a_piece_that_is_rotated_into_place_is_sent_with_its_spin() {
    let mut seat = league(&["####..####", "###..#####"], "S");
    seat.tap(&[Clockwise, Left]);
    seat.tap(&[SoftDrop; 21]);
    seat.tap(&[Clockwise, HardDrop]);
    let (clear, piece) = seat.player.take_clear().unwrap();
    assert_eq!((clear.rows, clear.spin, piece), (2, Spin::Mini, Piece::S));
    assert_eq!(seat.player.take_places()[0].spin.as_deref(), Some("mini"));
}

#[test]
fn a_high_spawn_falls_its_first_row_at_once_unless_the_stack_is_near() {
    assert_eq!(league(&["#........."; 18], "O").corner(), (4, 20));
    let mut seat = league(&["##........"; 21], "O");
    assert_eq!(seat.corner(), (4, 21));
    seat.tap(&[Left, Left, Left, Left, HardDrop]);
    assert_eq!(seat.stack()[..3], ["OO........", "OO........", "##........"]);
}

#[test]
fn a_blocked_hold_does_not_stop_later_keys() {
    let mut seat = league(&["......#..."; 22], "OI");
    seat.tap(&[Hold, Left]);
    assert_eq!((seat.player.has_swapped(), seat.corner().0), (false, 3));
}

#[test]
fn on_the_nes_a_piece_starts_inside_the_board_and_falls_at_its_level() {
    let mut seat = Seat::with(&[("preset", "nes"), ("level", "18")], "O");
    assert_eq!(seat.corner(), (4, 18));
    // Three frames a row, and the last three to lock.
    seat.wait(898);
    assert_eq!(seat.corner(), (4, 1));
    seat.wait(50);
    assert_eq!((seat.corner(), seat.sent().len()), ((4, 0), 0));
    seat.wait(1);
    assert_eq!(seat.sent().len(), 1);
}

/// Both seats take the lowest drop, on a board so narrow that they clear and attack often. The
/// server's answers come as late as they can.
#[test]
fn prediction_agrees_with_the_server_under_a_garbage_cap_and_blocking() {
    let settings =
        [("preset", "league"), ("width", "4"), ("garbage_cap", "2"), ("clear_rows", "1 3")];
    let lowest = |game: &Game| game.board.drops(game.piece()?).min_by_key(|it| it.top());
    let (mut capped, mut blocked) = (0, 0);
    for seed in 0..40 {
        let mut server = Match::new(rules(&settings), SeatCount::DUEL, seed);
        let mut seat = Seat::at(*server.rules(), &turn(server.games(), None));
        let mut answers = VecDeque::<Vec<Game>>::new();
        while !server.is_over() {
            if seat.player.falling().is_none() {
                seat.hear(&answers.pop_front().unwrap());
                continue;
            }
            assert_eq!(seat.player.game().board, server.games()[0].board, "seed {seed}");
            // The opponent places twice as often.
            for _ in 0..2 {
                let _ = lowest(&server.games()[1]).map(|it| server.place(1, it));
            }
            let Some(target) = lowest(&server.games()[0]) else { break };
            let latest = server.games()[0].clone();
            for _ in 0..3 {
                if seat.player.falling().unwrap().landing(&latest.board).shape() != target.shape() {
                    seat.tap(&[Clockwise]);
                }
            }
            seat.tap(&[Left; 3]);
            seat.tap(&vec![Right; target.x()]);
            seat.tap(&[HardDrop]);
            server.place(0, seat.sent()[0]).unwrap();
            let game = &server.games()[0];
            if game.is_in() {
                assert_eq!(seat.player.incoming(&latest), game.incoming.len(), "seed {seed}");
                capped += usize::from(game.streak.combo == 0 && !game.due().is_empty());
                blocked += usize::from(game.streak.combo > 0 && !game.due().is_empty());
            }
            answers.push_back(server.games().to_vec());
        }
    }
    assert!(capped >= 10 && blocked >= 10, "capped {capped} times, and blocked {blocked}");
}

#[test]
fn keys_and_finesse_faults_are_counted_for_each_piece() {
    let mut seat = Seat::with(&[("preset", "league")], "TOJL");
    // One rotation anticlockwise would have done for these three.
    seat.tap(&[Clockwise, Clockwise, Clockwise, HardDrop]);
    // What was done before a hold is no fault of the next piece, and a held key counts once.
    seat.tap(&[Right, Hold]);
    seat.press(Left);
    seat.wait(300);
    seat.tap(&[HardDrop]);
    let counts: Vec<_> = seat.player.take_placed().iter().map(|it| (it.keys, it.faults)).collect();
    assert_eq!(counts, [(4, 2), (4, 0)]);
}

#[test]
fn a_tuck_is_no_finesse_fault() {
    let rules = rules(&[("width", "6")]);
    let board = Board::from_rows(rules.size, &["##....", "......", "......"]).unwrap();
    let mut seat = Seat::at(rules, &turn(&[Game::on(board, [Piece::O])], None));
    seat.press(SoftDrop);
    seat.wait(300);
    seat.tap(&[Right, Left, Left, HardDrop]);
    assert_eq!((seat.sent()[0].x(), seat.player.take_placed()[0].faults), (1, 0));
}

#[test]
fn risen_garbage_is_told_from_the_piece_under_it() {
    let mut seat = Seat::with(&[], "OO");
    let mut game = seat.player.game().clone();
    let before = game.clone();
    seat.tap(&[HardDrop]);
    assert_eq!(seat.player.garbage_before(&before, &game), None);
    game.place(&Rules::default(), seat.sent()[0]).unwrap();
    assert_eq!(seat.player.garbage_before(&before, &game), Some((0, 0)));
    for _ in 0..3 {
        game.board.raise(GarbageRow::from_holes(game.board.size(), 0b101).unwrap());
    }
    assert_eq!(seat.player.garbage_before(&before, &game), Some((0, 3)));
}

#[test]
fn rows_that_cancel_garbage_are_not_sent() {
    let rules = rules(&[("preset", "modern"), ("pace", "free")]);
    let rows = ["#####.####", "#####.####", "#####.####", "#####.####", "#.########"];
    let start = Game::on(Board::from_rows(rules.size, &rows).unwrap(), [Piece::I; 6]);
    let mut seat = Seat::at(rules, &turn(std::slice::from_ref(&start), None));
    seat.tap(&[Clockwise, HardDrop]);
    let quad = seat.sent()[0];
    let mut latest = start;
    for sent in [4, 3, 2] {
        let mut next = latest.clone();
        next.place(&rules, quad).unwrap();
        assert_eq!(seat.player.garbage_before(&latest, &next), Some((sent, 0)));
        let row = GarbageRow::from_holes(rules.size, 1).unwrap();
        latest.apply(&rules, Event::Announced(stackbout_engine::Garbage { row, due: 9 })).unwrap();
    }
}

#[test]
fn without_a_lock_delay_a_held_soft_drop_ends_with_its_piece() {
    let mut seat = Seat::with(&[("preset", "nes"), ("pace", "free")], "OO");
    seat.press(SoftDrop);
    seat.wait(600);
    assert_eq!((seat.sent().len(), seat.corner().1), (1, 18));
}

#[test]
fn no_rotation_takes_a_new_piece_more_than_two_rows_above_an_empty_board() {
    for preset in ["classic", "nes", "versus", "league"] {
        for piece in ["I", "O", "T", "S", "Z", "J", "L"] {
            let mut seat = Seat::with(&[("preset", preset)], piece);
            for _ in 0..4 {
                seat.tap(&[Clockwise]);
                let cells = seat.player.falling().unwrap().cells();
                assert!(cells.iter().all(|cell| cell.1 < 22), "{preset} {piece}");
            }
        }
    }
}
