//! The shell that recordings and models share: a magic number, a version, and checksummed frames.
//!
//! A frame is its payload's length (4 bytes), its kind (2), a check of those (2), the bincode
//! payload, and the payload's CRC-32 (4), all little-endian. The head has its own check so that a
//! damaged length is not taken for a file that was cut short.

use bincode::{Decode, Encode};

/// A kind of file.
#[derive(Clone, Copy, Debug)]
pub struct Format {
    /// What messages call it, such as `recording`.
    pub noun: &'static str,
    pub magic: [u8; 8],
    /// The version that is written, and the newest that is read.
    pub version: u16,
}

/// Models of every learner. The kind of the first frame tells which.
pub const MODEL: Format = Format { noun: "model", magic: *b"\x89SBM\r\n\x1a\n", version: 1 };

/// Why a file's frames cannot be read.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum ContainerError {
    #[error("it is not a stackbout {0}")]
    Foreign(&'static str),
    #[error("its format version is {found}, and this stackbout reads up to {known}; upgrade it")]
    Version { found: u16, known: u16 },
    #[error("it has a frame of kind {0}, which this stackbout does not know; upgrade it")]
    UnknownKind(u16),
    #[error("it is damaged at byte {0} (the checksum is wrong); restore it from a copy")]
    Checksum(usize),
    #[error("it is damaged at byte {0} (a frame cannot be decoded); restore it from a copy")]
    Payload(usize),
    #[error("it is cut short at byte {0}; restore it from a copy")]
    CutShort(usize),
}

const HEAD: usize = 8;
const CHECKSUM: usize = 4;
/// Bounds what decoding one frame may allocate.
const DECODE_LIMIT: usize = 64 << 20;

impl Format {
    /// The bytes with which a file begins.
    pub fn begin(&self) -> Vec<u8> {
        [&self.magic[..], &self.version.to_le_bytes()].concat()
    }

    pub fn recognises(&self, bytes: &[u8]) -> bool {
        bytes.starts_with(&self.magic)
    }

    /// The frames of a file, which end after the first error.
    pub fn frames<'a>(&self, bytes: &'a [u8]) -> Result<Frames<'a>, ContainerError> {
        let rest = bytes.strip_prefix(&self.magic).ok_or(ContainerError::Foreign(self.noun))?;
        let version = rest.first_chunk().ok_or(ContainerError::CutShort(bytes.len()))?;
        match u16::from_le_bytes(*version) {
            found if found == 0 || found > self.version => {
                Err(ContainerError::Version { found, known: self.version })
            }
            _ => Ok(Frames { bytes, at: self.magic.len() + version.len() }),
        }
    }
}

/// Appends a frame. Readers that do not know a kind of 0x8000 or more skip it.
pub fn push_frame(file: &mut Vec<u8>, kind: u16, payload: &impl Encode) {
    let start = file.len() + HEAD;
    file.resize(start, 0);
    // Encoding fails only for clocks, paths and borrowed cells, of which payloads have none.
    let length = bincode::encode_into_std_write(payload, file, bincode::config::standard());
    file[start - HEAD..start].copy_from_slice(&head(length.unwrap_or(0) as u32, kind));
    file.extend(crc32fast::hash(&file[start..]).to_le_bytes());
}

fn head(length: u32, kind: u16) -> [u8; HEAD] {
    let mut head = [0; HEAD];
    head[..4].copy_from_slice(&length.to_le_bytes());
    head[4..6].copy_from_slice(&kind.to_le_bytes());
    let check = crc32fast::hash(&head[..6]) as u16;
    head[6..].copy_from_slice(&check.to_le_bytes());
    head
}

/// See [`Format::frames`].
pub struct Frames<'a> {
    bytes: &'a [u8],
    at: usize,
}

/// A frame whose checksum is right.
pub struct Frame<'a> {
    pub kind: u16,
    payload: &'a [u8],
    at: usize,
}

impl<'a> Frames<'a> {
    fn read(&self) -> Result<Frame<'a>, ContainerError> {
        let (at, rest) = (self.at, &self.bytes[self.at..]);
        let (&found, body) =
            rest.split_first_chunk::<HEAD>().ok_or(ContainerError::CutShort(at))?;
        let length = u32::from_le_bytes([found[0], found[1], found[2], found[3]]);
        let kind = u16::from_le_bytes([found[4], found[5]]);
        if found != head(length, kind) {
            // After a power cut, some file systems show the unwritten end of a file as zeros.
            return Err(match rest.iter().all(|&byte| byte == 0) {
                true => ContainerError::CutShort(at),
                false => ContainerError::Checksum(at),
            });
        }
        let whole = body.split_at_checked(length as usize);
        let (payload, checksum) = whole
            .and_then(|(payload, rest)| Some((payload, rest.first_chunk::<CHECKSUM>()?)))
            .ok_or(ContainerError::CutShort(at))?;
        match crc32fast::hash(payload) == u32::from_le_bytes(*checksum) {
            true => Ok(Frame { kind, payload, at }),
            false => Err(ContainerError::Checksum(at)),
        }
    }
}

impl<'a> Iterator for Frames<'a> {
    type Item = Result<Frame<'a>, ContainerError>;

    fn next(&mut self) -> Option<Self::Item> {
        let frame = (self.at < self.bytes.len()).then(|| self.read())?;
        self.at = match &frame {
            Ok(frame) => self.at + HEAD + frame.payload.len() + CHECKSUM,
            Err(_) => self.bytes.len(),
        };
        Some(frame)
    }
}

impl Frame<'_> {
    pub fn decode<T: Decode<()>>(&self) -> Result<T, ContainerError> {
        let config = bincode::config::standard().with_limit::<DECODE_LIMIT>();
        match bincode::decode_from_slice(self.payload, config) {
            Ok((payload, used)) if used == self.payload.len() => Ok(payload),
            _ => Err(self.invalid()),
        }
    }

    /// The error for a payload that decodes to something impossible.
    pub(crate) fn invalid(&self) -> ContainerError {
        ContainerError::Payload(self.at)
    }

    /// Passes over a frame of an unknown kind, if its kind allows that.
    pub fn skip(&self) -> Result<(), ContainerError> {
        if self.kind >= 0x8000 { Ok(()) } else { Err(ContainerError::UnknownKind(self.kind)) }
    }
}
