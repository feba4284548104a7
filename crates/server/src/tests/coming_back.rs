use stackbout_engine::Ending::*;

use super::*;

#[test]
fn a_token_regains_the_seat_and_the_open_turn_but_not_the_time() {
    let mut club = Club::with("");
    let [ada, bob] = club.bots(["ada", "bob"]);
    [ada, bob].into_iter().for_each(|conn| club.place(conn));
    club.cut(ada);
    club.wait(4.0);
    let back = club.come_back(ada);
    assert_eq!(
        (club.turn(back).turn, club.turn(back).time_left),
        (1, Some(Duration::from_secs(6)))
    );
    club.play_out(bob, &[back]);
    assert_eq!(club.places(back), [(1, Survived), (2, ToppedOut)]);
}

#[test]
fn a_wrong_token_or_the_same_name_gets_no_seat() {
    let mut club = Club::with("");
    let [ada, _] = club.bots(["ada", "bob"]);
    club.cut(ada);
    let token = club.welcome(ada).token;
    let thief = club.join(Join {
        token: Some(format!("{}x", &token[..token.len() - 1])),
        ..Join::named("ada")
    });
    club.say(thief, Join::named("ada"));
    assert_eq!(club.errors(thief), ["unknown_token", "room_full"]);
}

#[test]
fn a_token_takes_the_seat_from_a_connection_that_only_seems_alive() {
    let mut club = Club::with("");
    let [ada, bob] = club.bots(["ada", "bob"]);
    let back = club.come_back(ada);
    assert_eq!((club.errors(ada), &club.hung_up), (vec!["replaced".to_owned()], &vec![ada]));
    [back, bob].into_iter().for_each(|conn| club.place(conn));
    assert_eq!(club.turn(back).turn, 1);
}

#[test]
fn after_the_grace_period_the_seat_is_forfeit_even_without_a_clock() {
    let mut club = Club::with("turn_time=0 grace=5");
    let [ada, bob] = club.bots(["ada", "bob"]);
    club.cut(ada);
    club.wait(4.9);
    assert!(club.results(bob).is_empty());
    club.wait(0.1);
    assert_eq!(club.places(bob), [(2, Left), (1, Survived)]);
    let late = club.come_back(ada);
    assert_eq!(club.errors(late), ["unknown_token"]);
}

#[test]
fn a_winner_who_drops_just_after_winning_has_won_once_and_hears_it_again() {
    let mut club = Club::with("");
    let [ada, bob] = club.bots(["ada", "bob"]);
    club.play_out(bob, &[ada]);
    club.cut(ada);
    club.wait(5.0);
    assert_eq!(club.recordings.len(), 1, "no match starts without her");
    let back = club.come_back(ada);
    assert_eq!((club.results(back), club.results(bob).len()), (club.results(ada), 1));
}

#[test]
fn a_bot_that_exited_between_matches_does_not_keep_its_successor_out() {
    let mut club = Club::with("");
    let [ada, bob] = club.bots(["ada", "bob"]);
    club.play_out(bob, &[ada]);
    club.cut(ada);
    let [again] = club.bots(["ada"]);
    club.wait(0.1);
    assert_eq!((club.welcome(again).name.as_str(), club.turn(again).number), ("ada", 2));
}

/// Ada would come second of three. She goes, for good or for a while, before each turn in turn.
#[test]
fn whenever_and_however_one_goes_there_is_one_result_and_no_better_place() {
    let rules = Rules::default();
    for (step, way) in (0..60).flat_map(|step| ["leaves", "drops", "blinks"].map(|way| (step, way)))
    {
        let mut club = Club::with("players=3 matches=1 turn_time=0 grace=5");
        let [mut ada, bob, cy] = club.bots(["ada", "bob", "cy"]);
        let mut answered = HashMap::new();
        for now in 0..200 {
            if now == step {
                if way == "leaves" {
                    club.say(ada, Request::Leave)
                } else {
                    club.cut(ada)
                }
                club.wait(if way == "drops" { 5.0 } else { 1.0 });
                ada = if way == "blinks" { club.come_back(ada) } else { ada };
            }
            let (conn, careless_from) = [(ada, 6), (bob, 99), (cy, 0)][now % 3];
            let Some(turn) =
                club.turns(conn).pop().filter(|it| answered.insert(conn, it.turn) != Some(it.turn))
            else {
                continue;
            };
            let careless = Place::new(turn.turn, turn.view(&rules).unwrap().untouched());
            club.say(conn, if turn.turn >= careless_from { careless } else { sound(&turn) });
        }
        let (places, case) = (club.places(bob), format!("she {way} at step {step}"));
        assert_eq!(
            (club.results(bob).len(), club.recordings.len(), places[1].0),
            (1, 1, 1),
            "{case}"
        );
        assert!(places[0].0 >= 2, "{case}");
        if way == "blinks" {
            assert_eq!(
                (club.places(ada)[0], club.results(ada).len()),
                ((2, ToppedOut), 1),
                "{case}"
            );
        }
        assert_eq!(club.recording(1).last(), club.results(bob)[0].table.games(), "{case}");
    }
}

#[test]
fn a_winner_whose_seat_has_gone_to_a_newcomer_still_gets_the_result() {
    let mut club = Club::with("");
    let [ada, bob] = club.bots(["ada", "bob"]);
    club.cut(ada);
    club.say(bob, Request::Leave);
    club.bots(["cy", "dee"]);
    club.wait(1.0);
    let back = club.come_back(ada);
    assert_eq!((club.places(back), club.turns(back).len()), (vec![(1, Survived), (2, Left)], 0));
}
