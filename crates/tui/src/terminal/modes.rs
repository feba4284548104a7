//! Sets the terminal's modes, and unsets them exactly once, whoever gets there first.

use std::io::{self, Write};
use std::sync::{Mutex, MutexGuard, Once, PoisonError};

use crossterm::event::{
    DisableFocusChange, EnableFocusChange, KeyboardEnhancementFlags as Flags,
    PopKeyboardEnhancementFlags, PushKeyboardEnhancementFlags,
};
use crossterm::terminal::{Clear, ClearType, EnterAlternateScreen, LeaveAlternateScreen};
use crossterm::{cursor, execute, style, terminal};
use tokio::sync::Notify;

/// A flag of the kitty keyboard protocol that crossterm has no name for.
const REPORT_ASSOCIATED_TEXT: Flags = Flags::from_bits_retain(16);

/// While the modes are set: whether the keyboard's flags are among them. It is global because a
/// panic hook has to find it.
static CHANGES: Mutex<Option<bool>> = Mutex::new(None);
static PANIC: Notify = Notify::const_new();

fn changes() -> MutexGuard<'static, Option<bool>> {
    CHANGES.lock().unwrap_or_else(PoisonError::into_inner)
}

/// Raw input on the alternate screen, until this is dropped.
pub(super) struct Modes {
    keyboard_flags: bool,
}

impl Modes {
    pub(super) fn set(ask_for_releases: bool) -> io::Result<Self> {
        static HOOK: Once = Once::new();
        HOOK.call_once(|| {
            let report = std::panic::take_hook();
            // The report would vanish with the alternate screen, so that goes first.
            std::panic::set_hook(Box::new(move |panic| {
                let was_taken = restore();
                report(panic);
                if was_taken {
                    PANIC.notify_one();
                }
            }));
        });
        // The theme has already considered NO_COLOR, which a preference may overrule.
        style::force_color_output(true);

        // Windows reports releases unasked, and crossterm refuses to ask there.
        let modes = Self { keyboard_flags: ask_for_releases && !cfg!(windows) };
        modes.enter()?;
        Ok(modes)
    }

    /// Gives the terminal back while `work` runs.
    pub(super) fn without(&self, work: impl FnOnce()) -> io::Result<()> {
        let was_taken = restore();
        work();
        if was_taken { self.enter() } else { Ok(()) }
    }

    fn enter(&self) -> io::Result<()> {
        terminal::enable_raw_mode()?;
        *changes() = Some(self.keyboard_flags);
        execute!(io::stdout(), EnterAlternateScreen, Clear(ClearType::All), EnableFocusChange)?;
        if self.keyboard_flags {
            // Each screen has its own flags, so they are pushed and popped on the alternate one.
            // A terminal that does not know them ignores this.
            let flags = Flags::DISAMBIGUATE_ESCAPE_CODES
                | Flags::REPORT_EVENT_TYPES
                | Flags::REPORT_ALTERNATE_KEYS
                | Flags::REPORT_ALL_KEYS_AS_ESCAPE_CODES
                | REPORT_ASSOCIATED_TEXT;
            execute!(io::stdout(), PushKeyboardEnhancementFlags(flags))?;
        }
        Ok(())
    }

    /// Waits until a panic in another thread or task has given the terminal back.
    pub(super) async fn lost(&self) {
        while changes().is_some() {
            PANIC.notified().await;
        }
    }
}

impl Drop for Modes {
    fn drop(&mut self) {
        restore();
    }
}

/// Says whether there was anything to undo. Each step is tried, since the terminal may be gone.
fn restore() -> bool {
    let mut changes = changes();
    let Some(keyboard_flags) = changes.take() else { return false };
    if keyboard_flags {
        let _ = execute!(io::stdout(), PopKeyboardEnhancementFlags);
    }
    let _ = execute!(io::stdout(), DisableFocusChange, style::ResetColor);
    let _ = execute!(io::stdout(), LeaveAlternateScreen, cursor::Show);
    let _ = terminal::disable_raw_mode();
    true
}

/// Writes each frame in one piece, and none once the terminal has been given back. That also keeps
/// ratatui, when it is dropped, from printing a complaint to a terminal that has hung up.
#[derive(Default)]
pub(super) struct Output(Vec<u8>);

impl Write for Output {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        let frame = std::mem::take(&mut self.0);
        match *changes() {
            Some(_) => io::stdout().write_all(&frame).and_then(|()| io::stdout().flush()),
            None => Ok(()),
        }
    }
}
