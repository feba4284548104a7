mod imitation;
mod tortoise_hare;

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;
use stackbout_lab::{
    Checkpoint, Claim, Difficulty, Findings, Likeness, LookAhead, PieceSets, Study,
};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;
use textwrap::{Options, WordSplitter};

pub(super) use self::tortoise_hare::{is_shard, merge};
use crate::config::Config;
use crate::destination::{replace, reserve};
use crate::games::Teachers;
use crate::jobs::Jobs;
use crate::output::{csv, note, print, print_json, table};
use crate::progress::Progress;

/// Rerun a paper, and print our figures beside its own
///
/// If it is stopped, the same command resumes from the parts that were finished; only `imitation` starts again.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout study look-ahead --quick\n  stackbout study difficulty --human my-games --out study"
)]
pub(crate) struct Args {
    #[command(subcommand)]
    paper: Paper,
    #[command(flatten)]
    common: Common,
}

#[derive(clap::Args)]
struct Common {
    /// Take seconds instead of minutes, with figures too rough to quote
    #[arg(long, global = true)]
    quick: bool,
    /// The seed of all the games
    #[arg(long, global = true, value_name = "S", default_value_t = 1)]
    seed: u64,
    /// The folder for the table and the pictures, which replace those there [default: `studies` in your data folder]
    #[arg(long, global = true, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Paper {
    /// Zhang, Cai and Nebel (2010): learning by imitation, with every method
    Imitation(People),
    /// Sibert and Gray (2018): the best of 1,771,561 players, in short games and long ones
    TortoiseHare(tortoise_hare::Args),
    /// Sibert, Speicher and Gray (2019): does knowing the next piece lower the score?
    LookAhead,
    /// Spiel, Bertel and Kayali (2017): how hard is each randomizer?
    Difficulty(People),
    /// How far a genetic algorithm gets with some of the pieces
    PieceSets,
    /// How like their teachers the bots of `imitate` play
    Likeness {
        /// People's games, whose largest players are imitated too; may be repeated
        #[arg(long, value_name = "PATH")]
        human: Vec<PathBuf>,
    },
}

#[derive(clap::Args)]
struct People {
    /// People's games, to be studied beside the bots'; may be repeated
    #[arg(long, value_name = "PATH")]
    human: Vec<PathBuf>,
    #[command(flatten)]
    teachers: Teachers,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let Common { quick, seed, json, .. } = self.common;
        let folder = config.folder(self.common.out.clone(), "studies")?;
        config.start_jobs(&self.common.jobs)?;
        let output = |name| Output { folder: &folder, name, json, quick };
        match self.paper {
            Paper::Imitation(people) => imitation::run(&people, &self.common, &folder),
            Paper::TortoiseHare(args) => args.run(&self.common, &folder),
            Paper::LookAhead => output("look-ahead").run(&LookAhead { seed, quick }),
            Paper::PieceSets => output("piece-sets").run(&PieceSets { seed, quick }),
            Paper::Likeness { human } => {
                output("likeness").run(&Likeness::new(seed, quick, &human)?)
            }
            Paper::Difficulty(People { human, teachers }) => {
                let recorded =
                    if human.is_empty() { Vec::new() } else { teachers.episodes(&human)? };
                let bot = NamedBot::find("nes-expert", Stderr::Hide)?;
                let imitator = (bot.label.clone(), bot.factory());
                output("difficulty").run(&Difficulty { seed, quick, imitator, recorded })
            }
        }
    }
}

/// Where a study's files go, and how it is printed.
struct Output<'a> {
    folder: &'a Path,
    name: &'static str,
    json: bool,
    quick: bool,
}

impl Output<'_> {
    fn file(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", self.name))
    }

    /// Opens the checkpoint for `work`, which has so many parts.
    fn with_checkpoint<T>(
        &self,
        study: &impl Study,
        parts: u64,
        work: impl FnOnce(&Checkpoint) -> anyhow::Result<T>,
    ) -> anyhow::Result<T> {
        let progress = Progress::new("studying", parts);
        let count = |was_done| if was_done { progress.skip() } else { progress.add(1) };
        let _reserved = reserve(&self.file(NOTES))?;
        work(&Checkpoint::open(self.file(NOTES), &serde_json::to_value(study)?, &count)?)
    }

    fn run(&self, study: &impl Study) -> anyhow::Result<()> {
        let mut found = self.with_checkpoint(study, study.parts(), |it| study.run(it))?;
        if self.quick {
            let warning =
                "This was a --quick run, whose figures and verdicts are too rough to quote.";
            found.notes.push(warning.to_owned());
        }
        let [sheet, picture] = ["csv", "svg"].map(|ending| self.file(ending));
        replace(&sheet, &csv(&found.figures)?)?;
        replace(&picture, found.picture.as_bytes())?;
        // Left there, it would refuse the next study with other settings.
        let _ = std::fs::remove_file(self.file(NOTES));
        note(format_args!("wrote {} and {}", sheet.display(), picture.display()));
        publish(self.name, study, &found, (!self.json).then(|| text(&found)))
    }
}

/// Prints a study's text, or else its findings as JSON, with the version and its settings.
fn publish(
    name: &str,
    settings: &impl Serialize,
    found: &impl Serialize,
    text: Option<String>,
) -> anyhow::Result<()> {
    let (version, settings) = (env!("CARGO_PKG_VERSION"), json!(settings));
    if let Some(text) = text {
        return Ok(print(format_args!(
            "study {name}, by stackbout {version}, with {settings}\n\n{text}"
        ))?);
    }
    let mut found = json!(found);
    (found["study"], found["version"], found["settings"]) = (json!(name), json!(version), settings);
    Ok(print_json(&found)?)
}

const NOTES: &str = "notes.jsonl";

fn text(found: &Findings) -> String {
    let mut blocks = Vec::new();
    for it in found.tables() {
        let cells = |row: &&str| {
            let figure = |column: &&str| it.at(row, column).map(ToString::to_string);
            let figures = it.columns.iter().map(|column| figure(column).unwrap_or_default());
            [row.to_string()].into_iter().chain(figures).collect()
        };
        let header = [&[""], &it.columns[..]].concat();
        blocks.push(format!("{}\n{}", it.title, table(&header, 1, it.rows.iter().map(cells))));
    }
    let claim = |Claim { claim, holds, evidence }: &Claim| {
        format!("{:11}{claim}:\n{:11}{evidence}", if *holds { "holds" } else { "not shown" }, "")
    };
    blocks.push(found.claims.iter().map(claim).collect::<Vec<_>>().join("\n"));
    let key = "Brackets are 95% intervals. A claim holds if they bear it out.";
    let notes = [&[key.to_owned()], &found.notes[..]].concat().join("\n");
    blocks
        .push(textwrap::fill(&notes, Options::new(100).word_splitter(WordSplitter::NoHyphenation)));
    blocks.join("\n\n")
}
