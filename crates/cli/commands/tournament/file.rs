use std::path::Path;

use anyhow::{Context, anyhow, bail};
use stackbout_engine::nearest;

use crate::config::{self, Config};

const BOTS: &str = "`bots` is a list such as [\"fahey\", \"bcts\"]";
const SEED: &str = "`seed` is a whole number from 0 up";

/// Reads a tournament's file: `bots`, a `seed`, the keys of `[tournament]`, and `[rules]`. Returns the first two, and
/// adds the rest to `config`.
pub(crate) fn read(path: &Path, config: &mut Config) -> anyhow::Result<(Vec<String>, Option<u64>)> {
    let parse = || {
        let (mut bots, mut seed) = (Vec::new(), None);
        let (mut sections, mut tournament) = (toml::Table::new(), toml::Table::new());
        for (key, value) in config::table(&config::read(path)?)? {
            match (key.to_lowercase().as_str(), value) {
                ("bots", value) => bots = value.try_into().context(BOTS)?,
                ("seed", value) => seed = Some(value.try_into().context(SEED)?),
                ("stackbout", _) => {}
                ("tournament", toml::Value::Table(table)) => tournament.extend(table),
                ("rules", preset @ toml::Value::String(_)) => {
                    sections
                        .insert(key, toml::Table::from_iter([("preset".into(), preset)]).into());
                }
                (_, value @ toml::Value::Table(_)) => sections.extend([(key, value)]),
                (typed, _) if let Some(meant) = nearest(typed, ["bots", "seed"]) => {
                    bail!("there is no setting `{key}`; did you mean `{meant}`?")
                }
                (_, value) => tournament.extend([(key, value)]),
            }
        }
        sections.insert("tournament".to_owned(), tournament.into());
        anyhow::Ok((bots, seed, sections.to_string()))
    };
    let (bots, seed, rest) =
        parse().map_err(|error| anyhow!("{}: {}", path.display(), error.to_string().trim_end()))?;
    config.add_file(path, Ok(rest))?;
    Ok((bots, seed))
}
