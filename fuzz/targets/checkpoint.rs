#![no_main]

use serde_json::Value;
use stackbout_bots::{BotSpec, FeatureSet};
use stackbout_engine::Settings;
use stackbout_learner::{Evolution, Objective, Optimiser, OptimiserConfig, Target, Trial, Tuner};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| feed(bytes));

fn feed(bytes: &[u8]) {
    let Ok(stored) = serde_json::from_slice::<Value>(bytes) else { return };
    let Ok(mut evolution) = serde_json::from_value::<Evolution>(stored["evolution"].clone()) else {
        return;
    };
    let rules = Settings::from_iter([("max_pieces", 3)]).rules().unwrap();
    let (target, trial) =
        (Target::Linear(BotSpec::default()), Trial::new(rules, Objective::Lines, Vec::new()));
    let tuner = Tuner { features: FeatureSet::DELLACHERIE, target, trial, games: 1 };
    // Those of the sample under `tests/stored`.
    let breeding = OptimiserConfig {
        population: 6,
        elite: 2,
        generations: 4,
        ..Optimiser::CrossEntropy.defaults(1)
    };
    if evolution.continues(&tuner.begin(breeding)) {
        tuner.step(&mut evolution, &|| ()).unwrap();
        let _ = stackbout_lab::learning_curve("lines", evolution.history());
    }
}
