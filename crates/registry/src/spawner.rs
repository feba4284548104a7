//! The bots that a server seats by itself.

use std::sync::Arc;

use stackbout_client::{Address, Client, Join};
use stackbout_program::Stderr;
use stackbout_server::BotSpawner;

use crate::built_in::built_in_names;
use crate::named_bot::NamedBot;

/// Offers the built-in bots, and nothing that a client could turn into a path or a command.
struct BuiltInBots;

pub fn built_in_spawner() -> Option<Arc<dyn BotSpawner>> {
    Some(Arc::new(BuiltInBots))
}

impl BotSpawner for BuiltInBots {
    fn names(&self) -> Vec<String> {
        built_in_names().map(str::to_owned).collect()
    }

    fn spawn(&self, bot: &str, server: Address, join: Join) {
        let bot = bot.to_owned();
        tokio::spawn(async move {
            let played = async {
                let typed = bot.clone();
                let player = tokio::task::spawn_blocking(move || {
                    NamedBot::find(&typed, Stderr::Hide)?.launch()
                })
                .await??;
                let client = Client::join(&server, join).await?;
                anyhow::Ok(stackbout_client::play(client, player, |_| {}).await?)
            };
            if let Err(error) = played.await {
                tracing::warn!("the server's own {bot} has left: {error}");
            }
        });
    }
}
