//! KBlocks recordings: a seed and the moves that succeeded, but no pieces and no boards.
//!
//! The pieces follow from the seed only since KBlocks 24.02, and a file does not name its version.
//! So the moves are the evidence: other pieces than those played soon collide or lock in mid-air.

mod playfield;
mod random;
mod records;

use std::time::Duration;

use playfield::{Contradiction, DEFINED_PIECES, Playfield};
use random::Random;
use records::{Kind, Record};
pub(crate) use records::{recognises_binary, recognises_text};
use stackbout_engine::{Illegal, Name, Overflow, Pace, Preset, SeatCount};

use super::{ImportError, require_short_lines};
use crate::{Loaded, Player, Transcript};

/// The [odds](Playfield::odds) from which a file is read, and from which it needs no warning.
const LIKELY: f64 = 1e3;
const SURE: f64 = 1e6;

/// An attack is one less than the rows cleared, so none is as high as the field.
const MAX_ATTACK: u8 = 20;

const DAMAGED: &str = "the file is damaged, so use another copy";
const OLD_VERSION: &str = "KBlocks before 24.02, whose pieces do not follow from the recorded seed";

pub(crate) fn read_text(text: &str, name: Name) -> Result<Loaded, ImportError> {
    require_short_lines(text)?;
    read(records::of_text(text), name, false)
}

pub(crate) fn read_binary(bytes: &[u8], name: Name) -> Result<Loaded, ImportError> {
    let read_records = |bytes: &[u8]| {
        let (whole, rest) = bytes.as_chunks();
        read(records::of_binary(whole), name.clone(), !rest.is_empty())
    };
    match records::without_carriage_returns(bytes) {
        // A short file from elsewhere can have a 13 before each of its 10s by chance.
        Some(original) => {
            read_records(&original).or_else(|error| read_records(bytes).or(Err(error)))
        }
        None => read_records(bytes),
    }
}

struct Seat {
    playfield: Playfield,
    spawned_at: Duration,
    /// The rows of an attack whose seed is still to come.
    attack: Option<u8>,
    /// Pieces that locked with garbage inside them.
    crushed: usize,
    /// Whether play went on past the last defined piece.
    overran: bool,
}

struct Playback {
    seats: Vec<Seat>,
    transcript: Transcript,
    now: Duration,
}

/// Why a record cannot be followed.
enum Fault {
    Contradiction(Contradiction),
    Damage(String),
}

impl From<Contradiction> for Fault {
    fn from(contradiction: Contradiction) -> Self {
        Self::Contradiction(contradiction)
    }
}

impl From<Illegal> for Fault {
    fn from(why: Illegal) -> Self {
        Self::Damage(why.to_string())
    }
}

fn read(
    mut records: impl Iterator<Item = Result<Record, ImportError>>,
    name: Name,
    cut_short: bool,
) -> Result<Loaded, ImportError> {
    let mut opening = |kind| {
        let next = records.find(|it| !matches!(it, Ok(Record { kind: Kind::Skipped, .. })));
        match next.transpose()? {
            Some(record) if record.kind == kind => Ok(record),
            Some(record) => Err(record.location.error(format!(
                "a KBlocks recording opens with `GameCount` and then `GameSeed`; {DAMAGED}"
            ))),
            None => Err(ImportError::File(format!("it ends before its seed; {DAMAGED}"))),
        }
    };
    let mut playback = Playback::new(opening(Kind::Players)?, opening(Kind::Seed)?, &name)?;
    for record in records {
        let record = record?;
        playback.follow(record).map_err(|fault| playback.explain(record, fault))?;
        playback.transcript.require_room()?;
    }
    playback.finish(name, cut_short)
}

impl Playback {
    fn new(count: Record, seed: Record, file: &Name) -> Result<Self, ImportError> {
        if SeatCount::new(count.value.into()).is_none() {
            let cause = format!("it has {} players; record a match of one to eight", count.value);
            return Err(count.location.error(cause));
        }
        let shared = match seed.slot {
            0 | 1 => seed.slot == 1,
            _ => {
                return Err(seed
                    .location
                    .error(format!("the seed's slot is not 0 or 1; {DAMAGED}")));
            }
        };
        let mut seeds = Random::new(seed.value);
        let seat = |_| Seat {
            playfield: Playfield::new(if shared { seed.value } else { seeds.below(256) }),
            spawned_at: Duration::ZERO,
            attack: None,
            crushed: 0,
            overran: false,
        };
        let seats: Vec<_> = (0..count.value).map(seat).collect();

        let stem: String = file.as_str().chars().take(Name::MAX_CHARS - 2).collect();
        let player = |slot| Player { name: Name::lossy(&format!("{stem}-{slot}")), person: false };
        let mut rules = Preset::Versus.rules();
        (rules.overflow, rules.pace, rules.sudden_death) = (Overflow::Lenient, Pace::Free, None);
        let mut transcript = Transcript::new("kbr", rules, (0..count.value).map(player).collect());
        for (slot, seat) in seats.iter().enumerate() {
            let shown = transcript.show(slot, &seat.playfield.seen(), Duration::ZERO);
            shown.map_err(|why| seed.location.error(why))?;
        }
        Ok(Self { seats, transcript, now: Duration::ZERO })
    }

