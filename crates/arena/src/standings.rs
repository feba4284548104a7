use ndarray::Array2;
use serde::Serialize;
use stackbout_bots::SearchStats;

use crate::rating::{Rating, ratings};
use crate::{Score, Style, Test};

/// One entrant's line in the table of results. A win is first place alone, and a draw a shared one.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Standing {
    pub name: String,
    pub rating: f64,
    /// Half the width of the rating's 95% interval; none without games.
    pub rating_error: Option<f64>,
    pub games: u64,
    pub wins: u64,
    pub draws: u64,
    pub losses: u64,
    pub forfeits: u64,
    /// Placements that stood in for its own.
    pub fallbacks: u64,
    /// These three are as in [`Style`].
    pub attack: f64,
    pub defence: f64,
    pub risk: f64,
    /// For each piece; none without pieces.
    pub thinking_ms: Option<f64>,
    /// In a swiss the points, and in a knockout the rounds won, which then decide the order.
    pub points: Option<f64>,
    /// From 1, where games do not link everyone. Ratings of different groups cannot be compared.
    pub group: Option<usize>,
    /// For each move, if it reports on its search.
    pub mean_nodes: Option<f64>,
    pub mean_depth: Option<f64>,
}

impl Standing {
    /// Whether it has forfeited, and never placed a piece.
    pub fn has_only_forfeited(&self) -> bool {
        self.forfeits > 0 && self.thinking_ms.is_none()
    }
}

/// The tables of a tournament.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Results {
    /// The best first.
    pub standings: Vec<Standing>,
    /// How often the entrant of each row finished above, level with and below that of each column.
    pub cross: Vec<Vec<[u64; 3]>>,
    pub sprt: Option<Test>,
}

/// Results as they come in. All sums are whole numbers, so their order changes nothing.
#[derive(Clone, Debug, Default)]
pub struct Scoreboard {
    lines: Vec<Standing>,
    styles: Vec<Style>,
    thinking_us: Vec<u128>,
    searches: Vec<SearchStats>,
    cross: Vec<Vec<[u64; 3]>>,
    /// Points against each other, in parts of [`WHOLE`].
    points: Vec<Vec<u64>>,
}

/// Divides by twice every number from 3 to 9, and by 3.
const WHOLE: u64 = 5040;

