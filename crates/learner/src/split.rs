//! Which decisions are learned from, and which are kept back to measure the result.
//!
//! Neighbouring decisions share most of their board, so single decisions are never drawn.

use std::collections::BTreeMap;
use std::fmt;

use stackbout_engine::{Name, Stream};

use crate::episode::Example;
use crate::{Episode, Share};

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

/// The episodes of one deal.
struct Deal<'a>(Vec<&'a Episode>);

impl Deal<'_> {
    fn decisions_after(&self, turn: usize) -> usize {
        self.0.iter().map(|episode| episode.decisions.len().saturating_sub(turn)).sum()
    }

    fn decisions(&self) -> usize {
        self.decisions_after(0)
    }
}

impl<'a> Parts<'a> {
    pub(crate) fn of(episodes: &'a [Episode], share: Share, seed: u64) -> Self {
        let mut by_deal = BTreeMap::<_, Vec<_>>::new();
        for episode in episodes.iter().filter(|episode| !episode.decisions.is_empty()) {
            by_deal.entry(episode.deal).or_default().push(episode);
        }
        let mut deals: Vec<_> = by_deal.into_values().map(Deal).collect();
        Stream::new(seed, 0).shuffle(&mut deals);

        let wanted = share.of(deals.iter().map(Deal::decisions).sum());
        let mut turns_kept = vec![usize::MAX; deals.len()];
        let split = if wanted == 0 {
            Split::Nothing
        } else if let Some(games) = whole_games(&deals, wanted) {
            for &game in &games {
                turns_kept[game] = 0;
            }
            Split::Games { held_out: games.len(), of: deals.len() }
        } else if let Some((game, after)) = stretch(&deals, wanted) {
            turns_kept[game] = after;
            Split::Stretch { game: deals[game].0[0].name.clone(), after }
        } else {
            Split::Nothing
        };

        let (mut training, mut held_out) = (Vec::new(), Vec::new());
        for (deal, kept) in deals.iter().zip(turns_kept) {
            for episode in &deal.0 {
                training.extend(episode.examples().take(kept));
                held_out.extend(episode.examples().skip(kept));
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

#[cfg(test)]
mod tests {
    use std::collections::BTreeSet;

    use super::*;
    use crate::testing::episodes;

    fn games(lengths: &[usize], seats: usize) -> Vec<Episode> {
        let game = |(length, seed)| episodes(&format!("max_pieces={length}"), seats, seed);
        lengths.iter().zip(1..).flat_map(game).collect()
    }

    fn turns(examples: &[Example]) -> BTreeSet<u64> {
        examples.iter().map(|example| example.decision.game.tally.pieces).collect()
    }

    #[test]
    fn the_seats_of_a_match_stay_together_and_the_seed_picks_the_matches() {
        let all = games(&[40; 10], 2);
        let mut picks = BTreeSet::new();
        for seed in 0..5 {
            let parts = Parts::of(&all, Share::FIFTH, seed);
            assert_eq!(parts.split, Split::Games { held_out: 2, of: 10 });
            assert_eq!((parts.training.len(), parts.held_out.len()), (640, 160));
            let held_of = |episode: &Episode| {
                parts.held_out.iter().filter(|it| std::ptr::eq(it.rules, &episode.rules)).count()
            };
            let held: Vec<_> = all.iter().map(held_of).collect();
            assert!(held.chunks(2).all(|seats| seats == [0, 0] || seats == [40, 40]), "{held:?}");
            picks.insert(held);
        }
        assert!(picks.len() > 1);
    }

    #[test]
    fn a_single_match_loses_the_same_last_stretch_of_every_seat() {
        let all = games(&[100], 2);
        let parts = Parts::of(&all, Share::FIFTH, 0);
        assert_eq!(parts.split.to_string(), "the end of g1, after piece 80");
        assert_eq!(turns(&parts.training), (0..80).collect());
        assert_eq!(turns(&parts.held_out), (80..100).collect());
        assert_eq!(parts.held_out.len(), 40);
    }

    #[test]
    fn uneven_games_still_give_a_fair_amount_to_each_side() {
        let held = |lengths: &[usize]| {
            let all = games(lengths, 1);
            let parts = Parts::of(&all, Share::FIFTH, 0);
            (parts.split.to_string(), parts.held_out.len())
        };
        assert_eq!(held(&[50, 60]), ("1 of 2 games".to_owned(), 50));
        assert_eq!(held(&[3, 195, 2]), ("the end of g2, after piece 155".to_owned(), 40));
        assert_eq!(held(&[1]), ("nothing".to_owned(), 0));
    }

    #[test]
    fn a_share_of_nothing_holds_nothing_out() {
        let all = games(&[40; 3], 1);
        let parts = Parts::of(&all, Share::NONE, 0);
        assert_eq!((parts.split, parts.training.len()), (Split::Nothing, 120));
    }
}
