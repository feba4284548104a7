//! Writing the small files that the terminal keeps.

use std::fs::{self, File};
use std::io::{self, Write};
use std::path::Path;

use serde::Serialize;

/// Writes a whole file or nothing. Only its owner can read it, as is so with any temporary file.
pub(crate) fn write_private(path: &Path, text: &str) -> io::Result<()> {
    let folder = path.parent().unwrap_or(path);
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    draft.as_file().sync_all()?;
    draft.persist(path)?;
    Ok(())
}

/// Adds rows to a CSV file, under a heading if it is new.
pub(crate) fn append_csv(path: &Path, rows: &[impl Serialize]) -> io::Result<()> {
    let mut file = File::options().create(true).append(true).open(path)?;
    let last = fs::read(path)?.pop();
    // An editor may have saved it without its last line ending.
    if last.is_some_and(|byte| byte != b'\n') {
        file.write_all(b"\n")?;
    }
    let mut sheet = csv::WriterBuilder::new().has_headers(last.is_none()).from_writer(file);
    for row in rows {
        sheet.serialize(row)?;
    }
    sheet.flush()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_row_never_joins_the_last_one() {
        let folder = tempfile::tempdir().unwrap();
        let path = folder.path().join("trial.csv");
        fs::write(&path, "a,b\n1,2").unwrap();
        append_csv(&path, &[(3, 4)]).unwrap();
        append_csv(&path, &[(5, 6)]).unwrap();
        assert_eq!(fs::read_to_string(&path).unwrap(), "a,b\n1,2\n3,4\n5,6\n");
    }
}
