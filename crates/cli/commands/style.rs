use std::collections::BTreeMap;
use std::path::PathBuf;

use serde_json::json;
use stackbout_engine::Rules;
use stackbout_lab::style_picture;
use stackbout_learner::{Episode, Style};
use stackbout_program::Stderr;
use stackbout_registry::{NamedBot, names_games};

use crate::config::Config;
use crate::destination::Destination;
use crate::games;
use crate::jobs::Jobs;
use crate::output::{print, print_json, table};
use crate::progress::Progress;
use crate::sections::Flags;

/// Compare how bots and recorded players play: attack, defence, risk and sizes of clear
#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  stackbout style recordings fahey-imitator nes-expert --picture style.svg"
)]
pub(crate) struct Args {
    /// Each player in a PATH gets a row. A BOT plays single games, cut at 2,500 pieces unless the rules have a limit
    #[arg(value_name = "BOT|PATH", required = true)]
    subjects: Vec<String>,
    /// Games for each bot; all get the same pieces
    #[arg(long, value_name = "N", default_value_t = 20, value_parser = clap::value_parser!(u64).range(1..1 << 32))]
    games: u64,
    /// The seed from which each game's derives
    #[arg(long, value_name = "S", default_value_t = 0)]
    seed: u64,
    /// Also draw the table in this new SVG file
    #[arg(long, value_name = "FILE")]
    picture: Option<PathBuf>,
    #[command(flatten)]
    jobs: Jobs,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    rules: Flags<Rules>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let picture = self.picture.map(Destination::fresh).transpose()?;
        let mut rules = config.get(&self.rules)?;
        if rules.max_pieces.is_none() && rules.max_lines.is_none() {
            rules.max_pieces = 2500.try_into().ok();
        }
        config.start_jobs(&self.jobs)?;
        let progress = Progress::new("measuring", self.subjects.len() as u64);
        let mut players = Vec::new();
        for subject in &self.subjects {
            if names_games(subject) {
                players.extend(progress.suspend(|| recorded(subject.into()))?);
            } else {
                let bot = NamedBot::find(subject, Stderr::Show)?;
                let style = Style::of_bot(&*bot.factory(), rules, self.games, self.seed);
                players.push((bot.label.clone(), style.map_err(|cause| bot.cannot_play(&cause))?));
            }
            progress.add(1);
        }
        drop(progress);

        if self.json {
            let entry = |(name, it): &(String, Style)| {
                json!({"name": name, "games": it.games, "pieces": it.pieces, "attack": it.attack(),
                    "defence": it.defence(), "risk": it.risk(), "line_shares": it.line_shares()})
            };
            print_json(&json!({"players": players.iter().map(entry).collect::<Vec<_>>()}))?;
        } else {
            print(style_table(&players))?;
        }
        picture.map_or(Ok(()), |file| file.save(style_picture(&players)?.as_bytes()))
    }
}

/// Each player's style, and that of all together if there are several.
fn recorded(path: PathBuf) -> anyhow::Result<Vec<(String, Style)>> {
    let mut styles = BTreeMap::<String, Style>::new();
    games::for_each(std::slice::from_ref(&path), |_, game| {
        for episode in Episode::from_recording(&game.name, &game.recording) {
            let style = styles.entry(format!("{} (recorded)", episode.player)).or_default();
            *style = *style + episode.style();
        }
        Ok(())
    })?;
    let mut rows = Vec::from_iter(styles);
    if rows.len() > 1 {
        rows.push((format!("all in {}", path.display()), rows.iter().map(|row| row.1).sum()));
    }
    Ok(rows)
}

pub(super) fn style_table(players: &[(String, Style)]) -> String {
    let row = |(name, style): &(String, Style)| {
        let measures =
            [style.attack(), style.defence(), style.risk()].map(|value| format!("{value:.1}"));
        let shares = style.line_shares().map(|share| format!("{:.0}%", 100.0 * share));
        [vec![name.clone(), style.games.to_string()], measures.into(), shares.into()].concat()
    };
    let header =
        ["player", "games", "attack", "defence", "risk", "singles", "doubles", "triples", "quads"];
    let key = "attack: garbage sent per 100 lines; defence: lines a game; risk: mean height of a piece;\n\
        singles to quads: share of the lines";
    format!("{}\n\n{key}", table(&header, 1, players.iter().map(row)))
}
