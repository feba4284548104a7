//! `exec:` bots and remote entrants, which speak our own protocol. For them, we play the server.

use std::sync::Arc;
use std::time::{Duration, Instant};

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Game, Name, Placement, View};
use stackbout_protocol::{
    Code, DEFAULT_RETRIES, Outcome, Refusal, Reply, Request, Start, Table, Turn, VERSION, Welcome,
};

use crate::child::{Child, Trouble};
use crate::program::{Program, UNTIMED};

/// A program at play. It is started when first needed, and again after any failure.
pub(crate) struct Running {
    program: Program,
    pub(crate) child: Option<Child>,
    seating: Option<Seating>,
    /// Of the current match.
    pub(crate) number: u64,
    /// Of the next turn.
    pub(crate) turn: u64,
    /// Whether it has said nothing since a `result`, on which a simple program may exit.
    pub(crate) may_have_quit: bool,
}

impl Running {
    pub(crate) fn of(program: &Program) -> Self {
        let program = program.clone();
        Self { program, child: None, seating: None, number: 0, turn: 0, may_have_quit: false }
    }

    pub(crate) fn child(&mut self) -> Result<&mut Child, BotError> {
        let child = match self.child.take() {
            Some(child) => child,
            None => greet(&self.program)?,
        };
        Ok(self.child.insert(child))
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
        self.child()?.send(Reply::Start(start));
        Ok(())
    }

    pub(crate) fn next_turn(&mut self, view: &View) -> Reply {
        self.turn += 1;
        Reply::Turn(Turn::new(
            self.number,
            self.turn - 1,
            view.seat(),
            view.time_left(),
            self.table(view.games()),
        ))
    }

    pub(crate) fn ask(&mut self, view: &View) -> Result<Placement, BotError> {
        let (number, allowed) = (self.turn, view.time_left().unwrap_or(UNTIMED));
        let turn = self.next_turn(view);
        let child = self.child()?;
        child.send(turn);
        await_placement(child, view, number, allowed)
    }
}

fn greet(program: &Program) -> Result<Child, BotError> {
    if let Some(slot) = &program.remote {
        let absent = || {
            BotError::TimedOut(format!(
                "it did not connect within {:.1} s",
                program.startup.as_secs_f64()
            ))
        };
        return slot.take(program.startup).ok_or_else(absent);
    }
    let mut child: Child = Child::spawn(&program.words, program.stderr)?;
    let deadline = Instant::now() + program.startup;
    let join = loop {
        match child.receive(deadline) {
            Ok(Request::Join(join) | Request::JoinWith { join, .. }) => break join,
            Ok(_) => {}
            Err(trouble) => return Err(child.explain(trouble, "`join`", program.startup)),
        }
    };
    if join.version != VERSION {
        let versions =
            format!("it speaks protocol version {}, and this stackbout {VERSION}", join.version);
        return Err(BotError::Failed(versions));
    }
    let (room, token) = ("exec".to_owned(), String::new());
    child.send(Reply::Welcome(Welcome {
        version: VERSION,
        name: join.name,
        room,
        token,
        grace_ms: 0,
    }));
    Ok(child)
}

/// Reads until the program makes a legal placement, telling it of each mistake as a server would.
pub(crate) fn await_placement(
    child: &mut Child,
    view: &View,
    turn: u64,
    allowed: Duration,
) -> Result<Placement, BotError> {
    let (deadline, mut mistakes) = (Instant::now() + allowed, 0);
    loop {
        let refusal = match child.receive(deadline) {
            Ok(Request::Place(place)) if place.turn != turn => Refusal::new(
                Code::WrongTurn,
                format!("`turn` is {}, but the open turn is {turn}", place.turn),
            ),
            Ok(Request::Place(place)) => match place.judge(view) {
                Ok(placement) => return Ok(placement),
                Err(refusal) => refusal,
            },
            Ok(_) => continue,
            Err(Trouble::Silent) if let Reply::Error(last) = &child.last_sent => {
                return Err(BotError::Illegal(format!(
                    "it did not try again after this error: {last}"
                )));
            }
            Err(trouble) => return Err(child.explain(trouble, "`place`", allowed)),
        };
        mistakes += 1;
        if mistakes > DEFAULT_RETRIES {
            return Err(BotError::Illegal(format!(
                "it made {mistakes} mistakes in one turn, the last: {refusal}"
            )));
        }
        child.send(refusal.into());
    }
}

impl Bot for Running {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        (self.seating, self.number) = (Some(seating.clone()), self.number + 1);
        // A client that has connected again has given up its old connection.
        if let Some(newer) = self.program.remote.as_ref().and_then(|slot| slot.take(Duration::ZERO))
        {
            self.child = Some(newer);
        }
        self.announce_match()
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let (may_have_quit, mut chosen) = (std::mem::take(&mut self.may_have_quit), self.ask(view));
        if may_have_quit
            && chosen.is_err()
            && !matches!(chosen, Err(BotError::TimedOut(_) | BotError::Illegal(_)))
            && self.child.take_if(Child::has_exited).is_some()
        {
            chosen = self.announce_match().and_then(|()| self.ask(view));
        }
        chosen.inspect_err(|cause| {
            self.child
                .take()
                .iter_mut()
                .for_each(|child| child.send(Refusal::new(Code::Forfeit, cause).into()));
        })
    }

    fn finish(&mut self, games: &[Game]) {
        let outcome = Outcome::new(self.number, None, self.table(games));
        if let Some(child) = &mut self.child {
            child.send(Reply::Result(outcome));
            self.may_have_quit = true;
        }
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        if let Some(child) = self.child.as_mut().filter(|_| self.program.remote.is_some()) {
            child.send(
                Refusal { closing: true, ..Refusal::new(Code::Shutdown, "the tournament is over") }
                    .into(),
            );
        }
    }
}
