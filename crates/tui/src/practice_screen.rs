//! Playing on from a position of a replay, with undo and hints.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use stackbout_engine::Placement;
use stackbout_input::LocalPlayer;
use stackbout_review::{Judge, Practice};

use crate::draw::{Canvas, Footer, Hint, Theme};
use crate::keyboard::{Keyboard, Pressed};
use crate::keys::Action;
use crate::practice_board::PracticeBoard;
use crate::preferences::Preferences;
use crate::screen::{Screen, typed};
use crate::session::Session;

/// Each works unless the person has given it to an action.
const UNDO_KEYS: [KeyCode; 2] = [KeyCode::Char('u'), KeyCode::Backspace];
const HINT_KEYS: [KeyCode; 2] = [KeyCode::Char('h'), KeyCode::Char('?')];

struct PracticeScreen {
    board: PracticeBoard,
    judge: Judge,
    preferences: Preferences,
    theme: Theme,
    keyboard: Keyboard,
    /// The judge's move, and how many pieces had been placed when it was asked for.
    hint: Option<(Placement, u64)>,
    /// The same for the first position, where a review has named a move.
    reviewed: Option<(Placement, u64)>,
    began: Instant,
    closed: bool,
}

impl PracticeScreen {
    fn new(
        practice: Practice,
        preferences: Preferences,
        theme: Theme,
        now: Instant,
    ) -> anyhow::Result<Self> {
        Ok(Self {
            judge: Judge::for_rules(practice.rules())?,
            board: PracticeBoard::new(practice),
            keyboard: Keyboard::new(&preferences),
            preferences,
            theme,
            hint: None,
            reviewed: None,
            began: now,
            closed: false,
        })
    }

    fn time(&self, now: Instant) -> Duration {
        now.saturating_duration_since(self.began)
    }

    fn act(&mut self, action: Action) {
        match (action, action.control()) {
            (Action::Quit, _) => self.closed = true,
            (Action::Restart, _) => self.board.restart(),
            (_, Some(control)) => self.board.handle_control(control, &self.keyboard.repeat),
            _ => {}
        }
    }

    fn toggle_hint(&mut self) {
        let game = self.board.practice().game();
        if self.hint.take().is_none() && !self.board.practice().is_lost() {
            let pieces = game.tally.pieces;
            let reviewed = self.reviewed.filter(|(_, before)| *before == pieces);
            self.hint = reviewed.or_else(|| Some((self.judge.best(game)?, pieces)));
        }
    }

    /// What the floor says in place of the last clear.
    fn caption(&self) -> Option<&'static str> {
        if self.board.practice().is_lost() {
            return Some("topped out");
        }
        let has_swapped = self.board.player().is_some_and(LocalPlayer::has_swapped);
        Some(match (self.hint?.0.hold(), has_swapped) {
            (true, false) => "hint: hold first",
            (false, true) => "hint: without hold",
            _ => "hint: the shaded piece",
        })
    }

    fn hints(&self) -> Vec<Hint> {
        use Action::*;
        let bindings = &self.preferences.bindings;
        let free = |keys: [KeyCode; 2], effect| {
            let key = keys.into_iter().find(|key| bindings.action((*key).into()).is_none())?;
            Some(Hint::new(self.theme.key(key.into()), effect))
        };
        let bound = |actions, effect| Hint::of_actions(&self.theme, bindings, actions, effect);
        let hints = [
            free(UNDO_KEYS, "undo"),
            free(HINT_KEYS, "hint"),
            bound(&[Restart], "restart"),
            bound(&[Left, Right], "move"),
            bound(&[Clockwise, Anticlockwise], "rotate"),
            bound(&[HardDrop], "drop"),
            if self.board.practice().rules().hold { bound(&[Hold], "hold") } else { None },
            bound(&[Quit], "back"),
        ];
        hints.into_iter().flatten().collect()
    }
}

impl Screen for PracticeScreen {
    fn handle_event(&mut self, event: &Event, now: Instant) {
        self.advance(now);
        match (self.keyboard.handle_event(event, self.time(now)), typed(event)) {
            (Some(Pressed::Action(action)), _) => self.act(action),
            (Some(Pressed::Unbound), Some(key)) if UNDO_KEYS.contains(&key) => self.board.undo(),
            (Some(Pressed::Unbound), Some(key)) if HINT_KEYS.contains(&key) => self.toggle_hint(),
            _ => {}
        }
        self.advance(now);
    }

