//! The messages, and their meaning in the engine's terms.

use std::io::{self, BufRead, Read};

use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use stackbout_engine::{Game, Picture, Piece, Placement, Randomizer, Rules, Spin, Tile};

pub(super) const WIDTH: usize = 10;
pub(super) const HEIGHT: usize = 40;
const LONGEST_LINE: u64 = 1 << 20;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(super) enum ToBot {
    Rules {
        #[serde(default)]
        randomizer: Value,
    },
    Start(Start),
    Suggest,
    Play {
        r#move: Move,
    },
    NewPiece {
        piece: char,
    },
    Stop,
    Quit,
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub(crate) enum FromBot {
    Info {
        #[serde(flatten)]
        about: Value,
    },
    Ready,
    Error {
        #[serde(default)]
        reason: String,
    },
    Suggestion {
        moves: Vec<Move>,
        #[serde(default, skip_serializing_if = "Value::is_null")]
        move_info: Value,
    },
    #[serde(other)]
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Start {
    /// The bottom row first.
    pub(super) board: Vec<Vec<Option<char>>>,
    pub(super) queue: Vec<char>,
    #[serde(default)]
    pub(super) hold: Option<char>,
    #[serde(default)]
    pub(super) combo: u16,
    #[serde(default)]
    pub(super) back_to_back: bool,
    #[serde(default)]
    pub(super) randomizer: Value,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Move {
    location: Location,
    spin: Option<String>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
struct Location {
    r#type: char,
    orientation: String,
    x: i64,
    y: i64,
}

const ORIENTATIONS: [&str; 4] = ["north", "east", "south", "west"];

impl Move {
    pub(super) fn of(placement: Placement) -> Self {
        let (facing, [x, y]) = placement.pivot();
        let (piece, orientation) = (placement.piece().letter(), ORIENTATIONS[facing].to_owned());
        let location = Location { r#type: piece, orientation, x, y };
        Self { location, spin: Some(placement.spin().to_string()) }
    }

    pub(super) fn with_spin(&self, spin: Spin) -> Self {
        Self { location: self.location.clone(), spin: Some(spin.to_string()) }
    }

    /// A hold is never stated: a move has one if its piece is not the current one.
    pub(super) fn placement(&self, current: Piece) -> Option<Placement> {
        let Location { r#type, orientation, x, y } = &self.location;
        let facing = ORIENTATIONS.iter().position(|it| it == orientation)?;
        let piece = Piece::from_letter(*r#type)?;
        let spin = self.spin.as_ref().and_then(|it| it.parse().ok()).unwrap_or(Spin::None);
        let placement = Placement::from_pivot(piece, facing, [*x, *y]).ok()?;
        Some(placement.with_hold(piece != current).with_spin(spin))
    }
}

impl Start {
    /// `picture` is of the game's board. `bag` holds the pieces that come after its queue.
    pub(super) fn of(rules: &Rules, game: &Game, picture: &Picture, bag: &[Piece]) -> Self {
        let cell = |x, y| match picture.tile(x, y) {
            _ if !game.board.is_filled(x, y) => None,
            Some(Tile::Piece(piece)) => Some(piece.letter()),
            _ => Some('G'),
        };
        let row = |y| (0..WIDTH).map(|x| cell(x, y)).collect();
        let randomizer = match randomizer(rules) {
            "seven_bag" => {
                let left: Vec<_> = bag.iter().map(|piece| piece.letter()).collect();
                json!({"type": "seven_bag", "bag_state": left})
            }
            other => json!({"type": other}),
        };
        Self {
            board: (0..HEIGHT).map(row).collect(),
            queue: game.queue.iter().map(|piece| piece.letter()).collect(),
            // Bots assume a hold. With the current piece in it, either choice is that piece.
            hold: if rules.hold { game.hold } else { game.piece() }.map(Piece::letter),
            combo: game.streak.combo,
            back_to_back: game.streak.back_to_back,
            randomizer,
        }
    }
}

/// The protocol's word for how the rules deal pieces.
pub(super) fn randomizer(rules: &Rules) -> &'static str {
    match (rules.randomizer, rules.pieces.iter().count()) {
        (Randomizer::Uniform, 7) => "uniform",
        (Randomizer::Bag, 7) => "seven_bag",
        _ => "unknown",
    }
}

pub(crate) fn line(message: &impl Serialize) -> Vec<u8> {
    // All keys are strings, so this cannot fail.
    let mut line = serde_json::to_vec(message).unwrap_or_default();
    line.push(b'\n');
    line
}

/// The next line that is not blank, or why it is no message. Nothing at the end of the input.
pub(super) fn read<M: DeserializeOwned>(
    input: &mut impl BufRead,
) -> io::Result<Option<Result<M, String>>> {
    let mut line = Vec::new();
    while line.trim_ascii().is_empty() {
        line.clear();
        match input.take(LONGEST_LINE).read_until(b'\n', &mut line)? as u64 {
            0 => return Ok(None),
            LONGEST_LINE => {
                return Err(io::Error::other("a line is over 1 MB, too long for a message"));
            }
            _ => {}
        }
    }
    let refused = |error| refusal(&String::from_utf8_lossy(line.trim_ascii()), &error);
    Ok(Some(serde_json::from_slice(&line).map_err(refused)))
}

pub(super) fn refusal(line: &str, error: &serde_json::Error) -> String {
    format!("{:?} is no message: {error}", line.chars().take(60).collect::<String>())
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Preset, Size};

    use super::*;

    #[test]
    fn every_placement_has_a_location_that_means_it() {
        for drop in Piece::ALL
            .iter()
            .flat_map(|it| Board::empty(Size::STANDARD).drops(*it).collect::<Vec<_>>())
        {
            assert_eq!(Move::of(drop).placement(drop.piece()), Some(drop));
        }
        let upright = r#"{"location":{"type":"I","orientation":"west","x":4,"y":1},"spin":"full"}"#;
        let placement = serde_json::from_str::<Move>(upright).unwrap().placement(Piece::T).unwrap();
        assert_eq!(placement.cells(), [(4, 0), (4, 1), (4, 2), (4, 3)]);
        assert_eq!((placement.hold(), placement.spin()), (true, Spin::Full));
    }

    #[test]
    fn without_a_hold_the_current_piece_is_put_in_it() {
        let game = Game::on(Board::empty(Size::STANDARD), [Piece::S, Piece::L]);
        let start =
            |preset: Preset| Start::of(&preset.rules(), &game, &Picture::of(&game.board), &[]);
        assert_eq!((start(Preset::Versus).hold, start(Preset::Modern).hold), (Some('S'), None));
    }
}
