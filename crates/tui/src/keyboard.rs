//! Turns a terminal's key events into actions, whether or not it reports releases.
//!
//! Terminals are not asked what they can do: the question can take seconds, and the answer is
//! wrong on Windows and behind some multiplexers. The first release that arrives settles it.

use crossterm::event::{KeyCode, KeyEvent, KeyEventKind, KeyModifiers};

use crate::keys::{Action, Bindings, Key};
use crate::preferences::{KeyReleases, Preferences};

/// What a key event means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Stroke {
    /// Act once.
    Tap(Action),
    /// Act, and go on until the [`Stroke::Release`].
    Press(Action),
    Release(Action),
    /// A key without an action went down.
    Unbound,
}

#[derive(Debug)]
pub(crate) struct Keyboard {
    bindings: Bindings,
    releases: KeyReleases,
    /// Pressed, and not yet reported as released.
    down: Vec<Key>,
}

impl Keyboard {
    /// With more keys down than this and not one release, the terminal evidently sends none.
    const MOST_AT_ONCE: usize = 2;

    pub(crate) fn new(preferences: &Preferences) -> Self {
        let bindings = preferences.bindings.clone();
        Self { bindings, releases: preferences.key_releases, down: Vec::new() }
    }

    pub(crate) fn read(&mut self, event: KeyEvent) -> Option<Stroke> {
        let key = Key::from(event.code);
        let action = self.bindings.action(key);
        if event.kind == KeyEventKind::Release {
            return self.release(key, action);
        }
        if event.modifiers.contains(KeyModifiers::CONTROL) {
            return None;
        }
        let Some(action) = action else {
            return (!matches!(event.code, KeyCode::Modifier(_))).then_some(Stroke::Unbound);
        };
        let was_down = self.down.contains(&key);
        if !was_down {
            self.down.push(key);
        }
        let is_repeat = event.kind == KeyEventKind::Repeat;
        match (self.releases, action.repeats()) {
            // Windows reports a repeat as another press.
            (KeyReleases::On, _) if was_down => None,
            (KeyReleases::On, true) => Some(Stroke::Press(action)),
            (_, false) if is_repeat => None,
            _ => Some(Stroke::Tap(action)),
        }
    }

    fn release(&mut self, key: Key, action: Option<Action>) -> Option<Stroke> {
        if self.releases == KeyReleases::Auto {
            // Whatever is still down gave a tap, so its next repeat has to count as a press.
            self.down.retain(|key| !self.bindings.action(*key).is_some_and(Action::repeats));
            self.releases = KeyReleases::On;
        }
        self.down.retain(|down| *down != key);
        let has_other_key = self.down.iter().any(|down| self.bindings.action(*down) == action);
        action.filter(|_| !has_other_key).map(Stroke::Release)
    }

    /// The releases of keys that are down now will go to another window.
    pub(crate) fn lose_focus(&mut self) {
        self.down.clear();
    }

    /// Whether it has become clear that held keys only repeat at the system's own rate.
    pub(crate) fn lacks_releases(&self) -> bool {
        self.releases == KeyReleases::Auto && self.down.len() > Self::MOST_AT_ONCE
    }
}

#[cfg(test)]
mod tests {
    use KeyEventKind::{Press, Release, Repeat};

    use super::*;

    const SPACE: KeyCode = KeyCode::Char(' ');

    fn keyboard(key_releases: KeyReleases) -> Keyboard {
        Keyboard::new(&Preferences { key_releases, ..Preferences::default() })
    }

    fn strokes(keyboard: &mut Keyboard, code: KeyCode, kinds: &[KeyEventKind]) -> Vec<Stroke> {
        let event = |kind| KeyEvent::new_with_kind(code, KeyModifiers::NONE, kind);
        kinds.iter().filter_map(|kind| keyboard.read(event(*kind))).collect()
    }

    #[test]
    fn the_first_release_switches_from_the_terminals_repeats_to_our_own() {
        let (mut keyboard, left) = (keyboard(KeyReleases::Auto), Action::Left);
        let mut hold = || strokes(&mut keyboard, KeyCode::Left, &[Press, Repeat, Release]);
        assert_eq!(hold(), [Stroke::Tap(left), Stroke::Tap(left), Stroke::Release(left)]);
        assert_eq!(hold(), [Stroke::Press(left), Stroke::Release(left)]);
    }

    #[test]
    fn a_setting_forces_either_mode() {
        let first = |mode, kinds| strokes(&mut keyboard(mode), KeyCode::Left, kinds).pop();
        assert_eq!(first(KeyReleases::On, &[Press]), Some(Stroke::Press(Action::Left)));
        assert_eq!(first(KeyReleases::Off, &[Release, Press]), Some(Stroke::Tap(Action::Left)));
    }

    #[test]
    fn a_held_hard_drop_key_drops_one_piece() {
        let once = [Stroke::Tap(Action::HardDrop), Stroke::Release(Action::HardDrop)];
        let mut keyboard = keyboard(KeyReleases::Auto);
        assert_eq!(strokes(&mut keyboard, SPACE, &[Press, Repeat, Repeat, Release]), once);
        assert_eq!(strokes(&mut keyboard, SPACE, &[Press, Press, Press, Release]), once);
    }

    #[test]
    fn without_releases_every_press_counts_and_the_lack_is_noticed() {
        let mut keyboard = keyboard(KeyReleases::Auto);
        assert_eq!(
            strokes(&mut keyboard, KeyCode::Left, &[Press; 3]),
            [Stroke::Tap(Action::Left); 3]
        );
        assert!(!keyboard.lacks_releases());
        assert_eq!(strokes(&mut keyboard, SPACE, &[Press; 2]).len(), 2);
        strokes(&mut keyboard, KeyCode::Up, &[Press]);
        assert!(keyboard.lacks_releases());
    }

    #[test]
    fn control_c_does_not_hold() {
        let event = KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL);
        assert_eq!(keyboard(KeyReleases::On).read(event), None);
    }
}
