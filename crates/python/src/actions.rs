//! The number of each placement in a `Discrete` space. Trained policies depend on it.

use std::sync::LazyLock;

use stackbout_engine::{Game, MoveList, Movement, Placement, Rules, Shape};

const ROTATIONS: usize = 4;
/// A drop, and two tucks below it. Deeper placements are too rare to have numbers of their own.
const DEPTHS: usize = 3;

/// By [`Shape::index`].
static ROTATION: LazyLock<Vec<usize>> = LazyLock::new(|| {
    let at_origin = (0..).map_while(|index| Placement::new(Shape::from_index(index)?, 0, 0));
    at_origin.map(|placement| placement.pivot().0).collect()
});

/// The fewest clockwise rotations from flat side down that give the placement's shape.
#[inline]
pub(crate) fn rotation(placement: Placement) -> usize {
    ROTATION[placement.shape().index()]
}

/// An action is an index into an array of hold, depth, rotation and column. Depth 0 is the highest
/// legal placement with that rotation and column.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ActionSpace {
    holds: usize,
    depths: usize,
    width: usize,
}

/// A game's legal actions, in the order of [`Game::placements`]. It is filled again and again.
#[derive(Default)]
pub(crate) struct LegalActions {
    actions: Vec<(u16, Placement)>,
}

impl LegalActions {
    pub(crate) fn iter(&self) -> impl Iterator<Item = (usize, Placement)> {
        self.actions.iter().map(|&(action, placement)| (action.into(), placement))
    }

    /// Sets the legal actions in a cleared mask. An ended game keeps action 0, so that a batch's
    /// masks can always be sampled.
    #[inline]
    pub(crate) fn mark<T: From<bool>>(&self, mask: &mut [T]) {
        mask[0] = self.actions.is_empty().into();
        for (action, _) in self.iter() {
            mask[action] = true.into();
        }
    }

    #[inline]
    pub(crate) fn placement(&self, action: usize) -> Option<Placement> {
        self.iter().find(|it| it.0 == action).map(|it| it.1)
    }

    /// The action with these cells and this hold. It has the best spin that they can have.
    pub(crate) fn action(&self, placement: Placement) -> Option<usize> {
        let same = |it: Placement| it.bare() == placement.bare() && it.hold() == placement.hold();
        self.iter().find(|it| same(it.1)).map(|it| it.0)
    }
}

impl ActionSpace {
    pub(crate) fn of(rules: &Rules) -> Self {
        let depths = if rules.movement == Movement::Drops { 1 } else { DEPTHS };
        Self { holds: 1 + usize::from(rules.hold), depths, width: rules.size.width() }
    }

    pub(crate) fn shape(self) -> [usize; 4] {
        [self.holds, self.depths, ROTATIONS, self.width]
    }

    pub(crate) fn len(self) -> usize {
        self.shape().iter().product()
    }

    /// `rules` may be others than the space was made for, but have its width.
    #[inline]
    pub(crate) fn list(self, rules: &Rules, game: &Game, legal: &mut LegalActions) {
        legal.actions.clear();
        let Some(current) = game.piece().filter(|_| !game.board.overflows()) else { return };
        let pieces = [Some(current), game.alternative(rules)];
        let mut moves = MoveList::default();
        for (hold, piece) in pieces.into_iter().take(self.holds).flatten().enumerate() {
            moves.generate(rules, &game.board, piece);
            let first = legal.actions.len();
            moves.iter().for_each(|it| legal.actions.push((0, it.with_hold(hold == 1))));
            if !self.number(hold, &mut legal.actions[first..]) {
                self.number_deep_ones(hold, first, &mut legal.actions);
            }
        }
    }

    /// Numbers one piece's placements, which come sorted by shape, column and row. Returns whether
    /// none was too deep.
    #[inline]
    fn number(self, hold: usize, actions: &mut [(u16, Placement)]) -> bool {
        let (rotations, layer) = (&**ROTATION, ROTATIONS * self.width);
        let (mut above, mut depth, mut fits) = (usize::MAX, 0, true);
        for (action, placement) in actions.iter_mut().rev() {
            let slot = rotations[placement.shape().index()] * self.width + placement.x();
            depth = if slot == above { depth + 1 } else { 0 };
            above = slot;
            fits &= depth < self.depths;
            *action = match depth < self.depths {
                true => ((hold * self.depths + depth) * layer + slot) as u16,
                false => u16::MAX,
            };
        }
        fits
    }

    /// Gives them the piece's highest free numbers, and leaves out those for which none is free.
    #[cold]
    fn number_deep_ones(self, hold: usize, first: usize, actions: &mut Vec<(u16, Placement)>) {
        let each = self.len() / self.holds;
        let taken: Vec<_> = actions[first..].iter().map(|it| it.0).collect();
        let own = (hold * each..(hold + 1) * each).map(|action| action as u16);
        // Under rules with tucks, a policy that knows only drops is offered no others.
        let mut free = own.rev().filter(|action| self.depths > 1 && !taken.contains(action));
        for (action, _) in actions[first..].iter_mut().filter(|it| it.0 == u16::MAX) {
            *action = free.next().unwrap_or(u16::MAX);
        }
        actions.retain(|it| it.0 != u16::MAX);
    }
}
