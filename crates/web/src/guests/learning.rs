//! From a visitor's games to their imitator, and a game of each to show side by side.

use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use axum::body::Bytes;
use serde_json::json;
use stackbout_arena::record_one;
use stackbout_bots::{BotError, Paced};
use stackbout_engine::Name;
use stackbout_imitate::{Corpus, Figures, ImitateError, Model, Options, imitate};
use stackbout_ladder::lower_priority;
use stackbout_record::Recording;
use stackbout_server::PersonMatch;
use stackbout_viewer::ReplayData;

/// The latest placements that are learned from, and those that the imitator plays to be calibrated.
/// Together they bound the time that one visitor takes.
const PLACEMENTS: u64 = 2000;
const PRACTICE: usize = 12_000;
/// The most placements that the imitator shows.
const SHOWN: u64 = 300;
/// As `nice` counts. The rooms come first.
const NICENESS: i32 = 5;

/// In hundredths.
#[derive(Default)]
pub(super) struct Progress(AtomicU64);

impl Progress {
    pub(super) fn share(&self) -> f64 {
        self.0.load(Ordering::Relaxed) as f64 / 100.0
    }
}

pub(super) struct Job {
    pub(super) name: Name,
    /// Each with the visitor's seat, newest first.
    pub(super) games: Vec<(Arc<PersonMatch>, usize)>,
    pub(super) progress: Arc<Progress>,
}

pub(crate) struct Learned {
    pub(crate) name: Name,
    pub(crate) model: Model,
    pub(crate) teacher: Figures,
    pub(crate) imitator: Figures,
    /// As JSON: one of the visitor's games, and the imitator with the same pieces.
    pub(crate) games: Bytes,
}

impl Job {
    /// Takes seconds, on one thread. A failure is a sentence for the visitor.
    pub(super) fn run(self) -> Result<Learned, String> {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
        let pool = pool.start_handler(|_| lower_priority(NICENESS)).build();
        let pool = pool.map_err(|error| format!("The server cannot start a thread: {error}."))?;
        pool.install(|| self.learn()).map_err(|error| match error {
            ImitateError::TooFew(pieces) => {
                format!("{pieces} pieces are too few to learn from. Play another game, which adds to them.")
            }
            error => format!("It could not be learned: {error}. Play another game, and try again."),
        })
    }

    fn learn(self) -> Result<Learned, ImitateError> {
        let mut corpus = Corpus::new(Vec::new()).without_others().with_limit(PLACEMENTS);
        let (mut shown, mut newest_rules) = (None, None);
        for (played, own_seat) in &self.games {
            if corpus.decisions() < PLACEMENTS
                && let Ok(recording) = Recording::from_bytes(&played.recording)
                && let Some(pieces @ 1..) = recording.last().get(*own_seat).map(|it| it.tally.pieces)
                // A model is for one set of rules: those of the newest game.
                && let rules = recording.header().rules.without_goal()
                && *newest_rules.get_or_insert(rules) == rules
            {
                corpus.add_seats(&recording, |seat| seat == *own_seat);
                // A game alone compares best, since the imitator gets no garbage.
                let merit = (pieces >= 20, recording.header().players.len() == 1);
                if shown.as_ref().is_none_or(|(best, _)| merit > *best) {
                    shown = Some((merit, (recording, *own_seat, played.seed, pieces)));
                }
            }
        }
        let report = |done, all| self.progress.0.store(100 * done / all, Ordering::Relaxed);
        let imitation =
            imitate(&corpus, Options { practice: PRACTICE, ..Options::default() }, &report)?;
        let model = imitation.model;

        let (_, (recording, seat, seed, pieces)) = shown.ok_or(ImitateError::TooFew(0))?;
        let mut rules = recording.header().rules;
        rules.max_pieces = SHOWN.min(pieces).try_into().ok();
        let player = (Name::lossy("imitator"), Box::new(Paced(Box::new(model.imitator()))) as _);
        let imitated = record_one(vec![player], rules, seed)
            .map_err(|error| BotError::Failed(error.to_string()))?;
        let replay = |recording| ReplayData::of(recording).without_names();
        let games = json!([{"replay": replay(&recording), "seat": seat}, {"replay": replay(&imitated), "seat": 0}]);
        Ok(Learned {
            name: self.name,
            model,
            teacher: imitation.teacher,
            imitator: imitation.imitator,
            games: games.to_string().into(),
        })
    }
}
