use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Context;
use serde_json::{Value, json};
use stackbout_engine::{Board, Name, Placement, Rules};
use stackbout_record::{Loaded, source_name};
use stackbout_review::{Judge, Mistake, SHOWN, worst_first};
use stackbout_tui::own_games;

use crate::config::Config;
use crate::jobs::Jobs;
use crate::output::{count, note, print, print_json};
use crate::progress::Progress;
use crate::{games, my_games};

/// How many rows under the lower of the two placements are drawn.
const ROWS_BELOW: usize = 4;

/// List a player's worst placements, each with a reason and a better move
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  stackbout review
  stackbout review recordings/fahey-1.sbr --player fahey

A cost of 1 is as bad as one hole in a tidy stack. A placement that costs less than 0.6 is no mistake.")]
pub(crate) struct Args {
    /// The games to review [default: the last that you played]
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    /// Whose placements to review; may be repeated [default: yours, or else everyone's]
    #[arg(long = "player", value_name = "NAME")]
    players: Vec<Name>,
    /// How many mistakes to list
    #[arg(long, value_name = "N", default_value_t = SHOWN)]
    count: usize,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
}

/// A mistake, and where it was made.
struct Found {
    mistake: Mistake,
    file: PathBuf,
    /// Its name within the file, and among all the games.
    game_in_file: Name,
    game: Name,
    player: Name,
    rules: Rules,
}

#[derive(Default)]
struct Report {
    worst: Vec<Found>,
    games: u64,
    placements: usize,
    mistakes: usize,
    players: BTreeSet<Name>,
    judges: BTreeSet<&'static str>,
    names: games::Names,
}

impl Args {
    pub(crate) fn run(mut self, config: &Config) -> anyhow::Result<()> {
        config.start_jobs(&self.jobs)?;
        if self.paths.is_empty() {
            self.paths.extend(games::files(&[my_games::folder(config)?])?.pop());
        }
        let (person, mut report, mut everyone) =
            (config.person(None), Report::default(), BTreeSet::new());
        games::for_each(&self.paths, |file, game| {
            everyone.extend(game.recording.header().players.iter().map(|it| it.name.clone()));
            report.add(file, &game, &self.seats(&game, &person))?;
            worst_first(&mut report.worst, self.count, |found| &found.mistake);
            Ok(())
        })?;
        games::require_players(&self.players, everyone.iter())?;
        if self.players.is_empty() && report.players.len() > 1 {
            let players = report.players.len();
            note(format_args!(
                "note: reviewing all {players} players together; --player NAME picks one"
            ));
        }
        Ok(if self.json { print_json(&report.json()) } else { print(report.text()) }?)
    }

    fn seats(&self, game: &Loaded, person: &Name) -> Vec<usize> {
        let players = &game.recording.header().players;
        let is_named = |seat: &usize| {
            self.players.iter().any(|name| name.eq_ignore_case(&players[*seat].name))
        };
        match (self.players.is_empty(), own_games::seat(&game.recording, person)) {
            (true, Some(own)) => vec![own],
            (true, None) => (0..players.len()).collect(),
            (false, _) => (0..players.len()).filter(is_named).collect(),
        }
    }
}

impl Report {
    fn add(&mut self, file: &Path, game: &Loaded, seats: &[usize]) -> anyhow::Result<()> {
        let (recording, name) = (&game.recording, self.names.distinct(game.name.clone()));
        let rules = recording.header().rules;
        let judge = Judge::for_rules(&rules).context("the judge's weights cannot be read")?;
        let placements = seats.iter().map(|seat| recording.last()[*seat].tally.pieces).sum();
        let progress = Progress::new("reviewing", placements);
        for &seat in seats {
            let decisions: Vec<_> = recording.decisions().filter(|it| it.seat == seat).collect();
            let mistakes = judge.review(&decisions, || {
                progress.add(1);
                true
            });
            let player = &recording.header().players[seat].name;
            self.placements += decisions.len();
            self.mistakes += mistakes.len();
            self.players.insert(player.clone());
            self.judges.insert(judge.name());
            self.worst.extend(mistakes.into_iter().map(|mistake| Found {
                mistake,
                file: file.to_owned(),
                game_in_file: game.name.clone(),
                game: name.clone(),
                player: player.clone(),
                rules,
            }));
        }
        self.games += u64::from(!seats.is_empty());
        Ok(())
    }

