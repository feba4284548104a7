//! The bots that have a name.

use stackbout_bots::{BotSpec, ByRules, Fahey, Noisy, Random, Weights};
use stackbout_models as shipped;

use crate::player::Player;

pub(crate) struct BuiltIn {
    pub(crate) name: &'static str,
    about: &'static str,
    pub(crate) make: fn() -> anyhow::Result<Player>,
}

pub(crate) fn champion() -> anyhow::Result<ByRules<BotSpec>> {
    Ok(ByRules { plain: shipped::CHAMPION.parse()?, with_spins: shipped::CHAMPION_MODERN.parse()? })
}

pub(crate) const BUILT_IN: &[BuiltIn] = &[
    BuiltIn {
        name: "dellacherie",
        about: "six features, weighted by hand",
        make: || Ok(Player::Linear(Weights::DELLACHERIE.into())),
    },
    BuiltIn {
        name: "fahey",
        about: "looks two pieces ahead; the imitation paper's opponent",
        make: || Player::opaque(Fahey),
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
        make: || Ok(Player::Linear(shipped::HARE.parse()?)),
    },
    BuiltIn {
        name: "tortoise",
        about: "tuned to last, without a preview",
        make: || Ok(Player::Linear(shipped::TORTOISE.parse()?)),
    },
    BuiltIn {
        name: "random",
        about: "drops each piece anywhere",
        make: || Player::opaque(Random::default()),
    },
    BuiltIn {
        name: "novice",
        about: "dellacherie with many mistakes",
        make: || Player::opaque(Noisy::new(Weights::DELLACHERIE, 5.0)),
    },
    BuiltIn {
        name: "casual",
        about: "dellacherie with some mistakes",
        make: || Player::opaque(Noisy::new(Weights::DELLACHERIE, 3.0)),
    },
    BuiltIn {
        name: "nes-expert",
        about: "imitates three expert NES games from NestrisChamps",
        make: || Player::learned(shipped::NES_EXPERT),
    },
    BuiltIn {
        name: "fahey-imitator",
        about: "the paper's learner, trained on fahey",
        make: || Player::learned(shipped::FAHEY_IMITATOR),
    },
];

pub(crate) fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|bot| bot.name)
}

/// The paragraph of `--help` that explains `BOT` and `PATH`.
pub fn help() -> String {
    let lines: Vec<_> =
        BUILT_IN.iter().map(|bot| format!("  {:17}{}", bot.name, bot.about)).collect();
    format!(
        "BOT is a model, weights file or certificate, exec:COMMAND, tbp:COMMAND, or a built-in bot; NAME=BOT names it.\n{}\n\
         one:BOT, two:BOT and summed:BOT set how far weights look ahead; plan:10ms:BOT plans.\n\n\
         PATH is a recording, a file that `import` reads, or a folder of them.",
        lines.join("\n")
    )
}
