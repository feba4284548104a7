//! How a tournament is held.

use std::time::Duration;

use stackbout_engine::{SeatCount, Setting, parse, setting, word_enum};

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
pub struct TournamentConfig {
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
    /// 0 for no limit.
    pub bank: Duration,
    pub startup: Duration,
    pub strict: bool,
}

impl Default for TournamentConfig {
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
            bank: Duration::ZERO,
            startup: ten,
            strict: false,
        }
    }
}

fn error_rate(text: &str) -> Result<f64, String> {
    match text.parse() {
        Ok(rate) if rate > 0.0 && rate < 0.5 => Ok(rate),
        _ => Err("give a chance above 0 and below 0.5".to_owned()),
    }
}

fn sprt_bounds(text: &str) -> Result<Option<[f64; 2]>, String> {
    let words = text.split([',', ' ']).filter(|word| !word.is_empty());
    match words.map(str::parse).collect::<Vec<_>>()[..] {
        [Ok(low), Ok(high)] if -2000.0 <= low && low < high && high <= 2000.0 => {
            Ok(Some([low, high]))
        }
        _ if text.eq_ignore_ascii_case("none") => Ok(None),
        _ => Err("give two differences of rating, the lower first, such as 0,20".to_owned()),
    }
}

impl TournamentConfig {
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
            get: |it| it.sprt.map_or("none".to_owned(), |[low, high]| format!("{low},{high}")),
            set: |it, text| sprt_bounds(text).map(|bounds| it.sprt = bounds),
        },
        setting!(alpha, error_rate, "With sprt, the chance of accepting ELO1 when ELO0 is true"),
        setting!(beta, error_rate, "With sprt, the chance of accepting ELO0 when ELO1 is true"),
        setting!(
            turn_time,
            seconds,
            "Seconds that a program or a remote client has for each turn; 0 for a minute"
        ),
        setting!(
            bank,
            seconds,
            "Seconds that a program or a remote client has for all its turns in a game; 0 for no limit"
        ),
        setting!(
            startup,
            seconds,
            "Seconds that a program has to start, or a remote client to come back"
        ),
        setting!(
            strict,
            parse::switch,
            "Whether a tbp: bot forfeits when it suggests no legal move, instead of getting a fallback"
        ),
    ];

    pub(crate) fn test(&self) -> Option<Test> {
        self.sprt.map(|elo| Test::new(elo, self.alpha, self.beta))
    }

    /// Whether all games are known before any is played.
    pub fn is_fixed(&self) -> bool {
        self.sprt.is_none() && !matches!(self.format, Format::Swiss | Format::Knockout)
    }

    pub(crate) fn takes_late_entrants(&self) -> bool {
        self.sprt.is_none() && matches!(self.format, Format::RoundRobin | Format::Gauntlet)
    }

    pub(crate) fn swiss_rounds(&self, entrants: usize) -> usize {
        let enough = (entrants.next_power_of_two().ilog2() as usize + 1).min(entrants - 1);
        if self.rounds == 0 { enough } else { self.rounds }
    }

    /// Takes on the games or rounds of `later`, where those only add to the schedule's end.
    pub(crate) fn extend_to(&mut self, later: &Self, entrants: usize) {
        match self.format {
            Format::Swiss if later.swiss_rounds(entrants) >= self.swiss_rounds(entrants) => {
                self.rounds = later.rounds;
            }
            Format::Swiss | Format::Knockout => {}
            _ => self.games = self.games.max(later.games),
        }
    }

    /// Says why it does not suit so many entrants, if it does not.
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
