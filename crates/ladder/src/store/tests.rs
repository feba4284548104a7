use std::fs;
use std::net::Ipv4Addr;
use std::time::Duration;

use stackbout_engine::{Match, Name, Preset, Rules, SeatCount};
use stackbout_record::{Header, Origin, Recorder, Recording};
use tempfile::TempDir;

use super::*;
use crate::Key;

const WEIGHTS: &str = "[weights]\nholes = -4\nlanding_height = -1\n";

pub(crate) fn ladder_with(settings: LadderSettings) -> (TempDir, Store) {
    let dir = tempfile::tempdir().unwrap();
    let store = Store::create(&dir.path().join("club"), settings).unwrap();
    (dir, store)
}

fn ladder() -> (TempDir, Store) {
    ladder_with(LadderSettings::default())
}

fn people<const N: usize>(store: &Store, names: [&str; N]) -> [(Account, Key); N] {
    names.map(|name| store.add(name, Kind::Person, None).unwrap())
}

/// A real match, in which the first seat places low and the second lets its pieces drop.
pub(crate) fn duel(rules: Rules, seats: [&Account; 2]) -> MatchResult {
    let player =
        |it: &Account| stackbout_record::Player { name: Name::lossy(&it.name), person: true };
    let header =
        Header { rules, players: seats.map(player).into(), started: None, origin: Origin::Played };
    let mut playing = Match::new(rules, SeatCount::DUEL, 1);
    let mut recorder = Recorder::new(&header, &playing);
    while let Some(view) = playing.view(0).or(playing.view(1)) {
        let lowest = view.placements().into_iter().min_by_key(|it| it.top()).unwrap();
        let (seat, dropped) = (view.seat(), view.untouched());
        playing.place(seat, if seat == 0 { lowest } else { dropped }).unwrap();
        recorder.step(&playing, Duration::from_secs(9), |_| Duration::from_millis(500));
    }
    let placing = |(it, game): (&&Account, _)| Placing::new(it.id, it.version, game);
    let placings = seats.iter().zip(playing.games()).map(placing).collect();
    MatchResult::new(rules, placings, Some(recorder.close(1))).unwrap()
}

fn play(store: &Store, winner: &Account, loser: &Account) -> MatchInfo {
    store.record(&[duel(Rules::default(), [winner, loser])]).unwrap().remove(0)
}

fn table(store: &Store) -> Vec<String> {
    let standings = store.standings(None, 0, 100).unwrap().standings;
    let line = |it: &Standing| format!("{} {:.0} {}/{}", it.name, it.rating, it.wins, it.games);
    standings.iter().map(line).collect()
}

fn holds(store: &Store, text: &str) -> bool {
    let files =
        fs::read_dir(store.dir()).unwrap().filter_map(|it| fs::read(it.unwrap().path()).ok());
    files.into_iter().any(|bytes| bytes.windows(text.len()).any(|it| it == text.as_bytes()))
}

#[test]
fn a_key_opens_its_account_until_it_is_replaced_and_is_never_stored() {
    let (_dir, store) = ladder();
    let [(ada, key)] = people(&store, ["ada"]);
    assert_eq!(store.authenticate(&format!(" {}\n", key.expose())), Ok(ada.clone()));
    let link = store.login_link(ada.id).unwrap();
    assert_eq!(store.session(link.expose()), Ok(None));
    let session = store.redeem_link(link.expose()).unwrap();
    assert!(store.redeem_link(link.expose()).is_err());
    assert_eq!(store.session(session.expose()), Ok(Some(ada.clone())));
    assert!(holds(&store, "ada") && !holds(&store, "sbk_"));

    let new = store.replace_key(ada.id).unwrap();
    assert!(store.authenticate(key.expose()).is_err() && store.authenticate("").is_err());
    assert_eq!(store.session(session.expose()), Ok(None));
    assert_eq!(store.authenticate(new.expose()), Ok(ada));
}

