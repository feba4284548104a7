//! Reads and checks a certificate. This file uses nothing from the search or from the engine, so
//! it is all that has to be trusted.
//!
//! A certificate is a set of positions. It must hold the empty board, and in each position every
//! piece must have a straight drop that stays within the height and leads to the set again.

use std::collections::HashSet;

const MAGIC: &str = "stackbout certificate";
const LONGEST_LINE: usize = 1000;
const MAX_BOARDS: usize = 5_000_000;

type Cells = [(i32, i32); 4];

/// Each piece's cells, and the piece that is its mirror image.
const PIECES: [(char, Cells, char); 7] = [
    ('I', [(0, 0), (1, 0), (2, 0), (3, 0)], 'I'),
    ('O', [(0, 0), (1, 0), (0, 1), (1, 1)], 'O'),
    ('T', [(0, 0), (1, 0), (2, 0), (1, 1)], 'T'),
    ('S', [(0, 0), (1, 0), (1, 1), (2, 1)], 'Z'),
    ('Z', [(1, 0), (2, 0), (0, 1), (1, 1)], 'S'),
    ('J', [(0, 0), (1, 0), (2, 0), (0, 1)], 'L'),
    ('L', [(0, 0), (1, 0), (2, 0), (2, 1)], 'J'),
];

/// Columns from the left, with bit `y` for row `y`; and the pieces that the preview has shown.
pub(crate) type Entry = (Vec<u64>, String);

#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[error("{0}; `stackbout prove` makes a new one")]
pub struct CertificateError(String);

#[derive(Clone, Debug)]
pub struct Certificate {
    pub pieces: String,
    pub width: usize,
    pub height: usize,
    pub previews: usize,
    /// Every move stays within one two-wide lane, so the order of the lanes does not matter.
    lanes: bool,
    /// A position stands for its mirror image too.
    mirror: bool,
    positions: HashSet<Entry>,
}

fn mirror(letter: char) -> char {
    PIECES.iter().find(|piece| piece.0 == letter).map_or(letter, |piece| piece.2)
}

impl Certificate {
    pub fn recognises(start: &[u8]) -> bool {
        String::from_utf8_lossy(&start[..start.len().min(64)]).to_lowercase().contains(MAGIC)
    }

    pub fn read(text: &str) -> Result<Self, CertificateError> {
        let mut lines = text
            .trim_start_matches('\u{feff}')
            .lines()
            .map(str::trim)
            .zip(1..)
            .filter(|(line, _)| !line.is_empty());
        let mut next = || match lines.next() {
            Some((line, number)) if line.len() <= LONGEST_LINE => Ok((line.to_uppercase(), number)),
            Some((_, number)) => Err(CertificateError(format!("line {number} is too long"))),
            None => Err(CertificateError("it is cut short".to_owned())),
        };
        let mut field = |key: &str, is_sound: &dyn Fn(&str) -> bool| {
            let (line, number) = next()?;
            let value =
                line.strip_prefix(&key.to_uppercase()).map(str::trim).filter(|it| is_sound(it));
            value
                .map(str::to_owned)
                .ok_or_else(|| CertificateError(format!("line {number} is no valid `{key}` line")))
        };
        field(MAGIC, &|version| version == "1")?;
        let pieces = field("pieces", &|it| {
            (1..=7).contains(&it.len()) && it.chars().all(|it| "IOTSZJL".contains(it))
        })?;
        let mut number = |key, least, most| {
            let text = field(key, &|it| {
                it.parse().is_ok_and(|number: usize| least <= number && number <= most)
            })?;
            Ok(text.parse().unwrap_or(least))
        };
        let width = number("width", 4, 16)?;
        let height = number("height", 1, 40)?;
        let previews = number("previews", 0, 3)?;
        let mut switch =
            |key| field(key, &|it| it == "TRUE" || it == "FALSE").map(|it| it == "TRUE");
        let (lanes, mirror) = (switch("lanes")?, switch("mirror")?);
        let boards =
            field("boards", &|it| it.parse().is_ok_and(|boards: usize| boards <= MAX_BOARDS))?;
        let mut read =
            Self { pieces, width, height, previews, lanes, mirror, positions: HashSet::new() };
        for _ in 0..boards.parse().unwrap_or(0) {
            let (line, number) = next()?;
            let position = read.position(&line).ok_or_else(|| {
                CertificateError(format!(
                    "line {number} is no board of {width} by {height} with {previews} previews"
                ))
            })?;
            read.positions.insert(read.sorted(position));
        }
        match lines.next() {
            Some((_, number)) => {
                Err(CertificateError(format!("line {number} is one more than `boards` says")))
            }
            None => Ok(read),
        }
    }

