//! Opening one file: a recording, or another program's games.

use std::borrow::Cow;
use std::io;
use std::path::{Path, PathBuf};

use stackbout_engine::Name;

use crate::import::{self, ImportError};
use crate::{Completion, Loaded, Recording, RecordingError, files, unknown};

/// Larger files are refused unread. An hour of play takes well under a megabyte.
const MAX_MEGABYTES: u64 = 256;

/// A file or folder that cannot be used.
#[derive(Debug, thiserror::Error)]
#[error("{}: {cause}", source_name(path))]
pub struct LoadError {
    pub(crate) path: PathBuf,
    pub(crate) cause: Cause,
}

#[derive(Debug, thiserror::Error)]
pub(crate) enum Cause {
    #[error("{0}; check the path")]
    Io(#[from] io::Error),
    #[error("it is a web address without a fumen in it; download the file, and give its path")]
    WebAddress,
    #[error("{0}; split it")]
    TooLarge(io::Error),
    #[error("it is empty")]
    Empty,
    #[error("the folder holds no games (.{0})")]
    NoGames(String),
    #[error("none of the files there can be read")]
    AllSkipped,
    #[error(
        "it seems to be {0}. It is not a stackbout recording, a TETR.IO replay, a fumen, a \
         NestrisChamps game, a KBlocks recording, a Meta-T log or decisions as JSON Lines, which \
         are what is read"
    )]
    Unknown(String),
    #[error(transparent)]
    NotUtf8(io::Error),
    #[error(transparent)]
    Recording(#[from] RecordingError),
    #[error(transparent)]
    Import(#[from] ImportError),
}

/// The fumen that was typed in place of a path, as a string or a URL.
pub(crate) fn typed_fumen(path: &Path) -> Option<&str> {
    path.to_str().filter(|text| import::fumen::recognises(text) && !path.exists())
}

/// What messages call a `PATH`. A fumen can be thousands of characters long, so it is shortened.
pub fn source_name(path: &Path) -> Cow<'_, str> {
    match typed_fumen(path) {
        Some(text) if text.len() > 60 => format!("{text:.50}...").into(),
        _ => path.to_string_lossy(),
    }
}

/// Reads the matches in a file, whose format is recognised by its content, or in a typed fumen.
pub fn load(path: &Path) -> Result<Vec<Loaded>, LoadError> {
    let loaded = match typed_fumen(path) {
        Some(text) => import::fumen::read(text, &Name::lossy("fumen")).map_err(Cause::from),
        None => read(path).and_then(|bytes| parse(bytes, stem(path))),
    };
    loaded.map_err(|cause| LoadError { path: path.to_owned(), cause })
}

/// What a file's games and players are called unless it names them.
pub(crate) fn stem(path: &Path) -> Name {
    Name::lossy(&path.file_stem().unwrap_or_default().to_string_lossy())
}

fn read(path: &Path) -> Result<Vec<u8>, Cause> {
    files::read_within(path, MAX_MEGABYTES).map_err(|error| match error.kind() {
        io::ErrorKind::FileTooLarge => Cause::TooLarge(error),
        _ => Cause::Io(error),
    })
}

pub(crate) fn parse(file: Vec<u8>, name: Name) -> Result<Vec<Loaded>, Cause> {
    let bytes = &file[..];
    if Recording::recognises(bytes) {
        let recording = Recording::from_bytes(bytes)?;
        let warning = (recording.completion() == Completion::CutShort).then(|| {
            format!(
                "it is cut short; read up to its last whole frame ({} placements)",
                recording.placements()
            )
        });
        Ok(vec![Loaded { name, recording, warnings: warning.into_iter().collect() }])
    } else if import::ngf::recognises(bytes) {
        Ok(vec![import::ngf::read(bytes, name)?])
    } else if import::kbr::recognises_binary(bytes) {
        Ok(vec![import::kbr::read_binary(bytes, name)?])
    } else {
        parse_text(file, name)
    }
}

fn parse_text(mut bytes: Vec<u8>, name: Name) -> Result<Vec<Loaded>, Cause> {
    files::tidy(&mut bytes);
    // The text up to the first byte that is not UTF-8 is enough to tell the format.
    let start = bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid());
    let read = if import::tetrio::recognises(start) {
        import::tetrio::read
    } else if import::lines::recognises(start) {
        import::lines::read
    } else if import::kbr::recognises_text(start) {
        |text: &str, name: &Name| Ok(vec![import::kbr::read_text(text, name.clone())?])
    } else if import::meta_t::recognises(start) {
        import::meta_t::read
    } else if import::fumen::recognises(start) {
        import::fumen::read
    } else if bytes.trim_ascii().is_empty() {
        return Err(Cause::Empty);
    } else {
        return Err(Cause::Unknown(unknown::describe(&bytes)));
    };
    let text = files::text_of(bytes).map_err(Cause::NotUtf8)?;
    Ok(read(&text, &name)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    const O: &[u8] = br#"{"board":[],"piece":"O","cells":[[0,0],[1,0],[0,1],[1,1]]}"#;

    fn refusal(bytes: &[u8]) -> String {
        parse(bytes.to_vec(), Name::lossy("x")).unwrap_err().to_string()
    }

    #[test]
    fn a_carriage_return_alone_ends_a_line() {
        let loaded = parse([O, O].join(&b'\r'), Name::lossy("x")).unwrap();
        assert_eq!(loaded[0].recording.placements(), 2);
    }

    #[test]
    fn the_line_that_is_not_utf8_is_named() {
        assert!(refusal(&[O, b"", b"\xe9"].join(&b'\n')).starts_with("line 3: it is not UTF-8"));
    }

    #[test]
    fn a_file_of_another_kind_is_called_what_it_is() {
        for (bytes, kind) in [
            (&b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR"[..], "an image (.png)"),
            (b"PK\x03\x04\x14\0\0\0\x08\0", "an archive (.zip); unpack it"),
            (b"%PDF-1.7\n", "a .pdf file"),
            (b"<!DOCTYPE html><title>404</title>", "a web page"),
            (br#"{"c":{"seed":"abc"},"d":"AAAA"}"#, "JSON of another kind"),
            (br#"{"type":"start","board":[],"queue":["T"]}"#, "JSON of another kind"),
            (b"name,rating\nada,1500\n", "a table of another kind"),
            (b"hello", "plain text"),
            (b"\xff\xfe{\0\"\0", "text in UTF-16; save it as UTF-8"),
            (b"\x89SBM\r\n\x1a\n\x01\0", "a stackbout model"),
            (b"\x89SBR\n\x1a\n\x01\0", "a recording whose line ends were changed"),
            (b"\x01\x02\xfe\x07", "binary data"),
        ] {
            let said = refusal(bytes);
            assert!(said.starts_with(&format!("it seems to be {kind}")), "{said}");
            assert_eq!(said.contains("UTF-8"), kind.contains("UTF-16"), "{said}");
        }
    }
}
