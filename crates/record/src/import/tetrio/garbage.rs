//! One player's side of the exchange of garbage: attacks that cross on the network, wait, are
//! cancelled and rise.

use std::collections::VecDeque;
use std::ops::Range;

use stackbout_engine::{Clear, Rules};

use super::file::Attack;
use super::options::GarbageOptions;
use super::random::Random;

/// Many times what buries a player.
const MAX_WAITING: usize = 1000;
const MAX_RECEIVED: usize = 100_000;

/// A row that was sent to the player. Rows leave the queue in the order in which they came.
#[derive(Clone, Copy, Default)]
pub(super) struct ReceivedRow {
    /// Drawn only when it rises. A row that never does has the hole of the time when it left.
    pub(super) hole: usize,
    /// The count of placements from which it could rise, or at which it was cancelled.
    pub(super) due: Option<u64>,
}

/// What is left of an attack in the queue.
struct Packet {
    id: u32,
    rows: usize,
    /// The frame from which it can rise, once the server has confirmed it.
    ready_at: Option<u32>,
}

pub(super) struct Exchange {
    rules: Rules,
    pub(super) options: GarbageOptions,
    random: Random,
    hole: Option<usize>,
    /// Whether `hole` was drawn for the next row.
    is_hole_new: bool,
    pub(super) received: Vec<ReceivedRow>,
    /// How many of them have risen or were cancelled.
    gone: usize,
    /// The rows after those, which have their holes and are about to enter.
    entering: usize,
    next_entry_at: u32,
    /// The rows after those.
    packets: VecDeque<Packet>,
    /// Own attacks that the opponent may not have seen: their numbers and rows.
    in_flight: VecDeque<(u32, usize)>,
    attacks_sent: u32,
    pub(super) rows_earned: usize,
    pub(super) rows_sent: usize,
}

impl Exchange {
    pub(super) fn new(rules: Rules, options: GarbageOptions, seed: u64) -> Self {
        Self {
            rules,
            options,
            random: Random::new(seed),
            hole: None,
            is_hole_new: false,
            received: Vec::new(),
            gone: 0,
            entering: 0,
            next_entry_at: 0,
            packets: VecDeque::new(),
            in_flight: VecDeque::new(),
            attacks_sent: 0,
            rows_earned: 0,
            rows_sent: 0,
        }
    }

    /// The rows on their way, as indices of `received`.
    pub(super) fn waiting(&self) -> Range<usize> {
        self.gone..self.received.len()
    }

    /// Queues an attack, less the own attacks that crossed it, and returns its rows.
    pub(super) fn receive(&mut self, attack: Attack) -> Result<Range<usize>, String> {
        let mut rows = attack.rows as usize;
        while let Some((id, own)) = self.in_flight.front_mut() {
            if *id > attack.acknowledged {
                let crossed = rows.min(*own);
                (rows, *own) = (rows - crossed, *own - crossed);
                if *own > 0 {
                    break;
                }
            }
            self.in_flight.pop_front();
        }
        if self.waiting().len().saturating_add(rows) > MAX_WAITING {
            return Err(format!("over {MAX_WAITING} rows of garbage wait at once"));
        }
        if self.received.len() + rows > MAX_RECEIVED {
            return Err("it has over 100,000 rows of garbage, the limit for a round".into());
        }
        if rows > 0 {
            self.packets.push_back(Packet { id: attack.id, rows, ready_at: None });
        }
        let first = self.received.len();
        self.received.resize(first + rows, ReceivedRow::default());
        Ok(first..first + rows)
    }

    pub(super) fn confirm(&mut self, attack: Attack, frame: u32) {
        if let Some(packet) = self.packets.iter_mut().find(|packet| packet.id == attack.id) {
            packet.ready_at = Some(frame.saturating_add(self.options.travel));
        }
    }

    /// Follows the player's placement number `placed`.
    pub(super) fn lock(&mut self, clear: &Clear, placed: u64, frame: u32) {
        if self.options.gradual.is_none() {
            let ready = self.packets.iter().take_while(|it| it.is_ready(frame)).map(|it| it.rows);
            for row in &mut self.received[self.gone..][..ready.sum()] {
                row.due.get_or_insert(placed);
            }
        }
        if clear.rows == 0 {
            return self.admit(frame);
        }
        for rows in self.packets_of(clear) {
            self.attack(rows, placed);
        }
        if let Some((_, pause)) = self.options.gradual {
            self.next_entry_at = self.next_entry_at.max(frame.saturating_add(pause));
        }
    }

