//! `stackbout.Rules`.

use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyList, PyMapping, PyString, PyTuple};
use stackbout_engine::{Rules, Settings};
use stackbout_protocol::Pairs;

use crate::errors::value_error;

/// Everything that decides how a match is played: `Rules("league", previews=3)`.
///
/// `rules` is a preset's name, other `Rules`, or a mapping of settings. The keywords change it.
#[pyclass(name = "Rules", module = "stackbout", frozen, eq, hash)]
#[derive(PartialEq, Hash)]
pub(crate) struct PyRules(pub(crate) Rules);

#[pymethods]
impl PyRules {
    #[new]
    #[pyo3(signature = (rules = None, /, **settings))]
    fn new(rules: Option<&Bound<PyAny>>, settings: Option<&Bound<PyDict>>) -> PyResult<Self> {
        let mut all = rules.map(settings_of).transpose()?.unwrap_or_default();
        if let Some(settings) = settings {
            all = all.and(&settings_of(settings)?);
        }
        all.rules().map(Self).map_err(value_error)
    }

    /// Every rule by name, with its value.
    #[getter]
    fn settings<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyAny>> {
        // The protocol's JSON already tells numbers and switches from words.
        let pairs = Pairs::from(Settings::of(&self.0, Rules::SETTINGS));
        let text = serde_json::to_string(&pairs).map_err(value_error)?;
        py.import("json")?.call_method1("loads", (text,))
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Rules {}>", self.0)
    }

    fn __getnewargs__<'py>(&self, py: Python<'py>) -> PyResult<(Bound<'py, PyAny>,)> {
        Ok((self.settings(py)?,))
    }
}

/// A preset's name, `Rules` or a mapping, as the text that the engine reads.
pub(crate) fn settings_of(given: &Bound<PyAny>) -> PyResult<Settings> {
    if let Ok(rules) = given.cast::<PyRules>() {
        return Ok(rules.get().0.changes());
    }
    if let Ok(preset) = given.cast::<PyString>() {
        return Ok(Settings::from_iter([("preset", preset.to_cow()?)]));
    }
    let Ok(mapping) = given.cast::<PyMapping>() else {
        return Err(PyTypeError::new_err(format!(
            "rules are a preset's name, a mapping of settings or `Rules`, not {}",
            given.get_type().name()?
        )));
    };
    let setting = |item: Bound<PyAny>| {
        let (key, value): (String, Bound<PyAny>) = item.extract()?;
        Ok((key, text_of(&value)?))
    };
    mapping.items()?.iter().map(setting).collect::<PyResult<_>>().map(Settings)
}

fn text_of(value: &Bound<PyAny>) -> PyResult<String> {
    if value.is_instance_of::<PyList>() || value.is_instance_of::<PyTuple>() {
        let items = value.try_iter()?.map(|item| Ok(item?.str()?.to_string()));
        return Ok(items.collect::<PyResult<Vec<_>>>()?.join(","));
    }
    Ok(value.str()?.to_string())
}
