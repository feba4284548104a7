//! A match as a room hosts it: with clocks, turn numbers, pictures and a recording.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_engine::{Ending, Game, Match, Picture, Placement, SeatCount, bot_seed};
use stackbout_protocol::{
    Code, FallingPiece, Outcome, Place, Refusal, Reply, Seat, Start, Table, Turn,
};
use stackbout_record::{Header, Origin, Player, Recorder};

use crate::PersonMatch;
use crate::clock::{Clock, TurnState};
use crate::outbox::{ConnectionId, Outbox, Output, refusal};
use crate::room_settings::{OnTimeout, RoomSettings, RoomSpec};
use crate::shared::Shared;

pub(crate) struct Participant {
    player: Player,
    conn: Option<ConnectionId>,
    /// The number of its first turn in this match.
    first_turn: u64,
    /// The least time that each of its turns takes.
    least_turn: Duration,
    clock: Clock,
    /// A copy of the match's game, which `picture` needs to follow events.
    game: Game,
    picture: Picture,
    has_placed: bool,
    pub(crate) all_moves: bool,
    /// Only a person's.
    pub(crate) token: Option<String>,
}

impl Participant {
    pub(crate) fn new(
        player: Player,
        conn: Option<ConnectionId>,
        first_turn: u64,
        least_turn: Duration,
        room: &RoomSpec,
    ) -> Self {
        let clock = Clock::new(&room.settings);
        let (game, picture) = (Game::new(room.rules.size), Picture::empty(room.rules.size));
        Self {
            player,
            conn,
            first_turn,
            least_turn,
            clock,
            game,
            picture,
            has_placed: false,
            all_moves: false,
            token: None,
        }
    }
}

pub(crate) struct HostedMatch {
    pub(crate) number: u64,
    seed: u64,
    settings: RoomSettings,
    playing: Match,
    participants: Vec<Participant>,
    recorder: Option<Recorder>,
    /// Then the recording stays in memory, and is stored together with the result.
    is_rated: bool,
    /// The recording so far, where it is wanted for a [`PersonMatch`].
    copy: Option<Vec<u8>>,
    /// Moved on by each pause.
    began: Instant,
    pub(crate) paused_at: Option<Instant>,
}

impl HostedMatch {
    /// Deals the first pieces. The first turns open at the next [`HostedMatch::advance`].
    pub(crate) fn new(
        now: Instant,
        room: &RoomSpec,
        seed: u64,
        mut participants: Vec<Participant>,
        shared: &mut Shared,
    ) -> Option<Self> {
        let (number, rules) = (shared.matches_started, room.rules);
        let playing = Match::new(rules, SeatCount::new(participants.len())?, seed);
        for (participant, game) in participants.iter_mut().zip(playing.games()) {
            (participant.game, participant.picture) = (game.clone(), Picture::of(&game.board));
        }
        let is_rated = room.pairing.is_some();
        let has_person = participants.iter().any(|it| it.token.is_some());
        let is_copied = has_person && !is_rated && shared.config.person_matches.is_some();
        let mut hosted = Self {
            number,
            seed,
            settings: room.settings.clone(),
            playing,
            participants,
            recorder: None,
            is_rated,
            copy: is_copied.then(Vec::new),
            began: now,
            paused_at: None,
        };
        if is_rated || is_copied || shared.config.record.is_some() {
            let started = shared.unix_time(now);
            let players = hosted.participants.iter().map(|it| it.player.clone()).collect();
            let header = Header { rules, players, started: Some(started), origin: Origin::Played };
            let mut recorder = Recorder::new(&header, &hosted.playing);
            if !is_rated {
                hosted.record(Some(header.into()), recorder.take(), &mut shared.out);
            }
            hosted.recorder = Some(recorder);
        }
        Some(hosted)
    }

    /// Passes on the next whole frames of an unrated match's recording.
    fn record(&mut self, header: Option<Box<Header>>, bytes: Vec<u8>, out: &mut Outbox) {
        if let Some(copy) = &mut self.copy
            && copy.len() < PersonMatch::MAX_BYTES
        {
            copy.extend(&bytes);
        }
        out.record(self.number, header, bytes);
    }

    fn at(&self, now: Instant) -> Duration {
        self.paused_at.unwrap_or(now).duration_since(self.began)
    }

    pub(crate) fn is_over(&self) -> bool {
        self.playing.is_over()
    }

    pub(crate) fn is_in(&self, seat: usize) -> bool {
        self.playing.games()[seat].is_in()
    }

