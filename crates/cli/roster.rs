//! What a `BOT` on the command line stands for.

mod built_in;
mod file;
mod look_ahead;

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use stackbout_arena::{Entrant, Nature};
use stackbout_bots::{Bot, BotError, BotFactory, ByRules, Recipe, Seating};
use stackbout_engine::{Name, Rules, nearest, parse, suggestion};
use stackbout_learner::Model;
use stackbout_program::{Program, Slot, Stderr};
use stackbout_record::read_within;
use stackbout_tui::Adviser;

use self::built_in::BUILT_IN;
pub(crate) use self::file::names_games;
use self::look_ahead::LookAhead;
use crate::digest::digest;
use crate::wrong_use;

/// More would only nest planners, whose time then multiplies.
const MAX_PREFIXES: usize = 3;
/// What `champion` takes.
const TBP_THINKING: Duration = Duration::from_millis(10);

#[derive(Clone)]
enum Player {
    Ours(Arc<dyn BotFactory>),
    Linear(Recipe),
    Either(Box<ByRules<Recipe>>),
    Learned(Arc<Model>),
    Outside(Program),
}

fn ours(factory: impl BotFactory + 'static) -> anyhow::Result<Player> {
    Ok(Player::Ours(Arc::new(factory)))
}

fn model(bytes: &[u8]) -> anyhow::Result<Player> {
    Ok(Player::Learned(Arc::new(Model::from_bytes(bytes)?)))
}

/// A `BOT` that has been found.
#[derive(Clone)]
pub(crate) struct NamedBot {
    /// As typed, or the `NAME` of `NAME=BOT`.
    pub(crate) label: String,
    /// Short enough for a match.
    pub(crate) name: Name,
    /// What tells it from another bot of the same label.
    pub(crate) identity: String,
    /// Where it connects, if it is a remote entrant.
    pub(crate) slot: Option<Arc<Slot>>,
    player: Player,
}

pub(crate) fn built_in_names() -> impl Iterator<Item = &'static str> {
    BUILT_IN.iter().map(|bot| bot.name)
}

/// The paragraph of `--help` that explains `BOT` and `PATH`.
pub(crate) fn help() -> String {
    let lines: Vec<_> =
        BUILT_IN.iter().map(|bot| format!("  {:17}{}", bot.name, bot.about)).collect();
    format!(
        "BOT is a model, weights file or certificate, exec:COMMAND, tbp:COMMAND, or a built-in bot; NAME=BOT names it.\n{}\n\
         one:BOT, two:BOT and summed:BOT set how far weights look ahead; plan:10ms:BOT plans.\n\n\
         PATH is a recording, a file that `import` reads, or a folder of them.",
        lines.join("\n")
    )
}

impl NamedBot {
    /// `stderr` says what becomes of the error output of an `exec:` program.
    pub(crate) fn find(typed: &str, stderr: Stderr) -> anyhow::Result<Self> {
        Self::find_entrant(typed, stderr)?.require_local()
    }

    fn require_local(self) -> anyhow::Result<Self> {
        match self.slot {
            Some(_) => Err(wrong_use(format!("`{}` can only enter a tournament", self.identity))),
            None => Ok(self),
        }
    }

    fn find_entrant(typed: &str, stderr: Stderr) -> anyhow::Result<Self> {
        let is_name = |name: &str| !name.contains([':', '/', '\\']) && !Path::new(typed).is_file();
        match typed.split_once('=').filter(|(name, _)| is_name(name)) {
            Some((name, bot)) => {
                let name: Name =
                    name.parse().map_err(|error| wrong_use(format!("in `{typed}`, {error}")))?;
                Ok(Self { label: name.to_string(), name, ..Self::find_unnamed(bot, stderr)? })
            }
            None => Self::find_unnamed(typed, stderr),
        }
    }

