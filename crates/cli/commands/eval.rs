use std::path::PathBuf;

use anyhow::Context;
use serde_json::json;
use stackbout_client::Stderr;
use stackbout_learner::similarity;

use crate::config::{Config, Jobs};
use crate::games::Teachers;
use crate::output::{count, print, print_json};
use crate::progress::Progress;
use crate::roster::NamedBot;

/// Measure how often a bot picks the recorded placement
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout eval dellacherie recordings --player fahey")]
pub(crate) struct Args {
    #[arg(value_name = "BOT")]
    bot: String,
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    teachers: Teachers,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let bot = NamedBot::find(&self.bot, Stderr::Show)?;
        config.start_jobs(&self.jobs)?;
        let lessons = self.teachers.lessons(&self.paths)?;
        let progress = Progress::new("evaluating", 1);
        let agreement = similarity(&*bot.factory(), &lessons, &|step| progress.follow(step));
        drop(progress);
        let agreement = agreement.map_err(|cause| bot.cannot_play(&cause))?;
        let similarity =
            agreement.similarity().context("the games hold no placements to compare with")?;
        if self.json {
            let result = json!({"bot": bot.label, "decisions": agreement.decisions, "similarity": similarity});
            return Ok(print_json(&result)?);
        }
        let decisions = count(agreement.decisions, "decision");
        Ok(print(format_args!(
            "{}: similarity {similarity:.3} ({} of {decisions})",
            bot.label, agreement.agreed
        ))?)
    }
}
