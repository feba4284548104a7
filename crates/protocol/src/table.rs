use std::sync::OnceLock;

use stackbout_engine::{Game, Name, Picture};

/// Every seat of a match at one moment.
#[derive(Clone, Debug, Eq)]
#[doc(alias = "MatchSnapshot")]
pub struct Table {
    games: Vec<Game>,
    seats: Vec<Seat>,
    /// The table in bincode. All seats are sent the same one, so it is encoded once.
    pub(crate) encoded: OnceLock<Vec<u8>>,
    /// The same for the seats of an `update` in JSON.
    pub(crate) json: OnceLock<String>,
}

impl PartialEq for Table {
    fn eq(&self, other: &Self) -> bool {
        (&self.games, &self.seats) == (&other.games, &other.seats)
    }
}

/// What is shown of a seat beside its [`Game`].
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Seat {
    pub name: Name,
    /// The game's board, with the origin of each cell.
    pub picture: Picture,
    /// Whether the match is waiting for its placement.
    pub thinking: bool,
    /// Whether its connection is lost, and the seat is being kept for it.
    pub away: bool,
}

impl Seat {
    pub fn new(name: Name, picture: Picture) -> Self {
        Self { name, picture, thinking: false, away: false }
    }
}

impl FromIterator<(Seat, Game)> for Table {
    fn from_iter<I: IntoIterator<Item = (Seat, Game)>>(seats: I) -> Self {
        let (seats, games) = seats.into_iter().unzip();
        Self { games, seats, encoded: OnceLock::new(), json: OnceLock::new() }
    }
}

impl Table {
    /// The table for these games, without colours.
    pub fn plain(names: &[Name], games: &[Game]) -> Self {
        let seat = |name: &Name, game: &Game| Seat::new(name.clone(), Picture::of(&game.board));
        names.iter().zip(games).map(|(name, game)| (seat(name, game), game.clone())).collect()
    }

    pub fn games(&self) -> &[Game] {
        &self.games
    }

    /// As many as there are games.
    pub fn seats(&self) -> &[Seat] {
        &self.seats
    }

    pub fn iter(&self) -> impl Iterator<Item = (&Seat, &Game)> {
        self.seats.iter().zip(&self.games)
    }

    /// How many pieces the leading seat has placed.
    pub fn round(&self) -> u64 {
        stackbout_engine::round(&self.games)
    }

    /// The seats from first place to last. Those who are still in come first.
    pub fn ranking(&self) -> Vec<usize> {
        stackbout_engine::ranking(&self.games)
    }
}
