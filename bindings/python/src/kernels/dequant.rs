//! `bitmirror.dequant`.

use bitmirror::{dequant, f16};
use pyo3::prelude::*;

use crate::array::{ANY, Array, Object, Rows};
use crate::keywords::Dict;
use crate::runner::Runner;

/// Decodes a band into `out`, a float16 or float32 array of the band's size.
///
/// `offsets` has a uint32 for each 32x32 block, row by row: where its record begins in `payload`,
/// counted in 4-byte words, or ABSENT.
#[pyfunction]
#[pyo3(signature = (offsets, payload, out, **execution))]
fn band<'py>(
    offsets: &Object<'py>,
    payload: &Object<'py>,
    out: &Object<'py>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner) = (out.py(), Runner::parse(execution)?);
    let offsets = Array::new("offsets", offsets)?.of(&["uint32"])?.read(Rows::One)?;
    let payload = Array::of_bytes("payload", payload)?.read(Rows::One)?;
    let (offsets, payload) = (offsets.slice(), payload.slice());
    let out = Array::new("out", out)?.of(&["float16", "float32"])?.shaped(&[ANY, ANY])?;
    let mut output = out.write(Rows::FirstAxis)?;
    if out.dtype() == "float16" {
        let plane = output.plane::<f16>();
        runner.run(py, |execution| dequant::band(offsets, payload, plane, execution))?;
    } else {
        let plane = output.plane::<f32>();
        runner.run(py, |execution| dequant::band(offsets, payload, plane, execution))?;
    }
    output.finish()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("ABSENT", dequant::ABSENT)?;
    module.add_function(wrap_pyfunction!(band, module)?)
}