#[test]
fn a_name_and_its_look_alikes_belong_to_one_account() {
    let (_dir, store) = ladder();
    let [(ada, _), (bob, _)] = people(&store, ["Ada", "bob"]);
    for name in ["ada", "\u{430}d\u{430}", "A\u{ad}da", "ada (imitator)"] {
        assert!(store.add(name, Kind::Bot, None).is_err(), "{name}");
        assert!(store.check_guest(name).is_err(), "{name}");
        assert!(store.rename(bob.id, name).is_err(), "{name}");
    }
    assert_eq!(store.rename(ada.id, "ADA").unwrap().name, "ADA");
    store.rename(ada.id, "lovelace").unwrap();
    assert_eq!(store.check_guest("ada"), Ok(()));
    store.rename(bob.id, "ada-2").unwrap();
    assert!(store.check_guest("ada").is_err());
}

#[test]
fn sign_up_is_closed_until_it_is_opened_and_then_limited() {
    let peer = Ipv4Addr::LOCALHOST.into();
    assert!(matches!(ladder().1.sign_up("a", Kind::Person, peer), Err(LadderError::Refused(_))));
    let (_dir, store) =
        ladder_with(LadderSettings { sign_up: true, sign_up_rate: 1, ..Default::default() });
    assert!(store.sign_up("a", Kind::BuiltIn, peer).is_err());
    store.sign_up("a", Kind::Person, peer).unwrap();
    assert!(matches!(store.sign_up("b", Kind::Bot, peer), Err(LadderError::TooFast(_))));
}

#[test]
fn a_result_is_rated_once_in_the_table_of_its_rules_and_has_its_recording() {
    let (_dir, store) = ladder();
    store.set_default_rules(&Rules::default()).unwrap();
    let [(ada, _), (bob, _)] = people(&store, ["ada", "bob"]);
    let results =
        [duel(Rules::default(), [&ada, &bob]), duel(Preset::Modern.rules(), [&bob, &ada])];
    assert_eq!(store.record(&results), store.record(&results));
    assert_eq!(table(&store), ["ada 1662 1/1", "bob 1338 0/1"]);
    assert_eq!(store.standings(Some("modern"), 0, 1).unwrap().standings[0].name, "bob");
    assert!(matches!(store.standings(Some("nes"), 0, 1), Err(LadderError::NotFound(_))));

    let info = store.match_info(1).unwrap();
    assert_eq!((info.duration_ms, info.standings[1].change), (9000, -162.2));
    let recording = Recording::from_bytes(&store.recording(1).unwrap()).unwrap();
    let player = store.player("BOB").unwrap();
    assert_eq!(player.ratings[0].style.pieces, recording.last()[1].tally.pieces);
    assert_eq!((player.ratings[0].rank, player.ratings[0].style.pps), (Some(2), Some(2.0)));
    assert!(matches!(store.match_info(u64::MAX), Err(LadderError::NotFound(_))));
}

#[test]
fn pages_cover_all_matches_and_a_plot_is_thinned() {
    let (_dir, store) = ladder();
    let [(ada, _), (bob, _), (cy, _)] = people(&store, ["ada", "bob", "cy"]);
    let games = Match::new(Rules::default(), SeatCount::DUEL, 1).games().to_vec();
    let draw = |other: &Account| {
        let seats = vec![Placing::new(ada.id, 1, &games[0]), Placing::new(other.id, 1, &games[1])];
        MatchResult::new(Rules::default(), seats, None).unwrap()
    };
    store
        .record(&(0..250).map(|it| draw(if it % 50 == 0 { &cy } else { &bob })).collect::<Vec<_>>())
        .unwrap();
    let page = |before| {
        let page = store.matches(Some("cy"), before, 3).unwrap();
        (page.matches.iter().map(|it| it.id).collect::<Vec<_>>(), page.next)
    };
    assert_eq!(page(None), (vec![201, 151, 101], Some(101)));
    assert_eq!(page(Some(101)), (vec![51, 1], None));
    let rating = store.player("ada").unwrap().ratings.remove(0);
    assert_eq!(
        (rating.history.len(), rating.history[0].game, rating.history[199].game),
        (200, 1, 250)
    );
    assert_eq!(rating.wins, 0);
    assert_eq!(store.standings(None, u64::MAX, u64::MAX).unwrap().total, 3);
}

