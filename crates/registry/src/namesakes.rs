//! Names for bots whose files have the same stem, such as `a/m.sbm` and `b/m.sbm`.

use std::path::{Component, Path};

use stackbout_engine::Name;

use crate::NamedBot;

/// Adds to such names as much of their paths as tells them apart.
pub(crate) fn tell_apart(bots: &mut [NamedBot]) {
    let better = |bot: &NamedBot| {
        let path = file_of(bot)?;
        let others = bots.iter().filter(|other| other.name == bot.name).filter_map(file_of);
        qualified(&bot.name, path, &others.filter(|other| *other != path).collect::<Vec<_>>())
    };
    let names: Vec<_> = bots.iter().map(better).collect();
    for (bot, name) in bots.iter_mut().zip(names) {
        bot.name = name.unwrap_or_else(|| bot.name.clone());
    }
}

/// The file that it is named after, unless it was given a name.
fn file_of(bot: &NamedBot) -> Option<&Path> {
    let after_prefixes = || bot.label.rsplit(':').next().unwrap_or_default();
    let path = Path::new(bot.program().map_or_else(after_prefixes, |program| program.script()));
    (bot.label != bot.name.as_str() && path.is_file()).then_some(path)
}

fn qualified(name: &Name, path: &Path, others: &[&Path]) -> Option<Name> {
    // From the innermost outwards.
    let folders = |path: &Path| -> Vec<String> {
        let parts = path.components().rev().skip(1).filter(|it| *it != Component::CurDir);
        parts.map(|part| part.as_os_str().to_string_lossy().into_owned()).collect()
    };
    let (own, mut name) = (folders(path), name.to_string());
    let mut depth = 0;
    for other in others {
        let theirs = folders(other);
        if theirs != own {
            depth = depth.max(1 + own.iter().zip(&theirs).take_while(|(a, b)| a == b).count());
        } else if other.extension() != path.extension() {
            name = path.file_name()?.to_string_lossy().into_owned();
        }
    }
    for folder in own.iter().take(depth) {
        name = format!("{}/{name}", folder.trim_end_matches('/'));
    }
    name.parse().ok()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_has_as_much_of_its_path_as_it_needs() {
        let name = |path: &str, others: &[&str]| {
            let others: Vec<_> = others.iter().map(Path::new).collect();
            qualified(&Name::lossy("m"), Path::new(path), &others).unwrap().to_string()
        };
        assert_eq!(name("runs/a/m.sbm", &["runs/b/m.sbm"]), "a/m");
        assert_eq!(name("a/best/m.sbm", &["b/best/m.sbm", "m.sbm"]), "a/best/m");
        assert_eq!(name("./m.sbm", &["b/m.sbm"]), "m");
        assert_eq!(name("a/m.sbm", &["a/m.toml"]), "m.sbm");
        assert_eq!(name("a/m.sbm", &[]), "m");
    }
}
