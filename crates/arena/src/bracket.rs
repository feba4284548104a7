//! Who plays whom. Every format is a run of rounds, each decided by the results before it.

use std::collections::HashMap;
use std::ops::Range;

use stackbout_engine::{SeatCount, Stream};

use crate::{Format, Results, Scoreboard, Shard, TournamentConfig, Verdict};

/// The games between two looks at an SPRT, so that where it stops does not depend on the threads.
pub(crate) const SPRT_BATCH: u64 = 16;

/// A set of the numbers of games, at a bit each.
#[derive(Default)]
pub(crate) struct GameSet(HashMap<u64, u64>);

impl GameSet {
    /// Whether the game is new to the set.
    pub(crate) fn insert(&mut self, game: u64) -> bool {
        let is_new = !self.contains(game);
        *self.0.entry(game / 64).or_default() |= 1 << (game % 64);
        is_new
    }

    pub(crate) fn contains(&self, game: u64) -> bool {
        self.0.get(&(game / 64)).is_some_and(|bits| bits >> (game % 64) & 1 == 1)
    }
}

/// Games that can be played at once.
pub(crate) struct Round {
    pub(crate) games: Range<u64>,
    /// The number of its first deal. Each deal is played at every table.
    first_deal: u64,
    tables: Tables,
}

enum Tables {
    Pairs(Vec<[usize; 2]>),
    /// Drawn afresh for each deal. The last table is filled up with players from the first.
    Drawn {
        entrants: usize,
        seats: usize,
        seed: u64,
    },
}

impl Tables {
    fn count(&self) -> u64 {
        match self {
            Self::Pairs(pairs) => pairs.len() as u64,
            Self::Drawn { entrants, seats, .. } => entrants.div_ceil(*seats) as u64,
        }
    }
}

impl Round {
    /// The game's deal and its table within the round.
    fn locate(&self, game: u64) -> (u64, u64) {
        let within = game - self.games.start;
        (self.first_deal + within / self.tables.count(), within % self.tables.count())
    }

    /// The game's deal, and its entrants by seat.
    pub(crate) fn scheduled(&self, game: u64) -> (u64, Vec<usize>) {
        let (deal, table) = self.locate(game);
        let mut seated = match self.tables {
            Tables::Pairs(ref pairs) => pairs[table as usize].to_vec(),
            Tables::Drawn { entrants, seats, seed } => {
                let mut order: Vec<_> = (0..entrants).collect();
                Stream::new(seed, deal).shuffle(&mut order);
                order.into_iter().cycle().skip(table as usize * seats).take(seats).collect()
            }
        };
        seated.rotate_left(deal as usize % 2);
        (deal, seated)
    }

    /// Each shard gets a like share of every pairing, however slow that is.
    pub(crate) fn games_of(&self, shard: Shard) -> impl Iterator<Item = u64> + Send {
        self.games.clone().filter(move |game| {
            let (deal, table) = self.locate(*game);
            shard.has(deal + table)
        })
    }
}

pub(crate) struct Bracket {
    config: TournamentConfig,
    seed: u64,
    rounds: usize,
    next_game: u64,
    next_deal: u64,
    /// By entrant: points in a swiss, or rounds won in a knockout.
    points: Vec<f64>,
    /// Who has had a bye.
    rested: Vec<usize>,
    /// The last round's pairs, each with how they stood before it.
    open: Vec<([usize; 2], [u64; 3])>,
}

impl Bracket {
    pub(crate) fn new(config: &TournamentConfig, entrants: usize, seed: u64) -> Self {
        Self {
            config: config.clone(),
            seed,
            rounds: 0,
            next_game: 1,
            next_deal: 0,
            points: vec![0.0; entrants],
            rested: Vec::new(),
            open: Vec::new(),
        }
    }

    fn swiss_rounds(&self) -> usize {
        let enough =
            (self.points.len().next_power_of_two().ilog2() as usize + 1).min(self.points.len() - 1);
        if self.config.rounds == 0 { enough } else { self.config.rounds }
    }

    fn seats(&self) -> usize {
        if self.config.seats == 0 {
            self.points.len().min(SeatCount::MAX)
        } else {
            self.config.seats
        }
    }

    /// All the games, if no SPRT stops them early.
    pub(crate) fn games(&self) -> u64 {
        let entrants = self.points.len();
        let tables = match self.config.format {
            Format::RoundRobin => entrants * (entrants - 1) / 2,
            Format::Gauntlet | Format::Knockout => entrants - 1,
            Format::Swiss => entrants / 2 * self.swiss_rounds(),
            Format::Tables => entrants.div_ceil(self.seats()),
        };
        tables as u64 * self.config.games
    }

    /// The next round, given the results of all before it.
    pub(crate) fn next(&mut self, board: &Scoreboard) -> Option<Round> {
        self.settle(board);
        let (entrants, mut deals) = (self.points.len(), self.config.games);
        let tables = match self.config.format {
            _ if let Some(test) = self.test(board) => {
                deals = SPRT_BATCH.min(deals - self.next_deal);
                (test.verdict == Verdict::Undecided && deals > 0)
                    .then(|| Tables::Pairs(vec![[0, 1]]))?
            }
            Format::Swiss => (self.rounds < self.swiss_rounds()).then(|| self.swiss(board))?,
            Format::Knockout => self.knockout()?,
            _ if self.rounds > 0 => return None,
            Format::RoundRobin => Tables::Pairs(
                (0..entrants).flat_map(|a| (a + 1..entrants).map(move |b| [a, b])).collect(),
            ),
            Format::Gauntlet => Tables::Pairs((1..entrants).map(|b| [0, b]).collect()),
            Format::Tables => Tables::Drawn { entrants, seats: self.seats(), seed: self.seed },
        };
        if let (Tables::Pairs(pairs), Format::Swiss | Format::Knockout) =
            (&tables, self.config.format)
        {
            self.open = pairs.iter().map(|&[a, b]| ([a, b], board.between(a, b))).collect();
        }
        let round = Round {
            games: self.next_game..self.next_game + deals * tables.count(),
            first_deal: self.next_deal,
            tables,
        };
        self.rounds += 1;
        self.next_game = round.games.end;
        self.next_deal += deals;
        Some(round)
    }

