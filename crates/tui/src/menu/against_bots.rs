//! "Against bots": choosing the opponents, their rules and their speed.

use std::path::PathBuf;

use stackbout_engine::{Gravity, Pace, Preset, Rules, Settings};

use super::file_picker::FileKind;
use super::library::rules_name;
use super::models::ModelFile;
use super::opponents::Opponent;
use super::replay_opponent::REPLAY;
use super::room_form::WINS;
use super::{COUNTDOWN, Menu, check, show_error};
use crate::form::{Answer, Choice, Form};
use crate::local_match::LocalMatch;

/// How fast the bots play.
#[derive(Clone, Copy, PartialEq)]
enum Speed {
    /// In free pace, with their own thinking times if they have any.
    Own,
    /// In free pace, at no more than so many pieces a second.
    AtMost(&'static str),
    TurnBased,
}

impl Speed {
    fn options() -> Vec<(String, Self)> {
        let caps = ["0.3", "0.5", "0.75", "1", "1.5", "2", "3"].map(|cap| {
            (
                format!("at most {cap} piece{} a second", if cap == "1" { "" } else { "s" }),
                Self::AtMost(cap),
            )
        });
        let (own, turns) =
            (("their own".to_owned(), Self::Own), ("turn-based".to_owned(), Self::TurnBased));
        [own].into_iter().chain(caps).chain([turns]).collect()
    }

    fn choice<B: Clone>(self, form: &mut Form<B>) -> Choice<Self> {
        let help = match self {
            Self::Own => "Nobody waits. A bot without a pace of its own places one piece a second",
            Self::AtMost(_) => "Nobody waits, and no bot is faster than this",
            Self::TurnBased => {
                "Everyone places one piece, and only then comes the next: speed wins nothing"
            }
        };
        let options = Self::options();
        let chosen = options.iter().position(|(_, speed)| *speed == self).unwrap_or(0);
        form.choice("Speed", help, options, chosen)
    }
}

fn wins_choice<B: Clone>(form: &mut Form<B>, first: u32) -> Choice<u32> {
    let options = WINS.map(|wins| (stackbout_record::count(wins, "win"), wins));
    let chosen = WINS.iter().position(|wins| *wins == first).unwrap_or(0);
    form.choice("First to", "The wins that take the series", options, chosen)
}

/// The presets of the menu's matches, the default first, each with what it is.
const PRESETS: [(Preset, &str); 4] = [
    (
        Preset::League,
        "league is today's online versus: hold, five previews, 180s, spins and combos, with everyone at their own speed.",
    ),
    (
        Preset::Versus,
        "versus is the research paper's turn-based game: your next piece comes when everyone has placed. One preview, no hold.",
    ),
    (
        Preset::Modern,
        "modern has hold, five previews, T-spins and combos, but no 180s or other spins.",
    ),
    (Preset::Nes, "nes has the NES's pieces and rotation, with one preview and no hold."),
];

const FRIENDS_MODEL: FileKind = FileKind {
    title: "A friend's imitator",
    about: "Pick the model file (.sbm) that their \"My imitator\" named.",
    extensions: &["sbm"],
    takes_folder: false,
};

/// What has been chosen for a match. The form is made anew from it after each change, so that its
/// rows and their help follow the choices.
struct Setup {
    opponents: Vec<Opponent>,
    opponent: usize,
    preset: usize,
    speed: Speed,
    /// In place of an imitator's own.
    level: Option<u8>,
    bots: u8,
    first_to: u32,
}

/// The rows of a [`Setup`]'s form.
struct Rows {
    opponent: Choice<usize>,
    preset: Option<Choice<usize>>,
    level: Option<Choice<u8>>,
    speed: Choice<Speed>,
    first_to: Choice<u32>,
}

#[derive(Clone, Copy)]
enum Button {
    Start,
    Friend,
    Replay,
}

impl Setup {
    fn new(opponents: Vec<Opponent>) -> Self {
        Self {
            opponents,
            opponent: 0,
            preset: 0,
            speed: Speed::Own,
            level: None,
            bots: 1,
            first_to: 1,
        }
    }

    fn opponent(&self) -> &Opponent {
        &self.opponents[self.opponent]
    }

    fn rules(&self) -> Rules {
        let mut rules = self.opponent().rules().unwrap_or_else(|| PRESETS[self.preset].0.rules());
        rules.level = self.level.unwrap_or(rules.level);
        rules.pace = if self.speed == Speed::TurnBased { Pace::Synchronized } else { Pace::Free };
        rules
    }

    fn add_rows(&self, form: &mut Form<Button>) -> Rows {
        form.button(
            "Start",
            "Clear two or more lines at once to send garbage. The last one in wins",
            Button::Start,
        );
        let labels = self.opponents.iter().map(|it| &it.label).zip(0..);
        let opponent = form.choice("Opponent", &self.opponent().about, labels, self.opponent);
        let (mut preset, mut level) = (None, None);
        match self.opponent().rules() {
            None => {
                let names = PRESETS.iter().map(|(preset, _)| preset).zip(0..);
                preset = Some(form.choice(
                    "Rules",
                    "The text above says what they are",
                    names,
                    self.preset,
                ));
            }
            Some(own) if own.gravity == Gravity::Nes => {
                let first = self.level.unwrap_or(own.level);
                level = Some(form.number(
                    "Level",
                    "How fast your pieces fall at first",
                    0..=first.max(29),
                    first,
                ));
            }
            Some(_) => {}
        }
        let (speed, first_to) = (self.speed.choice(form), wins_choice(form, self.first_to));
        Rows { opponent, preset, level, speed, first_to }
    }

