//! The bots that have a name.

use stackbout_bots::{ByRules, Clumsy, Fahey, Random, Recipe, Weights};

use super::{Player, model, ours};

pub(super) struct BuiltIn {
    pub(super) name: &'static str,
    pub(super) about: &'static str,
    pub(super) make: fn() -> anyhow::Result<Player>,
}

pub(super) fn champion() -> anyhow::Result<ByRules<Recipe>> {
    Ok(ByRules {
        plain: include_str!("../../../models/champion.toml").parse()?,
        with_spins: include_str!("../../../models/champion-modern.toml").parse()?,
    })
}

pub(super) const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "dellacherie",
        about: "six features, weighted by hand",
        make: || Ok(Player::Linear(Weights::DELLACHERIE.into())),
    },
    BuiltIn {
        name: "fahey",
        about: "looks two pieces ahead; the imitation paper's opponent",
        make: || ours(Fahey),
    },
    BuiltIn {
        name: "bcts",
        about: "eight features, weighted by cross-entropy",
        make: || Ok(Player::Linear(Weights::BCTS.into())),
    },
    BuiltIn {
        name: "dt-10",
        about: "nine features, learned on a board 10 high",
        make: || Ok(Player::Linear(Weights::DT_10.into())),
    },
    BuiltIn {
        name: "dt-20",
        about: "nine features, learned on a board 20 high",
        make: || Ok(Player::Linear(Weights::DT_20.into())),
    },
    BuiltIn {
        name: "champion",
        about: "tuned to win matches, and plans each move",
        make: || Ok(Player::Either(champion()?.into())),
    },
    BuiltIn {
        name: "champion-modern",
        about: "what champion plays as where T-spins count",
        make: || Ok(Player::Linear(champion()?.with_spins)),
    },
    BuiltIn {
        name: "hare",
        about: "tuned for the score of a short classic game",
        make: || Ok(Player::Linear(include_str!("../../../models/hare.toml").parse()?)),
    },
    BuiltIn {
        name: "tortoise",
        about: "tuned to last, without a preview",
        make: || Ok(Player::Linear(include_str!("../../../models/tortoise.toml").parse()?)),
    },
    BuiltIn {
        name: "random",
        about: "drops each piece anywhere",
        make: || ours(Random::default()),
    },
    BuiltIn {
        name: "novice",
        about: "dellacherie with many mistakes",
        make: || ours(Clumsy::new(Weights::DELLACHERIE, 5.0)),
    },
    BuiltIn {
        name: "casual",
        about: "dellacherie with some mistakes",
        make: || ours(Clumsy::new(Weights::DELLACHERIE, 3.0)),
    },
    BuiltIn {
        name: "nes-expert",
        about: "imitates three expert NES games from NestrisChamps",
        make: || model(include_bytes!("../../../models/nes-expert.sbm")),
    },
    BuiltIn {
        name: "fahey-imitator",
        about: "the paper's learner, trained on fahey",
        make: || model(include_bytes!("../../../models/fahey-imitator.sbm")),
    },
];
