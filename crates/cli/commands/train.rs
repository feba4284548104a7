use std::path::{Path, PathBuf};

use serde_json::json;
use stackbout_imitate::ENOUGH;
use stackbout_learner::{
    Addition, Comparison, Episode, Growth, Model, Options, PlayerRecord, Sample, Share, Trained,
    train,
};
use stackbout_program::Stderr;
use stackbout_registry::NamedBot;
use stackbout_tui::own_games::TOO_FEW;

use crate::config::Config;
use crate::destination::{Destination, unused_path};
use crate::games::{Teachers, episodes_of};
use crate::jobs::Jobs;
use crate::output::{count, note, print, print_json};
use crate::progress::Progress;
use crate::sections::Flags;
use crate::wrong_use;

/// Learn to predict a player's placements with SVMs or trees, as in the paper
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout train --out me.sbm\n  stackbout train recordings --player fahey --out imitator.sbm\n  stackbout train new-games --from imitator.sbm --out imitator.sbm"
)]
pub(crate) struct Args {
    /// The games to learn from [default: your own side of those that you played]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The model file to write [default: a new one under `models` in your data folder]
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Replace the model file if it exists
    #[arg(long, requires = "out")]
    force: bool,
    #[command(flatten)]
    teachers: Teachers,
    #[command(flatten)]
    growing: Growing,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    options: Flags<Options>,
}

#[derive(clap::Args)]
#[command(
    next_help_heading = "Incremental learning (a new model is kept only if it measures better)"
)]
struct Growing {
    /// Add the games to this model, a file or a built-in one. --out may name the same file
    #[arg(long, value_name = "MODEL")]
    from: Option<String>,
    /// Add only the games of players who did better than that model does in their place
    #[arg(long, requires = "from")]
    stronger: bool,
    /// Then have this bot label the positions that the imitator gets itself into (DAgger)
    #[arg(long, value_name = "BOT")]
    teacher: Option<String>,
    /// Rounds with the teacher, of 3,000 positions each
    #[arg(long, value_name = "N", default_value_t = 3, requires = "teacher", value_parser = clap::value_parser!(u64).range(1..=100))]
    rounds: u64,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let mut options = config.get(&self.options)?;
        let old = self.growing.from.as_deref().map(find_model).transpose()?;
        let stated = config.settings(&self.options).0;
        if let Some(old) = &old
            && !stated.iter().any(|(key, _)| key.eq_ignore_ascii_case("method"))
        {
            options.method = old.method();
        }
        let out = match self.out {
            Some(out) => out,
            None => unused_path(&config.folder(None, "models")?, "imitator", "sbm"),
        };
        // To replace the model that grows is no accident.
        let from = self.growing.from.as_ref().and_then(|from| Path::new(from).canonicalize().ok());
        let force = self.force || (from.is_some() && from == out.canonicalize().ok());
        let out = Destination::claim(out, &[], force)?;
        config.start_jobs(&self.jobs)?;
        let mut sample = Sample::new(Sample::LIMIT, options.seed);
        if !(self.paths.is_empty() && old.is_some() && self.growing.teacher.is_some()) {
            self.teachers.for_each_or_own(&self.paths, config, |game, seats| {
                for episode in episodes_of(game, seats) {
                    sample.offer(episode);
                }
                Ok(())
            })?;
        }
        if let Some(all) = sample.out_of() {
            note(format_args!(
                "note: of {all} placements, training uses {}, in games picked at random",
                Sample::LIMIT
            ));
        }
        let mut episodes = sample.into_episodes();
        out.prepare()?;

        let Growing { stronger, teacher, rounds, .. } = self.growing;
        let teacher = teacher.map(|typed| NamedBot::find(&typed, Stderr::Show)).transpose()?;
        let progress = Progress::new("training", 1);
        let follow = |step| progress.follow(step);
        let mut lines = Vec::new();
        let mut grown;
        if let Some(old) = old {
            grown = Growth::new(old, options, &follow);
            if !episodes.is_empty() {
                if !stronger && options.held_out == Share::NONE {
                    return Err(wrong_use(
                        "the old and the new model are compared on what is held out; give --held-out above 0",
                    ));
                }
                lines = describe_addition(&grown.add(std::mem::take(&mut episodes), stronger)?);
            }
        } else {
            let trained = train(&episodes, &options, &follow)?;
            lines.push(describe(&trained));
            grown = Growth::new(trained.model, options, &follow);
            (grown.held_out, grown.similarity) = (trained.held_out, trained.similarity);
        }
        if let Some(teacher) = teacher {
            grown.dagger(&*teacher.factory(), episodes, rounds)?;
        }
        let Growth { model, held_out, similarity, steps, .. } = grown;
        drop(progress);

        out.save(&model.to_bytes())?;
        if model.decisions() < TOO_FEW {
            note(format_args!(
                "warning: these are too few placements; a likeness begins at about {ENOUGH}"
            ));
        }
        if self.json {
            return Ok(print_json(&json!({
                "model": out.path.to_string_lossy(),
                "method": model.method().word(),
                "players": model.players().iter().map(ToString::to_string).collect::<Vec<_>>(),
                "decisions": model.decisions(),
                "held_out": held_out,
                "similarity": similarity,
                "steps": steps,
            }))?);
        }
        for Comparison { measure, old, new, kept } in steps {
            let kept = if kept { "new" } else { "old" };
            lines.push(format!("{measure}: old {old:.3}, new {new:.3}; kept the {kept} model"));
        }
        Ok(print(format_args!("{}\nsaved {}", lines.join("\n"), out.path.display()))?)
    }
}

fn find_model(typed: &str) -> anyhow::Result<Model> {
    let bot = NamedBot::find(typed, Stderr::Hide)?;
    let cause = match bot.imitator() {
        Some(_) => {
            "is a model of `imitate`, which cannot grow; run `stackbout imitate` on all the games"
        }
        None => "is another kind of bot; try --teacher",
    };
    let refusal = || wrong_use(format!("--from takes a model of `train`, and `{typed}` {cause}"));
    bot.model().cloned().ok_or_else(refusal)
}

fn describe_addition(added: &Addition) -> Vec<String> {
    let mut lines = Vec::new();
    if added.known > 0 {
        lines.push(format!("passed over {} that it knows", count(added.known, "game")));
    }
    for record @ PlayerRecord { player, better, worse } in &added.players {
        let verdict = if record.is_stronger() { "stronger" } else { "not stronger" };
        let better = count(*better, "game");
        lines.push(format!("{player} is {verdict}: better in {better}, worse in {worse}"));
    }
    lines.push(match added.games {
        0 => "nobody here is stronger; kept the old model".to_owned(),
        games => {
            format!("added {} in {}", count(added.decisions, "decision"), count(games, "game"))
        }
    });
    lines
}

pub(super) fn learn(episodes: &[Episode], options: &Options) -> anyhow::Result<Trained> {
    let progress = Progress::new("training", 1);
    Ok(train(episodes, options, &|step| progress.follow(step))?)
}

pub(super) fn describe(trained: &Trained) -> String {
    let decisions = count(trained.decisions, "decision");
    let games = count(trained.model.sources().chunk_by(|a, b| a.name == b.name).count(), "game");
    let Trained { held_out, split, .. } = trained;
    let measured = match trained.similarity {
        Some(similarity) => format!("similarity {similarity:.3} on {held_out} held out ({split})"),
        None => "nothing was held out, so the similarity is not measured".to_owned(),
    };
    format!("learned from {decisions} in {games}\n{measured}")
}
