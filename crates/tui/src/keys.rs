//! Which key does what.

use std::fmt;
use std::str::FromStr;

use crossterm::event::{KeyCode, ModifierKeyCode};
use stackbout_engine::{suggestion, word_enum};
use stackbout_input::Control;

word_enum! {
    /// What a key can do.
    pub(crate) enum Action {
        Left = "left",
        Right = "right",
        SoftDrop = "soft_drop",
        HardDrop = "hard_drop",
        Clockwise = "clockwise",
        Anticlockwise = "anticlockwise",
        Rotate180 = "180",
        Hold = "hold",
        Restart = "restart",
        Pause = "pause",
        Stats = "stats",
        Ready = "ready",
        Fill = "fill",
        Begin = "begin",
        Chat = "chat",
        RoomMenu = "room_menu",
        Review = "review",
        Quit = "quit",
    }
}

impl Action {
    /// Whether it goes on for as long as its key is down.
    pub(crate) fn repeats(self) -> bool {
        self.control().is_some_and(Control::repeats)
    }

    /// Whether it may have no key. Such an action came after the first release, so its default key
    /// gives way to a setting that has given that key to another.
    pub(crate) fn is_optional(self) -> bool {
        matches!(self, Self::Rotate180 | Self::Restart | Self::Chat | Self::RoomMenu | Self::Review)
    }

    /// Its name on screens.
    pub(crate) fn label(self) -> String {
        let label = match self {
            Self::Left => "move left",
            Self::Right => "move right",
            Self::Clockwise => "rotate clockwise",
            Self::Anticlockwise => "rotate anticlockwise",
            Self::Rotate180 => "rotate 180",
            Self::Stats => "stack stats",
            Self::Fill => "fill with bots",
            Self::Begin => "begin now",
            other => other.word(),
        };
        label.replace('_', " ")
    }

    /// What it does to the falling piece, if it is meant for that.
    pub(crate) fn control(self) -> Option<Control> {
        Some(match self {
            Self::Left => Control::Left,
            Self::Right => Control::Right,
            Self::SoftDrop => Control::SoftDrop,
            Self::HardDrop => Control::HardDrop,
            Self::Clockwise => Control::Clockwise,
            Self::Anticlockwise => Control::Anticlockwise,
            Self::Rotate180 => Control::Rotate180,
            Self::Hold => Control::Hold,
            _ => return None,
        })
    }
}

/// A key, whatever the state of Shift and Caps Lock. The left and the right Shift are one key, and
/// so it is with Ctrl and Alt.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Key(KeyCode);

const NAMED: &[(&str, KeyCode)] = &[
    ("left", KeyCode::Left),
    ("right", KeyCode::Right),
    ("up", KeyCode::Up),
    ("down", KeyCode::Down),
    ("space", KeyCode::Char(' ')),
    ("comma", KeyCode::Char(',')),
    ("enter", KeyCode::Enter),
    ("esc", KeyCode::Esc),
    ("tab", KeyCode::Tab),
    ("backspace", KeyCode::Backspace),
    ("insert", KeyCode::Insert),
    ("delete", KeyCode::Delete),
    ("home", KeyCode::Home),
    ("end", KeyCode::End),
    ("pageup", KeyCode::PageUp),
    ("pagedown", KeyCode::PageDown),
    ("shift", KeyCode::Modifier(ModifierKeyCode::LeftShift)),
    ("ctrl", KeyCode::Modifier(ModifierKeyCode::LeftControl)),
    ("alt", KeyCode::Modifier(ModifierKeyCode::LeftAlt)),
];

impl From<KeyCode> for Key {
    fn from(code: KeyCode) -> Self {
        use ModifierKeyCode::{
            LeftAlt, LeftControl, LeftShift, RightAlt, RightControl, RightShift,
        };
        Self(match code {
            KeyCode::Char(c) => KeyCode::Char(c.to_lowercase().next().unwrap_or(c)),
            KeyCode::BackTab => KeyCode::Tab,
            KeyCode::Modifier(RightShift) => KeyCode::Modifier(LeftShift),
            KeyCode::Modifier(RightControl) => KeyCode::Modifier(LeftControl),
            KeyCode::Modifier(RightAlt) => KeyCode::Modifier(LeftAlt),
            other => other,
        })
    }
}

