//! The payloads of a recording's frames. Once released, these types never change: something new
//! gets a new kind of frame.

use std::cell::RefCell;
use std::time::Duration;

use bincode::enc::Encoder;
use bincode::enc::write::Writer;
use bincode::error::EncodeError;
use bincode::{Decode, Encode};
use stackbout_engine::{
    Board, Counters, Event, EventVisitor, Finish, Garbage, GarbageRow, Name, Piece, Placement,
    Rules, SeatCount, Settings, Shape, Spin, Streak,
};

use crate::container::{ContainerError, Format, Frame, push_frame};
use crate::{
    Change, Completion, Context, Entry, Header, Origin, Player, Recording, RecordingError,
};

/// The line ends in the magic number show a transfer that has changed them.
const RECORDING: Format = Format { noun: "recording", magic: *b"\x89SBR\r\n\x1a\n", version: 1 };

const HEADER: u16 = 1;
const STEP: u16 = 2;
const END: u16 = 3;
const CONTEXT: u16 = 4;

#[derive(Encode, Decode)]
struct HeaderFrame<Pairs> {
    /// Each setting's name and value, which the writer only borrows.
    rules: Pairs,
    /// Name, and whether a person.
    players: Vec<(String, bool)>,
    started: Option<u64>,
    imported_from: Option<String>,
}

/// Everything that happened at one moment, so that a cut file ends on a whole round.
#[derive(Encode, Decode)]
struct StepFrame {
    at_millis: u64,
    changes: Vec<(u8, StoredChange)>,
}

#[derive(Encode, Decode)]
enum StoredChange {
    Dealt {
        piece: u8,
    },
    Placed {
        shape: u8,
        x: u8,
        y: u8,
        hold: bool,
        thought_micros: u64,
    },
    Announced {
        due: u64,
        holes: u16,
    },
    Rose,
    Finished {
        place: u8,
        ending: String,
    },
    Set {
        columns: Vec<u64>,
        queue: Vec<u8>,
        hold: Option<u8>,
    },
    /// A placement with a spin, which is full or else mini.
    Spun {
        shape: u8,
        x: u8,
        y: u8,
        hold: bool,
        thought_micros: u64,
        full: bool,
    },
}

#[derive(Encode, Decode)]
struct EndFrame {
    seed: Option<u64>,
}

#[derive(Encode, Decode)]
struct ContextFrame {
    at_millis: u64,
    seat: u8,
    skipped: u64,
    /// The combo, and back-to-back.
    streak: (u16, bool),
    /// Back-to-backs, garbage rows, and rows sent in the opener.
    counters: (u16, u8, u8),
    /// When due, and the holes.
    incoming: Vec<(u64, u16)>,
}

impl ContextFrame {
    fn of(entry: &Entry, Context { skipped, streak, counters, incoming }: &Context) -> Self {
        Self {
            at_millis: entry.at.as_millis() as u64,
            seat: entry.seat as u8,
            skipped: *skipped,
            streak: (streak.combo, streak.back_to_back),
            counters: (counters.back_to_backs, counters.garbage_rows, counters.opener_sent),
            incoming: incoming.iter().map(|it| (it.due, it.row.holes())).collect(),
        }
    }

    /// The entry, unless it is impossible.
    fn restore(&self, header: &Header) -> Option<Entry> {
        let garbage = |&(due, holes): &(u64, u16)| {
            Some(Garbage { due, row: GarbageRow::from_holes(header.rules.size, holes)? })
        };
        let mut counters = Counters::default();
        (counters.back_to_backs, counters.garbage_rows, counters.opener_sent) = self.counters;
        let context = Context {
            skipped: self.skipped,
            streak: Streak { combo: self.streak.0, back_to_back: self.streak.1 },
            counters,
            incoming: self.incoming.iter().map(garbage).collect::<Option<_>>()?,
        };
        Some(Entry {
            at: Duration::from_millis(self.at_millis),
            seat: Some(self.seat.into()).filter(|seat| *seat < header.players.len())?,
            change: Change::Context(Box::new(context)),
            thought: Duration::ZERO,
        })
    }
}

/// Spelling out the rules takes as long as a hundred placements of a fast bot, and a run's matches
/// all have the same.
fn with_settings<T>(rules: Rules, read: impl FnOnce(&[(String, String)]) -> T) -> T {
    thread_local! {
        static LATEST: RefCell<Option<(Rules, Settings)>> = const { RefCell::new(None) };
    }
    LATEST.with_borrow_mut(|latest| {
        latest.take_if(|(known, _)| *known != rules);
        read(&latest.get_or_insert_with(|| (rules, rules.settings())).1.0)
    })
}

