//! Seats a [`Bot`] at a [`Client`].

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Name, Rules};
use stackbout_protocol::{Code, Outcome, Place, Reply, Start, Turn};

use crate::{Client, ClientError, Incoming};

/// Plays as many matches as the client's [`Join`](crate::Join) asked for, or else until the server
/// shuts down, and then leaves. `report` is told of each match that the bot had a seat in.
pub async fn play(
    mut client: Client,
    bot: Box<dyn Bot>,
    report: impl FnMut(&Outcome),
) -> Result<(), ClientError> {
    let wanted = client.matches_wanted();
    let played = play_matches(&mut client, Thinker(Some(bot)), report).await;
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
    mut bot: Thinker,
    mut report: impl FnMut(&Outcome),
) -> Result<(), ClientError> {
    let mut left = client.matches_wanted();
    let mut seated: Option<(u64, Rules)> = None;
    let (mut open, mut token) = (None::<Turn>, client.welcome().token.clone());
    while left != Some(0) {
        // A bot that has fallen behind answers only the latest turn.
        if let Some(turn) = open.take_if(|_| !client.has_news())
            && let Some((_, rules)) = seated
        {
            client.send(bot.think(move |bot| answer(bot, &rules, &turn)).await?);
        }
        let Incoming::Reply(reply) = client.next().await? else { continue };
        match reply {
            Reply::Start(Start { number, seat: Some(seat), players, rules, seed })
                if seated.is_none_or(|(current, _)| current != number) =>
            {
                let names = players.iter().map(|name| Name::lossy(name)).collect();
                let seating = Seating::new(rules.rules()?, seat.into(), names, seed);
                seated = Some((number, seating.rules));
                bot.think(move |bot| bot.start(&seating)).await?;
            }
            Reply::Welcome(welcome) if welcome.token != token => {
                (token, seated, open) = (welcome.token, None, None)
            }
            Reply::Turn(turn) => open = Some(turn),
            Reply::Result(outcome) if seated.take_if(|it| it.0 == outcome.number).is_some() => {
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
            Reply::Error(refusal) => tracing::warn!("the server says: {refusal}"),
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
struct Thinker(Option<Box<dyn Bot>>);

impl Thinker {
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
