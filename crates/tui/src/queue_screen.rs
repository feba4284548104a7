//! The wait for a rated match: the offer of a hosted opponent, and challenges by name. It takes
//! keys and messages, and gives requests and a picture.

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use stackbout_client::Incoming;
use stackbout_engine::Name;
use stackbout_protocol::{Offer, QUEUE_ROOM, QueueStatus, Reply, Request, Welcome};

use crate::draw::{Canvas, Footer, Hint, Panel, Theme, Tone};
use crate::screen::{is_back, typed};
use crate::text_input;

/// Of the panel's lines, so that it keeps its size.
const WIDTH: usize = 52;

#[derive(Debug)]
pub(crate) struct QueueScreen {
    theme: Theme,
    name: Name,
    status: Option<QueueStatus>,
    /// The name of whom to challenge, while it is being typed.
    typing: Option<String>,
    /// Who has been challenged, until the server answers.
    asked: Option<String>,
    complaint: Option<String>,
    is_reconnecting: bool,
    /// Whether the person is in the queue, and not in a match's room.
    is_shown: bool,
    pub(crate) has_left: bool,
}

impl QueueScreen {
    pub(crate) fn new(welcome: &Welcome, theme: Theme) -> Self {
        Self {
            theme,
            name: Name::lossy(&welcome.name),
            status: None,
            typing: None,
            asked: None,
            complaint: None,
            is_reconnecting: false,
            is_shown: welcome.room == QUEUE_ROOM,
            has_left: false,
        }
    }

    pub(crate) fn is_shown(&self) -> bool {
        self.is_shown
    }

    pub(crate) fn is_typing(&self) -> bool {
        self.typing.is_some()
    }

    fn offer(&self) -> Option<&Offer> {
        self.status.as_ref()?.offer.as_ref()
    }

    pub(crate) fn handle_news(&mut self, news: &Incoming) {
        match news {
            Incoming::Reconnecting => self.is_reconnecting = true,
            Incoming::Reply(Reply::Welcome(welcome)) => *self = Self::new(welcome, self.theme),
            Incoming::Reply(Reply::Queue(status)) => self.status = Some(status.clone()),
            Incoming::Reply(Reply::Error(refusal)) => {
                self.asked = None;
                self.complaint = Some(refusal.to_string());
            }
            _ => {}
        }
    }

    pub(crate) fn handle_event(&mut self, event: &Event) -> Option<Request> {
        let key = typed(event)?;
        self.complaint = None;
        let opponent = match self.typing.take() {
            Some(text) if key == KeyCode::Enter && !text.trim().is_empty() => text,
            Some(mut text) => {
                text_input::edit(&mut text, key, Name::MAX_CHARS);
                self.typing = (key != KeyCode::Esc).then_some(text);
                return None;
            }
            None if key == KeyCode::Enter => self.offer()?.name.clone(),
            None => {
                self.typing = (key == KeyCode::Char('c')).then(String::new);
                self.has_left = is_back(key);
                return None;
            }
        };
        self.asked = Some(opponent.clone());
        Some(Request::Challenge { opponent })
    }

    pub(crate) fn draw(&self, buffer: &mut Buffer) {
        let mut canvas = Canvas::new(buffer, &self.theme);
        let mut panel = Panel::new("Rated match");
        if let Some(status) = &self.status {
            let QueueStatus { seats, waiting, playing, rating, .. } = status;
            let mark = if status.provisional { " (provisional)" } else { "" };
            let seconds = status.waited_ms / 1000;
            panel = panel
                .line(Tone::Faint, format!("{}, {seats} players", Name::lossy(&status.rules)))
                .line(Tone::Strong, format!("{}, rated {rating}{mark}", self.name))
                .gap()
                .line(
                    Tone::Plain,
                    format!("Looking for a match  {}:{:02}", seconds / 60, seconds % 60),
                )
                .line(
                    Tone::Faint,
                    format!("{:^WIDTH$}", format!("{waiting} waiting, {playing} playing")),
                )
                .gap();
        }
        for (tone, text) in self.prompt() {
            panel = panel.line(tone, text);
        }
        for line in textwrap::wrap(self.complaint.as_deref().unwrap_or_default(), WIDTH) {
            panel = panel.line(Tone::Danger, line);
        }
        panel.draw_alone(&mut canvas);
        Footer::new(self.hints()).draw(&mut canvas);
    }

    fn prompt(&self) -> [(Tone, String); 2] {
        let lines = |first, second: &str| [(Tone::Accent, first), (Tone::Faint, second.to_owned())];
        if self.is_reconnecting {
            lines("Connection lost".to_owned(), "Trying again")
        } else if let Some(text) = &self.typing {
            lines(format!("Challenge: {text}_"), "A friend's name for their imitator, or a bot's")
        } else if let Some(name) = &self.asked {
            lines(format!("Challenging {}", Name::lossy(name)), "")
        } else if let Some(Offer { name, kind, rating }) = self.offer() {
            let about = match kind.as_str() {
                "imitator" => "A bot that has learned to play like that person",
                "built_in" => "One of stackbout's own opponents",
                _ => "A bot that this server hosts",
            };
            lines(format!("Enter: play {} now, rated {rating}", Name::lossy(name)), about)
        } else {
            lines(String::new(), "If nobody comes, you are offered an opponent")
        }
    }

    fn hints(&self) -> Vec<Hint> {
        if self.is_typing() {
            return vec![Hint::new("enter", "challenge"), Hint::new("esc", "cancel")];
        }
        let accept = self.offer().map(|_| Hint::new("enter", "play now"));
        accept.into_iter().chain([Hint::new("c", "challenge"), Hint::new("q", "quit")]).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::preferences::Preferences;

    fn challenges(screen: &mut QueueScreen, keys: &str) -> Vec<Request> {
        let key = |letter| match letter {
            '\n' => KeyCode::Enter,
            '<' => KeyCode::Backspace,
            letter => KeyCode::Char(letter),
        };
        keys.chars().filter_map(|it| screen.handle_event(&Event::Key(key(it).into()))).collect()
    }

    #[test]
    fn enter_takes_only_an_offer_and_a_typed_name_is_challenged() {
        let (name, room, token) = ("ada".into(), QUEUE_ROOM.into(), String::new());
        let welcome = Welcome { version: 1, name, room, token, grace_ms: 0 };
        let mut screen = QueueScreen::new(&welcome, Theme::new(&Preferences::default(), |_| None));
        let challenge = |name: &str| [Request::Challenge { opponent: name.to_owned() }];
        assert_eq!(challenges(&mut screen, "\n"), []);
        assert_eq!(challenges(&mut screen, "c\nquincx<y\n"), challenge("quincy"));
        screen.handle_news(&Incoming::Reply(Reply::Queue(QueueStatus {
            rules: "versus".into(),
            seats: 2,
            waiting: 1,
            playing: 0,
            waited_ms: 10_000,
            rating: 1500,
            deviation: 350,
            provisional: true,
            offer: Some(Offer {
                name: "bob (imitator)".into(),
                kind: "imitator".into(),
                rating: 1480,
            }),
        })));
        assert_eq!(challenges(&mut screen, "\n"), challenge("bob (imitator)"));
        assert!(!screen.has_left);
        assert!(challenges(&mut screen, "q").is_empty() && screen.has_left);
    }
}