    fn read(&mut self, form: &Form<Button>, rows: &Rows) {
        let before = (self.opponent().rules(), self.preset);
        self.opponent = form.chosen(&rows.opponent);
        self.preset = rows.preset.as_ref().map_or(self.preset, |row| form.chosen(row));
        self.level = rows.level.as_ref().map(|row| form.chosen(row));
        (self.speed, self.first_to) = (form.chosen(&rows.speed), form.chosen(&rows.first_to));
        // Other rules bring their own pace and level.
        if before != (self.opponent().rules(), self.preset) {
            let is_papers =
                self.opponent().rules().is_none() && PRESETS[self.preset].0 == Preset::Versus;
            (self.speed, self.level) =
                (if is_papers { Speed::TurnBased } else { Speed::Own }, None);
        }
    }

    fn describe_rules(&self) -> String {
        match self.opponent().rules() {
            None => PRESETS[self.preset].1.to_owned(),
            Some(own) => {
                format!("An imitator plays under the rules that it learned: {}.", rules_name(own))
            }
        }
    }

    fn local_match(&self) -> anyhow::Result<LocalMatch> {
        let mut room = Settings::from_iter([COUNTDOWN, ("first_to", &self.first_to.to_string())]);
        if let Speed::AtMost(cap) = self.speed {
            room = room.and(&Settings::from_iter([("bot_speed", cap)]));
        }
        // The server numbers those that share a name.
        LocalMatch::new(self.rules(), vec![self.opponent().bot()?; self.bots.into()], &room)
    }
}

impl Menu<'_> {
    pub(super) async fn against_bots(&mut self) -> anyhow::Result<()> {
        let (mut setup, mut earlier) = (Setup::new(self.opponents()), Form::new(""));
        let mut folder = std::env::current_dir().unwrap_or_default();
        loop {
            let mut form = Form::new("Against bots");
            // Always two rows, so that the form does not jump.
            let about = setup.describe_rules();
            form.note(if about.len() <= 64 { about + "\n" } else { about });
            let rows = setup.add_rows(&mut form);
            let bots = form.number(
                "Bots",
                "Your attacks reach them all, and theirs each other",
                1..=7,
                setup.bots,
            );
            form.button(
                "Someone in a replay...",
                "Pick a file and a player, and face a bot that plays like them",
                Button::Replay,
            );
            form.button(
                "A friend's imitator...",
                "Pick the model file that they sent you",
                Button::Friend,
            );
            form.resume(&earlier);
            let answer = self.session.answer(&mut form).await?;
            setup.read(&form, &rows);
            setup.bots = form.chosen(&bots);
            let done = match answer {
                Answer::Back => return Ok(()),
                Answer::Changed => Ok(()),
                Answer::Pressed(Button::Start) => self.play_bots(&setup).await,
                Answer::Pressed(button) => {
                    let done = self.opponent_from_file(button, &mut folder).await;
                    // There may be a new imitator in the list.
                    let (chosen, opponents) = (setup.opponent().label.clone(), self.opponents());
                    let opponent = opponents.iter().position(|it| it.label == chosen).unwrap_or(0);
                    setup = Setup { opponents, opponent, ..setup };
                    done
                }
            };
            show_error(&mut form, done)?;
            earlier = form;
        }
    }

    async fn opponent_from_file(
        &mut self,
        kind: Button,
        folder: &mut PathBuf,
    ) -> anyhow::Result<()> {
        let is_replay = matches!(kind, Button::Replay);
        let wanted = if is_replay { &REPLAY } else { &FRIENDS_MODEL };
        match self.session.pick_file(wanted, folder).await? {
            None => Ok(()),
            Some(path) if is_replay => self.replay_opponent(&path).await,
            Some(path) => self.offer_match(&ModelFile::open(&path)?, wanted.title, "").await,
        }
    }

    /// Offers matches against one model, under the text `about` it.
    pub(super) async fn offer_match(
        &mut self,
        model: &ModelFile,
        title: &str,
        about: &str,
    ) -> anyhow::Result<()> {
        let mut setup = Setup::new(Opponent::of_model(model));
        let mut earlier = Form::new("");
        loop {
            let mut form = Form::new(title);
            form.note(if about.is_empty() { setup.describe_rules() } else { about.to_owned() });
            form.aside(format!("Its file, to give to a friend: {}", model.path.display()));
            let rows = setup.add_rows(&mut form);
            form.resume(&earlier);
            let answer = self.session.answer(&mut form).await?;
            setup.read(&form, &rows);
            match answer {
                Answer::Back => return Ok(()),
                Answer::Changed => {}
                Answer::Pressed(_) => {
                    let played = self.play_bots(&setup).await;
                    show_error(&mut form, played)?;
                }
            }
            earlier = form;
        }
    }

    async fn play_bots(&mut self, setup: &Setup) -> anyhow::Result<()> {
        self.session.host(setup.local_match()?).await.and_then(check)
    }
}

#[cfg(test)]
mod tests {
    use crossterm::event::KeyCode;

    use super::*;

    #[test]
    fn the_default_is_league_at_free_pace_and_one_step_away_is_the_turn_based_versus() {
        let mut setup = Setup::new(Opponent::shipped().collect());
        assert_eq!(setup.rules(), Preset::League.rules());
        let mut press = |key| {
            let mut form = Form::new("");
            let rows = setup.add_rows(&mut form);
            for key in [KeyCode::Down, KeyCode::Down, key] {
                form.handle_key(key);
            }
            setup.read(&form, &rows);
            (setup.rules(), setup.describe_rules())
        };
        let (rules, about) = press(KeyCode::Right);
        assert!(rules == Preset::Versus.rules() && about.contains("turn-based"));
        assert_eq!(press(KeyCode::Left).0, Preset::League.rules());
    }
}
