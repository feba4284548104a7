use arrayvec::ArrayVec;

use crate::attack::{Attacks, Seats, SuddenDeath, dig_rows};
use crate::randomizer::PieceSource;
use crate::{
    Ending, Event, Finish, Game, Garbage, GarbageRow, Illegal, Overflow, Pace, Placement, Rules,
    View,
};

/// How many play in a match: one to eight.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct SeatCount(u8);

impl SeatCount {
    pub const MAX: usize = 8;
    pub const SOLO: Self = Self(1);
    pub const DUEL: Self = Self(2);

    pub fn new(seats: usize) -> Option<Self> {
        (1..=Self::MAX).contains(&seats).then_some(Self(seats as u8))
    }

    pub fn get(self) -> usize {
        usize::from(self.0)
    }
}

/// How many pieces the leading seat has placed.
#[inline]
pub fn round(games: &[Game]) -> u64 {
    games.iter().map(|game| game.tally.pieces).max().unwrap_or(0)
}

/// The seats from first place to last. Those who are still in come first.
pub fn ranking(games: &[Game]) -> Vec<usize> {
    let mut seats: Vec<_> = (0..games.len()).collect();
    seats.sort_by_key(|&seat| games[seat].finish.map(|finish| finish.place));
    seats
}

/// The seat that is alone in first place, once a match of two or more is over.
pub fn winner(games: &[Game]) -> Option<usize> {
    let is_first = |game: &Game| game.finish.is_none_or(|finish| finish.place == 1);
    let mut first = (0..games.len()).filter(|&seat| is_first(&games[seat]));
    match (first.next(), first.next()) {
        (Some(seat), None) if games.len() > 1 => Some(seat),
        _ => None,
    }
}

/// A match in progress. The server, tournaments and checks of recordings all step this.
#[derive(Clone, Debug)]
pub struct Match {
    rules: Rules,
    games: Vec<Game>,
    /// Placements that wait for the rest of their round. Until then nobody can see them.
    waiting: [Option<Placement>; SeatCount::MAX],
    randomizers: Vec<PieceSource>,
    attacks: Attacks,
    sudden_death: Option<SuddenDeath>,
    events: Vec<(usize, Event)>,
}

impl Match {
    /// In free pace a client may play one piece ahead of the server's answer, so garbage rises no
    /// sooner than after two more placements.
    const FREE_PACE_NOTICE: u64 = 2;

    /// Starts a match and deals the first pieces.
    pub fn new(rules: Rules, seats: SeatCount, seed: u64) -> Self {
        let mut game = Game::new(rules.size);
        let mut setup = Vec::new();
        for row in dig_rows(&rules, seed) {
            // One at a time, since the rules may cap the rows that rise at once.
            let garbage = Garbage { due: 0, row };
            game.announce(garbage);
            game.rise_under(&rules);
            setup.extend([Event::Announced(garbage), Event::Rose]);
        }
        let mut fresh = Self::of_games(rules, vec![game; seats.get()], seed);
        let for_seat = |seat: usize| setup.iter().map(move |event| (seat, *event));
        fresh.events.splice(..0, (0..seats.get()).flat_map(for_seat));
        fresh
    }

    /// One way in which the match might go on from what a player sees. `seed` stands in for the
    /// secret one.
    pub fn guess(view: &View, seed: u64) -> Self {
        let games = view.games().iter().take(SeatCount::MAX).cloned().collect();
        Self::of_games(*view.rules(), games, seed)
    }

    fn of_games(rules: Rules, games: Vec<Game>, seed: u64) -> Self {
        let seats = games.len();
        let round = round(&games);
        let mut fresh = Self {
            rules,
            waiting: [None; SeatCount::MAX],
            randomizers: games
                .iter()
                .map(|game| PieceSource::new(&rules, seed).after(&rules, game))
                .collect(),
            games,
            attacks: Attacks::new(seed, seats),
            sudden_death: SuddenDeath::new(&rules, seed, seats).map(|it| it.after(round)),
            events: Vec::new(),
        };
        for seat in 0..seats {
            fresh.deal(seat);
        }
        fresh
    }

