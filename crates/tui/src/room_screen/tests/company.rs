//! The lobby, the chat, the room's menu, and leaving.

use stackbout_protocol::{Chat, Score};

use super::*;

impl Ada {
    fn hear_lobby(&mut self, change: impl FnOnce(&mut Lobby)) {
        let mut lobby = Lobby { chat: true, configurable: true, ..Lobby::default() };
        change(&mut lobby);
        self.hear(Reply::Lobby(Arc::new(lobby)));
    }

    fn hear_chat(&mut self, text: &str) {
        self.hear(Reply::Chat(Chat { name: Some("bob".to_owned()), text: text.to_owned() }));
    }

    fn types(&mut self, text: &str) -> Vec<Request> {
        let code = |c| if c == '\n' { KeyCode::Enter } else { KeyCode::Char(c) };
        text.chars().flat_map(|c| self.press(code(c))).collect()
    }
}

#[test]
fn after_a_series_is_conceded_the_one_who_stays_can_be_ready_again() {
    let mut ada = Ada::playing(2);
    ada.server.forfeit(&[(1, Ending::Left)]);
    let mut outcome = Outcome::new(1, None, table(ada.server.games()));
    outcome.series_over = false;
    ada.hear(Reply::Result(outcome));
    ada.change_room(|room| (room.playing, room.members[0].ready) = (false, true));
    ada.types("q");
    ada.shows("Leave, and lose the series?");
    ada.press(KeyCode::Esc);

    ada.hear(Refusal::new(Code::Conceded, "a player has left").into());
    ada.change_room(|room| room.members[0].ready = false);
    ada.shows("Press enter when you are ready");
    assert_eq!(ada.types("\n"), [Request::Ready { ready: true }]);
}

#[test]
fn leaving_a_match_takes_a_second_key_and_play_goes_on_meanwhile() {
    let mut ada = Ada::playing(2);
    assert_eq!(ada.types("qqq"), []);
    ada.shows("Leave, and lose this match?  y leave  esc stay");
    assert_eq!(ada.drop_piece(), 4);
    ada.types("y");
    assert!(!ada.screen.is_over());
    ada.types("qy");
    assert!(ada.screen.is_over());

    let mut ada = Ada::playing(2);
    ada.screen.options.ready_at_once = true;
    assert_eq!(ada.press(KeyCode::Esc), [Request::Pause { paused: true }]);
    ada.shows("Press y to leave, or esc to stay");
    assert_eq!(ada.press(KeyCode::Esc), [Request::Pause { paused: false }]);
    assert!(!ada.screen.is_over());
}

#[test]
fn letters_in_the_chat_are_not_keys_and_what_others_write_stays_text() {
    let mut ada = Ada::in_lobby(2, &[]);
    assert_eq!(ada.types("tx"), [], "a server of the first release has no chat");
    assert!(!ada.text().contains("chat"));
    ada.hear_lobby(|_| {});
    ada.types("tquit?");
    ada.shows("Say: quit?_");
    assert_eq!(ada.types("\n"), [Request::Chat { text: "quit?".to_owned() }]);
    ada.hear_chat(&format!("\u{1b}[2J\n{} ada: I give up", "x".repeat(60)));
    ada.shows("| bob: ?[2J xxx");
    ada.shows("|     ada: I give up");
}

#[test]
fn chat_waits_for_the_end_of_ones_own_game() {
    let mut ada = Ada::playing(2);
    ada.hear_lobby(|_| {});
    ada.hear_chat("boo");
    ada.types("t");
    assert!(!ada.text().contains("boo") && !ada.screen.wants_text());
    ada.win();
    ada.shows("bob: boo");
    ada.wait(6000);
    assert!(!ada.text().contains("boo"));
}

#[test]
fn a_full_lobby_fits_80_by_24_with_its_chat() {
    let mut ada = Ada::in_lobby(8, &[]);
    ada.screen.options.note = Some("Others join at attic:7878".to_owned());
    ada.hear_lobby(|lobby| {
        lobby.spectators = vec!["ivy".to_owned(); 32];
        lobby.scores = vec![Score { name: "hal".to_owned(), wins: 2, matches: 5 }];
    });
    for line in 1..=20 {
        ada.hear_chat(&format!("line {line}"));
    }
    for text in
        ["Room main", "won 2 of 5", "Spectating: ivy", "attic", "line 16", "line 20", "q quit"]
    {
        ada.shows(text);
    }
    for (width, height) in (0..90).step_by(7).flat_map(|width| (0..30).map(move |it| (width, it))) {
        drawn(width, height, |buffer| ada.screen.draw(buffer));
    }
}

#[test]
fn the_host_sends_only_what_was_changed_in_the_rooms_form() {
    let mut ada = Ada::in_lobby(2, &[("width", "6")]);
    ada.hear_lobby(|lobby| lobby.host = Some("bob".to_owned()));
    ada.types("m");
    ada.shows("Only the host, bob, can change the room");
    assert_eq!(ada.types("\n"), [Request::Spectate]);

    ada.hear_lobby(|lobby| lobby.host = Some("ada".to_owned()));
    ada.types("mj\njj");
    ada.shows("versus, turn-based");
    ada.press(KeyCode::Right);
    let settings = Settings::from_iter([("players", "3")]).into();
    assert_eq!(ada.types("\n"), [Request::Configure { settings, password: None }]);
}

#[test]
fn the_piece_is_reported_at_most_20_times_a_second_and_its_last_position_always() {
    let mut ada = Ada::playing(2);
    assert_eq!(ada.press(KeyCode::Left), [], "a server of the first release would count them");
    ada.hear_lobby(|_| {});
    let column = |requests: Vec<Request>| match &requests[..] {
        [Request::Falling { turn: 0, cells }] => cells[0][0],
        other => panic!("{other:?}"),
    };
    assert_eq!(column(ada.screen.take_requests()), 3);
    assert_eq!([ada.press(KeyCode::Left), ada.press(KeyCode::Left)], [[], []]);
    assert_eq!(ada.screen.next_change(), Some(ada.now + ms(50)));
    ada.wait(50);
    assert_eq!(column(ada.screen.take_requests()), 1);
}

#[test]
fn a_rated_room_has_no_menu_and_asks_before_a_loss_in_its_countdown() {
    let mut ada = Ada::in_lobby(2, &[]);
    ada.hear_lobby(|_| {});
    ada.change_room(|room| (room.name, room.starts_in_ms) = ("rated-7".to_owned(), Some(3000)));
    assert!(!ada.text().contains("room menu"));
    ada.types("q");
    ada.shows("Leave, and lose this match?");
}

#[test]
fn the_countdown_shows_the_keys_and_not_the_chat() {
    let mut ada = Ada::in_lobby(2, &[]);
    ada.hear_lobby(|_| {});
    ada.hear_chat("good luck");
    ada.change_room(|room| room.starts_in_ms = Some(3000));
    ada.shows("space drop");
    assert!(!ada.text().contains("good luck"));
}
