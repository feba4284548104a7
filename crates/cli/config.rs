//! `config.toml`: finding it and checking it.

mod writing;

use std::collections::BTreeMap;
use std::io;
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use stackbout_engine::{Name, Settings, suggestion};
use toml::Value;

use crate::sections::{Flags, General, SECTIONS, Section, unalias};
use crate::wrong_use;

const FILE: &str = "config.toml";

/// The settings of all files, by section. Each has been checked.
#[derive(Clone, Debug, Default, PartialEq)]
pub(crate) struct Config {
    sections: BTreeMap<String, Settings>,
    /// Where the menu keeps what is changed in it.
    own_file: Option<PathBuf>,
}

impl Config {
    /// Reads `named`, or else the user's file and over it the working folder's.
    pub(crate) fn load(named: Option<&Path>) -> anyhow::Result<Self> {
        let mut config = Self {
            own_file: named.map(Path::to_owned).or_else(Self::user_file),
            ..Self::default()
        };
        if let Some(path) = named {
            return config.add_file(path, read(path)).map(|()| config);
        }
        if let Some(path) = Self::user_file().filter(|path| path.exists()) {
            config.add_file(&path, read(&path))?;
        }
        // Many programs have a config.toml. Only one that says so is ours to complain about.
        if let Some(text) = read(Path::new(FILE)).ok().filter(|text| is_ours(text)) {
            config.add_file(Path::new(FILE), Ok(text))?;
        }
        Ok(config)
    }

    fn user_file() -> Option<PathBuf> {
        Some(dirs::config_dir()?.join("stackbout").join(FILE))
    }

    pub(crate) fn add_file(&mut self, path: &Path, text: io::Result<String>) -> anyhow::Result<()> {
        let added = text.map_err(Into::into).and_then(|text| self.add(&text));
        added.map_err(|error| anyhow!("{}: {}", path.display(), error.to_string().trim_end()))
    }

    fn add(&mut self, text: &str) -> anyhow::Result<()> {
        let names = SECTIONS.map(|(name, _)| name);
        for (name, value) in table(text)? {
            match (name.to_lowercase(), value) {
                (key, Value::Integer(1)) if key == "stackbout" => {}
                (key, _) if key == "stackbout" => {
                    bail!(
                        "`stackbout` must be 1, without quotes; a higher number needs a newer stackbout"
                    )
                }
                (name, Value::Table(table)) if names.contains(&name.as_str()) => {
                    let section = self.sections.entry(name).or_default();
                    for (key, value) in table {
                        section.0.push((unalias(&key).to_owned(), text_of(value)));
                    }
                }
                (name, Value::Table(_)) => {
                    bail!("there is no section [{name}]; {}", suggestion(&name, names))
                }
                (key, _) if let Some(section) = section_of(&key) => {
                    bail!("`{key}` belongs under a line that says [{section}]")
                }
                (key, _) => bail!(
                    "there is no setting `{key}` outside a section; `stackbout config` lists them all"
                ),
            }
        }
        for (name, entries) in SECTIONS {
            entries(&self.section(name)).map_err(|error| anyhow!("in [{name}], {error}"))?;
        }
        Ok(())
    }

    fn section(&self, name: &str) -> Settings {
        self.sections.get(name).cloned().unwrap_or_default()
    }

    /// What the files and the flags set in a section, without the defaults.
    pub(crate) fn settings<S: Section>(&self, flags: &Flags<S>) -> Settings {
        self.section(S::NAME).and(&flags.0)
    }

    /// A section, with `flags` over the files over the defaults.
    pub(crate) fn get<S: Section>(&self, flags: &Flags<S>) -> anyhow::Result<S> {
        self.settings(flags).apply(S::default(), S::TABLE).map_err(wrong_use)
    }

    pub(crate) fn general(&self) -> General {
        self.get(&Flags::default()).unwrap_or_default()
    }

    /// What to call the person at the keyboard.
    pub(crate) fn person(&self, flag: Option<Name>) -> Name {
        let login =
            || ["USER", "USERNAME"].iter().find_map(|key| std::env::var(key).ok()?.parse().ok());
        flag.or(self.general().name).or_else(login).unwrap_or_else(|| Name::lossy("player"))
    }

    /// Where the terminal keeps what it remembers between runs, if there is a data folder.
    pub(crate) fn state_folder(&self) -> Option<PathBuf> {
        self.folder(None, "state").ok()
    }

