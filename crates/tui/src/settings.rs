//! The screen on which preferences are changed.

use std::time::Instant;

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use stackbout_engine::Settings;

use crate::draw::{Canvas, Footer, Hint, Panel, Theme, Tone};
use crate::error::TerminalError;
use crate::form::{Answer, Choice, Field, Form};
use crate::keys::{Action, Key};
use crate::preferences::Preferences;
use crate::screen::{Screen, show, typed};
use crate::session::Session;

const SWITCH: &[&str] = &["false", "true"];

/// Each setting that is offered as a choice: its key, its label, and the usual values.
const CHOICES: &[(&str, &str, &[&str])] = &[
    (
        "das",
        "Shift delay (DAS)",
        &["50", "67", "83", "100", "117", "133", "150", "167", "200", "267"],
    ),
    ("arr", "Shift rate (ARR)", &["0", "8", "17", "33", "50", "67", "100"]),
    ("soft_drop", "Soft drop rate", &["0", "8", "17", "33", "50", "100"]),
    ("key_releases", "Key releases", &["auto", "on", "off"]),
    ("ghost", "Ghost", SWITCH),
    ("pile_stats", "Stack stats", SWITCH),
    ("colours", "Colours", &["auto", "truecolor", "256", "none"]),
    ("colour_blind", "Colour-blind", SWITCH),
    ("ascii", "ASCII only", SWITCH),
];

#[derive(Clone, Copy)]
enum Button {
    Rebind(Action),
    Reset,
}

struct SettingsForm {
    form: Form<Button>,
    name: Field,
    choices: Vec<(&'static str, Choice<String>)>,
}

impl SettingsForm {
    fn of(preferences: &Preferences, name: &str) -> Self {
        let find = |key: &str| Preferences::SETTINGS.iter().find(|setting| setting.is(key));
        let mut form = Form::new("Settings");
        let name = form.field("Name", "What others see, and what your games are filed under", name);
        let mut choices = Vec::new();
        for (setting, label, usual) in
            CHOICES.iter().filter_map(|(key, label, usual)| Some((find(key)?, label, usual)))
        {
            let (current, mut values) = ((setting.get)(preferences), usual.to_vec());
            values.extend((!usual.contains(&current.as_str())).then_some(current.as_str()));
            let chosen = values.iter().position(|value| *value == current).unwrap_or(0);
            let options = values.iter().map(|value| {
                (
                    value
                        .replace("false", "no")
                        .replace("true", if *usual == SWITCH { "yes" } else { "true" }),
                    value.to_string(),
                )
            });
            choices.push((
                setting.key,
                form.choice(
                    label,
                    setting.help.trim_end_matches(": true or false"),
                    options,
                    chosen,
                ),
            ));
        }
        for &action in Action::ALL {
            let (label, keys) = (
                format!("Key: {}", action.word().replace('_', " ")),
                preferences.bindings.get(action),
            );
            form.entry(
                &label,
                &format!("  {}", keys.replace(',', ", ")),
                "Press enter, and then the new key",
                Button::Rebind(action),
            );
        }
        form.button("Reset all", "Back to the defaults, apart from your name", Button::Reset);
        Self { form, name, choices }
    }
}

impl Session {
    /// Lets the person change their name and their preferences, which take effect at once.
    pub(crate) async fn edit_preferences(&mut self) -> Result<(), TerminalError> {
        let mut rows = SettingsForm::of(&self.preferences, self.name.as_str());
        loop {
            let mut preferences = self.preferences.clone();
            match self.answer(&mut rows.form).await? {
                Answer::Back => return Ok(()),
                Answer::Changed => {
                    let chosen =
                        rows.choices.iter().map(|(key, choice)| (key, rows.form.chosen(choice)));
                    let changed = Settings::from_iter(chosen)
                        .apply(preferences.clone(), Preferences::SETTINGS);
                    self.set_preferences(changed.unwrap_or(preferences));
                    match rows.form.text(rows.name).parse() {
                        Ok(typed) => self.name = typed,
                        Err(error) => rows.form.complain(error),
                    }
                    continue;
                }
                Answer::Pressed(Button::Reset) => preferences = Preferences::default(),
                Answer::Pressed(Button::Rebind(action)) => {
                    let mut prompt = KeyPrompt { action, theme: self.theme, key: None };
                    show(&mut self.terminal, &mut prompt).await?;
                    if let Some(Some(key)) = prompt.key {
                        preferences.bindings.rebind(action, key);
                    }
                }
            }
            let earlier =
                std::mem::replace(&mut rows, SettingsForm::of(&preferences, self.name.as_str()));
            rows.form.resume(&earlier.form);
            self.set_preferences(preferences);
        }
    }
}

struct KeyPrompt {
    action: Action,
    theme: Theme,
    /// Once answered: the key, unless the person went back.
    key: Option<Option<Key>>,
}

impl Screen for KeyPrompt {
    fn handle_event(&mut self, event: &Event, _: Instant) {
        self.key = match typed(event) {
            Some(KeyCode::Esc) => Some(None),
            // Only a key that config.toml can name.
            Some(code) => Key::from(code).to_string().parse().ok().map(Some),
            None => None,
        };
    }

    fn draw(&self, buffer: &mut Buffer) {
        let mut canvas = Canvas::new(buffer, &self.theme);
        let question = format!("Press the key for {}", self.action.word().replace('_', " "));
        Panel::new("Settings").line(Tone::Accent, question).draw_alone(&mut canvas);
        Footer::new(vec![Hint::new("esc", "keep the old one")]).draw(&mut canvas);
    }

    fn is_over(&self) -> bool {
        self.key.is_some()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn every_value_that_is_offered_can_be_set() {
        for (key, _, values) in CHOICES {
            for value in *values {
                crate::testing::preferences(&[(key, value)]);
            }
        }
        assert_eq!(SettingsForm::of(&Preferences::default(), "").choices.len(), CHOICES.len());
    }

    #[test]
    fn taking_another_actions_only_key_swaps_them() {
        let mut bindings = Preferences::default().bindings;
        bindings.rebind(Action::Clockwise, "z".parse().unwrap());
        assert_eq!(
            [Action::Clockwise, Action::Anticlockwise].map(|it| bindings.get(it)),
            ["z", "up,x"]
        );
        assert!(bindings.check().is_ok());
    }
}
