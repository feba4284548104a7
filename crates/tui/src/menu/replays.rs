//! "Replays": a list of games to look at.

use std::path::PathBuf;

use anyhow::Context;
use stackbout_program::Stderr;
use stackbout_record::{Loaded, count, load};
use stackbout_registry::NamedBot;

use super::file_picker::{FileKind, GAME_FILES};
use super::library::rules_name;
use super::{Menu, library, show_error};
use crate::bests::Run;
use crate::form::Form;
use crate::modes::Mode;
use crate::session::Session;
use crate::viewer::{Adviser, ReplayStart};

/// Each file is read to be described, so a folder's older ones are left to `replay FILE`.
const NEWEST: usize = 200;

const OTHER_FILE: FileKind = FileKind {
    title: "Open a replay",
    about: "A TETR.IO replay, a NES game or a friend's recording; or paste a fumen.",
    extensions: GAME_FILES,
    takes_folder: false,
};

/// In the local time zone.
pub(super) fn date(started: Option<u64>) -> Option<String> {
    let time = jiff::Timestamp::from_second(started? as i64).ok()?;
    Some(time.to_zoned(jiff::tz::TimeZone::system()).strftime("%Y-%m-%d %H:%M").to_string())
}

/// A game's line in the list: its label, its detail and its help.
fn describe(Loaded { name, recording, .. }: &Loaded) -> [String; 3] {
    let (header, games) = (recording.header(), recording.last());
    let seats = stackbout_engine::ranking(games);
    let players: Vec<_> = seats.iter().map(|&seat| header.players[seat].name.as_str()).collect();
    let label = date(header.started).unwrap_or_else(|| name.to_string());
    let lines = count(games[seats[0]].tally.lines, "line");
    let detail = match (Mode::played(recording), Run::of(recording), &players[..]) {
        (Some(mode), Some(run), _) => format!("{}: {}", mode.name(), run.achieved),
        (Some(mode), None, [player]) => format!("{}: {lines}, {player}", mode.name()),
        (.., [player]) => format!("{lines}, {player}"),
        _ => players.join(", "),
    };
    let order = if games.len() > 1 { ". The winner is named first" } else { "" };
    let pieces = count(games.iter().map(|game| game.tally.pieces).sum::<u64>(), "piece");
    [label, detail, format!("{}, {pieces}{order}", rules_name(header.rules))]
}

impl Session {
    /// Lists the games in `files`, newest first, and shows those that are chosen.
    pub async fn browse(
        &mut self,
        files: Vec<PathBuf>,
        advisers: Vec<NamedBot>,
        advise: bool,
    ) -> anyhow::Result<()> {
        let mut form = Form::new("Replays");
        form.note(match files.is_empty() {
            true => "There are none yet. Every game that you play is recorded.",
            false => "In a replay, v reviews the mistakes and enter lets you play on.",
        });
        if files.len() > NEWEST {
            form.note(format!(
                "The last {NEWEST} of {} files. `stackbout replay FILE` shows any other.",
                files.len()
            ));
        }
        let list = move || {
            let mut listed = Vec::new();
            for file in files.iter().rev().take(NEWEST) {
                let lines = match load(file) {
                    Ok(games) => games.iter().map(describe).collect(),
                    Err(error) => vec![["unreadable".into(), String::new(), error.to_string()]],
                };
                listed.extend(lines.into_iter().zip((0..).map(|index| (file.clone(), index))));
            }
            listed
        };
        let list = tokio::task::spawn_blocking(list);
        let Some(listed) = self.wait("Reading the games", list).await? else { return Ok(()) };
        let bots = advisers.into_iter().map(|bot| (bot.name.to_string(), Some(bot)));
        let options = [("nobody".to_owned(), None)].into_iter().chain(bots);
        let help = "Shows where a bot would have put each piece";
        let adviser = form.choice("Compare with", help, options, advise.into());
        for ([label, detail, help], game) in listed {
            form.entry(&label, &detail, &help, Some(game));
        }
        form.button("Another file...", OTHER_FILE.about, None);
        form.focus_first_button();
        let mut folder = std::env::current_dir().unwrap_or_default();
        while let Some(game) = self.ask(&mut form).await? {
            let bot = form.chosen(&adviser);
            let show = async {
                let Some((file, index)) = game else {
                    return self.open_other_file(&mut folder, bot.clone()).await;
                };
                let game = load(&file)?.into_iter().nth(index);
                let game = game.with_context(|| format!("{} has changed", file.display()))?;
                let adviser = bot.as_ref().map(Adviser::launch).transpose()?;
                self.replay(&game.recording, ReplayStart::of(&game.recording), adviser).await
            };
            let shown = show.await;
            show_error(&mut form, shown)?;
        }
        Ok(())
    }

    async fn open_other_file(
        &mut self,
        folder: &mut PathBuf,
        bot: Option<NamedBot>,
    ) -> anyhow::Result<()> {
        let Some(file) = self.pick_file(&OTHER_FILE, folder).await? else { return Ok(()) };
        match &load(&file)?[..] {
            [Loaded { recording, .. }] => {
                let adviser = bot.as_ref().map(Adviser::launch).transpose()?;
                self.replay(recording, ReplayStart::of(recording), adviser).await
            }
            _ => {
                Box::pin(self.browse(vec![file], Vec::from_iter(bot.clone()), bot.is_some())).await
            }
        }
    }
}

impl Menu<'_> {
    pub(super) async fn replays(&mut self) -> anyhow::Result<()> {
        let named = ["master", "champion", "fahey", "bcts", "dellacherie"];
        let named = named.into_iter().map(|bot| NamedBot::find(bot, Stderr::Hide));
        let mut advisers = named.collect::<anyhow::Result<Vec<_>>>()?;
        advisers.extend(self.my_imitators().into_iter().next().map(|model| model.bot));
        self.session.browse(library::files(&self.session.games), advisers, false).await
    }
}
