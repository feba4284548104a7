//! How someone plays, by the imitation paper's three measures and the sizes of their clears.

use std::iter::Sum;
use std::ops::Add;

use rayon::prelude::*;
use stackbout_bots::{BotError, BotFactory, play};
use stackbout_engine::{Game, Placement, Position, Rules, View, match_seed};

/// Counts over some games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    pub games: u64,
    pub pieces: u64,
    pub lines: u64,
    pub attack_rows: u64,
    /// Each piece's [`doubled_height`], summed.
    pub(crate) heights: u64,
    /// How often one, two, three and four rows cleared.
    pub(crate) clears: [u64; 4],
}

/// Twice the height of the piece's middle, which is a whole number.
pub(crate) fn doubled_height(placement: Placement) -> u64 {
    (placement.y() + placement.top()) as u64
}

/// Lets a bot play single games on rayon's current pool. Each gives its end, and what `watch` has
/// gathered from its placements.
pub fn watch_games<T: Default + Send>(
    bot: &dyn BotFactory,
    rules: Rules,
    (games, seed): (u64, u64),
    watch: impl Fn(&mut T, &View, Placement) + Send + Sync,
) -> impl ParallelIterator<Item = Result<(Game, T), BotError>> {
    (0..games).into_par_iter().map_init(
        || bot.build(),
        move |bot, index| {
            let mut seen = T::default();
            let watch = |view: &View, placement| watch(&mut seen, view, placement);
            let ended = play(rules, match_seed(seed, index), &mut [&mut **bot], watch)?;
            Ok((ended.games()[0].clone(), seen))
        },
    )
}

impl Style {
    /// Lets a bot play single games, on rayon's current pool. `rules` should have a limit.
    pub fn of_bot(
        bot: &dyn BotFactory,
        rules: Rules,
        games: u64,
        seed: u64,
    ) -> Result<Self, BotError> {
        let note =
            |style: &mut Self, view: &View, placement| style.note(&rules, view.game(), placement);
        let games = watch_games(bot, rules, (games, seed), note);
        games.map(|game| Ok(Self { games: 1, ..game?.1 })).sum()
    }

    /// Counts a placement that is about to be played in `game`.
    pub fn note(&mut self, rules: &Rules, game: &Game, placement: Placement) {
        let locked = Position::of(game).play(rules, placement.piece(), placement);
        let rows = locked.clear.rows;
        if rows > 0 {
            self.clears[rows.min(4) - 1] += 1;
        }
        self.pieces += 1;
        self.lines += rows as u64;
        self.attack_rows += locked.attack as u64;
        self.heights += doubled_height(placement);
    }

    /// Attack rows for every 100 lines.
    pub fn attack(&self) -> f64 {
        100.0 * self.attack_rows as f64 / self.lines.max(1) as f64
    }

    /// Lines a game.
    pub fn defence(&self) -> f64 {
        self.lines as f64 / self.games.max(1) as f64
    }

    /// The mean height of the middle of a piece, in rows above the floor.
    pub fn risk(&self) -> f64 {
        self.heights as f64 / 2.0 / self.pieces.max(1) as f64
    }

    /// The share of the lines that were cleared one, two, three and four at a time.
    pub fn line_shares(&self) -> [f64; 4] {
        [1, 2, 3, 4]
            .map(|rows| rows as f64 * self.clears[rows - 1] as f64 / self.lines.max(1) as f64)
    }
}

/// Counts from a file may be anything, so the sums saturate.
impl Add for Style {
    type Output = Self;

    fn add(self, other: Self) -> Self {
        Self {
            games: self.games + other.games,
            pieces: self.pieces.saturating_add(other.pieces),
            lines: self.lines.saturating_add(other.lines),
            attack_rows: self.attack_rows.saturating_add(other.attack_rows),
            heights: self.heights.saturating_add(other.heights),
            clears: std::array::from_fn(|size| self.clears[size] + other.clears[size]),
        }
    }
}

impl Sum for Style {
    fn sum<I: Iterator<Item = Self>>(styles: I) -> Self {
        styles.fold(Self::default(), Add::add)
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::Size;

    use super::*;

    #[test]
    fn a_quad_and_a_single_make_three_attack_rows_in_five_lines() {
        let (mut style, rules) = (Style { games: 2, ..Style::default() }, Rules::default());
        let upright = Placement::from_cells(&[[3, 0], [3, 1], [3, 2], [3, 3]]).unwrap();
        for rows in [&["###."; 4][..], &["###."], &[]] {
            style.note(
                &rules,
                &Game::on(
                    stackbout_engine::Board::from_rows(Size::new(4, 20).unwrap(), rows).unwrap(),
                    [],
                ),
                upright,
            );
        }
        assert_eq!((style.attack(), style.defence(), style.risk()), (60.0, 2.5, 2.0));
        assert_eq!(style.line_shares(), [0.2, 0.0, 0.0, 0.8]);
        assert_eq!(Style::default().attack(), 0.0);
    }
}
