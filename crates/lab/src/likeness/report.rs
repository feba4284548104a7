//! The measurements as tables, claims and a picture.

use stackbout_engine::Preset;
use stackbout_imitate::Figure::{self, *};
use stackbout_imitate::OPPONENTS;

use super::bars::{self, gap};
use super::bots::{ELOS, Taught};
use super::games::Summary;
use super::people::{Group, Person};
use super::person::{Comparison, named};
use crate::Findings;
use crate::measured::Measured;
use crate::plot::dots;

const BOT_TABLES: [(Figure, &str); 7] = [
    (PiecesAGame, "Bots: pieces a game"),
    (NewHoles, "Bots: new holes in 100 pieces"),
    (Height, "Bots: mean stack height"),
    (Quads, "Bots: % of lines in quads"),
    (TSpins, "Bots: T-spins in 1,000 pieces"),
    (Holds, "Bots: % of pieces with a hold"),
    (MedianThink, "Bots: median thinking time, ms"),
];
const BOT_COLUMNS: [&str; 3] = ["teacher", "from 2,000", "from 300"];
const PEOPLE_TABLES: [(Figure, &str); 5] = [
    (Quads, "People: % of lines in quads"),
    (NewHoles, "People: new holes in 100 pieces"),
    (TSpins, "People: T-spins in 1,000 pieces"),
    (Holds, "People: % of pieces with a hold"),
    (MedianThink, "People: median thinking time, ms"),
];
const PEOPLE_COLUMNS: [&str; 3] = ["person", "imitator", "in the games learned from"];
const WINS: &str = "Bots: % of duels won";
const WINS_COLUMNS: [&str; 3] =
    ["imitator against teacher", "teacher against third", "imitator against third"];
const TIMES: &str = "Time taken";
const STRONGER: &str = "stronger:ELO against the unchanged model: % won";
const DELIVERED: &str = "stronger:ELO against the unchanged model: Elo delivered";
const LADDER: &str = "Each opponent against the one before it: % won";
const SIZES: &str = "People: the data";
const PREDICTION: &str = "People: held-out games";
const PREDICTION_COLUMNS: [&str; 4] =
    ["% similarity", "% similarity of rank", "% named", "thinking time, r"];
const CLASSIFIER: &str = "People: % of stretches in which a classifier tells person from imitator";

fn add_known(
    found: &mut Findings,
    (table, row): (&'static str, &str),
    columns: &[&str],
    figures: impl IntoIterator<Item = Option<impl Into<Measured>>>,
) {
    for (column, figure) in columns.iter().zip(figures) {
        if let Some(figure) = figure {
            found.add(table, row, column, figure);
        }
    }
}

/// The difference in Elo that wins so often, unless that is always or never.
fn elo(wins: Measured) -> Option<Measured> {
    let of = |percent: f64| 400.0 * (percent / (100.0 - percent)).log10();
    let elo = Measured { value: of(wins.value), interval: wins.interval.map(|it| it.map(of)) };
    elo.value.is_finite().then_some(elo)
}

/// Each teacher's name and results, and the figures of its imitator from few placements.
pub(super) fn bots(found: &mut Findings, all: &[(&str, Taught, Summary)]) {
    for (name, it, little) in all {
        for (figure, table) in BOT_TABLES {
            let values = [&it.teacher, &it.imitator, little].map(|summary| summary.get(figure));
            add_known(found, (table, name), &BOT_COLUMNS, values);
        }
        let [teacher, imitator] = it.against_rival;
        found.add_row(WINS, name, &WINS_COLUMNS, [it.against_teacher, teacher, imitator]);
        let times = [it.learning_seconds, it.decision_millis];
        found.add_row(TIMES, name, &["learning from 2,000, s", "a decision, ms"], times);
        for (asked, wins) in ELOS.into_iter().zip(&it.stronger) {
            found.add(STRONGER, asked, name, *wins);
            add_known(found, (DELIVERED, &asked.to_string()), &[name], [elo(*wins)]);
        }
    }
    for (figure, bar) in bars::FROM_MANY {
        bar.judge(found, all.iter().map(|it| (it.0, gap(figure, &it.1.teacher, &it.1.imitator))));
    }
    for (figure, bar) in bars::FROM_FEW {
        bar.judge(found, all.iter().map(|it| (it.0, gap(figure, &it.1.teacher, &it.2))));
    }
    let each = |value: fn(&Taught) -> f64| all.iter().map(move |it| (it.0, Some(value(&it.1))));
    bars::AGAINST_TEACHER.judge(found, each(|it| it.against_teacher.value));
    let rival_gap = |it: &Taught| (it.against_rival[0].value - it.against_rival[1].value).abs();
    bars::AGAINST_RIVAL.judge(found, each(rival_gap));
    bars::LEARNING_TIME.judge(found, each(|it| it.learning_seconds));
    bars::DECISION_TIME.judge(found, each(|it| it.decision_millis));
    let least_gain = |taught: &Taught| {
        let mut wins: Vec<_> = taught.stronger.iter().map(|it| it.value).collect();
        wins.insert(ELOS.len() / 2, 50.0);
        wins.windows(2).map(|pair| pair[1] - pair[0]).reduce(f64::min)
    };
    let sparring = all.iter().filter(|it| !it.1.stronger.is_empty());
    bars::STRONGER.judge(found, sparring.map(|it| (it.0, least_gain(&it.1))));
}

pub(super) fn opponents(found: &mut Findings, all: &[(Preset, Vec<Measured>)]) {
    for (preset, wins) in all {
        for (opponent, wins) in OPPONENTS[1..].iter().zip(wins) {
            found.add(LADDER, opponent.name, preset, *wins);
        }
    }
    let least = |wins: &[Measured]| wins.iter().map(|it| it.value).reduce(f64::min);
    bars::OPPONENTS.judge(found, all.iter().map(|(preset, wins)| (preset.word(), least(wins))));
}

struct Row<'a> {
    person: &'a Person,
    has_hold: bool,
    results: &'a Comparison,
    named: Option<Measured>,
}

