//! A hub and a UDP port under any bytes, on a virtual clock.

use std::collections::HashMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::time::{Duration, Instant};

use stackbout_engine::Rules;
use stackbout_protocol::udp::{Body, Packet};
use stackbout_protocol::{Encoding, Join, JoinOptions, Place, Reply, Request, ServerCodec, Turn};

use crate::Config;
use crate::hub::Hub;
use crate::outbox::{ConnectionId, Output};
use crate::shared::Start;
use crate::udp_port::UdpPort;

/// What the client at one of the TCP connections knows.
struct FakeClient {
    conn: ConnectionId,
    codec: ServerCodec,
    token: Option<String>,
    turn: Option<Turn>,
}

/// Each step's first byte says who does what, and the rest is what they send.
pub fn serve<'a>(steps: impl Iterator<Item = &'a [u8]>) {
    let (mut now, from) = (Instant::now(), SocketAddr::from((Ipv4Addr::LOCALHOST, 1)));
    let config = Config { record: Some("unused".into()), ..Config::default() };
    let Ok(mut hub) = Hub::new(config, Start { now, unix_time: 0, secret: [1, 2] }) else { return };
    let (mut udp, mut cookies, mut clients) = (UdpPort::default(), HashMap::new(), HashMap::new());
    for (&code, bytes) in steps.filter_map(<[u8]>::split_first) {
        let client = clients.entry(code % 4).or_insert_with(|| {
            let codec = ServerCodec::new(hub.config().limits.message_size);
            FakeClient { conn: hub.opened(now, Some(from.ip())).0, codec, token: None, turn: None }
        });
        match code / 4 % 8 {
            0 => now += Duration::from_millis(bytes.first().map_or(1, |it| u64::from(*it).pow(2))),
            1 => {
                let rules = Rules::default();
                let answer = |it: &Turn| Some(Place::new(it.turn, it.view(&rules)?.untouched()));
                if let Some(place) = client.turn.as_ref().and_then(answer) {
                    hub.received(now, client.conn, Ok(place.into()));
                }
            }
            2 => {
                hub.closed(now, client.conn, "cut");
                client.conn = hub.opened(now, Some(from.ip())).0;
                let join = Join { token: client.token.clone(), ..Join::default() };
                let join = Request::JoinWith { join: join.into(), options: JoinOptions::current() };
                hub.received(now, client.conn, Ok(join));
            }
            3 => clients.remove(&(code % 4)).iter().for_each(|it| hub.closed(now, it.conn, "cut")),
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
                client.codec.feed(bytes);
                while let Some(request) = client.codec.next_request() {
                    let is_last = request.is_err();
                    hub.received(now, client.conn, request);
                    if is_last {
                        break;
                    }
                }
            }
        }
        hub.wake(now);
        for output in hub.take_outputs() {
            match output {
                Output::Send(conn, reply) => {
                    udp.send(now, conn, &reply, &mut hub);
                    Encoding::JsonLines.put(&mut Vec::new(), &reply);
                    match (clients.values_mut().find(|client| client.conn == conn), reply) {
                        (Some(client), Reply::Welcome(it)) => client.token = Some(it.token),
                        (Some(client), Reply::Turn(turn)) => client.turn = Some(turn),
                        _ => {}
                    }
                }
                Output::Close(conn) => hub.closed(now, conn, "closed"),
                _ => {}
            }
        }
        let sent = udp.poll(now, &mut hub).into_iter().filter_map(|it| Packet::decode(&it.1));
        cookies.extend(sent.filter(|it| it.body == Body::Challenge).map(|it| (it.id, it.cookie)));
    }
    hub.shut_down("the end");
}
