use stackbout_engine::Ending::*;
use stackbout_protocol::Malformed;
use stackbout_record::Verified;

use super::*;

fn floating(turn: u64) -> Place {
    Place { turn, cells: vec![[0, 9], [1, 9], [2, 9], [3, 9]], hold: false, spin: None }
}

#[test]
fn a_match_runs_from_the_last_join_to_one_result_and_a_recording_that_verifies() {
    let mut server = TestHub::with("matches=1");
    let [bob] = server.bots(["bob"]);
    assert!(server.turns(bob).is_empty());
    let [ada] = server.bots(["ada"]);
    assert_eq!((server.turn(ada).seat, server.turn(bob).seat), (0, 1), "seats go by name");
    server.play_out(bob, &[ada]);
    assert_eq!(server.places(ada), [(1, Survived), (2, ToppedOut)]);
    assert_eq!(server.recording(1).verify(), Ok(Verified::Everything));
    assert_eq!(server.recording(1).last(), server.results(ada)[0].table.games());
    server.wait(1.0);
    assert!(server.hub.is_done() && server.recordings.len() == 1);
}

#[test]
fn mistakes_change_nothing_and_reach_only_their_sender() {
    let mut server = TestHub::with("");
    let [ada, bob] = server.bots(["ada", "bob"]);
    server.say(ada, floating(0));
    server.say(ada, Place { cells: Vec::new(), ..floating(0) });
    server.say(ada, Place { turn: 7, ..sound(&server.turn(ada)) });
    server.hub.received(server.now, ada, Err(Malformed::Bincode));
    server.place(ada);
    server.place(ada);
    server.place(bob);
    assert_eq!(server.errors(ada), ["illegal", "illegal", "wrong_turn", "malformed", "wrong_turn"]);
    assert_eq!(server.errors(bob), [""; 0]);
    assert_eq!((server.turn(ada).turn, server.recording(1).placements()), (1, 2));
}

#[test]
fn one_mistake_too_many_counts_as_a_time_out() {
    let mut server = TestHub::with("retries=2");
    let [ada, bob] = server.bots(["ada", "bob"]);
    (0..2).for_each(|_| server.say(ada, floating(0)));
    assert!(server.results(bob).is_empty());
    server.say(ada, floating(0));
    assert_eq!(server.places(bob), [(2, Illegal), (1, Survived)]);
}

#[test]
fn those_who_run_out_of_time_together_share_a_place() {
    let mut server = TestHub::with("players=3 matches=1");
    let [ada, bob, _] = server.bots(["ada", "bob", "cy"]);
    server.place(ada);
    server.wait(9.99);
    assert!(server.results(ada).is_empty());
    server.wait(0.01);
    assert_eq!(server.places(ada), [(1, Survived), (2, TimedOut), (2, TimedOut)]);
    assert_eq!(server.errors(bob), ["forfeit"]);
    assert_eq!(server.recording(1).verify(), Ok(Verified::Everything));
}

#[test]
fn a_time_out_can_drop_the_piece_instead() {
    let mut server = TestHub::with("on_timeout=drop turn_time=2");
    let [ada, bob] = server.bots(["ada", "bob"]);
    let late = sound(&server.turn(bob));
    server.place(ada);
    server.wait(2.0);
    server.say(bob, late);
    assert_eq!(server.errors(bob), ["timed_out", "wrong_turn"]);
    assert_eq!((server.turn(bob).turn, server.turn(bob).table.round()), (1, 1));
}

#[test]
fn a_bank_is_spent_only_while_thinking_and_gains_its_increment() {
    let mut server = TestHub::with("turn_time=0 bank=5 increment=1");
    let [ada, bob] = server.bots(["ada", "bob"]);
    server.place(ada);
    server.wait(3.0);
    server.place(bob);
    assert_eq!([ada, bob].map(|conn| server.turn(conn).time_left.unwrap().as_secs()), [6, 3]);
    server.wait(3.0);
    assert_eq!(server.places(ada), [(1, Survived), (2, TimedOut)]);
}

#[test]
fn in_free_pace_the_cap_slows_bots_but_not_people() {
    let mut server = TestHub::with("pace=free bot_speed=2 countdown=0");
    let ([bot], ada) = (server.bots(["bot"]), server.person("ada"));
    server.say(ada, Request::Ready { ready: true });
    for _ in 0..20 {
        [ada, bot].into_iter().for_each(|conn| server.place(conn));
        server.wait(0.1);
    }
    assert_eq!((server.turn(ada).turn, server.turn(bot).turn), (20, 4));
}

#[test]
fn turn_numbers_never_restart() {
    let mut server = TestHub::with("");
    let [ada, bob] = server.bots(["ada", "bob"]);
    server.play_out(bob, &[ada]);
    let last = server.turn(ada).turn;
    server.wait(0.1);
    let next = server.turn(ada);
    assert!(next.number == 2 && next.turn > last + 1);
    server.say(ada, Place { turn: last + 1, ..sound(&next) });
    assert_eq!(server.errors(ada), ["wrong_turn"]);
}

#[test]
fn a_pause_stops_the_clock_only_where_it_is_allowed() {
    for (pausable, errors) in [(true, &[][..]), (false, &["not_allowed", "forfeit"])] {
        let mut server = TestHub::with(&format!("players=1 countdown=0 pausable={pausable}"));
        let ada = server.person("ada");
        server.say(ada, Request::Ready { ready: true });
        server.wait(9.0);
        server.say(ada, Request::Pause { paused: true });
        server.wait(100.0);
        assert_eq!(server.errors(ada), errors);
        server.say(ada, Request::Pause { paused: false });
        server.wait(1.0);
        assert_eq!(server.places(ada), [(1, TimedOut)]);
    }
}

#[test]
fn a_shutdown_tells_everyone_and_closes_the_recording() {
    let mut server = TestHub::with("");
    let [ada, bob] = server.bots(["ada", "bob"]);
    [ada, bob].into_iter().for_each(|conn| server.place(conn));
    server.hub.shut_down("bye");
    server.collect();
    assert_eq!([server.errors(ada), server.errors(bob)], [["shutdown"]; 2]);
    assert_eq!(
        (server.recording(1).placements(), server.recording(1).verify()),
        (2, Ok(Verified::Everything))
    );
}

#[test]
fn a_pause_ends_by_itself_and_is_not_for_those_who_are_out() {
    let mut server = TestHub::with("players=3 countdown=0 pausable=on idle_time=30 retries=0");
    let (ada, [bob, cy]) = (server.person("ada"), server.bots(["bob", "cy"]));
    server.say(ada, Request::Ready { ready: true });
    for _ in 0..3 {
        server.say(ada, Request::Pause { paused: true });
        assert!(server.rooms()[0].paused);
        server.wait(10.0);
    }
    server.say(ada, floating(0));
    server.say(ada, Request::Pause { paused: true });
    [bob, cy].into_iter().for_each(|conn| server.place(conn));
    assert_eq!(
        (server.errors(ada), server.turn(bob).turn),
        (["illegal", "forfeit", "not_allowed"].map(String::from).into(), 1)
    );
}
