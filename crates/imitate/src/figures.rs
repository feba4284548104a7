//! The figures by which two players' games are compared.

use std::collections::BTreeMap;
use std::iter::Sum;
use std::time::Duration;

use stackbout_engine::{Ending, Game, Placement, Position, Rules, Spin};
use stackbout_record::Decision;

/// Counts over some play.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Figures {
    counts: [u64; Count::Micros as usize + 1],
    /// How many thinking times fell in each step of one percent.
    times: BTreeMap<u16, u64>,
}

#[derive(Clone, Copy)]
pub(crate) enum Count {
    Games,
    Pieces,
    /// Games that were lost by topping out or under garbage.
    Deaths,
    NewHoles,
    /// These four are of the board before each placement.
    Height,
    Holes,
    Bumpiness,
    HighStacks,
    Singles,
    Doubles,
    Triples,
    Quads,
    TSpins,
    Holds,
    Attack,
    Micros,
}

/// One line of a comparison.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Figure {
    PiecesAGame,
    PiecesADeath,
    NewHoles,
    Height,
    Singles,
    Doubles,
    Triples,
    Quads,
    TSpins,
    Holds,
    Attack,
    Speed,
    MedianThink,
}

impl Figure {
    pub const ALL: [Self; 13] = [
        Self::PiecesAGame,
        Self::PiecesADeath,
        Self::NewHoles,
        Self::Height,
        Self::Singles,
        Self::Doubles,
        Self::Triples,
        Self::Quads,
        Self::TSpins,
        Self::Holds,
        Self::Attack,
        Self::Speed,
        Self::MedianThink,
    ];

    /// Its key in JSON, and its label in a table.
    pub fn names(self) -> (&'static str, &'static str) {
        match self {
            Self::PiecesAGame => ("pieces_per_game", "pieces a game"),
            Self::PiecesADeath => ("pieces_per_top_out", "pieces for each top-out"),
            Self::NewHoles => ("new_holes_per_100", "new holes in 100 pieces"),
            Self::Height => ("stack_height", "mean stack height"),
            Self::Singles => ("singles_percent", "% of lines in singles"),
            Self::Doubles => ("doubles_percent", "% of lines in doubles"),
            Self::Triples => ("triples_percent", "% of lines in triples"),
            Self::Quads => ("quads_percent", "% of lines in quads"),
            Self::TSpins => ("t_spins_per_1000", "T-spins in 1,000 pieces"),
            Self::Holds => ("holds_percent", "% of pieces with a hold"),
            Self::Attack => ("attack_per_100", "attack in 100 pieces"),
            Self::Speed => ("pieces_per_second", "pieces a second"),
            Self::MedianThink => ("median_think_ms", "median thinking time, ms"),
        }
    }

    /// Whether a player would notice the difference between these two values.
    pub fn differs(self, teacher: f64, imitator: f64) -> bool {
        let (gap, larger) = ((teacher - imitator).abs(), teacher.max(imitator));
        match self {
            Self::PiecesAGame | Self::PiecesADeath => larger > 1.4 * teacher.min(imitator),
            Self::NewHoles | Self::Attack => gap > 1.0 && gap > 0.2 * teacher,
            Self::Height => gap > 1.2,
            Self::Singles | Self::Doubles | Self::Triples | Self::Quads => gap > 8.0,
            Self::TSpins => gap > 2.0 && gap > teacher / 3.0,
            Self::Holds => gap > 5.0,
            Self::Speed => gap > 0.2 * teacher,
            Self::MedianThink => gap > 0.1 * teacher,
        }
    }
}

/// Games that were won, cut short or left say only that the player lasted that long.
pub(crate) fn is_death(ending: Ending) -> bool {
    matches!(ending, Ending::ToppedOut | Ending::Buried)
}

impl Figures {
    /// Of one seat's decisions in one game.
    pub fn of_game(rules: &Rules, decisions: &[Decision]) -> Self {
        let mut figures = Self::default();
        for decision in decisions {
            figures.note(rules, &decision.game, decision.placement, decision.think);
        }
        if let Some(last) = decisions.last() {
            figures.end_game(last.finish.is_some_and(|finish| is_death(finish.ending)));
        }
        figures
    }

