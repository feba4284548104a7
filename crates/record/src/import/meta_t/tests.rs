use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

const HEADER: &str = "ts\tevent_type\tSID\tgame_number\tepisode_number\tlines_cleared\tcurr_zoid\t\
                      next_zoid\tevt_sequence\tboard_rep\tzoid_rep";

/// A board of four by four whose two lowest rows are `row`.
fn board(row: [u8; 4]) -> String {
    format!("'{:?}'", [[0; 4], [0; 4], row, row])
}

/// The first episode puts an O on the left, and the second clears it with one on the right.
fn row(participant: &str, game: u8, episode: u8) -> String {
    let (all, zoid) = [([2, 2, 0, 0], [2, 2, 0, 0]), ([2; 4], [0, 0, 2, 2])][usize::from(episode)];
    let (all, zoid, lines) = (board(all), board(zoid), 2 * episode);
    let keys = r#"[["kp-dwn", 5], ["kr-dwn", 9]]"#;
    format!(
        "1{episode}.5\tEP_SUMM\t{participant}\t{game}\t{episode}\t{lines}\tO\tO\t{keys}\t{all}\t{zoid}"
    )
}

fn log() -> String {
    format!("{HEADER}\n{}\n{}\n12.0\tGAME_SUMM\tada\t1\n", row("ada", 1, 0), row("ada", 1, 1))
}

fn import(text: &str) -> Result<Vec<Loaded>, String> {
    read(text, &Name::lossy("log")).map_err(|error| error.to_string())
}

#[test]
fn a_decision_has_the_board_before_the_piece() {
    let Loaded { name, recording, warnings } = import(&log()).unwrap().remove(0);
    let second = recording.decisions().nth(1).unwrap();
    assert_eq!(second.game.board.rows(), ["....", "....", "##..", "##.."]);
    assert_eq!((second.placement.x(), recording.last()[0].tally.lines), (2, 2));
    assert_eq!((name.as_str(), recording.header().players[0].name.as_str()), ("log", "ada"));
    assert_eq!(recording.entries().last().unwrap().thought, Duration::from_secs(1));
    assert_eq!(warnings, [""; 0]);
}

#[test]
fn participants_and_games_are_told_apart_in_any_order() {
    let rows = [("ada", 1, 1), ("bo", 1, 0), ("ada", 2, 0), ("ada", 1, 0)];
    let text = rows.map(|(who, game, episode)| format!("{HEADER}\n{}\n", row(who, game, episode)));
    let games = import(&text.concat()).unwrap();
    let found: Vec<_> =
        games.iter().map(|it| (it.name.as_str(), it.recording.placements())).collect();
    assert_eq!(found, [("ada-1", 2), ("bo-1", 1), ("ada-2", 1)]);
    assert_eq!(games[0].recording, import(&log()).unwrap()[0].recording);
}

#[test]
fn how_a_spreadsheet_saved_it_changes_nothing() {
    for separator in ["\t", ",", ";"] {
        let quote =
            |field: &str| format!("\"{}\"", field.trim_start_matches('\'').replace('"', "\"\""));
        let save = |line: &str| {
            let mut fields: Vec<_> = line.split('\t').map(quote).collect();
            fields.resize(11, String::new());
            fields.reverse();
            format!("{}\r\n{}\r\n\r\n", fields.join(separator), separator.repeat(10))
        };
        let rows: String = log().to_lowercase().replace(".5", ",5").lines().map(save).collect();
        let saved = format!("\u{feff}Study 3\r\n{rows}");
        assert!(recognises(&saved));
        assert_eq!(import(&saved).unwrap()[0].recording, import(&log()).unwrap()[0].recording);
    }
}

#[test]
fn what_a_data_frame_makes_of_numbers_changes_nothing() {
    let clean = log().replace("ada", "7");
    let framed = clean
        .replace("7\t1\t1\t2", "7.0\t1.0\t1e+00\t2.000000")
        .replace("7\t1\t0\t0", "7\t1\t0.0\tNA")
        .replace("2, 2", "2.0, 2.0");
    let indexed: String =
        framed.lines().enumerate().map(|(at, it)| format!("{at}\t{it}\n")).collect();
    let games = import(&indexed).unwrap();
    assert_eq!((games.len(), &games[0].recording), (1, &import(&clean).unwrap()[0].recording));
    assert!(import(&clean.replace("1\t1\t2", "1\t1.000\t2")).unwrap_err().contains("`1.000`"));
}

