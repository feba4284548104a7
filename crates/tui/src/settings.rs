//! The screen on which preferences are changed.

mod handling;
mod key_binding;

use stackbout_engine::Settings;

use crate::form::{Answer, Choice, Field, Form};
use crate::keys::Action;
use crate::preferences::Preferences;
use crate::session::Session;

const SWITCH: &[&str] = &["false", "true"];

/// Each setting that is offered as a choice: its key, its label, and the usual values.
const CHOICES: &[(&str, &str, &[&str])] = &[
    ("key_releases", "Key releases", &["auto", "on", "off"]),
    ("ghost", "Ghost piece", SWITCH),
    ("bell", "Bell", SWITCH),
    ("pile_stats", "Stack stats", SWITCH),
    ("colours", "Colours", &["auto", "truecolor", "256", "none"]),
    ("colour_blind", "Colour-blind", SWITCH),
    ("ascii", "ASCII only", SWITCH),
];

#[derive(Clone, Copy)]
enum Button {
    Handling,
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
        let help = "How fast held keys move the piece, with a board to try it on";
        let times = format!("  {}", handling::summary(preferences));
        form.entry("Handling", &times, help, Button::Handling);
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
            let label = format!("Key: {}", action.label());
            let keys = format!("  {}", key_binding::listed(&preferences.bindings, action));
            form.entry(&label, &keys, "Change its key, or give it several", Button::Rebind(action));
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
            match self.answer(&mut rows.form).await? {
                Answer::Back => return Ok(()),
                Answer::Changed => {
                    let chosen =
                        rows.choices.iter().map(|(key, choice)| (key, rows.form.chosen(choice)));
                    let changed = Settings::from_iter(chosen)
                        .apply(self.preferences.clone(), Preferences::SETTINGS);
                    self.set_preferences(changed?);
                    match rows.form.text(rows.name).parse() {
                        Ok(typed) => self.name = typed,
                        Err(error) => rows.form.complain(error),
                    }
                    continue;
                }
                Answer::Pressed(Button::Reset) => self.set_preferences(Preferences::default()),
                Answer::Pressed(Button::Handling) => self.edit_handling().await?,
                Answer::Pressed(Button::Rebind(action)) => {
                    if let Some(news) = self.edit_keys(action).await? {
                        rows.form.tell(news);
                    }
                }
            }
            let fresh = SettingsForm::of(&self.preferences, self.name.as_str());
            let earlier = std::mem::replace(&mut rows, fresh);
            rows.form.resume(&earlier.form);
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
