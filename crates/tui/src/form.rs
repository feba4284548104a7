//! Menus: buttons, choices and fields, one to a row.

mod view;

use std::ops::RangeInclusive;

use crossterm::event::KeyCode;

use crate::draw::Tone;
use crate::screen::{Asked, is_back};
use crate::session::Session;
use crate::text_input;

/// Enough for a pasted fumen of hundreds of pages.
const LONGEST_TEXT: usize = 16_000;

/// A menu whose buttons stand for values of `B`. It keeps its cursor and its values between showings.
#[derive(Clone, Debug)]
pub(crate) struct Form<B> {
    title: String,
    notes: Vec<(Tone, String)>,
    rows: Vec<Row<B>>,
    cursor: usize,
    notice: Option<(Tone, String)>,
}

#[derive(Clone, Debug)]
struct Row<B> {
    label: String,
    help: String,
    control: Control<B>,
}

#[derive(Clone, Debug)]
enum Control<B> {
    Button { value: B, detail: String },
    Choice { options: Vec<String>, chosen: usize },
    Field(String),
}

/// A row of a [`Form`] that offers values of `V`.
pub(crate) struct Choice<V> {
    row: usize,
    values: Vec<V>,
}

/// A row of a [`Form`] to type in.
#[derive(Clone, Copy)]
pub(crate) struct Field(usize);

/// What a key did to a form.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Answer<B> {
    Back,
    Pressed(B),
    Changed,
}

