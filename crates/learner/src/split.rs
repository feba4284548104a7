//! Which decisions are learned from, and which are kept back to measure the result.
//!
//! Neighbouring decisions share most of their board, so single decisions are never drawn.

use std::collections::BTreeMap;
use std::fmt;

use stackbout_engine::{Name, Stream};

use crate::lesson::Example;
use crate::{Lesson, Share};

/// What was held out.
#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Split {
    Nothing,
    /// Whole games with all their seats. Games that were dealt the same pieces count as one.
    Games {
        held_out: usize,
        of: usize,
    },
    /// The end of one game: all but the first `after` decisions of each seat.
    Stretch {
        game: Name,
        after: usize,
    },
}

pub(crate) struct Parts<'a> {
    pub(crate) split: Split,
    pub(crate) training: Vec<Example<'a>>,
    pub(crate) held_out: Vec<Example<'a>>,
}

/// The lessons of one deal.
struct Deal<'a>(Vec<&'a Lesson>);

impl Deal<'_> {
    fn decisions_after(&self, turn: usize) -> usize {
        self.0.iter().map(|lesson| lesson.decisions.len().saturating_sub(turn)).sum()
    }

    fn decisions(&self) -> usize {
        self.decisions_after(0)
    }
}

impl<'a> Parts<'a> {
    pub(crate) fn of(lessons: &'a [Lesson], share: Share, seed: u64) -> Self {
        let mut by_deal = BTreeMap::<_, Vec<_>>::new();
        for lesson in lessons.iter().filter(|lesson| !lesson.decisions.is_empty()) {
            by_deal.entry(lesson.deal).or_default().push(lesson);
        }
        let mut deals: Vec<_> = by_deal.into_values().map(Deal).collect();
        Stream::new(seed, 0).shuffle(&mut deals);

        let wanted = share.of(deals.iter().map(Deal::decisions).sum());
        let mut turns_kept = vec![usize::MAX; deals.len()];
        let split = if wanted == 0 {
            Split::Nothing
        } else if let Some(games) = whole_games(&deals, wanted) {
            games.iter().for_each(|&game| turns_kept[game] = 0);
            Split::Games { held_out: games.len(), of: deals.len() }
        } else if let Some((game, after)) = stretch(&deals, wanted) {
            turns_kept[game] = after;
            Split::Stretch { game: deals[game].0[0].name.clone(), after }
        } else {
            Split::Nothing
        };

        let (mut training, mut held_out) = (Vec::new(), Vec::new());
        for (deal, kept) in deals.iter().zip(turns_kept) {
            for lesson in &deal.0 {
                training.extend(lesson.examples().take(kept));
                held_out.extend(lesson.examples().skip(kept));
            }
        }
        Self { split, training, held_out }
    }
}

/// Games with about `wanted` decisions between them, if there are such.
fn whole_games(deals: &[Deal], wanted: usize) -> Option<Vec<usize>> {
    let (mut games, mut held) = (Vec::new(), 0);
    for (game, deal) in deals.iter().enumerate() {
        let brings_nearer = 2 * held + deal.decisions() < 2 * wanted;
        if brings_nearer {
            games.push(game);
            held += deal.decisions();
        }
    }
    // A few false starts beside a long game would measure next to nothing.
    if 2 * held >= wanted {
        return Some(games);
    }
    let all: usize = deals.iter().map(Deal::decisions).sum();
    let sizes = deals.iter().map(Deal::decisions).enumerate();
    let smallest_too_large = sizes.filter(|(game, _)| !games.contains(game)).min_by_key(|it| it.1);
    smallest_too_large.filter(|(_, size)| 2 * size <= all).map(|(game, _)| vec![game])
}

/// The longest game, and the last turn after which it still has `wanted` decisions.
fn stretch(deals: &[Deal], wanted: usize) -> Option<(usize, usize)> {
    let (game, deal) = deals.iter().enumerate().max_by_key(|(_, deal)| deal.decisions())?;
    let after = (1..).take_while(|&turn| deal.decisions_after(turn) >= wanted).last()?;
    Some((game, after))
}

/// Such as `2 of 10 games`.
impl fmt::Display for Split {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Nothing => f.write_str("nothing"),
            Self::Games { held_out, of } => write!(f, "{held_out} of {of} games"),
            Self::Stretch { game, after } => write!(f, "the end of {game}, after piece {after}"),
        }
    }
}
