//! What stands beside the large board: the hold, the coming pieces and the stats.

use std::ops::Range;

use stackbout_engine::{Piece, Rules, Shape, Tile};

use super::canvas::Point;
use super::layout::SIDEBAR;
use super::well::{Look, Scale, draw_cells};
use super::{Canvas, Focus, Rates, Tone, race_time};

const WIDTH: usize = SIDEBAR - 1;
/// A piece, with the gap below it.
const PIECE_ROWS: usize = 3;

pub(super) struct Sidebar<'a> {
    pub(super) rules: &'a Rules,
    pub(super) focus: &'a Focus<'a>,
    pub(super) rates: Rates,
    pub(super) is_solo: bool,
    pub(super) rows: Range<usize>,
}

impl Sidebar<'_> {
    /// The hold and the stats at the column `left`, and the coming pieces at `right`.
    pub(super) fn draw_apart(&self, canvas: &mut Canvas<'_>, left: usize, right: usize) {
        let top = self.draw_hold(canvas, (left, self.rows.start));
        // Each stat goes under its label, with a gap if there is room for that too.
        let stacked = |gap: usize| {
            let mut lines = Vec::new();
            for (label, value) in self.stats() {
                if !label.is_empty() {
                    lines.extend(std::iter::repeat_n((Tone::Plain, String::new()), gap));
                }
                lines.extend(label.split_whitespace().map(|word| (Tone::Faint, word.to_owned())));
                lines.push((Tone::Strong, canvas.theme.shorten(&value, WIDTH)));
            }
            lines.split_off(gap)
        };
        match [1, 0].map(stacked).iter().find(|lines| top + lines.len() <= self.rows.end) {
            None => self.draw_stats(canvas, left),
            Some(lines) => {
                for (y, (tone, text)) in (self.rows.end - lines.len()..).zip(lines) {
                    canvas.text((left, y), text, *tone);
                }
            }
        }
        let splits_top = self.rows.end.saturating_sub(self.focus.splits.len()).max(self.rows.start);
        self.draw_next(canvas, right, self.rows.start..splits_top);
        for (y, (tone, text)) in (splits_top..self.rows.end).zip(&self.focus.splits) {
            canvas.text((right, y), &canvas.theme.shorten(text, WIDTH), *tone);
        }
    }

    /// Everything in one column.
    pub(super) fn draw_together(&self, canvas: &mut Canvas<'_>, x: usize) {
        let top = self.draw_hold(canvas, (x, self.rows.start));
        self.draw_next(canvas, x, top..self.rows.end.saturating_sub(self.short_rows().len()));
        self.draw_stats(canvas, x);
    }

    fn usual_stats(&self) -> Vec<(&'static str, String)> {
        let tally = self.focus.tally;
        let mut stats = vec![
            ("score", tally.score.to_string()),
            ("lines", tally.lines.to_string()),
            ("level", self.rules.level_after(tally.lines).to_string()),
            ("time", race_time(self.focus.time, 0)),
            ("PPS", self.rates.pps()),
        ];
        if !self.is_solo {
            stats.push(("APM", self.rates.apm.to_string()));
        }
        stats
    }

    fn stats(&self) -> Vec<(&'static str, String)> {
        let mut stats = self.focus.own_stats.clone().unwrap_or_else(|| self.usual_stats());
        // Where long chains pay. Each keeps its row while empty, so that the other stats stay put.
        let chain =
            |name, count| if count > 0 { format!("{name} x{count}") } else { String::new() };
        if self.rules.attack_table.surge_from > 0 {
            stats.push(("", chain("B2B", self.focus.back_to_backs)));
        }
        if self.rules.attack_table.multiply_combos {
            stats.push(("", chain("combo", self.focus.combo)));
        }
        stats.extend(self.focus.stats.iter().cloned());
        stats
    }

    /// A stat shares a row with its label's last word, unless that fills a row itself.
    fn short_rows(&self) -> Vec<(&'static str, String)> {
        let mut rows = Vec::new();
        for (label, value) in self.stats() {
            let (above, beside) = match label.split_once(' ') {
                Some((first, last)) => (Some(first), last),
                None if label.len() >= WIDTH => (Some(label), ""),
                None => (None, label),
            };
            rows.extend(above.map(|word| (word, String::new())));
            rows.push((beside, value));
        }
        rows
    }

    /// One stat a row, at the bottom. A long one takes the place of its label's end.
    fn draw_stats(&self, canvas: &mut Canvas<'_>, x: usize) {
        for (y, (label, value)) in self.rows.clone().rev().zip(self.short_rows().iter().rev()) {
            let value = canvas.theme.shorten(value, WIDTH);
            let spare = WIDTH.saturating_sub(value.chars().count());
            let room = spare.saturating_sub(usize::from(!value.is_empty()));
            let label = match *label {
                "received" if label.len() > room => "recv",
                "finesse" if label.len() > room => "fin.",
                label => label,
            };
            canvas.text((x, y), &label[..label.len().min(room)], Tone::Faint);
            canvas.text((x + spare, y), &value, Tone::Strong);
        }
    }

    /// Returns the row after it.
    fn draw_hold(&self, canvas: &mut Canvas<'_>, (x, y): Point) -> usize {
        if !self.rules.hold {
            return y;
        }
        canvas.text((x, y), "hold", Tone::Faint);
        if let Some(piece) = self.focus.hold {
            let look = if self.focus.hold_used { Look::Faded } else { Look::Filled };
            draw_piece(canvas, (x, y + 1), piece, look);
        }
        y + 1 + PIECE_ROWS
    }

    /// As many pieces as fit, and the rest as letters.
    fn draw_next(&self, canvas: &mut Canvas<'_>, x: usize, rows: Range<usize>) {
        let (next, room) = (self.focus.next, rows.len().saturating_sub(1));
        if self.rules.previews == 0 {
            return;
        }
        canvas.text((x, rows.start), "next", Tone::Faint);
        let fits =
            |drawn: &usize| drawn * PIECE_ROWS + (next.len() - drawn).div_ceil(WIDTH) <= room;
        let (drawn, spelled) = next.split_at((0..=next.len()).rfind(fits).unwrap_or(0));
        for (i, piece) in drawn.iter().enumerate() {
            draw_piece(canvas, (x, rows.start + 1 + i * PIECE_ROWS), *piece, Look::Filled);
        }
        for (y, pieces) in rows.skip(1 + drawn.len() * PIECE_ROWS).zip(spelled.chunks(WIDTH)) {
            let letters: String = pieces.iter().map(|it| it.letter()).collect();
            canvas.text((x, y), &letters, Tone::Plain);
        }
    }
}

fn draw_piece(canvas: &mut Canvas<'_>, at: Point, piece: Piece, look: fn(Tile) -> Look) {
    let cells = Shape::flat(piece).cells();
    let look =
        |x, y| if cells.contains(&(x, y)) { look(Tile::Piece(piece)) } else { Look::Outside };
    draw_cells(canvas, at, (4, 2), Scale::Normal, look);
}
