//! Proves which sets of pieces can be played for ever, whoever chooses them.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod certificate;
mod diagram;
mod method;
mod player;
mod position;
mod prove;
mod search;

pub use certificate::{Certificate, CertificateError};
pub use diagram::diagram;
pub use method::Method;
pub use player::Certified;
pub use prove::{Answer, Limits, Proof, Question, Verdict, prove};
