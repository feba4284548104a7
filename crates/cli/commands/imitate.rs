use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;
use stackbout_imitate::{Corpus, ENOUGH, Figure, Figures, HeldOut, Imitation, Options, imitate};
use stackbout_lab::likeness_picture;
use stackbout_tui::likeness;

use crate::config::Config;
use crate::destination::{Destination, unused_path};
use crate::games::Teachers;
use crate::jobs::Jobs;
use crate::output::{count, note, print, print_json, table};
use crate::progress::Progress;
use crate::wrong_use;

/// Make a bot with a player's style, strength, mistakes and pace
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  stackbout imitate --out me.sbm\n  stackbout imitate recordings --player fahey --out imitator.sbm --picture imitator.svg"
)]
pub(crate) struct Args {
    /// The games to learn from [default: your own side of those that you played]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// The model file to write [default: a new one under `models` in your data folder]
    #[arg(long, value_name = "MODEL")]
    out: Option<PathBuf>,
    /// Also draw teacher and imitator side by side
    #[arg(long, value_name = "FILE.svg")]
    picture: Option<PathBuf>,
    /// Replace the model file and the picture if they exist
    #[arg(long)]
    force: bool,
    #[command(flatten)]
    teachers: Teachers,
    /// Decides which games are held out, and the pieces that the imitator practises with
    #[arg(long, value_name = "S", default_value_t = Options::default().seed)]
    seed: u64,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let out = match self.out {
            Some(out) => out,
            None => unused_path(&config.folder(None, "models")?, "imitator", "sbm"),
        };
        if let Some(picture) = &self.picture
            && (*picture == out
                || picture.extension().is_none_or(|it| !it.eq_ignore_ascii_case("svg")))
        {
            return Err(wrong_use("give --picture a name of its own that ends in .svg"));
        }
        let claim = |path| Destination::claim(path, &[], self.force);
        let (out, picture) = (claim(out)?, self.picture.map(claim).transpose()?);
        config.start_jobs(&self.jobs)?;
        let mut corpus = Corpus::new(Vec::new());
        self.teachers.for_each_or_own(&self.paths, config, |game, seats| {
            corpus.add_seats(&game.recording, |seat| seats.contains(&seat));
            Ok(())
        })?;
        out.prepare()?;
        picture.iter().try_for_each(Destination::prepare)?;

        let imitation = learn(&corpus, Options { seed: self.seed, ..Options::default() })?;
        let model = &imitation.model;
        out.save(&model.to_bytes())?;
        if let Some(picture) = &picture {
            picture.save(likeness_picture(&teacher(&imitation), &imitation)?.as_bytes())?;
        }
        for warning in warnings(&imitation) {
            note(format_args!("warning: {warning}"));
        }
        if self.json {
            let differences = imitation.differences().into_iter().map(|figure| figure.names().0);
            return Ok(print_json(&json!({
                "model": out.path.to_string_lossy(),
                "players": model.players().iter().map(ToString::to_string).collect::<Vec<_>>(),
                "rules": model.rules().to_string(),
                "decisions": model.decisions(),
                "enough": model.decisions() >= ENOUGH,
                "other_rules": imitation.other_rules,
                "held_out": imitation.held_out.map_or(0, |it| it.decisions),
                "similarity": imitation.held_out.map(|it| it.similarity),
                "bits": imitation.held_out.map(|it| it.bits),
                "teacher": by_key(&imitation.teacher),
                "imitator": by_key(&imitation.imitator),
                "differences": differences.collect::<Vec<_>>(),
            }))?);
        }
        print(describe(&imitation))?;
        for saved in [Some(out), picture].into_iter().flatten() {
            print(format_args!("saved {}", saved.path.display()))?;
        }
        Ok(())
    }
}

fn by_key(figures: &Figures) -> BTreeMap<&'static str, Option<f64>> {
    Figure::ALL.into_iter().map(|figure| (figure.names().0, figures.get(figure))).collect()
}

fn teacher(imitation: &Imitation) -> String {
    match imitation.model.players() {
        [name] => name.to_string(),
        _ => "several players".to_owned(),
    }
}

pub(super) fn learn(corpus: &Corpus, options: Options) -> anyhow::Result<Imitation> {
    let progress = Progress::new("learning", 1);
    Ok(imitate(corpus, options, &|done, total| progress.set(done, total))?)
}

pub(super) fn describe(imitation: &Imitation) -> String {
    let decisions = count(imitation.model.decisions(), "placement");
    let (games, rules) = (count(imitation.teacher.games(), "game"), imitation.model.rules());
    let measured = match imitation.held_out {
        Some(HeldOut { decisions, similarity, bits }) => {
            format!("similarity {similarity:.3} and {bits:.2} bits on {decisions} held out")
        }
        None => "nothing was held out, so the similarity is not measured".to_owned(),
    };
    let rows = Figure::ALL.map(|figure| likeness::row(imitation, figure).to_vec());
    format!(
        "learned from {decisions} by {} in {games} of {rules}\n{measured}\n\n{}\n\n{}",
        teacher(imitation),
        table(&["", "teacher", "imitator", ""], 1, rows),
        verdict(imitation)
    )
}

/// Names the figures in which the two differ.
fn verdict(imitation: &Imitation) -> String {
    let labels: Vec<_> = imitation.differences().iter().map(|figure| figure.names().1).collect();
    match labels.is_empty() {
        true => "It is close to its teacher in every figure.".to_owned(),
        false => format!("It differs from its teacher in: {}.", labels.join("; ")),
    }
}

/// What was wrong with the games.
fn warnings(imitation: &Imitation) -> Vec<String> {
    let (decisions, other_rules) = (imitation.model.decisions(), imitation.other_rules);
    let too_few = (decisions < ENOUGH).then(|| {
        format!("{decisions} placements are too little play; a likeness begins at {ENOUGH}")
    });
    let set_aside = (other_rules > 0).then(|| {
        let placements = count(other_rules, "placement");
        format!("games under other rules were set aside ({placements}), and count only as another player's")
    });
    too_few.into_iter().chain(set_aside).collect()
}
