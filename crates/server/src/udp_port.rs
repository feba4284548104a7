//! The server's end of all UDP connections, without a socket.

use std::collections::{HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use stackbout_protocol::udp::{Body, Channel, Packet};
use stackbout_protocol::{Encoding, Malformed, Reply, ServerCodec};

use crate::alarms::Alarms;
use crate::hub::Hub;
use crate::outbox::Conn;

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
    peers: HashMap<u64, Peer>,
    refused: HashSet<u64>,
    ended: HashSet<u64>,
    ended_in_order: VecDeque<u64>,
    alarms: Alarms<u64>,
    outgoing: Vec<(SocketAddr, Vec<u8>)>,
}

struct Peer {
    address: SocketAddr,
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
        let (Body::Data { receipt, .. } | Body::Ack(receipt)) = body else {
            if body == Body::Close && cookie == self.cookie(address, id) {
                self.end(now, id, "it closed the connection", hub);
            }
            return;
        };
        if cookie != self.cookie(address, id) {
            return self.answer(address, id, Body::Challenge);
        }
        if !self.peers.contains_key(&id) {
            if receipt.next > 0 || self.ended.contains(&id) {
                return self.answer(address, id, Body::Close);
            }
            if !hub.opened(now, Conn::Udp(id), address.ip()) {
                if self.refused.len() >= REFUSALS {
                    return self.answer(address, id, Body::Close);
                }
                self.refused.insert(id);
            }
            let codec = ServerCodec::new(hub.limits().message_size);
            self.peers.insert(
                id,
                Peer { address, channel: Channel::default(), codec, expiry: now, closing: false },
            );
        }
        let Some(peer) = self.peers.get_mut(&id) else { return };
        if std::mem::replace(&mut peer.address, address) != address {
            peer.channel.resend_all(now);
        }
        if peer.closing {
            peer.channel.handle(now, body, |_| {});
        } else {
            peer.expiry = now + SILENCE;
            peer.channel.handle(now, body, |bytes| peer.codec.feed(bytes));
            while let Some(request) = peer.codec.decode() {
                let is_last = matches!(request, Err(Malformed::TooLarge(_)));
                hub.received(now, Conn::Udp(id), request);
                if is_last {
                    break;
                }
            }
        }
        // Not at once: the hub's answer may come first, and carry the acknowledgement.
        self.alarms.set(id, Some(now));
    }

    fn cookie(&self, address: SocketAddr, id: u64) -> u64 {
        self.cookie_key.hash_one((address.ip(), address.port(), id))
    }

    fn answer(&mut self, address: SocketAddr, id: u64, body: Body) {
        self.outgoing
            .push((address, Packet { id, cookie: self.cookie(address, id), body }.encode()));
    }

    pub(crate) fn send(&mut self, now: Instant, id: u64, reply: &Reply, hub: &mut Hub) {
        let Some(peer) = self.peers.get_mut(&id).filter(|peer| !peer.closing) else { return };
        let mut bytes = Vec::new();
        peer.codec.encoding().unwrap_or(Encoding::Bincode).put(&mut bytes, reply);
        let (most, before) = (hub.limits().queue_size, peer.channel.backlog());
        peer.channel.write(&bytes);
        self.alarms.set(id, Some(now));
        if before <= most && before + bytes.len() > most {
            hub.clogged(now, Conn::Udp(id));
        }
    }

    pub(crate) fn close(&mut self, now: Instant, id: u64) {
        if let Some(peer) = self.peers.get_mut(&id).filter(|peer| !peer.closing) {
            (peer.closing, peer.expiry) = (true, now + LINGER);
            self.alarms.set(id, Some(now));
        }
    }

    fn end(&mut self, now: Instant, id: u64, cause: &str, hub: &mut Hub) {
        if self.peers.remove(&id).is_none() {
            return;
        }
        self.alarms.set(id, None);
        self.refused.remove(&id);
        self.ended.insert(id);
        self.ended_in_order.push_back(id);
        if self.ended_in_order.len() > REMEMBERED {
            self.ended_in_order.pop_front().map(|oldest| self.ended.remove(&oldest));
        }
        hub.closed(now, Conn::Udp(id), cause);
    }

    /// The datagrams that are due by now.
    pub(crate) fn poll(&mut self, now: Instant, hub: &mut Hub) -> Vec<(SocketAddr, Vec<u8>)> {
        for id in self.alarms.take_due(now) {
            let Some(peer) = self.peers.get_mut(&id) else { continue };
            let address = peer.address;
            if peer.expiry <= now || (peer.closing && peer.channel.backlog() == 0) {
                self.answer(address, id, Body::Close);
                self.end(now, id, "it has fallen silent", hub);
                continue;
            }
            // A client does not check the cookie, so none is worked out.
            let datagram = |body| (address, Packet { id, cookie: 0, body }.encode());
            self.outgoing.extend(std::iter::from_fn(|| peer.channel.poll(now)).map(datagram));
            self.alarms.set(
                id,
                Some(peer.channel.deadline().map_or(peer.expiry, |due| due.min(peer.expiry))),
            );
        }
        std::mem::take(&mut self.outgoing)
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.alarms.next()
    }

    pub(crate) fn is_empty(&self) -> bool {
        self.peers.is_empty()
    }
}
