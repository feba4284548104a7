//! The manual's examples, run as they stand.

use serde_json::Value;

use crate::harness::{Home, Lines, Running, repository};

fn page(name: &str) -> String {
    std::fs::read_to_string(repository(name)).unwrap().replace("\r\n", "\n")
}

fn between<'a>(text: &'a str, start: &str, end: &str) -> &'a str {
    text.split_once(start).unwrap().1.split_once(end).unwrap().0
}

#[test]
fn the_transcript_is_what_the_server_says() {
    let (page, home) = (page("docs/protocol.md"), Home::new());
    let (_server, address) = home.serve(between(&page, "This server is `stackbout serve", "`"));
    let (mut client, mut compared) = (Lines::connect(&address), 0);
    for line in between(&page, "```transcript\n", "```").lines() {
        if let Some(said) = line.strip_prefix("> ") {
            client.send(said);
            continue;
        }
        let shown: Value = serde_json::from_str(line.strip_prefix("< ").unwrap()).unwrap();
        let mut heard =
            std::iter::from_fn(|| client.read()).find(|it| it["type"] != "room").unwrap();
        for (key, value) in heard.as_object_mut().unwrap() {
            if shown[key] == "..." {
                *value = "...".into();
            }
        }
        assert_eq!(heard, shown);
        compared += 1;
    }
    assert_eq!(compared, 6);
}

#[test]
#[ignore = "needs python3"]
fn the_whole_bot_plays() {
    let home = Home::new();
    home.write("lowest.py", between(&page("docs/protocol.md"), "```python\n", "```"));
    let (_server, address) = home.serve("--players 1");
    let ended = Running::of(home.program("python3").args(["lowest.py", &address])).wait();
    assert_eq!((ended.stdout.trim(), ended.stderr.as_str()), ("lowest wins", ""));
    home.ok("check 'exec:python3 lowest.py'");
}

#[test]
fn every_error_code_is_documented() {
    let page = page("docs/protocol.md");
    let table = between(&page, "### Error codes", "\n## ");
    for code in stackbout_protocol::Code::ALL {
        assert!(table.contains(&format!("`{code}`")), "{code}");
    }
}

#[test]
fn the_example_of_a_decision_imports() {
    let home = Home::new();
    home.write("one.jsonl", format!("{{{}", between(&page("docs/formats.md"), "    {", "\n")));
    assert_eq!(home.json("import one.jsonl --out games")["imported"][0]["lines"], 1);
}

#[test]
fn the_manual_has_the_engines_kicks() {
    use stackbout_engine::{Piece, Rotation};

    let manual = include_str!("../../docs/rules.md");
    let facings = ["north", "east", "south", "west"];
    for (from, quarters) in (0..4).flat_map(|from| (1..4).map(move |quarters| (from, quarters))) {
        let tables =
            [(Rotation::Srs, Piece::T), (Rotation::Srs, Piece::I), (Rotation::SrsPlus, Piece::I)];
        let cells = tables.map(|(rotation, piece)| {
            let kicks = rotation.kicks(piece, from, quarters)[1..].iter();
            let kicks: Vec<_> = kicks.map(|(x, y)| format!("`{x},{y}`")).collect();
            if kicks.is_empty() { "none".to_owned() } else { kicks.join(" ") }
        });
        let (to, cells) = (facings[(from + quarters) % 4], cells.join(" | "));
        let row = format!("| {}, {to} | {cells} |", facings[from]);
        assert!(manual.contains(&row), "{row}");
    }
}
