//! The games of one round: their numbers, their seats and their seeds.

use std::collections::HashMap;
use std::ops::Range;

use stackbout_engine::{Stream, match_seed};

use crate::Shard;

/// Added to a game's number, it gives one that is apart from those of all deals.
const UNSHARED: u64 = (1 << 62) - 1;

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

pub(crate) enum Tables {
    Pairs(Vec<[usize; 2]>),
    /// Drawn afresh for each deal. The last table is filled up with players from the first.
    Drawn {
        entrants: usize,
        seats: usize,
    },
}

impl Tables {
    fn count(&self) -> u64 {
        match self {
            Self::Pairs(pairs) => pairs.len() as u64,
            Self::Drawn { entrants, seats } => entrants.div_ceil(*seats) as u64,
        }
    }
}

/// Games in which each of some deals is played at every one of some tables.
struct Block {
    games: Range<u64>,
    first_deal: u64,
    tables: Tables,
    /// What the seeds of games with a program derive from.
    program_seed: u64,
}

/// Games that can be played at once.
pub(crate) struct Round {
    pub(crate) games: Range<u64>,
    seed: u64,
    /// There are several where entrants came late.
    blocks: Vec<Block>,
}

impl Round {
    /// One without games so far.
    pub(crate) fn new(first_game: u64, seed: u64) -> Self {
        Self { games: first_game..first_game, seed, blocks: Vec::new() }
    }

    pub(crate) fn add(&mut self, tables: Tables, deals: Range<u64>, program_seed: u64) {
        let first = self.games.end;
        self.games.end += (deals.end - deals.start) * tables.count();
        let games = first..self.games.end;
        self.blocks.push(Block { games, first_deal: deals.start, tables, program_seed });
    }

    /// The block, the deal and the table of one of its games.
    fn locate(&self, game: u64) -> (&Block, u64, u64) {
        let block = &self.blocks[self.blocks.partition_point(|block| block.games.end <= game)];
        let within = game - block.games.start;
        (block, block.first_deal + within / block.tables.count(), within % block.tables.count())
    }

    /// The game's entrants, by seat. From one deal to the next, a pair swaps its seats.
    pub(crate) fn seated(&self, game: u64) -> Vec<usize> {
        let (block, deal, table) = self.locate(game);
        let mut seated = match block.tables {
            Tables::Pairs(ref pairs) => pairs[table as usize].to_vec(),
            Tables::Drawn { entrants, seats } => {
                let mut order: Vec<_> = (0..entrants).collect();
                Stream::new(self.seed, deal).shuffle(&mut order);
                order.into_iter().cycle().skip(table as usize * seats).take(seats).collect()
            }
        };
        seated.rotate_left(deal as usize % 2);
        seated
    }

    /// Another program could remember a sequence of pieces, so it never gets one twice.
    pub(crate) fn seed(&self, game: u64, has_program: bool) -> u64 {
        match self.locate(game) {
            (block, ..) if has_program => match_seed(block.program_seed, UNSHARED + game),
            (_, deal, _) => match_seed(self.seed, deal),
        }
    }

    /// Each shard gets a like share of every pairing, however slow that is.
    pub(crate) fn games_of(&self, shard: Shard) -> impl Iterator<Item = u64> + Send {
        self.games.clone().filter(move |game| {
            let (_, deal, table) = self.locate(*game);
            shard.has(deal + table)
        })
    }
}
