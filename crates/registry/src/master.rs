//! `master`, and its forms `master:BUDGET` and `master:BUDGET:FILE`.

use std::path::Path;
use std::sync::Arc;

use stackbout_master::{Budget, Master, Model};
use stackbout_record::{digest, read_within};

use crate::built_in::champion;
use crate::file::MAX_MEGABYTES;

pub(crate) fn with_budget(budget: Budget) -> anyhow::Result<Master> {
    Ok(Master::new(budget, Arc::new(champion()?.map(|spec| spec.factory()))))
}

/// The budget and the path of a network, if this is one of the forms.
pub(crate) fn split(typed: &str) -> Option<(&str, Option<&str>)> {
    let (name, rest) = typed.split_once(':')?;
    if !name.trim().eq_ignore_ascii_case("master") {
        return None;
    }
    let begins_path = |at: &usize| {
        let part = rest[at + 1..].split(':').next().unwrap_or_default();
        part.contains(char::is_alphabetic)
    };
    Some(match rest.match_indices(':').map(|(at, _)| at).find(begins_path) {
        Some(at) => (&rest[..at], Some(&rest[at + 1..])),
        None => (rest, None),
    })
}

/// Gives the bot this network, and returns the file's checksum.
pub(crate) fn load(bot: &mut Master, path: &str) -> anyhow::Result<String> {
    let bytes = read_within(Path::new(path), MAX_MEGABYTES)?;
    bot.model = Some(Arc::new(Model::from_bytes(&bytes)?));
    Ok(digest(&bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_path_begins_after_the_budget_and_the_threads() {
        assert_eq!(split("Master:5ms"), Some(("5ms", None)));
        assert_eq!(split("master:5ms:4"), Some(("5ms:4", None)));
        assert_eq!(split("master:500:new.bin"), Some(("500", Some("new.bin"))));
        assert_eq!(split(r"master:1s:2:C:\new.bin"), Some(("1s:2", Some(r"C:\new.bin"))));
        assert_eq!(split("plan:5:master"), None);
    }
}
