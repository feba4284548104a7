//! The pairing and the ratings, tried on players whose true strengths are known.

use std::time::Duration;

use serde::Serialize;
use stackbout_engine::{SeatCount, Stream};

use crate::AccountId;
use crate::pairing::{Candidate, Recent, pair};
use crate::rating::{Rating, START, rate};

const PLAYERS: usize = 30;
/// The standard deviation of their true strengths, in Elo.
const SPREAD: f64 = 300.0;
/// When the correlation is taken, and when a ladder ends.
const GAMES: usize = 40;
const MOST_GAMES: usize = 150;
const NEAR: f64 = 100.0;

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub struct Simulation {
    pub seats: usize,
    /// Spearman's, between true strengths and ratings after 40 games each: the mean over the
    /// ladders, and the lowest.
    pub correlation: f64,
    pub lowest_correlation: f64,
    /// The games after which the root mean square error is under 100 Elo.
    pub games_to_100: Option<usize>,
    /// The games after which nine players in ten are within 100 Elo.
    pub games_to_100_for_most: Option<usize>,
}

struct Player {
    strength: f64,
    rating: Rating,
    /// After each game.
    history: Vec<f64>,
    recent: Recent,
    waited: Duration,
}

fn uniform(stream: &mut Stream) -> f64 {
    ((stream.next_u64() >> 11) as f64 + 0.5) / (1u64 << 53) as f64
}

/// Runs so many ladders, each of 30 newcomers and the anchor.
pub fn simulate(seats: SeatCount, ladders: u64, seed: u64) -> Simulation {
    let seats = seats.get().max(2);
    let run = |ladder| run_ladder(seats, &mut Stream::new(seed, ladder));
    let ladders: Vec<_> = (0..ladders.max(1)).map(run).collect();
    let correlations: Vec<_> = ladders.iter().map(|players| correlation(players)).collect();
    let errors = |games: usize| {
        ladders.iter().flatten().map(move |it| (it.history[games - 1] - it.strength).abs())
    };
    let count = (ladders.len() * PLAYERS) as f64;
    let is_near_on_average =
        |games: &usize| errors(*games).map(|it| it * it).sum::<f64>() / count < NEAR * NEAR;
    let are_most_near =
        |games: &usize| errors(*games).filter(|it| *it < NEAR).count() as f64 >= 0.9 * count;
    Simulation {
        seats,
        correlation: correlations.iter().sum::<f64>() / ladders.len() as f64,
        lowest_correlation: correlations.iter().copied().fold(1.0, f64::min),
        games_to_100: (1..=MOST_GAMES).find(is_near_on_average),
        games_to_100_for_most: (1..=MOST_GAMES).find(are_most_near),
    }
}

fn run_ladder(seats: usize, stream: &mut Stream) -> Vec<Player> {
    let player = |strength, rating| {
        let (history, recent, waited) = Default::default();
        Player { strength, rating, history, recent, waited }
    };
    // The sum of twelve uniform numbers is close to normal, with a variance of one.
    let mut normal = || (0..12).map(|_| uniform(stream)).sum::<f64>() - 6.0;
    let mut players: Vec<_> =
        (0..PLAYERS).map(|_| player(START + SPREAD * normal(), Rating::new(START))).collect();
    players.push(player(START, Rating::anchor(START)));
    while players.iter().any(|it| it.history.len() < MOST_GAMES) {
        // Matches take different times, so only about half are in the queue at once.
        let is_here = |index: &usize| !players[*index].waited.is_zero() || stream.below(2) == 0;
        let here: Vec<_> = (0..players.len()).filter(is_here).collect();
        let candidate = |&index: &usize| {
            let (Player { rating, waited, recent, .. }, id) =
                (&players[index], AccountId(index as i64));
            Candidate {
                account: id,
                household: id,
                rating: *rating,
                is_person: true,
                waited: *waited,
                recent,
            }
        };
        let groups = pair(&here.iter().map(candidate).collect::<Vec<_>>(), seats, true);
        for index in &here {
            players[*index].waited += Duration::from_secs(2);
        }
        for group in groups {
            play(&mut players, &group.iter().map(|it| here[*it]).collect::<Vec<_>>(), stream);
        }
    }
    players.truncate(PLAYERS);
    players
}

fn play(players: &mut [Player], group: &[usize], stream: &mut Stream) {
    // With Gumbel noise, any two finish in Elo's odds.
    let noise = |stream: &mut Stream| -(-uniform(stream).ln()).ln() * 400.0 / 10f64.ln();
    let form: Vec<_> = group.iter().map(|it| players[*it].strength + noise(stream)).collect();
    let place = |own: &f64| 1 + form.iter().filter(|other| *other > own).count();
    let seats: Vec<_> =
        group.iter().zip(&form).map(|(it, own)| (players[*it].rating, place(own))).collect();
    for (index, rating) in group.iter().zip(rate(&seats)) {
        let player = &mut players[*index];
        (player.rating, player.waited) = (rating, Duration::ZERO);
        player.history.push(rating.rating);
        player.recent.push(group.iter().map(|it| AccountId(*it as i64)).collect());
    }
}

fn correlation(players: &[Player]) -> f64 {
    let rank = |player: &Player, by: fn(&Player) -> f64| {
        players.iter().filter(|other| by(other) > by(player)).count() as f64
    };
    let misplacement = |it| rank(it, |it| it.strength) - rank(it, |it| it.history[GAMES - 1]);
    let count = players.len() as f64;
    let squares: f64 = players.iter().map(|it| misplacement(it).powi(2)).sum();
    1.0 - 6.0 * squares / (count * (count * count - 1.0))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn thirty_players_are_ranked_after_forty_games_each() {
        for seats in [2, 8] {
            let simulation = simulate(SeatCount::new(seats).unwrap(), 10, 1);
            assert!(simulation.correlation >= 0.95, "{simulation:?}");
            assert!(simulation.games_to_100.is_some_and(|games| games <= GAMES), "{simulation:?}");
        }
    }
}
