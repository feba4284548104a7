//! The hub, the UDP port and real dialers, joined by a simulated network.

use std::collections::BTreeMap;
use std::io;

use stackbout_engine::Stream;
use stackbout_protocol::ClientCodec;
use stackbout_protocol::udp::{Body, Dialer, MAX_DATAGRAM, Packet};
use stackbout_record::Change;

use super::*;
use crate::udp_port::UdpPort;

/// Chances in a hundred, and the longest delay in milliseconds.
#[derive(Clone, Copy, Default)]
struct Conditions {
    loss: usize,
    doubling: usize,
    delay: usize,
}

/// A bot behind a router.
struct Remote {
    address: SocketAddr,
    dialer: Dialer,
    codec: ClientCodec,
    /// Like the real client, it pings after a second of quiet.
    ping_at: Instant,
    alive: bool,
    heard: Vec<Reply>,
    results: usize,
}

impl Remote {
    fn send(&mut self, request: impl Into<Request>) {
        let mut bytes = Vec::new();
        ClientCodec::put(&mut bytes, &request.into());
        self.dialer.write(&bytes);
    }
}

struct Network {
    hub: Hub,
    port: UdpPort,
    now: Instant,
    conditions: Conditions,
    chance: Stream,
    remotes: Vec<Remote>,
    /// By time of arrival: whether it is for the server, the client's address, and the bytes.
    air: BTreeMap<(Instant, u64), (bool, SocketAddr, Vec<u8>)>,
    recordings: BTreeMap<u64, Vec<u8>>,
}

impl Network {
    fn new(settings: &str, bots: u16, conditions: Conditions) -> Self {
        let now = Instant::now();
        let remote = |number: u16| {
            let (address, dialer) =
                ((Ipv4Addr::LOCALHOST, 1000 + number).into(), Dialer::new(number.into()));
            let (codec, heard) = Default::default();
            let mut remote = Remote {
                address,
                dialer,
                codec,
                ping_at: now + Duration::from_secs(1),
                alive: true,
                heard,
                results: 0,
            };
            remote.send(Join::named(format!("bot {number}")));
            remote
        };
        let (port, air, recordings) = Default::default();
        let remotes = (0..bots).map(remote).collect();
        Self {
            hub: hub(now, settings),
            port,
            now,
            conditions,
            chance: Stream::new(22, 0),
            remotes,
            air,
            recordings,
        }
    }

    fn post(&mut self, to_server: bool, address: SocketAddr, datagram: Vec<u8>) {
        assert!(datagram.len() < 1200);
        let Conditions { loss, doubling, delay } = self.conditions;
        for _ in 0..1 + usize::from(self.chance.below(100) < doubling) {
            let arrival = self.now + Duration::from_millis(self.chance.below(delay + 1) as u64);
            if self.chance.below(100) >= loss {
                self.air.insert(
                    (arrival, self.chance.next_u64()),
                    (to_server, address, datagram.clone()),
                );
            }
        }
    }

    /// Sends what everyone has to send, and moves on to the next thing that happens.
    fn step(&mut self) {
        let now = self.now;
        self.hub.wake(now);
        for output in self.hub.take_outputs() {
            match output {
                Output::Send(id, reply) => self.port.send(now, id, &reply, &mut self.hub),
                Output::Close(id) => self.port.close(now, id),
                Output::Record(chunk) => {
                    self.recordings.entry(chunk.number).or_default().extend(chunk.bytes)
                }
                Output::Finished(_) | Output::Ladder(_) => {}
                other => panic!("{other:?}"),
            }
        }
        let mut outgoing: Vec<_> = self
            .port
            .poll(now, &mut self.hub)
            .into_iter()
            .map(|(to, it)| (false, to, it))
            .collect();
        for remote in self.remotes.iter_mut().filter(|remote| remote.alive) {
            if remote.ping_at <= now {
                remote.send(Request::Ping);
                remote.ping_at = now + Duration::from_millis(500);
            }
            outgoing.extend(
                std::iter::from_fn(|| remote.dialer.poll(now)).map(|it| (true, remote.address, it)),
            );
        }
        outgoing
            .into_iter()
            .for_each(|(to_server, address, datagram)| self.post(to_server, address, datagram));

        let remotes = self
            .remotes
            .iter()
            .filter(|it| it.alive)
            .flat_map(|it| [it.dialer.deadline(), Some(it.ping_at)]);
        let arrival = self.air.first_key_value().map(|((time, _), _)| *time);
        let next =
            remotes.chain([arrival, self.hub.deadline(), self.port.deadline()]).flatten().min();
        self.now = if self.hub.has_outputs() { now } else { next.unwrap().max(now) };
        if arrival.is_some_and(|time| time <= self.now) {
            let (to_server, address, datagram) = self.air.pop_first().unwrap().1;
            if to_server {
                self.port.received(self.now, Ok((address, &datagram)), &mut self.hub);
            } else if let Some(remote) =
                self.remotes.iter_mut().find(|it| it.alive && it.address == address)
            {
                remote
                    .dialer
                    .handle(self.now, &datagram, |bytes| remote.codec.feed(bytes))
                    .unwrap();
                while let Some(reply) = remote.codec.decode() {
                    remote.ping_at = self.now + Duration::from_secs(1);
                    match reply.unwrap() {
                        Reply::Turn(turn) => remote.send(sound(&turn)),
                        Reply::Result(_) => remote.results += 1,
                        reply @ (Reply::Welcome(_) | Reply::Error(_)) => remote.heard.push(reply),
                        _ => {}
                    }
                }
            }
        }
    }

