//! One module for each command, with its flags and its work.

mod bench;
mod bot;
mod check;
mod demo;
mod eval;
mod export;
mod imitate;
mod import;
mod ladder;
mod manual;
pub(crate) mod menu;
mod merge;
mod play;
mod position;
mod prove;
mod replay;
mod report;
mod review;
mod rooms;
mod serve;
mod solo;
mod standings;
mod study;
mod style;
mod tbp;
mod tournament;
mod train;
mod tune;
mod verify;
mod watch;

use crate::config::Config;
use crate::logging::Logging;
use crate::output::print;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    Play(play::Args),
    Replay(replay::Args),
    Review(review::Args),
    Demo(demo::Args),
    Serve(serve::Args),
    Ladder(ladder::Args),
    Bot(bot::Args),
    Tbp(tbp::Args),
    Rooms(rooms::Args),
    Watch(watch::Args),
    Check(check::Args),
    Position(position::Args),
    Solo(solo::Args),
    Tournament(tournament::Args),
    Merge(merge::Args),
    Standings(standings::Args),
    Report(report::Args),
    Imitate(imitate::Args),
    Train(train::Args),
    Eval(eval::Args),
    Style(style::Args),
    Tune(tune::Args),
    Study(study::Args),
    Prove(prove::Args),
    Import(import::Args),
    Export(export::Args),
    Verify(verify::Args),
    Bench(bench::Args),
    Completions(manual::Completions),
    Man(manual::Man),
    /// Print a config.toml with every setting explained, and the effective ones set
    #[command(after_help = "Example:\n  stackbout config")]
    Config,
}

impl Command {
    pub(crate) fn logging(&self) -> Logging {
        match self {
            Self::Serve(_) => Logging::Server,
            Self::Play(_) | Self::Replay(_) | Self::Watch(_) => Logging::Off,
            _ => Logging::Warnings,
        }
    }

    pub(crate) fn run(self, config: &Config, cli: fn() -> clap::Command) -> anyhow::Result<()> {
        match self {
            Self::Play(args) => args.run(config),
            Self::Replay(args) => args.run(config),
            Self::Review(args) => args.run(config),
            Self::Demo(args) => args.run(config),
            Self::Serve(args) => args.run(config),
            Self::Ladder(args) => args.run(config),
            Self::Bot(args) => args.run(config),
            Self::Tbp(args) => args.run(),
            Self::Rooms(args) => args.run(),
            Self::Watch(args) => args.run(config),
            Self::Check(args) => args.run(config),
            Self::Position(args) => args.run(config),
            Self::Bench(args) => args.run(),
            Self::Solo(args) => args.run(config),
            Self::Tournament(args) => args.run(config),
            Self::Merge(args) => args.run(),
            Self::Standings(args) => args.run(),
            Self::Report(args) => args.run(),
            Self::Imitate(args) => args.run(config),
            Self::Train(args) => args.run(config),
            Self::Eval(args) => args.run(config),
            Self::Style(args) => args.run(config),
            Self::Tune(args) => args.run(config),
            Self::Study(args) => args.run(config),
            Self::Prove(args) => args.run(config),
            Self::Import(args) => args.run(config),
            Self::Export(args) => args.run(),
            Self::Verify(args) => args.run(),
            Self::Completions(args) => args.run(cli()),
            Self::Man(args) => args.run(cli()),
            Self::Config => Ok(print(config.to_toml()?.trim_end())?),
        }
    }
}
