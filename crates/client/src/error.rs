use std::io;

use stackbout_bots::BotError;
use stackbout_engine::SettingError;
use stackbout_protocol::Refusal;

use crate::Address;

/// Why a client cannot go on.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ClientError {
    #[error(
        "cannot reach {address}: {cause}; check the address, and that `stackbout serve` runs there"
    )]
    Unreachable { address: Address, cause: io::Error },
    #[error("lost the connection to {address} and could not get it back: {cause}")]
    Lost { address: Address, cause: io::Error },
    #[error("the server says: {0}")]
    Refused(#[from] Refusal),
    #[error("the room's rules are unknown to this stackbout, which may need an upgrade: {0}")]
    Rules(#[from] SettingError),
    #[error("the bot gave up: {0}")]
    Bot(#[from] BotError),
    #[error(
        "anyone on the way to {0} could read your key; use the tls:// address that the server \
         prints, or allow this with --key-in-clear"
    )]
    KeyInClear(Address),
    /// [`Client::next`](crate::Client::next) was called again after an error.
    #[error("the connection has ended")]
    Ended,
}
