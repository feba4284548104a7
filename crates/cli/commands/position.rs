use std::num::NonZeroU64;
use std::path::PathBuf;
use std::time::Duration;

use anyhow::{Context, anyhow};
use serde::Serialize;
use serde_json::{Value, json};
use stackbout_arena::{RecordedTurn, TournamentConfig};
use stackbout_bots::{Bot, ranked};
use stackbout_engine::{Name, Placement, Spin, View, parse};
use stackbout_program::{Stderr, first_messages};
use stackbout_protocol::{Encoding, Reply};
use stackbout_record::{Recording, load, source_name};
use stackbout_registry::{NamedBot, SandboxConfig};

use crate::config::Config;
use crate::games::require_players;
use crate::output::{note, print, print_json, table};
use crate::sections::Flags;
use crate::wrong_use;

/// The table has so many of the best placements, beside the chosen and the recorded one.
const SHOWN: usize = 10;

/// Print the `turn` that a player got in a recording, and ask a bot for its choice and scores
#[derive(clap::Args)]
#[command(after_help = "\
Examples:
  stackbout position cup/games/000005.sbr --player ada > turn.json
  stackbout position cup/games/000005.sbr --player ada --move 40 --bot \"exec:python3 bot.py\"")]
pub(crate) struct Args {
    #[arg(value_name = "PATH")]
    path: PathBuf,
    /// Whose turn [default: the first seat's]
    #[arg(long, value_name = "NAME")]
    player: Option<Name>,
    /// The turn for this placement of theirs, from 1 [default: their last, where they may have forfeited]
    #[arg(long = "move", value_name = "N")]
    number: Option<NonZeroU64>,
    /// Which game, from 1, of a file that holds several
    #[arg(long, value_name = "N", default_value = "1")]
    game: NonZeroU64,
    /// Ask this bot
    #[arg(long, value_name = "BOT")]
    bot: Option<String>,
    /// Add `placements` to the turn, as for a client that joins with `all_moves`
    #[arg(long)]
    all_moves: bool,
    /// Seconds for the turn, which a recording does not hold [default: 10]
    #[arg(long, value_name = "N", value_parser = parse::seconds)]
    turn_time: Option<Duration>,
    /// Print the result as JSON
    #[arg(long)]
    json: bool,
    #[command(flatten)]
    sandbox: Flags<SandboxConfig>,
}

/// A placement, with the keys that `place` takes, and what the bot makes of it.
#[derive(Serialize)]
struct Candidate {
    #[serde(skip)]
    placement: Placement,
    cells: [(usize, usize); 4],
    hold: bool,
    spin: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    score: Option<f64>,
    #[serde(skip_serializing_if = "Option::is_none")]
    chance: Option<f64>,
}

impl From<Placement> for Candidate {
    fn from(placement: Placement) -> Self {
        let spin = (placement.spin() != Spin::None).then(|| placement.spin().word());
        let (cells, hold) = (placement.cells(), placement.hold());
        Self { placement, cells, hold, spin, score: None, chance: None }
    }
}

#[derive(Serialize)]
struct Answer {
    bot: String,
    choice: Candidate,
    /// Best first.
    candidates: Vec<Candidate>,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let settings: TournamentConfig = config.get(&Flags::default())?;
        let turn = self.find(&self.recording()?)?;
        let player = &turn.seating.names[turn.seating.seat];
        let view = turn.view().with_context(|| format!("{player} had no piece to place"))?;
        let turn_time = self.turn_time.unwrap_or(settings.turn_time);
        let view = view.with_time_left((!turn_time.is_zero()).then_some(turn_time));
        let [start, message] = first_messages(&turn.seating, &view, self.all_moves).map(line);
        let recorded = turn.answer.map(|(placement, _)| placement);
        if !self.json {
            print(&message)?;
            let did = turn.answer.map_or("forfeited".to_owned(), |(placement, took)| {
                format!("played {} after {:.3} ms", words(placement), took.as_secs_f64() * 1e3)
            });
            note(format_args!("at move {}, {player} {did}", turn.number));
        }

