//! The room between matches: who is there, what is waited for, and the chat.

use std::sync::Arc;

use stackbout_engine::{Name, Pace, SeatCount};
use stackbout_protocol::{Lobby, Member, RATED_ROOM_PREFIX, RoomInfo};
use stackbout_record::count;

use super::{Link, RoomScreen, Stage};
use crate::draw::{Panel, Tone, pad};
use crate::keys::Action;
use crate::scores::first_to;

const NAME_WIDTH: usize = 20;
/// The columns of text in a shared room's lobby, where the window has them.
const WIDTH: usize = 72;
/// The frame, the blank rows inside it, and the footer.
const TRIM_ROWS: usize = 5;
const MOST_CHAT_ROWS: usize = 8;

type Line = (Tone, String);

impl RoomScreen {
    /// Whether others can come into the room.
    pub(super) fn is_shared(&self) -> bool {
        !self.options.ready_at_once
    }

    pub(super) fn is_rated(&self) -> bool {
        // On a server without a ladder anyone can open a room of such a name.
        let has_host = self.lobby.as_ref().is_some_and(|lobby| lobby.host.is_some());
        !has_host && self.room.as_ref().is_some_and(|room| room.name.starts_with(RATED_ROOM_PREFIX))
    }

    pub(super) fn is_host(&self) -> bool {
        let is_named = self.lobby.as_ref().is_some_and(|it| it.host.as_ref() == Some(&self.name));
        is_named || self.member().is_some_and(|me| me.host)
    }

    /// Whether anyone else is there, apart from the server's bots.
    pub(super) fn has_company(&self) -> bool {
        self.room.as_ref().is_some_and(|room| {
            room.members.iter().filter(|it| !it.house).count() + room.watchers as usize > 1
        })
    }

    /// Whether anyone could see the person's piece move.
    pub(super) fn has_audience(&self) -> bool {
        self.is_shared() && self.lobby.is_some() && self.has_company()
    }

    /// Whether the person has a game that is still going.
    pub(super) fn is_in_play(&self) -> bool {
        matches!(&self.stage, Stage::Playing(state) if state.own_game().is_some_and(|it| it.is_in()))
    }

    /// Whether the result on the screen is followed by another match of the same series.
    pub(super) fn is_between_matches(&self) -> bool {
        let goes_on = matches!(&self.stage, Stage::Over { outcome, .. } if !outcome.series_over);
        goes_on && !self.is_series_broken
    }

    /// Whether the lobby is drawn, in place of the last result if there is one.
    pub(super) fn is_in_lobby(&self) -> bool {
        match self.stage {
            Stage::Lobby => true,
            Stage::Playing(_) => false,
            Stage::Over { .. } => self.shows_lobby && self.link != Link::Closed,
        }
    }

    pub(super) fn handle_room(&mut self, room: Arc<RoomInfo>) {
        if let Some(old) = self.room.replace(Arc::clone(&room)) {
            // Nobody should say that they are ready without seeing for what.
            self.shows_lobby |= (&old.rules, &old.settings) != (&room.rules, &room.settings);
        }
    }

    pub(super) fn handle_lobby(&mut self, lobby: Arc<Lobby>) {
        if self.is_between_matches() && !lobby.in_series {
            self.break_series();
        }
        self.lobby = Some(lobby);
    }

    /// The series has ended without a result to say so.
    pub(super) fn break_series(&mut self) {
        self.is_series_broken = true;
        self.shows_lobby = self.is_shared();
    }

    pub(super) fn lobby_panel(&self, (columns, rows): (usize, usize)) -> Panel {
        let Some(room) = &self.room else {
            return Panel::new("stackbout").line(Tone::Plain, "Entering the room");
        };
        let width = columns.saturating_sub(4).clamp(20, WIDTH);
        let gap = || (Tone::Plain, String::new());
        let mut lines = self.rules_lines(room, width);
        lines.push(gap());
        lines.extend(self.seats(room));
        lines.extend(self.spectators(room, width));
        lines.push(gap());
        lines.push((Tone::Accent, self.next_step(room)));
        let note = self.options.note.iter().flat_map(|note| note.lines());
        lines.extend(note.map(|line| (Tone::Faint, line.to_owned())));
        if self.is_shared() && self.lobby.is_some() {
            // The panel leaves its blank rows out before anything else, which gives the chat room.
            let filled = lines.iter().filter(|line| !line.1.is_empty()).count();
            let with_gaps = rows.saturating_sub(lines.len() + TRIM_ROWS);
            let without = rows.saturating_sub(filled + TRIM_ROWS - 2);
            lines.extend(self.chat_rows(width, if with_gaps > 4 { with_gaps } else { without }));
        }
        let lock = if room.locked { " (password)" } else { "" };
        let panel = Panel::new(format!("Room {}{lock}", Name::lossy(&room.name)));
        lines.into_iter().fold(panel, |panel, (tone, text)| panel.line(tone, text))
    }

    /// The rules, and the length of a series.
    fn rules_lines(&self, room: &RoomInfo, width: usize) -> Vec<Line> {
        let Some(rules) = room.rules.rules().ok().filter(|_| !self.options.blind) else {
            return Vec::new();
        };
        // The pace is said in words instead.
        let mut rest = rules;
        rest.pace = rules.preset.rules().pace;
        let series = first_to(room).map(|wins| format!("; first to {wins} wins"));
        let first = format!("Rules: {rest}{}", series.unwrap_or_default());
        let pace = match rules.pace {
            Pace::Free => "Free pace: everyone plays at their own speed",
            _ => "Turn-based: everyone places one piece, then waits for the rest",
        };
        let mut lines = vec![(Tone::Faint, self.theme.shorten(&first, width))];
        lines.extend((room.seats > 1).then(|| (Tone::Faint, pace.to_owned())));
        lines
    }

