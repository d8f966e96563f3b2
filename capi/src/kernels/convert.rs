//! The saturating conversion from float to u32.

use bitmirror::convert;

use super::image::{BITMIRROR_TYPE_F32, BITMIRROR_TYPE_U32, Image, bitmirror_image};
use crate::context::{bitmirror_context, run};
use crate::pointers::{disjoint, slice, slice_mut, span};
use crate::status::{Failure, Result, bitmirror_status, guard};

/// Truncates `len` floats to 0 through 0xffffff00, with 0 for a NaN. The buffers must not overlap.
///
/// # Safety
/// `context` is null or live. `input` is readable and `output` is writable for `len` values.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_convert_saturate_u32(
    context: *const bitmirror_context,
    input: *const f32,
    output: *mut u32,
    len: usize,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers, and overlaps are refused.
    guard(|| unsafe {
        disjoint(&[span(input, len, "input")?, span(output, len, "output")?])?;
        let (input, output) = (slice(input, len, "input")?, slice_mut(output, len, "output")?);
        run(context, |execution| convert::saturate_u32(input, output, execution))
    })
}

/// Tint's whole kernel: if `n` is positive, it converts texel (k, k) of `source`, which has 1 to 4
/// `channels` of F32, into texel (k, k) of `destination`, which has four U32. A `k` or `n` above
/// 2147483640, with which the kernel never ends, is an error.
///
/// # Safety
/// `context` is null or live. Each image has its `len` bytes, and nothing else uses the rows of
/// `destination`.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn bitmirror_convert_diagonal_texel(
    context: *const bitmirror_context,
    source: *const bitmirror_image,
    channels: u32,
    k: i32,
    n: i32,
    destination: *const bitmirror_image,
) -> bitmirror_status {
    // SAFETY: the caller vouches for the pointers.
    guard(|| unsafe {
        let source = Image::read(source, "source")?.of_type(BITMIRROR_TYPE_F32)?;
        let destination = Image::read(destination, "destination")?.of_type(BITMIRROR_TYPE_U32)?;
        let kernel = match channels {
            1 => diagonal_texel::<1>,
            2 => diagonal_texel::<2>,
            3 => diagonal_texel::<3>,
            4 => diagonal_texel::<4>,
            _ => {
                return Err(Failure::argument(format!(
                    "a texel has 1 to 4 channels, not {channels}"
                )));
            }
        };
        kernel(context, source, destination, k, n)
    })
}

/// # Safety
/// As for `bitmirror_convert_diagonal_texel`.
unsafe fn diagonal_texel<const CHANNELS: usize>(
    context: *const bitmirror_context,
    source: Image,
    destination: Image,
    k: i32,
    n: i32,
) -> Result<()> {
    let (source, destination) = (source.grid::<[f32; CHANNELS]>()?, destination.grid()?);
    disjoint(&[source.span.clone(), destination.span.clone()])?;
    // SAFETY: the caller vouches for the pointers, and the images do not overlap.
    unsafe {
        let (source, destination) = (source.plane()?, destination.plane_mut()?);
        run(context, |execution| convert::diagonal_texel(source, k, n, destination, execution))
    }
}
