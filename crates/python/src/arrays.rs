//! The arrays of a batch of observations. They are filled without the GIL, and then given to NumPy
//! without a copy.

use numpy::ndarray::{ArrayD, IxDyn};
use numpy::{Element, IntoPyArray};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::errors::value_error;

/// A failed allocation would end the interpreter, so larger batches are refused.
const MOST_BYTES: usize = 2 << 30;

/// An observation's keys whose arrays hold bytes, in the order of [`Rows::bytes`].
const BYTES: [&str; 7] = ["board", "queue", "hold", "opponents", "afterstates", "cells", "spins"];
const REALS: [&str; 2] = ["context", "features"];

/// The shape of each key for one observation. A key without a shape is left out.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Shapes {
    bytes: [Option<Vec<usize>>; BYTES.len()],
    reals: [Option<Vec<usize>>; REALS.len()],
    byte_sizes: [usize; BYTES.len()],
    real_sizes: [usize; REALS.len()],
    actions: usize,
}

impl Shapes {
    pub(crate) fn new(actions: usize, shape_of: impl Fn(&str) -> Option<Vec<usize>>) -> Self {
        let size = |key| shape_of(key).map_or(0, |shape| shape.iter().product());
        Self {
            bytes: BYTES.map(&shape_of),
            reals: REALS.map(&shape_of),
            byte_sizes: BYTES.map(size),
            real_sizes: REALS.map(size),
            actions,
        }
    }

    pub(crate) fn iter(&self) -> impl Iterator<Item = (&'static str, &[usize])> {
        let all = BYTES.into_iter().zip(&self.bytes).chain(REALS.into_iter().zip(&self.reals));
        all.filter_map(|(key, shape)| Some((key, shape.as_deref()?)))
    }

    /// `argument` is what set the number of rows.
    pub(crate) fn require_room(&self, argument: &str, rows: usize) -> PyResult<()> {
        let reals: usize = self.real_sizes.iter().sum();
        let each = self.byte_sizes.iter().sum::<usize>() + size_of::<f32>() * reals + self.actions;
        match MOST_BYTES / each {
            most if rows > most => Err(value_error(format!(
                "`{argument}` is too large: at most {most} such observations fit in a batch's 2 GiB"
            ))),
            _ => Ok(()),
        }
    }
}

pub(crate) struct Arrays {
    bytes: [Vec<u8>; BYTES.len()],
    reals: [Vec<f32>; REALS.len()],
    mask: Vec<i8>,
}

/// Some consecutive rows of [`Arrays`].
pub(crate) struct Rows<'a> {
    shapes: &'a Shapes,
    pub(crate) bytes: [&'a mut [u8]; BYTES.len()],
    pub(crate) reals: [&'a mut [f32]; REALS.len()],
    pub(crate) mask: &'a mut [i8],
}

/// The observations by key, and the action masks.
pub(crate) type Observed<'py> = (Bound<'py, PyDict>, Bound<'py, PyAny>);

impl Arrays {
    pub(crate) fn zeros(shapes: &Shapes, rows: usize) -> Self {
        Self {
            bytes: shapes.byte_sizes.map(|size| vec![0; rows * size]),
            reals: shapes.real_sizes.map(|size| vec![0.0; rows * size]),
            mask: vec![0; rows * shapes.actions],
        }
    }

    pub(crate) fn rows<'a>(&'a mut self, shapes: &'a Shapes) -> Rows<'a> {
        Rows {
            shapes,
            bytes: self.bytes.each_mut().map(Vec::as_mut_slice),
            reals: self.reals.each_mut().map(Vec::as_mut_slice),
            mask: &mut self.mask,
        }
    }

    /// The first `rows`, or without a number the only one, with no axis for the batch.
    pub(crate) fn into_python<'py>(
        self,
        py: Python<'py>,
        shapes: &Shapes,
        rows: Option<usize>,
    ) -> PyResult<Observed<'py>> {
        let observation = PyDict::new(py);
        for ((key, shape), values) in BYTES.into_iter().zip(&shapes.bytes).zip(self.bytes) {
            if let Some(shape) = shape {
                observation.set_item(key, array(py, values, rows, shape)?)?;
            }
        }
        for ((key, shape), values) in REALS.into_iter().zip(&shapes.reals).zip(self.reals) {
            if let Some(shape) = shape {
                observation.set_item(key, array(py, values, rows, shape)?)?;
            }
        }
        Ok((observation, array(py, self.mask, rows, &[shapes.actions])?))
    }
}

impl<'a> Rows<'a> {
    /// Takes the first rows off. There must be so many.
    #[inline]
    pub(crate) fn take(&mut self, rows: usize) -> Self {
        fn front<'a, T>(slice: &mut &'a mut [T], length: usize) -> &'a mut [T] {
            slice.split_off_mut(..length).unwrap_or_default()
        }
        let shapes = self.shapes;
        Self {
            shapes,
            bytes: std::array::from_fn(|i| front(&mut self.bytes[i], rows * shapes.byte_sizes[i])),
            reals: std::array::from_fn(|i| front(&mut self.reals[i], rows * shapes.real_sizes[i])),
            mask: front(&mut self.mask, rows * shapes.actions),
        }
    }
}

/// The first `rows` of this shape, or without a number the shape alone.
pub(crate) fn array<'py, T: Element>(
    py: Python<'py>,
    mut values: Vec<T>,
    rows: Option<usize>,
    shape: &[usize],
) -> PyResult<Bound<'py, PyAny>> {
    let shape: Vec<_> = rows.into_iter().chain(shape.iter().copied()).collect();
    values.truncate(shape.iter().product());
    let array = ArrayD::from_shape_vec(IxDyn(&shape), values).map_err(value_error)?;
    Ok(array.into_pyarray(py).into_any())
}
