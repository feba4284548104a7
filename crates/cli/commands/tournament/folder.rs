//! The folder in which a tournament begins, resumes or grows.

use std::path::Path;

use anyhow::{Context, bail};
use stackbout_arena::{Manifest, ResultsLog, Shard, TournamentConfig};
use stackbout_engine::Rules;
use stackbout_registry::{NamedBot, program_files, seed_or_random};

use super::Args;
use super::entries::Entries;
use crate::config::Config;
use crate::output::{count, note};

/// Opens the folder, and puts `bots` in the order that it has them in.
pub(super) fn open(
    args: &Args,
    config: &Config,
    bots: &mut Vec<NamedBot>,
    entries: &Entries,
    rules: Rules,
    settings: &TournamentConfig,
) -> anyhow::Result<ResultsLog> {
    let identities = bots.iter().map(|bot| (bot.label.clone(), bot.identity.clone())).collect();
    let (seed, shard) = (args.seed.unwrap_or(u64::MAX), args.shard.unwrap_or(Shard::WHOLE));
    let mut manifest = Manifest::new(identities, seed, shard, &rules, settings);
    for bot in bots.iter() {
        let named = || bot.program().map(|program| program_files(program.words()));
        let files = entries.files.get(&bot.label).cloned().or_else(named);
        manifest.files.extend(files.filter(|it| !it.is_empty()).map(|it| (bot.label.clone(), it)));
    }
    let folder = match &args.out {
        Some(folder) => folder.clone(),
        None => ResultsLog::unfinished_or_new(&config.folder(None, "tournaments")?, &manifest),
    };
    let stored = ResultsLog::manifest_in(&folder)?;
    manifest.seed = seed_or_random(args.seed.or(stored.as_ref().map(|it| it.seed)))?;
    if args.game.is_some() {
        let stored = stored.as_ref();
        let stored = stored.with_context(|| format!("{} holds no tournament", folder.display()))?;
        manifest = unchanged(manifest, stored, &folder)?;
    } else if let Some(stored) = &stored {
        // Shards must agree on the seed of late games.
        let late_seed = seed_or_random(args.shard.map(|_| manifest.seed))?;
        manifest.follow(stored, late_seed);
        compare_files(&mut manifest, stored, args.accept_changes, &folder)?;
    }
    bots.retain(|bot| manifest.entrant(&bot.label).is_some());
    bots.sort_by_key(|bot| manifest.entrant(&bot.label));

    let log = ResultsLog::open(&folder, manifest)?;
    if args.game.is_some() {
        return Ok(log);
    } else if args.entries.is_some() {
        log.set_left_out(&entries.left_out)?;
    }
    if let Some(stored) = stored.filter(|_| log.found > 0) {
        note(format_args!("resuming after {} in {}", count(log.found, "game"), folder.display()));
        let (old, late) = bots.split_at(stored.entrants.len());
        for bot in late {
            note(format_args!("{} enters late", bot.label));
        }
        for bot in old.iter().filter(|bot| bot.program().is_some() && bot.slot.is_none()) {
            warn_of_unseen_changes(&bot.label, &stored, entries);
        }
    }
    Ok(log)
}

fn compare_files(
    manifest: &mut Manifest,
    stored: &Manifest,
    accepts_changes: bool,
    folder: &Path,
) -> anyhow::Result<()> {
    match stored.changed_file(manifest) {
        Some((label, file)) if accepts_changes => {
            note(format_args!("warning: `{label}` has changed, in {file}; its old results stay"));
        }
        // A changed script is another bot, for which there is another message.
        Some((label, file)) if stored.conflict(manifest).is_none() => bail!(
            "{}: `{label}` has changed, in {file}; choose another folder with --out, or add \
             --accept-changes if that does not change its play",
            folder.display()
        ),
        // A file that has appeared since may be a program's own output.
        _ => manifest.files.extend(stored.files.clone()),
    }
    Ok(())
}

fn warn_of_unseen_changes(label: &str, stored: &Manifest, entries: &Entries) {
    match stored.files.get(label) {
        Some(_) if entries.files.contains_key(label) => {}
        Some(files) => {
            let names: Vec<_> = files.keys().take(5).map(String::as_str).collect();
            let more = if files.len() > names.len() { ", ..." } else { "" };
            note(format_args!(
                "warning: whether {label} has changed is known only for {}{more}",
                names.join(", ")
            ));
        }
        None => note(format_args!("warning: it cannot be known whether {label} has changed")),
    }
}

/// The stored manifest, for a game that is played again. A bot may have been edited since, but the
/// settings must be the same.
fn unchanged(mut asked: Manifest, stored: &Manifest, folder: &Path) -> anyhow::Result<Manifest> {
    asked.entrants.retain(|(label, _)| stored.entrant(label).is_some());
    let changed = stored.changed_file(&asked).map(|(label, _)| label);
    for (label, identity) in &mut asked.entrants {
        let Some((_, known)) = stored.entrants.iter().find(|it| it.0 == *label) else { continue };
        if identity != known || changed == Some(label) {
            note(format_args!("warning: `{label}` has changed since the tournament"));
            identity.clone_from(known);
        }
    }
    asked.follow(stored, 0);
    if let Some(part) = stored.conflict(&asked) {
        let folder = folder.display();
        bail!("{folder}: its tournament differs in its {part}; add --game to that one's command");
    }
    Ok(stored.clone())
}
