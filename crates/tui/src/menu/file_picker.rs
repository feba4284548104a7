//! Choosing a file, by walking through folders or by typing its path.

use std::path::{Path, PathBuf};

use crate::form::Form;
use crate::session::Session;

/// What is being looked for.
pub(super) struct FileKind {
    pub(super) title: &'static str,
    pub(super) about: &'static str,
    pub(super) extensions: &'static [&'static str],
    /// Whether a whole folder will do too.
    pub(super) takes_folder: bool,
}

pub(super) const GAME_FILES: &[&str] =
    &["sbr", "ttrm", "ttr", "ngf", "kbr", "fumen", "jsonl", "tsv"];

#[derive(Clone)]
enum Button {
    Typed,
    Enter(PathBuf),
    Take(PathBuf),
}

/// A path as a shell would take it, or as a terminal types it when a file is dragged in.
fn typed_path(text: &str, folder: &Path) -> PathBuf {
    let quoted = ['\'', '"'].iter().find_map(|mark| text.strip_prefix(*mark)?.strip_suffix(*mark));
    let text = quoted.map_or_else(|| text.replace("\\ ", " "), str::to_owned);
    match (Path::new(&text).strip_prefix("~"), dirs::home_dir()) {
        (Ok(rest), Some(home)) => home.join(rest),
        _ => folder.join(text),
    }
}

/// The wanted files, newest first, and the folders, by name.
fn list(folder: &Path, extensions: &[&str]) -> std::io::Result<(Vec<PathBuf>, Vec<PathBuf>)> {
    let entries = std::fs::read_dir(folder)?.flatten();
    let shown = entries.filter(|it| !it.file_name().as_encoded_bytes().starts_with(b"."));
    let mut paths: Vec<_> = shown.map(|entry| entry.path()).collect();
    paths.sort();
    let (folders, mut files): (Vec<_>, Vec<_>) = paths.into_iter().partition(|it| it.is_dir());
    files.retain(|file| {
        extensions.iter().any(|it| file.extension().is_some_and(|own| own.eq_ignore_ascii_case(it)))
    });
    files.sort_by_cached_key(|it| {
        std::cmp::Reverse(it.metadata().and_then(|it| it.modified()).ok())
    });
    Ok((files, folders))
}

fn name(path: &Path) -> String {
    path.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

impl Session {
    /// Starts in `folder`, and leaves it at the last one that was shown.
    pub(super) async fn pick_file(
        &mut self,
        wanted: &FileKind,
        folder: &mut PathBuf,
    ) -> anyhow::Result<Option<PathBuf>> {
        loop {
            let mut form = Form::new(wanted.title);
            form.note(format!("{}\nIn {}", wanted.about, folder.display()));
            form.button("Open", "Opens the path below", Button::Typed);
            let path = form.field("Path", "Type or paste a path, or choose from the list", "");
            form.focus(path);
            let (files, folders) = list(folder, wanted.extensions).unwrap_or_else(|error| {
                form.complain(format!("this folder cannot be read: {error}"));
                Default::default()
            });
            if wanted.takes_folder && files.len() > 1 {
                let (label, help) =
                    (format!("All {} files here", files.len()), "And those in the folders below");
                form.button(&label, help, Button::Take(folder.clone()));
            }
            for file in files {
                form.button(&name(&file), "Opens this file", Button::Take(file));
            }
            if let Some(parent) = folder.parent() {
                form.button("../", "The folder above", Button::Enter(parent.to_owned()));
            }
            for inner in folders {
                form.button(
                    &format!("{}/", name(&inner)),
                    "Opens this folder",
                    Button::Enter(inner),
                );
            }
            let downloads = dirs::download_dir().filter(|it| it.is_dir() && it != folder);
            if let Some(downloads) = downloads {
                form.button(
                    "Downloads",
                    &downloads.to_string_lossy(),
                    Button::Enter(downloads.clone()),
                );
            }

            *folder = loop {
                let typed = match self.ask(&mut form).await? {
                    None => return Ok(None),
                    Some(Button::Take(file)) => return Ok(Some(file)),
                    Some(Button::Enter(next)) => break next,
                    Some(Button::Typed) => typed_path(form.text(path), folder),
                };
                if form.text(path).is_empty() {
                    form.complain("Type a path first, or move down to the list");
                } else if typed.is_dir() {
                    break std::path::absolute(typed)?;
                } else if typed.exists() {
                    return Ok(Some(typed));
                } else if wanted.extensions.contains(&"fumen") && form.text(path).contains('@') {
                    return Ok(Some(form.text(path).into()));
                } else {
                    form.complain(format!("there is no {}; check the path", typed.display()));
                }
            };
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_path_is_taken_as_typed_quoted_or_dragged_in() {
        let typed = |text| typed_path(text, Path::new("/here"));
        for text in [
            "my games/a.ttrm",
            "'my games/a.ttrm'",
            "\"/here/my games/a.ttrm\"",
            "my\\ games/a.ttrm",
        ] {
            assert_eq!(typed(text), Path::new("/here/my games/a.ttrm"));
        }
        assert_eq!(Some(typed("~/a.sbm")), dirs::home_dir().map(|home| home.join("a.sbm")));
    }
}
