//! A server's room: the lobby, its matches and their results. It takes keys, messages
//! and the time, and gives requests and a picture.

mod actions;
mod chat;
mod leaving;
mod lobby;
mod overlay;
mod replies;
mod result;
mod room_menu;
mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::layout::Size;
use stackbout_client::{ClientError, MatchTracker};
use stackbout_protocol::{Lobby, Member, Outcome, Request, RoomInfo};

use self::chat::ChatLog;
use self::overlay::Overlay;
use crate::bests::{Achieved, BestToBeat, Run};
use crate::draw::Theme;
use crate::falling_pieces::{FallingPieces, PieceReporter};
use crate::keyboard::Keyboard;
use crate::keys::Action;
use crate::match_state::MatchState;
use crate::preferences::{Aids, Preferences};
use crate::stopwatch::Stopwatch;

/// How a room's screen behaves.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct PlayOptions {
    /// Whether the first match starts without a key press.
    pub(crate) ready_at_once: bool,
    /// Whether there is one match, whose rules stay hidden.
    pub(crate) blind: bool,
    /// A line for the lobby, such as how friends can join.
    pub(crate) note: Option<String>,
    /// Whether others' room ends when the person leaves.
    pub(crate) runs_server: bool,
    /// With which the person, as its host, locks the room on entering.
    pub(crate) password: Option<String>,
    /// Whether the room is the person's alone, so that one key may start it again.
    pub(crate) restartable: bool,
    /// Whether that key led here, so that the old boards can stay until the new ones come.
    pub(crate) is_restart: bool,
    pub(crate) aids: Aids,
    pub(crate) to_beat: Option<BestToBeat>,
}

/// When the person wants a fresh room to begin.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Restart {
    AtOnce,
    AfterCountdown,
}

/// What came of playing in a room.
#[derive(Debug, Default)]
pub struct Summary {
    /// The matches that were played or watched to their end, in order.
    pub outcomes: Vec<Outcome>,
    pub recorded: bool,
    /// For which the screen had no room.
    pub warnings: Vec<String>,
    /// What ended it early, or went wrong after it.
    pub error: Option<anyhow::Error>,
    pub(crate) restart: Option<Restart>,
}

#[derive(Debug)]
enum Stage {
    Lobby,
    Playing(MatchState),
    Over { state: MatchState, outcome: Outcome, at: Instant },
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Link {
    Up,
    Reconnecting,
    /// The server has shut down after a result.
    Closed,
}

#[derive(Debug)]
pub(crate) struct RoomScreen {
    pub(crate) options: PlayOptions,
    preferences: Preferences,
    theme: Theme,
    name: String,
    keyboard: Keyboard,
    clock: Stopwatch,
    window: Option<Size>,
    link: Link,
    /// In the server's words.
    why_closed: String,
    room: Option<Arc<RoomInfo>>,
    /// A server of the first release sends none.
    lobby: Option<Arc<Lobby>>,
    /// Whether the lobby has taken the place of the last result.
    shows_lobby: bool,
    /// Whether the series of the last result has since ended undecided.
    is_series_broken: bool,
    chat: ChatLog,
    overlay: Option<Overlay>,
    falling: FallingPieces,
    reporter: PieceReporter,
    starts_at: Option<Instant>,
    /// The piece stops before the server confirms a pause, so that it cannot lock in between.
    pause_asked: bool,
    /// Whether the person has asked for a review of the last match, which is shown elsewhere.
    pub(crate) review_asked: bool,
    tracker: MatchTracker,
    stage: Stage,
    /// A message, and when it goes away.
    notice: Option<(String, Instant)>,
    /// The last game as it was recorded, if it counts for a best.
    run: Option<Run>,
    /// The one match whose result says which terminals report key releases.
    tip_after: Option<u64>,
    bell: bool,
    restart: Option<Restart>,
    outcomes: Vec<Outcome>,
    outbox: Vec<Request>,
    end: Option<Result<(), ClientError>>,
    now: Instant,
}

impl RoomScreen {
    pub(crate) fn new(name: &str, preferences: &Preferences, theme: Theme, now: Instant) -> Self {
        Self {
            options: PlayOptions::default(),
            preferences: preferences.clone(),
            theme,
            name: name.to_owned(),
            keyboard: Keyboard::new(preferences),
            clock: Stopwatch::start(now),
            window: None,
            link: Link::Up,
            why_closed: String::new(),
            room: None,
            lobby: None,
            shows_lobby: false,
            is_series_broken: false,
            chat: ChatLog::default(),
            overlay: None,
            falling: FallingPieces::default(),
            reporter: PieceReporter::default(),
            starts_at: None,
            pause_asked: false,
            review_asked: false,
            tracker: MatchTracker::default(),
            stage: Stage::Lobby,
            notice: None,
            run: None,
            tip_after: None,
            bell: false,
            restart: None,
            outcomes: Vec::new(),
            outbox: Vec::new(),
            end: None,
            now,
        }
    }

    pub(crate) fn handle_event(&mut self, event: &Event, now: Instant) {
        self.advance(now);
        if let Event::Resize(width, height) = *event {
            self.window = Some(Size { width, height });
            self.pause_if_unseen();
        } else if !self.overlay_takes(event)
            && let Some(pressed) = self.keyboard.handle_event(event, self.clock.read(self.now))
        {
            self.handle_key(pressed);
        }
        self.advance(now);
    }

