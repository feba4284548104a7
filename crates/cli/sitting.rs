//! A person at the terminal: hosting a match for them, or taking them to someone else's server.

mod diary;
mod home;

use std::path::PathBuf;
use std::time::Duration;

use stackbout_client::{Address, Client, Join};
use stackbout_engine::Name;
use stackbout_protocol::Outcome;
use stackbout_tui::{Adviser, Console, PlayOptions, Preferences, Step, TuiError};
use tokio::sync::watch;

use self::diary::Diary;
pub(crate) use self::home::HomeMatch;
use crate::runtime::runtime;
use crate::wrong_use;

pub(crate) struct Sitting {
    pub(crate) console: Console,
    pub(crate) name: Name,
    /// Where the person's games are recorded.
    pub(crate) games: PathBuf,
}

/// What came of a stay in a room.
#[derive(Default)]
pub(crate) struct Played {
    pub(crate) outcomes: Vec<Outcome>,
    pub(crate) recorded: bool,
    /// For which the screen had no room.
    pub(crate) warnings: Vec<String>,
    /// What cut the stay short, or went wrong after it.
    pub(crate) error: Option<anyhow::Error>,
}

impl Sitting {
    /// Takes over the terminal while `work` runs. Gives nothing if it was interrupted.
    pub(crate) fn hold<T>(
        preferences: Preferences,
        name: Name,
        games: PathBuf,
        work: impl AsyncFnOnce(&mut Self) -> anyhow::Result<T>,
    ) -> anyhow::Result<Option<T>> {
        preferences.check().map_err(wrong_use)?;
        let runtime = runtime()?;
        let done = runtime.block_on(async {
            work(&mut Self { console: Console::open(preferences)?, name, games }).await
        });
        // Training that was given up on may still be running.
        runtime.shutdown_timeout(Duration::from_millis(300));
        match done {
            Err(error) if matches!(error.downcast_ref(), Some(TuiError::Interrupted)) => Ok(None),
            done => done.map(Some),
        }
    }

    /// [`Sitting::hold`] for someone who only looks on.
    pub(crate) fn look(
        preferences: Preferences,
        work: impl AsyncFnOnce(&mut Self) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        Self::hold(preferences, Name::lossy("watcher"), PathBuf::new(), work).map(drop)
    }

    /// Says what is going on until `work` is done, unless the person gives up first.
    pub(crate) async fn wait<T, E>(
        &mut self,
        doing: String,
        work: impl Future<Output = Result<T, E>>,
    ) -> anyhow::Result<Option<T>>
    where
        anyhow::Error: From<E>,
    {
        let (_sender, steps) = watch::channel(Step { doing, progress: None });
        Ok(self.console.wait("stackbout", steps, work).await?.transpose()?)
    }

    /// Plays on someone else's server, and records the person's own side.
    pub(crate) async fn visit(&mut self, address: &Address, join: Join) -> anyhow::Result<Played> {
        let Some(client) =
            self.wait(format!("Joining {address}"), Client::join(address, join)).await?
        else {
            return Ok(Played::default());
        };
        let mut diary = Diary::new(Name::lossy(&client.welcome().name), self.games.clone());
        let summary =
            self.console.play(client, PlayOptions::default(), &mut |made| diary.add(made)).await?;
        let (recorded, failure) = diary.close();
        Ok(Played {
            outcomes: summary.outcomes,
            recorded,
            warnings: Vec::new(),
            error: summary.error.map(Into::into).or(failure),
        })
    }

    pub(crate) async fn watch(
        &mut self,
        address: &Address,
        join: Join,
        adviser: Option<Adviser>,
    ) -> anyhow::Result<()> {
        if let Some(client) =
            self.wait(format!("Joining {address}"), Client::join(address, join)).await?
        {
            self.console.watch(client, adviser).await?;
        }
        Ok(())
    }
}
