//! Who plays whom. Every format is a run of rounds, each decided by the results before it.

use stackbout_engine::SeatCount;

use crate::manifest::LateEntry;
use crate::round::{Round, Tables};
use crate::sprt::PairCounter;
use crate::{Format, GameResult, Manifest, Results, Scoreboard, Test, TournamentConfig, Verdict};

/// The games between two looks at an SPRT, so that where it stops does not depend on the threads.
pub(crate) const SPRT_BATCH: u64 = 16;

pub(crate) struct Bracket {
    config: TournamentConfig,
    seed: u64,
    late: Vec<LateEntry>,
    /// The highest game that has a stored result. An SPRT does not stop short of it.
    pub(crate) last_stored: u64,
    is_over: bool,
    rounds: usize,
    next_game: u64,
    next_deal: u64,
    /// By entrant: points in a swiss, or rounds won in a knockout.
    points: Vec<f64>,
    /// Who has had a bye.
    rested: Vec<usize>,
    /// The last round's pairs, each with how they stood before it.
    open: Vec<([usize; 2], [u64; 3])>,
    pairs: PairCounter,
}

impl Bracket {
    pub(crate) fn new(config: &TournamentConfig, entrants: usize, seed: u64) -> Self {
        Self {
            config: config.clone(),
            seed,
            late: Vec::new(),
            last_stored: 0,
            is_over: false,
            rounds: 0,
            next_game: 1,
            next_deal: 0,
            points: vec![0.0; entrants],
            rested: Vec::new(),
            open: Vec::new(),
            pairs: PairCounter::default(),
        }
    }

    pub(crate) fn of(manifest: &Manifest, config: &TournamentConfig) -> Self {
        let late = manifest.late.clone();
        Self { late, ..Self::new(config, manifest.entrants.len(), manifest.seed) }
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
            Format::Swiss => entrants / 2 * self.config.swiss_rounds(entrants),
            Format::Tables => entrants.div_ceil(self.seats()),
        };
        tables as u64 * self.config.games
    }

    /// The next round, given the results of all before it.
    pub(crate) fn next(&mut self, board: &Scoreboard) -> Option<Round> {
        self.settle(board);
        let round = self.draw(board);
        self.is_over = round.is_none();
        self.rounds += 1;
        self.next_game = round.as_ref()?.games.end;
        round
    }

    fn draw(&mut self, board: &Scoreboard) -> Option<Round> {
        let (entrants, mut deals) = (self.points.len(), self.config.games);
        let tables = match self.config.format {
            _ if let Some(test) = self.config.test() => {
                deals = SPRT_BATCH.min(deals - self.next_deal);
                let goes_on = self.next_game <= self.last_stored
                    || test.after(self.pairs.pairs).verdict == Verdict::Undecided;
                (goes_on && deals > 0).then(|| Tables::Pairs(vec![[0, 1]]))?
            }
            Format::Swiss if self.rounds < self.config.swiss_rounds(entrants) => self.swiss(board),
            Format::Knockout => self.knockout()?,
            Format::RoundRobin | Format::Gauntlet if self.rounds == 0 => {
                return Some(self.all_meetings());
            }
            Format::Tables if self.rounds == 0 => Tables::Drawn { entrants, seats: self.seats() },
            _ => return None,
        };
        if let (Tables::Pairs(pairs), Format::Swiss | Format::Knockout) =
            (&tables, self.config.format)
        {
            self.open = pairs.iter().map(|&[a, b]| ([a, b], board.between(a, b))).collect();
        }
        let mut round = Round::new(self.next_game, self.seed);
        round.add(tables, self.next_deal..self.next_deal + deals, self.seed);
        self.next_deal += deals;
        Some(round)
    }

    /// The one round of a round robin or a gauntlet. Late entrants first catch up with the others,
    /// and then all play on together.
    fn all_meetings(&self) -> Round {
        let sizes = self.late.iter().map(|it| (it.entrants, it.games));
        let sizes = sizes.chain([(self.points.len(), self.config.games)]);
        let seeds = [self.seed].into_iter().chain(self.late.iter().map(|it| it.seed));
        let (mut round, mut entered, mut dealt) = (Round::new(1, self.seed), 0, 0);
        for ((entrants, games), seed) in sizes.zip(seeds) {
            let firsts = if self.config.format == Format::Gauntlet { 1 } else { entrants };
            let pairs = (0..firsts).flat_map(|a| (a + 1..entrants).map(move |b| [a, b]));
            let new = pairs.clone().filter(|[_, b]| *b >= entered);
            round.add(Tables::Pairs(new.collect()), 0..dealt, seed);
            round.add(Tables::Pairs(pairs.collect()), dealt..games, seed);
            (entered, dealt) = (entrants, games);
        }
        round
    }

    pub(crate) fn add(&mut self, result: &GameResult) {
        if self.config.sprt.is_some() {
            self.pairs.add(result);
        }
    }

    /// It has a verdict only at the end, since the LLR may cross a bound and come back between two
    /// looks.
    pub(crate) fn test(&self, board: &Scoreboard) -> Option<Test> {
        let test = self.config.test()?.after(self.pairs.pairs);
        let verdict = if self.is_over { test.verdict } else { Verdict::Undecided };
        Some(Test { verdict, games: board.between(0, 1), ..test })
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

    /// The tables so far. Points are those of the rounds that are over.
    pub(crate) fn results(&self, board: &Scoreboard) -> Results {
        let has_points = matches!(self.config.format, Format::Swiss | Format::Knockout);
        board.results(has_points.then_some(&self.points), self.test(board))
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Score, Shard};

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
                let seated = round.seated(game);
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
    fn late_entrants_and_more_games_renumber_nothing_and_leave_no_gap() {
        let schedule = |entrants, games, late: &[(usize, u64)]| {
            let config = TournamentConfig { games, ..TournamentConfig::default() };
            let late = late.iter().map(|&(entrants, games)| LateEntry { entrants, games, seed: 9 });
            let bracket = Bracket { late: late.collect(), ..Bracket::new(&config, entrants, 1) };
            let round = bracket.all_meetings();
            let game = |it| (round.seated(it), round.seed(it, false), round.seed(it, true));
            Vec::from_iter(round.games.clone().map(game))
        };
        let (first, second) = (schedule(3, 3, &[]), schedule(5, 4, &[(3, 3)]));
        let third = schedule(6, 7, &[(3, 3), (5, 4)]);
        assert!(second.starts_with(&first) && third.starts_with(&second));

        let shared = |games: &[(Vec<usize>, u64, u64)]| {
            let mut games = Vec::from_iter(games.iter().map(|it| (it.0.clone(), it.1)));
            games.sort();
            games
        };
        let at_once = schedule(6, 7, &[]);
        assert_eq!(shared(&third), shared(&at_once));
        let is_published = |game: &(_, _, u64)| at_once.iter().any(|it| it.2 == game.2);
        assert!(!third[first.len()..].iter().any(is_published));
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
