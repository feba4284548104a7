//! What can take the keys from a room's screen for a while.

use crossterm::event::Event;

use super::leaving::Leaving;
use super::room_menu::RoomMenu;
use super::{Link, RoomScreen};
use crate::screen::typed;

#[derive(Debug)]
pub(super) enum Overlay {
    /// With the line so far.
    Chat(String),
    Menu(Box<RoomMenu>),
    Leaving(Leaving),
}

impl RoomScreen {
    pub(super) fn open(&mut self, overlay: Overlay) {
        // While text is typed, the releases of the keys that are down may not be reported.
        self.keyboard.release_all();
        self.overlay = Some(overlay);
        self.shows_lobby = true;
    }

    /// Offers an event to the overlay, and says whether it was used up.
    pub(super) fn overlay_takes(&mut self, event: &Event) -> bool {
        let Some(key) = typed(event) else {
            let is_down = event.as_key_event().is_some_and(|key| !key.is_release());
            return is_down && matches!(self.overlay, Some(Overlay::Chat(_) | Overlay::Menu(_)));
        };
        match self.overlay.take() {
            None => return false,
            Some(Overlay::Leaving(leaving)) => return self.answer_leaving(leaving, key),
            Some(Overlay::Chat(draft)) => {
                self.overlay = self.type_chat(draft, key).map(Overlay::Chat)
            }
            Some(Overlay::Menu(menu)) => self.overlay = self.use_menu(menu, key).map(Overlay::Menu),
        }
        true
    }

    /// Closes what no longer applies. A line of chat stays, or its next letters would move the piece.
    pub(super) fn close_stale_overlay(&mut self) {
        let is_called = self.is_in_play() || (self.starts_at.is_some() && self.member().is_some());
        let is_stale = match self.overlay {
            Some(Overlay::Menu(_)) => is_called || self.link != Link::Up,
            _ => self.link == Link::Closed,
        };
        if is_stale {
            self.overlay = None;
        }
    }

    pub(crate) fn wants_text(&self) -> bool {
        match &self.overlay {
            Some(Overlay::Chat(_)) => true,
            Some(Overlay::Menu(menu)) => menu.form.wants_text(),
            _ => false,
        }
    }
}
