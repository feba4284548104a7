mod growing;

use std::path::PathBuf;

use serde_json::json;
use stackbout_learner::{Episode, Model, Options, Trained, train};

use crate::config::Config;
use crate::destination::{Destination, unused_path};
use crate::games::Teachers;
use crate::jobs::Jobs;
use crate::my_games::{self, ENOUGH, TOO_FEW};
use crate::output::{count, note, print, print_json};
use crate::progress::Progress;
use crate::sections::Flags;

/// Learn a bot that plays like the player of some games
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout train --out me.sbm\n  stackbout train recordings --player fahey --out imitator.sbm\n  stackbout train new-games --from imitator.sbm --out imitator.sbm"
)]
pub(crate) struct Args {
    /// The games to learn from [default: your own side of those that you played]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The model file to write [default: a new one under `models` in your data folder]
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Replace the model file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    teachers: Teachers,
    #[command(flatten)]
    growing: growing::Growing,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Flags<Options>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let (mut options, old) = (config.get(&self.options)?, self.growing.old_model()?);
        let states_method = config
            .settings(&self.options)
            .0
            .iter()
            .any(|(key, _)| key.eq_ignore_ascii_case("method"));
        options.method =
            old.as_ref().filter(|_| !states_method).map_or(options.method, Model::method);
        let out = match self.out {
            Some(out) => out,
            None => unused_path(&config.folder(None, "models")?, "imitator", "sbm"),
        };
        let force = self.force || self.growing.starts_from(&out);
        let out = Destination::claim(out, &[], force)?;
        config.start_jobs(&self.jobs)?;
        let episodes = match (self.paths.is_empty(), self.teachers.players.is_empty()) {
            (true, _) if self.growing.needs_no_games() => Vec::new(),
            (true, true) => my_games::lessons(config)?,
            (true, false) => self.teachers.lessons(&[my_games::folder(config)?])?,
            (false, _) => self.teachers.lessons(&self.paths)?,
        };
        out.prepare()?;

        let grown = self.growing.grow(old, episodes, &options)?;
        out.save(&grown.model.to_bytes())?;
        if grown.model.decisions() < TOO_FEW as u64 {
            note(format_args!(
                "warning: these are too few placements; a likeness begins at about {ENOUGH}"
            ));
        }
        if self.json {
            return Ok(print_json(&json!({
                "model": out.path.to_string_lossy(),
                "method": grown.model.method().word(),
                "players": grown.model.players().iter().map(ToString::to_string).collect::<Vec<_>>(),
                "decisions": grown.model.decisions(),
                "held_out": grown.held_out,
                "similarity": grown.similarity,
                "steps": grown.steps,
            }))?);
        }
        Ok(print(format_args!("{}\nsaved {}", grown.story.join("\n"), out.path.display()))?)
    }
}

pub(super) fn learn(episodes: &[Episode], options: &Options) -> anyhow::Result<Trained> {
    let progress = Progress::new("training", 1);
    Ok(train(episodes, options, &|step| progress.follow(step))?)
}

pub(super) fn describe(trained: &Trained) -> String {
    let (decisions, games) = (
        count(trained.decisions, "decision"),
        count(trained.model.sources().chunk_by(|a, b| a.name == b.name).count(), "game"),
    );
    let measured = match trained.similarity {
        Some(similarity) => format!(
            "similarity {similarity:.3} on {} held out ({})",
            trained.held_out, trained.split
        ),
        None => "nothing was held out, so the similarity is not measured".to_owned(),
    };
    format!("learned from {decisions} in {games}\n{measured}")
}
