//! Asking before the person leaves, if that would cost them or others something.

use crossterm::event::KeyCode;

use super::overlay::Overlay;
use super::{RoomScreen, Stage};
use crate::draw::{Hint, Panel, Tone};
use crate::keys::Action;

/// A shorter game alone is not worth a question.
const PIECES_WORTH_KEEPING: u64 = 10;

#[derive(Clone, Copy, Debug)]
pub(super) struct Leaving {
    pub(super) question: &'static str,
    /// Whether the match was paused for the question.
    has_paused: bool,
}

impl RoomScreen {
    pub(super) fn quit(&mut self) {
        let Some(question) = self.leaving_question() else { return self.end = Some(Ok(())) };
        // Others would have to wait for the answer.
        let has_paused =
            !self.is_shared() && self.is_available(Action::Pause) && self.clock.is_running();
        if has_paused {
            self.ask_pause(true);
        }
        self.overlay = Some(Overlay::Leaving(Leaving { question, has_paused }));
    }

    fn leaving_question(&self) -> Option<&'static str> {
        if self.options.runs_server && self.has_company() {
            return Some("Leave, and close the room for everyone?");
        }
        match &self.stage {
            Stage::Playing(state) => {
                let game = state.own_game().filter(|game| game.is_in())?;
                if state.table().games().len() > 1 {
                    return Some("Leave, and lose this match?");
                }
                (game.tally.pieces >= PIECES_WORTH_KEEPING).then_some("Leave this game unfinished?")
            }
            Stage::Over { state, .. } if state.seat.is_some() && self.is_between_matches() => {
                Some("Leave, and lose the series?")
            }
            _ if self.is_rated() && self.starts_at.is_some() && self.member().is_some() => {
                Some("Leave, and lose this match?")
            }
            _ => None,
        }
    }

    /// The keys that say yes. One that moves the piece could be pressed in play, and is left out.
    fn confirming_keys(&self) -> impl Iterator<Item = KeyCode> {
        let moves_piece = |key: &KeyCode| {
            self.preferences.bindings.action((*key).into()).and_then(Action::control).is_some()
        };
        [KeyCode::Char('y'), KeyCode::Enter, KeyCode::Char('!')]
            .into_iter()
            .filter(move |key| !moves_piece(key))
    }

    /// Takes the answer. Says whether the key was used up, which it is not if play has gone on.
    pub(super) fn answer_leaving(&mut self, leaving: Leaving, key: KeyCode) -> bool {
        let pressed = crate::keys::Key::from(key);
        let is_quit = self.preferences.bindings.action(pressed) == Some(Action::Quit);
        if self.confirming_keys().any(|yes| pressed == yes.into()) {
            self.end = Some(Ok(()));
        } else if is_quit && key != KeyCode::Esc {
            // It may only be held down.
            self.overlay = Some(Overlay::Leaving(leaving));
        } else if leaving.has_paused {
            self.ask_pause(false);
        } else {
            return is_quit || !self.is_steering();
        }
        true
    }

    fn confirming_key(&self) -> String {
        self.confirming_keys().next().map(|key| self.theme.key(key.into())).unwrap_or_default()
    }

    pub(super) fn leaving_hints(&self) -> Vec<Hint> {
        vec![Hint::new(self.confirming_key(), "leave"), Hint::new("esc", "stay")]
    }

    /// None while the match goes on, since it would hide the board.
    pub(super) fn leaving_panel(&self, leaving: Leaving) -> Option<Panel> {
        let keys = format!("Press {} to leave, or esc to stay", self.confirming_key());
        let panel = Panel::new("Quit").line(Tone::Danger, leaving.question).line(Tone::Plain, keys);
        (!self.is_steering()).then_some(panel)
    }
}
