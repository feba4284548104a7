//! A match as a run of frames, from a recording or from a live room.

use std::collections::VecDeque;
use std::ops::Range;
use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_client::{MatchTracker, RoomEvent};
use stackbout_engine::{Event, Game, Pace, Placement, Rules, Tally};
use stackbout_protocol::{Reply, Seat, Table};
use stackbout_record::{Change, Recording, Replay};

use crate::draw::Rates;

/// Every board at one moment.
#[derive(Clone, Debug)]
pub(super) struct Frame {
    /// Tells one match of a room from the next.
    pub(super) number: u64,
    pub(super) rules: Rules,
    pub(super) table: Arc<Table>,
    /// Since the match, or the watching of it, began.
    pub(super) time: Duration,
    pub(super) rates: Vec<Rates>,
}

pub(super) trait Timeline {
    /// The numbers of the frames that can be shown.
    fn frames(&self) -> Range<usize>;

    fn frame(&self, index: usize) -> Option<Frame>;

    /// For how long the frame is shown at normal speed.
    fn lasts(&self, index: usize) -> Duration;

    /// Where the seat went on to put its piece, if that is known.
    fn played(&self, index: usize, seat: usize) -> Option<Placement>;

    /// The number, from 1, of the seat's next placement.
    fn move_number(&self, index: usize, seat: usize) -> u64;

    /// Whether more frames may come.
    fn is_live(&self) -> bool;
}

/// Nobody wants to sit through a longer thought.
const LONGEST: Duration = Duration::from_secs(3);
/// Bots place faster than an eye can follow.
const SHORTEST_ROUND: Duration = Duration::from_millis(200);
/// A recording's frames are replayed on demand, from a position kept this often.
const KEYFRAME_INTERVAL: usize = 64;

pub(super) struct Recorded<'a> {
    recording: &'a Recording,
    /// For each frame, how many entries lead up to it.
    cuts: Vec<usize>,
    keyframes: Vec<Replay<'a>>,
    /// By seat, each with its number. An import may skip some numbers.
    placements: Vec<Vec<(u64, Placement)>>,
}

impl<'a> Recorded<'a> {
    /// A frame is cut just before each round's placements, at each page of a fumen that has none,
    /// and at the end.
    pub(super) fn new(recording: &'a Recording) -> Self {
        let mut placements = vec![Vec::new(); recording.header().players.len()];
        for decision in recording.decisions() {
            placements[decision.seat].push((decision.number, decision.placement));
        }
        let mut timeline = Self { recording, cuts: Vec::new(), keyframes: Vec::new(), placements };
        let (mut replay, mut last_to_place) = (recording.replay(), None);
        for index in 0..=recording.entries().len() {
            let placed = replay.peek().and_then(|entry| match entry.change {
                Change::Event(Event::Placed(_)) => Some(entry.seat),
                _ => None,
            });
            let opens_round =
                placed.is_some_and(|seat| last_to_place.is_none_or(|last| last >= seat));
            if opens_round || timeline.ends_page(index) || replay.peek().is_none() {
                if timeline.cuts.len().is_multiple_of(KEYFRAME_INTERVAL) {
                    timeline.keyframes.push(replay.clone());
                }
                timeline.cuts.push(index);
            }
            last_to_place = placed;
            replay.step();
        }
        timeline
    }

    /// Whether this entry replaces a position that was set, and in which nothing was placed.
    fn ends_page(&self, entry: usize) -> bool {
        let is_set = |entry: Option<usize>| {
            let entry = entry.and_then(|entry| self.recording.entries().get(entry));
            entry.is_some_and(|entry| matches!(entry.change, Change::Set { .. }))
        };
        self.placements.len() == 1 && is_set(Some(entry)) && is_set(entry.checked_sub(1))
    }

    /// How many pieces the seat has placed before the frame.
    fn placed(&self, index: usize, seat: usize) -> Option<usize> {
        Some(self.replay(index)?.games().get(seat)?.tally.pieces as usize)
    }

    fn time(&self, index: usize) -> Duration {
        let last_entry =
            self.cuts.get(index).filter(|_| index > 0).and_then(|cut| cut.checked_sub(1));
        last_entry.map(|entry| self.recording.entries()[entry].at).unwrap_or_default()
    }

    fn replay(&self, index: usize) -> Option<Replay<'a>> {
        let (cut, keyframe) = (*self.cuts.get(index)?, index / KEYFRAME_INTERVAL);
        let mut replay = self.keyframes[keyframe].clone();
        for _ in self.cuts[keyframe * KEYFRAME_INTERVAL]..cut {
            replay.step();
        }
        Some(replay)
    }
}

