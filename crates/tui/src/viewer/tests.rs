use std::sync::Arc;

use stackbout_bots::{Bot, Fahey, Weights};
use stackbout_engine::{Board, Game, Match, Piece, SeatCount, Spin, View};
use stackbout_protocol::{Reply, Start, Update};
use stackbout_record::{Header, Origin, Player, Recorder, Recording, Transcript};

use super::timeline::{Live, Recorded};
use super::*;
use crate::testing::{NAMES, drawn, ms, preferences, rules, table};

/// A match of `dellacherie`s with a round each second, in which garbage rises.
fn recording(seats: usize, pace: &str) -> Recording {
    let rules = rules(&[("max_pieces", "150"), ("sudden_death", "20"), ("pace", pace)]);
    let players = NAMES[..seats]
        .iter()
        .map(|name| Player { name: Name::lossy(name), person: false })
        .collect();
    let mut playing = Match::new(rules, SeatCount::new(seats).unwrap(), 1);
    let mut recorder =
        Recorder::new(&Header { rules, players, started: None, origin: Origin::Played }, &playing);
    for turn in 0..150 * seats {
        let Some(view) = playing.view(turn % seats) else { continue };
        let placement = { Weights::DELLACHERIE }.choose(&view).unwrap();
        playing.place(turn % seats, placement).unwrap();
        recorder.step(&playing, ms(1000 * (turn / seats + 1) as u64), |_| ms(0));
    }
    Recording::from_bytes(&recorder.close(1)).unwrap()
}

fn viewer<R: Timeline>(timeline: R, adviser: Option<&str>, now: Instant) -> Viewer<R> {
    let theme = Theme::new(&preferences(&[]), |_| None);
    Viewer::new(timeline, theme, adviser.map(Name::lossy), now)
}

/// Presses the keys, and returns how many pieces the seat in focus has placed.
fn press<R: Timeline>(viewer: &mut Viewer<R>, keys: &[KeyCode], now: Instant) -> u64 {
    for key in keys {
        viewer.handle_key(*key, now);
        viewer.advance(now);
    }
    viewer.advance(now);
    viewer.current.as_ref().unwrap().frame.table.games()[viewer.seat].tally.pieces
}

/// Presses `d`, and lets the bot answer until the viewer has no more questions.
fn search<R: Timeline>(viewer: &mut Viewer<R>, bot: impl Bot + 'static, now: Instant) -> u64 {
    let mut adviser = Adviser::new(Name::lossy("guru"), Box::new(bot));
    press(viewer, &[KeyCode::Char('d')], now);
    while let Some(question) = viewer.question() {
        viewer.handle_answer(adviser.answer(&question));
        viewer.advance(now);
    }
    press(viewer, &[], now)
}

#[test]
fn keys_act_while_the_adviser_thinks_and_its_late_answer_is_dropped() {
    let (recording, now) = (recording(1, "synchronized"), Instant::now());
    let mut viewer = viewer(Recorded::new(&recording), Some("guru"), now);
    press(&mut viewer, &[KeyCode::Right], now);
    let question = viewer.question().unwrap();
    assert_eq!(press(&mut viewer, &[KeyCode::Right, KeyCode::Right], now), 3);
    viewer.handle_answer(Adviser::new(Name::lossy("guru"), Box::new(Fahey)).answer(&question));
    assert!(drawn(80, 24, |buffer| viewer.draw(buffer)).contains("guru thinks"));
    assert_eq!(viewer.question().unwrap().of, (3, 0));
}

#[test]
fn move_40_is_the_fortieth_decision_and_comes_after_39_rounds() {
    for pace in ["synchronized", "free"] {
        let (recording, now) = (recording(2, pace), Instant::now());
        // In free pace the rounds are those of the leader, which is seat 0 here.
        for (seat, moment) in [(1, Moment::Move(40)), (0, Moment::AfterRounds(39))] {
            let fortieth =
                recording.decisions().find(|it| (it.seat, it.number) == (seat, 40)).unwrap();
            let mut viewer = viewer(Recorded::new(&recording), None, now);
            viewer.seat = seat;
            viewer.go_to(moment);
            assert_eq!(press(&mut viewer, &[], now), 39);
            assert_eq!(viewer.current.unwrap().played, Some(fortieth.placement));
        }
    }
}

#[test]
fn a_replay_keeps_the_recorded_time_at_any_speed_and_pauses() {
    let (recording, start) = (recording(2, "synchronized"), Instant::now());
    let mut viewer = viewer(Recorded::new(&recording), None, start);
    assert_eq!(press(&mut viewer, &[], start + ms(3000)), 3);
    press(&mut viewer, &[KeyCode::Up, KeyCode::Up], start + ms(3000));
    assert_eq!(press(&mut viewer, &[], start + ms(4000)), 7);
    press(&mut viewer, &[KeyCode::Char(' ')], start + ms(4000));
    assert_eq!(
        (press(&mut viewer, &[], start + ms(60_000)), viewer.advance(start + ms(60_000))),
        (7, None)
    );
}

#[test]
fn seeking_and_stepping_give_the_same_boards_as_playing_through() {
    for pace in ["synchronized", "free"] {
        let (recording, now) = (recording(3, pace), Instant::now());
        let decisions: Vec<_> =
            recording.decisions().filter(|decision| decision.seat == 1).collect();
        let mut viewer = viewer(Recorded::new(&recording), None, now);
        press(&mut viewer, &[KeyCode::Tab], now);
        for key in "9<3>>7<<0>5".chars().map(|c| {
            if c == '<' {
                KeyCode::Left
            } else if c == '>' {
                KeyCode::Right
            } else {
                KeyCode::Char(c)
            }
        }) {
            let before = press(&mut viewer, &[], now);
            let pieces = press(&mut viewer, &[key], now);
            let (current, decision) =
                (viewer.current.as_ref().unwrap(), &decisions[pieces as usize]);
            assert_eq!(
                (current.frame.table.games()[1].board, current.played),
                (decision.game.board, Some(decision.placement))
            );
            assert!(key != KeyCode::Right || pieces == before + 1);
        }
        press(&mut viewer, &[KeyCode::End], now);
        assert_eq!(viewer.current.as_ref().unwrap().frame.table.games(), recording.last());
    }
}

