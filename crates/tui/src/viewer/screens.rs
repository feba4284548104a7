//! The viewer on a terminal, and as a picture.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use stackbout_client::{Address, Client, ClientError, Incoming, Join};
use stackbout_engine::Name;
use stackbout_protocol::Reply;
use stackbout_record::Recording;

use super::timeline::{Live, Recorded, Timeline};
use super::{Adviser, Playback, Viewer};
use crate::draw::{Theme, svg};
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
            Ok(Incoming::Reply(Reply::Room(room))) => {
                let (name, seated) = (Name::lossy(&room.name), room.members.len());
                viewer.waiting =
                    format!("Waiting for a match in {name}: {seated} of {} seated", room.seats);
            }
            Ok(Incoming::Reply(Reply::Welcome(_))) => viewer.notice = None,
            Ok(Incoming::Reply(reply)) => viewer.timeline.handle_reply(reply, Instant::now()),
            Ok(_) => viewer.notice = Some("connection lost; trying again".to_owned()),
            // What has been seen can still be looked at.
            Err(error) => {
                (viewer.closed, viewer.notice, *self) =
                    (viewer.current.is_none(), Some(error.to_string()), Err(error))
            }
        }
    }
}

impl<R: Timeline, S: Source<R>> Screen for (Viewer<R>, S) {
    fn handle_event(&mut self, event: &Event, now: Instant) {
        if let Some(key) = typed(event) {
            self.0.handle_key(key, now);
        }
    }

    async fn listen(&mut self) {
        self.1.feed(&mut self.0).await;
    }

    fn advance(&mut self, now: Instant) -> Option<Instant> {
        self.0.advance(now)
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.0.draw(buffer);
    }

    fn is_over(&self) -> bool {
        self.0.closed
    }
}

fn replayer(recording: &Recording, theme: Theme, adviser: Option<Adviser>) -> Viewer<Recorded<'_>> {
    let mut viewer = Viewer::new(Recorded::new(recording), theme, adviser, Instant::now());
    viewer.seat = recording.header().players.iter().position(|player| player.person).unwrap_or(0);
    viewer
}

impl Session {
    /// Shows a recording until the person quits.
    pub async fn replay(
        &mut self,
        recording: &Recording,
        adviser: Option<Adviser>,
    ) -> anyhow::Result<()> {
        self.show(&mut (replayer(recording, self.theme, adviser), ())).await
    }

    /// Spectates a room until the person quits, and then leaves it.
    pub async fn watch(
        &mut self,
        address: &Address,
        join: Join,
        adviser: Option<Adviser>,
    ) -> anyhow::Result<()> {
        let Some(client) = self.connect(address, join).await? else { return Ok(()) };
        let mut screen =
            (Viewer::new(Live::default(), self.theme, adviser, Instant::now()), Ok(client));
        let shown = self.show(&mut screen).await;
        match screen.1 {
            Ok(client) => client.leave().await,
            Err(error) if screen.0.current.is_none() => return Err(error.into()),
            Err(_) => {}
        }
        shown
    }
}

/// The screen of a replay after `round` rounds, or at its end, as SVG.
pub fn picture(recording: &Recording, round: u64, adviser: Option<Adviser>) -> String {
    let theme = Theme::new(&Preferences::default(), |name| {
        (name == "COLORTERM").then(|| "truecolor".to_owned())
    });
    let mut viewer = replayer(recording, theme, adviser);
    let is_early = |index: &usize| {
        viewer.timeline.frame(*index).is_some_and(|frame| frame.table.round() < round)
    };
    let position =
        viewer.timeline.frames().collect::<Vec<_>>().partition_point(is_early).min(viewer.last());
    (viewer.position, viewer.playback) = (position, Playback::Paused);
    viewer.refresh();
    // Room for every board at normal size, in one row.
    let (size, seats) = (recording.header().rules.size, recording.header().players.len());
    let (columns, rows) = (28 + seats * (2 * size.width() + 5), size.height() + 6);
    let mut buffer = Buffer::empty(Rect::new(0, 0, columns.max(80) as u16, rows.max(24) as u16));
    viewer.draw(&mut buffer);
    svg(&buffer)
}