impl<B: Clone> Form<B> {
    /// The form with no title is the main menu.
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), notes: Vec::new(), rows: Vec::new(), cursor: 0, notice: None }
    }

    /// Adds a paragraph above the rows.
    pub(crate) fn note(&mut self, text: impl Into<String>) {
        self.notes.push((Tone::Plain, text.into()));
    }

    /// Adds a fainter one.
    pub(crate) fn aside(&mut self, text: impl Into<String>) {
        self.notes.push((Tone::Faint, text.into()));
    }

    /// Says something until the next key.
    pub(crate) fn tell(&mut self, text: impl ToString) {
        self.notice = Some((Tone::Good, text.to_string()));
    }

    /// Says what went wrong, until the next key.
    pub(crate) fn complain(&mut self, text: impl ToString) {
        self.notice = Some((Tone::Danger, text.to_string()));
    }

    fn push(&mut self, label: &str, help: &str, control: Control<B>) -> usize {
        self.rows.push(Row { label: label.to_owned(), help: help.to_owned(), control });
        self.rows.len() - 1
    }

    pub(crate) fn button(&mut self, label: &str, help: &str, value: B) {
        self.entry(label, "", help, value);
    }

    /// A button with `detail` in a second column.
    pub(crate) fn entry(&mut self, label: &str, detail: &str, help: &str, value: B) {
        self.push(label, help, Control::Button { value, detail: detail.to_owned() });
    }

    /// Replaces the second column of every button.
    pub(crate) fn set_details(&mut self, detail_of: impl Fn(&B) -> String) {
        for row in &mut self.rows {
            if let Control::Button { value, detail } = &mut row.control {
                *detail = detail_of(value);
            }
        }
    }

    /// Offers one or more options, starting at number `chosen`.
    pub(crate) fn choice<V>(
        &mut self,
        label: &str,
        help: &str,
        options: impl IntoIterator<Item = (impl ToString, V)>,
        chosen: usize,
    ) -> Choice<V> {
        let (options, values): (Vec<_>, _) =
            options.into_iter().map(|(text, value)| (text.to_string(), value)).unzip();
        let chosen = chosen.min(options.len() - 1);
        Choice { row: self.push(label, help, Control::Choice { options, chosen }), values }
    }

    /// Offers a range of numbers, starting at `first`.
    pub(crate) fn number(
        &mut self,
        label: &str,
        help: &str,
        range: RangeInclusive<u8>,
        first: u8,
    ) -> Choice<u8> {
        let chosen = usize::from(first - range.start());
        self.choice(label, help, range.map(|number| (number, number)), chosen)
    }

    pub(crate) fn field(&mut self, label: &str, help: &str, text: &str) -> Field {
        Field(self.push(label, help, Control::Field(text.to_owned())))
    }

    pub(crate) fn chosen<V: Clone>(&self, choice: &Choice<V>) -> V {
        match self.rows[choice.row].control {
            Control::Choice { chosen, .. } => choice.values[chosen].clone(),
            _ => choice.values[0].clone(),
        }
    }

    pub(crate) fn text(&self, field: Field) -> &str {
        match self.rows.get(field.0).map(|row| &row.control) {
            Some(Control::Field(text)) => text.trim(),
            _ => "",
        }
    }

    pub(crate) fn focus(&mut self, field: Field) {
        self.cursor = field.0;
    }

    /// Whether the cursor is in a field.
    pub(crate) fn wants_text(&self) -> bool {
        matches!(self.rows.get(self.cursor).map(|row| &row.control), Some(Control::Field(_)))
    }

    pub(crate) fn focus_first_button(&mut self) {
        let is_button = |row: &Row<B>| matches!(row.control, Control::Button { .. });
        self.cursor = self.rows.iter().position(is_button).unwrap_or(0);
    }

    /// Takes the cursor and the notice of an earlier edition of this form.
    pub(crate) fn resume(&mut self, earlier: &Self) {
        self.cursor = earlier.cursor.min(self.rows.len().saturating_sub(1));
        self.notice.clone_from(&earlier.notice);
    }

    /// Presses this row, if it is a button. Enter on any other row presses the first.
    fn press(&self, row: usize) -> Option<Answer<B>> {
        match &self.rows.get(row)?.control {
            Control::Button { value, .. } => Some(Answer::Pressed(value.clone())),
            _ => None,
        }
    }

    pub(crate) fn handle_key(&mut self, key: KeyCode) -> Option<Answer<B>> {
        self.notice = None;
        let (count, default) = (self.rows.len(), self.press(0));
        let Some(row) = self.rows.get_mut(self.cursor) else {
            return (is_back(key) || key == KeyCode::Enter).then_some(Answer::Back);
        };
        if let Control::Field(text) = &mut row.control
            && text_input::edit(text, key, LONGEST_TEXT)
        {
            return Some(Answer::Changed);
        }
        match (key, &mut row.control) {
            _ if is_back(key) => return Some(Answer::Back),
            (KeyCode::Enter, Control::Button { .. }) => return self.press(self.cursor),
            (KeyCode::Enter, _) if default.is_some() => return default,
            (
                KeyCode::Left | KeyCode::Right | KeyCode::Enter,
                Control::Choice { options, chosen },
            ) => {
                let step = if key == KeyCode::Left { options.len() - 1 } else { 1 };
                *chosen = (*chosen + step) % options.len();
                return Some(Answer::Changed);
            }
            (KeyCode::Up | KeyCode::BackTab | KeyCode::Char('k'), _) => {
                self.cursor = (self.cursor + count - 1) % count
            }
            (KeyCode::Down | KeyCode::Tab | KeyCode::Enter | KeyCode::Char('j'), _) => {
                self.cursor = (self.cursor + 1) % count
            }
            (KeyCode::PageUp, _) => self.cursor = self.cursor.saturating_sub(10),
            (KeyCode::PageDown, _) => self.cursor = (self.cursor + 10).min(count - 1),
            (KeyCode::Char(digit @ '0'..='9'), _) => {
                return self
                    .press(self.rows.iter().position(|row| row.label == digit.to_string())?);
            }
            (KeyCode::Home, _) => self.cursor = 0,
            (KeyCode::End, _) => self.cursor = count - 1,
            _ => {}
        }
        None
    }
}

