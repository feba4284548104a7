//! Playing on from a position of a replay, with undo and hints.

use std::sync::Arc;
use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use stackbout_engine::{Name, Placement, Tally, View};
use stackbout_input::{AutoRepeat, LocalPlayer};
use stackbout_protocol::{Seat, Table, Turn};
use stackbout_review::{Judge, Practice};

use crate::draw::{Canvas, Focus, Footer, Hint, Scene, Theme, clear_name};
use crate::keyboard::{KeyInput, Keyboard};
use crate::keys::Action;
use crate::preferences::Preferences;
use crate::screen::{Screen, typed};
use crate::session::Session;

/// Each works unless the person has given it to an action.
const UNDO_KEYS: [KeyCode; 2] = [KeyCode::Char('u'), KeyCode::Backspace];
const HINT_KEYS: [KeyCode; 2] = [KeyCode::Char('h'), KeyCode::Char('?')];

struct PracticeScreen {
    practice: Practice,
    judge: Judge,
    preferences: Preferences,
    theme: Theme,
    keyboard: Keyboard,
    repeat: AutoRepeat,
    /// The practice game as it stands, and its falling piece unless it is lost.
    table: Arc<Table>,
    player: Option<LocalPlayer>,
    hint: Option<Placement>,
    /// The name of what the last placement cleared.
    clear: Option<String>,
    began: Instant,
    now: Duration,
    closed: bool,
}

impl PracticeScreen {
    fn new(
        practice: Practice,
        preferences: &Preferences,
        theme: Theme,
        now: Instant,
    ) -> anyhow::Result<Self> {
        let mut screen = Self {
            judge: Judge::for_rules(practice.rules())?,
            preferences: preferences.clone(),
            theme,
            keyboard: Keyboard::new(preferences),
            repeat: AutoRepeat::new(preferences.handling),
            table: table(&practice),
            practice,
            player: None,
            hint: None,
            clear: None,
            began: now,
            now: Duration::ZERO,
            closed: false,
        };
        screen.next_piece();
        Ok(screen)
    }

    /// Follows a change of the practice game.
    fn next_piece(&mut self) {
        (self.table, self.hint, self.clear) = (table(&self.practice), None, None);
        let turn = Turn::new(0, 0, 0, None, Arc::clone(&self.table));
        self.player = match self.practice.is_lost() {
            true => None,
            false => LocalPlayer::new(*self.practice.rules(), &turn, self.now),
        };
    }

    fn act(&mut self, action: Action) {
        match (action, action.control(), &mut self.player) {
            (Action::Quit, ..) => self.closed = true,
            (Action::Restart, ..) => {
                self.practice.restart();
                self.next_piece();
            }
            (_, Some(control), Some(player)) if control.exists_under(self.practice.rules()) => {
                player.handle_control(control, &self.repeat);
            }
            _ => {}
        }
    }

    /// Plays the placement that the person has made, if there is one.
    fn take_placement(&mut self) {
        let Some(player) = &mut self.player else { return };
        let Some(place) = player.take_places().into_iter().next() else { return };
        let rules = *self.practice.rules();
        let clear = player.take_clear().map(|(clear, piece)| clear_name(&rules, clear, piece));
        let judged = View::solo(&rules, self.practice.game()).and_then(|it| place.judge(&it).ok());
        let is_played = judged.is_some_and(|placement| self.practice.place(placement).is_ok());
        self.next_piece();
        self.clear = clear.filter(|name| is_played && !name.is_empty());
    }

    fn caption(&self) -> String {
        let has_swapped = self.player.as_ref().is_some_and(LocalPlayer::has_swapped);
        match (self.hint, &self.clear) {
            _ if self.practice.is_lost() => "topped out".to_owned(),
            (Some(hint), _) if hint.hold() && !has_swapped => "hint: hold first".to_owned(),
            (Some(hint), _) if !hint.hold() && has_swapped => "hint: without hold".to_owned(),
            (Some(_), _) => "hint: the shaded piece".to_owned(),
            (None, Some(clear)) => clear.clone(),
            (None, None) => "practice".to_owned(),
        }
    }

    fn hints(&self) -> Vec<Hint> {
        use Action::*;
        let bindings = &self.preferences.bindings;
        let free = |keys: [KeyCode; 2], effect| {
            let key = keys.into_iter().find(|key| bindings.action((*key).into()).is_none())?;
            Some(Hint::new(self.theme.key(key.into()), effect))
        };
        let bound = |actions: &[Action], effect| {
            let keys = actions.iter().filter_map(|action| bindings.keys(*action).first());
            let keys: Vec<_> = keys.map(|key| self.theme.key(*key)).collect();
            (!keys.is_empty()).then(|| Hint::new(keys.join("/"), effect))
        };
        let hints = [
            free(UNDO_KEYS, "undo"),
            free(HINT_KEYS, "hint"),
            bound(&[Restart], "restart"),
            bound(&[Left, Right], "move"),
            bound(&[Clockwise, Anticlockwise], "rotate"),
            bound(&[HardDrop], "drop"),
            if self.practice.rules().hold { bound(&[Hold], "hold") } else { None },
            bound(&[Quit], "back"),
        ];
        hints.into_iter().flatten().collect()
    }
}

