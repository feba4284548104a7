use serde_json::json;
use stackbout_engine::Rules;
use stackbout_learner::{Estimate, Evolution, Objective};

use super::Args;
use crate::destination::Destination;
use crate::output::count;

/// What a run has come to.
pub(super) struct Report {
    pub(super) rules: Rules,
    pub(super) evolution: Evolution,
    pub(super) after: Estimate,
    pub(super) before: Option<Estimate>,
    pub(super) similarity: Option<f64>,
}

impl Report {
    pub(super) fn json(&self, args: &Args, out: &Destination) -> serde_json::Value {
        json!({
            "bot": out.path.to_string_lossy(),
            "rules": self.rules.to_string(),
            "objective": args.objective.word(),
            "generations": self.evolution.history().len(),
            "converged": self.evolution.has_converged(),
            "games": args.test_games,
            "fresh": self.after,
            "before": self.before,
            "similarity": self.similarity,
        })
    }

    pub(super) fn text(&self, args: &Args, out: &Destination) -> String {
        let show = |Estimate { mean, error }| match args.objective {
            Objective::Wins => format!("{:.1}% ± {:.1}", 100.0 * mean, 100.0 * error),
            _ => format!("{mean:.1} ± {error:.1}"),
        };
        let how = if self.evolution.has_converged() { "converged" } else { "stopped" };
        let lines = [
            Some(format!("{how} after {}", count(self.evolution.history().len(), "generation"))),
            Some(format!(
                "on {} fresh games of {} (± one standard error):",
                args.test_games, self.rules
            )),
            Some(format!("  {:12}{}", args.objective, show(self.after))),
            self.before.map(|before| format!("  {:12}{}", "before", show(before))),
            self.similarity.map(|share| format!("  {:12}{share:.3}", "similarity")),
            Some(format!(
                "saved {}, and its learning curve in {}",
                out.path.display(),
                out.beside("curve.svg").display()
            )),
        ];
        lines.into_iter().flatten().collect::<Vec<_>>().join("\n")
    }
}
