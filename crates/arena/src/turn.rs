//! One turn of a recorded match, as its player saw it.

use std::time::Duration;

use stackbout_bots::Seating;
use stackbout_engine::{Event, Game, Pace, Placement, View, bot_seed};
use stackbout_record::{Change, Completion, Recording};

pub struct RecordedTurn {
    /// With the bot's own seed, if the recording discloses the match's.
    pub seating: Seating,
    /// Which of the seat's placements was due, from 1.
    pub number: u64,
    /// What was played, and how long that took. None where the player forfeited.
    pub answer: Option<(Placement, Duration)>,
    games: Vec<Game>,
}

impl RecordedTurn {
    /// The seat's turn of this number, or else its last one before that.
    pub fn find(recording: &Recording, seat: usize, number: u64) -> Option<Self> {
        let header = recording.header();
        let names = header.players.iter().map(|player| player.name.clone()).collect();
        let seed = match recording.completion() {
            Completion::Closed { seed: Some(seed) } => bot_seed(seed, seat),
            _ => 0,
        };
        let (mut replay, mut found) = (recording.replay(), None);
        let (mut games, mut is_in_round, mut skipped) = (Vec::new(), false, 0);
        while let Some(entry) = replay.peek() {
            let answer = match &entry.change {
                Change::Event(Event::Placed(placement)) => Some(Some((*placement, entry.thought))),
                Change::Event(Event::Finished(finish)) if finish.ending.is_forfeit() => Some(None),
                Change::Context(context) if entry.seat == seat => {
                    skipped = context.skipped;
                    None
                }
                _ => None,
            };
            // The placements of one round are recorded in turn, but were chosen at once.
            if answer.is_some() && (!is_in_round || header.rules.pace == Pace::Free) {
                games = replay.games().to_vec();
            }
            is_in_round = answer.is_some();
            if let Some(answer) = answer.filter(|_| entry.seat == seat) {
                let due =
                    replay.games()[seat].tally.pieces.saturating_add(skipped).saturating_add(1);
                if due > number {
                    break;
                }
                found = Some((due, answer, games.clone()));
            }
            replay.step();
        }
        let (number, answer, games) = found?;
        Some(Self { seating: Seating::new(header.rules, seat, names, seed), number, answer, games })
    }

    /// None if the player had no piece.
    pub fn view(&self) -> Option<View<'_>> {
        View::new(&self.seating.rules, &self.games, self.seating.seat)
    }
}
