//! Remote entrants and their tokens.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

use anyhow::anyhow;
use stackbout_program::RemoteEntrant;
use stackbout_registry::NamedBot;

use crate::output::note;

/// Listens from now on, and says how each remote entrant joins.
pub(super) fn listen(listen: &str, bots: &[NamedBot], folder: &Path) -> anyhow::Result<()> {
    let remote: Vec<_> =
        bots.iter().filter_map(|bot| Some((&bot.label, bot.slot.as_ref()?))).collect();
    let file = folder.join("tokens.json");
    let tokens = tokens(&file, remote.iter().map(|(label, _)| *label))
        .map_err(|error| anyhow!("{}: {error}", file.display()))?;
    let entrants = remote.iter().filter_map(|&(name, slot)| {
        let token = tokens.get(name)?.clone();
        Some(RemoteEntrant { name: name.clone(), token, slot: Arc::clone(slot) })
    });
    let address = stackbout_program::listen(listen, entrants.collect())
        .map_err(|error| anyhow!("cannot listen on {listen}: {error}; give another HOST:PORT"))?;
    note(format_args!("listening on {address}"));
    for (label, token) in tokens.iter().filter(|it| remote.iter().any(|(own, _)| *own == it.0)) {
        let command = format!("stackbout bot BOT --connect {address} --token {token}");
        note(format_args!("{label} joins with: {command}"));
    }
    Ok(())
}

/// Kept in the folder, so that they still hold when the tournament resumes.
fn tokens<'a>(
    file: &Path,
    labels: impl Iterator<Item = &'a String>,
) -> anyhow::Result<BTreeMap<String, String>> {
    let mut tokens: BTreeMap<_, _> = match crate::config::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => BTreeMap::new(),
        text => serde_json::from_str(&text?)?,
    };
    let random = || getrandom::u64().map_err(|error| anyhow!("{error}"));
    for label in labels {
        tokens.entry(label.clone()).or_insert(format!("{:016x}{:016x}", random()?, random()?));
    }
    // A temporary file is one that only its owner can read.
    let mut private = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    private.write_all(&serde_json::to_vec_pretty(&tokens)?)?;
    private.persist(file)?;
    Ok(tokens)
}
