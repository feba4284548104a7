//! "Solo" and "Personal bests".

use jiff::civil::Date;
use stackbout_engine::{Randomizer, Settings};

use super::library::note_unreadable;
use super::{COUNTDOWN, Menu, check, show_error};
use crate::bests::{BestToBeat, Run, daily_streak, ranked};
use crate::form::{Choice, Form};
use crate::local_match::LocalMatch;
use crate::modes::{Mode, daily_seed, today};
use crate::preferences::Aids;

/// The games of each mode that are listed as bests.
const LISTED: usize = 3;

struct SoloForm {
    form: Form<Mode>,
    level: Choice<u8>,
    aids: Choice<Aids>,
    randomizer: Choice<Option<Randomizer>>,
}

impl SoloForm {
    fn new(aids: Aids) -> Self {
        let mut form = Form::new("Solo");
        for mode in Mode::ALL {
            form.button(mode.name(), mode.about(), mode);
        }
        let help = "How fast the pieces fall at first, in Marathon and Classic";
        let level = form.number("Level", help, 0..=29, 0);
        let names = ["neither", "ghost", "hard drop", "ghost and hard drop"];
        let help = "The NES had no ghost to show where a piece will land, and no hard drop";
        let options = names.into_iter().zip(Aids::ALL.iter().copied());
        let aids = form.choice("Classic with", help, options, aids as usize);
        let others = [Randomizer::Adaptive].into_iter().chain(Randomizer::BY_DIFFICULTY);
        let randomizers =
            [("the mode's own", None)].into_iter().chain(others.map(|it| (it.word(), Some(it))));
        let help = "How pieces are chosen. adaptive follows your stack; the rest run from easy to hard. Only the mode's own count for bests";
        let randomizer = form.choice("Randomizer", help, randomizers, 0);
        Self { form, level, aids, randomizer }
    }

    fn local_match(&self, mode: Mode, runs: &[Run]) -> anyhow::Result<LocalMatch> {
        let mut rules = mode.rules();
        if mode.has_levels() {
            rules.level = self.form.chosen(&self.level);
        }
        if let Some(randomizer) = self.form.chosen(&self.randomizer).filter(|_| mode != Mode::Daily)
        {
            rules.randomizer = randomizer;
            // Each preview makes such a randomizer look at an older board.
            rules.previews = if randomizer.reads_board() { 1 } else { rules.previews };
        }
        let mut local = LocalMatch::new(rules, Vec::new(), &Settings::from_iter([COUNTDOWN]))?;
        let today = today();
        local.options.to_beat = Mode::of(rules).map(|_| BestToBeat::new(mode, today, runs));
        match mode {
            Mode::Daily => local.seed = Some(daily_seed(today)),
            Mode::Classic => local.options.aids = self.form.chosen(&self.aids),
            _ => {}
        }
        Ok(local)
    }
}

/// What stands beside a mode's name.
fn standing(mode: Mode, today: Date, runs: &[Run]) -> String {
    let best = BestToBeat::new(mode, today, runs).best.map(|run| run.achieved);
    if mode != Mode::Daily {
        return best.map(|best| format!("  best {best}")).unwrap_or_default();
    }
    let best = best.map_or("not yet finished today".to_owned(), |best| format!("today {best}"));
    match daily_streak(runs, today) {
        days @ 2.. => format!("  {best}, {days} days in a row"),
        _ => format!("  {best}"),
    }
}

impl Menu<'_> {
    async fn runs(&mut self) -> anyhow::Result<(Vec<Run>, usize)> {
        self.own_games(Vec::new(), |runs, game, _| runs.extend(Run::of(&game.recording))).await
    }

    pub(super) async fn solo(&mut self) -> anyhow::Result<()> {
        let mut solo = SoloForm::new(self.session.preferences.classic_aids);
        loop {
            let (runs, _) = self.runs().await?;
            solo.form.set_details(|mode| standing(*mode, today(), &runs));
            let chosen = self.session.ask(&mut solo.form).await;
            self.session.preferences.classic_aids = solo.form.chosen(&solo.aids);
            let Some(mode) = chosen? else { return Ok(()) };
            let played = self.session.host(solo.local_match(mode, &runs)?).await.and_then(check);
            show_error(&mut solo.form, played)?;
        }
    }

    pub(super) async fn bests(&mut self) -> anyhow::Result<()> {
        let (runs, unreadable) = self.runs().await?;
        let mut form = Form::<()>::new("Personal bests");
        for mode in Mode::ALL {
            let best = ranked(&runs, mode);
            let row = |cell: &dyn Fn(&Run) -> String| -> String {
                best.iter().take(LISTED).map(|run| format!("{:>18}", cell(run))).collect()
            };
            let results = row(&|run| run.achieved.to_string());
            let dates = row(&|run| super::replays::date(run.started).unwrap_or_default());
            let results = if best.is_empty() { format!("{:>18}", "none yet") } else { results };
            form.note(format!("{:<10}{results}", mode.name()));
            form.aside(format!("{:<10}{dates}", ""));
        }
        note_unreadable(&mut form, unreadable);
        self.session.ask(&mut form).await.map(drop)
    }
}
