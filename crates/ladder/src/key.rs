use std::fmt;

use ring::digest::{SHA256, digest};
use ring::rand::{SystemRandom, generate};

use crate::LadderError;
use crate::error::Result;

/// A secret of 128 random bits: an account's key, a log-in link's token or a session's.
#[derive(Clone, PartialEq, Eq)]
pub struct Key(String);

/// All that is stored of a [`Key`]. Nobody chooses a key, so a fast hash without a salt is enough.
pub(crate) type KeyHash = Vec<u8>;

impl Key {
    pub(crate) fn new() -> Result<Self> {
        Ok(Self(format!("sbk_{:016x}{:016x}", random()?, random()?)))
    }

    /// The secret itself, which belongs in no log.
    pub fn expose(&self) -> &str {
        &self.0
    }
}

impl fmt::Debug for Key {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Key(..)")
    }
}

pub(crate) fn hash(typed: &str) -> KeyHash {
    digest(&SHA256, typed.trim().to_ascii_lowercase().as_bytes()).as_ref().to_vec()
}

pub(crate) fn random() -> Result<u64> {
    let bytes = generate(&SystemRandom::new())
        .map_err(|_| LadderError::Storage("the system gives no random numbers".into()))?;
    Ok(u64::from_le_bytes(bytes.expose()))
}
