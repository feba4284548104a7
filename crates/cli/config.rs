//! `config.toml`: finding it, checking it, and writing one out.

use std::collections::BTreeMap;
use std::fmt::Write;
use std::fs::File;
use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use stackbout_engine::{Name, Settings, suggestion};
use stackbout_record::{Overwrite, save};
use toml::Value;

use crate::sections::{Flags, General, MAX_JOBS, Section, Visitor, visit_all};
use crate::wrong_use;

const FILE: &str = "config.toml";
const MAX_BYTES: u64 = 1 << 20;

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
        let mut layout = Layout::default();
        visit_all(&mut layout)?;
        for (name, value) in text.parse::<toml::Table>()? {
            match (name.to_lowercase(), value) {
                (key, Value::Integer(1)) if key == "stackbout" => {}
                (key, _) if key == "stackbout" => {
                    bail!("`stackbout` must be 1; a higher number needs a newer stackbout")
                }
                (name, Value::Table(table)) if layout.0.contains_key(name.as_str()) => {
                    self.sections
                        .entry(name)
                        .or_default()
                        .0
                        .extend(table.into_iter().map(|(key, value)| (key, text_of(value))));
                }
                (name, Value::Table(_)) => bail!(
                    "there is no section [{name}]; {}",
                    suggestion(&name, layout.0.into_keys())
                ),
                (key, _) => match layout
                    .0
                    .iter()
                    .find(|(_, keys)| keys.contains(&key.replace('-', "_").as_str()))
                {
                    Some((section, _)) => {
                        bail!("`{key}` belongs under a line that says [{section}]")
                    }
                    None => bail!(
                        "there is no setting `{key}` outside a section; `stackbout config` lists them all"
                    ),
                },
            }
        }
        visit_all(&mut Check(self))
    }

    /// What the files and the flags set in a section, without the defaults.
    pub(crate) fn settings<S: Section>(&self, flags: &Flags<S>) -> Settings {
        self.sections.get(S::NAME).cloned().unwrap_or_default().and(&flags.0)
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

    /// The folder that `flag` names, or else `kind` in the data folder.
    pub(crate) fn folder(&self, flag: Option<PathBuf>, kind: &str) -> anyhow::Result<PathBuf> {
        let set = Some(self.general().data).filter(|data| !data.as_os_str().is_empty());
        let data = || set.or_else(|| Some(dirs::data_dir()?.join("stackbout")));
        let folder = flag.or_else(|| Some(data()?.join(kind)));
        folder.context(
            "you have no data folder; name a folder with a flag, or set `data` in config.toml",
        )
    }

    /// Sizes the pool on which games and training run.
    pub(crate) fn start_jobs(&self, flag: &Jobs) -> anyhow::Result<()> {
        let jobs = flag.jobs.map_or(self.general().jobs, usize::from);
        let started = rayon::ThreadPoolBuilder::new().num_threads(jobs).build_global();
        started.map_err(|error| anyhow!("cannot start {jobs} threads: {error}; give fewer --jobs"))
    }

    /// Stores settings in the user's file, and leaves its comments and all else as they are.
    pub(crate) fn keep<S: Section>(&self, changed: &Settings) -> anyhow::Result<()> {
        let Some(path) = self.own_file.as_ref().filter(|_| !changed.0.is_empty()) else {
            return Ok(());
        };
        // Through a link, so that a file that is kept elsewhere stays there.
        let path = path.canonicalize().unwrap_or_else(|_| path.clone());
        let store = || {
            let text = if path.exists() { read(&path)? } else { "stackbout = 1\n".to_owned() };
            anyhow::Ok(save(
                &path,
                with_settings::<S>(&text, changed)?.as_bytes(),
                Overwrite::Allow,
            )?)
        };
        store().map_err(|error| anyhow!("cannot keep the settings in {}: {error}", path.display()))
    }

    /// A `config.toml` with every setting explained. Those at their defaults are commented out.
    pub(crate) fn to_toml(&self) -> anyhow::Result<String> {
        let mut listing = Listing(self, include_str!("config_head.txt").to_owned());
        visit_all(&mut listing)?;
        Ok(listing.1)
    }
}

