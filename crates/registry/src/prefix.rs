//! The prefixes that change a bot: how far it looks ahead, or how strong it is.

use std::sync::Arc;

use stackbout_bots::{BotFactory, BotSpec, Budget, Merit, Planning, Search};

use crate::built_in::champion;
use crate::error::wrong_use;
use crate::imitator;
use crate::player::Player;

#[derive(Clone, Copy)]
pub(crate) enum Prefix {
    Search {
        pieces: usize,
        merit: Merit,
    },
    Plan(Budget),
    /// By so many Elo.
    Stronger(i32),
}

impl Prefix {
    /// The prefix as typed, its meaning, and the `BOT` after it.
    pub(crate) fn split(typed: &str) -> anyhow::Result<Option<(&str, Self, &str)>> {
        let Some((prefix, bot)) = typed.split_once(':') else { return Ok(None) };
        let (pieces, merit) = match prefix.to_ascii_lowercase().as_str() {
            "one" => (1, Merit::Final),
            "two" => (2, Merit::Final),
            "summed" => (2, Merit::Summed),
            "plan" => {
                let (budget, bot) = bot.split_once(':').unwrap_or_default();
                let budget = budget.parse().map_err(|remedy| {
                    wrong_use(format!("`{typed}` should read plan:BUDGET:BOT; for BUDGET {remedy}"))
                })?;
                return Ok(Some((&typed[..typed.len() - bot.len() - 1], Self::Plan(budget), bot)));
            }
            "stronger" => {
                let (elo, bot) = bot.split_once(':').unwrap_or_default();
                let stronger = Self::Stronger(imitator::elo(elo, typed)?);
                return Ok(Some((&typed[..typed.len() - bot.len() - 1], stronger, bot)));
            }
            _ => return Ok(None),
        };
        Ok(Some((prefix, Self::Search { pieces, merit }, bot)))
    }

    pub(crate) fn apply(self, label: &str, bot: &Player) -> anyhow::Result<Player> {
        let change = |spec: BotSpec| match self {
            Self::Search { pieces, merit } => {
                BotSpec { search: Search { pieces, merit, ..spec.search }, plan: None, ..spec }
            }
            Self::Plan(budget) => BotSpec { plan: Some(budget), ..spec },
            Self::Stronger(_) => spec,
        };
        match (self, bot.specs()) {
            (Self::Stronger(elo), _) => imitator::stronger(elo, label, bot),
            (_, Some(specs)) => Ok(Player::Either(specs.map(change).into())),
            // A bot without weights of its own needs another's, to judge how a playout went.
            (Self::Plan(budget), None) if !matches!(bot, Player::External(_)) => {
                let planning =
                    |judge: BotSpec| Planning::over(bot.factory(), judge.weights, budget);
                Player::opaque(
                    champion()?.map(|judge| Arc::new(planning(judge)) as Arc<dyn BotFactory>),
                )
            }
            (Self::Plan(_), None) => {
                Err(wrong_use(format!("cannot plan over `{label}`, which is another program")))
            }
            (Self::Search { .. }, None) => Err(wrong_use(format!(
                "`{label}` has no weights to look ahead with; give a weights file, or a bot such as bcts"
            ))),
        }
    }
}
