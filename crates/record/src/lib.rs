//! Recordings: the file format, replay, import and export.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod clear_name;
pub mod container;
mod decisions;
mod digest;
mod draft;
mod duplicates;
mod entry;
mod export;
mod files;
mod find;
mod format;
mod fumen;
mod games;
mod import;
pub mod kblocks;
mod load;
mod loaded;
#[cfg(test)]
mod mutations;
mod recorder;
mod recording;
mod replay;
mod text;
mod transcript;
mod unknown;
mod verify;

pub use self::fumen::FumenError;
pub use clear_name::ClearName;
pub use decisions::{Decision, Decisions};
pub use digest::digest;
pub use draft::Reservation;
pub use entry::{Change, Context, Entry, Header, Origin, Player};
pub use export::Export;
pub use files::{
    Overwrite, create_recording_file, opening, prepare_folder, read_text, read_within, save,
    text_of,
};
pub use find::{Found, find};
pub use games::{Games, Reading};
pub use import::ImportError;
pub use load::{LoadError, load, source_name};
pub use loaded::Loaded;
pub use recorder::Recorder;
pub use recording::{Completion, Recording, RecordingError};
pub use replay::Replay;
pub use text::{cell, count, excerpt, printable};
pub use transcript::Transcript;
pub use verify::{Mismatch, Verified};
