mod echo;
mod ladder;
mod load_clients;
mod moves;
mod perft;
mod play;
mod server;
mod server_process;
mod tournament;

/// Measure speed and memory on this machine; without a subject, that of play
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackbout bench\n  stackbout bench server")]
pub(crate) struct Args {
    #[command(subcommand)]
    subject: Option<Subject>,
}

#[derive(clap::Subcommand)]
enum Subject {
    Play(play::Args),
    Perft(perft::Args),
    Moves(moves::Args),
    Server(server::Args),
    Ladder(ladder::Args),
    Tournament(tournament::Args),
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        match self.subject.unwrap_or(Subject::Play(play::Args::default())) {
            Subject::Play(args) => args.run(),
            Subject::Perft(args) => args.run(),
            Subject::Moves(args) => args.run(),
            Subject::Server(args) => args.run(),
            Subject::Ladder(args) => args.run(),
            Subject::Tournament(args) => args.run(),
        }
    }
}