#[derive(clap::Args, Default)]
pub(crate) struct Jobs {
    /// Threads to use [default: one on each core]
    #[arg(long, global = true, value_name = "N", value_parser = clap::value_parser!(u16).range(0..=MAX_JOBS as i64))]
    jobs: Option<u16>,
}

/// Reads a file of settings or weights.
pub(crate) fn read(path: &Path) -> io::Result<String> {
    let text = io::read_to_string(File::open(path)?.take(MAX_BYTES + 1))?;
    match text.len() as u64 > MAX_BYTES {
        true => Err(io::Error::other("it is over 1 MB, too large for a file of settings")),
        false => Ok(text),
    }
}

fn with_settings<S: Section>(text: &str, changed: &Settings) -> anyhow::Result<String> {
    let mut file: toml_edit::DocumentMut = text.parse()?;
    let name = file
        .iter()
        .map(|(name, _)| name)
        .find(|name| name.eq_ignore_ascii_case(S::NAME))
        .unwrap_or(S::NAME)
        .to_owned();
    let section = file
        .entry(&name)
        .or_insert(toml_edit::table())
        .as_table_like_mut()
        .context("a section is no table")?;
    for (key, value) in &changed.0 {
        let is_same =
            |other: &&str| S::TABLE.iter().any(|setting| setting.is(key) && setting.is(other));
        let spelling = section.iter().map(|(key, _)| key).find(is_same).unwrap_or(key).to_owned();
        *section.entry(&spelling).or_insert(toml_edit::Item::None) = as_toml(value).parse()?;
    }
    Ok(file.to_string())
}

/// Numbers and switches go without quotes.
fn as_toml(value: &str) -> String {
    let bare =
        value.parse::<Value>().ok().filter(|it| it.is_bool() || it.is_integer() || it.is_float());
    bare.filter(|bare| bare.to_string() == value).unwrap_or(value.into()).to_string()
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

/// Each section's keys.
#[derive(Default)]
struct Layout(BTreeMap<&'static str, Vec<&'static str>>);

impl Visitor for Layout {
    fn visit<S: Section>(&mut self) -> anyhow::Result<()> {
        self.0.insert(S::NAME, S::TABLE.iter().map(|setting| setting.key).collect());
        Ok(())
    }
}

struct Check<'a>(&'a Config);

impl Visitor for Check<'_> {
    fn visit<S: Section>(&mut self) -> anyhow::Result<()> {
        self.0
            .get::<S>(&Flags::default())
            .map(drop)
            .map_err(|error| anyhow!("in [{}], {error}", S::NAME))
    }
}

struct Listing<'a>(&'a Config, String);

impl Visitor for Listing<'_> {
    fn visit<S: Section>(&mut self) -> anyhow::Result<()> {
        let (flags, text) = (Flags::<S>::default(), &mut self.1);
        let (section, set) = (self.0.get(&flags)?, self.0.settings(&flags));
        writeln!(text, "\n[{}]", S::NAME)?;
        for setting in S::TABLE {
            let value = as_toml(&(setting.get)(&section));
            let mark = if set.0.iter().any(|(key, _)| setting.is(key)) { "" } else { "#" };
            writeln!(text, "\n# {}.\n{mark}{} = {value}", setting.help, setting.key)?;
        }
        Ok(())
    }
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
    fn keeping_a_setting_leaves_the_rest_of_the_file_alone() {
        let changed = Settings::from_iter([("max_pieces", "7"), ("pieces", "IO")]);
        let kept = with_settings::<Rules>("# mine\n[Rules]\n# short\nMax-Pieces = 9\n", &changed);
        assert_eq!(kept.unwrap(), "# mine\n[Rules]\n# short\nMax-Pieces = 7\npieces = \"IO\"\n");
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
