//! Writing settings out: all of them with their help, or a few into the user's own file.

use std::fmt::Write;

use anyhow::{Context, anyhow};
use stackbout_engine::Settings;
use stackbout_record::{Overwrite, save};
use toml::Value;

use super::{Config, read};
use crate::sections::{Entry, SECTIONS, Section, unalias};

impl Config {
    /// Stores those of the settings that belong to `S` in the user's file, and leaves its comments
    /// and all else as they are.
    pub(crate) fn store<S: Section>(&self, changed: &Settings) -> anyhow::Result<()> {
        let changed = &changed.known_to(S::TABLE);
        let (Some(path), false) = (&self.own_file, changed.0.is_empty()) else { return Ok(()) };
        // Through a link, so that a file that is kept elsewhere stays there.
        let path = path.canonicalize().unwrap_or_else(|_| path.clone());
        let store = || {
            let text = if path.exists() { read(&path)? } else { "stackbout = 1\n".to_owned() };
            let text = with_settings::<S>(&text, changed)?;
            anyhow::Ok(save(&path, text.as_bytes(), Overwrite::Allow)?)
        };
        store().map_err(|error| anyhow!("cannot keep the settings in {}: {error}", path.display()))
    }

    /// A `config.toml` with every setting explained. Those at their defaults are commented out.
    pub(crate) fn to_toml(&self) -> anyhow::Result<String> {
        let mut text = include_str!("head.txt").to_owned();
        for (name, entries) in SECTIONS {
            writeln!(text, "\n[{name}]")?;
            for Entry { key, help, value, is_set } in entries(&self.section(name))? {
                let mark = if is_set { "" } else { "#" };
                writeln!(text, "\n# {help}.\n{mark}{key} = {}", as_toml(&value))?;
            }
        }
        Ok(text)
    }
}

fn with_settings<S: Section>(text: &str, changed: &Settings) -> anyhow::Result<String> {
    let mut file: toml_edit::DocumentMut = text.parse()?;
    let spelled = file.iter().map(|(name, _)| name).find(|name| name.eq_ignore_ascii_case(S::NAME));
    let name = spelled.unwrap_or(S::NAME).to_owned();
    let section = file.entry(&name).or_insert(toml_edit::table());
    let section = section.as_table_like_mut().context("a section is no table")?;
    for (key, value) in &changed.0 {
        let is_same = |other: &&str| {
            S::TABLE.iter().any(|setting| setting.is(key) && setting.is(unalias(other)))
        };
        let spelling = section.iter().map(|(key, _)| key).find(is_same).unwrap_or(key).to_owned();
        *section.entry(&spelling).or_insert(toml_edit::Item::None) = as_toml(value).parse()?;
    }
    Ok(file.to_string())
}

/// Numbers and switches go without quotes.
fn as_toml(value: &str) -> String {
    let bare =
        value.parse::<Value>().ok().filter(|it| it.is_bool() || it.is_integer() || it.is_float());
    bare.filter(|bare| bare.to_string() == value).unwrap_or(value.into()).to_string()
}

#[cfg(test)]
mod tests {
    use super::*;

    use stackbout_engine::Rules;

    #[test]
    fn keeping_a_setting_leaves_the_rest_of_the_file_alone() {
        let changed = Settings::from_iter([("max_pieces", "7"), ("pieces", "IO")]);
        let kept = with_settings::<Rules>("# mine\n[Rules]\n# short\nMax-Pieces = 9\n", &changed);
        assert_eq!(kept.unwrap(), "# mine\n[Rules]\n# short\nMax-Pieces = 7\npieces = \"IO\"\n");
    }
}
