use std::time::Duration;

use serde::Serialize;
use stackbout_engine::{Event, Game, Picture, Placement, Position, Rules, SeatCount, Spin};
use stackbout_record::{Change, ClearName, Entry, Player, Recording, Replay};

use crate::edits::{Edit, Edits};

/// A whole recording as `replay.js` takes it, in about ten bytes a placement.
#[derive(Clone, Debug, Serialize)]
pub struct ReplayData {
    width: usize,
    height: usize,
    previews: u8,
    hold: bool,
    players: Vec<PlayerData>,
    /// The names of its clears and spins.
    clears: Vec<String>,
    edits: String,
}

#[derive(Clone, Debug, Serialize)]
struct PlayerData {
    name: String,
    place: Option<usize>,
    ending: Option<&'static str>,
}

impl ReplayData {
    pub fn of(recording: &Recording) -> Self {
        let header = recording.header();
        let rules = &header.rules;
        let mut encoder = Encoder::new(recording);
        while let Some(entry) = encoder.replay.peek() {
            if encoder.follow(entry).is_none() {
                break;
            }
        }
        let player = |(player, game): (&Player, &Game)| PlayerData {
            name: player.name.to_string(),
            place: game.finish.map(|finish| finish.place),
            ending: game.finish.map(|finish| finish.ending.phrase()),
        };
        Self {
            width: rules.size.width(),
            height: rules.size.height(),
            previews: rules.previews,
            hold: rules.hold,
            players: header.players.iter().zip(recording.last()).map(player).collect(),
            clears: encoder.clears.iter().map(ClearName::to_string).collect(),
            edits: encoder.edits.into_text(),
        }
    }

    /// For a page that names the players itself.
    pub fn without_names(mut self) -> Self {
        for player in &mut self.players {
            player.name.clear();
        }
        self
    }
}

struct Encoder<'a> {
    rules: &'a Rules,
    replay: Replay<'a>,
    edits: Edits,
    clears: Vec<ClearName>,
    /// When the current move began.
    move_at: Duration,
    /// A bit for each seat that has placed since anything else happened.
    placed: u8,
    /// What each seat's garbage meter shows.
    meters: [[u64; 2]; SeatCount::MAX],
}

impl<'a> Encoder<'a> {
    fn new(recording: &'a Recording) -> Self {
        Self {
            rules: &recording.header().rules,
            replay: recording.replay(),
            edits: Edits::default(),
            clears: Vec::new(),
            move_at: Duration::ZERO,
            placed: 0,
            meters: Default::default(),
        }
    }

    /// Plays the next entry, and writes what it changes.
    fn follow(&mut self, entry: &Entry) -> Option<()> {
        let seat = entry.seat;
        let placed = std::mem::take(&mut self.placed);
        match &entry.change {
            Change::Event(Event::Placed(placement)) => {
                // A move is the placements that are played together.
                if placed == 0 || placed >> seat & 1 == 1 {
                    self.begin_move(entry.at);
                } else {
                    self.placed = placed;
                }
                self.placed |= 1 << seat;
                self.place(seat, *placement, entry.thought)?;
            }
            Change::Event(Event::Dealt(piece)) => {
                self.replay.step()?;
                self.edits.push(Edit::Deal, seat, [piece.index() as u64]);
            }
            Change::Event(Event::Rose) => self.rise(seat)?,
            Change::Event(Event::Finished(_)) => {
                self.replay.step()?;
                self.edits.push(Edit::Finish, seat, []);
            }
            Change::Set { board, .. } => {
                let is_new = self.replay.games()[seat].board != **board;
                self.replay.step()?;
                if is_new {
                    push_board(&mut self.edits, seat, &self.replay.pictures()[seat]);
                }
                push_pieces(&mut self.edits, seat, &self.replay.games()[seat]);
            }
            Change::Event(_) | Change::Context(_) => {
                self.replay.step()?;
            }
        }
        self.update_meter(seat);
        Some(())
    }

    fn begin_move(&mut self, at: Duration) {
        self.edits.push(Edit::Move, 0, [at.saturating_sub(self.move_at).as_millis() as u64]);
        self.move_at = self.move_at.max(at);
    }

    fn place(&mut self, seat: usize, placement: Placement, thought: Duration) -> Option<()> {
        let before = &self.replay.games()[seat];
        let locked = Position::of(before).play(self.rules, before.piece()?, placement);
        let (queued, score) = (before.queue.len(), before.tally.score);
        self.replay.step()?;
        let after = &self.replay.games()[seat];

        if placement.hold() {
            let also_taken = queued.saturating_sub(after.queue.len() + 1);
            self.edits.push(Edit::Hold, seat, [after.hold?.index() as u64, also_taken as u64]);
        }
        let [shape, x, y] =
            [placement.shape().index(), placement.x(), placement.y()].map(|it| it as u64);
        self.edits.push(Edit::Place, seat, [shape, x, y, thought.as_micros() as u64]);
        if locked.cleared != 0 || placement.spin() != Spin::None {
            let name = ClearName::of(self.rules, &locked.clear, placement.piece());
            let index = self.clears.iter().position(|known| *known == name).unwrap_or_else(|| {
                self.clears.push(name);
                self.clears.len() - 1
            });
            let points = after.tally.score - score;
            let numbers = [locked.cleared, locked.attack as u64, points, index as u64];
            self.edits.push(Edit::Clear, seat, numbers);
        }
        Some(())
    }

    fn rise(&mut self, seat: usize) -> Option<()> {
        let before = &self.replay.games()[seat];
        let (rising, height) = (before.rising(self.rules).to_vec(), before.board.stack_height());
        self.replay.step()?;
        // Rows stop entering once the player is buried.
        let risen = self.replay.games()[seat].board.stack_height().saturating_sub(height);
        for garbage in rising.iter().take(risen) {
            self.edits.push(Edit::Rise, seat, [garbage.row.holes().into()]);
        }
        Some(())
    }

    fn update_meter(&mut self, seat: usize) {
        // Once for a whole attack, and not for each of its rows.
        let continues = |next: &Entry| {
            next.seat == seat && matches!(next.change, Change::Event(Event::Announced(_)))
        };
        if self.replay.peek().is_some_and(continues) {
            return;
        }
        let Game { incoming, tally, .. } = &self.replay.games()[seat];
        let due = incoming.partition_point(|row| row.due <= tally.pieces + 1);
        let meter = [incoming.len() as u64, due as u64];
        if meter != self.meters[seat] {
            self.meters[seat] = meter;
            self.edits.push(Edit::Incoming, seat, meter);
        }
    }
}

/// A tile is 0 if empty, one more than a piece's index, or 8 for garbage.
fn push_board(edits: &mut Edits, seat: usize, picture: &Picture) {
    let rows = picture.packed_rows();
    edits.push(Edit::Board, seat, [rows.len() as u64]);
    for row in rows {
        for x in 0..picture.size().width() {
            edits.push_number(row >> (4 * x) & 15);
        }
    }
}

fn push_pieces(edits: &mut Edits, seat: usize, game: &Game) {
    let hold = game.hold.map_or(0, |piece| piece.index() as u64 + 1);
    edits.push(Edit::Pieces, seat, [hold, game.queue.len() as u64]);
    for piece in game.queue.iter() {
        edits.push_number(piece.index() as u64);
    }
}
