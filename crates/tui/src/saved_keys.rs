//! The account keys that the terminal remembers: a line for each server, with its address and key.

use std::io;
use std::path::{Path, PathBuf};

use anyhow::anyhow;
use stackbout_client::{AccountKey, Address, ClientError, JoinOptions};
use stackbout_protocol::Code;
use stackbout_record::read_text;

use crate::files::write_private;
use crate::session::Session;

/// How the person wants to join the next server.
#[derive(Clone, Debug, Default)]
pub struct AccountChoice {
    /// Without one, the key that is remembered for the server is used.
    pub key: Option<AccountKey>,
    /// No remembered key is used.
    pub is_guest: bool,
    pub rated: bool,
    pub challenge: Option<String>,
    pub key_in_clear: bool,
}

impl Session {
    pub(crate) fn saved_key(&self, server: &Address) -> anyhow::Result<Option<AccountKey>> {
        self.state.as_deref().map_or(Ok(None), |folder| SavedKeys::of(folder).get(server))
    }

    pub(crate) fn add_account(
        &self,
        server: &Address,
        options: &mut JoinOptions,
    ) -> anyhow::Result<()> {
        let AccountChoice { key, is_guest, rated, challenge, key_in_clear } = self.account.clone();
        let saved = if is_guest || key.is_some() { None } else { self.saved_key(server)? };
        // A key is remembered only for an address to which the person has chosen to send it.
        options.key_in_clear = key_in_clear || saved.is_some();
        options.key = key.or(saved);
        options.rated = rated;
        options.challenge = challenge;
        Ok(())
    }

    /// Adds the remedy if the server has refused a key that the person did not give just now.
    pub(crate) fn explain_saved_key(&self, error: anyhow::Error) -> anyhow::Error {
        match (error.downcast_ref(), &self.state, &self.account.key) {
            (Some(ClientError::Refused(refusal)), Some(folder), None)
                if refusal.is(Code::BadKey) && SavedKeys::of(folder).0.exists() =>
            {
                let file = SavedKeys::of(folder).0;
                anyhow!("{error}. The remembered keys are in {}", file.display())
            }
            _ => error,
        }
    }

    /// Call it once the server has taken the key. If it cannot be kept, it is asked for again.
    pub(crate) fn remember_key(&self, server: &Address) {
        if let (Some(folder), Some(key)) = (&self.state, &self.account.key) {
            let _ = SavedKeys::of(folder).remember(server, key);
        }
    }
}

struct SavedKeys(PathBuf);

impl SavedKeys {
    fn of(folder: &Path) -> Self {
        Self(folder.join("keys.txt"))
    }

    fn read(&self) -> anyhow::Result<String> {
        match read_text(&self.0, 1) {
            Err(error) if error.kind() == io::ErrorKind::NotFound => Ok(String::new()),
            read => read.map_err(|error| anyhow!("{}: {error}", self.0.display())),
        }
    }

    /// An address includes its pin, so a server with another certificate gets no key.
    fn get(&self, server: &Address) -> anyhow::Result<Option<AccountKey>> {
        Ok(self.read()?.lines().find_map(|line| key_in(line, server)).map(AccountKey::new))
    }

    fn remember(&self, server: &Address, key: &AccountKey) -> anyhow::Result<()> {
        let old = self.read()?;
        let others = old.lines().filter(|line| key_in(line, server).is_none());
        let mut text: String = others.flat_map(|line| [line, "\n"]).collect();
        text += &format!("{server} {}\n", key.expose().trim());
        Ok(write_private(&self.0, &text)?)
    }
}

fn key_in<'a>(line: &'a str, server: &Address) -> Option<&'a str> {
    let (address, key) = line.trim().split_once(char::is_whitespace)?;
    (address.parse::<Address>().ok()? == *server).then_some(key.trim())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn stored_keys_are_found() {
        let keys = SavedKeys::of(&crate::testing::stored(""));
        let server = format!("tls://club.example.org:7878/{}", "5c".repeat(32)).parse().unwrap();
        assert_eq!(keys.get(&server).unwrap().unwrap().expose(), "sbk_2");
    }

    #[test]
    fn each_server_has_its_own_key_in_a_private_file_that_may_be_edited() {
        let folder = tempfile::tempdir().unwrap();
        let keys = SavedKeys::of(folder.path());
        let [one, two] = ["127.0.0.1:1", "127.0.0.1:2"].map(|it| it.parse::<Address>().unwrap());
        assert_eq!(keys.get(&one).unwrap(), None);
        std::fs::write(&keys.0, "\u{feff}# mine\r\n\r\n 127.0.0.1:1 \t a \r\n127.0.0.1:2 b")
            .unwrap();
        keys.remember(&two, &AccountKey::new("c")).unwrap();
        let found = [&one, &two].map(|it| keys.get(it).unwrap().unwrap().expose().to_owned());
        assert_eq!(found, ["a", "c"]);
        #[cfg(unix)]
        assert_eq!(std::os::unix::fs::MetadataExt::mode(&keys.0.metadata().unwrap()) & 0o077, 0);
    }
}
