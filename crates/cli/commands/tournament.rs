use std::path::PathBuf;

use anyhow::anyhow;
use serde_json::json;
use stackbout_arena::{Conditions, Played, Standing, round_robin};
use stackbout_client::Stderr;
use stackbout_engine::Rules;
use stackbout_record::{Overwrite, save};
use stackbout_server::RoomSettings;

use crate::config::{Config, Jobs};
use crate::hosting::seed;
use crate::output::{count, print, print_json, table};
use crate::progress::Progress;
use crate::roster::NamedBot;
use crate::sections::Flags;

/// Rank bots in a round robin, without a terminal or a server
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout tournament fahey bcts mine=my.sbm --games 100")]
pub(crate) struct Args {
    #[arg(value_name = "BOT", num_args = 2.., required = true)]
    bots: Vec<String>,
    /// Games for each pair
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(..1 << 32))]
    games: u64,
    /// The seed from which each game's derives [default: a random one, which is printed]
    #[arg(long, value_name = "S")]
    seed: Option<u64>,
    #[command(flatten)]
    jobs: Jobs,
    /// Keep standings.json and a recording of each game in this folder
    #[arg(long, value_name = "DIR")]
    out: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: Flags<Rules>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let (bots, rules) =
            (NamedBot::find_all(&self.bots, Stderr::Hide)?, config.get(&self.rules)?);
        bots.iter().try_for_each(|bot| bot.require_suited(rules))?;
        config.start_jobs(&self.jobs)?;
        let file = self.out.as_ref().map(|folder| folder.join("standings.json"));
        if let Some(file) = file.as_ref().filter(|file| file.exists()) {
            anyhow::bail!(
                "{} holds the result of a tournament; choose another folder with --out",
                file.display()
            );
        }
        let conditions = Conditions {
            rules,
            seed: seed(self.seed)?,
            turn_time: config.get::<RoomSettings>(&Flags::default())?.turn_limit(),
            record: self.out.map(|folder| folder.join("games")),
        };
        let standings = play(&bots, self.games, &conditions)?;

        let result =
            json!({"rules": rules.to_string(), "seed": conditions.seed, "standings": standings});
        if self.json {
            print_json(&result)?;
        } else {
            print(format_args!(
                "{} for each pair, of {rules}; seed {}\n",
                count(self.games, "game"),
                conditions.seed
            ))?;
            print(standings_table(&standings))?;
        }
        let Some(file) = file else { return Ok(()) };
        save(&file, format!("{result:#}\n").as_bytes(), Overwrite::Refuse)
            .map_err(|error| anyhow!("{}: {error}", file.display()))
    }
}

pub(super) fn play(
    bots: &[NamedBot],
    games: u64,
    conditions: &Conditions,
) -> anyhow::Result<Vec<Standing>> {
    let entrants: Vec<_> = bots.iter().map(NamedBot::entrant).collect();
    let progress = Progress::new("playing", games * (bots.len() * (bots.len() - 1) / 2) as u64);
    let played = |Played { entrants, forfeits }: Played| {
        for forfeit in forfeits {
            progress.note(format_args!(
                "warning: {} forfeits a game: {}",
                entrants[forfeit.seat].label, forfeit.cause
            ));
        }
        progress.add(1);
    };
    Ok(round_robin(&entrants, games, conditions, &played)?)
}

pub(super) fn standings_table(standings: &[Standing]) -> String {
    let row = |(index, line): (usize, &Standing)| {
        let counts =
            [line.games, line.wins, line.draws, line.losses].map(|count| count.to_string());
        [
            vec![(index + 1).to_string(), line.name.clone(), format!("{:.0}", line.rating)],
            counts.into(),
        ]
        .concat()
    };
    table(
        &["#", "name", "rating", "games", "wins", "draws", "losses"],
        2,
        standings.iter().enumerate().map(row),
    )
}
