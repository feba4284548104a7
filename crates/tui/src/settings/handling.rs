//! The screen on which DAS, ARR and soft drop are typed, beside a board to try them on.

use std::time::Instant;

use anyhow::Context;
use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use stackbout_engine::{Game, Picture, Preset, Settings};
use stackbout_input::AutoRepeat;
use stackbout_review::Practice;

use crate::draw::{Canvas, Footer, Hint, Panel, Theme, Tone, pad};
use crate::keyboard::{Keyboard, Pressed, RELEASE_TIP};
use crate::keys::Action;
use crate::practice_board::PracticeBoard;
use crate::preferences::{KeyReleases, Preferences};
use crate::screen::{Screen, typed};
use crate::session::Session;

/// Each time's setting, its label, and what it means.
const TIMES: [(&str, &str, &str); 3] = [
    ("das", "DAS", "How long a key is held before the piece starts to slide."),
    ("arr", "ARR", "The time for each step of that slide. 0 goes straight to the wall."),
    ("soft_drop", "Soft drop", "The time for each row of a soft drop. 0 goes straight down."),
];
const UNITS: &str = "Type milliseconds, or frames such as 7f.";
const TEXT_WIDTH: usize = 30;
const PANEL_WIDTH: u16 = TEXT_WIDTH as u16 + 5;
/// Beside the panel, a narrower window has no room for the board.
const BOTH_WIDTH: u16 = PANEL_WIDTH + 40;
const LONGEST_TIME: usize = 8;

fn texts(preferences: &Preferences) -> [String; 3] {
    let all = Settings::of(preferences, Preferences::SETTINGS).0;
    TIMES.map(|(key, ..)| {
        all.iter().find(|it| it.0 == key).map(|it| it.1.clone()).unwrap_or_default()
    })
}

pub(super) fn summary(preferences: &Preferences) -> String {
    let [das, arr, soft_drop] = texts(preferences);
    format!("DAS {das}, ARR {arr}, soft drop {soft_drop}")
}

fn empty_board() -> anyhow::Result<PracticeBoard> {
    let rules = Preset::League.rules();
    let practice = Practice::new(rules, &Game::new(rules.size), &Picture::empty(rules.size), &[]);
    Ok(PracticeBoard::new(practice.context("no piece fits on an empty board")?))
}

struct HandlingScreen {
    preferences: Preferences,
    theme: Theme,
    texts: [String; 3],
    cursor: usize,
    /// Whether typing goes on with the text at the cursor, and does not replace it.
    is_editing: bool,
    remedy: Option<String>,
    keyboard: Keyboard,
    board: PracticeBoard,
    began: Instant,
    is_over: bool,
}

impl HandlingScreen {
    fn new(preferences: Preferences, theme: Theme, now: Instant) -> anyhow::Result<Self> {
        Ok(Self {
            texts: texts(&preferences),
            cursor: 0,
            is_editing: false,
            remedy: None,
            keyboard: Keyboard::new(&preferences),
            board: empty_board()?,
            preferences,
            theme,
            began: now,
            is_over: false,
        })
    }

    /// Says whether the key was one for the times.
    fn edit(&mut self, key: KeyCode) -> bool {
        let text = &mut self.texts[self.cursor];
        match key {
            KeyCode::Esc => self.is_over = true,
            KeyCode::Tab | KeyCode::BackTab | KeyCode::Enter => {
                let step = if key == KeyCode::BackTab { TIMES.len() - 1 } else { 1 };
                self.cursor = (self.cursor + step) % TIMES.len();
                (self.texts, self.is_editing, self.remedy) =
                    (texts(&self.preferences), false, None);
            }
            KeyCode::Backspace => {
                text.pop();
                self.apply();
            }
            // `.` and `f` may be keys for the piece too, so they only continue a number.
            KeyCode::Char(c) if c.is_ascii_digit() || (self.is_editing && ".f".contains(c)) => {
                if !self.is_editing {
                    text.clear();
                }
                if text.len() < LONGEST_TIME {
                    text.push(c);
                }
                self.apply();
            }
            _ => return false,
        }
        true
    }

    fn apply(&mut self) {
        let typed = Settings::from_iter([(TIMES[self.cursor].0, &self.texts[self.cursor])]);
        (self.is_editing, self.remedy) = (true, None);
        match typed.apply(self.preferences.clone(), Preferences::SETTINGS) {
            Ok(changed) => {
                self.keyboard.repeat = AutoRepeat::new(changed.handling);
                self.preferences = changed;
            }
            Err(error) => self.remedy = Some(error.to_string()),
        }
    }

    fn panel(&self) -> Panel {
        let paragraph = |panel: Panel, tone, text: &str, rows: usize| {
            let mut lines = textwrap::wrap(text, TEXT_WIDTH);
            lines.resize(lines.len().max(rows), "".into());
            lines.iter().fold(panel, |panel, line| panel.line(tone, pad(line, TEXT_WIDTH)))
        };
        let mut panel = Panel::new("Handling");
        for (row, ((_, label, _), text)) in TIMES.iter().zip(&self.texts).enumerate() {
            let (tone, mark, end) =
                if row == self.cursor { (Tone::Accent, '>', "_") } else { (Tone::Plain, ' ', "") };
            panel = panel.line(tone, pad(&format!("{mark} {label:<11}{text}{end}"), TEXT_WIDTH));
        }
        panel = match &self.remedy {
            Some(remedy) => paragraph(panel.gap(), Tone::Danger, remedy, 4),
            None => {
                paragraph(panel.gap(), Tone::Faint, &format!("{} {UNITS}", TIMES[self.cursor].2), 4)
            }
        };
        match self.keyboard.releases() {
            KeyReleases::On => panel,
            KeyReleases::Auto => paragraph(panel.gap(), Tone::Plain, RELEASE_TIP, 0),
            KeyReleases::Off => {
                let why = "These times have no effect while Key releases is off.";
                paragraph(panel.gap(), Tone::Plain, why, 0)
            }
        }
    }
}

