//! Pictures in a NumPy array.
//!
//! Its elements in row-major order are the raw frames, whatever its shape. Only an array whose
//! last axes are (rows, columns, 3) is read otherwise: as Y, Cb and Cr of each pixel.

use std::io::Read;

use crate::Result;
use crate::base::error::ensure;
use crate::files::npy::Array;
use crate::oracle::coding::Coding;
use crate::pyrowave::{Chroma, PixelFormat, Shape};

/// Whether the elements can be samples of `coding`. Wide integers can be any codes.
pub(super) fn holds(array: &Array, coding: Coding) -> bool {
    array.is_float == coding.bits.is_none()
        && (array.is_float || array.element_len >= coding.sample_len())
}

/// The format that the elements' type suggests, where `usual` is the stream's.
pub(super) fn format(array: &Array, usual: PixelFormat) -> PixelFormat {
    match (array.is_float, array.element_len, usual) {
        (true, ..) => PixelFormat::YuvF32,
        (_, 1, _) => PixelFormat::Yuv8,
        (_, 2, PixelFormat::Yuv8) => PixelFormat::Yuv16,
        _ => usual,
    }
}

/// Fills the empty `picture` with up to one picture's elements, as the samples of `coding`.
pub(super) fn read_picture(
    array: &Array,
    input: &mut impl Read,
    shape: Shape,
    coding: Coding,
    mut picture: Vec<u8>,
) -> Result<Vec<u8>> {
    const BATCH: usize = 1 << 12;
    let format = coding.format;
    let (len, size) = (format.packed_len(shape), coding.sample_len());
    let mut batch = Vec::new();
    while picture.len() < len {
        let wanted = BATCH.min((len - picture.len()) / size) * array.element_len;
        batch.clear();
        input.by_ref().take(wanted as u64).read_to_end(&mut batch)?;
        for element in batch.chunks_exact(array.element_len) {
            let sample = array.sample(element);
            ensure!(sample >> (8 * size) == 0, "the array holds a number that is no {format} code");
            picture.extend(&sample.to_le_bytes()[..size]);
        }
        if batch.len() < wanted {
            return Ok(picture);
        }
    }
    let pixels = [shape.height() as u64, shape.width() as u64, 3];
    if shape.chroma() == Chroma::Yuv444 && array.axes.ends_with(&pixels) {
        let plane = |plane| picture.chunks(size).skip(plane).step_by(3).flatten();
        return Ok((0..3).flat_map(plane).copied().collect());
    }
    Ok(picture)
}
