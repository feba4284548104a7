//! Joins a [`RoomScreen`] to the network, the terminal and the clock.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use stackbout_client::{Address, Client, Incoming, Join};
use stackbout_engine::Name;
use stackbout_protocol::Request;

use crate::own_game_recorder::OwnGameRecorder;
use crate::room_screen::{PlayOptions, RoomScreen, Summary};
use crate::screen::Screen;
use crate::session::Session;

impl Session {
    /// Plays on someone else's server, and records the person's own side.
    pub async fn join(&mut self, address: &Address, join: Join) -> anyhow::Result<Summary> {
        let Some(client) = self.connect(address, join).await? else {
            return Ok(Summary::default());
        };
        let name = Name::lossy(&client.welcome().name);
        let mut recorder = OwnGameRecorder::new(name, self.games.clone());
        let summary = self.play(client, PlayOptions::default(), Some(&mut recorder)).await?;
        let (recorded, failure) = recorder.close();
        Ok(Summary { recorded, error: summary.error.or(failure), ..summary })
    }

    /// A client in its room, unless the person gives up first.
    pub(crate) async fn connect(
        &mut self,
        address: &Address,
        join: Join,
    ) -> anyhow::Result<Option<Client>> {
        self.wait(format!("Joining {address}"), Client::join(address, join)).await
    }

    /// Plays in the client's room until the person quits, and then leaves it.
    pub(crate) async fn play(
        &mut self,
        client: Client,
        options: PlayOptions,
        recorder: Option<&mut OwnGameRecorder>,
    ) -> anyhow::Result<Summary> {
        if options.ready_at_once {
            client.send(Request::Ready { ready: true });
        }
        let mut room =
            RoomScreen::new(&client.welcome().name, &self.preferences, self.theme, Instant::now());
        room.options = options;
        let mut screen = Connected { client, room, recorder };
        let shown = self.show(&mut screen).await;
        screen.client.leave().await;
        shown?;
        Ok(screen.room.finish())
    }
}

struct Connected<'a> {
    client: Client,
    room: RoomScreen,
    recorder: Option<&'a mut OwnGameRecorder>,
}

impl Screen for Connected<'_> {
    fn handle_event(&mut self, event: &Event, now: Instant) {
        self.room.handle_event(event, now);
    }

    async fn listen(&mut self) {
        if !self.room.expects_news() {
            return std::future::pending().await;
        }
        // A backlog is drawn once, at its end.
        loop {
            let news = self.client.next().await;
            if let (Ok(Incoming::Reply(reply)), Some(recorder)) = (&news, &mut self.recorder) {
                recorder.handle_reply(reply, Instant::now());
            }
            self.room.handle_news(news, Instant::now());
            if !self.client.has_news() {
                return;
            }
        }
    }

    fn advance(&mut self, now: Instant) -> Option<Instant> {
        self.room.advance(now);
        for request in self.room.take_requests() {
            if let (Request::Place(place), Some(recorder)) = (&request, &mut self.recorder) {
                recorder.handle_place(place, now);
            }
            self.client.send(request);
        }
        self.room.next_change()
    }

    fn draw(&self, buffer: &mut Buffer) {
        self.room.draw(buffer);
    }

    fn is_over(&self) -> bool {
        self.room.is_over()
    }
}
