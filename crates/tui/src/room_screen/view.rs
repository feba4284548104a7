//! What a room looks like at each of its stages.

use ratatui::buffer::Buffer;
use stackbout_engine::{Name, SeatCount};
use stackbout_protocol::{Member, RoomInfo};
use stackbout_record::count;

use super::{Link, RoomScreen, Stage};
use crate::draw::{Canvas, Footer, Hint, Panel, Tone, pad};
use crate::keys::Action;
use crate::match_state::MatchState;

const NAME_WIDTH: usize = 16;

impl RoomScreen {
    pub(crate) fn draw(&self, buffer: &mut Buffer) {
        let mut canvas = Canvas::new(buffer, &self.theme);
        let upcoming = self.upcoming();
        let (state, panel) = match (&self.stage, &upcoming) {
            (_, Some((state, seconds))) => (Some(state), Some(Panel::countdown(*seconds))),
            (Stage::Lobby, _) => (None, Some(self.lobby())),
            (Stage::Playing(state), _) => (Some(state), self.interruption()),
            (Stage::Over { state, outcome, .. }, _) => {
                (Some(state), Some(self.result_panel(state, outcome)))
            }
        };
        match state {
            Some(state) => state.scene(&self.preferences).draw(&mut canvas, panel.as_ref()),
            None => panel.is_some_and(|panel| panel.draw_alone(&mut canvas)),
        };
        let coming = upcoming.as_ref().map(|(state, _)| state).filter(|state| state.seat.is_some());
        let notice = self.notice.as_ref().map(|(text, _)| text.as_str());
        Footer { hints: self.hints(coming), notice }.draw(&mut canvas);
    }

    /// The empty boards of a series that is being counted in, and the seconds to go.
    fn upcoming(&self) -> Option<(MatchState, u64)> {
        match &self.stage {
            Stage::Playing(_) => return None,
            Stage::Over { outcome, .. } if !outcome.series_over || self.member().is_none() => {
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
        if self.link == Link::Closed {
            return vec![Hint::new("any key", "leave")];
        }
        let is_over = matches!(self.stage, Stage::Over { .. });
        let all: [(&[Action], _); 13] = [
            (&[Left, Right], "move"),
            (&[Clockwise, Anticlockwise], "rotate"),
            (&[Rotate180], "180"),
            (&[HardDrop], "drop"),
            (&[Hold], "hold"),
            (&[Restart], "restart"),
            (&[Pause], if self.clock.is_running() { "pause" } else { "resume" }),
            (&[SoftDrop], "soft drop"),
            (&[Ready], if is_over { "play again" } else { "ready" }),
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
            .map(|(actions, effect)| Hint { keys: self.keys(actions), effect })
            .filter(|hint| !hint.keys.is_empty())
            .collect()
    }

    /// The first key of each action.
    pub(super) fn keys(&self, actions: &[Action]) -> String {
        let keys = actions.iter().filter_map(|it| self.preferences.bindings.keys(*it).first());
        keys.map(|key| self.theme.key(*key)).collect::<Vec<_>>().join("/")
    }

    fn lobby(&self) -> Panel {
        let Some(room) = &self.room else {
            return Panel::new("stackbout").line(Tone::Plain, "Entering the room");
        };
        let mut panel = Panel::new(format!("Room {}", Name::lossy(&room.name)));
        if let (Ok(rules), false) = (room.rules.rules(), self.options.blind) {
            panel = panel.line(Tone::Faint, rules.to_string());
        }
        panel = series(room).into_iter().fold(panel, |it, text| it.line(Tone::Faint, text)).gap();
        for seat in 0..(room.seats as usize).min(SeatCount::MAX) {
            let (tone, name, state) = match room.members.get(seat) {
                Some(member) => {
                    let tone = if member.ready { Tone::Good } else { Tone::Plain };
                    (tone, self.listed(&member.name), describe(member))
                }
                None => (Tone::Faint, self.listed("-"), "empty".to_owned()),
            };
            panel = panel.line(tone, format!("{name}  {state:<16}"));
        }
        panel = panel.gap().line(Tone::Accent, self.next_step(room));
        self.options.note.iter().fold(panel, |panel, note| panel.line(Tone::Faint, note))
    }

    /// A name in a column, with a mark if it is the person's own.
    pub(super) fn listed(&self, name: &str) -> String {
        let mark = if name == self.name { '>' } else { ' ' };
        let name = self.theme.shorten(Name::lossy(name).as_str(), NAME_WIDTH);
        format!("{mark} {}", pad(&name, NAME_WIDTH))
    }

    /// What the next match is waiting for.
    pub(super) fn next_step(&self, room: &RoomInfo) -> String {
        let missing = (room.seats as usize).saturating_sub(room.members.len());
        let unready = room.members.iter().find(|member| !member.ready);
        match (self.link, self.countdown(), unready) {
            (Link::Closed, ..) if self.options.blind => "Press a key to go on".to_owned(),
            (Link::Closed, ..) => "The server has closed".to_owned(),
            (Link::Reconnecting, ..) => "Connection lost; trying again".to_owned(),
            (_, Some(seconds), _) => format!("Next match in {seconds}"),
            _ if self.is_available(Action::Ready) => {
                let is_first = matches!(self.stage, Stage::Lobby);
                let wish = if is_first { "when you are ready" } else { "to play again" };
                format!("Press {} {wish}", self.keys(&[Action::Ready]))
            }
            _ if missing > 0 => format!("Waiting for {}", count(missing, "more player")),
            (.., Some(member)) => format!("Waiting for {}", Name::lossy(&member.name)),
            _ => "Waiting for the next match".to_owned(),
        }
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

/// The length of the room's series, if it is more than one match.
pub(super) fn series(room: &RoomInfo) -> Option<String> {
    let wins: u32 = room.settings.get("first_to")?.parse().ok()?;
    (wins > 1).then(|| format!("first to {wins} wins"))
}

fn describe(member: &Member) -> String {
    let state = match member {
        Member { away: true, .. } => "away",
        Member { ready: true, .. } => "ready",
        _ => "not ready",
    };
    match member {
        Member { person: false, .. } => format!("{state}, bot"),
        Member { host: true, .. } => format!("{state}, host"),
        _ => state.to_owned(),
    }
}
