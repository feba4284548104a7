//! The results of earlier runs, read once from start to end and handed out round by round.

use std::collections::BTreeMap;

use crate::results_log::RESULTS;
use crate::round::{GameSet, Round};
use crate::{FileError, GameResult, ResultsLog};

pub(crate) struct StoredResults<'a> {
    log: &'a ResultsLog,
    lines: Box<dyn Iterator<Item = Result<GameResult, FileError>> + 'a>,
    seen: GameSet,
    /// Those of later rounds. They come early only where a line was removed and played again.
    early: BTreeMap<u64, GameResult>,
}

impl<'a> StoredResults<'a> {
    pub(crate) fn open(log: &'a ResultsLog) -> Result<Self, FileError> {
        let lines = Box::new(log.results()?);
        Ok(Self { log, lines, seen: GameSet::default(), early: BTreeMap::new() })
    }

    /// Gives `take` each stored result of the round. The rounds must come in their order.
    pub(crate) fn read(
        &mut self,
        round: &Round,
        mut take: impl FnMut(GameResult),
    ) -> Result<(), FileError> {
        let games = round.games.clone().take_while(|game| *game <= self.log.last_game);
        for _ in games.filter(|game| self.log.stored.contains(*game)) {
            let Some(result) = self.next_before(round.games.end)? else { break };
            if !result.seats.iter().map(|seat| seat.entrant).eq(round.seated(result.game)) {
                let cause = format!(
                    "game {} has other entrants than were scheduled; remove its line, and it is played again",
                    result.game
                );
                return Err(FileError::new(&self.log.folder.join(RESULTS), cause));
            }
            take(result);
        }
        Ok(())
    }

    fn next_before(&mut self, end: u64) -> Result<Option<GameResult>, FileError> {
        if let Some(first) = self.early.first_entry().filter(|first| *first.key() < end) {
            return Ok(Some(first.remove()));
        }
        for result in &mut self.lines {
            let result = result?;
            if !self.seen.insert(result.game) {
                continue;
            } else if result.game < end {
                return Ok(Some(result));
            }
            self.early.insert(result.game, result);
        }
        Ok(None)
    }
}
