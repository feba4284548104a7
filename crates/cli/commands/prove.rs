use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::anyhow;
use serde_json::json;
use stackbout_engine::{PieceSet, Size, parse};
use stackbout_prover::{Answer, Certificate, Limits, Proof, Question, Verdict, diagram, prove};
use stackbout_record::read_text;

use crate::config::Config;
use crate::destination::{Destination, replace};
use crate::output::{count, print, print_json};
use crate::progress::Progress;
use crate::wrong_use;

const DIAGRAM: &str = "cycles.svg";
const MAX_MEGABYTES: u64 = 256;

/// Find out whether a set of pieces can be played for ever, whoever chooses their order
#[derive(clap::Args)]
#[command(after_help = "Examples:\n  stackbout prove --pieces ZI --width 4 --out zi.cert\n  \
    stackbout prove --check zi.cert\n  stackbout solo zi.cert --pieces ZI --width 4 --max-pieces 100000")]
pub(crate) struct Args {
    /// The pieces that the adversary chooses from, such as ZI
    #[arg(long, required_unless_present = "check")]
    pieces: Option<PieceSet>,
    /// Columns, from 4 to 16
    #[arg(long, value_name = "W", default_value_t = 10)]
    width: usize,
    /// Rows that a piece may rest in [default: the least that can be found, up to 20]
    #[arg(long, value_name = "H")]
    height: Option<usize>,
    /// Coming pieces that the adversary has to show, up to 3
    #[arg(long, value_name = "N", default_value_t = 0, value_parser = |it: &str| parse::number(it, 0..=Question::MAX_PREVIEWS))]
    previews: usize,
    /// Seconds after which the verdict is `undecided`
    #[arg(long, value_name = "N", default_value = "60", value_parser = parse::seconds)]
    time: Duration,
    /// Megabytes for the search
    #[arg(long, value_name = "MB", default_value_t = 1500, value_parser = clap::value_parser!(u32).range(1..))]
    memory: u32,
    /// The certificate to write; a small one gets a diagram beside it [default: under `certificates` in your data folder]
    #[arg(long, value_name = "FILE")]
    out: Option<PathBuf>,
    /// Replace the certificate if it exists
    #[arg(long, requires = "out")]
    force: bool,
    /// Verify a certificate instead, with code that shares nothing with the search
    #[arg(long, value_name = "FILE", conflicts_with_all = ["pieces", "width", "height", "previews", "out"])]
    check: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

fn claim(pieces: impl std::fmt::Display, width: usize, previews: usize) -> String {
    format!("{pieces} on width {width} with {}", count(previews, "preview"))
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let Some(pieces) = self.pieces else {
            let path = self.check.clone().unwrap_or_default();
            return self.check(&path);
        };
        let size = Size::new(self.width, self.height.unwrap_or(Size::STANDARD.height()))
            .map_err(wrong_use)?;
        // A file in the data folder is named after its question, and is only ever a proof of it.
        let name = format!("{pieces}-width-{}-previews-{}.cert", self.width, self.previews);
        let out = match self.out.clone() {
            Some(out) => Destination::claim(out, &[DIAGRAM], self.force)?,
            None => Destination::claim(config.folder(None, "certificates")?.join(name), &[], true)?,
        };
        out.prepare()?;

        let question =
            Question { pieces, size, previews: self.previews, least: self.height.is_none() };
        let limits =
            Limits { time: self.time, bytes: (self.memory as usize).saturating_mul(1_000_000) };
        let (progress, began) = (Progress::new("searching", self.time.as_secs()), Instant::now());
        let answer = prove(question, limits, &|doing| {
            progress.describe(doing.to_owned());
            progress.reach(began.elapsed().as_secs());
        });
        drop(progress);

        let mut drawn = None;
        if let Some(proof) = &answer.proof {
            let certificate = Certificate::read(&proof.certificate)?;
            certificate.check()?;
            out.save(proof.certificate.as_bytes())?;
            if let Some(svg) = diagram(&certificate) {
                replace(drawn.insert(out.beside(DIAGRAM)), svg.as_bytes())?;
            }
        }
        if !self.json {
            return Ok(print(self.text(pieces, &answer, &out.path, drawn))?);
        }
        let proof = answer.proof.as_ref();
        Ok(print_json(&json!({
            "verdict": answer.verdict.word(),
            "height": proof.map_or(size.height(), |proof| proof.height),
            "lost_up_to": answer.lost_up_to,
            "method": proof.map(|proof| proof.method.word()),
            "boards": proof.map(|proof| proof.boards),
            "certificate": proof.map(|_| out.path.to_string_lossy()),
            "diagram": drawn.as_ref().map(|path| path.to_string_lossy()),
            "positions": answer.positions,
        }))?)
    }

    fn text(
        &self,
        pieces: PieceSet,
        answer: &Answer,
        out: &Path,
        drawn: Option<PathBuf>,
    ) -> String {
        let mut lines =
            vec![format!("{}: {}", claim(pieces, self.width, self.previews), answer.verdict)];
        if let Some(Proof { height, method, boards, .. }) = &answer.proof {
            let least = if answer.lost_up_to + 1 == *height { ", the least there is" } else { "" };
            let boards = count(*boards, "board");
            lines.push(format!("height {height} is enough{least} ({boards}, moves: {method})"));
        }
        if answer.lost_up_to > 0 {
            let mut line = format!("up to height {} the adversary wins", answer.lost_up_to);
            if answer.lost_to != pieces {
                line += &format!(" with {} alone", answer.lost_to);
            }
            lines.push(line + ", by exhaustive search");
        }
        match answer.verdict {
            Verdict::Playable => lines.push(format!("checked and saved {}", out.display())),
            Verdict::Undecided => lines.push("the search ran out of --time or --memory".to_owned()),
            Verdict::Lost => {}
        }
        lines.extend(drawn.map(|path| format!("drew {}", path.display())));
        lines.join("\n")
    }

    fn check(&self, path: &Path) -> anyhow::Result<()> {
        let checked = || {
            let certificate = Certificate::read(&read_text(path, MAX_MEGABYTES)?)?;
            anyhow::Ok(certificate.check().map(|()| certificate)?)
        };
        let certificate = checked().map_err(|error| anyhow!("{}: {error}", path.display()))?;
        let (Certificate { pieces, width, height, previews, .. }, boards) =
            (&certificate, certificate.boards());
        Ok(match self.json {
            true => print_json(
                &json!({"verdict": "playable", "height": height, "pieces": pieces, "width": width, "previews": previews, "boards": boards}),
            ),
            false => print(format_args!(
                "{}: playable within height {height}; all {boards} boards hold",
                claim(pieces, *width, *previews)
            )),
        }?)
    }
}
