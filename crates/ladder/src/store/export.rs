//! All that is a player's, as a tar archive.

use std::io::Write;

use super::accounts::{by_id, select};
use super::matches::{self, NO_LIMIT};
use super::{Account, AccountId, Store, hosted, now, standings};
use crate::LadderError;
use crate::error::Result;

/// Matches in one file of the archive.
const PAGE: u64 = 1000;

struct Archive<W: Write>(tar::Builder<W>);

impl<W: Write> Archive<W> {
    fn add(&mut self, path: &str, bytes: &[u8]) -> Result<()> {
        let mut header = tar::Header::new_gnu();
        header.set_size(bytes.len() as u64);
        header.set_mode(0o644);
        header.set_mtime(now() as u64);
        self.0.append_data(&mut header, path, bytes).map_err(unwritten)
    }

    fn add_json(&mut self, path: &str, value: &impl serde::Serialize) -> Result<()> {
        self.add(path, &serde_json::to_vec_pretty(value).map_err(unwritten)?)
    }
}

fn unwritten(cause: impl std::fmt::Display) -> LadderError {
    LadderError::Storage(format!("cannot write the archive: {cause}"))
}

impl Store {
    /// The archive has a folder for the account, and one for each of its bots and its imitator.
    pub fn export(&self, id: AccountId, out: impl Write) -> Result<()> {
        let accounts =
            self.read(|db| by_id(db, id).and(select(db, "(a.id = ?1 OR a.owner = ?1)", [id])))?;
        let mut archive = Archive(tar::Builder::new(out));
        for account in accounts {
            // A name is no safe path.
            let folder = if account.id == id {
                "account".into()
            } else {
                format!("{}-{}", account.kind, account.id.0)
            };
            self.export_account(account, &folder, &mut archive)?;
        }
        archive.0.into_inner().and_then(|mut out| out.flush()).map_err(unwritten)
    }

    fn export_account(
        &self,
        account: Account,
        folder: &str,
        archive: &mut Archive<impl Write>,
    ) -> Result<()> {
        let id = account.id;
        let player = self.read(|db| standings::player(db, account))?;
        archive.add_json(&format!("{folder}/player.json"), &player)?;
        if let Some(data) = self.read(|db| hosted::entry(db, id))?.and_then(|entry| entry.data) {
            let file = if str::from_utf8(&data).is_ok() { "weights.toml" } else { "model.sbm" };
            archive.add(&format!("{folder}/{file}"), &data)?;
        }
        let mut before = NO_LIMIT;
        for page in 1.. {
            let matches = self.read(|db| {
                let ids = matches::ids_of(db, id, before, PAGE)?;
                ids.into_iter().map(|it| matches::by_id(db, it)).collect::<Result<Vec<_>>>()
            })?;
            let Some(oldest) = matches.last() else { break };
            before = oldest.id;
            archive.add_json(&format!("{folder}/matches-{page}.json"), &matches)?;
            for info in matches.iter().filter(|info| info.recorded) {
                if let Some(bytes) = self.read_recording(info.id)? {
                    archive.add(&format!("{folder}/recordings/{}.sbr", info.id), &bytes)?;
                }
            }
        }
        Ok(())
    }
}