impl<'a> Row<'a> {
    fn of_group((group, results): &'a (&Group, Vec<Comparison>)) -> Vec<Self> {
        let persons = || group.persons.iter().zip(results);
        let candidates = persons().filter(|it| it.0.is_candidate());
        let models: Vec<_> = candidates.filter_map(|it| it.1.held_out.as_ref()).collect();
        let mut namings = (0..models.len()).map(|candidate| named(candidate, &models));
        let row = |(person, results): (&'a Person, _)| {
            let named = if person.is_candidate() { namings.next().flatten() } else { None };
            Self { person, has_hold: group.rules.hold, results, named }
        };
        persons().map(row).collect()
    }

    fn add_to(&self, found: &mut Findings) {
        let (Person { label, placements, is_split, .. }, it) = (self.person, self.results);
        found.add(SIZES, label, "placements", *placements as f64);
        for (figure, table) in PEOPLE_TABLES {
            let learned = it.learned.get(figure).filter(|_| *is_split);
            let values = [it.person.get(figure), it.imitator.get(figure), learned];
            add_known(found, (table, label), &PEOPLE_COLUMNS, values);
        }
        if let Some(it) = &it.held_out {
            let values =
                [Some(it.similarity), Some(it.rank_similarity), self.named, it.time_correlation];
            add_known(found, (PREDICTION, label), &PREDICTION_COLUMNS, values);
        }
        add_known(found, (CLASSIFIER, label), &["with times", "without"], it.told_apart);
    }
}

pub(super) fn people(found: &mut Findings, all: &[(&Group, Vec<Comparison>)]) {
    let mut rows: Vec<_> = all.iter().flat_map(Row::of_group).collect();
    for row in &rows {
        row.add_to(found);
    }
    rows.sort_by_key(|row| std::cmp::Reverse(row.person.placements));
    let (with, without): (Vec<_>, Vec<_>) = rows.iter().partition(|row| row.has_hold);
    let with: Vec<_> = with.into_iter().filter(|row| !row.person.is_several()).take(3).collect();
    let mut judge = |bar: bars::Bar, rows: &[&Row], value: &dyn Fn(&Row) -> Option<f64>| {
        bar.judge(found, rows.iter().map(|row| (row.person.label.as_str(), value(row))));
    };
    for (bars, rows) in [(Vec::from(bars::WITHOUT_HOLD), &without), (bars::WITH_HOLD.into(), &with)]
    {
        for (figure, bar) in bars {
            judge(bar, rows, &|row| gap(figure, &row.results.person, &row.results.imitator));
        }
    }
    judge(bars::ABOVE_RANK, &with, &|row| {
        row.results.held_out.as_ref().map(|it| it.similarity.value - it.rank_similarity.value)
    });
    judge(bars::SIMILARITY, &with, &|row| Some(row.results.held_out.as_ref()?.similarity.value));
    judge(bars::NAMED, &with, &|row| Some(row.named?.value));
    judge(bars::TOLD_APART, &with, &|row| {
        row.results.told_apart.iter().flatten().map(|it| it.value).reduce(f64::max)
    });
    judge(bars::TIME_CORRELATION, &with, &|row| {
        Some(row.results.held_out.as_ref()?.time_correlation?.value)
    });
}

pub(super) fn picture(found: &Findings) -> anyhow::Result<String> {
    let bots = BOT_TABLES[..4].iter().map(|it| (it.1, &BOT_COLUMNS[..], false));
    let people = PEOPLE_TABLES.iter().map(|it| (it.1, &PEOPLE_COLUMNS[..2], false));
    let (wins, prediction) =
        ((WINS, &WINS_COLUMNS[..], false), (PREDICTION, &PREDICTION_COLUMNS[..3], false));
    dots(found, &bots.chain([wins]).chain(people).chain([prediction]).collect::<Vec<_>>())
}
