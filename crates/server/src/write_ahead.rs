//! Holds back the messages about a match until its recording has caught up, so that on a healthy
//! disk no client hears of a round that `kill -9` could lose. Other matches do not wait.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use fnv::FnvHashMap;
use stackbout_protocol::{Outcome, Reply, Start, Turn, Update};

use crate::outbox::{ConnectionId, Output};

/// While a chunk has waited longer than this, the disk is behind, and nothing is held.
const MAX_WAIT: Duration = Duration::from_millis(2);

#[derive(Default)]
pub(crate) struct WriteAhead {
    /// How many chunks the disk has dealt with.
    written: usize,
    /// The chunks after those: each one's match, and when it is overdue.
    pending: VecDeque<(u64, Instant)>,
    /// Each with the count of written chunks that releases it.
    held: Vec<(usize, Output)>,
    /// That count for each connection's last held output, which later ones must not overtake.
    blocked: FnvHashMap<ConnectionId, usize>,
}

impl WriteAhead {
    /// Notes that a chunk of this match's recording has gone to the disk.
    pub(crate) fn push_chunk(&mut self, now: Instant, number: u64) {
        self.pending.push_back((number, now + MAX_WAIT));
    }

    pub(crate) fn push(&mut self, now: Instant, output: Output) {
        let (conn, number) = match &output {
            Output::Send(conn, reply) if !self.is_behind(now) => (*conn, match_of(reply)),
            Output::Send(conn, _) | Output::Close(conn) => (*conn, None),
            _ => return self.held.push((0, output)),
        };
        let chunk = number.and_then(|number| self.pending.iter().rposition(|it| it.0 == number));
        let own = chunk.map(|index| self.written + index + 1);
        let due = own.max(self.blocked.get(&conn).copied());
        self.blocked.extend(due.map(|due| (conn, due)));
        self.held.push((due.unwrap_or(0), output));
    }

    /// Notes how many chunks the disk has dealt with in all.
    pub(crate) fn set_written(&mut self, written: usize) {
        self.pending.drain(..written - self.written);
        self.written = written;
    }

    /// The outputs that may go.
    pub(crate) fn release(&mut self, now: Instant) -> Vec<Output> {
        let reached = if self.is_behind(now) { usize::MAX } else { self.written };
        self.blocked.retain(|_, due| *due > reached);
        self.held.extract_if(.., |it| it.0 <= reached).map(|it| it.1).collect()
    }

    fn is_behind(&self, now: Instant) -> bool {
        self.pending.front().is_some_and(|(_, overdue)| *overdue <= now)
    }

    /// When what is held is released, however the disk fares.
    pub(crate) fn deadline(&self) -> Option<Instant> {
        self.held.first().and(self.pending.front()).map(|(_, overdue)| *overdue)
    }
}

fn match_of(reply: &Reply) -> Option<u64> {
    match reply {
        Reply::Start(Start { number, .. })
        | Reply::Turn(Turn { number, .. })
        | Reply::Update(Update { number, .. })
        | Reply::Result(Outcome { number, .. }) => Some(*number),
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use stackbout_protocol::Table;

    use super::*;

    /// A round of a match that has one client, whose connection has the match's number.
    fn round(queue: &mut WriteAhead, now: Instant, number: u64) {
        queue.push_chunk(now, number);
        queue.push(now, update(number));
    }

    fn update(number: u64) -> Output {
        let update = Update::new(number, Table::plain(&[], &[]).into());
        Output::Send(ConnectionId(number), Reply::Update(update))
    }

    fn released(queue: &mut WriteAhead, now: Instant, written: usize) -> Vec<String> {
        let describe = |output| match output {
            Output::Send(conn, _) => format!("send {}", conn.0),
            Output::Close(conn) => format!("close {}", conn.0),
            other => panic!("{other:?}"),
        };
        queue.set_written(written);
        queue.release(now).into_iter().map(describe).collect()
    }

    #[test]
    fn a_match_waits_for_its_own_chunk_in_order_while_others_go_on() {
        let (mut queue, now) = (WriteAhead::default(), Instant::now());
        round(&mut queue, now, 1);
        queue.push(now, Output::Close(ConnectionId(1)));
        round(&mut queue, now, 2);
        queue.push(now, update(3));
        assert_eq!(released(&mut queue, now, 0), ["send 3"]);
        assert_eq!(released(&mut queue, now, 1), ["send 1", "close 1"]);
        assert_eq!(released(&mut queue, now, 2), ["send 2"]);
        assert_eq!(queue.deadline(), None);
    }

    #[test]
    fn a_slow_disk_costs_one_timed_wait_and_none_until_it_has_caught_up() {
        let (mut queue, now) = (WriteAhead::default(), Instant::now());
        round(&mut queue, now, 1);
        assert_eq!(released(&mut queue, now, 0), [""; 0]);
        let later = queue.deadline().unwrap();
        assert_eq!(later - now, Duration::from_millis(2));
        assert_eq!(released(&mut queue, later, 0), ["send 1"]);
        round(&mut queue, later, 1);
        assert_eq!(released(&mut queue, later, 0), ["send 1"]);
        queue.set_written(2);
        round(&mut queue, later, 1);
        assert_eq!(released(&mut queue, later, 2), [""; 0]);
    }
}
