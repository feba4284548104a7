//! What the viewer shows of a live room besides its boards: the score, the pieces as they fall, and
//! the last result.

use std::sync::Arc;

use stackbout_engine::Name;
use stackbout_protocol::{Lobby, Outcome, Reply, RoomInfo};

use super::timeline::Frame;
use crate::draw::{Panel, Theme, Tone};
use crate::falling_pieces::FallingPieces;
use crate::scores::running_score;
use crate::standings::Standings;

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

    /// The result of the frame's match, if it has ended.
    pub(super) fn result_panel(&self, frame: &Frame, theme: &Theme) -> Option<Panel> {
        let outcome = self.outcome.as_ref().filter(|outcome| outcome.number == frame.number)?;
        let (room, lobby) = (self.room.as_deref(), self.lobby.as_deref());
        Some(Standings { outcome, seat: None, rates: &frame.rates, room, lobby }.panel(theme))
    }
}
