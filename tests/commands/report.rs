//! A tournament's report: its files, and the page in Chromium.

use std::fs;
use std::path::PathBuf;

use serde_json::{Value, json};
use stackbout_engine::{Event, Game, Picture, Spin};
use stackbout_record::{Change, Recording};
use stackbout_viewer::{ASSETS, ReplayData};

use crate::browser::Browser;
use crate::harness::{Home, assert_says, repository};
use crate::programs::script;

/// All that would be published from a folder.
fn published(home: &Home, folder: &str) -> String {
    let mut files = home.files_in(&format!("{folder}/report"));
    files.push(home.path(&format!("{folder}/report.html")));
    files.iter().map(|file| fs::read_to_string(file).unwrap()).collect()
}

fn open(browser: &mut Browser, home: &Home, page: &str) {
    browser.open(&format!("file://{}", home.path(page).display()));
}

fn text(browser: &mut Browser, selector: &str) -> String {
    browser.wait_for(&format!("document.querySelector({selector:?})"));
    let all = format!("[...document.querySelectorAll({selector:?})].map(it => it.innerText)");
    browser.eval(&format!("{all}.join('|')")).as_str().unwrap().to_owned()
}

/// Two long games fill a batch.
const LONG_GAMES: &str = "tournament bcts dt-20 --attack nobody --sudden-death 0 --max-pieces 8000 \
                          --games 3 --jobs 1 --seed 1 --out cup";

#[test]
fn only_missing_replays_are_written_again() {
    let home = Home::new();
    home.ok(LONG_GAMES);
    let batches = home.files_in("cup/report");
    let modified = |file: &PathBuf| file.metadata().unwrap().modified().unwrap();
    let (lost, kept) = (fs::read(&batches[0]).unwrap(), modified(&batches[1]));
    fs::remove_file(&batches[0]).unwrap();
    home.write("cup/report/notes.js", "");
    home.ok(LONG_GAMES);
    assert!(fs::read(&batches[0]).unwrap() == lost);
    assert_eq!(modified(&batches[1]), kept);
    assert!(home.path("cup/report/notes.js").exists());

    home.write("cup/games/000003.sbr", "damaged");
    assert_says(&home.start("report cup").wait().stderr, &["leaves out", "000003.sbr"]);
    assert_says(&home.fails(1, "report cup/games"), &["holds no tournament"]);
    home.ok("tournament random casual --games 1 --out other");
    assert_says(&home.fails(1, "report cup --out other"), &["another tournament"]);
}

#[test]
#[ignore = "needs python3"]
fn a_redacted_report_has_no_error_output_path_or_seed() {
    let home = Home::new();
    script(&home, "hidden-folder/bot.py", "sys.exit('my secret')");
    home.ok(
        "tournament 'exec:python3 hidden-folder/bot.py' casual --games 2 --seed 7654321 --out cup",
    );
    let private = ["my secret", "hidden-folder", "7654321"];
    assert_says(&published(&home, "cup"), &private);
    for (command, folder) in [
        ("report cup --out public", "public"),
        ("standings cup --out all", "all"),
        ("report cup", "cup"),
    ] {
        home.ok(&format!("{command} --redact"));
        let files = published(&home, folder);
        assert!(!private.iter().any(|it| files.contains(it)), "{command}");
        assert_says(&files, &["exit status: 1", "casual"]);
    }
}

#[test]
#[ignore = "needs chromium"]
fn every_view_opens_from_a_file_and_names_stay_text() {
    let (home, name) = (Home::new(), "@<!--<script>&a=%.toml");
    home.write(name, fs::read(repository("examples/weights.toml")).unwrap());
    home.ok(&format!(
        "tournament '{name}' random --games 2 --seed 1 --title '</title><b>' --out cup"
    ));
    assert_says(&fs::read_to_string(home.path("cup/standings.csv")).unwrap(), &["'@<!--<script>"]);
    // The page alone has its first games.
    fs::remove_dir_all(home.path("cup/report")).unwrap();
    let browser = &mut Browser::start(&home);
    open(browser, &home, "cup/report.html");
    assert_eq!(text(browser, "h1"), "</title><b>");
    assert_eq!(text(browser, ".standings .name"), format!("{name}|random"));
    let mut follow = |link: &str, shown: &str| {
        browser.eval(&format!("document.querySelector({link:?}).click()"));
        text(browser, shown)
    };
    assert_eq!(follow(".name", ".subject"), name);
    assert_eq!(follow("[href='#cross']", "td.pairing a"), "2-0-0|0-0-2");
    assert_eq!(follow(".pairing a", ".badge"), "won|won");
    assert_says(&follow(".game", ".sb-name"), &[name, "random"]);
    assert_eq!(browser.eval("document.querySelectorAll('b').length"), 0);
}

