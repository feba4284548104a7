//! `report.html`: one file that needs no network. Its script puts all names in as text.

use serde_json::{Value, json};
use stackbout_engine::Event;
use stackbout_record::{Change, Recording};

use crate::Results;

/// A replay shows no more than this many steps, which keeps the page small.
const STEPS: usize = 3000;

/// Why an entrant forfeited a game.
#[derive(PartialEq, Eq, PartialOrd, Ord, serde::Serialize)]
pub struct Forfeited {
    /// From 1, as its recording is named.
    pub game: u64,
    pub name: String,
    pub cause: String,
}

/// The page for these results, in which `games` can be replayed.
pub fn page(
    about: &str,
    results: &Results,
    games: &[(String, Recording)],
    forfeits: &[Forfeited],
) -> String {
    let games: Vec<_> = games.iter().map(|(name, recording)| film(name, recording)).collect();
    // Without `<` no name can end the script element that holds the data.
    let data = json!({"about": about, "results": results, "games": games, "forfeits": forfeits})
        .to_string()
        .replace('<', "\\u003c");
    include_str!("report.html").replacen("DATA", &data, 1)
}

/// The game as the rows that change at each step, so that the page needs to know no rule.
fn film(name: &str, recording: &Recording) -> Value {
    let (header, mut replay) = (recording.header(), recording.replay());
    let (mut shown, mut steps): (Vec<_>, _) =
        (replay.pictures().iter().map(|picture| picture.rows()).collect(), Vec::new());
    let is_placement = |change: &Change| matches!(change, Change::Event(Event::Placed(_)));
    while let Some(entry) = replay.step().filter(|_| steps.len() < STEPS) {
        if replay
            .peek()
            .is_some_and(|next| is_placement(&entry.change) || !is_placement(&next.change))
        {
            continue;
        }
        let mut changes = Vec::new();
        for (seat, (picture, shown)) in replay.pictures().iter().zip(&mut shown).enumerate() {
            let rows = picture.rows();
            changes.extend(
                rows.iter()
                    .zip(&*shown)
                    .enumerate()
                    .filter(|(_, (new, old))| new != old)
                    .map(|(y, (new, _))| json!([seat, y, new])),
            );
            *shown = rows;
        }
        steps.push(changes);
    }
    let seat = |(player, game): (&stackbout_record::Player, &stackbout_engine::Game)| json!({"name": player.name.as_str(), "place": game.finish.map(|it| it.place), "ending": game.finish.map(|it| it.ending.phrase())});
    let seats: Vec<_> = header.players.iter().zip(recording.last()).map(seat).collect();
    json!({"name": name, "width": header.rules.size.width(), "height": header.rules.size.height(), "seats": seats, "steps": steps})
}
