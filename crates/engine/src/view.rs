use std::time::Duration;

use crate::{Board, Game, Piece, Placement, Rules};

/// What a player sees when it is their turn: the same in a tournament as over a socket.
///
/// ```
/// # use stackbout_engine::{Match, Preset, SeatCount};
/// let duel = Match::new(Preset::League.rules(), SeatCount::DUEL, 7);
/// let view = duel.view(0).unwrap();
/// assert_eq!(view.next().len(), 5);
/// let with_hold = view.game().placements(view.rules());
/// assert!(with_hold.len() > view.placements().len());
/// ```
#[derive(Clone, Copy, Debug)]
pub struct View<'a> {
    rules: &'a Rules,
    games: &'a [Game],
    seat: usize,
    piece: Piece,
    time_left: Option<Duration>,
}

impl<'a> View<'a> {
    /// The view from `seat`, if it has a piece to place.
    #[inline]
    pub fn new(rules: &'a Rules, games: &'a [Game], seat: usize) -> Option<Self> {
        let piece = games.get(seat)?.piece()?;
        Some(Self { rules, games, seat, piece, time_left: None })
    }

    /// The view of a game without opponents, if it has a piece to place.
    pub fn solo(rules: &'a Rules, game: &'a Game) -> Option<Self> {
        Self::new(rules, std::slice::from_ref(game), 0)
    }

    #[must_use]
    pub fn with_time_left(self, time_left: Option<Duration>) -> Self {
        Self { time_left, ..self }
    }

    /// How long the player may think, if there is a limit.
    pub fn time_left(&self) -> Option<Duration> {
        self.time_left
    }

    #[inline]
    pub fn rules(&self) -> &'a Rules {
        self.rules
    }

    pub fn seat(&self) -> usize {
        self.seat
    }

    /// Every seat's game, the player's own included.
    pub fn games(&self) -> &'a [Game] {
        self.games
    }

    /// The player's own game.
    #[inline]
    pub fn game(&self) -> &'a Game {
        &self.games[self.seat]
    }

    #[inline]
    pub fn board(&self) -> &'a Board {
        &self.game().board
    }

    #[inline]
    pub fn piece(&self) -> Piece {
        self.piece
    }

    /// The previews.
    #[inline]
    pub fn next(&self) -> &'a [Piece] {
        &self.game().queue[1..]
    }

    /// Every legal placement of the current piece, tucks and losing ones included.
    pub fn placements(&self) -> Vec<Placement> {
        self.rules.placements(self.board(), self.piece)
    }

    /// Where the piece lands if nobody touches it.
    pub fn untouched(&self) -> Placement {
        crate::Falling::spawn(self.rules, self.board(), self.piece).landing(self.board())
    }
}
