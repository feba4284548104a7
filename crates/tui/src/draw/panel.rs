//! A box of text.

use unicode_width::UnicodeWidthStr;

use super::theme::Rgb;
use super::{Canvas, Tone, banner};

/// A framed message. Its lines are centred, so the rows of a table need equal widths.
pub(crate) struct Panel {
    title: String,
    lines: Vec<(Tone, String)>,
    banner: bool,
}

/// The frame and the space inside it, on either side.
const MARGIN: usize = 2;
/// A panel on its own may be cut down to this width.
const LEAST_WIDTH: usize = 40;

impl Panel {
    pub(crate) fn new(title: impl Into<String>) -> Self {
        Self { title: title.into(), lines: Vec::new(), banner: false }.gap()
    }

    /// Puts the game's name above the panel, where there is room.
    pub(crate) fn with_banner(self, banner: bool) -> Self {
        Self { banner, ..self }
    }

    pub(crate) fn countdown(seconds: u64) -> Self {
        Self::new("Get ready").line(Tone::Accent, seconds.to_string())
    }

    pub(crate) fn line(mut self, tone: Tone, text: impl Into<String>) -> Self {
        self.lines.push((tone, text.into()));
        self
    }

    /// An empty line, which is left out if rows are short.
    pub(crate) fn gap(self) -> Self {
        self.line(Tone::Plain, "")
    }

    /// Draws the panel as the whole screen.
    pub(crate) fn draw_alone(&self, canvas: &mut Canvas<'_>) {
        let rows = self.lines.iter().filter(|line| !line.1.is_empty()).count();
        let needed = (self.width().min(LEAST_WIDTH), rows + 3);
        if needed.0 > canvas.width() || needed.1 > canvas.height() {
            return canvas.ask_for(needed);
        }
        self.draw(canvas, canvas.width() / 2);
    }

    pub(super) fn width(&self) -> usize {
        let lines = self.lines.iter().map(|line| line.1.width());
        lines.fold(self.title.width() + 2, usize::max) + 2 * MARGIN
    }

    /// Draws the panel over whatever is there, around the column `middle`.
    pub(super) fn draw(&self, canvas: &mut Canvas<'_>, middle: usize) {
        let room = canvas.height().saturating_sub(1);
        let gap = (Tone::Plain, String::new());
        let mut lines: Vec<_> = self.lines.iter().chain([&gap]).collect();
        if lines.len() + 2 > room {
            lines.retain(|line| !line.1.is_empty());
        }
        let (width, height) = (self.width().min(canvas.width()), lines.len() + 2);
        let (left, mut top) = (middle.saturating_sub(width / 2), room.saturating_sub(height) / 2);
        if self.banner && height + banner::ROWS <= room && banner::COLUMNS <= canvas.width() {
            top = (room - height + banner::ROWS).div_ceil(2);
            banner::draw(canvas, (middle - banner::COLUMNS / 2, top - banner::ROWS));
        }
        let inner = width.saturating_sub(2 * MARGIN);

        let frame = canvas.theme.style(Tone::Faint);
        let symbols = canvas.theme.either(
            [['╭', '─', '╮'], ['│', ' ', '│'], ['╰', '─', '╯']],
            [['+', '-', '+'], ['|', ' ', '|'], ['+', '-', '+']],
        );
        // 0 for the first of `count`, 2 for the last, and 1 for those between.
        let part = |index, count| if index == 0 { 0 } else { 1 + usize::from(index + 1 == count) };
        for row in 0..height {
            canvas.erase((left, top + row), width, Rgb::PANEL);
            for column in 0..width {
                let symbol = symbols[part(row, height)][part(column, width)];
                canvas.put((left + column, top + row), symbol, frame);
            }
        }
        if !self.title.is_empty() {
            canvas.centred((left + MARGIN, top), inner, &format!(" {} ", self.title), Tone::Strong);
        }
        for (row, (tone, text)) in lines.into_iter().enumerate() {
            // A table loses its last columns, and stays aligned.
            let mut text = canvas.theme.printable(text);
            while text.width() > inner && text.pop().is_some() {}
            canvas.centred((left + MARGIN, top + 1 + row), inner, &text, *tone);
        }
    }
}
