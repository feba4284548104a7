//! The row of keys.

use unicode_width::UnicodeWidthStr;

use super::theme::Rgb;
use super::{Canvas, Theme, Tone};
use crate::keys::{Action, Bindings};

/// Keys, and what they do.
pub(crate) struct Hint {
    pub(crate) keys: String,
    pub(crate) effect: &'static str,
}

impl Hint {
    pub(crate) fn new(keys: impl Into<String>, effect: &'static str) -> Self {
        Self { keys: keys.into(), effect }
    }

    /// For actions, unless they have no keys.
    pub(crate) fn of_actions(
        theme: &Theme,
        bindings: &Bindings,
        actions: &[Action],
        effect: &'static str,
    ) -> Option<Self> {
        let keys = theme.keys(bindings, actions);
        (!keys.is_empty()).then_some(Self { keys, effect })
    }
}

/// The bottom row of every screen.
pub(crate) struct Footer<'a> {
    /// The most needed first, and the way out last, which is kept when others do not fit.
    pub(crate) hints: Vec<Hint>,
    /// Goes before the hints.
    pub(crate) notice: Option<&'a str>,
}

const GAP: usize = 2;

impl Footer<'_> {
    pub(crate) fn new(hints: Vec<Hint>) -> Self {
        Self { hints, notice: None }
    }

    pub(crate) fn draw(mut self, canvas: &mut Canvas<'_>) {
        let Some(y) = canvas.height().checked_sub(1) else { return };
        canvas.erase((0, y), canvas.width(), Rgb::SCREEN);
        let width = |hints: &[Hint]| -> usize {
            let each = hints.iter().map(|hint| hint.keys.width() + 1 + hint.effect.width() + GAP);
            each.sum::<usize>().saturating_sub(GAP)
        };
        let notice_width = self.notice.map_or(0, |notice| notice.width() + GAP);
        while self.hints.len() > 1 && notice_width + width(&self.hints) > canvas.width() {
            self.hints.remove(self.hints.len() - 2);
        }
        let spare = canvas.width().saturating_sub(width(&self.hints));
        let mut x = spare.saturating_sub(notice_width) / 2;
        if let Some(notice) = self.notice {
            let notice = canvas.theme.shorten(notice, spare.saturating_sub(GAP));
            x = canvas.text((x, y), &notice, Tone::Danger) + GAP;
        }
        for hint in &self.hints {
            x = canvas.text((x, y), &hint.keys, Tone::Strong) + 1;
            x = canvas.text((x, y), hint.effect, Tone::Faint) + GAP;
        }
    }
}
