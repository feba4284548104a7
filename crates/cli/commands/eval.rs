use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Context;
use serde::Serialize;

use stackbout_bots::Weights;
use stackbout_engine::Piece;
use stackbout_learner::{Agreement, Episode, similarity_by_piece};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use crate::config::Config;
use crate::games::{Teachers, episodes_of};
use crate::jobs::Jobs;
use crate::output::{count, note, print, print_json, table};
use crate::progress::Progress;

/// Games are compared, and then forgotten, once they hold so many decisions.
const BATCH: usize = 100_000;

/// Measure how often a bot picks the recorded placement
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout eval dellacherie recordings --player fahey")]
pub(crate) struct Args {
    #[arg(value_name = "BOT")]
    bot: String,
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    teachers: Teachers,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let bot = NamedBot::find(&self.bot, Stderr::Show)?;
        config.start_jobs(&self.jobs)?;
        let (mut totals, mut batch, mut waiting) = (Totals::default(), Vec::new(), 0);
        self.teachers.for_each(&self.paths, |game, seats| {
            for episode in episodes_of(game, seats) {
                waiting += episode.decisions.len();
                batch.push(episode);
            }
            if waiting >= BATCH {
                waiting = 0;
                totals.add(&bot, &std::mem::take(&mut batch))?;
            }
            Ok(())
        })?;
        totals.add(&bot, &batch)?;
        let Totals { by_piece, baseline, seen } = totals;
        if seen > 0 {
            note(format_args!(
                "warning: {} learned from {seen} of these decisions, which flatters it; use other games",
                bot.label
            ));
        }
        let all = Figures::of(by_piece.into_iter().sum(), baseline.into_iter().sum())
            .context("the games hold no placements to compare with")?;
        let pieces = Piece::ALL.into_iter().filter_map(|it| {
            Some((it.to_string(), Figures::of(by_piece[it.index()], baseline[it.index()])?))
        });
        if self.json {
            let report =
                Report { bot: &bot.label, all, trained_on: seen, by_piece: pieces.collect() };
            return Ok(print_json(&report)?);
        }
        let rows =
            pieces.chain([("all".to_owned(), all)]).map(|(piece, figures)| figures.row(piece));
        let header = ["piece", "decisions", "similarity", "95% interval", "top 3", "dellacherie"];
        let decisions = count(all.decisions, "decision");
        let bits = all.bits.map_or(String::new(), |bits| format!(" and {bits:.2} bits"));
        print(format_args!(
            "{}: similarity {:.3}{bits} on {decisions}\n",
            bot.label, all.similarity
        ))?;
        Ok(print(table(&header, 1, rows))?)
    }
}

#[derive(Default)]
struct Totals {
    by_piece: [Agreement; 7],
    baseline: [Agreement; 7],
    /// The decisions that the bot learned from.
    seen: usize,
}

impl Totals {
    fn add(&mut self, bot: &NamedBot, episodes: &[Episode]) -> anyhow::Result<()> {
        let seen = episodes.iter().filter(|episode| bot.has_seen(episode));
        self.seen += seen.map(|episode| episode.decisions.len()).sum::<usize>();
        let progress = Progress::new("evaluating", 1);
        let own = similarity_by_piece(&*bot.factory(), episodes, &|step| progress.follow(step));
        let own = own.map_err(|cause| bot.cannot_play(&cause))?;
        let baseline = similarity_by_piece(&Weights::DELLACHERIE, episodes, &|_| ())?;
        for (total, part) in
            self.by_piece.iter_mut().zip(own).chain(self.baseline.iter_mut().zip(baseline))
        {
            *total = [*total, part].into_iter().sum();
        }
        Ok(())
    }
}

#[derive(Serialize)]
struct Report<'a> {
    bot: &'a str,
    #[serde(flatten)]
    all: Figures,
    /// The decisions that were in the bot's training set.
    trained_on: usize,
    by_piece: BTreeMap<String, Figures>,
}

#[derive(Clone, Copy, Serialize)]
struct Figures {
    decisions: usize,
    similarity: f64,
    interval: [f64; 2],
    top_3: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    bits: Option<f64>,
    /// The similarity of `dellacherie`, which has learned from nobody.
    baseline: f64,
}

impl Figures {
    fn of(own: Agreement, baseline: Agreement) -> Option<Self> {
        let (similarity, interval) = own.similarity().zip(own.interval())?;
        Some(Self {
            decisions: own.decisions,
            similarity,
            interval,
            top_3: own.top_three(),
            bits: own.bits(),
            baseline: baseline.similarity()?,
        })
    }

    fn row(self, piece: String) -> Vec<String> {
        let Self { decisions, similarity, interval: [low, high], top_3, baseline, .. } = self;
        let top_3 = top_3.map_or("-".to_owned(), |share| format!("{share:.3}"));
        vec![
            piece,
            decisions.to_string(),
            format!("{similarity:.3}"),
            format!("{low:.3} to {high:.3}"),
            top_3,
            format!("{baseline:.3}"),
        ]
    }
}
