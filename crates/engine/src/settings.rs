//! Settings as named text. Flags, configuration, recordings and the protocol all go through tables
//! of these.

use crate::{Rules, suggestion};

/// One named setting of a `T`.
pub struct Setting<T> {
    /// The key in files and messages. The flag has `-` for `_`.
    pub key: &'static str,
    pub help: &'static str,
    pub get: fn(&T) -> String,
    /// Fails with the remedy.
    pub set: fn(&mut T, &str) -> Result<(), String>,
}

/// A setting that cannot be used.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SettingError {
    #[error("there is no setting {key:?}; {remedy}")]
    Unknown { key: String, remedy: String },
    #[error("`{key}` cannot be {value:?}: {remedy}")]
    Value { key: &'static str, value: String, remedy: String },
}

impl<T> Setting<T> {
    /// Whether `key` names this setting, in any case and with `-` or `_`.
    pub fn is(&self, key: &str) -> bool {
        let key = key.trim().replace('-', "_").to_ascii_lowercase();
        // The flag for the preset is `--rules`.
        key == self.key || (key == "rules" && self.key == "preset")
    }
}

/// Unchecked keys and values, as someone typed or sent them. A later value overrides an earlier.
///
/// ```
/// # use stackbout_engine::Settings;
/// let rules = Settings::from_iter([("preset", "research"), ("height", "10")]).rules()?;
/// assert_eq!((rules.previews, rules.size.height()), (0, 10));
/// # Ok::<(), stackbout_engine::SettingError>(())
/// ```
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Settings(pub Vec<(String, String)>);

impl<K: ToString, V: ToString> FromIterator<(K, V)> for Settings {
    fn from_iter<I: IntoIterator<Item = (K, V)>>(pairs: I) -> Self {
        Self(pairs.into_iter().map(|(key, value)| (key.to_string(), value.to_string())).collect())
    }
}

impl Settings {
    /// Every setting in `table`, with its value in `from`.
    pub fn of<T>(from: &T, table: &[Setting<T>]) -> Self {
        table.iter().map(|setting| (setting.key, (setting.get)(from))).collect()
    }

    /// Those settings in `table` whose values in `from` differ from those in `defaults`.
    pub fn changed<T>(from: &T, defaults: &T, table: &[Setting<T>]) -> Self {
        let mut changed = Self::of(from, table);
        let defaults = Self::of(defaults, table);
        changed.0.retain(|pair| !defaults.0.contains(pair));
        changed
    }

    /// These settings, overridden by `later`.
    #[must_use]
    pub fn and(mut self, later: &Self) -> Self {
        self.0.extend_from_slice(&later.0);
        self
    }

    /// Only the settings that `table` knows.
    #[must_use]
    pub fn known_to<T>(&self, table: &[Setting<T>]) -> Self {
        let known = |(key, _): &&(String, String)| table.iter().any(|setting| setting.is(key));
        Self(self.0.iter().filter(known).cloned().collect())
    }

    /// Changes `target` in the order of `table`, so that a preset can come first.
    pub fn apply<T>(&self, mut target: T, table: &[Setting<T>]) -> Result<T, SettingError> {
        let excerpt = |text: &str| text.chars().take(40).collect::<String>();
        if let Some((key, _)) = self.0.iter().find(|(key, _)| !table.iter().any(|it| it.is(key))) {
            let remedy = suggestion(key, table.iter().map(|setting| setting.key));
            return Err(SettingError::Unknown { key: excerpt(key), remedy });
        }
        for setting in table {
            if let Some((_, value)) = self.0.iter().rfind(|(key, _)| setting.is(key)) {
                (setting.set)(&mut target, value.trim()).map_err(|remedy| SettingError::Value {
                    key: setting.key,
                    value: excerpt(value),
                    remedy,
                })?;
            }
        }
        Ok(target)
    }

    /// The rules that these settings describe: their preset's, changed by the rest.
    pub fn rules(&self) -> Result<Rules, SettingError> {
        self.apply(Rules::default(), Rules::SETTINGS)
    }
}

/// A [`Setting`] for a field that prints as it parses, or for a duration in seconds.
#[doc(hidden)]
#[macro_export]
macro_rules! setting {
    ($field:ident, seconds, $help:literal) => {
        $crate::Setting {
            key: stringify!($field),
            help: $help,
            get: |all| $crate::parse::show_decimal(all.$field.as_millis() as u64),
            set: |all, text| $crate::parse::seconds(text).map(|value| all.$field = value),
        }
    };
    ($field:ident, $parse:expr, $help:literal) => {
        $crate::Setting {
            key: stringify!($field),
            help: $help,
            get: |all| all.$field.to_string(),
            set: |all, text| $parse(text).map(|value| all.$field = value),
        }
    };
}