    fn follow(&mut self, Record { millis, kind, slot, value, .. }: Record) -> Result<(), Fault> {
        self.now = self.now.saturating_add(Duration::from_millis(millis.into()));
        let (slot, now, transcript) = (usize::from(slot), self.now, &mut self.transcript);
        let damage = |cause: &str| Err(Fault::Damage(cause.into()));
        let Some(seat) = self.seats.get_mut(slot) else {
            return damage(&format!("the match has no slot {slot}"));
        };
        match kind {
            Kind::Skipped => {}
            Kind::Players | Kind::Seed => {
                return damage("a second match begins, but KBlocks writes one to a file");
            }
            _ if seat.playfield.locked() == DEFINED_PIECES => seat.overran = true,
            Kind::GarbageSeed => {
                let Some(rows) = seat.attack.take() else {
                    return damage("no `PunishLineCount` comes before this `PunishLineSeed`");
                };
                let mut random = Random::new(value);
                for _ in 0..rows {
                    if let Some(row) = seat.playfield.raise(rows, &mut random) {
                        transcript.raise(slot, row, now)?;
                    }
                    // Cells that are pushed off the top vanish, and the game goes on.
                    transcript.show(slot, &seat.playfield.seen(), now)?;
                }
            }
            _ if seat.attack.is_some() => {
                return damage("a `PunishLineSeed` is missing before this record");
            }
            Kind::GarbageCount if value > MAX_ATTACK => {
                return damage(&format!("no attack has {value} rows"));
            }
            Kind::GarbageCount => seat.attack = Some(value),
            _ if value != 1 => return damage(&format!("a move has the value 1, not {value}")),
            Kind::Left => seat.playfield.shift(-1, 0, 0)?,
            Kind::Right => seat.playfield.shift(1, 0, 0)?,
            Kind::Down => seat.playfield.shift(0, 1, 0)?,
            Kind::TurnOn => seat.playfield.shift(0, 0, 1)?,
            Kind::TurnBack => seat.playfield.shift(0, 0, 3)?,
            Kind::Up => seat.playfield.lift(),
            Kind::Lock => {
                let (seen, times) = (seat.playfield.seen(), (now, now - seat.spawned_at));
                match seat.playfield.lock()? {
                    Some(placement) => transcript.place(slot, &seen, placement, times)?,
                    None => seat.crushed += 1,
                }
                transcript.show(slot, &seat.playfield.seen(), now)?;
                seat.spawned_at = now;
            }
        }
        Ok(())
    }

    /// Players may share their pieces, so their evidence does not add up.
    fn odds(&self) -> f64 {
        self.seats.iter().map(|seat| seat.playfield.odds()).fold(1.0, f64::max)
    }

    fn explain(&self, Record { location, slot, .. }: Record, fault: Fault) -> ImportError {
        let what = match fault {
            Fault::Damage(cause) => return location.error(format!("{cause}; {DAMAGED}")),
            Fault::Contradiction(Contradiction(what)) => what,
        };
        let piece = self.seats.get(usize::from(slot)).map_or(0, |seat| seat.playfield.locked()) + 1;
        let verdict = match self.odds() < SURE {
            true => format!(
                "so it cannot be replayed: unless it is damaged, it is from a version of \
                 {OLD_VERSION}; record with 24.02 or later"
            ),
            false => format!("though the pieces before it fit; {DAMAGED}"),
        };
        location.error(format!("piece {piece} of slot {slot} {what}, {verdict}"))
    }

    fn finish(self, name: Name, cut_short: bool) -> Result<Loaded, ImportError> {
        let (odds, mut warnings) = (self.odds(), Vec::new());
        if odds < LIKELY {
            return Err(ImportError::File(format!(
                "it cannot be replayed: it is too short to tell whether it is from a version of \
                 {OLD_VERSION}; record a longer game with 24.02 or later"
            )));
        } else if odds < SURE {
            warnings.push(format!(
                "it is too short to be sure of its pieces; they are wrong if it is from {OLD_VERSION}"
            ));
        }
        if cut_short || self.seats.iter().any(|seat| seat.attack.is_some()) {
            warnings.push("it is cut short; read up to its last whole record".to_owned());
        }
        for (slot, seat) in self.seats.iter().enumerate() {
            if seat.crushed > 0 {
                warnings.push(format!(
                    "left out {} placement(s) of slot {slot}, where garbage had risen into the piece",
                    seat.crushed
                ));
            }
            if seat.overran {
                warnings.push(format!(
                    "slot {slot} is read up to piece {DEFINED_PIECES}, after which the pieces of \
                     KBlocks do not follow from its seed"
                ));
            }
        }
        Ok(Loaded { name, recording: self.transcript.finish()?, warnings })
    }
}

#[cfg(test)]
mod tests;
