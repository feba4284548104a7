//! `--entries`: a folder for each entry. One that cannot play is left out, and stops nobody else.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{fs, io};

use anyhow::{anyhow, bail, ensure};
use rayon::prelude::*;
use stackbout_arena::{Digests, LeftOut};
use stackbout_engine::{Name, Rules};
use stackbout_program::{Stderr, Step};
use stackbout_record::printable;
use stackbout_registry::{NamedBot, folder_files};

use crate::config;
use crate::output::{count, note};
use crate::progress::Progress;

const DESCRIPTION: &str = "entry.toml";
const DESCRIPTION_FORM: &str = "it needs one line, such as bot = \"exec:node bot.js\"";
/// What `turn_time = 0` stands for.
const LONGEST_TURN: Duration = Duration::from_secs(60);

#[derive(Default)]
pub(super) struct Entries {
    /// By label, the files of each entry, as they were before it ran.
    pub(super) files: BTreeMap<String, Digests>,
    pub(super) left_out: Vec<LeftOut>,
}

impl Entries {
    /// Adds the entries in `folder` to `bots`, in the order of their names. None is run yet.
    pub(super) fn find(folder: &Path, bots: &mut Vec<NamedBot>) -> anyhow::Result<Self> {
        let unreadable =
            |error| anyhow!("{}: {error}; --entries takes a folder of folders", folder.display());
        let mut entries = Self::default();
        for path in visible_in(folder).map_err(unreadable)? {
            let name = file_name(&path);
            let is_readme = path.file_stem().is_some_and(|it| it.eq_ignore_ascii_case("readme"));
            if is_readme && path.is_file() {
                continue;
            }
            match entry(&path, bots) {
                Ok(bot) => {
                    entries.files.insert(bot.label.clone(), folder_files(&path));
                    bots.push(bot);
                }
                Err(reason) => entries.leave_out(&name, &reason.to_string()),
            }
        }
        Ok(entries)
    }

    fn leave_out(&mut self, name: &str, reason: &str) {
        self.left_out.push(LeftOut { name: printable(name), reason: printable(reason.trim_end()) });
    }

    /// Takes out of `bots` the entries that fail their check, unless they are in already, and lists
    /// all that are left out.
    pub(super) fn check(
        &mut self,
        bots: &mut Vec<NamedBot>,
        is_in: &(dyn Fn(&NamedBot) -> bool + Sync),
        rules: Rules,
        turn_time: Duration,
    ) -> anyhow::Result<()> {
        let is_new = |bot: &&NamedBot| self.files.contains_key(&bot.label) && !is_in(bot);
        let new: Vec<_> = bots.iter().filter(is_new).collect();
        let progress = Progress::new("checking", new.len() as u64);
        let check = |bot: &NamedBot| {
            let fault = fault(bot, rules, turn_time)?;
            progress.add(1);
            Ok((bot.label.clone(), fault))
        };
        let checked = new.into_par_iter().with_max_len(1).map(check);
        let checked = checked.collect::<anyhow::Result<Vec<_>>>()?;
        drop(progress);
        for (label, reason) in checked.into_iter().filter_map(|it| Some((it.0, it.1?))) {
            bots.retain(|bot| bot.label != label);
            self.files.remove(&label);
            self.leave_out(&label, &reason);
        }
        self.left_out.sort_by(|a, b| a.name.cmp(&b.name));
        for LeftOut { name, reason } in &self.left_out {
            note(format_args!("left out {name}: {}", reason.replace('\n', "\n  ")));
        }
        let entered = count(self.files.len(), "folder");
        note(format_args!("entered {entered}, and left out {}", self.left_out.len()));
        Ok(())
    }
}

/// Why the entry cannot play. It is an error if this machine cannot tell.
fn fault(bot: &NamedBot, rules: Rules, turn_time: Duration) -> anyhow::Result<Option<String>> {
    let Some(program) = bot.program() else {
        return Ok(bot.require_suited(rules).err().map(|error| error.to_string()));
    };
    let mut fault = None;
    let turn_time = if turn_time.is_zero() { LONGEST_TURN } else { turn_time };
    program
        .check(rules, turn_time, |Step { requirement, error, .. }| {
            fault = error.map(|error| format!("it failed the check \"{requirement}\": {error}"));
        })
        .map_err(|cause| anyhow!("cannot check {}: {cause}", bot.label))?;
    Ok(fault)
}

