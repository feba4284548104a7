//! Reading the games behind `PATH...`.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use stackbout_engine::{Name, suggestion};
use stackbout_learner::Episode;
use stackbout_record::{Games, Loaded, Reading, source_name};

use crate::config::Config;
use crate::my_games;
use crate::output::{count, note};
use crate::progress::Progress;
use crate::wrong_use;

/// The files behind `paths`, with a remark on any that are passed over.
pub(crate) fn files(paths: &[PathBuf]) -> anyhow::Result<Vec<PathBuf>> {
    let found = stackbout_record::find(paths)?;
    note_passed_over(&found.passed_over);
    for error in &found.unreadable {
        note(format_args!("warning: skipped {error}"));
    }
    Ok(found.files)
}

fn note_passed_over(files: &[PathBuf]) {
    // A folder's own README is no surprise.
    let is_readme = |file: &Path| file.file_stem().is_some_and(|stem| stem == "README");
    let passed: Vec<_> = files.iter().filter(|file| !is_readme(file)).collect();
    if !passed.is_empty() {
        let files = count(passed.len(), "file");
        note(format_args!("note: passed over {files} not named like games: {}", some_of(&passed)));
    }
}

fn some_of(files: &[impl AsRef<Path>]) -> String {
    let names: Vec<_> = files.iter().take(3).map(|file| source_name(file.as_ref())).collect();
    format!("{}{}", names.join(", "), if files.len() > names.len() { ", ..." } else { "" })
}

/// Gives `take` each game once, with its file, and prints their warnings. Only one file's games
/// are in memory at a time.
pub(crate) fn for_each(
    paths: &[PathBuf],
    take: impl FnMut(&Path, Loaded) -> anyhow::Result<()>,
) -> anyhow::Result<()> {
    for_each_counting_skipped(paths, take).map(drop)
}

/// [`for_each`], which returns how many files in folders could not be read.
pub(crate) fn for_each_counting_skipped(
    paths: &[PathBuf],
    mut take: impl FnMut(&Path, Loaded) -> anyhow::Result<()>,
) -> anyhow::Result<usize> {
    let mut games = Games::open(paths)?;
    note_passed_over(games.passed_over());
    let progress = Progress::new("reading", games.progress().1 as u64);
    let (mut skipped, mut duplicates, mut repeating) = (0, 0u64, Vec::new());
    while let Some(reading) = games.next() {
        match reading? {
            Reading::Game { file, loaded } => {
                for warning in &loaded.warnings {
                    progress.note(format_args!("warning: {}: {warning}", source_name(&file)));
                }
                progress.suspend(|| take(&file, *loaded))?;
            }
            Reading::Duplicate { file } => {
                duplicates += 1;
                repeating.push(file);
                repeating.dedup();
            }
            Reading::Damaged(error) => {
                skipped += 1;
                progress.note(format_args!("warning: skipped {error}"));
            }
            Reading::Summary { file } => progress.note(summary_note(&file)),
        }
        progress.reach(games.progress().0 as u64);
    }
    if duplicates > 0 {
        progress.note(format_args!(
            "note: passed over {} already read, so that each counts once: {}",
            count(duplicates, "duplicate game"),
            some_of(&repeating)
        ));
    }
    Ok(skipped)
}

pub(crate) fn summary_note(file: &Path) -> String {
    format!("note: passed over {}, a Meta-T log without placements", file.display())
}

/// Fails if one of the `wanted` players is not among those `found`.
pub(crate) fn require_players<'a>(
    wanted: &[Name],
    found: impl Iterator<Item = &'a Name> + Clone,
) -> anyhow::Result<()> {
    let is_missing = |name: &&Name| !found.clone().any(|player| name.eq_ignore_case(player));
    let Some(missing) = wanted.iter().find(is_missing) else { return Ok(()) };
    let remedy = suggestion(missing.as_str(), found.take(50).map(Name::as_str));
    Err(wrong_use(format!("nobody called `{missing}` plays in these games; {remedy}")))
}

/// Whose placements to use.
#[derive(clap::Args)]
pub(crate) struct Teachers {
    /// Use only this player's placements; may be repeated [default: everyone's]
    #[arg(long = "player", value_name = "NAME")]
    pub(crate) players: Vec<Name>,
}

/// The parts that these seats had in a game.
pub(crate) fn episodes_of(game: &Loaded, seats: &[usize]) -> Vec<Episode> {
    let players = &game.recording.header().players;
    let mut episodes = Episode::from_recording(&game.name, &game.recording);
    episodes.retain(|episode| seats.iter().any(|seat| players[*seat].name == episode.player));
    episodes
}

impl Teachers {
    /// The chosen players' part in each game, all in memory at once.
    pub(crate) fn episodes(&self, paths: &[PathBuf]) -> anyhow::Result<Vec<Episode>> {
        let mut episodes = Vec::new();
        self.for_each(paths, |game, seats| {
            episodes.extend(episodes_of(game, seats));
            Ok(())
        })?;
        Ok(episodes)
    }

    /// [`Self::for_each`], which without paths reads the person's own games.
    pub(crate) fn for_each_or_own(
        &self,
        paths: &[PathBuf],
        config: &Config,
        take: impl FnMut(&Loaded, &[usize]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        match (paths.is_empty(), self.players.is_empty()) {
            (true, true) => my_games::for_each(config, take),
            (true, false) => self.for_each(&[my_games::folder(config)?], take),
            (false, _) => self.for_each(paths, take),
        }
    }

    /// Gives `take` each game, with the seats of the chosen players. If there are several and no
    /// choice, it says so.
    pub(crate) fn for_each(
        &self,
        paths: &[PathBuf],
        mut take: impl FnMut(&Loaded, &[usize]) -> anyhow::Result<()>,
    ) -> anyhow::Result<()> {
        let mut found = BTreeMap::<Name, u64>::new();
        for_each(paths, |_, game| {
            let mut seats = Vec::new();
            let played = game.recording.header().players.iter().zip(game.recording.last());
            for (seat, (player, last)) in played.enumerate().filter(|(_, it)| it.1.tally.pieces > 0)
            {
                *found.entry(player.name.clone()).or_default() += last.tally.pieces;
                if self.players.is_empty()
                    || self.players.iter().any(|it| it.eq_ignore_case(&player.name))
                {
                    seats.push(seat);
                }
            }
            take(&game, &seats)
        })?;
        require_players(&self.players, found.keys())?;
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
        Ok(())
    }
}

/// The names given so far, each with how often it was asked for. [`Name::distinct`] would count
/// up from 2 again for each of thousands of games of one name.
#[derive(Default)]
pub(crate) struct Names(HashMap<Name, u64>);

impl Names {
    pub(crate) fn distinct(&mut self, wanted: Name) -> Name {
        let mut name = wanted.clone();
        while self.0.contains_key(&name) {
            let asked = self.0.entry(wanted.clone()).or_default();
            *asked += 1;
            name = wanted.numbered(*asked);
        }
        self.0.insert(name.clone(), 1);
        name
    }
}
