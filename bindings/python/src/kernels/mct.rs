//! `bitmirror.mct`.

use bitmirror::Execution;
use bitmirror::mct::{self, Rounding, Status};
use pyo3::prelude::*;

use crate::array::{ANY, Array, Object, Output, Rows};
use crate::keywords::{Dict, choose};
use crate::record::record;
use crate::runner::Runner;

/// Three float32 arrays of one shape.
fn three<'py>(name: &str, planes: &Object<'py>) -> PyResult<Vec<Array<'py>>> {
    let planes = Array::each(name, planes, 3)?;
    let shape = planes[0].shape().to_vec();
    planes.into_iter().map(|plane| plane.of(&["float32"])?.shaped(&shape)).collect()
}

fn write<'py>(planes: &[Array<'py>], rows: Rows) -> PyResult<[Output<'py>; 3]> {
    Ok([planes[0].write(rows)?, planes[1].write(rows)?, planes[2].write(rows)?])
}

fn finish(outputs: [Output<'_>; 3]) -> PyResult<()> {
    outputs.into_iter().try_for_each(|output| output.finish().map(drop))
}

/// Runs `transform` on each row of the planes, and returns what it gave for the last.
fn in_place<T: Default + Send>(
    planes: &Object<'_>,
    execution: Option<&Dict<'_>>,
    transform: impl Fn([&mut [f32]; 3], Execution) -> bitmirror::Result<T> + Sync,
) -> PyResult<T> {
    let runner = Runner::parse(execution)?;
    let arrays = three("planes", planes)?;
    let mut outputs = write(&arrays, Array::common_rows(&arrays))?;
    let [first, second, third] = outputs.each_mut().map(Output::rows);
    let mut rows = first.into_iter().zip(second).zip(third);
    let result = runner.run(planes.py(), |execution| {
        rows.try_fold(T::default(), |_, ((a, b), c)| transform([a, b, c], execution))
    })?;
    finish(outputs).map(|()| result)
}

/// Turns R, G, B into Y, Cb, Cr reversibly, in place.
#[pyfunction]
#[pyo3(signature = (planes, **execution))]
fn forward_rct(planes: &Object<'_>, execution: Option<&Dict<'_>>) -> PyResult<()> {
    in_place(planes, execution, mct::forward_rct)
}

/// Turns R, G, B into Y, Cb, Cr irreversibly, in place.
#[pyfunction]
#[pyo3(signature = (planes, **execution))]
fn forward_ict(planes: &Object<'_>, execution: Option<&Dict<'_>>) -> PyResult<()> {
    in_place(planes, execution, mct::forward_ict)
}

/// Like forward_ict, with the fused multiply-adds that later versions of j2k-metal pin.
#[pyfunction]
#[pyo3(signature = (planes, **execution))]
fn forward_ict_pinned(planes: &Object<'_>, execution: Option<&Dict<'_>>) -> PyResult<()> {
    in_place(planes, execution, mct::forward_ict_pinned)
}

/// Undoes forward_rct in place, then adds one of `addends` to each plane.
#[pyfunction]
#[pyo3(signature = (planes, addends = [0.0; 3], **execution))]
fn inverse_rct(
    planes: &Object<'_>,
    addends: [f32; 3],
    execution: Option<&Dict<'_>>,
) -> PyResult<()> {
    in_place(planes, execution, |rows, execution| mct::inverse_rct(rows, addends, execution))
}

/// Undoes forward_ict in place, then adds one of `addends` to each plane.
#[pyfunction]
#[pyo3(signature = (planes, addends = [0.0; 3], **execution))]
fn inverse_ict(
    planes: &Object<'_>,
    addends: [f32; 3],
    execution: Option<&Dict<'_>>,
) -> PyResult<()> {
    in_place(planes, execution, |rows, execution| mct::inverse_ict(rows, addends, execution))
}

/// Like inverse_ict, with the fused multiply-adds that later versions of j2k-metal pin.
#[pyfunction]
#[pyo3(signature = (planes, rounding = "none", addends = [0.0; 3], **execution))]
fn inverse_ict_pinned(
    planes: &Object<'_>,
    rounding: &str,
    addends: [f32; 3],
    execution: Option<&Dict<'_>>,
) -> PyResult<()> {
    let roundings = [("none", Rounding::None), ("nearest-even", Rounding::NearestEven)];
    let rounding = choose("rounding", rounding, &roundings)?;
    in_place(planes, execution, |rows, execution| {
        mct::inverse_ict_pinned(rows, rounding, addends, execution)
    })
}

/// The whole inverse kernel, which takes REVERSIBLE or IRREVERSIBLE and reports any other number.
#[pyfunction]
#[pyo3(signature = (planes, transform, addends = [0.0; 3], **execution))]
fn inverse<'py>(
    planes: &Object<'py>,
    transform: u32,
    addends: [f32; 3],
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let status: Status = in_place(planes, execution, |rows, execution| {
        mct::inverse(rows, transform, addends, execution)
    })?;
    record!(planes.py(), "Status", from status: code, detail)
}

/// Subtracts `sample_offset` from uint8 pixels of shape (height, width, 3), and gives their forward
/// RCT as three float32 planes. Smaller planes in `out` crop it, and larger ones pad it with black.
#[pyfunction]
#[pyo3(signature = (source, sample_offset, *, out = None, **execution))]
fn deinterleave_rct_rgb8<'py>(
    source: &Object<'py>,
    sample_offset: u32,
    out: Option<Object<'py>>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner) = (source.py(), Runner::parse(execution)?);
    let source = Array::new("source", source)?.of(&["uint8"])?.shaped(&[ANY, ANY, 3])?;
    let input = source.read(Rows::FirstAxis)?;
    let shape = [3, source.shape()[0], source.shape()[1]];
    let out = match out {
        Some(out) => out,
        None => Array::empty(py, "float32", &shape)?.object().clone(),
    };
    let arrays = three("out", &out)?;
    arrays[0].clone().shaped(&[ANY, ANY])?;
    let mut outputs = write(&arrays, Rows::FirstAxis)?;
    let (source, planes) = (input.plane(), outputs.each_mut().map(Output::plane));
    runner.run(py, |execution| {
        mct::deinterleave_rct_rgb8(source, sample_offset, planes, execution)
    })?;
    finish(outputs).map(|()| out)
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("REVERSIBLE", mct::REVERSIBLE)?;
    module.add("IRREVERSIBLE", mct::IRREVERSIBLE)?;
    module.add("Status", module.py().import("bitmirror._records")?.getattr("Status")?)?;
    module.add_function(wrap_pyfunction!(forward_rct, module)?)?;
    module.add_function(wrap_pyfunction!(forward_ict, module)?)?;
    module.add_function(wrap_pyfunction!(forward_ict_pinned, module)?)?;
    module.add_function(wrap_pyfunction!(inverse_rct, module)?)?;
    module.add_function(wrap_pyfunction!(inverse_ict, module)?)?;
    module.add_function(wrap_pyfunction!(inverse_ict_pinned, module)?)?;
    module.add_function(wrap_pyfunction!(inverse, module)?)?;
    module.add_function(wrap_pyfunction!(deinterleave_rct_rgb8, module)?)
}
