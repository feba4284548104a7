mod again;
mod entries;
mod file;
mod folder;
mod loopback;
mod remote;
mod running;

use std::path::{Path, PathBuf};
use std::time::Duration;

use stackbout_arena::{
    GameHost, Remotes, ResultsLog, Shard, Tournament, TournamentConfig, Verdict,
};
use stackbout_client::Transport;
use stackbout_engine::{Rules, parse};
use stackbout_program::Stderr;
use stackbout_registry::{NamedBot, SandboxConfig};

use self::entries::Entries;
use super::report::PageFlags;
use crate::config::Config;
use crate::jobs::Jobs;
use crate::output::note;
use crate::sections::Flags;
use crate::{ExitStatus, wrong_use};

/// Time for a person to read a token and start a client.
const JOIN_TIME: Duration = Duration::from_secs(300);
/// Each running program takes a few, and an entrant may have one for each job.
const OPEN_FILES: u64 = 65_536;

/// Rank bots in a tournament, which resumes, or grows, if it is run again
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  stackbout tournament fahey bcts mine=my.sbm --games 100 --out cup
  stackbout tournament new.sbm old.sbm --sprt 0,30 --games 5000
  stackbout tournament --entries entries --turn-time 1 --out cup")]
pub(crate) struct Args {
    /// The entrants; remote:NAME is a client that joins through --listen
    #[arg(value_name = "BOT", required_unless_present_any = ["file", "entries"])]
    bots: Vec<String>,
    /// Enter each folder in this one that holds a bot which passes its check
    #[arg(long, value_name = "DIR")]
    entries: Option<PathBuf>,
    /// Take bots, entries, seed, tournament settings and rules from this TOML file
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
    /// Play only this game of the tournament in --out again, and change none of its results
    #[arg(long, value_name = "N", requires = "out", conflicts_with = "exit_verdict")]
    game: Option<u64>,
    /// Resume although a program's data or modules have changed
    #[arg(long, requires = "out")]
    accept_changes: bool,
    /// Play only part I, from 1 to N, for `merge` to put together; all parts need the same --seed
    #[arg(long, value_name = "I/N", requires = "out")]
    shard: Option<Shard>,
    /// Send every game through a real server on loopback: tcp or udp
    #[arg(long, value_name = "TRANSPORT")]
    over: Option<Transport>,
    /// Where remote entrants connect, over TCP
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Seconds to wait for a remote entrant that has not come, once nothing else can be played [default: 300, or --startup if that is changed]
    #[arg(long, value_name = "N", value_parser = parse::seconds, requires = "listen")]
    join_time: Option<Duration>,
    /// With --sprt, exit with 0 for H1, 3 for H0 and 4 without a verdict
    #[arg(long)]
    exit_verdict: bool,
    #[command(flatten)]
    page: PageFlags,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    settings: Flags<TournamentConfig>,
    #[command(flatten)]
    sandbox: Flags<SandboxConfig>,
    #[command(flatten)]
    rules: Flags<Rules>,
}

impl Args {
    pub(crate) fn run(mut self, config: &Config) -> anyhow::Result<()> {
        let mut config = config.clone();
        if let Some(path) = &self.file {
            let file = file::read(path, &mut config)?;
            self.bots = [file.bots, self.bots].concat();
            self.entries = self.entries.or(file.entries);
            self.seed = self.seed.or(file.seed);
        }
        let settings: TournamentConfig = config.get(&self.settings)?;
        let rules = config.get(&self.rules)?;
        self.require_sense(&settings)?;
        config.start_jobs(&self.jobs)?;
        // Where it fails, so does a start of a program, with a message that says why.
        let _ = rlimit::increase_nofile_limit(OPEN_FILES);

        let (mut bots, entries) = self.find_bots(&config, rules, &settings)?;
        let log = folder::open(&self, &config, &mut bots, &entries, rules, &settings)?;
        if let Some(listen) = &self.listen {
            remote::listen(listen, &bots, &log.folder)?;
        }

        let entrants: Vec<_> = bots.iter().map(NamedBot::entrant).collect();
        let over = self.over.map(loopback::Loopback);
        let records = self.game.is_some() || (self.out.is_some() && !self.no_record);
        let is_connected = |it: usize| bots[it].slot.as_ref().is_some_and(|it| it.is_connected());
        let mut tournament = Tournament::new(&entrants, &log, records)?;
        tournament.host = over.as_ref().map(|host| host as &dyn GameHost);
        let (join_time, return_time) = (self.join_time(&settings), settings.startup);
        tournament.remotes = Remotes { is_connected: &is_connected, join_time, return_time };
        if let Some(game) = self.game {
            return again::play(&tournament, game, &bots, self.json);
        }

        let finished = running::finish(&tournament, &log, &bots, &self.page, self.json);
        match tournament.test().filter(|_| self.exit_verdict).map(|test| test.verdict) {
            // The status gives the verdict even if nobody reads the table.
            Some(verdict) if finished.as_ref().err().is_none_or(crate::is_broken_pipe) => {
                match verdict {
                    Verdict::H1 => Ok(()),
                    Verdict::H0 => Err(ExitStatus(3).into()),
                    Verdict::Undecided => Err(ExitStatus(4).into()),
                }
            }
            _ => finished,
        }
    }

