//! The terminal while screens have it: frames out, and keys and signals in.

mod events;
mod modes;
mod signals;

use std::io::{self, IsTerminal};
use std::time::Instant;

use crossterm::event::Event;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Size;

use self::events::Events;
use self::modes::{Modes, Output};
use self::signals::Signals;
use crate::error::TerminalError;
use crate::preferences::KeyReleases;

/// Whether both standard input and standard output are a terminal.
pub fn has_terminal() -> bool {
    require_terminal().is_ok()
}

fn require_terminal() -> Result<(), TerminalError> {
    match (io::stdin().is_terminal(), io::stdout().is_terminal()) {
        (false, _) => Err(TerminalError::NoTerminal("input")),
        (_, false) => Err(TerminalError::NoTerminal("output")),
        _ => Ok(()),
    }
}

/// Dropping it gives the terminal back as it was, and so does a panic.
pub(crate) struct Terminal {
    // First, so that it is dropped first: see `Output`.
    modes: Modes,
    frames: ratatui::Terminal<CrosstermBackend<Output>>,
    shown: Buffer,
    events: Events,
    signals: Signals,
    /// Whether the person or a signal has asked the whole program to end.
    pub(crate) interrupted: bool,
}

impl Terminal {
    pub(crate) fn take(key_releases: KeyReleases) -> Result<Self, TerminalError> {
        require_terminal()?;
        // Before any mode is set, so that no signal can leave one behind.
        let signals = Signals::catch()?;
        let modes = Modes::set(key_releases != KeyReleases::Off)?;
        let frames = ratatui::Terminal::new(CrosstermBackend::new(Output::default()))?;
        let events = Events::read()?;
        Ok(Self { modes, frames, shown: Buffer::default(), events, signals, interrupted: false })
    }

    pub(crate) fn size(&self) -> Result<Size, TerminalError> {
        self.frames.size().map_err(TerminalError::Io)
    }

    /// Draws a frame, and writes nothing if it is the same as the last.
    pub(crate) fn draw(
        &mut self,
        size: Size,
        draw: impl FnOnce(&mut Buffer),
    ) -> Result<(), TerminalError> {
        let mut frame = Buffer::empty(size.into());
        draw(&mut frame);
        if frame != self.shown {
            let copy = |it: &mut ratatui::Frame<'_>| {
                // If the size has changed again since, its event brings another frame.
                if it.area() == frame.area {
                    it.buffer_mut().clone_from(&frame);
                } else {
                    frame = Buffer::default();
                }
            };
            self.frames.draw(copy)?;
            self.shown = frame;
        }
        Ok(())
    }

    /// Waits for an event and the time when it was read, or for `None`: a signal to end. Cancelling
    /// this loses nothing.
    pub(crate) async fn input(&mut self) -> Result<Option<(Event, Instant)>, TerminalError> {
        tokio::select! {
            biased;
            () = self.modes.lost() => Err(TerminalError::Panicked),
            () = self.signals.next() => Ok(None),
            event = self.events.next() => Ok(Some(event?)),
        }
    }

    /// An event that has already been read.
    pub(crate) fn waiting_event(&mut self) -> Result<Option<(Event, Instant)>, TerminalError> {
        self.events.waiting().transpose().map_err(TerminalError::Io)
    }
}

#[cfg(test)]
mod tests;