    fn test(&self, board: &Scoreboard) -> Option<crate::Test> {
        let [wins, _, losses] = board.between(0, 1);
        self.config.test().map(|test| test.after(wins, losses))
    }

    /// Gives the last round's pairs their points.
    fn settle(&mut self, board: &Scoreboard) {
        for ([a, b], before) in std::mem::take(&mut self.open) {
            let [won, drawn, lost] = [0, 1, 2].map(|i| board.between(a, b)[i] - before[i]);
            // A tie goes to whoever has attacked more in the tournament, and then to the higher seed.
            let a_advances = (won, board.attack_rows(a), b) > (lost, board.attack_rows(b), a);
            let gains = match self.config.format {
                Format::Knockout => [a_advances, !a_advances].map(f64::from),
                _ => [won, lost].map(|wins| wins as f64 + drawn as f64 / 2.0),
            };
            self.points[a] += gains[0];
            self.points[b] += gains[1];
        }
    }

    /// From the top down, each meets the nearest in points among those it has met least.
    fn swiss(&mut self, board: &Scoreboard) -> Tables {
        let mut waiting: Vec<_> = (0..self.points.len()).collect();
        waiting.sort_by(|a, b| self.points[*b].total_cmp(&self.points[*a]));
        let byes = |entrant: usize| self.rested.iter().filter(|rested| **rested == entrant).count();
        if waiting.len() % 2 == 1
            && let Some(at) = (0..waiting.len()).rev().min_by_key(|at| byes(waiting[*at]))
        {
            self.points[waiting[at]] += self.config.games as f64;
            self.rested.push(waiting.remove(at));
        }
        let mut pairs = Vec::new();
        while let Some(at) = (1..waiting.len())
            .min_by_key(|at| board.between(waiting[0], waiting[*at]).iter().sum::<u64>())
        {
            let opponent = waiting.remove(at);
            pairs.push([waiting.remove(0), opponent]);
        }
        Tables::Pairs(pairs)
    }

    /// The highest seed meets the lowest. The top seeds sit out what it takes to leave a power of two.
    fn knockout(&mut self) -> Option<Tables> {
        let standing: Vec<_> =
            (0..self.points.len()).filter(|it| self.points[*it] >= self.rounds as f64).collect();
        if standing.len() < 2 {
            return None;
        }
        let (byes, playing) =
            standing.split_at(standing.len().next_power_of_two() - standing.len());
        for &entrant in byes {
            self.points[entrant] += 1.0;
        }
        let pair = |seed: usize| [playing[seed], playing[playing.len() - 1 - seed]];
        Some(Tables::Pairs((0..playing.len() / 2).map(pair).collect()))
    }

    /// The tables once [`Bracket::next`] has no more rounds.
    pub(crate) fn results(&self, board: &Scoreboard) -> Results {
        let has_points = matches!(self.config.format, Format::Swiss | Format::Knockout);
        board.results(has_points.then_some(&self.points), self.test(board))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Score;

    /// Plays a tournament in which the later entrant always wins.
    fn held(format: Format, entrants: usize) -> Results {
        let (mut board, config) = (
            Scoreboard::default(),
            TournamentConfig {
                format,
                games: 2,
                seats: if format == Format::Tables { 3 } else { 0 },
                ..TournamentConfig::default()
            },
        );
        (0..entrants).for_each(|entrant| assert_eq!(board.enter(&entrant.to_string()), entrant));
        let (mut bracket, mut games) = (Bracket::new(&config, entrants, 1), 0);
        while let Some(round) = bracket.next(&board) {
            for game in (1..=3).flat_map(|index| round.games_of(Shard { index, of: 3 })) {
                let seated = round.scheduled(game).1;
                let score = |&entrant: &usize| Score {
                    entrant,
                    place: seated.iter().filter(|it| **it >= entrant).count() as u8,
                    ..Score::default()
                };
                board.add(&seated.iter().map(score).collect::<Vec<_>>());
                games += 1;
            }
        }
        assert_eq!(games, bracket.games(), "{format} of {entrants}");
        bracket.results(&board)
    }

    #[test]
    fn every_format_plays_its_games_and_an_unbeaten_entrant_wins_a_knockout() {
        for entrants in 3..12 {
            for &format in Format::ALL {
                assert!(held(format, entrants).standings.iter().all(|line| line.games > 0));
            }
            let winner = held(Format::Knockout, entrants).standings.remove(0);
            assert_eq!(
                (winner.name, winner.points),
                ((entrants - 1).to_string(), Some(f64::from(entrants.next_power_of_two().ilog2())))
            );
        }
    }

    #[test]
    fn a_swiss_of_eight_finds_the_best_without_a_rematch() {
        let results = held(Format::Swiss, 8);
        assert_eq!(
            (results.standings[0].name.as_str(), results.standings[0].points),
            ("7", Some(8.0))
        );
        assert!(results.cross.iter().flatten().all(|games| games.iter().sum::<u64>() <= 2));
    }
}