pub(crate) fn begin(header: &Header) -> Vec<u8> {
    let mut file = RECORDING.begin();
    let players = header.players.iter().map(|it| (it.name.as_str().into(), it.person)).collect();
    let imported_from = match &header.origin {
        Origin::Played => None,
        Origin::Imported(format) => Some(format.to_string()),
    };
    with_settings(header.rules, |rules| {
        let frame = HeaderFrame { rules, players, started: header.started, imported_from };
        push_frame(&mut file, HEADER, &frame);
    });
    file
}

/// Appends entries that share one time.
pub(crate) fn push_step(file: &mut Vec<u8>, entries: &[Entry]) {
    let Some(first) = entries.first() else { return };
    let mut step = StepFrame { at_millis: first.at.as_millis() as u64, changes: Vec::new() };
    let flush = |file: &mut Vec<u8>, step: &mut StepFrame| {
        if !step.changes.is_empty() {
            push_frame(file, STEP, step);
            step.changes.clear();
        }
    };
    let number = |piece: &Piece| piece.index() as u8;
    for entry in entries {
        let stored = match &entry.change {
            Change::Event(event) => event.visit(StoreEvent { thought: entry.thought }),
            Change::Set { board, queue, hold } => StoredChange::Set {
                columns: board.columns().to_vec(),
                queue: queue.iter().map(number).collect(),
                hold: hold.as_ref().map(number),
            },
            Change::Context(context) => {
                flush(file, &mut step);
                push_frame(file, CONTEXT, &ContextFrame::of(entry, context));
                continue;
            }
        };
        step.changes.push((entry.seat as u8, stored));
    }
    flush(file, &mut step);
}

/// A [`StepFrame`] that is encoded as it grows, for matches that take a microsecond a placement.
#[derive(Debug, Default)]
pub(crate) struct OpenStep {
    at_millis: u64,
    count: u64,
    changes: Vec<u8>,
}

impl OpenStep {
    /// A frame that has so many changes takes no further round.
    const FULL: u64 = 1024;

    /// Goes on to a round at this time. Rounds of the same millisecond share a frame.
    #[inline]
    pub(crate) fn advance(&mut self, file: &mut Vec<u8>, at: Duration) {
        let at_millis = at.as_millis() as u64;
        if at_millis != self.at_millis || self.count >= Self::FULL {
            self.flush(file);
            self.at_millis = at_millis;
        }
    }

    #[inline]
    pub(crate) fn push(&mut self, seat: usize, event: &Event, thought: Duration) {
        let seat = seat as u8;
        self.count += 1;
        // The usual changes are spelled out as bincode writes them, which is several times as fast.
        match event.visit(StoreEvent { thought }) {
            StoredChange::Dealt { piece } => self.changes.extend([seat, 0, piece]),
            StoredChange::Placed { shape, x, y, hold, thought_micros: micros @ ..=250 } => {
                self.changes.extend([seat, 1, shape, x, y, hold.into(), micros as u8]);
            }
            other => {
                // Writing to a vector cannot fail.
                let config = bincode::config::standard();
                let _ = bincode::encode_into_std_write((seat, other), &mut self.changes, config);
            }
        }
    }

    pub(crate) fn flush(&mut self, file: &mut Vec<u8>) {
        if self.count > 0 {
            push_frame(file, STEP, self);
            self.count = 0;
            self.changes.clear();
        }
    }
}

impl Encode for OpenStep {
    fn encode<E: Encoder>(&self, encoder: &mut E) -> Result<(), EncodeError> {
        (self.at_millis, self.count).encode(encoder)?;
        encoder.writer().write(&self.changes)
    }
}

pub(crate) fn push_end(file: &mut Vec<u8>, seed: Option<u64>) {
    push_frame(file, END, &EndFrame { seed });
}

struct StoreEvent {
    thought: Duration,
}

impl EventVisitor for StoreEvent {
    type Output = StoredChange;

    #[inline]
    fn dealt(self, piece: Piece) -> StoredChange {
        StoredChange::Dealt { piece: piece.index() as u8 }
    }

    #[inline]
    fn placed(self, placement: Placement) -> StoredChange {
        let [shape, x, y] =
            [placement.shape().index(), placement.x(), placement.y()].map(|it| it as u8);
        let (hold, thought_micros) = (placement.hold(), self.thought.as_micros() as u64);
        let full = placement.spin() == Spin::Full;
        match placement.spin() {
            Spin::None => StoredChange::Placed { shape, x, y, hold, thought_micros },
            _ => StoredChange::Spun { shape, x, y, hold, thought_micros, full },
        }
    }

    fn announced(self, garbage: Garbage) -> StoredChange {
        StoredChange::Announced { due: garbage.due, holes: garbage.row.holes() }
    }

    fn rose(self) -> StoredChange {
        StoredChange::Rose
    }

    fn finished(self, finish: Finish) -> StoredChange {
        StoredChange::Finished { place: finish.place as u8, ending: finish.ending.to_string() }
    }
}

