//! The screen for work that takes a while.

use std::time::Duration;

use tokio::sync::watch;

use crate::draw::{Canvas, Footer, Hint, Panel, Tone};
use crate::screen::is_back;
use crate::session::Session;

const BAR: usize = 36;
/// Work that is done this soon gets no screen, so nothing flickers and no key that was typed ahead is lost.
const UNNOTICED: Duration = Duration::from_millis(250);

/// What is being done, and if known how much of how much.
type Step = (String, Option<(u64, u64)>);

fn draw((doing, progress): &Step, title: &str, canvas: &mut Canvas<'_>) {
    let mut panel = Panel::new(title).line(Tone::Plain, doing);
    if let Some((done, total)) = *progress {
        let filled = (done.min(total) as usize * BAR).checked_div(total as usize).unwrap_or(0);
        let [full, empty] = canvas.theme.either(["█", "░"], ["#", "."]);
        panel = panel.line(Tone::Good, full.repeat(filled) + &empty.repeat(BAR - filled));
    }
    panel.draw_alone(canvas);
    Footer::new(vec![Hint::new("esc", "cancel")]).draw(canvas);
}

impl Session {
    /// Says what is going on until `work` is done, unless the person gives up first.
    pub(crate) async fn wait<T, E: Into<anyhow::Error>>(
        &mut self,
        doing: impl Into<String>,
        work: impl Future<Output = Result<T, E>>,
    ) -> anyhow::Result<Option<T>> {
        let mut work = std::pin::pin!(work);
        if let Ok(result) = tokio::time::timeout(UNNOTICED, &mut work).await {
            return result.map(Some).map_err(Into::into);
        }
        self.wait_with_progress("stackbout", watch::channel((doing.into(), None)).1, work).await
    }

    /// The same, showing the latest of `steps`.
    pub(crate) async fn wait_with_progress<T, E: Into<anyhow::Error>>(
        &mut self,
        title: &str,
        mut steps: watch::Receiver<Step>,
        work: impl Future<Output = Result<T, E>>,
    ) -> anyhow::Result<Option<T>> {
        let mut work = std::pin::pin!(work);
        loop {
            let step = steps.borrow().clone();
            tokio::select! {
                biased;
                key = self.next_key(|canvas| draw(&step, title, canvas)) => {
                    if is_back(key?) {
                        return Ok(None);
                    }
                }
                result = &mut work => return result.map(Some).map_err(Into::into),
                Ok(()) = steps.changed() => {}
            }
        }
    }
}
