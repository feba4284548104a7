//! The games that a local server has finished recording, as far as they count for a best.

use stackbout_engine::{Ending, Game};
use stackbout_record::load;
use stackbout_server::FinishedMatch;
use tokio::sync::mpsc::{UnboundedReceiver, UnboundedSender, unbounded_channel};

use crate::bests::Run;

pub(crate) struct FinishedGames {
    announced: UnboundedReceiver<FinishedMatch>,
    runs: Vec<Run>,
    /// Whether any finished game's recording is kept. None before the first.
    has_recording: Option<bool>,
}

impl FinishedGames {
    /// With the server's end of it.
    pub(crate) fn new() -> (UnboundedSender<FinishedMatch>, Self) {
        let (sender, announced) = unbounded_channel();
        (sender, Self { announced, runs: Vec::new(), has_recording: None })
    }

    /// Cancelling this loses nothing.
    pub(crate) async fn next(&mut self) -> Run {
        while let Some(finished) = self.announced.recv().await {
            if let Some(run) = self.take(finished) {
                return run;
            }
        }
        std::future::pending().await
    }

    /// All of them, once the server has stopped, and whether any game was recorded.
    pub(crate) fn close(mut self) -> (Vec<Run>, bool) {
        while let Ok(finished) = self.announced.try_recv() {
            self.take(finished);
        }
        // A match that the server abandoned is recorded, but never announced.
        (self.runs, self.has_recording.unwrap_or(true))
    }

    /// The recording of a game that was given up before any piece was placed is removed.
    fn take(&mut self, finished: FinishedMatch) -> Option<Run> {
        let file = finished.recording.as_ref()?;
        let table = &finished.outcome.table;
        let has_left = |game: &Game| game.finish.is_some_and(|it| it.ending == Ending::Left);
        if table.round() == 0 && table.games().iter().any(has_left) {
            self.has_recording.get_or_insert(false);
            let _ = std::fs::remove_file(file);
            return None;
        }
        self.has_recording = Some(true);
        run_of(&finished).inspect(|run| self.runs.push(run.clone()))
    }
}

fn run_of(finished: &FinishedMatch) -> Option<Run> {
    if finished.outcome.table.games().len() != 1 {
        return None;
    }
    Run::of(&load(finished.recording.as_ref()?).ok()?.pop()?.recording)
}
