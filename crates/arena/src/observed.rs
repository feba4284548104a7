//! A bot with its clock, and what is noted of its play.

use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};

use stackbout_bots::{Bot, BotError, Seating};
use stackbout_engine::{Game, Placement, View, parse};

use crate::pool::lock;
use crate::style::doubled_height;
use crate::{EntrantKind, MatchConfig};

/// One bot in one game.
pub(crate) struct Observed {
    pub(crate) bot: Box<dyn Bot>,
    /// Whether its turns are measured, which costs the fastest bots a tenth of their time.
    is_measured: bool,
    turn_time: Option<Duration>,
    bank: Option<Duration>,
    /// The time of all its turns.
    pub(crate) thought: Duration,
    /// How long its last turn took, and when it ended.
    pub(crate) last_turn: Option<(Duration, Instant)>,
    pub(crate) heights: u64,
    pub(crate) failure: Option<BotError>,
}

impl Observed {
    pub(crate) fn new(
        bot: Box<dyn Bot>,
        kind: EntrantKind,
        config: &MatchConfig,
        is_measured: bool,
    ) -> Self {
        let (turn_time, bank) = match kind {
            EntrantKind::InProcess => (None, None),
            EntrantKind::Program | EntrantKind::Remote => (config.turn_time, config.bank),
        };
        Self {
            bot,
            is_measured: is_measured || bank.is_some(),
            turn_time,
            bank,
            thought: Duration::ZERO,
            last_turn: None,
            heights: 0,
            failure: None,
        }
    }

    #[inline]
    fn ask(&mut self, view: &View, allowed: Option<Duration>) -> Result<Placement, BotError> {
        let timed = allowed.map(|_| view.with_time_left(allowed));
        let view = timed.as_ref().unwrap_or(view);
        if !self.is_measured {
            return self.bot.choose(view);
        }
        let asked = Instant::now();
        let chosen = self.bot.choose(view);
        let answered = Instant::now();
        let used = self.bot.time_used().unwrap_or_else(|| answered - asked);
        self.thought += used;
        self.last_turn = Some((used, answered));
        chosen
    }

    fn ask_within_bank(&mut self, view: &View, bank: Duration) -> Result<Placement, BotError> {
        let used_up = || {
            let seconds = parse::show_decimal(bank.as_millis() as u64);
            BotError::TimedOut(format!("it used up its bank of {seconds} s"))
        };
        let left = bank.saturating_sub(self.thought);
        if self.turn_time.is_some_and(|turn| turn < left) {
            return self.ask(view, self.turn_time);
        } else if left.is_zero() {
            return Err(used_up());
        }
        match self.ask(view, Some(left)) {
            Err(BotError::TimedOut(_)) => Err(used_up()),
            chosen => chosen,
        }
    }
}

impl Bot for Observed {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.bot.start(seating).inspect_err(|cause| self.failure = Some(cause.clone()))
    }

    #[inline]
    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let chosen = match self.bank {
            Some(bank) => self.ask_within_bank(view, bank),
            None => self.ask(view, self.turn_time),
        };
        match &chosen {
            Ok(placement) => self.heights += doubled_height(*placement),
            Err(cause) => self.failure = Some(cause.clone()),
        }
        chosen
    }

    #[inline]
    fn thinking_time(&self) -> Option<Duration> {
        self.bot.thinking_time()
    }

    fn reveal_seed(&mut self, seed: u64) {
        self.bot.reveal_seed(seed);
    }

    fn finish(&mut self, games: &[Game]) {
        self.bot.finish(games);
    }
}

/// An [`Observed`] that a [`GameHost`](crate::GameHost) has borrowed. It is taken back after the game.
#[derive(Clone)]
pub(crate) struct Lent(Arc<Mutex<Option<Observed>>>);

impl Lent {
    pub(crate) fn new(observed: Observed) -> Self {
        Self(Arc::new(Mutex::new(Some(observed))))
    }

    pub(crate) fn take_back(self) -> Option<Observed> {
        lock(&self.0).take()
    }

    fn with<T>(&self, call: impl FnOnce(&mut Observed) -> T) -> Result<T, BotError> {
        lock(&self.0).as_mut().map(call).ok_or_else(|| BotError::Host("its game is over".into()))
    }
}

impl Bot for Lent {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.with(|bot| bot.start(seating))?
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        self.with(|bot| bot.choose(view))?
    }

    fn thinking_time(&self) -> Option<Duration> {
        self.with(|bot| bot.thinking_time()).ok()?
    }

    fn reveal_seed(&mut self, seed: u64) {
        let _ = self.with(|bot| bot.reveal_seed(seed));
    }

    fn finish(&mut self, games: &[Game]) {
        let _ = self.with(|bot| bot.finish(games));
    }
}

#[cfg(test)]
mod tests {
    use stackbout_engine::{Match, Rules, SeatCount};

    use super::*;

    /// Needs 400 ms for a turn, and notes what it is allowed.
    struct Slow(Arc<Mutex<Vec<Option<u128>>>>);

    impl Bot for Slow {
        fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
            lock(&self.0).push(view.time_left().map(|left| left.as_millis()));
            match view.time_left() < self.time_used() && view.time_left().is_some() {
                true => Err(BotError::TimedOut("late".into())),
                false => Ok(view.untouched()),
            }
        }

        fn time_used(&self) -> Option<Duration> {
            Some(Duration::from_millis(400))
        }
    }

    /// What it was allowed in up to four turns, and why it failed.
    fn turns(kind: EntrantKind, turn_ms: u64, bank_ms: u64) -> (Vec<Option<u128>>, String) {
        let [turn_time, bank] = [turn_ms, bank_ms].map(|ms| Some(Duration::from_millis(ms)));
        let config = MatchConfig { turn_time, bank, ..MatchConfig::new(Rules::default(), 1) };
        let allowed = Arc::<Mutex<Vec<_>>>::default();
        let mut bot = Observed::new(Box::new(Slow(allowed.clone())), kind, &config, false);
        let playing = Match::new(config.rules, SeatCount::SOLO, 1);
        let ended = (0..4).try_for_each(|_| bot.choose(&playing.view(0).unwrap()).map(drop));
        (lock(&allowed).clone(), ended.err().map(|it| it.to_string()).unwrap_or_default())
    }

    #[test]
    fn a_program_has_the_lesser_of_its_turn_and_its_bank() {
        let (program, used_up) = (EntrantKind::Program, "it used up its bank of");
        let allowed = |millis: &[u128]| Vec::from_iter(millis.iter().copied().map(Some));
        assert_eq!(
            turns(program, 700, 1000),
            (allowed(&[700, 600, 200]), format!("{used_up} 1 s"))
        );
        assert_eq!(turns(program, 700, 800), (allowed(&[700, 400]), format!("{used_up} 0.8 s")));
        assert_eq!(turns(program, 300, 1000), (allowed(&[300]), "late".to_owned()));
    }

    #[test]
    fn a_built_in_bot_has_no_clock() {
        assert_eq!(turns(EntrantKind::InProcess, 1, 1), (vec![None; 4], String::new()));
    }
}