    fn run_until(&mut self, done: impl Fn(&Self) -> bool) {
        let give_up = self.now + Duration::from_secs(1_000_000);
        while !done(self) {
            assert!(self.now < give_up);
            self.step();
        }
    }

    /// Plays all matches, and returns all that happened in them apart from the times.
    fn play(&mut self) -> Vec<Vec<(usize, Change)>> {
        self.run_until(|it| {
            it.hub.is_done()
                && it
                    .remotes
                    .iter()
                    .all(|remote| !remote.alive || remote.results == it.recordings.len())
        });
        let changes = |bytes: &Vec<u8>| {
            let recording = Recording::from_bytes(bytes).unwrap();
            recording.entries().iter().map(|entry| (entry.seat, entry.change.clone())).collect()
        };
        self.recordings.values().map(changes).collect()
    }
}

const SHORT_MATCHES: &str = "players=3 width=6 height=8 sudden_death=20";

#[test]
fn a_thousand_matches_go_the_same_through_loss_doubling_and_delay() {
    let settings = format!("{SHORT_MATCHES} matches=1000");
    let perfect = Network::new(&settings, 3, Conditions::default()).play();
    let mut lossy = Network::new(&settings, 3, Conditions { loss: 20, doubling: 20, delay: 200 });
    assert!(lossy.play() == perfect);
    assert!(perfect.len() == 1000 && perfect.iter().map(Vec::len).sum::<usize>() > 100_000);
    for remote in &lossy.remotes {
        assert!(
            matches!(remote.heard[..], [Reply::Welcome(_)]),
            "a message acted twice or late: {:?}",
            remote.heard
        );
    }
}

#[test]
fn a_client_keeps_its_seat_when_its_address_changes_mid_match() {
    let (settings, conditions) =
        (format!("{SHORT_MATCHES} matches=20"), Conditions { loss: 10, doubling: 10, delay: 50 });
    let mut roaming = Network::new(&settings, 3, conditions);
    for port in 2000..2010 {
        let later = roaming.now + Duration::from_secs(3);
        roaming.run_until(|network| network.now >= later);
        roaming.remotes[0].address.set_port(port);
    }
    assert!(!roaming.hub.is_done());
    assert!(roaming.play() == Network::new(&settings, 3, Conditions::default()).play());
}

#[test]
fn a_reset_from_one_crashed_client_costs_only_that_client() {
    let mut network = Network::new(
        "players=3 matches=1 turn_time=0 max_pieces=30",
        3,
        Conditions { delay: 10, ..Conditions::default() },
    );
    network.run_until(|network| network.recordings.values().any(|bytes| bytes.len() > 700));
    network.remotes[1].alive = false;
    network.port.received(
        network.now,
        Err(io::ErrorKind::ConnectionReset.into()),
        &mut network.hub,
    );
    network.play();
    let recording = Recording::from_bytes(&network.recordings[&1]).unwrap();
    let endings: Vec<_> = recording.last().iter().map(|game| game.finish.unwrap().ending).collect();
    assert_eq!(endings, [Ending::Survived, Ending::Left, Ending::Survived]);
}

#[test]
fn an_address_that_has_not_answered_a_challenge_gets_no_more_than_it_sent_and_costs_nothing() {
    let now = Instant::now();
    let (mut hub, mut port, mut chance) = (hub(now, ""), UdpPort::default(), Stream::new(1, 0));
    let mut dialer = Dialer::new(7);
    dialer.write(b"{\"type\":\"list\"}\n");
    let hello = dialer.poll(now).unwrap();
    let (own, forged) = ((Ipv4Addr::LOCALHOST, 1).into(), (Ipv4Addr::LOCALHOST, 2).into());
    port.received(now, Ok((own, &hello)), &mut hub);
    dialer.handle(now, &port.poll(now, &mut hub)[0].1, |_| {}).unwrap();
    // Its cookie is good, but for another address.
    let proved = dialer.poll(now).unwrap();

    let mut answers = 0;
    for _ in 0..5000 {
        let mut datagram = proved[..1 + chance.below(proved.len())].to_vec();
        let at = chance.below(datagram.len());
        datagram[at] ^= chance.below(4) as u8;
        port.received(now, Ok((forged, &datagram)), &mut hub);
        let answer = port.poll(now, &mut hub);
        assert!(answer.iter().map(|it| it.1.len()).sum::<usize>() <= datagram.len());
        assert!(answer.iter().all(|it| Packet::decode(&it.1).unwrap().body == Body::Challenge));
        answers += answer.len();
    }
    assert!(answers > 500 && port.is_empty() && port.deadline().is_none() && !hub.has_outputs());
}

#[test]
fn a_late_copy_of_a_first_packet_joins_nobody() {
    let mut network = Network::new("", 1, Conditions::default());
    network.run_until(|network| !network.port.is_empty());
    let (address, later) = (network.remotes[0].address, network.now + Duration::from_secs(1));
    let (copy, farewell) =
        (network.remotes[0].dialer.poll(later).unwrap(), network.remotes[0].dialer.farewell());
    assert!(
        copy.len() < MAX_DATAGRAM
            && matches!(Packet::decode(&copy).unwrap().body, Body::Data { seq: 0, .. })
    );
    for datagram in [farewell, copy] {
        network.port.received(later, Ok((address, &datagram)), &mut network.hub);
    }
    assert!(network.port.is_empty());
}
