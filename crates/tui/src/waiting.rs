//! The screen for work that takes a while.

use std::pin::Pin;
use std::time::Instant;

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use tokio::sync::watch;

use crate::draw::{Canvas, Footer, Hint, Panel, Theme, Tone};
use crate::error::TerminalError;
use crate::screen::{Screen, show, typed};
use crate::session::Session;

const BAR: usize = 36;

/// How far some work has come.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub(crate) struct Step {
    pub(crate) doing: String,
    /// Done and total, if known.
    pub(crate) progress: Option<(u64, u64)>,
}

struct Waiting<'a, F: Future> {
    title: &'a str,
    theme: Theme,
    steps: watch::Receiver<Step>,
    work: Pin<&'a mut F>,
    /// Once over: what the work gave, unless the person gave up.
    result: Option<Option<F::Output>>,
}

impl<F: Future> Screen for Waiting<'_, F> {
    fn handle_event(&mut self, event: &Event, _: Instant) {
        if matches!(typed(event), Some(KeyCode::Esc | KeyCode::Char('q'))) {
            self.result.get_or_insert(None);
        }
    }

    async fn listen(&mut self) {
        tokio::select! {
            result = &mut self.work => self.result = Some(Some(result)),
            Ok(()) = self.steps.changed() => {}
        }
    }

    fn draw(&self, buffer: &mut Buffer) {
        let Step { doing, progress } = self.steps.borrow().clone();
        let mut panel = Panel::new(self.title).line(Tone::Plain, doing);
        if let Some((done, total)) = progress {
            let filled = (done.min(total) as usize * BAR).checked_div(total as usize).unwrap_or(0);
            let [full, empty] = self.theme.either(["█", "░"], ["#", "."]);
            panel = panel.line(Tone::Good, full.repeat(filled) + &empty.repeat(BAR - filled));
        }
        let mut canvas = Canvas::new(buffer, &self.theme);
        panel.draw_alone(&mut canvas);
        Footer::new(vec![Hint::new("esc", "give up")]).draw(&mut canvas);
    }

    fn is_over(&self) -> bool {
        self.result.is_some()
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
        steps: watch::Receiver<Step>,
        work: F,
    ) -> Result<Option<F::Output>, TerminalError> {
        let mut screen =
            Waiting { title, theme: self.theme, steps, work: std::pin::pin!(work), result: None };
        show(&mut self.terminal, &mut screen).await?;
        screen.result.ok_or(TerminalError::Interrupted)
    }
}
