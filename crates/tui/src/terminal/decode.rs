//! Turns the bytes that a terminal sends into keys: the old encodings, and the kitty keyboard
//! protocol.
//!
//! crossterm's own reader drops two things that the protocol reports: which key of a US keyboard
//! was pressed, and the text that it typed. It also changes a key's code while Shift is down.

use crossterm::event::{Event, KeyCode, KeyEvent, KeyEventKind, KeyModifiers, ModifierKeyCode};

use super::keystroke::{Input, Keystroke};

const ESC: u8 = 0x1b;
/// A sequence that is still open after this many bytes is no key.
const LONGEST: usize = 1024;
/// The protocol numbers keys that type nothing within Unicode's private use area.
const FUNCTIONAL: std::ops::RangeInclusive<u32> = 57344..=63743;
const CAPS_LOCK: u32 = 64;

/// Keeps a sequence that one read has cut in two.
#[derive(Default)]
pub(super) struct Decoder(Vec<u8>);

impl Decoder {
    /// Takes what one read gave. An escape at its end is the Esc key.
    pub(super) fn feed(&mut self, bytes: &[u8]) -> Vec<Input> {
        self.0.extend_from_slice(bytes);
        let (mut inputs, mut rest) = (Vec::new(), &self.0[..]);
        while let Some((input, length)) = next(rest) {
            inputs.extend(input);
            rest = &rest[length..];
        }
        self.0 = if rest.len() > LONGEST { Vec::new() } else { rest.to_vec() };
        inputs
    }
}

/// What the first bytes mean, if anything, and how many they are. Nothing if more must come.
fn next(bytes: &[u8]) -> Option<(Option<Input>, usize)> {
    let key = |event: KeyEvent| Input::Event(Event::Key(event));
    match bytes {
        [ESC] | [ESC, ESC, ..] => Some((Some(key(KeyCode::Esc.into())), 1)),
        // The Linux console's F1 to F5.
        [ESC, b'[', b'[', rest @ ..] => rest.first().map(|_| (None, 4)),
        [ESC, b'[', rest @ ..] => {
            let end = rest.iter().position(|byte| !(0x20..0x40).contains(byte))?;
            if !(0x40..0x7f).contains(&rest[end]) {
                return Some((None, 2 + end));
            }
            Some((sequence(&String::from_utf8_lossy(&rest[..end]), rest[end]), 3 + end))
        }
        [ESC, b'O', rest @ ..] => Some((lettered(*rest.first()?).map(|it| key(it.into())), 3)),
        [ESC, rest @ ..] => {
            let (event, length) = plain(rest)?;
            let with_alt = |it: KeyEvent| KeyEvent::new(it.code, it.modifiers | KeyModifiers::ALT);
            Some((event.map(with_alt).map(key), 1 + length))
        }
        _ => plain(bytes).map(|(event, length)| (event.map(key), length)),
    }
}

/// A control character, or a character in UTF-8.
fn plain(bytes: &[u8]) -> Option<(Option<KeyEvent>, usize)> {
    let control = |letter: u8| KeyEvent::new(KeyCode::Char(letter.into()), KeyModifiers::CONTROL);
    let event = match *bytes.first()? {
        b'\r' => KeyCode::Enter.into(),
        b'\t' => KeyCode::Tab.into(),
        0x08 | 0x7f => KeyCode::Backspace.into(),
        0 => control(b' '),
        byte @ 1..0x20 => control((byte + b'@').to_ascii_lowercase()),
        _ => {
            let start = &bytes[..bytes.len().min(4)];
            return match start.utf8_chunks().next()?.valid().chars().next() {
                Some(c) => Some((Some(KeyCode::Char(c).into()), c.len_utf8())),
                None => Some((None, str::from_utf8(start).err()?.error_len()?)),
            };
        }
    };
    Some((Some(event), 1))
}

/// `CSI key:shifted:base ; modifiers:kind ; text` and its final byte. Any part may be empty.
fn sequence(parameters: &str, last: u8) -> Option<Input> {
    let numbers = |field: usize| {
        let field = parameters.split(';').nth(field).unwrap_or_default();
        field.split(':').map(|number| number.parse::<u32>().ok())
    };
    let number = |field, part| numbers(field).nth(part).flatten();
    let code = match last {
        b'I' => return Some(Input::Event(Event::FocusGained)),
        b'O' => return Some(Input::Event(Event::FocusLost)),
        b'u' => numbered(number(0, 0)?),
        b'~' => with_tilde(number(0, 0)?)?,
        b'Z' => KeyCode::BackTab,
        _ => lettered(last)?,
    };
    let bits = number(1, 0).unwrap_or(1).saturating_sub(1);
    let known =
        [KeyModifiers::SHIFT, KeyModifiers::ALT, KeyModifiers::CONTROL, KeyModifiers::SUPER];
    let held = known.into_iter().enumerate().filter(|(bit, _)| bits >> bit & 1 == 1);
    let modifiers = held.fold(KeyModifiers::NONE, |all, (_, one)| all | one);
    let kind = match number(1, 1) {
        Some(2) => KeyEventKind::Repeat,
        Some(3) => KeyEventKind::Release,
        _ => KeyEventKind::Press,
    };
    // xterm puts a key's number where the protocol has the text.
    let text = numbers(2).flatten().filter_map(char::from_u32).filter(|_| last == b'u');
    Some(Input::Key(Keystroke {
        event: KeyEvent::new_with_kind(code, modifiers, kind),
        shifted: number(0, 1).and_then(char::from_u32),
        base: number(0, 2).and_then(char::from_u32),
        caps_lock: bits & CAPS_LOCK != 0,
        text: text.filter(|c| !c.is_control()).collect(),
    }))
}

