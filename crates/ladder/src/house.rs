//! Turns an account that the server plays into a bot, and seats it in a live match.

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use anyhow::anyhow;
use stackbout_bots::Paced;
use stackbout_client::{AccountKey, Address, Client, Join, JoinOptions};
use stackbout_engine::{Name, Rules, Settings};
use stackbout_registry::{NamedBot, Sandbox, SandboxConfig, confine};

use crate::matchmaker::HostedSeat;
use crate::{Account, Store};

#[derive(Clone)]
pub(crate) struct House {
    store: Store,
    limits: SandboxConfig,
    /// Set up when the first program needs it.
    sandbox: Arc<OnceLock<Result<Sandbox, String>>>,
    /// What no program may see.
    private: Arc<[PathBuf]>,
}

impl House {
    pub(crate) fn new(store: Store, limits: SandboxConfig, private: &[PathBuf]) -> Self {
        let private = private.iter().cloned().chain([store.dir().to_owned()]).collect();
        Self { store, limits, sandbox: Arc::default(), private }
    }

    /// The account's latest version. A program is in the sandbox, or else an error.
    pub(crate) fn bot(&self, account: &Account, rules: Rules) -> anyhow::Result<NamedBot> {
        let mut bot = self.store.entry(account)?.bot()?;
        bot.name = Name::lossy(&account.name);
        bot.label = account.name.clone();
        if bot.program().is_some() {
            let set_up = || Sandbox::new(&self.limits).map_err(|error| error.to_string());
            let sandbox =
                self.sandbox.get_or_init(set_up).as_ref().map_err(|error| anyhow!("{error}"))?;
            confine(std::slice::from_mut(&mut bot), sandbox, &self.private)?;
        }
        bot.require_suited(rules)?;
        Ok(bot)
    }

    /// Joins the server as an ordinary client, and plays one match.
    pub(crate) async fn play(self, server: Address, seat: HostedSeat) -> anyhow::Result<()> {
        let HostedSeat { account, key, rules, seats, .. } = seat;
        let launch = move || self.bot(&account, rules)?.launch();
        let bot = tokio::task::spawn_blocking(launch).await??;
        let wish = rules.changes().and(&Settings::from_iter([("players", seats)]));
        let join = Join { matches: Some(1), create: Some(wish.into()), ..Join::default() };
        let mut options = JoinOptions::current();
        options.key = Some(AccountKey::new(key.expose()));
        options.rated = true;
        let client = Client::join_with(&server, join, options).await?;
        // As in matches among hosted bots, so that its rating means the same against a person.
        Ok(stackbout_client::play(client, Box::new(Paced(bot)), |_| {}).await?)
    }
}
