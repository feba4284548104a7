//! The server's end of all UDP connections, without a socket.

use std::collections::{HashMap, HashSet};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use fnv::FnvHashMap;
use stackbout_protocol::udp::{Body, Channel, Packet};
use stackbout_protocol::{Encoding, Malformed, Reply, ServerCodec};

use crate::hub::Hub;
use crate::outbox::ConnectionId;
use crate::queue_meter::QueueMeter;
use crate::timers::Timers;

/// Clients ping after a second of quiet, so this much silence means that one is gone.
const SILENCE: Duration = Duration::from_secs(8);
/// How long the last messages of a closed connection are still resent.
pub(crate) const LINGER: Duration = Duration::from_secs(2);
/// Refused connections that may be kept for as long as it takes to tell them why.
pub(crate) const REFUSALS: usize = 256;
/// Ended connections that are remembered, so that a late copy of a first packet opens nothing.
const REMEMBERED: usize = 16_384;

#[derive(Default)]
pub(crate) struct UdpPort {
    /// The key of the hash that makes cookies. An unproved address costs no memory.
    cookie_key: RandomState,
    peers: FnvHashMap<ConnectionId, Peer>,
    /// By the id in their packets, which is the client's secret and so is never logged.
    ids: HashMap<u64, ConnectionId>,
    refused: HashSet<ConnectionId>,
    /// The latest ids, and the batch before them.
    ended: [HashSet<u64>; 2],
    timers: Timers<ConnectionId>,
    outgoing: Vec<(SocketAddr, Vec<u8>)>,
}

struct Peer {
    id: u64,
    address: SocketAddr,
    queue: QueueMeter,
    channel: Channel,
    codec: ServerCodec,
    /// When it is forgotten: after silence, or after lingering.
    expiry: Instant,
    closing: bool,
}

impl UdpPort {
    /// Takes what the socket gave. An error there concerns some earlier datagram of ours (Windows
    /// reports a client that has gone as a reset), and so concerns nobody else.
    pub(crate) fn received(
        &mut self,
        now: Instant,
        datagram: io::Result<(SocketAddr, &[u8])>,
        hub: &mut Hub,
    ) {
        let Ok((address, bytes)) = datagram else { return };
        let Some(Packet { id, cookie, body }) = Packet::decode(bytes) else { return };
        let is_proved = cookie == self.cookie(address, id);
        let conn = match (&body, self.ids.get(&id).copied()) {
            (Body::Close, Some(conn)) if is_proved => {
                return self.end(now, conn, "it closed the connection", hub);
            }
            (Body::Close | Body::Challenge, _) => return,
            _ if !is_proved => return self.answer(address, id, Body::Challenge),
            (_, Some(conn)) => conn,
            (Body::Data { receipt, .. } | Body::Ack(receipt), None)
                if receipt.next == 0
                    && !self.ended.iter().any(|ids| ids.contains(&id))
                    && let Some(conn) = self.open(now, address, id, hub) =>
            {
                conn
            }
            _ => return self.answer(address, id, Body::Close),
        };
        let Some(peer) = self.peers.get_mut(&conn) else { return };
        if std::mem::replace(&mut peer.address, address) != address {
            peer.channel.resend_all(now);
        }
        if peer.closing {
            peer.channel.handle(now, body, |_| {});
        } else {
            peer.expiry = now + SILENCE;
            peer.channel.handle(now, body, |bytes| peer.codec.feed(bytes));
            while let Some(request) = peer.codec.next_request() {
                let is_last = matches!(request, Err(Malformed::TooLarge(_)));
                hub.received(now, conn, request);
                if is_last {
                    break;
                }
            }
        }
        // Receiving only shortens the queue, so this refuses nothing new.
        let _ = peer.queue.set(peer.channel.backlog());
        // Not at once: the hub's answer may come first, and carry the acknowledgement.
        self.timers.set(conn, Some(now));
    }

    /// None if it is refused, and too many others are being told why.
    fn open(
        &mut self,
        now: Instant,
        address: SocketAddr,
        id: u64,
        hub: &mut Hub,
    ) -> Option<ConnectionId> {
        let (conn, admitted) = hub.opened(now, Some(address.ip()));
        if !admitted && self.refused.len() >= REFUSALS {
            return None;
        }
        self.refused.extend((!admitted).then_some(conn));
        let codec = ServerCodec::new(hub.config().limits.message_size);
        let (queue, channel) = (hub.queue_meter(), Channel::default());
        self.ids.insert(id, conn);
        self.peers
            .insert(conn, Peer { id, address, queue, channel, codec, expiry: now, closing: false });
        Some(conn)
    }

    fn cookie(&self, address: SocketAddr, id: u64) -> u64 {
        self.cookie_key.hash_one((address.ip(), address.port(), id))
    }

    fn answer(&mut self, address: SocketAddr, id: u64, body: Body) {
        let packet = Packet { id, cookie: self.cookie(address, id), body };
        self.outgoing.push((address, packet.encode()));
    }

    pub(crate) fn send(&mut self, now: Instant, conn: ConnectionId, reply: &Reply, hub: &mut Hub) {
        let Some(peer) = self.peers.get_mut(&conn).filter(|peer| !peer.closing) else { return };
        let mut bytes = Vec::new();
        peer.codec.encoding().unwrap_or(Encoding::Bincode).put(&mut bytes, reply);
        peer.channel.write(&bytes);
        self.timers.set(conn, Some(now));
        if let Err(refusal) = peer.queue.set(peer.channel.backlog()) {
            hub.hang_up(now, conn, &refusal.to_string(), Some(refusal));
        }
    }

    pub(crate) fn close(&mut self, now: Instant, conn: ConnectionId) {
        if let Some(peer) = self.peers.get_mut(&conn).filter(|peer| !peer.closing) {
            (peer.closing, peer.expiry) = (true, now + LINGER);
            self.timers.set(conn, Some(now));
        }
    }

    fn end(&mut self, now: Instant, conn: ConnectionId, cause: &str, hub: &mut Hub) {
        let Some(Peer { id, .. }) = self.peers.remove(&conn) else { return };
        self.ids.remove(&id);
        self.timers.set(conn, None);
        self.refused.remove(&conn);
        self.ended[0].insert(id);
        if self.ended[0].len() >= REMEMBERED {
            self.ended[1] = std::mem::take(&mut self.ended[0]);
        }
        hub.closed(now, conn, cause);
    }

    /// The datagrams that are due by now.
    pub(crate) fn poll(&mut self, now: Instant, hub: &mut Hub) -> Vec<(SocketAddr, Vec<u8>)> {
        for conn in self.timers.take_due(now) {
            let Some(peer) = self.peers.get_mut(&conn) else { continue };
            let Peer { id, address, expiry, .. } = *peer;
            if expiry <= now || (peer.closing && peer.channel.backlog() == 0) {
                self.answer(address, id, Body::Close);
                self.end(now, conn, "it has fallen silent", hub);
                continue;
            }
            // A client does not check the cookie, so none is worked out.
            let datagram = |body| (address, Packet { id, cookie: 0, body }.encode());
            self.outgoing.extend(std::iter::from_fn(|| peer.channel.poll(now)).map(datagram));
            self.timers.set(conn, Some(peer.channel.deadline().unwrap_or(expiry).min(expiry)));
        }
        std::mem::take(&mut self.outgoing)
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.timers.next()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.peers.is_empty()
    }
}
