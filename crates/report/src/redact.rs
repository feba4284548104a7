//! Taking out of a report what tells of the organiser's machine or of an entry's insides.

use std::collections::HashSet;

use serde_json::{Value, json};

const SEPARATORS: [char; 2] = ['/', '\\'];

/// A message's first line, without paths. A program's error output follows that line.
pub(crate) fn message(text: &str) -> String {
    without_paths(text.lines().next().unwrap_or_default())
}

/// The entrants' names without paths, and still each different from the others.
pub(crate) fn names(names: &[String]) -> Vec<String> {
    let mut taken = HashSet::new();
    let distinct = |name: &String| {
        let short = without_paths(name);
        let numbered = (2..).map(|number| format!("{short} ({number})"));
        let mut candidates = std::iter::once(short.clone()).chain(numbered);
        candidates.find(|it| taken.insert(it.clone())).unwrap_or_default()
    };
    names.iter().map(distinct).collect()
}

/// What the page needs of `standings.json`, with `names` in place of the `typed` ones. Other keys
/// are dropped, so that none that is added later can slip through.
pub(crate) fn tables(mut tables: Value, typed: &[String], names: &[String]) -> Value {
    let mut take = |key| tables.get_mut(key).map(Value::take).unwrap_or_default();
    let (mut standings, mut left_out) = (take("standings"), take("left_out"));
    for name in each(&mut standings, "name") {
        *name = typed.iter().position(|it| name == it).map(|index| names[index].clone()).into();
    }
    for reason in each(&mut left_out, "reason") {
        *reason = reason.as_str().map(message).into();
    }
    json!({
        "about": take("about").as_str().map(about),
        "standings": standings,
        "cross": take("cross"),
        "sprt": take("sprt"),
        "left_out": left_out,
    })
}

fn each<'a>(list: &'a mut Value, key: &'a str) -> impl Iterator<Item = &'a mut Value> {
    list.as_array_mut().into_iter().flatten().filter_map(move |item| item.get_mut(key))
}

/// What a tournament was, without the seed from which its pieces could be worked out.
fn about(text: &str) -> String {
    Vec::from_iter(text.split("; ").filter(|part| !part.starts_with("seed "))).join("; ")
}

/// A path can hold spaces, so all goes from the start of the first one to the last separator.
fn without_paths(text: &str) -> String {
    let (Some(first), Some(last)) = (text.find(SEPARATORS), text.rfind(SEPARATORS)) else {
        return text.to_owned();
    };
    let before = text[..first].trim_end_matches(|c| !" :=\"'`(".contains(c));
    format!("{before}…{}", &text[last..])
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_last_name_of_a_path_is_left() {
        for (text, left) in [
            ("bcts", "bcts"),
            ("exec:python3 /home/Jo Ng/bot.py -v", "exec:python3 …/bot.py -v"),
            ("exec:entries/ada/run", "exec:…/run"),
            ("élève/m.sbm", "…/m.sbm"),
            (r"cannot start `C:\Users\jo\a.exe`: no", r"cannot start `C:…\a.exe`: no"),
            ("it ended\nits error output ends:\n  secret", "it ended"),
        ] {
            assert_eq!(message(text), left);
        }
    }

    #[test]
    fn entrants_stay_apart() {
        let typed = ["a/m.sbm", "b/m.sbm", "c"].map(String::from);
        assert_eq!(names(&typed), ["…/m.sbm", "…/m.sbm (2)", "c"]);
    }

    #[test]
    fn the_tables_lose_the_seed_and_all_paths() {
        let whole = json!({
            "about": "swiss of versus; seed 7; shard 1/2",
            "seed": 7,
            "standings": [{"name": "/jo/m.sbm", "wins": 1}],
            "left_out": [{"name": "bob", "reason": "no /jo/bob/run\nTraceback"}],
        });
        let left = json!({
            "about": "swiss of versus; shard 1/2",
            "standings": [{"name": "m", "wins": 1}],
            "left_out": [{"name": "bob", "reason": "no …/run"}],
            "cross": null,
            "sprt": null,
        });
        assert_eq!(tables(whole, &["/jo/m.sbm".into()], &["m".into()]), left);
    }
}
