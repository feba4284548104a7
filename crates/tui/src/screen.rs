//! The event loop, which shows one screen after another on the same [`Terminal`].

use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;

use crate::TuiError;
use crate::terminal::{Input, Terminal};

/// Something that fills the terminal for a while.
pub(crate) trait Screen {
    /// Takes an event from the terminal. Its size comes before the first frame.
    fn handle_event(&mut self, event: &Event, now: Instant);

    /// Waits for news from elsewhere, and takes it. Cancelling this must lose nothing.
    async fn listen(&mut self);

    /// Catches up with the time, and says when that is next needed.
    fn advance(&mut self, now: Instant) -> Option<Instant>;

    fn draw(&self, buffer: &mut Buffer);

    fn is_over(&self) -> bool;
}

/// Runs the screen until it is over or the process is asked to end. Between events it sleeps.
pub(crate) async fn show(
    terminal: &mut Terminal,
    screen: &mut impl Screen,
) -> Result<(), TuiError> {
    let mut told = None;
    loop {
        // Keys come before the clock: one that was pressed in time must not find its piece locked.
        while let Some((event, at)) = terminal.waiting_event()? {
            pass_on(screen, &event, at);
        }
        // A resize event can be late or lost, so the screen is told the size that it is drawn at.
        let size = terminal.size()?;
        if told.replace(size) != Some(size) {
            screen.handle_event(&Event::Resize(size.width, size.height), Instant::now());
        }
        let wake = screen.advance(Instant::now());
        if screen.is_over() {
            return Ok(());
        }
        terminal.draw(size, |buffer| screen.draw(buffer))?;
        tokio::select! {
            biased;
            input = terminal.input() => match input? {
                Input::Event(event, at) => pass_on(screen, &event, at),
                Input::End => return Ok(()),
            },
            () = screen.listen() => {}
            () = sleep_until(wake) => {}
        }
    }
}

fn pass_on(screen: &mut impl Screen, event: &Event, at: Instant) {
    if !event.is_resize() {
        screen.handle_event(event, at);
    }
}

async fn sleep_until(wake: Option<Instant>) {
    match wake {
        Some(wake) => tokio::time::sleep_until(wake.into()).await,
        None => std::future::pending().await,
    }
}