    /// Whether the seat lost its turns without making one placement.
    pub(crate) fn was_idle(&self, seat: usize) -> bool {
        let Participant { has_placed, game, .. } = &self.participants[seat];
        !has_placed && game.finish.is_some_and(|finish| finish.ending != Ending::Survived)
    }

    pub(crate) fn is_paused(&self) -> bool {
        self.paused_at.is_some()
    }

    pub(crate) fn set_paused(&mut self, now: Instant, paused: bool) {
        if paused != self.is_paused() {
            self.began = now - self.at(now);
            self.paused_at = paused.then_some(now);
        }
    }

    /// The number of the seat's open turn, or of the one that would come next.
    pub(crate) fn turn_number(&self, seat: usize) -> u64 {
        self.participants[seat].first_turn + self.playing.games()[seat].tally.pieces
    }

    pub(crate) fn start_message(&self, seat: Option<usize>) -> Reply {
        Reply::Start(Start {
            number: self.number,
            seat: seat.map(|seat| seat as u8),
            players: self.participants.iter().map(|it| it.player.name.to_string()).collect(),
            rules: self.playing.rules().settings().into(),
            seed: seat.map_or(0, |seat| bot_seed(self.seed, seat)),
        })
    }

    pub(crate) fn table(&self) -> Arc<Table> {
        let row = |it: &Participant| {
            let mut seat = Seat::new(it.player.name.clone(), it.picture.clone());
            seat.thinking = it.clock.turn != TurnState::Closed;
            seat.away = it.conn.is_none() && it.game.is_in();
            (seat, it.game.clone())
        };
        Arc::new(self.participants.iter().map(row).collect())
    }

    /// Notes where a seat's player is now, and repeats its open turn there.
    pub(crate) fn connect(
        &mut self,
        now: Instant,
        seat: usize,
        conn: Option<ConnectionId>,
        out: &mut Outbox,
    ) {
        self.participants[seat].conn = conn;
        if self.participants[seat].clock.is_open() {
            self.send_turn(self.at(now), seat, self.table(), out);
        }
    }

    fn send_turn(&self, at: Duration, seat: usize, table: Arc<Table>, out: &mut Outbox) {
        let Participant { conn, clock, all_moves, .. } = &self.participants[seat];
        let time_left = clock.deadline().map(|until| until.saturating_sub(at));
        let turn = Turn::new(self.number, self.turn_number(seat), seat, time_left, table);
        out.send(*conn, Reply::Turn(turn.with_moves(self.playing.rules(), *all_moves)));
    }

    /// What others are shown of a seat's piece. None if the turn is past or the cells are not free.
    pub(crate) fn falling_piece(
        &self,
        seat: usize,
        turn: u64,
        cells: &[[i64; 2]],
    ) -> Option<FallingPiece> {
        let Participant { clock, game, .. } = &self.participants[seat];
        let position = Placement::from_cells(cells).ok()?;
        let is_free =
            |&(x, y): &(usize, usize)| x < game.board.width() && !game.board.is_filled(x, y);
        let is_current = clock.is_open() && turn == self.turn_number(seat);
        (is_current && position.cells().iter().all(is_free))
            .then(|| FallingPiece::new(self.number, seat, game.tally.pieces, position))
    }

    /// Judges a placement. A legal one is played by [`HostedMatch::advance`].
    pub(crate) fn place(
        &mut self,
        now: Instant,
        seat: usize,
        place: &Place,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let at = self.at(now);
        let open = self.turn_number(seat);
        let Participant { conn, least_turn, clock, has_placed, .. } = &mut self.participants[seat];
        let in_time = clock.is_open() && clock.deadline().is_none_or(|until| at <= until);
        let (Some(view), true) = (self.playing.view(seat), in_time && place.turn == open) else {
            let state =
                if in_time { &format!("the open turn is {open}") } else { "wait for `turn`" };
            return Err(refusal!(WrongTurn, "turn {} is not open; {state}", place.turn));
        };
        match place.judge(&view) {
            Ok(placement) => {
                clock.hold(at, placement, *least_turn, &self.settings);
                *has_placed = true;
                Ok(())
            }
            Err(why) => {
                let tries = clock.count_mistake(&self.settings);
                let refusal = refusal!(Illegal, "{why} (tries left: {tries})");
                if tries > 0 {
                    return Err(refusal);
                }
                // The cause goes before its consequence.
                out.send(*conn, refusal);
                self.time_out(now, &[seat], Ending::Illegal, out);
                Ok(())
            }
        }
    }

