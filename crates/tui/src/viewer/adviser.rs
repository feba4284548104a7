//! A bot's second opinion, which it gives on another thread.

use std::time::Duration;

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Name, Placement, View};
use stackbout_registry::NamedBot;
use tokio::task::JoinHandle;

use super::timeline::Frame;

/// What an adviser that is another program gets for one answer.
const ADVICE_TIME: Duration = Duration::from_secs(3);

/// A bot that says where it would have put each piece.
pub struct Adviser {
    name: Name,
    bot: Box<dyn Bot>,
    /// The match and seat for which the bot was started.
    started_for: Option<(u64, usize)>,
}

pub(super) struct Question {
    /// The frame's number and the seat.
    pub(super) of: (usize, usize),
    pub(super) frame: Frame,
}

pub(super) struct Answer {
    pub(super) of: (usize, usize),
    /// Nothing if the seat has no piece to place.
    pub(super) advice: Result<Option<Placement>, BotError>,
}

impl Adviser {
    pub fn launch(bot: &NamedBot) -> anyhow::Result<Self> {
        Ok(Self::new(bot.name.clone(), bot.launch()?))
    }

    pub(super) fn new(name: Name, bot: Box<dyn Bot>) -> Self {
        Self { name, bot, started_for: None }
    }

    pub(super) fn name(&self) -> Name {
        self.name.clone()
    }

    /// Waits for the bot.
    pub(super) fn answer(&mut self, &Question { of, ref frame }: &Question) -> Answer {
        Answer { of, advice: self.advise(frame, of.1) }
    }

    fn advise(&mut self, frame: &Frame, seat: usize) -> Result<Option<Placement>, BotError> {
        let Some(view) = View::new(&frame.rules, frame.table.games(), seat) else {
            return Ok(None);
        };
        if self.started_for.replace((frame.number, seat)) != Some((frame.number, seat)) {
            let names = frame.table.seats().iter().map(|seat| seat.name.clone()).collect();
            self.bot.start(&Seating::new(frame.rules, seat, names, 0))?;
        }
        self.bot.choose(&view.with_time_left(Some(ADVICE_TIME))).map(Some)
    }
}

/// An adviser, if there is one, which takes one question at a time.
pub(super) enum AdviserThread {
    Nobody,
    Idle(Adviser),
    Thinking(JoinHandle<(Adviser, Answer)>),
}

impl AdviserThread {
    pub(super) fn new(adviser: Option<Adviser>) -> Self {
        adviser.map_or(Self::Nobody, Self::Idle)
    }

    /// Passes the question on, unless the adviser is still busy with another.
    pub(super) fn ask(&mut self, question: Option<Question>) {
        *self = match (std::mem::replace(self, Self::Nobody), question) {
            (Self::Idle(mut adviser), Some(question)) => {
                Self::Thinking(tokio::task::spawn_blocking(move || {
                    let answer = adviser.answer(&question);
                    (adviser, answer)
                }))
            }
            (unchanged, _) => unchanged,
        };
    }

    /// Waits for the next answer. Cancelling this loses nothing.
    pub(super) async fn answer(&mut self) -> Answer {
        let Self::Thinking(thinking) = self else { return std::future::pending().await };
        let (next, answer) = match thinking.await {
            Ok((adviser, answer)) => (Self::Idle(adviser), answer),
            Err(error) => {
                let advice = Err(BotError::Failed(error.to_string()));
                (Self::Nobody, Answer { of: (0, 0), advice })
            }
        };
        *self = next;
        answer
    }
}
