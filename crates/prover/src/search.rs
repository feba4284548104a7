//! Solves the game at one height, with the moves of one method.
//!
//! The search is optimistic. It takes every position for safe, and gives it a reply to each piece
//! that the adversary may choose. A position with no reply left to some piece is lost, and all that
//! counted on it choose again. When nothing is left to do, the replies are a strategy that never
//! loses; and if a first position is lost, every move has been refuted.

use std::hash::BuildHasher;

use arrayvec::ArrayVec;
use hashbrown::{DefaultHashBuilder, HashTable};
use multiversion::multiversion;
use stackbout_engine::{Board, Piece, PieceSet, Size};

use crate::Method;
use crate::position::{Key, Packing, mirror_set};

const NONE: u32 = u32::MAX;

#[derive(Clone, Copy, PartialEq, Eq)]
enum Status {
    /// It has no replies, since nothing has needed them.
    Idle,
    Trusted,
    Lost,
}

/// A position's answer to one piece. Those that lead to the same position form a list.
#[derive(Clone, Copy)]
struct Reply {
    leads_to: u32,
    next: u32,
}

pub(crate) enum Outcome {
    /// A strategy, and the greatest height that it needs.
    Safe(Vec<Key>, usize),
    Lost,
    Unfinished,
}

pub(crate) struct Search {
    pub(crate) packing: Packing,
    method: Method,
    pieces: Vec<Piece>,
    hasher: DefaultHashBuilder,
    numbers: HashTable<u32>,
    /// All by a position's number. It has a reply for each piece.
    keys: Vec<u64>,
    status: Vec<Status>,
    first_dependent: Vec<u32>,
    replies: Vec<Reply>,
    /// The empty board, with each way to begin the previews, comes first.
    roots: usize,
    /// Positions that may need replies.
    open: Vec<u32>,
}

impl Search {
    pub(crate) fn new(pieces: PieceSet, size: Size, previews: usize, method: Method) -> Self {
        let mirror = method.is_symmetric() && mirror_set(pieces) == pieces;
        let mut search = Self {
            packing: Packing { size, previews, lanes: method.keeps_lanes(), mirror },
            method,
            pieces: pieces.iter().collect(),
            hasher: DefaultHashBuilder::default(),
            numbers: HashTable::new(),
            keys: Vec::new(),
            status: Vec::new(),
            first_dependent: Vec::new(),
            replies: Vec::new(),
            roots: 0,
            open: Vec::new(),
        };
        let kinds = search.pieces.len();
        for opening in 0..kinds.pow(previews as u32) {
            let known =
                (0..previews).map(|at| search.pieces[opening / kinds.pow(at as u32) % kinds]);
            let key = search.packing.pack(&Board::empty(size), &known.collect::<Vec<_>>());
            if search.find(&key).is_none() {
                search.add(&key);
            }
        }
        search.roots = search.positions();
        search.open.extend(0..search.roots as u32);
        search
    }

    pub(crate) fn positions(&self) -> usize {
        self.status.len()
    }

    /// The most memory that a position takes, with the room that growing tables keep spare.
    pub(crate) fn bytes_a_position(&self) -> usize {
        (8 * self.packing.words() + 8 * self.pieces.len() + 9) * 3 / 2 + 18
    }

    fn key(&self, number: u32) -> &[u64] {
        &self.keys[number as usize * self.packing.words()..][..self.packing.words()]
    }

    fn find(&self, key: &[u64]) -> Option<u32> {
        self.numbers.find(self.hasher.hash_one(key), |number| self.key(*number) == key).copied()
    }

    fn add(&mut self, key: &[u64]) -> u32 {
        let (number, words) = (self.positions() as u32, key.len());
        self.keys.extend_from_slice(key);
        self.status.push(Status::Idle);
        self.first_dependent.push(NONE);
        self.replies.extend(self.pieces.iter().map(|_| Reply { leads_to: NONE, next: NONE }));
        let hash =
            |number: &u32| self.hasher.hash_one(&self.keys[*number as usize * words..][..words]);
        self.numbers.insert_unique(hash(&number), number, hash);
        number
    }

    /// Finds a reply that is not known to lose. Returns whether there is one.
    fn choose(&mut self, reply: u32) -> bool {
        let number = reply / self.pieces.len() as u32;
        let piece = reply as usize % self.pieces.len();
        let Some((found, key)) = best_reply(self, number, self.pieces[piece]) else { return false };
        let leads_to = found.unwrap_or_else(|| self.add(&key));
        let next = std::mem::replace(&mut self.first_dependent[leads_to as usize], reply);
        self.replies[reply as usize] = Reply { leads_to, next };
        if self.status[leads_to as usize] == Status::Idle {
            self.open.push(leads_to);
        }
        true
    }

