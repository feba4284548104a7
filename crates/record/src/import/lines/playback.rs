//! Turning one game's lines into a recording.

use std::collections::BTreeMap;
use std::time::Duration;
use std::vec;

use stackbout_engine::{Event, Finish, Game, Illegal, Name, Placement, Rules};

use super::line::{Extras, Line};
use crate::{Context, ImportError, Loaded, Player, Transcript};

/// A line's number and text. Parsed, a game's lines would take many times the memory.
pub(super) type Source<'a> = (usize, &'a str);

struct Parsed {
    line: usize,
    seen: Game,
    placement: Placement,
    extras: Extras,
}

struct Seat<'a> {
    ahead: vec::IntoIter<Source<'a>>,
    /// Its position is shown already, so that the other seats see it in time.
    next: Option<Parsed>,
    placed_at: Duration,
    finish: Option<Finish>,
}

struct Playback<'a> {
    rules: Rules,
    transcript: Transcript,
    seats: Vec<Seat<'a>>,
    now: Duration,
    /// Each key whose value was ignored, with the first such line.
    ignored: BTreeMap<&'static str, usize>,
}

/// `lines` has each line with its seat.
pub(super) fn read(
    name: Name,
    rules: Rules,
    players: Vec<Player>,
    lines: &[(Source, usize)],
) -> Result<Loaded, ImportError> {
    let seat = |seat| {
        let own = lines.iter().filter(|it| it.1 == seat).map(|it| it.0);
        let ahead = Vec::from_iter(own).into_iter();
        Seat { ahead, next: None, placed_at: Duration::ZERO, finish: None }
    };
    let mut playback = Playback {
        rules,
        seats: (0..players.len()).map(seat).collect(),
        transcript: Transcript::new("decisions", rules, players),
        now: Duration::ZERO,
        ignored: BTreeMap::new(),
    };
    for seat in 0..playback.seats.len() {
        playback.show_next(seat)?;
    }
    for &(_, seat) in lines {
        playback.place(seat)?;
        playback.show_next(seat)?;
        playback.transcript.require_room()?;
    }
    playback.finish(name)
}

fn illegal(line: usize) -> impl Fn(Illegal) -> ImportError {
    move |why| ImportError::Line { line, cause: why.to_string() }
}

impl Playback<'_> {
    fn show_next(&mut self, seat: usize) -> Result<(), ImportError> {
        let Some(source @ (line, _)) = self.seats[seat].ahead.next() else { return Ok(()) };
        let parsed = Line::parse(source)?;
        let (seen, placement) =
            parsed.decision(&self.rules).map_err(|cause| ImportError::Line { line, cause })?;
        let extras = parsed.extras(self.rules.size);
        for key in &extras.ignored {
            self.ignored.entry(key).or_insert(line);
        }
        let placed = self.transcript.game(seat).tally.pieces;
        let expected = placed + self.transcript.context(seat).skipped + 1;
        if placed > 0 && extras.number == Some(expected) {
            self.transcript.raise_to(seat, &seen.board, self.now).map_err(illegal(line))?;
        }
        self.transcript.show(seat, &seen, self.now).map_err(illegal(line))?;
        self.seats[seat].next = Some(Parsed { line, seen, placement, extras });
        Ok(())
    }

    fn place(&mut self, seat: usize) -> Result<(), ImportError> {
        let state = &mut self.seats[seat];
        let Some(Parsed { line, seen, placement, extras }) = state.next.take() else {
            return Ok(());
        };
        let think = extras.think.unwrap_or_default();
        let at = extras.at.unwrap_or(state.placed_at + think);
        self.now = self.now.max(Duration::from_millis(at.as_millis() as u64));
        state.placed_at = at;
        state.finish = extras.finish.or(state.finish);

        let placed = self.transcript.game(seat).tally.pieces;
        let context = stated(self.transcript.context(seat), placed, extras);
        self.transcript.set_context(seat, context, self.now).map_err(illegal(line))?;
        self.transcript.place(seat, &seen, placement, (self.now, think)).map_err(illegal(line))
    }

    fn finish(mut self, name: Name) -> Result<Loaded, ImportError> {
        for (seat, state) in self.seats.iter().enumerate() {
            if let Some(finish) = state.finish {
                let pushed =
                    self.transcript.push_events(seat, &[Event::Finished(finish)], self.now);
                pushed.map_err(|why| ImportError::File(why.to_string()))?;
            }
        }
        let warning = |(key, line)| {
            format!("line {line}: ignored `{key}`, which is not as `export` writes it")
        };
        let warnings = self.ignored.into_iter().map(warning).collect();
        Ok(Loaded { name, recording: self.transcript.finish()?, warnings })
    }
}

/// What follows from the `placed` earlier lines, with whatever this one says instead.
fn stated(mut context: Context, placed: u64, extras: Extras) -> Context {
    let skipped = extras.number.unwrap_or(0).saturating_sub(placed + 1);
    context.skipped = context.skipped.max(skipped);
    context.streak.combo = extras.combo.unwrap_or(context.streak.combo);
    context.streak.back_to_back = extras.back_to_back.unwrap_or(context.streak.back_to_back);
    context.counters = extras.counters.unwrap_or(context.counters);
    if let Some(mut incoming) = extras.incoming {
        for garbage in &mut incoming {
            garbage.due += placed;
        }
        context.incoming = incoming;
    }
    context
}
