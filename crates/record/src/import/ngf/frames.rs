//! The bytes of an `.ngf` file: gzip around fixed-size frames, whose fields are packed most
//! significant bit first.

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

pub(crate) fn recognises(bytes: &[u8]) -> bool {
    bytes.starts_with(&[0x1f, 0x8b])
}

/// Shows each frame to `see`, and returns whether the file was whole.
pub(super) fn read(gzip: &[u8], mut see: impl FnMut(&Frame)) -> Result<bool, ImportError> {
    let refuse = |cause: String| Err(ImportError::File(cause));
    let mut bytes = Vec::new();
    let whole = match MultiGzDecoder::new(gzip).take(MAX_UNPACKED + 1).read_to_end(&mut bytes) {
        Ok(_) => true,
        Err(error) if error.kind() == ErrorKind::UnexpectedEof => false,
        Err(error) => return refuse(format!("it is damaged ({error}); download it again")),
    };
    if bytes.len() as u64 > MAX_UNPACKED {
        return refuse(format!("it unpacks to over {} MB, more than any game", MAX_UNPACKED >> 20));
    }

    let (mut rest, mut start) = (&bytes[..], None);
    while !rest.is_empty() {
        let Some(layout) = LAYOUTS.get((bits(rest, VERSION) as usize).wrapping_sub(1)) else {
            let at = bytes.len() - rest.len();
            return refuse(format!(
                "it is gzip, but byte {at} inside begins no NestrisChamps frame of version 1 to 3; \
                 unpack it first if it holds something else"
            ));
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
