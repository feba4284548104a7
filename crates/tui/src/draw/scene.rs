//! A table of boards: one large, if a seat has the focus, and the others beside it.

use stackbout_engine::{Board, Ending, Falling, Game, Overflow, Picture, Piece, Rules};
use stackbout_protocol::Table;
use unicode_width::UnicodeWidthStr;

use super::canvas::Point;
use super::focus::{Focus, Rates, incoming};
use super::layout::{Boards, Card, HEADING, Layout, Main, SPAWN_ROWS};
use super::sidebar::Sidebar;
use super::theme::Rgb;
use super::well::{Scale, Sprite, Well};
use super::{Canvas, Panel, Theme, Tone, ordinal};

/// Spare rows of the window that go above the boards, where play goes on above the top row.
const HEADROOM: usize = 6;
/// The columns on either side of the large board that the label in its floor may take.
const LABEL_MARGIN: usize = 6;

pub(crate) struct Scene<'a> {
    pub(crate) rules: &'a Rules,
    pub(crate) table: &'a Table,
    pub(crate) focus: Option<Focus<'a>>,
    /// By seat.
    pub(crate) rates: Vec<Rates>,
    /// The seats that the match is waiting for.
    pub(crate) awaited: Vec<usize>,
}

impl Scene<'_> {
    pub(crate) fn fits(&self, window: ratatui::layout::Size, theme: &Theme) -> bool {
        self.arrange((window.width.into(), window.height.into()), theme).is_ok()
    }

    /// Draws the boards with a panel over them, or else the size they need.
    pub(crate) fn draw(&self, canvas: &mut Canvas<'_>, panel: Option<&Panel>) {
        self.draw_live(canvas, panel, &[])
    }

    /// The same, with the falling pieces of the seats that are not in focus.
    pub(crate) fn draw_live(
        &self,
        canvas: &mut Canvas<'_>,
        panel: Option<&Panel>,
        falling: &[Option<Sprite>],
    ) {
        let layout = match self.arrange((canvas.width(), canvas.height()), canvas.theme) {
            Ok(layout) => layout,
            Err(needed) => return canvas.ask_for(needed),
        };
        for (seat, at) in self.others().zip(layout.cards) {
            self.draw_card(canvas, seat, falling.get(seat).copied().flatten(), layout.card, at);
        }
        let mut middle = canvas.width() / 2;
        if let Some((focus, (main, at))) = self.focus.as_ref().zip(layout.main) {
            self.draw_main(canvas, focus, main, at);
            let well = main.scale.well(self.rules.size, SPAWN_ROWS).0;
            if panel.is_some_and(|panel| panel.width() <= well) {
                middle = at.0 + main.indent() + well / 2;
            }
        }
        if let Some(panel) = panel {
            panel.draw(canvas, middle);
        }
    }

    fn rates_of(&self, seat: usize) -> Rates {
        self.rates.get(seat).copied().unwrap_or_default()
    }

    fn others(&self) -> impl Iterator<Item = usize> {
        let focus = self.focus.as_ref().map(|focus| focus.seat);
        (0..self.table.games().len()).filter(move |seat| Some(*seat) != focus)
    }

    fn arrange(&self, window: (usize, usize), theme: &Theme) -> Result<Layout, (usize, usize)> {
        let largest = if theme.is_solid() { Scale::Large } else { Scale::Normal };
        let (has_main, cards) = (self.focus.is_some(), self.others().count());
        let headroom = if self.has_room_above() { HEADROOM } else { 0 };
        Boards { size: self.rules.size, has_main, cards, largest, headroom }.arrange(window)
    }

    fn has_room_above(&self) -> bool {
        self.rules.overflow == Overflow::BlockOut
    }

    /// The height of the stack, as far as it is in play.
    fn stack_in_play(&self, picture: &Picture) -> usize {
        if self.has_room_above() { picture.packed_rows().len() } else { 0 }
    }

    /// How many rows above the large board are drawn and how many are hidden at its bottom, given
    /// `room` for so many rows in all.
    fn rows_in_view(&self, focus: &Focus<'_>, room: usize) -> (usize, usize) {
        let height = self.rules.size.height();
        let stack = self.stack_in_play(focus.picture);
        let mut top =
            focus.falling.iter().chain(&focus.ghost).map(|it| it.top()).fold(stack, usize::max);
        // Over a high stack the spawn stays in view, or the board would jump with every piece.
        if stack + SPAWN_ROWS > height {
            let spawned = Falling::spawn(self.rules, &Board::empty(self.rules.size), Piece::O);
            top = top.max(Sprite::from(spawned).top());
        }
        let shown = room.min(top.max(height + SPAWN_ROWS));
        (shown - height, top.saturating_sub(shown))
    }

    fn draw_main(
        &self,
        canvas: &mut Canvas<'_>,
        focus: &Focus<'_>,
        main: Main,
        (left, top): Point,
    ) {
        let Some((seat, game)) = self.table.iter().nth(focus.seat) else { return };
        let (width, height) = main.scale.well(self.rules.size, SPAWN_ROWS);
        let bottom = top + main.extent(self.rules.size).1;
        let (x, y) = (left + main.indent(), bottom - height);
        let (rows_above, hidden) = self.rows_in_view(focus, main.scale.cells(bottom - 1));
        let well = Well {
            size: self.rules.size,
            picture: focus.picture,
            rows_above,
            hidden,
            falling: focus.falling,
            ghost: focus.ghost,
            incoming: focus.incoming,
            is_out: is_out(game),
            walls: if focus.drops_in.is_some() { Tone::Danger } else { Tone::Wall },
        };
        well.draw(canvas, (x, bottom - main.scale.well(self.rules.size, rows_above).1), main.scale);

        // Level with the board's top row, unless the board is too low for that.
        let lowered = if y == top { main.scale.rows(SPAWN_ROWS) - 1 } else { 0 };
        let (rates, is_solo) = (self.rates_of(focus.seat), self.table.games().len() == 1);
        let rows = top + lowered..bottom - 1;
        let sidebar = Sidebar { rules: self.rules, focus, rates, is_solo, rows };
        match main.wide {
            true => sidebar.draw_apart(canvas, left, x + width + 1),
            false => sidebar.draw_together(canvas, x + width + 1),
        }

        let (label, tone) = match (focus.drops_in, &focus.caption) {
            (Some(seconds), _) => (format!("drops in {seconds}"), Tone::Danger),
            (_, Some(caption)) => (caption.clone(), Tone::Accent),
            _ => (seat.name.to_string(), Tone::Strong),
        };
        // The sidebars end above the floor, so a long label may reach under them.
        let margin = main.indent().min(LABEL_MARGIN);
        tag(canvas, (x - margin, bottom - 1), (width + 2 * margin).max(13), &label, tone);
        self.draw_place(canvas, focus.seat, (x, y + height / 2), width);
        if let Some(first) = self.awaited.first().and_then(|seat| self.table.seats().get(*seat)) {
            let whom = match self.awaited.len() {
                1 => first.name.to_string(),
                count => format!("{count} players"),
            };
            tag(canvas, (x, y), width, "waiting for", Tone::Faint);
            tag(canvas, (x, y + 1), width, &whom, Tone::Accent);
        }
    }

    fn draw_card(
        &self,
        canvas: &mut Canvas<'_>,
        index: usize,
        falling: Option<Sprite>,
        card: Card,
        (left, top): Point,
    ) {
        let (seat, game) = (&self.table.seats()[index], &self.table.games()[index]);
        let (room, _) = card.extent(self.rules.size);
        let (width, height) = card.scale.well(self.rules.size, 0);
        let x = left + (room - usize::from(card.headed) - width) / 2;
        let y = top + if card.headed { HEADING } else { 0 };
        let is_awaited = self.awaited.contains(&index);
        let well = Well {
            size: self.rules.size,
            picture: &seat.picture,
            rows_above: 0,
            hidden: self.stack_in_play(&seat.picture).saturating_sub(self.rules.size.height()),
            falling,
            ghost: None,
            incoming: incoming(game),
            is_out: is_out(game),
            walls: if is_awaited { Tone::Accent } else { Tone::Wall },
        };
        well.draw(canvas, (x, y), card.scale);

        let tone = if is_out(game) { Tone::Faint } else { Tone::Strong };
        if card.headed {
            let (pps, apm) = (self.rates_of(index).pps(), self.rates_of(index).apm);
            let rates = match format!("{pps}PPS {apm}APM") {
                _ if room > 20 => format!("{pps} PPS  {apm} APM"),
                both if both.len() < room => both,
                _ => format!("{pps} PPS"),
            };
            canvas.centred((left, top), room - 1, seat.name.as_str(), tone);
            canvas.centred((left, top + 1), room - 1, &rates, Tone::Faint);
            if game.is_in() && game.counters.back_to_backs > 0 {
                let chain = format!("B2B x{}", game.counters.back_to_backs);
                tag(canvas, (x, y + height - 1), width, &chain, Tone::Accent);
            }
        } else {
            tag(canvas, (left + 1, y + height - 1), room - 2, seat.name.as_str(), tone);
        }
        let state = if seat.away { "away" } else { "thinking" };
        if game.is_in() && (seat.away || is_awaited) {
            tag(canvas, (x, y), width, state, Tone::Accent);
        }
        self.draw_place(canvas, index, (x, y + (height - 1) / 2), width);
    }

    /// Says across a board that its game has ended, and in which place.
    fn draw_place(&self, canvas: &mut Canvas<'_>, seat: usize, at: Point, width: usize) {
        let games = self.table.games();
        let Some(finish) = games[seat].finish.filter(|_| games.len() > 1) else { return };
        match (is_out(&games[seat]), ordinal(finish.place)) {
            (true, place) if width >= 10 && finish.place > 1 => {
                tag(canvas, at, width, &format!("out, {place}"), Tone::Danger)
            }
            (true, place) => tag(canvas, at, width, &place, Tone::Danger),
            (false, place) => tag(canvas, at, width, &place, Tone::Good),
        }
    }
}

/// Writes over whatever is there, in the middle of `width` columns, with a margin if it fits.
fn tag(canvas: &mut Canvas<'_>, (x, y): Point, width: usize, text: &str, tone: Tone) {
    let text = canvas.theme.shorten(text, width);
    let text = if text.width() + 2 <= width { format!(" {text} ") } else { text };
    let at = (x + width.saturating_sub(text.width()) / 2, y);
    canvas.erase(at, text.width(), Rgb::SCREEN);
    canvas.text(at, &text, tone);
}

fn is_out(game: &Game) -> bool {
    game.finish.is_some_and(|finish| finish.ending != Ending::Survived)
}
