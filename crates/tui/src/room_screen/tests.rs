use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use stackbout_client::Incoming;
use stackbout_engine::{Ending, Match, SeatCount, Settings};
use stackbout_protocol::{
    Code, NewRating, Rated, Refusal, Reply, Start, Table, Turn, Update, Welcome,
};

use super::*;
use crate::testing::{NAMES, drawn, ms, placement, preferences, rules, table};

const SPACE: KeyCode = KeyCode::Char(' ');

/// Ada's screen, in ASCII without colours, with the server's part played by hand.
struct Ada {
    screen: RoomScreen,
    server: Match,
    room: RoomInfo,
    now: Instant,
}

impl Ada {
    fn in_lobby(seats: usize, settings: &[(&str, &str)]) -> Self {
        let (preferences, now) =
            (preferences(&[("ascii", "on"), ("colours", "none")]), Instant::now());
        let server = Match::new(rules(settings), SeatCount::new(seats).unwrap(), 1);
        let member = |name: &&str| Member {
            name: name.to_string(),
            person: true,
            house: false,
            host: false,
            ready: false,
            away: false,
            wins: 0,
        };
        let room = RoomInfo {
            name: "main".to_owned(),
            seats: seats as u32,
            locked: false,
            members: NAMES[..seats].iter().map(member).collect(),
            watchers: 0,
            playing: false,
            paused: false,
            starts_in_ms: None,
            rules: server.rules().settings().into(),
            settings: Settings::from_iter([("pausable", "true")]).into(),
        };
        let screen = RoomScreen::new("ada", &preferences, Theme::new(&preferences, |_| None), now);
        let mut ada = Self { screen, server, room, now };
        ada.change_room(|_| {});
        ada
    }

    fn playing(seats: usize) -> Self {
        let mut ada = Self::in_lobby(seats, &[("pieces", "O")]);
        ada.start();
        ada
    }

    fn start(&mut self) {
        let players = self.room.members.iter().map(|member| member.name.clone()).collect();
        let rules = self.room.rules.clone();
        self.hear(Reply::Start(Start { number: 1, seat: Some(0), players, rules, seed: 0 }));
        self.hear(Reply::Turn(Turn::new(1, 0, 0, None, table(self.server.games()))));
        self.change_room(|room| room.playing = true);
    }

    fn win(&mut self) {
        let others: Vec<_> = (1..self.room.members.len()).map(|it| (it, Ending::Left)).collect();
        self.server.forfeit(&others);
        self.hear(Reply::Result(Outcome::new(1, None, table(self.server.games()))));
    }

    fn shut_down(&mut self) {
        self.screen.handle_news(Err(Refusal::new(Code::Shutdown, "closing").into()), self.now);
    }

    fn hear(&mut self, reply: Reply) {
        self.screen.handle_news(Ok(Incoming::Reply(reply)), self.now);
    }

    fn change_room(&mut self, change: impl FnOnce(&mut RoomInfo)) {
        change(&mut self.room);
        self.hear(Reply::Room(Arc::new(self.room.clone())));
    }

    fn key(&mut self, code: KeyCode, kind: KeyEventKind) {
        let event = Event::Key(KeyEvent::new_with_kind(code, KeyModifiers::NONE, kind));
        self.screen.handle_event(&event, self.now);
    }

    /// Presses a key, and returns what has been sent.
    fn press(&mut self, code: KeyCode) -> Vec<Request> {
        self.key(code, KeyEventKind::Press);
        self.screen.take_requests()
    }

    /// Drops the piece, and returns its leftmost column.
    fn drop_piece(&mut self) -> usize {
        match &self.press(SPACE)[..] {
            [Request::Place(place)] => placement(place).x(),
            other => panic!("{other:?}"),
        }
    }

    fn wait(&mut self, millis: u64) {
        self.now += ms(millis);
        self.screen.advance(self.now);
    }

    fn text(&self) -> String {
        drawn(80, 24, |buffer| self.screen.draw(buffer))
    }

    #[track_caller]
    fn shows(&self, text: &str) {
        assert!(self.text().contains(text), "no {text:?} in\n{}", self.text());
    }
}

#[test]
fn the_lobby_sleeps_until_the_countdown() {
    let mut ada = Ada::in_lobby(2, &[]);
    ada.shows("Press enter when you are ready");
    assert_eq!(ada.screen.next_change(), None);
    assert_eq!(ada.press(KeyCode::Enter), [Request::Ready { ready: true }]);
    ada.change_room(|room| room.members[0].ready = true);
    ada.shows("Waiting for bob");
    ada.change_room(|room| room.starts_in_ms = Some(2500));
    assert_eq!(ada.screen.next_change(), Some(ada.now + ms(500)));
    ada.wait(500);
    ada.shows("|      2      |");
}