fn lettered(letter: u8) -> Option<KeyCode> {
    Some(match letter {
        b'A' => KeyCode::Up,
        b'B' => KeyCode::Down,
        b'C' => KeyCode::Right,
        b'D' => KeyCode::Left,
        b'F' => KeyCode::End,
        b'H' => KeyCode::Home,
        b'P'..=b'S' => KeyCode::F(1 + letter - b'P'),
        _ => return None,
    })
}

fn with_tilde(number: u32) -> Option<KeyCode> {
    Some(match number {
        1 | 7 => KeyCode::Home,
        2 => KeyCode::Insert,
        3 => KeyCode::Delete,
        4 | 8 => KeyCode::End,
        5 => KeyCode::PageUp,
        6 => KeyCode::PageDown,
        _ => return None,
    })
}

/// The key with this number in the protocol, or `Null` for one that has no use here.
fn numbered(number: u32) -> KeyCode {
    use KeyCode::*;
    use ModifierKeyCode::{LeftAlt, LeftControl, LeftShift, RightAlt, RightControl, RightShift};
    const KEYPAD: [KeyCode; 18] = [
        Char('.'),
        Char('/'),
        Char('*'),
        Char('-'),
        Char('+'),
        Enter,
        Char('='),
        Char(','),
        Left,
        Right,
        Up,
        Down,
        PageUp,
        PageDown,
        Home,
        End,
        Insert,
        Delete,
    ];
    match number {
        9 => Tab,
        13 => Enter,
        27 => Esc,
        127 => Backspace,
        57399..=57408 => char::from_digit(number - 57399, 10).map_or(Null, Char),
        57409..=57426 => KEYPAD[number as usize - 57409],
        57441 => Modifier(LeftShift),
        57442 => Modifier(LeftControl),
        57443 => Modifier(LeftAlt),
        57447 => Modifier(RightShift),
        57448 => Modifier(RightControl),
        57449 => Modifier(RightAlt),
        _ if FUNCTIONAL.contains(&number) => Null,
        _ => char::from_u32(number).filter(|c| !c.is_control()).map_or(Null, Char),
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Stream;

    use super::*;

    fn codes(reads: &[&[u8]]) -> Vec<KeyCode> {
        let mut decoder = Decoder::default();
        let code = |input| match input {
            Input::Key(Keystroke { event, .. }) | Input::Event(Event::Key(event)) => event.code,
            Input::Event(_) => KeyCode::Null,
        };
        reads.iter().flat_map(|read| decoder.feed(read)).map(code).collect()
    }

    #[test]
    fn old_encodings_give_their_keys() {
        use KeyCode::*;
        let bytes = "\x1b[D\x1bOA\x1b[1;5C\x1b[6~\x1b[Z\r\x7fé猫\x1bx\x1b\x1b".as_bytes();
        let keys = [Left, Up, Right, PageDown, BackTab, Enter, Backspace];
        assert_eq!(
            codes(&[bytes]),
            [&keys[..], &[Char('é'), Char('猫'), Char('x'), Esc, Esc]].concat()
        );
    }

    #[test]
    fn a_key_may_be_cut_anywhere_after_its_escape() {
        let bytes = "\x1b[1089::99;5u猫".as_bytes();
        for cut in 2..bytes.len() {
            assert_eq!(codes(&[&bytes[..cut], &bytes[cut..]]), ['с', '猫'].map(KeyCode::Char));
        }
    }

    #[test]
    fn no_noise_keeps_a_later_key_from_being_read() {
        const BYTES: &[u8] = b"\x1b\x1b[[O;:0199u~A?\x03\xe7\x8c\xff";
        for seed in 0..2000 {
            let mut stream = Stream::new(seed, 0);
            let noise: Vec<_> = (0..20).map(|_| BYTES[stream.below(BYTES.len())]).collect();
            assert_eq!(codes(&[&noise, b"  \x1b[A"]).pop(), Some(KeyCode::Up), "{noise:?}");
        }
        assert_eq!(codes(&[b"\x1b[", &[b'9'; 2000], b"q"]), [KeyCode::Char('q')]);
    }
}