impl Timeline for Recorded<'_> {
    fn frames(&self) -> Range<usize> {
        0..self.cuts.len()
    }

    fn frame(&self, index: usize) -> Option<Frame> {
        let (replay, header, time) =
            (self.replay(index)?, self.recording.header(), self.time(index));
        let seats = header
            .players
            .iter()
            .zip(replay.pictures())
            .map(|(it, picture)| Seat::new(it.name.clone(), picture.clone()));
        let table = Arc::new(seats.zip(replay.games().iter().cloned()).collect());
        let rates = replay
            .games()
            .iter()
            .map(|game| Rates::between(Tally::default(), game.tally, time))
            .collect();
        Some(Frame { number: 0, rules: header.rules, table, time, rates })
    }

    fn lasts(&self, index: usize) -> Duration {
        let header = self.recording.header();
        let frames_a_round =
            if header.rules.pace == Pace::Free { header.players.len() as u32 } else { 1 };
        self.time(index + 1)
            .saturating_sub(self.time(index))
            .clamp(SHORTEST_ROUND / frames_a_round, LONGEST)
    }

    fn played(&self, index: usize, seat: usize) -> Option<Placement> {
        if self.ends_page(*self.cuts.get(index)?) {
            return None;
        }
        let placed = self.placed(index, seat)?;
        self.placements[seat].get(placed).map(|(_, placement)| *placement)
    }

    fn move_number(&self, index: usize, seat: usize) -> u64 {
        let Some(placed) = self.placed(index, seat) else { return 1 };
        let after_last = self.placements[seat].last().map_or(1, |it| it.0.saturating_add(1));
        self.placements[seat].get(placed).map_or(after_last, |(number, _)| *number)
    }

    fn is_live(&self) -> bool {
        false
    }
}

/// The latest frames of a room, across its matches.
#[derive(Default)]
pub(super) struct Live {
    frames: VecDeque<Frame>,
    forgotten: usize,
    tracker: MatchTracker,
    /// The current match's first table that was seen, and when.
    first: Option<(Arc<Table>, Instant)>,
}

impl Live {
    /// Some minutes of play, and for eight seats some 50 MB.
    const KEPT: usize = 10_000;

    pub(super) fn handle_reply(&mut self, reply: Reply, now: Instant) {
        let (table, info) = match self.tracker.follow(reply) {
            Ok(RoomEvent::Started(_)) => return self.first = None,
            Ok(RoomEvent::Update(update, info)) => (update.table, info),
            Ok(RoomEvent::Finished(outcome, info)) => (outcome.table, info),
            _ => return,
        };
        let (number, rules) = (info.number, info.rules);
        let (first, since) = self.first.get_or_insert_with(|| (Arc::clone(&table), now));
        let time = now.duration_since(*since);
        let rates = first
            .games()
            .iter()
            .zip(table.games())
            .map(|(from, to)| Rates::between(from.tally, to.tally, time))
            .collect();
        // An update that only says who is thinking replaces its frame, so that each step shows a move.
        let same = self
            .frames
            .pop_back_if(|last| last.number == number && last.table.games() == table.games());
        self.frames.push_back(same.map_or(
            Frame { number, rules, table: Arc::clone(&table), time, rates },
            |it| Frame { table, ..it },
        ));
        if self.frames.len() > Self::KEPT {
            self.frames.pop_front();
            self.forgotten += 1;
        }
    }

    fn get(&self, index: usize) -> Option<&Frame> {
        self.frames.get(index.checked_sub(self.forgotten)?)
    }
}

impl Timeline for Live {
    fn frames(&self) -> Range<usize> {
        self.forgotten..self.forgotten + self.frames.len()
    }

    fn frame(&self, index: usize) -> Option<Frame> {
        self.get(index).cloned()
    }

    fn lasts(&self, index: usize) -> Duration {
        match self.get(index).zip(self.get(index + 1)) {
            Some((this, next)) if this.number == next.number => {
                next.time.saturating_sub(this.time).min(LONGEST)
            }
            _ => LONGEST,
        }
    }

    /// A spectator is sent boards and not placements, so this is worked out from the next board.
    fn played(&self, index: usize, seat: usize) -> Option<Placement> {
        let frame = self.get(index)?;
        let before = frame.table.games().get(seat)?;
        let later = (index..)
            .map_while(|index| self.get(index))
            .take_while(|later| later.number == frame.number);
        let after = later
            .filter_map(|later| later.table.games().get(seat))
            .find(|game| game.tally.pieces != before.tally.pieces)?;
        let mut candidates = before.placements(&frame.rules).into_iter();
        candidates.find(|it| leads_to(before, *it, &frame.rules, after))
    }

    fn move_number(&self, index: usize, seat: usize) -> u64 {
        let game = self.get(index).and_then(|frame| frame.table.games().get(seat));
        game.map_or(1, |game| game.tally.pieces.saturating_add(1))
    }

    fn is_live(&self) -> bool {
        true
    }
}

/// Whether the placement, and any garbage after it, gives this game. The score tells a spin.
fn leads_to(before: &Game, placement: Placement, rules: &Rules, after: &Game) -> bool {
    let mut board = before.board;
    board.lock(placement, rules.overflow);
    after.board.risen_since(&board).is_some() && {
        let mut game = before.clone();
        game.place(rules, placement).is_ok() && (game.tally, game.hold) == (after.tally, after.hold)
    }
}
