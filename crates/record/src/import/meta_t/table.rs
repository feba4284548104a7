//! The rows of a Meta-T log, as the program wrote them or as a spreadsheet saved them again.

use std::io::Read;

use csv::StringRecord;

use crate::import::{ImportError, LONGEST_LINE, OPENING_LINES, numbered_lines};

const REQUIRED: [&str; 4] = ["event_type", "curr_zoid", "board_rep", "zoid_rep"];
const OPTIONAL: [&str; 8] = [
    "SID",
    "session",
    "game_number",
    "episode_number",
    "next_zoid",
    "ts",
    "level",
    "lines_cleared",
];

/// A row that is a placement.
pub(super) struct LogRow<'a> {
    pub(super) line: usize,
    columns: &'a Columns,
    record: &'a StringRecord,
}

impl LogRow<'_> {
    /// The field in the column of this name, unless there is no such column.
    pub(super) fn get(&self, name: &str) -> Option<&str> {
        let (_, index) = self.columns.known.iter().find(|(known, _)| *known == name)?;
        Some(self.record.get(*index).map_or("", bare))
    }
}

/// Meta-T wraps lists in apostrophes, of which a spreadsheet may drop the first.
fn bare(field: &str) -> &str {
    field.trim_matches(|c: char| c.is_whitespace() || matches!(c, '\'' | '"' | '\u{feff}'))
}

struct Columns {
    known: Vec<(&'static str, usize)>,
    count: usize,
}

impl Columns {
    fn of(header: &StringRecord) -> Result<Self, String> {
        let mut known = Vec::new();
        for name in REQUIRED.into_iter().chain(OPTIONAL) {
            let mut found =
                header.iter().enumerate().filter(|it| bare(it.1).eq_ignore_ascii_case(name));
            match (found.next(), found.next()) {
                (Some((index, _)), None) => known.push((name, index)),
                (Some(_), Some(_)) => return Err(format!("two columns are `{name}`; remove one")),
                (None, _) if REQUIRED.contains(&name) => {
                    return Err(format!(
                        "no column is `{name}`; a Meta-T log needs `{}`, with tabs, commas or \
                         semicolons between them",
                        REQUIRED.join("`, `")
                    ));
                }
                (None, _) => {}
            }
        }
        Ok(Self { known, count: header.len() })
    }
}

fn is_header<'a>(words: impl Iterator<Item = &'a str>) -> bool {
    let is_required = |word: &&str| REQUIRED.iter().any(|it| it.eq_ignore_ascii_case(word));
    words.filter(is_required).nth(1).is_some()
}

fn header(text: &str) -> Option<(usize, &str)> {
    let mut opening = numbered_lines(text).take(OPENING_LINES);
    opening.find(|(_, line)| is_header(line.split(|c: char| !c.is_alphanumeric() && c != '_')))
}

pub(crate) fn recognises(text: &str) -> bool {
    header(text).is_some()
}

/// Gives `take` each row of the type `EP_SUMM`.
pub(super) fn for_each_placement(
    text: &str,
    mut take: impl FnMut(&LogRow) -> Result<(), String>,
) -> Result<(), ImportError> {
    let (mut line, header) = header(text).unwrap_or((1, ""));
    let uses = |separator: &u8| header.bytes().filter(|byte| byte == separator).count();
    let separator = [b',', b';', b'\t'].into_iter().max_by_key(uses).unwrap_or(b'\t');
    let mut title = 0;
    for (line, above) in (1..line).zip(text.split_inclusive('\n')) {
        if mentions_placement(above) && above.contains("[[") {
            let cause = "a placement comes before the header; move the header to the top".into();
            return Err(ImportError::Line { line, cause });
        }
        title += above.len();
    }
    let body = &text.as_bytes()[title..];

    // The bare quotes of `evt_sequence` do no harm, since only one that opens a field is special.
    let mut builder = csv::ReaderBuilder::new();
    let mut reader =
        builder.delimiter(separator).has_headers(false).flexible(true).from_reader(body.take(0));
    let (mut record, mut columns, mut counted) = (StringRecord::new(), None, 0);
    loop {
        // The reader's own count of lines stops before the blank ones that it skips.
        let end = (reader.position().byte() as usize).clamp(counted, body.len());
        let start = end + body[end..].iter().take_while(|byte| b"\r\n".contains(byte)).count();
        line += body[counted..start].iter().filter(|byte| **byte == b'\n').count();
        counted = start;
        let at = |cause| ImportError::Line { line, cause };
        // No line is so long, so a record that uses this up runs over several.
        reader.get_mut().set_limit(2 * LONGEST_LINE as u64);
        if !reader.read_record(&mut record).map_err(|error| at(error.to_string()))? {
            return Ok(());
        }
        let has_swallowed = |field: &str| field.contains('\n') && mentions_placement(field);
        if reader.get_ref().limit() == 0 || record.iter().any(has_swallowed) {
            return Err(at("a quote opens a field and takes in the rows below; remove it".into()));
        }
        match &columns {
            _ if record.iter().all(|field| bare(field).is_empty()) => {}
            // Logs that were joined repeat the header, perhaps with other columns.
            Some(columns) if !is_header(record.iter().map(bare)) => {
                let row = LogRow { line, columns, record: &record };
                if is_placement(&row).map_err(at)? {
                    take(&row).map_err(at)?;
                }
            }
            _ => columns = Some(Columns::of(&record).map_err(at)?),
        }
    }
}

fn mentions_placement(text: &str) -> bool {
    text.as_bytes().windows(7).any(|word| word.eq_ignore_ascii_case(b"EP_SUMM"))
}

fn is_placement(row: &LogRow) -> Result<bool, String> {
    let marks = |field: &str| bare(field).eq_ignore_ascii_case("EP_SUMM");
    let kind = row.get("event_type").unwrap_or_default();
    let surplus = row.record.iter().skip(row.columns.count).any(|it| !bare(it).is_empty());
    if kind.is_empty() {
        Err("the row has no `event_type`; complete it or remove it".into())
    } else if !marks(kind) && row.record.iter().any(marks) {
        Err("`EP_SUMM` is not under `event_type`; line the row up with the header".into())
    } else if marks(kind) && surplus {
        Err(format!(
            "the row has {} fields and the header {}; put quotes around fields that hold the separator",
            row.record.len(),
            row.columns.count
        ))
    } else {
        Ok(marks(kind))
    }
}
