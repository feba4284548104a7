//! Puts the programs among some bots in a sandbox.

use std::path::PathBuf;

use anyhow::anyhow;
use stackbout_program::{Program, Sandbox};

use crate::NamedBot;

/// From now on each program runs in the sandbox, and sees neither `private` nor the other bots'
/// files. Returns a note for each that sees less than its whole folder.
pub fn confine(
    bots: &mut [NamedBot],
    sandbox: &Sandbox,
    private: &[PathBuf],
) -> anyhow::Result<Vec<String>> {
    let owned: Vec<_> = bots.iter().map(own_paths).collect();
    let mut notes = Vec::new();
    for (bot, own) in bots.iter_mut().zip(&owned) {
        let label = bot.label.clone();
        let Some(program) = bot.program_mut() else { continue };
        // One script may enter twice, with other arguments.
        let others = owned.iter().filter(|other| *other != own).flatten();
        let hidden: Vec<_> = private.iter().chain(others).cloned().collect();
        let note =
            program.confine(sandbox, &hidden).map_err(|error| anyhow!("{label}: {error}"))?;
        notes.extend(note.map(|note| format!("{label} {note}")));
    }
    Ok(notes)
}

fn own_paths(bot: &NamedBot) -> Vec<PathBuf> {
    bot.program().map_or_else(|| bot.file.iter().cloned().collect(), Program::own_paths)
}
