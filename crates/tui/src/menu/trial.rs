//! The blind trial of Spiel, Bertel and Kayali: two games for each randomizer, in random order.

use anyhow::anyhow;
use serde::Serialize;
use stackbout_engine::{Board, Ending, Name, Randomizer, Rules, Settings, Stream};
use stackbout_record::{Recording, cell, load};
use stackbout_registry::seed_or_random;

use super::{COUNTDOWN, Menu, check, library};
use crate::files::append_csv;
use crate::form::Form;
use crate::local_match::LocalMatch;

/// One line of the CSV file.
#[derive(Debug, PartialEq, Serialize)]
struct Rating {
    player: String,
    /// Tells one trial from another.
    trial: u64,
    game: usize,
    #[serde(rename = "chooser")]
    randomizer: &'static str,
    fun: u8,
    difficulty: u8,
    lines: u64,
    pieces: u64,
    seconds: f64,
    topped_out: bool,
    #[serde(rename = "mean_pile_height")]
    mean_stack_height: f64,
    mean_bumpiness: f64,
    mean_closed_holes: f64,
}

fn order(seed: u64) -> Vec<Randomizer> {
    let mut order = Randomizer::BY_DIFFICULTY.repeat(2);
    Stream::new(seed, 0).shuffle(&mut order);
    order
}

impl Menu<'_> {
    pub(super) async fn trial(&mut self) -> anyhow::Result<()> {
        let trial = seed_or_random(None)?;
        let order = order(trial);
        let file = self.config.trial.clone();
        let mut form = Form::new("Blind trial");
        form.note(format!(
            "You play {} games, two for each of six randomizers, without being told which is which. \
             After each you rate its fun and its difficulty. Each rating is saved at once, so you can stop at any time.",
            order.len()
        ));
        form.button("Begin", &format!("Adds to {}", file.display()), ());
        let level =
            form.number("Level", "How fast the pieces fall at first, in all the games", 0..=15, 5);
        if self.session.ask(&mut form).await?.is_none() {
            return Ok(());
        }

        let mut rows = Vec::new();
        for (game, &randomizer) in (1..).zip(&order) {
            let mut rules = Rules::default();
            (rules.randomizer, rules.level) = (randomizer, form.chosen(&level));
            let mut local = LocalMatch::new(rules, Vec::new(), &Settings::from_iter([COUNTDOWN]))?;
            local.options.blind = true;
            let before = library::files(&self.session.games);
            self.session.host(local).await.and_then(check)?;
            // There is none if the person quit during the countdown.
            let Some(recorded) =
                library::files(&self.session.games).into_iter().find(|it| !before.contains(it))
            else {
                break;
            };
            let Some(ratings) = self.rate(game, order.len()).await? else { break };
            let Some(loaded) = load(&recorded)?.pop() else { break };
            let row = Rating::new(&self.session.name, (trial, game), ratings, &loaded.recording);
            append_csv(&file, &[&row])
                .map_err(|error| anyhow!("cannot write {}: {error}", file.display()))?;
            rows.push(row);
        }
        if !rows.is_empty() {
            let mut form = Form::<()>::new("What you played");
            form.note(format!("{}\n\nSaved in {}", reveal(&rows), file.display()));
            self.session.ask(&mut form).await?;
        }
        Ok(())
    }

    /// Fun and difficulty, unless the person stops.
    async fn rate(&mut self, game: usize, games: usize) -> anyhow::Result<Option<[u8; 2]>> {
        let mut ratings = [0; 2];
        let questions = [
            ("How much fun was that game?", "none", "a lot"),
            ("How difficult was it?", "very easy", "very hard"),
        ];
        for (rating, (question, least, most)) in ratings.iter_mut().zip(questions) {
            let mut form = Form::new(format!("Game {game} of {games}"));
            form.note(question);
            for (value, detail) in (1..).zip([least, "", "middling", "", most]) {
                let help = "Type a number. Going back ends the trial";
                form.entry(&value.to_string(), detail, help, value);
            }
            let Some(value) = self.session.ask(&mut form).await? else { return Ok(None) };
            *rating = value;
        }
        Ok(Some(ratings))
    }
}

impl Rating {
    fn new(
        player: &Name,
        (trial, game): (u64, usize),
        [fun, difficulty]: [u8; 2],
        recording: &Recording,
    ) -> Self {
        let boards: Vec<_> = recording.decisions().map(|it| it.game.board).collect();
        let last = &recording.last()[0];
        let time = recording.entries().last().map(|entry| entry.at).unwrap_or_default();
        let mean = |measure: fn(&Board) -> usize| {
            (100 * boards.iter().map(measure).sum::<usize>() / boards.len().max(1)) as f64 / 100.0
        };
        Self {
            player: cell(player.as_str()),
            trial: trial % 1_000_000_000,
            game,
            randomizer: recording.header().rules.randomizer.word(),
            fun,
            difficulty,
            lines: last.tally.lines,
            pieces: last.tally.pieces,
            seconds: time.as_millis() as f64 / 1000.0,
            topped_out: last.finish.is_some_and(|finish| finish.ending == Ending::ToppedOut),
            mean_stack_height: mean(Board::stack_height),
            mean_bumpiness: mean(Board::bumpiness),
            mean_closed_holes: mean(Board::closed_holes),
        }
    }
}

/// The means for each randomizer that was played.
fn reveal(rows: &[Rating]) -> String {
    let line = |randomizer: Randomizer| {
        let games: Vec<_> = rows.iter().filter(|row| row.randomizer == randomizer.word()).collect();
        let mean = |value: fn(&Rating) -> u64| {
            games.iter().map(|row| value(row)).sum::<u64>() as f64 / games.len() as f64
        };
        let (lines, fun, difficulty) =
            (mean(|it| it.lines), mean(|it| it.fun.into()), mean(|it| it.difficulty.into()));
        (!games.is_empty()).then(|| {
            format!("\n{randomizer:<14}{:>6}{lines:>8.1}{fun:>8.1}{difficulty:>12.1}", games.len())
        })
    };
    let lines: String = Randomizer::BY_DIFFICULTY.into_iter().filter_map(line).collect();
    format!(
        "{:<14}{:>6}{:>8}{:>8}{:>12}{lines}",
        "randomizer", "games", "lines", "fun", "difficulty"
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_randomizer_comes_twice_in_an_order_that_varies() {
        for randomizer in Randomizer::BY_DIFFICULTY {
            assert_eq!(order(1).iter().filter(|it| **it == randomizer).count(), 2);
        }
        assert_ne!(order(1), order(2));
    }
}
