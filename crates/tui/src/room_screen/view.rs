//! What a room looks like at each of its stages.

use ratatui::buffer::Buffer;

use super::chat::draft_hints;
use super::overlay::Overlay;
use super::{Link, RoomScreen, Stage};
use crate::draw::{Canvas, Footer, Hint, Panel, Tone};
use crate::keys::Action;
use crate::match_state::MatchState;
use crate::scores::running_score;

/// The columns of the bottom row that news leaves for the keys.
const NEWS_MARGIN: usize = 22;

impl RoomScreen {
    pub(crate) fn draw(&self, buffer: &mut Buffer) {
        let mut canvas = Canvas::new(buffer, &self.theme);
        let question = match &self.overlay {
            Some(Overlay::Menu(menu)) => return menu.form.draw(&mut canvas),
            Some(Overlay::Leaving(leaving)) => self.leaving_panel(*leaving),
            _ => None,
        };
        let upcoming = self.upcoming();
        let (state, panel) = match (&self.stage, &upcoming) {
            (_, Some((state, seconds))) => (Some(state), Some(Panel::countdown(*seconds))),
            (Stage::Playing(state), _) => (Some(state), self.interruption()),
            (Stage::Over { state, outcome, .. }, _) if !self.is_in_lobby() => {
                (Some(state), Some(self.result_panel(state, outcome)))
            }
            _ => (None, Some(self.lobby_panel((canvas.width(), canvas.height())))),
        };
        let panel = question.or(panel);
        match (state, &panel) {
            (Some(state), _) => self.draw_boards(state, &mut canvas, panel.as_ref()),
            (None, Some(panel)) => panel.draw_alone(&mut canvas),
            (None, None) => {}
        }
        let coming = upcoming.as_ref().map(|(state, _)| state).filter(|state| state.seat.is_some());
        self.footer(coming, state.is_some(), canvas.width()).draw(&mut canvas);
    }

    fn draw_boards(&self, state: &MatchState, canvas: &mut Canvas<'_>, panel: Option<&Panel>) {
        let mut scene = state.scene(&self.preferences);
        if !self.is_shared() {
            return scene.draw(canvas, panel);
        }
        let falling = self.falling.sprites(state.number, &state.rules, state.table());
        if state.seat.is_none() {
            let first = falling.first().copied().flatten();
            scene.focus = scene.focus.map(|still| still.with_piece(first));
        }
        scene.draw_live(canvas, panel, &falling)
    }

    /// Over the boards, someone who is not playing sees the latest chat here, or the score.
    fn footer(&self, coming: Option<&MatchState>, has_boards: bool, columns: usize) -> Footer<'_> {
        let notice = self.notice.as_ref().map(|(text, _)| text.as_str());
        match &self.overlay {
            Some(Overlay::Chat(draft)) => return Footer::new(draft_hints(draft, columns)),
            Some(Overlay::Leaving(it)) => {
                return Footer { hints: self.leaving_hints(), notice: Some(it.question) };
            }
            _ => {}
        }
        let mut hints = self.hints(coming);
        let score = match (&self.stage, &self.room) {
            (Stage::Playing(_), Some(room)) if !self.is_in_play() => {
                running_score(room, self.lobby.as_deref(), &self.theme)
            }
            _ => None,
        };
        if let Some(news) = self.chat.preview(&self.theme).or(score)
            && has_boards
            && coming.is_none()
            && notice.is_none()
            && self.link != Link::Closed
        {
            let news = self.theme.shorten(&news, columns.saturating_sub(NEWS_MARGIN).max(8));
            hints.insert(0, Hint::new(news, ""));
        }
        Footer { hints, notice }
    }

    /// The empty boards of a series that is being counted in, and the seconds to go.
    fn upcoming(&self) -> Option<(MatchState, u64)> {
        match &self.stage {
            Stage::Playing(_) => return None,
            Stage::Over { .. } if self.is_between_matches() || self.member().is_none() => {
                return None;
            }
            _ => {}
        }
        let (seconds, room) = (self.countdown()?, self.room.as_ref()?);
        let names = room.members.iter().map(|member| member.name.as_str());
        let seat = names.clone().position(|name| name == self.name);
        let time = self.clock.read(self.now);
        Some((MatchState::new(0, room.rules.rules().ok()?, names, seat, time), seconds))
    }

    /// The keys that do something now, or will in the match that is `coming`.
    fn hints(&self, coming: Option<&MatchState>) -> Vec<Hint> {
        use Action::*;
        let bindings = &self.preferences.bindings;
        let hint = |actions, effect| Hint::of_actions(&self.theme, bindings, actions, effect);
        if self.link == Link::Closed {
            let review = if self.can_review() { hint(&[Review], "review") } else { None };
            let effect = if self.options.blind { "go on" } else { "leave" };
            return review.into_iter().chain([Hint::new("any key", effect)]).collect();
        }
        let is_over = matches!(self.stage, Stage::Over { .. }) && !self.is_in_lobby();
        let all: [(&[Action], _); 16] = [
            (&[Left, Right], "move"),
            (&[Clockwise, Anticlockwise], "rotate"),
            (&[Rotate180], "180"),
            (&[HardDrop], "drop"),
            (&[Hold], "hold"),
            (&[Restart], "restart"),
            (&[Pause], if self.clock.is_running() { "pause" } else { "resume" }),
            (&[SoftDrop], "soft drop"),
            (&[Ready], if is_over { "play again" } else { "ready" }),
            (&[Review], "review"),
            (&[Chat], "chat"),
            (&[RoomMenu], "room menu"),
            (&[Fill], "fill with bots"),
            (&[Begin], "begin now"),
            (&[Stats], "stats"),
            (&[Quit], "quit"),
        ];
        let is_coming = |action: Action| {
            action.control().zip(coming).is_some_and(|(it, state)| self.has_control(it, state))
        };
        all.into_iter()
            .filter(|(actions, _)| self.is_available(actions[0]) || is_coming(actions[0]))
            .filter(|(actions, _)| actions[0] != Restart || self.can_restart())
            .filter_map(|(actions, effect)| hint(actions, effect))
            .collect()
    }

    pub(super) fn keys(&self, actions: &[Action]) -> String {
        self.theme.keys(&self.preferences.bindings, actions)
    }

    /// Why the match stands still, if it does.
    fn interruption(&self) -> Option<Panel> {
        if self.link == Link::Reconnecting {
            return Some(Panel::new("Connection lost").line(Tone::Danger, "Trying again"));
        }
        let text = match self.is_available(Action::Pause) {
            true => format!("{} resumes", self.keys(&[Action::Pause])),
            false => "Please wait".to_owned(),
        };
        (!self.clock.is_running()).then(|| Panel::new("Paused").line(Tone::Plain, text))
    }
}
