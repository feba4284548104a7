use std::path::{Path, PathBuf};

use anyhow::{Context, bail};
use serde_json::Value;
use stackbout_arena::{Report, ResultsLog, STANDINGS, read_json};
use stackbout_report::{Options, Written, write_tournament};

use crate::output::note;
use crate::progress::Progress;

/// Write a finished tournament's report again, or a copy of it to publish
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  stackbout report cup --title \"Spring cup\" --redact --out public"
)]
pub(crate) struct Args {
    /// The tournament's folder
    #[arg(value_name = "DIR")]
    folder: PathBuf,
    /// Write report.html and report/ in this folder, in place of any there [default: the tournament's]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    #[command(flatten)]
    page: PageFlags,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let (folder, shown) = (&self.folder, self.folder.display());
        if ResultsLog::manifest_in(folder)?.is_none() {
            bail!("{shown} holds no tournament; `stackbout standings` reports on other recordings");
        }
        let tables = read_json(&folder.join(STANDINGS), 64)?.with_context(|| {
            format!("{shown} has no {STANDINGS}; run the tournament's command again to finish it")
        })?;
        let out = self.out.as_ref().unwrap_or(folder);
        if ResultsLog::manifest_in(out)?.is_some()
            && out.canonicalize()? != folder.canonicalize()?
        {
            bail!("{} holds another tournament; choose another --out", out.display());
        }
        let page = self.page.write_from(folder, tables, out)?;
        note(format_args!("the report is {}", page.display()));
        Ok(())
    }
}

/// For every command that writes a report.
#[derive(clap::Args)]
pub(crate) struct PageFlags {
    /// The report's title
    #[arg(long, value_name = "TEXT")]
    title: Option<String>,
    /// Leave error output, paths and the seed out of report.html and report/
    #[arg(long)]
    redact: bool,
}

impl PageFlags {
    pub(crate) fn options(&self) -> Options {
        Options { title: self.title.clone(), redact: self.redact }
    }

    /// Writes the page of the tournament in `folder`.
    pub(crate) fn write(&self, report: &Report, folder: &Path) -> anyhow::Result<()> {
        self.write_from(folder, serde_json::to_value(report)?, folder).map(drop)
    }

    fn write_from(&self, folder: &Path, tables: Value, out: &Path) -> anyhow::Result<PathBuf> {
        let progress = Progress::new("writing the report", 0);
        let follow = |done, total| progress.set(done, total);
        let written = write_tournament(folder, tables, out, &self.options(), follow)?;
        drop(progress);
        Ok(print_warnings(written))
    }
}

/// Returns the page's path.
pub(crate) fn print_warnings(written: Written) -> PathBuf {
    for warning in &written.warnings {
        note(format_args!("warning: {warning}"));
    }
    written.page
}
