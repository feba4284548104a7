//! One match between bots in this process, by the same engine and with the same view as a server's.

use std::io;
use std::path::PathBuf;
use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_bots::{Bot, BotError, BotFactory, Schedule, Seating, place};
use stackbout_engine::{Game, Match, Name, Rules, SeatCount, bot_seed};
use stackbout_record::Recording;

use crate::observed::Observed;
use crate::recording::{RecordTo, Recorded, RecordingWriter};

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
    /// What it gets for all its turns in a match.
    pub bank: Option<Duration>,
    /// The folder for recordings.
    pub record: Option<PathBuf>,
}

impl MatchConfig {
    /// For matches that are neither timed nor recorded.
    pub fn new(rules: Rules, seed: u64) -> Self {
        Self { rules, seed, turn_time: None, bank: None, record: None }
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
    #[error("the tournament was stopped")]
    Stopped,
    #[error("there is no game {game}; {known} are scheduled so far")]
    NoSuchGame { game: u64, known: u64 },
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
    pub recording: Option<Recorded>,
    /// Whether the match outgrew its recording.
    pub is_cut: bool,
}

/// Plays one match between bots that are ready, and records it in memory.
pub fn play_one(
    players: Vec<(Name, EntrantKind, Box<dyn Bot>)>,
    config: &MatchConfig,
) -> Result<Ended, ArenaError> {
    let seat = |(name, kind, bot)| (name, Observed::new(bot, kind, config, true));
    let (names, mut bots): (Vec<_>, Vec<_>) = players.into_iter().map(seat).unzip();
    play(config.rules, (1, config.seed), &names, &mut bots, Some(RecordTo::Memory), &|_| {})
}

/// The recording of one match between bots of our own, whose failure is an error and no forfeit.
pub fn record_one(
    players: Vec<(Name, Box<dyn Bot>)>,
    rules: Rules,
    seed: u64,
) -> Result<Recording, ArenaError> {
    let names: Vec<_> = players.iter().map(|(name, _)| name.clone()).collect();
    let players = players.into_iter().map(|(name, bot)| (name, EntrantKind::InProcess, bot));
    let mut ended = play_one(players.collect(), &MatchConfig::new(rules, seed))?;
    if let Some(Forfeit { seat, cause }) = ended.forfeits.pop() {
        return Err(ArenaError::Bot { label: names[seat].to_string(), cause });
    }
    let bytes = ended.recording.and_then(Recorded::into_bytes).unwrap_or_default();
    Recording::from_bytes(&bytes).map_err(|error| ArenaError::Host(error.to_string()))
}

/// Turns between two reports of progress, and two writes of a recording.
const STRIDE: u64 = 4096;

/// Plays match `number` of a run to its end. `progress` is told of the placements made so far.
pub(crate) fn play(
    mut rules: Rules,
    (number, seed): (u64, u64),
    names: &[Name],
    bots: &mut [Observed],
    record: Option<RecordTo>,
    progress: &dyn Fn(u64),
) -> Result<Ended, ArenaError> {
    let unrecorded = |cause| match record {
        Some(RecordTo::Folder(folder)) => ArenaError::Record { folder: folder.into(), cause },
        _ => ArenaError::Host(format!("cannot record: {cause}")),
    };
    // No clock ends these matches, and a recording must not say that one did.
    rules.max_time = None;
    let mut playing = Match::new(rules, SeatCount::new(bots.len()).ok_or(ArenaError::Seats)?, seed);
    let recording = record.map(|to| RecordingWriter::start(to, number, names, &playing));
    let mut recording = recording.transpose().map_err(unrecorded)?;

    let mut forfeits = Vec::new();
    for (seat, bot) in bots.iter_mut().enumerate() {
        let seating = Seating::new(rules, seat, names.to_vec(), bot_seed(seed, seat));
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
                recording.step(&playing, &schedule, Instant::now());
            }
            judged = forfeits.len();
            continue;
        }
        let bot = &mut bots[seat];
        let Some(chosen) = schedule.take_turn(&view, bot).transpose() else { continue };
        turns += 1;
        if let Err(cause) = chosen.and_then(|placement| place(&mut playing, seat, placement)) {
            schedule.skip_round(seat);
            forfeits.push(Forfeit { seat, cause });
        } else if let (Some(recording), Some((took, now))) = (&mut recording, bot.last_turn) {
            recording.thought[seat] = bot.thinking_time().unwrap_or(took);
            recording.step(&playing, &schedule, now);
            if turns % STRIDE == 0 {
                recording.flush().map_err(unrecorded)?;
            }
        }
        if turns % STRIDE == 0 {
            progress(STRIDE);
        }
    }
    progress(turns % STRIDE);
    for bot in bots {
        bot.reveal_seed(seed);
        bot.finish(playing.games());
    }
    let is_cut = recording.as_ref().is_some_and(RecordingWriter::is_cut);
    let recording = recording.map(|it| it.close(seed)).transpose().map_err(unrecorded)?;
    Ok(Ended { games: playing.games().to_vec(), forfeits, recording, is_cut })
}
