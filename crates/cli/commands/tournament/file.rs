use std::path::{Path, PathBuf};

use anyhow::{Context, anyhow, bail};
use stackbout_engine::nearest;

use crate::config::{self, Config};

const BOTS: &str = "`bots` is a list such as [\"fahey\", \"bcts\"]";
const ENTRIES: &str = "`entries` is the name of a folder, in quotes";
const SEED: &str = "`seed` is a whole number from 0 up";

/// What a tournament's file holds beside settings.
#[derive(Default)]
pub(crate) struct TournamentFile {
    pub(super) bots: Vec<String>,
    pub(super) entries: Option<PathBuf>,
    pub(super) seed: Option<u64>,
}

/// Reads the file, and adds its keys of `[tournament]` and its `[rules]` to `config`.
pub(crate) fn read(path: &Path, config: &mut Config) -> anyhow::Result<TournamentFile> {
    let parse = || {
        let mut file = TournamentFile::default();
        let (mut sections, mut tournament) = (toml::Table::new(), toml::Table::new());
        for (key, value) in config::table(&config::read(path)?)? {
            match (key.to_lowercase().as_str(), value) {
                ("bots", value) => file.bots = value.try_into().context(BOTS)?,
                ("entries", value) => file.entries = Some(value.try_into().context(ENTRIES)?),
                ("seed", value) => file.seed = Some(value.try_into().context(SEED)?),
                ("stackbout", _) => {}
                ("tournament", toml::Value::Table(table)) => tournament.extend(table),
                ("rules", preset @ toml::Value::String(_)) => {
                    sections
                        .insert(key, toml::Table::from_iter([("preset".into(), preset)]).into());
                }
                (setting, value) if setting.starts_with("sandbox") && !value.is_table() => {
                    let section = sections.entry("sandbox").or_insert(toml::Table::new().into());
                    section.as_table_mut().map(|section| section.insert(key, value));
                }
                (_, value @ toml::Value::Table(_)) => sections.extend([(key, value)]),
                (typed, _) if let Some(meant) = nearest(typed, ["bots", "entries", "seed"]) => {
                    bail!("there is no setting `{key}`; did you mean `{meant}`?")
                }
                (_, value) => tournament.extend([(key, value)]),
            }
        }
        sections.insert("tournament".to_owned(), tournament.into());
        anyhow::Ok((file, sections.to_string()))
    };
    let (file, rest) =
        parse().map_err(|error| anyhow!("{}: {}", path.display(), error.to_string().trim_end()))?;
    config.add_file(path, Ok(rest))?;
    Ok(file)
}
