//! The one way to join a stackbout server, for bots and for the terminal.
//!
//! A [`Client`] keeps its seat through lost connections by itself. [`play`] lets a [`Bot`] use one:
//!
//! ```no_run
//! use stackbout_client::{Client, Join, play};
//!
//! # async fn run(bot: Box<dyn stackbout_bots::Bot>) -> Result<(), Box<dyn std::error::Error>> {
//! let join = Join { matches: Some(3), ..Join::named("ada") };
//! let client = Client::join(&"udp://localhost:7878".parse()?, join).await?;
//! play(client, bot, |outcome| println!("seat {:?} won", outcome.winner())).await?;
//! # Ok(())
//! # }
//! ```
//!
//! [`Bot`]: stackbout_bots::Bot

mod address;
mod client;
mod error;
mod link;
mod player;
mod session;
mod tls;
mod tracker;

pub use address::{Address, AddressError, Transport};
pub use client::{Client, list_rooms};
pub use error::ClientError;
pub use player::play;
pub use session::Incoming;
pub use stackbout_protocol::{AccountKey, Join, JoinOptions};
pub use tls::Fingerprint;
pub use tracker::{MatchInfo, MatchTracker, RoomEvent};
