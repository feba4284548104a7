//! Boards and episodes for tests.

use std::time::Duration;

use stackbout_bots::{Bot, Weights};
use stackbout_engine::{Board, Match, Name, Placement, Rules, SeatCount, Settings, Size};
use stackbout_record::{Header, Origin, Player, Recorder, Recording};

use crate::{Episode, Options, Share, Trained, train};

/// The board and the placement in a drawing, where `#` is the stack and `o` is the piece.
pub(crate) fn drawn(rows: &[&str]) -> (Board, Placement) {
    let stack: Vec<_> = rows.iter().map(|row| row.replace('o', ".")).collect();
    let cells = rows
        .iter()
        .rev()
        .zip(0..)
        .flat_map(|(row, y)| row.match_indices('o').map(move |(x, _)| [x as i64, y]));
    (board(&stack), Placement::from_cells(&cells.collect::<Vec<_>>()).unwrap())
}

/// A board of height 20, as wide as the rows drawn.
pub(crate) fn board(rows: &[impl AsRef<str>]) -> Board {
    Board::from_rows(Size::new(rows[0].as_ref().len(), 20).unwrap(), rows).unwrap()
}

/// The default rules with changes such as `width=6 previews=0`.
pub(crate) fn rules(changes: &str) -> Rules {
    let pairs = changes.split_whitespace().map(|change| change.split_once('=').unwrap());
    Settings::from_iter(pairs).rules().unwrap()
}

/// A recorded match in which Dellacherie's player has every seat.
pub(crate) fn episodes(changes: &str, seats: usize, seed: u64) -> Vec<Episode> {
    episodes_of(Weights::DELLACHERIE, changes, seats, seed)
}

pub(crate) fn episodes_of(
    mut teacher: impl Bot,
    changes: &str,
    seats: usize,
    seed: u64,
) -> Vec<Episode> {
    let rules = rules(changes);
    let player = |seat| Player { name: Name::lossy(&format!("p{seat}")), person: false };
    let players = (0..seats).map(player).collect();
    let header = Header { rules, players, started: None, origin: Origin::Played };
    let mut playing = Match::new(rules, SeatCount::new(seats).unwrap(), seed);
    let mut recorder = Recorder::new(&header, &playing);
    while let Some(view) = (0..seats).find_map(|seat| playing.view(seat)) {
        playing.place(view.seat(), teacher.choose(&view).unwrap()).unwrap();
        recorder.step(&playing, Duration::ZERO, |_| Duration::ZERO);
    }
    let recording = Recording::from_bytes(&recorder.close(seed)).unwrap();
    Episode::from_recording(&Name::lossy(&format!("g{seed}")), &recording)
}

pub(crate) fn paper() -> Options {
    Options { method: crate::Method::Paper, ..Options::default() }
}

/// What the paper's method learns from all of one solo game.
pub(crate) fn trained(changes: &str, filter: bool) -> Trained {
    let options = Options { filter, held_out: Share::NONE, ..paper() };
    train(&episodes(changes, 1, 1), &options, &|_| ()).unwrap()
}
