use std::sync::LazyLock;
use std::time::Duration;

use stackbout_bots::{Bot, Noisy, Seating, Weights, place, play};
use stackbout_engine::{
    Board, Game, Match, Name, Piece, Placement, Preset, Rules, SeatCount, Stream, View,
};
use stackbout_record::{Header, Origin, Player, Recorder, Recording};

use crate::choices::Choices;
use crate::fit::{Example, add_gradient};
use crate::network::{Network, Scores, head};
use crate::policy::Policy;
use crate::*;

/// A match of noisy players called `p0`, `p1` and so on, who take longer to go further.
fn recorded(rules: Rules, noises: &[f64], seed: u64) -> Recording {
    let name = |seat| Player { name: Name::lossy(&format!("p{seat}")), person: false };
    let players = (0..noises.len()).map(name).collect();
    let header = Header { rules, players, started: None, origin: Origin::Played };
    let mut playing = Match::new(rules, SeatCount::new(noises.len()).unwrap(), seed);
    let mut recorder = Recorder::new(&header, &playing);
    let mut bots: Vec<_> = noises.iter().map(|it| Noisy::new(Weights::DELLACHERIE, *it)).collect();
    for bot in &mut bots {
        bot.start(&Seating::solo(rules, seed)).unwrap();
    }
    let mut thought = [Duration::ZERO; 8];
    while !playing.is_over() {
        for (seat, bot) in bots.iter_mut().enumerate() {
            let Some(view) = playing.view(seat) else { continue };
            let placement = bot.choose(&view).unwrap();
            thought[seat] = Duration::from_millis(400 + 100 * placement.x().abs_diff(4) as u64);
            place(&mut playing, seat, placement).unwrap();
            recorder.step(&playing, Duration::ZERO, |seat| thought[seat]);
        }
    }
    Recording::from_bytes(&recorder.close(seed)).unwrap()
}

fn corpus(placements: u64) -> Corpus {
    let mut corpus = Corpus::new(Vec::new()).with_limit(placements);
    for seed in 0.. {
        if corpus.decisions() == placements {
            break;
        }
        corpus.add(&recorded(Rules::default(), &[5.0], seed));
    }
    corpus
}

const QUICK: Options = Options { seed: 1, practice: 1000 };

static NOVICE: LazyLock<Imitation> =
    LazyLock::new(|| imitate(&corpus(1500), Options::default(), &|_, _| ()).unwrap());

#[test]
fn an_imitator_dies_errs_and_thinks_as_its_teacher_does() {
    let ratio = |figure| NOVICE.imitator.get(figure).unwrap() / NOVICE.teacher.get(figure).unwrap();
    assert!((0.65..1.5).contains(&ratio(Figure::PiecesADeath)), "{}", ratio(Figure::PiecesADeath));
    assert!((0.8..1.2).contains(&ratio(Figure::NewHoles)), "{}", ratio(Figure::NewHoles));
    assert!((0.9..1.1).contains(&ratio(Figure::MedianThink)), "{}", ratio(Figure::MedianThink));
    let held_out = NOVICE.held_out.unwrap();
    assert!(held_out.similarity > 0.3 && held_out.bits < 3.5, "{held_out:?}");

    let unseen = recorded(Rules::default(), &[5.0], 99);
    let error = |decision| {
        let expected = NOVICE.model.expected_time(&Rules::default(), &decision).unwrap();
        expected.abs_diff(decision.think).as_millis()
    };
    let errors: u128 = unseen.decisions().map(error).sum();
    assert!(errors / u128::from(unseen.placements()) < 70, "a constant time is 120 ms off");
}

#[test]
fn the_threads_change_nothing() {
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        pool.install(|| imitate(&corpus(100), QUICK, &|_, _| ()).unwrap().model)
    };
    assert_eq!(on_threads(1), on_threads(3));
}

fn pieces(model: &Model, rules: Rules, seed: u64) -> Vec<Placement> {
    let mut placed = Vec::new();
    play(rules, seed, &mut [&mut model.imitator()], |_, placement| placed.push(placement)).unwrap();
    placed
}

#[test]
fn a_model_survives_its_file_and_repeats_for_a_seed() {
    let bytes = NOVICE.model.to_bytes();
    assert!(Model::recognises(&bytes) && !Model::recognises(stackbout_models::NES_EXPERT));
    let read = Model::from_bytes(&bytes).unwrap();
    assert_eq!(pieces(&read, Rules::default(), 3), pieces(&NOVICE.model, Rules::default(), 3));
    assert!(Model::from_bytes(&bytes[..bytes.len() - 1]).is_err());

    let mut broken = read;
    std::sync::Arc::make_mut(&mut broken.policy).network.head.pop();
    assert_eq!(Model::from_bytes(&broken.to_bytes()), Err(ModelError::Impossible));

    let own: Vec<_> = recorded(Rules::default(), &[5.0], 0).decisions().collect();
    let other: Vec<_> = recorded(Rules::default(), &[5.0], 99).decisions().collect();
    assert_eq!([own, other].map(|game| NOVICE.model.has_seen(&game)), [true, false]);
}

#[test]
fn stronger_lasts_longer() {
    let lasts = |elo| -> usize {
        let mut rules = Rules::default();
        rules.max_pieces = 400.try_into().ok();
        (0..12).map(|seed| pieces(&NOVICE.model.stronger(elo), rules, seed).len()).sum()
    };
    let [weaker, same, stronger] = [-400, 0, 400].map(lasts);
    assert!(weaker < same && same < stronger, "{weaker} {same} {stronger}");
}