impl Session {
    /// Shows the form until a button is pressed, or the person goes back.
    pub(crate) async fn ask<B: Clone>(&mut self, form: &mut Form<B>) -> anyhow::Result<Option<B>> {
        loop {
            match self.answer(form).await? {
                Answer::Back => return Ok(None),
                Answer::Pressed(value) => return Ok(Some(value)),
                Answer::Changed => {}
            }
        }
    }

    pub(crate) async fn answer<B: Clone>(
        &mut self,
        form: &mut Form<B>,
    ) -> anyhow::Result<Answer<B>> {
        loop {
            let asked = if form.wants_text() { Asked::Text } else { Asked::Command };
            let mut answer = None;
            for key in self.next_keys(asked, |canvas| form.draw(canvas)).await? {
                answer = form.handle_key(key).or(answer);
            }
            if let Some(answer) = answer {
                return Ok(answer);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::{Event, KeyEvent, KeyEventKind, KeyModifiers};

    use super::*;
    use crate::draw::{Canvas, Theme};
    use crate::screen::typed;
    use crate::testing::{drawn, preferences};

    fn theme() -> Theme {
        Theme::new(&preferences(&[("ascii", "true")]), |_| None)
    }

    #[test]
    fn keys_move_choose_and_type_and_enter_presses_the_first_button() {
        let mut form = Form::new("Join");
        form.button("Go", "", 'g');
        let (seats, address) = (
            form.choice("Seats", "", [("two", 2), ("three", 3)], 0),
            form.field("Address", "", "x"),
        );
        let keys = [
            KeyCode::Down,
            KeyCode::Left,
            KeyCode::Down,
            KeyCode::Backspace,
            KeyCode::Char('q'),
            KeyCode::Enter,
        ];
        assert_eq!(keys.map(|key| form.handle_key(key)).last(), Some(&Some(Answer::Pressed('g'))));
        assert_eq!((form.chosen(&seats), form.text(address)), (3, "q"));
    }

    #[test]
    fn a_press_with_its_repeats_and_release_is_one_step() {
        let event =
            |kind| Event::Key(KeyEvent::new_with_kind(KeyCode::Enter, KeyModifiers::NONE, kind));
        let kinds = [KeyEventKind::Press, KeyEventKind::Repeat, KeyEventKind::Release];
        assert_eq!(kinds.map(|kind| typed(&event(kind))), [Some(KeyCode::Enter), None, None]);
    }

    #[test]
    fn a_long_list_scrolls_with_its_cursor_and_any_window_is_safe() {
        let mut form = Form::new("");
        form.note("Some \u{1b}[2J words ".repeat(9));
        (0..100).for_each(|number| form.entry(&format!("game {number}"), "猫猫猫", "help", number));
        (0..5).for_each(|_| assert_eq!(form.handle_key(KeyCode::PageDown), None));
        let screen = drawn(80, 24, |buffer| form.draw(&mut Canvas::new(buffer, &theme())));
        assert!(
            screen.contains("> game 50") && !screen.contains("game 0") && screen.contains("esc"),
            "{screen}"
        );
        assert!(screen.is_ascii() && !screen.contains('\u{1b}'));
        for (width, height) in (0..90).flat_map(|width| (0..30).map(move |height| (width, height)))
        {
            drawn(width, height, |buffer| form.draw(&mut Canvas::new(buffer, &theme())));
        }
    }

    #[test]
    fn a_long_paste_is_kept_whole_and_a_long_label_takes_the_whole_row() {
        let (mut form, pasted) = (Form::new("Open"), "v115@".repeat(200));
        let path = form.field("Path", "", "");
        let file = "league replay of ada against someone 2026-12-01.ttrm";
        form.button(file, "", ());
        for letter in pasted.chars() {
            form.handle_key(KeyCode::Char(letter));
        }
        assert_eq!(form.text(path), pasted);
        let screen = drawn(80, 24, |buffer| form.draw(&mut Canvas::new(buffer, &theme())));
        assert!(screen.contains(file) && screen.contains("v115@_"), "{screen}");
    }
}
