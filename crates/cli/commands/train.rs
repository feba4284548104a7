use std::path::{Path, PathBuf};

use anyhow::{anyhow, bail};
use serde_json::json;
use stackbout_learner::{Lesson, Options, Trained, train};
use stackbout_record::{Overwrite, prepare_folder, save};

use crate::config::{Config, Jobs};
use crate::games::Teachers;
use crate::output::{count, print, print_json};
use crate::progress::Progress;
use crate::sections::Flags;

/// Learn a bot that plays like the player of some games
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout train recordings --player fahey --out imitator.sbm")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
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
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Flags<Options>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let options = config.get(&self.options)?;
        let out = match self.out {
            Some(out) => out,
            None => unused_path(&config.folder(None, "models")?),
        };
        if out.is_dir() {
            bail!(
                "{} is a folder; give --out the name of a file, such as imitator.sbm",
                out.display()
            );
        } else if out.exists() && !self.force {
            bail!("{} exists; add --force to replace it, or choose another name", out.display());
        }
        let unwritable = |error| {
            anyhow!("cannot write {}: {error}; choose another file with --out", out.display())
        };
        config.start_jobs(&self.jobs)?;
        let lessons = self.teachers.lessons(&self.paths)?;
        prepare_folder(out.parent().unwrap_or(&out)).map_err(unwritable)?;

        let trained = learn(&lessons, &options)?;
        let overwrite = if self.force { Overwrite::Allow } else { Overwrite::Refuse };
        save(&out, &trained.model.to_bytes(), overwrite).map_err(unwritable)?;
        if self.json {
            return Ok(print_json(&json!({
                "model": out.to_string_lossy(),
                "method": options.method.word(),
                "players": trained.model.players().iter().map(ToString::to_string).collect::<Vec<_>>(),
                "decisions": trained.decisions,
                "held_out": trained.held_out,
                "similarity": trained.similarity,
            }))?);
        }
        Ok(print(format_args!("{}\nsaved {}", describe(&trained), out.display()))?)
    }
}

fn unused_path(folder: &Path) -> PathBuf {
    let mut paths = (1..).map(|number| folder.join(format!("imitator-{number}.sbm")));
    paths.find(|path| !path.exists()).unwrap_or_default()
}

pub(super) fn learn(lessons: &[Lesson], options: &Options) -> anyhow::Result<Trained> {
    let progress = Progress::new("training", 1);
    Ok(train(lessons, options, &|step| progress.follow(step))?)
}

pub(super) fn describe(trained: &Trained) -> String {
    let (decisions, games) =
        (count(trained.decisions, "decision"), count(trained.model.sources().len(), "game"));
    let measured = match trained.similarity {
        Some(similarity) => format!(
            "similarity {similarity:.3} on {} held out ({})",
            trained.held_out, trained.split
        ),
        None => "nothing was held out, so the similarity is not measured".to_owned(),
    };
    format!("learned from {decisions} in {games}\n{measured}")
}
