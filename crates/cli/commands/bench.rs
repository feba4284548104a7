mod echo;
mod flock;
mod server;
mod tournament;

/// Measure speed and memory on this machine
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout bench server")]
pub(crate) struct Args {
    #[command(subcommand)]
    subject: Subject,
}

#[derive(clap::Subcommand)]
enum Subject {
    Server(server::Args),
    Tournament(tournament::Args),
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self.subject {
            Subject::Server(args) => args.run(),
            Subject::Tournament(args) => args.run(),
        }
    }
}
