//! The screens on which one action's keys are changed.

use crossterm::event::KeyCode;

use crate::draw::{Canvas, Footer, Hint, Panel, Tone};
use crate::form::Form;
use crate::keys::{Action, Bindings, Key};
use crate::screen::Asked;
use crate::session::Session;

#[derive(Clone, Copy)]
enum Change {
    Replace,
    Add,
    Remove(Key),
}

pub(super) fn listed(bindings: &Bindings, action: Action) -> String {
    match bindings.keys(action) {
        [] => "no key".to_owned(),
        _ => bindings.get(action).replace(',', ", "),
    }
}

/// What the action has now, and what `other` is left with after giving up the key.
fn report(bindings: &Bindings, action: Action, key: Key, other: Option<Action>) -> String {
    let mut news = format!("Now {} has {}.", action.label(), listed(bindings, action));
    if let Some(other) = other {
        let left = listed(bindings, other);
        news += &format!(" You took {key} from {}, which now has {left}.", other.label());
    }
    news
}

impl Session {
    /// Makes one change and says what came of it, unless the person goes back.
    pub(super) async fn edit_keys(&mut self, action: Action) -> anyhow::Result<Option<String>> {
        let mut bindings = self.preferences.bindings.clone();
        let mut form = Form::new(format!("Keys for {}", action.label()));
        form.note(format!("It has {}.", listed(&bindings, action)));
        form.button(
            "Use another key",
            "The key that you press next replaces these",
            Change::Replace,
        );
        form.button("Add a key", "The key that you press next works as well", Change::Add);
        if bindings.keys(action).len() > 1 || action.is_optional() {
            for &key in bindings.keys(action) {
                form.button(
                    &format!("Remove {key}"),
                    "The key then does nothing",
                    Change::Remove(key),
                );
            }
        }
        while let Some(change) = self.ask(&mut form).await? {
            let key = match change {
                Change::Remove(key) => Some(key),
                Change::Replace | Change::Add => self.ask_key(action).await?,
            };
            let Some(key) = key else { continue };
            let changed = match change {
                Change::Replace => bindings.rebind(action, key),
                Change::Add => bindings.add(action, key),
                Change::Remove(_) => bindings.remove(action, key).map(|()| None),
            };
            match changed {
                Err(remedy) => form.complain(remedy),
                Ok(other) => {
                    self.preferences.bindings = bindings;
                    return Ok(Some(report(&self.preferences.bindings, action, key, other)));
                }
            }
        }
        Ok(None)
    }

    /// The action's new key, unless the person goes back.
    async fn ask_key(&mut self, action: Action) -> anyhow::Result<Option<Key>> {
        let modifiers = match self.terminal.interpreter.has_seen_release && cfg!(unix) {
            true => "Shift, Ctrl and Alt count as keys",
            false => "This terminal does not report Shift, Ctrl or Alt as keys",
        };
        let draw = |canvas: &mut Canvas<'_>| {
            Panel::new("Settings")
                .line(Tone::Accent, format!("Press the key for {}", action.label()))
                .line(Tone::Faint, modifiers)
                .draw_alone(canvas);
            Footer::new(vec![Hint::new("esc", "cancel")]).draw(canvas);
        };
        loop {
            match self.next_keys(Asked::AnyKey, draw).await?[0] {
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
    fn a_second_key_is_added_and_the_action_that_loses_it_is_named() {
        let (mut bindings, up) = (Bindings::default(), "up".parse().unwrap());
        let other = bindings.add(Action::HardDrop, up).unwrap();
        assert_eq!(
            report(&bindings, Action::HardDrop, up, other),
            "Now hard drop has space, up. You took up from rotate clockwise, which now has x."
        );
        let refusal = bindings.add(Action::Hold, "x".parse().unwrap()).unwrap_err();
        assert!(refusal.starts_with("`x` is the only key for rotate clockwise"));
        assert_eq!(bindings.check(), Ok(()));
    }
}
