//! Takes a program through the protocol, one requirement at a time.

use std::time::Duration;

use stackbout_bots::{Bot, BotError, Fahey, Seating, play};
use stackbout_engine::{Match, Name, Placement, Rules, SeatCount};
use stackbout_protocol::{Code, Encoding, Refusal, Reply, Request};

use crate::Program;
use crate::connection::ReceiveError;
use crate::exec::{ExecBot, await_placement};
use crate::tbp::TbpBot;
use crate::turn_clock::TurnClock;

/// Enough for garbage to arrive, and few enough for a slow bot.
const ROUNDS: usize = 60;
const EXIT_WAIT: Duration = Duration::from_secs(2);

/// One thing that a bot must do, and whether it did.
#[derive(Debug, serde::Serialize)]
pub struct Step {
    #[serde(rename = "step")]
    pub requirement: &'static str,
    pub error: Option<String>,
    /// The last line that the bot was sent, if it failed.
    pub last_sent: Option<String>,
}

struct Checker {
    bot: ExecBot,
    rules: Rules,
    turn_time: Duration,
    playing: Match,
}

type Test<T> = (&'static str, fn(&mut T) -> Result<(), BotError>);

const EXEC_STEPS: &[Test<Checker>] = &[
    ("starts and sends `join`", |checker| checker.bot.connection().map(drop)),
    ("answers its first `turn` with a legal `place`", |checker| {
        checker.next_match().and_then(|()| checker.rounds(1))
    }),
    ("repeats the number of the turn, which need not count up by one", |checker| {
        checker.bot.turn += 1000;
        checker.rounds(1)
    }),
    ("ignores a message of an unknown type", |checker| {
        checker.bot.connection()?.send_line(b"{\"type\":\"news\",\"since\":[1,2]}\n".into());
        checker.rounds(1)
    }),
    ("ignores an unknown key", |checker| {
        checker.ask_edited(|line| line.replacen('{', r#"{"weather":{"wind":3},"#, 1)).map(drop)
    }),
    ("carries on after an `error`", |checker| {
        checker.bot.connection()?.send(Refusal::new(Code::WrongTurn, "this is only a test").into());
        checker.rounds(1)
    }),
    ("takes any character but `.` for a filled cell", Checker::letters),
    ("plays on against an opponent, among garbage", |checker| checker.rounds(ROUNDS)),
    ("plays another match after a `result`", |checker| {
        checker.next_match().and_then(|()| checker.rounds(3))
    }),
    ("exits when its input ends", Checker::exits),
];

const TBP_STEPS: &[Test<(TbpBot, Rules, Duration)>] = &[
    ("starts and sends `info`", |(bot, ..)| bot.connection().map(drop)),
    ("answers `rules` with `ready`", |(bot, rules, _)| bot.agree(rules)),
    ("answers `suggest` with a legal move", |(bot, rules, turn_time)| {
        if let Some(view) = Match::new(*rules, SeatCount::SOLO, 0).view(0) {
            bot.choose(&view.with_time_left(Some(*turn_time)))?;
        }
        match bot.fallbacks() {
            0 => Ok(()),
            _ => Err(BotError::Illegal("it suggests no legal move on an empty board".into())),
        }
    }),
    ("plays on after `stop` and `start`, among garbage", |(bot, rules, _)| {
        rules.max_pieces = 60.try_into().ok();
        play(*rules, 1, &mut [bot, &mut Fahey], |_, _| ()).map(drop)
    }),
];

impl Program {
    /// Gives `report` each step up to the first that fails, and returns whether all passed. It is
    /// an error if this machine fails, which says nothing of the bot.
    pub fn check(
        &self,
        mut rules: Rules,
        turn_time: Duration,
        report: impl FnMut(Step),
    ) -> Result<bool, BotError> {
        // So that garbage comes even if nobody attacks.
        rules.sudden_death = 10.try_into().ok();
        if let Some(bot) = self.tbp_bot() {
            return run(TBP_STEPS, (bot, rules, turn_time), |_| None, report);
        }
        let playing = Match::new(rules, SeatCount::DUEL, 0);
        let checker = Checker { bot: self.exec_bot(), rules, turn_time, playing };
        run(EXEC_STEPS, checker, Checker::last_sent, report)
    }
}

fn run<T>(
    steps: &[Test<T>],
    mut checker: T,
    last_sent: fn(&T) -> Option<String>,
    mut report: impl FnMut(Step),
) -> Result<bool, BotError> {
    for &(requirement, test) in steps {
        match test(&mut checker) {
            Ok(()) => report(Step { requirement, error: None, last_sent: None }),
            Err(error @ BotError::Host(_)) => return Err(error),
            Err(error) => {
                let (error, last_sent) = (Some(error.to_string()), last_sent(&checker));
                report(Step { requirement, error, last_sent });
                return Ok(false);
            }
        }
    }
    Ok(true)
}

fn line(reply: &Reply) -> String {
    let mut line = Vec::new();
    Encoding::JsonLines.put(&mut line, reply);
    String::from_utf8_lossy(&line).into_owned()
}

impl Checker {
    fn last_sent(&self) -> Option<String> {
        self.bot
            .connection
            .as_ref()
            .map(|connection| line(&connection.last_sent).trim_end().to_owned())
    }

    fn next_match(&mut self) -> Result<(), BotError> {
        if self.bot.number > 0 {
            self.playing.forfeit(&[(1, stackbout_engine::Ending::Left)]);
            self.bot.reveal_seed(self.bot.number - 1);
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
                0 => self.bot.ask(&view)?.0,
                _ => Fahey.choose(&view)?,
            };
            let placed = self.playing.place(seat, placement);
            placed.map_err(|why| BotError::Illegal(why.to_string()))?;
        }
        Ok(())
    }

    /// Asks about the present position in other words, and does not play the answer.
    fn ask_edited(&mut self, edit: fn(&str) -> String) -> Result<Option<Placement>, BotError> {
        let Some(view) = self.playing.view(0) else { return Ok(None) };
        let (number, view) = (self.bot.turn, view.with_time_left(Some(self.turn_time)));
        let turn = self.bot.next_turn(&view)?;
        let connection = self.bot.connection()?;
        connection.send_line(edit(&line(&turn)).into());
        connection.last_sent = turn;
        await_placement(connection, &view, number, &mut TurnClock::start(self.turn_time))
            .map(|(placement, _)| Some(placement))
    }

    /// A server draws cells as the letters of their pieces. Only a bot that always gives the same
    /// answer to the same position can be caught minding that.
    fn letters(&mut self) -> Result<(), BotError> {
        for _ in 0..4 {
            let mut answers = Vec::new();
            for _ in 0..5 {
                let plain = self.ask_edited(str::to_owned)?;
                answers.push([plain, self.ask_edited(|line| line.replace('#', "J"))?]);
            }
            if answers[0][0] != answers[0][1] && answers.iter().all(|pair| *pair == answers[0]) {
                let why = "it plays differently with `J` for `#` in the board; test for `.`";
                return Err(BotError::Failed(why.into()));
            }
            self.rounds(1)?;
        }
        Ok(())
    }

    fn exits(&mut self) -> Result<(), BotError> {
        let (connection, mut clock) = (self.bot.connection()?, TurnClock::start(EXIT_WAIT));
        connection.close_input();
        let why = "it runs on; stop when reading gives no more lines";
        loop {
            match connection.receive(&mut clock, EXIT_WAIT) {
                Err(ReceiveError::Exited) => return Ok(()),
                Ok(Request::Leave | Request::Unknown) => {}
                _ => return Err(BotError::Failed(why.into())),
            }
        }
    }
}
