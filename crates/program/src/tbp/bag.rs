//! What is left in a bag of seven, which a short queue does not show by itself.

use stackbout_engine::{Game, Piece};

const SIZE: u64 = Piece::ALL.len() as u64;

/// The latest pieces that a game has shown.
#[derive(Debug, Default)]
pub(super) struct Bag {
    /// By place in its bag, each with its number among all that were dealt.
    seen: [Option<(u64, Piece)>; SIZE as usize],
}

impl Bag {
    /// Notes the game's queue, and returns the pieces from which the next to be shown is drawn.
    /// One that was dealt in a turn that we did not see counts as still to come.
    pub(super) fn left_after(&mut self, game: &Game) -> Vec<Piece> {
        let first = game.tally.pieces.saturating_add(game.hold.is_some().into());
        let mut dealt = first;
        for piece in game.queue.iter() {
            self.seen[(dealt % SIZE) as usize] = Some((dealt, *piece));
            dealt = dealt.saturating_add(1);
        }
        let this_bag = dealt - dealt % SIZE..dealt;
        let is_drawn = |piece: &Piece| {
            self.seen.iter().flatten().any(|(number, it)| it == piece && this_bag.contains(number))
        };
        Piece::ALL.iter().copied().filter(|piece| !is_drawn(piece)).collect()
    }
}

#[cfg(test)]
mod tests {
    use stackbout_bots::{Weights, play};
    use stackbout_engine::Preset;

    use super::*;

    #[test]
    fn it_is_known_with_any_number_of_previews() {
        let mut rules = Preset::Modern.rules();
        (rules.previews, rules.max_pieces) = (32, 25.try_into().ok());
        for previews in 1..6 {
            let (mut bag, mut turns) = (Bag::default(), 0);
            play(rules, 5, &mut [&mut { Weights::DELLACHERIE }], |view, _| {
                let mut game = view.game().clone();
                let (shown, hidden) = view.game().queue.split_at(previews + 1);
                game.queue = shown.iter().copied().collect();
                let dealt =
                    game.tally.pieces as usize + shown.len() + usize::from(game.hold.is_some());
                let to_come = &hidden[..7 - dealt % 7];
                let left = bag.left_after(&game);
                assert!(left.len() == to_come.len() && left.iter().all(|it| to_come.contains(it)));
                turns += 1;
            })
            .unwrap();
            assert_eq!(turns, 25);
        }
    }
}
