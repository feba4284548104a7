//! Learning an imitator while the person waits, and showing how like its teacher it is.

use std::path::Path;

use stackbout_imitate::{Corpus, ENOUGH, Figure, Imitation, Options, imitate};
use stackbout_record::{Overwrite, count, save};
use tokio::sync::watch;

use super::Menu;
use crate::likeness;

/// As many as fit on a small screen. `stackbout imitate` shows them all.
const FIGURES: [Figure; 5] =
    [Figure::NewHoles, Figure::Height, Figure::Quads, Figure::Attack, Figure::Speed];

impl Menu<'_> {
    /// Nothing if the person gives up first.
    pub(super) async fn train(&mut self, corpus: Corpus) -> anyhow::Result<Option<Imitation>> {
        let step = |progress| ("learning and practising".to_owned(), progress);
        let (report, steps) = watch::channel(step(None));
        let work = tokio::task::spawn_blocking(move || {
            let tell = |done, total| drop(report.send(step(Some((done, total)))));
            imitate(&corpus, Options::default(), &tell)
        });
        Ok(self.session.wait_with_progress("Training", steps, work).await?.transpose()?)
    }
}

pub(super) fn store(model: &[u8], file: &Path) -> anyhow::Result<()> {
    save(file, model, Overwrite::Refuse)
        .map_err(|error| anyhow::anyhow!("cannot write {}: {error}", file.display()))
}

/// A table of both, with the teacher's column under this heading.
pub(super) fn comparison(imitation: &Imitation, teacher: &str) -> String {
    let similarity = match imitation.held_out {
        Some(held_out) => format!(
            "Of {} that it had not seen, it predicted {:.0}%.",
            count(held_out.decisions, "move"),
            100.0 * held_out.similarity
        ),
        None => format!("That was little to learn from; a likeness begins at {ENOUGH} moves."),
    };
    let rows = FIGURES.map(|figure| {
        let [label, theirs, its, mark] = likeness::row(imitation, figure);
        format!("\n{label:<26}{theirs:>10}{its:>10}  {mark}")
    });
    format!("{similarity}\n{teacher:>36}{:>10}{}", "imitator", rows.concat())
}
