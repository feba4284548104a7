//! What the plots of progress need of the person's games.

use std::collections::{BTreeMap, VecDeque};
use std::sync::Arc;

use rayon::prelude::*;
use stackbout_engine::Rules;
use stackbout_record::{Decision, Loaded};
use stackbout_review::Judge;

use crate::results::{Meeting, Verdict, meetings};

/// A shorter game was most likely restarted, and says nothing.
const FEWEST_PIECES: usize = 10;
/// So that the plot of mistakes takes seconds: the latest games are judged, and of a long one only
/// so many placements, evenly spaced.
const JUDGED_GAMES: usize = 30;
const JUDGED_PLACEMENTS: usize = 200;

/// The games under one set of rules, oldest first.
#[derive(Clone)]
pub(super) struct RulesHistory {
    pub(super) rules: Rules,
    /// Pieces a second.
    pub(super) speeds: Vec<f64>,
    latest: VecDeque<Arc<[Decision]>>,
}

/// The results against one opponent, oldest first.
pub(super) struct OpponentRecord {
    pub(super) opponent: String,
    pub(super) results: Vec<Verdict>,
}

#[derive(Default)]
pub(super) struct History {
    /// The rules that were played last come first. A sprint counts apart from a marathon.
    pub(super) by_rules: Vec<RulesHistory>,
    pub(super) meetings: Vec<Meeting>,
}

impl History {
    /// Takes the games in the order of play.
    pub(super) fn add(&mut self, Loaded { recording, .. }: Loaded, seat: usize) {
        let header = recording.header();
        let names: Vec<_> = header.players.iter().map(|player| &player.name).collect();
        self.meetings.extend(meetings(&names, recording.last(), seat, header.started));

        let decisions: Arc<[_]> = recording.decisions().filter(|it| it.seat == seat).collect();
        let seconds = decisions.last().map_or(0.0, |last| last.at.as_secs_f64());
        if decisions.len() < FEWEST_PIECES || seconds == 0.0 {
            return;
        }
        let mut rules = header.rules;
        rules.level = 0;
        let mut played = match self.by_rules.iter().position(|it| it.rules == rules) {
            Some(index) => self.by_rules.remove(index),
            None => RulesHistory { rules, speeds: Vec::new(), latest: VecDeque::new() },
        };
        played.speeds.push(decisions.len() as f64 / seconds);
        played.latest.push_back(decisions);
        if played.latest.len() > JUDGED_GAMES {
            played.latest.pop_front();
        }
        self.by_rules.insert(0, played);
    }

    /// The opponent who was met most often comes first.
    pub(super) fn records(&self) -> Vec<OpponentRecord> {
        let mut meetings: Vec<_> = self.meetings.iter().collect();
        meetings.sort_by_key(|meeting| meeting.started);
        let mut by_name = BTreeMap::<_, Vec<_>>::new();
        for meeting in meetings {
            by_name.entry(meeting.opponent.clone()).or_default().push(meeting.result);
        }
        let mut records: Vec<_> = by_name
            .into_iter()
            .map(|(opponent, results)| OpponentRecord { opponent, results })
            .collect();
        records.sort_by_key(|record| std::cmp::Reverse(record.results.len()));
        records
    }
}

impl RulesHistory {
    /// Mistakes in 100 placements, for each of the latest games. `go_on` is told before each game
    /// how many are done, of how many.
    pub(super) fn mistake_rates(
        &self,
        go_on: impl Fn(u64, u64) -> bool,
    ) -> anyhow::Result<Vec<f64>> {
        let judge = Judge::for_rules(&self.rules)?;
        let rate = |(_, game): (u64, &Arc<[Decision]>)| {
            let judged = game.len().min(JUDGED_PLACEMENTS);
            let is_mistake = |nth: &usize| judge.mistake(game, nth * game.len() / judged).is_some();
            100.0 * (0..judged).into_par_iter().filter(is_mistake).count() as f64 / judged as f64
        };
        let games = (0..).zip(&self.latest);
        Ok(games.take_while(|(done, _)| go_on(*done, self.latest.len() as u64)).map(rate).collect())
    }
}

impl OpponentRecord {
    pub(super) fn count(&self, verdict: Verdict) -> usize {
        self.results.iter().filter(|result| **result == verdict).count()
    }
}
