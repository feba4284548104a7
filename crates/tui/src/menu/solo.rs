use stackbout_engine::{Randomizer, Settings};

use super::library::note_unreadable;
use super::modes::{Mode, Run};
use super::{COUNTDOWN, Menu, check, show_error};
use crate::form::Form;
use crate::local_match::LocalMatch;

impl Menu<'_> {
    async fn runs(&mut self) -> anyhow::Result<(Vec<Run>, usize)> {
        self.own_games(Vec::new(), |runs, game, _| runs.extend(Run::of(&game.recording))).await
    }

    pub(super) async fn solo(&mut self) -> anyhow::Result<()> {
        let mut form = Form::new("Solo");
        for mode in Mode::ALL {
            form.button(mode.name(), mode.about(), mode);
        }
        let level = form.number("Level", "How fast the pieces fall at first", 0..=19, 0);
        let others = [Randomizer::Adaptive].into_iter().chain(Randomizer::BY_DIFFICULTY);
        let randomizers =
            [("the mode's own", None)].into_iter().chain(others.map(|it| (it.word(), Some(it))));
        let help = "adaptive follows your stack; the rest run from easy to hard. Only the mode's own count for bests";
        let pieces = form.choice("Pieces", help, randomizers, 0);

        while let Some(mode) = self.session.ask(&mut form).await? {
            let mut rules = mode.rules();
            rules.level = form.chosen(&level);
            if let Some(randomizer) = form.chosen(&pieces) {
                rules.randomizer = randomizer;
                // Each preview makes such a randomizer look at an older board.
                rules.previews = if randomizer.reads_board() { 1 } else { rules.previews };
            }
            let before = Run::ranked(&self.runs().await?.0, mode).first().copied();
            let local = LocalMatch::new(rules, Vec::new(), &Settings::from_iter([COUNTDOWN]))?;
            let played = self.session.host(local).await.and_then(check);
            if show_error(&mut form, played)?.is_some()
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
        let (runs, unreadable) = self.runs().await?;
        let mut form = Form::<()>::new("Personal bests");
        for mode in Mode::ALL {
            let line = |(place, run): (usize, &Run)| {
                let date = super::replays::date(run.started).unwrap_or_default();
                format!("\n  {}. {date}   {}", place + 1, run.result())
            };
            let lines: String =
                Run::ranked(&runs, mode).iter().take(3).enumerate().map(line).collect();
            let lines = if lines.is_empty() { "\n  none yet" } else { &lines };
            form.note(format!("{}{lines}", mode.name()));
        }
        note_unreadable(&mut form, unreadable);
        self.session.ask(&mut form).await.map(drop)
    }
}