    /// Counts a placement that is about to be played in `game`.
    pub fn note(&mut self, rules: &Rules, game: &Game, placement: Placement, think: Duration) {
        let (before, mut after) = (&game.board, Position::of(game));
        let locked = after.play(rules, placement.piece(), placement);
        self.add(Count::Pieces, 1);
        self.add(Count::NewHoles, after.board.holes().saturating_sub(before.holes()));
        self.add(Count::Height, before.stack_height());
        self.add(Count::Holes, before.holes());
        self.add(Count::Bumpiness, before.bumpiness());
        self.add(Count::HighStacks, (3 * before.stack_height() > 2 * before.height()).into());
        if let Some(size) = locked.clear.rows.checked_sub(1) {
            self.add(
                [Count::Singles, Count::Doubles, Count::Triples, Count::Quads][size.min(3)],
                1,
            );
        }
        self.add(Count::TSpins, (placement.spin() == Spin::Full).into());
        self.add(Count::Holds, placement.hold().into());
        self.add(Count::Attack, locked.attack);
        if !think.is_zero() {
            let micros = think.min(Duration::from_secs(30)).as_micros();
            self.add(Count::Micros, micros as usize);
            *self.times.entry((100.0 * libm::log(micros as f64)).round() as u16).or_default() += 1;
        }
    }

    pub(crate) fn end_game(&mut self, died: bool) {
        self.add(Count::Games, 1);
        self.add(Count::Deaths, died.into());
    }

    fn add(&mut self, count: Count, amount: usize) {
        self.counts[count as usize] += amount as u64;
    }

    pub(crate) fn count(&self, count: Count) -> f64 {
        self.counts[count as usize] as f64
    }

    pub(crate) fn per_piece(&self, count: Count) -> f64 {
        self.count(count) / self.count(Count::Pieces).max(1.0)
    }

    pub fn pieces(&self) -> u64 {
        self.counts[Count::Pieces as usize]
    }

    pub fn games(&self) -> u64 {
        self.counts[Count::Games as usize]
    }

    pub fn deaths(&self) -> u64 {
        self.counts[Count::Deaths as usize]
    }

    /// None where the play does not tell, as for a speed without times.
    pub fn get(&self, figure: Figure) -> Option<f64> {
        let ratio = |top: f64, bottom: f64| (bottom > 0.0).then(|| top / bottom);
        let per = |pieces: f64, count| ratio(pieces * self.count(count), self.count(Count::Pieces));
        let clears = [Count::Singles, Count::Doubles, Count::Triples, Count::Quads];
        let lines = [0, 1, 2, 3].map(|size| (size + 1) as f64 * self.count(clears[size]));
        let share = |size: usize| ratio(100.0 * lines[size], lines.iter().sum());
        let timed: u64 = self.times.values().sum();
        match figure {
            Figure::PiecesAGame => ratio(self.count(Count::Pieces), self.count(Count::Games)),
            Figure::PiecesADeath => ratio(self.count(Count::Pieces), self.count(Count::Deaths)),
            Figure::NewHoles => per(100.0, Count::NewHoles),
            Figure::Height => per(1.0, Count::Height),
            Figure::Singles => share(0),
            Figure::Doubles => share(1),
            Figure::Triples => share(2),
            Figure::Quads => share(3),
            Figure::TSpins => per(1000.0, Count::TSpins),
            Figure::Holds => per(100.0, Count::Holds),
            Figure::Attack => per(100.0, Count::Attack),
            Figure::Speed => ratio(1e6 * timed as f64, self.count(Count::Micros)),
            Figure::MedianThink => {
                let mut so_far = 0;
                let (step, _) = self.times.iter().find(|(_, count)| {
                    so_far += **count;
                    2 * so_far >= timed
                })?;
                Some(libm::exp(f64::from(*step) / 100.0) / 1000.0)
            }
        }
    }

    /// Forgets the times, as when they are only a program's time to compute.
    pub(crate) fn without_times(mut self) -> Self {
        self.counts[Count::Micros as usize] = 0;
        Self { times: BTreeMap::new(), ..self }
    }

    pub fn merge(&mut self, other: &Self) {
        for (own, other) in self.counts.iter_mut().zip(other.counts) {
            *own += other;
        }
        for (step, count) in &other.times {
            *self.times.entry(*step).or_default() += count;
        }
    }
}

impl Sum for Figures {
    fn sum<I: Iterator<Item = Self>>(parts: I) -> Self {
        let mut all = Self::default();
        for part in parts {
            all.merge(&part);
        }
        all
    }
}
