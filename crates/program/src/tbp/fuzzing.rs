//! The front end, under any lines from a bot.

use stackbout_engine::{Match, Preset, SeatCount};

use super::messages::{self, FromBot};

pub fn listen(mut lines: &[u8]) {
    let playing = Match::new(Preset::Modern.rules(), SeatCount::SOLO, 0);
    while let Ok(Some(heard)) = messages::read(&mut lines) {
        let (Ok(FromBot::Suggestion { moves, .. }), Some(view)) = (heard, playing.view(0)) else {
            continue;
        };
        for suggested in moves.iter().filter_map(|it| it.placement(view.piece())) {
            let _ = view.game().check(view.rules(), suggested);
            super::bot::nearest(&view, suggested);
        }
    }
}
