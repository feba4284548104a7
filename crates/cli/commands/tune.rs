mod optimiser;

use std::path::PathBuf;

use serde_json::json;
use stackbout_bots::{BotSpec, Feature, FeatureSet, Weights};
use stackbout_engine::{Rules, Settings, parse};
use stackbout_learner::{
    Estimate, Evolution, Generation, Objective, OptimiserConfig, SimilarityConstraint, Target,
    Trial, Tuner, TuningCheckpoint,
};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;

use crate::config::Config;
use crate::destination::{Destination, replace, unused_path};
use crate::jobs::Jobs;
use crate::output::{count, csv, note, print, print_json};
use crate::progress::Progress;
use crate::sections::Flags;
use crate::wrong_use;

/// Search for a bot's weights by letting candidates play
///
/// If it is stopped, the same command resumes from the last whole generation.
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  \
    stackbout tune --rules research --height 8 --out mine.toml\n  \
    stackbout tune --objective wins --vs bcts --features all --look 2 --breadth 4 --out duel.toml\n  \
    stackbout tune --objective wins --vs two:champion --games 16 --from nes-expert --similarity 0.8 --out keener.sbm")]
pub(crate) struct Args {
    /// What to make the most of: lines, score, attack, or wins against --vs. Unless --max-pieces
    /// says otherwise, games end at 525 pieces for score and attack, and else at 100,000
    #[arg(long, value_name = "WORD", default_value = "lines", value_parser = parse::word::<Objective>)]
    objective: Objective,
    /// An opponent for `--objective wins`; may be repeated [default: bcts]
    #[arg(long, value_name = "BOT")]
    vs: Vec<String>,
    /// Features, and the sets dellacherie, bcts, dt, tetnet, board and all, with commas between
    /// [default: those of --from, or else dellacherie, or tetnet for the genetic algorithm]
    #[arg(long, value_name = "LIST", value_parser = features)]
    features: Option<FeatureSet>,
    /// Start from these weights, or from this imitator
    #[arg(long, value_name = "BOT")]
    from: Option<String>,
    /// With an imitator: the least share of its choices that stay the same [default: 0.9]
    #[arg(long, value_name = "SHARE", value_parser = share)]
    similarity: Option<f64>,
    /// Games that each candidate plays
    #[arg(long, value_name = "N", default_value_t = 4, value_parser = clap::value_parser!(u64).range(1..=1_000_000))]
    games: u64,
    /// Games on fresh seeds for the report
    #[arg(long, value_name = "N", default_value_t = 200, value_parser = clap::value_parser!(u64).range(2..=10_000_000))]
    test_games: u64,
    /// The file to write, with its learning curve beside it [default: a new one under `models` in your data folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the file if it exists, and drop an unfinished run with other settings
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    optimiser: optimiser::Args,
    #[command(flatten)]
    search: Flags<BotSpec>,
    #[command(flatten)]
    rules: Flags<Rules>,
}

fn features(list: &str) -> Result<FeatureSet, String> {
    let mut features = Vec::new();
    for word in list.split([',', ' ']).filter(|word| !word.is_empty()) {
        match FeatureSet::NAMED.iter().find(|(name, _)| name.eq_ignore_ascii_case(word)) {
            Some((_, set)) => features.extend(set.iter()),
            None => features.push(Feature::named(word).map_err(|error| error.to_string())?),
        }
    }
    match features.is_empty() {
        true => Err("name at least one feature".to_owned()),
        false => Ok(features.into_iter().collect()),
    }
}

fn share(text: &str) -> Result<f64, String> {
    let share = text.parse().ok().filter(|share| (0.0..=1.0).contains(share));
    share.ok_or_else(|| "give a share from 0 to 1, such as 0.9".to_owned())
}

