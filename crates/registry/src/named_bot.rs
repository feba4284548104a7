use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use anyhow::anyhow;
use stackbout_arena::{Entrant, EntrantKind};
use stackbout_bots::{Bot, BotError, BotFactory, BotSpec, ByRules, Seating};
use stackbout_engine::{Match, Name, Rules, SeatCount, nearest, parse, suggestion};
use stackbout_learner::{Episode, Model};
use stackbout_program::{Program, RemoteSlot, Stderr};
use stackbout_record::{digest, read_within};

use crate::built_in::{BUILT_IN, built_in_names};
use crate::error::wrong_use;
use crate::file;
use crate::master;
use crate::player::Player;
use crate::prefix::Prefix;

/// More would only nest planners, whose time then multiplies.
const MAX_PREFIXES: usize = 3;
/// What `champion` takes.
const TBP_THINKING: Duration = Duration::from_millis(10);

/// A `BOT` that has been found.
#[derive(Clone)]
pub struct NamedBot {
    /// As typed, or the `NAME` of `NAME=BOT`.
    pub label: String,
    /// Short enough for a match.
    pub name: Name,
    /// What tells it from another bot of the same label.
    pub identity: String,
    /// Where it connects, if it is a remote entrant.
    pub slot: Option<Arc<RemoteSlot>>,
    /// The model or weights file that it was read from.
    pub(crate) file: Option<PathBuf>,
    player: Player,
}

