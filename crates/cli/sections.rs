//! Groups of settings. Each is a section of `config.toml` and a set of flags, made from one table.

use std::marker::PhantomData;
use std::path::PathBuf;

use clap::{Arg, ArgMatches};
use stackbout_arena::TournamentConfig;
use stackbout_bots::BotSpec;
use stackbout_engine::{Name, Rules, Setting, SettingError, Settings, parse, setting};
use stackbout_ladder::LadderSettings;
use stackbout_learner::Options;
use stackbout_protocol::DEFAULT_PORT;
use stackbout_registry::SandboxConfig;
use stackbout_server::{Limits, RoomSettings};
use stackbout_tui::Preferences;

pub(crate) trait Section: Default + 'static {
    /// Its name in `config.toml`.
    const NAME: &'static str;
    /// Its heading in `--help`.
    const HEADING: &'static str;
    const TABLE: &'static [Setting<Self>];
}

macro_rules! section {
    ($type:ty, $name:literal, $heading:literal, $table:expr) => {
        impl Section for $type {
            const NAME: &'static str = $name;
            const HEADING: &'static str = $heading;
            const TABLE: &'static [Setting<Self>] = $table;
        }
    };
}

section!(General, "general", "General", GENERAL);
section!(Rules, "rules", "Rules", Rules::SETTINGS);
section!(RoomSettings, "room", "Room", RoomSettings::SETTINGS);
section!(Limits, "limits", "Limits", Limits::SETTINGS);
section!(LadderSettings, "ladder", "Ladder", LadderSettings::SETTINGS);
section!(Preferences, "terminal", "Terminal", Preferences::SETTINGS);
section!(Options, "train", "Training", TRAINING);
// Flags only: each weights file has a table of its own.
section!(BotSpec, "search", "Search", BotSpec::SEARCH);
section!(TournamentConfig, "tournament", "Tournament", TournamentConfig::SETTINGS);
section!(SandboxConfig, "sandbox", "Sandbox", SandboxConfig::SETTINGS);

/// A setting and its value, whatever its section's type.
pub(crate) struct Entry {
    pub(crate) key: &'static str,
    pub(crate) help: &'static str,
    pub(crate) value: String,
    pub(crate) is_set: bool,
}

/// Checks a section's settings, and gives all its entries.
type Entries = fn(&Settings) -> Result<Vec<Entry>, SettingError>;

/// The sections of `config.toml` in their order, by name.
pub(crate) const SECTIONS: [(&str, Entries); 9] = [
    erased::<General>(),
    erased::<Rules>(),
    erased::<RoomSettings>(),
    erased::<Limits>(),
    erased::<LadderSettings>(),
    erased::<Preferences>(),
    erased::<Options>(),
    erased::<TournamentConfig>(),
    erased::<SandboxConfig>(),
];

const fn erased<S: Section>() -> (&'static str, Entries) {
    (S::NAME, |settings| {
        let section = settings.apply(S::default(), S::TABLE)?;
        let entry = |setting: &Setting<S>| Entry {
            key: setting.key,
            help: setting.help,
            value: (setting.get)(&section),
            is_set: settings.0.iter().any(|(key, _)| setting.is(key)),
        };
        Ok(S::TABLE.iter().map(entry).collect())
    })
}

/// The usual word for a setting, and the key under which it was released.
const ALIASES: [(&str, &str); 3] = [
    ("stack_stats", "pile_stats"),
    ("key_counterclockwise", "key_anticlockwise"),
    ("server_bots", "house_bots"),
];

/// The key that `typed` is an alias of, or else `typed` itself.
pub(crate) fn unalias(typed: &str) -> &str {
    let is_typed = |alias: &str| alias.eq_ignore_ascii_case(&typed.replace('-', "_"));
    ALIASES.iter().find(|(alias, _)| is_typed(alias)).map_or(typed, |(_, key)| key)
}

/// Defaults for flags that several commands have.
#[derive(Clone, Debug)]
pub(crate) struct General {
    pub(crate) name: Option<Name>,
    pub(crate) listen: String,
    pub(crate) server: String,
    pub(crate) jobs: usize,
    pub(crate) data: PathBuf,
}