    fn advance(&mut self, now: Instant) -> Option<Instant> {
        let time = self.time(now);
        let next = self.board.advance(&mut self.keyboard.repeat, time);
        self.hint.take_if(|(_, pieces)| *pieces != self.board.practice().game().tally.pieces);
        self.began.checked_add(next?)
    }

    fn draw(&self, buffer: &mut Buffer) {
        let mut canvas = Canvas::new(buffer, &self.theme);
        let mut scene = self.board.scene(self.preferences.ghost);
        if let Some(focus) = &mut scene.focus {
            focus.caption = self.caption().map(str::to_owned).or(focus.caption.take());
            focus.ghost = self.hint.map(|(hint, _)| hint.into()).or(focus.ghost);
        }
        scene.draw(&mut canvas, None);
        Footer::new(self.hints()).draw(&mut canvas);
    }

    fn is_steering(&self) -> bool {
        self.board.player().is_some()
    }

    fn is_over(&self) -> bool {
        self.closed
    }
}

impl Session {
    /// Lets the person play until they go back. Nothing is recorded. `better` is the first hint.
    pub(crate) async fn practise(
        &mut self,
        practice: Practice,
        better: Option<Placement>,
    ) -> anyhow::Result<()> {
        let reviewed = better.map(|better| (better, practice.game().tally.pieces));
        let preferences = self.preferences_for_play();
        let mut screen = PracticeScreen::new(practice, preferences, self.theme, Instant::now())?;
        screen.reviewed = reviewed;
        self.show(&mut screen).await
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Game, Picture, Piece};

    use super::*;
    use crate::testing::{drawn, ms, preferences, rules};

    fn screen(settings: &[(&str, &str)], now: Instant) -> PracticeScreen {
        let rules = rules(&[("preset", "league"), ("hold", "false")]);
        // Without a hold, and so high, the quad is the only sound move.
        let rows = [&["#####.####"; 16][..], &["#.########"]].concat();
        let queue = [Piece::I, Piece::O, Piece::S, Piece::Z, Piece::O, Piece::S];
        let game = Game::on(Board::from_rows(rules.size, &rows).unwrap(), queue);
        let practice = Practice::new(rules, &game, &Picture::of(&game.board), &[]).unwrap();
        let preferences = preferences(settings);
        let theme = Theme::new(&preferences, |_| None);
        PracticeScreen::new(practice, preferences, theme, now).unwrap()
    }

    #[test]
    fn a_held_soft_drop_leaves_time_for_a_tuck_or_a_spin() {
        let now = Instant::now();
        let mut screen = screen(&[("key_releases", "on")], now);
        screen.handle_event(&Event::Key(KeyCode::Down.into()), now);
        screen.advance(now + ms(10_000));
        let falling = screen.board.player().unwrap().falling().unwrap();
        assert_eq!((screen.board.practice().game().tally.pieces, falling.cells()[0].1), (0, 17));
    }

    #[test]
    fn a_piece_waits_a_hint_shows_the_quad_and_undo_takes_it_back() {
        let now = Instant::now();
        let mut screen = screen(&[("ascii", "true"), ("colours", "none")], now);
        let later = now + ms(600_000);
        assert_eq!(screen.advance(later), None);

        let mut press = |keys: &str| {
            for key in keys.chars() {
                screen.handle_event(&Event::Key(KeyCode::Char(key).into()), later);
            }
            drawn(80, 24, |buffer| screen.draw(buffer))
        };
        let start = press("");
        let hinted = press("h");
        assert_eq!(hinted.matches("##########::########").count(), 4, "{hinted}");
        assert!(press("x ").contains("quad"));
        assert_eq!(press("u"), start);
        assert!(press(&" ".repeat(30)).contains("topped out"));
        assert_eq!(press("r"), start);
    }

    #[test]
    fn the_first_hint_is_the_move_that_the_review_named() {
        let mut screen = screen(&[], Instant::now());
        let flat = screen.board.practice().game().board.drops(Piece::I).next().unwrap();
        screen.reviewed = Some((flat, 0));
        screen.toggle_hint();
        assert_eq!(screen.hint, Some((flat, 0)));
    }
}