#[test]
fn only_a_host_with_empty_seats_may_fill_them() {
    let mut ada = Ada::in_lobby(2, &[]);
    ada.change_room(|room| room.seats = 3);
    assert_eq!(ada.press(KeyCode::Char('f')), []);
    ada.change_room(|room| room.members[0].host = true);
    ada.shows("f fill with bots  b begin now");
    assert_eq!(ada.press(KeyCode::Char('f'))[0], Request::Fill { bot: "dellacherie".to_owned() });
}

#[test]
fn a_key_that_is_held_when_focus_goes_is_released() {
    for (loses_focus, column) in [(false, 0), (true, 3)] {
        let mut ada = Ada::playing(1);
        ada.key(KeyCode::Enter, KeyEventKind::Release);
        ada.press(KeyCode::Left);
        if loses_focus {
            ada.screen.handle_event(&Event::FocusLost, ada.now);
        }
        ada.wait(1000);
        assert_eq!(ada.drop_piece(), column);
    }
}

#[test]
fn no_key_sticks_where_releases_never_come() {
    let mut ada = Ada::playing(1);
    ada.press(KeyCode::Left);
    ada.wait(1000);
    assert_eq!(ada.drop_piece(), 3);
}

#[test]
fn an_old_update_does_not_rewind_the_own_board_and_names_who_is_slow() {
    let mut ada = Ada::playing(2);
    ada.drop_piece();
    let thinking = |(seat, game): (&stackbout_protocol::Seat, &stackbout_engine::Game)| {
        let mut seat = seat.clone();
        seat.thinking = true;
        (seat, game.clone())
    };
    let old: Table = table(ada.server.games()).iter().map(thinking).collect();
    ada.hear(Reply::Update(Update::new(1, Arc::new(old))));
    ada.shows("| . . . .O O  . . . .|");
    assert!(!ada.text().contains("waiting"));
    assert_eq!(ada.screen.next_change(), Some(ada.now + ms(300)));
    ada.wait(300);
    ada.shows("waiting for");
    ada.shows("thinking");
}

#[test]
fn a_pause_stops_the_piece_and_the_clock() {
    let mut ada = Ada::playing(1);
    ada.wait(2500);
    let before = ada.text();
    assert_eq!(ada.press(KeyCode::Char('p')), [Request::Pause { paused: true }]);
    assert_eq!(ada.screen.next_change(), None);
    ada.change_room(|room| room.paused = true);
    ada.wait(60_000);
    ada.shows("Paused");
    assert_eq!(ada.press(KeyCode::Char('p')), [Request::Pause { paused: false }]);
    ada.change_room(|room| room.paused = false);
    assert_eq!(ada.text(), before);
}

#[test]
fn a_window_too_small_for_the_match_pauses_it() {
    let mut ada = Ada::playing(2);
    ada.screen.handle_event(&Event::Resize(80, 24), ada.now);
    assert_eq!(ada.screen.take_requests(), []);
    ada.screen.handle_event(&Event::Resize(30, 10), ada.now);
    assert_eq!(ada.screen.take_requests(), [Request::Pause { paused: true }]);
}

#[test]
fn after_a_lost_connection_the_open_turn_is_played_again() {
    let mut ada = Ada::playing(2);
    ada.drop_piece();
    ada.screen.handle_news(Ok(Incoming::Reconnecting), ada.now);
    ada.shows("Connection lost");
    assert_eq!(ada.press(SPACE), []);
    let (name, room, token) = ("ada".to_owned(), "main".to_owned(), String::new());
    ada.hear(Reply::Welcome(Welcome { version: 1, name, room, token, grace_ms: 0 }));
    ada.start();
    ada.press(KeyCode::Right);
    assert_eq!(ada.drop_piece(), 5);
}

#[test]
fn a_result_outlasts_the_server_and_a_late_drop() {
    let mut ada = Ada::playing(2);
    ada.win();
    ada.shows("Press enter to play again");
    ada.shut_down();
    ada.press(SPACE);
    ada.shows("You win");
    ada.shows("Closed: closing");
    assert!(!ada.screen.is_over() && !ada.screen.expects_news());
    ada.press(KeyCode::Char('k'));
    assert!(ada.screen.is_over());
    let summary = ada.screen.finish();
    assert_eq!((summary.outcomes.len(), summary.error.is_none()), (1, true));
}

