//! Fumen strings (v110 and v115), wherever they stand in a text. Each is a game, and each page on
//! which a piece locks is a placement.

mod comment;
mod pages;

use std::time::Duration;

use comment::KnownPieces;
use pages::{MAX_HEIGHT, Pages, unescape};
use stackbout_engine::{Board, Game, Name, Placement, Rules, Size};

use super::{ImportError, numbered_lines, opening};
use crate::{Loaded, Player, Transcript};

/// Some 400,000 pages as `export --fumen` writes them.
const MAX_MEGABYTES: usize = 16;
const MAX_PAGES: usize = 500_000;
const MAX_FUMENS: usize = 100_000;

/// One string of a text.
struct Fumen {
    line: usize,
    version: u16,
    /// Its digits on the line where it begins.
    data: String,
    /// The digits on the next lines, if those may be the rest of it.
    wrapped: String,
}

pub(crate) fn recognises(text: &str) -> bool {
    marks(&unescape(opening(text))).next().is_some()
}

/// The version in each mark such as `v115@`, and the text after it. `m` and `d` choose a viewer.
fn marks(text: &str) -> impl Iterator<Item = (u16, &str)> {
    text.match_indices('@').filter_map(|(at, _)| {
        let (word, version) = text[..at].split_at_checked(at.checked_sub(3)?)?;
        let before = word.strip_suffix(['v', 'm', 'd', 'V', 'M', 'D'])?;
        let version = version.parse().ok().filter(|it| (90..200).contains(it))?;
        // An address such as `dev110@example.org` has the mark too, but inside a word.
        (!before.ends_with(char::is_alphanumeric)).then_some((version, &text[at + 1..]))
    })
}

/// The digits with which a text begins, and the rest. Fumen puts a `?` after every 47.
fn split_digits(text: &str) -> (String, &str) {
    let rest = text.trim_start_matches(|c: char| c.is_ascii_alphanumeric() || "+/?".contains(c));
    (text[..text.len() - rest.len()].replace('?', ""), rest)
}

fn find_all(text: &str) -> Result<Vec<Fumen>, ImportError> {
    let (mut found, mut continues_at) = (Vec::<Fumen>::new(), 0);
    for (line, text) in numbered_lines(text) {
        let text = unescape(text);
        if line == continues_at
            && let (digits, "") = split_digits(&text)
            && let Some(last) = found.last_mut()
        {
            last.wrapped += &digits;
            continues_at += 1;
        }
        for (version, after) in marks(&text) {
            let (data, rest) = split_digits(after);
            continues_at = if rest.is_empty() { line + 1 } else { 0 };
            found.push(Fumen { line, version, data, wrapped: String::new() });
            if found.len() > MAX_FUMENS {
                return Err(ImportError::File("it has over 100,000 fumens; split it".into()));
            }
        }
    }
    Ok(found)
}

pub(crate) fn read(text: &str, file: &Name) -> Result<Vec<Loaded>, ImportError> {
    if text.len() > MAX_MEGABYTES << 20 {
        let cause = format!("it is over {MAX_MEGABYTES} MB, the limit for fumens; split it");
        return Err(ImportError::File(cause));
    }
    let (fumens, mut room, mut games) = (find_all(text)?, MAX_PAGES, Vec::new());
    for (number, fumen) in (1..).zip(&fumens) {
        let name = if fumens.len() == 1 { file.clone() } else { file.numbered(number) };
        let game = fumen.read(name, file, &mut room);
        games.push(game.map_err(|cause| ImportError::Line { line: fumen.line, cause })?);
    }
    Ok(games)
}

/// What the pages of a fumen need of the rules.
#[derive(Default)]
struct Needs {
    pages: usize,
    rows: usize,
    previews: usize,
    hold: bool,
}