impl Scoreboard {
    pub(crate) fn of<'a>(labels: impl Iterator<Item = &'a String>) -> Self {
        let mut board = Self::default();
        for label in labels {
            board.enter(label);
        }
        board
    }

    /// The entrant's number, which it gets when first named.
    pub fn entrant(&mut self, name: &str) -> usize {
        self.lines.iter().position(|line| line.name == name).unwrap_or_else(|| self.enter(name))
    }

    pub(crate) fn enter(&mut self, name: &str) -> usize {
        self.lines.push(Standing { name: name.to_owned(), ..Standing::default() });
        let count = self.lines.len();
        self.styles.push(Style::default());
        self.thinking_us.push(0);
        self.searches.push(SearchStats::default());
        self.cross.push(Vec::new());
        self.points.push(Vec::new());
        for (cross, points) in self.cross.iter_mut().zip(&mut self.points) {
            cross.resize(count, [0; 3]);
            points.resize(count, 0);
        }
        count - 1
    }

    pub fn entrants(&self) -> usize {
        self.lines.len()
    }

    /// Adds a game between entrants that it has numbered.
    pub fn add(&mut self, seats: &[Score]) {
        let firsts = seats.iter().filter(|seat| seat.place == 1).count();
        // One game's pairs are not independent: a place among n varies (n + 1) / 3 times as much as
        // n - 1 duels would. Weighing them so keeps the intervals honest.
        let weight = WHOLE * 3 / (seats.len() as u64 + 1);
        for seat in seats {
            let line = &mut self.lines[seat.entrant];
            match (seat.place, firsts) {
                (2.., _) => line.losses += 1,
                (_, 2..) => line.draws += 1,
                _ => line.wins += 1,
            }
            line.games += 1;
            line.fallbacks = line.fallbacks.saturating_add(seat.fallbacks);
            line.forfeits += u64::from(seat.forfeit.is_some());
            self.styles[seat.entrant] = self.styles[seat.entrant] + seat.style();
            self.thinking_us[seat.entrant] += u128::from(seat.thinking_us);
            self.searches[seat.entrant] = self.searches[seat.entrant] + seat.search.into();
            for other in seats.iter().filter(|other| other.entrant != seat.entrant) {
                let below = (seat.place.cmp(&other.place) as i8 + 1) as usize;
                self.cross[seat.entrant][other.entrant][below] += 1;
                self.points[seat.entrant][other.entrant] += weight * (2 - below as u64) / 2;
            }
        }
    }

    /// How often `a` finished above, level with and below `b`.
    pub(crate) fn between(&self, a: usize, b: usize) -> [u64; 3] {
        self.cross[a][b]
    }

    pub(crate) fn has_placed(&self, entrant: usize) -> bool {
        self.styles[entrant].pieces > 0
    }

    pub(crate) fn attack_rows(&self, entrant: usize) -> u64 {
        self.styles[entrant].attack_rows
    }

    /// The tables. `points`, by entrant, go before the ratings in the order.
    pub fn results(&self, points: Option<&[f64]>, sprt: Option<Test>) -> Results {
        let count = self.entrants();
        let scored =
            Array2::from_shape_fn((count, count), |(a, b)| self.points[a][b] as f64 / WHOLE as f64);
        let round = |value: f64, parts: f64| (value * parts).round() / parts;
        let ratings = ratings(&scored, |a, b| self.between(a, b));
        // Someone who has met nobody is in no group.
        let leads_group = |it: &usize| ratings[it + 1..].iter().any(|other| other.group == *it);
        let groups: Vec<_> = (0..count).filter(leads_group).collect();
        let line = |(entrant, rating): (usize, &Rating)| {
            let group = groups.iter().position(|first| *first == rating.group);
            let (line, style) = (&self.lines[entrant], self.styles[entrant]);
            let thinking_ms = self.thinking_us[entrant] as f64 / 1000.0;
            Standing {
                rating: round(rating.elo, 10.0),
                rating_error: (line.games > 0).then(|| round(rating.error, 10.0)),
                attack: round(style.attack(), 100.0),
                defence: round(style.defence(), 100.0),
                risk: round(style.risk(), 100.0),
                thinking_ms: (style.pieces > 0)
                    .then(|| round(thinking_ms / style.pieces as f64, 10_000.0)),
                points: points.map(|points| points[entrant]),
                group: group.filter(|_| groups.len() > 1).map(|index| index + 1),
                mean_nodes: self.searches[entrant].mean_nodes().map(f64::round),
                mean_depth: self.searches[entrant].mean_depth().map(|it| round(it, 100.0)),
                ..line.clone()
            }
        };
        let lines: Vec<_> = ratings.iter().enumerate().map(line).collect();
        let mut order: Vec<_> = (0..count).collect();
        let rank = |entrant: usize| {
            let line = &lines[entrant];
            (line.points, line.group.map(std::cmp::Reverse), line.rating)
        };
        order.sort_by(|a, b| rank(*b).partial_cmp(&rank(*a)).unwrap_or(std::cmp::Ordering::Equal));
        let row = |a: &usize| order.iter().map(|b| self.cross[*a][*b]).collect();
        Results {
            standings: order.iter().map(|it| lines[*it].clone()).collect(),
            cross: order.iter().map(row).collect(),
            sprt,
        }
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Stream;

    use super::*;

    fn board(entrants: usize) -> Scoreboard {
        let mut board = Scoreboard::default();
        (0..entrants).for_each(|entrant| assert_eq!(board.entrant(&entrant.to_string()), entrant));
        board
    }

    fn scores(places: impl IntoIterator<Item = (usize, u8)>) -> Vec<Score> {
        places
            .into_iter()
            .map(|(entrant, place)| Score { entrant, place, ..Score::default() })
            .collect()
    }

    /// A game of players with these ratings: whoever's exponential wait ends first comes first.
    fn simulated(ratings: &[f64], table: &[usize], chance: &mut Stream) -> Vec<Score> {
        let mut wait = |entrant: &usize| {
            -((chance.below(1 << 30) + 1) as f64 / (1 << 30) as f64).ln()
                / 10f64.powf(ratings[*entrant] / 400.0)
        };
        let mut order: Vec<_> = table.iter().map(|entrant| (wait(entrant), *entrant)).collect();
        order.sort_by(|a, b| a.0.total_cmp(&b.0));
        scores(order.into_iter().map(|it| it.1).zip(1..))
    }

    #[test]
    fn the_intervals_cover_the_truth_95_times_in_100() {
        let truth = [1650.0, 1550.0, 1450.0, 1350.0];
        let round_robin: &[&[usize]] = &[&[0, 1], &[0, 2], &[0, 3], &[1, 2], &[1, 3], &[2, 3]];
        for (name, tables) in [
            ("round robin", round_robin),
            ("gauntlet", &round_robin[..3]),
            ("table", &[&[0, 1, 2, 3]]),
        ] {
            let (mut chance, mut covered) = (Stream::new(1, 0), 0);
            for _ in 0..1000 {
                let mut board = board(4);
                tables
                    .iter()
                    .cycle()
                    .take(40 * tables.len())
                    .for_each(|table| board.add(&simulated(&truth, table, &mut chance)));
                let covers = |line: &&Standing| {
                    (line.rating - truth[line.name.parse::<usize>().unwrap()]).abs()
                        <= line.rating_error.unwrap()
                };
                covered += board.results(None, None).standings.iter().filter(covers).count();
            }
            println!("{name}: {}%", covered as f64 / 40.0);
            assert!((3720..=3880).contains(&covered));
        }
    }

    #[test]
    fn draws_narrow_the_interval_and_it_still_covers_the_truth() {
        let duel = |games: &mut dyn Iterator<Item = [u8; 2]>| {
            let mut board = board(2);
            games.for_each(|places| board.add(&scores((0..).zip(places))));
            let line = board.results(None, None).standings.into_iter().find(|it| it.name == "0");
            line.map(|it| (2.0 * (it.rating - 1500.0), 2.0 * it.rating_error.unwrap())).unwrap()
        };
        let games = [([1, 2], 42), ([1, 1], 69), ([2, 1], 1)];
        let (gap, error) = duel(&mut games.into_iter().flat_map(|(it, n)| vec![it; n]));
        // By the delta method, 133 and 37.
        assert!((gap - 133.0).abs() < 2.0 && (37.0..40.0).contains(&error), "{gap} {error}");

        for (wins, draws) in [(350, 500), (40, 950)] {
            let score = (wins + draws / 2) as f64 / 1000.0;
            let (truth, mut chance) = (400.0 * (score / (1.0 - score)).log10(), Stream::new(3, 0));
            let mut game = |_| match chance.below(1000) {
                luck if luck < wins => [1, 2],
                luck if luck < wins + draws => [1, 1],
                _ => [2, 1],
            };
            let runs = (0..1000).map(|_| duel(&mut (0..200).map(&mut game)));
            let covered = runs.filter(|(gap, error)| (gap - truth).abs() <= *error).count();
            println!("{}% of draws: {}%", draws / 10, covered as f64 / 10.0);
            // With only ten decisive games, the added win and loss make it a little wide.
            assert!((930..=990).contains(&covered), "{covered}");
        }
    }

    #[test]
    fn groups_that_never_met_have_scales_of_their_own() {
        let mut board = board(5);
        for [winner, loser] in [[0, 3], [4, 2], [4, 2], [4, 2]] {
            board.add(&scores([(winner, 1), (loser, 2)]));
        }
        let lines = board.results(None, None).standings;
        let order = lines.iter().map(|it| (it.name.as_str(), it.group));
        let expected =
            [("0", Some(1)), ("3", Some(1)), ("4", Some(2)), ("2", Some(2)), ("1", None)];
        assert_eq!(Vec::from_iter(order), expected);
        assert_eq!((lines[2].rating + lines[3].rating).round(), 3000.0);
        board.add(&scores([(0, 1), (4, 1)]));
        assert!(board.results(None, None).standings.iter().all(|it| it.group.is_none()));
    }

    #[test]
    fn an_unbalanced_schedule_gives_the_true_gaps() {
        // By its share of wins alone, the middle player would look the best.
        let (truth, mut board, mut chance) =
            ([1700.0, 1600.0, 1200.0], board(3), Stream::new(2, 0));
        for (table, games) in [([0, 1], 4000), ([1, 2], 40_000)] {
            (0..games).for_each(|_| board.add(&simulated(&truth, &table, &mut chance)));
        }
        let fitted = board.results(None, None).standings;
        assert!(
            fitted.iter().zip(truth).all(|(line, truth)| (line.rating - truth).abs() < 15.0),
            "{fitted:?}"
        );
    }

    #[test]
    fn no_games_an_even_score_all_draws_and_a_clean_sweep_all_make_sense() {
        let first = |games: &[[u8; 2]]| {
            let mut board = board(2);
            games.iter().for_each(|places| board.add(&scores((0..).zip(*places))));
            let line = board.results(None, None).standings.remove(0);
            assert!(
                [line.rating, line.attack, line.defence, line.risk].iter().all(|it| it.is_finite())
            );
            (line.rating, line.rating_error.map(|error| error.is_finite() && error > 10.0))
        };
        assert_eq!(
            [first(&[]), first(&[[1, 2], [2, 1]]), first(&[[1, 1]; 50])],
            [(1500.0, None), (1500.0, Some(true)), (1500.0, Some(true))]
        );
        assert!(matches!(first(&[[2, 1]; 10_000]), (2000.0..3000.0, Some(true))));
    }
}
