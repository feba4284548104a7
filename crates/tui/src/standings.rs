//! Who won a match and how everyone did, as its players and its spectators see it.

use stackbout_engine::{Ending, Game};
use stackbout_protocol::{Lobby, Outcome, RoomInfo};
use unicode_width::UnicodeWidthStr;

use crate::draw::{Panel, Rates, Theme, Tone, ordinal, pad};
use crate::scores::{first_to, total_score};

/// The least and the most columns for the names.
const NAME_WIDTHS: (usize, usize) = (8, 24);

pub(crate) struct Standings<'a> {
    pub(crate) outcome: &'a Outcome,
    /// The person's own, if they played.
    pub(crate) seat: Option<usize>,
    /// By seat.
    pub(crate) rates: &'a [Rates],
    pub(crate) room: Option<&'a RoomInfo>,
    pub(crate) lobby: Option<&'a Lobby>,
}

impl Standings<'_> {
    pub(crate) fn panel(&self, theme: &Theme) -> Panel {
        let table = &self.outcome.table;
        let first_to = self.room.and_then(first_to);
        let names = table.seats().iter().map(|seat| seat.name.as_str().width());
        let name_width = names.fold(NAME_WIDTHS.0, usize::max).min(NAME_WIDTHS.1);
        let wins = |text: &str| first_to.map(|_| format!(" {text:>4}")).unwrap_or_default();
        let heading =
            format!("      {:name_width$} lines attack   PPS  APM{}  {:10}", "", wins("wins"), "");
        let mut panel = Panel::new(self.title(theme)).line(Tone::Faint, heading);
        for seat in table.ranking() {
            let Game { tally, finish, .. } = &table.games()[seat];
            let rates = self.rates.get(seat).copied().unwrap_or_default();
            let is_own = self.seat == Some(seat);
            let place = if table.games().len() > 1 { finish.map(|it| it.place) } else { None };
            let name = theme.shorten(table.seats()[seat].name.as_str(), name_width);
            let row = format!(
                "{:3} {} {} {:>5} {:>6} {:>5} {:>4}{}  {:10}",
                place.map(ordinal).unwrap_or_default(),
                if is_own { '>' } else { ' ' },
                pad(&name, name_width),
                tally.lines,
                tally.attack,
                rates.pps(),
                rates.apm,
                wins(&self.outcome.wins.get(seat).unwrap_or(&0).to_string()),
                finish.map(|it| it.ending.word().replace('_', " ")).unwrap_or_default(),
            );
            panel = panel.line(if is_own { Tone::Strong } else { Tone::Plain }, row);
        }
        let length = first_to.map(|wins| format!("first to {wins} wins"));
        let total = self.room.zip(self.lobby).and_then(|(room, it)| total_score(room, it, theme));
        length.into_iter().chain(total).fold(panel, |panel, text| panel.line(Tone::Faint, text))
    }

    fn title(&self, theme: &Theme) -> String {
        let Outcome { table, series_over, .. } = self.outcome;
        let is_series = self.room.and_then(first_to).is_some();
        let prize = if is_series && *series_over { " the series" } else { "" };
        match (self.outcome.winner(), table.games()) {
            (_, [game]) if has_survived(game) => "Finished".to_owned(),
            (_, [_]) => "Game over".to_owned(),
            (None, _) => "A draw".to_owned(),
            (winner, _) if winner == self.seat => format!("You win{prize}"),
            (Some(winner), _) => {
                let name = theme.shorten(table.seats()[winner].name.as_str(), NAME_WIDTHS.1);
                format!("{name} wins{prize}")
            }
        }
    }
}

pub(crate) fn has_survived(game: &Game) -> bool {
    game.finish.is_some_and(|finish| finish.ending == Ending::Survived)
}
