//! What a key means to a screen, on any keyboard layout and whatever else is held down.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, ModifierKeyCode};

use crate::keys::Bindings;

/// What was read from the terminal.
#[derive(Debug)]
pub(crate) enum Input {
    #[cfg_attr(not(unix), allow(dead_code, reason = "only escape sequences say so much"))]
    Key(Keystroke),
    /// Needs no interpreting.
    Event(Event),
}

/// A key as an escape sequence reports it.
#[derive(Debug)]
pub(crate) struct Keystroke {
    /// With the key's code as it is without Shift.
    pub(super) event: KeyEvent,
    pub(super) shifted: Option<char>,
    /// The key in the same place on a US keyboard.
    pub(super) base: Option<char>,
    pub(super) caps_lock: bool,
    pub(super) text: String,
}

/// What a screen does with keys.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum KeyUse {
    Commands,
    Text,
    /// They move a piece, so Ctrl may be one of them.
    Steering,
}

#[derive(Debug, Default)]
pub(crate) struct Interpreter {
    /// Each key that is down, and the code that its press was given. Its release gets the same.
    down: Vec<(KeyCode, KeyCode)>,
    /// Whether the terminal has shown that it reports the text that keys type.
    reports_text: bool,
    pub(crate) has_seen_release: bool,
}

impl Interpreter {
    pub(crate) fn events(&mut self, input: Input, wanted: KeyUse, keys: &Bindings) -> Vec<Event> {
        let stroke = match input {
            Input::Key(stroke) => stroke,
            Input::Event(event) => {
                self.has_seen_release |= event.is_key_release();
                return vec![event];
            }
        };
        self.has_seen_release |= stroke.event.is_release();
        self.reports_text |= !stroke.text.is_empty();
        let mut event = stroke.event;
        event.code = self.code(&stroke, keys);
        if wanted == KeyUse::Text
            && let Some(text) = self.text(&stroke)
        {
            return text.chars().map(|c| Event::Key(KeyCode::Char(c).into())).collect();
        }
        let has_action = |code: KeyCode| keys.action(code.into()).is_some();
        let ctrl_is_a_key = has_action(KeyCode::Modifier(ModifierKeyCode::LeftControl));
        if wanted == KeyUse::Steering && ctrl_is_a_key && has_action(event.code) {
            event.modifiers -= KeyModifiers::CONTROL;
        }
        if event.code == KeyCode::Null { Vec::new() } else { vec![Event::Key(event)] }
    }

    fn code(&mut self, stroke: &Keystroke, keys: &Bindings) -> KeyCode {
        let KeyEvent { code: key, kind, .. } = stroke.event;
        let pressed = self.down.iter().position(|down| down.0 == key);
        let code = match pressed.map(|index| self.down.swap_remove(index)) {
            Some((_, code)) if kind != KeyEventKind::Press => code,
            _ => stroke.meaning(keys),
        };
        if kind != KeyEventKind::Release {
            self.down.push((key, code));
        }
        code
    }

    /// What the key types, unless it is a command such as Enter or Ctrl-C.
    fn text(&self, stroke: &Keystroke) -> Option<String> {
        let KeyEvent { code, modifiers, kind, .. } = stroke.event;
        match code {
            _ if kind == KeyEventKind::Release => None,
            _ if !stroke.text.is_empty() => Some(stroke.text.clone()),
            KeyCode::Char(_) if modifiers.contains(KeyModifiers::CONTROL) => None,
            // A dead key: its accent comes with the next letter.
            KeyCode::Char(_) if self.reports_text => Some(String::new()),
            KeyCode::Char(c) => {
                let shift = modifiers.contains(KeyModifiers::SHIFT);
                Some(match stroke.shifted {
                    Some(shifted) if !(stroke.caps_lock && c.is_alphabetic()) => shifted.into(),
                    _ if shift != stroke.caps_lock => c.to_uppercase().collect(),
                    _ => c.into(),
                })
            }
            _ => None,
        }
    }
}

