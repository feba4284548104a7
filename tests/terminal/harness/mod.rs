//! What the terminal's tests and its benchmark share.

mod home;
mod relay;
mod window;

use std::io::Read;

pub(crate) use self::home::{Background, Home};
pub(crate) use self::relay::relay;
pub(crate) use self::window::Window;

pub(crate) const LEFT: &str = "\x1b[D";
pub(crate) const RIGHT: &str = "\x1b[C";
pub(crate) const DOWN: &str = "\x1b[B";
/// Every piece is an O that stays where it is put.
pub(crate) const STILL: &str = "--pieces O --gravity off";
/// Boards read as text.
pub(crate) const PLAIN: &str = "--ascii --colours none";

fn chunks(mut reader: impl Read) -> impl Iterator<Item = Vec<u8>> {
    let mut buffer = vec![0; 1 << 16];
    std::iter::from_fn(move || {
        let length = reader.read(&mut buffer).ok().filter(|length| *length > 0)?;
        Some(buffer[..length].to_vec())
    })
}
