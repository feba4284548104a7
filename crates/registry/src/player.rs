use std::sync::Arc;

use stackbout_bots::{BotFactory, BotSpec, ByRules, Weights};
use stackbout_learner::Model;
use stackbout_program::Program;

use crate::imitator::Imitator;

/// The kinds of bot, as far as commands and prefixes treat them differently.
#[derive(Clone)]
pub(crate) enum Player {
    Opaque(Arc<dyn BotFactory>),
    Linear(BotSpec),
    Either(Box<ByRules<BotSpec>>),
    Learned(Arc<Model>),
    Imitator(Imitator),
    External(Program),
}

impl Player {
    pub(crate) fn opaque(factory: impl BotFactory + 'static) -> anyhow::Result<Self> {
        Ok(Self::Opaque(Arc::new(factory)))
    }

    pub(crate) fn linear(weights: Weights) -> anyhow::Result<Self> {
        Ok(Self::Linear(weights.into()))
    }

    /// From the text of a weights file.
    pub(crate) fn parse(text: &str) -> anyhow::Result<Self> {
        Ok(Self::Linear(text.parse()?))
    }

    pub(crate) fn learned(bytes: &[u8]) -> anyhow::Result<Self> {
        Ok(Self::Learned(Arc::new(Model::from_bytes(bytes)?)))
    }

    pub(crate) fn factory(&self) -> Arc<dyn BotFactory> {
        match self {
            Self::Opaque(factory) => Arc::clone(factory),
            Self::Linear(spec) => spec.factory(),
            Self::Either(both) => Arc::new(both.map(|spec| spec.factory())),
            Self::Learned(model) => Arc::new(model.imitator()),
            Self::Imitator(imitator) => Arc::new(imitator.model.imitator()),
            Self::External(program) => Arc::new(program.clone()),
        }
    }

    pub(crate) fn specs(&self) -> Option<ByRules<BotSpec>> {
        match *self {
            Self::Linear(spec) => Some(ByRules { plain: spec, with_spins: spec }),
            Self::Either(ref both) => Some(**both),
            _ => None,
        }
    }
}
