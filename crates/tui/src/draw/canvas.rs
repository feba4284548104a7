//! The buffer that screens draw on.

use ratatui::buffer::{Buffer, Cell};
use ratatui::style::Style;
use unicode_width::UnicodeWidthStr;

use super::theme::{Rgb, Theme, Tone};

/// A column and a row of the terminal, from its top left.
pub(super) type Point = (usize, usize);

/// A buffer that ignores whatever falls outside it.
pub(crate) struct Canvas<'a> {
    buffer: &'a mut Buffer,
    pub(crate) theme: &'a Theme,
}

impl<'a> Canvas<'a> {
    pub(crate) fn new(buffer: &'a mut Buffer, theme: &'a Theme) -> Self {
        buffer.set_style(buffer.area, Style::new().bg(theme.colour(Rgb::SCREEN)));
        Self { buffer, theme }
    }

    pub(crate) fn width(&self) -> usize {
        self.buffer.area.width.into()
    }

    pub(crate) fn height(&self) -> usize {
        self.buffer.area.height.into()
    }

    /// Sets one of our own characters, which are all one column wide.
    pub(super) fn put(&mut self, at: Point, symbol: char, style: Style) {
        if let Some(cell) = self.cell(at) {
            cell.set_char(symbol).set_style(style);
        }
    }

    /// Writes anyone's text, and returns the column after it.
    pub(super) fn text(&mut self, (x, y): Point, text: &str, tone: Tone) -> usize {
        let text = self.theme.printable(text);
        if x < self.width() && y < self.height() {
            self.buffer.set_string(x as u16, y as u16, &text, self.theme.style(tone));
        }
        x + text.width()
    }

    /// Writes text in the middle of `width` columns, shortened to fit.
    pub(super) fn centred(&mut self, (x, y): Point, width: usize, text: &str, tone: Tone) {
        let text = self.theme.shorten(text, width);
        self.text((x + width.saturating_sub(text.width()) / 2, y), &text, tone);
    }

    /// Blanks a stretch of a row.
    pub(super) fn erase(&mut self, (x, y): Point, width: usize, background: Rgb) {
        let background = self.theme.colour(background);
        // A wide character just before the stretch would cover its first column.
        if let Some(cell) = x.checked_sub(1).and_then(|x| self.cell((x, y)))
            && cell.symbol().width() > 1
        {
            cell.set_char(' ');
        }
        for x in x..x + width {
            if let Some(cell) = self.cell((x, y)) {
                cell.reset();
                cell.set_bg(background);
            }
        }
    }

    /// Says what size the window needs, in place of what does not fit.
    pub(super) fn ask_for(&mut self, (width, height): (usize, usize)) {
        let lines = [
            ("Too small".to_owned(), Tone::Accent),
            (format!("needs {width}x{height}"), Tone::Strong),
            (format!("has {}x{}", self.width(), self.height()), Tone::Faint),
        ];
        let top = self.height().saturating_sub(lines.len() + 1) / 2;
        for (row, (text, tone)) in lines.iter().enumerate() {
            self.text((self.width().saturating_sub(text.len()) / 2, top + row), text, *tone);
        }
    }

    fn cell(&mut self, (x, y): Point) -> Option<&mut Cell> {
        self.buffer.cell_mut((u16::try_from(x).ok()?, u16::try_from(y).ok()?))
    }
}
