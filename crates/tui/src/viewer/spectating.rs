//! What the viewer shows of a live room besides its boards: the score, the pieces as they fall, and
//! the last result.

use std::sync::Arc;

use stackbout_engine::{Game, Name};
use stackbout_protocol::{Lobby, Outcome, Reply, RoomInfo};

use crate::draw::{Panel, Theme, Tone, ordinal, pad};
use crate::falling_pieces::FallingPieces;
use crate::scores::{first_to, running_score, series_score, total_score};

const NAME_WIDTH: usize = 16;

#[derive(Default)]
pub(super) struct Spectating {
    room: Option<Arc<RoomInfo>>,
    lobby: Option<Arc<Lobby>>,
    pub(super) falling: FallingPieces,
    outcome: Option<Outcome>,
}

impl Spectating {
    pub(super) fn handle_reply(&mut self, reply: &Reply) {
        match reply {
            Reply::Room(room) => self.room = Some(Arc::clone(room)),
            Reply::Lobby(lobby) => self.lobby = Some(Arc::clone(lobby)),
            Reply::Falling(piece) => self.falling.handle(*piece),
            Reply::Result(outcome) => self.outcome = Some(outcome.clone()),
            _ => {}
        }
    }

    pub(super) fn score(&self, theme: &Theme) -> Option<String> {
        running_score(self.room.as_ref()?, self.lobby.as_deref(), theme)
    }

    /// What to show before the first match.
    pub(super) fn waiting_panel(&self) -> Panel {
        let text = match &self.room {
            Some(room) => {
                let (name, seated) = (Name::lossy(&room.name), room.members.len());
                format!("Waiting for a match in {name}: {seated} of {} seats taken", room.seats)
            }
            None => "Waiting for a match".to_owned(),
        };
        Panel::new("Spectating").line(Tone::Plain, text)
    }

    /// The result of match `number`, if it has ended.
    pub(super) fn result_panel(&self, number: u64, theme: &Theme) -> Option<Panel> {
        let outcome = self.outcome.as_ref().filter(|outcome| outcome.number == number)?;
        let (seats, games) = (outcome.table.seats(), outcome.table.games());
        let is_series = self.room.as_deref().and_then(first_to).is_some();
        let title = match outcome.winner().map(|seat| &seats[seat].name) {
            Some(name) if is_series && outcome.series_over => format!("{name} wins the series"),
            Some(name) => format!("{name} wins"),
            None if games.len() > 1 => "A draw".to_owned(),
            None => "Game over".to_owned(),
        };
        let heading = format!("{:20} lines  sent  {:10}", "", "");
        let mut panel = Panel::new(title).line(Tone::Faint, heading);
        for seat in outcome.table.ranking() {
            let Game { tally, finish, .. } = &games[seat];
            let place = finish.filter(|_| games.len() > 1).map(|it| ordinal(it.place));
            let row = format!(
                "{:3} {} {:>5} {:>5}  {:10}",
                place.unwrap_or_default(),
                pad(&theme.shorten(seats[seat].name.as_str(), NAME_WIDTH), NAME_WIDTH),
                tally.lines,
                tally.attack,
                finish.map(|it| it.ending.word().replace('_', " ")).unwrap_or_default(),
            );
            panel = panel.line(Tone::Plain, row);
        }
        let series = self.room.as_ref().and_then(|room| series_score(room, theme));
        let total = self.lobby.as_ref().and_then(|it| total_score(self.room.as_ref()?, it, theme));
        let scores = series.into_iter().chain(total);
        Some(scores.fold(panel.gap(), |panel, score| panel.line(Tone::Accent, score)))
    }
}