    fn json(&self) -> Value {
        json!({
            "players": self.players.iter().map(Name::as_str).collect::<Vec<_>>(),
            "judges": self.judges,
            "games": self.games,
            "placements": self.placements,
            "mistake_count": self.mistakes,
            "mistakes": self.worst.iter().map(Found::json).collect::<Vec<_>>(),
        })
    }

    fn text(&self) -> String {
        let whose = match Vec::from_iter(&self.players)[..] {
            [player] => player.to_string(),
            ref players => count(players.len(), "player"),
        };
        let mut paragraphs = vec![format!(
            "{whose}: {} in {} of {}, judged by {}",
            count(self.mistakes, "mistake"),
            count(self.placements, "placement"),
            count(self.games, "game"),
            Vec::from_iter(self.judges.iter().copied()).join(" and "),
        )];
        for (rank, found) in (1..).zip(&self.worst) {
            let by = if self.players.len() > 1 {
                format!(" by {}", found.player)
            } else {
                String::new()
            };
            let of = if self.games > 1 { format!(" in {}", found.game) } else { String::new() };
            let Mistake { number, cost, reason, played, .. } = &found.mistake;
            paragraphs.push(format!(
                "{rank}. Move {number}{by}{of}: the {} {reason} (cost {cost:.1})\n   Better: {}\n\n{}",
                played.piece(),
                found.mistake.advice(&found.rules),
                boards(&found.mistake),
            ));
        }
        if let Some(worst) = self.worst.first() {
            paragraphs.push(format!(
                "A cost of 1 is as bad as one hole. To see the first again, and play on from it:\n  {}",
                worst.replay_command()
            ));
        }
        paragraphs.join("\n\n")
    }
}

impl Found {
    fn json(&self) -> Value {
        let Mistake { number, cost, reason, game, played, better } = &self.mistake;
        json!({
            "game": self.game.as_str(),
            "move": number,
            "cost": (f64::from(*cost) * 100.0).round() / 100.0,
            "reason": reason.to_string(),
            "cells": played.cells(),
            "better": better.cells(),
            "advice": self.mistake.advice(&self.rules),
            "hold": played.hold(),
            "better_hold": better.hold(),
            "piece": played.piece().to_string(),
            "better_piece": better.piece().to_string(),
            "board": game.board.rows(),
            "player": self.player.as_str(),
            "file": source_name(&self.file),
        })
    }

    fn replay_command(&self) -> String {
        let (file, number) = (self.file.to_string_lossy(), self.mistake.number.to_string());
        let mut words = vec!["stackbout", "replay", &file];
        let stem = Name::lossy(&self.file.file_stem().unwrap_or_default().to_string_lossy());
        if stem != self.game_in_file {
            words.extend(["--game", self.game_in_file.as_str()]);
        }
        words.extend(["--player", self.player.as_str(), "--move", &number]);
        shell_words::join(words)
    }
}

/// The two placements side by side, with the part of the stack that is near them.
fn boards(Mistake { game, played, better, .. }: &Mistake) -> String {
    let board = &game.board;
    let top = board.stack_height().max(played.top()).max(better.top());
    let bottom = played.y().min(better.y()).saturating_sub(ROWS_BELOW);
    let width = 2 * board.width() + 2;
    let pair = |left: &str, right: &str| format!("   {left:width$}   {right:width$}");

    let pieces: Vec<_> = game.queue.iter().map(ToString::to_string).collect();
    let hold = game.hold.map_or(String::new(), |piece| format!(", hold {piece}"));
    let mut lines =
        vec![format!("{}   queue {}{hold}", pair("played", "better"), pieces.join(" "))];
    for y in (bottom..top).rev() {
        lines.push(pair(&row(board, *played, y), &row(board, *better, y)));
    }
    let numbers: String = (1..=board.width()).map(|x| format!("{:>2}", x % 10)).collect();
    let numbers = format!(" {numbers}");
    lines.push(pair(&numbers, &numbers).trim_end().to_owned());
    lines.join("\n")
}

fn row(board: &Board, placement: Placement, y: usize) -> String {
    let cell = |x| match (placement.cells().contains(&(x, y)), board.is_filled(x, y)) {
        (true, _) => placement.piece().to_string().repeat(2),
        (false, true) => "[]".to_owned(),
        (false, false) => " .".to_owned(),
    };
    format!("|{}|", (0..board.width()).map(cell).collect::<String>())
}
