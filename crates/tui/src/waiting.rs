//! The screen for work that takes a while.

use crossterm::event::KeyCode;
use tokio::sync::watch;

use crate::draw::{Canvas, Footer, Hint, Panel, Tone};
use crate::session::Session;

const BAR: usize = 36;

/// How far some work has come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) doing: String,
    /// Done and total, if known.
    pub(crate) progress: Option<(u64, u64)>,
}

impl Step {
    fn draw(&self, title: &str, canvas: &mut Canvas<'_>) {
        let mut panel = Panel::new(title).line(Tone::Plain, &self.doing);
        if let Some((done, total)) = self.progress {
            let filled = (done.min(total) as usize * BAR).checked_div(total as usize).unwrap_or(0);
            let [full, empty] = canvas.theme.either(["█", "░"], ["#", "."]);
            panel = panel.line(Tone::Good, full.repeat(filled) + &empty.repeat(BAR - filled));
        }
        panel.draw_alone(canvas);
        Footer::new(vec![Hint::new("esc", "cancel")]).draw(canvas);
    }
}

impl Session {
    /// Says what is going on until `work` is done, unless the person gives up first.
    pub(crate) async fn wait<T, E>(
        &mut self,
        doing: impl Into<String>,
        work: impl Future<Output = Result<T, E>>,
    ) -> anyhow::Result<Option<T>>
    where
        anyhow::Error: From<E>,
    {
        let (_sender, steps) = watch::channel(Step { doing: doing.into(), progress: None });
        Ok(self.wait_with_progress("stackbout", steps, work).await?.transpose()?)
    }

    /// Shows the latest of `steps` until `work` is done, unless the person gives up first.
    pub(crate) async fn wait_with_progress<F: Future>(
        &mut self,
        title: &str,
        mut steps: watch::Receiver<Step>,
        work: F,
    ) -> anyhow::Result<Option<F::Output>> {
        let mut work = std::pin::pin!(work);
        loop {
            let step = steps.borrow().clone();
            tokio::select! {
                biased;
                key = self.next_key(|canvas| step.draw(title, canvas)) => {
                    if matches!(key?, KeyCode::Esc | KeyCode::Char('q')) {
                        return Ok(None);
                    }
                }
                result = &mut work => return Ok(Some(result)),
                Ok(()) = steps.changed() => {}
            }
        }
    }
}
