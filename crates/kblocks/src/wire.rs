//! The datagrams: text from a client, and bytes from the engine.

use stackbout_engine::{Board, Game, Piece, Size};

use crate::piece::ActivePiece;

pub(crate) const MATCH_OVER: [u8; 3] = [0x7f, 0xff, 0];
const STATE_BYTES: usize = 55;

/// What a client says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum Command {
    Join {
        slot: u8,
        name: String,
    },
    Leave,
    Keys(Vec<u8>),
    /// A display asks for every seat's state.
    Poll,
    Start,
    Stop,
}

impl Command {
    pub(crate) fn read(datagram: &[u8]) -> Option<Self> {
        let text = datagram.split(|byte| *byte == 0).next()?;
        Some(match text {
            [b'|', b'a', b'p', b'|', slot @ b'0'..=b'9', b'|', name @ ..] => {
                Self::Join { slot: slot - b'0', name: String::from_utf8_lossy(name).into_owned() }
            }
            [b'|', b'r', b'p', b'|', keys @ .., b'|'] => Self::Keys(keys.to_vec()),
            b"|dp|" => Self::Leave,
            b"|rg|" => Self::Poll,
            b"|s|" => Self::Start,
            b"|c|" => Self::Stop,
            _ => return None,
        })
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        match self {
            Self::Join { slot, name } => format!("|ap|{slot}|{name}\0").into(),
            Self::Keys(keys) => [b"|rp|", &keys[..], b"|\0"].concat(),
            Self::Leave => b"|dp|\0".into(),
            Self::Poll => b"|rg|\0".into(),
            Self::Start => b"|s|\0".into(),
            Self::Stop => b"|c|\0".into(),
        }
    }
}

/// What an engine says.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) enum EngineMessage {
    State(Box<State>),
    /// The most keys that a message should hold.
    Limit(u8),
    MatchOver,
}

/// One seat's game.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct State {
    pub(crate) slot: u8,
    pub(crate) points: u32,
    pub(crate) lines: u32,
    pub(crate) falling: ActivePiece,
    pub(crate) next: Piece,
    pub(crate) board: Board,
    /// Moves on whenever the board changes.
    pub(crate) changes: u32,
}

/// The cell that a bit of the field stands for, with y from the floor.
fn cell(bit: usize) -> (usize, usize) {
    (bit % 10, 19 - bit / 10)
}

impl State {
    pub(crate) fn of(seat: usize, game: &Game) -> Self {
        // A state must have both pieces, whatever the game shows.
        let current = game.queue.first().copied().unwrap_or(Piece::O);
        let number = |count: u64| count.min(i32::MAX as u64) as u32;
        Self {
            slot: seat as u8,
            points: number(game.tally.score),
            lines: number(game.tally.lines),
            falling: ActivePiece::spawn(current),
            next: game.queue.get(1).copied().unwrap_or(current),
            board: game.board,
            changes: (game.tally.pieces as u32).wrapping_mul(4),
        }
    }

    pub(crate) fn bytes(&self) -> Vec<u8> {
        let (level, pieces, mut field) = (1, 2, [0; 25]);
        for bit in 0..200 {
            field[bit / 8] |= u8::from(self.board.is_filled(cell(bit).0, cell(bit).1)) << (bit % 8);
        }
        let counts = [self.points, self.lines, level, pieces].map(u32::to_le_bytes);
        let next = [ActivePiece::spawn(self.next).bytes()[0], 2, 2, 0];
        let parts: [&[u8]; 7] = [
            &[self.slot],
            counts.as_flattened(),
            &self.falling.bytes(),
            &next,
            &[25],
            &field,
            &self.changes.to_le_bytes(),
        ];
        parts.concat()
    }
}

impl EngineMessage {
    pub(crate) fn read(datagram: &[u8]) -> Option<Self> {
        let four = |at: usize| datagram.get(at..)?.first_chunk().copied();
        match *datagram {
            [0x7f, ..] => Some(Self::MatchOver),
            [0xff, keys, ..] => Some(Self::Limit(keys)),
            [slot, ..] if datagram.len() >= STATE_BYTES => {
                let mut columns = [0; 10];
                for bit in 0..200 {
                    columns[cell(bit).0] |=
                        u64::from(datagram[26 + bit / 8] >> (bit % 8) & 1) << cell(bit).1;
                }
                Some(Self::State(Box::new(State {
                    slot,
                    points: u32::from_le_bytes(four(1)?),
                    lines: u32::from_le_bytes(four(5)?),
                    falling: ActivePiece::from_bytes(four(17)?)?,
                    next: ActivePiece::from_bytes(four(21)?)?.piece(),
                    board: Board::from_columns(Size::STANDARD, columns),
                    changes: u32::from_le_bytes(four(51)?),
                })))
            }
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_state_reads_back_as_it_was_written() {
        let board = Board::from_rows(Size::STANDARD, &["#.........", "##..###..#"]).unwrap();
        let state = State::of(3, &Game::on(board, [Piece::J, Piece::S]));
        let bytes = state.bytes();
        assert_eq!(
            (bytes.len(), &bytes[13..26]),
            (55, &[2, 0, 0, 0, 5, 5, 0, 0, 1, 2, 2, 0, 25][..])
        );
        assert_eq!(EngineMessage::read(&bytes), Some(EngineMessage::State(state.into())));
        assert!((0..55).all(|length| EngineMessage::read(&bytes[..length]).is_none()));
    }

    #[test]
    #[ignore = "needs kblocks/packet-trace.txt from the folder that STACKBOUT_DATA names"]
    fn a_real_trace_reads_and_its_keys_land_where_the_engine_put_them() {
        let path = std::env::var("STACKBOUT_DATA").unwrap() + "/kblocks/packet-trace.txt";
        let (trace, mut last, mut drops) =
            (std::fs::read_to_string(path).unwrap(), None::<Box<State>>, 0);
        let mut expected = None;
        for line in trace.lines().filter(|line| line.starts_with("B ") && !line.contains("nothing"))
        {
            let hex = line.split_whitespace().nth(2).unwrap();
            let bytes: Vec<_> = (0..hex.len())
                .step_by(2)
                .map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap())
                .collect();
            if line.starts_with("B >") {
                let command = Command::read(&bytes).unwrap();
                assert_eq!(command.bytes(), bytes);
                if let (Command::Keys(keys), Some(state)) = (command, &mut last) {
                    let locked = state.falling.follow(&state.board, &keys);
                    expected = state
                        .falling
                        .landing(&state.board)
                        .filter(|_| locked)
                        .map(|it| state.board.with(it));
                }
            } else if let EngineMessage::State(state) = EngineMessage::read(&bytes).unwrap() {
                if let Some(board) = expected
                    .take()
                    .filter(|_| last.is_some_and(|last| last.changes + 4 == state.changes))
                {
                    assert_eq!(state.board, board);
                    drops += 1;
                }
                last = Some(state);
            }
        }
        assert!(drops > 0);
    }
}