    fn find_unnamed(typed: &str, stderr: Stderr) -> anyhow::Result<Self> {
        let mut identity = typed.to_owned();
        if let Some(name) = typed.strip_prefix("remote:") {
            let name: Name =
                name.parse().map_err(|error| wrong_use(format!("in `{typed}`, {error}")))?;
            let slot = Arc::<Slot>::default();
            let player = Player::Outside(Program::remote(Arc::clone(&slot)));
            return Ok(Self { label: name.to_string(), name, identity, slot: Some(slot), player });
        }
        if let Some((prefix, look_ahead, bot)) = LookAhead::split(typed)? {
            let inner = |&typed: &_| Some(LookAhead::split(typed).ok()??.2);
            if std::iter::successors(Some(bot), inner).nth(MAX_PREFIXES).is_some() {
                return Err(wrong_use(format!(
                    "`{typed:.40}` has over {MAX_PREFIXES} prefixes; one is enough"
                )));
            }
            let bot = Self::find_unnamed(bot, stderr)?;
            return Ok(Self {
                label: typed.to_owned(),
                name: Name::lossy(&format!("{}-{}", bot.name, prefix.replace(':', "-"))),
                identity: format!("{prefix}:{}", bot.identity),
                player: look_ahead.apply(&bot)?,
                slot: None,
            });
        }
        let stem = |path: &str| {
            Name::lossy(&Path::new(path).file_stem().unwrap_or_default().to_string_lossy())
        };
        let mut program = |command| {
            let program = Program::new(command, stderr)
                .map_err(|error| wrong_use(format!("in `{typed}`, {error}")))?;
            // So that a tournament does not go on with a script that has been edited.
            if Path::new(program.script()).is_file()
                && let Ok(script) = read_within(Path::new(program.script()), file::MAX_MEGABYTES)
            {
                identity += &format!(" file {}", digest(&script));
            }
            anyhow::Ok(program)
        };
        let (name, player) = if let Some(bot) =
            BUILT_IN.iter().find(|bot| bot.name.eq_ignore_ascii_case(typed.trim()))
        {
            (Name::lossy(bot.name), (bot.make)()?)
        } else if let Some(command) = typed.strip_prefix("exec:") {
            let program = program(command)?;
            (stem(program.script()), Player::Outside(program))
        } else if let Some(command) = typed.strip_prefix("tbp:") {
            let timed = command
                .split_once(':')
                .and_then(|(time, rest)| Some((parse::seconds(time).ok()?, rest)));
            let (thinking, command) = timed.unwrap_or((TBP_THINKING, command));
            let program = program(command)?;
            (stem(program.script()), Player::Outside(program.speaking_tbp(thinking)))
        } else if Path::new(typed).exists() {
            let (player, checksum) =
                file::read(typed).map_err(|error| anyhow!("{typed}: {error}"))?;
            identity = format!("file {checksum}");
            (stem(typed), player)
        } else {
            return Err(unknown(typed));
        };
        Ok(Self { label: typed.to_owned(), name, identity, slot: None, player })
    }

    /// Finds each bot, and numbers those that share a name.
    pub(crate) fn find_all(typed: &[String], stderr: Stderr) -> anyhow::Result<Vec<Self>> {
        Self::find_entrants(typed, stderr)?.into_iter().map(Self::require_local).collect()
    }

    /// The same, with `remote:NAME` allowed.
    pub(crate) fn find_entrants(typed: &[String], stderr: Stderr) -> anyhow::Result<Vec<Self>> {
        let mut bots: Vec<Self> = Vec::new();
        for typed in typed {
            let mut bot = Self::find_entrant(typed, stderr)?;
            bot.name = bot.name.distinct(|name| bots.iter().any(|other| other.name == *name));
            let numbered = (2..).map(|copy| format!("{}-{copy}", bot.label));
            let mut labels = std::iter::once(bot.label.clone()).chain(numbered);
            bot.label = labels
                .find(|label| bots.iter().all(|other| other.label != *label))
                .unwrap_or_default();
            bots.push(bot);
        }
        Ok(bots)
    }

