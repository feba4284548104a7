use std::path::PathBuf;

use anyhow::bail;
use stackbout_arena::{RecordedMatches, ResultsLog};
use stackbout_report::RecordedPage;

use super::report::{PageFlags, print_warnings};
use crate::games;
use crate::output::{count, note};
use crate::results::publish;

/// Rank the players of any recorded matches, such as a week of `serve`
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout standings games --out week")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Also write standings.csv, standings.json, report.html and report/ in this folder, in place of any there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    page: PageFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        if let Some(folder) = &self.out
            && ResultsLog::manifest_in(folder)?.is_some()
        {
            let folder = folder.display();
            bail!("{folder} holds a tournament, with tables of its own; choose another --out");
        }
        let mut matches = RecordedMatches::default();
        let mut page = self.out.as_ref().map(|out| RecordedPage::new(out, &self.page.options()));
        games::for_each(&self.paths, |file, game| {
            let seats = matches.add(&game.recording).map_err(anyhow::Error::msg)?;
            if let (Some(page), Some(seats)) = (&mut page, seats) {
                page.add(file, &game.recording, seats)?;
            }
            Ok(())
        })?;
        if matches.passed_over > 0 {
            let games = count(matches.passed_over, "game");
            note(format_args!("note: passed over {games} with one player"));
        }
        if matches.unfinished > 0 {
            let matches = count(matches.unfinished, "match");
            note(format_args!(
                "warning: the table lacks {matches} with no result: cut short, or longer than a recording holds"
            ));
        }
        if let sets @ 2.. = matches.rules.len() {
            note(format_args!("warning: the table mixes matches under {sets} sets of rules"));
        }
        let report = matches.report();
        if let Some(page) = page {
            print_warnings(page.finish(serde_json::to_value(&report)?)?);
        }
        publish(&report, self.out.as_deref(), self.json)
    }
}
