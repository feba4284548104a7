//! Seats a [`Bot`] at a [`Client`].

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::Rules;
use stackbout_protocol::{Code, Outcome, Place, Reply, Turn};

use crate::{Client, ClientError, RoomEvent};

/// Plays as many matches as the client's [`Join`](crate::Join) asked for, or else until the server
/// shuts down, and then leaves. `report` is told of each match that the bot had a seat in.
pub async fn play(
    mut client: Client,
    bot: Box<dyn Bot>,
    report: impl FnMut(&Outcome),
) -> Result<(), ClientError> {
    let wanted = client.matches_wanted;
    let played = play_matches(&mut client, BotThread(Some(bot)), report).await;
    client.leave().await;
    match played {
        Err(ClientError::Refused(refusal)) if refusal.is(Code::Shutdown) && wanted.is_none() => {
            Ok(())
        }
        played => played,
    }
}

async fn play_matches(
    client: &mut Client,
    mut bot: BotThread,
    mut report: impl FnMut(&Outcome),
) -> Result<(), ClientError> {
    let mut left = client.matches_wanted;
    let mut open = None::<(Turn, Rules)>;
    while left != Some(0) {
        // A bot that has fallen behind answers only the latest turn.
        if !client.has_news()
            && let Some((turn, rules)) = open.take()
        {
            client.send(bot.think(move |bot| answer(bot, &rules, &turn)).await?);
        }
        match client.next_event().await? {
            RoomEvent::Started(info) if let Some(seat) = info.seat => {
                let seating = Seating::new(info.rules, seat, info.names.clone(), info.seed);
                bot.think(move |bot| bot.start(&seating)).await?;
            }
            RoomEvent::Turn(turn, info) => open = Some((turn, info.rules)),
            RoomEvent::Reconnecting => open = None,
            RoomEvent::Finished(outcome, info) if info.seat.is_some() => {
                (open, left) = (None, left.map(|left| left - 1));
                report(&outcome);
                let finish = move |bot: &mut dyn Bot| {
                    if let count @ 1.. = bot.fallbacks() {
                        tracing::warn!("{count} placements were not the bot's own, but fallbacks");
                    }
                    bot.finish(outcome.table.games());
                    Ok(())
                };
                bot.think(finish).await?;
            }
            RoomEvent::Other(Reply::Error(refusal)) => tracing::warn!("the server says: {refusal}"),
            _ => {}
        }
    }
    Ok(())
}

fn answer(bot: &mut dyn Bot, rules: &Rules, turn: &Turn) -> Result<Place, BotError> {
    let view =
        turn.view(rules).ok_or_else(|| BotError::Failed("a turn came without a piece".into()))?;
    let placement = bot.choose(&view)?;
    // Asked again, the bot would only repeat itself until its time ran out.
    let judged = view.game().check(rules, placement);
    judged.map_err(|why| BotError::Illegal(format!("it chose {placement}, but {why}")))?;
    Ok(Place::new(turn.turn, placement))
}

/// Runs a bot on another thread, so that the connection is served while it thinks.
struct BotThread(Option<Box<dyn Bot>>);

impl BotThread {
    async fn think<T: Send + 'static>(
        &mut self,
        work: impl FnOnce(&mut dyn Bot) -> Result<T, BotError> + Send + 'static,
    ) -> Result<T, BotError> {
        let crashed = || BotError::Failed("it crashed".into());
        let mut bot = self.0.take().ok_or_else(crashed)?;
        let thinking = tokio::task::spawn_blocking(move || (work(&mut *bot), bot));
        let (thought, bot) = thinking.await.map_err(|_| crashed())?;
        self.0 = Some(bot);
        thought
    }
}
