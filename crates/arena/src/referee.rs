//! One match between bots in this process, by the same engine and with the same view as a server's.

use std::fs::File;
use std::io::{self, Write};
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use stackbout_bots::{Bot, BotError, BotFactory, Seating};
use stackbout_engine::{Game, Match, Name, Rules, SeatCount, bot_seed};
use stackbout_record::{Header, Origin, Player, Recorder, create_recording_file};

/// A bot with a name.
#[derive(Clone)]
pub struct Entrant {
    /// As the user typed it, for tables.
    pub label: String,
    /// What opponents and recordings call it.
    pub name: Name,
    pub factory: Arc<dyn BotFactory>,
    pub kind: EntrantKind,
}

/// What kind of bot an entrant is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum EntrantKind {
    /// It remembers nothing from one game to the next, and is not timed.
    InProcess,
    /// Another program, of which several copies can run.
    Program,
    /// A client, which plays one game at a time.
    Remote,
}

/// What all matches of a run share.
#[derive(Clone, Debug)]
pub struct MatchConfig {
    pub rules: Rules,
    /// Each match's seed derives from it.
    pub seed: u64,
    /// What an outside program gets for each turn. Our own bots are not timed, so that their
    /// results never depend on the machine.
    pub turn_time: Option<Duration>,
    /// The folder for recordings.
    pub record: Option<PathBuf>,
}

/// Why a run cannot go on.
#[derive(Debug, thiserror::Error)]
pub enum ArenaError {
    #[error("cannot record in {}: {cause}", folder.display())]
    Record { folder: PathBuf, cause: io::Error },
    #[error("{label} cannot play: {cause}")]
    Bot { label: String, cause: BotError },
    #[error("{0}")]
    Host(String),
    #[error(transparent)]
    ResultsLog(#[from] crate::FileError),
    #[error("a match has one to eight players")]
    Seats,
}

/// A bot's failure, which cost it a match.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Forfeit {
    pub seat: usize,
    pub cause: BotError,
}

/// A match that is over.
pub struct Ended {
    pub games: Vec<Game>,
    pub forfeits: Vec<Forfeit>,
    pub recording: Option<PathBuf>,
}

/// Turns between two reports of progress, and two writes of a recording.
const STRIDE: u64 = 4096;

/// A match's recording, written as it grows.
struct RecordingFile {
    recorder: Recorder,
    path: PathBuf,
    file: File,
    began: Instant,
    thought: [Duration; SeatCount::MAX],
}

impl RecordingFile {
    fn start(
        folder: &std::path::Path,
        number: u64,
        names: &[Name],
        playing: &Match,
    ) -> io::Result<Self> {
        let header = Header {
            rules: *playing.rules(),
            players: names
                .iter()
                .map(|name| Player { name: name.clone(), person: false })
                .collect(),
            started: SystemTime::UNIX_EPOCH.elapsed().ok().map(|since| since.as_secs()),
            origin: Origin::Played,
        };
        let mut recorder = Recorder::new(&header, playing);
        let (path, file) = create_recording_file(folder, &header, number, &recorder.take())?;
        Ok(Self { recorder, path, file, began: Instant::now(), thought: Default::default() })
    }

    fn step(&mut self, playing: &Match) {
        self.recorder.step(playing, self.began.elapsed(), |seat| self.thought[seat]);
    }
}

/// Plays match `number` of a run to its end. `progress` is told of the placements made so far.
pub(crate) fn play(
    conditions: &MatchConfig,
    (number, seed): (u64, u64),
    names: &[Name],
    bots: &mut [&mut dyn Bot],
    progress: &dyn Fn(u64),
) -> Result<Ended, ArenaError> {
    let unrecorded =
        |cause| ArenaError::Record { folder: conditions.record.clone().unwrap_or_default(), cause };
    let mut playing =
        Match::new(conditions.rules, SeatCount::new(bots.len()).ok_or(ArenaError::Seats)?, seed);
    let tape = conditions
        .record
        .as_ref()
        .map(|folder| RecordingFile::start(folder, number, names, &playing));
    let mut tape = tape.transpose().map_err(unrecorded)?;

    let mut forfeits = Vec::new();
    for (seat, bot) in bots.iter_mut().enumerate() {
        let seating = Seating::new(conditions.rules, seat, names.to_vec(), bot_seed(seed, seat));
        forfeits.extend(bot.start(&seating).err().map(|cause| Forfeit { seat, cause }));
    }
    let (mut judged, mut turns) = (0, 0);
    loop {
        // Those who fail in the same round go out together.
        if forfeits.len() > judged {
            let leavers: Vec<_> =
                forfeits[judged..].iter().map(|it| (it.seat, it.cause.ending())).collect();
            playing.forfeit(&leavers);
            tape.iter_mut().for_each(|tape| tape.step(&playing));
            judged = forfeits.len();
        }
        if playing.is_over() {
            break;
        }
        for (seat, bot) in bots.iter_mut().enumerate() {
            let Some(view) = playing.view(seat) else { continue };
            let asked = tape.as_ref().map(|_| Instant::now());
            let placed =
                bot.choose(&view.with_time_left(conditions.turn_time)).and_then(|placement| {
                    let illegal =
                        |why| BotError::Illegal(format!("it chose {placement}, but {why}"));
                    playing.place(seat, placement).map_err(illegal)
                });
            turns += 1;
            match (placed, &mut tape) {
                (Err(cause), _) => forfeits.push(Forfeit { seat, cause }),
                (Ok(()), None) => {}
                (Ok(()), Some(tape)) => {
                    tape.thought[seat] = asked.map(|asked| asked.elapsed()).unwrap_or_default();
                    tape.step(&playing);
                    if turns % STRIDE == 0 {
                        tape.file.write_all(&tape.recorder.take()).map_err(unrecorded)?;
                    }
                }
            }
            if turns % STRIDE == 0 {
                progress(STRIDE);
            }
        }
    }
    progress(turns % STRIDE);
    bots.iter_mut().for_each(|bot| bot.finish(playing.games()));
    let recording = tape.as_ref().map(|tape| tape.path.clone());
    if let Some(RecordingFile { recorder, mut file, .. }) = tape {
        file.write_all(&recorder.close(seed)).map_err(unrecorded)?;
    }
    Ok(Ended { games: playing.games().to_vec(), forfeits, recording })
}