    fn owner(&self, reply: u32) -> usize {
        reply as usize / self.pieces.len()
    }

    fn dependents(&self, number: usize) -> impl Iterator<Item = u32> {
        let some = |reply: u32| Some(reply).filter(|reply| *reply != NONE);
        std::iter::successors(some(self.first_dependent[number]), move |reply| {
            some(self.replies[*reply as usize].next)
        })
    }

    /// Runs until the game is solved, or `must_stop` says so for this many positions.
    pub(crate) fn run(&mut self, mut must_stop: impl FnMut(usize) -> bool) -> Outcome {
        let (kinds, mut unanswered, mut steps) = (self.pieces.len() as u32, Vec::new(), 0u32);
        loop {
            while let Some(reply) = unanswered.pop() {
                let owner = self.owner(reply);
                if self.status[owner] != Status::Lost && !self.choose(reply) {
                    self.status[owner] = Status::Lost;
                    if owner < self.roots {
                        return Outcome::Lost;
                    }
                    unanswered.extend(self.dependents(owner));
                }
            }
            steps = steps.wrapping_add(1);
            if steps.is_multiple_of(1024) && must_stop(self.positions()) {
                return Outcome::Unfinished;
            }
            let Some(number) = self.open.pop() else { return self.strategy() };
            let is_alive = |reply| self.status[self.owner(reply)] != Status::Lost;
            let is_needed =
                (number as usize) < self.roots || self.dependents(number as usize).any(is_alive);
            if self.status[number as usize] == Status::Idle && is_needed {
                self.status[number as usize] = Status::Trusted;
                unanswered.extend(number * kinds..(number + 1) * kinds);
            }
        }
    }

    /// The positions that the replies can reach.
    fn strategy(&self) -> Outcome {
        let (mut reached, mut height) = ((0..self.roots as u32).collect::<Vec<_>>(), 1);
        let (mut is_reached, mut done) = (vec![false; self.positions()], 0);
        is_reached[..self.roots].fill(true);
        while let Some(&number) = reached.get(done) {
            let replies = &self.replies[number as usize * self.pieces.len()..];
            for (&piece, Reply { leads_to, .. }) in self.pieces.iter().zip(replies) {
                let (mut position, mut least) = (self.packing.unpack(self.key(number)), usize::MAX);
                let piece = position.advance(piece);
                self.method.moves(&position.board, piece, |drop, after| {
                    if self.packing.pack(after, &position.known)[..] == *self.key(*leads_to) {
                        least = least.min(drop.top());
                    }
                });
                height = height.max(least);
                if !std::mem::replace(&mut is_reached[*leads_to as usize], true) {
                    reached.push(*leads_to);
                }
            }
            done += 1;
        }
        Outcome::Safe(
            reached.iter().map(|it| self.key(*it).iter().copied().collect()).collect(),
            height,
        )
    }
}

/// The position to move to when the adversary chooses `piece`, with its number if it has one.
///
/// One that is already trusted costs nothing more, which keeps the strategy small. Otherwise the
/// tidiest is the likeliest to hold.
#[multiversion(targets("x86_64+popcnt+lzcnt+bmi1+bmi2+avx2"))]
fn best_reply(search: &Search, number: u32, piece: Piece) -> Option<(Option<u32>, Key)> {
    let mut position = search.packing.unpack(search.key(number));
    let (piece, mut options) = (position.advance(piece), ArrayVec::<_, 64>::new());
    search.method.moves(
        &position.board,
        piece,
        #[inline(always)]
        |drop, after| {
            let untidiness = 8 * after.holes() + 2 * drop.top() + after.bumpiness();
            options.push((untidiness, search.packing.pack(after, &position.known)));
        },
    );
    let (mut best, mut least) = (None, (true, usize::MAX));
    for (untidiness, key) in &options {
        if (false, *untidiness) < least {
            let found = search.find(key);
            let status = found.map_or(Status::Idle, |it| search.status[it as usize]);
            let cost = (status != Status::Trusted, *untidiness);
            if status != Status::Lost && cost < least {
                (best, least) = (Some((found, key)), cost);
            }
        }
    }
    best.map(|(found, key)| (found, key.clone()))
}