#[test]
fn a_new_version_keeps_its_history_and_is_uncertain_again_even_after_a_rebuild() {
    let (_dir, store) = ladder();
    store.add_built_in().unwrap();
    let anchor = store.account("intermediate (built-in)").unwrap();
    let first = store.enter("mine", "bcts", None).unwrap();
    play(&store, &first, &anchor);
    let second = store.enter("mine", "two:bcts", None).unwrap();
    let rating = store.player("mine").unwrap().ratings.remove(0);
    assert_eq!((first.version, second.version, rating.games, rating.deviation), (1, 2, 1, 350.0));
    play(&store, &anchor, &second);
    let before = (table(&store), store.matches(None, None, 9));
    assert!(before.0.contains(&"intermediate (built-in) 1500 1/2".to_owned()));

    assert_eq!(store.rebuild(&|_, _| ()), Ok(0));
    let spoil = "UPDATE ratings SET rating = 1, games = 9; UPDATE seats SET rating = 2";
    store.write(|db| Ok(db.execute_batch(spoil)?)).unwrap();
    assert_eq!(store.rebuild(&|_, _| ()), Ok(2));
    assert_eq!((table(&store), store.matches(None, None, 9)), before);
}

#[test]
fn an_upload_is_only_data_within_limits_and_only_its_owner_replaces_it() {
    let (_dir, store) = ladder_with(LadderSettings {
        bots_per_account: 1,
        think_time: Duration::from_secs(1),
        ..Default::default()
    });
    let [(ada, _), (bob, _)] = people(&store, ["ada", "bob"]);
    let refusal = |owner: &Account, name, file: &str| {
        store.upload(owner.id, name, file.as_bytes()).unwrap_err().to_string()
    };
    assert!(refusal(&ada, "x", "exec:true").starts_with("it is no model"));
    assert!(refusal(&ada, "x", &" ".repeat(3 << 20)).contains("limit of 2048 kB"));
    assert!(
        refusal(&ada, "x", &format!("{WEIGHTS}[search]\nplan = '9s'")).contains("at most 1000ms")
    );
    for version in [1, 2] {
        assert_eq!(store.upload(ada.id, "x", WEIGHTS.as_bytes()).unwrap().version, version);
    }
    assert!(refusal(&bob, "x", WEIGHTS).contains("is taken"));
    assert!(refusal(&bob, "bob", WEIGHTS).contains("a person's"));
    assert!(refusal(&ada, "y", WEIGHTS).contains("bots_per_account"));
    assert!(store.owns(ada.id, "x").is_ok() && store.owns(bob.id, "x").is_err());
}

#[test]
fn an_entered_file_is_copied() {
    let (dir, store) = ladder();
    let path = dir.path().join("w.toml");
    fs::write(&path, WEIGHTS).unwrap();
    let account = store.enter("w", &format!("two:{}", path.display()), None).unwrap();
    fs::remove_file(path).unwrap();
    let bot = store.entry(&account).unwrap().bot().unwrap();
    assert_eq!(bot.specs().unwrap().plain.search.pieces, 2);
}

#[test]
fn a_suspension_covers_the_owners_bots_and_can_be_lifted() {
    let (_dir, store) = ladder();
    let [(ada, key), (bob, _)] = people(&store, ["ada", "bob"]);
    let (bot, bot_key) = store.add("adabot", Kind::Bot, Some(ada.id)).unwrap();
    play(&store, &bot, &bob);
    for (suspended, listed) in [(true, 1), (false, 2)] {
        store.set_suspended(ada.id, suspended).unwrap();
        assert_eq!(
            [&key, &bot_key].map(|it| store.authenticate(it.expose()).is_err()),
            [suspended; 2]
        );
        assert_eq!(table(&store).len(), listed);
    }
}