impl Fumen {
    /// Gives `take` each page's position, and its placement if it has one.
    fn for_each_page(
        &self,
        data: &str,
        mut take: impl FnMut(Game, Option<Placement>) -> Result<(), String>,
    ) -> Result<(), String> {
        let height = match self.version {
            115 => MAX_HEIGHT,
            110 => 21,
            other => {
                return Err(format!(
                    "it is a fumen of version {other}, and only 110 and 115 are read; open it in \
                     fumen and copy it again"
                ));
            }
        };
        let mut known = KnownPieces::default();
        for (number, page) in (1..).zip(Pages::new(data, height)) {
            let page = page.map_err(|damage| {
                format!("page {number} of the fumen {damage}; copy the whole of it again")
            })?;
            if let Some(comment) = &page.comment {
                known = KnownPieces::of(comment);
            }
            match page.locked.map(|placement| known.place(page.board, placement)) {
                Some((seen, placement)) => take(seen, Some(placement))?,
                None => take(known.position(page.board), None)?,
            }
        }
        Ok(())
    }

    fn needs(&self, data: &str, room: usize) -> Result<Needs, String> {
        let mut needs = Needs::default();
        self.for_each_page(data, |seen, placement| {
            needs.pages += 1;
            needs.rows = needs.rows.max(seen.board.stack_height());
            needs.rows = needs.rows.max(placement.map_or(0, |it| it.top()));
            needs.previews = needs.previews.max(seen.queue.len().saturating_sub(1));
            needs.hold |= seen.hold.is_some() || placement.is_some_and(|it| it.hold());
            match needs.pages > room {
                true => Err("there are over 500,000 pages up to here; split the file".to_owned()),
                false => Ok(()),
            }
        })?;
        match needs.pages {
            0 => Err("the fumen has no page; copy the whole of it again".to_owned()),
            _ => Ok(needs),
        }
    }

    fn read(&self, name: Name, player: &Name, room: &mut usize) -> Result<Loaded, String> {
        // The word on the next line may be a title, and not the rest of a wrapped string.
        let joined = format!("{}{}", self.data, self.wrapped);
        let (data, needs) = match self.needs(&joined, *room) {
            Ok(needs) => (&joined, needs),
            Err(cause) if self.wrapped.is_empty() => return Err(cause),
            Err(cause) => (&self.data, self.needs(&self.data, *room).map_err(|_| cause)?),
        };
        *room -= needs.pages;

        let mut rules = Rules::default();
        if needs.rows > rules.size.height() {
            rules.size = Size::new(rules.size.width(), MAX_HEIGHT).map_err(|it| it.to_string())?;
        }
        rules.previews = needs.previews.max(needs.hold.into()) as u8;
        rules.hold = needs.hold;
        let players = vec![Player { name: player.clone(), person: false }];
        let mut transcript = Transcript::new("fumen", rules, players);
        let mut left_out = 0;
        self.for_each_page(data, |mut seen, placement| {
            seen.board = Board::from_columns(rules.size, seen.board.columns().to_vec());
            // A page may show rows that are about to clear, which no position has.
            let was_settled = seen.board.clear_rows() == 0;
            transcript.show(0, &seen, Duration::ZERO).map_err(|why| why.to_string())?;
            if let Some(placement) = placement {
                let times = (Duration::ZERO, Duration::ZERO);
                let is_placed = was_settled && transcript.place(0, &seen, placement, times).is_ok();
                left_out += usize::from(!is_placed);
            }
            transcript.require_room().map_err(|error| error.to_string())
        })?;

        let recording = transcript.finish().map_err(|error| error.to_string())?;
        let mut warnings = Vec::new();
        if left_out > 0 {
            warnings.push(format!(
                "left out {left_out} piece(s) of {name} that float, overlap the stack or lock beside a full row"
            ));
        } else if recording.placements() == 0 {
            warnings
                .push(format!("no piece locks in {name}, so it has positions but no placements"));
        }
        Ok(Loaded { name, recording, warnings })
    }
}

#[cfg(test)]
pub(crate) mod tests;
