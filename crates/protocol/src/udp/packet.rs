use bytes::{Buf, BufMut, Bytes};

/// No datagram is longer, so none is fragmented on any IPv6 path.
pub const MAX_DATAGRAM: usize = 1199;
pub(super) const MAX_SEGMENT: usize = MAX_DATAGRAM - 39;

const MAGIC: &[u8] = b"SB";
const DATA: u8 = 1;
const ACK: u8 = 2;
const CHALLENGE: u8 = 3;
const CLOSE: u8 = 4;

/// One datagram.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Packet {
    /// The connection. It is secret, since whoever knows it can move the connection.
    pub id: u64,
    pub cookie: u64,
    pub body: Body,
}

/// What a packet says. The server answers an unproved address only with a challenge, which is
/// shorter than the packets that it answers.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Body {
    /// Segment number `seq` of the sender's stream.
    Data {
        receipt: Receipt,
        seq: u64,
        bytes: Bytes,
    },
    Ack(Receipt),
    /// From the server: use this packet's cookie from now on.
    Challenge,
    Close,
}

/// What has arrived of the other side's stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Receipt {
    /// Every segment before this one.
    pub next: u64,
    /// Bit `i` stands for segment `next + i`.
    pub ahead: u32,
}

impl Packet {
    pub fn encode(&self) -> Vec<u8> {
        let (kind, receipt) = match self.body {
            Body::Data { receipt, .. } => (DATA, Some(receipt)),
            Body::Ack(receipt) => (ACK, Some(receipt)),
            Body::Challenge => (CHALLENGE, None),
            Body::Close => (CLOSE, None),
        };
        let mut out = Vec::with_capacity(MAX_DATAGRAM);
        out.put_slice(MAGIC);
        out.put_u8(kind);
        out.put_u64(self.id);
        out.put_u64(self.cookie);
        if let Some(Receipt { next, ahead }) = receipt {
            out.put_u64(next);
            out.put_u32(ahead);
        }
        if let Body::Data { seq, bytes, .. } = &self.body {
            out.put_u64(*seq);
            out.put_slice(bytes);
        }
        out
    }

    /// Read into a buffer longer than [`MAX_DATAGRAM`], so that a truncated datagram is refused.
    pub fn decode(datagram: &[u8]) -> Option<Self> {
        let mut rest = datagram.strip_prefix(MAGIC).filter(|_| datagram.len() <= MAX_DATAGRAM)?;
        let kind = rest.try_get_u8().ok()?;
        let (id, cookie) = (rest.try_get_u64().ok()?, rest.try_get_u64().ok()?);
        let mut receipt =
            || Some(Receipt { next: rest.try_get_u64().ok()?, ahead: rest.try_get_u32().ok()? });
        let body = match kind {
            DATA => {
                let (receipt, seq) = (receipt()?, rest.try_get_u64().ok()?);
                Body::Data { receipt, seq, bytes: rest.copy_to_bytes(rest.len()) }
            }
            ACK => Body::Ack(receipt()?),
            CHALLENGE => Body::Challenge,
            CLOSE => Body::Close,
            _ => return None,
        };
        rest.is_empty().then_some(Self { id, cookie, body })
    }
}
