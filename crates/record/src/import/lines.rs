//! Decisions as JSON Lines: one placement a line, with the board before it.

mod line;
mod playback;

use line::{Line, scalar};
use playback::Source;
use serde_json::Value;
use stackbout_engine::{MAX_PREVIEWS, Name, Rules, SeatCount, SettingError, Settings, Size, Spin};

use super::grouping::GameGroups;
use super::{ImportError, numbered_lines, opening, require_short_lines};
use crate::{Loaded, Player};

/// What the lines of one game show of its players and rules.
struct GameLines<'a> {
    name: Name,
    /// Each with its seat.
    lines: Vec<(Source<'a>, usize)>,
    players: Vec<Player>,
    width: Option<usize>,
    /// The fewest and the most rows of a board.
    rows: (usize, usize),
    previews: usize,
    hold: bool,
    spins: bool,
}

pub(crate) fn recognises(text: &str) -> bool {
    // A damaged first line is still this format, so that the error can name the line.
    let has = |key| opening(text).contains(key);
    // Other programs' messages have boards too, and say their type.
    has("\"cells\"") || (has("\"board\"") && !has("\"type\""))
}

pub(crate) fn read(text: &str, file: &Name) -> Result<Vec<Loaded>, ImportError> {
    require_short_lines(text)?;
    let mut games = GameGroups::new();
    for source in numbered_lines(text) {
        let line = Line::parse(source)?;
        let begin = |game: &Option<String>| {
            GameLines::new(game.as_deref().map_or(file.clone(), Name::lossy))
        };
        let noted = games
            .of_placement(scalar(&line.game), begin)
            .and_then(|game| game.note(source, &line, file));
        noted.map_err(|cause| ImportError::Line { line: source.0, cause })?;
    }
    games.read(GameLines::read)
}

impl<'a> GameLines<'a> {
    fn new(name: Name) -> Self {
        let (lines, players, rows) = (Vec::new(), Vec::new(), (usize::MAX, 0));
        Self { name, lines, players, width: None, rows, previews: 0, hold: false, spins: false }
    }

    fn note(&mut self, source: Source<'a>, line: &Line, file: &Name) -> Result<(), String> {
        let name = scalar(&line.player).map_or(file.clone(), |name| Name::lossy(&name));
        let seat = self.players.iter().position(|it| it.name == name).unwrap_or(self.players.len());
        if seat == SeatCount::MAX {
            return Err("a game has at most eight players; give each game its own `game`".into());
        } else if seat == self.players.len() {
            self.players.push(Player { name, person: line.is_by_person() });
        }
        self.lines.push((source, seat));
        self.width = self.width.or(line.board.first().map(|row| row.chars().count()));
        self.rows = (self.rows.0.min(line.board.len()), self.rows.1.max(line.board.len()));
        self.previews = line.next().map_or(0, |next| next.len()).max(self.previews);
        self.hold |= line.shows_hold();
        self.spins |= line.spin().is_ok_and(|spin| spin != Spin::None);
        Ok(())
    }

    /// The rules that the game's first line states, with what it leaves out taken from the play.
    fn rules(&self, first: &Line) -> Result<Rules, SettingError> {
        let stated: Settings = match &first.rules {
            Value::Object(map) => {
                map.iter().filter_map(|(key, it)| Some((key, scalar(it)?))).collect()
            }
            other => scalar(other).map(|preset| ("preset", preset)).into_iter().collect(),
        };
        if first.is_exported() {
            return stated.rules();
        }
        let (preset, (fewest, tallest)) = (stated.rules().unwrap_or_default(), self.rows);
        // Whole boards are all equally tall; otherwise the empty rows on top were left out.
        let whole = tallest >= 4 && fewest == tallest;
        let height = if whole { tallest } else { tallest.max(Size::STANDARD.height()) };
        // Where pieces may stick out, the boards do not tell the height.
        let spare = preset.overflow.spare_rows();
        let tells_height = whole || spare == 0 || height > preset.size.height() + spare;
        let previews = self.previews.clamp(self.hold.into(), MAX_PREVIEWS);
        let seen = [
            self.width.map(|width| ("width", width.to_string())),
            tells_height.then(|| ("height", height.to_string())),
            self.spins.then(|| ("spins", true.to_string())),
            (first.rules.is_null() || self.hold).then(|| ("previews", previews.to_string())),
            Some(("hold", (self.hold || preset.hold).to_string())),
        ];
        Settings::from_iter(seen.into_iter().flatten()).and(&stated).rules()
    }

    fn read(self) -> Result<Loaded, ImportError> {
        let (first @ (line, _), _) = self.lines[0];
        let rules = self.rules(&Line::parse(first)?);
        let rules = rules.map_err(|error| ImportError::Line { line, cause: error.to_string() })?;
        playback::read(self.name, rules, self.players, &self.lines)
    }
}

#[cfg(test)]
mod tests;
