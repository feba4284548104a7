//! What the server's messages change in a room's screen.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_client::{ClientError, Incoming, RoomEvent};
use stackbout_protocol::{Code, Outcome, Refusal, Reply};

use super::overlay::Overlay;
use super::{Link, RoomScreen, Stage};
use crate::match_state::MatchState;

/// For how long the server's complaint is shown.
const NOTICE: Duration = Duration::from_secs(4);

impl RoomScreen {
    pub(crate) fn handle_news(&mut self, news: Result<Incoming, ClientError>, now: Instant) {
        self.advance(now);
        match news {
            Ok(Incoming::Reply(reply)) => self.reply(reply),
            Ok(Incoming::Reconnecting) => {
                (self.link, self.pause_asked) = (Link::Reconnecting, false);
                // What is sent now is lost. The server will repeat the open turn.
                if let Stage::Playing(state) = &mut self.stage {
                    state.local = None;
                }
            }
            Ok(_) => {}
            Err(ClientError::Refused(refusal))
                if refusal.is(Code::Shutdown) && matches!(self.stage, Stage::Over { .. }) =>
            {
                self.link = Link::Closed;
                self.starts_at = None;
                self.why_closed = refusal.to_string();
            }
            Err(error) => self.end = Some(Err(error)),
        }
        self.advance(now);
    }

    fn reply(&mut self, reply: Reply) {
        let time = self.clock.read(self.now);
        let event = match self.tracker.follow(reply) {
            Ok(event) => event,
            Err(error) => return self.end = Some(Err(error.into())),
        };
        match (event, &mut self.stage) {
            (RoomEvent::Other(Reply::Welcome(welcome)), _) => {
                (self.name, self.link) = (welcome.name, Link::Up)
            }
            (RoomEvent::Other(Reply::Room(room)), _) => {
                let wait = room.starts_in_ms.map(Duration::from_millis);
                self.starts_at = wait.and_then(|wait| self.now.checked_add(wait));
                self.pause_asked &= room.playing && !room.paused;
                self.handle_room(room);
            }
            (RoomEvent::Other(Reply::Lobby(lobby)), _) => self.handle_lobby(lobby),
            (RoomEvent::Other(Reply::Chat(chat)), _) => self.chat.add(chat),
            (RoomEvent::Other(Reply::Falling(piece)), _) => self.falling.handle(piece),
            (RoomEvent::Started(it), _) => {
                let names = it.names.iter().map(|name| name.as_str());
                let mut state = MatchState::new(it.number, it.rules, names, it.seat, time);
                state.best_splits = self.best().map(|best| best.splits.clone());
                self.bell |= it.seat.is_some() && !self.options.is_restart;
                (self.stage, self.starts_at, self.run) = (Stage::Playing(state), None, None);
                self.pause_if_unseen();
            }
            (RoomEvent::Resumed, Stage::Playing(state)) => state.local = None,
            (RoomEvent::Turn(turn, _), Stage::Playing(state)) => {
                self.reporter.handle_turn(&turn);
                state.handle_turn(&turn, &mut self.keyboard.repeat, time)
            }
            (RoomEvent::Update(update, _), Stage::Playing(state)) => {
                state.handle_table(update.table, time)
            }
            (RoomEvent::Finished(outcome, _) | RoomEvent::Other(Reply::Result(outcome)), _) => {
                self.result(outcome, time)
            }
            (RoomEvent::Other(Reply::Error(refusal)), _) => self.refused(&refusal),
            _ => {}
        }
    }

    fn result(&mut self, outcome: Outcome, time: Duration) {
        self.outcomes.push(outcome.clone());
        self.shows_lobby = false;
        self.is_series_broken = false;
        self.overlay.take_if(|overlay| matches!(overlay, Overlay::Leaving(_)));
        self.pause_asked = false;
        self.stage = match std::mem::replace(&mut self.stage, Stage::Lobby) {
            Stage::Playing(mut state) if state.number == outcome.number => {
                state.handle_table(Arc::clone(&outcome.table), time);
                self.bell |= state.seat.is_some();
                if self.preferences.release_tip && self.keyboard.lacks_releases() {
                    self.tip_after.get_or_insert(outcome.number);
                }
                Stage::Over { state, outcome, at: self.now }
            }
            // The match on the screen ended while the connection was lost, and so has a later one.
            Stage::Playing(state) if state.number < outcome.number => Stage::Lobby,
            other => other,
        };
    }

    fn refused(&mut self, refusal: &Refusal) {
        self.notice = Some((refusal.to_string(), self.now + NOTICE));
        self.pause_asked = false;
        if refusal.is(Code::Conceded) {
            self.break_series();
        }
        // These are about the room, and say nothing of a placement.
        if [Code::TooFast, Code::TooLarge, Code::RoomFull].into_iter().any(|it| refusal.is(it)) {
            return;
        }
        // After these two the server has moved on, and its next turn sets the board right.
        let is_past = refusal.is(Code::WrongTurn) || refusal.is(Code::TimedOut);
        if let (false, Stage::Playing(MatchState { local: Some(player), .. })) =
            (is_past, &mut self.stage)
        {
            player.handle_refusal();
        }
    }
}