impl Default for General {
    fn default() -> Self {
        Self {
            name: None,
            listen: format!("127.0.0.1:{DEFAULT_PORT}"),
            server: "localhost".to_owned(),
            jobs: 0,
            data: PathBuf::new(),
        }
    }
}

pub(crate) const MAX_JOBS: usize = 1024;

const GENERAL: &[Setting<General>] = &[
    Setting {
        key: "name",
        help: "Your name in matches and recordings; empty for your login name",
        get: |general| general.name.as_ref().map(Name::to_string).unwrap_or_default(),
        set: |general, text| {
            general.name =
                Some(text).filter(|text| !text.is_empty()).map(parse::word).transpose()?;
            Ok(())
        },
    },
    setting!(
        listen,
        parse::word,
        "Where `serve` listens; 0.0.0.0:7878 or [::]:7878 lets other machines in"
    ),
    setting!(
        server,
        parse::word,
        "The address that the menu offers to join; it keeps the last one here"
    ),
    setting!(
        jobs,
        |it| parse::number(it, 0..=MAX_JOBS),
        "Threads for games and training; 0 for one on each core"
    ),
    Setting {
        key: "data",
        help: "The folder for recordings and models; empty for `stackbout` in your data folder",
        get: |general| general.data.display().to_string(),
        set: |general, text| parse::word(text).map(|folder| general.data = folder),
    },
];

const TRAINING: &[Setting<Options>] = &[
    setting!(method, parse::word, "How to learn: rank, boost (closer, and slower) or paper"),
    setting!(
        filter,
        parse::switch,
        "With paper: whether to rule out placements with a pattern that the teacher never made"
    ),
    setting!(
        held_out,
        parse::word,
        "The share of the decisions on which similarity is measured, up to 0.5"
    ),
    setting!(
        seed,
        |it| parse::number(it, 0..=u64::MAX),
        "Decides which games are held out, and what is sampled"
    ),
];

/// The flags of a section, as typed.
pub(crate) struct Flags<S>(pub(crate) Settings, PhantomData<S>);

impl<S> Default for Flags<S> {
    fn default() -> Self {
        Self(Settings::default(), PhantomData)
    }
}

impl<S: Section> clap::Args for Flags<S> {
    fn augment_args(command: clap::Command) -> clap::Command {
        let defaults = S::default();
        command.args(S::TABLE.iter().map(|setting| {
            let default = (setting.get)(&defaults);
            let flag =
                Arg::new(setting.key).long(setting.key.replace('_', "-")).help_heading(S::HEADING);
            let aliases = ALIASES.iter().filter(|(_, key)| *key == setting.key);
            let flag = flag.visible_aliases(aliases.map(|(alias, _)| alias.replace('_', "-")));
            let flag = flag.help(format!("{} [default: {default}]", setting.help));
            match (setting.key, default.as_str()) {
                ("preset", _) => flag.long("rules").alias("preset").value_name("PRESET"),
                // Such as -5,5, which is not a negative number to clap.
                ("sprt", _) => flag.value_name("ELO0,ELO1").allow_hyphen_values(true),
                (_, "true" | "false") => flag
                    .num_args(0..=1)
                    .require_equals(true)
                    .default_missing_value("true")
                    .value_name("BOOL"),
                _ => flag
                    .value_name(if default.parse::<f64>().is_ok() { "N" } else { "WORD" })
                    .allow_negative_numbers(true),
            }
        }))
    }

    fn augment_args_for_update(command: clap::Command) -> clap::Command {
        Self::augment_args(command)
    }
}

impl<S: Section> clap::FromArgMatches for Flags<S> {
    fn from_arg_matches(matches: &ArgMatches) -> Result<Self, clap::Error> {
        let typed =
            S::TABLE.iter().filter_map(|it| Some((it.key, matches.get_one::<String>(it.key)?)));
        Ok(Self(typed.collect(), PhantomData))
    }

    fn update_from_arg_matches(&mut self, matches: &ArgMatches) -> Result<(), clap::Error> {
        Self::from_arg_matches(matches).map(|flags| *self = flags)
    }
}
