//! Part of the stackbout binary: turns a `BOT`, as someone typed it, into a bot.

mod built_in;
mod confine;
mod error;
mod file;
mod imitator;
mod master;
mod named_bot;
mod namesakes;
mod player;
mod prefix;
mod program_files;
mod seed;
mod spawner;

pub use built_in::help;
pub use confine::confine;
pub use error::{WrongUse, wrong_use};
pub use file::names_games;
pub use named_bot::NamedBot;
pub use program_files::{folder_files, program_files};
pub use seed::seed_or_random;
pub use spawner::{built_in_spawner, seat};
pub use stackbout_program::{Sandbox, SandboxConfig};
