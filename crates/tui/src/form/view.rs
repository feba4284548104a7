//! What a form looks like.

use unicode_width::UnicodeWidthStr;

use super::{Control, Form, Row};
use crate::draw::{Canvas, Footer, Hint, Panel, Theme, Tone, pad};
use crate::text_input::visible_end;

/// The columns of text, where the window has them.
const WIDTH: usize = 64;
const NARROWEST: usize = 36;
/// Kept for the help or a notice, so that the frame does not jump as the cursor moves.
const HELP_ROWS: usize = 2;
/// The frame, the gaps and the footer.
const TRIM_ROWS: usize = 5;

impl<B: Clone> Form<B> {
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>) {
        let theme = canvas.theme;
        let width = canvas.width().saturating_sub(4).clamp(NARROWEST, WIDTH);
        let paragraph = |(tone, text): &(Tone, String)| -> Vec<_> {
            textwrap::wrap(text, width).iter().map(|line| (*tone, pad(line, width))).collect()
        };
        let mut above: Vec<_> = self.notes.iter().flat_map(paragraph).collect();
        if !above.is_empty() && !self.rows.is_empty() {
            above.push((Tone::Plain, String::new()));
        }
        let help = self.rows.get(self.cursor).map(|row| (Tone::Faint, row.help.clone()));
        let mut below = self.notice.clone().or(help).as_ref().map(paragraph).unwrap_or_default();
        below.truncate(2 * HELP_ROWS);
        if !self.rows.is_empty() {
            // The main menu's help is short, and its banner needs the row.
            let kept = if self.title.is_empty() && width == WIDTH { 1 } else { HELP_ROWS };
            below.resize(below.len().max(kept), (Tone::Plain, " ".to_owned()));
            below.insert(0, (Tone::Plain, String::new()));
        }

        let room = canvas.height().saturating_sub(above.len() + below.len() + TRIM_ROWS).max(3);
        let first = self.cursor.saturating_sub(room / 2).min(self.rows.len().saturating_sub(room));
        let beside_values = self.rows.iter().filter(|row| row.has_value());
        let labels = beside_values.map(|row| row.label.width()).max().unwrap_or(0).min(width / 2);
        let rows = self.rows.iter().enumerate().skip(first).take(room).map(|(index, row)| {
            let has_more = (index == first && first > 0)
                || (index + 1 == first + room && index + 1 < self.rows.len());
            let more =
                if index == first { theme.either('↑', '^') } else { theme.either('↓', 'v') };
            let (tone, mark) = match index == self.cursor {
                true => (Tone::Accent, '>'),
                false => (Tone::Plain, if has_more { more } else { ' ' }),
            };
            if !row.has_value() {
                let label = theme.shorten(&row.label, width - 2);
                return (tone, pad(&format!("{mark} {label}"), width));
            }
            let label = pad(&theme.shorten(&row.label, labels), labels);
            let value = row.value(index == self.cursor, width - labels - 4, theme);
            (tone, pad(&format!("{mark} {label}  {value}"), width))
        });

        let mut panel = Panel::new(&self.title).with_banner(self.title.is_empty());
        for (tone, text) in above.into_iter().chain(rows).chain(below) {
            panel = panel.line(tone, text);
        }
        panel.draw_alone(canvas);
        Footer::new(self.hints(theme)).draw(canvas);
    }

    fn hints(&self, theme: &Theme) -> Vec<Hint> {
        let mut hints = Vec::new();
        if self.rows.len() > 1 {
            hints.push(Hint::new(theme.either("↑/↓", "up/down"), "move"));
        }
        match self.rows.get(self.cursor).map(|row| &row.control) {
            Some(Control::Button { .. }) => hints.push(Hint::new("enter", "choose")),
            Some(Control::Choice { .. }) => {
                hints.push(Hint::new(theme.either("←/→", "left/right"), "change"))
            }
            Some(Control::Field(_)) => hints.push(Hint::new("type", "to edit")),
            None => {}
        }
        if self.press(0).is_some() && hints.last().is_some_and(|hint| hint.keys != "enter") {
            hints.push(Hint::new("enter", "confirm"));
        }
        hints.push(Hint::new("esc", if self.title.is_empty() { "quit" } else { "back" }));
        hints
    }
}

impl<B> Row<B> {
    fn has_value(&self) -> bool {
        !matches!(&self.control, Control::Button { detail, .. } if detail.is_empty())
    }

    fn value(&self, has_cursor: bool, width: usize, theme: &Theme) -> String {
        match &self.control {
            Control::Button { detail, .. } => theme.shorten(detail, width),
            Control::Choice { options, chosen } => {
                let [left, right] =
                    if has_cursor { theme.either(['‹', '›'], ['<', '>']) } else { [' '; 2] };
                format!(
                    "{left} {} {right}",
                    theme.shorten(options.get(*chosen).map_or("", String::as_str), width - 4)
                )
            }
            Control::Field(text) => {
                let shown = visible_end(text, width - 3);
                format!("  {shown}{}", if has_cursor { "_" } else { "" })
            }
        }
    }
}
