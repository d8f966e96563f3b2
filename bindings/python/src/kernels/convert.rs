//! `bitmirror.convert`.

use bitmirror::convert;
use pyo3::prelude::*;

use crate::array::{ANY, Array, Object, Rows};
use crate::error::invalid;
use crate::keywords::Dict;
use crate::runner::Runner;

/// Converts float32 values of any shape to uint32, saturating at 0 and at SATURATED.
#[pyfunction]
#[pyo3(signature = (values, *, out = None, **execution))]
fn saturate_u32<'py>(
    values: &Object<'py>,
    out: Option<&Object<'py>>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner) = (values.py(), Runner::parse(execution)?);
    let values = Array::new("values", values)?.of(&["float32"])?;
    let out = Array::out(py, out, "uint32", values.shape())?;
    let rows = Array::common_rows([&values, &out]);
    let (input, mut output) = (values.read(rows)?, out.write(rows)?);
    let mut rows = input.rows().into_iter().zip(output.rows());
    runner.run(py, |execution| {
        rows.try_for_each(|(values, out)| convert::saturate_u32(values, out, execution))
    })?;
    output.finish()
}

/// The whole kernel: if `n` is positive, it converts the texel at (`k`, `k`) of `source` and stores
/// it at the same place in `out`. They are float32 of 1 to 4 channels and uint32 of 4.
#[pyfunction]
#[pyo3(signature = (source, k, n, out, **execution))]
fn diagonal_texel<'py>(
    source: &Object<'py>,
    k: i32,
    n: i32,
    out: &Object<'py>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner) = (source.py(), Runner::parse(execution)?);
    let source = Array::new("source", source)?.of(&["float32"])?.shaped(&[ANY; 3])?;
    let input = source.read(Rows::FirstAxis)?;
    let mut output = Array::out(py, Some(out), "uint32", &[ANY, ANY, 4])?.write(Rows::FirstAxis)?;
    let destination = output.plane();
    macro_rules! with_channels {
        ($($channels:literal)*) => {
            match source.shape()[2] {
                $($channels => {
                    let source = input.plane::<[f32; $channels]>();
                    runner.run(py, |execution| {
                        convert::diagonal_texel(source, k, n, destination, execution)
                    })
                })*
                other => Err(invalid(format!("source has {other} channels, but must have 1 to 4"))),
            }
        };
    }
    with_channels!(1 2 3 4)?;
    output.finish()
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("SATURATED", convert::SATURATED)?;
    module.add_function(wrap_pyfunction!(saturate_u32, module)?)?;
    module.add_function(wrap_pyfunction!(diagonal_texel, module)?)
}
