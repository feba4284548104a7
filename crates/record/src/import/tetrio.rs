//! TETR.IO replays: `.ttrm` for versus and `.ttr` for solo games.
//!
//! A replay has a seed and key presses, but no boards. So each round is played again, frame by
//! frame, and kept only if that gives the totals which the file states. Kicks, spins and attack are
//! the engine's; what is here is TETR.IO's own timing, random numbers and exchange of garbage.

mod auto_shift;
mod file;
mod garbage;
mod options;
mod piece;
mod random;
mod round;
mod simulation;
mod totals;

use file::Side;
use options::Options;
use round::Played;
use stackbout_engine::Name;

use super::{ImportError, opening};
use crate::{Loaded, Recording, RecordingError};

/// A long match between fast players takes a few megabytes.
const MAX_MEGABYTES: usize = 32;
/// By all players together.
const MAX_ROUNDS: usize = 2000;
/// A day of play, by all players in all rounds.
const MAX_FRAMES: u64 = 24 * 60 * 60 * 60;

pub(crate) fn recognises(text: &str) -> bool {
    let has = |key| text.contains(key);
    text.trim_start().starts_with('{')
        && !opening(text).contains("\"cells\"")
        && (has("\"replay\"") || has("\"endcontext\""))
        && (has("\"events\"") || has("\"gamemode\""))
}

pub(crate) fn read(text: &str, file: &Name) -> Result<Vec<Loaded>, ImportError> {
    if text.len() > MAX_MEGABYTES << 20 {
        let cause = format!("it is over {MAX_MEGABYTES} MB, the limit for a TETR.IO replay");
        return Err(ImportError::File(cause));
    }
    let rounds = file::rounds(text).map_err(ImportError::File)?;
    if rounds.iter().flatten().count() > MAX_ROUNDS {
        return Err(ImportError::File("it has over 1,000 rounds, the limit for a replay".into()));
    }
    if rounds.iter().flatten().map(|side| u64::from(side.frames())).sum::<u64>() > MAX_FRAMES {
        return Err(ImportError::File(
            "its rounds last over 24 hours, the limit for a replay".into(),
        ));
    }

    let (mut games, mut left_out, mut room) = (Vec::new(), Vec::new(), Recording::MAX_ENTRIES);
    for (number, sides) in (1..).zip(&rounds) {
        let mut kept = Vec::new();
        for side in sides {
            let player = side.name().unwrap_or(file.clone());
            match play(side, player.clone(), sides) {
                Ok(played) => kept.push(played),
                Err(cause) => left_out.push(format!("round {number} of {player}: {cause}")),
            }
        }
        if !kept.is_empty() {
            let recording = round::record(&kept)?;
            room = room.checked_sub(recording.entries().len()).ok_or(RecordingError::TooLong)?;
            let name = if rounds.len() == 1 { file.clone() } else { file.numbered(number) };
            games.push(Loaded { name, recording, warnings: Vec::new() });
        }
    }
    let Some(first) = games.first_mut() else {
        let cause = left_out.into_iter().next();
        return Err(ImportError::File(cause.unwrap_or("it has no rounds".into())));
    };
    first.warnings.extend(left_out.iter().map(|cause| format!("left out {cause}")));
    Ok(games)
}

fn play(side: &Side, player: Name, round: &[Side]) -> Result<Played, String> {
    if round.len() > 2 {
        return Err(format!(
            "it has {} players, and only duels and solo games are read",
            round.len()
        ));
    }
    let options = Options::of(side.options().ok_or("it states no `options`")?)?;
    let stated = side.stats().ok_or("it states no totals to check against")?;
    let outcome = simulation::run(&options, side.events(), stated.pieces)?;
    outcome.totals.check(stated, &options)?;
    if let Some(columns) = side.last_board()
        && !outcome.board.columns().iter().copied().eq(columns)
    {
        return Err(format!("its keys give another last board than it states; {}", totals::REMEDY));
    }
    Ok(Played { player, rules: options.rules, finish: side.finish(round.len()), outcome })
}

#[cfg(test)]
mod tests;
