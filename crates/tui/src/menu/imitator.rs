//! "My imitator": one for each set of rules that the person has played.

use std::cmp::Reverse;

use stackbout_engine::Rules;
use stackbout_imitate::{Corpus, ENOUGH};
use stackbout_record::{Loaded, count};

use super::library::{note_unreadable, rules_name, same_game};
use super::models::ModelFile;
use super::training::{comparison, store};
use super::{Menu, show_error};
use crate::form::{Answer, Form};
use crate::own_games::TOO_FEW;

/// What the person has played under one set of rules.
struct TrainingData {
    rules: Rules,
    placements: u64,
    games: u64,
}

#[derive(Clone, Copy)]
enum Button {
    Learn,
    Play,
}

fn add(all: &mut Vec<TrainingData>, game: Loaded, seat: usize) {
    let rules = same_game(game.recording.header().rules);
    let placements = game.recording.last()[seat].tally.pieces;
    match all.iter_mut().find(|played| played.rules == rules) {
        _ if placements == 0 => {}
        Some(played) => {
            (played.placements, played.games) = (played.placements + placements, played.games + 1)
        }
        None => all.push(TrainingData { rules, placements, games: 1 }),
    }
}

impl TrainingData {
    /// The placements that were made since the model learned.
    fn new_since(&self, model: &ModelFile) -> u64 {
        self.placements.saturating_sub(model.bot.imitator().map_or(0, |it| it.decisions()))
    }

    fn describe(&self, model: Option<&ModelFile>) -> String {
        let advice = match (model.map(|model| self.new_since(model)), self.placements) {
            (Some(0), _) => "Your imitator has nothing new to learn.".to_owned(),
            (Some(new), _) => format!("{new} of them are new to your imitator."),
            (None, 0..TOO_FEW) => format!(
                "That is too few: it needs {TOO_FEW}, and begins to play like you at {ENOUGH}, some five minutes of play."
            ),
            (None, TOO_FEW..ENOUGH) => {
                format!("That is enough for a first try; it begins to play like you at {ENOUGH}.")
            }
            (None, _) => "That is enough, and more makes it closer still.".to_owned(),
        };
        let (placements, games) = (count(self.placements, "placement"), count(self.games, "game"));
        format!("There are {placements} from {games} to learn from.\n{advice}")
    }

    /// The buttons that apply, the most useful first.
    fn offer(&self, model: Option<&ModelFile>, form: &mut Form<Button>) {
        let can_learn = self.placements >= TOO_FEW;
        let has_more = model.is_some_and(|model| self.new_since(model) > 0);
        let help = "Learns from all your games under these rules, then shows how closely it plays like you";
        if can_learn && model.is_none() {
            form.button("Train and play", help, Button::Learn);
        } else if can_learn && has_more {
            form.button("Learn again and play", help, Button::Learn);
        }
        if model.is_some() {
            form.button("Play against it", "As it last learned", Button::Play);
        }
        if can_learn && model.is_some() && !has_more {
            form.button("Learn again", help, Button::Learn);
        }
    }
}

impl Menu<'_> {
    pub(super) async fn imitator(&mut self) -> anyhow::Result<()> {
        let (mut wanted, mut earlier) = (None, Form::new(""));
        loop {
            let (mut all, unreadable) = self.own_games(Vec::new(), add).await?;
            all.sort_by_key(|played| Reverse(played.placements));
            let models = self.my_imitators();
            // An imitator outlasts the games that it learned from.
            for rules in models.iter().filter_map(|model| model.bot.rules()).map(same_game) {
                if all.iter().all(|played| played.rules != rules) {
                    all.push(TrainingData { rules, placements: 0, games: 0 });
                }
            }
            let (button, rules, model) = loop {
                let mut form = Form::new("My imitator");
                form.note("A bot with your style, strength, mistakes and pace. You have one for each set of rules.\n");
                let chosen = all.iter().position(|it| Some(it.rules) == wanted).unwrap_or(0);
                let Some(played) = all.get(chosen) else {
                    form.note(format!(
                        "Play first: it needs {TOO_FEW} placements, a minute or two of play."
                    ));
                    note_unreadable(&mut form, unreadable);
                    return self.session.ask(&mut form).await.map(drop);
                };
                let model = models.iter().find(|model| model.has_learned(&played.rules));
                form.note(played.describe(model));
                note_unreadable(&mut form, unreadable);
                let options = all.iter().map(|it| (rules_name(it.rules), it.rules));
                let choice = form.choice(
                    "Rules",
                    "Those that you have played, most played first",
                    options,
                    chosen,
                );
                played.offer(model, &mut form);
                match wanted {
                    Some(_) => form.resume(&earlier),
                    None => form.focus_first_button(),
                }
                let answer = self.session.answer(&mut form).await?;
                (wanted, earlier) = (Some(form.chosen(&choice)), form);
                match answer {
                    Answer::Back => return Ok(()),
                    Answer::Pressed(button) => break (button, played.rules, model),
                    Answer::Changed => {}
                }
            };
            let done = match (button, model) {
                (Button::Play, Some(model)) => self.offer_match(model, "My imitator", "").await,
                _ => self.learn_mine(rules).await,
            };
            show_error(&mut earlier, done)?;
        }
    }

    async fn learn_mine(&mut self, rules: Rules) -> anyhow::Result<()> {
        let add = |(rules, corpus): &mut (Rules, Corpus), game: Loaded, own_seat: usize| {
            if same_game(game.recording.header().rules) == *rules {
                corpus.add_seats(&game.recording, |seat| seat == own_seat);
            }
        };
        let ((_, corpus), _) = self.own_games((rules, Corpus::new(Vec::new())), add).await?;
        let Some(imitation) = self.train(corpus).await? else { return Ok(()) };
        let file = self.next_imitator_file();
        store(&imitation.model.to_bytes(), &file)?;
        let model = ModelFile::open_own(&file)?;
        self.offer_match(&model, "Your imitator is ready", &comparison(&imitation, "you")).await
    }
}
