//! `exec:` bots and remote entrants, which speak our own protocol. For them, we play the server.

use std::sync::Arc;
use std::time::Duration;

use stackbout_bots::{Bot, BotError, Seating, ranked};
use stackbout_engine::{Game, Name, Picture, Placement, View};
use stackbout_protocol::{
    Chance, Code, DEFAULT_RETRIES, Outcome, Place, Refusal, Reply, Request, Seat, Start, Table,
    Turn, VERSION,
};

use crate::command::Command;
use crate::connection::{Connection, ReceiveError, UNTIMED, as_join, welcome};
use crate::error_output::ErrorOutput;
use crate::remote::RemoteSlot;
use crate::turn_clock::TurnClock;

/// Where a bot's connection comes from.
#[derive(Clone, Debug)]
pub(crate) enum Source {
    Command(Command),
    Remote(Arc<RemoteSlot>),
}

/// A program at play. It is started when first needed, and again after any failure.
pub(crate) struct ExecBot {
    source: Source,
    startup: Duration,
    pub(crate) connection: Option<Connection>,
    seating: Option<Seating>,
    /// Of the current match.
    pub(crate) number: u64,
    /// Of the next turn.
    pub(crate) turn: u64,
    /// Whether it has said nothing since a `result`, on which a simple program may exit.
    pub(crate) may_have_quit: bool,
    errors: ErrorOutput,
    time_used: Duration,
    /// For the next `result`.
    seed: Option<u64>,
    latest: Option<Answer>,
}

/// What a program said in one turn. A measurement asks for its chances, its ranking and its choice,
/// and the program sees only one turn.
struct Answer {
    game: Game,
    chances: Vec<Chance>,
    /// Until [`Bot::choose`] takes it.
    choice: Option<Result<Placement, BotError>>,
}

/// The `start` and the `turn` that a program gets if this view is of its first match.
pub fn first_messages(seating: &Seating, view: &View, all_moves: bool) -> [Reply; 2] {
    let turn = view.game().tally.pieces;
    [start_message(1, seating), turn_message(1, turn, &seating.names, view, all_moves)]
}

fn start_message(number: u64, seating: &Seating) -> Reply {
    Reply::Start(Start {
        number,
        seat: Some(seating.seat as u8),
        players: seating.names.iter().map(Name::to_string).collect(),
        rules: seating.rules.settings().into(),
        seed: seating.seed,
    })
}

fn turn_message(number: u64, turn: u64, names: &[Name], view: &View, all_moves: bool) -> Reply {
    let seat = |(name, game): (&Name, &Game)| {
        let mut seat = Seat::new(name.clone(), Picture::of(&game.board));
        // As at a server, where all turns of a round are sent at once.
        seat.thinking = game.is_in();
        (seat, game.clone())
    };
    let table = Arc::new(names.iter().zip(view.games()).map(seat).collect());
    let turn = Turn::new(number, turn, view.seat(), view.time_left(), table);
    Reply::Turn(turn.with_moves(view.rules(), all_moves))
}

impl ExecBot {
    pub(crate) fn new(source: Source, startup: Duration) -> Self {
        Self {
            source,
            startup,
            connection: None,
            seating: None,
            number: 0,
            turn: 0,
            may_have_quit: false,
            errors: ErrorOutput::default(),
            time_used: Duration::ZERO,
            seed: None,
            latest: None,
        }
    }

    pub(crate) fn connection(&mut self) -> Result<&mut Connection, BotError> {
        let connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
        Ok(self.connection.insert(connection))
    }

    fn connect(&self) -> Result<Connection, BotError> {
        let mut connection = match &self.source {
            Source::Command(command) => Connection::spawn(command, &self.errors)?,
            Source::Remote(slot) => {
                let late = format!("it did not connect within {:.1} s", self.startup.as_secs_f64());
                return slot.take(self.startup).ok_or(BotError::TimedOut(late));
            }
        };
        let (join, options) =
            connection.expect("`join`", &mut TurnClock::start(self.startup), as_join)?;
        if join.version != VERSION {
            let versions = format!(
                "it speaks protocol version {}, and this stackbout {VERSION}",
                join.version
            );
            return Err(BotError::Failed(versions));
        }
        connection.options = options;
        connection.send(welcome(&join.name, "exec", "", 0));
        Ok(connection)
    }

    fn names(&self) -> &[Name] {
        self.seating.as_ref().map_or(&[], |seating| &seating.names)
    }

    fn announce_match(&mut self) -> Result<(), BotError> {
        let Some(seating) = &self.seating else { return Ok(()) };
        let (start, rules) = (start_message(self.number, seating), seating.rules);
        let connection = self.connection()?;
        if let Err(refusal) = connection.options.admit(&rules) {
            connection.send(Refusal { closing: true, ..refusal.clone() }.into());
            return Err(BotError::Unsuited(refusal.message));
        }
        connection.send(start);
        Ok(())
    }

    pub(crate) fn next_turn(&mut self, view: &View) -> Result<Reply, BotError> {
        let all_moves = self.connection()?.options.all_moves;
        let turn = turn_message(self.number, self.turn, self.names(), view, all_moves);
        self.turn += 1;
        Ok(turn)
    }

