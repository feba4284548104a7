//! A match as a room hosts it: with clocks, turn numbers, pictures and a recording.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_engine::{Ending, Game, Match, Picture, Rules, SeatCount, bot_seed};
use stackbout_protocol::{Code, Outcome, Place, Refusal, Reply, Seat, Start, Table, Turn};
use stackbout_record::{Header, Origin, Player, Recorder};

use crate::RoomSettings;
use crate::clock::{Clock, TurnState};
use crate::outbox::{Conn, Outbox, Output, Page};
use crate::room_settings::OnTimeout;

/// Someone who is about to play.
pub(crate) struct Entrant {
    pub(crate) player: Player,
    pub(crate) conn: Option<Conn>,
    /// The number of its first turn in this match.
    pub(crate) first_turn: u64,
    /// The least time that each of its turns takes.
    pub(crate) least_turn: Duration,
}

struct Contender {
    entrant: Entrant,
    clock: Clock,
    /// A copy of the match's game, which `picture` needs to follow events.
    game: Game,
    picture: Picture,
    has_placed: bool,
}

/// What a match needs besides its players.
pub(crate) struct Billing {
    pub(crate) number: u64,
    pub(crate) seed: u64,
    pub(crate) rules: Rules,
    pub(crate) settings: RoomSettings,
    /// Seconds since 1970, if the match is to be recorded.
    pub(crate) recorded_at: Option<u64>,
}

pub(crate) struct Bout {
    pub(crate) number: u64,
    seed: u64,
    settings: RoomSettings,
    playing: Match,
    contenders: Vec<Contender>,
    recorder: Option<Recorder>,
    /// Moved on by each pause.
    began: Instant,
    paused_at: Option<Instant>,
}

