//! Figures 5 and 6 of Zhang, Cai and Nebel (2010), for every method: how similarity, wins and
//! survival grow with the data, and how each imitator's style compares with its teacher's.

use std::sync::Arc;

use plotters::style::BLACK;
use serde::Serialize;
use stackbout_arena::{MatchConfig, duels};
use stackbout_bots::{BotError, Fahey};
use stackbout_engine::Rules;
use stackbout_learner::{
    Episode, Method, Options, Share, Style, TrainError, similarity, train, wilson,
};

use crate::plot::{Area, Axis, COLOURS, Curve, curves, svg};

/// Someone to imitate.
pub struct Teacher {
    pub name: String,
    pub episodes: Vec<Episode>,
    /// Whether the paper's figures for its human player are the ones to compare with.
    pub person: bool,
}

impl Teacher {
    /// Ten games of Fahey's player. The paper's 6,774 lines are about 17,000 pieces.
    pub fn fahey(pieces: u64, seed: u64) -> Result<Self, BotError> {
        let mut rules = Rules::default();
        rules.max_pieces = pieces.try_into().ok();
        let mut episodes = Episode::of_bot(&Fahey, rules, 10, seed)?;
        episodes.sort_by_key(|episode| episode.deal);
        Ok(Self { name: "fahey".to_owned(), episodes, person: false })
    }

    /// The paper's similarity, and its share of wins against Fahey's player where it states one.
    pub fn papers_figures(&self) -> (f64, Option<f64>) {
        (0.7, self.person.then_some(0.25))
    }
}

/// How much is measured.
#[derive(Clone, Copy, Debug)]
pub struct Plan {
    /// The sizes of training set, in the paper's slices: it trains on 120 of 150, and tests on the rest.
    pub slices: &'static [usize],
    pub matches: u64,
    pub solo_games: u64,
    /// Where a solo game is cut.
    pub solo_pieces: u64,
    pub seed: u64,
}

impl Plan {
    pub const FULL: Self = Self {
        slices: &[3, 10, 30, 120],
        matches: 200,
        solo_games: 20,
        solo_pieces: 2500,
        seed: 0,
    };
    pub const QUICK: Self =
        Self { slices: &[30, 120], matches: 2, solo_games: 1, solo_pieces: 100, seed: 0 };

    /// How often [`run`] reports progress for each teacher.
    pub fn steps(&self) -> u64 {
        (self.slices.len() * Method::ALL.len()) as u64
    }
}

/// One imitator's measurements: a row of the table.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Point {
    pub teacher: String,
    pub method: &'static str,
    pub slices: usize,
    pub decisions: usize,
    pub similarity: f64,
    pub similarity_low: f64,
    pub similarity_high: f64,
    pub wins: f64,
    pub wins_low: f64,
    pub wins_high: f64,
    pub solo_pieces: f64,
    pub attack: f64,
    pub defence: f64,
    pub risk: f64,
    #[serde(skip)]
    pub style: Style,
}

/// The decisions in `range` of all the episodes laid end to end.
fn stretch(episodes: &[Episode], range: std::ops::Range<usize>) -> Vec<Episode> {
    let mut start = 0;
    let part = |episode: &Episode| {
        let [from, to] = [range.start, range.end]
            .map(|at| at.saturating_sub(start).min(episode.decisions.len()));
        start += episode.decisions.len();
        let decisions = episode.decisions[from..to].to_vec();
        (from < to).then(|| Episode { decisions, ..episode.clone() })
    };
    episodes.iter().filter_map(part).collect()
}

