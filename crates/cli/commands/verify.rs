use std::path::PathBuf;

use anyhow::anyhow;
use serde::Serialize;
use serde_json::json;
use stackbout_engine::{Game, winner};
use stackbout_record::{LoadError, Loaded, Player, Recording, Verified, load, source_name};

use crate::games;
use crate::output::{count, note, print, print_json};

/// Check every placement of games and, from the seed, all pieces and garbage; say how each ended
#[derive(clap::Args)]
#[command(after_help = "Example:\n  stackbout verify recordings")]
pub(crate) struct Args {
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

#[derive(Default, Serialize)]
struct Checked {
    file: String,
    placements: u64,
    /// Whether the match was also played again from its seed.
    from_seed: bool,
    warnings: Vec<String>,
    error: Option<String>,
    /// More than one in some imported files.
    games: Vec<Outcome>,
}

#[derive(Serialize)]
struct Outcome {
    /// By seat.
    players: Vec<Seat>,
    /// None after a draw, a game alone, or one without a result.
    winner: Option<String>,
}

#[derive(Serialize)]
struct Seat {
    name: String,
    place: Option<usize>,
    ending: Option<&'static str>,
    #[serde(skip)]
    phrase: &'static str,
    pieces: u64,
    lines: u64,
    attack: u64,
}

impl Outcome {
    fn of(recording: &Recording) -> Self {
        let seat = |(player, game): (&Player, &Game)| Seat {
            name: player.name.to_string(),
            place: game.finish.map(|finish| finish.place),
            ending: game.finish.map(|finish| finish.ending.word()),
            phrase: game.finish.map_or("was still playing", |finish| finish.ending.phrase()),
            pieces: game.tally.pieces,
            lines: game.tally.lines,
            attack: game.tally.attack,
        };
        let (names, games) = (&recording.header().players, recording.last());
        let winner = winner(games).filter(|seat| !games[*seat].is_in());
        let players = names.iter().zip(games).map(seat).collect();
        Self { players, winner: winner.map(|seat| names[seat].name.to_string()) }
    }

    /// Indented lines, each after a line break.
    fn describe(&self) -> String {
        let mut text = match &self.winner {
            Some(winner) => format!("\n  {winner} wins"),
            None if self.players.len() == 1 => String::new(),
            None if self.players.iter().any(|it| it.place.is_none()) => "\n  no result".into(),
            None => "\n  a draw".into(),
        };
        let mut ranked: Vec<_> = self.players.iter().collect();
        ranked.sort_by_key(|seat| seat.place);
        for Seat { name, place, phrase, pieces, lines, attack, .. } in ranked {
            let place = place.map_or("-".to_owned(), |place| format!("{place}."));
            let (pieces, lines) = (count(*pieces, "piece"), count(*lines, "line"));
            text += &format!("\n  {place} {name} {phrase}: {pieces}, {lines}, attack {attack}");
        }
        text
    }
}

impl Args {
    pub(crate) fn run(self) -> anyhow::Result<()> {
        let mut files = Vec::new();
        let found = games::files(&self.paths)?;
        for file in &found {
            let loaded = load(file);
            if found.len() > 1 && loaded.as_ref().is_err_and(LoadError::is_summary) {
                note(games::summary_note(file));
                continue;
            }
            let mut checked =
                Checked { file: source_name(file).into_owned(), ..Checked::default() };
            checked.error = check(loaded, &mut checked).err().map(|error| error.to_string());
            for warning in &checked.warnings {
                note(format_args!("warning: {}: {warning}", checked.file));
            }
            match &checked.error {
                Some(error) => note(format_args!("error: {error}")),
                None if self.json => {}
                None => {
                    let depth = if checked.from_seed { "; all follows from the seed" } else { "" };
                    // The exit status gives the verdict even if nobody reads this.
                    let _ = print(format_args!(
                        "ok {}: {}{depth}{}",
                        checked.file,
                        count(checked.placements, "legal placement"),
                        String::from_iter(checked.games.iter().map(Outcome::describe))
                    ));
                }
            }
            files.push(checked);
        }
        let failed = files.iter().filter(|file| file.error.is_some()).count();
        if self.json {
            print_json(&json!({"failed": failed, "files": files}))?;
        }
        anyhow::ensure!(failed == 0, "{failed} of {} failed the check", count(files.len(), "file"));
        Ok(())
    }
}

fn check(games: Result<Vec<Loaded>, LoadError>, checked: &mut Checked) -> anyhow::Result<()> {
    for loaded in games? {
        let verified =
            loaded.recording.verify().map_err(|error| anyhow!("{}: {error}", checked.file))?;
        checked.placements += loaded.recording.placements();
        checked.from_seed = verified == Verified::Everything;
        checked.games.push(Outcome::of(&loaded.recording));
        checked.warnings.extend(loaded.warnings);
    }
    Ok(())
}
