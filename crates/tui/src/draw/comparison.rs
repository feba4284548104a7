//! Two placements on the same board, side by side, with a column of text.

use stackbout_engine::{Picture, Placement};

use super::well::{Scale, Well};
use super::{Canvas, Tone};

/// The columns that the text needs, and the most that it takes.
const TEXT_WIDTHS: (usize, usize) = (30, 44);
const GAP: usize = 1;
/// The headings, the floor, the columns' numbers and the footer.
const TRIM_ROWS: usize = 4;

pub(crate) struct Comparison<'a> {
    pub(crate) picture: &'a Picture,
    pub(crate) incoming: usize,
    /// Each with its heading.
    pub(crate) sides: [(&'a str, Tone, Placement); 2],
}

impl Comparison<'_> {
    /// `text` is given the width of its column.
    pub(crate) fn draw(
        &self,
        canvas: &mut Canvas<'_>,
        text: impl Fn(usize) -> Vec<(Tone, String)>,
    ) {
        let size = self.picture.size();
        let boards = |scale: Scale| 2 * (scale.well(size, 0).0 + GAP) + GAP;
        let fits = boards(Scale::Normal) + TEXT_WIDTHS.0 <= canvas.width();
        let scale = if fits { Scale::Normal } else { Scale::Small };
        let text_width =
            canvas.width().saturating_sub(boards(scale)).clamp(TEXT_WIDTHS.0, TEXT_WIDTHS.1);
        let lines = text(text_width);
        let needed = (boards(scale) + text_width, lines.len() + 1);
        if needed.0 > canvas.width() || needed.1 > canvas.height() {
            return canvas.ask_for(needed);
        }

        // Where not all rows fit, the empty ones go first, and then the lowest.
        let tops = self.sides.iter().map(|(_, _, placement)| placement.top());
        let top = tops.fold(self.picture.packed_rows().len(), usize::max);
        let room = scale.cells(canvas.height().saturating_sub(TRIM_ROWS));
        let shown = top.max(size.height()).min(room).max(1);
        let (width, height) = (scale.well(size, 0).0, scale.rows(shown) + TRIM_ROWS - 1);
        let left = (canvas.width() - needed.0) / 2;
        let y = (canvas.height() - 1).saturating_sub(height.max(lines.len())) / 2;
        let floor = y + height - 2;
        for (side, (heading, tone, placement)) in self.sides.into_iter().enumerate() {
            let x = left + side * (width + GAP);
            let hidden = top.saturating_sub(shown).min(placement.y());
            let Ok(size) = stackbout_engine::Size::new(size.width(), shown.min(size.height()))
            else {
                continue;
            };
            let well = Well {
                size,
                picture: self.picture,
                rows_above: shown - size.height(),
                hidden,
                falling: Some(placement.into()),
                ghost: None,
                incoming: self.incoming,
                is_out: false,
                walls: Tone::Wall,
            };
            well.draw(canvas, (x, y + 1), scale);
            canvas.centred((x, y), width, heading, tone);
            for column in 0..size.width() {
                let digit = ((column + 1) % 10).to_string();
                canvas.text((x + (column + 1) * scale as usize, floor + 1), &digit, Tone::Faint);
            }
        }
        for (row, (tone, line)) in lines.iter().enumerate() {
            canvas.text((left + boards(scale), y + row), line, *tone);
        }
    }
}
