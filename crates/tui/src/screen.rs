//! The event loop, which shows one screen after another on the same terminal.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use ratatui::buffer::Buffer;

use crate::draw::{Canvas, Theme};
use crate::error::TerminalError;
use crate::keys::Key;
use crate::session::Session;
use crate::terminal::{Arrival, Input, KeyUse};

/// Between Ctrl-Z and the stop: time for a local server to hear of the pause, since it stops too.
const BEFORE_SUSPENDING: Duration = Duration::from_millis(100);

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

    /// Whether text is being typed. Characters then come as typed, and not as the keys they are on.
    fn wants_text(&self) -> bool {
        false
    }

    /// Whether keys are moving a piece.
    fn is_steering(&self) -> bool {
        false
    }

    /// Stops what can be stopped, because the program is about to be suspended.
    fn pause(&mut self, _now: Instant) {}

    /// Whether something has happened since the last call that the bell should ring for.
    fn take_bell(&mut self) -> bool {
        false
    }

    /// Whether the frame of the screen before it should stay for now.
    fn keeps_last_frame(&self) -> bool {
        false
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
        Ok(self.next_keys(Asked::Command, draw).await?[0])
    }

    /// The same for any kind of key. There is at least one, and only text can have more.
    pub(crate) async fn next_keys(
        &mut self,
        asked: Asked,
        draw: impl Fn(&mut Canvas<'_>),
    ) -> anyhow::Result<Vec<KeyCode>> {
        let mut prompt = Prompt { draw, theme: self.theme, asked, keys: Vec::new() };
        self.show(&mut prompt).await?;
        if prompt.keys.is_empty() {
            Err(TerminalError::Interrupted.into())
        } else {
            Ok(prompt.keys)
        }
    }

    /// Runs the screen until it is over or the process is asked to end. Between events it sleeps.
    pub(crate) async fn show(&mut self, screen: &mut impl Screen) -> anyhow::Result<()> {
        if self.terminal.interrupted {
            return Err(TerminalError::Interrupted.into());
        }
        let mut told = None;
        loop {
            // Keys come before the clock: one that was pressed in time must not find its piece locked.
            // Those that follow the screen's last are for the next screen.
            while !screen.is_over()
                && let Some((input, at)) = self.terminal.waiting_input()?
            {
                self.pass_on(screen, input, at);
            }
            if self.terminal.suspends_at.is_some_and(|time| time <= Instant::now()) {
                self.terminal.suspend()?;
                // The keys that were down have come up in the shell.
                screen.handle_event(&Event::FocusLost, Instant::now());
            }
            // A resize event can be late or lost, so the screen is told the size that it is drawn at.
            let size = self.terminal.size()?;
            if told.replace(size) != Some(size) && !screen.is_over() {
                screen.handle_event(&Event::Resize(size.width, size.height), Instant::now());
            }
            let wake = screen.advance(Instant::now());
            if screen.is_over() || self.terminal.interrupted {
                return Ok(());
            }
            if !screen.keeps_last_frame() {
                self.terminal.draw(size, |buffer| screen.draw(buffer))?;
            }
            if screen.take_bell() && self.preferences.bell {
                self.terminal.ring_bell()?;
            }
            let wake = wake.into_iter().chain(self.terminal.suspends_at).min();
            tokio::select! {
                biased;
                arrival = self.terminal.input() => match arrival? {
                    Arrival::Input(input, at) => self.pass_on(screen, input, at),
                    Arrival::Suspend => self.suspend_soon(screen, Instant::now()),
                    Arrival::End => self.terminal.interrupted = true,
                },
                () = screen.listen() => {}
                () = sleep_until(wake) => {}
            }
        }
    }

    fn pass_on(&mut self, screen: &mut impl Screen, input: Input, at: Instant) {
        let wanted = match (screen.wants_text(), screen.is_steering()) {
            (true, _) => KeyUse::Text,
            (_, true) => KeyUse::Steering,
            _ => KeyUse::Commands,
        };
        for event in self.terminal.interpreter.events(input, wanted, &self.preferences.bindings) {
            self.terminal.interrupted |= is_ctrl(&event, 'c');
            if cfg!(unix) && is_ctrl(&event, 'z') {
                self.suspend_soon(screen, at);
            } else if !event.is_resize() {
                screen.handle_event(&event, at);
            }
        }
    }

    fn suspend_soon(&mut self, screen: &mut impl Screen, now: Instant) {
        screen.pause(now);
        self.terminal.suspends_at.get_or_insert(now + BEFORE_SUSPENDING);
    }
}

/// The kind of key that a prompt waits for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Asked {
    Command,
    Text,
    /// Shift, Ctrl and Alt count too.
    AnyKey,
}

struct Prompt<D> {
    draw: D,
    theme: Theme,
    asked: Asked,
    keys: Vec<KeyCode>,
}

impl<D: Fn(&mut Canvas<'_>)> Screen for Prompt<D> {
    fn handle_event(&mut self, event: &Event, _: Instant) {
        // A modifier counts when it comes up, since until then it may be the start of Ctrl-C.
        let released = event.as_key_release_event().map(|key| key.code);
        self.keys.extend(match released {
            Some(KeyCode::Modifier(_)) if self.asked == Asked::AnyKey => released,
            _ => typed(event),
        });
    }

    fn wants_text(&self) -> bool {
        self.asked == Asked::Text
    }

    fn draw(&self, buffer: &mut Buffer) {
        (self.draw)(&mut Canvas::new(buffer, &self.theme));
    }

    fn is_over(&self) -> bool {
        !self.keys.is_empty()
    }
}

/// Whether the event is a press of this letter with Ctrl.
fn is_ctrl(event: &Event, letter: char) -> bool {
    let key = event.as_key_press_event();
    key.is_some_and(|key| has_ctrl(&key) && Key::from(key.code) == KeyCode::Char(letter).into())
}

/// Windows reports AltGr as Ctrl with Alt.
fn has_ctrl(key: &KeyEvent) -> bool {
    key.modifiers.contains(KeyModifiers::CONTROL)
        && !(cfg!(windows) && key.modifiers.contains(KeyModifiers::ALT))
}

/// The key of an event, for screens that need no releases. A held key repeats only if it moves
/// something, so that one press of Enter never falls through several menus.
pub(crate) fn typed(event: &Event) -> Option<KeyCode> {
    use KeyCode::{Backspace, Down, Left, PageDown, PageUp, Right, Up};
    let key = event.as_key_event().filter(|key| !has_ctrl(key))?;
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

/// Whether the key leaves a screen on which no text is being typed.
pub(crate) fn is_back(key: KeyCode) -> bool {
    matches!(key, KeyCode::Esc | KeyCode::Char('q' | 'Q'))
}

async fn sleep_until(wake: Option<Instant>) {
    match wake {
        Some(wake) => tokio::time::sleep_until(wake.into()).await,
        None => std::future::pending().await,
    }
}
