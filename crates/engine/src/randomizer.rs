//! Randomizers. Those from `skewed` to `adaptive` are from Spiel, Bertel and Kayali's study of
//! difficulty.

use arrayvec::ArrayVec;

use crate::random::Purpose;
use crate::{Board, Game, Piece, PieceSet, Rules, Stream, word_enum};

word_enum! {
    /// How the next piece is chosen. Each keeps to the rules' set of pieces.
    #[non_exhaustive]
    pub enum Randomizer {
        /// Every piece is as likely as any other, whatever came before.
        Uniform = "uniform",
        /// One of each piece in random order, again and again.
        Bag = "bag",
        /// Each in turn, in the order I, O, T, S, Z, J, L.
        Cycle = "cycle",
        /// Half are S or Z.
        Skewed = "skewed",
        /// 39 in a hundred are S or Z.
        MildSkewed = "mild-skewed",
        /// Any piece that can be dropped without making a hole.
        Nicetris = "nicetris",
        /// Any piece that cannot, or O.
        BustHead = "bust-head",
        /// Moves among the others: to harder ones while the stack is low and flat, and back when not.
        Adaptive = "adaptive",
        /// As on the NES: a repeat is drawn again, once.
        Nes = "nes",
    }
}

impl Randomizer {
    /// Those that do not adapt, from the easiest to the hardest.
    pub const BY_DIFFICULTY: [Self; 6] =
        [Self::Nicetris, Self::Bag, Self::Uniform, Self::MildSkewed, Self::Skewed, Self::BustHead];

    /// Whether it looks at the board, so that the seats of a match get different pieces.
    pub fn reads_board(self) -> bool {
        matches!(self, Self::Nicetris | Self::BustHead | Self::Adaptive)
    }
}

type Pieces = ArrayVec<Piece, 7>;

/// One seat's source of pieces. All seats start from the same stream.
#[derive(Clone, Debug)]
pub(crate) struct PieceSource {
    randomizer: Randomizer,
    pieces: Pieces,
    bag: Pieces,
    last: Option<Piece>,
    /// Where `Adaptive` stands: `PLACEMENTS_A_STEP` for each place in `BY_DIFFICULTY`.
    pressure: usize,
    stream: Stream,
}

/// So many placements in a row on an easy stack bring the next harder randomizer.
const PLACEMENTS_A_STEP: usize = 6;

impl PieceSource {
    pub(crate) fn new(rules: &Rules, seed: u64) -> Self {
        Self {
            randomizer: rules.randomizer,
            pieces: rules.pieces.iter().collect(),
            bag: Pieces::new(),
            last: None,
            pressure: 2 * PLACEMENTS_A_STEP + PLACEMENTS_A_STEP / 2,
            stream: Stream::of_match(seed, Purpose::Pieces, 0),
        }
    }

    /// Takes out of the bag what a game in progress shows to have been dealt from it.
    pub(crate) fn after(mut self, rules: &Rules, game: &Game) -> Self {
        self.bag = game.left_in_bag(rules).into_iter().flat_map(PieceSet::iter).collect();
        self.last = game.queue.last().copied();
        self
    }

    /// Notes the board that a placement has left.
    #[inline]
    pub(crate) fn observe(&mut self, board: &Board) {
        if self.randomizer != Randomizer::Adaptive {
            return;
        }
        // As if on 10 by 20, where the study's people averaged 7.9 ± 1.9 and 18.1 ± 3.0.
        let stack = board.stack_height() * 20 / board.height();
        let bumpiness = board.bumpiness() * 9 / (board.width() - 1);
        if stack >= 10 || bumpiness >= 21 {
            // Help has to come faster than a challenge.
            self.pressure = self.pressure.saturating_sub(3);
        } else if stack <= 6 && bumpiness <= 15 {
            self.pressure =
                (self.pressure + 1).min(Randomizer::BY_DIFFICULTY.len() * PLACEMENTS_A_STEP - 1);
        }
    }

    /// A piece that has been shown never changes, so with previews `board` is some moves early.
    #[inline]
    pub(crate) fn next(&mut self, board: &Board) -> Piece {
        match self.randomizer {
            Randomizer::Uniform => self.pieces[self.stream.below(self.pieces.len())],
            randomizer => self.next_by(randomizer, board),
        }
    }

    fn next_by(&mut self, randomizer: Randomizer, board: &Board) -> Piece {
        use Piece::*;
        let among = |wanted: &dyn Fn(Piece) -> bool| {
            self.pieces.iter().copied().filter(|it| wanted(*it)).collect::<Pieces>()
        };
        let fits = |piece| board.drops(piece).any(|drop| board.with(drop).holes() == board.holes());
        let pool = match randomizer {
            Randomizer::Uniform => self.pieces.clone(),
            Randomizer::Bag | Randomizer::Cycle => {
                if self.bag.is_empty() {
                    self.bag = self.pieces.clone();
                }
                let drawn = if randomizer == Randomizer::Bag {
                    self.stream.below(self.bag.len())
                } else {
                    0
                };
                return self.bag.remove(drawn);
            }
            Randomizer::Skewed | Randomizer::MildSkewed => {
                let skew =
                    self.stream.below(100) < if randomizer == Randomizer::Skewed { 50 } else { 39 };
                among(&|piece| matches!(piece, S | Z) == skew)
            }
            Randomizer::Nicetris => match among(&fits) {
                none if none.is_empty() => among(&|piece| matches!(piece, O | I | L)),
                fitting => fitting,
            },
            Randomizer::BustHead => match among(&|piece| !fits(piece)) {
                none if none.is_empty() => among(&|piece| matches!(piece, O | S | Z)),
                misfits => among(&|piece| piece == O || misfits.contains(&piece)),
            },
            Randomizer::Nes => {
                let piece = nes_piece(self.last, self.stream.below(8), self.stream.below(8));
                self.last = Some(piece);
                among(&|other| other == piece)
            }
            Randomizer::Adaptive => {
                return self
                    .next_by(Randomizer::BY_DIFFICULTY[self.pressure / PLACEMENTS_A_STEP], board);
            }
        };
        let pool = if pool.is_empty() { &self.pieces } else { &pool };
        pool[self.stream.below(pool.len())]
    }
}

