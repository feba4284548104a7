//! The screen on which preferences are changed.

use crossterm::event::KeyCode;
use stackbout_engine::Settings;

use crate::draw::{Canvas, Footer, Hint, Panel, Tone};
use crate::form::{Answer, Choice, Field, Form};
use crate::keys::{Action, Key};
use crate::preferences::Preferences;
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
            let current = (setting.get)(preferences);
            let mut values = usual.to_vec();
            let chosen = values.iter().position(|value| *value == current).unwrap_or_else(|| {
                values.push(&current);
                usual.len()
            });
            let options = values.iter().map(|&value| match value {
                "true" => ("yes", value.to_owned()),
                "false" => ("no", value.to_owned()),
                _ => (value, value.to_owned()),
            });
            let help = setting.help.trim_end_matches(": true or false");
            choices.push((setting.key, form.choice(label, help, options, chosen)));
        }
        for &action in Action::ALL {
            let label = format!("Key: {}", action.word().replace('_', " "));
            let keys = format!("  {}", preferences.bindings.get(action).replace(',', ", "));
            form.entry(&label, &keys, "Press enter, and then the new key", Button::Rebind(action));
        }
        form.button("Reset all", "Back to the defaults, apart from your name", Button::Reset);
        Self { form, name, choices }
    }
}

impl Session {
    /// Lets the person change their name and their preferences, which take effect at once.
    pub(crate) async fn edit_preferences(&mut self) -> anyhow::Result<()> {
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
                    if let Some(key) = self.ask_key(action).await?
                        && let Err(remedy) = preferences.bindings.rebind(action, key)
                    {
                        rows.form.complain(remedy);
                    }
                }
            }
            let earlier =
                std::mem::replace(&mut rows, SettingsForm::of(&preferences, self.name.as_str()));
            rows.form.resume(&earlier.form);
            self.set_preferences(preferences);
        }
    }

    /// The action's new key, unless the person goes back.
    async fn ask_key(&mut self, action: Action) -> anyhow::Result<Option<Key>> {
        let question = format!("Press the key for {}", action.word().replace('_', " "));
        let draw = |canvas: &mut Canvas<'_>| {
            Panel::new("Settings").line(Tone::Accent, &question).draw_alone(canvas);
            Footer::new(vec![Hint::new("esc", "keep the old one")]).draw(canvas);
        };
        loop {
            match self.next_key(draw).await? {
                KeyCode::Esc => return Ok(None),
                // Only a key that config.toml can name.
                code if let Ok(key) = Key::from(code).to_string().parse() => return Ok(Some(key)),
                _ => {}
            }
        }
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
        bindings.rebind(Action::Clockwise, "z".parse().unwrap()).unwrap();
        assert_eq!(
            [Action::Clockwise, Action::Anticlockwise].map(|it| bindings.get(it)),
            ["z", "up,x"]
        );
        assert!(bindings.check().is_ok());
    }
}
