use std::sync::Arc;

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Piece, PieceSet, Placement, View};

use crate::Method;
use crate::paper::Paper;

/// The bot that a [`Model`](crate::Model) describes. Its clones share what was learned.
#[derive(Clone, Debug, PartialEq)]
pub struct Imitator {
    pub(crate) width: usize,
    pub(crate) skill: Arc<Skill>,
}

/// What a [`Method`] has learned.
#[derive(Debug, PartialEq)]
pub(crate) enum Skill {
    Paper(Paper),
}

impl Skill {
    pub(crate) fn method(&self) -> Method {
        match self {
            Self::Paper(_) => Method::Paper,
        }
    }

    pub(crate) fn knows(&self, piece: Piece) -> bool {
        match self {
            Self::Paper(paper) => paper.knows(piece),
        }
    }

    /// `None` for a piece that it does not know.
    fn choose(&self, view: &View) -> Option<Placement> {
        match self {
            Self::Paper(paper) => paper.choose(view),
        }
    }
}

impl Imitator {
    fn never_saw(&self, piece: Piece) -> BotError {
        let known = PieceSet::new(Piece::ALL.into_iter().filter(|it| self.skill.knows(*it)));
        let known = known.map(|pieces| pieces.to_string()).unwrap_or_default();
        BotError::Unsuited(format!(
            "this model never saw the piece {piece}; play with --pieces {known}, or train on games \
             that have it"
        ))
    }
}

impl Bot for Imitator {
    /// No input depends on the board's height, so any height will do.
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        let (learned, asked) = (self.width, seating.rules.size.width());
        if learned != asked {
            return Err(BotError::Unsuited(format!(
                "this model learned on boards {learned} wide, not {asked}; play with --width \
                 {learned}, or train on games {asked} wide"
            )));
        }
        match seating.rules.pieces.iter().find(|piece| !self.skill.knows(*piece)) {
            Some(piece) => Err(self.never_saw(piece)),
            None => Ok(()),
        }
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        self.skill.choose(view).ok_or_else(|| self.never_saw(view.piece()))
    }
}
