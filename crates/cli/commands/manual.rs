//! The command line, described for shells and for `man`.

use std::io::{self, Write};
use std::path::PathBuf;

use clap_complete::Shell;

use crate::destination::unwritable;
use crate::output::note;

/// Print the script with which a shell completes commands and flags
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  stackbout completions bash > ~/.local/share/bash-completion/completions/stackbout"
)]
pub(crate) struct Completions {
    #[arg(ignore_case = true)]
    shell: Shell,
}

impl Completions {
    pub(crate) fn run(self, mut cli: clap::Command) -> anyhow::Result<()> {
        // Straight to a closed pipe, the generator would panic.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut cli, "stackbout", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}

/// Print the man page, or write one for each command
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout man | man -l -\n  stackbout man --out ~/.local/share/man/man1"
)]
pub(crate) struct Man {
    /// The folder for all the pages, which replace those there
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
}

impl Man {
    pub(crate) fn run(self, cli: clap::Command) -> anyhow::Result<()> {
        let Some(folder) = self.out else {
            return Ok(clap_mangen::Man::new(cli).render(&mut io::stdout())?);
        };
        std::fs::create_dir_all(&folder)
            .and_then(|()| clap_mangen::generate_to(cli, &folder))
            .map_err(unwritable(&folder))?;
        note(format_args!("wrote the pages in {}", folder.display()));
        Ok(())
    }
}
