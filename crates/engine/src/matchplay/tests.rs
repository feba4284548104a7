use super::*;
use crate::{Board, Piece, Settings, Shape, Stream};

/// A match of I pieces on boards 4 wide and 6 high, set up as drawn.
fn staged(pace: &str, boards: &[&[&str]]) -> Match {
    let settings = [("width", "4"), ("height", "6"), ("pieces", "I"), ("pace", pace)];
    let rules = Settings::from_iter(settings).rules().unwrap();
    let mut staged = Match::new(rules, SeatCount::new(boards.len()).unwrap(), 1);
    for (game, rows) in staged.games.iter_mut().zip(boards) {
        game.board = Board::from_rows(rules.size, rows).unwrap();
    }
    staged
}

fn drop_i(playing: &mut Match, seat: usize, upright: bool, x: usize) {
    let shape = Shape::of(Piece::I).find(|shape| (shape.width() == 1) == upright).unwrap();
    playing.place(seat, playing.games[seat].board.drop(shape, x).unwrap()).unwrap();
}

fn places(playing: &Match) -> Vec<Option<(usize, Ending)>> {
    playing.games.iter().map(|game| game.finish.map(|it| (it.place, it.ending))).collect()
}

fn holes_by_row(game: &Game) -> Vec<usize> {
    let rows = game.board.rows().into_iter().rev().take(game.board.stack_height());
    rows.map(|row| row.matches('.').count()).collect()
}

const FOUR_READY: &[&str] = &["###.", "###.", "###.", "###."];
const TWO_READY: &[&str] = &["###.", "###."];
const TOWER: &[&str] = &["#...", "#...", "#...", "#...", "#..."];

#[test]
fn an_attack_of_k_rows_has_k_holes_in_each_and_reaches_every_opponent() {
    let mut playing = staged("synchronized", &[FOUR_READY, &[], TWO_READY]);
    drop_i(&mut playing, 0, true, 3);
    assert!(playing.events().is_empty(), "nothing shows until the round is complete");
    assert!(playing.view(0).is_none());
    drop_i(&mut playing, 1, false, 0);
    drop_i(&mut playing, 2, true, 3);
    assert_eq!(holes_by_row(&playing.games[0]), [1]);
    assert_eq!(holes_by_row(&playing.games[1]), [3, 3, 3, 1]);
    assert_eq!(holes_by_row(&playing.games[2]), [3, 3, 3, 3, 3]);
}

#[test]
fn a_top_out_ends_a_duel_before_garbage_rises() {
    let mut playing = staged("synchronized", &[TOWER, TOWER]);
    let row = GarbageRow::spaced(4, 0, 1);
    playing.games[1].incoming = vec![Garbage { due: 0, row }; 3];
    drop_i(&mut playing, 0, true, 0);
    drop_i(&mut playing, 1, true, 1);
    assert_eq!(places(&playing), [Some((2, Ending::ToppedOut)), Some((1, Ending::Survived))]);
}

#[test]
fn seat_order_and_order_of_arrival_decide_nothing() {
    // The board, the column for an upright I, and the finish that it leads to.
    let parts: [(&[&str], usize, _); 5] = [
        (TOWER, 0, Some((4, Ending::ToppedOut))),
        (TOWER, 0, Some((4, Ending::ToppedOut))),
        (TOWER, 1, Some((3, Ending::Buried))),
        (FOUR_READY, 3, None),
        (TWO_READY, 3, None),
    ];
    let mut stream = Stream::new(3, 0);
    for _ in 0..200 {
        let (mut parts, mut arrival) = (parts, [0, 1, 2, 3, 4]);
        stream.shuffle(&mut parts);
        stream.shuffle(&mut arrival);
        let mut playing = staged("synchronized", &parts.map(|part| part.0));
        arrival.into_iter().for_each(|seat| drop_i(&mut playing, seat, true, parts[seat].1));
        assert_eq!(places(&playing), parts.map(|part| part.2));
        // Three rows and one row, each to the two others who were still in.
        let announced = playing.events().iter().filter(|it| matches!(it.1, Event::Announced(_)));
        assert_eq!(announced.count(), 2 * (3 + 1));
    }
}

#[test]
fn a_leaver_gets_the_worst_open_place_and_the_round_goes_on() {
    let mut playing = staged("synchronized", &[&[], TOWER, &[], &[]]);
    drop_i(&mut playing, 1, true, 0);
    drop_i(&mut playing, 2, false, 0);
    drop_i(&mut playing, 3, false, 0);
    playing.forfeit(&[(0, Ending::Left)]);
    assert_eq!(
        places(&playing)[..3],
        [Some((4, Ending::Left)), Some((3, Ending::ToppedOut)), None]
    );
    playing.forfeit(&[(2, Ending::TimedOut), (3, Ending::TimedOut), (0, Ending::Illegal)]);
    assert_eq!(places(&playing)[2..], [Some((1, Ending::TimedOut)); 2]);
    assert_eq!(places(&playing)[0], Some((4, Ending::Left)));
}