fn table(practice: &Practice) -> Arc<Table> {
    let seat = Seat::new(Name::lossy("practice"), practice.picture().clone());
    Arc::new(Table::from_iter([(seat, practice.game().clone())]))
}

impl Screen for PracticeScreen {
    fn handle_event(&mut self, event: &Event, now: Instant) {
        self.advance(now);
        if *event == Event::FocusLost {
            self.keyboard.lose_focus();
            self.repeat.release_all();
        }
        match (event.as_key_event().and_then(|key| self.keyboard.read(key)), typed(event)) {
            (Some(KeyInput::Release(control)), _) => self.repeat.release(control),
            (Some(KeyInput::Press(action)), _) => {
                if let Some(control) = action.control() {
                    self.repeat.press(control, self.now);
                }
                self.act(action);
            }
            (Some(KeyInput::Tap(action)), _) => self.act(action),
            (_, Some(key)) if UNDO_KEYS.contains(&key) => {
                self.practice.undo();
                self.next_piece();
            }
            (_, Some(key)) if HINT_KEYS.contains(&key) && !self.practice.is_lost() => {
                self.hint =
                    if self.hint.is_none() { self.judge.best(self.practice.game()) } else { None };
            }
            _ => {}
        }
        self.take_placement();
    }

    fn advance(&mut self, now: Instant) -> Option<Instant> {
        self.now = self.now.max(now.saturating_duration_since(self.began));
        self.player.as_mut()?.advance(&mut self.repeat, self.now);
        self.take_placement();
        self.began.checked_add(self.player.as_ref()?.next_change(&self.repeat)?)
    }

    fn draw(&self, buffer: &mut Buffer) {
        let (mut canvas, game) = (Canvas::new(buffer, &self.theme), self.practice.game());
        let focus = Focus::on(&self.table, 0, Duration::ZERO).map(|mut focus| {
            focus.caption = Some(self.caption());
            let Tally { pieces, lines, attack, .. } = game.tally;
            let stats = [("move", pieces.saturating_add(1)), ("lines", lines), ("attack", attack)];
            focus.own_stats = Some(stats.map(|(label, value)| (label, value.to_string())).into());
            if let Some(player) = &self.player {
                let landing = player.falling().map(|it| it.landing(&game.board));
                (focus.hold, focus.next) = player.hold_and_next();
                focus.hold_used = player.has_swapped();
                focus.falling = player.falling().map(Into::into);
                focus.ghost =
                    self.hint.or(landing.filter(|_| self.preferences.ghost)).map(Into::into);
            }
            focus
        });
        let (rules, table) = (self.practice.rules(), &self.table);
        Scene { rules, table, focus, rates: Vec::new(), awaited: Vec::new() }
            .draw(&mut canvas, None);
        Footer::new(self.hints()).draw(&mut canvas);
    }

    fn is_steering(&self) -> bool {
        self.player.is_some()
    }

    fn is_over(&self) -> bool {
        self.closed
    }
}

impl Session {
    /// Lets the person play until they go back. Nothing is recorded.
    pub(crate) async fn practise(&mut self, practice: Practice) -> anyhow::Result<()> {
        let mut screen =
            PracticeScreen::new(practice, &self.preferences, self.theme, Instant::now())?;
        self.show(&mut screen).await
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Game, Picture, Piece};

    use super::*;
    use crate::testing::{drawn, ms, preferences, rules};

    #[test]
    fn a_piece_waits_a_hint_shows_the_quad_and_undo_takes_it_back() {
        let (rules, now) = (rules(&[("preset", "league")]), Instant::now());
        let rows = ["#####.####", "#####.####", "#####.####", "#####.####", "#.########"];
        let game = Game::on(Board::from_rows(rules.size, &rows).unwrap(), [Piece::I; 6]);
        let practice = Practice::new(rules, &game, &Picture::of(&game.board), &[]).unwrap();
        let preferences = preferences(&[("ascii", "true"), ("colours", "none")]);
        let theme = Theme::new(&preferences, |_| None);
        let mut screen = PracticeScreen::new(practice, &preferences, theme, now).unwrap();
        let later = now + ms(600_000);
        assert_eq!((screen.advance(later), screen.practice.placed()), (None, 0));

        let mut press = |keys: &str| {
            for key in keys.chars() {
                screen.handle_event(&Event::Key(KeyCode::Char(key).into()), later);
            }
            drawn(80, 24, |buffer| screen.draw(buffer))
        };
        let start = press("");
        assert_eq!(press("h").matches("##########::########").count(), 4);
        assert!(press("x ").contains("QUAD"));
        assert_eq!(press("u"), start);
        assert!(press(&" ".repeat(30)).contains("topped out"));
        assert_eq!(press("r"), start);
    }
}
