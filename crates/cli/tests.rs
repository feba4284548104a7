//! The manual, held against the arguments and against itself.

use std::path::{Path, PathBuf};

use clap::Parser;

use crate::Cli;

/// Each page's path and text.
fn pages() -> Vec<(PathBuf, String)> {
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let docs = std::fs::read_dir(root.join("docs")).unwrap().map(|it| it.unwrap().path());
    let readmes = ["", "models", "recordings"].map(|it| root.join(it).join("README.md"));
    let paths = docs.chain(readmes).filter(|path| path.extension().is_some_and(|it| it == "md"));
    paths.map(|path| (path.clone(), std::fs::read_to_string(path).unwrap())).collect()
}

#[test]
fn every_command_in_the_manual_is_one_that_the_program_takes() {
    let (mut checked, mut wrong) = (0, Vec::new());
    for (path, text) in pages() {
        let joined = text.replace("\r\n", "\n").replace("\\\n", " ");
        for line in joined.lines() {
            let is_figure = path.ends_with("figures.md") && line.starts_with("    ");
            let command = match line.trim().strip_prefix("stackbout ") {
                Some(rest) if line.starts_with("    ") || rest.contains(" --") => rest,
                None if is_figure && !line.contains("cargo") && !line.contains("python3") => line,
                _ => continue,
            };
            let words = shell_words::split(command).unwrap();
            if let Err(error) = Cli::try_parse_from(["stackbout".into()].into_iter().chain(words)) {
                wrong.push(format!("{}: {line}\n{error}", path.display()));
            }
            checked += 1;
        }
    }
    assert!(checked > 100 && wrong.is_empty(), "{checked}: {}", wrong.join("\n"));
}

/// As GitHub makes it.
fn anchor(heading: &str) -> String {
    let kept = heading.chars().filter(|c| c.is_alphanumeric() || matches!(c, ' ' | '-' | '_'));
    kept.collect::<String>().trim().to_lowercase().replace(' ', "-")
}

#[test]
fn every_link_in_the_manual_leads_to_a_file_and_its_heading() {
    let (mut checked, mut broken) = (0, Vec::new());
    for (path, text) in pages() {
        // Code has brackets too.
        let prose: String = text.split('`').step_by(2).collect();
        let links = prose.split("](").skip(1).filter_map(|rest| Some(rest.split_once(')')?.0));
        for link in links.filter(|link| !link.starts_with("https://")) {
            let (file, wanted) = link.split_once('#').unwrap_or((link, ""));
            let file = if file.is_empty() { path.clone() } else { path.with_file_name(file) };
            let page = std::fs::read_to_string(&file).unwrap_or_default();
            let mut anchors = page.lines().filter(|line| line.starts_with('#')).map(anchor);
            if !file.exists() || !(wanted.is_empty() || anchors.any(|it| it == wanted)) {
                broken.push(format!("{}: {link}", path.display()));
            }
            checked += 1;
        }
    }
    assert!(checked > 100 && broken.is_empty(), "{checked}: {broken:#?}");
}
