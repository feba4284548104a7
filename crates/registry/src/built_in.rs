//! The bots that have a name.

use stackbout_bots::{BotSpec, ByRules, Fahey, Noisy, Random, Weights};
use stackbout_imitate::OPPONENTS;
use stackbout_models as shipped;

use crate::imitator::Imitator;
use crate::master;
use crate::player::Player;

/// A name, a line of help, and what makes the bot.
type BuiltIn = (&'static str, &'static str, fn() -> anyhow::Result<Player>);

pub(crate) fn champion() -> anyhow::Result<ByRules<BotSpec>> {
    Ok(ByRules { plain: shipped::CHAMPION.parse()?, with_spins: shipped::CHAMPION_MODERN.parse()? })
}

const fn opponent<const LEVEL: usize>() -> BuiltIn {
    (OPPONENTS[LEVEL].name, OPPONENTS[LEVEL].about, || Imitator::shipped(&OPPONENTS[LEVEL]))
}

pub(crate) const BUILT_IN: &[BuiltIn] = &[
    ("dellacherie", "six features, weighted by hand", || Player::linear(Weights::DELLACHERIE)),
    ("fahey", "looks two pieces ahead; the imitation paper's opponent", || Player::opaque(Fahey)),
    ("bcts", "eight features, weighted by cross-entropy", || Player::linear(Weights::BCTS)),
    ("dt-10", "nine features, learned on a board 10 high", || Player::linear(Weights::DT_10)),
    ("dt-20", "nine features, learned on a board 20 high", || Player::linear(Weights::DT_20)),
    ("master", "the strongest where spins count; elsewhere it plays as champion", || {
        Player::opaque(master::with_budget(Default::default())?)
    }),
    ("champion", "tuned to win matches, and plans each move", || {
        Ok(Player::Either(champion()?.into()))
    }),
    ("champion-modern", "what champion plays as where T-spins count", || {
        Player::parse(shipped::CHAMPION_MODERN)
    }),
    ("hare", "tuned for the score of a short classic game", || Player::parse(shipped::HARE)),
    ("tortoise", "tuned to last, without a preview", || Player::parse(shipped::TORTOISE)),
    ("random", "drops each piece anywhere", || Player::opaque(Random::default())),
    ("novice", "dellacherie with many mistakes", || {
        Player::opaque(Noisy::new(Weights::DELLACHERIE, 5.0))
    }),
    ("casual", "dellacherie with some mistakes", || {
        Player::opaque(Noisy::new(Weights::DELLACHERIE, 3.0))
    }),
    opponent::<0>(),
    opponent::<1>(),
    opponent::<2>(),
    opponent::<3>(),
    opponent::<4>(),
    ("nes-expert", "imitates three expert NES games from NestrisChamps", || {
        Player::learned(shipped::NES_EXPERT)
    }),
    ("fahey-imitator", "the paper's learner, trained on fahey", || {
        Player::learned(shipped::FAHEY_IMITATOR)
    }),
];

pub(crate) fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|(name, ..)| *name)
}

/// The paragraph of `--help` that explains `BOT` and `PATH`.
pub fn help() -> String {
    let lines: Vec<_> =
        BUILT_IN.iter().map(|(name, about, _)| format!("  {name:17}{about}")).collect();
    format!(
        "BOT is a model, weights file or certificate, exec:COMMAND, tbp:COMMAND, or a built-in bot; NAME=BOT names it.\n{}\n\
         one:BOT, two:BOT and summed:BOT set how far weights look ahead; plan:10ms:BOT plans.\n\
         master:50ms thinks for that long, master:100000 for so many nodes, master:50ms:4 on four threads.\n\
         stronger:200:MODEL and stronger:-200:MODEL move a model of `imitate` by so many Elo.\n\n\
         PATH is a recording, a file that `import` reads, or a folder of them.",
        lines.join("\n")
    )
}

#[cfg(test)]
mod tests;