    fn position(&self, line: &str) -> Option<Entry> {
        let mut words = line.split_whitespace();
        let column =
            |_| u64::from_str_radix(words.next()?, 16).ok().filter(|it| it >> self.height == 0);
        let columns = (0..self.width).map(column).collect::<Option<_>>()?;
        let known: String = words.collect();
        let is_sound =
            known.len() == self.previews && known.chars().all(|it| self.pieces.contains(it));
        is_sound.then_some((columns, known))
    }

    pub fn boards(&self) -> usize {
        self.positions.len()
    }

    fn sorted(&self, (mut columns, known): Entry) -> Entry {
        if self.lanes {
            columns.as_chunks_mut::<2>().0.sort_unstable();
        }
        (columns, known)
    }

    /// The member of the set that stands for this position.
    pub(crate) fn find(&self, (columns, known): Entry) -> Option<&Entry> {
        let image = self.mirror.then(|| {
            (columns.iter().rev().copied().collect(), known.chars().map(mirror).collect())
        });
        self.positions
            .get(&self.sorted((columns, known)))
            .or_else(|| self.positions.get(&self.sorted(image?)))
    }

    /// A drop of the first of `pieces` that stays in the set, when the others are the preview:
    /// its cells, and where it leads.
    pub(crate) fn reply(&self, columns: &[u64], pieces: &str) -> Option<([[usize; 2]; 4], &Entry)> {
        let (piece, known) = pieces.split_at_checked(1)?;
        let mut cells = PIECES.iter().find(|it| piece.starts_with(it.0))?.1;
        for _ in 0..4 {
            cells = cells.map(|(x, y)| (y, -x));
            let (left, low) =
                cells.iter().fold((4, 4), |least, cell| (cell.0.min(least.0), cell.1.min(least.1)));
            for shift in 0..self.width {
                let shape = cells.map(|(x, y)| [(x - left) as usize + shift, (y - low) as usize]);
                let found = self.drop(columns, shape).and_then(|(cells, after)| {
                    Some((cells, self.find((after, known.to_owned()))?))
                });
                if found.is_some() {
                    return found;
                }
            }
        }
        None
    }

    /// Where the shape lands and the columns after it, unless it is not allowed or loses.
    fn drop(&self, columns: &[u64], shape: [[usize; 2]; 4]) -> Option<([[usize; 2]; 4], Vec<u64>)> {
        if shape.iter().any(|[x, _]| *x >= self.width || (self.lanes && x / 2 != shape[0][0] / 2)) {
            return None;
        }
        let top = |x: usize| (64 - columns[x].leading_zeros()) as usize;
        let lift = shape.iter().map(|&[x, y]| top(x).saturating_sub(y)).max()?;
        let (cells, mut after) = (shape.map(|[x, y]| [x, y + lift]), columns.to_vec());
        if cells.iter().any(|[_, y]| *y >= self.height) {
            return None;
        }
        for [x, y] in cells {
            after[x] |= 1 << y;
        }
        for y in (0..self.height).rev() {
            if after.iter().all(|column| column >> y & 1 == 1) {
                for column in &mut after {
                    *column = *column >> (y + 1) << y | *column & ((1 << y) - 1);
                }
            }
        }
        Some((cells, after))
    }

    /// The empty board, with each way in which the preview can begin.
    pub(crate) fn starts(&self) -> Vec<Entry> {
        let mut openings = vec![String::new()];
        for _ in 0..self.previews {
            openings = openings
                .iter()
                .flat_map(|it| self.pieces.chars().map(move |piece| format!("{it}{piece}")))
                .collect();
        }
        openings.into_iter().map(|known| (vec![0; self.width], known)).collect()
    }

    pub fn check(&self) -> Result<(), CertificateError> {
        let fails = |why: String| Err(CertificateError(format!("it proves nothing: {why}")));
        if self.mirror && !self.pieces.chars().all(|piece| self.pieces.contains(mirror(piece))) {
            return fails("its pieces are not their own mirror images".to_owned());
        }
        if self.lanes && !self.width.is_multiple_of(2) {
            return fails("an odd width has no lanes".to_owned());
        }
        if self.starts().into_iter().any(|start| self.find(start).is_none()) {
            return fails("the empty board is missing".to_owned());
        }
        for (columns, known) in &self.positions {
            for pieces in self.pieces.chars().map(|piece| format!("{known}{piece}")) {
                if self.reply(columns, &pieces).is_none() {
                    return fails(format!(
                        "on the board {columns:x?}, no drop for {pieces} stays in the set"
                    ));
                }
            }
        }
        Ok(())
    }
}
