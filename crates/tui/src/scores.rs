//! A room's wins, in a line.

use std::cmp::Reverse;

use stackbout_engine::Name;
use stackbout_protocol::{Lobby, RoomInfo};

use crate::draw::Theme;

const NAME_WIDTH: usize = 12;
const MOST_NAMES: usize = 4;

/// The wins that take a series, if that is more than one.
pub(crate) fn first_to(room: &RoomInfo) -> Option<u32> {
    room.settings.get("first_to")?.parse().ok().filter(|wins| *wins > 1)
}

/// Such as `first to 3: ada 2, bob 1`, where the room plays series.
fn series_score(room: &RoomInfo, theme: &Theme) -> Option<String> {
    let wins = room.members.iter().map(|member| (member.name.as_str(), member.wins));
    Some(format!("first to {}: {}", first_to(room)?, list(wins, theme)))
}

/// Such as `wins so far: ada 5, bob 3`, once that says more than the score of the series.
pub(crate) fn total_score(room: &RoomInfo, lobby: &Lobby, theme: &Theme) -> Option<String> {
    let wins = lobby.scores.iter().map(|score| (score.name.as_str(), score.wins));
    let in_all: u64 = wins.clone().map(|(_, wins)| u64::from(wins)).sum();
    let in_series = room.members.iter().map(|member| u64::from(member.wins)).sum();
    let shown_already = if first_to(room).is_some() { in_series } else { 0 };
    (in_all > shown_already).then(|| format!("wins so far: {}", list(wins, theme)))
}

/// The score that matters while a match is on.
pub(crate) fn running_score(
    room: &RoomInfo,
    lobby: Option<&Lobby>,
    theme: &Theme,
) -> Option<String> {
    series_score(room, theme).or_else(|| total_score(room, lobby?, theme))
}

fn list<'a>(wins: impl Iterator<Item = (&'a str, u32)>, theme: &Theme) -> String {
    let mut wins: Vec<_> = wins.collect();
    wins.sort_by_key(|(_, wins)| Reverse(*wins));
    let show = |(name, wins): &(&str, u32)| {
        format!("{} {wins}", theme.shorten(Name::lossy(name).as_str(), NAME_WIDTH))
    };
    wins.iter().take(MOST_NAMES).map(show).collect::<Vec<_>>().join(", ")
}
