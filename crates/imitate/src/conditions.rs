//! The conditions in which a teacher played: the rules, how long each game went on, and the
//! garbage that came. Any bot can play in them, alone.

use std::time::Duration;

use rayon::prelude::*;
use stackbout_bots::{Bot, BotError, BotFactory, Seating, place};
use stackbout_engine::{
    Event, Game, Garbage, Match, Placement, Rules, SeatCount, Stream, View, match_seed,
};

use crate::Figures;
use crate::figures::is_death;

/// How one game went, apart from its player's choices.
#[derive(Clone, Debug)]
pub(crate) struct Script {
    pub(crate) rules: Rules,
    pub(crate) pieces: u64,
    pub(crate) died: bool,
    /// Each row, after how many placements it was announced.
    pub(crate) garbage: Vec<(u64, Garbage)>,
}

/// At least one game's script.
#[derive(Clone, Debug)]
pub struct Conditions(pub(crate) Vec<Script>);

/// Games are shared out among so many runs, so that the result does not depend on the threads.
pub(crate) const RUNS: usize = 16;

impl Conditions {
    /// A recorded game that ended in death does not tell how long it could have gone on. It goes
    /// on as a longer one did, or else repeats its garbage.
    fn draw(&self, stream: &mut Stream) -> Script {
        let mut script = self.0[stream.below(self.0.len())].clone();
        while script.died {
            let so_far = script.pieces;
            let longer: Vec<_> = self.0.iter().filter(|other| other.pieces > so_far).collect();
            if let Some(other) = longer.get(stream.below(longer.len())) {
                script.garbage.extend(other.garbage.iter().filter(|row| row.0 > so_far));
                (script.pieces, script.died) = (other.pieces, other.died);
            } else {
                let once = script.garbage.clone();
                for later in [so_far, 2 * so_far] {
                    let again = |(at, row): &(u64, Garbage)| {
                        (at + later, Garbage { due: row.due.saturating_add(later), ..*row })
                    };
                    script.garbage.extend(once.iter().map(again));
                }
                (script.pieces, script.died) = (3 * so_far, false);
            }
        }
        script
    }

    /// Lets a bot play whole games of about so many placements in all, on rayon's current pool.
    /// `watch` gathers from each run's placements and their thinking times.
    pub fn play<T: Default + Send>(
        &self,
        bot: &dyn BotFactory,
        (placements, seed): (u64, u64),
        watch: impl Fn(&mut T, &View, Placement, Duration) + Sync,
    ) -> Result<(Figures, Vec<T>), BotError> {
        let run = |run: usize| {
            let mut practice = Practice::new(self, match_seed(seed, run as u64));
            let (mut bot, mut figures, mut seen) = (bot.build(), Figures::default(), T::default());
            let share = placements.div_ceil(RUNS as u64);
            // A game without end is cut, or the time would be that of the teacher's longest.
            while figures.pieces() < share
                || (practice.game.is_some() && figures.pieces() < 8 * share)
            {
                let watch =
                    |view: &View, placement, think| watch(&mut seen, view, placement, think);
                practice.step(&mut *bot, &mut figures, watch)?;
            }
            if practice.game.is_some() {
                figures.end_game(false);
            }
            Ok((figures, seen))
        };
        let runs: Vec<_> = (0..RUNS).into_par_iter().map(run).collect::<Result<_, BotError>>()?;
        let (figures, seen): (Vec<_>, _) = runs.into_iter().unzip();
        Ok((figures.into_iter().sum(), seen))
    }
}

/// One game after another, a placement at a time.
pub(crate) struct Practice<'a> {
    conditions: &'a Conditions,
    stream: Stream,
    game: Option<(Script, Match)>,
}

impl<'a> Practice<'a> {
    pub(crate) fn new(conditions: &'a Conditions, seed: u64) -> Self {
        Self { conditions, stream: Stream::new(seed, 0), game: None }
    }

    pub(crate) fn step(
        &mut self,
        bot: &mut dyn Bot,
        figures: &mut Figures,
        watch: impl FnOnce(&View, Placement, Duration),
    ) -> Result<(), BotError> {
        let (script, playing) = match &mut self.game {
            Some(game) => game,
            none => {
                let script = self.conditions.draw(&mut self.stream);
                bot.start(&Seating::solo(script.rules, self.stream.next_u64()))?;
                let playing = Match::new(script.rules, SeatCount::SOLO, self.stream.next_u64());
                none.insert((script, playing))
            }
        };
        if let Some(view) = playing.view(0) {
            let placement = bot.choose(&view)?;
            let think = bot.thinking_time().unwrap_or_default();
            figures.note(view.rules(), view.game(), placement, think);
            watch(&view, placement, think);
            place(playing, 0, placement)?;
        }

        let game = &playing.games()[0];
        let mut died = game.finish.is_some_and(|finish| is_death(finish.ending));
        let is_over = playing.is_over() || game.tally.pieces >= script.pieces;
        if let Some(game) = with_garbage(script, game) {
            died = game.board.overflows();
            if let Some(view) = View::solo(&script.rules, &game) {
                *playing = Match::guess(&view, self.stream.next_u64());
            }
        }
        if died || is_over {
            figures.end_game(died);
            self.game = None;
        }
        Ok(())
    }
}

/// The game with the rows that are announced now, if there are any.
fn with_garbage(script: &Script, game: &Game) -> Option<Game> {
    let now = game.tally.pieces;
    let rows = &script.garbage[script.garbage.partition_point(|row| row.0 < now)..];
    let rows = &rows[..rows.partition_point(|row| row.0 == now)];
    if rows.is_empty() || !game.is_in() {
        return None;
    }
    let mut game = game.clone();
    for (_, row) in rows {
        game.apply(&script.rules, Event::Announced(*row)).ok()?;
    }
    if rows.iter().any(|(_, row)| row.due <= now) {
        game.rise_under(&script.rules);
    }
    Some(game)
}
