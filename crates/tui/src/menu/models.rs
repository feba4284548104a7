//! The imitators in the person's folder of models.

use std::path::{Path, PathBuf};

use stackbout_engine::{Name, Rules};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use super::Menu;
use super::library::{rules_name, same_game};

const OWN_PREFIX: &str = "my-imitator-";
/// The Elo by which "a little stronger" is meant to be stronger.
const A_LITTLE_STRONGER: i32 = 100;

/// A model file that has been read.
#[derive(Clone)]
pub(super) struct ModelFile {
    pub(super) path: PathBuf,
    pub(super) bot: NamedBot,
    /// What the menu calls it.
    pub(super) label: String,
}

impl ModelFile {
    /// It plays as `NAME (imitator)`, so that results against it add up under one name.
    pub(super) fn open(path: &Path) -> anyhow::Result<Self> {
        // So that no file's name is taken for a built-in bot or a prefix.
        let path = std::path::absolute(path)?;
        let mut bot = NamedBot::find(&path.to_string_lossy(), Stderr::Hide)?;
        let mut label = bot.name.to_string();
        if let Some([teacher]) = bot.imitator().map(|model| model.players()) {
            label = format!("{teacher}'s imitator");
            bot.name = Name::lossy(&format!("{:.40} (imitator)", teacher.as_str()));
        }
        Ok(Self { path, bot, label })
    }

    /// One of the person's own, whatever name they played under.
    pub(super) fn open_own(path: &Path) -> anyhow::Result<Self> {
        let mut model = Self::open(path)?;
        model.bot.name = Name::lossy("imitator");
        model.label = "my imitator".to_owned();
        Ok(model)
    }

    /// The same style, a little stronger. Only a model of `imitate` can be.
    pub(super) fn stronger(&self) -> anyhow::Result<NamedBot> {
        let typed = format!("stronger:{A_LITTLE_STRONGER}:{}", self.path.display());
        let mut bot = NamedBot::find(&typed, Stderr::Hide)?;
        bot.name = Name::lossy(&format!("stronger {}", self.bot.name));
        Ok(bot)
    }

    pub(super) fn has_learned(&self, rules: &Rules) -> bool {
        self.bot.rules().is_some_and(|own| same_game(own) == same_game(*rules))
    }

    /// The name of its rules. A model of `train` has none.
    pub(super) fn rules_name(&self) -> String {
        self.bot.rules().map_or("any rules".to_owned(), rules_name)
    }
}

fn own_number(path: &Path) -> Option<u32> {
    path.file_name()?.to_str()?.strip_prefix(OWN_PREFIX)?.strip_suffix(".sbm")?.parse().ok()
}

/// The first model that can be read for each name and set of rules.
fn first_of_each(read: impl Iterator<Item = anyhow::Result<ModelFile>>) -> Vec<ModelFile> {
    let kind = |it: &ModelFile| (it.bot.name.clone(), it.bot.rules().map(same_game));
    let mut models = Vec::new();
    for model in read.flatten() {
        if models.iter().all(|newer| kind(newer) != kind(&model)) {
            models.push(model);
        }
    }
    models
}

impl Menu<'_> {
    fn model_files(&self) -> Vec<PathBuf> {
        let entries = std::fs::read_dir(&self.config.models).into_iter().flatten().flatten();
        entries
            .map(|it| it.path())
            .filter(|it| it.extension().is_some_and(|it| it == "sbm"))
            .collect()
    }

    /// The person's newest imitator for each set of rules, newest first.
    pub(super) fn my_imitators(&self) -> Vec<ModelFile> {
        let mut files = self.model_files();
        files.retain(|file| own_number(file).is_some());
        files.sort_by_key(|file| own_number(file));
        first_of_each(files.iter().rev().map(|file| ModelFile::open_own(file)))
    }

    /// The newest imitator of each other player, newest first.
    pub(super) fn other_imitators(&self) -> Vec<ModelFile> {
        let mut files = self.model_files();
        files.retain(|file| own_number(file).is_none());
        files.sort_by_cached_key(|file| file.metadata().and_then(|it| it.modified()).ok());
        first_of_each(files.iter().rev().map(|file| ModelFile::open(file)))
    }

    pub(super) fn next_imitator_file(&self) -> PathBuf {
        let newest = self.model_files().iter().filter_map(|file| own_number(file)).max();
        let number = newest.map_or(1, |newest| u64::from(newest) + 1);
        self.config.models.join(format!("{OWN_PREFIX}{number}.sbm"))
    }
}
