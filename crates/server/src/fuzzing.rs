//! A hub and a UDP port under any bytes, on a virtual clock.

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use stackbout_engine::Rules;
use stackbout_protocol::udp::{Body, Packet};
use stackbout_protocol::{Encoding, Join, Place, Reply, ServerCodec, Turn};

use crate::Config;
use crate::hub::{Hub, Start};
use crate::outbox::{Conn, Output};
use crate::udp_port::UdpPort;

/// What the client at one of the TCP connections knows.
struct Guest {
    conn: Conn,
    codec: ServerCodec,
    token: Option<String>,
    turn: Option<Turn>,
}

/// Each step's first byte says who does what, and the rest is what they send.
pub fn serve<'a>(steps: impl Iterator<Item = &'a [u8]>) {
    let (mut now, from) = (Instant::now(), SocketAddr::from((Ipv4Addr::LOCALHOST, 1)));
    let config = Config { record: Some("unused".into()), ..Config::default() };
    let Ok(mut hub) = Hub::new(config, Start { now, unix_time: 0, secret: [1, 2] }) else { return };
    let (mut udp, mut cookies, mut guests) = (UdpPort::default(), HashMap::new(), HashMap::new());
    for (number, (&code, bytes)) in (0..).zip(steps.filter_map(<[u8]>::split_first)) {
        let guest = guests.entry(code % 4).or_insert_with(|| {
            hub.opened(now, Conn::Tcp(number), from.ip());
            let codec = ServerCodec::new(hub.limits().message_size);
            Guest { conn: Conn::Tcp(number), codec, token: None, turn: None }
        });
        match code / 4 % 8 {
            0 => now += Duration::from_millis(bytes.first().map_or(1, |it| u64::from(*it).pow(2))),
            1 => {
                let rules = Rules::default();
                let answer = |it: &Turn| Some(Place::new(it.turn, it.view(&rules)?.untouched()));
                if let Some(place) = guest.turn.as_ref().and_then(answer) {
                    hub.received(now, guest.conn, Ok(place.into()));
                }
            }
            2 => {
                hub.closed(now, guest.conn, "cut");
                guest.conn = Conn::Tcp(number + (1 << 32));
                hub.opened(now, guest.conn, from.ip());
                let join = Join { token: guest.token.clone(), ..Join::default() };
                hub.received(now, guest.conn, Ok(join.into()));
            }
            3 => guests.remove(&(code % 4)).iter().for_each(|it| hub.closed(now, it.conn, "cut")),
            4 => {
                // Nothing would get far without the cookie that a challenge has given.
                let proved = |packet: Packet| {
                    let cookie = cookies.get(&packet.id).copied().unwrap_or(0);
                    Packet { cookie, ..packet }.encode()
                };
                let datagram = Packet::decode(bytes).map_or(bytes.to_vec(), proved);
                udp.received(now, Ok((from, &datagram)), &mut hub);
            }
            _ => {
                guest.codec.feed(bytes);
                while let Some(request) = guest.codec.decode() {
                    let is_last = request.is_err();
                    hub.received(now, guest.conn, request);
                    if is_last {
                        break;
                    }
                }
            }
        }
        hub.wake(now);
        for output in hub.take_outputs() {
            match output {
                Output::Send(Conn::Udp(id), reply) => udp.send(now, id, &reply, &mut hub),
                Output::Send(conn, reply) => {
                    Encoding::JsonLines.put(&mut Vec::new(), &reply);
                    match (guests.values_mut().find(|guest| guest.conn == conn), reply) {
                        (Some(guest), Reply::Welcome(it)) => guest.token = Some(it.token),
                        (Some(guest), Reply::Turn(turn)) => guest.turn = Some(turn),
                        _ => {}
                    }
                }
                Output::Close(conn) => hub.closed(now, conn, "closed"),
                Output::Record(_) | Output::Summon { .. } => {}
            }
        }
        let sent = udp.poll(now, &mut hub).into_iter().filter_map(|it| Packet::decode(&it.1));
        cookies.extend(sent.filter(|it| it.body == Body::Challenge).map(|it| (it.id, it.cookie)));
    }
    hub.shut_down("the end");
}
