//! What the viewer looks like.

use ratatui::buffer::Buffer;

use super::timeline::{Frame, Timeline};
use super::{CurrentFrame, Playback, SPEEDS, Viewer};
use crate::draw::{Canvas, Focus, Footer, Hint, Scene};

impl<R: Timeline> Viewer<R> {
    /// Draws the boards, without the keys.
    fn draw_boards(&self, canvas: &mut Canvas<'_>) {
        let Some(current @ CurrentFrame { frame, .. }) = &self.current else {
            self.spectating.waiting_panel().draw_alone(canvas);
            return;
        };
        let playback = match self.playback {
            Playback::Paused => "paused",
            Playback::Following => "live",
            Playback::Searching => "seeking",
            Playback::Playing(_) => SPEEDS[self.speed].0,
        };
        let focus = Focus::on(&frame.table, self.seat, frame.time).map(|still| {
            let verdict = if current.disagrees() { "differs" } else { "agrees" };
            let verdict = match (&self.adviser, current.played, current.advice) {
                (Some(adviser), Some(_), Some(_)) => {
                    Some(format!("{} {verdict}", self.theme.shorten(adviser.as_str(), 12)))
                }
                (Some(adviser), ..)
                    if current.awaits_advice && self.playback == Playback::Paused =>
                {
                    Some(format!("{} thinks", self.theme.shorten(adviser.as_str(), 12)))
                }
                _ => None,
            };
            Focus {
                ghost: current.advice.map(Into::into),
                caption: verdict.or_else(|| current.clear.clone()),
                own_stats: self.has_pages.then(|| vec![("page", (self.position + 1).to_string())]),
                stats: vec![
                    ("move", self.timeline.move_number(self.position, self.seat).to_string()),
                    ("", playback.to_owned()),
                ],
                ..still.with_piece(current.played.map(Into::into))
            }
        });
        let Frame { number, rules, table, rates, .. } = frame;
        let (mut falling, mut result) = (Vec::new(), None);
        if self.playback == Playback::Following {
            falling = self.spectating.falling.sprites(*number, rules, table);
            result = self.spectating.result_panel(frame, &self.theme);
        }
        let focus = focus.map(|it| it.with_piece(falling.get(self.seat).copied().flatten()));
        let scene = Scene { rules, table, focus, rates: rates.clone(), awaited: Vec::new() };
        scene.draw_live(canvas, result.as_ref(), &falling);
    }

    pub(super) fn draw(&self, buffer: &mut Buffer) {
        let mut canvas = Canvas::new(buffer, &self.theme);
        self.draw_boards(&mut canvas);
        let mut hints = Vec::new();
        if let Some(current) = &self.current {
            if self.playback == Playback::Following {
                hints.extend(self.spectating.score(&self.theme).map(|score| Hint::new(score, "")));
            }
            let is_behind = self.timeline.is_live() && self.playback != Playback::Following;
            let all = [
                (true, "space", if self.playback == Playback::Paused { "play" } else { "pause" }),
                (true, self.theme.either("←/→", "left/right"), "step"),
                (self.adviser.is_some(), "d", "differs"),
                (!self.timeline.is_live(), "v", "review"),
                (!self.timeline.is_live(), "enter", "play on"),
                (current.frame.table.games().len() > 1, "tab", "player"),
                (is_behind, "end", "live"),
                (true, "0-9", "seek"),
                (true, self.theme.either("↑/↓", "+/-"), "speed"),
            ];
            let shown = all.into_iter().filter(|(applies, ..)| *applies);
            hints.extend(shown.map(|(_, keys, effect)| Hint::new(keys, effect)));
        }
        hints.push(Hint::new("q", "quit"));
        Footer { hints, notice: self.notice.as_deref() }.draw(&mut canvas);
    }
}