impl Screen for HandlingScreen {
    fn handle_event(&mut self, event: &Event, now: Instant) {
        self.advance(now);
        if typed(event).is_some_and(|key| self.edit(key)) {
            return;
        }
        let time = now.saturating_duration_since(self.began);
        if let Some(Pressed::Action(action)) = self.keyboard.handle_event(event, time)
            && let Some(control) = action.control()
        {
            self.board.handle_control(control, &self.keyboard.repeat);
            self.is_editing = false;
        }
    }

    fn advance(&mut self, now: Instant) -> Option<Instant> {
        if self.board.practice().is_lost() {
            self.board.restart();
        }
        let time = now.saturating_duration_since(self.began);
        self.began.checked_add(self.board.advance(&mut self.keyboard.repeat, time)?)
    }

    fn is_steering(&self) -> bool {
        true
    }

    fn draw(&self, buffer: &mut Buffer) {
        let Rect { width, height, .. } = buffer.area;
        let mut part = |x, width, draw: &dyn Fn(&mut Canvas<'_>)| {
            let mut part = Buffer::empty(Rect::new(0, 0, width, height));
            draw(&mut Canvas::new(&mut part, &self.theme));
            part.area.x = x;
            buffer.merge(&part);
        };
        if width >= BOTH_WIDTH {
            let mut scene = self.board.scene(self.preferences.ghost);
            if let Some(focus) = &mut scene.focus {
                focus.caption.get_or_insert("try it here".to_owned());
            }
            part(0, PANEL_WIDTH, &|canvas| self.panel().draw_alone(canvas));
            part(PANEL_WIDTH, width - PANEL_WIDTH, &|canvas| scene.draw(canvas, None));
        } else {
            self.panel().draw_alone(&mut Canvas::new(buffer, &self.theme));
        }
        let keys = |actions| self.theme.keys(&self.preferences.bindings, actions);
        let hints = vec![
            Hint::new("0-9", "type"),
            Hint::new("tab", "next setting"),
            Hint::new(keys(&[Action::Left, Action::Right]), "move"),
            Hint::new(keys(&[Action::SoftDrop]), "soft drop"),
            Hint::new(keys(&[Action::HardDrop]), "drop"),
            Hint::new("esc", "done"),
        ];
        Footer::new(hints).draw(&mut Canvas::new(buffer, &self.theme));
    }

    fn is_over(&self) -> bool {
        self.is_over
    }
}

impl Session {
    pub(super) async fn edit_handling(&mut self) -> anyhow::Result<()> {
        let mut screen =
            HandlingScreen::new(self.preferences_for_play(), self.theme, Instant::now())?;
        let shown = self.show(&mut screen).await;
        self.preferences.handling = screen.preferences.handling;
        shown
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyEvent;

    use super::*;
    use crate::testing::{drawn, ms, preferences};

    fn press(screen: &mut HandlingScreen, keys: impl IntoIterator<Item = KeyCode>) {
        for key in keys {
            screen.handle_event(&Event::Key(KeyEvent::from(key)), screen.began);
        }
    }

    fn screen() -> HandlingScreen {
        let preferences = preferences(&[("key_releases", "on"), ("ascii", "on")]);
        HandlingScreen::new(preferences.clone(), Theme::new(&preferences, |_| None), Instant::now())
            .unwrap()
    }

    #[test]
    fn a_typed_time_moves_the_piece_at_once_and_a_wrong_one_is_not_kept() {
        let mut screen = screen();
        let key = |c| if c == '\t' { KeyCode::Tab } else { KeyCode::Char(c) };
        press(&mut screen, "6f\t0\t9999".chars().map(key));
        assert!(drawn(80, 24, |buffer| screen.draw(buffer)).contains("cannot be \"9999\""));
        assert_eq!(summary(&screen.preferences), "DAS 100, ARR 0, soft drop 999");

        press(&mut screen, [KeyCode::Left]);
        let mut is_at_wall = |millis| {
            screen.advance(screen.began + ms(millis));
            let falling = screen.board.player().unwrap().falling().unwrap();
            falling.cells().iter().any(|cell| cell.0 == 0)
        };
        assert_eq!([99, 100].map(&mut is_at_wall), [false, true]);
    }

    #[test]
    fn the_board_starts_again_when_it_is_full_and_any_window_is_safe() {
        let mut screen = screen();
        screen.keyboard = Keyboard::new(&Preferences::default());
        press(&mut screen, [KeyCode::Char(' '); 40]);
        screen.advance(screen.began);
        assert!(screen.board.practice().game().tally.pieces < 20);
        assert!(screen.board.player().unwrap().falling().is_some());
        for (width, height) in [(0, 0), (1, 1), (74, 24), (75, 0), (75, 10), (200, 60)] {
            assert!(drawn(width, height, |buffer| screen.draw(buffer)).is_ascii());
        }
    }
}
