//! `exec:` bots and remote entrants, which speak our own protocol. For them, we play the server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Game, Name, Placement, View};
use stackbout_protocol::{
    Code, DEFAULT_RETRIES, Outcome, Place, Refusal, Reply, Request, Start, Table, Turn, VERSION,
};

use crate::connection::{Command, Connection, ReceiveError, UNTIMED, as_join, welcome};
use crate::remote::RemoteSlot;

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
}

impl ExecBot {
    pub(crate) fn new(source: Source, startup: Duration) -> Self {
        let (connection, seating) = (None, None);
        Self { source, startup, connection, seating, number: 0, turn: 0, may_have_quit: false }
    }

    pub(crate) fn connection(&mut self) -> Result<&mut Connection, BotError> {
        let connection = self.connection.take().map_or_else(|| self.connect(), Ok)?;
        Ok(self.connection.insert(connection))
    }

    fn connect(&self) -> Result<Connection, BotError> {
        let mut connection = match &self.source {
            Source::Command(command) => Connection::spawn(command)?,
            Source::Remote(slot) => {
                let late = format!("it did not connect within {:.1} s", self.startup.as_secs_f64());
                return slot.take(self.startup).ok_or(BotError::TimedOut(late));
            }
        };
        let (join, options) =
            connection.expect(("`join`", Instant::now(), self.startup), as_join)?;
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

    fn table(&self, games: &[Game]) -> Arc<Table> {
        Arc::new(Table::plain(self.seating.as_ref().map_or(&[], |seating| &seating.names), games))
    }

    fn announce_match(&mut self) -> Result<(), BotError> {
        let Some(seating) = &self.seating else { return Ok(()) };
        let start = Start {
            number: self.number,
            seat: Some(seating.seat as u8),
            players: seating.names.iter().map(Name::to_string).collect(),
            rules: seating.rules.settings().into(),
            seed: seating.seed,
        };
        let rules = seating.rules;
        let connection = self.connection()?;
        if let Err(refusal) = connection.options.admit(&rules) {
            connection.send(Refusal { closing: true, ..refusal.clone() }.into());
            return Err(BotError::Unsuited(refusal.message));
        }
        connection.send(Reply::Start(start));
        Ok(())
    }

    pub(crate) fn next_turn(&mut self, view: &View) -> Result<Reply, BotError> {
        let all_moves = self.connection()?.options.all_moves;
        let table = self.table(view.games());
        let turn = Turn::new(self.number, self.turn, view.seat(), view.time_left(), table);
        self.turn += 1;
        Ok(Reply::Turn(turn.with_moves(view.rules(), all_moves)))
    }

    pub(crate) fn ask(&mut self, view: &View) -> Result<Placement, BotError> {
        let (number, allowed) = (self.turn, view.time_left().unwrap_or(UNTIMED));
        let turn = self.next_turn(view)?;
        let connection = self.connection()?;
        connection.send(turn);
        await_placement(connection, view, number, allowed)
    }
}

/// The `start` and the `turn` that a program gets if this view is of its first match.
pub fn first_messages(seating: &Seating, view: &View, all_moves: bool) -> [Reply; 2] {
    let start = Start {
        number: 1,
        seat: Some(seating.seat as u8),
        players: seating.names.iter().map(Name::to_string).collect(),
        rules: seating.rules.settings().into(),
        seed: seating.seed,
    };
    let table = Arc::new(Table::plain(&seating.names, view.games()));
    let turn = Turn::new(1, view.game().tally.pieces, view.seat(), view.time_left(), table);
    [Reply::Start(start), Reply::Turn(turn.with_moves(view.rules(), all_moves))]
}

/// Reads until the program makes a legal placement, telling it of each mistake as a server would.
pub(crate) fn await_placement(
    connection: &mut Connection,
    view: &View,
    turn: u64,
    allowed: Duration,
) -> Result<Placement, BotError> {
    let (deadline, mut mistakes) = (Instant::now() + allowed, 0);
    loop {
        let refusal = match connection.receive(deadline) {
            Ok(Request::Place(Place { turn: sent, .. })) if sent != turn => Refusal::new(
                Code::WrongTurn,
                format!("`turn` is {sent}, but the open turn is {turn}"),
            ),
            Ok(Request::Place(place)) => match place.judge(view) {
                Ok(placement) => return Ok(placement),
                Err(refusal) => refusal,
            },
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
        // A client that has connected again has given up its old connection.
        if let Source::Remote(slot) = &self.source
            && let Some(newer) = slot.take(Duration::ZERO)
        {
            self.connection = Some(newer);
        }
        self.announce_match()
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let mut chosen = self.ask(view);
        if std::mem::take(&mut self.may_have_quit)
            && chosen.is_err()
            && !matches!(chosen, Err(BotError::TimedOut(_) | BotError::Illegal(_)))
            && self.connection.take_if(Connection::has_exited).is_some()
        {
            chosen = self.announce_match().and_then(|()| self.ask(view));
        }
        if let Err(cause) = &chosen
            && let Some(mut connection) = self.connection.take()
        {
            connection.send(Refusal::new(Code::Forfeit, cause).into());
        }
        chosen
    }

    fn finish(&mut self, games: &[Game]) {
        let outcome = Outcome::new(self.number, None, self.table(games));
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