impl Args {
    pub(crate) fn run(mut self, config: &Config) -> anyhow::Result<()> {
        let limit = match self.objective {
            Objective::Score | Objective::Attack => 525,
            Objective::Lines | Objective::Wins => 100_000,
        };
        let rules = Settings::from_iter([("max_pieces", limit)]).and(&config.settings(&self.rules));
        let (rules, optimiser) = (rules.rules().map_err(wrong_use)?, self.optimiser.settle()?);
        match (self.objective == Objective::Wins, self.vs.is_empty()) {
            (true, true) => self.vs.push("bcts".to_owned()),
            (false, false) => return Err(wrong_use("--vs needs `--objective wins`")),
            _ => {}
        }
        let opponents = NamedBot::find_all(&self.vs, Stderr::Hide)?;
        let from = self.from.as_ref().map(|it| NamedBot::find(it, Stderr::Hide)).transpose()?;
        opponents.iter().chain(&from).try_for_each(|bot| bot.require_suited(rules))?;
        if self.similarity.is_some() && from.as_ref().is_none_or(|bot| bot.model().is_none()) {
            return Err(wrong_use(
                "--similarity needs --from with an imitator, such as nes-expert",
            ));
        }
        config.start_jobs(&self.jobs)?;

        let ending =
            if from.as_ref().is_some_and(|it| it.model().is_some()) { "sbm" } else { "toml" };
        let out = match self.out.take() {
            Some(out) => out,
            None => unused_path(&config.folder(None, "models")?, "tuned", ending),
        };
        let out = Destination::claim(out, &["curve.svg", "curve.csv"], self.force)?;
        let trial =
            Trial::new(rules, self.objective, opponents.iter().map(NamedBot::factory).collect());
        let target = self.target(from.as_ref(), &rules, &trial, optimiser.seed)?;
        let features = self.features.unwrap_or(target.usual_features(optimiser.optimiser));
        let tuner = Tuner { features, target, trial, games: self.games };
        out.prepare()?;
        let task = json!({
            "rules": rules.to_string(),
            "objective": self.objective.word(),
            "vs": opponents.iter().map(|bot| &bot.identity).collect::<Vec<_>>(),
            "features": tuner.features.iter().map(Feature::word).collect::<Vec<_>>(),
            "from": from.as_ref().map(|bot| &bot.identity),
            "similarity": self.similarity,
            "games": self.games,
            "search": self.search.0.0,
        });
        let checkpoint =
            TuningCheckpoint { path: out.beside("tuning.json"), task: task.to_string() };
        let evolution = self.evolve(&tuner, optimiser, &checkpoint)?;

        let fresh = Tuner::fresh_seed(optimiser.seed);
        let (bytes, similarity) = tuner.file(evolution.best(), fresh)?;
        let progress = Progress::new("testing", self.test_games * (1 + u64::from(from.is_some())));
        let test = |genes| {
            tuner.trial.estimate(&*tuner.player(genes), self.test_games, fresh, &|| progress.add(1))
        };
        let start = tuner.begin(optimiser);
        let after = test(evolution.best())?;
        let before = from.map(|_| test(start.best())).transpose()?;
        drop(progress);

        let curve = stackbout_lab::learning_curve(self.objective.word(), evolution.history())?;
        replace(&out.beside("curve.svg"), curve.as_bytes())?;
        replace(&out.beside("curve.csv"), &csv(evolution.history())?)?;
        out.save(&bytes)?;
        // One that stays behind does no harm: the same command would only finish at once.
        let _ = std::fs::remove_file(checkpoint.path);

        let generations = evolution.history().len();
        if self.json {
            return Ok(print_json(&json!({
                "bot": out.path.to_string_lossy(),
                "rules": rules.to_string(),
                "objective": self.objective.word(),
                "generations": generations,
                "converged": evolution.has_converged(),
                "games": self.test_games,
                "fresh": after,
                "before": before,
                "similarity": similarity,
            }))?);
        }
        let show = |Estimate { mean, error }| match self.objective {
            Objective::Wins => format!("{:.1}% ± {:.1}", 100.0 * mean, 100.0 * error),
            _ => format!("{mean:.1} ± {error:.1}"),
        };
        let how = if evolution.has_converged() { "converged" } else { "stopped" };
        let mut lines = vec![
            format!("{how} after {}", count(generations, "generation")),
            format!("on {} fresh games of {rules} (± one standard error):", self.test_games),
            format!("  {:12}{}", self.objective, show(after)),
        ];
        lines.extend(before.map(|before| format!("  {:12}{}", "before", show(before))));
        lines.extend(similarity.map(|share| format!("  {:12}{share:.3}", "similarity")));
        let curve = out.beside("curve.svg");
        lines.push(format!(
            "saved {}, and its learning curve in {}",
            out.path.display(),
            curve.display()
        ));
        Ok(print(lines.join("\n"))?)
    }

    fn target(
        &self,
        from: Option<&NamedBot>,
        rules: &Rules,
        trial: &Trial,
        seed: u64,
    ) -> anyhow::Result<Target> {
        if let Some(model) = from.and_then(NamedBot::model) {
            if !self.search.0.0.is_empty() {
                return Err(wrong_use(
                    "an imitator looks ahead in its own way; leave out the flags under Search",
                ));
            }
            let similarity = self.similarity.unwrap_or(0.9);
            return Ok(Target::Imitator(SimilarityConstraint::new(
                model.clone(),
                similarity,
                trial,
                !seed,
            )?));
        }
        let spec = match from.map(|bot| (&bot.label, bot.specs())) {
            None => Weights::from_iter([]).into(),
            Some((_, Some(specs))) => specs.under(rules),
            Some((label, None)) => {
                return Err(wrong_use(format!(
                    "`{label}` has no weights to start from; give a weights file, a model, or a bot such as bcts"
                )));
            }
        };
        Ok(Target::Linear(self.search.0.apply(spec, BotSpec::SEARCH).map_err(wrong_use)?))
    }

    /// Runs the generations that are left, and stores the state after each.
    fn evolve(
        &self,
        tuner: &Tuner,
        config: OptimiserConfig,
        checkpoint: &TuningCheckpoint,
    ) -> anyhow::Result<Evolution> {
        let mut evolution = tuner.begin(config);
        match checkpoint.load(&evolution) {
            Ok(Some(earlier)) => {
                note(format_args!(
                    "resuming after {}",
                    count(earlier.history().len(), "generation")
                ));
                evolution = earlier;
            }
            Err(cause) if !self.force => anyhow::bail!(
                "cannot resume the unfinished run in {cause}; choose another --out, or add --force to start afresh"
            ),
            _ => {}
        }
        let left = config.generations.saturating_sub(evolution.history().len());
        let progress = Progress::new("tuning", (left * config.population) as u64);
        while !evolution.is_over() {
            tuner.step(&mut evolution, &|| progress.add(1))?;
            checkpoint.save(evolution.clone())?;
            if let Some(Generation { generation, elite, mean, .. }) = evolution.history().last() {
                let digits = if *elite < 10.0 { 3 } else { 0 };
                progress.describe(format!(
                    "generation {generation}: elite {elite:.digits$}, all {mean:.digits$}"
                ));
            }
        }
        Ok(evolution)
    }
}
