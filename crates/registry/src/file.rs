//! A `BOT` that is a file: a model, a certificate or weights.

use std::path::Path;

use anyhow::{bail, ensure};
use stackbout_learner::Model;
use stackbout_prover::{Certificate, Certified};
use stackbout_record::{Recording, digest, opening, read_text, read_within, text_of};

use crate::imitator::Imitator;
use crate::player::Player;

/// Larger files are refused unread.
pub(crate) const MAX_MEGABYTES: u64 = 64;

/// Whether a file that is no model or certificate is meant as weights.
fn is_weights(path: &Path, bytes: &[u8]) -> bool {
    path.extension().is_some_and(|it| it.eq_ignore_ascii_case("toml"))
        || bytes.windows(9).any(|word| word.eq_ignore_ascii_case(b"[weights]"))
}

/// Whether a word that may be a `BOT` or a `PATH` is a path to games.
pub fn names_games(typed: &str) -> bool {
    let (path, start) = (Path::new(typed), opening(Path::new(typed)));
    let is_bot =
        Model::recognises(&start) || Certificate::recognises(&start) || is_weights(path, &start);
    path.exists() && !is_bot
}

/// For bytes that have no path, and may be a stranger's.
pub(crate) fn model_or_weights(bytes: &[u8]) -> anyhow::Result<Player> {
    if stackbout_imitate::Model::recognises(bytes) {
        Imitator::read(bytes)
    } else if Model::recognises(bytes) {
        Player::learned(bytes)
    } else if Recording::recognises(bytes) {
        bail!("it is a recording; `stackbout imitate` makes a model of it")
    } else if is_weights(Path::new(""), bytes) {
        Player::parse(&text_of(bytes.to_vec())?)
    } else {
        bail!("it is no model from `imitate` or `train`, and no weights file with [weights]")
    }
}

/// The player, and the file's checksum.
pub(crate) fn read(typed: &str) -> anyhow::Result<(Player, String)> {
    let path = Path::new(typed);
    ensure!(
        !path.is_dir(),
        "it is a folder, where a BOT belongs: a name, a file, or \"exec:python3 {}\"",
        path.join("bot.py").display()
    );
    let bytes = read_within(path, MAX_MEGABYTES)?;
    let checksum = digest(&bytes);
    // Both kinds of model begin alike.
    let player = if stackbout_imitate::Model::recognises(&bytes) {
        Imitator::read(&bytes)?
    } else if Model::recognises(&bytes) {
        Player::learned(&bytes)?
    } else if Certificate::recognises(&bytes) {
        Player::opaque(Certified::new(Certificate::read(&text_of(bytes)?)?))?
    } else if Recording::recognises(&bytes) {
        bail!("it is a recording; `stackbout imitate` makes a model of it");
    } else if path.extension().is_some_and(|it| it.eq_ignore_ascii_case("py")) {
        bail!("it is a program; write \"exec:python3 {typed}\", with the quotes");
    } else if is_weights(path, &bytes) {
        Player::parse(&read_text(path, 1)?)?
    } else {
        bail!("it is no model, certificate or weights file; for a program, write \"exec:COMMAND\"");
    };
    Ok((player, checksum))
}