/// The change and the time thought about it, unless it is impossible.
fn restore(stored: StoredChange, rules: &Rules) -> Option<(Change, Duration)> {
    let piece = |number: u8| Piece::from_index(number.into());
    let event = match stored {
        StoredChange::Dealt { piece: number } => Event::Dealt(piece(number)?),
        StoredChange::Placed { shape, x, y, hold, thought_micros }
        | StoredChange::Spun { shape, x, y, hold, thought_micros, .. } => {
            let spin = match stored {
                StoredChange::Spun { full: true, .. } => Spin::Full,
                StoredChange::Spun { .. } => Spin::Mini,
                _ => Spin::None,
            };
            let placement = Placement::new(Shape::from_index(shape.into())?, x.into(), y.into())?;
            let placed = Change::Event(Event::Placed(placement.with_hold(hold).with_spin(spin)));
            return Some((placed, Duration::from_micros(thought_micros)));
        }
        StoredChange::Announced { due, holes } => {
            Event::Announced(Garbage { due, row: GarbageRow::from_holes(rules.size, holes)? })
        }
        StoredChange::Rose => Event::Rose,
        StoredChange::Finished { place, ending } => {
            let place = SeatCount::new(place.into())?.get();
            Event::Finished(Finish { place, ending: ending.parse().ok()? })
        }
        StoredChange::Set { columns, queue, hold } => {
            let board = Box::new(Board::from_columns_under(rules.size, rules.overflow, columns));
            let queue = queue.into_iter().map(piece).collect::<Option<_>>()?;
            return Some((
                Change::Set { board, queue, hold: hold.and_then(piece) },
                Duration::ZERO,
            ));
        }
    };
    Some((Change::Event(event), Duration::ZERO))
}

fn read_header(frame: &Frame) -> Result<Header, RecordingError> {
    let stored: HeaderFrame<Vec<(String, String)>> = frame.decode()?;
    if frame.kind != HEADER || SeatCount::new(stored.players.len()).is_none() {
        return Err(frame.invalid().into());
    }
    let player =
        |(name, person): &(String, bool)| Player { name: Name::lossy(name), person: *person };
    Ok(Header {
        rules: Settings(stored.rules).rules()?,
        players: stored.players.iter().map(player).collect(),
        started: stored.started,
        origin: stored
            .imported_from
            .map_or(Origin::Played, |it| Origin::Imported(Name::lossy(&it))),
    })
}

impl Recording {
    /// Whether the bytes begin as a recording does.
    pub fn recognises(bytes: &[u8]) -> bool {
        RECORDING.recognises(bytes)
    }

