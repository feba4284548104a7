//! What `bot` and `play` share: choosing a room, and telling a result.

use stackbout_client::Join;
use stackbout_engine::{Name, Rules};
use stackbout_protocol::Outcome;
use stackbout_server::RoomSettings;

use crate::config::Config;
use crate::output::count;
use crate::sections::Flags;
use crate::wrong_use;

/// Which room of a server to enter.
#[derive(clap::Args)]
#[command(next_help_heading = "Choosing a room")]
pub(crate) struct RoomChoice {
    /// Join this room instead of the main one
    #[arg(long, value_name = "NAME")]
    room: Option<Name>,
    /// The room's password, or with --create the one to set
    #[arg(long, value_name = "TEXT")]
    password: Option<String>,
    /// Take a seat in any open room, or in a new one
    #[arg(long, conflicts_with_all = ["room", "create"])]
    quick: bool,
    /// Create the room, with the rules and room settings below
    #[arg(long)]
    create: bool,
}

impl RoomChoice {
    pub(crate) fn is_made(&self) -> bool {
        self.room.is_some() || self.password.is_some() || self.quick || self.create
    }

    /// The request for this room. Rules and room settings are only for one that is created.
    pub(crate) fn join(
        self,
        name: &Name,
        config: &Config,
        rules: &Flags<Rules>,
        room: &Flags<RoomSettings>,
    ) -> anyhow::Result<Join> {
        if let (Some((key, _)), false) = (rules.0.0.iter().chain(&room.0.0).next(), self.create) {
            return Err(wrong_use(format!(
                "the room that you join sets `{key}`; add --create for a room of your own"
            )));
        }
        // Mistakes are better found here than by the server.
        let _ = (config.get(rules)?, config.get(room)?);
        Ok(Join {
            room: self.room.map(|room| room.to_string()),
            password: self.password,
            quick: self.quick,
            create: self.create.then(|| config.settings(rules).and(&config.settings(room)).into()),
            ..Join::named(name.as_str())
        })
    }
}

/// Such as `match 3: 1. ada survived (201 lines), 2. bob topped out (198 lines)`.
pub(crate) fn describe(outcome: &Outcome) -> String {
    let standing = |seat: usize| {
        let (name, game) = (&outcome.table.seats()[seat].name, &outcome.table.games()[seat]);
        let finish = game.finish?;
        let lines = count(game.tally.lines, "line");
        let rating = outcome.rated.as_ref().and_then(|rated| rated.seats.get(seat));
        let rating = rating.map(|rating| format!(" {rating}")).unwrap_or_default();
        Some(format!("{}. {name} {} ({lines}){rating}", finish.place, finish.ending.phrase()))
    };
    let standings: Vec<_> = outcome.table.ranking().into_iter().filter_map(standing).collect();
    let separator = if standings.len() > 3 { ",\n  " } else { ", " };
    match &outcome.rated {
        Some(rated) => format!("rated match {}: {}", rated.id, standings.join(separator)),
        None => format!("match {}: {}", outcome.number, standings.join(separator)),
    }
}
