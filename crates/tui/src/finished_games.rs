//! The games that a local server has finished recording, as far as they count for a best.

use stackbout_record::load;
use stackbout_server::FinishedMatch;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::bests::Run;

pub(crate) struct FinishedGames {
    announced: UnboundedReceiver<FinishedMatch>,
    runs: Vec<Run>,
}

impl FinishedGames {
    /// With the server's end of it.
    pub(crate) fn new() -> (UnboundedSender<FinishedMatch>, Self) {
        let (sender, announced) = unbounded_channel();
        (sender, Self { announced, runs: Vec::new() })
    }

    /// Cancelling this loses nothing.
    pub(crate) async fn next(&mut self) -> Run {
        while let Some(finished) = self.announced.recv().await {
            if let Some(run) = run_of(&finished) {
                self.runs.push(run.clone());
                return run;
            }
        }
        std::future::pending().await
    }

    /// All of them, once the server has stopped for a restart. The recording of a game that was
    /// given up before any piece was placed is removed.
    pub(crate) fn close(mut self) -> Vec<Run> {
        while let Ok(finished) = self.announced.try_recv() {
            self.runs.extend(run_of(&finished));
            if let (0, Some(file)) = (finished.outcome.table.round(), finished.recording) {
                let _ = std::fs::remove_file(file);
            }
        }
        self.runs
    }
}

fn run_of(finished: &FinishedMatch) -> Option<Run> {
    if finished.outcome.table.games().len() != 1 {
        return None;
    }
    Run::of(&load(finished.recording.as_ref()?).ok()?.pop()?.recording)
}