    pub fn rules(&self) -> &Rules {
        &self.rules
    }

    /// Each seat's game.
    #[inline]
    pub fn games(&self) -> &[Game] {
        &self.games
    }

    /// What the last successful call of `new`, `place`, `forfeit` or `end_by_time` did, and to which seats.
    #[inline]
    pub fn events(&self) -> &[(usize, Event)] {
        &self.events
    }

    #[inline]
    pub fn is_over(&self) -> bool {
        !self.games.iter().any(Game::is_in)
    }

    /// What `seat` sees, if the match is waiting for its placement.
    #[inline]
    pub fn view(&self, seat: usize) -> Option<View<'_>> {
        View::new(&self.rules, &self.games, seat).filter(|_| self.waiting[seat].is_none())
    }

    /// Takes a seat's placement. In synchronized pace it is played when everyone has given one.
    #[inline]
    pub fn place(&mut self, seat: usize, placement: Placement) -> Result<(), Illegal> {
        self.view(seat).ok_or(Illegal::NoTurn)?.game().check(&self.rules, placement)?;
        self.events.clear();
        if self.games.len() == 1 && self.games[0].incoming.is_empty() {
            self.step_alone(placement);
        } else {
            self.waiting[seat] = Some(placement);
            self.step_if_ready();
        }
        Ok(())
    }

    /// Puts seats out at once. They share the worst place that is open, so leaving never pays.
    pub fn forfeit(&mut self, leavers: &[(usize, Ending)]) {
        self.events.clear();
        self.eliminate(|seat, _| leavers.iter().find(|it| it.0 == seat).map(|it| it.1));
        self.step_if_ready();
    }

    /// Ends the match because `max_time` has passed, which only the caller can know. Whoever is
    /// still in shares first place.
    pub fn end_by_time(&mut self) {
        self.events.clear();
        self.end();
    }

    #[inline]
    fn seats_in(&self) -> impl Iterator<Item = usize> {
        (0..self.games.len()).filter(|&seat| self.games[seat].is_in())
    }

    #[inline]
    fn step_if_ready(&mut self) {
        if self.rules.pace == Pace::Free || self.seats_in().all(|it| self.waiting[it].is_some()) {
            self.step();
        }
    }

    /// [`Self::step`] without its bookkeeping for opponents and garbage, which would take a third
    /// of a fast bot's time.
    #[inline]
    fn step_alone(&mut self, placement: Placement) {
        let topped_out = Finish { place: 1, ending: Ending::ToppedOut };
        self.lock(0, placement);
        // Otherwise the piece alone tells when the board need not be read.
        let blocks_out = self.rules.overflow == Overflow::BlockOut;
        if (blocks_out || placement.top() > self.rules.size.height())
            && self.games[0].board.overflows()
        {
            self.finish(0, topped_out);
        } else if self.rules.limit_reached(&self.games[0]) {
            self.end();
        }
        self.deal(0);
        if blocks_out && self.games[0].is_in() && self.games[0].board.overflows() {
            self.finish(0, topped_out);
        }
    }

    /// Returns the rows that the placement sends.
    #[inline]
    fn lock(&mut self, seat: usize, placement: Placement) -> usize {
        let locked = self.games[seat].place_unchecked(&self.rules, placement);
        self.randomizers[seat].observe(&self.games[seat].board);
        self.events.push((seat, Event::Placed(placement)));
        locked.sent
    }

    /// Pieces lock, those who topped out leave, garbage rises, and the next pieces come.
    fn step(&mut self) {
        let (mut movers, mut attackers) = (Seats::new(), ArrayVec::<_, { SeatCount::MAX }>::new());
        for seat in 0..self.games.len() {
            let placement = self.waiting[seat].take().filter(|_| self.games[seat].is_in());
            let Some(placement) = placement else { continue };
            movers.push(seat);
            let attack = self.lock(seat, placement);
            if attack > 0 {
                attackers.push((attack, seat));
            }
        }
        self.eliminate(|_, game| game.board.overflows().then_some(Ending::ToppedOut));
        if self.seats_in().any(|seat| self.rules.limit_reached(&self.games[seat])) {
            self.end();
        }

        let events_before_garbage = self.events.len();
        self.send_garbage(&mut attackers);
        for &seat in &movers {
            if self.games[seat].is_in() && !self.games[seat].rising(&self.rules).is_empty() {
                self.games[seat].rise_under(&self.rules);
                self.events.push((seat, Event::Rose));
            }
        }
        if self.events.len() > events_before_garbage {
            let rules = self.rules;
            let buried = |game: &Game| game.board.overflows() || game.is_swamped(&rules);
            self.eliminate(|_, game| buried(game).then_some(Ending::Buried));
        }
        for &seat in &movers {
            self.deal(seat);
        }
        if self.rules.overflow == Overflow::BlockOut {
            // Without a preview, only now is it known which piece has to start.
            self.eliminate(|_, game| game.board.overflows().then_some(Ending::ToppedOut));
        }
    }

    /// `attackers` holds the size of each attack and its seat.
    fn send_garbage(&mut self, attackers: &mut [(usize, usize)]) {
        // Small attacks first: their order must not depend on the seats that they come from.
        attackers.sort_unstable();
        for &(rows, attacker) in &*attackers {
            for victim in self.attacks.victims(self.rules.attack, &self.games, attacker) {
                for row in self.attacks.rows(&self.rules, victim, rows) {
                    self.announce(victim, row, self.rules.garbage_delay);
                }
            }
        }
        let round = round(&self.games);
        if let Some(row) = self.sudden_death.as_mut().and_then(|it| it.row(&self.rules, round)) {
            for victim in self.seats_in().collect::<Seats>() {
                // Without delay, or a steady attacker could cancel them for ever.
                self.announce(victim, row, 0);
            }
        }
    }

    fn announce(&mut self, victim: usize, row: GarbageRow, delay: u8) {
        let notice = match self.rules.pace {
            Pace::Synchronized => 0,
            Pace::Free => Self::FREE_PACE_NOTICE,
        };
        let garbage =
            Garbage { due: self.games[victim].tally.pieces + notice + u64::from(delay), row };
        self.games[victim].announce(garbage);
        self.events.push((victim, Event::Announced(garbage)));
    }

    #[inline]
    fn deal(&mut self, seat: usize) {
        let game = &mut self.games[seat];
        while game.is_in() && game.wants_piece(&self.rules) {
            let piece = self.randomizers[seat].next(&game.board);
            if game.deal(&self.rules, piece).is_ok() {
                self.events.push((seat, Event::Dealt(piece)));
            }
        }
    }

    /// Puts out, in one shared place, the seats that `verdict` gives an ending.
    #[inline]
    fn eliminate(&mut self, verdict: impl Fn(usize, &Game) -> Option<Ending>) {
        if self.seats_in().any(|seat| verdict(seat, &self.games[seat]).is_some()) {
            self.put_out(&verdict);
        }
    }

    #[cold]
    fn put_out(&mut self, verdict: &dyn Fn(usize, &Game) -> Option<Ending>) {
        let judge = |seat| Some((seat, verdict(seat, &self.games[seat])?));
        let losers: ArrayVec<_, { SeatCount::MAX }> = self.seats_in().filter_map(judge).collect();
        let survivors = self.seats_in().count() - losers.len();
        for (seat, ending) in losers {
            self.finish(seat, Finish { place: survivors + 1, ending });
        }
        if survivors == 1 {
            self.end();
        }
    }

    /// Whoever is still in shares first place.
    fn end(&mut self) {
        for seat in self.seats_in().collect::<Seats>() {
            self.finish(seat, Finish { place: 1, ending: Ending::Survived });
        }
    }

    fn finish(&mut self, seat: usize, finish: Finish) {
        self.games[seat].finish = Some(finish);
        self.events.push((seat, Event::Finished(finish)));
    }
}

#[cfg(test)]
mod league_tests;
#[cfg(test)]
mod modern_tests;
#[cfg(test)]
mod tests;
