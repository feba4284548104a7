use stackbout_engine::{Randomizer, Settings};
use stackbout_tui::Form;

use super::modes::{Mode, Run};
use super::shelf::unreadable_note;
use super::{COUNTDOWN, Menu, absorb};
use crate::sitting::HomeMatch;

impl Menu<'_> {
    async fn runs(&mut self) -> anyhow::Result<(Vec<Run>, usize)> {
        self.my_games(|game, _| Run::of(&game.recording)).await
    }

    pub(super) async fn solo(&mut self) -> anyhow::Result<()> {
        let mut form = Form::new("Solo");
        Mode::ALL.into_iter().for_each(|mode| form.button(mode.name(), mode.about(), mode));
        let level = form.choice(
            "Level",
            "How fast the pieces fall at first",
            (0..=19).map(|level| (level, level)),
            0,
        );
        let choosers = [Randomizer::Adaptive]
            .into_iter()
            .chain(Randomizer::BY_DIFFICULTY)
            .map(|it| (it.word(), Some(it)));
        let help = "adaptive follows your pile; the rest run from easy to hard. Only the mode's own count for bests";
        let pieces =
            form.choice("Pieces", help, [("the mode's own", None)].into_iter().chain(choosers), 0);

        while let Some(mode) = self.sitting.console.ask(&mut form).await? {
            let mut rules = mode.rules();
            rules.level = form.chosen(&level).copied().unwrap_or(0);
            if let Some(&Some(randomizer)) = form.chosen(&pieces) {
                rules.randomizer = randomizer;
                // Each preview makes such a chooser look at an older board.
                rules.previews = if randomizer.reads_board() { 1 } else { rules.previews };
            }
            let before = Run::ranked(&self.runs().await?.0, mode).first().copied();
            let home = HomeMatch::new(rules, Vec::new(), &Settings::from_iter([COUNTDOWN]))?;
            let played = self.sitting.host(home).await.and_then(|played| played.checked());
            if absorb(&mut form, played)?.is_some()
                && let Some(best) = Run::ranked(&self.runs().await?.0, mode)
                    .first()
                    .filter(|best| before != Some(**best))
            {
                form.tell(format!("A new personal best: {}", best.result()));
            }
        }
        Ok(())
    }

    pub(super) async fn bests(&mut self) -> anyhow::Result<()> {
        let ((runs, unreadable), mut form) =
            (self.runs().await?, Form::<()>::new("Personal bests"));
        for mode in Mode::ALL {
            let line = |(place, run): (usize, &Run)| {
                let date = super::replays::date(run.started);
                format!("\n  {}. {date}   {}", place + 1, run.result())
            };
            let lines: String =
                Run::ranked(&runs, mode).iter().take(3).enumerate().map(line).collect();
            form.note(format!(
                "{}{}",
                mode.name(),
                if lines.is_empty() { "\n  none yet" } else { &lines }
            ));
        }
        unreadable_note(unreadable).into_iter().for_each(|note| form.note(note));
        Ok(self.sitting.console.ask(&mut form).await.map(drop)?)
    }
}