#[test]
fn a_board_that_is_logged_after_rows_clear_gives_the_same_game() {
    let two = log().replace(&board([2; 4]), &board([0; 4]));
    assert_eq!(import(&two).unwrap()[0].recording, import(&log()).unwrap()[0].recording);

    // The row above falls into the cells of the I that cleared, as if nothing had cleared.
    let grid = |rows: [&str; 3]| {
        format!("{:?}", rows.map(|row| Vec::from_iter(row.bytes().map(|it| u8::from(it == b'#')))))
    };
    let (roof, floor) =
        (grid(["......", ".#####", "#....#"]), grid(["......", "......", ".####."]));
    let rows = [
        (roof, grid(["......", "..####", "......"])),
        (grid(["......", "......", ".#####"]), floor),
    ];
    let rows = rows.map(|(all, zoid)| format!("EP_SUMM\tI\t{all}\t{zoid}"));
    let text = format!("event_type\tcurr_zoid\tboard_rep\tzoid_rep\n{}", rows.join("\n"));
    assert_eq!(import(&text).unwrap()[0].recording.last()[0].tally.lines, 1);
}

#[test]
fn a_bad_row_is_named() {
    for (from, to, cause) in [
        ("O\tO", "X\tO", "`curr_zoid` is `X`"),
        ("O\tO", "T\tO", "the cells form O, but the piece to place is T"),
        ("[2, 2, 2, 2]]", "[2, 2, 2, 0]]", "does not hold the piece"),
        ("[2, 2, 2, 2]]", "[2, 2", "`board_rep` is not a board"),
        ("ada\t1\t1", "ada\t1\t0", "episode 0 of this game is in line 2 too"),
        ("\tEP_SUMM", "\t", "no `event_type`"),
        ("\tEP_SUMM", "\t1\tEP_SUMM", "not under `event_type`"),
        ("ada", "a\tda", "12 fields and the header 11"),
    ] {
        let bad = row("ada", 1, 1).replace(from, to);
        let error = import(&format!("{HEADER}\r\n{}\r\n\r\n{bad}", row("ada", 1, 0))).unwrap_err();
        assert!(error.starts_with("line 4: ") && error.contains(cause), "{error}");
    }
    assert!(
        import(&log().replace("zoid_rep", "z")).unwrap_err().contains("no column is `zoid_rep`")
    );
    let unclosed = format!("{HEADER}\n0\tGAME_SUMM\t\"ada\n{}", row("ada", 1, 0));
    assert!(import(&unclosed).unwrap_err().starts_with("line 2: a quote"));
}

#[test]
fn gaps_and_a_counter_that_disagrees_are_reported() {
    let warnings = |to| import(&log().replace("ada\t1\t1\t2", to)).unwrap().remove(0).warnings;
    assert_eq!(warnings("ada\t1\t4\t2"), ["line 3: 3 placement(s) are missing before this one"]);
    assert!(warnings("ada\t1\t1\t1")[0].contains("`lines_cleared` goes from 0 to 1"));
}

#[test]
fn a_piece_that_sticks_out_is_left_out_with_a_warning() {
    let top = format!("{:?}", [[2, 2, 0, 0], [0; 4], [0; 4], [0; 4]]);
    let text = format!("{}13\tEP_SUMM\tada\t1\t2\t2\tO\tO\t\t{top}\t{top}", log());
    let Loaded { recording, warnings, .. } = import(&text).unwrap().remove(0);
    assert_eq!(recording.placements(), 2);
    assert_eq!(warnings, ["line 5: left out a piece that locked partly above the board"]);
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

    #[test]
    fn cut_or_damaged_logs_cause_no_panic(
        cut in 0..900usize,
        damage in prop::collection::vec((any::<usize>(), "[\t\r\n\"',;0-9e\\[\\]-]"), 0..4),
    ) {
        let mut text = log();
        for (at, character) in damage {
            let at = at % text.len();
            text.replace_range(at..=at, &character);
        }
        text.truncate(cut);
        for Loaded { recording, .. } in import(&text).unwrap_or_default() {
            prop_assert_eq!(crate::Recording::from_bytes(&recording.to_bytes()).unwrap(), recording);
        }
    }
}

#[test]
#[ignore = "needs the Meta-T log from the folder that STACKBOUT_DATA names"]
fn a_real_log_gives_its_placements_and_lines() {
    let folder = std::path::PathBuf::from(std::env::var("STACKBOUT_DATA").unwrap());
    let games = crate::load(&folder.join("meta-t/forty-episodes.tsv")).unwrap();
    let [Loaded { recording, warnings, .. }] = &games[..] else { panic!("not one game") };
    assert_eq!((recording.placements(), recording.last()[0].tally.lines), (40, 12));
    assert_eq!(warnings[..], [""; 0]);
    let is_set = |entry: &crate::Entry| matches!(entry.change, crate::Change::Set { .. });
    assert!(!recording.entries().iter().any(is_set), "each position follows from the last");
}