    pub(crate) fn ask(&mut self, view: &View) -> Result<(Placement, Vec<Chance>), BotError> {
        let number = self.turn;
        let turn = self.next_turn(view)?;
        let connection = self.connection()?;
        connection.send(turn);
        let mut clock = TurnClock::start(view.time_left().unwrap_or(UNTIMED));
        let placed = await_placement(connection, view, number, &mut clock);
        self.time_used = clock.used();
        placed
    }

    /// Gives the program a turn. It is started again if it has quit after a `result`.
    fn take_turn(&mut self, view: &View) -> (Result<Placement, BotError>, Vec<Chance>) {
        let mut said = self.ask(view);
        if std::mem::take(&mut self.may_have_quit)
            && said.is_err()
            && !matches!(said, Err(BotError::TimedOut(_) | BotError::Illegal(_)))
            && self.connection.take_if(Connection::has_quit).is_some()
        {
            said = self.announce_match().and_then(|()| self.ask(view));
        }
        if let Err(cause) = &said
            && let Some(mut connection) = self.connection.take()
        {
            connection.send(Refusal::new(Code::Forfeit, cause).into());
        }
        match said {
            Ok((placement, chances)) => (Ok(placement), chances),
            Err(cause) => (Err(cause), Vec::new()),
        }
    }
}

/// Reads until the program makes a legal placement, telling it of each mistake as a server would.
/// The chances that it gave come with it.
pub(crate) fn await_placement(
    connection: &mut Connection,
    view: &View,
    turn: u64,
    clock: &mut TurnClock,
) -> Result<(Placement, Vec<Chance>), BotError> {
    let (allowed, mut mistakes) = (clock.allowed(), 0);
    let mut chances = Vec::new();
    loop {
        let refusal = match connection.receive(clock, allowed) {
            Ok(Request::Place(Place { turn: sent, .. })) if sent != turn => Refusal::new(
                Code::WrongTurn,
                format!("`turn` is {sent}, but the open turn is {turn}"),
            ),
            Ok(Request::Place(place)) => match place.judge(view) {
                Ok(placement) => {
                    return connection.require_within_limits().map(|()| (placement, chances));
                }
                Err(refusal) => refusal,
            },
            Ok(Request::Chances { turn: sent, placements }) if sent == turn => {
                chances = placements;
                continue;
            }
            Ok(_) => continue,
            Err(ReceiveError::Silent) if let Reply::Error(last) = &connection.last_sent => {
                let why = format!("it did not try again after this error: {last}");
                return Err(BotError::Illegal(why));
            }
            Err(error) => return Err(connection.explain(error, "`place`", allowed)),
        };
        mistakes += 1;
        if mistakes > DEFAULT_RETRIES {
            let why = format!("it made {mistakes} mistakes in one turn, the last: {refusal}");
            return Err(BotError::Illegal(why));
        }
        connection.send(refusal.into());
    }
}

impl Bot for ExecBot {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        (self.seating, self.number) = (Some(seating.clone()), self.number + 1);
        self.latest = None;
        // A client that has connected again has given up its old connection.
        if let Source::Remote(slot) = &self.source
            && let Some(newer) = slot.take(Duration::ZERO)
        {
            self.connection = Some(newer);
        }
        self.announce_match()
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let latest = self.latest.as_mut().filter(|it| it.game == *view.game());
        if let Some(choice) = latest.and_then(|it| it.choice.take()) {
            return choice;
        }
        let (choice, chances) = self.take_turn(view);
        self.latest = Some(Answer { game: view.game().clone(), chances, choice: None });
        choice
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        self.chances(view).map(ranked)
    }

    fn chances(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        if self.latest.as_ref().is_none_or(|it| it.game != *view.game()) {
            let (choice, chances) = self.take_turn(view);
            self.latest = Some(Answer { game: view.game().clone(), chances, choice: Some(choice) });
        }
        let said = self.latest.as_ref()?.chances.iter();
        let mut chances: Vec<_> = said.filter_map(|it| it.judge(view)).collect();
        let sum: f64 = chances.iter().map(|it| it.1).sum();
        for (_, chance) in &mut chances {
            *chance /= sum;
        }
        (!chances.is_empty()).then_some(chances)
    }

    fn time_used(&self) -> Option<Duration> {
        Some(self.time_used)
    }

    fn take_error_output(&mut self) -> String {
        self.errors.take()
    }

    /// Other games of a tournament may have the same seed, so a stranger is not told it.
    fn reveal_seed(&mut self, seed: u64) {
        if matches!(&self.source, Source::Command(command) if command.confinement.is_none()) {
            self.seed = Some(seed);
        }
    }

    fn finish(&mut self, games: &[Game]) {
        let table = Arc::new(Table::plain(self.names(), games));
        let outcome = Outcome::new(self.number, self.seed.take(), table);
        if let Some(connection) = &mut self.connection {
            connection.send(Reply::Result(outcome));
            self.may_have_quit = true;
        }
    }
}

impl Drop for ExecBot {
    fn drop(&mut self) {
        if let (Some(connection), Source::Remote(_)) = (&mut self.connection, &self.source) {
            let over = Refusal::new(Code::Shutdown, "the tournament is over");
            connection.send(Refusal { closing: true, ..over }.into());
        }
    }
}
