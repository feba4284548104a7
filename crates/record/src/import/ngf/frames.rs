//! The bytes of an `.ngf` file: fixed-size frames, with or without gzip around them, whose fields
//! are packed most significant bit first.

use std::borrow::Cow;
use std::io::{ErrorKind, Read};
use std::time::Duration;

use flate2::bufread::MultiGzDecoder;
use stackbout_engine::{Board, Piece, Size};

use crate::ImportError;

/// Twelve hours of frames. Checked before any is parsed, so that a gzip bomb is refused quickly.
const MAX_UNPACKED: u64 = 64 << 20;

const PIECES: [Piece; 7] = [Piece::T, Piece::J, Piece::Z, Piece::O, Piece::S, Piece::L, Piece::I];

pub(super) struct Frame {
    /// Since the first frame.
    pub(super) at: Duration,
    pub(super) lines: Option<u64>,
    pub(super) level: Option<u8>,
    pub(super) preview: Option<Piece>,
    /// The stack and the falling piece.
    pub(super) field: Board,
}

/// Where one version keeps things. A bit field is its first bit and its length.
pub(super) struct Layout {
    pub(super) bytes: usize,
    pub(super) lines: (usize, usize),
    pub(super) level: (usize, usize),
    pub(super) preview: (usize, usize),
    pub(super) field_byte: usize,
}

pub(super) const VERSION: (usize, usize) = (0, 3);
pub(super) const MILLIS: (usize, usize) = (24, 28);
pub(super) const LAYOUTS: [Layout; 3] = [
    Layout { bytes: 71, lines: (73, 9), level: (82, 6), preview: (93, 3), field_byte: 20 },
    Layout { bytes: 72, lines: (52, 12), level: (64, 8), preview: (101, 3), field_byte: 22 },
    Layout { bytes: 73, lines: (52, 12), level: (64, 8), preview: (101, 3), field_byte: 23 },
];

const GZIP: [u8; 2] = [0x1f, 0x8b];

pub(crate) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(&GZIP) || begins_with_frames(bytes)
}

/// Frames have no magic number, and their first byte is a letter or a sign. But each has the same
/// one, and the empty rows of a field are zeros such as no text has.
fn begins_with_frames(bytes: &[u8]) -> bool {
    let Some(layout) = layout(bytes).filter(|it| bytes.len() > it.bytes) else { return false };
    let mut opening = bytes.chunks(layout.bytes).take(4);
    let field = &bytes[layout.field_byte..layout.bytes];
    opening.all(|frame| frame[0] == bytes[0]) && field.windows(4).any(|cells| cells == [0; 4])
}

fn layout(frame: &[u8]) -> Option<&'static Layout> {
    LAYOUTS.get((bits(frame.get(..1)?, VERSION) as usize).checked_sub(1)?)
}

/// The frames' bytes, and whether the file was whole.
fn unpack(file: &[u8]) -> Result<(Cow<'_, [u8]>, bool), String> {
    let (mut bytes, mut whole) = (Cow::Borrowed(file), true);
    if file.starts_with(&GZIP) {
        let mut unpacked = Vec::new();
        match MultiGzDecoder::new(file).take(MAX_UNPACKED + 1).read_to_end(&mut unpacked) {
            Ok(_) => {}
            Err(error) if error.kind() == ErrorKind::UnexpectedEof => whole = false,
            Err(error) => return Err(format!("it is damaged ({error}); download it again")),
        }
        bytes = Cow::Owned(unpacked);
    }
    if bytes.len() as u64 > MAX_UNPACKED {
        Err(format!("it unpacks to over {} MB, more than any game", MAX_UNPACKED >> 20))
    } else if layout(&bytes).is_none() || !bytes.contains(&0) {
        Err("it is gzip, but no NestrisChamps frame of version 1 to 3 is inside; unpack it first"
            .into())
    } else {
        Ok((bytes, whole))
    }
}

/// Shows each frame to `see`, and returns whether the file was whole.
pub(super) fn read(file: &[u8], mut see: impl FnMut(&Frame)) -> Result<bool, ImportError> {
    let (bytes, whole) = unpack(file).map_err(ImportError::File)?;
    let (mut rest, mut start) = (&bytes[..], None);
    while !rest.is_empty() {
        let Some(layout) = layout(rest) else {
            let at = bytes.len() - rest.len();
            return Err(ImportError::File(format!(
                "byte {at} of its frames begins no NestrisChamps frame of version 1 to 3; \
                 download it again, or unpack it if it is gzip of something else"
            )));
        };
        let Some(frame) = rest.split_off(..layout.bytes) else { return Ok(false) };
        let millis = bits(frame, MILLIS);
        let column = |x: usize| {
            let filled =
                |row: usize| bits(frame, (8 * layout.field_byte + 2 * (10 * row + x), 2)) != 0;
            (0..20).fold(0, |column, row| column << 1 | u64::from(filled(row)))
        };
        see(&Frame {
            at: Duration::from_millis(millis.saturating_sub(*start.get_or_insert(millis))),
            lines: known(frame, layout.lines),
            level: known(frame, layout.level).map(|level| level as u8),
            preview: known(frame, layout.preview).map(|piece| PIECES[piece as usize]),
            field: Board::from_columns(Size::STANDARD, (0..10).map(column)),
        });
    }
    Ok(whole)
}

fn bits(frame: &[u8], (first, length): (usize, usize)) -> u64 {
    (first..first + length)
        .fold(0, |value, bit| value << 1 | u64::from(frame[bit / 8] >> (7 - bit % 8) & 1))
}

/// A field of all ones was not readable in the video.
fn known(frame: &[u8], field: (usize, usize)) -> Option<u64> {
    Some(bits(frame, field)).filter(|value| *value != (1 << field.1) - 1)
}
