//! Reading the games behind `PATH...`.

use std::path::{Path, PathBuf};

use stackbout_engine::{Name, suggestion};
use stackbout_learner::Episode;
use stackbout_record::Loaded;

use crate::output::{count, note};
use crate::progress::Progress;
use crate::wrong_use;

/// The files behind `paths`, with a remark on any that are passed over.
pub(crate) fn files(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let found = stackbout_record::find(paths)?;
    // A folder's own README is no surprise.
    let passed: Vec<_> = found
        .passed_over
        .iter()
        .filter(|it| it.file_stem().is_none_or(|stem| stem != "README"))
        .collect();
    if !passed.is_empty() {
        let names: Vec<_> = passed.iter().take(3).map(|path| path.display().to_string()).collect();
        let more = if passed.len() > names.len() { ", ..." } else { "" };
        note(format_args!(
            "note: passed over {} not named like games: {}{more}",
            count(passed.len(), "file"),
            names.join(", ")
        ));
    }
    Ok(found.files)
}

/// Gives `take` each game with its file, one file at a time, and prints their warnings.
pub(crate) fn for_each(
    paths: &[PathBuf],
    mut take: impl FnMut(&Path, Loaded) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    let files = files(paths)?;
    let progress = Progress::new("reading", files.len() as u64);
    for file in &files {
        for loaded in stackbout_record::load(file)? {
            for warning in &loaded.warnings {
                progress.note(format_args!("warning: {}: {warning}", file.display()));
            }
            progress.suspend(|| take(file, loaded))?;
        }
        progress.add(1);
    }
    Ok(())
}

/// Whose placements to use.
#[derive(clap::Args)]
pub(crate) struct Teachers {
    /// Use only this player's placements; may be repeated [default: everyone's]
    #[arg(long = "player", value_name = "NAME")]
    pub(crate) players: Vec<Name>,
}

impl Teachers {
    /// The chosen players' part in each game. If there are several and no choice, it says so.
    pub(crate) fn lessons(&self, paths: &[PathBuf]) -> anyhow::Result<Vec<Episode>> {
        let same = |a: &Name, b: &Name| a.as_str().to_lowercase() == b.as_str().to_lowercase();
        let (mut lessons, mut found) =
            (Vec::new(), std::collections::BTreeMap::<Name, usize>::new());
        for_each(paths, |_, Loaded { name, recording, .. }| {
            for lesson in Episode::from_recording(&name, &recording) {
                *found.entry(lesson.player.clone()).or_default() += lesson.decisions.len();
                if self.players.is_empty() || self.players.iter().any(|it| same(it, &lesson.player))
                {
                    lessons.push(lesson);
                }
            }
            Ok(())
        })?;
        if let Some(missing) =
            self.players.iter().find(|it| !found.keys().any(|player| same(it, player)))
        {
            let remedy = suggestion(missing.as_str(), found.keys().take(50).map(Name::as_str));
            return Err(wrong_use(format!(
                "nobody called `{missing}` plays in these games; {remedy}"
            )));
        }
        if self.players.is_empty() && found.len() > 1 {
            let listed: Vec<_> = found
                .iter()
                .take(12)
                .map(|(player, placed)| format!("{player} ({placed})"))
                .collect();
            let more = if found.len() > listed.len() { ", ..." } else { "" };
            let (players, listed) = (found.len(), listed.join(", "));
            note(format_args!(
                "note: using the placements of all {players} players together: {listed}{more}; --player NAME picks one"
            ));
        }
        Ok(lessons)
    }
}
