use std::path::PathBuf;

use anyhow::anyhow;
use stackbout_arena::{MatchConfig, round_robin};
use stackbout_client::{Client, Join, Transport, play};
use stackbout_engine::Rules;
use stackbout_imitate::Corpus;
use stackbout_learner::Options;
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;
use stackbout_server::Background;

use super::{imitate, train};
use crate::config::Config;
use crate::destination::Destination;
use crate::games::{self, Teachers};
use crate::jobs::Jobs;
use crate::joining::describe;
use crate::output::print;
use crate::progress::Progress;
use crate::results::standings_table;
use crate::runtime::runtime;

const TRAINING_MATCHES: u64 = 8;
const NOVICE_GAMES: u64 = 20;
const TEST_MATCHES: u64 = 3;
const TOURNAMENT_GAMES: u64 = 20;

/// Run the whole loop: matches over sockets, two kinds of imitator, and a tournament
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout demo --out demo")]
pub(crate) struct Args {
    /// Keep the recordings and the models in this folder [default: keep nothing]
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// The seed from which all matches' seeds derive
    #[arg(long, value_name = "S", default_value_t = 1)]
    seed: u64,
    #[command(flatten)]
    jobs: Jobs,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        config.start_jobs(&self.jobs)?;
        let scratch = tempfile::tempdir()
            .map_err(|error| anyhow!("cannot make a temporary folder: {error}"))?;
        let folder = self.out.as_deref().unwrap_or(scratch.path());
        let (recordings, model_file) = (folder.join("recordings"), folder.join("imitator.sbm"));
        let (novice_games, novice_file) =
            (folder.join("novice-games"), folder.join("novice-imitator.sbm"));
        anyhow::ensure!(
            [&recordings, &model_file, &novice_games, &novice_file].iter().all(|it| !it.exists()),
            "{} is in use; give --out a new folder",
            folder.display()
        );
        let find = |name: &str| NamedBot::find(name, Stderr::Show);
        let (teacher, rival) = (find("fahey")?, find("dellacherie")?);
        let host = |seed, record| {
            Background::start(
                Background::PRIVATE,
                stackbout_server::Config { seed: Some(seed), record, ..Default::default() },
            )
        };

        let server = host(self.seed, Some(recordings.clone()))?;
        print(format_args!(
            "1. A server listens on {}. fahey joins over TCP and dellacherie over UDP.",
            server.address
        ))?;
        duel(&server, [&teacher, &rival], TRAINING_MATCHES)?;
        server.stop()?;

        print(
            "\n2. `train`, after the paper: an SVM for each piece learns from fahey's side of them.",
        )?;
        let episodes = Teachers { players: vec![teacher.name.clone()] }.episodes(&[recordings])?;
        let trained = train::learn(&episodes, &Options::default())?;
        print(indent(&train::describe(&trained)))?;
        Destination::fresh(model_file.clone())?.save(&trained.model.to_bytes())?;

        print(format_args!(
            "\n3. `imitate` also learns strength and mistakes, here from {NOVICE_GAMES} games of novice against casual."
        ))?;
        let (novice, casual) = (find("novice")?, find("casual")?);
        let recorded = MatchConfig {
            record: Some(novice_games.clone()),
            ..MatchConfig::new(Rules::default(), self.seed)
        };
        round_robin(&[novice.entrant(), casual.entrant()], NOVICE_GAMES, recorded, &|| ())?;
        let mut corpus = Corpus::new(vec![novice.name.clone()]);
        games::for_each(&[novice_games], |_, game| {
            corpus.add(&game.recording);
            Ok(())
        })?;
        let imitation = imitate::learn(&corpus, Default::default())?;
        print(indent(&imitate::describe(&imitation)))?;
        Destination::fresh(novice_file.clone())?.save(&imitation.model.to_bytes())?;

        // Other seeds from here on, so that the imitators meet pieces that they have not seen.
        let imitator = find(&format!("novice-imitator={}", novice_file.display()))?;
        let server = host(self.seed.wrapping_add(1), None)?;
        print(format_args!(
            "\n4. That imitator joins a server on {} as an ordinary client, to face its teacher.",
            server.address
        ))?;
        duel(&server, [&imitator, &novice], TEST_MATCHES)?;
        server.stop()?;

        print(format_args!("\n5. A tournament, of {TOURNAMENT_GAMES} games for each pair."))?;
        let svm = find(&format!("fahey-svm={}", model_file.display()))?;
        let bots = [svm, teacher, casual, imitator, novice];
        let matches = MatchConfig::new(Rules::default(), self.seed.wrapping_add(2));
        let entrants = bots.each_ref().map(NamedBot::entrant);
        let pairs = (bots.len() * (bots.len() - 1) / 2) as u64;
        let progress = Progress::new("playing", pairs * TOURNAMENT_GAMES);
        let standings = round_robin(&entrants, TOURNAMENT_GAMES, matches, &|| progress.add(1))?;
        drop(progress);
        print(indent(&standings_table(&standings)))?;

        let kept =
            self.out.as_ref().map_or("improver".to_owned(), |_| novice_file.display().to_string());
        Ok(print(format_args!("\nNow face an imitator yourself: stackbout play --vs {kept}"))?)
    }
}

/// Has two bots play through the server, one over TCP and one over UDP.
fn duel(server: &Background, [one, other]: [&NamedBot; 2], matches: u64) -> anyhow::Result<()> {
    let enter = async |bot: &NamedBot, transport| {
        let join = Join { matches: Some(matches), ..Join::named(bot.name.as_str()) };
        let client = Client::join(&server.over(transport), join).await?;
        let narrate = |outcome: &_| {
            if transport == Transport::Tcp {
                // A closed pipe ends the demo at its next heading.
                let _ = print(indent(&describe(outcome)));
            }
        };
        anyhow::Ok(play(client, bot.launch()?, narrate).await?)
    };
    runtime()?.block_on(async {
        tokio::try_join!(enter(one, Transport::Tcp), enter(other, Transport::Udp)).map(drop)
    })
}

fn indent(text: &str) -> String {
    textwrap::indent(text, "   ")
}
