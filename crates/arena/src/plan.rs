//! What a tournament is: its terms, and all that decides its results.

use std::fmt;
use std::str::FromStr;
use std::time::Duration;

use serde::{Deserialize, Serialize};
use stackbout_engine::{Rules, SeatCount, Setting, Settings, parse, setting, word_enum};

use crate::Test;

word_enum! {
    /// Who meets whom.
    pub enum Format {
        RoundRobin = "round-robin",
        /// The first entrant against each of the others.
        Gauntlet = "gauntlet",
        Swiss = "swiss",
        Knockout = "knockout",
        /// Three to eight in each match.
        Tables = "tables",
    }
}

/// How a tournament is held, apart from the rules of its games.
#[derive(Clone, Debug, PartialEq)]
pub struct Terms {
    pub format: Format,
    pub games: u64,
    /// 0 for as many as there are entrants, up to eight.
    pub seats: usize,
    /// 0 for enough to find a winner.
    pub rounds: usize,
    pub sprt: Option<[f64; 2]>,
    pub alpha: f64,
    pub beta: f64,
    pub turn_time: Duration,
    pub startup: Duration,
}

impl Default for Terms {
    fn default() -> Self {
        let ten = Duration::from_secs(10);
        Self {
            format: Format::RoundRobin,
            games: 20,
            seats: 0,
            rounds: 0,
            sprt: None,
            alpha: 0.05,
            beta: 0.05,
            turn_time: ten,
            startup: ten,
        }
    }
}

fn error_rate(text: &str) -> Result<f64, String> {
    text.parse()
        .ok()
        .filter(|rate| *rate > 0.0 && *rate < 0.5)
        .ok_or_else(|| "give a chance above 0 and below 0.5".to_owned())
}

impl Terms {
    pub const SETTINGS: &'static [Setting<Self>] = &[
        setting!(
            format,
            parse::word,
            "round-robin, gauntlet (the first against each other), swiss, knockout or tables"
        ),
        setting!(
            games,
            |it| parse::number(it, 0..=10_000_000),
            "Games for each pair that meets; at tables, for each entrant; with sprt, the most"
        ),
        setting!(
            seats,
            |it| parse::number(it, 0..=SeatCount::MAX),
            "Seats at each of the tables, from 3 to 8; 0 for as many as can play"
        ),
        setting!(
            rounds,
            |it| parse::number(it, 0..=100),
            "Rounds of a swiss; 0 for one more than a knockout would take"
        ),
        Setting {
            key: "sprt",
            help: "Stop when the first of two bots is shown to be nearer ELO0 or ELO1 above the second: ELO0,ELO1 or none",
            get: |terms| {
                terms.sprt.map_or("none".to_owned(), |[low, high]| format!("{low},{high}"))
            },
            set: |terms, text| {
                let bounds: Option<Vec<f64>> = text
                    .split([',', ' '])
                    .filter(|it| !it.is_empty())
                    .map(|it| it.parse().ok())
                    .collect();
                terms.sprt = match bounds.as_deref() {
                    _ if text.eq_ignore_ascii_case("none") => None,
                    Some(&[low, high]) if -2000.0 <= low && low < high && high <= 2000.0 => {
                        Some([low, high])
                    }
                    _ => {
                        return Err(
                            "give two differences of rating, the lower first, such as 0,20"
                                .to_owned(),
                        );
                    }
                };
                Ok(())
            },
        },
        setting!(alpha, error_rate, "With sprt, the chance of accepting ELO1 when ELO0 is true"),
        setting!(beta, error_rate, "With sprt, the chance of accepting ELO0 when ELO1 is true"),
        setting!(
            turn_time,
            seconds,
            "Seconds that a program or a remote client has for each turn; 0 for a minute"
        ),
        setting!(
            startup,
            seconds,
            "Seconds that a program has to start, or a remote client to come back"
        ),
    ];

    pub(crate) fn test(&self) -> Option<Test> {
        self.sprt.map(|elo| Test::new(elo, self.alpha, self.beta))
    }

    /// Whether all games are known before any is played.
    pub fn is_fixed(&self) -> bool {
        self.sprt.is_none() && !matches!(self.format, Format::Swiss | Format::Knockout)
    }

    /// Says why these terms do not suit so many entrants, if they do not.
    pub fn check(&self, entrants: usize) -> Result<(), &'static str> {
        match self.format {
            _ if !(2..=256).contains(&entrants) => Err("a tournament takes 2 to 256 bots"),
            _ if self.sprt.is_some() && (entrants != 2 || self.format != Format::RoundRobin) => {
                Err("`sprt` compares two bots, in no other `format`")
            }
            Format::Tables if entrants < self.seats.max(3) || (1..3).contains(&self.seats) => {
                Err("tables have 3 to 8 `seats`, and need at least as many bots")
            }
            Format::Tables => Ok(()),
            _ if self.seats > 2 => Err("more than two `seats` need `format` tables"),
            _ => Ok(()),
        }
    }
}

