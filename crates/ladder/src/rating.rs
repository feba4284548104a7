//! Glickman's Glicko, on the Elo scale, with each match as a rating period.

use std::cmp::Ordering;

use skillratings::Outcomes;
use skillratings::glicko::{GlickoConfig, GlickoRating, glicko_rating_period};

pub(crate) const START: f64 = 1500.0;
pub(crate) const MAX_DEVIATION: f64 = 350.0;
/// Keeps a regular's rating moving, by about six points a duel.
const MIN_DEVIATION: f64 = 45.0;
const PROVISIONAL_ABOVE: f64 = 110.0;
/// A settled rating is provisional again after a year without a match.
const DEVIATION_A_DAY: f64 = 5.3;
const DAY: i64 = 86_400;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Rating {
    pub(crate) rating: f64,
    /// Zero for the anchor, whose rating never moves.
    pub(crate) deviation: f64,
}

impl Rating {
    pub(crate) const fn new(rating: f64) -> Self {
        Self { rating, deviation: MAX_DEVIATION }
    }

    pub(crate) const fn anchor(rating: f64) -> Self {
        Self { rating, deviation: 0.0 }
    }

    fn is_anchor(self) -> bool {
        self.deviation == 0.0
    }

    pub(crate) fn is_provisional(self) -> bool {
        self.deviation > PROVISIONAL_ABOVE
    }

    /// After so many seconds without a match.
    #[must_use]
    pub(crate) fn after_pause(self, seconds: i64) -> Self {
        let days = (seconds.max(0) / DAY) as f64;
        self.at_least_as_uncertain(self.deviation.hypot(DEVIATION_A_DAY * days.sqrt()))
    }

    #[must_use]
    pub(crate) fn at_least_as_uncertain(self, deviation: f64) -> Self {
        if self.is_anchor() {
            return self;
        }
        Self { deviation: self.deviation.max(deviation).min(MAX_DEVIATION), ..self }
    }
}

/// As ratings are shown: to a tenth.
pub(crate) fn rounded(number: f64) -> f64 {
    // Adding zero turns -0 into 0.
    (number * 10.0).round() / 10.0 + 0.0
}

/// The ratings after a match, from each seat's rating and place.
pub(crate) fn rate(seats: &[(Rating, usize)]) -> Vec<Rating> {
    // A place among n counts as n - 1 duels. Those hang on one performance, so their sum varies
    // (n + 1) / 3 times as much as independent duels' would, and they are weighted down by that.
    // Scaling the variance before the update and back after it has just this effect.
    let scale = (3.0 / (seats.len() as f64 + 1.0)).sqrt();
    let rate_seat = |(seat, &(own, place)): (usize, &(Rating, usize))| {
        if own.is_anchor() {
            return own;
        }
        let duel = |(_, (other, other_place)): (usize, &(Rating, usize))| {
            let outcome = match place.cmp(other_place) {
                Ordering::Less => Outcomes::WIN,
                Ordering::Equal => Outcomes::DRAW,
                Ordering::Greater => Outcomes::LOSS,
            };
            (GlickoRating { rating: other.rating, deviation: other.deviation }, outcome)
        };
        let duels: Vec<_> = seats.iter().enumerate().filter(|it| it.0 != seat).map(duel).collect();
        let before = GlickoRating { rating: own.rating, deviation: own.deviation * scale };
        let after = glicko_rating_period(&before, &duels, &GlickoConfig { c: 0.0 });
        Rating { rating: after.rating, deviation: (after.deviation / scale).max(MIN_DEVIATION) }
    };
    seats.iter().enumerate().map(rate_seat).collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn shown(ratings: Vec<Rating>) -> Vec<(f64, f64)> {
        ratings.iter().map(|it| (it.rating.round(), it.deviation.round())).collect()
    }

    #[test]
    fn a_first_duel_gives_glickos_numbers() {
        let new = Rating::new(START);
        assert_eq!(shown(rate(&[(new, 1), (new, 2)])), [(1662.0, 290.0), (1338.0, 290.0)]);
        assert_eq!(shown(rate(&[(new, 1), (new, 1)])), [(1500.0, 290.0); 2]);
    }

    #[test]
    fn eight_places_keep_their_order_and_their_sum() {
        let seats: Vec<_> = (1..=8).map(|place| (Rating::new(START), place)).collect();
        let after = rate(&seats);
        assert!(after.is_sorted_by(|a, b| a.rating > b.rating));
        assert!((after.iter().map(|it| it.rating).sum::<f64>() - 8.0 * START).abs() < 1e-6);
        assert!(after.iter().all(|it| it.is_provisional() && it.deviation < 290.0));
    }

    #[test]
    fn nothing_moves_the_anchor() {
        let anchor = Rating::anchor(START);
        assert_eq!(rate(&[(anchor, 2), (Rating::new(900.0), 1)])[0], anchor);
        assert_eq!(anchor.after_pause(1000 * DAY).at_least_as_uncertain(200.0), anchor);
    }

    #[test]
    fn a_year_away_makes_a_rating_provisional() {
        let settled = Rating { rating: START, deviation: MIN_DEVIATION };
        assert_eq!(settled.after_pause(DAY - 1), settled);
        assert!(!settled.after_pause(300 * DAY).is_provisional());
        assert!(settled.after_pause(365 * DAY).is_provisional());
    }
}
