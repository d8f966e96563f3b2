//! Tint's saturating conversion from f32 to u32, and the kernel of Dawn's tests that holds it.
//!
//! | Input | Result |
//! |---|---|
//! | NaN, negative, or below 1 | 0 |
//! | 1 to 4294967040 | truncated |
//! | larger, or +∞ | [`SATURATED`], which is **not** `u32::MAX` |
//!
//! Nothing here multiplies or adds, so every [`Arithmetic`](crate::Arithmetic) gives the same bits.

mod fast;
mod limits;
mod reference;

use rayon::prelude::*;

pub use limits::SATURATED;

use crate::simd::Engine;
use crate::{Error, Execution, Plane, PlaneMut, Result};
use limits::LAST_REACHABLE;

/// Values that are worth a trip to another thread.
const TASK: usize = 1 << 17;

/// Converts each value of `input`.
///
/// ```
/// use bitmirror::{Execution, convert};
///
/// let mut output = [0; 4];
/// convert::saturate_u32(&[-1.0, 2.9, 1e30, f32::NAN], &mut output, Execution::default())?;
/// assert_eq!(output, [0, 2, 0xffff_ff00, 0]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// The lengths differ, or `execution` cannot run.
pub fn saturate_u32(input: &[f32], output: &mut [u32], execution: Execution) -> Result<()> {
    let engine = execution.engine()?;
    if input.len() != output.len() {
        let (values, room) = (input.len(), output.len());
        return Err(Error::argument(format!("{values} values do not fit an output of {room}")));
    }
    let convert = |(input, output): (&[f32], &mut [u32])| match engine {
        Engine::Reference(_) => reference::saturate_all(input, output),
        Engine::Fast(isa) => fast::saturate_all(isa, input, output),
    };
    if input.len() > TASK && execution.threads() > 1 {
        input.par_chunks(TASK).zip(output.par_chunks_mut(TASK)).for_each(convert);
    } else {
        convert((input, output));
    }
    Ok(())
}

/// The whole kernel (`for_loop_detection`): if `n` is positive, it converts the texel at
/// (`k`, `k`) of `source` and stores it at the same place in `destination`.
///
/// `k` and `n` are the uniform's `i3.x` and `i3.z`. The source has 1 to 4 `CHANNELS`; missing
/// ones read as (0, 0, 0, 1). As in Metal, a read outside the source gives zero in the channels
/// that it has, and a write outside the destination is dropped.
///
/// ```
/// # use bitmirror::{Execution, Plane, PlaneMut, convert};
/// let source = Plane::packed(&[[0.0], [1.0], [2.0], [3.5]], 2, 2)?;
/// let mut texels = [[9; 4]; 4];
/// let destination = PlaneMut::packed(&mut texels, 2, 2)?;
/// convert::diagonal_texel(source, 1, 8, destination, Execution::default())?;
/// assert_eq!(texels, [[9; 4], [9; 4], [9; 4], [3, 0, 0, 1]]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// `k` or `n` is above 2147483640, where the kernel never ends; `CHANNELS` is out of range; or
/// `execution` cannot run.
pub fn diagonal_texel<const CHANNELS: usize>(
    source: Plane<'_, [f32; CHANNELS]>,
    k: i32,
    n: i32,
    mut destination: PlaneMut<'_, [u32; 4]>,
    execution: Execution,
) -> Result<()> {
    let engine = execution.engine()?;
    if !(1..=4).contains(&CHANNELS) {
        return Err(Error::argument(format!("a texel has 1 to 4 channels, not {CHANNELS}")));
    }
    for (name, limit) in [("k", k), ("n", n)] {
        if limit > LAST_REACHABLE {
            return Err(Error::argument(format!(
                "the kernel never ends with {name} = {limit}: its loop counter wraps past \
                 {LAST_REACHABLE}"
            )));
        }
    }
    match engine {
        Engine::Reference(_) => reference::threadgroup(source, &mut destination, k, n),
        Engine::Fast(isa) => fast::diagonal_texel(isa, source, &mut destination, k, n),
    }
    Ok(())
}
