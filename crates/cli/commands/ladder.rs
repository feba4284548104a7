use std::io::BufWriter;
use std::path::PathBuf;

use anyhow::ensure;
use serde_json::{Value, json};
use stackbout_ladder::{Account, Key, Kind, LadderSettings, Standing, Store};

use crate::config::Config;
use crate::destination::{Destination, unwritable};
use crate::output::{count, print, print_json, table};
use crate::progress::Progress;
use crate::sections::Flags;
use crate::wrong_use;

/// Manage a ladder's accounts, bots and storage, also while its server runs
#[derive(clap::Args)]
#[command(after_help = "Examples:
  stackbout ladder add ada --dir club
  stackbout ladder enter house=champion --dir club
  stackbout serve --ladder club
  stackbout ladder standings --dir club")]
pub(crate) struct Args {
    #[command(subcommand)]
    action: Action,
    /// The ladder's folder, as given to `serve --ladder` [required]
    #[arg(long, global = true, value_name = "DIR")]
    dir: Option<PathBuf>,
    /// Print the result as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(clap::Subcommand)]
enum Action {
    /// Make an account, and print its key
    Add {
        name: String,
        /// For a bot that plays from its author's machine
        #[arg(long)]
        bot: bool,
        /// Whose bot it is; one owner's bots never meet
        #[arg(long, value_name = "NAME", requires = "bot")]
        owner: Option<String>,
        /// The person agrees to have an imitator
        #[arg(long, conflicts_with = "bot")]
        imitate: bool,
    },
    /// Enter a bot that the server plays itself, or a new version of it
    Enter {
        #[arg(value_name = "NAME=BOT")]
        bot: String,
        /// Whose bot it is; one owner's bots never meet
        #[arg(long, value_name = "NAME")]
        owner: Option<String>,
    },
    /// Print a table
    Standings {
        /// The table, such as "modern" [default: that of `serve`'s rules]
        #[arg(long)]
        rules: Option<String>,
    },
    /// List the latest matches
    Matches {
        /// Only this player's
        #[arg(long, value_name = "NAME")]
        player: Option<String>,
        /// Only those before this one
        #[arg(long, value_name = "ID")]
        before: Option<u64>,
        /// How many
        #[arg(long, value_name = "N", default_value_t = 20)]
        limit: u64,
    },
    /// List all accounts
    Accounts,
    /// Replace an account's key, which also logs its browsers out
    Key { name: String },
    /// Print a link that logs one browser in
    Link { name: String },
    /// Note that a person agrees to have an imitator
    Imitate {
        name: String,
        /// They no longer agree: delete its model
        #[arg(long)]
        off: bool,
    },
    /// Give an account another name
    Rename { name: String, new_name: String },
    /// Keep an account and its bots from playing, and out of the standings
    Suspend { name: String },
    /// End a suspension
    Unsuspend { name: String },
    /// Delete an account with its bots, its imitator and their recordings
    Delete {
        name: String,
        /// Confirm it; it cannot be undone
        #[arg(long)]
        yes: bool,
    },
    /// Write all that is a player's as a tar archive
    Export {
        name: String,
        /// The archive to write
        #[arg(long, value_name = "FILE")]
        out: PathBuf,
    },
    /// Copy the whole ladder into a new folder
    Backup {
        /// The folder to make
        #[arg(long, value_name = "DIR")]
        out: PathBuf,
    },
    /// Work out every rating again from the matches
    Rebuild,
}

impl Args {
    pub(crate) fn run(self, config: &Config) -> anyhow::Result<()> {
        let dir = self.dir.ok_or_else(|| wrong_use("give the ladder's folder with --dir DIR"))?;
        let settings = config.get(&Flags::<LadderSettings>::default())?;
        let store = match self.action {
            Action::Add { .. } | Action::Enter { .. } => Store::create(&dir, settings)?,
            _ => Store::open(&dir, settings)?,
        };
        let (json, text) = self.action.run(&store)?;
        Ok(if self.json { print_json(&json) } else { print(text) }?)
    }
}

impl Action {
    /// The result for `--json`, and for people.
    fn run(self, store: &Store) -> anyhow::Result<(Value, String)> {
        let id_of =
            |name: Option<String>| name.map(|it| store.account(&it).map(|it| it.id)).transpose();
        let changed = |name: &str, text: &str| {
            let account = store.account(name)?;
            anyhow::Ok((json!(account), format!("{} {text}", account.name)))
        };
        Ok(match self {
            Self::Add { name, bot, owner, imitate } => {
                let kind = if bot { Kind::Bot } else { Kind::Person };
                let (account, key) = store.add(&name, kind, id_of(owner)?)?;
                if imitate {
                    store.set_imitate(account.id, true)?;
                }
                new_key(&account, &key)
            }
            Self::Enter { bot, owner } => {
                let (name, bot) = bot.split_once('=').ok_or_else(|| {
                    wrong_use("name the bot: write NAME=BOT, as in house=champion")
                })?;
                let account = store.enter(name, bot, id_of(owner)?)?;
                (
                    json!(account),
                    format!("{} is entered, as version {}", account.name, account.version),
                )
            }
            Self::Standings { rules } => standings(store, rules.as_deref())?,
            Self::Matches { player, before, limit } => {
                let page = store.matches(player.as_deref(), before, limit)?;
                let rows = page.matches.iter().map(|info| {
                    let seats = info.standings.iter();
                    let seats =
                        seats.map(|it| format!("{}. {} ({:+.0})", it.place, it.name, it.change));
                    vec![
                        info.id.to_string(),
                        info.rules.clone(),
                        seats.collect::<Vec<_>>().join(", "),
                    ]
                });
                (json!(page), table(&["match", "rules", "places"], 3, rows))
            }
            Self::Accounts => {
                let accounts = store.accounts()?;
                let text =
                    table(&["name", "kind", "owner", "state"], 4, accounts.iter().map(account_row));
                (json!({"accounts": accounts}), text)
            }
            Self::Key { name } => {
                let account = store.account(&name)?;
                new_key(&account, &store.replace_key(account.id)?)
            }
            Self::Link { name } => {
                let account = store.account(&name)?;
                let path = format!("/login/{}", store.login_link(account.id)?.expose());
                let text = format!(
                    "{path}\nPut the site's address before it. It works once, within a week."
                );
                (json!({"name": account.name, "path": path}), text)
            }
            Self::Imitate { name, off } => {
                store.set_imitate(store.account(&name)?.id, !off)?;
                changed(&name, if off { "has no imitator" } else { "agrees to have an imitator" })?
            }
            Self::Rename { name, new_name } => {
                store.rename(store.account(&name)?.id, &new_name)?;
                changed(&new_name, &format!("is the new name of {name}"))?
            }
            Self::Suspend { name } => {
                store.set_suspended(store.account(&name)?.id, true)?;
                changed(&name, "is suspended")?
            }
            Self::Unsuspend { name } => {
                store.set_suspended(store.account(&name)?.id, false)?;
                let is_owners = store.account(&name)?.suspended;
                changed(
                    &name,
                    if is_owners { "stays suspended with its owner" } else { "may play" },
                )?
            }
            Self::Delete { name, yes } => {
                let Account { id, name, .. } = store.account(&name)?;
                ensure!(
                    yes,
                    wrong_use(format!(
                        "this deletes {name} for good, with their bots, imitator and recordings; add --yes"
                    ))
                );
                store.delete(id)?;
                (json!({"name": name}), format!("{name} is deleted"))
            }
            Self::Export { name, out } => {
                let (account, out) = (store.account(&name)?, Destination::fresh(out)?);
                let folder = out.path.parent().unwrap_or(&out.path);
                let draft =
                    tempfile::NamedTempFile::new_in(folder).map_err(unwritable(&out.path))?;
                store.export(account.id, BufWriter::new(&draft))?;
                draft.persist_noclobber(&out.path).map_err(|it| unwritable(&out.path)(it.error))?;
                let path = out.path.display().to_string();
                (json!({"name": account.name, "path": path}), format!("wrote {path}"))
            }
            Self::Backup { out } => {
                let progress = Progress::new("copying", 0);
                let backup = store.backup(&out, &|done, total| progress.set(done, total))?;
                let (matches, files) =
                    (count(backup.matches, "match"), count(backup.recordings, "recording"));
                (json!(backup), format!("copied {matches} and {files} to {}", out.display()))
            }
            Self::Rebuild => {
                let progress = Progress::new("rating", 0);
                let changed = store.rebuild(&|done, total| progress.set(done, total))?;
                (
                    json!({"changed": changed}),
                    format!("rebuilt; {} changed", count(changed, "rating")),
                )
            }
        })
    }
}

fn new_key(Account { name, .. }: &Account, key: &Key) -> (Value, String) {
    let key = key.expose();
    let text =
        format!("the key of {name} is {key}\nIt is shown only now; `ladder key` makes a new one.");
    (json!({"name": name, "key": key}), text)
}

fn account_row(account: &Account) -> Vec<String> {
    let mut state = Vec::new();
    state.extend(account.hosted.then(|| format!("hosted, version {}", account.version)));
    state.extend(account.imitate.then(|| "agrees to an imitator".to_owned()));
    state.extend(account.suspended.then(|| "suspended".to_owned()));
    let owner = account.owner.clone().unwrap_or_default();
    vec![account.name.clone(), account.kind.to_string(), owner, state.join(", ")]
}

fn standings(store: &Store, rules: Option<&str>) -> anyhow::Result<(Value, String)> {
    let standings = store.standings(rules, 0, u64::MAX)?;
    let row = |it: &Standing| {
        let mark = if it.provisional { '?' } else { ' ' };
        vec![
            it.rank.to_string(),
            it.name.clone(),
            it.kind.to_string(),
            format!("{:.0}{mark}", it.rating),
            format!("{:.0}", it.deviation),
            it.games.to_string(),
            it.wins.to_string(),
        ]
    };
    let header = ["", "name", "kind", "rating ", "deviation", "games", "wins"];
    let mut text = match standings.total {
        0 => format!("{}: no rated match has been played yet", standings.rules),
        _ => format!(
            "{}\n{}",
            standings.rules,
            table(&header, 3, standings.standings.iter().map(row))
        ),
    };
    if standings.standings.iter().any(|it| it.provisional) {
        text += "\n? marks a provisional rating.";
    }
    for other in store.tables()?.iter().filter(|it| it.rules != standings.rules).take(5) {
        text += &format!(
            "\nAnother table: --rules \"{}\" ({})",
            other.rules,
            count(other.matches, "match")
        );
    }
    Ok((json!(standings), text))
}
