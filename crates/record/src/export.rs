//! Decisions as JSON Lines, which `import::lines` reads back.

use std::io::{self, Write};
use std::ops::{Not, Range};

use serde::Serialize;
use stackbout_engine::{Game, Piece, Placement, Rules, Size, Spin};

use crate::{Decision, Recording};

/// What to export of a recording.
#[derive(Clone, Debug)]
pub struct Export {
    /// Which of each seat's placements, counted from 0.
    pub stretch: Range<u64>,
    /// Whose; everyone's if there is no list.
    pub seats: Option<Vec<usize>>,
    /// Whether to list every legal placement.
    pub moves: bool,
    /// Whether to add the other seats' boards.
    pub opponents: bool,
}

impl Default for Export {
    fn default() -> Self {
        Self { stretch: 0..u64::MAX, seats: None, moves: false, opponents: false }
    }
}

impl Export {
    pub fn has_seat(&self, seat: usize) -> bool {
        self.seats.as_ref().is_none_or(|seats| seats.contains(&seat))
    }
}

#[derive(Serialize)]
struct Line<'a> {
    game: &'a str,
    player: &'a str,
    board: Vec<String>,
    piece: Option<char>,
    next: Vec<char>,
    cells: [(usize, usize); 4],
    #[serde(skip_serializing_if = "Not::not")]
    hold: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    held: Option<char>,
    #[serde(skip_serializing_if = "Option::is_none")]
    spin: Option<&'static str>,
    rules: &'a serde_json::Value,
    r#move: u64,
    time_ms: u128,
    think_ms: f64,
    incoming: Vec<Incoming>,
    combo: u16,
    back_to_back: bool,
    #[serde(skip_serializing_if = "is_zero")]
    back_to_backs: u16,
    #[serde(skip_serializing_if = "is_zero")]
    garbage_rows: u16,
    #[serde(skip_serializing_if = "is_zero")]
    opener_sent: u16,
    lines: u64,
    attack: u64,
    place: Option<usize>,
    ending: Option<&'static str>,
    #[serde(skip_serializing_if = "Not::not")]
    person: bool,
    #[serde(skip_serializing_if = "Option::is_none")]
    placements: Option<Vec<Move>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    opponents: Option<Vec<Opponent<'a>>>,
}

#[derive(Serialize)]
struct Incoming {
    /// It can rise after this many more placements.
    after: u64,
    holes: Vec<usize>,
}

#[derive(Serialize)]
struct Move {
    cells: [(usize, usize); 4],
    hold: bool,
    spin: Option<&'static str>,
}

#[derive(Serialize)]
struct Opponent<'a> {
    player: &'a str,
    board: Vec<String>,
}

impl Recording {
    /// Writes decisions as JSON Lines, with `game` as this match's name.
    pub fn export(&self, game: &str, wanted: &Export, out: &mut dyn Write) -> io::Result<()> {
        let (header, mut decisions) = (self.header(), self.decisions());
        let rules = match &header.rules.changes().0[..] {
            [(_, preset)] => preset.as_str().into(),
            changes => changes.iter().cloned().collect(),
        };
        let mut text = Vec::new();
        while let Some(decision) = decisions.next() {
            let Decision { seat, game: ref seen, placement, finish, .. } = decision;
            if !wanted.has_seat(seat) || !wanted.stretch.contains(&(decision.number - 1)) {
                continue;
            }
            let others = (0..header.players.len()).filter(|other| *other != seat);
            let opponents = others.map(|other| Opponent {
                player: header.players[other].name.as_str(),
                board: decisions.opponent_board(&decision, other).rows(),
            });
            let mut queue = seen.queue.iter().copied().map(Piece::letter);
            let line = Line {
                game,
                player: header.players[seat].name.as_str(),
                board: seen.board.rows(),
                piece: queue.next(),
                next: queue.collect(),
                cells: placement.cells(),
                hold: placement.hold(),
                held: seen.hold.map(Piece::letter),
                spin: spin(placement),
                rules: &rules,
                r#move: decision.number,
                time_ms: decision.at.as_millis(),
                think_ms: decision.think.as_micros() as f64 / 1000.0,
                incoming: incoming(seen),
                combo: seen.streak.combo,
                back_to_back: seen.streak.back_to_back,
                back_to_backs: seen.counters.back_to_backs,
                garbage_rows: seen.counters.garbage_rows.into(),
                opener_sent: seen.counters.opener_sent.into(),
                lines: decision.lines,
                attack: decision.attack,
                place: finish.map(|it| it.place),
                ending: finish.map(|it| it.ending.word()),
                person: header.players[seat].person,
                placements: wanted.moves.then(|| moves(seen, &header.rules)),
                opponents: wanted.opponents.then(|| opponents.collect()),
            };
            text.clear();
            serde_json::to_writer(&mut text, &line)?;
            text.push(b'\n');
            out.write_all(&text)?;
        }
        Ok(())
    }
}

fn is_zero(count: &u16) -> bool {
    *count == 0
}

fn spin(placement: Placement) -> Option<&'static str> {
    (placement.spin() != Spin::None).then(|| placement.spin().word())
}

fn incoming(game: &Game) -> Vec<Incoming> {
    let rows = game.incoming.iter().map(|garbage| Incoming {
        after: garbage.due.saturating_sub(game.tally.pieces),
        holes: (0..Size::MAX_WIDTH).filter(|&x| garbage.row.has_hole(x)).collect(),
    });
    rows.collect()
}

fn moves(game: &Game, rules: &Rules) -> Vec<Move> {
    let placements = game.placements(rules).into_iter();
    placements.map(|it| Move { cells: it.cells(), hold: it.hold(), spin: spin(it) }).collect()
}
