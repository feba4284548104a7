//! Playing against anyone in a replay: a file, a player, and then their imitator.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, ensure};
use stackbout_engine::Name;
use stackbout_imitate::{Corpus, ENOUGH};
use stackbout_record::{Games, Reading, Recording, count, digest};
use tokio::sync::watch;

use super::file_picker::{FileKind, GAME_FILES};
use super::models::ModelFile;
use super::training::{comparison, store};
use super::{Menu, show_error};
use crate::form::Form;

pub(super) const REPLAY: FileKind = FileKind {
    title: "Someone in a replay",
    about: "Pick a replay: ours (.sbr), TETR.IO's (.ttrm, .ttr) or a NES game (.ngf).",
    extensions: GAME_FILES,
    takes_folder: true,
};

/// Each player's placements and games.
type Players = BTreeMap<Name, (u64, u64)>;

fn add_players(players: &mut Players, recording: &Recording) {
    for (player, last) in recording.header().players.iter().zip(recording.last()) {
        if last.tally.pieces > 0 {
            let (placements, games) = players.entry(player.name.clone()).or_default();
            (*placements, *games) = (*placements + last.tally.pieces, *games + 1);
        }
    }
}

impl Menu<'_> {
    pub(super) async fn replay_opponent(&mut self, path: &Path) -> anyhow::Result<()> {
        let Some((players, skipped)) = self.read_games(path, Players::new(), add_players).await?
        else {
            return Ok(());
        };
        ensure!(!players.is_empty(), "nobody places a piece in {}; pick another", path.display());
        let mut players = Vec::from_iter(players);
        players.sort_by_key(|(_, (placements, _))| Reverse(*placements));
        let mut form = Form::new("Pick a player");
        form.note("A bot learns that player's style, strength, mistakes and pace.");
        if skipped > 0 {
            form.note(format!(
                "{} could not be read; `stackbout verify` says why.",
                count(skipped, "file")
            ));
        }
        for (name, (placements, games)) in players {
            let detail = format!("{} in {}", count(placements, "placement"), count(games, "game"));
            let help = match placements {
                0..ENOUGH => format!(
                    "That is little to learn from; a likeness begins at {ENOUGH} placements"
                ),
                _ => "That is enough to learn from".to_owned(),
            };
            form.entry(name.as_str(), &detail, &help, name.clone());
        }
        while let Some(player) = self.session.ask(&mut form).await? {
            let done = self.imitate_player(path, player).await;
            show_error(&mut form, done)?;
        }
        Ok(())
    }

    async fn imitate_player(&mut self, path: &Path, player: Name) -> anyhow::Result<()> {
        let corpus = Corpus::new(vec![player.clone()]);
        let Some((corpus, _)) = self.read_games(path, corpus, Corpus::add).await? else {
            return Ok(());
        };
        let Some(imitation) = self.train(corpus).await? else { return Ok(()) };
        // The same games give the same model, which is then kept once.
        let bytes = imitation.model.to_bytes();
        let stem = player.as_str().replace(|letter: char| !letter.is_alphanumeric(), "_");
        let file = self.config.models.join(format!("{stem:.30}-{:.8}.sbm", digest(&bytes)));
        if !file.exists() {
            store(&bytes, &file)?;
        }
        let model = ModelFile::open(&file)?;
        self.offer_match(
            &model,
            &format!("{} is ready", model.label),
            &comparison(&imitation, "player"),
        )
        .await
    }

    /// Gives `add` each game behind the path, and counts the files that cannot be read.
    async fn read_games<T: Send + 'static>(
        &mut self,
        path: &Path,
        mut taken: T,
        add: fn(&mut T, &Recording),
    ) -> anyhow::Result<Option<(T, u64)>> {
        let step = |progress| ("reading the games".to_owned(), progress);
        let ((report, steps), path) = (watch::channel(step(None)), PathBuf::from(path));
        let read = move || {
            let (mut games, mut skipped) = (Games::open(&[path])?, 0);
            while let Some(reading) = games.next() {
                match reading? {
                    Reading::Game { loaded, .. } => add(&mut taken, &loaded.recording),
                    Reading::Damaged(_) => skipped += 1,
                    Reading::Duplicate { .. } | Reading::Summary { .. } => {}
                }
                let (done, total) = games.progress();
                report.send(step(Some((done as u64, total as u64)))).context("cancelled")?;
            }
            anyhow::Ok((taken, skipped))
        };
        let work = tokio::task::spawn_blocking(read);
        self.session.wait_with_progress("Replay", steps, work).await?.transpose()
    }
}
