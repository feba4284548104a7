//! Decisions as JSON Lines: one placement a line, with the board before it.

use std::time::Duration;

use serde::Deserialize;
use serde_json::Value;
use stackbout_engine::{
    Board, Game, MAX_PREVIEWS, Name, Piece, Placement, Rules, SeatCount, SettingError, Settings,
    Size, Spin, UnknownWord,
};

use super::grouping::GameGroups;
use super::{ImportError, OPENING_LINES, numbered_lines};
use crate::{Loaded, Player, Transcript};

#[derive(Deserialize)]
struct Line {
    #[serde(default)]
    game: Value,
    #[serde(default)]
    player: Value,
    board: Vec<String>,
    piece: String,
    #[serde(default)]
    next: Value,
    /// Data frames write whole numbers as `3.0`.
    cells: Vec<[f64; 2]>,
    /// Whether the hold was used, or the piece in it.
    #[serde(default)]
    hold: Value,
    held: Option<String>,
    spin: Option<String>,
    #[serde(default)]
    rules: Value,
}

/// What the lines of one game show of its players and rules.
struct GameLines<'a> {
    name: Name,
    /// Each with its number and its seat. Parsed, they would take many times the memory.
    lines: Vec<((usize, &'a str), usize)>,
    players: Vec<Player>,
    width: Option<usize>,
    /// The fewest and the most rows of a board.
    rows: (usize, usize),
    previews: usize,
    hold: bool,
    spins: bool,
}

pub(crate) fn recognises(text: &str) -> bool {
    // After a stray first line it is still this format, so that the error can name the line.
    let is_decision = |line: &str| line.contains('{') && line.contains("\"board\"");
    let mut opening = numbered_lines(text).take(OPENING_LINES).enumerate();
    opening.any(|(index, (_, line))| {
        (index == 0 && (line.starts_with('{') || line == "[")) || is_decision(line)
    })
}

pub(crate) fn read(text: &str, file: &Name) -> Result<Vec<Loaded>, ImportError> {
    let mut games = GameGroups::new();
    for source in numbered_lines(text) {
        let line = parse(source)?;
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

fn parse((line, text): (usize, &str)) -> Result<Line, ImportError> {
    serde_json::from_str(text).map_err(|error| {
        let cause = error.to_string().replace("at line 1 column", "at column");
        let shape = "a decision is one JSON object on one line, with `board`, `piece` and `cells`";
        ImportError::Line { line, cause: format!("{cause}; {shape}") }
    })
}

fn scalar(value: &Value) -> Option<String> {
    match value {
        Value::Null => None,
        Value::String(text) => Some(text.trim().to_owned()).filter(|text| !text.is_empty()),
        other => Some(other.to_string()),
    }
}

impl<'a> GameLines<'a> {
    fn new(name: Name) -> Self {
        let (lines, players, rows) = (Vec::new(), Vec::new(), (usize::MAX, 0));
        Self { name, lines, players, width: None, rows, previews: 0, hold: false, spins: false }
    }

    fn note(&mut self, source: (usize, &'a str), line: &Line, file: &Name) -> Result<(), String> {
        let name = scalar(&line.player).map_or(file.clone(), |name| Name::lossy(&name));
        let seat = self.players.iter().position(|it| it.name == name).unwrap_or(self.players.len());
        if seat == SeatCount::MAX {
            return Err("a game has at most eight players; give each game its own `game`".into());
        } else if seat == self.players.len() {
            self.players.push(Player { name, person: false });
        }
        self.lines.push((source, seat));
        self.width = self.width.or(line.board.first().map(|row| row.chars().count()));
        self.rows = (self.rows.0.min(line.board.len()), self.rows.1.max(line.board.len()));
        self.previews = line.next().map_or(0, |next| next.len()).max(self.previews);
        self.hold |= line.held.is_some() || line.hold == true || line.hold.is_string();
        self.spins |= line.spin().is_ok_and(|spin| spin != Spin::None);
        Ok(())
    }

    /// The rules that the game's first line states, with what it leaves out taken from the play.
    fn rules(&self, first: &Value) -> Result<Rules, SettingError> {
        let stated: Settings = match first {
            Value::Object(map) => {
                map.iter().filter_map(|(key, it)| Some((key, scalar(it)?))).collect()
            }
            other => scalar(other).map(|preset| ("preset", preset)).into_iter().collect(),
        };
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
            (first.is_null() || self.hold).then(|| ("previews", previews.to_string())),
            Some(("hold", (self.hold || preset.hold).to_string())),
        ];
        Settings::from_iter(seen.into_iter().flatten()).and(&stated).rules()
    }

    fn read(self) -> Result<Loaded, ImportError> {
        let at = |line| move |cause| ImportError::Line { line, cause };
        let (first, _) = self.lines[0];
        let rules =
            self.rules(&parse(first)?.rules).map_err(|error| at(first.0)(error.to_string()))?;
        let mut transcript = Transcript::new("decisions", rules, self.players);
        for (source, seat) in self.lines {
            let (seen, placement) = parse(source)?.decision(&rules).map_err(at(source.0))?;
            let placed = transcript.place(seat, &seen, placement, (Duration::ZERO, Duration::ZERO));
            placed.map_err(|why| at(source.0)(why.to_string()))?;
            transcript.require_room()?;
        }
        Ok(Loaded { name: self.name, recording: transcript.finish()?, warnings: Vec::new() })
    }
}

fn piece(key: &str, text: &str) -> Result<Piece, String> {
    text.parse().map_err(|error| format!("`{key}` is \"{text:.20}\", but {error}"))
}

impl Line {
    /// The previews, from a list of letters or a string of them.
    fn next(&self) -> Result<Vec<Piece>, String> {
        let letters: Vec<String> = match &self.next {
            Value::Array(items) => {
                items.iter().map(|it| scalar(it).unwrap_or("null".into())).collect()
            }
            other => scalar(other).unwrap_or_default().trim().chars().map(String::from).collect(),
        };
        letters.iter().map(|letter| piece("next", letter)).collect()
    }

    fn spin(&self) -> Result<Spin, UnknownWord> {
        self.spin.as_deref().filter(|word| !word.is_empty()).map_or(Ok(Spin::None), str::parse)
    }

    fn decision(&self, rules: &Rules) -> Result<(Game, Placement), String> {
        let board = Board::from_rows_under(rules.size, rules.overflow, &self.board)
            .map_err(|error| error.to_string())?;
        if board.full_rows() != 0 {
            return Err(
                "the board has a full row; give the board before the placement, with `.` for empty"
                    .into(),
            );
        }
        let current = piece("piece", &self.piece)?;
        let mut seen = Game::on(board, std::iter::once(current).chain(self.next()?));
        let held = self.held.as_deref().or(self.hold.as_str()).filter(|text| !text.is_empty());
        seen.hold = held.map(|text| piece("held", text)).transpose()?;
        if let Some(odd) = self.cells.as_flattened().iter().find(|it| it.fract() != 0.0) {
            return Err(format!("`cells` has {odd:?}, but must hold whole numbers"));
        }
        let cells: Vec<_> = self.cells.iter().map(|cell| cell.map(|it| it as i64)).collect();
        let placement = Placement::from_cells(&cells).map_err(|error| error.to_string())?;
        let used_hold = self.hold == true || (rules.hold && placement.piece() != current);
        let spin = self.spin().map_err(|error| format!("for `spin`, {error}"))?;
        Ok((seen, placement.with_hold(used_hold).with_spin(spin)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Recording;
    use crate::recorder::tests::recorded_match;

    fn import(text: &str) -> Result<Vec<Loaded>, String> {
        assert!(recognises(text));
        read(text, &Name::lossy("file")).map_err(|it| it.to_string())
    }

    fn export(recording: &Recording) -> String {
        let mut text = Vec::new();
        recording.export("g", 0..u64::MAX, &mut text).unwrap();
        String::from_utf8(text).unwrap()
    }

    const T: &str = r#"{"game":1,"board":["....","....","....","...."],"piece":"T","next":["O"],"cells":[[0,0],[1,0],[2,0],[1,1]]}"#;

    #[test]
    fn exporting_an_import_gives_the_same_lines() {
        let exported =
            export(&Recording::from_bytes(&recorded_match("synchronized", 3, 4).0).unwrap());
        assert!(exported.contains(r#""hold":true"#));
        assert_eq!(export(&import(&exported).unwrap()[0].recording), exported);
    }

    #[test]
    fn how_a_file_was_saved_changes_nothing() {
        let clean = import(&format!("{T}\n{T}\n")).unwrap();
        let loose = T.replace(r#""T""#, r#""t""#).replace(r#"["O"]"#, r#""o""#);
        let loose = loose.replace("[2,0]", "[2.0,0.0]");
        let saved = import(&format!("\u{feff}\r\n{loose}\r\n  \r\n\u{feff}{loose}")).unwrap();
        assert_eq!(saved[0].recording, clean[0].recording);
        assert_eq!(clean[0].recording.header().rules.to_string(), "versus, width 4, height 4");
    }

    #[test]
    fn a_bad_line_is_named() {
        let error = |from, to| import(&format!("{T}\n\n{}", T.replace(from, to))).unwrap_err();
        assert_eq!(
            error("\"T\"", "\"L\""),
            "line 3: the cells form T, but the piece to place is L"
        );
        assert!(
            error("[[0,0],[1,0],[2,0],[1,1]]", "[[0,2],[1,2],[2,2],[1,3]]")
                .contains("line 3: the piece would fall")
        );
        assert!(
            error("\"piece\"", "\"zoid\"").starts_with("line 3: missing field `piece` at column")
        );
        assert!(error("\"....\"]", "\"0000\"]").starts_with("line 3: the board has a full row"));
        assert!(error("[\"O\"]", "[null,\"O\"]").starts_with("line 3: `next` is \"null\""));
        assert!(error("[2,0]", "[2.5,0]").starts_with("line 3: `cells` has 2.5"));
        assert!(import(&format!("my games\n{T}")).unwrap_err().starts_with("line 1: "));
    }
}
