//! What is stored of a hosted bot, and the limits on one that a player uploads.

use std::path::Path;
use std::time::{Duration, Instant};

use stackbout_bots::{Budget, Seating};
use stackbout_engine::{Match, Rules, SeatCount, parse};
use stackbout_program::Stderr;
use stackbout_record::read_within;
use stackbout_registry::NamedBot;

use crate::error::{Result, file_error, refuse};
use crate::{LadderError, LadderSettings};

/// Nothing can interrupt a search, so an upload's is bounded before it runs: by the lines that it
/// extends, or its playouts, for each millisecond of the `think_time`.
const LINES_A_MS: u128 = 100;
const PLAYOUTS_A_MS: u128 = 25;
const TRIAL_PLACEMENTS: usize = 15;

#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Entry {
    /// A `BOT`. With `data`, only its prefixes.
    pub(crate) typed: String,
    /// A model or weights file.
    pub(crate) data: Option<Vec<u8>>,
}

impl Entry {
    pub(crate) fn of_data(bytes: Vec<u8>) -> Self {
        Self { typed: String::new(), data: Some(bytes) }
    }

    /// A `BOT` as the organiser typed it, made independent of the working folder. A file is copied,
    /// so that editing it changes no version.
    pub(crate) fn of_typed(typed: &str) -> Result<Self> {
        let bot = NamedBot::find(typed, Stderr::Hide).map_err(refused)?;
        if bot.program().is_some() {
            return Ok(Self { typed: with_absolute_paths(typed)?, data: None });
        }
        let mut starts = [0].into_iter().chain(typed.match_indices(':').map(|(at, _)| at + 1));
        let file = starts.find(|start| Path::new(&typed[*start..]).is_file());
        // A built-in bot's name means that bot, even where a file has it too.
        let Some(start) = file.filter(|_| bot.identity.contains("file ")) else {
            return Ok(Self { typed: typed.to_owned(), data: None });
        };
        let path = Path::new(&typed[start..]);
        let data = read_within(path, 64).map_err(file_error(path))?;
        let entry = Self { typed: typed[..start].to_owned(), data: Some(data) };
        entry.bot().map(|_| entry)
    }

    /// A player's file, which can only be data.
    pub(crate) fn of_upload(bytes: &[u8], rules: Rules, limits: &LadderSettings) -> Result<Self> {
        if bytes.len() > limits.upload_size {
            refuse!("the file is over this server's limit of {} kB", limits.upload_size / 1024);
        }
        let entry = Self::of_data(bytes.to_vec());
        let bot = entry.bot()?;
        check_search(&bot, limits.think_time)?;
        let (took, allowed) = (typical_time(&bot, rules, limits.think_time)?, limits.think_time);
        if took > allowed {
            refuse!(
                "it thinks for {took:.0?} about a placement, and this server allows {allowed:?}; \
                 make it faster, or let it play from your own machine"
            );
        }
        Ok(entry)
    }

    /// A program is not yet confined.
    pub(crate) fn bot(&self) -> Result<NamedBot> {
        match &self.data {
            Some(data) => NamedBot::from_data(&self.typed, data).map_err(refused),
            None => NamedBot::find(&self.typed, Stderr::Hide).map_err(refused),
        }
    }
}

fn refused(cause: impl ToString) -> LadderError {
    LadderError::Refused(stackbout_record::excerpt(&cause.to_string()))
}

fn with_absolute_paths(typed: &str) -> Result<String> {
    let (kind, command) = typed.split_once(':').unwrap_or_default();
    let command = match command.split_once(':') {
        Some((time, rest)) if kind == "tbp" && parse::seconds(time).is_ok() => rest,
        _ => command,
    };
    let mut words = shell_words::split(command).map_err(refused)?;
    for (index, word) in words.iter_mut().enumerate() {
        let is_on_path = index == 0 && !word.contains(std::path::is_separator);
        if !is_on_path && Path::new(word).exists() {
            *word = std::path::absolute(&*word).map_err(refused)?.display().to_string();
        }
    }
    Ok(format!("{}{}", &typed[..typed.len() - command.len()], shell_words::join(words)))
}

fn check_search(bot: &NamedBot, think_time: Duration) -> Result<()> {
    let Some(spec) = bot.specs().map(|specs| specs.plain) else { return Ok(()) };
    let ms = think_time.as_millis();
    let (most_lines, most_playouts) = (LINES_A_MS * ms, PLAYOUTS_A_MS * ms);
    if ((spec.search.pieces - 1) * spec.search.breadth) as u128 > most_lines {
        refuse!("on this server `breadth` times (`look` - 1) is at most {most_lines}; lower one");
    }
    match spec.plan {
        Some(Budget::Time(time)) if time <= think_time => Ok(()),
        Some(Budget::Playouts(playouts)) if playouts as u128 <= most_playouts => Ok(()),
        Some(_) => refuse!("on this server `plan` is at most {ms}ms, or {most_playouts} playouts"),
        None => Ok(()),
    }
}

/// The least time over some placements on a stack, since a busy machine only ever adds to it.
fn typical_time(bot: &NamedBot, rules: Rules, allowed: Duration) -> Result<Duration> {
    let mut player = bot.factory().build();
    let cannot_play = |cause| refused(format!("it cannot play by the rules `{rules}`: {cause}"));
    player.start(&Seating::solo(rules, 1)).map_err(cannot_play)?;
    let (mut playing, began) = (Match::new(rules, SeatCount::SOLO, 1), Instant::now());
    let mut least = None::<Duration>;
    for _ in 0..TRIAL_PLACEMENTS {
        let Some(view) = playing.view(0) else { break };
        let asked = Instant::now();
        // A planner leaves half of the time that it is told of.
        let placement = player.choose(&view.with_time_left(Some(allowed * 3 / 2)));
        least = least.into_iter().chain([asked.elapsed()]).min();
        playing.place(0, placement.map_err(cannot_play)?).map_err(refused)?;
        if began.elapsed() > 30 * allowed {
            break;
        }
    }
    Ok(least.unwrap_or_default())
}