impl Key {
    /// The sign on an arrow key.
    pub(crate) fn arrow(self) -> Option<&'static str> {
        match self.0 {
            KeyCode::Left => Some("←"),
            KeyCode::Right => Some("→"),
            KeyCode::Up => Some("↑"),
            KeyCode::Down => Some("↓"),
            _ => None,
        }
    }
}

impl FromStr for Key {
    /// The remedy.
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let named = NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(text));
        let letter = text.parse().ok().filter(|c: &char| !c.is_control()).map(KeyCode::Char);
        named.map(|it| it.1).or(letter).map(Self::from).ok_or_else(|| {
            let names = NAMED.iter().map(|it| it.0);
            format!("a key is one character or has a name; {}", suggestion(text, names))
        })
    }
}

impl fmt::Display for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match (NAMED.iter().find(|it| it.1 == self.0), self.0) {
            (Some((name, _)), _) => f.write_str(name),
            (None, KeyCode::Char(c)) => c.fmt(f),
            (None, other) => other.fmt(f),
        }
    }
}

/// The keys of every action: at least one each, unless it is [optional](Action::is_optional).
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Bindings([Vec<Key>; Action::ALL.len()]);

impl Default for Bindings {
    fn default() -> Self {
        use KeyCode::{Char, Down, Enter, Esc, Left, Right, Up};
        let codes = |action| match action {
            Action::Left => vec![Left],
            Action::Right => vec![Right],
            Action::SoftDrop => vec![Down],
            Action::HardDrop => vec![Char(' ')],
            Action::Clockwise => vec![Up, Char('x')],
            Action::Anticlockwise => vec![Char('z')],
            Action::Rotate180 => vec![Char('a')],
            Action::Hold => vec![Char('c')],
            Action::Pause => vec![Char('p')],
            Action::Stats => vec![Char('i')],
            Action::Restart => vec![Char('r')],
            Action::Ready => vec![Enter],
            Action::Fill => vec![Char('f')],
            Action::Begin => vec![Char('b')],
            Action::Chat => vec![Char('t')],
            Action::RoomMenu => vec![Char('m')],
            Action::Review => vec![Char('v')],
            Action::Quit => vec![Char('q'), Esc],
        };
        Self(std::array::from_fn(|i| codes(Action::ALL[i]).into_iter().map(Key).collect()))
    }
}

impl Bindings {
    pub(crate) fn keys(&self, action: Action) -> &[Key] {
        &self.0[action as usize]
    }

    pub(crate) fn action(&self, key: Key) -> Option<Action> {
        Action::ALL.iter().copied().find(|action| self.keys(*action).contains(&key))
    }

    /// The action's keys as [`Bindings::set`] reads them.
    pub(crate) fn get(&self, action: Action) -> String {
        self.keys(action).iter().map(Key::to_string).collect::<Vec<_>>().join(",")
    }

    /// Replaces the action's keys with a list such as `up,x`. Fails with the remedy.
    pub(crate) fn set(&mut self, action: Action, list: &str) -> Result<(), String> {
        let names = list.split([',', ' ']).filter(|name| !name.is_empty());
        let keys: Vec<Key> = names.map(str::parse).collect::<Result<_, _>>()?;
        if keys.is_empty() && !action.is_optional() {
            return Err("give one or more keys, such as `up,x` or `space`".to_owned());
        }
        let defaults = Self::default();
        for &other in Action::ALL {
            if other.is_optional() && self.keys(other) == defaults.keys(other) {
                self.0[other as usize].retain(|key| !keys.contains(key));
            }
        }
        self.0[action as usize] = keys;
        Ok(())
    }

    /// Makes `key` the action's only key. An action that is left without one gets its old keys.
    /// Returns the other action that had the key, or fails with the remedy.
    pub(crate) fn rebind(&mut self, action: Action, key: Key) -> Result<Option<Action>, String> {
        let other = self.action(key).filter(|other| *other != action);
        match other {
            Some(other) if self.keys(other).len() == 1 && !self.keys(action).is_empty() => {
                self.0.swap(action as usize, other as usize);
            }
            _ => drop(self.add(action, key)?),
        }
        self.0[action as usize] = vec![key];
        Ok(other)
    }