        let ask = |typed: &str| {
            let mut bot = NamedBot::find(typed, Stderr::Show)?;
            bot.allow_startup(settings.startup);
            self.sandbox.confine(std::slice::from_mut(&mut bot), config, [])?;
            ask(&bot, &turn, view)
        };
        let answer = self.bot.as_deref().map(ask).transpose()?;
        if self.json {
            let mut all = json!({
                "player": player.as_str(),
                "move": turn.number,
                "start": serde_json::from_str::<Value>(&start)?,
                "turn": serde_json::from_str::<Value>(&message)?,
                "recorded": recorded.map(Candidate::from),
            });
            for (key, value) in json!(answer).as_object().into_iter().flatten() {
                all[key] = value.clone();
            }
            print_json(&all)?;
        } else if let Some(answer) = answer {
            print(answer.describe(&view, recorded))?;
        }
        Ok(())
    }

    fn recording(&self) -> anyhow::Result<Recording> {
        let (games, file) = (load(&self.path)?, source_name(&self.path));
        let count = games.len();
        let game = games.into_iter().nth(self.game.get() as usize - 1);
        let game = game.ok_or_else(|| wrong_use(format!("{file} ends with --game {count}")))?;
        for warning in &game.warnings {
            note(format_args!("warning: {file}: {warning}"));
        }
        Ok(game.recording)
    }

    fn find(&self, recording: &Recording) -> anyhow::Result<RecordedTurn> {
        let names = recording.header().players.iter().map(|player| &player.name);
        require_players(self.player.as_slice(), names.clone())?;
        let is_wanted = |name| self.player.as_ref().is_none_or(|typed| typed.eq_ignore_case(name));
        let (seat, name) = names.enumerate().find(|it| is_wanted(it.1)).context("nobody plays")?;
        let number = self.number.map(NonZeroU64::get);
        match RecordedTurn::find(recording, seat, number.unwrap_or(u64::MAX)) {
            Some(turn) if number.is_none_or(|number| number == turn.number) => Ok(turn),
            Some(turn) => Err(wrong_use(format!(
                "{name} has no such move; the last before it is --move {}",
                turn.number
            ))),
            None => Err(anyhow!("the recording has no such turn of {name}")),
        }
    }
}

fn line(reply: Reply) -> String {
    let mut bytes = Vec::new();
    Encoding::JsonLines.put(&mut bytes, &reply);
    String::from_utf8_lossy(bytes.trim_ascii_end()).into_owned()
}

fn ask(named: &NamedBot, turn: &RecordedTurn, view: View) -> anyhow::Result<Answer> {
    // Built-in bots are never timed.
    let view = view.with_time_left(named.program().and(view.time_left()));
    let mut bot = named.launch()?;
    let chosen = bot.start(&turn.seating).and_then(|()| bot.choose(&view));
    let chosen = chosen.map_err(|cause| named.cannot_play(&cause))?;
    if bot.fallbacks() > 0 {
        note(format_args!("warning: {} suggested no legal move, so this stands in", named.label));
    }
    let candidates = candidates(&mut *bot, &view);
    Ok(Answer { bot: named.label.clone(), choice: chosen.into(), candidates })
}

/// In the bot's own order where it has one, which for a planner is not that of the scores.
fn candidates(bot: &mut dyn Bot, view: &View) -> Vec<Candidate> {
    let scores = bot.placement_scores(view).unwrap_or_default();
    let chances = bot.chances(view).unwrap_or_default();
    let order = bot.rank(view).unwrap_or_else(|| ranked(scores.iter().copied()));
    let candidate = |placement| {
        let of = |all: &[(Placement, f64)]| Some(all.iter().find(|it| it.0 == placement)?.1);
        Candidate { score: of(&scores), chance: of(&chances), ..placement.into() }
    };
    order.into_iter().map(candidate).collect()
}

/// Such as `T 3,0 4,0 5,0 4,1 with hold`.
fn words(placement: Placement) -> String {
    let cells = placement.cells().map(|(x, y)| format!("{x},{y}")).join(" ");
    let hold = if placement.hold() { " with hold" } else { "" };
    let spin = Candidate::from(placement).spin.map(|spin| format!(", {spin} spin"));
    format!("{} {cells}{hold}{}", placement.piece().letter(), spin.unwrap_or_default())
}

impl Answer {
    fn describe(&self, view: &View, recorded: Option<Placement>) -> String {
        let (chosen, board) = (self.choice.placement, view.board());
        let mut text = format!("\n{} chooses {}\n\n", self.bot, words(chosen));
        for y in (0..board.stack_height().max(chosen.top())).rev() {
            let cell = |x| match board.is_filled(x, y) {
                _ if chosen.cells().contains(&(x, y)) => chosen.piece().letter(),
                true => '#',
                false => '.',
            };
            text += &format!("{y:>3} {}\n", String::from_iter((0..board.size().width()).map(cell)));
        }
        if self.candidates.is_empty() {
            return text + "\nIt gives no scores.";
        }
        let row = |(rank, Candidate { placement, score, chance, .. }): (usize, &Candidate)| {
            let marks = [(Some(chosen), "chosen"), (recorded, "recorded")].into_iter();
            let marks: Vec<_> =
                marks.filter(|it| it.0 == Some(*placement)).map(|it| it.1).collect();
            let value = score.or(*chance).map_or("-".to_owned(), |value| format!("{value:.3}"));
            (rank <= SHOWN || !marks.is_empty())
                .then(|| vec![rank.to_string(), words(*placement), marks.join(", "), value])
        };
        let has_chances =
            self.candidates.iter().all(|it| it.score.is_none() && it.chance.is_some());
        let header = ["#", "placement", "", if has_chances { "chance" } else { "score" }];
        text + "\n" + &table(&header, 3, (1..).zip(&self.candidates).filter_map(row))
    }
}
