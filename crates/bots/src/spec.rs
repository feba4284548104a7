//! Weights files.

use std::collections::BTreeMap;
use std::fmt;
use std::str::FromStr;
use std::sync::Arc;

use stackbout_engine::{Setting, SettingError, Settings, parse, suggestion};

use crate::{BotFactory, Budget, Feature, Linear, Planning, Search, Weights};

/// A linear player as a weights file describes it.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct BotSpec {
    pub weights: Weights,
    pub search: Search,
    pub plan: Option<Budget>,
}

impl From<Weights> for BotSpec {
    fn from(weights: Weights) -> Self {
        Self { weights, search: Search::ONE_PIECE, plan: None }
    }
}

impl Default for BotSpec {
    fn default() -> Self {
        Weights::DELLACHERIE.into()
    }
}

impl BotSpec {
    /// The keys of the `[search]` table.
    pub const SEARCH: &'static [Setting<Self>] = &[
        Setting {
            key: "look",
            help: "Pieces to look at, as far as the previews show them",
            get: |it| it.search.pieces.to_string(),
            set: |it, text| {
                parse::number(text, 1..=Search::MAX_PIECES).map(|n| it.search.pieces = n)
            },
        },
        Setting {
            key: "merit",
            help: "Over several pieces, weigh the final board or all boards summed",
            get: |it| it.search.merit.to_string(),
            set: |it, text| parse::word(text).map(|merit| it.search.merit = merit),
        },
        Setting {
            key: "breadth",
            help: "How many of the best lines go on to each further piece",
            get: |it| it.search.breadth.to_string(),
            set: |it, text| {
                parse::number(text, 1..=Search::MAX_BREADTH).map(|n| it.search.breadth = n)
            },
        },
        Setting {
            key: "plan",
            help: "Playouts for each move, or a time such as 10ms; 0 for no planning",
            get: |it| match it.plan {
                None => "0".to_owned(),
                Some(Budget::Playouts(playouts)) => playouts.to_string(),
                Some(Budget::Time(time)) => format!("{}ms", time.as_millis()),
            },
            set: |it, text| {
                it.plan = if text == "0" { None } else { Some(text.parse()?) };
                Ok(())
            },
        },
    ];

    pub fn factory(&self) -> Arc<dyn BotFactory> {
        match self.plan {
            Some(budget) => Arc::new(Planning::of_weights(self.weights, self.search, budget)),
            None if self.search.pieces > 1 => Arc::new(Linear::new(self.weights, self.search)),
            None => Arc::new(self.weights),
        }
    }
}

/// Playouts, or a time with its unit.
impl FromStr for Budget {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let text = text.to_ascii_lowercase();
        match text.ends_with('s') {
            true => parse::seconds(&text).map(Self::Time),
            false => parse::number(&text, 1..=100_000_000).map(Self::Playouts),
        }
        .map_err(|_| "give playouts, such as 500, or a time, such as 10ms".to_owned())
    }
}

/// Text that is not a weights file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum BotSpecError {
    #[error("{0}A weights file has a [weights] table with lines such as `holes = -4`")]
    Syntax(#[from] toml::de::Error),
    #[error("there is no feature {0:?}; {remedy}", remedy = suggestion(.0, Feature::ALL.iter().map(|it| it.word())))]
    Unknown(String),
    #[error("the weight of `{0}` is not a finite number below 1e15")]
    NotFinite(Feature),
    #[error("`{0}` has two weights; remove one")]
    Twice(Feature),
    #[error("the [weights] table is empty; add lines such as `holes = -4`")]
    Empty,
    #[error("in [search], {0}")]
    Search(#[from] SettingError),
}

impl Feature {
    /// The feature of this name, in any case and with `-` or `_`.
    pub fn named(name: &str) -> Result<Self, BotSpecError> {
        name.replace('-', "_").parse().map_err(|_| BotSpecError::Unknown(name.to_owned()))
    }
}

/// Reads TOML with a `[weights]` table. A feature that is left out weighs nothing.
impl FromStr for BotSpec {
    type Err = BotSpecError;

    fn from_str(text: &str) -> Result<Self, BotSpecError> {
        #[derive(serde::Deserialize)]
        #[serde(deny_unknown_fields)]
        struct File {
            #[serde(alias = "Weights", alias = "WEIGHTS")]
            weights: BTreeMap<String, f32>,
            #[serde(default, alias = "Search", alias = "SEARCH")]
            search: toml::Table,
        }
        let (file, mut weights) = (toml::from_str::<File>(text)?, Vec::new());
        for (key, weight) in file.weights {
            let feature = Feature::named(&key)?;
            if !(..=Weights::LIMIT).contains(&weight.abs()) {
                return Err(BotSpecError::NotFinite(feature));
            }
            if weights.iter().any(|(other, _)| *other == feature) {
                return Err(BotSpecError::Twice(feature));
            }
            weights.push((feature, weight));
        }
        if weights.is_empty() {
            return Err(BotSpecError::Empty);
        }
        let text =
            |value: toml::Value| value.as_str().map_or_else(|| value.to_string(), Into::into);
        let search: Settings = file.search.into_iter().map(|(key, it)| (key, text(it))).collect();
        Ok(search.apply(Weights::from_iter(weights).into(), Self::SEARCH)?)
    }
}

impl fmt::Display for BotSpec {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "[weights]")?;
        // The table may not be empty.
        for feature in self.weights.features().with(Feature::Holes).iter() {
            writeln!(f, "{feature} = {:?}", self.weights[feature])?;
        }
        let changed = Settings::changed(self, &self.weights.into(), Self::SEARCH).0;
        if !changed.is_empty() {
            writeln!(f, "\n[search]")?;
        }
        changed.iter().try_for_each(|(key, value)| match value.parse::<u64>() {
            Ok(number) => writeln!(f, "{key} = {number}"),
            Err(_) => writeln!(f, "{key} = \"{value}\""),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_weights_file_reads_as_people_type_it() {
        let typed = "\u{feff}# mine\r\n[Weights]\r\nLanding-Height = -1\r\neroded_cells = 1.0\r\n\r\n\
            row_transitions = -1\r\ncolumn_transitions = -1\r\nholes = -4\r\ncumulative_wells = -1";
        assert_eq!(typed.parse::<BotSpec>().unwrap(), Weights::DELLACHERIE.into());
        let error = |text: &str| text.parse::<BotSpec>().unwrap_err().to_string();
        assert_eq!(
            error("[weights]\nhole = 1"),
            "there is no feature \"hole\"; did you mean `holes`?"
        );
        assert_eq!(
            error("[weights]\nholes = nan"),
            "the weight of `holes` is not a finite number below 1e15"
        );
        assert_eq!(
            error("[weights]\nholes = 1\n[search]\nlok = 2"),
            "in [search], there is no setting \"lok\"; did you mean `look`?"
        );
    }

    #[test]
    fn what_is_written_reads_back_the_same() {
        for plan in ["0", "300", "'10ms'"] {
            let text = format!(
                "[weights]\nholes = -1.0e-7\nquad = 3e9\n[search]\nlook = 2\nmerit = 'Summed'\nplan = {plan}"
            );
            let spec: BotSpec = text.parse().unwrap();
            assert_eq!((spec.search.pieces, spec.plan.is_some()), (2, plan != "0"));
            assert_eq!(spec.to_string().parse::<BotSpec>().unwrap(), spec);
        }
    }
}