impl NamedBot {
    /// `stderr` says what becomes of the error output of an `exec:` program.
    pub fn find(typed: &str, stderr: Stderr) -> anyhow::Result<Self> {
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
                let name: Name = name.parse().map_err(mistake_in(typed))?;
                Ok(Self { label: name.to_string(), name, ..Self::find_unnamed(bot, stderr)? })
            }
            None => Self::find_unnamed(typed, stderr),
        }
    }

    fn find_unnamed(typed: &str, stderr: Stderr) -> anyhow::Result<Self> {
        let mut identity = typed.to_owned();
        let mut file = None;
        if let Some(name) = typed.strip_prefix("remote:") {
            let name: Name = name.parse().map_err(mistake_in(typed))?;
            let slot = Arc::<RemoteSlot>::default();
            let player = Player::External(Program::remote(Arc::clone(&slot)));
            return Ok(Self {
                label: name.to_string(),
                name,
                identity,
                slot: Some(slot),
                file: None,
                player,
            });
        }
        if let Some((prefix, change, bot)) = Prefix::split(typed)? {
            let inner = |&typed: &_| Some(Prefix::split(typed).ok()??.2);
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
                player: change.apply(&bot.label, &bot.player)?,
                slot: None,
                file: bot.file,
            });
        }
        let stem = |path: &str| {
            Name::lossy(&Path::new(path).file_stem().unwrap_or_default().to_string_lossy())
        };
        let mut program = |command| {
            let program = Program::new(command, stderr).map_err(mistake_in(typed))?;
            // So that a tournament does not go on with a script that has been edited.
            if Path::new(program.script()).is_file()
                && let Ok(script) = read_within(Path::new(program.script()), file::MAX_MEGABYTES)
            {
                identity += &format!(" file {}", digest(&script));
            }
            anyhow::Ok(program)
        };
        let (name, player) = if let Some((name, _, make)) =
            BUILT_IN.iter().find(|(name, ..)| name.eq_ignore_ascii_case(typed.trim()))
        {
            (Name::lossy(name), make()?)
        } else if let Some((budget, network)) = master::split(typed) {
            let budget = budget.trim();
            let mut bot = master::with_budget(budget.parse().map_err(mistake_in(typed))?)?;
            if let Some(path) = network {
                let checksum =
                    master::load(&mut bot, path).map_err(|error| anyhow!("{path}: {error}"))?;
                (identity, file) = (format!("master:{budget} file {checksum}"), Some(path.into()));
            }
            (Name::lossy(&format!("master-{}", budget.replace(':', "-"))), Player::opaque(bot)?)
        } else if let Some(command) = typed.strip_prefix("exec:") {
            let program = program(command)?;
            (stem(program.script()), Player::External(program))
        } else if let Some(command) = typed.strip_prefix("tbp:") {
            let timed = command
                .split_once(':')
                .and_then(|(time, rest)| Some((parse::seconds(time).ok()?, rest)));
            let (thinking, command) = timed.unwrap_or((TBP_THINKING, command));
            let program = program(command)?;
            (stem(program.script()), Player::External(program.speaking_tbp(thinking)))
        } else if Path::new(typed).exists() {
            let (player, checksum) =
                file::read(typed).map_err(|error| anyhow!("{typed}: {error}"))?;
            identity = format!("file {checksum}");
            file = Some(typed.into());
            (stem(typed), player)
        } else {
            return Err(unknown(typed));
        };
        Ok(Self { label: typed.to_owned(), name, identity, slot: None, file, player })
    }

    /// A model or weights, and never a program or a path. `prefixes` are such as `two:`, or none.
    pub fn from_data(prefixes: &str, bytes: &[u8]) -> anyhow::Result<Self> {
        if let Some((_, change, rest)) = Prefix::split(prefixes)? {
            let bot = Self::from_data(rest, bytes)?;
            return Ok(Self { player: change.apply(&bot.label, &bot.player)?, ..bot });
        }
        Ok(Self {
            label: "the file".to_owned(),
            name: Name::lossy("file"),
            identity: format!("file {}", digest(bytes)),
            slot: None,
            file: None,
            player: file::model_or_weights(bytes)?,
        })
    }

    /// Finds each bot, and numbers those that share a name.
    pub fn find_all(typed: &[String], stderr: Stderr) -> anyhow::Result<Vec<Self>> {
        Self::find_entrants(typed, stderr)?.into_iter().map(Self::require_local).collect()
    }

    /// The same, with `remote:NAME` allowed.
    pub fn find_entrants(typed: &[String], stderr: Stderr) -> anyhow::Result<Vec<Self>> {
        let found = typed.iter().map(|typed| Self::find_entrant(typed, stderr));
        let mut found = found.collect::<anyhow::Result<Vec<_>>>()?;
        crate::namesakes::tell_apart(&mut found);
        let mut bots: Vec<Self> = Vec::new();
        for mut bot in found {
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

    pub fn factory(&self) -> Arc<dyn BotFactory> {
        self.player.factory()
    }

    pub fn program(&self) -> Option<&Program> {
        match &self.player {
            Player::External(program) => Some(program),
            _ => None,
        }
    }

    pub(crate) fn program_mut(&mut self) -> Option<&mut Program> {
        match &mut self.player {
            Player::External(program) => Some(program),
            _ => None,
        }
    }

    /// From now on a `tbp:` bot forfeits where it would get a fallback.
    pub fn make_strict(&mut self) {
        if let Some(program) = self.program_mut() {
            *program = program.clone().strict();
        }
    }

    pub fn specs(&self) -> Option<ByRules<BotSpec>> {
        self.player.specs()
    }

    /// Its model, if `train` made it.
    pub fn model(&self) -> Option<&Model> {
        match &self.player {
            Player::Learned(model) => Some(model),
            _ => None,
        }
    }

    /// Its model, if `imitate` made it or it is one of the shipped opponents.
    pub fn imitator(&self) -> Option<&stackbout_imitate::Model> {
        match &self.player {
            Player::Imitator(imitator) => Some(&imitator.model),
            _ => None,
        }
    }

    /// The rules that its teacher played by, if `imitate` made it.
    pub fn rules(&self) -> Option<Rules> {
        match &self.player {
            Player::Imitator(imitator) => imitator.rules.as_deref().copied(),
            _ => None,
        }
    }

    /// Whether it takes a thinking time of its own over a placement.
    pub fn has_pace(&self) -> bool {
        self.imitator().is_some_and(|model| {
            let (mut bot, playing) =
                (model.imitator(), Match::new(model.rules(), SeatCount::SOLO, 0));
            playing.view(0).is_some_and(|view| bot.choose(&view).is_ok())
                && bot.thinking_time().is_some()
        })
    }

    /// Whether its model has learned from this very play.
    pub fn has_seen(&self, episode: &Episode) -> bool {
        self.model().is_some_and(|model| model.has_seen(episode))
            || self.imitator().is_some_and(|model| model.has_seen(&episode.decisions))
    }

    pub fn entrant(&self) -> Entrant {
        let kind = match (&self.slot, self.program()) {
            (Some(_), _) => EntrantKind::Remote,
            (None, Some(_)) => EntrantKind::Program,
            (None, None) => EntrantKind::InProcess,
        };
        Entrant {
            label: self.label.clone(),
            name: self.name.clone(),
            factory: self.factory(),
            kind,
        }
    }

    pub fn allow_startup(&mut self, time: Duration) {
        if let Player::External(program) = &mut self.player {
            *program = program.clone().with_startup(time);
        }
    }

    /// Starts a program in this folder.
    pub fn in_folder(&mut self, folder: &Path) {
        if let Some(program) = self.program_mut() {
            *program = program.clone().in_folder(folder);
        }
    }

    /// A copy that is ready to play: a program has started, so no turn's clock pays for that.
    pub fn launch(&self) -> anyhow::Result<Box<dyn Bot>> {
        match &self.player {
            Player::External(program) => program.launch().map_err(|cause| self.cannot_play(&cause)),
            _ => Ok(self.factory().build()),
        }
    }

    /// Refuses before any game if one of our bots cannot play by these rules.
    pub fn require_suited(&self, rules: Rules) -> anyhow::Result<()> {
        if self.program().is_some() {
            return Ok(());
        }
        self.factory()
            .build()
            .start(&Seating::solo(rules, 0))
            .map_err(|cause| self.cannot_play(&cause))
    }

    pub fn cannot_play(&self, cause: &BotError) -> anyhow::Error {
        anyhow!("{} cannot play: {cause}", self.label)
    }
}

fn mistake_in<E: Display>(typed: &str) -> impl Fn(E) -> anyhow::Error {
    move |error| wrong_use(format!("in `{typed}`, {error}"))
}

/// The error for what is neither a bot nor a file.
fn unknown(typed: &str) -> anyhow::Error {
    const PREFIXES: [&str; 9] =
        ["exec", "tbp", "remote", "one", "two", "summed", "plan", "stronger", "master"];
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