fn entry(folder: &Path, others: &[NamedBot]) -> anyhow::Result<NamedBot> {
    ensure!(folder.is_dir(), "it is no folder; unpack it, or put it in a folder of its own");
    let name: Name = file_name(folder).parse().map_err(|error| anyhow!("{error}; rename it"))?;
    let is_taken = |other: &NamedBot| other.name == name || other.label == name.as_str();
    ensure!(!others.iter().any(is_taken), "another entrant has its name; rename it");

    let mut bot = match contents(folder)? {
        Contents::Model(file) => NamedBot::find(&file.to_string_lossy(), Stderr::Hide)?,
        Contents::Program(typed) => {
            let mut bot = NamedBot::find(&typed, Stderr::Hide)?;
            bot.in_folder(folder);
            // Without its path, so that the folder of entries can move.
            bot.identity = format!("entry {typed}");
            bot
        }
    };
    (bot.label, bot.name) = (name.to_string(), name);
    Ok(bot)
}

enum Contents {
    /// As a `BOT`, with paths from its folder.
    Program(String),
    Model(PathBuf),
}

fn contents(folder: &Path) -> anyhow::Result<Contents> {
    let (files, folders): (Vec<_>, Vec<_>) =
        visible_in(folder)?.into_iter().partition(|path| path.is_file());
    let named = |name: &str| files.iter().find(|file| file_name(file).eq_ignore_ascii_case(name));
    let only = |ending: &str| {
        let ends =
            |file: &&PathBuf| file.extension().is_some_and(|it| it.eq_ignore_ascii_case(ending));
        let mut found = files.iter().filter(ends);
        found.next().filter(|_| found.next().is_none())
    };
    let here = |file: &Path| shell_words::quote(&format!("./{}", file_name(file))).into_owned();
    let script = |file: &Path| Contents::Program(format!("exec:{} {}", python(folder), here(file)));
    Ok(if let Some(file) = named(DESCRIPTION) {
        Contents::Program(described(file).map_err(|error| anyhow!("{DESCRIPTION}: {error}"))?)
    } else if let Some(file) = named("bot.py") {
        script(file)
    } else if let Some(file) = named("bot").or(named("bot.exe")) {
        Contents::Program(format!("exec:{}", here(file)))
    } else if let Some(file) = only("py") {
        script(file)
    } else if let Some(file) = only("sbm") {
        Contents::Model(file.clone())
    } else if let ([], [inner]) = (&files[..], &folders[..]) {
        bail!("it holds only the folder {}; move that one's files up", file_name(inner))
    } else {
        bail!("it has no {DESCRIPTION}, bot.py or bot, and not just one .py or .sbm file")
    })
}

/// That of the entry's virtual environment, if it has one.
fn python(folder: &Path) -> &'static str {
    let own = [".venv/bin/python", "venv/bin/python"];
    let system = if cfg!(windows) { "python" } else { "python3" };
    own.into_iter().find(|python| folder.join(python).is_file()).unwrap_or(system)
}

/// The `BOT` in an `entry.toml`. It must be a program, since only those are timed and confined.
fn described(file: &Path) -> anyhow::Result<String> {
    let table = config::table(&config::read(file)?)?;
    let bot = table.iter().find(|(key, _)| key.eq_ignore_ascii_case("bot"));
    let bot = bot.and_then(|(_, value)| value.as_str()).ok_or(anyhow!(DESCRIPTION_FORM))?.trim();
    let is_program = bot.starts_with("exec:") || bot.starts_with("tbp:");
    ensure!(is_program, "`bot` begins with neither exec: nor tbp:; {DESCRIPTION_FORM}");
    Ok(bot.to_owned())
}

/// What a folder holds, in order, but for hidden files and what a Mac adds to an archive.
fn visible_in(folder: &Path) -> io::Result<Vec<PathBuf>> {
    let mut paths =
        fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect::<io::Result<Vec<_>>>()?;
    paths.retain(|path| !file_name(path).starts_with('.') && file_name(path) != "__MACOSX");
    paths.sort();
    Ok(paths)
}

fn file_name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}
