use crate::harness::{Home, Running, assert_says, repository, standing};

#[test]
fn wrong_use_is_status_2_and_names_the_remedy() {
    let home = Home::new();
    assert_says(&home.fails(2, "solo delacherie"), &["did you mean `dellacherie`?"]);
    assert_says(&home.fails(2, "solo bcts --width 3"), &["`width`", "from 4 to 16"]);
    assert_says(&home.fails(2, "serve --players 9"), &["`players`", "from 1 to 8"]);
    assert_says(&home.fails(2, "bot bcts --connect http://x"), &["udp://HOST:PORT"]);
    assert_says(&home.fails(2, "bot bcts --width 6"), &["--create"]);
    assert_says(&home.fails(2, &format!("play {}", "--vs bcts ".repeat(8))), &["seven"]);
}

#[test]
fn flags_override_the_working_folder_which_overrides_the_users_file() {
    let home = Home::new();
    let rules = |flags: &str| home.json(&format!("solo random {flags}"))["rules"].clone();
    home.write("config.toml", "[rules]\nwidth = 'of another program'");
    assert_eq!(rules(""), "versus");
    home.write("config.toml", "stackbout = 1\n[rules]\nwidth = 6\nheight = 12");
    assert_eq!(rules("--height 8 --rules research"), "research, width 6, height 8");
    home.write("other.toml", "[rules]\npreviews = 3");
    assert_eq!(rules("--config other.toml"), "versus, previews 3");
    if cfg!(target_os = "linux") {
        home.write("settings/stackbout/config.toml", "[rules]\nwidth = 5\nlevel = 2");
        assert_eq!(rules(""), "versus, width 6, height 12, level 2");
    }
    home.write("config.toml", "stackbout = 1\n[rules]\nwidth = ");
    assert_says(&home.fails(1, "solo random"), &["config.toml", "line 3"]);
}

#[test]
fn a_seed_gives_the_same_games_on_any_number_of_threads() {
    let home = Home::new();
    let run = |flags: &str| home.json(&format!("solo random --games 50 {flags}"));
    assert_eq!(run("--seed 1 --jobs 1"), run("--seed 1 --jobs 3"));
    assert_ne!(run("--seed 1")["mean_pieces"], run("--seed 2")["mean_pieces"]);
}

#[test]
fn every_strong_built_in_bot_clears_lines_by_every_preset() {
    let home = Home::new();
    for bot in [
        "dellacherie",
        "fahey",
        "bcts",
        "dt-10",
        "dt-20",
        "master:500",
        "champion",
        "champion-modern",
        "hare",
        "tortoise",
        "fahey-imitator",
        "nes-expert",
    ] {
        for rules in ["versus --hold", "classic", "research", "modern"] {
            let report =
                home.json(&format!("solo {bot} --rules {rules} --max-pieces 100 --seed 1"));
            assert!(report["mean_lines"].as_f64().unwrap() > 25.0, "{bot}, {rules}: {report}");
        }
    }
}

#[test]
fn a_weights_file_is_a_bot() {
    let home = Home::new();
    home.copy("examples/weights.toml");
    let lines = |bot: &str| {
        home.json(&format!("solo {bot} --height 8 --games 5 --seed 1"))["mean_lines"].clone()
    };
    assert_eq!(lines("weights.toml"), lines("dellacherie"));
}

#[test]
fn a_tournament_ranks_the_stronger_bot_first_and_keeps_its_games() {
    let home = Home::new();
    let result = home.json("tournament random good=bcts random --games 4 --seed 1 --out cup");
    assert_eq!(result["standings"][0]["name"], "good");
    assert_eq!(
        (&standing(&result, "good")["wins"], &standing(&result, "random-2")["games"]),
        (&8.into(), &8.into())
    );
    assert_eq!(home.ok("verify cup/games").matches("all follows from the seed").count(), 12);
}

#[test]
fn a_closed_pipe_ends_output_quietly() {
    let mut command = Home::new().command("export");
    let mut export = Running::of(command.current_dir(repository("")).arg("recordings"));
    drop(export.child.stdout.take());
    let ended = export.wait();
    assert_eq!((ended.status, ended.stderr.as_str()), (Some(0), ""));
}

#[test]
fn the_demo_runs_the_whole_loop_and_leaves_nothing_behind() {
    let home = Home::new();
    let story = home.ok("demo");
    assert_says(
        &story,
        &[
            "over TCP",
            "over UDP",
            "match 8:",
            "similarity 0.8",
            "new holes",
            "novice-imitator",
            "rating",
        ],
    );
    assert_eq!(home.files_in(""), Vec::<std::path::PathBuf>::new());
}

#[test]
fn every_command_has_an_example_a_man_page_and_completions() {
    let home = Home::new();
    home.ok("man --out pages");
    let (help, script) = (home.ok("--help"), home.ok("completions bash"));
    let listed =
        help.split_once("For players:\n").unwrap().1.split_once("Options:").unwrap().0.lines();
    let commands: Vec<_> =
        listed.filter_map(|line| line.strip_prefix("  ")?.split(' ').next()).collect();
    assert!(["prove", "config"].iter().all(|it| commands.contains(it)), "{help}");
    for command in commands.into_iter().filter(|it| !it.is_empty()) {
        assert_says(
            &home.ok(&format!("{command} --help")),
            &["Example", &format!("stackbout {command}")],
        );
        assert!(home.path(&format!("pages/stackbout-{command}.1")).exists(), "{command}");
        assert!(script.contains(&format!("stackbout,{command})")), "{command}");
    }
}
