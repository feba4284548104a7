//! The bots that `imitate` makes: model files, the shipped opponents, and `stronger:ELO:MODEL`.

use std::sync::Arc;

use stackbout_engine::Rules;
use stackbout_imitate::{MAX_ELO, Model, Opponent};

use crate::error::wrong_use;
use crate::player::Player;

#[derive(Clone)]
pub(crate) struct Imitator {
    pub(crate) model: Arc<Model>,
    /// Its teacher's. A shipped opponent has none.
    pub(crate) rules: Option<Box<Rules>>,
}

impl Imitator {
    pub(crate) fn read(bytes: &[u8]) -> anyhow::Result<Player> {
        let model = Model::from_bytes(bytes)?;
        Ok(Player::Imitator(Self { rules: Some(model.rules().into()), model: model.into() }))
    }

    pub(crate) fn shipped(opponent: &Opponent) -> anyhow::Result<Player> {
        Ok(Player::Imitator(Self { model: opponent.model()?.into(), rules: None }))
    }
}

/// The ELO of `stronger:ELO:MODEL`.
pub(crate) fn elo(word: &str, typed: &str) -> anyhow::Result<i32> {
    word.parse().ok().filter(|elo| (-MAX_ELO..=MAX_ELO).contains(elo)).ok_or_else(|| {
        wrong_use(format!(
            "`{typed}` should read stronger:ELO:MODEL; for ELO give a whole number from -{MAX_ELO} to {MAX_ELO}"
        ))
    })
}

pub(crate) fn stronger(elo: i32, label: &str, bot: &Player) -> anyhow::Result<Player> {
    let cause = match bot {
        Player::Imitator(Imitator { model, rules }) => {
            let model = model.stronger(elo).into();
            return Ok(Player::Imitator(Imitator { model, rules: rules.clone() }));
        }
        Player::Learned(_) => "was made by `train`; run `stackbout imitate` on its games",
        _ => "is another kind of bot; give such a file, or an opponent such as intermediate",
    };
    Err(wrong_use(format!("stronger: takes a model of `imitate`, and `{label}` {cause}")))
}
