//! Cutting a stream of bytes into messages, for TCP, UDP and pipes alike.

use bytes::BytesMut;
use tokio_util::codec::{AnyDelimiterCodec, Decoder, LengthDelimitedCodec};

use crate::{Code, JoinOptions, Refusal, Reply, Request, binary, json};

/// How a connection writes its messages.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Encoding {
    /// Each message follows its length in four bytes, big-endian.
    Bincode,
    /// One JSON object a line.
    JsonLines,
}

/// Bytes that are not a message.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum Malformed {
    /// The stream cannot be followed any further.
    #[error("a message is longer than the limit of {0} bytes (the `message_size`)")]
    TooLarge(usize),
    #[error("a bincode message cannot be decoded")]
    Bincode,
    #[error("{line:?} is not a message ({cause}); send one JSON object with a `type` on each line")]
    Json { line: String, cause: String },
}

impl From<Malformed> for Refusal {
    fn from(malformed: Malformed) -> Self {
        let too_large = matches!(malformed, Malformed::TooLarge(_));
        let code = if too_large { Code::TooLarge } else { Code::Malformed };
        Self { closing: too_large, ..Self::new(code, malformed) }
    }
}

impl Encoding {
    /// Appends a message from the server.
    pub fn put(self, out: &mut Vec<u8>, reply: &Reply) {
        match self {
            Self::Bincode => binary::put_reply(out, reply),
            Self::JsonLines => {
                json::put_reply(out, reply);
                out.push(b'\n');
            }
        }
    }
}

fn frames(limit: usize) -> LengthDelimitedCodec {
    LengthDelimitedCodec::builder().max_frame_length(limit).new_codec()
}

/// Reads what a client sends, in whichever encoding its first byte shows.
#[derive(Debug)]
pub struct ServerCodec {
    limit: usize,
    encoding: Option<Encoding>,
    frames: LengthDelimitedCodec,
    lines: AnyDelimiterCodec,
    /// From an extension, until the `join` that follows it.
    options: Option<JoinOptions>,
    unread: BytesMut,
}

impl ServerCodec {
    /// `limit` is the longest message in bytes.
    pub fn new(limit: usize) -> Self {
        let lines = AnyDelimiterCodec::new_with_max_length(b"\n".into(), Vec::new(), limit);
        Self {
            limit,
            encoding: None,
            frames: frames(limit),
            lines,
            options: None,
            unread: BytesMut::new(),
        }
    }

    /// The client's encoding, once it has sent a byte.
    pub fn encoding(&self) -> Option<Encoding> {
        self.encoding
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        // A length begins with a zero byte, and text never does.
        let shown = |first: &u8| if *first == 0 { Encoding::Bincode } else { Encoding::JsonLines };
        self.encoding = self.encoding.or(bytes.first().map(shown));
        self.unread.extend_from_slice(bytes);
    }

    /// Whether a message has begun and not ended.
    pub fn has_partial_message(&self) -> bool {
        !self.unread.is_empty()
    }

    /// The next whole message. Stop reading after [`Malformed::TooLarge`].
    pub fn decode(&mut self) -> Option<Result<Request, Malformed>> {
        let too_large = Malformed::TooLarge(self.limit);
        match self.encoding? {
            Encoding::Bincode => match self.frames.decode(&mut self.unread).transpose()? {
                Ok(frame) => {
                    Some(binary::get_request(&frame, &mut self.options).ok_or(Malformed::Bincode))
                }
                Err(_) => Some(Err(too_large)),
            },
            Encoding::JsonLines => match self.lines.decode(&mut self.unread).transpose()? {
                Ok(line) => Some(request_from_json(&line)),
                Err(_) => Some(Err(too_large)),
            },
        }
    }

    /// As [`ServerCodec::decode`], but every `join` comes as [`Request::JoinWith`], with the options
    /// that its encoding implies if it states none.
    pub fn next_request(&mut self) -> Option<Result<Request, Malformed>> {
        Some(match (self.decode()?, JoinOptions::implied_by(self.encoding?)) {
            (Ok(Request::Join(join)), options) => Ok(Request::JoinWith { join, options }),
            (decoded, _) => decoded,
        })
    }
}

fn request_from_json(line: &[u8]) -> Result<Request, Malformed> {
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Ok(Request::Unknown);
    }
    let malformed = |cause: &str| Malformed::Json {
        line: String::from_utf8_lossy(line).chars().take(60).collect(),
        cause: cause.chars().take(200).collect(),
    };
    // serde would also take an array for a tagged enum, and call a printed list an unknown type.
    if !line.starts_with(b"{") {
        return Err(malformed("it is no JSON object"));
    }
    let malformed = |error: serde_json::Error| malformed(&error.to_string());
    match serde_json::from_slice(line).map_err(malformed)? {
        Request::Join(join) => match serde_json::from_slice(line).map_err(malformed)? {
            options if options == JoinOptions::default() => Ok(Request::Join(join)),
            options => Ok(Request::JoinWith { join, options }),
        },
        request => Ok(request),
    }
}

/// Reads and writes bincode for a client.
///
/// ```
/// # use stackbout_protocol::{ClientCodec, Reply};
/// let mut codec = ClientCodec::default();
/// codec.feed(&[0, 0, 0, 2, 0, 9]);
/// assert_eq!(codec.decode(), Some(Ok(Reply::Pong)));
/// ```
#[derive(Debug)]
pub struct ClientCodec {
    extensions: binary::Extensions,
    names: binary::Names,
    frames: LengthDelimitedCodec,
    unread: BytesMut,
}

impl Default for ClientCodec {
    fn default() -> Self {
        Self {
            extensions: Default::default(),
            names: Default::default(),
            frames: frames(Self::LIMIT),
            unread: BytesMut::new(),
        }
    }
}

impl ClientCodec {
    /// The longest reply, which is the list of a full server's rooms.
    const LIMIT: usize = 2 << 20;

    /// Appends a message for the server.
    pub fn put(out: &mut Vec<u8>, request: &Request) {
        binary::put_request(out, request);
    }

    pub fn feed(&mut self, bytes: &[u8]) {
        self.unread.extend_from_slice(bytes);
    }

    /// The next whole message. Stop reading after an error.
    pub fn decode(&mut self) -> Option<Result<Reply, Malformed>> {
        match self.frames.decode(&mut self.unread).transpose()? {
            Ok(frame) => Some(
                binary::get_reply(&frame, &mut self.extensions, &mut self.names)
                    .ok_or(Malformed::Bincode),
            ),
            Err(_) => Some(Err(Malformed::TooLarge(Self::LIMIT))),
        }
    }
}

#[cfg(test)]
mod compatibility;
#[cfg(test)]
mod tests;
