//! The rules of stackbout: boards, pieces, games and matches.
//!
//! This is the only crate that knows a rule. It has no I/O, clock, threads or floating point, so
//! a match means the same on every machine. Columns `x` count from the left and rows `y` from the
//! floor, both from 0.
//!
//! ```
//! use stackbout_engine::{Match, Rules, SeatCount};
//!
//! let mut solo = Match::new(Rules::default(), SeatCount::SOLO, 7);
//! while let Some(view) = solo.view(0) {
//!     let lowest = view.board().drops(view.piece()).min_by_key(|drop| drop.top()).unwrap();
//!     solo.place(0, lowest)?;
//! }
//! assert!(solo.games()[0].tally.pieces > 10);
//! # Ok::<(), stackbout_engine::Illegal>(())
//! ```

mod attack;
mod board;
mod clear;
mod event;
mod falling;
mod game;
mod garbage;
mod matchplay;
mod moves;
mod name;
pub mod parse;
mod picture;
mod piece;
mod placement;
mod position;
mod random;
mod randomizer;
mod rotation;
mod rules;
mod settings;
mod shape;
mod size;
mod spawn;
mod spin;
mod view;
mod words;

pub use board::{Board, BoardError};
pub use clear::{AttackParts, AttackTable, Clear, Ladder, Streak};
pub use event::{Ending, Event, EventVisitor, Finish};
pub use falling::Falling;
pub use game::{Game, Hand, Illegal, Locked, MAX_PREVIEWS, Queue, Tally};
pub use garbage::{Garbage, GarbageRow};
pub use matchplay::{Match, SeatCount, ranking, round, winner};
pub use moves::MoveList;
pub use name::{Name, NameError};
pub use picture::{Picture, Tile};
pub use piece::{Piece, PieceError, PieceSet};
pub use placement::{NotAPiece, Placement};
pub use position::{Counters, Position};
pub use random::{Stream, bot_seed, match_seed};
pub use randomizer::Randomizer;
pub use rotation::{Rotation, Twist};
pub use rules::{Gravity, Holes, Levels, Movement, Overflow, Pace, Preset, Rules, Scoring, Target};
pub use settings::{Setting, SettingError, Settings};
pub use shape::Shape;
pub use size::{Size, SizeError};
pub use spawn::Spawn;
pub use spin::Spin;
pub use view::View;
// The usual names of types that were released under others.
pub use words::{UnknownWord, nearest, suggestion};
pub use {
    clear::Ladder as AttackList, picture::Picture as ColouredBoard, random::Stream as Rng,
    rotation::Rotation as RotationSystem, rotation::Twist as RotationDirection,
};