#[test]
#[ignore = "needs chromium"]
fn a_link_names_a_move_and_keys_step_from_it() {
    let home = Home::new();
    home.ok(LONG_GAMES);
    let browser = &mut Browser::start(&home);
    open(browser, &home, "cup/report.html#game=3&move=7000");
    assert_eq!(text(browser, ".sb-position"), "Move 7,000 of 8,000");
    for (key, shown) in [("ArrowRight", "Move 7,001"), ("End", "End"), ("ArrowLeft", "Move 8,000")]
    {
        browser.press(key);
        assert_says(&text(browser, ".sb-position"), &[shown]);
    }
    browser.wait_for("location.hash === '#game=3&move=8000'");
    browser.press(" ");
    browser.wait_for("location.hash === '#game=3&move=8001'");
    assert_eq!(text(browser, ".sb-event"), "survived|survived");

    fs::remove_dir_all(home.path("cup/report")).unwrap();
    open(browser, &home, "cup/report.html#game=3");
    assert_says(&text(browser, ".warning"), &["Keep the folder report"]);
}

#[test]
#[ignore = "needs chromium and python3"]
fn the_standings_of_two_tournaments_have_their_forfeits_and_replays() {
    let home = Home::new();
    script(&home, "bot.py", "sys.exit('no \\u202e idea')");
    home.ok("tournament casual random --games 30 --height 6 --jobs 1 --out cup");
    // Error output without a forfeit, for the first seat of the first game.
    let results = fs::read_to_string(home.path("cup/results.jsonl")).unwrap();
    home.write(
        "cup/results.jsonl",
        results.replacen("\"place\"", "\"error_bytes\":5,\"place\"", 1),
    );
    let errors = stackbout_arena::error_output_in(&home.path("cup"), 1, 0);
    home.write(errors.to_str().unwrap(), "<b>hm");
    home.ok("tournament 'late=exec:python3 bot.py' casual --games 1 --out late");
    home.ok("standings cup late --out all");
    let browser = &mut Browser::start(&home);
    open(browser, &home, "all/report.html#entrant=late");
    assert_says(&text(browser, ".tiles div:last-child"), &["Thinking", "–"]);
    open(browser, &home, "all/report.html#games&show=forfeits");
    assert_says(&text(browser, ".cause"), &["late forfeited", "exit status: 1"]);
    browser.eval("document.querySelector('.game').click()");
    assert_says(&text(browser, ".sb-name"), &["late", "casual"]);
    assert_says(&text(browser, ".subject, summary"), &["Game 31", "late forfeited"]);
    let shown = text(browser, "pre");
    assert!(shown.contains("idea") && !shown.contains('\u{202e}'), "{shown}");
    open(browser, &home, "all/report.html#game=1");
    assert_says(&text(browser, "summary"), &["'s error output"]);
    assert_eq!(browser.eval("document.querySelector('pre').textContent"), "<b>hm");
}

/// A board's rows from the top of its stack.
fn stack(picture: &Picture) -> Vec<String> {
    picture.rows().into_iter().skip_while(|row| row.chars().all(|cell| cell == '.')).collect()
}

fn figures(game: &Game) -> Value {
    let (hold, tally) = (game.hold.map(|piece| piece.letter()), game.tally);
    json!([hold, tally.pieces, tally.lines, tally.attack, tally.score])
}

