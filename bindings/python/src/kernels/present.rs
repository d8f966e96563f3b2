//! `bitmirror.present`.

use std::ops::RangeInclusive;

use bitmirror::f16;
use bitmirror::present::{self, Rgb10A2};
use pyo3::prelude::*;

use crate::array::{ANY, Array, Object, Rows};
use crate::keywords::Dict;
use crate::record::record;
use crate::runner::Runner;

/// An image: four channels, or one uint32 that packs ten bits of each colour and two of alpha.
fn image<'py>(name: &str, object: &Object<'py>) -> PyResult<Array<'py>> {
    let array = Array::new(name, object)?;
    let array = array.of(&["float32", "float16", "uint8", "uint16", "uint32"])?;
    if array.dtype() == "uint32" { array.shaped(&[ANY; 2]) } else { array.shaped(&[ANY, ANY, 4]) }
}

/// Evaluates `$body` with `$plane` viewing `$memory` as the pixels of an [`image`].
macro_rules! with_pixels {
    ($plane:ident = $memory:ident of $image:ident => $body:expr) => {
        with_pixels!($plane, $memory, $image, $body;
            "float32" [f32; 4], "float16" [f16; 4], "uint8" [u8; 4], "uint16" [u16; 4], _ Rgb10A2)
    };
    ($plane:ident, $memory:ident, $image:ident, $body:expr; $($dtype:tt $pixel:ty),*) => {
        match $image.dtype().as_str() {
            $($dtype => {
                let $plane = $memory.plane::<$pixel>();
                $body
            })*
        }
    };
}

/// Copies `source` to the size and format of `out`, with its colours multiplied by `scale`.
#[pyfunction]
#[pyo3(signature = (source, scale = 1.0, *, out = None, **execution))]
fn copy<'py>(
    source: &Object<'py>,
    scale: f32,
    out: Option<&Object<'py>>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner) = (source.py(), Runner::parse(execution)?);
    let source = image("source", source)?;
    let like_source = || Array::empty(py, &source.dtype(), source.shape());
    let out = out.map_or_else(like_source, |out| image("out", out))?;
    let (input, mut output) = (source.read(Rows::FirstAxis)?, out.write(Rows::FirstAxis)?);
    with_pixels!(from = input of source => with_pixels!(to = output of out => {
        runner.run(py, |execution| present::copy(from, scale, to, execution))?
    }));
    output.finish()
}

/// Turns BT.2020 PQ into linear scRGB, where 1.0 is 80 nits. Without `out` it is float16.
#[pyfunction]
#[pyo3(signature = (source, *, out = None, **execution))]
fn pq_to_scrgb<'py>(
    source: &Object<'py>,
    out: Option<&Object<'py>>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner) = (source.py(), Runner::parse(execution)?);
    let source = image("source", source)?;
    let halves = || Array::empty(py, "float16", &[source.shape()[0], source.shape()[1], 4]);
    let out = out.map_or_else(halves, |out| image("out", out))?;
    let (input, mut output) = (source.read(Rows::FirstAxis)?, out.write(Rows::FirstAxis)?);
    with_pixels!(from = input of source => with_pixels!(to = output of out => {
        runner.run(py, |execution| present::pq_to_scrgb(from, to, execution))?
    }));
    output.finish()
}

/// Fills `out` with one colour.
#[pyfunction]
#[pyo3(signature = (colour, out, **execution))]
fn solid<'py>(
    colour: [f32; 4],
    out: &Object<'py>,
    execution: Option<&Dict<'py>>,
) -> PyResult<Object<'py>> {
    let (py, runner, out) = (out.py(), Runner::parse(execution)?, image("out", out)?);
    let mut output = out.write(Rows::FirstAxis)?;
    with_pixels!(to = output of out => {
        runner.run(py, |execution| present::solid(colour, to, execution))?
    });
    output.finish()
}

/// Writes each pixel's interpolated attribute, ((x + 0.5) / width, (y + 0.5) / height, 0, 1).
#[pyfunction]
#[pyo3(signature = (out, **execution))]
fn attribute<'py>(out: &Object<'py>, execution: Option<&Dict<'py>>) -> PyResult<Object<'py>> {
    let (py, runner, out) = (out.py(), Runner::parse(execution)?, image("out", out)?);
    let mut output = out.write(Rows::FirstAxis)?;
    with_pixels!(to = output of out => {
        runner.run(py, |execution| present::attribute(to, execution))?
    });
    output.finish()
}

/// Writes the full-screen triangle's depth to a float32 plane.
#[pyfunction]
#[pyo3(signature = (out, **execution))]
fn depth_only<'py>(out: &Object<'py>, execution: Option<&Dict<'py>>) -> PyResult<Object<'py>> {
    let (py, runner) = (out.py(), Runner::parse(execution)?);
    let mut output = Array::out(py, Some(out), "float32", &[ANY; 2])?.write(Rows::FirstAxis)?;
    let depth = output.plane();
    runner.run(py, |execution| present::depth_only(depth, execution))?;
    output.finish()
}

/// The full-screen triangle's vertex shader.
#[pyfunction]
fn vertex(py: Python<'_>, index: u32) -> PyResult<Object<'_>> {
    let vertex = present::vertex(index);
    record!(py, "Vertex", from vertex: position, attribute)
}

/// The lowest and highest red, green and blue that a conforming GPU may compute from PQ `codes`.
#[pyfunction]
fn pq_to_scrgb_interval(codes: [f32; 3]) -> Option<[(f32, f32); 3]> {
    present::pq_to_scrgb_interval(codes).map(|ranges| ranges.map(RangeInclusive::into_inner))
}

pub fn register(module: &Bound<'_, PyModule>) -> PyResult<()> {
    module.add("Vertex", module.py().import("bitmirror._records")?.getattr("Vertex")?)?;
    module.add_function(wrap_pyfunction!(copy, module)?)?;
    module.add_function(wrap_pyfunction!(pq_to_scrgb, module)?)?;
    module.add_function(wrap_pyfunction!(solid, module)?)?;
    module.add_function(wrap_pyfunction!(attribute, module)?)?;
    module.add_function(wrap_pyfunction!(depth_only, module)?)?;
    module.add_function(wrap_pyfunction!(vertex, module)?)?;
    module.add_function(wrap_pyfunction!(pq_to_scrgb_interval, module)?)
}
