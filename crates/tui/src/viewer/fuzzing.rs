//! A player's screen and a spectator's, under any messages from a server.

use std::time::{Duration, Instant};

use crossterm::event::{Event, KeyCode};
use ratatui::buffer::Buffer;
use ratatui::layout::Rect;
use stackbout_client::Incoming;
use stackbout_engine::Name;
use stackbout_protocol::Reply;

use super::Viewer;
use super::timeline::Live;
use crate::Preferences;
use crate::draw::Theme;
use crate::own_game_recorder::OwnGameRecorder;
use crate::room_screen::RoomScreen;

pub fn show(replies: impl Iterator<Item = Reply>) {
    let (preferences, mut now) = (Preferences::default(), Instant::now());
    let theme = Theme::new(&preferences, |_| Some("truecolor".to_owned()));
    let mut room = RoomScreen::new("ada", &preferences, theme, now);
    let mut recorder = OwnGameRecorder::new(Name::lossy("ada"), None);
    let mut viewer = Viewer::new(Live::default(), theme, None, now);
    let keys = [KeyCode::Up, KeyCode::Char('c'), KeyCode::Left, KeyCode::Char(' '), KeyCode::Tab];
    let mut screen = Buffer::empty(Rect::new(0, 0, 80, 24));
    for (reply, key) in replies.zip(keys.into_iter().cycle()) {
        now += Duration::from_millis(300);
        recorder.handle_reply(&reply, now);
        room.handle_news(Ok(Incoming::Reply(reply.clone())), now);
        room.handle_event(&Event::Key(key.into()), now);
        room.next_change();
        room.draw(&mut screen);
        viewer.timeline.handle_reply(reply, now);
        viewer.handle_key(key, now);
        viewer.advance(now);
        viewer.draw(&mut screen);
    }
}
