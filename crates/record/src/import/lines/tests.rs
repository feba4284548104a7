use super::*;
use crate::recorder::tests::recorded_match;
use crate::{Change, Export, Recording};

fn import(text: &str) -> Result<Vec<Loaded>, String> {
    assert!(recognises(text));
    read(text, &Name::lossy("file")).map_err(|it| it.to_string())
}

fn export(recording: &Recording) -> String {
    let mut text = Vec::new();
    recording.export("g", &Export::default(), &mut text).unwrap();
    String::from_utf8(text).unwrap()
}

const T: &str = r#"{"game":1,"board":["....","....","....","...."],"piece":"T","next":["O"],"cells":[[0,0],[1,0],[2,0],[1,1]]}"#;

fn played(pace: &str, seats: usize, seed: u64) -> Recording {
    Recording::from_bytes(&recorded_match(pace, seats, seed).0).unwrap()
}

#[test]
fn exporting_an_import_gives_the_same_lines_and_needs_nothing_set_outright() {
    let mut all = String::new();
    for seed in 0..40 {
        let exported =
            export(&played(["synchronized", "free"][seed % 2], 1 + seed / 2 % 4, seed as u64));
        let Loaded { recording, warnings, .. } = import(&exported).unwrap().remove(0);
        assert_eq!((export(&recording), warnings.len()), (exported.clone(), 0));
        assert!(recording.entries().iter().all(|it| matches!(it.change, Change::Event(_))));
        all += &exported;
    }
    for part in [
        r#""hold":true"#,
        r#""after":"#,
        r#""combo":1"#,
        r#""attack":1"#,
        r#""place":2"#,
        r#""think_ms":0.001"#,
    ] {
        assert!(all.contains(part), "{part}");
    }
}

#[test]
fn any_of_the_lines_keep_their_context_through_a_recording_file() {
    let exported = export(&played("free", 3, 4));
    let some: String = exported.split_inclusive('\n').skip(7).step_by(2).collect();
    let stored = import(&some).unwrap()[0].recording.to_bytes();
    assert_eq!(export(&Recording::from_bytes(&stored).unwrap()), some);
}

#[test]
fn moves_hold_the_placement_and_opponents_show_nothing_of_the_same_round() {
    let (mut text, wanted) =
        (Vec::new(), Export { moves: true, opponents: true, ..Export::default() });
    played("synchronized", 2, 4).export("g", &wanted, &mut text).unwrap();
    let lines = str::from_utf8(&text).unwrap().lines();
    let lines: Vec<Value> = lines.map(|line| serde_json::from_str(line).unwrap()).collect();
    for round in lines.chunks(2) {
        assert_eq!(round[0]["opponents"][0]["board"], round[1]["board"]);
        assert_eq!(round[1]["opponents"][0]["board"], round[0]["board"]);
    }
    for line in &lines {
        assert!(
            line["placements"].as_array().unwrap().iter().any(|it| it["cells"] == line["cells"])
        );
    }
}

#[test]
fn a_key_that_means_something_else_is_ignored_with_a_warning() {
    let other = import(&T.replace("{", r#"{"move":"left","incoming":3,"combo":null,"#)).unwrap();
    assert_eq!(other[0].recording, import(T).unwrap()[0].recording);
    assert_eq!(other[0].warnings.len(), 2);
    assert!(other[0].warnings[0].starts_with("line 1: ignored `incoming`"));
}

#[test]
fn how_a_file_was_saved_changes_nothing() {
    let clean = import(&format!("{T}\n{T}\n")).unwrap();
    let loose = T.replace(r#""T""#, r#""t""#).replace(r#"["O"]"#, r#""o""#);
    let loose =
        loose.replace("[2,0]", "[2.0,0.0]").replace(r#""game":1"#, r#""game":1.0,"hold":0.0"#);
    let saved = import(&format!("\u{feff}\r\n{loose}\r\n  \r\n\u{feff}{T}")).unwrap();
    assert_eq!(saved[0].recording, clean[0].recording);
    assert_eq!(clean[0].recording.header().rules.to_string(), "versus, width 4, height 4");
}

#[test]
fn a_bad_line_is_named() {
    let error = |from, to| import(&format!("{T}\n\n{}", T.replace(from, to))).unwrap_err();
    assert_eq!(error("\"T\"", "\"L\""), "line 3: the cells form T, but the piece to place is L");
    assert!(
        error("[[0,0],[1,0],[2,0],[1,1]]", "[[0,2],[1,2],[2,2],[1,3]]")
            .contains("line 3: the piece would fall")
    );
    assert!(error("\"piece\"", "\"zoid\"").starts_with("line 3: missing field `piece` at column"));
    assert!(error("\"....\"]", "\"0000\"]").starts_with("line 3: the board has a full row"));
    assert!(error("[\"O\"]", "[null,\"O\"]").starts_with("line 3: `next` is \"null\""));
    assert!(error("[2,0]", "[2.5,0]").starts_with("line 3: `cells` has 2.5"));
    assert!(import(&format!("my games\n{T}")).unwrap_err().starts_with("line 1: "));
}
