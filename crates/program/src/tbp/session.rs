//! What to tell a bot before each turn, so that it keeps its search tree wherever it can.

use stackbout_engine::{Board, Event, Game, Picture, Placement, Rules};

use super::bag::Bag;
use super::messages::{Move, Start, ToBot};

/// One match, as the bot has been told it.
#[derive(Debug, Default)]
pub(super) struct Session {
    bag: Bag,
    /// Whether it has had a `start`, and no `stop` since.
    is_started: bool,
    last_turn: Option<Played>,
}

/// A move that the bot has not been told of yet, and where it leads.
#[derive(Debug)]
struct Played {
    made: Move,
    game: Game,
    picture: Picture,
}

impl Played {
    /// Whether nothing has happened since but that pieces were dealt.
    fn leads_to(&self, game: &Game) -> bool {
        let state = |game: &Game| (game.board, game.hold, game.streak, game.tally.pieces);
        state(&self.game) == state(game) && game.queue.starts_with(&self.game.queue)
    }

    /// Its picture, on the garbage that has entered since, if that makes `board`.
    fn picture_of(&self, board: &Board) -> Option<Picture> {
        let risen = board.stack_height().checked_sub(self.game.board.stack_height())?;
        let plain = Picture::of(board);
        let garbage = plain.packed_rows().get(..risen)?;
        let rows = garbage.iter().chain(self.picture.packed_rows()).copied();
        let picture = Picture::from_packed_rows(board.size(), rows);
        (picture.board().columns() == board.columns()).then_some(picture)
    }
}

impl Session {
    /// The messages that bring the bot to this game, and the picture of its board.
    pub(super) fn catch_up(&mut self, rules: &Rules, game: &Game) -> (Vec<ToBot>, Picture) {
        let bag = self.bag.left_after(game);
        let last_turn = self.last_turn.take();
        let known = last_turn.as_ref().and_then(|played| played.picture_of(&game.board));
        let picture = known.unwrap_or_else(|| Picture::of(&game.board));
        let mut messages = Vec::new();
        // A bot assumes a hold and needs a next piece. Without them, each turn's position is made up.
        let can_follow = self.is_started && rules.hold && rules.previews > 0;
        match last_turn {
            Some(played) if can_follow && played.leads_to(game) => {
                let dealt = &game.queue[played.game.queue.len()..];
                messages.push(ToBot::Play { r#move: played.made });
                messages.extend(dealt.iter().map(|it| ToBot::NewPiece { piece: it.letter() }));
            }
            _ => {
                messages.extend(self.stop());
                messages.push(ToBot::Start(Start::of(rules, game, &picture, &bag)));
                self.is_started = true;
            }
        }
        (messages, picture)
    }

    /// Notes the placement that is made in the game of the last [`Session::catch_up`].
    pub(super) fn play(
        &mut self,
        rules: &Rules,
        (mut game, mut picture): (Game, Picture),
        placement: Placement,
        made: Move,
    ) {
        let followed = picture.follow(&mut game, rules, Event::Placed(placement));
        self.last_turn = followed.ok().map(|()| Played { made, game, picture });
    }

    /// The `stop` to send, if one is due.
    pub(super) fn stop(&mut self) -> Option<ToBot> {
        std::mem::take(&mut self.is_started).then_some(ToBot::Stop)
    }
}

#[cfg(test)]
mod tests {
    use stackbout_bots::{Weights, play};
    use stackbout_engine::Settings;

    use super::*;

    /// All that is sent in a game of 20 pieces, and the pieces after which garbage entered.
    fn told(settings: &[(&str, &str)]) -> (Vec<ToBot>, usize) {
        let all = [("preset", "modern"), ("max_pieces", "20")].iter().chain(settings).copied();
        let rules = Settings::from_iter(all).rules().unwrap();
        let (mut session, mut told) = (Session::default(), Vec::new());
        let (mut expected, mut rises) = (Board::empty(rules.size), 0);
        let [one, other] = &mut [Weights::DELLACHERIE; 2];
        play(rules, 3, &mut [one, other], |view, placement| {
            if view.seat() == 0 {
                let (messages, picture) = session.catch_up(&rules, view.game());
                told.extend(messages);
                session.play(
                    &rules,
                    (view.game().clone(), picture),
                    placement,
                    Move::of(placement),
                );
                rises += usize::from(expected != *view.board());
                expected = *view.board();
                expected.lock(placement, rules.overflow);
            }
        })
        .unwrap();
        (told, rises)
    }

    fn starts(told: &[ToBot]) -> Vec<&Start> {
        told.iter()
            .filter_map(|it| if let ToBot::Start(start) = it { Some(start) } else { None })
            .collect()
    }

    #[test]
    fn a_bot_is_started_once_and_then_told_each_move_and_piece() {
        let (told, _) = told(&[("attack", "nobody")]);
        let count = |is: fn(&ToBot) -> bool| told.iter().filter(|it| is(it)).count();
        assert_eq!(starts(&told).len(), 1);
        assert_eq!(count(|it| matches!(it, ToBot::Play { .. })), 19);
        assert_eq!(
            count(|it| matches!(it, ToBot::NewPiece { .. })),
            20,
            "two after the first hold"
        );
    }

    #[test]
    fn it_is_started_again_after_garbage_with_the_letters_of_its_pieces() {
        let (told, rises) = told(&[("sudden_death", "5"), ("previews", "2")]);
        let starts = starts(&told);
        assert!(rises > 0 && starts.len() == 1 + rises, "{rises} rises, {} starts", starts.len());
        assert!(starts.iter().all(|start| start.randomizer["type"] == "seven_bag"));
        let garbage = |row: &[Option<char>]| row.iter().filter(|it| **it == Some('G')).count();
        let board = &starts[1].board;
        assert_eq!(garbage(&board[0]), 9);
        assert!(
            board[1..].iter().all(|row| garbage(row) == 0) && board[1].iter().any(Option::is_some)
        );
    }

    #[test]
    fn without_a_hold_or_a_preview_it_is_started_for_each_turn() {
        for setting in [("hold", "false"), ("previews", "0")] {
            assert_eq!(starts(&told(&[setting]).0).len(), 20);
        }
    }
}
