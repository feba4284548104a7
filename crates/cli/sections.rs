//! Groups of settings. Each is a section of `config.toml` and a set of flags, made from one table.

use std::marker::PhantomData;
use std::path::PathBuf;

use clap::{Arg, ArgMatches};
use stackbout_arena::TournamentConfig;
use stackbout_bots::BotSpec;
use stackbout_engine::{Name, Rules, Setting, Settings, parse, setting};
use stackbout_learner::Options;
use stackbout_protocol::DEFAULT_PORT;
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
section!(Preferences, "terminal", "Terminal", Preferences::SETTINGS);
section!(Options, "train", "Training", TRAINING);
// Flags only: each weights file has a table of its own.
section!(BotSpec, "search", "Search", BotSpec::SEARCH);
section!(TournamentConfig, "tournament", "Tournament", TournamentConfig::SETTINGS);

/// Something to do with every section.
pub(crate) trait Visitor {
    fn visit<S: Section>(&mut self) -> anyhow::Result<()>;
}

pub(crate) fn visit_all(visitor: &mut impl Visitor) -> anyhow::Result<()> {
    visitor.visit::<General>()?;
    visitor.visit::<Rules>()?;
    visitor.visit::<RoomSettings>()?;
    visitor.visit::<Limits>()?;
    visitor.visit::<Preferences>()?;
    visitor.visit::<Options>()?;
    visitor.visit::<TournamentConfig>()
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
            let flag = flag.help(format!("{} [default: {default}]", setting.help));
            match (setting.key, default.as_str()) {
                ("preset", _) => flag.long("rules").alias("preset").value_name("PRESET"),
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
