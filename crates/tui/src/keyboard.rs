//! Turns a terminal's key events into actions, whether or not it reports releases.
//!
//! Terminals are not asked what they can do: the question can take seconds, and the answer is
//! wrong on Windows and behind some multiplexers. The first release that arrives settles it.

use std::time::Duration;

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers};
use stackbout_input::{AutoRepeat, Control};

use crate::keys::{Action, Bindings, Key};
use crate::preferences::{KeyReleases, Preferences};

/// For a terminal that reports no releases.
pub(crate) const RELEASE_TIP: &str = "This terminal does not report key releases, so held keys repeat at \
    your system's rate. DAS and ARR work in kitty, foot, Ghostty, Alacritty, iTerm2 and on Windows, \
    outside tmux.";

/// A key that has gone down.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Pressed {
    Action(Action),
    Unbound,
}

/// What a key event means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum KeyInput {
    /// Act once.
    Tap(Action),
    /// Act, and go on until the [`KeyInput::Release`].
    Press(Action),
    Release(Control),
    /// A key without an action went down.
    Unbound,
}

#[derive(Debug)]
pub(crate) struct Keyboard {
    bindings: Bindings,
    releases: KeyReleases,
    /// Pressed, and not yet reported as released.
    down: Vec<Key>,
    /// Repeats the keys that are held.
    pub(crate) repeat: AutoRepeat,
}

impl Keyboard {
    /// With more keys down than this and not one release, the terminal evidently sends none.
    const MOST_AT_ONCE: usize = 2;

    pub(crate) fn new(preferences: &Preferences) -> Self {
        let bindings = preferences.bindings.clone();
        let repeat = AutoRepeat::new(preferences.handling);
        Self { bindings, releases: preferences.key_releases, down: Vec::new(), repeat }
    }

    /// Follows which keys are held, and gives the one to act on, if any. `time` is playing time.
    pub(crate) fn handle_event(&mut self, event: &Event, time: Duration) -> Option<Pressed> {
        if *event == Event::FocusLost {
            self.release_all();
        }
        match self.read(event.as_key_event()?)? {
            KeyInput::Tap(action) => Some(Pressed::Action(action)),
            KeyInput::Press(action) => {
                if let Some(control) = action.control() {
                    self.repeat.press(control, time);
                }
                Some(Pressed::Action(action))
            }
            KeyInput::Release(control) => {
                self.repeat.release(control);
                None
            }
            KeyInput::Unbound => Some(Pressed::Unbound),
        }
    }

    fn read(&mut self, event: KeyEvent) -> Option<KeyInput> {
        let key = Key::from(event.code);
        let action = self.bindings.action(key);
        if event.kind == KeyEventKind::Release {
            return self.release(key, action);
        }
        let is_modifier = matches!(event.code, KeyCode::Modifier(_));
        if event.modifiers.contains(KeyModifiers::CONTROL) && !is_modifier {
            return None;
        }
        let Some(action) = action else {
            return (!is_modifier).then_some(KeyInput::Unbound);
        };
        let was_down = self.down.contains(&key);
        if !was_down {
            self.down.push(key);
        }
        let is_repeat = event.kind == KeyEventKind::Repeat;
        match (self.releases, action.repeats()) {
            // Windows reports a repeat as another press.
            (KeyReleases::On, _) if was_down => None,
            (KeyReleases::On, true) => Some(KeyInput::Press(action)),
            (_, false) if is_repeat => None,
            _ => Some(KeyInput::Tap(action)),
        }
    }

    fn release(&mut self, key: Key, action: Option<Action>) -> Option<KeyInput> {
        if self.releases == KeyReleases::Auto {
            // Whatever is still down gave a tap, so its next repeat has to count as a press.
            self.down.retain(|key| !self.bindings.action(*key).is_some_and(Action::repeats));
            self.releases = KeyReleases::On;
        }
        self.down.retain(|down| *down != key);
        let has_other_key = self.down.iter().any(|down| self.bindings.action(*down) == action);
        if has_other_key { None } else { action?.control().map(KeyInput::Release) }
    }

    /// For when the releases of the keys that are down now will not arrive.
    pub(crate) fn release_all(&mut self) {
        self.down.clear();
        self.repeat.release_all();
    }

    /// `Auto` until a release has come.
    pub(crate) fn releases(&self) -> KeyReleases {
        self.releases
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

    fn inputs(keyboard: &mut Keyboard, code: KeyCode, kinds: &[KeyEventKind]) -> Vec<KeyInput> {
        let event = |kind| KeyEvent::new_with_kind(code, KeyModifiers::NONE, kind);
        kinds.iter().filter_map(|kind| keyboard.read(event(*kind))).collect()
    }

    #[test]
    fn the_first_release_switches_from_the_terminals_repeats_to_our_own() {
        let (mut keyboard, left) = (keyboard(KeyReleases::Auto), Action::Left);
        let mut hold = || inputs(&mut keyboard, KeyCode::Left, &[Press, Repeat, Release]);
        assert_eq!(
            hold(),
            [KeyInput::Tap(left), KeyInput::Tap(left), KeyInput::Release(Control::Left)]
        );
        assert_eq!(hold(), [KeyInput::Press(left), KeyInput::Release(Control::Left)]);
    }

    #[test]
    fn a_setting_forces_either_mode() {
        let first = |mode, kinds| inputs(&mut keyboard(mode), KeyCode::Left, kinds).pop();
        assert_eq!(first(KeyReleases::On, &[Press]), Some(KeyInput::Press(Action::Left)));
        assert_eq!(first(KeyReleases::Off, &[Release, Press]), Some(KeyInput::Tap(Action::Left)));
    }

    #[test]
    fn a_held_hard_drop_key_drops_one_piece() {
        let once = [KeyInput::Tap(Action::HardDrop), KeyInput::Release(Control::HardDrop)];
        let mut keyboard = keyboard(KeyReleases::Auto);
        assert_eq!(inputs(&mut keyboard, SPACE, &[Press, Repeat, Repeat, Release]), once);
        assert_eq!(inputs(&mut keyboard, SPACE, &[Press, Press, Press, Release]), once);
    }

    #[test]
    fn without_releases_every_press_counts_and_the_lack_is_noticed() {
        let mut keyboard = keyboard(KeyReleases::Auto);
        assert_eq!(
            inputs(&mut keyboard, KeyCode::Left, &[Press; 3]),
            [KeyInput::Tap(Action::Left); 3]
        );
        assert!(!keyboard.lacks_releases());
        assert_eq!(inputs(&mut keyboard, SPACE, &[Press; 2]).len(), 2);
        inputs(&mut keyboard, KeyCode::Up, &[Press]);
        assert!(keyboard.lacks_releases());
    }

    #[test]
    fn control_c_does_not_hold() {
        let event = KeyEvent::new(KeyCode::Char('c'), KeyModifiers::CONTROL);
        assert_eq!(keyboard(KeyReleases::On).read(event), None);
    }
}