    fn time_out(&mut self, now: Instant, seats: &[usize], ending: Ending, out: &mut Outbox) {
        let at = self.at(now);
        let rule = self.settings.on_timeout;
        for &seat in seats {
            let (code, result) = match rule {
                OnTimeout::Forfeit => (Code::Forfeit, "forfeit the match"),
                OnTimeout::Drop => (Code::TimedOut, "the piece was dropped"),
            };
            let message =
                format!("you {} in turn {}, and {result}", ending.phrase(), self.turn_number(seat));
            out.send(self.participants[seat].conn, Refusal::new(code, message));
            if rule == OnTimeout::Drop
                && let Some(view) = self.playing.view(seat)
            {
                let clock = &mut self.participants[seat].clock;
                clock.hold(at, view.untouched(), Duration::ZERO, &self.settings);
            }
        }
        if rule == OnTimeout::Forfeit {
            self.forfeit(now, seats, ending);
        }
    }

    pub(crate) fn forfeit(&mut self, now: Instant, seats: &[usize], ending: Ending) {
        self.playing.forfeit(&seats.iter().map(|&seat| (seat, ending)).collect::<Vec<_>>());
        self.follow(self.at(now));
    }

    /// Keeps the pictures, the clocks and the recording in step with what the match just did.
    fn follow(&mut self, at: Duration) {
        for &(seat, event) in self.playing.events() {
            let Participant { game, picture, clock, .. } = &mut self.participants[seat];
            let followed = picture.follow(game, self.playing.rules(), event);
            debug_assert_eq!(followed, Ok(()), "a match makes only legal events");
            if !game.is_in() {
                clock.turn = TurnState::Closed;
            }
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.step(&self.playing, at, |seat| self.participants[seat].clock.thought);
        }
    }

    /// Does all that is due: time-outs, held placements, the recording, and new turns.
    pub(crate) fn advance(&mut self, now: Instant, out: &mut Outbox) -> bool {
        let at = self.at(now);
        let seats = 0..self.participants.len();
        let is_due = |clock: &Clock| clock.deadline().is_some_and(|until| until <= at);
        let mut changed = false;
        let time_limit = self.playing.rules().time_limit();
        if time_limit.is_some_and(|limit| at >= limit) && !self.is_over() {
            self.playing.end_by_time();
            self.follow(at);
            changed = true;
        } else if !self.is_paused() {
            let is_late = |clock: &Clock| clock.is_open() && is_due(clock);
            let late: Vec<_> =
                seats.clone().filter(|&i| is_late(&self.participants[i].clock)).collect();
            if !late.is_empty() {
                self.time_out(now, &late, Ending::TimedOut, out);
                changed = true;
            }
            for seat in seats.clone() {
                let clock = &mut self.participants[seat].clock;
                if let TurnState::Held { placement, .. } = clock.turn
                    && is_due(clock)
                {
                    clock.turn = TurnState::Closed;
                    // It was judged on arrival, and only a seat's own placement changes its board.
                    if self.playing.place(seat, placement).is_ok() {
                        self.follow(at);
                    }
                    changed = true;
                }
            }
        }
        if let (Some(recorder), false) = (&mut self.recorder, self.is_rated) {
            let bytes = recorder.take();
            self.record(None, bytes, out);
        }

        let waits = |seat: &usize| self.participants[*seat].clock.turn == TurnState::Closed;
        let opening: Vec<_> =
            seats.filter(waits).filter(|&seat| self.playing.view(seat).is_some()).collect();
        for &seat in &opening {
            self.participants[seat].clock.open(at, &self.settings);
        }
        if !opening.is_empty() {
            let table = self.table();
            for &seat in &opening {
                self.send_turn(at, seat, Arc::clone(&table), out);
            }
        }
        changed || !opening.is_empty()
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        let turns = self.participants.iter().filter_map(|it| it.clock.deadline());
        let next = turns.chain(self.playing.rules().time_limit()).min();
        if self.is_paused() { None } else { Some(self.began + next?) }
    }

    /// The bytes of the recording that have not been sent to the disk, with its end.
    pub(crate) fn take_recording(&mut self) -> Vec<u8> {
        self.recorder.take().map(|recorder| recorder.close(self.seed)).unwrap_or_default()
    }

    /// Closes the recording, whether or not the match is over.
    pub(crate) fn close(&mut self, out: &mut Outbox) -> Outcome {
        if !self.is_rated {
            let bytes = self.take_recording();
            self.record(None, bytes, out);
        }
        if let Some(recording) = self.copy.take() {
            let seats = self.participants.iter().enumerate();
            let tokens = seats.filter_map(|(seat, it)| Some((seat, it.token.clone()?))).collect();
            out.0.push(Output::PersonMatch(PersonMatch { recording, seed: self.seed, tokens }));
        }
        Outcome::new(self.number, Some(self.seed), self.table())
    }
}
