//! Which key does what.

use std::fmt;
use std::str::FromStr;

use crossterm::event::KeyCode;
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
        Pause = "pause",
        Stats = "stats",
        Ready = "ready",
        Fill = "fill",
        Begin = "begin",
        Quit = "quit",
    }
}

impl Action {
    /// Whether it goes on for as long as its key is down.
    pub(crate) fn repeats(self) -> bool {
        matches!(self, Self::Left | Self::Right | Self::SoftDrop)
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

/// A key, whatever the state of Shift and Caps Lock.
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
];

impl From<KeyCode> for Key {
    fn from(code: KeyCode) -> Self {
        match code {
            KeyCode::Char(c) => Self(KeyCode::Char(c.to_lowercase().next().unwrap_or(c))),
            other => Self(other),
        }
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

/// The keys of every action: at least one each, but for the 180, which most rules do not have.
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
            Action::Ready => vec![Enter, Char('r')],
            Action::Fill => vec![Char('f')],
            Action::Begin => vec![Char('b')],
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
        if keys.is_empty() && action != Action::Rotate180 {
            return Err("give one or more keys, such as `up,x` or `space`".to_owned());
        }
        // The 180's default gives way, since settings from before it had a key must not clash.
        self.0[Action::Rotate180 as usize].retain(|key| !keys.contains(key));
        self.0[action as usize] = keys;
        Ok(())
    }

    /// Makes `key` the action's only key. An action that is left without one gets its old keys,
    /// and if there were none this fails with the remedy.
    pub(crate) fn rebind(&mut self, action: Action, key: Key) -> Result<(), String> {
        let old = self.0[action as usize].clone();
        match self.action(key) {
            Some(other) if self.keys(other).len() > 1 => {
                self.0[other as usize].retain(|bound| *bound != key);
            }
            Some(other) if old.is_empty() => {
                return Err(format!(
                    "`{key}` is the only key for {other}; give that another first"
                ));
            }
            Some(other) => self.0[other as usize] = old,
            None => {}
        }
        self.0[action as usize] = vec![key];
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
    fn a_bad_list_of_keys_gets_its_remedy() {
        let remedy = |list| Bindings::default().set(Action::Left, list).unwrap_err();
        assert!(remedy("a,spcae").ends_with("did you mean `space`?"));
        assert!(remedy(" , ").starts_with("give one or more keys"));
    }
}
