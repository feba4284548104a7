//! Follows a room's messages, so that each comes with the match that it belongs to.

use std::sync::Arc;

use stackbout_engine::{Name, Rules, SettingError};
use stackbout_protocol::{Outcome, Reply, Start, Turn, Update};

/// A match in the client's room.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MatchInfo {
    pub number: u64,
    pub rules: Rules,
    /// None for a spectator.
    pub seat: Option<usize>,
    /// By seat.
    pub names: Vec<Name>,
    /// For a bot's own random choices.
    pub seed: u64,
}

/// What a message means to someone who has followed the room.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum RoomEvent {
    Started(Arc<MatchInfo>),
    /// The match's `start` is repeated, after a lost connection.
    Resumed,
    Turn(Turn, Arc<MatchInfo>),
    Update(Update, Arc<MatchInfo>),
    Finished(Outcome, Arc<MatchInfo>),
    /// See [`Incoming::Reconnecting`](crate::Incoming::Reconnecting).
    Reconnecting,
    /// A message that is not about the current match.
    Other(Reply),
}

/// Turns messages into [`RoomEvent`]s, as [`Client::next_event`](crate::Client::next_event) does.
#[derive(Clone, Debug, Default)]
pub struct MatchTracker {
    current: Option<Arc<MatchInfo>>,
    pub(crate) token: Option<String>,
}

impl MatchTracker {
    /// Fails if a match starts under rules that this release does not know.
    pub fn follow(&mut self, reply: Reply) -> Result<RoomEvent, SettingError> {
        Ok(match (reply, self.current.clone()) {
            (Reply::Start(start), Some(it)) if start.number == it.number => RoomEvent::Resumed,
            (Reply::Start(Start { number, seat, players, rules, seed }), _) => {
                let names = players.iter().map(|name| Name::lossy(name)).collect();
                let seat = seat.map(usize::from);
                let info = Arc::new(MatchInfo { number, rules: rules.rules()?, seat, names, seed });
                self.current = Some(Arc::clone(&info));
                RoomEvent::Started(info)
            }
            (Reply::Turn(turn), Some(it)) if turn.number == it.number => RoomEvent::Turn(turn, it),
            (Reply::Update(new), Some(it)) if new.number == it.number => RoomEvent::Update(new, it),
            (Reply::Result(outcome), Some(it)) if outcome.number == it.number => {
                self.current = None;
                RoomEvent::Finished(outcome, it)
            }
            (Reply::Welcome(welcome), _) => {
                // A new seat may be on a new server, which counts its matches from 1 again.
                if self.token.replace(welcome.token.clone()).is_some_and(|it| it != welcome.token) {
                    self.current = None;
                }
                RoomEvent::Other(Reply::Welcome(welcome))
            }
            (reply, _) => RoomEvent::Other(reply),
        })
    }
}

#[cfg(test)]
mod tests {
    use stackbout_protocol::{Table, Welcome};

    use super::*;

    #[test]
    fn a_match_starts_and_finishes_once_unless_the_seat_is_a_new_one() {
        let table = Arc::new(Table::plain(&[], &[]));
        let welcome = |token: &str| {
            let (name, room) = Default::default();
            Reply::Welcome(Welcome { version: 1, name, room, token: token.into(), grace_ms: 0 })
        };
        let rules = Rules::default().settings().into();
        let start =
            Reply::Start(Start { number: 1, seat: Some(0), players: vec![], rules, seed: 0 });
        let turn = |number| Reply::Turn(Turn::new(number, 0, 0, None, table.clone()));
        let result = Reply::Result(Outcome::new(1, None, table.clone()));
        let mut tracker = MatchTracker::default();
        for (reply, expected) in [
            (welcome("a"), "Other"),
            (turn(1), "Other"),
            (start.clone(), "Started"),
            (turn(2), "Other"),
            (turn(1), "Turn"),
            (welcome("a"), "Other"),
            (start.clone(), "Resumed"),
            (welcome("b"), "Other"),
            (start, "Started"),
            (result.clone(), "Finished"),
            (result, "Other"),
        ] {
            let event = format!("{:?}", tracker.follow(reply).unwrap());
            assert!(event.starts_with(expected), "{expected}: {event}");
        }
    }
}
