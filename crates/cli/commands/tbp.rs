use std::io;

use stackbout_program::{Stderr, serve_tbp};
use stackbout_registry::NamedBot;

/// Offer a bot to another program's front end, in the Tetris Bot Protocol on standard input and output
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  stackbout solo \"tbp:stackbout tbp champion\" --rules modern --max-pieces 100"
)]
pub(crate) struct Args {
    #[arg(value_name = "BOT")]
    bot: String,
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let bot = NamedBot::find(&self.bot, Stderr::Show)?;
        Ok(serve_tbp(&mut *bot.launch()?, bot.name.as_str(), io::stdin().lock(), io::stdout())?)
    }
}
