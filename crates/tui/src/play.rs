//! Joins a [`Visit`] to the network, the terminal and the clock.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use stackbout_client::{Client, ClientError, Incoming};
use stackbout_protocol::{Outcome, Request};

use crate::journal::{Journal, Move};
use crate::screen::{Screen, show};
use crate::visit::Visit;
use crate::{Console, TuiError};

/// How a stay in a room goes.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct PlayOptions {
    /// Whether the first match starts without a key press.
    pub ready_at_once: bool,
    /// Whether there is one match, whose rules stay hidden.
    pub blind: bool,
    /// A line for the lobby, such as how friends can join.
    pub note: Option<String>,
}

/// What came of [`Console::play`].
#[derive(Debug, Default)]
#[non_exhaustive]
pub struct Summary {
    /// The matches that were played or watched to their end, in order.
    pub outcomes: Vec<Outcome>,
    /// Why the stay ended, unless the person quit.
    pub error: Option<ClientError>,
}

impl Console {
    /// Plays in the client's room until the person quits, and then leaves it. `keep` is given each
    /// of the person's placements as it is made.
    pub async fn play(
        &mut self,
        mut client: Client,
        options: PlayOptions,
        keep: &mut dyn FnMut(Move),
    ) -> Result<Summary, TuiError> {
        if options.ready_at_once {
            client.send(Request::Ready { ready: true });
        }
        let mut visit =
            Visit::new(&client.welcome().name, &self.preferences, self.theme, Instant::now());
        visit.options = options;
        let mut screen =
            RoomScreen { client: &mut client, visit, journal: Journal::default(), keep };
        let summary = show(&mut self.terminal, &mut screen).await.map(|()| screen.visit.finish());
        client.leave().await;
        summary
    }
}

struct RoomScreen<'a> {
    client: &'a mut Client,
    visit: Visit,
    journal: Journal,
    keep: &'a mut dyn FnMut(Move),
}

impl Screen for RoomScreen<'_> {
    fn handle_event(&mut self, event: &Event, now: Instant) {
        self.visit.handle_event(event, now);
    }

    async fn listen(&mut self) {
        if !self.visit.expects_news() {
            return std::future::pending().await;
        }
        // A backlog is drawn once, at its end.
        loop {
            let news = self.client.next().await;
            if let Ok(Incoming::Reply(reply)) = &news {
                self.journal.heard(reply, Instant::now()).into_iter().for_each(&mut *self.keep);
            }
            self.visit.handle_news(news, Instant::now());
            if !self.client.has_news() {
                return;
            }
        }
    }

    fn advance(&mut self, now: Instant) -> Option<Instant> {
        self.visit.advance(now);
        for request in self.visit.take_requests() {
            if let Request::Place(place) = &request {
                self.journal.placed(place, now).into_iter().for_each(&mut *self.keep);
            }
            self.client.send(request);
        }
        self.visit.next_change()
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.visit.draw(buffer);
    }

    fn is_over(&self) -> bool {
        self.visit.is_over()
    }
}
