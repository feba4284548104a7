use stackbout_engine::Ending::*;
use stackbout_protocol::Malformed;
use stackbout_record::Verified;

use super::*;

fn floating(turn: u64) -> Place {
    Place { turn, cells: vec![[0, 9], [1, 9], [2, 9], [3, 9]], hold: false, spin: None }
}

#[test]
fn a_match_runs_from_the_last_join_to_one_result_and_a_recording_that_verifies() {
    let mut club = Club::with("matches=1");
    let [bob] = club.bots(["bob"]);
    assert!(club.turns(bob).is_empty());
    let [ada] = club.bots(["ada"]);
    assert_eq!((club.turn(ada).seat, club.turn(bob).seat), (0, 1), "seats go by name");
    club.play_out(bob, &[ada]);
    assert_eq!(club.places(ada), [(1, Survived), (2, ToppedOut)]);
    assert_eq!(club.recording(1).verify(), Ok(Verified::Everything));
    assert_eq!(club.recording(1).last(), club.results(ada)[0].table.games());
    club.wait(1.0);
    assert!(club.hub.is_done() && club.recordings.len() == 1);
}

#[test]
fn mistakes_change_nothing_and_reach_only_their_sender() {
    let mut club = Club::with("");
    let [ada, bob] = club.bots(["ada", "bob"]);
    club.say(ada, floating(0));
    club.say(ada, Place { cells: Vec::new(), ..floating(0) });
    club.say(ada, Place { turn: 7, ..sound(&club.turn(ada)) });
    club.hub.received(club.now, ada, Err(Malformed::Bincode));
    club.place(ada);
    club.place(ada);
    club.place(bob);
    assert_eq!(club.errors(ada), ["illegal", "illegal", "wrong_turn", "malformed", "wrong_turn"]);
    assert_eq!(club.errors(bob), [""; 0]);
    assert_eq!((club.turn(ada).turn, club.recording(1).placements()), (1, 2));
}

#[test]
fn one_mistake_too_many_counts_as_a_time_out() {
    let mut club = Club::with("retries=2");
    let [ada, bob] = club.bots(["ada", "bob"]);
    (0..2).for_each(|_| club.say(ada, floating(0)));
    assert!(club.results(bob).is_empty());
    club.say(ada, floating(0));
    assert_eq!(club.places(bob), [(2, Illegal), (1, Survived)]);
}

#[test]
fn those_who_run_out_of_time_together_share_a_place() {
    let mut club = Club::with("players=3 matches=1");
    let [ada, bob, _] = club.bots(["ada", "bob", "cy"]);
    club.place(ada);
    club.wait(9.99);
    assert!(club.results(ada).is_empty());
    club.wait(0.01);
    assert_eq!(club.places(ada), [(1, Survived), (2, TimedOut), (2, TimedOut)]);
    assert_eq!(club.errors(bob), ["forfeit"]);
    assert_eq!(club.recording(1).verify(), Ok(Verified::Everything));
}

#[test]
fn a_time_out_can_drop_the_piece_instead() {
    let mut club = Club::with("on_timeout=drop turn_time=2");
    let [ada, bob] = club.bots(["ada", "bob"]);
    let late = sound(&club.turn(bob));
    club.place(ada);
    club.wait(2.0);
    club.say(bob, late);
    assert_eq!(club.errors(bob), ["timed_out", "wrong_turn"]);
    assert_eq!((club.turn(bob).turn, club.turn(bob).table.round()), (1, 1));
}

#[test]
fn a_bank_is_spent_only_while_thinking_and_gains_its_increment() {
    let mut club = Club::with("turn_time=0 bank=5 increment=1");
    let [ada, bob] = club.bots(["ada", "bob"]);
    club.place(ada);
    club.wait(3.0);
    club.place(bob);
    assert_eq!([ada, bob].map(|conn| club.turn(conn).time_left.unwrap().as_secs()), [6, 3]);
    club.wait(3.0);
    assert_eq!(club.places(ada), [(1, Survived), (2, TimedOut)]);
}

#[test]
fn in_free_pace_the_cap_slows_bots_but_not_people() {
    let mut club = Club::with("pace=free bot_speed=2 countdown=0");
    let ([bot], ada) = (club.bots(["bot"]), club.person("ada"));
    club.say(ada, Request::Ready { ready: true });
    for _ in 0..20 {
        [ada, bot].into_iter().for_each(|conn| club.place(conn));
        club.wait(0.1);
    }
    assert_eq!((club.turn(ada).turn, club.turn(bot).turn), (20, 4));
}

#[test]
fn turn_numbers_never_restart() {
    let mut club = Club::with("");
    let [ada, bob] = club.bots(["ada", "bob"]);
    club.play_out(bob, &[ada]);
    let last = club.turn(ada).turn;
    club.wait(0.1);
    let next = club.turn(ada);
    assert!(next.number == 2 && next.turn > last + 1);
    club.say(ada, Place { turn: last + 1, ..sound(&next) });
    assert_eq!(club.errors(ada), ["wrong_turn"]);
}

#[test]
fn a_pause_stops_the_clock_only_where_it_is_allowed() {
    for (pausable, errors) in [(true, &[][..]), (false, &["not_allowed", "forfeit"])] {
        let mut club = Club::with(&format!("players=1 countdown=0 pausable={pausable}"));
        let ada = club.person("ada");
        club.say(ada, Request::Ready { ready: true });
        club.wait(9.0);
        club.say(ada, Request::Pause { paused: true });
        club.wait(100.0);
        assert_eq!(club.errors(ada), errors);
        club.say(ada, Request::Pause { paused: false });
        club.wait(1.0);
        assert_eq!(club.places(ada), [(1, TimedOut)]);
    }
}

#[test]
fn a_shutdown_tells_everyone_and_closes_the_recording() {
    let mut club = Club::with("");
    let [ada, bob] = club.bots(["ada", "bob"]);
    [ada, bob].into_iter().for_each(|conn| club.place(conn));
    club.hub.shut_down("bye");
    club.collect();
    assert_eq!([club.errors(ada), club.errors(bob)], [["shutdown"]; 2]);
    assert_eq!(
        (club.recording(1).placements(), club.recording(1).verify()),
        (2, Ok(Verified::Everything))
    );
}

#[test]
fn a_pause_ends_by_itself_and_is_not_for_those_who_are_out() {
    let mut club = Club::with("players=3 countdown=0 pausable=on idle_time=30 retries=0");
    let (ada, [bob, cy]) = (club.person("ada"), club.bots(["bob", "cy"]));
    club.say(ada, Request::Ready { ready: true });
    for _ in 0..3 {
        club.say(ada, Request::Pause { paused: true });
        assert!(club.rooms()[0].paused);
        club.wait(10.0);
    }
    club.say(ada, floating(0));
    club.say(ada, Request::Pause { paused: true });
    [bob, cy].into_iter().for_each(|conn| club.place(conn));
    assert_eq!(
        (club.errors(ada), club.turn(bob).turn),
        (["illegal", "forfeit", "not_allowed"].map(String::from).into(), 1)
    );
}
