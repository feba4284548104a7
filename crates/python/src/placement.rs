//! `stackbout.Placement`.

use pyo3::prelude::*;
use stackbout_engine::{Piece, Placement, Shape, Spin};

use crate::actions::rotation;
use crate::errors::{parse, value_error};

type Cell = (usize, usize);
type Cells = (Cell, Cell, Cell, Cell);

/// The four `(x, y)` cells where a piece comes to rest, with its hold and spin.
#[pyclass(name = "Placement", module = "stackbout", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Hash)]
pub(crate) struct PyPlacement(pub(crate) Placement);

#[pymethods]
impl PyPlacement {
    #[new]
    #[pyo3(signature = (cells, hold = false, spin = None))]
    fn new(cells: Vec<[i64; 2]>, hold: bool, spin: Option<&str>) -> PyResult<Self> {
        let spin = spin.map_or(Ok(Spin::None), |spin| parse("spin", spin))?;
        let placement = Placement::from_cells(&cells).map_err(value_error)?;
        Ok(Self(placement.with_hold(hold).with_spin(spin)))
    }

    /// Row by row from the bottom. `x` counts from the left and `y` from the floor.
    #[getter]
    fn cells(&self) -> Cells {
        self.0.cells().into()
    }

    /// Whether the current piece is held, and the other one placed.
    #[getter]
    fn hold(&self) -> bool {
        self.0.hold()
    }

    /// `"mini"`, `"full"` or `None`.
    #[getter]
    fn spin(&self) -> Option<&'static str> {
        (self.0.spin() != Spin::None).then(|| self.0.spin().word())
    }

    #[getter]
    fn piece(&self) -> char {
        self.0.piece().letter()
    }

    /// The fewest clockwise rotations from flat side down that give its shape.
    #[getter]
    fn rotation(&self) -> usize {
        rotation(self.0)
    }

    /// The leftmost column.
    #[getter]
    fn x(&self) -> usize {
        self.0.x()
    }

    /// The lowest row.
    #[getter]
    fn y(&self) -> usize {
        self.0.y()
    }

    fn __repr__(&self) -> String {
        let hold = if self.hold() { ", hold=True" } else { "" };
        let spin = self.spin().map(|spin| format!(", spin='{spin}'")).unwrap_or_default();
        format!("Placement({:?}{hold}{spin})", self.0.cells())
    }

    fn __getnewargs__(&self) -> (Cells, bool, Option<&'static str>) {
        (self.cells(), self.hold(), self.spin())
    }
}

/// The cells of a piece as a preview draws it.
#[pyfunction]
pub(crate) fn shape(piece: &str) -> PyResult<Cells> {
    Ok(Shape::flat(parse::<Piece>("piece", piece)?).cells().into())
}