    /// Refuses what is wrong whatever the bots are.
    fn require_sense(&self, settings: &TournamentConfig) -> anyhow::Result<()> {
        if let ([only], None, None) = (&self.bots[..], &self.file, &self.entries)
            && Path::new(only).exists()
        {
            let flag = if Path::new(only).is_dir() { "--entries" } else { "--file" };
            return Err(wrong_use(format!(
                "a tournament takes two bots or more; did you mean `{flag} {only}`?"
            )));
        }
        if self.entries.is_none() {
            settings.check(self.bots.len()).map_err(wrong_use)?;
        }
        if self.shard.is_some() && (self.seed.is_none() || !settings.is_fixed()) {
            return Err(wrong_use(
                "--shard needs a --seed, and games that are known beforehand: no swiss, knockout or sprt",
            ));
        }
        if self.exit_verdict && settings.sprt.is_none() {
            return Err(wrong_use("--exit-verdict needs --sprt"));
        }
        Ok(())
    }

    /// The bots that were named, and then the entries that pass their check.
    fn find_bots(
        &self,
        config: &Config,
        rules: Rules,
        settings: &TournamentConfig,
    ) -> anyhow::Result<(Vec<NamedBot>, Entries)> {
        let mut bots = NamedBot::find_entrants(&self.bots, Stderr::Hide)?;
        if bots.iter().any(|bot| bot.slot.is_some()) != self.listen.is_some() {
            return Err(wrong_use("entrants named remote:NAME and --listen HOST:PORT go together"));
        }
        for bot in &bots {
            bot.require_suited(rules)?;
        }
        let entries = self.entries.as_deref().map(|folder| Entries::find(folder, &mut bots));
        let mut entries = entries.transpose()?.unwrap_or_default();
        for bot in &mut bots {
            bot.allow_startup(settings.startup);
            if settings.strict {
                bot.make_strict();
            }
        }
        self.sandbox.confine(&mut bots, config, [&self.out, &self.file, &self.entries])?;
        let cores = std::thread::available_parallelism().map_or(1, usize::from);
        if rayon::current_num_threads() > cores && bots.iter().any(|bot| bot.program().is_some()) {
            note(format_args!(
                "warning: more --jobs than the {cores} cores can make programs run out of time"
            ));
        }

        if self.entries.is_some() {
            let stored = self.out.as_deref().map(ResultsLog::manifest_in).transpose()?.flatten();
            let is_in = |bot: &NamedBot| {
                self.game.is_some()
                    || stored.as_ref().is_some_and(|it| it.entrant(&bot.label).is_some())
            };
            entries.check(&mut bots, &is_in, rules, settings.turn_time)?;
            let found = bots.len();
            settings.check(found).map_err(|why| anyhow::anyhow!("{why}, and {found} can play"))?;
        }
        Ok((bots, entries))
    }

    fn join_time(&self, settings: &TournamentConfig) -> Duration {
        let is_default = settings.startup == TournamentConfig::default().startup;
        self.join_time.unwrap_or(if is_default { JOIN_TIME } else { settings.startup })
    }
}
