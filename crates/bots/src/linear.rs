//! Players that weigh features: of one piece, or of the best line through the previews.

use std::cmp::Ordering;

use arrayvec::ArrayVec;
use stackbout_engine::{Game, Placement, Rules, View, word_enum};

use crate::memo::state_key;
use crate::{Bot, BotError, Weights, ranked};

word_enum! {
    /// How the scores of several placements in a row make one.
    pub enum Merit {
        /// What each placement does, and only the last board.
        Final = "final",
        /// Each placement with the board that it leaves.
        Summed = "summed",
    }
}

/// How far and how widely a [`Linear`] player looks.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Search {
    /// The most pieces that it places in its mind, if the previews show so many.
    pub pieces: usize,
    pub merit: Merit,
    /// How many of the best lines go on to each further piece.
    pub breadth: usize,
}

impl Search {
    pub(crate) const MAX_PIECES: usize = 12;
    pub(crate) const MAX_BREADTH: usize = 2000;
    /// No piece has more drops than this breadth, even with hold.
    pub const ONE_PIECE: Self = Self { pieces: 1, merit: Merit::Final, breadth: 128 };
}

impl Bot for Weights {
    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        Ok(self
            .best_candidate(view.rules(), view.game())
            .map_or_else(|| view.untouched(), |it| it.0))
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        Some(ranked(self.scored_candidates(view.rules(), view.game())))
    }

    fn placement_scores(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        let scored = self.scored_candidates(view.rules(), view.game()).into_iter();
        Some(scored.map(|(placement, score)| (placement, score.into())).collect())
    }
}

/// Placements of the current piece and of those after it.
pub(crate) type Line = ArrayVec<Placement, { Search::MAX_PIECES }>;

/// Where a line leads.
#[derive(Clone, Debug)]
struct Node {
    game: Game,
    line: Line,
    /// What the line has earned that later placements add to.
    earned: f32,
    /// What the line is worth if it ends here.
    worth: f32,
}

/// A placement that would lengthen the line of a node.
#[derive(Clone, Copy, Debug)]
struct Child {
    worth: f32,
    earned: f32,
    /// In which it was found. A tie goes to the first.
    order: u32,
    node: usize,
    placement: Placement,
}

impl Child {
    fn better_first(&self, other: &Self) -> Ordering {
        let by_worth = other.worth.partial_cmp(&self.worth).unwrap_or(Ordering::Equal);
        by_worth.then(self.order.cmp(&other.order))
    }
}

/// [`Weights`] that look ahead, by a beam search through the previews.
#[derive(Clone, Debug)]
pub struct Linear {
    pub(crate) weights: Weights,
    pub(crate) search: Search,
    /// These are kept between moves only so that no move allocates.
    beam: Vec<Node>,
    next: Vec<Node>,
    children: Vec<Child>,
    seen: Vec<u64>,
}

impl Linear {
    pub fn new(weights: Weights, search: Search) -> Self {
        let (beam, next, children, seen) = Default::default();
        Self { weights, search, beam, next, children, seen }
    }

    /// How many pieces it can look at. The first hold of a game uses up a preview.
    fn depth(&self, view: &View) -> usize {
        let spent = usize::from(view.rules().hold && view.game().hold.is_none());
        (view.game().queue.len() - spent).min(self.search.pieces).clamp(1, Search::MAX_PIECES)
    }

    /// Lengthens the lines by a piece and keeps the best. If all lose, they stay as they are.
    fn deepen(&mut self, rules: &Rules) -> bool {
        let breadth = self.search.breadth.max(1);
        // Many children of different lines reach the same state, and only one of them stays.
        let mut wanted = if self.beam.len() > 1 { 2 * breadth } else { breadth };
        loop {
            self.find_best_children(rules, wanted);
            self.play_children(rules, breadth);
            if self.next.len() == breadth || self.children.len() < wanted {
                break;
            }
            wanted *= 2;
        }
        let goes_on = !self.next.is_empty();
        if goes_on {
            std::mem::swap(&mut self.beam, &mut self.next);
        }
        goes_on
    }

    /// Fills `children` with the best `wanted` of the beam's, best first.
    fn find_best_children(&mut self, rules: &Rules, wanted: usize) {
        let Self { weights, search, beam, children, .. } = self;
        let mut bar = f32::NEG_INFINITY;
        let mut order = 0;
        children.clear();
        for (at, node) in beam.iter().enumerate() {
            weights.candidates(rules, &node.game, bar - node.earned, |placement, score| {
                let worth = node.earned + score.total;
                let earned = match search.merit {
                    Merit::Final => node.earned + score.placement,
                    Merit::Summed => worth,
                };
                children.push(Child { worth, earned, order, node: at, placement });
                order += 1;
                if children.len() == 2 * wanted {
                    bar = children.select_nth_unstable_by(wanted - 1, Child::better_first).1.worth;
                    children.truncate(wanted);
                }
                bar - node.earned
            });
        }
        children.sort_unstable_by(Child::better_first);
        children.truncate(wanted);
    }

