//! One match between bots in this process, by the same engine and with the same view as a server's.

use std::fs::File;
use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use stackbout_bots::{Bot, BotError, BotFactory, Schedule, Seating, place};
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

impl MatchConfig {
    /// For matches that are neither timed nor recorded.
    pub fn new(rules: Rules, seed: u64) -> Self {
        Self { rules, seed, turn_time: None, record: None }
    }
}

/// Why a run cannot continue.
#[derive(Debug, thiserror::Error)]
pub enum ArenaError {
    #[error("cannot record in {}: {cause}", folder.display())]
    Record { folder: PathBuf, cause: io::Error },
    #[error("{label} cannot play: {cause}")]
    Bot { label: String, cause: BotError },
    #[error("{0}")]
    Host(String),
    #[error(transparent)]
    File(#[from] crate::FileError),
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
    /// The time of the latest entry.
    at: Duration,
    thought: [Duration; SeatCount::MAX],
}

impl RecordingFile {
    fn start(folder: &Path, number: u64, names: &[Name], playing: &Match) -> io::Result<Self> {
        let player = |name: &Name| Player { name: name.clone(), person: false };
        let header = Header {
            rules: *playing.rules(),
            players: names.iter().map(player).collect(),
            started: SystemTime::UNIX_EPOCH.elapsed().ok().map(|since| since.as_secs()),
            origin: Origin::Played,
        };
        let mut recorder = Recorder::new(&header, playing);
        let (path, file) = create_recording_file(folder, &header, number, &recorder.take())?;
        let (at, thought) = Default::default();
        Ok(Self { recorder, path, file, began: Instant::now(), at, thought })
    }

    /// Where a bot has a pace, the times are the schedule's. Otherwise they are the real ones.
    fn step(&mut self, playing: &Match, schedule: &Schedule) {
        self.at = self.at.max(schedule.elapsed().unwrap_or_else(|| self.began.elapsed()));
        self.recorder.step(playing, self.at, |seat| self.thought[seat]);
    }

    fn close(mut self, seed: u64) -> io::Result<PathBuf> {
        self.file.write_all(&self.recorder.close(seed))?;
        Ok(self.path)
    }
}

/// Plays match `number` of a run to its end. `progress` is told of the placements made so far.
pub(crate) fn play(
    config: &MatchConfig,
    (number, seed): (u64, u64),
    names: &[Name],
    bots: &mut [&mut dyn Bot],
    progress: &dyn Fn(u64),
) -> Result<Ended, ArenaError> {
    let unrecorded =
        |cause| ArenaError::Record { folder: config.record.clone().unwrap_or_default(), cause };
    let mut playing =
        Match::new(config.rules, SeatCount::new(bots.len()).ok_or(ArenaError::Seats)?, seed);
    let recording =
        config.record.as_ref().map(|folder| RecordingFile::start(folder, number, names, &playing));
    let mut recording = recording.transpose().map_err(unrecorded)?;

    let mut forfeits = Vec::new();
    for (seat, bot) in bots.iter_mut().enumerate() {
        let seating = Seating::new(config.rules, seat, names.to_vec(), bot_seed(seed, seat));
        forfeits.extend(bot.start(&seating).err().map(|cause| Forfeit { seat, cause }));
    }
    let (mut schedule, mut judged, mut turns) = (Schedule::default(), 0, 0);
    while let Some(view) = schedule.next(&playing) {
        let seat = view.seat();
        // Those who fail in the same round go out together.
        if forfeits.len() > judged && (turns == 0 || schedule.is_later(seat)) {
            let leavers: Vec<_> =
                forfeits[judged..].iter().map(|it| (it.seat, it.cause.ending())).collect();
            playing.forfeit(&leavers);
            if let Some(recording) = &mut recording {
                recording.step(&playing, &schedule);
            }
            judged = forfeits.len();
            continue;
        }
        let asked = recording.is_some().then(Instant::now);
        let chosen = schedule.take_turn(&view.with_time_left(config.turn_time), bots[seat]);
        let Some(chosen) = chosen.transpose() else { continue };
        turns += 1;
        if let Err(cause) = chosen.and_then(|placement| place(&mut playing, seat, placement)) {
            schedule.skip_round(seat);
            forfeits.push(Forfeit { seat, cause });
        } else if let (Some(recording), Some(asked)) = (&mut recording, asked) {
            recording.thought[seat] = bots[seat].thinking_time().unwrap_or(asked.elapsed());
            recording.step(&playing, &schedule);
            if turns % STRIDE == 0 {
                recording.file.write_all(&recording.recorder.take()).map_err(unrecorded)?;
            }
        }
        if turns % STRIDE == 0 {
            progress(STRIDE);
        }
    }
    progress(turns % STRIDE);
    for bot in bots {
        bot.finish(playing.games());
    }
    let recording = recording.map(|it| it.close(seed)).transpose().map_err(unrecorded)?;
    Ok(Ended { games: playing.games().to_vec(), forfeits, recording })
}