    fn seats(&self, room: &RoomInfo) -> Vec<Line> {
        let scores = self.lobby.as_ref().map_or(&[][..], |lobby| &lobby.scores);
        let wins = |name: &str| match scores.iter().find(|score| score.name == name) {
            Some(score) => format!("won {} of {}", score.wins, score.matches),
            None => String::new(),
        };
        let wins_width = room.members.iter().map(|it| wins(&it.name).len()).max().unwrap_or(0);
        let row = |seat: usize| {
            let (tone, name, state, wins) = match room.members.get(seat) {
                Some(member) => {
                    let tone = if member.ready { Tone::Good } else { Tone::Plain };
                    (tone, self.listed(&member.name), describe(member), wins(&member.name))
                }
                None => (Tone::Faint, self.listed("-"), "empty".to_owned(), String::new()),
            };
            (tone, format!("{name}  {state:<15}  {wins:<wins_width$}"))
        };
        // The server's bots may sit on beside newcomers until their series is over.
        (0..(room.seats as usize).max(room.members.len()).min(SeatCount::MAX)).map(row).collect()
    }

    fn spectators(&self, room: &RoomInfo, width: usize) -> Option<Line> {
        let Some(lobby) = self.lobby.as_ref().filter(|lobby| !lobby.spectators.is_empty()) else {
            return (room.watchers > 0).then(|| (Tone::Faint, count(room.watchers, "spectator")));
        };
        let show = |name: &String| {
            let wins = lobby.scores.iter().find(|score| score.name == *name && score.wins > 0);
            let notes = [
                (*name == self.name).then(|| "you".to_owned()),
                (lobby.host.as_ref() == Some(name)).then(|| "host".to_owned()),
                wins.map(|score| format!("won {}", score.wins)),
            ];
            let notes: Vec<_> = notes.into_iter().flatten().collect();
            match notes.is_empty() {
                true => Name::lossy(name).to_string(),
                false => format!("{} ({})", Name::lossy(name), notes.join(", ")),
            }
        };
        let names: Vec<_> = lobby.spectators.iter().map(show).collect();
        let line = format!("Spectating: {}", names.join(", "));
        Some((Tone::Faint, self.theme.shorten(&line, width)))
    }

    /// A rule and the latest chat, in no more than `room` rows.
    fn chat_rows(&self, width: usize, room: usize) -> Vec<Line> {
        let count = room.saturating_sub(1).min(MOST_CHAT_ROWS);
        if count == 0 {
            return Vec::new();
        }
        let mut rows = self.chat.rows(width, count, &self.theme);
        if rows.is_empty() && self.is_available(Action::Chat) {
            let key = self.keys(&[Action::Chat]);
            rows.extend((!key.is_empty()).then(|| (Tone::Faint, format!("Press {key} to chat"))));
        }
        rows.resize(count, (Tone::Plain, String::new()));
        let rule = (Tone::Faint, self.theme.either("─", "-").repeat(width));
        [rule].into_iter().chain(rows).map(|(tone, row)| (tone, pad(&row, width))).collect()
    }

    /// A name in a column, with a mark if it is the person's own.
    fn listed(&self, name: &str) -> String {
        let mark = if name == self.name { '>' } else { ' ' };
        let name = self.theme.shorten(Name::lossy(name).as_str(), NAME_WIDTH);
        format!("{mark} {}", pad(&name, NAME_WIDTH))
    }

    /// What the next match is waiting for.
    pub(super) fn next_step(&self, room: &RoomInfo) -> String {
        let empty = (room.seats as usize).saturating_sub(room.members.len());
        let has_begun = self.lobby.as_ref().is_some_and(|lobby| lobby.begun);
        let missing = format!("Waiting for {}", count(empty, "more player"));
        let awaited = room.members.iter().find(|member| !member.ready || member.away);
        match (self.link, self.countdown(), awaited) {
            (Link::Closed, ..) if self.options.blind => "Press a key to go on".to_owned(),
            (Link::Closed, ..) => {
                self.theme.shorten(&format!("Closed: {}", self.why_closed), WIDTH)
            }
            (Link::Reconnecting, ..) => "Connection lost; trying again".to_owned(),
            (_, Some(seconds), _) => format!("Next match in {seconds}"),
            _ if self.is_available(Action::Ready) => {
                let wish = if self.is_in_lobby() { "when you are ready" } else { "to play again" };
                format!("Press {} {wish}", self.keys(&[Action::Ready]))
            }
            _ if empty > 0 && self.member().is_none() && self.is_available(Action::RoomMenu) => {
                format!("A seat is free; press {} to take it", self.keys(&[Action::RoomMenu]))
            }
            _ if empty > 0 && !has_begun && self.is_available(Action::Begin) => {
                format!("{missing}; {} begins without them", self.keys(&[Action::Begin]))
            }
            _ if empty > 0 && !has_begun => missing,
            (.., Some(member)) => {
                let what = if member.away { "reconnect" } else { "be ready" };
                format!("Waiting for {} to {what}", Name::lossy(&member.name))
            }
            _ => "Waiting for the next match".to_owned(),
        }
    }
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