    /// Fills `next` with the first `breadth` children that survive and reach different states.
    fn play_children(&mut self, rules: &Rules, breadth: usize) {
        self.next.clear();
        self.seen.clear();
        for &Child { worth, earned, node, placement, .. } in &self.children {
            let mut game = self.beam[node].game.clone();
            if game.place(rules, placement).is_err() {
                continue;
            }
            game.rise_under(rules);
            let key = state_key(&game);
            if game.board.overflows() || self.seen.contains(&key) {
                continue;
            }
            self.seen.push(key);
            let mut line = self.beam[node].line.clone();
            line.push(placement);
            self.next.push(Node { game, line, earned, worth });
            if self.next.len() == breadth {
                break;
            }
        }
    }

    /// Fills the beam with lines that lack only their last piece, and sets what each is worth with
    /// the best drop of it. Lines that cannot go on rank last, by their worth so far.
    fn explore(&mut self, view: &View, pieces: usize) {
        let (game, rules) = (view.game().clone(), view.rules());
        self.beam.clear();
        self.beam.push(Node { game, line: Line::new(), earned: 0.0, worth: 0.0 });
        if (1..pieces).all(|_| self.deepen(rules)) {
            for node in &mut self.beam {
                let last = self.weights.best_candidate(rules, &node.game);
                node.worth = node.earned + last.map_or(f32::NEG_INFINITY, |(_, score)| score);
            }
        }
    }

    /// The best line for each first placement that stayed in the beam, best first.
    pub(crate) fn lines(&mut self, view: &View) -> Vec<Line> {
        let depth = self.depth(view);
        self.explore(view, depth.max(2));
        let mut lines = Vec::<Line>::new();
        let order = self.beam.iter().map(|node| (node, if depth > 1 { node.worth } else { 0.0 }));
        for Node { line, .. } in ranked(order) {
            if !line.is_empty() && lines.iter().all(|other| other[0] != line[0]) {
                lines.push(line.clone());
            }
        }
        lines
    }
}

impl Bot for Linear {
    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let depth = self.depth(view);
        if depth > 1 {
            self.explore(view, depth);
            let best = crate::best_by(&self.beam, |node| node.worth);
            if let Some(first) = best.and_then(|node| node.line.first()) {
                return Ok(*first);
            }
        }
        self.weights.choose(view)
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        let mut firsts: Vec<_> = self.lines(view).iter().map(|line| line[0]).collect();
        for other in self.weights.rank(view)? {
            if !firsts.contains(&other) {
                firsts.push(other);
            }
        }
        Some(firsts)
    }

    /// What the best line is worth, for each first placement that stayed in the beam.
    fn placement_scores(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        let depth = self.depth(view);
        if depth == 1 {
            return self.weights.placement_scores(view);
        }
        self.explore(view, depth);
        let mut scores = Vec::<(Placement, f64)>::new();
        for node in ranked(self.beam.iter().map(|node| (node, node.worth))) {
            if let Some(&first) = node.line.first()
                && scores.iter().all(|(other, _)| *other != first)
            {
                scores.push((first, node.worth.into()));
            }
        }
        Some(scores)
    }
}

#[cfg(test)]
mod tests {
    use std::collections::HashSet;

    use stackbout_engine::{Board, Garbage, GarbageRow, Match, Piece, SeatCount, Size};

    use super::*;
    use crate::{Feature, best_by, kernel};

    fn looking(weights: Weights, pieces: usize, merit: Merit) -> Linear {
        Linear::new(weights, Search { pieces, merit, ..Search::ONE_PIECE })
    }

    #[test]
    fn a_losing_drop_is_played_only_when_all_lose() {
        let board = Board::from_rows(Size::new(5, 3).unwrap(), &["###..", "##.#.", "##.##"]);
        let mut game = Game::on(board.unwrap(), [Piece::O]);
        let mut loves_height = Weights::from_iter([(Feature::LandingHeight, 1.0)]);
        let rules = Rules::default();
        let mut column = |game: &Game| loves_height.choose(&View::solo(&rules, game).unwrap());
        assert_eq!(column(&game).unwrap().x(), 0, "all lose, so the first is played");
        game.board = Board::from_rows(game.board.size(), &["###..", "###..", "##.##"]).unwrap();
        assert_eq!(column(&game).unwrap().x(), 3);
    }

