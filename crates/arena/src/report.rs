//! The tables of some matches, and the files that show them. `report.html` is one file that needs
//! no network, and its script puts all names in as text.

use std::collections::{BTreeSet, HashSet};
use std::path::Path;

use serde::Serialize;
use serde_json::{Value, json};
use stackbout_engine::{Event, Game, Rules};
use stackbout_record::{Change, Player, Recording, count, load};

use crate::results_log::{PAGE, SHEET, STANDINGS, left_out_in, recording_in};
use crate::store::{FileError, write, write_json};
use crate::{LeftOut, Results, ResultsLog, Score, Scoreboard, Shard};

/// These limits keep the page small.
const SHOWN_GAMES: usize = 24;
const SHOWN_STEPS: usize = 3000;
const SHOWN_FORFEITS: usize = 500;

#[derive(Serialize)]
pub struct Report {
    pub about: String,
    seed: Option<u64>,
    #[serde(flatten)]
    pub results: Results,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    left_out: Vec<LeftOut>,
    /// The games that the page can replay.
    #[serde(skip)]
    replays: Vec<Value>,
    #[serde(skip)]
    forfeits: BTreeSet<Forfeited>,
}

/// Why an entrant forfeited a game.
#[derive(PartialEq, Eq, PartialOrd, Ord, Serialize)]
struct Forfeited {
    game: u64,
    name: String,
    cause: String,
}

impl Report {
    pub fn of_tournament(log: &ResultsLog, results: Results) -> Result<Self, FileError> {
        let ResultsLog { manifest, config, rules, .. } = log;
        let mut about = format!("{} of {rules}; seed {}", config.format, manifest.seed);
        if manifest.shard != Shard::WHOLE {
            about += &format!("; shard {}", manifest.shard);
        }
        // The first games are of different pairings.
        let (mut first, mut forfeits) = (BTreeSet::new(), BTreeSet::new());
        for result in log.results()? {
            let result = result?;
            insert_within(&mut first, result.game, SHOWN_GAMES);
            for seat in result.seats {
                let Some(cause) = seat.forfeit else { continue };
                let name = manifest.entrants[seat.entrant].0.clone();
                let forfeit = Forfeited { game: result.game, name, cause };
                insert_within(&mut forfeits, forfeit, SHOWN_FORFEITS);
            }
        }
        let replays = first.into_iter().filter_map(|game| {
            let loaded = load(&recording_in(&log.folder, game)).ok()?.pop()?;
            Some(replay(&format!("game {game}"), &loaded.recording))
        });
        let left_out = left_out_in(&log.folder)?;
        Ok(Self {
            about,
            seed: Some(manifest.seed),
            results,
            left_out,
            replays: replays.collect(),
            forfeits,
        })
    }

    /// Writes the tables as CSV, as a page and as JSON.
    pub fn write(&self, folder: &Path) -> Result<(), FileError> {
        let Self { about, results, replays, forfeits, .. } = self;
        write(&folder.join(SHEET), &results.to_csv().map_err(FileError::at(folder))?)?;
        let data =
            json!({"about": about, "results": results, "games": replays, "forfeits": forfeits});
        // Without `<` no name can end the script element that holds the data.
        let data = data.to_string().replace('<', "\\u003c");
        write(
            &folder.join(PAGE),
            include_str!("report.html").replacen("DATA", &data, 1).as_bytes(),
        )?;
        write_json(&folder.join(STANDINGS), self)
    }
}

/// Keeps the `most` least.
fn insert_within<T: Ord>(set: &mut BTreeSet<T>, value: T, most: usize) {
    set.insert(value);
    if set.len() > most {
        set.pop_last();
    }
}

/// Recorded matches from anywhere, on their way to a [`Report`].
#[derive(Default)]
pub struct RecordedMatches {
    /// The sets of rules that they were played under.
    pub rules: HashSet<Rules>,
    /// The games that had one player.
    pub passed_over: u64,
    /// The matches that had no result.
    pub unfinished: u64,
    matches: u64,
    board: Scoreboard,
    replays: Vec<Value>,
}

impl RecordedMatches {
    /// The fit of the ratings takes time by the cube of this.
    const MOST_PLAYERS: usize = 1000;

    pub fn add(&mut self, name: &str, recording: &Recording) -> Result<(), String> {
        let Some(seats) = Score::of_recording(recording, |name| self.board.entrant(name)) else {
            match recording.last().len() {
                1 => self.passed_over += 1,
                _ => self.unfinished += 1,
            }
            return Ok(());
        };
        if self.board.entrants() > Self::MOST_PLAYERS {
            return Err(format!("there are over {} players; name fewer games", Self::MOST_PLAYERS));
        }
        self.board.add(&seats);
        self.rules.insert(recording.header().rules);
        self.matches += 1;
        if self.replays.len() < SHOWN_GAMES {
            self.replays.push(replay(name, recording));
        }
        Ok(())
    }

    pub fn report(self) -> Report {
        let about = count(self.matches, "recorded match");
        let results = self.board.results(None, None);
        Report {
            about,
            seed: None,
            results,
            left_out: Vec::new(),
            replays: self.replays,
            forfeits: BTreeSet::new(),
        }
    }
}

/// The game as the rows that change at each step, so that the page needs to know no rule.
fn replay(name: &str, recording: &Recording) -> Value {
    let mut replay = recording.replay();
    let header = recording.header();
    let (width, height) = (header.rules.size.width(), header.rules.size.height());
    // By seat, from the floor, and as high as the stack has ever been.
    let empty = ".".repeat(width);
    let mut shown = vec![vec![empty.clone(); height]; header.players.len()];
    let mut steps = Vec::new();
    let is_placement = |change: &Change| matches!(change, Change::Event(Event::Placed(_)));
    while steps.len() < SHOWN_STEPS
        && let Some(entry) = replay.step()
    {
        // A step ends before the first placement of a round.
        let starts_round = |next: &Change| is_placement(next) && !is_placement(&entry.change);
        if replay.peek().is_some_and(|next| !starts_round(&next.change)) {
            continue;
        }
        let mut changes = Vec::new();
        for (seat, picture) in replay.pictures().iter().enumerate() {
            let mut rows = picture.rows();
            rows.reverse();
            rows.resize(rows.len().max(shown[seat].len()), empty.clone());
            let changed =
                rows.iter().enumerate().filter(|(y, row)| shown[seat].get(*y) != Some(row));
            changes.extend(changed.map(|(y, row)| json!([seat, y, row])));
            shown[seat] = rows;
        }
        steps.push(changes);
    }
    let seat = |(player, game): (&Player, &Game)| {
        let (place, ending) = game.finish.map(|it| (it.place, it.ending.phrase())).unzip();
        json!({"name": player.name.as_str(), "place": place, "ending": ending})
    };
    let seats: Vec<_> = header.players.iter().zip(recording.last()).map(seat).collect();
    let rows = shown.iter().map(Vec::len).max();
    json!({"name": name, "width": width, "height": height, "rows": rows, "seats": seats, "steps": steps})
}
