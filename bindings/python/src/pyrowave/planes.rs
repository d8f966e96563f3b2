//! The planes of a picture as NumPy arrays.

use bitmirror::pyrowave::{Chroma, PixelFormat, Shape};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;
use pyo3::types::PySlice;

use crate::array::{Array, Object};

/// Vector stores are fastest when they do not straddle cache lines.
const CACHE_LINE: usize = 64;

/// The dtype of a format's samples, and its bytes.
pub fn sample(format: PixelFormat) -> (&'static str, usize) {
    use PixelFormat::*;
    match format {
        Yuv10 | Yuv16 | P010 | Rgba16 => ("uint16", 2),
        YuvF32 => ("float32", 4),
        ScRgb => ("float16", 2),
        _ => ("uint8", 1),
    }
}

/// Interleaved samples get a third axis: four of RGBA, or two of Cb and Cr.
pub fn shapes(format: PixelFormat, shape: Shape) -> Vec<Vec<usize>> {
    let sizes = format.plane_sizes(shape);
    let count = sizes.len();
    let shape_of = |(plane, (row, rows)): (usize, (usize, usize))| {
        let samples = row / sample(format).1;
        match (plane, count) {
            (0, 1) => vec![rows, samples / 4, 4],
            (1, 2) => vec![rows, samples / 2, 2],
            _ => vec![rows, samples],
        }
    };
    sizes.enumerate().map(shape_of).collect()
}

/// New planes that follow each other in one allocation.
pub fn allocate(py: Python<'_>, format: PixelFormat, shape: Shape) -> PyResult<Vec<Array<'_>>> {
    let block = Array::empty(py, "uint8", &[format.packed_len(shape) + CACHE_LINE])?;
    let mut start =
        block.object().cast::<PyArray1<u8>>()?.data().addr().wrapping_neg() % CACHE_LINE;
    let view = |((row, rows), shape): ((usize, usize), Vec<usize>)| {
        let end = start + row * rows;
        let bytes = block.object().get_item(PySlice::new(py, start as isize, end as isize, 1))?;
        start = end;
        let samples = bytes.call_method1("view", (sample(format).0,))?;
        Array::new("plane", &samples.call_method1("reshape", (shape,))?)
    };
    format.plane_sizes(shape).zip(shapes(format, shape)).map(view).collect()
}

/// The caller's planes, unchecked but for their number. An RGB picture may come as its one array.
pub fn split<'py>(name: &str, given: &Object<'py>, count: usize) -> PyResult<Vec<Array<'py>>> {
    match Array::new(name, given) {
        Ok(array) if count == 1 => Ok(vec![array]),
        _ => Array::each(name, given, count),
    }
}

pub fn check(
    planes: Vec<Array<'_>>,
    format: PixelFormat,
    shape: Shape,
) -> PyResult<Vec<Array<'_>>> {
    let planes = planes.into_iter().zip(shapes(format, shape));
    planes.map(|(plane, shape)| plane.of(&[sample(format).0])?.shaped(&shape)).collect()
}

pub fn count(format: PixelFormat) -> usize {
    let any = Shape::new(2, 2, Chroma::Yuv420).expect("a legal shape");
    format.plane_sizes(any).len()
}
