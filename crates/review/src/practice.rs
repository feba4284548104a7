//! Playing on alone from any position, with undo.

use stackbout_engine::{Event, Game, Gravity, Illegal, Picture, Piece, Placement, Preset, Rules};
use stackbout_record::{Decision, Header};

use crate::pieces;

/// A position of a practice game.
#[derive(Clone, Debug)]
struct Step {
    game: Game,
    picture: Picture,
    /// How many of the practice game's pieces it has been dealt.
    dealt: usize,
}

/// A game without opponents, gravity or a goal. It deals the recording's pieces while they last,
/// and the same ones again after an undo.
#[derive(Clone, Debug)]
pub struct Practice {
    rules: Rules,
    pieces: Vec<Piece>,
    /// How many pieces the game had been dealt before the first of `pieces`.
    dealt_before: u64,
    earlier: Vec<Step>,
    current: Step,
}

impl Practice {
    /// The rules to play on by in a recording. A fumen states none, and is drawn for today's.
    pub fn rules_of(header: &Header) -> Rules {
        if !header.origin.is_fumen() {
            return header.rules;
        }
        let mut rules = Preset::League.rules();
        rules.size = header.rules.size;
        rules
    }

    /// Starts from a position, unless it is lost. `recorded` are the seat's decisions from that
    /// position on, if there are any.
    pub fn new(
        rules: Rules,
        game: &Game,
        picture: &Picture,
        recorded: &[Decision],
    ) -> Option<Self> {
        let mut rules = rules.without_goal();
        rules.gravity = Gravity::Off;
        // Time to think about a tuck or a spin.
        rules.lock_delay = u16::MAX;
        let pieces =
            if recorded.is_empty() { game.queue.to_vec() } else { pieces::dealt(recorded) };
        let dealt_before = game.tally.pieces.saturating_add(game.hold.is_some().into());
        let mut game = game.clone();
        (game.finish, game.queue) = (None, Default::default());
        let current = Step { game, picture: picture.clone(), dealt: 0 };
        let mut practice = Self { rules, pieces, dealt_before, earlier: Vec::new(), current };
        practice.deal().ok()?;
        (!practice.is_lost()).then_some(practice)
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    pub fn game(&self) -> &Game {
        &self.current.game
    }

    pub fn picture(&self) -> &Picture {
        &self.current.picture
    }

    pub fn is_lost(&self) -> bool {
        self.current.game.board.overflows()
    }

    /// Plays a placement. Garbage that was on its way rises when it is due.
    pub fn place(&mut self, placement: Placement) -> Result<(), Illegal> {
        let mut next = self.current.clone();
        next.picture.follow(&mut next.game, &self.rules, Event::Placed(placement))?;
        if !next.game.board.overflows() {
            next.picture.follow(&mut next.game, &self.rules, Event::Rose)?;
        }
        self.earlier.push(std::mem::replace(&mut self.current, next));
        self.deal()
    }

    /// Takes back the last placement, if there is one.
    pub fn undo(&mut self) {
        if let Some(step) = self.earlier.pop() {
            self.current = step;
        }
    }

    /// Takes back all placements.
    pub fn restart(&mut self) {
        self.earlier.truncate(1);
        self.undo();
    }

    fn deal(&mut self) -> Result<(), Illegal> {
        let previews = usize::from(self.rules.previews).min(stackbout_engine::MAX_PREVIEWS);
        while self.current.game.queue.len() <= previews {
            if self.current.dealt == self.pieces.len() {
                self.draw_piece();
            }
            let Step { game, dealt, .. } = &mut self.current;
            game.apply(&self.rules, Event::Dealt(self.pieces[*dealt]))?;
            *dealt += 1;
        }
        Ok(())
    }

    /// Adds a piece that the randomizer could give after the last ones.
    fn draw_piece(&mut self) {
        let before = self.pieces.len().saturating_sub(Piece::ALL.len());
        let mut latest = Game::on(self.current.game.board, self.pieces[before..].iter().copied());
        latest.tally.pieces = self.dealt_before.saturating_add(before as u64);
        let seed = latest.tally.pieces.wrapping_add(latest.queue.len() as u64);
        let queue = pieces::guessed(&self.rules, &latest, latest.queue.len() + 1, seed);
        self.pieces.push(queue.last().copied().unwrap_or(Piece::I));
    }
}

#[cfg(test)]
mod tests {
    use stackbout_bots::{Bot, Weights};
    use stackbout_engine::{Board, PieceSet, Size, View};

    use super::*;
    use crate::tests::play;

    fn from(rules: Rules, recorded: &[Decision]) -> Practice {
        let game = &recorded[0].game;
        Practice::new(rules, game, &Picture::of(&game.board), recorded).unwrap()
    }

    /// Lets a bot place a piece without holding, and returns it.
    fn place_one(practice: &mut Practice) -> Piece {
        let mut rules = *practice.rules();
        rules.hold = false;
        let view = View::solo(&rules, practice.game()).unwrap();
        let placement = { Weights::BCTS }.choose(&view).unwrap();
        practice.place(placement).unwrap();
        placement.piece()
    }

    #[test]
    fn the_recorded_moves_give_the_recorded_positions_from_any_start() {
        for preset in [Preset::League, Preset::Nes, Preset::Research] {
            let decisions = play(preset.rules(), 1, 40, &mut { Weights::BCTS }, |_, _| None);
            for start in [0, 1, 17] {
                let mut practice = from(preset.rules(), &decisions[start..]);
                for decision in &decisions[start..] {
                    assert_eq!(*practice.game(), decision.game, "{preset} from {start}");
                    practice.place(decision.placement).unwrap();
                }
            }
        }
    }

    #[test]
    fn the_bag_goes_on_after_the_recording_and_undo_deals_the_same_again() {
        let rules = Preset::League.rules();
        let mut practice = from(rules, &play(rules, 2, 3, &mut { Weights::BCTS }, |_, _| None));
        let start = practice.game().clone();
        let pieces: Vec<_> = (0..35).map(|_| place_one(&mut practice)).collect();
        for bag in pieces.chunks(7) {
            assert_eq!(PieceSet::new(bag.iter().copied()), Some(PieceSet::ALL), "{pieces:?}");
        }
        let (game, picture) = (practice.game().clone(), practice.picture().clone());
        place_one(&mut practice);
        practice.undo();
        assert_eq!((practice.game(), practice.picture()), (&game, &picture));
        practice.restart();
        practice.undo();
        assert_eq!(*practice.game(), start);
        assert_eq!(pieces, (0..35).map(|_| place_one(&mut practice)).collect::<Vec<_>>());
    }

    #[test]
    fn a_board_without_pieces_gets_some_and_a_top_out_can_be_undone() {
        let board = Board::from_rows(Size::STANDARD, &["#########."; 18]).unwrap();
        let (rules, picture) = (Preset::League.rules(), Picture::of(&board));
        let mut practice = Practice::new(rules, &Game::on(board, []), &picture, &[]).unwrap();
        assert_eq!(practice.game().queue.len(), 6);
        while !practice.is_lost() {
            practice.place(View::solo(&rules, practice.game()).unwrap().untouched()).unwrap();
        }
        assert!(Practice::new(rules, practice.game(), practice.picture(), &[]).is_none());
        practice.undo();
        assert!(!practice.is_lost());
    }
}
