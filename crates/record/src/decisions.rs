use std::io::{self, Write};
use std::ops::Range;

use serde::Serialize;
use stackbout_engine::{Event, Game, Piece, Placement, Spin};

use crate::{Change, Recording};

/// A placement, and the game as its player saw it when choosing.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Decision {
    pub seat: usize,
    pub game: Game,
    pub placement: Placement,
}

#[derive(Serialize)]
struct Line<'a> {
    game: &'a str,
    player: &'a str,
    board: Vec<String>,
    piece: Option<char>,
    next: Vec<char>,
    cells: [(usize, usize); 4],
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    hold: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    held: Option<char>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spin: Option<&'static str>,
    rules: &'a serde_json::Value,
}

impl Recording {
    /// Every placement of every seat, in the order of play.
    pub fn decisions(&self) -> impl Iterator<Item = Decision> {
        let mut replay = self.replay();
        std::iter::from_fn(move || {
            loop {
                let entry = replay.peek()?;
                if let Change::Event(Event::Placed(placement)) = entry.change {
                    let game = replay.games()[entry.seat].clone();
                    replay.step();
                    return Some(Decision { seat: entry.seat, game, placement });
                }
                replay.step();
            }
        })
    }

    /// Writes each seat's placements in `stretch`, counted from 0, as JSON Lines, with `game` as
    /// this match's name.
    pub fn export(&self, game: &str, stretch: Range<u64>, mut out: impl Write) -> io::Result<()> {
        let rules = match &self.header().rules.changes().0[..] {
            [(_, preset)] => preset.as_str().into(),
            changes => changes.iter().cloned().collect(),
        };
        let chosen = self.decisions().filter(|it| stretch.contains(&it.game.tally.pieces));
        for Decision { seat, game: seen, placement } in chosen {
            let mut queue = seen.queue.iter().copied().map(Piece::letter);
            let line = Line {
                game,
                player: self.header().players[seat].name.as_str(),
                board: seen.board.rows(),
                piece: queue.next(),
                next: queue.collect(),
                cells: placement.cells(),
                hold: placement.hold(),
                held: seen.hold.map(Piece::letter),
                spin: Some(placement.spin()).filter(|it| *it != Spin::None).map(Spin::word),
                rules: &rules,
            };
            serde_json::to_writer(&mut out, &line)?;
            out.write_all(b"\n")?;
        }
        Ok(())
    }
}