    /// Reads a recording file. One that is cut short opens up to its last whole frame.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self, RecordingError> {
        let mut frames = RECORDING.frames(bytes)?;
        let header = read_header(&frames.next().ok_or(ContainerError::CutShort(bytes.len()))??)?;
        let (mut entries, mut completion) = (Vec::new(), Completion::CutShort);
        for frame in frames {
            let frame = match frame {
                Err(ContainerError::CutShort(_)) => break,
                frame => frame?,
            };
            match (frame.kind, completion) {
                (STEP, Completion::CutShort) => {
                    let step: StepFrame = frame.decode()?;
                    let at = Duration::from_millis(step.at_millis);
                    for (seat, stored) in step.changes {
                        let seat = usize::from(seat);
                        let restored = restore(stored, &header.rules);
                        let restored = restored.filter(|_| seat < header.players.len());
                        let (change, thought) = restored.ok_or(frame.invalid())?;
                        entries.push(Entry { at, seat, change, thought });
                        if entries.len() > Self::MAX_ENTRIES {
                            return Err(RecordingError::TooLong);
                        }
                    }
                }
                (END, Completion::CutShort) => {
                    completion = Completion::Closed { seed: frame.decode::<EndFrame>()?.seed };
                }
                (CONTEXT, Completion::CutShort) if entries.len() < Self::MAX_ENTRIES => {
                    let context: ContextFrame = frame.decode()?;
                    entries.push(context.restore(&header).ok_or(frame.invalid())?);
                }
                (HEADER | STEP | END | CONTEXT, _) => return Err(frame.invalid().into()),
                _ => frame.skip()?,
            }
        }
        Self::new(header, entries, completion)
    }

    pub fn to_bytes(&self) -> Vec<u8> {
        let mut file = begin(self.header());
        // Imported games without times would otherwise be one huge frame.
        let steps = self.entries().chunk_by(|a, b| a.at == b.at).flat_map(|step| step.chunks(1024));
        steps.for_each(|step| push_step(&mut file, step));
        if let Completion::Closed { seed } = self.completion() {
            push_end(&mut file, seed);
        }
        file
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::recorder::tests::recorded_match;

    #[test]
    fn a_recording_survives_being_written_again() {
        let recording = Recording::from_bytes(&recorded_match("free", 3, 1).0).unwrap();
        assert_eq!(Recording::from_bytes(&recording.to_bytes()), Ok(recording));
    }

    #[test]
    fn a_growing_step_has_the_bytes_of_a_whole_one() {
        let recording = Recording::from_bytes(&recorded_match("free", 3, 1).0).unwrap();
        let (at, mut entries) = (Duration::from_millis(70_000), recording.entries().to_vec());
        let (mut step, mut grown, mut whole) = (OpenStep::default(), Vec::new(), Vec::new());
        step.advance(&mut grown, at);
        for (entry, micros) in entries.iter_mut().zip([0, 250, 251, 1 << 40, 9].iter().cycle()) {
            (entry.at, entry.thought) = (at, Duration::from_micros(*micros));
            let Change::Event(event) = &entry.change else { panic!("{entry:?} was not played") };
            step.push(entry.seat, event, entry.thought);
        }
        step.flush(&mut grown);
        push_step(&mut whole, &entries);
        assert_eq!(grown, whole);
    }

    #[test]
    fn a_file_cut_anywhere_opens_up_to_its_last_whole_round() {
        let (bytes, _) = recorded_match("synchronized", 2, 1);
        let whole = Recording::from_bytes(&bytes).unwrap();
        let header = begin(whole.header()).len();
        let mut longest = 0;
        for length in 0..bytes.len() {
            let Ok(cut) = Recording::from_bytes(&bytes[..length]) else {
                assert!(length < header);
                continue;
            };
            assert_eq!(cut.completion(), Completion::CutShort);
            assert!(whole.entries().starts_with(cut.entries()));
            assert_eq!(cut.last()[0].tally.pieces, cut.last()[1].tally.pieces);
            longest = cut.entries().len();
        }
        assert_eq!(longest, whole.entries().len());
    }

    #[test]
    fn a_changed_byte_anywhere_is_an_error() {
        let (bytes, _) = recorded_match("synchronized", 2, 1);
        for at in 0..bytes.len() {
            let mut damaged = bytes.clone();
            damaged[at] ^= 0x10;
            assert!(Recording::from_bytes(&damaged).is_err(), "byte {at}");
        }
    }

    #[test]
    fn what_a_newer_release_adds_is_skipped_or_refused_by_name() {
        let (bytes, _) = recorded_match("synchronized", 1, 1);
        let with_frame = |kind| {
            let mut bytes = bytes.clone();
            push_frame(&mut bytes, kind, &"news");
            Recording::from_bytes(&bytes)
        };
        assert_eq!(with_frame(0x8001), Recording::from_bytes(&bytes));
        assert_eq!(with_frame(9), Err(ContainerError::UnknownKind(9).into()));

        let mut bytes = RECORDING.begin();
        let rules = vec![("wormholes".to_owned(), "true".to_owned())];
        let players = vec![("ada".to_owned(), true)];
        push_frame(
            &mut bytes,
            HEADER,
            &HeaderFrame { rules, players, started: None, imported_from: None },
        );
        assert!(Recording::from_bytes(&bytes).unwrap_err().to_string().contains("\"wormholes\""));
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: prop::test_runner::RngSeed::Fixed(1), ..ProptestConfig::with_cases(3000) })]

        /// Small bytes behind a right checksum reach the engine, where noise would not.
        #[test]
        fn no_step_makes_the_reader_panic(steps in prop::collection::vec(prop::array::uniform7(0u8..8), 0..12)) {
            let recording = Recording::from_bytes(&recorded_match("free", 2, 1).0).unwrap();
            let mut bytes = begin(recording.header());
            push_step(&mut bytes, &recording.entries()[..4]);
            for [seat, kind, a, b, c, d, e] in steps {
                let change = match kind {
                    0 | 1 => StoredChange::Dealt { piece: a },
                    2 => StoredChange::Placed { shape: a + b + c, x: 2 * d, y: e * e, hold: a == 0, thought_micros: u64::MAX },
                    3 | 4 => StoredChange::Announced { due: a.into(), holes: 1 << (b + c) },
                    5 => StoredChange::Rose,
                    6 => StoredChange::Finished { place: a, ending: "left".to_owned() },
                    _ => StoredChange::Set { columns: vec![u64::MAX >> (8 * a); b.into()], queue: vec![c; 6 * usize::from(d)], hold: Some(e) },
                };
                push_frame(&mut bytes, STEP, &StepFrame { at_millis: u64::MAX, changes: vec![(seat / 3, change)] });
            }
            if let Ok(opened) = Recording::from_bytes(&bytes) {
                prop_assert_eq!(opened.decisions().count() as u64, opened.placements());
            }
        }
    }
}
