//! Joins a [`Visit`] to the network, the terminal and the clock.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use stackbout_client::Client;
use stackbout_protocol::{Outcome, Request};

use crate::draw::Theme;
use crate::screen::{Screen, show};
use crate::terminal::Terminal;
use crate::visit::Visit;
use crate::{Preferences, TuiError};

/// How [`play`] begins.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct PlayOptions {
    /// Whether the first match starts without a key press.
    pub ready_at_once: bool,
}

/// What came of [`play`].
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Summary {
    /// The matches that were played or watched to their end, in order.
    pub outcomes: Vec<Outcome>,
}

/// Takes over the terminal and plays or watches in the client's room, until the person quits or
/// the process is asked to end. However it ends, the terminal is restored and the room is left.
///
/// The handlers for those signals stay in place afterwards, so the caller should finish promptly.
pub async fn play(
    mut client: Client,
    preferences: &Preferences,
    options: PlayOptions,
) -> Result<Summary, TuiError> {
    let summary = attend(&mut client, preferences, options).await;
    client.leave().await;
    summary
}

async fn attend(
    client: &mut Client,
    preferences: &Preferences,
    options: PlayOptions,
) -> Result<Summary, TuiError> {
    preferences.bindings.check()?;
    let mut terminal = Terminal::take(preferences.key_releases)?;
    if options.ready_at_once {
        client.send(Request::Ready { ready: true });
    }
    let theme = Theme::new(preferences, |name| std::env::var(name).ok());
    let visit = Visit::new(&client.welcome().name, preferences, theme, Instant::now());
    let mut screen = RoomScreen { client, visit };
    show(&mut terminal, &mut screen).await?;
    Ok(screen.visit.finish()?)
}

struct RoomScreen<'a> {
    client: &'a mut Client,
    visit: Visit,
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
            self.visit.handle_news(news, Instant::now());
            if !self.client.has_news() {
                return;
            }
        }
    }

    fn advance(&mut self, now: Instant) -> Option<Instant> {
        self.visit.advance(now);
        self.visit.take_requests().into_iter().for_each(|request| self.client.send(request));
        self.visit.next_change()
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.visit.draw(buffer);
    }

    fn is_over(&self) -> bool {
        self.visit.is_over()
    }
}
