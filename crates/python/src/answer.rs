//! What a Python function may return for a position.

use numpy::{AllowTypeChange, PyArrayLikeDyn};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::PyDict;
use stackbout_bots::best_by;
use stackbout_engine::Placement;

use crate::errors::value_error;
use crate::placement::PyPlacement;
use crate::position::Position;

/// A legal placement.
#[derive(Clone)]
pub(crate) struct Answer {
    pub(crate) placement: Placement,
    /// Those above zero, with a sum of 1. There are none if the function gave none.
    pub(crate) chances: Vec<(Placement, f64)>,
}

impl Answer {
    pub(crate) fn ask(function: &Bound<PyAny>, position: &Position) -> PyResult<Self> {
        let returned = function.call1((position.clone(),))?;
        let (placement, chances) = if let Ok(placement) = returned.cast::<PyPlacement>() {
            (Some(placement.get().0), Vec::new())
        } else if let Ok((placement, chances)) = returned.extract::<(PyPlacement, Bound<PyAny>)>() {
            (Some(placement.0), chances_of(position, &chances)?)
        } else {
            let chances = chances_of(position, &returned)?;
            (best_by(&chances, |it| it.1).map(|it| it.0), chances)
        };
        let placement = placement.ok_or_else(|| value_error("there are no chances"))?;
        position.require_legal(placement)?;
        Ok(Self { placement, chances })
    }
}

/// Reads a dict from placements to weights, or a weight for each of the position's placements.
pub(crate) fn chances_of(
    position: &Position,
    given: &Bound<PyAny>,
) -> PyResult<Vec<(Placement, f64)>> {
    let mut chances = Vec::new();
    if let Ok(dict) = given.cast::<PyDict>() {
        for (placement, chance) in dict {
            let placement = placement.cast::<PyPlacement>()?.get().0;
            position.require_legal(placement)?;
            chances.push((placement, chance.extract()?));
        }
    } else {
        let weights = given.extract::<PyArrayLikeDyn<f64, AllowTypeChange>>().ok();
        let Some(weights) = weights.filter(|weights| weights.as_array().ndim() > 0) else {
            return Err(PyTypeError::new_err(format!(
                "a bot returns one of `position.placements`, or their chances, not {}; a function \
                 that returns actions needs `stackbout.Policy`",
                given.get_type().name()?
            )));
        };
        let (weights, legal) = (weights.as_array(), position.legal());
        if weights.shape() != [legal.len()] {
            return Err(value_error(format!(
                "the chances have the shape {:?}, but there are {} placements",
                weights.shape(),
                legal.len()
            )));
        }
        chances.extend(legal.into_iter().zip(weights.iter().copied()));
    }
    let sum: f64 = chances.iter().map(|it| it.1).sum();
    if !(sum > 0.0 && sum.is_finite()) || chances.iter().any(|it| it.1 < 0.0) {
        return Err(value_error(
            "chances are finite and not negative, and one is above 0; for logits, take a softmax",
        ));
    }
    let possible = chances.into_iter().filter(|it| it.1 > 0.0);
    Ok(possible.map(|(placement, weight)| (placement, weight / sum)).collect())
}
