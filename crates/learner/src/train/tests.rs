use std::path::Path;
use std::sync::Mutex;

use stackbout_bots::{Bot, play};
use stackbout_engine::{Match, SeatCount};

use super::*;
use crate::testing::{episodes, paper, rules};
use crate::{Share, similarity};

fn train_quietly(episodes: &[Episode]) -> Result<Trained, TrainError> {
    train(episodes, &paper(), &|_| ())
}

#[test]
fn an_imitator_agrees_with_its_teacher_and_survives_with_or_without_a_preview() {
    let trained = train_quietly(&episodes("max_pieces=3000", 1, 1)).unwrap();
    assert_eq!((trained.decisions, trained.held_out), (3000, 600));
    // Chance agrees once in twenty, and clears next to nothing.
    assert!(trained.similarity.unwrap() > 0.65, "{:?}", trained.similarity);
    for changes in ["max_pieces=300", "max_pieces=300 previews=0"] {
        let mut imitator = trained.model.imitator();
        let mut game = Match::new(rules(changes), SeatCount::SOLO, 2);
        while let Some(view) = game.view(0) {
            game.place(0, imitator.choose(&view).unwrap()).unwrap();
        }
        assert!(game.games()[0].tally.lines > 100, "{changes}: {:?}", game.games()[0]);
    }
}

#[test]
fn the_similarity_is_that_of_a_model_which_never_saw_the_held_out_play() {
    let whole = episodes("max_pieces=500", 1, 1);
    let (mut start, mut end) = (whole.clone(), whole.clone());
    end[0].decisions = start[0].decisions.split_off(400);
    for filter in [false, true] {
        let learn = |episodes, held_out| {
            train(episodes, &Options { filter, held_out, ..paper() }, &|_| ()).unwrap()
        };
        let on_the_end = |it: &Trained| similarity(&it.model.imitator(), &end, &|_| ()).unwrap();
        let (measured, blind) = (learn(&whole, Share::FIFTH), learn(&start, Share::NONE));
        assert_eq!(blind.similarity, None);
        assert_eq!(measured.similarity, on_the_end(&blind).similarity());
        assert_ne!(measured.similarity, on_the_end(&measured).similarity());
        assert_eq!(measured.model, learn(&whole, Share::NONE).model);
    }
}

#[test]
fn any_number_of_threads_gives_the_same_model_and_steady_progress() {
    let games: Vec<_> = (1..6).flat_map(|seed| episodes("max_pieces=120", 1, seed)).collect();
    let on_threads = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build().unwrap();
        let reports = Mutex::new(Vec::new());
        let report = |progress| reports.lock().unwrap().push(progress);
        let trained = pool.install(|| train(&games, &paper(), &report)).unwrap();

        let reports: Vec<Progress> = reports.into_inner().unwrap();
        let (first, last) = (reports[0], reports[reports.len() - 1]);
        assert_eq!((first.done, last.done), (0, first.total));
        let is_small_step = |it: &[Progress]| it[1].done - it[0].done < first.total / 6;
        assert!(reports.windows(2).all(is_small_step), "{reports:?}");
        trained
    };
    assert_eq!(on_threads(1), on_threads(5));
}

#[test]
fn every_method_learns_and_plays_near_the_spawn_under_block_out() {
    for changes in ["preset=league", "preset=nes", "overflow=block-out"] {
        let changes = format!("{changes} height=9 max_pieces=60");
        let games: Vec<_> = (1..5).flat_map(|seed| episodes(&changes, 2, seed)).collect();
        for &method in Method::ALL {
            let trained = train(&games, &Options { method, ..paper() }, &|_| ()).unwrap();
            assert!(
                trained.similarity > Some(0.3),
                "{method}, {changes}: {:?}",
                trained.similarity
            );
            let [mut one, mut other] = [(); 2].map(|()| trained.model.imitator());
            let ended = play(rules(&changes), 9, &mut [&mut one, &mut other], |_, _| ()).unwrap();
            assert!(ended.games()[0].tally.lines > 5, "{method}, {changes}");
        }
    }
}

#[test]
fn a_scarce_piece_is_named_with_what_it_has_and_needs() {
    let mut games = episodes("max_pieces=300", 1, 1);
    let mut seen = 0;
    games[0].decisions.retain(|it| {
        seen += usize::from(it.placement.piece() == Piece::S);
        it.placement.piece() != Piece::S || seen <= 9
    });
    assert_eq!(
        train_quietly(&games).unwrap_err().to_string(),
        "the piece S has too few examples: 9, and 10 are needed (tucks and losing placements do \
         not count); add more or longer games"
    );
}

#[test]
fn a_piece_that_only_the_held_out_game_has_is_still_learned() {
    let games =
        [episodes("pieces=IO max_pieces=80", 1, 1), episodes("pieces=T max_pieces=20", 1, 2)];
    let trained = train_quietly(&games.concat()).unwrap();
    assert_eq!((trained.held_out, trained.similarity), (20, Some(0.0)));
    assert!(trained.model.imitator.policy.knows(Piece::T));
}

#[test]
fn mixed_widths_and_no_play_are_refused() {
    let games = [episodes("max_pieces=9", 1, 1), episodes("max_pieces=9 width=6", 1, 2)].concat();
    assert_eq!(
        train_quietly(&games).unwrap_err().to_string(),
        "g1 is 10 columns wide and g2 is 6, but a model plays one width; train on each apart"
    );
    assert_eq!(train_quietly(&[]), Err(TrainError::NoDecisions));
}

#[test]
fn the_smallest_and_the_largest_boards_can_be_learned() {
    for size in ["width=4 height=1 pieces=I", "width=4 height=6", "width=16 height=40"] {
        let game = |seed| episodes(&format!("{size} max_pieces=30"), 1, seed);
        let trained = train_quietly(&(0..20).flat_map(game).collect::<Vec<_>>()).unwrap();
        assert!(trained.similarity.unwrap() > 0.3, "{size}: {:?}", trained.similarity);
    }
}

#[test]
#[ignore = "needs the NES games from the folder that STACKBOUT_DATA names"]
fn two_nes_games_predict_the_third() {
    let folder = Path::new(&std::env::var("STACKBOUT_DATA").unwrap()).join("nes");
    let games = ["expert-a.ngf", "expert-b.ngf", "expert-c.ngf"].map(|file| {
        let loaded = stackbout_record::load(&folder.join(file)).unwrap().remove(0);
        Episode::from_recording(&loaded.name, &loaded.recording).remove(0)
    });
    for third in 0..games.len() {
        let mut two = games.to_vec();
        let third = [two.remove(third)];
        let imitator = train_quietly(&two).unwrap().model.imitator();
        let agreement = similarity(&imitator, &third, &|_| ()).unwrap();
        assert!(agreement.similarity().unwrap() >= 0.56, "{}: {agreement:?}", third[0].name);
    }
}
