//! Another program's bot, for which we play the front end.
//!
//! Every turn is a whole `start`, `suggest` and `stop`. The protocol has no other way to tell of
//! garbage, and a bot that is stopped takes no core from its opponents.

use std::io::{BufReader, Read};
use std::time::{Duration, Instant};

use serde::Deserialize;
use serde_json::Value;
use stackbout_bots::{Bot, BotError, Fahey, Seating, Weights, best_by, play};
use stackbout_engine::{Placement, Rules, Spin, View};

use super::messages::{self, FromBot, Move, Start, ToBot, WIDTH, line};
use crate::child::{Child, Ear, Speech};
use crate::program::UNTIMED;
use crate::{Failure, Program, Step};

/// For how long a bot that suggests nothing is asked again. One that has no move never will.
const PATIENCE: Duration = Duration::from_secs(1);

impl Speech for FromBot {
    /// Lines without a type are passed over, as unknown types are. A message that lacks a part is
    /// an error, since its sender will not send it again.
    fn listen(source: impl Read, ear: Ear<Self>) {
        let mut source = BufReader::new(source);
        loop {
            let heard = match messages::read::<Value>(&mut source) {
                Ok(None) => return,
                Ok(Some(Err(stray))) => {
                    tracing::info!("from a TBP bot, {stray}");
                    continue;
                }
                Ok(Some(Ok(line))) if !line["type"].is_string() => continue,
                Ok(Some(Ok(line))) => {
                    let refused = |error| messages::refusal(&line.to_string(), &error);
                    ear.messages.send(Self::deserialize(&line).map_err(refused)).is_ok()
                }
                Err(error) => return drop(ear.messages.send(Err(error.to_string()))),
            };
            if !heard {
                return;
            }
        }
    }
}

/// A program at play. It is started when first needed, and again after any failure.
pub(crate) struct Guest {
    program: Program,
    thinking: Duration,
    child: Option<Child<FromBot>>,
    /// The randomizer that it has agreed to.
    agreed: Option<&'static str>,
    fallbacks: u64,
}

/// Waits for the message that `wanted` picks.
fn expect<T>(
    child: &mut Child<FromBot>,
    (name, since, allowed): (&str, Instant, Duration),
    wanted: impl Fn(FromBot) -> Option<T>,
) -> Result<T, BotError> {
    loop {
        match child.receive(since + allowed).map(&wanted) {
            Ok(Some(found)) => return Ok(found),
            Ok(None) => {}
            Err(trouble) => return Err(child.explain(trouble, name, allowed)),
        }
    }
}

impl Guest {
    pub(crate) fn of(program: &Program) -> Option<Self> {
        let thinking = program.tbp?;
        Some(Self { program: program.clone(), thinking, child: None, agreed: None, fallbacks: 0 })
    }

    pub(crate) fn child(&mut self) -> Result<&mut Child<FromBot>, BotError> {
        let child = match self.child.take() {
            Some(child) => child,
            None => {
                let mut child = Child::spawn(&self.program.words, self.program.stderr)?;
                let is_info = |it| matches!(it, FromBot::Info { .. }).then_some(());
                expect(&mut child, ("`info`", Instant::now(), self.program.startup), is_info)?;
                self.agreed = None;
                child
            }
        };
        Ok(self.child.insert(child))
    }

    fn agree(&mut self, rules: &Rules) -> Result<(), BotError> {
        if rules.size.width() != WIDTH {
            let cause = "the Tetris Bot Protocol knows only boards 10 wide; play with --width 10";
            return Err(BotError::Unsuited(cause.to_owned()));
        }
        let (randomizer, startup) = (messages::randomizer(rules), self.program.startup);
        self.child()?;
        if self.agreed.replace(randomizer) == Some(randomizer) {
            return Ok(());
        }
        let child = self.child()?;
        child.send_line(line(&ToBot::Rules { randomizer: randomizer.into() }));
        expect(child, ("`ready`", Instant::now(), startup), |answer| match answer {
            FromBot::Ready => Some(Ok(())),
            FromBot::Error { reason } => Some(Err(BotError::Unsuited(format!(
                "it refuses the randomizer `{randomizer}` ({reason:.40}); try --rules modern"
            )))),
            _ => None,
        })?
    }

