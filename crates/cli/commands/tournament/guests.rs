//! Remote entrants and their tokens.

use std::collections::BTreeMap;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use stackbout_program::open_door;
use stackbout_registry::NamedBot;

use crate::output::note;

/// Opens the door, and waits until every remote entrant has come in.
pub(super) fn await_all(listen: &str, bots: &[NamedBot], folder: &Path) -> anyhow::Result<()> {
    let remote: Vec<_> =
        bots.iter().filter_map(|bot| Some((&bot.label, bot.slot.as_ref()?))).collect();
    let file = folder.join("tokens.json");
    let tokens = tokens(&file, remote.iter().map(|(label, _)| *label))
        .map_err(|error| anyhow!("{}: {error}", file.display()))?;
    let guests = remote.iter().filter_map(|(label, slot)| {
        Some((label.to_string(), tokens.get(*label)?.clone(), Arc::clone(slot)))
    });
    let address = open_door(listen, guests.collect())
        .map_err(|error| anyhow!("cannot listen on {listen}: {error}; give another HOST:PORT"))?;
    note(format_args!("listening on {address}"));
    tokens.iter().for_each(|(label, token)| {
        note(format_args!(
            "{label} joins with: stackbout bot BOT --connect {address} --token {token}"
        ))
    });
    for (label, slot) in remote {
        while !slot.is_taken(Duration::from_secs(30)) {
            note(format_args!("still waiting for {label}"));
        }
        note(format_args!("{label} is here"));
    }
    Ok(())
}

/// Kept in the folder, so that they still hold when the tournament goes on after a stop.
fn tokens<'a>(
    file: &Path,
    labels: impl Iterator<Item = &'a String>,
) -> anyhow::Result<BTreeMap<String, String>> {
    match crate::config::read(file) {
        Err(error) if error.kind() == io::ErrorKind::NotFound => {}
        text => return Ok(serde_json::from_str(&text?)?),
    }
    let token = |label: &String| {
        Ok((label.clone(), format!("{:016x}{:016x}", getrandom::u64()?, getrandom::u64()?)))
    };
    let tokens = labels
        .map(token)
        .collect::<Result<_, getrandom::Error>>()
        .map_err(|error| anyhow!("{error}"))?;
    // A temporary file is one that only its owner can read.
    let mut private = tempfile::NamedTempFile::new_in(file.parent().unwrap_or(file))?;
    private.write_all(&serde_json::to_vec_pretty(&tokens)?)?;
    private.persist_noclobber(file)?;
    Ok(tokens)
}