#[test]
fn d_goes_from_one_disagreement_to_the_next() {
    let (recording, now) = (recording(1, "synchronized"), Instant::now());
    let differs = |it: &stackbout_record::Decision| {
        Fahey.choose(&View::solo(&recording.header().rules, &it.game).unwrap()) != Ok(it.placement)
    };
    let expected: Vec<_> = recording
        .decisions()
        .skip(1)
        .filter(differs)
        .map(|it| it.game.tally.pieces)
        .take(5)
        .collect();
    let mut with_fahey = viewer(Recorded::new(&recording), Some("guru"), now);
    assert_eq!([(); 5].map(|()| search(&mut with_fahey, Fahey, now)), expected[..]);
    assert!(drawn(80, 24, |buffer| with_fahey.draw(buffer)).contains("guru differs"));

    let mut with_itself = viewer(Recorded::new(&recording), Some("guru"), now);
    assert_eq!(search(&mut with_itself, Weights::DELLACHERIE, now), 150);
    assert_eq!(with_itself.notice.as_deref(), Some("no more disagreements"));
}

#[test]
fn a_watcher_can_go_back_see_what_was_played_and_return_to_the_present() {
    let (recording, now) = (recording(2, "synchronized"), Instant::now());
    let (recorded, mut spectator) = (Recorded::new(&recording), viewer(Live::default(), None, now));
    let rules = recording.header().rules.settings().into();
    spectator.timeline.handle_reply(
        Reply::Start(Start { number: 4, seat: None, players: Vec::new(), rules, seed: 0 }),
        now,
    );
    let hear = |spectator: &mut Viewer<Live>, frames: std::ops::Range<usize>| {
        for table in frames.map(|index| recorded.frame(index).unwrap().table) {
            (0..2).for_each(|_| {
                spectator
                    .timeline
                    .handle_reply(Reply::Update(Update::new(4, Arc::clone(&table))), now)
            });
        }
    };
    hear(&mut spectator, 0..50);
    assert_eq!(
        (press(&mut spectator, &[], now), press(&mut spectator, &[KeyCode::Left], now)),
        (49, 48)
    );
    hear(&mut spectator, 50..100);
    assert_eq!(
        (press(&mut spectator, &[], now), press(&mut spectator, &[KeyCode::End], now)),
        (48, 99)
    );
    assert_eq!(spectator.playback, Playback::Following);
    for index in 0..99 {
        assert_eq!(spectator.timeline.played(index, 1), recorded.played(index, 1), "piece {index}");
    }
}

#[test]
fn any_window_is_safe_and_a_picture_keeps_names_as_text() {
    let (recording, now) = (recording(8, "synchronized"), Instant::now());
    let mut viewer = viewer(Recorded::new(&recording), Some("guru"), now);
    press(&mut viewer, &[KeyCode::Char('2')], now);
    for (width, height) in
        (0..130).step_by(3).flat_map(|width| (0..45).step_by(2).map(move |height| (width, height)))
    {
        drawn(width, height, |buffer| viewer.draw(buffer));
    }
    let start = ReplayStart { seat: 0, moment: Some(Moment::AfterRounds(30)) };
    let svg = picture(&recording, start, Some(Adviser::new(Name::lossy("<&"), Box::new(Fahey))));
    assert!(svg.contains(">&lt;&amp;</text>") && !svg.contains("><<"));
}

#[test]
fn a_spin_is_named_in_a_replay_in_its_picture_and_to_a_spectator() {
    let rules = rules(&[("preset", "league")]);
    let board = Board::from_rows(rules.size, &["#.........", "####..####", "###..#####"]).unwrap();
    let mut before = Game::on(board, [Piece::O, Piece::S, Piece::T]);
    (before.streak.back_to_back, before.counters.back_to_backs) = (true, 4);
    let is_spin = |it: &Placement| it.hold() && it.y() == 0 && it.spin() == Spin::Mini;
    let spin = before.placements(&rules).into_iter().find(is_spin).unwrap();
    let mut after = before.clone();
    after.place(&rules, spin).unwrap();

    let now = Instant::now();
    let mut spectator = viewer(Live::default(), None, now);
    let start = Start {
        number: 1,
        seat: None,
        players: Vec::new(),
        rules: rules.settings().into(),
        seed: 0,
    };
    spectator.timeline.handle_reply(Reply::Start(start), now);
    for game in [before.clone(), after] {
        spectator.timeline.handle_reply(Reply::Update(Update::new(1, table(&[game]))), now);
    }
    for (keys, chain) in [(&[][..], "B2B x5"), (&[KeyCode::Left], "B2B x4")] {
        press(&mut spectator, keys, now);
        let screen = drawn(80, 24, |buffer| spectator.draw(buffer));
        assert!(screen.contains("B2B S-spin double") && screen.contains(chain), "{screen}");
    }

    let mut transcript = Transcript::online(rules, Name::lossy("ada"), None);
    transcript.place(0, &before, spin, (ms(1), ms(1))).unwrap();
    let start = ReplayStart { seat: 0, moment: Some(Moment::Move(1)) };
    let svg = picture(&transcript.finish().unwrap(), start, None);
    assert!(svg.contains(">S-spin</text>"), "{svg}");
}