/// Measures every method at every size. A size too small for a method is left out.
pub fn run(teacher: &Teacher, plan: &Plan, progress: &dyn Fn()) -> anyhow::Result<Vec<Point>> {
    let all: usize = teacher.episodes.iter().map(|episode| episode.decisions.len()).sum();
    let (test, mut points) = (stretch(&teacher.episodes, all * 120 / 150..all), Vec::new());
    let mut solo_rules = Rules::default();
    solo_rules.max_pieces = plan.solo_pieces.try_into().ok();
    for (&method, &slices) in
        Method::ALL.iter().flat_map(|method| plan.slices.iter().map(move |slices| (method, slices)))
    {
        let decisions = all * slices / 150;
        let options = Options { method, held_out: Share::NONE, ..Options::default() };
        let trained = train(&stretch(&teacher.episodes, 0..decisions), &options, &|_| ());
        progress();
        let imitator = match trained {
            Err(TrainError::TooFewExamples { .. } | TrainError::NoDecisions) => continue,
            trained => trained?.model.imitator(),
        };
        let agreement = similarity(&imitator, &test, &|_| ())?;
        let style = Style::of_bot(&imitator, solo_rules, plan.solo_games, plan.seed)?;
        let bots = [("imitator", Arc::new(imitator) as _), ("fahey", Arc::new(Fahey) as _)];
        let matches = MatchConfig::new(Rules::default(), plan.seed);
        let wins = duels(bots, plan.matches, matches, &|| ())?[0].wins as f64;
        let [similarity_low, similarity_high] = agreement.interval().unwrap_or_default();
        let [wins_low, wins_high] = wilson(wins, plan.matches as f64).unwrap_or_default();
        points.push(Point {
            teacher: teacher.name.clone(),
            method: method.word(),
            slices,
            decisions,
            similarity: agreement.similarity().unwrap_or(0.0),
            similarity_low,
            similarity_high,
            wins: wins / plan.matches as f64,
            wins_low,
            wins_high,
            solo_pieces: style.pieces as f64 / plan.solo_games as f64,
            attack: style.attack(),
            defence: style.defence(),
            risk: style.risk(),
            style,
        });
    }
    Ok(points)
}

/// Each teacher's style, and those of its imitators of the most data.
pub fn styles(results: &[(Teacher, Vec<Point>)], plan: &Plan) -> Vec<(String, Style)> {
    let mut styles = Vec::new();
    for (teacher, points) in results {
        styles.push((teacher.name.clone(), teacher.episodes.iter().map(Episode::style).sum()));
        for point in points.iter().filter(|point| plan.slices.last() == Some(&point.slices)) {
            styles.push((format!("{}, by {}", teacher.name, point.method), point.style));
        }
    }
    styles
}

/// Figure 5: a column for each teacher, and a row for each measure.
pub fn growth_picture(results: &[(Teacher, Vec<Point>)], plan: &Plan) -> anyhow::Result<String> {
    svg((520 * results.len() as u32, 900), |root| {
        let columns = root.split_evenly((1, results.len()));
        columns.iter().zip(results).try_for_each(|(column, it)| draw_column(column, it, plan))
    })
}

fn draw_column(
    column: &Area,
    (teacher, points): &(Teacher, Vec<Point>),
    plan: &Plan,
) -> anyhow::Result<()> {
    let (similarity, wins) = teacher.papers_figures();
    type Panel = (&'static str, f64, fn(&Point) -> f64, Option<f64>);
    let panels: [Panel; 3] = [
        ("similarity", 1.0, |it| it.similarity, Some(similarity)),
        ("wins against fahey", 1.0, |it| it.wins, wins),
        ("pieces in a solo game", plan.solo_pieces as f64, |it| it.solo_pieces, None),
    ];
    let sizes = || points.iter().map(|it| it.decisions);
    for (area, (measure, top, value, stated)) in column.split_evenly((3, 1)).iter().zip(panels) {
        let mut lines = Vec::new();
        for (method, colour) in Method::ALL.iter().zip(COLOURS) {
            let own = points.iter().filter(|it| it.method == method.word());
            let points = own.map(|it| (it.decisions as f64, value(it))).collect();
            lines.push(Curve { name: method.word(), colour, points, dashed: false });
        }
        if let Some(level) = stated {
            let ends = sizes().min().into_iter().chain(sizes().max());
            let points = ends.map(|x| (x as f64, level)).collect();
            lines.push(Curve { name: "as published", colour: BLACK, points, dashed: true });
        }
        let title = format!("Imitators of {}: {measure}", teacher.name);
        curves(area, &title, Axis::Logarithmic("decisions learned from"), top * 1.03, &lines)?;
    }
    Ok(())
}
