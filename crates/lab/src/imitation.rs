//! Figures 5 and 6 of Zhang, Cai and Nebel (2010), for every method: how similarity, wins and
//! survival grow with the data, and how each imitator's style compares with its teacher's.

use std::sync::Arc;

use plotters::style::BLACK;
use serde::Serialize;
use stackbout_arena::{ArenaError, Entrant, EntrantKind, MatchConfig, round_robin};
use stackbout_bots::{BotFactory, Fahey};
use stackbout_engine::{Name, Rules};
use stackbout_learner::{
    Episode, Method, Options, Share, Style, TrainError, similarity, train, wilson,
};

use crate::plot::{Axis, COLOURS, Curve, curves, svg};
use crate::{PlotError, StudyError};

/// Someone to imitate.
pub struct Teacher {
    pub name: String,
    pub episodes: Vec<Episode>,
    /// Whether the paper's figures for its human player are the ones to compare with.
    pub person: bool,
}

impl Teacher {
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
        (from < to)
            .then(|| Episode { decisions: episode.decisions[from..to].to_vec(), ..episode.clone() })
    };
    episodes.iter().filter_map(part).collect()
}

/// Measures every method at every size. A size too small for a method is left out.
pub fn run(teacher: &Teacher, plan: &Plan, progress: &dyn Fn()) -> Result<Vec<Point>, StudyError> {
    let all: usize = teacher.episodes.iter().map(|episode| episode.decisions.len()).sum();
    let (test, mut points) = (stretch(&teacher.episodes, all * 120 / 150..all), Vec::new());
    let mut solo_rules = Rules::default();
    solo_rules.max_pieces = plan.solo_pieces.try_into().ok();
    for (&method, &slices) in
        Method::ALL.iter().flat_map(|method| plan.slices.iter().map(move |slices| (method, slices)))
    {
        let (decisions, options) =
            (all * slices / 150, Options { method, held_out: Share::NONE, ..Options::default() });
        let trained = train(&stretch(&teacher.episodes, 0..decisions), &options, &|_| ());
        progress();
        let imitator = match trained {
            Err(TrainError::TooFewExamples { .. } | TrainError::NoDecisions) => continue,
            trained => trained?.model.imitator(),
        };
        let agreement = similarity(&imitator, &test, &|_| ())?;
        let style = Style::of_bot(&imitator, solo_rules, plan.solo_games, plan.seed)?;
        let wins = wins_against_fahey(Arc::new(imitator), plan)?;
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
            solo_pieces: style.pieces() as f64 / plan.solo_games as f64,
            attack: style.attack(),
            defence: style.defence(),
            risk: style.risk(),
            style,
        });
    }
    Ok(points)
}

fn wins_against_fahey(imitator: Arc<dyn BotFactory>, plan: &Plan) -> Result<f64, ArenaError> {
    let entrant = |name: &str, factory| Entrant {
        label: name.to_owned(),
        name: Name::lossy(name),
        factory,
        kind: EntrantKind::InProcess,
    };
    let conditions =
        MatchConfig { rules: Rules::default(), seed: plan.seed, turn_time: None, record: None };
    let standings = round_robin(
        &[entrant("imitator", imitator), entrant("fahey", Arc::new(Fahey))],
        plan.matches,
        &conditions,
        &|_| (),
    )?;
    Ok(standings.iter().find(|line| line.name == "imitator").map_or(0.0, |line| line.wins as f64))
}

/// Figure 5: a column for each teacher, and a row for each measure.
pub fn growth_picture(results: &[(Teacher, Vec<Point>)], plan: &Plan) -> Result<String, PlotError> {
    svg((520 * results.len() as u32, 900), |root| {
        for (column, (teacher, points)) in root.split_evenly((1, results.len())).iter().zip(results)
        {
            let (similarity, wins) = teacher.papers_figures();
            type Panel = (&'static str, f64, fn(&Point) -> f64, Option<f64>);
            let panels: [Panel; 3] = [
                ("similarity", 1.0, |it| it.similarity, Some(similarity)),
                ("wins against fahey", 1.0, |it| it.wins, wins),
                ("pieces in a solo game", plan.solo_pieces as f64, |it| it.solo_pieces, None),
            ];
            for (area, (measure, top, value, stated)) in
                column.split_evenly((3, 1)).iter().zip(panels)
            {
                let curve = |(method, colour): (&Method, _)| {
                    let points = points
                        .iter()
                        .filter(|it| it.method == method.word())
                        .map(|it| (it.decisions as f64, value(it)));
                    Curve {
                        name: method.to_string(),
                        colour,
                        points: points.collect(),
                        dashed: false,
                    }
                };
                let mut lines: Vec<_> = Method::ALL.iter().zip(COLOURS).map(curve).collect();
                let sizes = || points.iter().map(|it| it.decisions);
                let across = |level| {
                    sizes()
                        .min()
                        .into_iter()
                        .chain(sizes().max())
                        .map(|x| (x as f64, level))
                        .collect()
                };
                lines.extend(stated.map(|level| Curve {
                    name: "as published".to_owned(),
                    colour: BLACK,
                    points: across(level),
                    dashed: true,
                }));
                curves(
                    area,
                    &format!("Imitators of {}: {measure}", teacher.name),
                    Axis::Logarithmic("decisions learned from"),
                    top * 1.03,
                    &lines,
                )?;
            }
        }
        Ok(())
    })
}