    /// The bot's moves, of which there may be none.
    fn ask(&mut self, view: &View) -> Result<Vec<Move>, BotError> {
        self.agree(view.rules())?;
        let (asked, allowed) = (Instant::now(), view.time_left().unwrap_or(UNTIMED));
        let thinking = self.thinking.min(allowed / 2);
        let (child, last_try) = (self.child()?, (thinking + PATIENCE).min(allowed * 3 / 4));
        child.send_line(line(&ToBot::Start(Start::of(view.rules(), view.game()))));
        std::thread::sleep(thinking);
        loop {
            child.send_line(line(&ToBot::Suggest));
            let moves = expect(child, ("`suggestion`", asked, allowed), |answer| match answer {
                FromBot::Suggestion { moves } => Some(moves),
                _ => None,
            })?;
            if !moves.is_empty() || asked.elapsed() >= last_try {
                child.send_line(line(&ToBot::Stop));
                return Ok(moves);
            }
            std::thread::sleep(Duration::from_millis(1));
        }
    }

    /// Gives `report` each step up to the first that fails, and returns whether all passed.
    pub(crate) fn check(
        mut self,
        mut rules: Rules,
        turn_time: Duration,
        mut report: impl FnMut(Step),
    ) -> bool {
        rules.max_pieces = 60.try_into().ok();
        let mut step = |demand, done: Result<(), BotError>| {
            let passed = done.is_ok();
            report(Step {
                demand,
                failure: done.err().map(|cause| Failure { cause, last_sent: None }),
            });
            passed
        };
        let first_move = |guest: &mut Self| {
            let playing = stackbout_engine::Match::new(rules, stackbout_engine::SeatCount::SOLO, 0);
            let Some(view) = playing.view(0) else { return Ok(()) };
            guest.choose(&view.with_time_left(Some(turn_time)))?;
            match guest.fallbacks {
                0 => Ok(()),
                _ => Err(BotError::Illegal("it suggests no legal move on an empty board".into())),
            }
        };
        step("starts and sends `info`", self.child().map(drop))
            && step("answers `rules` with `ready`", self.agree(&rules))
            && step("answers `suggest` with a legal move", first_move(&mut self))
            && step(
                "plays on after `stop` and `start`, among garbage",
                play(rules, 1, &mut [&mut self, &mut Fahey], |_, _| ()).map(drop),
            )
    }
}

/// The legal placement that is most like `wished`: one that keeps the player in, makes no more
/// holes than need be, and shares the most cells with it.
pub(super) fn nearest(view: &View, wished: Placement) -> Option<Placement> {
    let (rules, board) = (view.rules(), view.board());
    let hand = view.game().hands(rules).find(|hand| hand.piece == wished.piece())?;
    let likeness = |legal: Placement| {
        let mut after = *board;
        after.lock(legal, rules.overflow);
        let shared = legal.cells().iter().filter(|cell| wished.cells().contains(cell)).count();
        (shared == 4, !after.overflows(), std::cmp::Reverse(after.holes()), shared)
    };
    best_by(rules.placements(board, hand.piece), likeness).map(|it| it.with_hold(hand.hold))
}

impl Bot for Guest {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.fallbacks = 0;
        self.agree(&seating.rules).inspect_err(|_| self.child = None)
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let moves = self.ask(view).inspect_err(|_| self.child = None)?;
        let counted =
            |it: Placement| if view.rules().spins { it } else { it.with_spin(Spin::None) };
        let mut wishes = moves.iter().filter_map(|it| it.placement(view.piece())).map(counted);
        let first = wishes.clone().next();
        if let Some(legal) = wishes.find(|it| view.game().check(view.rules(), *it).is_ok()) {
            return Ok(legal);
        }
        self.fallbacks += 1;
        match first.map(|wished| (wished, view.game().check(view.rules(), wished))) {
            Some((wished, Err(why))) => tracing::info!("a TBP bot's {wished} is refused: {why}"),
            _ if !moves.is_empty() => {
                tracing::info!("a TBP bot suggests only moves that are no placements")
            }
            _ => tracing::info!(
                "a TBP bot suggests nothing on a pile of {}",
                view.board().pile_height()
            ),
        }
        first
            .and_then(|wished| nearest(view, wished))
            .map_or_else(|| { Weights::DELLACHERIE }.choose(view), Ok)
    }

    fn fallbacks(&self) -> u64 {
        self.fallbacks
    }
}

impl Drop for Guest {
    fn drop(&mut self) {
        self.child.iter().for_each(|child| child.send_line(line(&ToBot::Quit)));
    }
}
