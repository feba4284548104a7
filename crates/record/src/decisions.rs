use std::time::Duration;

use stackbout_engine::{Board, Event, Finish, Game, Pace, Placement};

use crate::{Change, Recording, Replay};

/// A placement, the game as its player saw it when choosing, and what came of it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub seat: usize,
    /// With the incoming garbage, the combo and back-to-back.
    pub game: Game,
    pub placement: Placement,
    /// Which of the seat's placements it is, from 1.
    pub number: u64,
    /// When it was made, since the match began.
    pub at: Duration,
    /// How long the player took; zero if that is not known.
    pub think: Duration,
    /// The rows that it cleared.
    pub lines: u64,
    /// The attack that it earned, before any cancelling.
    pub attack: u64,
    /// How the seat's game ended, if the recording says.
    pub finish: Option<Finish>,
}

impl Decision {
    /// A decision that is from no recording, so that its times and results are not known.
    pub fn new(seat: usize, game: Game, placement: Placement) -> Self {
        let number = game.tally.pieces.saturating_add(1);
        let (at, think) = (Duration::ZERO, Duration::ZERO);
        Self { seat, game, placement, number, at, think, lines: 0, attack: 0, finish: None }
    }
}

/// See [`Recording::decisions`].
pub struct Decisions<'a> {
    recording: &'a Recording,
    replay: Replay<'a>,
    /// By seat, the placements that an import lacks so far.
    skipped: Vec<u64>,
    /// By seat, the board of its latest decision.
    boards: Vec<Board>,
}

impl Recording {
    /// Every placement of every seat, in the order of play.
    pub fn decisions(&self) -> Decisions<'_> {
        let replay = self.replay();
        let boards: Vec<_> = replay.games().iter().map(|game| game.board).collect();
        Decisions { recording: self, replay, skipped: vec![0; boards.len()], boards }
    }
}

impl Decisions<'_> {
    /// Another seat's board as the player saw it, for the decision that was returned last.
    pub fn opponent_board(&self, decision: &Decision, opponent: usize) -> Board {
        let game = &self.replay.games()[opponent];
        // The placements of one round are recorded in turn, but made at once.
        let is_ahead = game.tally.pieces > decision.game.tally.pieces;
        match self.recording.header().rules.pace {
            Pace::Synchronized if is_ahead => self.boards[opponent],
            _ => game.board,
        }
    }
}

impl Iterator for Decisions<'_> {
    type Item = Decision;

    fn next(&mut self) -> Option<Decision> {
        let (entry, placement) = loop {
            let entry = self.replay.peek()?;
            match &entry.change {
                Change::Event(Event::Placed(placement)) => break (entry, *placement),
                Change::Context(context) => self.skipped[entry.seat] = context.skipped,
                _ => {}
            }
            self.replay.step();
        };
        let seat = entry.seat;
        let game = self.replay.games()[seat].clone();
        self.replay.step();
        let (before, after) = (game.tally, self.replay.games()[seat].tally);
        self.boards[seat] = game.board;
        Some(Decision {
            seat,
            game,
            placement,
            number: after.pieces.saturating_add(self.skipped[seat]),
            at: entry.at,
            think: entry.thought,
            lines: after.lines - before.lines,
            attack: after.attack - before.attack,
            finish: self.recording.last()[seat].finish,
        })
    }
}
