//! Input past a stated limit is refused. On Linux these run with a gigabyte of address space.

use std::fs::File;
use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;

use crate::harness::{Home, Running, assert_says};

fn refusal(home: &Home, arguments: &str) -> String {
    let mut command = home.command(arguments);
    if cfg!(target_os = "linux") {
        command = home.program("sh");
        let capped = format!("ulimit -v 1000000; exec \"$0\" {arguments}");
        command.args(["-c", &capped, env!("CARGO_BIN_EXE_stackbout")]);
    }
    let ended = Running::of(command.env("RAYON_NUM_THREADS", "1")).wait();
    assert!(matches!(ended.status, Some(1 | 2)), "`{arguments}` said: {}", ended.stderr);
    ended.stderr
}

#[test]
fn a_huge_file_is_refused_by_every_reader() {
    let home = Home::new();
    for (file, command, megabytes) in [
        ("a.sbr", "verify a.sbr", 256),
        ("a.sbm", "solo a.sbm", 64),
        ("a.cert", "prove --check a.cert", 256),
        ("a.toml", "config --config a.toml", 1),
        ("b.toml", "tournament --file b.toml", 1),
        ("tournament.json", "tournament bcts random --out .", 64),
        ("c.tuning.json", "tune --out c.toml", 16),
        ("look-ahead.notes.jsonl", "study look-ahead --out .", 16),
    ] {
        // It is one hole, so it takes no room on most disks.
        File::create(home.path(file)).unwrap().set_len(300 << 20).unwrap();
        assert_says(&refusal(&home, command), &[file, &format!("over {megabytes} MB")]);
        std::fs::remove_file(home.path(file)).unwrap();
    }
}

#[test]
fn a_gzip_bomb_is_refused() {
    let (home, mut packer) = (Home::new(), GzEncoder::new(Vec::new(), Compression::best()));
    packer.write_all(&vec![0x20; 1 << 20]).unwrap();
    home.write("bomb.ngf", packer.finish().unwrap().repeat(4000));
    assert_says(&refusal(&home, "import bomb.ngf"), &["bomb.ngf", "unpacks to over 64 MB"]);
}

#[test]
fn text_that_would_swell_in_memory_is_refused() {
    let home = Home::new();
    home.write("wide.jsonl", format!(r#"{{"board":[],"rules":[{}0]}}"#, "0,".repeat(20 << 20)));
    assert_says(&refusal(&home, "verify wide.jsonl"), &["line 1", "over 1 MB"]);

    let game =
        |number| format!("{{\"game\":{number},\"board\":[],\"piece\":\"O\",\"cells\":[]}}\n");
    home.write("many.jsonl", (0..=100_000).map(game).collect::<String>());
    assert_says(&refusal(&home, "verify many.jsonl"), &["line 100001", "over 100,000 games"]);

    let fields = vec![",".repeat(1000); 5000].join("\"\n\"");
    home.write("endless.csv", format!("event_type,curr_zoid,board_rep,zoid_rep\n{fields}"));
    assert_says(&refusal(&home, "verify endless.csv"), &["line 2", "takes in the rows below"]);

    home.write("look-ahead.notes.jsonl", format!("[{}0]\n", r#"{"":0},"#.repeat(2 << 20)));
    assert_says(&refusal(&home, "study look-ahead --out ."), &["a line is over 1 MB"]);

    home.write("deep.toml", format!("bots = ['bcts', '{}bcts']", "two:".repeat(200_000)));
    assert_says(&refusal(&home, "tournament --file deep.toml"), &["over 3 prefixes"]);
}

#[test]
fn an_error_in_a_long_line_of_toml_is_shown_as_an_excerpt() {
    let (home, long) = (Home::new(), "xé".repeat(130_000));
    let mistakes = [
        (format!("a = ['{long}', oops, '{long}']"), "oops"),
        (format!("'{long}' = 1"), "xéxé"),
        (format!("['{long}']"), "xéxé"),
        (format!("weights = '{long}'"), "weights"),
    ];
    for command in ["config --config a.toml", "tournament --file a.toml", "solo a.toml"] {
        for (text, shown) in &mistakes {
            home.write("a.toml", text);
            let said = refusal(&home, command);
            assert!(said.len() < 2000, "`{command}` said {} bytes", said.len());
            assert_says(&said, &["a.toml", shown]);
        }
    }
    home.write("a.toml", &mistakes[0].0);
    let said = refusal(&home, "solo a.toml");
    let column =
        |mark| said.lines().find_map(|line| Some(line[..line.find(mark)?].chars().count()));
    assert_eq!(column("^"), column("oops"), "{said}");
}

#[cfg(unix)]
#[test]
fn a_limit_on_file_size_is_reported_like_a_full_disk() {
    let home = Home::new();
    home.copy("recordings/fahey-1.sbr");
    let start = |arguments: &str| {
        let capped = format!("ulimit -f 1; exec \"$0\" {arguments}");
        Running::of(home.program("sh").args(["-c", &capped, env!("CARGO_BIN_EXE_stackbout")]))
    };
    for (arguments, file) in [
        ("train fahey-1.sbr --out m.sbm --jobs 1", "m.sbm"),
        ("tournament bcts dt-20 --games 1 --max-pieces 500 --out cup --jobs 1", "cup"),
    ] {
        let ended = start(arguments).wait();
        assert_eq!(ended.status, Some(1), "`{arguments}` said: {}", ended.stderr);
        assert_says(&ended.stderr, &[file, "too large"]);
    }
    assert_eq!(home.files_in("."), ["./cup", "./fahey-1.sbr"].map(|name| home.path(name)));

    let rules = "--players 1 --matches 1 --max-pieces 500 --countdown 0";
    let (server, address) =
        start(&format!("serve --listen 127.0.0.1:0 --record games {rules}")).listening();
    assert_says(&home.ok(&format!("bot bcts --connect {address} --matches 1")), &["survived"]);
    let ended = server.wait();
    assert_eq!(ended.status, Some(1), "{}", ended.stderr);
    assert_says(&ended.stderr, &["the disk did not take 1 of the recordings whole"]);
}