    #[test]
    fn two_pieces_find_the_best_of_all_pairs() {
        for &merit in Merit::ALL {
            let (weights, rules) = (Weights::DELLACHERIE, Rules::default());
            let mut playing = Match::new(rules, SeatCount::SOLO, 3);
            for _ in 0..100 {
                let view = playing.view(0).unwrap();
                let worth = |first| {
                    let (one, mut board) = (
                        kernel::score(&weights, view.board(), first, rules.overflow),
                        *view.board(),
                    );
                    board.lock(first, rules.overflow);
                    let second = |it| kernel::score(&weights, &board, it, rules.overflow).total;
                    let two = board.drops(view.next()[0]).map(second).fold(f32::MIN, f32::max);
                    two + if merit == Merit::Final { one.placement } else { one.total }
                };
                let chosen = looking(weights, 2, merit).choose(&view).unwrap();
                let best = best_by(view.board().drops(view.piece()), worth).unwrap();
                assert_eq!(worth(chosen), worth(best));
                playing.place(0, chosen).unwrap();
            }
        }
    }

    #[test]
    fn the_beam_is_cut_after_equal_states_are_merged() {
        let (rules, game) =
            (Rules::default(), Game::on(Board::empty(Size::STANDARD), [Piece::O; 5]));
        let search = Search { pieces: 5, merit: Merit::Final, breadth: 12 };
        let mut linear = Linear::new(Weights::DELLACHERIE, search);
        linear.explore(&View::solo(&rules, &game).unwrap(), 5);
        let boards: HashSet<_> = linear.beam.iter().map(|node| node.game.board).collect();
        assert_eq!((linear.beam.len(), boards.len()), (12, 12));
    }

    #[test]
    fn lines_that_differ_only_in_their_combo_both_stay() {
        // One O clears both rows, and the other lands on the left. Either can come first.
        let board = Board::from_rows(Size::new(6, 10).unwrap(), &["####.."; 2]).unwrap();
        let (rules, game) = (Rules::default(), Game::on(board, [Piece::O; 3]));
        let mut linear = looking(Weights::DELLACHERIE, 3, Merit::Final);
        linear.explore(&View::solo(&rules, &game).unwrap(), 3);
        let after = Board::from_rows(board.size(), &["##...."; 2]).unwrap();
        let same_board = linear.beam.iter().filter(|node| node.game.board == after);
        let combos: HashSet<_> = same_board.map(|node| node.game.streak.combo).collect();
        assert_eq!(combos, HashSet::from([0, 1]));
    }

    #[test]
    fn it_holds_a_piece_that_does_not_fit() {
        let mut rules = Rules::default();
        rules.hold = true;
        let board = Board::from_rows(Size::STANDARD, &["#########."; 4]).unwrap();
        let game = Game::on(board, [Piece::O, Piece::I]);
        let chosen = { Weights::DELLACHERIE }.choose(&View::solo(&rules, &game).unwrap()).unwrap();
        assert_eq!((chosen.hold(), chosen.piece(), chosen.x()), (true, Piece::I, 9));
    }

    #[test]
    fn a_player_that_weighs_attack_spins_its_t() {
        let rules = stackbout_engine::Preset::Modern.rules();
        let board = Board::from_rows(Size::STANDARD, &["####......", "###...####", "####.#####"]);
        let game = Game::on(board.unwrap(), [Piece::O, Piece::T]);
        let mut keen: Weights =
            Weights::DELLACHERIE.iter().chain([(Feature::Attack, 1.0)]).collect();
        let chosen = keen.choose(&View::solo(&rules, &game).unwrap()).unwrap();
        assert_eq!(game.clone().place(&rules, chosen).unwrap().attack, 4);
    }

    #[test]
    fn it_stays_under_the_garbage_that_is_announced() {
        let (size, rules) = (Size::new(6, 4).unwrap(), Rules::default());
        let mut game = Game::on(Board::empty(size), [Piece::I, Piece::O]);
        let mut towers =
            looking([(Feature::LandingHeight, 1.0)].into_iter().collect(), 2, Merit::Final);
        let mut top =
            |game: &Game| towers.choose(&View::solo(&rules, game).unwrap()).unwrap().top();
        assert_eq!(top(&game), 4);
        game.incoming.push(Garbage { due: 1, row: GarbageRow::from_holes(size, 1).unwrap() });
        assert_eq!(top(&game), 1);
    }
}
