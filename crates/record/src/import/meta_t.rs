//! Meta-T episode logs: a table with a row for each placement by a participant in a study.

mod episode;
mod table;

use std::time::Duration;

use episode::Episode;
use stackbout_engine::{Board, Game, Name, Settings};
pub(crate) use table::recognises;

use super::grouping::GameGroups;
use super::{ImportError, require_short_lines, whole_number};
use crate::{Loaded, Player, Transcript};

/// The columns that together tell one game from another.
const IDENTITY: [&str; 3] = ["SID", "session", "game_number"];

pub(crate) fn read(text: &str, file: &Name) -> Result<Vec<Loaded>, ImportError> {
    require_short_lines(text)?;
    let mut games = GameGroups::new();
    table::for_each_placement(text, |row| {
        let episode = Episode::of(row)?;
        let identity = IDENTITY.map(|name| label(row.get(name).unwrap_or_default()));
        games.of_placement(identity, |identity| (identity.clone(), Vec::new()))?.1.push(episode);
        Ok(())
    })?;
    if games.len() == 0 {
        return Err(ImportError::Summary);
    }
    let alone = games.len() == 1;
    let load = |(identity, episodes): ([String; 3], _)| {
        let parts: Vec<_> =
            identity.iter().map(String::as_str).filter(|it| !it.is_empty()).collect();
        let name =
            if alone || parts.is_empty() { file.clone() } else { Name::lossy(&parts.join("-")) };
        let [participant, ..] = &identity;
        let player = if participant.is_empty() { file.clone() } else { Name::lossy(participant) };
        read_game(name, player, episodes)
    };
    games.read(load)
}

/// A data frame turns participant 7 into `7.0`, but `007` is a name.
fn label(text: &str) -> String {
    match whole_number(text) {
        Some(number) if text.contains(['.', ',', '+']) => number.to_string(),
        _ => text.to_owned(),
    }
}

fn read_game(name: Name, player: Name, mut episodes: Vec<Episode>) -> Result<Loaded, ImportError> {
    // A spreadsheet may have sorted the rows by something else.
    if episodes.iter().all(|episode| episode.number.is_some()) {
        episodes.sort_by_key(|episode| episode.number);
    }
    let first = &episodes[0];
    let settings = Settings::from_iter([
        ("preset", "classic".to_owned()),
        ("width", first.logged.width().to_string()),
        ("height", first.logged.height().to_string()),
        ("level", first.level.unwrap_or(0).to_string()),
    ]);
    let rules = settings.rules().map_err(|error| first.error(error))?;

    let mut transcript =
        Transcript::new("meta-t", rules, vec![Player { name: player, person: true }]);
    let (mut warnings, mut now) = (Vec::new(), Duration::ZERO);
    let mut warn =
        |episode: &Episode, text| warnings.push(format!("line {}: {text}", episode.line));
    let previous = std::iter::once(None).chain(episodes.iter().map(Some));
    for (previous, episode) in previous.zip(&episodes) {
        if episode.logged.size() != rules.size {
            let cause = format!("the board is not the size of that in line {}", first.line);
            return Err(episode.error(format!("{cause}; give each game its own `game_number`")));
        }
        let missing = previous.map_or(Ok(0), |previous| episode.missing_since(previous))?;
        if missing > 0 {
            warn(episode, format!("{missing} placement(s) are missing before this one"));
        }
        let Some(placement) = episode.placement else {
            warn(episode, "left out a piece that locked partly above the board".into());
            continue;
        };
        let left = previous.map_or(Board::empty(rules.size), Episode::result);
        let Some(before) = episode.before(placement, left).map_err(|it| episode.error(it))? else {
            if missing == 0 && (previous.is_some() || episode.number.is_none_or(|it| it == 0)) {
                return Err(episode.error(
                    "`board_rep` does not hold the piece of `zoid_rep`, and is not what its clear \
                     leaves; it must be the board after the piece locks",
                ));
            }
            warn(episode, "left out a clear, since the board before it is not in the log".into());
            continue;
        };
        let at =
            episode.at.zip(first.at).map_or(now, |(at, start)| at.saturating_sub(start).max(now));
        let thought = if missing == 0 { at - now } else { Duration::ZERO };
        let seen = Game::on(before, std::iter::once(episode.piece).chain(episode.next));
        transcript.place(0, &seen, placement, (at, thought)).map_err(|why| episode.error(why))?;
        transcript.require_room()?;
        now = at;

        let cleared = before.with(placement).full_rows().count_ones();
        if let Some((before, after)) = previous.and_then(|it| it.lines).zip(episode.lines)
            && missing == 0
            && after.checked_sub(before) != Some(cleared.into())
        {
            let counter = format!("`lines_cleared` goes from {before} to {after}");
            warn(episode, format!("the placement clears {cleared} line(s), but {counter}"));
        }
    }
    Ok(Loaded { name, recording: transcript.finish()?, warnings })
}

impl Episode {
    fn error(&self, cause: impl ToString) -> ImportError {
        ImportError::Line { line: self.line, cause: cause.to_string() }
    }

    fn missing_since(&self, previous: &Self) -> Result<u64, ImportError> {
        let Some((before, number)) = previous.number.zip(self.number) else { return Ok(0) };
        if number == before {
            return Err(self.error(format!(
                "episode {number} of this game is in line {} too; remove one, or give each game \
                 its own `game_number`",
                previous.line
            )));
        }
        Ok(number.saturating_sub(before).saturating_sub(1))
    }
}

#[cfg(test)]
mod tests;