#[test]
fn a_shutdown_in_mid_match_is_an_error() {
    let mut ada = Ada::playing(2);
    ada.shut_down();
    assert_eq!(ada.screen.finish().error.unwrap().to_string(), "the server says: closing");
}

#[test]
fn what_the_server_says_stays_text() {
    let mut ada = Ada::in_lobby(2, &[]);
    ada.change_room(|room| room.members[1].name = "b\u{1b}[2Jö".to_owned());
    ada.hear(Refusal::new(Code::NotAllowed, "no\u{7}\n").into());
    ada.shows("b?[2J?");
    ada.shows("no??  enter ready");
    ada.wait(4000);
    assert!(!ada.text().contains("no??"));
}

#[test]
fn every_stage_can_be_drawn_in_any_window() {
    let odd = [
        [("width", "4"), ("height", "1"), ("previews", "32"), ("hold", "on")],
        [("width", "16"), ("height", "40"), ("previews", "0"), ("hold", "off")],
    ];
    for (seats, settings) in (1..=8).flat_map(|seats| odd.map(|it| (seats, it))) {
        let mut ada = Ada::in_lobby(seats, &settings);
        let stages: [fn(&mut Ada); 4] =
            [|_| {}, |it| it.change_room(|room| room.starts_in_ms = Some(1)), Ada::start, Ada::win];
        for stage in stages {
            stage(&mut ada);
            for width in [0, 1, 2, 5, 20, 39, 40, 41, 63, 80, 131] {
                for height in [0, 1, 2, 4, 14, 15, 16, 24, 47] {
                    let screen = drawn(width, height, |buffer| ada.screen.draw(buffer));
                    assert!(screen.is_ascii(), "{screen}");
                    assert!(width < 20 || height < 1 || screen.contains("q quit"), "{screen}");
                }
            }
        }
    }
}

#[test]
fn a_sprint_shows_its_gap_to_the_best_and_its_result_says_by_how_much_it_beat_it() {
    let run = |millis| {
        let mut splits = stackbout_input::Splits::default();
        splits.note(2, ms(millis));
        let achieved = Achieved::Time(ms(millis));
        Run { mode: crate::modes::Mode::Sprint, day: None, achieved, splits, started: None }
    };
    let settings = [("pieces", "O"), ("width", "4"), ("max_lines", "2"), ("pace", "free")];
    let mut ada = Ada::in_lobby(1, &settings);
    ada.screen.options.to_beat =
        Some(BestToBeat::new(run(0).mode, Default::default(), &[run(3000)]));
    ada.start();
    for key in [KeyCode::Left, KeyCode::Right] {
        ada.wait(750);
        ada.press(key);
        let [Request::Place(place)] = &ada.press(SPACE)[..] else { panic!() };
        ada.server.place(0, placement(place)).unwrap();
    }
    ada.shows("2  0:01.5");
    ada.shows("-1.50");
    ada.hear(Reply::Result(Outcome::new(1, None, table(ada.server.games()))));
    ada.screen.handle_run(run(1519));
    ada.shows(" 0:01.51 ");
    ada.shows("A new personal best, by 1.49 s");
    ada.screen.handle_run(run(63_200));
    ada.shows("60.20 s behind your best of 0:03.00");
}

#[test]
fn the_restart_key_ends_only_a_room_of_ones_own() {
    for restartable in [false, true] {
        let mut ada = Ada::playing(2);
        ada.screen.options.restartable = restartable;
        assert_eq!(ada.text().contains("r restart"), restartable);
        ada.press(KeyCode::Char('r'));
        assert_eq!(ada.screen.finish().restart, restartable.then_some(Restart::AtOnce));
    }
}

#[test]
fn a_result_names_the_winner_of_a_series_and_the_new_rating_in_words() {
    let mut ada = Ada::playing(2);
    ada.change_room(|room| room.settings = Settings::from_iter([("first_to", "2")]).into());
    ada.server.forfeit(&[(1, Ending::Left)]);
    let mut outcome = Outcome::new(1, None, table(ada.server.games()));
    let seats = vec![NewRating { rating: 1662, deviation: 290, provisional: true, change: 162 }];
    outcome.rated = Some(Rated { id: 1, seats }.into());
    ada.hear(Reply::Result(outcome));
    ada.shows("You win the series");
    ada.shows("Your rating is now 1662 (+162), still provisional");
}

mod company;
