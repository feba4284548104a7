//! `--game`: one game of a tournament, played again by itself.

use serde_json::json;
use stackbout_arena::{GameResult, PlayedAgain, Score, Tournament, Update};
use stackbout_registry::NamedBot;

use super::running::attendance;
use crate::output::{note, print, print_json, table};

pub(super) fn play(
    tournament: &Tournament,
    game: u64,
    bots: &[NamedBot],
    json: bool,
) -> anyhow::Result<()> {
    let tell = |update: Update| attendance(&update, bots).into_iter().for_each(note);
    let PlayedAgain { played, stored, recording } = tournament.play_again(game, &tell)?;
    let names: Vec<_> = played.result.seats.iter().map(|it| &bots[it.entrant].label).collect();
    for (name, output) in names.iter().zip(&played.error_output).filter(|it| !it.1.is_empty()) {
        note(format_args!("the error output of {name}:\n{}", textwrap::indent(output, "  ")));
    }
    let is_same = stored.as_ref().map(|stored| stored.agrees_with(&played.result));
    if json {
        return Ok(print_json(&json!({
            "game": game,
            "players": names,
            "seats": played.result.seats,
            "stored": stored.map(|it| it.seats),
            "same": is_same,
            "recording": recording.to_string_lossy(),
        }))?);
    }
    print(format_args!("game {game}, played again\n\n{}\n", describe(&played.result, bots)))?;
    match stored {
        None => print("The tournament has not played it yet.")?,
        Some(_) if is_same == Some(true) => print("It ended as in the tournament.")?,
        Some(stored) => print(format_args!(
            "It ended otherwise in the tournament, whose result stands:\n\n{}\n",
            describe(&stored, bots)
        ))?,
    }
    Ok(print(format_args!("Its recording is {}", recording.display()))?)
}

fn describe(result: &GameResult, bots: &[NamedBot]) -> String {
    let row = |seat: &Score| {
        let counts = [seat.place.into(), seat.pieces, seat.lines, seat.attack];
        let counts = counts.map(|count| count.to_string());
        [bots[seat.entrant].label.clone()].into_iter().chain(counts).collect()
    };
    let header = ["name", "place", "pieces", "lines", "attack"];
    let mut text = table(&header, 1, result.seats.iter().map(row));
    for seat in &result.seats {
        if let Some(cause) = &seat.forfeit {
            text += &format!("\n{} forfeits: {cause}", bots[seat.entrant].label);
        }
    }
    text
}
