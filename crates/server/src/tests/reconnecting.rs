use stackbout_engine::Ending::*;

use super::*;

#[test]
fn a_token_regains_the_seat_and_the_open_turn_but_not_the_time() {
    let mut server = TestHub::with("");
    let [ada, bob] = server.bots(["ada", "bob"]);
    [ada, bob].into_iter().for_each(|conn| server.place(conn));
    server.cut(ada);
    server.wait(4.0);
    let back = server.come_back(ada);
    assert_eq!(
        (server.turn(back).turn, server.turn(back).time_left),
        (1, Some(Duration::from_secs(6)))
    );
    server.play_out(bob, &[back]);
    assert_eq!(server.places(back), [(1, Survived), (2, ToppedOut)]);
}

#[test]
fn a_wrong_token_or_the_same_name_gets_no_seat() {
    let mut server = TestHub::with("");
    let [ada, _] = server.bots(["ada", "bob"]);
    server.cut(ada);
    let token = server.welcome(ada).token;
    let thief = server.join(Join {
        token: Some(format!("{}x", &token[..token.len() - 1])),
        ..Join::named("ada")
    });
    server.say(thief, Join::named("ada"));
    assert_eq!(server.errors(thief), ["unknown_token", "room_full"]);
}

#[test]
fn a_token_takes_the_seat_from_a_connection_that_only_seems_alive() {
    let mut server = TestHub::with("");
    let [ada, bob] = server.bots(["ada", "bob"]);
    let back = server.come_back(ada);
    assert_eq!((server.errors(ada), &server.hung_up), (vec!["replaced".to_owned()], &vec![ada]));
    [back, bob].into_iter().for_each(|conn| server.place(conn));
    assert_eq!(server.turn(back).turn, 1);
}

#[test]
fn after_the_grace_period_the_seat_is_forfeit_even_without_a_clock() {
    let mut server = TestHub::with("turn_time=0 grace=5");
    let [ada, bob] = server.bots(["ada", "bob"]);
    server.cut(ada);
    server.wait(4.9);
    assert!(server.results(bob).is_empty());
    server.wait(0.1);
    assert_eq!(server.places(bob), [(2, Left), (1, Survived)]);
    let late = server.come_back(ada);
    assert_eq!(server.errors(late), ["unknown_token"]);
}

#[test]
fn a_winner_who_drops_just_after_winning_has_won_once_and_hears_it_again() {
    let mut server = TestHub::with("");
    let [ada, bob] = server.bots(["ada", "bob"]);
    server.play_out(bob, &[ada]);
    server.cut(ada);
    server.wait(5.0);
    assert_eq!(server.recordings.len(), 1, "no match starts without her");
    let back = server.come_back(ada);
    assert_eq!((server.results(back), server.results(bob).len()), (server.results(ada), 1));
}

#[test]
fn a_bot_that_exited_between_matches_does_not_keep_its_successor_out() {
    let mut server = TestHub::with("");
    let [ada, bob] = server.bots(["ada", "bob"]);
    server.play_out(bob, &[ada]);
    server.cut(ada);
    let [again] = server.bots(["ada"]);
    server.wait(0.1);
    assert_eq!((server.welcome(again).name.as_str(), server.turn(again).number), ("ada", 2));
}

/// Ada would come second of three. She goes, for good or for a while, before each turn in turn.
#[test]
fn whenever_and_however_one_goes_there_is_one_result_and_no_better_place() {
    let rules = Rules::default();
    for (step, way) in (0..60).flat_map(|step| ["leaves", "drops", "blinks"].map(|way| (step, way)))
    {
        let mut server = TestHub::with("players=3 matches=1 turn_time=0 grace=5");
        let [mut ada, bob, cy] = server.bots(["ada", "bob", "cy"]);
        let mut answered = HashMap::new();
        for now in 0..200 {
            if now == step {
                if way == "leaves" {
                    server.say(ada, Request::Leave)
                } else {
                    server.cut(ada)
                }
                server.wait(if way == "drops" { 5.0 } else { 1.0 });
                ada = if way == "blinks" { server.come_back(ada) } else { ada };
            }
            let (conn, careless_from) = [(ada, 6), (bob, 99), (cy, 0)][now % 3];
            let Some(turn) = server
                .turns(conn)
                .pop()
                .filter(|it| answered.insert(conn, it.turn) != Some(it.turn))
            else {
                continue;
            };
            let careless = Place::new(turn.turn, turn.view(&rules).unwrap().untouched());
            server.say(conn, if turn.turn >= careless_from { careless } else { sound(&turn) });
        }
        let (places, case) = (server.places(bob), format!("she {way} at step {step}"));
        assert_eq!(
            (server.results(bob).len(), server.recordings.len(), places[1].0),
            (1, 1, 1),
            "{case}"
        );
        assert!(places[0].0 >= 2, "{case}");
        if way == "blinks" {
            assert_eq!(
                (server.places(ada)[0], server.results(ada).len()),
                ((2, ToppedOut), 1),
                "{case}"
            );
        }
        assert_eq!(server.recording(1).last(), server.results(bob)[0].table.games(), "{case}");
    }
}

#[test]
fn a_winner_whose_seat_has_gone_to_a_newcomer_still_gets_the_result() {
    let mut server = TestHub::with("");
    let [ada, bob] = server.bots(["ada", "bob"]);
    server.cut(ada);
    server.say(bob, Request::Leave);
    server.bots(["cy", "dee"]);
    server.wait(1.0);
    let back = server.come_back(ada);
    assert_eq!(
        (server.places(back), server.turns(back).len()),
        (vec![(1, Survived), (2, Left)], 0)
    );
}