/// One part of a tournament that is split among machines.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize)]
#[serde(try_from = "String", into = "String")]
pub struct Shard {
    /// From 1.
    pub(crate) index: u64,
    pub(crate) of: u64,
}

impl Shard {
    pub const WHOLE: Self = Self { index: 1, of: 1 };

    /// Whether the piece of work of this number, from 0, is this shard's.
    pub fn has(self, number: u64) -> bool {
        number % self.of + 1 == self.index
    }
}

impl FromStr for Shard {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let numbers = text
            .split_once('/')
            .and_then(|(index, of)| index.trim().parse().ok().zip(of.trim().parse().ok()));
        let shard = numbers
            .map(|(index, of)| Self { index, of })
            .filter(|it| (1..=it.of).contains(&it.index) && it.of <= 100_000);
        shard.ok_or("write I/N, with I from 1 to N")
    }
}

impl fmt::Display for Shard {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}/{}", self.index, self.of)
    }
}

impl TryFrom<String> for Shard {
    type Error = &'static str;

    fn try_from(text: String) -> Result<Self, Self::Error> {
        text.parse()
    }
}

impl From<Shard> for String {
    fn from(shard: Shard) -> Self {
        shard.to_string()
    }
}

/// All that decides a tournament's results, as its folder stores it.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Plan {
    /// The version of the folder's format.
    pub(crate) stackbout: u32,
    /// Each one's label, and what tells it from another of that label.
    pub entrants: Vec<(String, String)>,
    pub seed: u64,
    pub shard: Shard,
    rules: Vec<(String, String)>,
    terms: Vec<(String, String)>,
}

impl Plan {
    pub(crate) const VERSION: u32 = 1;

    pub fn new(
        entrants: Vec<(String, String)>,
        seed: u64,
        shard: Shard,
        rules: &Rules,
        terms: &Terms,
    ) -> Self {
        Self {
            stackbout: Self::VERSION,
            entrants,
            seed,
            shard,
            rules: rules.settings().0,
            terms: Settings::of(terms, Terms::SETTINGS).0,
        }
    }

    /// Its rules and terms, or why they cannot be used.
    pub fn settings(&self) -> Result<(Rules, Terms), String> {
        let terms = Settings(self.terms.clone())
            .apply(Terms::default(), Terms::SETTINGS)
            .map_err(|it| it.to_string())?;
        terms.check(self.entrants.len())?;
        Ok((Settings(self.rules.clone()).rules().map_err(|it| it.to_string())?, terms))
    }

    /// The first thing, shards aside, in which another plan differs.
    pub(crate) fn difference(&self, other: &Self) -> Option<&'static str> {
        let ((rules, terms), (their_rules, their_terms)) =
            (self.settings().ok().unzip(), other.settings().ok().unzip());
        let parts = [
            ("bots", self.entrants == other.entrants),
            ("seed", self.seed == other.seed),
            ("rules", rules == their_rules),
            ("format, games or times", terms == their_terms),
        ];
        parts.into_iter().find(|(_, is_same)| !is_same).map(|(part, _)| part)
    }
}
