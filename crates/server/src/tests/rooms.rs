use stackbout_engine::Ending::*;

use super::*;

const READY: Request = Request::Ready { ready: true };

fn enter(room: &str, name: &str) -> Join {
    Join { room: Some(room.to_owned()), ..Join::named(name) }
}

fn create(room: &str, name: &str, settings: &str) -> Join {
    Join { create: Some(pairs(settings).into()), ..enter(room, name) }
}

fn seated(room: &RoomInfo) -> Vec<&str> {
    room.members.iter().map(|member| member.name.as_str()).collect()
}

#[test]
fn a_created_room_has_its_own_rules_and_password_and_goes_with_its_last_member() {
    let mut club = Club::with("");
    let password = Some("pw".to_owned());
    let ada =
        club.join(Join { password: password.clone(), ..create("den", "ada", "width=6 players=2") });
    let listed = club.rooms().remove(1);
    assert_eq!(
        (listed.locked, listed.rules.get("width"), seated(&listed)),
        (true, Some("6"), vec!["ada"])
    );

    let bob = club.join(enter("DEN", "bob"));
    club.say(bob, Join { watch: true, password: Some("guess".to_owned()), ..enter("den", "bob") });
    club.say(bob, enter("dem", "bob"));
    club.say(bob, create("den", "bob", ""));
    club.say(bob, create("new", "bob", "widht=6"));
    club.say(bob, create("new", "bob", "fill=exec:sh"));
    club.say(bob, Join { password, ..enter("den", "bob") });
    let refusals = [
        "wrong_password",
        "wrong_password",
        "no_such_room",
        "room_exists",
        "bad_settings",
        "bad_settings",
    ];
    assert_eq!(club.errors(bob), refusals);
    assert_eq!(club.turn(bob).table.games()[0].board.width(), 6);

    [ada, bob].into_iter().for_each(|conn| club.say(conn, Request::Leave));
    assert_eq!(club.rooms().len(), 1);
}

#[test]
fn a_ninth_is_told_so_and_may_watch_from_the_middle_of_the_match() {
    let mut club = Club::with("players=8");
    let eight = club.bots(["a", "b", "c", "d", "e", "f", "g", "h"]);
    eight.into_iter().for_each(|conn| club.place(conn));
    let [ninth] = club.bots(["i"]);
    assert_eq!(club.errors(ninth), ["room_full"]);
    club.say(ninth, Join { watch: true, ..Join::named("i") });
    let rounds = |club: &Club| {
        club.all(ninth, |it| if let Reply::Update(it) = it { Some(it.table.round()) } else { None })
    };
    assert_eq!(rounds(&club), [1]);
    for _ in 0..10 {
        eight.into_iter().for_each(|conn| club.place(conn));
    }
    club.wait(0.1);
    assert_eq!(rounds(&club), [1, 11], "updates are merged");
    assert!(club.turns(ninth).is_empty());
}

#[test]
fn quick_joins_fill_one_room_after_another_and_pass_over_created_ones() {
    let mut club = Club::with("");
    club.join(create("den", "ada", ""));
    for name in ["b", "c", "d", "e", "f"] {
        club.join(Join { quick: true, ..Join::named(name) });
    }
    let rooms = club.rooms();
    assert_eq!(
        rooms.iter().map(seated).collect::<Vec<_>>(),
        [&["b", "c"][..], &["ada"], &["d", "e"], &["f"]]
    );
}

#[test]
fn people_say_when_they_are_ready_and_a_countdown_follows() {
    let mut club = Club::with("");
    let ([bot], ada) = (club.bots(["bot"]), club.person("ada"));
    club.wait(30.0);
    club.say(ada, READY);
    assert_eq!(club.rooms()[0].starts_in_ms, Some(3000));
    club.wait(2.0);
    club.say(ada, Request::Ready { ready: false });
    club.say(ada, READY);
    club.wait(2.9);
    assert!(club.turns(bot).is_empty(), "the countdown began again");
    club.wait(0.1);
    assert_eq!(club.turns(bot).len(), 1);
}

#[test]
fn a_series_runs_to_its_wins_and_a_rematch_needs_asking() {
    let mut club = Club::with("first_to=2");
    let ([bot], ada) = (club.bots(["bot"]), club.person("ada"));
    club.say(ada, READY);
    for (loser, winner) in [(ada, bot), (bot, ada), (bot, ada)] {
        club.wait(3.0);
        club.play_out(loser, &[winner]);
    }
    club.wait(60.0);
    let series: Vec<_> =
        club.results(ada).into_iter().map(|it| (it.wins, it.series_over)).collect();
    assert_eq!(series, [(vec![0, 1], false), (vec![1, 1], false), (vec![2, 1], true)]);
    assert_eq!(club.turn(ada).number, 3);
    club.say(ada, READY);
    club.wait(3.0);
    club.play_out(bot, &[ada]);
    assert_eq!(club.results(ada)[3].wins, [1, 0]);
}

