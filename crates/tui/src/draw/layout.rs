//! Where the boards go: the largest arrangement that fits the window.

use stackbout_engine::Size;

use super::canvas::Point;
use super::well::Scale;

/// Rows of cells above the person's own board: as many as a new piece takes.
pub(super) const SPAWN_ROWS: usize = 2;
/// The columns of a sidebar, with the gap between it and the board.
pub(super) const SIDEBAR: usize = 10;
/// The rows that a sidebar needs, however low the board is.
const SIDEBAR_ROWS: usize = 14;
/// The rows above a headed card.
pub(super) const HEADING: usize = 2;
/// Messages need this much, however narrow the boards are.
const LEAST: (usize, usize) = (40, 15);

/// The large board, with its sidebars.
#[derive(Clone, Copy, Debug)]
pub(super) struct Main {
    pub(super) scale: Scale,
    /// Whether there is a sidebar on the left as well as on the right.
    pub(super) wide: bool,
}

/// Each of the other boards.
#[derive(Clone, Copy, Debug)]
pub(super) struct Card {
    pub(super) scale: Scale,
    /// Whether it has its name and rates above it, rather than only its name in its floor.
    pub(super) headed: bool,
}

impl Main {
    pub(super) fn extent(self, size: Size) -> (usize, usize) {
        let (width, height) = self.scale.well(size, SPAWN_ROWS);
        (self.indent() + width + SIDEBAR, height.max(SIDEBAR_ROWS))
    }

    /// The columns to the left of the well.
    pub(super) fn indent(self) -> usize {
        if self.wide { SIDEBAR + 1 } else { 0 }
    }
}

impl Card {
    pub(super) fn extent(self, size: Size) -> (usize, usize) {
        let (width, height) = self.scale.well(size, 0);
        match self.headed {
            true => (width.max(13) + 1, height + HEADING),
            false => (width.max(8), height),
        }
    }
}

#[derive(Debug)]
pub(super) struct Layout {
    pub(super) main: Option<(Main, Point)>,
    pub(super) card: Card,
    pub(super) cards: Vec<Point>,
}

/// What is to be arranged.
#[derive(Clone, Copy)]
pub(super) struct Boards {
    pub(super) size: Size,
    pub(super) has_main: bool,
    pub(super) cards: usize,
    pub(super) largest: Scale,
    /// So many spare rows go above the boards before any goes below.
    pub(super) headroom: usize,
}

#[derive(Clone, Copy)]
struct Plan {
    main: Option<Main>,
    card: Card,
    columns: usize,
}

impl Boards {
    /// Fails with the nearest size of window that would do. The bottom row is left for the keys.
    pub(super) fn arrange(self, (width, height): (usize, usize)) -> Result<Layout, (usize, usize)> {
        let needs = |plan: Plan| {
            let (columns, rows) = self.extent(plan);
            (columns.max(LEAST.0), (rows + 1).max(LEAST.1))
        };
        let fits = |plan: &Plan| needs(*plan).0 <= width && needs(*plan).1 <= height;
        let growth =
            |it: &(usize, usize)| it.0.saturating_sub(width) + 3 * it.1.saturating_sub(height);
        match self.plans().find(fits) {
            Some(plan) => Ok(self.place(plan, (width, height - 1))),
            None => Err(self.plans().map(needs).min_by_key(growth).unwrap_or(LEAST)),
        }
    }

    /// Every arrangement, the best first.
    fn plans(self) -> impl Iterator<Item = Plan> {
        use Scale::{Large, Normal, Small};
        // The main board's scale and whether it is wide; the cards' and whether they are headed.
        const STYLES: [(Scale, bool, Scale, bool); 12] = [
            (Large, true, Large, true),
            (Large, true, Normal, true),
            (Large, true, Small, true),
            (Normal, true, Normal, true),
            (Normal, true, Small, true),
            (Normal, false, Small, true),
            (Normal, true, Small, false),
            (Normal, false, Small, false),
            (Small, true, Small, true),
            (Small, false, Small, true),
            (Small, true, Small, false),
            (Small, false, Small, false),
        ];
        let styles = STYLES.into_iter().filter(move |style| style.0 <= self.largest);
        styles.flat_map(move |(scale, wide, card_scale, headed)| {
            let main = self.has_main.then_some(Main { scale, wide });
            let (card, count) = (Card { scale: card_scale, headed }, self.cards.max(1));
            (1..=count).map(move |rows| Plan { main, card, columns: count.div_ceil(rows) })
        })
    }

    /// The columns and rows of all the cards together.
    fn grid(self, plan: Plan) -> (usize, usize) {
        let (width, height) = plan.card.extent(self.size);
        let rows = self.cards.div_ceil(plan.columns);
        (width * plan.columns.min(self.cards), ((height + 1) * rows).saturating_sub(1))
    }

    fn extent(self, plan: Plan) -> (usize, usize) {
        let (main, grid) = (plan.main.map_or((0, 0), |it| it.extent(self.size)), self.grid(plan));
        (main.0 + grid.0, main.1.max(grid.1))
    }

    fn place(self, plan: Plan, (width, height): (usize, usize)) -> Layout {
        let (all, grid, card) = (self.extent(plan), self.grid(plan), plan.card.extent(self.size));
        let gap =
            if plan.main.is_some() && self.cards > 0 { ((width - all.0) / 3).min(4) } else { 0 };
        let left = (width - all.0 - gap) / 2;
        let spare = height - all.1;
        let top = (spare / 2).max(spare.min(self.headroom));
        // Everything stands on one floor.
        let standing = |rows: usize| top + all.1 - rows;
        let corner = |i: usize| {
            let (column, row) = (i % plan.columns, i / plan.columns);
            (left + all.0 - grid.0 + gap + column * card.0, standing(grid.1) + row * (card.1 + 1))
        };
        Layout {
            main: plan.main.map(|main| (main, (left, standing(main.extent(self.size).1)))),
            card: plan.card,
            cards: (0..self.cards).map(corner).collect(),
        }
    }
}
