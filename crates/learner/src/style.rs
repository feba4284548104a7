//! How someone plays, by the imitation paper's three measures and the sizes of their clears.

use std::iter::Sum;

use rayon::prelude::*;
use stackbout_bots::{BotError, BotFactory, play};
use stackbout_engine::{Game, Placement, Rules, match_seed};

use crate::Episode;
use crate::episode::Example;

/// Counts over some games.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Style {
    games: u64,
    /// Placements that cleared no row, one row, and so on.
    clears: [u64; 5],
    attack: u64,
    /// Twice the height of each piece's middle, summed.
    heights: u64,
}

impl Style {
    pub fn of_episodes(episodes: &[Episode]) -> Self {
        episodes
            .iter()
            .filter(|it| !it.decisions.is_empty())
            .map(|it| Self::of_examples(it.examples()))
            .sum()
    }

    /// Lets a bot play single games, on rayon's current pool. `rules` should have a limit.
    pub fn of_bot(
        bot: &dyn BotFactory,
        rules: Rules,
        games: u64,
        seed: u64,
    ) -> Result<Self, BotError> {
        let game = |index| {
            let mut style = Self { games: 1, ..Self::default() };
            play(rules, match_seed(seed, index), &mut [&mut *bot.build()], |view, placement| {
                style.add(&rules, view.game(), placement);
            })?;
            Ok(style)
        };
        (0..games).into_par_iter().map(game).sum()
    }

    /// The style of some decisions, as one game.
    pub(crate) fn of_examples<'a>(examples: impl Iterator<Item = Example<'a>>) -> Self {
        let mut style = Self { games: 1, ..Self::default() };
        examples.for_each(|it| style.add(it.rules, &it.decision.game, it.decision.placement));
        style
    }

    fn add(&mut self, rules: &Rules, game: &Game, placement: Placement) {
        let mut board = game.board;
        let rows = (board.lock(placement, rules.overflow).count_ones() as usize).min(4);
        let clear = game.streak.clear(rows, placement.spin(), board.pile_height() == 0);
        self.clears[rows] += 1;
        self.attack += rules.attack_table.rows(&clear) as u64;
        self.heights += (placement.y() + placement.top()) as u64;
    }

    pub fn games(&self) -> u64 {
        self.games
    }

    pub fn pieces(&self) -> u64 {
        self.clears.iter().sum()
    }

    pub fn lines(&self) -> u64 {
        (0..).zip(self.clears).map(|(rows, count)| rows * count).sum()
    }

    /// Attack rows for every 100 lines.
    pub fn attack(&self) -> f64 {
        ratio(100 * self.attack, self.lines())
    }

    /// Lines a game.
    pub fn defence(&self) -> f64 {
        ratio(self.lines(), self.games)
    }

    /// The mean height of the middle of a piece, in rows above the floor.
    pub fn risk(&self) -> f64 {
        ratio(self.heights, 2 * self.pieces())
    }

    /// The share of the lines that were cleared one, two, three and four at a time.
    pub fn line_shares(&self) -> [f64; 4] {
        [1, 2, 3, 4].map(|rows| ratio(rows as u64 * self.clears[rows], self.lines()))
    }
}

fn ratio(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

impl Sum for Style {
    fn sum<I: Iterator<Item = Self>>(styles: I) -> Self {
        styles.fold(Self::default(), |all, one| Self {
            games: all.games + one.games,
            clears: std::array::from_fn(|rows| all.clears[rows] + one.clears[rows]),
            attack: all.attack + one.attack,
            heights: all.heights + one.heights,
        })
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
            style.add(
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
