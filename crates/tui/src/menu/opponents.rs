//! The opponents that the menu offers.

use stackbout_engine::Rules;
use stackbout_imitate::OPPONENTS;
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use super::Menu;
use super::models::ModelFile;

/// From the weakest up.
pub(super) const STRENGTHS: [(&str, &str); 7] = [
    ("very easy", "novice"),
    ("easy", "casual"),
    ("medium", "dellacherie"),
    ("hard", "bcts"),
    ("very hard", "fahey"),
    ("very strong", "champion"),
    ("strongest", "master"),
];

#[derive(Clone)]
enum Player {
    BuiltIn(&'static str),
    Model(Box<ModelFile>),
    Stronger(Box<ModelFile>),
}

/// One entry of the list of opponents.
pub(super) struct Opponent {
    pub(super) label: String,
    pub(super) about: String,
    player: Player,
}

impl Opponent {
    pub(super) fn shipped() -> impl Iterator<Item = Self> {
        OPPONENTS.into_iter().map(|it| Self {
            label: it.name.to_owned(),
            about: format!("{}: {}", it.name, it.about),
            player: Player::BuiltIn(it.name),
        })
    }

    fn classic() -> impl Iterator<Item = Self> {
        STRENGTHS.into_iter().map(|(level, name)| Self {
            label: format!("{name} ({level})"),
            about: "A bot that plays by calculation, and not like a person".to_owned(),
            player: Player::BuiltIn(name),
        })
    }

    /// The model as it is and, if it can be, a little stronger.
    pub(super) fn of_model(model: &ModelFile) -> Vec<Self> {
        let label = &model.label;
        let (rules, file) = (model.rules_name(), Box::new(model.clone()));
        let plain = Self {
            label: format!("{label} ({rules})"),
            about: "Has the style, mistakes and speed of the player that it learned from"
                .to_owned(),
            player: Player::Model(file.clone()),
        };
        let stronger = model.bot.imitator().map(|_| Self {
            label: format!("{label}, stronger ({rules})"),
            about: "The same style, but a little tidier and faster, with fewer slips".to_owned(),
            player: Player::Stronger(file),
        });
        [plain].into_iter().chain(stronger).collect()
    }

    pub(super) fn bot(&self) -> anyhow::Result<NamedBot> {
        match &self.player {
            Player::BuiltIn(name) => NamedBot::find(name, Stderr::Hide),
            Player::Model(model) => Ok(model.bot.clone()),
            Player::Stronger(model) => model.stronger(),
        }
    }

    /// The rules that it learned, if it is an imitator.
    pub(super) fn rules(&self) -> Option<Rules> {
        match &self.player {
            Player::BuiltIn(_) => None,
            Player::Model(model) | Player::Stronger(model) => model.bot.rules(),
        }
    }
}

impl Menu<'_> {
    pub(super) fn opponents(&self) -> Vec<Opponent> {
        let mut opponents: Vec<_> = Opponent::shipped().collect();
        let models = [self.my_imitators(), self.other_imitators()].concat();
        opponents.extend(models.iter().flat_map(Opponent::of_model));
        opponents.extend(Opponent::classic());
        opponents
    }
}
