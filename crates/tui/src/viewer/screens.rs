//! The viewer on a terminal, and as a picture.

use std::collections::HashMap;
use std::sync::Arc;
use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use stackbout_client::{Address, Client, ClientError, Incoming, Join};
use stackbout_protocol::Reply;
use stackbout_record::Recording;

use super::adviser::AdviserThread;
use super::timeline::{Live, Recorded, Timeline};
use super::{Adviser, Moment, NextScreen, Playback, ReplayStart, Viewer};
use crate::draw::{Theme, svg};
use crate::played_game::PlayedGame;
use crate::preferences::Preferences;
use crate::screen::{Screen, typed};
use crate::session::Session;

/// Where frames come from while the viewer is shown.
trait Source<R> {
    async fn feed(&mut self, viewer: &mut Viewer<R>);
}

impl<R> Source<R> for () {
    async fn feed(&mut self, _: &mut Viewer<R>) {
        std::future::pending().await
    }
}

/// A spectator's client, or why it has ended.
impl Source<Live> for Result<Client, ClientError> {
    async fn feed(&mut self, viewer: &mut Viewer<Live>) {
        let Ok(client) = self else { return std::future::pending().await };
        match client.next().await {
            Ok(Incoming::Reply(Reply::Welcome(_))) => viewer.notice = None,
            Ok(Incoming::Reply(reply)) => {
                viewer.spectating.handle_reply(&reply);
                viewer.timeline.handle_reply(reply, Instant::now());
            }
            Ok(_) => viewer.notice = Some("connection lost; trying again".to_owned()),
            // What has been seen can still be looked at.
            Err(error) => {
                (viewer.closed, viewer.notice, *self) =
                    (viewer.current.is_none(), Some(error.to_string()), Err(error))
            }
        }
    }
}

struct ViewerScreen<R, S> {
    viewer: Viewer<R>,
    source: S,
    adviser: AdviserThread,
}

impl<R: Timeline, S: Source<R>> Screen for ViewerScreen<R, S> {
    fn handle_event(&mut self, event: &Event, now: Instant) {
        if let Some(key) = typed(event) {
            self.viewer.handle_key(key, now);
        }
    }

    async fn listen(&mut self) {
        tokio::select! {
            () = self.source.feed(&mut self.viewer) => {}
            answer = self.adviser.answer() => self.viewer.handle_answer(answer),
        }
    }

    fn advance(&mut self, now: Instant) -> Option<Instant> {
        let wake = self.viewer.advance(now);
        self.adviser.ask(self.viewer.question());
        wake
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.viewer.draw(buffer);
    }

    fn is_over(&self) -> bool {
        self.viewer.closed || self.viewer.next_screen.is_some()
    }
}

fn replayer<'a>(
    recording: &'a Recording,
    start: ReplayStart,
    theme: Theme,
    adviser: Option<&Adviser>,
) -> Viewer<Recorded<'a>> {
    let name = adviser.map(Adviser::name);
    let mut viewer = Viewer::new(Recorded::new(recording), theme, name, Instant::now());
    viewer.seat = start.seat;
    viewer.has_pages = recording.header().origin.is_fumen();
    if viewer.has_pages {
        viewer.playback = Playback::Paused;
    }
    if let Some(moment) = start.moment {
        viewer.go_to(moment);
    }
    viewer
}

impl Session {
    /// Shows a recording until the person quits.
    pub async fn replay(
        &mut self,
        recording: &Recording,
        start: ReplayStart,
        adviser: Option<Adviser>,
    ) -> anyhow::Result<()> {
        let viewer = replayer(recording, start, self.theme, adviser.as_ref());
        let mut screen = ViewerScreen { viewer, source: (), adviser: AdviserThread::new(adviser) };
        let mut reviews = HashMap::new();
        loop {
            self.show(&mut screen).await?;
            let viewer = &mut screen.viewer;
            let (Some(next_screen), Some(current)) = (viewer.next_screen.take(), &viewer.current)
            else {
                return Ok(());
            };
            let played = PlayedGame::of(recording, viewer.seat);
            let table = Arc::clone(&current.frame.table);
            match (next_screen, table.iter().nth(viewer.seat)) {
                (NextScreen::Review, _) if played.decisions.is_empty() => {
                    viewer.notice = Some("there is no move to review".to_owned());
                }
                (NextScreen::Review, _) => {
                    let earlier = reviews.remove(&viewer.seat);
                    let review =
                        if earlier.is_some() { earlier } else { self.judge(played).await? };
                    let Some(mut review) = review else { continue };
                    if let Some(number) = self.review(&mut review, true).await? {
                        viewer.go_to(Moment::Move(number));
                    }
                    reviews.insert(viewer.seat, review);
                }
                (NextScreen::PlayOn, Some((seat, game))) => {
                    match played.practice(game, &seat.picture) {
                        Some(practice) => self.practise(practice, None).await?,
                        None => {
                            viewer.notice = Some("this game is lost; step back first".to_owned())
                        }
                    }
                }
                (NextScreen::PlayOn, None) => {}
            }
        }
    }

    /// Spectates a room until the person quits, and then leaves it.
    pub async fn watch(
        &mut self,
        address: &Address,
        join: Join,
        adviser: Option<Adviser>,
    ) -> anyhow::Result<()> {
        let Some(client) = self.connect(address, join).await? else { return Ok(()) };
        let name = adviser.as_ref().map(Adviser::name);
        let viewer = Viewer::new(Live::default(), self.theme, name, Instant::now());
        let mut screen =
            ViewerScreen { viewer, source: Ok(client), adviser: AdviserThread::new(adviser) };
        let shown = self.show(&mut screen).await;
        match screen.source {
            Ok(client) => client.leave().await,
            Err(error) if screen.viewer.current.is_none() => return Err(error.into()),
            Err(_) => {}
        }
        shown
    }
}

/// The screen of a replay as SVG.
pub fn picture(recording: &Recording, mut start: ReplayStart, adviser: Option<Adviser>) -> String {
    let theme = Theme::new(&Preferences::default(), |name| {
        (name == "COLORTERM").then(|| "truecolor".to_owned())
    });
    start.moment.get_or_insert(Moment::AfterRounds(u64::MAX));
    let mut viewer = replayer(recording, start, theme, adviser.as_ref());
    viewer.refresh();
    if let Some((mut adviser, question)) = adviser.zip(viewer.question()) {
        viewer.handle_answer(adviser.answer(&question));
    }
    // Room for every board at normal size, in one row.
    let (size, seats) = (recording.header().rules.size, recording.header().players.len());
    let (columns, rows) = (28 + seats * (2 * size.width() + 5), size.height() + 6);
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns.max(80) as u16, rows.max(24) as u16));
    viewer.draw(&mut buffer);
    svg(&buffer)
}