#[test]
fn the_opponents_play_legally_on_any_board() {
    let beginner = OPPONENTS[0].model().unwrap();
    for (seed, preset) in Preset::ALL.iter().enumerate() {
        for (width, height) in [(4, 1), (5, 40), (10, 20), (16, 6)] {
            let mut rules = preset.rules();
            rules.size = stackbout_engine::Size::new(width, height).unwrap();
            rules.max_pieces = 150.try_into().ok();
            assert!(!pieces(&beginner, rules, seed as u64).is_empty());
        }
    }
}

fn under_a_ledge() -> (Rules, Game, Placement) {
    let rules = Preset::League.rules();
    let board = Board::from_rows(rules.size, &["##........", ".......###"]).unwrap();
    let tuck = Placement::from_cells(&[[0, 0], [1, 0], [2, 0], [3, 0]]).unwrap();
    (rules, Game::on(board, [Piece::I, Piece::T, Piece::O]), tuck)
}

#[test]
fn every_legal_placement_has_a_chance_and_is_drawn_by_it() {
    let (rules, game, _) = under_a_ledge();
    let view = View::solo(&rules, &game).unwrap();
    let mut bot = OPPONENTS[0].model().unwrap().stronger(-800).imitator();
    let chances = bot.chances(&view).unwrap();
    assert!(chances.iter().map(|it| it.0).eq(game.placements(&rules)));
    assert!(chances.iter().all(|it| it.1 > 0.0));
    assert!((chances.iter().map(|it| it.1).sum::<f64>() - 1.0).abs() < 1e-4);
    let drawn: Vec<_> = (0..3000).map(|_| bot.choose(&view).unwrap()).collect();
    for (placement, chance) in chances {
        let share = drawn.iter().filter(|it| **it == placement).count() as f64 / 3000.0;
        assert!((share - chance).abs() < 0.03, "{placement}: {share} against {chance}");
    }
}

#[test]
fn a_missed_tuck_lands_on_the_ledge() {
    let (rules, game, tuck) = under_a_ledge();
    let choices = Choices::of(&rules, &game);
    let meant = choices.position_of(tuck).unwrap();
    let slips = crate::slips::Slips::new(&choices).of(meant).into_iter();
    let corner = |index: u16| {
        let placement = choices.candidates[usize::from(index)].placement;
        (placement.x(), placement.y())
    };
    let results: Vec<_> = slips.map(|slip| (slip.kind, corner(slip.placed))).collect();
    assert_eq!([results[1], results[5]], [(0, (1, 2)), (2, (0, 2))]);
}

#[test]
fn the_gradient_is_that_of_the_likelihood() {
    let (rules, game, tuck) = under_a_ledge();
    let on_the_ledge = game.board.drop(tuck.shape(), 1).unwrap();
    let mut example = Example::new(&rules, &game, on_the_ledge).unwrap();
    example.choices.danger = 0.5;
    let mut network = Network::random(&mut Stream::new(1, 0));
    network.head[head::SLIPS].fill(-1.0);
    let mut gradient = Network::zero();
    add_gradient(&network, &Default::default(), &example, &mut Scores::default(), &mut gradient);

    let loss = |change: &dyn Fn(&mut Network)| {
        let mut policy = Policy { network: network.clone(), openers: Default::default() };
        change(&mut policy.network);
        -policy.chances(&example.choices, &Default::default())[example.placed].ln()
    };
    let parts = [head::LINEAR, head::OUTPUT, head::SCALE, head::SLIPS, head::SLIPS_IN_DANGER];
    for index in parts.into_iter().flatten() {
        let slope =
            (loss(&|it| it.head[index] += 0.01) - loss(&|it| it.head[index] -= 0.01)) / 0.02;
        assert!((slope - gradient.head[index]).abs() < 0.02, "head {index}");
    }
    let steepest = (0..gradient.body.len()).max_by_key(|&it| gradient.body[it].abs().to_bits());
    let index = steepest.unwrap();
    let slope = (loss(&|it| it.body[index] += 1e-3) - loss(&|it| it.body[index] -= 1e-3)) / 2e-3;
    assert!((slope / gradient.body[index] - 1.0).abs() < 0.1);
}

#[test]
fn won_games_are_no_deaths_and_garbage_comes_again_in_practice() {
    let rules = Preset::Modern.rules();
    let mut corpus = Corpus::new(vec![Name::lossy("P\u{200d}0")]);
    for seed in 0..6 {
        corpus.add(&recorded(rules, &[0.0, 8.0], seed));
    }
    let (teacher, _) = corpus.teacher().unwrap();
    assert_eq!((teacher.games(), teacher.deaths()), (6, 0));

    let mut loser = Corpus::new(vec![Name::lossy("p1")]);
    loser.add(&recorded(rules, &[0.0, 4.0], 0));
    let (teacher, conditions) = loser.teacher().unwrap();
    assert_eq!(teacher.deaths(), 1);
    let incoming = |rows: &mut usize, view: &View, _, _| *rows += view.game().incoming.len();
    let (_, rows) = conditions.play(&Weights::BCTS, (1600, 1), incoming).unwrap();
    assert!(rows.iter().sum::<usize>() > 0);
}

#[test]
fn the_sample_is_bounded_and_the_figures_count_everything() {
    let mut rules = Rules::default();
    rules.max_pieces = 5000.try_into().ok();
    let (game, mut corpus) = (recorded(rules, &[0.0], 1), Corpus::new(Vec::new()));
    for _ in 0..10 {
        corpus.add(&game);
    }
    let kept: usize = corpus.teacher.stretches.values().map(|stretch| stretch.steps.len()).sum();
    assert_eq!((corpus.decisions(), kept), (50_000, 32_000));
    let too_few = imitate(&self::corpus(19), QUICK, &|_, _| ());
    assert!(matches!(too_few, Err(ImitateError::TooFew(19))));
}
