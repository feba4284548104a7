//! Fumen (v115), the string in which players share positions.

use std::ops::Range;

use fumen::{CellColor, Fumen, PieceType, RotationState};
use stackbout_engine::{Event, Game, Piece, Placement, Tile};

use crate::{Change, Recording};

const WIDTH: usize = 10;
const HEIGHT: usize = 23;

/// A game that fumen cannot hold.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
pub enum FumenError {
    #[error("fumen holds only boards that are {WIDTH} wide, and this one is {0}")]
    Width(usize),
    #[error(
        "fumen holds only {HEIGHT} rows, and placement {placement} needs {rows}; `--count` can stop before it"
    )]
    Height { placement: u64, rows: usize },
}

impl Recording {
    /// A page for each of the seat's placements in `stretch`, counted from 0, if it has any there.
    pub fn fumen(&self, seat: usize, stretch: Range<u64>) -> Result<Option<String>, FumenError> {
        let width = self.header().rules.size.width();
        if width != WIDTH {
            return Err(FumenError::Width(width));
        }
        let (mut fumen, mut replay) = (Fumen::default(), self.replay());
        let (mut shown, mut skipped) = (String::new(), 0);
        while let Some(entry) = replay.peek() {
            let (game, picture) = (&replay.games()[entry.seat], &replay.pictures()[entry.seat]);
            if let Change::Context(context) = &entry.change
                && entry.seat == seat
            {
                skipped = context.skipped;
            }
            let earlier = game.tally.pieces.saturating_add(skipped);
            if let Change::Event(Event::Placed(placement)) = entry.change
                && entry.seat == seat
                && stretch.contains(&earlier)
            {
                let rows = game.board.stack_height().max(placement.top());
                if rows > HEIGHT {
                    return Err(FumenError::Height { placement: earlier + 1, rows });
                }
                let page = fumen.add_page();
                page.field = std::array::from_fn(|y| {
                    std::array::from_fn(|x| match picture.tile(x, y) {
                        None => CellColor::Empty,
                        Some(Tile::Garbage) => CellColor::Grey,
                        Some(Tile::Piece(piece)) => kind(piece).into(),
                    })
                });
                page.piece = Some(piece(placement));
                // A comment stays on the pages that follow until another replaces it.
                let comment = comment(game, placement);
                page.comment = (comment != shown).then(|| comment.clone());
                shown = comment;
            }
            replay.step();
        }
        Ok((!fumen.pages.is_empty()).then(|| fumen.encode()))
    }
}

/// What the player knew besides the board.
fn comment(game: &Game, placement: Placement) -> String {
    let next: String = game.queue.iter().skip(1).map(|piece| piece.letter()).collect();
    let parts = [
        game.piece().filter(|_| placement.hold()).map(|piece| format!("instead of {piece}")),
        (!next.is_empty()).then(|| format!("next {next}")),
        game.hold.map(|piece| format!("hold {piece}")),
    ];
    parts.into_iter().flatten().collect::<Vec<_>>().join(", ")
}

fn kind(piece: Piece) -> PieceType {
    use PieceType::*;
    [I, O, T, S, Z, J, L][piece.index()]
}

fn piece(placement: Placement) -> fumen::Piece {
    use RotationState::{East, North, South, West};
    let (facing, [x, y]) = placement.pivot();
    let rotation = [North, East, South, West][facing];
    fumen::Piece { kind: kind(placement.piece()), rotation, x: x as u32, y: y as u32 }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use stackbout_engine::{Board, Name, Rules, Shape, Size};

    use super::*;
    use crate::Transcript;

    fn board(page: &fumen::Page) -> Board {
        let cell = |cell: &CellColor| if *cell == CellColor::Empty { '.' } else { '#' };
        let rows: Vec<String> =
            page.field.iter().rev().map(|row| row.iter().map(cell).collect()).collect();
        Board::from_rows(Size::new(WIDTH, HEIGHT).unwrap(), &rows).unwrap()
    }

    fn one_placement(board: Board, placement: Placement) -> Recording {
        let mut rules = Rules::default();
        rules.size = board.size();
        let mut transcript = Transcript::online(rules, Name::lossy("ada"), None);
        let seen = Game::on(board, [placement.piece(), Piece::L]);
        transcript.place(0, &seen, placement, (Duration::ZERO, Duration::ZERO)).unwrap();
        transcript.finish().unwrap()
    }

    #[test]
    fn every_shape_locks_where_it_was_placed() {
        let empty = Board::empty(Size::STANDARD);
        for placement in Piece::ALL.into_iter().flat_map(|piece| empty.drops(piece)) {
            let text = one_placement(empty, placement).fumen(0, 0..1).unwrap().unwrap();
            let page = &Fumen::decode(&text).unwrap().pages[0];
            assert_eq!(board(&page.next_page()).columns(), empty.with(placement).columns());
            assert_eq!(page.comment.as_deref(), Some("next L"));
        }
    }

    #[test]
    fn the_pages_are_one_seats_boards_in_the_stretch() {
        let line = |x: usize| {
            let (row, player, right) = (format!("{:.<10}", "#".repeat(x)), x % 2, x + 1);
            let cells = format!("[[{x},0],[{right},0],[{x},1],[{right},1]]");
            format!(r#"{{"player":{player},"board":["{row}"],"piece":"O","cells":{cells}}}"#)
        };
        let text = (0..9).map(line).collect::<Vec<_>>().join("\n");
        let recording =
            crate::import::lines::read(&text, &Name::lossy("g")).unwrap().remove(0).recording;
        let pages =
            Fumen::decode(&recording.fumen(1, 2..u64::MAX).unwrap().unwrap()).unwrap().pages;
        let decisions: Vec<_> = recording.decisions().filter(|it| it.seat == 1).skip(2).collect();
        assert_eq!((pages.len(), decisions.len()), (2, 2));
        for (page, decision) in pages.iter().zip(decisions) {
            assert_eq!(board(page).columns(), decision.game.board.columns());
        }
        assert_eq!(recording.fumen(1, 1_000_000..u64::MAX), Ok(None));
    }

    #[test]
    fn other_widths_and_high_stacks_are_refused() {
        let export = |width, stack: u32| {
            let board = Board::from_columns(Size::new(width, 30).unwrap(), [(1 << stack) - 1]);
            one_placement(board, board.drop(Shape::flat(Piece::O), 0).unwrap()).fumen(0, 0..1)
        };
        assert_eq!(export(8, 0), Err(FumenError::Width(8)));
        assert_eq!(export(10, 22), Err(FumenError::Height { placement: 1, rows: 24 }));
        assert!(export(10, 21).is_ok());
    }
}
