//! What each key does in a room, and when.

use std::sync::Arc;
use std::time::Duration;

use stackbout_input::Control;
use stackbout_protocol::{Request, RoomInfo};

use super::overlay::Overlay;
use super::{Link, Restart, RoomScreen, Stage};
use crate::keyboard::Pressed;
use crate::keys::Action;
use crate::match_state::MatchState;

/// For this long after a result, a key for the piece was still meant for the match.
const LATE_KEYS: Duration = Duration::from_secs(1);

impl RoomScreen {
    pub(super) fn handle_key(&mut self, pressed: Pressed) {
        let action = match pressed {
            Pressed::Action(action) => Some(action),
            Pressed::Unbound => None,
        };
        let control = action.and_then(Action::control);
        if let (Link::Closed, Stage::Over { at, .. }) = (self.link, &self.stage)
            && !(action == Some(Action::Review) && self.can_review())
        {
            if control.is_none() || self.now >= *at + LATE_KEYS {
                self.end = Some(Ok(()));
            }
        } else if let Some(action) = action.filter(|action| self.is_available(*action)) {
            self.act(action);
        }
    }

    /// Whether the action does something now. The keys that are shown follow this too.
    pub(super) fn is_available(&self, action: Action) -> bool {
        let seated = self.member().filter(|_| self.link == Link::Up);
        let playing = match &self.stage {
            Stage::Playing(state) => Some(state),
            _ => None,
        };
        let in_match = playing.is_some_and(|state| state.seat.is_some());
        let has_room = |room: &Arc<RoomInfo>| room.members.len() < room.seats as usize;
        match action {
            Action::Quit => true,
            Action::Stats => in_match,
            Action::Review => self.can_review(),
            Action::Restart => self.can_restart() || self.is_available(Action::Ready),
            Action::Pause => {
                seated.is_some()
                    && playing.and_then(MatchState::own_game).is_some_and(|game| game.is_in())
                    && self.is_pausable()
            }
            Action::Ready => seated.is_some_and(|me| !me.ready) && !in_match,
            Action::Fill | Action::Begin => {
                let is_idle = playing.is_none() && self.starts_at.is_none();
                let is_host = self.is_host() && self.link == Link::Up;
                is_host && is_idle && self.room.iter().any(has_room)
            }
            Action::Chat => self.can_use_lobby() && self.lobby.iter().any(|lobby| lobby.chat),
            // The ladder gives out a rated match's seats, and its room has no host.
            Action::RoomMenu => self.can_use_lobby() && !self.is_rated(),
            _ => playing.is_some_and(|state| {
                let exists = action.control().is_some_and(|it| self.has_control(it, state));
                exists && state.local.is_some() && self.clock.is_running()
            }),
        }
    }

    fn can_use_lobby(&self) -> bool {
        let is_free = self.link == Link::Up && !self.is_in_play();
        // A rated match's room closes with its result.
        let is_gone = self.is_rated() && matches!(self.stage, Stage::Over { .. });
        self.is_shared() && self.lobby.is_some() && is_free && !is_gone
    }

    pub(super) fn has_control(&self, control: Control, state: &MatchState) -> bool {
        control.exists_under(&state.rules)
            && (control != Control::HardDrop || self.options.aids.has_hard_drop())
    }

    /// Where a rematch can be asked for, the restart key does that, so that wins go on adding up.
    pub(super) fn can_restart(&self) -> bool {
        let is_rematch = self.is_available(Action::Ready) && self.options.to_beat.is_none();
        self.options.restartable && !is_rematch
    }

    fn end_with(&mut self, restart: Restart) {
        (self.restart, self.end) = (Some(restart), Some(Ok(())));
    }

    pub(super) fn act(&mut self, action: Action) {
        const READY: Request = Request::Ready { ready: true };
        let ready = self.member().map(|_| READY);
        let asks_for_match =
            matches!(action, Action::Ready | Action::Restart | Action::Fill | Action::Begin);
        self.shows_lobby |= asks_for_match && self.is_shared();
        match action {
            Action::Quit => self.quit(),
            Action::Chat => self.open(Overlay::Chat(String::new())),
            Action::RoomMenu => {
                if let Some(menu) = self.room_menu() {
                    self.open(Overlay::Menu(menu.into()));
                }
            }
            Action::Review => self.review_asked = true,
            Action::Stats => self.preferences.pile_stats ^= true,
            Action::Pause => self.ask_pause(self.clock.is_running()),
            Action::Restart if self.can_restart() => self.end_with(Restart::AtOnce),
            // A fresh room has the same seed, as the daily game needs, and the new best.
            Action::Ready if self.can_restart() => self.end_with(Restart::AfterCountdown),
            Action::Ready | Action::Restart => self.outbox.push(READY),
            // A host who asks for a match is ready for it.
            Action::Fill => {
                let bot = self.preferences.fill_with.clone();
                self.outbox.extend([Request::Fill { bot }].into_iter().chain(ready));
            }
            Action::Begin => self.outbox.extend(ready.into_iter().chain([Request::Begin])),
            _ => {
                if let Stage::Playing(MatchState { local: Some(player), .. }) = &mut self.stage
                    && let Some(control) = action.control()
                {
                    player.handle_control(control, &self.keyboard.repeat);
                }
            }
        }
    }
}
