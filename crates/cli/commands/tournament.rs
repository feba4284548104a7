mod file;
mod loopback;
mod remote;

use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};

use stackbout_arena::{
    GameHost, GameResult, Manifest, MatchConfig, ResultsLog, STANDINGS, Shard, Tournament,
    TournamentConfig,
};
use stackbout_client::Transport;
use stackbout_engine::Rules;
use stackbout_program::Stderr;
use stackbout_record::digest;
use stackbout_registry::{NamedBot, seed_or_random};

use crate::config::Config;
use crate::jobs::Jobs;
use crate::output::{count, note};
use crate::progress::Progress;
use crate::results::Report;
use crate::runtime::{interruption, runtime};
use crate::sections::Flags;
use crate::wrong_use;

/// Each entrant's forfeits beyond these are only in results.jsonl.
const FORFEITS_SHOWN: usize = 3;

/// Rank bots in a tournament, which goes on where it stopped if it is run again
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout tournament fahey bcts mine=my.sbm --games 100 --out cup\n  stackbout tournament new.sbm old.sbm --sprt 0,30 --games 5000"
)]
pub(crate) struct Args {
    /// The entrants; remote:NAME is a client that joins through --listen
    #[arg(value_name = "BOT", required_unless_present = "file")]
    bots: Vec<String>,
    /// Take bots, seed, terms and rules from this TOML file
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
    terms: Flags<TournamentConfig>,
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
        let (terms, rules): (TournamentConfig, _) =
            (config.get(&self.terms)?, config.get(&self.rules)?);
        if let [only] = &self.bots[..]
            && self.file.is_none()
            && Path::new(only).is_file()
        {
            return Err(wrong_use(format!(
                "a tournament takes two bots or more; did you mean `--file {only}`?"
            )));
        }
        terms.check(self.bots.len()).map_err(wrong_use)?;
        if self.shard.is_some() && (self.seed.is_none() || !terms.is_fixed()) {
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
            bot.allow_startup(terms.startup);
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
        let plan = |seed| {
            Manifest::new(
                identities.clone(),
                seed,
                self.shard.unwrap_or(Shard::WHOLE),
                &rules,
                &terms,
            )
        };
        let folder = match &self.out {
            Some(folder) => folder.clone(),
            None => unfinished_or_new(
                &config.folder(None, "tournaments")?,
                &plan(self.seed.unwrap_or(u64::MAX)),
            )?,
        };
        let ledger = ResultsLog::open(
            &folder,
            plan(seed_or_random(
                self.seed.or(ResultsLog::plan_in(&folder)?.map(|stored| stored.seed)),
            )?),
        )?;
        say_how_to_resume(folder.clone())?;
        if let played @ 1.. = ledger.found() {
            note(format_args!("going on after {} in {}", count(played, "game"), folder.display()));
        }
        self.listen.as_ref().map(|listen| remote::await_all(listen, &bots, &folder)).transpose()?;

        let conditions = MatchConfig {
            rules,
            seed: ledger.plan().seed,
            turn_time: Some(terms.turn_time).filter(|time| !time.is_zero()),
            record: (self.out.is_some() && !self.no_record)
                .then(|| ledger.workshop())
                .transpose()?,
        };
        let (entrants, over): (Vec<_>, _) =
            (bots.iter().map(NamedBot::entrant).collect(), self.over.map(loopback::Loopback));
        let venue = over.as_ref().map(|venue| venue as &dyn GameHost);
        let tournament = Tournament {
            entrants: &entrants,
            terms: &terms,
            conditions: &conditions,
            ledger: Some(&ledger),
            venue,
        };
        let (progress, forfeits): (_, Vec<_>) = (
            Progress::new("playing", tournament.games()),
            bots.iter().map(|_| AtomicUsize::new(0)).collect(),
        );
        let results = tournament.run(&|GameResult { game, seats }, is_new| {
            if !is_new {
                return progress.skip();
            }
            for (entrant, cause) in
                seats.iter().filter_map(|seat| Some((seat.entrant, seat.forfeit.as_ref()?)))
            {
                match forfeits[entrant].fetch_add(1, Ordering::Relaxed) {
                    0..FORFEITS_SHOWN => progress.note(format_args!(
                        "warning: {} forfeits game {}: {cause}",
                        bots[entrant].label,
                        game + 1
                    )),
                    FORFEITS_SHOWN => progress.note(format_args!(
                        "warning: {} forfeits more; results.jsonl has each reason",
                        bots[entrant].label
                    )),
                    _ => {}
                }
            }
            progress.add(1);
        })?;
        drop(progress);
        Report::publish(&ledger, &folder, results, self.json)
    }
}

/// The folder of an unfinished run of the same command, or else a new one.
fn unfinished_or_new(tournaments: &Path, plan: &Manifest) -> anyhow::Result<PathBuf> {
    let digest = digest(&serde_json::to_vec(plan)?);
    let mut folders = (1..).map(|run| tournaments.join(format!("{digest}-{run}")));
    Ok(folders.find(|folder| !folder.join(STANDINGS).exists()).unwrap_or_default())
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
            "\ninterrupted; the finished games are in {}. To go on:\n  {command}",
            folder.display()
        ));
        std::process::exit(1);
    })?;
    Ok(())
}