    /// Gives the action one more key. Returns the other action that had it, or fails with the remedy.
    pub(crate) fn add(&mut self, action: Action, key: Key) -> Result<Option<Action>, String> {
        let other = self.action(key);
        if other == Some(action) {
            return Ok(None);
        }
        if let Some(other) = other {
            self.remove(other, key)?;
        }
        self.0[action as usize].push(key);
        Ok(other)
    }

    /// Fails with the remedy if the action needs the key.
    pub(crate) fn remove(&mut self, action: Action, key: Key) -> Result<(), String> {
        if self.keys(action) == [key] && !action.is_optional() {
            let label = action.label();
            return Err(format!("`{key}` is the only key for {label}; give that another first"));
        }
        self.0[action as usize].retain(|bound| *bound != key);
        Ok(())
    }

    /// Fails if a key has two actions. `set` cannot refuse that, or no two keys could be swapped.
    pub(crate) fn check(&self) -> Result<(), String> {
        for &second in Action::ALL {
            for &key in self.keys(second) {
                if let Some(first) = self.action(key).filter(|first| *first != second) {
                    return Err(format!(
                        "`key_{first}` and `key_{second}` both have the key `{key}`; give one of them another"
                    ));
                }
            }
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::preferences;

    #[test]
    fn keys_can_be_swapped_but_not_shared() {
        let mut bindings = Bindings::default();
        bindings.set(Action::Clockwise, "Z, comma").unwrap();
        let clash = bindings.check().unwrap_err();
        assert!(clash.starts_with("`key_clockwise` and `key_anticlockwise` both have the key `z`"));
        bindings.set(Action::Anticlockwise, "x").unwrap();
        bindings.check().unwrap();
        assert_eq!(bindings.get(Action::Clockwise), "z,comma");
        assert_eq!(bindings.action(KeyCode::Char('X').into()), Some(Action::Anticlockwise));
    }

    #[test]
    fn the_180_gives_up_its_default_key_but_not_a_chosen_one() {
        let wasd = preferences(&[("key_left", "a")]);
        assert_eq!(
            (wasd.bindings.check(), wasd.bindings.get(Action::Rotate180)),
            (Ok(()), String::new())
        );
        assert!(preferences(&[("key_180", "a"), ("key_left", "a")]).bindings.check().is_err());
        assert_eq!(preferences(&[("key_180", ""), ("key_left", "a")]), wasd);

        let mut bindings = wasd.bindings.clone();
        assert!(bindings.rebind(Action::Rotate180, "z".parse().unwrap()).is_err());
        assert_eq!(bindings, wasd.bindings);
        bindings.rebind(Action::Rotate180, "x".parse().unwrap()).unwrap();
        assert_eq!([Action::Clockwise, Action::Rotate180].map(|it| bindings.get(it)), ["up", "x"]);
    }

    #[test]
    fn settings_from_before_the_restart_key_keep_their_r() {
        for earlier in [("key_ready", "enter,r"), ("key_hold", "r")] {
            let bindings = preferences(&[earlier]).bindings;
            assert_eq!((bindings.check(), bindings.get(Action::Restart)), (Ok(()), String::new()));
        }
        let swapped = preferences(&[("key_180", "r"), ("key_restart", "a")]).bindings;
        assert_eq!([Action::Rotate180, Action::Restart].map(|it| swapped.get(it)), ["r", "a"]);
        assert!(preferences(&[("key_180", "t"), ("key_restart", "t")]).bindings.check().is_err());
    }

    #[test]
    fn a_bad_list_of_keys_gets_its_remedy() {
        let remedy = |list| Bindings::default().set(Action::Left, list).unwrap_err();
        assert!(remedy("a,spcae").ends_with("did you mean `space`?"));
        assert!(remedy(" , ").starts_with("give one or more keys"));
    }
}