/// The NES's choice for two rolls from 0 to 7. The second counts only if the first is 7 or repeats
/// the last piece, and is offset by the number that the game has for that piece, so it is not fair.
fn nes_piece(last: Option<Piece>, first: usize, second: usize) -> Piece {
    use Piece::*;
    const PIECES: [(Piece, usize); 7] =
        [(T, 2), (J, 7), (Z, 8), (O, 10), (S, 11), (L, 14), (I, 18)];
    match PIECES.get(first) {
        Some(&(piece, _)) if Some(piece) != last => piece,
        _ => {
            let offset = PIECES.iter().find(|it| Some(it.0) == last).map_or(0, |it| it.1);
            PIECES[(second + offset) % 7].0
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::board::tests::board;

    fn source(randomizer: Randomizer, pieces: &str) -> PieceSource {
        PieceSource::new(
            &Rules { randomizer, pieces: pieces.parse().unwrap(), ..Rules::default() },
            1,
        )
    }

    fn deal(randomizer: Randomizer, pieces: &str, count: usize) -> String {
        let mut source = source(randomizer, pieces);
        (0..count).map(|_| source.next(&board(&["##........"])).letter()).collect()
    }

    /// The pieces that ever come on this board.
    fn range(source: &mut PieceSource, rows: &[&str]) -> String {
        crate::PieceSet::new((0..300).map(|_| source.next(&board(rows)))).unwrap().to_string()
    }

    #[test]
    fn the_skewed_randomizers_give_s_and_z_their_share() {
        let percent = |randomizer| {
            (deal(randomizer, "IOTSZJL", 100_000).matches(['S', 'Z']).count() + 500) / 1000
        };
        assert_eq!([Randomizer::Skewed, Randomizer::MildSkewed].map(percent), [50, 39]);
    }

    #[test]
    fn nicetris_gives_what_fits_and_bust_head_what_does_not() {
        let both = |rows: &[&str]| {
            [Randomizer::Nicetris, Randomizer::BustHead]
                .map(|it| range(&mut source(it, "IOTSZJL"), rows))
        };
        assert_eq!(both(&["......"]), ["IOTJL", "OSZ"]);
        assert_eq!(both(&["#.#.#.", "#.#.#.", "#.#.#."]), ["I", "OTSZJL"]);
        assert_eq!(both(&["#....#"]), ["IOTSZJL", "OSZ"]);
    }

    #[test]
    fn every_randomizer_keeps_to_the_set() {
        for &randomizer in Randomizer::ALL {
            assert_eq!(range(&mut source(randomizer, "S"), &["......"]), "S");
            assert_eq!(range(&mut source(randomizer, "T"), &["#....#"]), "T");
        }
    }

    #[test]
    fn adaptive_follows_the_stack_and_moves_only_after_placements() {
        let (mut adaptive, flat) = (source(Randomizer::Adaptive, "IOTSZJL"), ["......"]);
        assert_eq!(range(&mut adaptive, &flat), "IOTSZJL");
        (0..15).for_each(|_| adaptive.observe(&board(&flat)));
        assert_eq!(range(&mut adaptive, &flat), "OSZ");
        (0..9).for_each(|_| adaptive.observe(&board(&["#....."; 10])));
        assert_eq!(range(&mut adaptive, &flat), "IOTJL");
    }

    #[test]
    fn a_seed_gives_the_same_pieces_in_every_release() {
        assert_eq!(deal(Randomizer::Uniform, "IOTSZJL", 21), "JLLZIOZIIOTJSOOZJIJZL");
        assert_eq!(deal(Randomizer::Bag, "IOTSZJL", 21), "JLZTIOSIOTZLJSOZJILST");
        let others = Randomizer::ALL[2..].iter().map(|it| deal(*it, "IOTSZJL", 12));
        assert_eq!(
            others.collect::<Vec<_>>().join(" "),
            "IOTSZJLIOTSZ LTSISZIZIJJS LTSISZIZIJJT JLLZIOZIIOTJ ZZZSOOSOOOOZ JLLZIOZIIOTJ LSLJSOITLTLJ"
        );
    }

    #[test]
    fn the_nes_repeats_a_piece_once_in_32_times_but_an_o_and_an_s_twice() {
        let repeats = |last| {
            (0..64).filter(|rolls| nes_piece(Some(last), rolls / 8, rolls % 8) == last).count()
        };
        assert_eq!(Piece::ALL.map(repeats), [2, 4, 2, 4, 2, 2, 2]);
    }

    #[test]
    fn each_bag_holds_one_of_each_piece_of_the_set() {
        for bag in deal(Randomizer::Bag, "ZIO", 300).as_bytes().chunks(3) {
            assert!(b"ZIO".iter().all(|piece| bag.contains(piece)));
        }
    }
}
