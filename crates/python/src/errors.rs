//! Our errors as Python's exceptions.

use std::ffi::CString;
use std::fmt::Display;
use std::io;
use std::path::{Path, PathBuf};
use std::str::FromStr;

use pyo3::exceptions::{PyRuntimeError, PyUserWarning, PyValueError};
use pyo3::prelude::*;
use stackbout_record::LoadError;

pyo3::create_exception!(stackbout, BotError, PyRuntimeError, "A bot cannot play, or has failed.");

pub(crate) fn value_error(cause: impl Display) -> PyErr {
    PyValueError::new_err(cause.to_string())
}

/// Reads the text that was given for an argument.
pub(crate) fn parse<T: FromStr<Err: Display>>(argument: &str, text: &str) -> PyResult<T> {
    text.parse().map_err(|why| value_error(format!("`{argument}` cannot be {text:?}: {why}")))
}

/// The subclass of `OSError` that fits the cause.
pub(crate) fn file_error(path: &Path, cause: &io::Error) -> PyErr {
    io::Error::new(cause.kind(), format!("{}: {cause}", path.display())).into()
}

/// An `OSError` if one of the paths cannot be opened, and otherwise a `ValueError`.
pub(crate) fn load_error(error: &LoadError, paths: &[PathBuf]) -> PyErr {
    let is_named = |path: &&PathBuf| error.to_string().starts_with(&format!("{}:", path.display()));
    match paths.iter().filter(is_named).find_map(|path| path.metadata().err()) {
        Some(cause) => io::Error::new(cause.kind(), error.to_string()).into(),
        None => value_error(error),
    }
}

/// Issues the warnings, and empties the list.
pub(crate) fn warn(py: Python, warnings: &mut Vec<String>) -> PyResult<()> {
    for warning in warnings.drain(..) {
        let message = CString::new(stackbout_record::printable(&warning).to_string())?;
        PyErr::warn(py, &py.get_type::<PyUserWarning>(), &message, 2)?;
    }
    Ok(())
}