    pub(crate) fn advance(&mut self, now: Instant) {
        self.now = self.now.max(now);
        self.notice.take_if(|(_, until)| *until <= self.now);
        let paused = self.pause_asked || self.room.as_ref().is_some_and(|room| room.paused);
        self.clock.set_running(!paused, self.now);
        if let Stage::Playing(state) = &mut self.stage {
            state.advance(&mut self.keyboard.repeat, self.clock.read(self.now));
            self.bell |= std::mem::take(&mut state.is_attacked);
            let places = state.local.iter_mut().flat_map(|player| player.take_places());
            self.outbox.extend(places.map(Request::from));
        }
        let player = match &self.stage {
            Stage::Playing(state) if self.has_audience() => state.local.as_ref(),
            _ => None,
        };
        self.outbox.extend(self.reporter.report(player, self.now));
        self.chat.advance(self.now, self.is_in_play());
        self.close_stale_overlay();
    }

    /// When [`RoomScreen::advance`] next has something to do.
    pub(crate) fn next_change(&self) -> Option<Instant> {
        let play = match &self.stage {
            Stage::Playing(state) => {
                state.next_change(&self.keyboard.repeat).and_then(|it| self.clock.when(it))
            }
            _ => None,
        };
        let count = self.starts_at.zip(self.countdown().filter(|seconds| *seconds > 1));
        let count =
            count.and_then(|(at, seconds)| at.checked_sub(Duration::from_secs(seconds - 1)));
        let notice = self.notice.as_ref().map(|(_, until)| *until);
        [play, count, notice, self.chat.preview_until, self.reporter.due]
            .into_iter()
            .flatten()
            .min()
    }

    pub(crate) fn take_requests(&mut self) -> Vec<Request> {
        std::mem::take(&mut self.outbox)
    }

    /// Whether the server may still say something.
    pub(crate) fn expects_news(&self) -> bool {
        self.link != Link::Closed && !self.is_over()
    }

    pub(crate) fn is_over(&self) -> bool {
        self.end.is_some()
    }

    pub(crate) fn finish(self) -> Summary {
        let error = self.end.and_then(Result::err).map(Into::into);
        Summary { outcomes: self.outcomes, error, restart: self.restart, ..Summary::default() }
    }

    /// Takes the finished game as the local server has recorded it.
    pub(crate) fn handle_run(&mut self, run: Run) {
        if let (Stage::Over { state, .. }, Achieved::Time(time)) = (&mut self.stage, run.achieved) {
            state.set_own_time(time);
            state.stats.splits = run.splits.clone();
        }
        self.run = Some(run);
    }

    pub(crate) fn is_at_result(&self) -> bool {
        matches!(self.stage, Stage::Over { .. }) && self.overlay.is_none()
    }

    /// After a match in which the person placed a piece, until the next is about to begin.
    pub(crate) fn can_review(&self) -> bool {
        let Stage::Over { state, .. } = &self.stage else { return false };
        let has_played = state.own_game().is_some_and(|game| game.tally.pieces > 0);
        has_played && self.starts_at.is_none() && !self.options.blind && !self.is_over()
    }

    pub(crate) fn take_bell(&mut self) -> bool {
        std::mem::take(&mut self.bell)
    }

    pub(crate) fn has_shown_release_tip(&self) -> bool {
        self.tip_after.is_some()
    }

    pub(crate) fn is_steering(&self) -> bool {
        self.is_available(Action::Left)
    }

    /// Whether a restarted game is about to begin.
    pub(crate) fn is_restarting(&self) -> bool {
        self.options.is_restart && matches!(self.stage, Stage::Lobby) && self.starts_at.is_none()
    }

    /// Pauses the match, if it runs and can be paused.
    pub(crate) fn pause(&mut self, now: Instant) {
        self.advance(now);
        if self.is_available(Action::Pause) && self.clock.is_running() {
            self.ask_pause(true);
        }
    }

    fn ask_pause(&mut self, paused: bool) {
        self.pause_asked = paused;
        self.outbox.push(Request::Pause { paused });
    }

    /// Nobody can play in a window that is too small for the boards.
    fn pause_if_unseen(&mut self) {
        let (Stage::Playing(state), Some(window)) = (&self.stage, self.window) else { return };
        if self.is_available(Action::Pause)
            && self.clock.is_running()
            && !state.scene(&self.preferences).fits(window, &self.theme)
        {
            self.ask_pause(true);
        }
    }

    /// The person's place in the room, unless they only watch.
    fn member(&self) -> Option<&Member> {
        self.room.as_ref()?.members.iter().find(|member| member.name == self.name)
    }

    /// The game to beat, from before this room.
    fn best(&self) -> Option<&Run> {
        self.options.to_beat.as_ref()?.best.as_ref()
    }

    fn is_pausable(&self) -> bool {
        self.room.as_ref().is_some_and(|room| room.settings.get("pausable") == Some("true"))
    }

    /// The seconds to the next match, counting down to 1.
    fn countdown(&self) -> Option<u64> {
        let left = self.starts_at?.saturating_duration_since(self.now);
        Some((left.as_secs() + u64::from(left.subsec_nanos() > 0)).max(1))
    }
}

#[cfg(test)]
mod tests;
