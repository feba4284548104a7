//! The rows that describe a room: for opening one, and for changing it between matches.

use std::collections::BTreeMap;
use std::io;
use std::path::Path;

use stackbout_engine::{SeatCount, Settings};
use stackbout_record::{count, read_text};

use super::opponents::STRENGTHS;
use crate::files::write_private;
use crate::form::{Choice, Form};

const RULES_HELP: &str = "Free pace: everyone plays at their own speed. Turn-based: everyone \
    places one piece, then waits for the rest. league is today's online game, versus the imitation \
    paper's: no hold, one preview. Older programs lack league and nes";

/// The lengths of series that are offered.
pub(super) const WINS: [u32; 5] = [1, 2, 3, 5, 7];

/// Each is a label, a preset and a pace.
const RULES: [(&str, &str, &str); 7] = [
    ("league, free pace", "league", "free"),
    ("versus, turn-based", "versus", "synchronized"),
    ("versus, free pace", "versus", "free"),
    ("modern, free pace", "modern", "free"),
    ("modern, turn-based", "modern", "synchronized"),
    ("league, turn-based", "league", "synchronized"),
    ("nes, free pace", "nes", "free"),
];

/// What a form's rows start from, by key.
pub(crate) type Values = BTreeMap<String, String>;

/// Each row, with the settings that it stood for at first.
pub(crate) struct RoomRows(Vec<(Choice<Settings>, Settings)>);

impl RoomRows {
    pub(crate) fn add_to<B: Clone>(form: &mut Form<B>, current: &Values) -> Self {
        let one = |key: &str, value: &dyn ToString| Settings::from_iter([(key, value.to_string())]);
        let rules = RULES.map(|(label, preset, pace)| {
            (label.to_owned(), Settings::from_iter([("preset", preset), ("pace", pace)]))
        });
        let seats = (2..=SeatCount::MAX).map(|seats| (seats.to_string(), one("players", &seats)));
        let wins = WINS.map(|wins| (count(wins, "win"), one("first_to", &wins)));
        let bots = STRENGTHS.map(|(level, bot)| (format!("{level} bots"), one("fill", &bot)));
        let fill = [("wait for players".to_owned(), one("fill", &"none"))].into_iter().chain(bots);
        let rows: [(_, _, Vec<_>); 4] = [
            ("Rules", RULES_HELP, rules.into()),
            (
                "Seats",
                "A match starts when all are taken and everyone is ready. The host can also begin with whoever is there",
                seats.collect(),
            ),
            ("First to", "Matches follow one another until someone has so many wins", wins.into()),
            (
                "Empty seats",
                "Bots join five seconds after someone is ready, and give way to newcomers",
                fill.collect(),
            ),
        ];
        Self(rows.map(|(label, help, options)| row(form, label, help, options, current)).into())
    }

    /// For a new room. Among friends, a slow turn or a restarted program costs a piece and not the match.
    pub(crate) fn settings<B: Clone>(&self, form: &Form<B>) -> Settings {
        let chosen = joined(self.0.iter().map(|(choice, _)| form.chosen(choice)));
        Settings::from_iter([("on_timeout", "drop")]).and(&chosen)
    }

    /// Only of the rows that were changed, so that what the form cannot show stays as it is.
    pub(crate) fn changes<B: Clone>(&self, form: &Form<B>) -> Settings {
        let rows = self.0.iter().map(|(choice, first)| (form.chosen(choice), first));
        joined(rows.filter(|(chosen, first)| chosen != *first).map(|(chosen, _)| chosen))
    }
}

/// A row that starts at the current value, which it offers even if it is not among the options.
fn row<B: Clone>(
    form: &mut Form<B>,
    label: &str,
    help: &str,
    mut options: Vec<(String, Settings)>,
    current: &Values,
) -> (Choice<Settings>, Settings) {
    let usual = options[0].1.0.iter();
    let first: Settings =
        usual.map(|(key, usual)| (key, current.get(key).unwrap_or(usual))).collect();
    let chosen = options.iter().position(|option| option.1 == first).unwrap_or(options.len());
    if chosen == options.len() {
        let values: Vec<_> = first.0.iter().map(|(_, value)| value.as_str()).collect();
        options.push((values.join(", "), first.clone()));
    }
    (form.choice(label, help, options, chosen), first)
}

/// In free pace a bot without a cap would finish before a person had placed a piece.
fn joined(rows: impl Iterator<Item = Settings>) -> Settings {
    let mut all = Settings(rows.flat_map(|row| row.0).collect());
    if let Some((_, pace)) = all.0.iter().find(|(key, _)| key == "pace") {
        let speed = if pace == "free" { "1" } else { "0" };
        all.0.push(("bot_speed".to_owned(), speed.to_owned()));
    }
    all
}

/// The values that were last stored, if any were.
pub(super) fn load(path: &Path) -> io::Result<Values> {
    match read_text(path, 1) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(Values::new()),
        text => Ok(serde_json::from_str(&text?)?),
    }
}

/// Stores these values over the earlier ones. They include a password, so only the owner may read them.
pub(super) fn store(path: &Path, changed: Settings) -> io::Result<()> {
    let mut values = load(path).unwrap_or_default();
    values.extend(changed.0);
    write_private(path, &serde_json::to_string_pretty(&values)?)
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyCode;

    use super::*;

    fn text(settings: Settings) -> String {
        settings.0.iter().map(|(key, value)| format!("{key}={value} ")).collect()
    }

    #[test]
    fn a_stored_form_opens_as_it_was() {
        let (mut form, stored) = (Form::<()>::new(""), crate::testing::stored("host.json"));
        let rows = RoomRows::add_to(&mut form, &load(&stored).unwrap());
        let chosen = "preset=versus pace=synchronized players=4 first_to=3 fill=none";
        assert!(text(rows.settings(&form)).contains(chosen));
    }

    #[test]
    fn league_comes_first_versus_is_one_key_away_and_the_choice_is_remembered() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("state/host.json");
        let open = || {
            let mut form = Form::<()>::new("");
            (RoomRows::add_to(&mut form, &load(&path).unwrap()), form)
        };
        let (rows, mut form) = open();
        let league =
            "on_timeout=drop preset=league pace=free players=2 first_to=1 fill=none bot_speed=1 ";
        assert_eq!(text(rows.settings(&form)), league);
        form.handle_key(KeyCode::Right);
        assert_eq!(text(rows.changes(&form)), "preset=versus pace=synchronized bot_speed=0 ");

        store(&path, rows.settings(&form)).unwrap();
        store(&path, Settings::from_iter([("first_to", "40")])).unwrap();
        let (rows, form) = open();
        let versus = "on_timeout=drop preset=versus pace=synchronized players=2 first_to=40 fill=none bot_speed=0 ";
        assert_eq!(
            (text(rows.settings(&form)), text(rows.changes(&form))),
            (versus.into(), "".into())
        );

        std::fs::write(&path, "{\"preset\":").unwrap();
        assert!(load(&path).unwrap_err().to_string().contains("line 1"));
    }
}
