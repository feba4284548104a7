mod web;

use std::net::Ipv4Addr;
use std::path::PathBuf;

use anyhow::anyhow;

use stackbout_engine::{Pace, Rules, Size};
use stackbout_kblocks::Gateway;
use stackbout_ladder::{Ladder, LadderSettings, RunningLadder, Store};
use stackbout_registry::built_in_spawner;
use stackbout_server::{Limits, RoomSettings, Server};

use self::web::WebArgs;
use crate::config::Config;
use crate::output::{count, print};
use crate::runtime::{interruption, runtime};
use crate::sections::Flags;
use crate::wrong_use;

/// Host matches on TCP and UDP
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  stackbout serve --listen 0.0.0.0:7878 --players 4 --record games"
)]
pub(crate) struct Args {
    /// Where to listen; port 0 picks a free one [default: 127.0.0.1:7878]
    #[arg(long, value_name = "HOST:PORT")]
    listen: Option<String>,
    /// Also let KDE KBlocks' players and displays into the main room, on this UDP port. Anyone who reaches it can take a seat
    #[arg(long, value_name = "HOST:PORT")]
    kblocks_listen: Option<String>,
    /// The seed from which all matches' seeds derive; whoever guesses it knows the pieces [default: a secret one for each match]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    /// Stop after this many matches [default: never]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u64).range(1..))]
    matches: Option<u64>,
    /// The folder for recordings [default: `recordings` in your data folder]
    #[arg(long, value_name = "DIR")]
    record: Option<PathBuf>,
    /// Record nothing
    #[arg(long, conflicts_with = "record")]
    no_record: bool,
    /// Keep accounts, rated matches and ratings in this folder
    #[arg(long, value_name = "DIR")]
    ladder: Option<PathBuf>,
    #[command(flatten)]
    room: Flags<RoomSettings>,
    #[command(flatten)]
    rules: Flags<Rules>,
    #[command(flatten)]
    limits: Flags<Limits>,
    #[command(flatten)]
    ladder_settings: Flags<LadderSettings>,
    #[command(flatten)]
    web: WebArgs,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let folder = (!self.no_record).then(|| config.folder(self.record, "recordings"));
        let mut hosting = stackbout_server::Config {
            rules: config.get(&self.rules)?,
            room: config.get(&self.room)?,
            limits: config.get(&self.limits)?,
            seed: self.seed,
            matches: self.matches,
            record: folder.transpose()?,
            spawner: built_in_spawner(),
            ..Default::default()
        };
        let randomizer = hosting.rules.randomizer;
        if randomizer.reads_board() && hosting.room.players.get() > 1 {
            tracing::warn!("`{randomizer}` reads each board, so the seats get different pieces");
        }
        if self.kblocks_listen.is_some() && hosting.rules.size != Size::STANDARD {
            return Err(wrong_use(
                "KBlocks knows only boards of 10 by 20; leave out --width and --height",
            ));
        }
        let store = open_store(self.ladder, &self.ladder_settings, config)?;
        let ladder = store.clone().map(|store| Ladder::attach(store, &mut hosting)).transpose()?;
        if ladder.is_some() && hosting.rules.pace == Pace::Free && hosting.room.bot_speed == 0 {
            tracing::warn!("bots that join may place as fast as they can; --bot-speed caps that");
        }
        // A descriptor for each connection and each recording.
        let Limits { connections, rooms, .. } = hosting.limits;
        let wanted = (connections + rooms + 300 + self.web.descriptors(&hosting.limits)) as u64;
        let granted = rlimit::increase_nofile_limit(wanted).unwrap_or(wanted);
        let web = self.web.start(config, store, &mut hosting)?;

        let runtime = runtime()?;
        let (served, ladder) = runtime.block_on(async {
            let interrupted = interruption()?;
            let folder = hosting.record.clone();
            let server = Server::bind(&self.listen.unwrap_or(config.general().listen), hosting)?;
            let gateway = match &self.kblocks_listen {
                Some(listen) => Some(gateway(listen, &server).await?),
                None => None,
            };
            let other_ways_in = web.as_ref().map(|web| web.open(&server)).transpose()?;
            let sandbox = config.get(&Flags::default())?;
            let start = |it: Ladder| it.start(server.handle.clone(), sandbox, folder.as_slice());
            let ladder = ladder.map(start).transpose()?;
            print(format_args!("listening on {}", server.address))?;
            for line in other_ways_in.unwrap_or_default() {
                print(line)?;
            }
            if let Some(gateway) = &gateway {
                print(format_args!("KBlocks on {}", gateway.address()?))?;
            }
            folder.inspect(|folder| tracing::info!("recording in {}", folder.display()));
            if granted < wanted {
                tracing::warn!("the system allows {granted} open files, too few for {connections} connections; raise `ulimit -n`");
            }
            let handle = server.handle.clone();
            tokio::spawn(async move {
                interrupted.await;
                handle.stop();
            });
            let served = match gateway {
                Some(gateway) => gateway.beside(server.run()).await,
                None => server.run().await,
            };
            anyhow::Ok((served, ladder))
        })?;
        runtime.shutdown_background();
        ladder.map(RunningLadder::stop).transpose()?;
        tracing::info!("stopped after {}", count(served?, "match"));
        Ok(())
    }
}

fn open_store(
    dir: Option<PathBuf>,
    flags: &Flags<LadderSettings>,
    config: &Config,
) -> anyhow::Result<Option<Store>> {
    match (dir, flags.0.0.first()) {
        (Some(dir), _) => Ok(Some(Store::create(&dir, config.get(flags)?)?)),
        (None, Some((key, _))) => Err(wrong_use(format!("`{key}` needs --ladder DIR"))),
        (None, None) => Ok(None),
    }
}

async fn gateway(listen: &str, server: &Server) -> anyhow::Result<Gateway> {
    // Its clients are strangers, so together they have the limits of one address.
    let address = server.handle.address(Some(Ipv4Addr::LOCALHOST.into()));
    let bound = Gateway::bind(listen, address).await;
    bound.map_err(|error| anyhow!("cannot listen on {listen}: {error}; give --kblocks-listen a free port, as in 127.0.0.1:10086"))
}