#[test]
fn a_player_can_download_and_delete_what_is_theirs_and_others_keep_their_ratings() {
    let (_dir, store) = ladder();
    let [(ada, key), (bob, _), (cy, _)] = people(&store, ["adalovelace", "bob", "cy"]);
    store.enter("adabot", "bcts", Some(ada.id)).unwrap();
    play(&store, &ada, &bob);
    play(&store, &cy, &bob);
    let mut bytes = Vec::new();
    store.export(ada.id, &mut bytes).unwrap();
    let mut archive = tar::Archive::new(&bytes[..]);
    let paths: Vec<_> = archive
        .entries()
        .unwrap()
        .map(|it| it.unwrap().path().unwrap().display().to_string())
        .collect();
    assert_eq!(
        paths,
        [
            "account/player.json",
            "account/matches-1.json",
            "account/recordings/1.sbr",
            "bot-4/player.json"
        ]
    );

    let others = table(&store).split_off(1);
    store.delete(ada.id).unwrap();
    assert!(store.authenticate(key.expose()).is_err() && store.account("adabot").is_err());
    assert_eq!(store.match_info(1).unwrap().standings[0].name, "(deleted)");
    assert!(store.recording(1).is_err() && store.recording(2).is_ok());
    assert_eq!((store.rebuild(&|_, _| ()), table(&store)), (Ok(0), others));
    assert!(!play(&store, &ada, &bob).recorded);
    let dir = store.dir().to_owned();
    drop(store);
    assert!(!holds(&Store::open(&dir, LadderSettings::default()).unwrap(), "adalovelace"));
}

#[test]
fn the_quota_drops_the_oldest_recordings_and_no_result() {
    let (_dir, store) = ladder();
    let [(ada, _), (bob, _)] = people(&store, ["ada", "bob"]);
    for _ in 0..3 {
        play(&store, &ada, &bob);
    }
    store.drop_recordings_beyond(2 * store.recording(1).unwrap().len() as u64).unwrap();
    let matches = store.matches(None, None, 9).unwrap().matches;
    assert_eq!(matches.iter().map(|it| it.recorded).collect::<Vec<_>>(), [true, true, false]);
    assert!(!recordings::path_in(store.dir(), 1).exists());
}

#[test]
fn a_recording_that_cannot_be_written_leaves_no_result() {
    let (_dir, store) = ladder();
    let [(ada, _), (bob, _)] = people(&store, ["ada", "bob"]);
    let (results, obstacle) =
        ([duel(Rules::default(), [&ada, &bob])], store.dir().join("recordings"));
    fs::write(&obstacle, "").unwrap();
    assert!(matches!(store.record(&results), Err(LadderError::Storage(_))));
    assert_eq!(table(&store), [""; 0]);
    fs::remove_file(obstacle).unwrap();
    assert_eq!(store.record(&results).unwrap()[0].id, 1);
}

#[test]
fn a_backup_is_a_whole_ladder_and_replaces_nothing() {
    let (dir, store) = ladder();
    let [(ada, key), (bob, _)] = people(&store, ["ada", "bob"]);
    play(&store, &ada, &bob);
    let (to, _server) = (dir.path().join("copy"), store.lock().unwrap());
    assert_eq!(store.backup(&to, &|_, _| ()), Ok(Backup { matches: 1, recordings: 1 }));
    assert!(store.backup(&to, &|_, _| ()).is_err());
    let copy = Store::open(&to, LadderSettings::default()).unwrap();
    assert_eq!((table(&copy), copy.recording(1)), (table(&store), store.recording(1)));
    assert!(copy.authenticate(key.expose()).is_ok() && copy.lock().is_ok());
    assert!(store.lock().is_err());
}

#[test]
fn a_later_releases_database_and_another_programs_are_left_alone() {
    for (change, cause) in
        [("user_version = 99", "upgrade"), ("application_id = 7", "another program")]
    {
        let (_dir, store) = ladder();
        store.write(|db| Ok(db.execute_batch(&format!("PRAGMA {change}"))?)).unwrap();
        let error = Store::open(store.dir(), LadderSettings::default()).err().unwrap().to_string();
        assert!(error.contains(cause) && error.contains("ladder.db"), "{error}");
    }
}
