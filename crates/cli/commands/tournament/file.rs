use std::path::Path;

use anyhow::{anyhow, bail};
use stackbout_engine::nearest;

use crate::config::{self, Config};

/// Reads a tournament's file: `bots`, a `seed`, terms, and `[rules]`. Returns the first two, and
/// adds the rest to `config`.
pub(crate) fn read(path: &Path, config: &mut Config) -> anyhow::Result<(Vec<String>, Option<u64>)> {
    let parse = || {
        let (mut bots, mut seed, mut sections, mut terms) =
            (Vec::new(), None, toml::Table::new(), toml::Table::new());
        for (key, value) in config::table(&config::read(path)?)? {
            match (key.to_lowercase().as_str(), value) {
                ("bots", value) => {
                    bots = value
                        .try_into()
                        .map_err(|_| anyhow!("`bots` is a list such as [\"fahey\", \"bcts\"]"))?
                }
                ("seed", value) => {
                    seed = Some(
                        value
                            .try_into()
                            .map_err(|_| anyhow!("`seed` is a whole number from 0 up"))?,
                    )
                }
                ("stackbout", _) => {}
                ("tournament", toml::Value::Table(table)) => terms.extend(table),
                ("rules", preset @ toml::Value::String(_)) => sections.extend([(
                    key,
                    toml::Table::from_iter([("preset".to_owned(), preset)]).into(),
                )]),
                (_, value @ toml::Value::Table(_)) => sections.extend([(key, value)]),
                (typed, _) if let Some(meant) = nearest(typed, ["bots", "seed"]) => {
                    bail!("there is no setting `{key}`; did you mean `{meant}`?")
                }
                (_, value) => terms.extend([(key, value)]),
            }
        }
        sections.insert("tournament".to_owned(), terms.into());
        anyhow::Ok((bots, seed, sections.to_string()))
    };
    let (bots, seed, rest) =
        parse().map_err(|error| anyhow!("{}: {}", path.display(), error.to_string().trim_end()))?;
    config.add_file(path, Ok(rest))?;
    Ok((bots, seed))
}