    /// The files that settings may have come from, and the data folder.
    pub(crate) fn own_paths(&self) -> impl Iterator<Item = PathBuf> {
        let local =
            Some(PathBuf::from(FILE)).filter(|path| read(path).is_ok_and(|it| is_ours(&it)));
        [self.own_file.clone(), local, self.folder(None, "").ok()].into_iter().flatten()
    }

    /// The folder that `flag` names, or else `kind` in the data folder.
    pub(crate) fn folder(&self, flag: Option<PathBuf>, kind: &str) -> anyhow::Result<PathBuf> {
        let set = Some(self.general().data).filter(|data| !data.as_os_str().is_empty());
        let data = || set.or_else(|| Some(dirs::data_dir()?.join("stackbout")));
        let folder = flag.or_else(|| Some(data()?.join(kind)));
        folder.context(
            "you have no data folder; name a folder with a flag, or set `data` in config.toml",
        )
    }
}

/// Reads a file of settings or weights.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    stackbout_record::read_text(path, 1)
}

pub(crate) fn table(text: &str) -> anyhow::Result<toml::Table> {
    text.parse().map_err(|error: toml::de::Error| match error.message().contains("escape") {
        true => anyhow!("{error}In a path, write / in place of \\"),
        false => error.into(),
    })
}

fn is_ours(text: &str) -> bool {
    let is_mark = |line: &str| {
        line.split_once('=').is_some_and(|(key, _)| key.trim().eq_ignore_ascii_case("stackbout"))
    };
    let lines = text.trim_start_matches('\u{feff}').lines();
    // Under a section, `stackbout = "0.1"` may be another program's dependency.
    lines.take_while(|line| !line.trim_start().starts_with('[')).any(is_mark)
}

fn text_of(value: Value) -> String {
    match value {
        Value::String(text) => text,
        Value::Array(items) => items.into_iter().map(text_of).collect::<Vec<_>>().join(" "),
        other => other.to_string(),
    }
}

fn section_of(key: &str) -> Option<&'static str> {
    let key = unalias(key).replace('-', "_");
    SECTIONS.into_iter().find_map(|(name, entries)| {
        entries(&Settings::default()).ok()?.iter().any(|entry| entry.key == key).then_some(name)
    })
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Rules;

    use super::*;

    fn config(text: &str) -> Result<Config, String> {
        let mut config = Config::default();
        config.add(text).map(|()| config).map_err(|error| error.to_string())
    }

    #[test]
    fn the_shipped_file_lists_every_setting_with_its_default() {
        let shipped = include_str!("../../config.toml").replace("\r\n", "\n");
        assert!(
            shipped == Config::default().to_toml().unwrap(),
            "remake it: stackbout config > new; mv new config.toml"
        );
        let uncommented =
            shipped.replace("\n# ", "\n## ").replace("\n#\n", "\n##\n").replace("\n#", "\n");
        assert_eq!(
            config(&uncommented).unwrap().to_toml().unwrap().replace("\n# ", "\n#  "),
            uncommented.replace("\n# ", "\n#  ")
        );
    }

    #[test]
    fn how_a_file_was_saved_changes_nothing() {
        let saved =
            "\u{feff}Stackbout = 1\r\n\r\n[Rules]\r\nMax-Pieces = \"9\"\r\npieces = ['z', 'I']\r\n";
        assert!(is_ours(saved));
        let rules = config(saved).unwrap().get::<Rules>(&Flags::default()).unwrap();
        assert_eq!(rules.to_string(), "versus, pieces IZ, max_pieces 9");
    }

    #[test]
    fn an_alias_sets_the_released_key() {
        assert_eq!(
            config("[terminal]\nStack-Stats = true"),
            config("[terminal]\npile_stats = true")
        );
    }

    #[test]
    fn another_programs_file_is_not_ours() {
        assert!(!is_ours("title = 'my blog'\n[dependencies]\nstackbout = 1"));
    }

    #[test]
    fn mistakes_are_named_with_their_remedy() {
        let error = |text| config(text).unwrap_err();
        assert_eq!(error("[rule]"), "there is no section [rule]; did you mean `rules`?");
        assert_eq!(error("width = 8"), "`width` belongs under a line that says [rules]");
        assert_eq!(
            error("[room]\nplayer = 2"),
            "in [room], there is no setting \"player\"; did you mean `players`?"
        );
        assert!(error("[rules]\nwidth = 99").ends_with("give a whole number from 4 to 16"));
        assert!(error("[rules]\nwidth = ").contains("line 2"));
    }
}