#[test]
fn in_free_pace_garbage_rises_after_two_more_placements() {
    let mut playing = staged("free", &[FOUR_READY, &[]]);
    drop_i(&mut playing, 0, true, 3);
    assert_eq!(playing.games[1].incoming.iter().map(|it| it.due).collect::<Vec<_>>(), [2, 2, 2]);
    drop_i(&mut playing, 1, false, 0);
    assert_eq!(playing.games[1].board.stack_height(), 0);
    drop_i(&mut playing, 1, false, 0);
    assert_eq!(holes_by_row(&playing.games[1]), [3, 3, 3]);
}

#[test]
fn in_free_pace_stalling_does_not_keep_garbage_out() {
    let mut playing = staged("free", &[&[], &[]]);
    for _ in 0..3 {
        playing.games[0].board = Board::from_rows(playing.rules.size, FOUR_READY).unwrap();
        drop_i(&mut playing, 0, true, 3);
    }
    assert_eq!(places(&playing), [Some((1, Ending::Survived)), Some((2, Ending::Buried))]);
}

#[test]
fn a_limit_ends_the_match_for_all_who_are_in() {
    let mut playing = staged("synchronized", &[&[], &[]]);
    playing.rules.max_lines = 2.try_into().ok();
    for seat in [0, 1, 0, 1] {
        drop_i(&mut playing, seat, false, 0);
    }
    assert_eq!(places(&playing), [Some((1, Ending::Survived)); 2]);
}

#[test]
fn events_rebuild_any_match_and_all_seats_get_the_same_pieces() {
    let mut stream = Stream::new(5, 0);
    for seed in 0..300 {
        let pace = Pace::ALL[stream.below(2)].word();
        let attack = crate::Target::ALL[stream.below(4)].word();
        let settings = [("width", "5"), ("sudden_death", "4"), ("hold", "on")];
        let settings = settings.into_iter().chain([("pace", pace), ("attack", attack)]);
        let rules = Settings::from_iter(settings).rules().unwrap();
        let seats = 1 + stream.below(8);
        let mut playing = Match::new(rules, SeatCount::new(seats).unwrap(), seed);
        let mut mirrors = vec![Game::new(rules.size); seats];
        let mut pictures = vec![crate::Picture::empty(rules.size); seats];
        let mut dealt = vec![Vec::new(); seats];
        loop {
            for &(seat, event) in playing.events() {
                pictures[seat].follow(&mut mirrors[seat], &rules, event).unwrap();
                if let Event::Dealt(piece) = event {
                    dealt[seat].push(piece);
                }
            }
            assert_eq!(mirrors, playing.games);
            for (picture, game) in pictures.iter().zip(&mirrors) {
                assert_eq!(picture.board().rows(), game.board.rows());
            }
            let turns: Vec<_> = (0..seats).filter_map(|seat| playing.view(seat)).collect();
            let Some(view) = turns.get(stream.below(turns.len())) else { break };
            let hold = stream.below(4) == 0;
            let piece = if hold { view.game().alternative(&rules).unwrap() } else { view.piece() };
            let tidiest = view
                .board()
                .drops(piece)
                .min_by_key(|drop| 2 * view.board().with(*drop).holes() + drop.top());
            playing.place(view.seat(), tidiest.unwrap().with_hold(hold)).unwrap();
        }
        assert!(playing.is_over());
        let longest = dealt.iter().max_by_key(|pieces| pieces.len()).unwrap();
        assert!(dealt.iter().all(|pieces| longest.starts_with(pieces)));
    }
}

#[test]
fn dig_gives_every_seat_the_same_rows_and_ends_when_they_are_cleared() {
    let settings = [("preset", "league"), ("width", "4"), ("pieces", "I"), ("dig", "9")];
    let rules = crate::Settings::from_iter(settings).rules().unwrap();
    let duel = Match::new(rules, SeatCount::DUEL, 1);
    let rows = duel.games()[0].board.rows();
    assert_eq!(duel.games()[1].board.rows(), rows);
    assert_eq!(duel.games()[0].board.stack_height(), 9);
    assert!(rows[11..].iter().all(|row| row.matches('.').count() == 1), "{rows:?}");
    assert!(rows[11..].windows(2).all(|pair| pair[0] != pair[1]), "{rows:?}");

    let mut playing = Match::new(Rules { dig: 1.try_into().ok(), ..rules }, SeatCount::SOLO, 1);
    let drops: Vec<_> = playing.games()[0].board.drops(crate::Piece::I).collect();
    // A flat I clears a row of its own, which is no garbage. An upright one fills the hole.
    playing.place(0, *drops.iter().find(|it| it.top() == 2).unwrap()).unwrap();
    assert_eq!((playing.games()[0].tally.lines, playing.is_over()), (1, false));
    playing.place(0, *drops.iter().find(|it| it.y() == 0).unwrap()).unwrap();
    assert_eq!(playing.games()[0].finish.map(|it| it.ending), Some(Ending::Survived));
}