    pub(crate) fn of_model(name: &str, model: &Model) -> Self {
        Self {
            label: name.to_owned(),
            name: Name::lossy(name),
            identity: name.to_owned(),
            slot: None,
            player: Player::Learned(Arc::new(model.clone())),
        }
    }

    pub(crate) fn factory(&self) -> Arc<dyn BotFactory> {
        match &self.player {
            Player::Ours(factory) => Arc::clone(factory),
            Player::Linear(recipe) => recipe.factory(),
            Player::Either(both) => Arc::new(both.map(|recipe| recipe.factory())),
            Player::Learned(model) => Arc::new(model.imitator()),
            Player::Outside(program) => Arc::new(program.clone()),
        }
    }

    pub(crate) fn program(&self) -> Option<&Program> {
        match &self.player {
            Player::Outside(program) => Some(program),
            _ => None,
        }
    }

    pub(crate) fn recipes(&self) -> Option<ByRules<Recipe>> {
        match self.player {
            Player::Linear(recipe) => Some(ByRules { plain: recipe, with_spins: recipe }),
            Player::Either(ref both) => Some(**both),
            _ => None,
        }
    }

    pub(crate) fn model(&self) -> Option<&Model> {
        match &self.player {
            Player::Learned(model) => Some(model),
            _ => None,
        }
    }

    pub(crate) fn adviser(&self) -> anyhow::Result<Adviser> {
        Ok(Adviser { name: self.name.clone(), bot: self.launch()? })
    }

    pub(crate) fn entrant(&self) -> Entrant {
        let nature = match (&self.slot, self.program()) {
            (Some(_), _) => Nature::Remote,
            (None, Some(_)) => Nature::Program,
            (None, None) => Nature::Ours,
        };
        Entrant {
            label: self.label.clone(),
            name: self.name.clone(),
            factory: self.factory(),
            nature,
        }
    }

    pub(crate) fn allow_startup(&mut self, time: Duration) {
        if let Player::Outside(program) = &mut self.player {
            *program = program.clone().with_startup(time);
        }
    }

    /// A copy that is ready to play: a program has started, so no turn's clock pays for that.
    pub(crate) fn launch(&self) -> anyhow::Result<Box<dyn Bot>> {
        match &self.player {
            Player::Outside(program) => program.launch().map_err(|cause| self.cannot_play(&cause)),
            _ => Ok(self.factory().build()),
        }
    }

    /// Refuses before any game if one of our bots cannot play by these rules.
    pub(crate) fn require_suited(&self, rules: Rules) -> anyhow::Result<()> {
        if self.program().is_some() {
            return Ok(());
        }
        self.factory()
            .build()
            .start(&Seating::solo(rules, 0))
            .map_err(|cause| self.cannot_play(&cause))
    }

    pub(crate) fn cannot_play(&self, cause: &BotError) -> anyhow::Error {
        anyhow!("{} cannot play: {cause}", self.label)
    }
}

/// The error for what is neither a bot nor a file.
fn unknown(typed: &str) -> anyhow::Error {
    const PREFIXES: [&str; 7] = ["exec", "tbp", "remote", "one", "two", "summed", "plan"];
    let prefixed =
        typed.split_once(':').and_then(|(it, rest)| Some((nearest(it, PREFIXES)?, rest)));
    let remedy = match prefixed {
        Some((prefix, rest)) => format!("did you mean `{prefix}:{rest}`?"),
        None if typed.trim().contains(' ') => format!("for a program, write \"exec:{typed}\""),
        None if typed.contains(['/', '\\', '.']) => {
            return anyhow!("{typed}: there is no such file; check the path");
        }
        None => suggestion(typed, built_in_names()),
    };
    wrong_use(format!("there is no bot or file `{typed}`; {remedy}"))
}
