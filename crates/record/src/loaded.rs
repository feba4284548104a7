use stackbout_engine::Name;

use crate::Recording;

/// A match from a file.
#[derive(Clone, Debug)]
pub struct Loaded {
    /// The file's stem, or the match's own name in a file of several.
    pub name: Name,
    pub recording: Recording,
    /// What the user should know, such as that the file was cut short.
    pub warnings: Vec<String>,
}
