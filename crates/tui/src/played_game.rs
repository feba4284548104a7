//! One seat's side of one game, to review or to play on from.

use stackbout_engine::{Event, Game, Name, Picture, Rules};
use stackbout_record::{Change, Decision, Recording};
use stackbout_review::Practice;

#[derive(Clone, Debug)]
pub(crate) struct PlayedGame {
    pub(crate) player: Name,
    pub(crate) rules: Rules,
    practice_rules: Rules,
    pub(crate) decisions: Vec<Decision>,
    /// The board of each decision, in its colours.
    pictures: Vec<Picture>,
}

impl PlayedGame {
    pub(crate) fn new(player: Name, rules: Rules) -> Self {
        Self { player, rules, practice_rules: rules, decisions: Vec::new(), pictures: Vec::new() }
    }

    pub(crate) fn of(recording: &Recording, seat: usize) -> Self {
        let (header, mut replay, mut pictures) =
            (recording.header(), recording.replay(), Vec::new());
        while let Some(entry) = replay.peek() {
            if entry.seat == seat && matches!(entry.change, Change::Event(Event::Placed(_))) {
                pictures.push(replay.pictures()[seat].clone());
            }
            replay.step();
        }
        Self {
            player: header.players[seat].name.clone(),
            rules: header.rules,
            practice_rules: Practice::rules_of(header),
            decisions: recording.decisions().filter(|it| it.seat == seat).collect(),
            pictures,
        }
    }

    pub(crate) fn push(&mut self, decision: Decision, picture: Picture) {
        self.decisions.push(decision);
        self.pictures.push(picture);
    }

    /// The index of the decision that was made in this position.
    fn index_of(&self, game: &Game) -> Option<usize> {
        let index = self.decisions.partition_point(|it| it.game.tally.pieces < game.tally.pieces);
        (self.decisions.get(index)?.game.board == game.board).then_some(index)
    }

    /// The board of one of the game's positions, in its colours.
    pub(crate) fn picture(&self, game: &Game) -> Picture {
        match self.index_of(game) {
            Some(index) => self.pictures[index].clone(),
            None => Picture::of(&game.board),
        }
    }

    /// A practice game from one of the game's positions, unless that is lost.
    pub(crate) fn practice(&self, game: &Game, picture: &Picture) -> Option<Practice> {
        let recorded = self.index_of(game).map_or(&[][..], |index| &self.decisions[index..]);
        let game = recorded.first().map_or(game, |decision| &decision.game);
        Practice::new(self.practice_rules, game, picture, recorded)
    }
}
