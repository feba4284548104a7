//! The terminal while screens have it: frames out, and keys and signals in.

#[cfg(unix)]
mod decode;
mod events;
#[cfg(all(unix, feature = "fuzzing"))]
pub(crate) mod fuzzing;
mod keystroke;
mod modes;
mod signals;

use std::io::{self, IsTerminal, Write};
use std::time::Instant;

use crossterm::event::Event;
use ratatui::backend::CrosstermBackend;
use ratatui::buffer::Buffer;
use ratatui::layout::Size;

use self::events::Events;
pub(crate) use self::keystroke::{Input, Interpreter, KeyUse};
use self::modes::{Modes, Output};
use self::signals::{Signal, Signals};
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

/// What has come from the terminal or the system.
pub(crate) enum Arrival {
    /// With the time when it was read.
    Input(Input, Instant),
    Suspend,
    End,
}

/// Dropping it gives the terminal back as it was, and so does a panic.
pub(crate) struct Terminal {
    // First, so that it is dropped first: see `Output`.
    modes: Modes,
    frames: ratatui::Terminal<CrosstermBackend<Output>>,
    shown: Buffer,
    events: Events,
    signals: Signals,
    pub(crate) interpreter: Interpreter,
    /// Whether the person or a signal has asked the whole program to end.
    pub(crate) interrupted: bool,
    /// When the program stops, once the person or a signal has asked it to.
    pub(crate) suspends_at: Option<Instant>,
}

impl Terminal {
    pub(crate) fn take(key_releases: KeyReleases) -> Result<Self, TerminalError> {
        require_terminal()?;
        // Before any mode is set, so that no signal can leave one behind.
        let signals = Signals::catch()?;
        let modes = Modes::set(key_releases != KeyReleases::Off)?;
        let frames = ratatui::Terminal::new(CrosstermBackend::new(Output::default()))?;
        let events = Events::read()?;
        Ok(Self {
            modes,
            frames,
            shown: Buffer::default(),
            events,
            signals,
            interpreter: Interpreter::default(),
            interrupted: false,
            suspends_at: None,
        })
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

    pub(crate) fn ring_bell(&mut self) -> Result<(), TerminalError> {
        let output = self.frames.backend_mut();
        Ok(output.write_all(b"\x07").and_then(|()| Write::flush(output))?)
    }

    /// Hands the terminal to the shell until the person comes back. The next frame is drawn whole.
    pub(crate) fn suspend(&mut self) -> Result<(), TerminalError> {
        self.suspends_at = None;
        self.modes.without(signals::suspend)?;
        self.shown = Buffer::default();
        // The new screen is empty, and so is the frame that ratatui will now compare with.
        self.frames.swap_buffers();
        Ok(())
    }

    /// Cancelling this loses nothing.
    pub(crate) async fn input(&mut self) -> Result<Arrival, TerminalError> {
        tokio::select! {
            biased;
            () = self.modes.lost() => Err(TerminalError::Panicked),
            signal = self.signals.next() => Ok(match signal {
                Signal::End => Arrival::End,
                Signal::Suspend => Arrival::Suspend,
                // The size is read before each frame.
                Signal::Resize => Arrival::Input(Input::Event(Event::Resize(0, 0)), Instant::now()),
            }),
            input = self.events.next() => {
                Ok(input?.map_or(Arrival::End, |(input, at)| Arrival::Input(input, at)))
            }
        }
    }

    /// Input that has already been read.
    pub(crate) fn waiting_input(&mut self) -> Result<Option<(Input, Instant)>, TerminalError> {
        Ok(self.events.waiting()?)
    }
}

#[cfg(test)]
mod tests;
