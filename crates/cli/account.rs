//! What `bot` and `play` share: an account's key, and asking for rated matches.

use stackbout_client::{AccountKey, Join, JoinOptions};
use stackbout_engine::Rules;
use stackbout_server::RoomSettings;

use crate::config::Config;
use crate::sections::Flags;
use crate::wrong_use;

#[derive(clap::Args)]
#[command(next_help_heading = "On a server with a ladder")]
pub(crate) struct AccountFlags {
    /// Your account's key; you play under its name. `play` remembers it, and `bot` also reads STACKBOUT_KEY
    #[arg(long)]
    key: Option<String>,
    /// Wait for rated matches: with the server's rules and seats, unless you give rules or --players
    #[arg(long, conflicts_with_all = ["room", "password", "quick", "create"])]
    rated: bool,
    /// Play rated matches against this person's imitator, or this hosted bot
    #[arg(long, value_name = "NAME", conflicts_with_all = ["room", "password", "quick", "create"])]
    challenge: Option<String>,
    /// Send the key to another machine even without TLS
    #[arg(long)]
    key_in_clear: bool,
}

impl AccountFlags {
    pub(crate) fn is_rated(&self) -> bool {
        self.rated || self.challenge.is_some()
    }

    pub(crate) fn is_used(&self) -> bool {
        self.is_rated() || self.key.is_some()
    }

    /// A flag shows in the list of processes, and the environment does not.
    pub(crate) fn or_key_from_environment(self) -> Self {
        let set = std::env::var("STACKBOUT_KEY").ok().filter(|key| !key.trim().is_empty());
        Self { key: self.key.or(set), ..self }
    }

    pub(crate) fn options(&self) -> JoinOptions {
        let mut options = JoinOptions::current();
        options.key = self.key.as_deref().map(AccountKey::new);
        options.rated = self.is_rated();
        options.challenge = self.challenge.clone();
        options.key_in_clear = self.key_in_clear;
        options
    }
}

/// The request for rated matches. Only flags ask for other rules: those in `config.toml` would put
/// someone into a queue of their own without their knowing.
pub(crate) fn rated_join(
    config: &Config,
    rules: &Flags<Rules>,
    room: &Flags<RoomSettings>,
) -> anyhow::Result<Join> {
    if let Some((key, _)) = room.0.0.iter().find(|(key, _)| key != "players") {
        return Err(wrong_use(format!("in a rated match the server sets `{key}`")));
    }
    let _ = (config.get(rules)?, config.get(room)?);
    let asked = rules.0.clone().and(&room.0);
    Ok(Join { create: (!asked.0.is_empty()).then(|| asked.into()), ..Join::default() })
}
