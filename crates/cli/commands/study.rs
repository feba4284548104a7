mod imitation;
mod tortoise_hare;

use std::path::{Path, PathBuf};

use serde::Serialize;
use serde_json::json;
use stackbout_lab::{Checkpoint, Claim, Difficulty, Findings, LookAhead, PieceSets, Study};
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
/// If it is stopped, the same command goes on from the parts that were finished; only `imitation` starts again.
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
    /// Spiel, Bertel and Kayali (2017): how hard is each piece chooser?
    Difficulty(People),
    /// How far a genetic algorithm gets with some of the pieces
    PieceSets,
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
        let desk = |name| Desk { folder: &folder, name, json };
        match self.paper {
            Paper::Imitation(people) => imitation::run(&people, &self.common, &folder),
            Paper::TortoiseHare(args) => args.run(&self.common, &folder),
            Paper::LookAhead => desk("look-ahead").run(&LookAhead { seed, quick }),
            Paper::PieceSets => desk("piece-sets").run(&PieceSets { seed, quick }),
            Paper::Difficulty(People { human, teachers }) => {
                let recorded =
                    if human.is_empty() { Vec::new() } else { teachers.lessons(&human)? };
                let bot = NamedBot::find("nes-expert", Stderr::Hide)?;
                let imitator = (bot.label.clone(), bot.factory());
                desk("difficulty").run(&Difficulty { seed, quick, imitator, recorded })
            }
        }
    }
}

/// Where a study's files go, and how it is printed.
struct Desk<'a> {
    folder: &'a Path,
    name: &'static str,
    json: bool,
}

impl Desk<'_> {
    fn file(&self, ending: &str) -> PathBuf {
        self.folder.join(format!("{}.{ending}", self.name))
    }

    /// Opens the notebook for `work`, which has so many parts.
    fn with_notebook<T>(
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
        let mut found =
            self.with_notebook(study, study.parts(), |notebook| Ok(study.run(notebook)?))?;
        if study.is_quick() {
            found.notes.push(
                "This was a --quick run, whose figures and verdicts are too rough to quote."
                    .to_owned(),
            );
        }
        replace(&self.file("csv"), &csv(&found.figures)?)?;
        replace(&self.file("svg"), found.picture.as_bytes())?;
        // Left there, it would refuse the next study with other settings.
        let _ = std::fs::remove_file(self.file(NOTES));
        note(format_args!(
            "wrote {} and {}",
            self.file("csv").display(),
            self.file("svg").display()
        ));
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
    let tables = found.tables().into_iter().map(|it| {
        let cells = |row: &&str| {
            let figures = it
                .columns
                .iter()
                .map(|column| it.at(row, column).map(ToString::to_string).unwrap_or_default());
            [row.to_string()].into_iter().chain(figures).collect()
        };
        format!(
            "{}\n{}",
            it.title,
            table(&[&[""], &it.columns[..]].concat(), 1, it.rows.iter().map(cells))
        )
    });
    let claim = |Claim { claim, holds, evidence }: &Claim| {
        format!("{:11}{claim}:\n{:11}{evidence}", if *holds { "holds" } else { "not shown" }, "")
    };
    let claims: Vec<_> = found.claims.iter().map(claim).collect();
    let notes = ["Brackets are 95% intervals. A claim holds if they bear it out.".to_owned()];
    let notes: Vec<_> = notes
        .iter()
        .chain(&found.notes)
        .map(|note| {
            textwrap::fill(note, Options::new(100).word_splitter(WordSplitter::NoHyphenation))
        })
        .collect();
    tables.chain([claims.join("\n"), notes.join("\n")]).collect::<Vec<_>>().join("\n\n")
}
