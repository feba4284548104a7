//! The bots that a server seats by itself.

use std::net::SocketAddr;
use std::sync::Arc;

use stackbout_client::{Address, Client, Join, Transport};
use stackbout_program::Stderr;
use stackbout_server::House;

use crate::built_in::built_in_names;
use crate::named_bot::NamedBot;

/// Offers the built-in bots, and nothing that a client could turn into a path or a command.
struct BuiltInBots;

pub fn built_in_spawner() -> Option<Arc<dyn House>> {
    Some(Arc::new(BuiltInBots))
}

impl House for BuiltInBots {
    fn names(&self) -> Vec<String> {
        built_in_names().map(str::to_owned).collect()
    }

    fn summon(&self, bot: &str, server: SocketAddr, join: Join) {
        let bot = bot.to_owned();
        tokio::spawn(async move {
            let played = async {
                let typed = bot.clone();
                let player = tokio::task::spawn_blocking(move || {
                    NamedBot::find(&typed, Stderr::Hide)?.launch()
                })
                .await??;
                let client = Client::join(&Address::new(Transport::Tcp, server), join).await?;
                anyhow::Ok(stackbout_client::play(client, player, |_| {}).await?)
            };
            if let Err(error) = played.await {
                tracing::warn!("the server's own {bot} has left: {error}");
            }
        });
    }
}
