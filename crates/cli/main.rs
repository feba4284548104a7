//! The `stackbout` command: arguments, configuration and printing.

mod account;
mod commands;
mod config;
mod confinement;
mod destination;
mod games;
mod guesses;
mod help;
mod jobs;
mod joining;
mod logging;
mod my_games;
mod output;
mod progress;
mod results;
mod runtime;
mod sections;
#[cfg(test)]
mod tests;

use std::io;
use std::path::PathBuf;
use std::process::ExitCode;

use clap::{CommandFactory, FromArgMatches, Parser};
use stackbout_registry::{WrongUse, wrong_use};

use crate::commands::Command;
use crate::config::Config;
use crate::logging::Logging;

/// A falling-block competition server, with bots that learn to play like anyone it has recorded.
///
/// Without a command it opens the menu.
#[derive(Parser)]
#[command(name = "stackbout", version, max_term_width = 100, after_help = stackbout_registry::help())]
struct Cli {
    #[command(subcommand)]
    command: Option<Command>,
    /// Read settings from this file, instead of config.toml here and in your configuration folder
    #[arg(long, global = true, value_name = "FILE", help_heading = "General")]
    config: Option<PathBuf>,
    /// How much to log on standard error: off, error, warn, info or debug
    #[arg(long, global = true, value_name = "LEVEL", help_heading = "General")]
    log: Option<tracing::level_filters::LevelFilter>,
}

/// Ends a command that has printed its result, with a status that tells a script of it.
#[derive(Debug, thiserror::Error)]
#[error("exit status {0}")]
struct ExitStatus(u8);

/// Whether all that went wrong is that nobody reads the output any longer.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref::<io::Error>().is_some_and(|it| it.kind() == io::ErrorKind::BrokenPipe)
}

fn main() -> ExitCode {
    if let Some(status) = stackbout_program::supervise_if_asked() {
        return status;
    }
    // With a handler, a write past `ulimit -f` fails as on a full disk, and does not kill us.
    #[cfg(unix)]
    let _ = signal_hook::flag::register(signal_hook::consts::SIGXFSZ, Default::default());
    let command = std::env::args_os().nth(1).unwrap_or_default();
    let cli = help::grouped(Cli::command())
        .try_get_matches()
        .and_then(|matches| Cli::from_arg_matches(&matches))
        .unwrap_or_else(|error| guesses::improve(error, &command.to_string_lossy()).exit());
    let logs = logging::start(cli.log, cli.command.as_ref().map_or(Logging::Off, Command::logging));
    let done = Config::load(cli.config.as_deref()).and_then(|config| match cli.command {
        Some(command) => command.run(&config, Cli::command),
        None => commands::menu::run(&config),
    });
    drop(logs);
    let Err(error) = done else { return ExitCode::SUCCESS };
    if is_broken_pipe(&error) {
        return ExitCode::SUCCESS;
    } else if let Some(ExitStatus(status)) = error.downcast_ref() {
        return ExitCode::from(*status);
    }
    output::note(format_args!("error: {}", stackbout_record::excerpt(&error.to_string())));
    ExitCode::from(if error.is::<WrongUse>() { 2 } else { 1 })
}
