//! Joins a [`RoomScreen`] to the network, the terminal and the clock.

use std::time::Instant;

use crossterm::event::Event;
use ratatui::buffer::Buffer;
use stackbout_client::{Address, Client, ClientError, Incoming, Join};
use stackbout_engine::Name;
use stackbout_protocol::{Code, JoinOptions, Pairs, Reply, Request};

use crate::finished_games::FinishedGames;
use crate::kept_seat::KeptSeat;
use crate::own_game_recorder::OwnGameRecorder;
use crate::queue_screen::QueueScreen;
use crate::room_screen::{PlayOptions, RoomScreen, Summary};
use crate::screen::Screen;
use crate::session::Session;

impl Session {
    /// Plays on someone else's server, and records the person's own side.
    pub async fn join(&mut self, address: &Address, join: Join) -> anyhow::Result<Summary> {
        let mut seat = self.state.as_ref().and_then(|it| KeptSeat::claim(it, address, &join));
        let token = seat.as_mut().and_then(|seat| seat.left_behind.take());
        let Some(client) = self.connect(address, Join { token, ..join }).await? else {
            return Ok(Summary::default());
        };
        if let Some(seat) = &mut seat {
            seat.keep(client.welcome());
        }
        self.play(client, PlayOptions::default(), Server::Remote(seat)).await
    }

    /// A client in its room, unless the person gives up first. If its token leads to no seat any
    /// more, it joins as a newcomer.
    pub(crate) async fn connect(
        &mut self,
        address: &Address,
        join: Join,
    ) -> anyhow::Result<Option<Client>> {
        let mut options = join_options();
        self.add_account(address, &mut options)?;
        let enter = |join| Client::join_with(address, join, options.clone());
        let joining = async {
            match enter(join.clone()).await {
                Err(ClientError::Refused(it))
                    if it.is(Code::UnknownToken) && join.token.is_some() =>
                {
                    enter(Join { token: None, ..join }).await
                }
                joined => joined,
            }
        };
        let client = self.wait(format!("Joining {}", without_pin(address)), joining).await;
        let client = client.map_err(|error| self.explain_saved_key(error))?;
        Ok(client.inspect(|_| self.remember_key(address)))
    }

    /// Plays in the client's room until the person quits, and then leaves it.
    pub(crate) async fn play(
        &mut self,
        client: Client,
        options: PlayOptions,
        server: Server<'_>,
    ) -> anyhow::Result<Summary> {
        if options.ready_at_once {
            client.send(Request::Ready { ready: true });
        }
        if let Some(password) = options.password.clone() {
            client
                .send(Request::Configure { settings: Pairs::default(), password: Some(password) });
        }
        let mut preferences = self.preferences_for_play();
        preferences.ghost &= options.aids.has_ghost();
        let mut room =
            RoomScreen::new(&client.welcome().name, &preferences, self.theme, Instant::now());
        room.options = options;
        let folder = matches!(server, Server::Remote(_)).then(|| self.games.clone());
        let recorder = OwnGameRecorder::new(Name::lossy(&client.welcome().name), folder);
        let queue = self.account.rated.then(|| QueueScreen::new(client.welcome(), self.theme));
        let mut screen = Connected { client, queue, room, server, recorder };
        let shown = self.show_with_reviews(&mut screen).await;
        screen.client.leave().await;
        self.preferences.release_tip &= !screen.room.has_shown_release_tip();
        shown?;
        let (recorded, failure) = screen.recorder.close();
        let summary = screen.room.finish();
        Ok(Summary { recorded, error: summary.error.or(failure), ..summary })
    }

    /// The room goes on behind a review, and ends it if the next match comes.
    async fn show_with_reviews(&mut self, screen: &mut Connected<'_>) -> anyhow::Result<()> {
        loop {
            self.show(screen).await?;
            if !std::mem::take(&mut screen.room.review_asked) {
                return Ok(());
            }
            let Some(played) = screen.recorder.latest().cloned() else { continue };
            let review = async {
                if let Some(mut review) = self.judge(played).await? {
                    self.review(&mut review, false).await?;
                }
                anyhow::Ok(())
            };
            let follow_room = async {
                while screen.room.can_review() {
                    screen.listen().await;
                }
            };
            tokio::select! {
                reviewed = review => reviewed?,
                () = follow_room => {}
            }
            // The releases of keys that were down have gone to the review.
            screen.room.handle_event(&Event::FocusLost, Instant::now());
        }
    }
}