/// By seat: each placement with the board before it and what it led to, and then the end.
fn as_the_engine_plays(recording: &Recording) -> Vec<Vec<Value>> {
    let mut seats = vec![Vec::new(); recording.last().len()];
    let mut replay = recording.replay();
    while let Some(entry) = replay.peek() {
        let before = stack(&replay.pictures()[entry.seat]);
        replay.step();
        if let Change::Event(Event::Placed(placement)) = entry.change {
            let game = &replay.games()[entry.seat];
            let queue = String::from_iter(game.queue.iter().map(|piece| piece.letter()));
            let (cells, spin) = (placement.cells(), placement.spin() != Spin::None);
            let thought = entry.thought.as_micros() as u64;
            let tally = game.tally;
            let figures = json!([tally.pieces, tally.lines, tally.attack, tally.score]);
            seats[entry.seat].push(json!([before, cells, spin, queue, thought, figures]));
        }
    }
    for ((seat, game), picture) in seats.iter_mut().zip(replay.games()).zip(replay.pictures()) {
        let place = game.finish.map(|finish| finish.place);
        seat.push(json!([stack(picture), game.incoming.len(), place, figures(game)]));
    }
    seats
}

const AS_THE_VIEWER_DRAWS: &str = r#"(data, heights) => {
    const timeline = new Timeline(data);
    const seats = data.players.map(() => []);
    const stack = (rows) => rows.slice([...rows, '#'].findIndex((row) => /[^.]/.test(row)));
    for (let move = 1; move <= timeline.end; move++) {
        for (const [seat, it] of timeline.seatsAt(move).entries()) {
            const figures = [it.pieces, it.lines, it.attack, it.score];
            if (it.locked) {
                const rows = it.board.map((row) => [...row]);
                for (const [x, y] of it.locked) rows.at(-1 - y)[x] = '.';
                const before = stack(rows.map((row) => row.join('')));
                const spin = /spin/.test(it.clear);
                seats[seat].push([before, it.locked, spin, it.next.join(''), it.thought, figures]);
            } else if (move === timeline.end) {
                // The engine's picture leaves out what a lost board has above its top.
                const board = stack(it.board.slice(-heights[seat]));
                seats[seat].push([board, it.incoming.length, it.place, [it.hold, ...figures]]);
            }
        }
    }
    return seats;
}"#;

#[test]
#[ignore = "needs chromium"]
fn the_viewer_draws_every_placement_as_the_engine_played_it() {
    let home = Home::new();
    let eight = "bcts casual novice random dt-10 dt-20 hare tortoise --format tables --seats 8";
    for (out, flags) in [
        ("a", "champion casual --preset modern --max-pieces 40"),
        ("b", &format!("{eight} --preset league")),
        ("c", &format!("{eight} --width 16 --height 40 --max-pieces 200")),
    ] {
        home.ok(&format!("tournament {flags} --games 1 --seed 1 --out games/{out}"));
    }
    // An import sets boards and queues outright.
    home.write("games/every-third.jsonl", {
        let decisions = home.ok("export games/a");
        String::from_iter(decisions.lines().step_by(3).flat_map(|line| [line, "\n"]))
    });

    let browser = &mut Browser::start(&home);
    let wanted = ASSETS.iter().filter(|it| ["shapes.js", "timeline.js"].contains(&it.name));
    let lines = wanted.flat_map(|it| it.body.lines()).filter(|line| !line.starts_with("import "));
    browser.eval(&String::from_iter(lines.flat_map(|it| [it.trim_start_matches("export "), "\n"])));
    let mut spins = 0;
    for file in stackbout_record::find(&[home.path("games")]).unwrap().files {
        let recording = &stackbout_record::load(&file).unwrap()[0].recording;
        let data = json!(ReplayData::of(recording));
        let heights = Vec::from_iter(recording.last().iter().map(|game| game.board.rows().len()));
        let drawn = browser.eval(&format!("({AS_THE_VIEWER_DRAWS})({data}, {heights:?})"));
        for (seat, played) in as_the_engine_plays(recording).iter().enumerate() {
            for (index, placement) in played.iter().enumerate() {
                assert_eq!(&drawn[seat][index], placement, "{file:?}, seat {seat}, piece {index}");
                spins += usize::from(placement[2] == true);
            }
        }
    }
    assert!(spins > 0);
}
