//! Reading and writing a room's chat.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use crossterm::event::KeyCode;
use stackbout_engine::Name;
use stackbout_protocol::{Chat, Request};

use super::RoomScreen;
use crate::draw::{Hint, Theme, Tone, pad};
use crate::text_input;

/// More lines than any screen shows.
const KEPT: usize = 50;
/// For how long a new line is shown in the bottom row, where there is no lobby to show it.
const PREVIEW: Duration = Duration::from_secs(6);
const NAME_WIDTH: usize = 16;

#[derive(Debug, Default)]
pub(super) struct ChatLog {
    lines: VecDeque<Chat>,
    /// Whether the last line has yet to be previewed. It waits while the person is playing.
    is_unread: bool,
    pub(super) preview_until: Option<Instant>,
}

impl ChatLog {
    /// The server may be a stranger's, so the text is made printable here too.
    pub(super) fn add(&mut self, chat: Chat) {
        let text: String = chat.text.chars().take(Chat::MAX_CHARS).collect();
        self.lines.push_back(Chat { text: Chat::printable(&text), ..chat });
        if self.lines.len() > KEPT {
            self.lines.pop_front();
        }
        self.is_unread = true;
    }

    pub(super) fn advance(&mut self, now: Instant, is_playing: bool) {
        self.preview_until.take_if(|until| *until <= now || is_playing);
        if self.is_unread && !is_playing {
            self.is_unread = false;
            self.preview_until = Some(now + PREVIEW);
        }
    }

    pub(super) fn preview(&self, theme: &Theme) -> Option<String> {
        self.preview_until?;
        self.lines.back().map(|chat| show(chat, theme))
    }

    /// The last rows of the chat. A line's further rows are indented, so that they cannot pass for
    /// someone else's.
    pub(super) fn rows(&self, width: usize, count: usize, theme: &Theme) -> Vec<(Tone, String)> {
        let options = textwrap::Options::new(width).subsequent_indent("    ");
        let mut rows = Vec::new();
        for chat in self.lines.iter().skip(self.lines.len().saturating_sub(count)) {
            let tone = if chat.name.is_some() { Tone::Plain } else { Tone::Faint };
            let line = theme.printable(&show(chat, theme));
            rows.extend(textwrap::wrap(&line, &options).iter().map(|row| (tone, row.to_string())));
        }
        rows.split_off(rows.len().saturating_sub(count))
    }
}

fn show(Chat { name, text }: &Chat, theme: &Theme) -> String {
    match name {
        Some(name) => format!("{}: {text}", theme.shorten(Name::lossy(name).as_str(), NAME_WIDTH)),
        None => format!("({text})"),
    }
}

impl RoomScreen {
    /// Takes a key for the line that is being typed. Returns the line, unless that has ended it.
    pub(super) fn type_chat(&mut self, mut draft: String, key: KeyCode) -> Option<String> {
        match key {
            KeyCode::Esc => return None,
            KeyCode::Enter => {
                if !draft.trim().is_empty() {
                    self.outbox.push(Request::Chat { text: draft });
                }
                return None;
            }
            _ => drop(text_input::edit(&mut draft, key, Chat::MAX_CHARS)),
        }
        Some(draft)
    }
}

/// The bottom row while a line is typed. Of a long line it shows the end.
pub(super) fn draft_hints(draft: &str, columns: usize) -> Vec<Hint> {
    const KEYS_WIDTH: usize = "Say: _   enter send  esc cancel".len();
    let width = columns.saturating_sub(KEYS_WIDTH).max(8);
    let shown = text_input::visible_end(draft, width);
    let line = pad(&format!("Say: {shown}_"), width + "Say: _".len());
    vec![Hint::new(line, ""), Hint::new("enter", "send"), Hint::new("esc", "cancel")]
}
