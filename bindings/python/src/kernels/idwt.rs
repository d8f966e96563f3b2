//! `bitmirror.idwt`.

use bitmirror::f16;
use bitmirror::idwt::{self, Shift};
use pyo3::prelude::*;

use crate::array::{ANY, Array, Object, Rows};
use crate::keywords::{Dict, choose};
use crate::runner::Runner;

/// Synthesises one level from its LL, HL, LH and HH `bands`, all float16 or all float32.
///
/// The result is float32, of twice their width and height. A smaller `out` gets its top left.
/// `shift="dc"` adds 0.5, which makes it the picture.
#[pyfunction]
#[pyo3(signature = (bands, shift = "none", *, out = None, **execution))]
fn level<'py>(
    bands: &Object<'py>,
    shift: &str,
    out: Option<&Object<'py>>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner) = (bands.py(), Runner::parse(execution)?);
    let shift = choose("shift", shift, &[("none", Shift::None), ("dc", Shift::Dc)])?;
    let bands = Array::each("bands", bands, 4)?;
    let first = bands[0].clone().of(&["float16", "float32"])?.shaped(&[ANY, ANY])?;
    let read =
        |band: Array<'py>| band.of(&[&first.dtype()])?.shaped(first.shape())?.read(Rows::FirstAxis);
    let inputs = bands.into_iter().map(read).collect::<PyResult<Vec<_>>>()?;
    let shape = if out.is_some() { [ANY; 2] } else { [0, 1].map(|axis| 2 * first.shape()[axis]) };
    let mut output = Array::out(py, out, "float32", &shape)?.write(Rows::FirstAxis)?;
    let plane = output.plane();
    if first.dtype() == "float16" {
        let bands = std::array::from_fn(|band| inputs[band].plane::<f16>());
        runner.run(py, |execution| idwt::level(bands, shift, plane, execution))?;
    } else {
        let bands = std::array::from_fn(|band| inputs[band].plane::<f32>());
        runner.run(py, |execution| idwt::level(bands, shift, plane, execution))?;
    }
    output.finish()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add_function(wrap_pyfunction!(level, module)?)
}
