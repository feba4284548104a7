//! The event loop, which shows one screen after another on the same [`Terminal`].

use std::time::Instant;

use crossterm::event::{Event, KeyCode, KeyEventKind, KeyModifiers};
use ratatui::buffer::Buffer;

use crate::draw::{Canvas, Theme};
use crate::error::TerminalError;
use crate::keys::Key;
use crate::session::Session;
use crate::terminal::Terminal;

/// Something that fills the terminal for a while.
pub(crate) trait Screen {
    /// Takes an event from the terminal. Its size comes before the first frame.
    fn handle_event(&mut self, event: &Event, now: Instant);

    /// Waits for news from elsewhere, and takes it. Cancelling this must lose nothing.
    async fn listen(&mut self) {
        std::future::pending().await
    }

    /// Catches up with the time, and says when that is next needed.
    fn advance(&mut self, _now: Instant) -> Option<Instant> {
        None
    }

    fn draw(&self, buffer: &mut Buffer);

    fn is_over(&self) -> bool;
}

impl Session {
    /// Waits for one [`typed`] key, and meanwhile shows what `draw` draws. Cancelling this loses
    /// nothing.
    pub(crate) async fn next_key(
        &mut self,
        draw: impl Fn(&mut Canvas<'_>),
    ) -> anyhow::Result<KeyCode> {
        let mut prompt = Prompt { draw, theme: self.theme, key: None };
        self.show(&mut prompt).await?;
        Ok(prompt.key.ok_or(TerminalError::Interrupted)?)
    }

    /// Runs the screen until it is over or the process is asked to end. Between events it sleeps.
    pub(crate) async fn show(&mut self, screen: &mut impl Screen) -> anyhow::Result<()> {
        let terminal = &mut self.terminal;
        if terminal.interrupted {
            return Err(TerminalError::Interrupted.into());
        }
        let mut told = None;
        loop {
            // Keys come before the clock: one that was pressed in time must not find its piece locked.
            // Those that follow the screen's last are for the next screen.
            while !screen.is_over()
                && let Some((event, at)) = terminal.waiting_event()?
            {
                pass_on(terminal, screen, &event, at);
            }
            // A resize event can be late or lost, so the screen is told the size that it is drawn at.
            let size = terminal.size()?;
            if told.replace(size) != Some(size) && !screen.is_over() {
                screen.handle_event(&Event::Resize(size.width, size.height), Instant::now());
            }
            let wake = screen.advance(Instant::now());
            if screen.is_over() || terminal.interrupted {
                return Ok(());
            }
            terminal.draw(size, |buffer| screen.draw(buffer))?;
            tokio::select! {
                biased;
                input = terminal.input() => match input? {
                    Some((event, at)) => pass_on(terminal, screen, &event, at),
                    None => terminal.interrupted = true,
                },
                () = screen.listen() => {}
                () = sleep_until(wake) => {}
            }
        }
    }
}

struct Prompt<D> {
    draw: D,
    theme: Theme,
    key: Option<KeyCode>,
}

impl<D: Fn(&mut Canvas<'_>)> Screen for Prompt<D> {
    fn handle_event(&mut self, event: &Event, _: Instant) {
        self.key = typed(event);
    }

    fn draw(&self, buffer: &mut Buffer) {
        (self.draw)(&mut Canvas::new(buffer, &self.theme));
    }

    fn is_over(&self) -> bool {
        self.key.is_some()
    }
}

fn pass_on(terminal: &mut Terminal, screen: &mut impl Screen, event: &Event, at: Instant) {
    terminal.interrupted |= is_ctrl_c(event);
    if !event.is_resize() {
        screen.handle_event(event, at);
    }
}

fn is_ctrl_c(event: &Event) -> bool {
    let key = event.as_key_press_event();
    key.is_some_and(|key| {
        key.modifiers.contains(KeyModifiers::CONTROL)
            && Key::from(key.code) == KeyCode::Char('c').into()
    })
}

/// The key of an event, for screens that need no releases. A held key repeats only if it moves
/// something, so that one press of Enter never falls through several menus.
pub(crate) fn typed(event: &Event) -> Option<KeyCode> {
    use KeyCode::{Backspace, Down, Left, PageDown, PageUp, Right, Up};
    let key = event.as_key_event().filter(|key| !key.modifiers.contains(KeyModifiers::CONTROL))?;
    match (key.kind, key.code) {
        (_, KeyCode::Modifier(_)) => None,
        (KeyEventKind::Press, code) => Some(code),
        (
            KeyEventKind::Repeat,
            code @ (Up | Down | Left | Right | PageUp | PageDown | Backspace),
        ) => Some(code),
        _ => None,
    }
}

async fn sleep_until(wake: Option<Instant>) {
    match wake {
        Some(wake) => tokio::time::sleep_until(wake.into()).await,
        None => std::future::pending().await,
    }
}