/// What the terminal asks of a server besides the boards.
pub(crate) fn join_options() -> JoinOptions {
    let mut options = JoinOptions::current();
    options.lobby = true;
    options.falling = true;
    options
}

/// An address for a title, where a certificate's pin has no room.
pub(crate) fn without_pin(address: &Address) -> String {
    address.to_string().split('/').take(3).collect::<Vec<_>>().join("/")
}

/// Whose server a room is on.
pub(crate) enum Server<'a> {
    /// The person's own, which records the games.
    Local(&'a mut FinishedGames),
    /// Someone else's, so the person's side is recorded here.
    Remote(Option<KeptSeat>),
}

struct Connected<'a> {
    client: Client,
    /// In rated play. It is shown in place of the room between matches.
    queue: Option<QueueScreen>,
    room: RoomScreen,
    server: Server<'a>,
    recorder: OwnGameRecorder,
}

impl Connected<'_> {
    fn shown_queue(&self) -> Option<&QueueScreen> {
        self.queue.as_ref().filter(|queue| queue.is_shown())
    }
}

impl Screen for Connected<'_> {
    fn handle_event(&mut self, event: &Event, now: Instant) {
        match &mut self.queue {
            // The room must still hear of the window, and of the release of a key that it holds down.
            Some(queue)
                if queue.is_shown() && event.as_key_event().is_some_and(|it| !it.is_release()) =>
            {
                if let Some(request) = queue.handle_event(event) {
                    self.client.send(request);
                }
            }
            _ => self.room.handle_event(event, now),
        }
    }

    async fn listen(&mut self) {
        if !self.room.expects_news() {
            return std::future::pending().await;
        }
        // A backlog is drawn once, at its end.
        loop {
            // A run is taken only after its result, which comes by another way.
            let news = match &mut self.server {
                Server::Local(finished) if self.room.is_at_result() => tokio::select! {
                    biased;
                    run = finished.next() => return self.room.handle_run(run),
                    news = self.client.next() => news,
                },
                _ => self.client.next().await,
            };
            if let Ok(Incoming::Reply(reply)) = &news {
                if let (Reply::Welcome(welcome), Server::Remote(Some(seat))) =
                    (reply, &mut self.server)
                {
                    seat.keep(welcome);
                }
                self.recorder.handle_reply(reply, Instant::now());
            }
            if let (Ok(news), Some(queue)) = (&news, &mut self.queue) {
                queue.handle_news(news);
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
            if let Request::Place(place) = &request {
                self.recorder.handle_place(place, now);
            }
            self.client.send(request);
        }
        self.room.next_change()
    }

    fn wants_text(&self) -> bool {
        self.shown_queue().map_or_else(|| self.room.wants_text(), QueueScreen::is_typing)
    }

    fn is_steering(&self) -> bool {
        self.room.is_steering()
    }

    fn pause(&mut self, now: Instant) {
        self.room.pause(now);
    }

    fn take_bell(&mut self) -> bool {
        self.room.take_bell()
    }

    fn keeps_last_frame(&self) -> bool {
        self.room.is_restarting()
    }

    fn draw(&self, buffer: &mut Buffer) {
        match self.shown_queue() {
            Some(queue) => queue.draw(buffer),
            None => self.room.draw(buffer),
        }
    }

    fn is_over(&self) -> bool {
        let has_left_queue = self.queue.as_ref().is_some_and(|queue| queue.has_left);
        self.room.is_over() || self.room.review_asked || has_left_queue
    }
}

#[test]
fn a_title_leaves_out_the_pin() {
    let address = format!("tls://127.0.0.1:1/{}", "0a".repeat(32));
    assert_eq!(without_pin(&address.parse().unwrap()), "tls://127.0.0.1:1");
}
