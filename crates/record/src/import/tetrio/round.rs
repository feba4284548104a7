//! Making one recording of the players' games in a round.

use std::ops::Range;
use std::time::Duration;

use stackbout_engine::{Event, Finish, Garbage, GarbageRow, Illegal, Name, Rules};

use super::simulation::{Outcome, Step};
use crate::{ImportError, Player, Recording, Transcript};

/// One player's game, which has passed the check.
pub(super) struct Played {
    pub(super) player: Name,
    pub(super) rules: Rules,
    pub(super) outcome: Outcome,
    pub(super) finish: Option<Finish>,
}

/// `round` has at least one game.
pub(super) fn record(round: &[Played]) -> Result<Recording, ImportError> {
    let players = round.iter().map(|it| Player { name: it.player.clone(), person: true });
    let mut transcript = Transcript::new("tetrio", round[0].rules, players.collect());
    follow(&mut transcript, round).map_err(|why| {
        ImportError::File(format!(
            "a round breaks the rules that its first player's options state: {why}"
        ))
    })?;
    transcript.require_room()?;
    Ok(transcript.finish()?)
}

/// Stops early once the recording is full.
fn follow(transcript: &mut Transcript, round: &[Played]) -> Result<(), Illegal> {
    let mut steps = Vec::new();
    for (seat, played) in round.iter().enumerate() {
        steps.extend(played.outcome.steps.iter().map(|(at, step)| (*at, seat, step)));
    }
    steps.sort_by_key(|(at, ..)| *at);

    let mut placed_at = vec![Duration::ZERO; round.len()];
    for (exactly_at, seat, step) in steps {
        if transcript.require_room().is_err() {
            return Ok(());
        }
        let (played, at) = (&round[seat], whole_millis(exactly_at));
        match step {
            Step::Dealt(piece) => transcript.push_events(seat, &[Event::Dealt(*piece)], at)?,
            Step::Arrived(rows) => {
                let events: Vec<_> = played.garbage(rows).map(Event::Announced).collect();
                transcript.push_events(seat, &events, at)?;
            }
            Step::Rose if transcript.game(seat).rising(&played.rules).is_empty() => {}
            Step::Rose => transcript.push_events(seat, &[Event::Rose], at)?,
            Step::Placed { seen, waiting, placement } => {
                // This adds nothing, unless TETR.IO has cancelled or raised other rows than our rules.
                let mut context = transcript.context(seat);
                context.incoming = played.garbage(waiting).collect();
                context.counters.garbage_rows = seen.counters.garbage_rows;
                transcript.set_context(seat, context, at)?;
                let think = exactly_at - std::mem::replace(&mut placed_at[seat], exactly_at);
                transcript.place(seat, seen, *placement, (at, think))?;
            }
        }
    }

    let end = round.iter().map(|it| whole_millis(it.outcome.ended_at)).max().unwrap_or_default();
    for (seat, played) in round.iter().enumerate() {
        transcript.push_events(seat, played.finish.map(Event::Finished).as_slice(), end)?;
    }
    Ok(())
}

/// As a recording keeps it.
fn whole_millis(time: Duration) -> Duration {
    Duration::from_millis(time.as_millis() as u64)
}

impl Played {
    fn garbage(&self, rows: &Range<usize>) -> impl Iterator<Item = Garbage> {
        let never = self.outcome.totals.pieces as u64 + 1;
        self.outcome.received[rows.clone()].iter().filter_map(move |received| {
            let row = GarbageRow::from_holes(self.rules.size, 1 << received.hole)?;
            Some(Garbage { due: received.due.unwrap_or(never), row })
        })
    }
}
