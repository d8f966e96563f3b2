//! The planes of a picture as NumPy arrays.

use bitmirror::pyrowave::{Chroma, PixelFormat, Shape};
use numpy::{PyArray1, PyArrayMethods};
use pyo3::prelude::*;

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

/// New planes that follow each other in one allocation, which `fill` gets as a whole.
pub fn fill_new<'py, T>(
    py: Python<'py>,
    format: PixelFormat,
    shape: Shape,
    fill: impl FnOnce(&mut [u8]) -> PyResult<T>,
) -> PyResult<(Vec<Object<'py>>, T)> {
    let len = format.packed_len(shape);
    let block = Array::empty(py, "uint8", &[len + CACHE_LINE])?;
    let block = block.object().cast::<PyArray1<u8>>()?;
    let mut start = block.data().addr().wrapping_neg() % CACHE_LINE;
    let filled = fill(&mut block.try_readwrite()?.as_slice_mut()?[start..][..len])?;
    let view = |((row, rows), shape): ((usize, usize), Vec<usize>)| {
        let plane = block.get_type().call1((shape, sample(format).0, block, start));
        start += row * rows;
        plane
    };
    let planes = format.plane_sizes(shape).zip(shapes(format, shape)).map(view);
    Ok((planes.collect::<PyResult<_>>()?, filled))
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
