//! The person's own side of a match, from the messages that they get and send.

use std::path::PathBuf;
use std::time::{Duration, Instant, SystemTime};

use anyhow::anyhow;
use stackbout_client::{MatchTracker, RoomEvent};
use stackbout_engine::{Name, Rules};
use stackbout_protocol::{Place, Reply, Turn};
use stackbout_record::{Decision, Transcript, create_recording_file};

use crate::played_game::PlayedGame;
use crate::results::{self, Meeting};

/// Records the person's side of matches. The match in progress is saved when this is dropped, so
/// also after a panic.
pub(crate) struct OwnGameRecorder {
    name: Name,
    /// Without one, the latest match is only kept for its review.
    folder: Option<PathBuf>,
    tracker: MatchTracker,
    current: Option<CurrentMatch>,
    saved: bool,
    failure: Option<anyhow::Error>,
}

struct CurrentMatch {
    number: u64,
    rules: Rules,
    began: Instant,
    started: Option<u64>,
    transcript: Transcript,
    played: PlayedGame,
    meetings: Vec<Meeting>,
    turn: Option<Turn>,
    place: Option<(Place, Instant)>,
    /// The last turn that was recorded, and its time. A lost connection can repeat it.
    last: Option<(u64, Duration)>,
}

impl OwnGameRecorder {
    pub(crate) fn new(name: Name, folder: Option<PathBuf>) -> Self {
        Self {
            name,
            folder,
            tracker: MatchTracker::default(),
            current: None,
            saved: false,
            failure: None,
        }
    }

    pub(crate) fn handle_reply(&mut self, reply: &Reply, now: Instant) {
        match (self.tracker.follow(reply.clone()), &mut self.current) {
            (Ok(RoomEvent::Started(info)), _) => {
                self.save();
                let started = SystemTime::UNIX_EPOCH.elapsed().ok().map(|it| it.as_secs());
                self.current = Some(CurrentMatch {
                    number: info.number,
                    rules: info.rules,
                    began: now,
                    transcript: Transcript::online(info.rules, self.name.clone(), started),
                    started,
                    played: PlayedGame::new(self.name.clone(), info.rules),
                    meetings: Vec::new(),
                    turn: None,
                    place: None,
                    last: None,
                });
            }
            (Ok(RoomEvent::Turn(turn, _)), Some(current)) => {
                current.turn = Some(turn);
                current.record();
            }
            (Ok(RoomEvent::Finished(outcome, info)), Some(current)) => {
                let Some(seat) = info.seat.filter(|_| info.number == current.number) else {
                    return;
                };
                let names: Vec<_> = outcome.table.seats().iter().map(|it| &it.name).collect();
                let games = outcome.table.games();
                current.meetings = results::meetings(&names, games, seat, current.started);
                for decision in &mut current.played.decisions {
                    decision.finish = games.get(seat).and_then(|game| game.finish);
                }
            }
            _ => {}
        }
    }

    /// The person's side of the latest match, if they placed a piece in it.
    pub(crate) fn latest(&self) -> Option<&PlayedGame> {
        self.current.as_ref().map(|it| &it.played).filter(|it| !it.decisions.is_empty())
    }

    pub(crate) fn handle_place(&mut self, place: &Place, now: Instant) {
        if let Some(current) = &mut self.current {
            current.place = Some((place.clone(), now));
            current.record();
        }
    }

    /// Says whether anything was recorded, and what went wrong.
    pub(crate) fn close(mut self) -> (bool, Option<anyhow::Error>) {
        self.save();
        (self.saved, self.failure.take())
    }

    fn save(&mut self) {
        let Some(played) = self.current.take().filter(|it| it.last.is_some()) else { return };
        let Some(folder) = &self.folder else { return };
        let write = || {
            let game = played.transcript.finish()?;
            create_recording_file(folder, game.header(), played.number, &game.to_bytes())?;
            results::append_online(folder, &played.meetings)?;
            anyhow::Ok(())
        };
        match write() {
            Ok(()) => self.saved = true,
            Err(error) => {
                self.failure = Some(anyhow!("cannot record in {}: {error}", folder.display()))
            }
        }
    }
}

impl Drop for OwnGameRecorder {
    fn drop(&mut self) {
        self.save();
    }
}

impl CurrentMatch {
    /// Records a turn once it and its answer are both there. In free pace either may come first.
    fn record(&mut self) -> Option<()> {
        let turn = self.turn.as_ref()?;
        let (place, at) = self.place.take_if(|(place, _)| place.turn == turn.turn)?;
        if self.last.is_some_and(|(last, _)| last == turn.turn) {
            return None;
        }
        let view = turn.view(&self.rules)?;
        let placement = place.judge(&view).ok()?;
        let at = at.duration_since(self.began);
        let (_, before) = self.last.replace((turn.turn, at)).unwrap_or_default();
        let mut decision = Decision::new(turn.seat, view.game().clone(), placement);
        decision.lines = view.board().with(placement).full_rows().count_ones().into();
        self.played.push(decision, turn.table.seats().get(turn.seat)?.picture.clone());
        self.transcript.place(0, view.game(), placement, (at, at.saturating_sub(before))).ok()
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Board, Game, Piece, Size};
    use stackbout_protocol::Start;

    use super::*;
    use crate::testing::table;

    #[test]
    fn each_placement_is_kept_once_whether_it_or_its_turn_comes_first() {
        let (folder, now) = (tempfile::tempdir().unwrap(), Instant::now());
        let mut recorder = OwnGameRecorder::new(Name::lossy("ada"), Some(folder.path().to_owned()));
        let game = Game::on(Board::empty(Size::STANDARD), [Piece::O]);
        let drops: Vec<_> = game.board.drops(Piece::O).collect();
        let turn =
            |number| Reply::Turn(Turn::new(1, number, 0, None, table(std::slice::from_ref(&game))));
        let start = |number| {
            let rules = Rules::default().settings().into();
            Reply::Start(Start { number, seat: Some(0), players: Vec::new(), rules, seed: 0 })
        };
        recorder.handle_reply(&start(1), now);
        recorder.handle_reply(&turn(0), now);
        recorder.handle_place(&Place::new(0, drops[0]), now);
        recorder.handle_place(&Place::new(1, drops[1]), now);
        recorder.handle_reply(&turn(1), now);
        // As after a lost connection.
        recorder.handle_reply(&start(1), now);
        recorder.handle_reply(&turn(1), now);
        recorder.handle_place(&Place::new(1, drops[2]), now);
        // A match without a placement leaves no file.
        recorder.handle_reply(&start(2), now);
        assert!(matches!(recorder.close(), (true, None)));

        let files = stackbout_record::find(&[folder.path().to_owned()]).unwrap().files;
        let [file] = &files[..] else { panic!("{files:?}") };
        let recording = stackbout_record::Recording::from_bytes(&std::fs::read(file).unwrap());
        let kept: Vec<_> = recording.unwrap().decisions().map(|it| it.placement).collect();
        assert_eq!(kept, drops[..2]);
    }
}
