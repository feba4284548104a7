//! The site, its API and its WebSocket, and TLS.
//!
//! All of it runs on a [`WebThread`], and reaches the rooms only as their clients do.
//!
//! This crate is a part of the `stackbout` binary, not an interface for other programs.

mod api;
mod assets;
mod certificate;
#[cfg(feature = "fuzzing")]
pub mod fuzzing;
mod guard;
mod guests;
mod http;
mod limiter;
mod origin;
mod pages;
mod problem;
mod routes;
mod session;
mod site;
mod socket;
mod thread;
mod tls;
mod visitor;
mod websocket;

use std::io;
use std::path::PathBuf;

pub use certificate::Certificate;
pub use guests::Guests;
pub use origin::{Origin, OriginError};
pub use site::SiteConfig;
pub use thread::WebThread;
pub use visitor::Access;

/// Why the site or TLS cannot start.
#[derive(Debug, thiserror::Error)]
pub enum WebError {
    #[error(
        "cannot serve the site on {address}: {cause}; give --web another HOST:PORT (port 0 picks a free one)"
    )]
    Listen { address: String, cause: io::Error },
    #[error("cannot use {} for TLS: {cause}; give --certificate and --private-key PEM files that belong together", file.display())]
    Certificate { file: PathBuf, cause: String },
    #[error("cannot keep a certificate in {}: {cause}; make its folder writable, or give --certificate", file.display())]
    KeepCertificate { file: PathBuf, cause: io::Error },
    #[error("cannot start the thread for the site and TLS: {0}")]
    Thread(io::Error),
}
