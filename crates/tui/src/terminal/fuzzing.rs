//! The keys in any bytes from a terminal.

use super::decode::Decoder;
use super::{Interpreter, KeyUse};
use crate::Preferences;

pub fn press<'a>(reads: impl Iterator<Item = &'a [u8]>) {
    let (mut decoder, mut interpreter) = (Decoder::default(), Interpreter::default());
    let keys = Preferences::default().bindings;
    let uses = [KeyUse::Steering, KeyUse::Text, KeyUse::Commands].into_iter().cycle();
    for (bytes, wanted) in reads.zip(uses) {
        for input in decoder.feed(bytes) {
            interpreter.events(input, wanted, &keys);
        }
    }
}
