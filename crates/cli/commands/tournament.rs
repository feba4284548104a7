mod file;
mod loopback;
mod remote;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use stackbout_arena::{
    GameHost, GameResult, Manifest, Report, ResultsLog, Shard, Tournament, TournamentConfig,
};
use stackbout_client::Transport;
use stackbout_engine::Rules;
use stackbout_program::Stderr;

use stackbout_registry::{NamedBot, seed_or_random};

use crate::config::Config;
use crate::jobs::Jobs;
use crate::output::{count, note};
use crate::progress::Progress;
use crate::results::publish;
use crate::runtime::{interruption, runtime};
use crate::sections::Flags;
use crate::wrong_use;

/// Each entrant's forfeits beyond these are only in results.jsonl.
const FORFEITS_SHOWN: usize = 3;

/// Rank bots in a tournament, which resumes if it is run again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout tournament fahey bcts mine=my.sbm --games 100 --out cup\n  stackbout tournament new.sbm old.sbm --sprt 0,30 --games 5000"
)]
pub(crate) struct Args {
    /// The entrants; remote:NAME is a client that joins through --listen
    #[arg(value_name = "BOT", required_unless_present = "file")]
    bots: Vec<String>,
    /// Take bots, seed, tournament settings and rules from this TOML file
    #[arg(long, value_name = "FILE")]
    file: Option<PathBuf>,
    /// The seed from which each game's derives [default: a random one, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    jobs: Jobs,
    /// The folder for results, recordings and report.html [default: one in your data folder, without recordings]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Record no games
    #[arg(long)]
    no_record: bool,
    /// Play only part I, from 1 to N, for `merge` to put together; all parts need the same --seed
    #[arg(long, value_name = "I/N", requires = "out")]
    shard: Option<Shard>,
    /// Send every game through a real server on loopback: tcp or udp
    #[arg(long, value_name = "TRANSPORT")]
    over: Option<Transport>,
    /// Where remote entrants connect, over TCP
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Flags<TournamentConfig>,
    #[command(flatten)]
    rules: Flags<Rules>,
}

impl Args {
    pub(crate) fn run(mut self, config: &Config) -> anyhow::Result<()> {
        let mut config = config.clone();
        if let Some(path) = &self.file {
            let (bots, seed) = file::read(path, &mut config)?;
            (self.bots, self.seed) = ([bots, self.bots].concat(), self.seed.or(seed));
        }
        let settings: TournamentConfig = config.get(&self.settings)?;
        let rules = config.get(&self.rules)?;
        if let [only] = &self.bots[..]
            && self.file.is_none()
            && Path::new(only).is_file()
        {
            return Err(wrong_use(format!(
                "a tournament takes two bots or more; did you mean `--file {only}`?"
            )));
        }
        settings.check(self.bots.len()).map_err(wrong_use)?;
        if self.shard.is_some() && (self.seed.is_none() || !settings.is_fixed()) {
            return Err(wrong_use(
                "--shard needs a --seed, and games that are known beforehand: no swiss, knockout or sprt",
            ));
        }
        let mut bots = NamedBot::find_entrants(&self.bots, Stderr::Hide)?;
        if bots.iter().any(|bot| bot.slot.is_some()) != self.listen.is_some() {
            return Err(wrong_use("entrants named remote:NAME and --listen HOST:PORT go together"));
        }
        for bot in &mut bots {
            bot.require_suited(rules)?;
            bot.allow_startup(settings.startup);
        }
        config.start_jobs(&self.jobs)?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if rayon::current_num_threads() > cores && bots.iter().any(|bot| bot.program().is_some()) {
            note(format_args!(
                "warning: more --jobs than the {cores} cores can make programs run out of time"
            ));
        }

        let identities: Vec<_> =
            bots.iter().map(|bot| (bot.label.clone(), bot.identity.clone())).collect();
        let shard = self.shard.unwrap_or(Shard::WHOLE);
        let mut manifest =
            Manifest::new(identities, self.seed.unwrap_or(u64::MAX), shard, &rules, &settings);
        let folder = match &self.out {
            Some(folder) => folder.clone(),
            None => ResultsLog::unfinished_or_new(&config.folder(None, "tournaments")?, &manifest),
        };
        let stored = ResultsLog::manifest_in(&folder)?;
        manifest.seed = seed_or_random(self.seed.or(stored.map(|it| it.seed)))?;
        let log = ResultsLog::open(&folder, manifest)?;
        say_how_to_resume(folder.clone())?;
        if log.found > 0 {
            note(format_args!(
                "resuming after {} in {}",
                count(log.found, "game"),
                folder.display()
            ));
        }
        self.listen.as_ref().map(|listen| remote::await_all(listen, &bots, &folder)).transpose()?;

        let entrants: Vec<_> = bots.iter().map(NamedBot::entrant).collect();
        let over = self.over.map(loopback::Loopback);
        let mut tournament =
            Tournament::new(&entrants, &log, self.out.is_some() && !self.no_record)?;
        tournament.host = over.as_ref().map(|host| host as &dyn GameHost);
        let progress = Progress::new("playing", tournament.games());
        let forfeits: Vec<_> = bots.iter().map(|_| AtomicUsize::new(0)).collect();
        let results = tournament.run(&|GameResult { game, seats }, is_new| {
            if !is_new {
                return progress.skip();
            }
            for seat in seats {
                let Some(cause) = &seat.forfeit else { continue };
                let what = match forfeits[seat.entrant].fetch_add(1, Ordering::Relaxed) {
                    0..FORFEITS_SHOWN => format!("game {game}: {cause}"),
                    FORFEITS_SHOWN => "more; results.jsonl has each reason".to_owned(),
                    _ => continue,
                };
                progress
                    .note(format_args!("warning: {} forfeits {what}", bots[seat.entrant].label));
            }
            progress.add(1);
        })?;
        drop(progress);
        publish(&Report::of_tournament(&log, results)?, Some(&folder), self.json)
    }
}

/// Ends the process at Ctrl-C or SIGTERM. Every result is on disk already, and programs end with us.
fn say_how_to_resume(folder: PathBuf) -> anyhow::Result<()> {
    let runtime = runtime()?;
    let interrupted = runtime.block_on(async { interruption() })?;
    std::thread::Builder::new().spawn(move || {
        runtime.block_on(interrupted);
        let command =
            shell_words::join(std::env::args_os().map(|word| word.to_string_lossy().into_owned()));
        note(format_args!(
            "\ninterrupted; the finished games are in {}. To resume:\n  {command}",
            folder.display()
        ));
        std::process::exit(1);
    })?;
    Ok(())
}
