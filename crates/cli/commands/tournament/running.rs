//! What a running tournament shows, and what it says when it is interrupted.

use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::anyhow;
use indicatif::HumanDuration;
use serde_json::json;
use stackbout_arena::{ArenaError, GameResult, Report, Results, ResultsLog, Tournament, Update};
use stackbout_registry::NamedBot;

use crate::commands::report::PageFlags;
use crate::output::{note, print_json};
use crate::progress::Progress;
use crate::results::{print_tables, publish, sprt_status};
use crate::runtime::{interruption, runtime};

/// Each entrant's forfeits beyond these are only in results.jsonl.
const FORFEITS_SHOWN: usize = 3;

/// Plays what is missing, and publishes the tables.
pub(super) fn finish(
    tournament: &Tournament,
    log: &ResultsLog,
    bots: &[NamedBot],
    page: &PageFlags,
    json: bool,
) -> anyhow::Result<()> {
    let progress = Progress::new("playing", tournament.games());
    let forfeits: Vec<_> = bots.iter().map(|_| AtomicUsize::new(0)).collect();
    let tell = |update: Update| match update {
        Update::Stored(_) => progress.skip(),
        Update::Played(result) => {
            for warning in warnings(result, bots, &forfeits) {
                progress.note(format_args!("warning: {warning}"));
            }
            tournament.test().inspect(|test| progress.describe(sprt_status(test)));
            progress.add(1);
        }
        other => attendance(&other, bots).into_iter().for_each(|text| progress.note(text)),
    };
    let interrupted = || {
        let results = tournament.stop();
        progress.finish();
        let _ = print_unfinished(&results, json);
        note(format_args!("\ninterrupted; {}", how_to_resume(log)));
    };
    exiting_when_interrupted(interrupted, || {
        let results = tournament.run(&tell).map_err(|error| match error {
            ArenaError::Host(cause) => anyhow!("{cause}\nnobody forfeits; {}", how_to_resume(log)),
            other => other.into(),
        })?;
        progress.finish();
        let report = Report::of_tournament(log, results)?;
        page.write(&report, &log.folder)?;
        publish(&report, Some(&log.folder), json)
    })
}

fn warnings(result: &GameResult, bots: &[NamedBot], forfeits: &[AtomicUsize]) -> Vec<String> {
    let (game, mut warnings) = (result.game, Vec::new());
    for seat in &result.seats {
        let Some(cause) = &seat.forfeit else { continue };
        let what = match forfeits[seat.entrant].fetch_add(1, Ordering::Relaxed) {
            0..FORFEITS_SHOWN => format!("game {game}: {cause}"),
            FORFEITS_SHOWN => "more; results.jsonl has each reason".to_owned(),
            _ => continue,
        };
        warnings.push(format!("{} forfeits {what}", bots[seat.entrant].label));
    }
    if result.recording_cut {
        warnings.push(format!(
            "game {game} counts, but its recording holds only its first million placements"
        ));
    }
    warnings
}

/// What there is to say of a remote entrant.
pub(super) fn attendance(update: &Update, bots: &[NamedBot]) -> Option<String> {
    match *update {
        Update::Arrived(entrant) => Some(format!("{} is here", bots[entrant].label)),
        Update::Waiting { entrant, left } => Some(format!(
            "still waiting for {}, who forfeits in {}",
            bots[entrant].label,
            HumanDuration(left)
        )),
        Update::Stored(_) | Update::Played(_) => None,
    }
}

fn print_unfinished(results: &Results, json: bool) -> std::io::Result<()> {
    let Results { standings, cross, sprt } = results;
    match json {
        true => print_json(
            &json!({"interrupted": true, "standings": standings, "cross": cross, "sprt": sprt}),
        ),
        false => print_tables("\nunfinished: the games so far", results, None),
    }
}

fn how_to_resume(log: &ResultsLog) -> String {
    let words = std::env::args_os().map(|word| word.to_string_lossy().into_owned());
    let (folder, command) = (log.folder.display(), shell_words::join(words));
    format!("the finished games are in {folder}. To resume:\n  {command}")
}

/// Ends the process at Ctrl-C or SIGTERM, without waiting for `work`. Every result is on disk
/// already, and programs end with us.
fn exiting_when_interrupted(
    last_words: impl FnOnce() + Send,
    work: impl FnOnce() -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let runtime = runtime()?;
    let interrupted = runtime.block_on(async { interruption() })?;
    std::thread::scope(|scope| {
        let (_working, worked) = tokio::sync::oneshot::channel::<()>();
        let watch = async {
            tokio::select! {
                () = interrupted => {
                    last_words();
                    std::process::exit(1);
                }
                _ = worked => {}
            }
        };
        std::thread::Builder::new().spawn_scoped(scope, || runtime.block_on(watch))?;
        work()
    })
}
