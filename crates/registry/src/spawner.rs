//! The bots that a server seats by itself.

use std::sync::Arc;

use stackbout_bots::Bot;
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
        let typed = bot.to_owned();
        seat(move || NamedBot::find(&typed, Stderr::Hide)?.launch(), server, join);
    }
}

/// Makes a bot, off the rooms' thread, and lets it play at the server as an ordinary client.
pub fn seat(
    launch: impl FnOnce() -> anyhow::Result<Box<dyn Bot>> + Send + 'static,
    server: Address,
    join: Join,
) {
    tokio::spawn(async move {
        let name = join.name.clone();
        let played = async {
            let launched = tokio::task::spawn_blocking(launch).await?;
            let client = Client::join(&server, join).await?;
            match launched {
                Ok(bot) => Ok(stackbout_client::play(client, bot, |_| {}).await?),
                // Its seat is then free at once.
                Err(error) => {
                    client.leave().await;
                    Err(error)
                }
            }
        };
        if let Err(error) = played.await {
            tracing::warn!("the server's own {name} has left: {error}");
        }
    });
}
