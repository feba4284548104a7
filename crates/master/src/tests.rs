//! The bot as a whole, with the shipped models.

use std::sync::Arc;
use std::time::Duration;

use stackbout_bots::{Bot, BotFactory, BotSpec, Weights, play};
use stackbout_engine::{
    Board, Game, Garbage, GarbageRow, Piece, Placement, Preset, Rules, Size, Spin, View, winner,
};

use crate::{Budget, Limit, Master, Model, NotAModel, Training};

fn master(budget: &str) -> Box<dyn Bot> {
    Master::new(budget.parse().unwrap(), Arc::new(Weights::BCTS)).build()
}

fn placements(mut rules: Rules, bot: &mut dyn Bot, pieces: u64) -> Vec<Placement> {
    let mut placements = Vec::new();
    rules.max_pieces = pieces.try_into().ok();
    play(rules, 1, &mut [bot], |_, placement| placements.push(placement)).unwrap();
    placements
}

fn game(rows: &[&str], queue: &str) -> Game {
    let board = Board::from_rows(Size::STANDARD, rows).unwrap();
    Game::on(board, queue.chars().filter_map(Piece::from_letter))
}

#[test]
fn it_beats_champions_weights_with_a_small_budget() {
    let mut rival: BotSpec = stackbout_models::CHAMPION_MODERN.parse().unwrap();
    rival.search.breadth = 8;
    for preset in [Preset::Modern, Preset::League] {
        let wins = |seed: &u64| {
            let (mut own, mut other) = (master("500"), rival.factory().build());
            let over = play(preset.rules(), *seed, &mut [&mut *own, &mut *other], |_, _| {});
            winner(over.unwrap().games()) == Some(0)
        };
        assert!((0..6).filter(wins).count() >= 5, "{preset}");
    }
}

#[test]
fn a_budget_in_nodes_is_kept_and_gives_the_same_moves_on_any_number_of_threads() {
    let mut rules = Preset::League.rules();
    rules.max_pieces = 8.try_into().ok();
    // Alone it makes guesses, and against an opponent scenarios.
    for seats in [1, 2] {
        let played = |budget| {
            let (mut own, mut other, mut placements) = (master(budget), Weights::BCTS, Vec::new());
            let bots: &mut [&mut dyn Bot] = &mut [&mut *own, &mut other];
            play(rules, 1, &mut bots[..seats], |_, placement| placements.push(placement)).unwrap();
            (placements, own.search_stats())
        };
        let (placements, stats) = played("40000");
        assert_eq!((placements, stats), played("40000:3"), "{seats}");
        assert!((10_000.0..=40_000.0).contains(&stats.mean_nodes().unwrap()), "{stats:?}");
    }
}

#[test]
fn with_no_time_left_it_still_places_after_one_ply() {
    let (rules, game) = (Preset::Modern.rules(), game(&[], "TIOSZJ"));
    let view = View::solo(&rules, &game).unwrap();
    for (budget, left) in [("0ms", None), ("1000000000", Some(Duration::ZERO))] {
        let mut bot = master(budget);
        let placement = bot.choose(&view.with_time_left(left)).unwrap();
        assert_eq!((game.check(&rules, placement), bot.search_stats().depth), (Ok(()), 1));
    }
}

#[test]
fn it_finds_a_perfect_clear_four_pieces_ahead() {
    let rules = Preset::Modern.rules();
    let (mut game, mut bot) = (game(&["######...."; 4], "LJOIZS"), master("3000"));
    for _ in 0..4 {
        let placement = bot.choose(&View::solo(&rules, &game).unwrap()).unwrap();
        game.place(&rules, placement).unwrap();
    }
    assert_eq!(game.board.stack_height(), 0);
}

#[test]
fn it_holds_for_the_t_spin_that_cancels_what_would_bury_it() {
    let rules = Preset::Modern.rules();
    let slot = ["###.......", "##...#####", "###.######"];
    let mut game = game(&[&slot[..], &["#########."; 12]].concat(), "OTSZJL");
    let row = GarbageRow::from_holes(rules.size, 1).unwrap();
    game.incoming = vec![Garbage { due: 1, row }; 9];
    let placement = master("500").choose(&View::solo(&rules, &game).unwrap()).unwrap();
    assert_eq!((placement.hold(), placement.spin()), (true, Spin::Full));
}

#[test]
fn it_plays_legally_by_other_settings_and_leaves_other_games_to_its_substitute() {
    let with = |key: &str, value: &str| {
        let mut rules = Preset::Modern.rules();
        let setting = Rules::SETTINGS.iter().find(|it| it.key == key).unwrap();
        (setting.set)(&mut rules, value).unwrap();
        rules
    };
    let own = [
        ("previews", "0"),
        ("previews", "1"),
        ("previews", "32"),
        ("hold", "false"),
        ("randomizer", "uniform"),
        ("pieces", "IO"),
        ("height", "40"),
        ("overflow", "strict"),
    ];
    for (key, value) in own {
        let mut bot = master("2000");
        assert_eq!(placements(with(key, value), &mut *bot, 30).len(), 30, "{key}");
        assert_eq!(bot.search_stats().moves, 30, "{key}");
    }
    for rules in [with("width", "8"), with("height", "10"), Preset::Nes.rules()] {
        let substitutes = placements(rules, &mut { Weights::BCTS }, 20);
        assert_eq!(placements(rules, &mut *master("500"), 20), substitutes);
    }
}

#[test]
fn budgets_read_as_typed() {
    let time = Limit::Time(Duration::from_millis(50));
    assert_eq!(" 50MS:4".parse(), Ok(Budget { limit: time, threads: 4 }));
    assert_eq!("5000".parse(), Ok(Budget::nodes(5000)));
    for wrong in ["", "10", "fast", "5ms:0", "5ms:65", "5ms:2:2"] {
        assert!(wrong.parse::<Budget>().is_err(), "{wrong}");
    }
}

#[test]
fn a_model_reads_back_and_a_damaged_one_is_refused() {
    let bytes = stackbout_models::MASTER_MODERN;
    assert!(Model::from_bytes(bytes).unwrap().to_bytes() == bytes);
    let not_finite = [&bytes[..bytes.len() - 4], &f32::NAN.to_le_bytes()].concat();
    for damaged in [&bytes[1..], &bytes[..bytes.len() - 1], &not_finite] {
        assert_eq!(Model::from_bytes(damaged).err(), Some(NotAModel));
    }
}

#[test]
fn training_from_nothing_learns_to_last() {
    let rules = Preset::Modern.rules();
    let training = Training { rules, placements: 30_000, nodes: 150, rates: [0.002; 2], seed: 1 };
    let mut lifetimes = Vec::new();
    training.run(None, |it| lifetimes.push(it.placements / it.top_outs.max(1)));
    assert!(2 * lifetimes[lifetimes.len() - 2] > 3 * lifetimes[0], "{lifetimes:?}");
}