impl Bout {
    /// Deals the first pieces. The first turns open at the next [`Bout::advance`].
    pub(crate) fn new(
        now: Instant,
        billing: Billing,
        entrants: Vec<Entrant>,
        out: &mut Outbox,
    ) -> Option<Self> {
        let Billing { number, seed, rules, settings, recorded_at } = billing;
        let playing = Match::new(rules, SeatCount::new(entrants.len())?, seed);
        let recorder = recorded_at.map(|started| {
            let players = entrants.iter().map(|entrant| entrant.player.clone()).collect();
            let header = Header { rules, players, started: Some(started), origin: Origin::Played };
            let mut recorder = Recorder::new(&header, &playing);
            let page =
                Page { number, header: Some(header.into()), bytes: recorder.take(), last: false };
            out.0.push(Output::Record(page));
            recorder
        });
        let contender = |(entrant, game): (Entrant, &Game)| Contender {
            entrant,
            clock: Clock::new(&settings),
            game: game.clone(),
            picture: Picture::empty(rules.size),
            has_placed: false,
        };
        let contenders = entrants.into_iter().zip(playing.games()).map(contender).collect();
        Some(Self {
            number,
            seed,
            settings,
            playing,
            contenders,
            recorder,
            began: now,
            paused_at: None,
        })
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
    pub(crate) fn slept(&self, seat: usize) -> bool {
        let Contender { has_placed, game, .. } = &self.contenders[seat];
        !has_placed && game.finish.is_some_and(|finish| finish.ending != Ending::Survived)
    }

    pub(crate) fn paused_at(&self) -> Option<Instant> {
        self.paused_at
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
        self.contenders[seat].entrant.first_turn + self.playing.games()[seat].tally.pieces
    }

    pub(crate) fn start_message(&self, seat: Option<usize>) -> Reply {
        Reply::Start(Start {
            number: self.number,
            seat: seat.map(|seat| seat as u8),
            players: self.contenders.iter().map(|it| it.entrant.player.name.to_string()).collect(),
            rules: self.playing.rules().settings().into(),
            seed: seat.map_or(0, |seat| bot_seed(self.seed, seat)),
        })
    }

    pub(crate) fn table(&self) -> Arc<Table> {
        let row = |it: &Contender| {
            let mut seat = Seat::new(it.entrant.player.name.clone(), it.picture.clone());
            seat.thinking = it.clock.turn != TurnState::Closed;
            seat.away = it.entrant.conn.is_none() && it.game.is_in();
            (seat, it.game.clone())
        };
        Arc::new(self.contenders.iter().map(row).collect())
    }

    /// Notes where a seat's player is now, and repeats its open turn there.
    pub(crate) fn connect(
        &mut self,
        now: Instant,
        seat: usize,
        conn: Option<Conn>,
        out: &mut Outbox,
    ) {
        self.contenders[seat].entrant.conn = conn;
        if self.contenders[seat].clock.is_open() {
            self.send_turn(self.at(now), seat, self.table(), out);
        }
    }

    fn send_turn(&self, at: Duration, seat: usize, table: Arc<Table>, out: &mut Outbox) {
        let Contender { entrant, clock, .. } = &self.contenders[seat];
        let time_left = clock.deadline().map(|until| until.saturating_sub(at));
        out.send(
            entrant.conn,
            Reply::Turn(Turn::new(self.number, self.turn_number(seat), seat, time_left, table)),
        );
    }

    /// Judges a placement. A legal one is played by [`Bout::advance`].
    pub(crate) fn place(
        &mut self,
        now: Instant,
        seat: usize,
        place: &Place,
        out: &mut Outbox,
    ) -> Result<(), Refusal> {
        let (at, open) = (self.at(now), self.turn_number(seat));
        let Contender { entrant, clock, has_placed, .. } = &mut self.contenders[seat];
        let in_time = clock.is_open() && clock.deadline().is_none_or(|until| at <= until);
        let Some(view) = self.playing.view(seat).filter(|_| in_time && place.turn == open) else {
            let state = if in_time {
                format!("the open turn is {open}")
            } else {
                "wait for `turn`".to_owned()
            };
            return Err(Refusal::new(
                Code::WrongTurn,
                format!("turn {} is not open; {state}", place.turn),
            ));
        };
        match place.judge(&view) {
            Ok(placement) => {
                clock.hold(at, placement, entrant.least_turn, &self.settings);
                *has_placed = true;
                Ok(())
            }
            Err(why) => {
                let tries = clock.count_mistake(&self.settings);
                let refusal = Refusal::new(Code::Illegal, format!("{why} (tries left: {tries})"));
                if tries > 0 {
                    return Err(refusal);
                }
                // The cause goes before its consequence.
                out.send(entrant.conn, refusal);
                self.time_out(now, &[seat], Ending::Illegal, out);
                Ok(())
            }
        }
    }

    fn time_out(&mut self, now: Instant, seats: &[usize], ending: Ending, out: &mut Outbox) {
        let (at, rule) = (self.at(now), self.settings.on_timeout);
        for &seat in seats {
            let (code, result) = match rule {
                OnTimeout::Forfeit => (Code::Forfeit, "forfeit the match"),
                OnTimeout::Drop => (Code::TimedOut, "the piece was dropped"),
            };
            let message =
                format!("you {} in turn {}, and {result}", ending.phrase(), self.turn_number(seat));
            out.send(self.contenders[seat].entrant.conn, Refusal::new(code, message));
            if let Some(view) = self.playing.view(seat).filter(|_| rule == OnTimeout::Drop) {
                self.contenders[seat].clock.hold(
                    at,
                    view.untouched(),
                    Duration::ZERO,
                    &self.settings,
                );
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
            let Contender { game, picture, clock, .. } = &mut self.contenders[seat];
            let followed = picture.follow(game, self.playing.rules(), event);
            debug_assert_eq!(followed, Ok(()), "a match makes only legal events");
            if !game.is_in() {
                clock.turn = TurnState::Closed;
            }
        }
        if let Some(recorder) = &mut self.recorder {
            recorder.step(&self.playing, at, |seat| self.contenders[seat].clock.thought);
        }
    }

    /// Does all that is due: time-outs, held placements, the recording, and new turns.
    pub(crate) fn advance(&mut self, now: Instant, out: &mut Outbox) -> bool {
        let (at, seats) = (self.at(now), 0..self.contenders.len());
        let is_due = |clock: &Clock| clock.deadline().is_some_and(|until| until <= at);
        let mut changed = false;
        if !self.is_paused() {
            let is_late = |seat: &usize| {
                self.contenders[*seat].clock.is_open() && is_due(&self.contenders[*seat].clock)
            };
            let late: Vec<_> = seats.clone().filter(is_late).collect();
            if !late.is_empty() {
                self.time_out(now, &late, Ending::TimedOut, out);
                changed = true;
            }
            for seat in seats.clone() {
                let clock = &mut self.contenders[seat].clock;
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
        if let Some(bytes) =
            self.recorder.as_mut().map(Recorder::take).filter(|bytes| !bytes.is_empty())
        {
            out.0.push(Output::Record(Page {
                number: self.number,
                header: None,
                bytes,
                last: false,
            }));
        }

        let waits = |seat: &usize| self.contenders[*seat].clock.turn == TurnState::Closed;
        let opening: Vec<_> =
            seats.filter(waits).filter(|&seat| self.playing.view(seat).is_some()).collect();
        opening.iter().for_each(|&seat| self.contenders[seat].clock.open(at, &self.settings));
        if !opening.is_empty() {
            let table = self.table();
            opening.iter().for_each(|&seat| self.send_turn(at, seat, Arc::clone(&table), out));
        }
        changed || !opening.is_empty()
    }

    pub(crate) fn deadline(&self) -> Option<Instant> {
        let next = self.contenders.iter().filter_map(|it| it.clock.deadline()).min();
        next.filter(|_| !self.is_paused()).map(|at| self.began + at)
    }

    /// Closes the recording, whether or not the match is over.
    pub(crate) fn close(&mut self, out: &mut Outbox) -> Outcome {
        if let Some(recorder) = self.recorder.take() {
            let bytes = recorder.close(self.seed);
            out.0.push(Output::Record(Page {
                number: self.number,
                header: None,
                bytes,
                last: true,
            }));
        }
        Outcome::new(self.number, Some(self.seed), self.table())
    }
}