#[test]
fn someone_who_keeps_a_full_room_waiting_loses_the_seat() {
    let mut club = Club::with("idle_time=20");
    let ada = club.person("ada");
    club.wait(100.0);
    let [bob] = club.bots(["bob"]);
    for _ in 0..10 {
        club.say(ada, READY);
        club.wait(1.5);
        club.say(ada, Request::Ready { ready: false });
        club.wait(0.5);
    }
    assert_eq!(club.errors(ada), ["idle"]);
    club.bots(["cy"]);
    assert_eq!(club.turns(bob).len(), 1);
}

#[test]
fn only_a_host_fills_or_begins() {
    let mut club = Club::with("");
    let [main] = club.bots(["main"]);
    let (ada, bob) = (club.join(create("den", "ada", "players=4")), club.join(enter("den", "bob")));
    for conn in [main, bob] {
        club.say(conn, Request::Begin);
        club.say(conn, Request::Fill { bot: "bcts".to_owned() });
        assert_eq!(club.errors(conn), ["not_allowed"; 2]);
    }
    club.say(ada, Request::Begin);
    assert_eq!(club.turn(bob).table.games().len(), 2);
}

#[test]
fn invited_bots_join_by_token_and_go_when_the_guests_do() {
    let mut club = Club::with("");
    let ada = club.join(create("den", "ada", "players=3"));
    club.say(ada, Request::Fill { bot: "/etc/model".to_owned() });
    club.say(ada, Request::Fill { bot: "BCTS".to_owned() });
    let house: Vec<_> = club.summoned.clone().into_iter().map(|join| club.join(join)).collect();
    assert_eq!(club.errors(ada), ["bad_settings"]);
    assert_eq!(seated(&club.rooms()[1]), ["ada", "bcts", "bcts-2"]);
    assert_eq!(club.turns(ada).len(), 1);
    club.say(ada, Request::Leave);
    assert!(house.iter().all(|conn| club.hung_up.contains(conn)));
    assert_eq!(club.rooms().len(), 1);
}

#[test]
fn a_stand_in_comes_after_a_wait_and_gives_way_after_its_match() {
    let mut club = Club::with("fill=bcts fill_after=5");
    let [ada] = club.bots(["ada"]);
    club.wait(4.9);
    assert!(club.summoned.is_empty());
    club.wait(0.1);
    let stand_in = club.join(club.summoned[0].clone());
    let [bob] = club.bots(["bob"]);
    club.play_out(ada, &[stand_in]);
    assert_eq!(club.places(ada), [(2, ToppedOut), (1, Survived)]);
    assert!(club.results(bob).is_empty(), "a waiting bot hears of no match but its own");
    club.wait(0.1);
    assert_eq!((club.turn(bob).number, seated(&club.rooms()[0])), (2, vec!["ada", "bob"]));
}

#[test]
fn a_bot_that_has_had_its_matches_is_not_seated_again() {
    let mut club = Club::with("");
    let (ada, [bob]) =
        (club.join(Join { matches: Some(1), ..Join::named("ada") }), club.bots(["bob"]));
    club.play_out(bob, &[ada]);
    club.wait(60.0);
    assert_eq!((club.recordings.len(), seated(&club.rooms()[0])), (1, vec!["bob"]));
}

#[test]
fn people_who_have_walked_away_give_way_to_newcomers() {
    let mut club = Club::with("idle_time=20");
    let [ada, _] = ["ada", "bob"].map(|name| club.person(name));
    let [early] = club.bots(["early"]);
    club.wait(20.0);
    let [cy, _] = club.bots(["cy", "dee"]);
    assert_eq!(
        (&*club.errors(early)[0], &*club.errors(ada)[0], club.turns(cy).len()),
        ("room_full", "idle", 1)
    );
}

#[test]
fn a_hung_bot_spoils_two_matches_and_no_more() {
    let mut club = Club::with("");
    let [ada, hung] = club.bots(["ada", "hung"]);
    for _ in 0..2 {
        club.place(ada);
        club.wait(10.1);
    }
    club.wait(60.0);
    assert_eq!(
        (club.results(ada).len(), club.errors(hung)),
        (2, ["forfeit", "forfeit", "idle"].map(String::from).into())
    );
    assert_eq!(seated(&club.rooms()[0]), ["ada"]);
}

#[test]
fn leaving_between_matches_concedes_the_series() {
    let mut club = Club::with("first_to=3");
    let [ada, bob] = club.bots(["ada", "bob"]);
    club.play_out(bob, &[ada]);
    club.say(bob, Request::Leave);
    assert_eq!(club.errors(ada), ["conceded"]);
}
