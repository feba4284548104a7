use std::sync::Arc;
use std::time::Duration;

use stackbout_bots::{Bot, BotError, Seating, ranked};
use stackbout_engine::{Placement, Stream, View};

use crate::Model;
use crate::adjustments::Adjustments;
use crate::choices::Choices;
use crate::policy::Policy;
use crate::slips::{SlipRates, Slips};
use crate::think_time::{Causes, Form, ThinkTime};

/// A model as a player. It draws each placement by its chance, from the seat's seed.
#[derive(Clone, Debug)]
pub struct Imitator {
    policy: Arc<Policy>,
    pub(crate) adjustments: Adjustments,
    think_time: Option<Arc<ThinkTime>>,
    /// Apart, so that its pace changes none of its moves.
    move_stream: Stream,
    time_stream: Stream,
    form: Form,
    last_time: Option<Duration>,
}

/// How one placement came about. The numbers are those of candidates.
pub(crate) struct Drawn {
    pub(crate) intentions: Vec<f32>,
    pub(crate) meant: usize,
    pub(crate) rates: SlipRates,
    pub(crate) slipped: bool,
    pub(crate) placed: usize,
}

impl Imitator {
    pub(crate) fn new(model: &Model) -> Self {
        Self {
            policy: Arc::clone(&model.policy),
            adjustments: model.adjustments,
            think_time: model.think_time.clone(),
            move_stream: Stream::new(0, 0),
            time_stream: Stream::new(0, 1),
            form: Form::default(),
            last_time: None,
        }
    }

    /// Draws one of some things by their chances, or none with the chance that they leave.
    fn draw<T>(&mut self, mut chances: impl Iterator<Item = (T, f32)>) -> Option<T> {
        let mut rest = self.move_stream.below(1 << 24) as f32 / (1 << 24) as f32;
        let is_drawn = |(_, chance): &(T, f32)| {
            rest -= chance;
            rest < 0.0
        };
        chances.find(is_drawn).map(|(thing, _)| thing)
    }

    /// None if there is no legal placement.
    pub(crate) fn decide(&mut self, choices: &Choices) -> Option<Drawn> {
        let intentions = self.policy.intentions(choices, &self.adjustments);
        let chances = || intentions.iter().copied().enumerate();
        // Rounding may leave a tiny chance over.
        let likeliest = || chances().max_by(|a, b| a.1.total_cmp(&b.1)).map(|it| it.0);
        let meant = self.draw(chances()).or_else(likeliest)?;
        let rates = self.policy.slip_rates(choices, &self.adjustments);
        let own_slips = Slips::new(choices).of(meant).into_iter();
        let slip = self.draw(own_slips.map(|slip| (slip.placed, slip.chance(rates))));
        let placed = slip.map_or(meant, usize::from);

        if let Some(think_time) = &self.think_time {
            let causes = Causes::new(choices, &intentions, placed);
            self.last_time = Some(think_time.draw(&causes, &mut self.form, &mut self.time_stream));
        }
        Some(Drawn { intentions, meant, rates, slipped: slip.is_some(), placed })
    }
}

impl Bot for Imitator {
    fn start(&mut self, seating: &Seating) -> Result<(), BotError> {
        self.move_stream = Stream::new(seating.seed, 0);
        self.time_stream = Stream::new(seating.seed, 1);
        (self.form, self.last_time) = (Form::default(), None);
        Ok(())
    }

    fn choose(&mut self, view: &View) -> Result<Placement, BotError> {
        let choices = Choices::of(view.rules(), view.game());
        let drawn = self.decide(&choices);
        Ok(drawn.map_or_else(|| view.untouched(), |it| choices.candidates[it.placed].placement))
    }

    fn rank(&mut self, view: &View) -> Option<Vec<Placement>> {
        self.chances(view).map(ranked)
    }

    fn chances(&mut self, view: &View) -> Option<Vec<(Placement, f64)>> {
        let choices = Choices::of(view.rules(), view.game());
        let chances = self.policy.chances(&choices, &self.adjustments).into_iter().map(f64::from);
        Some(choices.candidates.iter().map(|it| it.placement).zip(chances).collect())
    }

    fn thinking_time(&self) -> Option<Duration> {
        self.last_time
    }
}
