//! Seats a [`Bot`] at a [`Client`].

use std::time::Duration;

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Pace, Rules};
use stackbout_protocol::{Code, Outcome, Place, Reply, Turn};
use tokio::time::{Instant, timeout_at};

use crate::{Client, ClientError, RoomEvent};

/// Plays as many matches as the client's [`Join`](crate::Join) asked for, or else until the server
/// shuts down, and then leaves. `report` is told of each match that the bot had a seat in.
/// In free pace each placement waits for the bot's [thinking time](Bot::thinking_time).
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
    let mut open = None::<(Turn, Rules, Instant)>;
    // A placement that is chosen, and when to send it.
    let mut chosen = None::<(Place, Instant)>;
    while left != Some(0) {
        // A bot that has fallen behind answers only the latest turn.
        if !client.has_news()
            && let Some((turn, rules, came)) = open.take()
        {
            let (place, wait) = bot.think(move |bot| answer(bot, &rules, &turn)).await?;
            chosen = Some((place, came + wait));
        }
        if let Some((place, _)) = chosen.take_if(|(_, due)| *due <= Instant::now()) {
            client.send(place);
        }
        let event = match &chosen {
            Some((_, due)) => timeout_at(*due, client.next_event()).await,
            None => Ok(client.next_event().await),
        };
        let Ok(event) = event else { continue };
        match event? {
            RoomEvent::Started(info) if let Some(seat) = info.seat => {
                let seating = Seating::new(info.rules, seat, info.names.clone(), info.seed);
                bot.think(move |bot| bot.start(&seating)).await?;
            }
            RoomEvent::Turn(turn, info) => {
                (open, chosen) = (Some((turn, info.rules, Instant::now())), None)
            }
            RoomEvent::Reconnecting => (open, chosen) = (None, None),
            RoomEvent::Finished(outcome, info) if info.seat.is_some() => {
                (open, chosen, left) = (None, None, left.map(|left| left - 1));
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

/// The placement, and how long after the turn came it is to be sent.
fn answer(bot: &mut dyn Bot, rules: &Rules, turn: &Turn) -> Result<(Place, Duration), BotError> {
    let view =
        turn.view(rules).ok_or_else(|| BotError::Failed("a turn came without a piece".into()))?;
    let placement = bot.choose(&view)?;
    // Asked again, the bot would only repeat itself until its time ran out.
    let judged = view.game().check(rules, placement);
    judged.map_err(|why| BotError::Illegal(format!("it chose {placement}, but {why}")))?;
    Ok((Place::new(turn.turn, placement), wait(bot.thinking_time(), rules.pace, turn.time_left)))
}

/// A quarter of the turn's time is left for the network.
fn wait(thinking_time: Option<Duration>, pace: Pace, time_left: Option<Duration>) -> Duration {
    const LONGEST: Duration = Duration::from_secs(3600);
    let limit = time_left.map_or(LONGEST, |left| LONGEST.min(left - left / 4));
    thinking_time.filter(|_| pace == Pace::Free).unwrap_or_default().min(limit)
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_thinking_time_is_waited_for_in_free_pace_and_within_the_limit() {
        let seconds = |seconds| Some(Duration::from_secs(seconds));
        assert_eq!(wait(seconds(5), Pace::Free, None).as_secs(), 5);
        assert_eq!(wait(seconds(5), Pace::Free, seconds(4)).as_secs(), 3);
        assert_eq!(wait(seconds(5), Pace::Synchronized, None), Duration::ZERO);
        assert_eq!(wait(None, Pace::Free, seconds(4)), Duration::ZERO);
    }
}