impl Keystroke {
    /// The key's own character if that has an action. Otherwise it is the one that Shift gives or,
    /// in another alphabet, that of a US keyboard.
    fn meaning(&self, keys: &Bindings) -> KeyCode {
        let KeyEvent { code, modifiers, .. } = self.event;
        let own = match code {
            KeyCode::Char(own) => own,
            KeyCode::Tab if modifiers.contains(KeyModifiers::SHIFT) => return KeyCode::BackTab,
            _ => return code,
        };
        let shifted = self.shifted.unwrap_or(own);
        let bound =
            [own, shifted].into_iter().find(|c| keys.action(KeyCode::Char(*c).into()).is_some());
        let chosen = bound.unwrap_or(shifted);
        let keeps_its_letter = bound.is_some() && !modifiers.contains(KeyModifiers::CONTROL);
        KeyCode::Char(match self.base {
            Some(base) if !chosen.is_ascii() && !keeps_its_letter => base,
            _ => chosen,
        })
    }
}

#[cfg(all(test, unix))]
mod tests {
    use super::*;
    use crate::terminal::decode::Decoder;
    use crate::testing::preferences;

    /// What a screen gets for sequences that are written without their `CSI` and `u`. A release
    /// has `-` before it, and Ctrl is `^`.
    fn seen(wanted: KeyUse, keys: &[(&str, &str)], sequences: &str) -> String {
        let bytes: String = sequences.split(' ').map(|it| format!("\x1b[{it}u")).collect();
        let (mut interpreter, keys) = (Interpreter::default(), preferences(keys).bindings);
        let inputs = Decoder::default().feed(bytes.as_bytes()).into_iter();
        let events = inputs.flat_map(|input| interpreter.events(input, wanted, &keys));
        let show = |event: Event| {
            let key = event.as_key_event()?;
            let release = if key.is_release() { "-" } else { "" };
            let ctrl = if key.modifiers.contains(KeyModifiers::CONTROL) { "^" } else { "" };
            Some(format!("{release}{ctrl}{}", key.code.as_char()?))
        };
        events.filter_map(show).collect()
    }

    #[test]
    fn a_russian_layout_has_the_keys_of_a_us_one_unless_its_own_are_bound() {
        let sequences = "1089::99;5 1081::113;;1081 1095:1063:120;2;1063";
        assert_eq!(seen(KeyUse::Commands, &[], sequences), "^cqx");
        assert_eq!(seen(KeyUse::Steering, &[("key_hold", "с,й")], sequences), "^cйx");
        assert_eq!(seen(KeyUse::Text, &[], sequences), "^cйЧ");
        // On Dvorak, the key in the place of q is not q.
        assert_eq!(seen(KeyUse::Commands, &[], "39::113"), "'");
    }

    #[test]
    fn text_is_as_it_was_typed() {
        // Caps Lock twice, AltGr and q, a dead key, its letter, and two characters without a key.
        let sequences = "97;65;65 98;65;66 57453 113;;64 180::61 101;;233 0;;29483:33";
        assert_eq!(seen(KeyUse::Text, &[], sequences), "AB@é猫!");
        let without_text = "97;65 98:66;2 99:67;66 49:33;66 49;65";
        assert_eq!(seen(KeyUse::Text, &[], without_text), "ABc!1");
    }

    #[test]
    fn a_key_comes_up_as_it_went_down_whatever_shift_did_in_between() {
        let shift_after = "44 57441;2 44:60;2:3";
        let shift_before = "57441;2 44:60;2 57441;1:3 44;1:3";
        for sequences in [shift_after, shift_before] {
            assert_eq!(seen(KeyUse::Steering, &[("key_left", "comma")], sequences), ",-,");
        }
        assert_eq!(seen(KeyUse::Steering, &[("key_left", "<")], shift_before), "<-<");
        assert_eq!(seen(KeyUse::Commands, &[], "61:43;2"), "+");
    }

    #[test]
    fn while_ctrl_moves_a_piece_it_does_not_make_commands_of_the_other_keys() {
        let (bound, sequences) = ([("key_anticlockwise", "z,ctrl")], "57442;5 99;5 122;5");
        assert_eq!(seen(KeyUse::Steering, &bound, sequences), "cz");
        assert_eq!(seen(KeyUse::Commands, &bound, sequences), "^c^z");
        assert_eq!(seen(KeyUse::Steering, &[], sequences), "^c^z");
    }
}