    /// The attacks that a clear makes, in order: a surge in thirds, its own, and a perfect clear's.
    fn packets_of(&self, clear: &Clear) -> [usize; 5] {
        let (parts, multiplier) =
            (self.rules.attack_table.parts(clear), self.options.multiplier.value);
        let multiplied = |rows: f64| ((rows * multiplier) as usize).min(MAX_WAITING);
        let mut own = parts.quarters as f64 / 4.0;
        if clear.combo > 1 {
            // The engine has rounded a long combo's least attack down, which the multiplier would show.
            own = own.max((1.25 * clear.combo as f64).ln_1p());
        }
        let surge = multiplied(parts.surge as f64);
        let third = (surge + 1) / 3;
        let own = multiplied(own) + parts.garbage_clear;
        [third, third, surge - 2 * third, own, multiplied(parts.perfect as f64)]
    }

    /// Cancels what waits, and sends the rest.
    fn attack(&mut self, rows: usize, placed: u64) {
        self.rows_earned += rows;
        let waiting = self.waiting().len();
        // TETR.IO decides this for each packet, where the engine does for a whole attack.
        let is_doubled = placed <= self.rules.opener_pieces.into() && waiting >= self.rows_sent;
        for _ in 0..waiting.min(if is_doubled { 2 * rows } else { rows }) {
            if self.entering > 0 {
                self.entering -= 1;
            } else {
                self.received[self.gone].hole = self.hole.unwrap_or(0);
                self.take_row();
            }
            self.received[self.gone].due.get_or_insert(placed);
            self.gone += 1;
        }
        if let sent @ 1.. = rows.saturating_sub(waiting) {
            self.attacks_sent += 1;
            self.rows_sent += sent;
            self.in_flight.push_back((self.attacks_sent, sent));
        }
    }

    /// Gives holes to the rows that are ready, up to the cap.
    fn admit(&mut self, frame: u32) {
        let was_idle = self.entering == 0;
        for _ in 0..self.rules.garbage_cap.map_or(0, |cap| cap.get()) {
            if !self.packets.front().is_some_and(|packet| packet.is_ready(frame)) {
                break;
            }
            let moves = self.hole.is_none() || self.random.fraction() < self.options.hole_change.1;
            if moves && !self.is_hole_new {
                self.draw_hole();
            }
            self.is_hole_new = false;
            self.received[self.gone + self.entering].hole = self.hole.unwrap_or(0);
            self.entering += 1;
            self.take_row();
        }
        // The first row waits as long as each does for the one before it.
        if was_idle
            && self.entering > 0
            && let Some((interval, _)) = self.options.gradual
        {
            self.next_entry_at = self.next_entry_at.max(frame.saturating_add(interval));
        }
    }

    fn take_row(&mut self) {
        let Some(packet) = self.packets.front_mut() else { return };
        packet.rows -= 1;
        if packet.rows == 0 {
            self.packets.pop_front();
            if self.random.fraction() < self.options.hole_change.0 {
                self.draw_hole();
            }
        }
    }

    fn draw_hole(&mut self) {
        self.hole = Some(self.random.below(self.rules.size.width()));
        self.is_hole_new = true;
    }

    /// The hole of a row that enters the board now, after `placed` placements, if one does.
    pub(super) fn enter(&mut self, placed: u64, frame: u32) -> Option<usize> {
        if self.entering == 0 || frame < self.next_entry_at {
            return None;
        }
        if let Some((interval, _)) = self.options.gradual {
            self.next_entry_at = frame.saturating_add(interval.max(1));
        }
        let row = &mut self.received[self.gone];
        row.due.get_or_insert(placed);
        (self.entering, self.gone) = (self.entering - 1, self.gone + 1);
        Some(row.hole)
    }
}

impl Packet {
    fn is_ready(&self, frame: u32) -> bool {
        self.ready_at.is_some_and(|ready| ready <= frame)
    }
}
