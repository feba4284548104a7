//! A server's room: the lobby, its matches and their results. It takes keys, messages
//! and the time, and gives requests and a picture.

mod chat;
mod leaving;
mod lobby;
mod overlay;
mod result;
mod room_menu;
mod view;

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::Event;
use ratatui::layout::Size;
use stackbout_client::{ClientError, Incoming, MatchTracker, RoomEvent};
use stackbout_input::{AutoRepeat, Control};
use stackbout_protocol::{Code, Lobby, Member, Outcome, Refusal, Reply, Request, RoomInfo};

use self::chat::ChatLog;
use self::overlay::Overlay;
use crate::bests::{Achieved, Challenge, Run};
use crate::draw::Theme;
use crate::falling_pieces::{FallingPieces, PieceReporter};
use crate::keyboard::{KeyInput, Keyboard};
use crate::keys::Action;
use crate::match_state::MatchState;
use crate::preferences::{Aids, Preferences};
use crate::stopwatch::Stopwatch;

/// For how long the server's complaint is shown.
const NOTICE: Duration = Duration::from_secs(4);
/// For this long after a result, a key for the piece was still meant for the match.
const LATE_KEYS: Duration = Duration::from_secs(1);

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
    pub(crate) challenge: Option<Challenge>,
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
    repeat: AutoRepeat,
    clock: Stopwatch,
    window: Option<Size>,
    link: Link,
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
            repeat: AutoRepeat::new(preferences.handling),
            clock: Stopwatch::start(now),
            window: None,
            link: Link::Up,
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
        let is_taken = self.overlay_takes(event);
        match *event {
            _ if is_taken => {}
            Event::Key(key) if let Some(input) = self.keyboard.read(key) => self.key(input),
            Event::FocusLost => {
                self.keyboard.lose_focus();
                self.repeat.release_all();
            }
            Event::Resize(width, height) => {
                self.window = Some(Size { width, height });
                self.pause_if_unseen();
            }
            _ => {}
        }
        self.advance(now);
    }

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
                (self.link, self.starts_at) = (Link::Closed, None);
            }
            Err(error) => self.end = Some(Err(error)),
        }
        self.advance(now);
    }

    pub(crate) fn advance(&mut self, now: Instant) {
        self.now = self.now.max(now);
        self.notice.take_if(|(_, until)| *until <= self.now);
        let paused = self.pause_asked || self.room.as_ref().is_some_and(|room| room.paused);
        self.clock.set_running(!paused, self.now);
        if let Stage::Playing(state) = &mut self.stage {
            state.advance(&mut self.repeat, self.clock.read(self.now));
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
                state.next_change(&self.repeat).and_then(|it| self.clock.when(it))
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

    fn key(&mut self, input: KeyInput) {
        let action = match input {
            KeyInput::Release(control) => return self.repeat.release(control),
            KeyInput::Press(action) | KeyInput::Tap(action) => Some(action),
            KeyInput::Unbound => None,
        };
        let control = action.and_then(Action::control);
        if let (KeyInput::Press(_), Some(control)) = (input, control) {
            self.repeat.press(control, self.clock.read(self.now));
        }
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
    fn is_available(&self, action: Action) -> bool {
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
            Action::Chat | Action::RoomMenu => {
                let is_offered = |lobby: &Arc<Lobby>| lobby.chat || action == Action::RoomMenu;
                let is_free = self.link == Link::Up && !self.is_in_play();
                // A rated match's room closes with its result.
                let is_gone =
                    matches!(&self.stage, Stage::Over { outcome, .. } if outcome.rated.is_some());
                self.is_shared() && is_free && !is_gone && self.lobby.iter().any(is_offered)
            }
            _ => playing.is_some_and(|state| {
                let exists = action.control().is_some_and(|it| self.has_control(it, state));
                exists && state.local.is_some() && self.clock.is_running()
            }),
        }
    }

    fn has_control(&self, control: Control, state: &MatchState) -> bool {
        control.exists_under(&state.rules)
            && (control != Control::HardDrop || self.options.aids.has_hard_drop())
    }

    /// Where a rematch can be asked for, the restart key does that, so that wins go on adding up.
    fn can_restart(&self) -> bool {
        let is_rematch = self.is_available(Action::Ready) && self.options.challenge.is_none();
        self.options.restartable && !is_rematch
    }

    fn end_with(&mut self, restart: Restart) {
        (self.restart, self.end) = (Some(restart), Some(Ok(())));
    }

    fn act(&mut self, action: Action) {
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
                    player.handle_control(control, &self.repeat);
                }
            }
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
                state.handle_turn(&turn, &mut self.repeat, time)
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

    /// The person's place in the room, unless they only watch.
    fn member(&self) -> Option<&Member> {
        self.room.as_ref()?.members.iter().find(|member| member.name == self.name)
    }

    /// The game to beat, from before this room.
    fn best(&self) -> Option<&Run> {
        self.options.challenge.as_ref()?.best.as_ref()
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
