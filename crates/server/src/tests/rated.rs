//! The hub's side of rated play, with each test acting as the ladder.

use stackbout_engine::Name;
use stackbout_protocol::Rated;

use super::*;
use crate::{Identity, LadderCommand, LadderEvent};

impl TestHub {
    fn with_ladder(settings: &str) -> Self {
        let mut test = Self::with(settings);
        test.hub.shared.config.ladder =
            Some(Arc::new(|_| unreachable!("the hub only asks for this")));
        test
    }

    fn obey(&mut self, command: LadderCommand) {
        self.hub.obey_ladder(self.now, command);
        self.collect();
    }

    fn queue(&mut self, account: &str, person: bool) -> ConnectionId {
        let conn = self.connect_from(Ipv4Addr::LOCALHOST.into());
        let mut options = JoinOptions::current();
        options.rated = true;
        self.say(
            conn,
            Request::JoinWith { join: Join { person, ..Join::default() }.into(), options },
        );
        self.obey(LadderCommand::Admit(conn, Identity::Account(Name::lossy(account))));
        conn
    }

    fn rated_duel(&mut self, has_person: bool) -> [ConnectionId; 2] {
        let players = [self.queue("ada", has_person), self.queue("bob", false)];
        self.obey(LadderCommand::Seat { pairing: 7, players: players.into() });
        players
    }

    fn store_result(&mut self) {
        self.obey(LadderCommand::Stored { pairing: 7, rated: Rated { id: 99, seats: Vec::new() } });
    }

    fn times_asked(&self, who: ConnectionId) -> usize {
        let is_join = |it: &&_| matches!(it, LadderEvent::Join { conn, .. } if *conn == who);
        self.for_ladder.iter().filter(is_join).count()
    }

    fn finished_recordings(&self) -> Vec<Recording> {
        let recording = |event: &LadderEvent| match event {
            LadderEvent::Finished { recording, .. } => Recording::from_bytes(recording).ok(),
            _ => None,
        };
        self.for_ladder.iter().filter_map(recording).collect()
    }
}

#[test]
fn nobody_hears_a_result_before_it_is_stored_and_then_only_a_bot_queues_by_itself() {
    let mut test = TestHub::with_ladder("");
    let [ada, bob] = test.rated_duel(true);
    let spectator =
        test.join(Join { room: Some("rated-7".into()), watch: true, ..Join::named("cy") });
    test.obey(LadderCommand::Admit(spectator, Identity::Guest));
    test.wait(3.0);
    test.place(ada);
    test.wait(60.0);
    assert_eq!(test.finished_recordings()[0].last()[0].finish.unwrap().place, 1);
    assert!(test.recordings.is_empty());
    assert!([ada, bob, spectator].iter().all(|conn| test.results(*conn).is_empty()));

    test.store_result();
    assert!(
        [ada, bob, spectator]
            .iter()
            .all(|it| test.results(*it)[0].rated.as_ref().unwrap().id == 99)
    );
    assert_eq!((test.times_asked(ada), test.times_asked(bob)), (1, 2));
    assert_eq!((test.hung_up.clone(), test.rooms().len()), (vec![spectator], 1));
    test.say(ada, Request::Ready { ready: true });
    assert_eq!(test.times_asked(ada), 2);
}

#[test]
fn leaving_is_a_loss_even_in_the_countdown_and_a_shutdown_is_nobodys() {
    let mut test = TestHub::with_ladder("");
    let [ada, bob] = test.rated_duel(true);
    test.say(ada, Request::Spectate);
    assert_eq!(test.errors(ada), ["not_allowed"]);
    test.say(ada, Request::Leave);
    test.store_result();
    assert_eq!(test.places(bob), [(2, Ending::Left), (1, Ending::Survived)]);

    let mut test = TestHub::with_ladder("");
    test.rated_duel(false);
    test.hub.shut_down("stopping");
    test.collect();
    assert!(test.finished_recordings().is_empty() && test.recordings.is_empty());
}

#[test]
fn an_account_gets_its_seat_back_without_a_token_and_a_stranger_gets_none() {
    let mut test = TestHub::with_ladder("");
    let [ada, _] = test.rated_duel(false);
    test.cut(ada);
    let stranger = test.join(Join { room: Some("rated-7".into()), ..Join::named("cy") });
    test.obey(LadderCommand::Admit(stranger, Identity::Guest));
    assert_eq!(test.errors(stranger), ["room_full"]);
    let back = test.queue("ada", false);
    assert_eq!((test.welcome(back).room.as_str(), test.turn(back).seat), ("rated-7", 0));
}

#[test]
fn a_seat_for_someone_who_has_gone_starts_no_match() {
    let mut test = TestHub::with_ladder("");
    let players = vec![test.queue("ada", false), test.queue("bob", false)];
    test.cut(players[1]);
    test.obey(LadderCommand::Seat { pairing: 7, players });
    assert!(matches!(test.for_ladder[..], [.., LadderEvent::Gone(_), LadderEvent::NotSeated(7)]));
    assert_eq!(test.rooms().len(), 1);
}

#[test]
fn what_follows_a_join_waits_for_the_ladders_answer() {
    let mut test = TestHub::with_ladder("players=1 countdown=0");
    let conn = test.person("typed");
    test.say(conn, Request::Ready { ready: true });
    assert!(test.heard[&conn].is_empty());
    test.obey(LadderCommand::Admit(conn, Identity::Account(Name::lossy("ada"))));
    assert_eq!((test.welcome(conn).name.as_str(), test.turns(conn).len()), ("ada", 1));
}
