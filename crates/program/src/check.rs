//! Takes a program through the protocol, one demand at a time.

use std::time::{Duration, Instant};

use stackbout_bots::{Bot, BotError, Fahey, Seating};
use stackbout_engine::{Match, Name, Placement, Rules, SeatCount};
use stackbout_protocol::{Code, Encoding, Refusal, Reply, Request};

use crate::Program;
use crate::child::Trouble;
use crate::exec::{Running, await_placement};

/// Enough for garbage to arrive, and few enough for a slow bot.
const ROUNDS: usize = 60;
const EXIT_WAIT: Duration = Duration::from_secs(2);

/// One thing that a bot must do, and whether it did.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Step {
    pub demand: &'static str,
    pub failure: Option<Failure>,
}

/// Why a [`Step`] failed.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Failure {
    pub cause: BotError,
    /// The last line that the bot was sent.
    pub last_sent: Option<String>,
}

struct Exam {
    bot: Running,
    rules: Rules,
    turn_time: Duration,
    playing: Match,
}

type Trial = fn(&mut Exam) -> Result<(), BotError>;

const TRIALS: &[(&str, Trial)] = &[
    ("starts and sends `join`", |exam| exam.bot.child().map(drop)),
    ("answers its first `turn` with a legal `place`", |exam| {
        exam.next_match().and_then(|()| exam.rounds(1))
    }),
    ("repeats the number of the turn, which need not count up by one", |exam| {
        exam.bot.turn += 1000;
        exam.rounds(1)
    }),
    ("ignores a message of an unknown type", |exam| {
        exam.bot.child()?.send_line(b"{\"type\":\"news\",\"since\":[1,2]}\n".into());
        exam.rounds(1)
    }),
    ("ignores an unknown key", |exam| {
        exam.ask_edited(|line| line.replacen('{', r#"{"weather":{"wind":3},"#, 1)).map(drop)
    }),
    ("carries on after an `error`", |exam| {
        exam.bot.child()?.send(Refusal::new(Code::WrongTurn, "this is only a test").into());
        exam.rounds(1)
    }),
    ("takes any character but `.` for a filled cell", Exam::letters),
    ("plays on against an opponent, among garbage", |exam| exam.rounds(ROUNDS)),
    ("plays another match after a `result`", |exam| {
        exam.next_match().and_then(|()| exam.rounds(3))
    }),
    ("exits when its input ends", Exam::exits),
];

impl Program {
    /// Gives `report` each step up to the first that fails, and returns whether all passed.
    pub fn check(
        &self,
        mut rules: Rules,
        turn_time: Duration,
        mut report: impl FnMut(Step),
    ) -> bool {
        // So that garbage comes even if nobody attacks.
        rules.sudden_death = 10.try_into().ok();
        if let Some(guest) = crate::tbp::Guest::of(self) {
            return guest.check(rules, turn_time, report);
        }
        let mut exam = Exam {
            bot: Running::of(self),
            rules,
            turn_time,
            playing: Match::new(rules, SeatCount::DUEL, 0),
        };
        TRIALS.iter().all(|(demand, trial)| {
            let failure =
                trial(&mut exam).err().map(|cause| Failure { cause, last_sent: exam.last_sent() });
            let passed = failure.is_none();
            report(Step { demand, failure });
            passed
        })
    }
}

fn line(reply: &Reply) -> String {
    let mut line = Vec::new();
    Encoding::JsonLines.put(&mut line, reply);
    String::from_utf8_lossy(&line).into_owned()
}

impl Exam {
    fn last_sent(&self) -> Option<String> {
        self.bot.child.as_ref().map(|child| line(&child.last_sent).trim_end().to_owned())
    }

    fn next_match(&mut self) -> Result<(), BotError> {
        if self.bot.number > 0 {
            self.playing.forfeit(&[(1, stackbout_engine::Ending::Left)]);
            self.bot.finish(self.playing.games());
        }
        self.playing = Match::new(self.rules, SeatCount::DUEL, self.bot.number);
        self.bot.start(&Seating::new(self.rules, 0, ["you", "fahey"].map(Name::lossy).into(), 1))
    }

    /// Plays rounds, and stops early if the match ends. Losing is no failure.
    fn rounds(&mut self, rounds: usize) -> Result<(), BotError> {
        for seat in (0..rounds).flat_map(|_| [0, 1]) {
            let Some(view) = self.playing.view(seat) else { break };
            let view = view.with_time_left(Some(self.turn_time));
            let placement = match seat {
                0 if self.bot.may_have_quit => self.bot.choose(&view)?,
                0 => self.bot.ask(&view)?,
                _ => Fahey.choose(&view)?,
            };
            self.playing
                .place(seat, placement)
                .map_err(|why| BotError::Illegal(why.to_string()))?;
        }
        Ok(())
    }

    /// Asks about the present position in other words, and does not play the answer.
    fn ask_edited(&mut self, edit: fn(&str) -> String) -> Result<Option<Placement>, BotError> {
        let Some(view) = self.playing.view(0) else { return Ok(None) };
        let (number, view) = (self.bot.turn, view.with_time_left(Some(self.turn_time)));
        let turn = self.bot.next_turn(&view);
        let child = self.bot.child()?;
        child.send_line(edit(&line(&turn)).into());
        child.last_sent = turn;
        await_placement(child, &view, number, self.turn_time).map(Some)
    }

    /// A server draws cells as the letters of their pieces. Only a bot that always gives the same
    /// answer to the same position can be caught minding that.
    fn letters(&mut self) -> Result<(), BotError> {
        for _ in 0..4 {
            let mut answers = Vec::new();
            for _ in 0..5 {
                answers.push([
                    self.ask_edited(str::to_owned)?,
                    self.ask_edited(|line| line.replace('#', "J"))?,
                ]);
            }
            if answers[0][0] != answers[0][1] && answers.iter().all(|pair| *pair == answers[0]) {
                return Err(BotError::Failed(
                    "it plays differently with `J` for `#` in the board; test for `.`".into(),
                ));
            }
            self.rounds(1)?;
        }
        Ok(())
    }

    fn exits(&mut self) -> Result<(), BotError> {
        let (child, deadline) = (self.bot.child()?, Instant::now() + EXIT_WAIT);
        child.close_input();
        loop {
            match child.receive(deadline) {
                Err(Trouble::Exited) => return Ok(()),
                Ok(Request::Leave | Request::Unknown) => {}
                _ => {
                    return Err(BotError::Failed(
                        "it runs on; stop when reading gives no more lines".into(),
                    ));
                }
            }
        }
    }
}
