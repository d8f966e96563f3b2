//! `idwt`: one level of PyroWave's inverse CDF 9/7 wavelet transform.
//!
//! The kernel is Hans-Kristian Arntzen's, from PyroWave, as punktfunk ported it to Metal. It
//! interleaves four bands, rounds to f16, lifts the columns, rounds, lifts the rows and rounds.
//! Edges mirror without repeating the edge sample. A lifting pass is, in f32:
//!
//! ```text
//! even *= K                         odd *= 1 / K
//! even -= DELTA * (left + right)    odd -= GAMMA * (left + right)
//! even -= BETA  * (left + right)    odd -= ALPHA * (left + right)
//! ```
//!
//! Under [`Contraction::Fused`](crate::Contraction::Fused), each `x -= c * (left + right)` is
//! `fma(-c, left + right, x)`; the two scalings stay multiplies of their own.

pub(crate) mod fast;
pub(crate) mod reference;
mod shift;

use std::ops::RangeInclusive;

pub use shift::Shift;

use crate::simd::Engine;
use crate::{Coefficient, Error, Execution, Plane, PlaneMut, Result};

/// Those of the format. Below them the mirror would have to fold twice.
const BAND_SIDES: RangeInclusive<usize> = 4..=8192;

/// Synthesises one level from its `bands`: LL, HL (high in x), LH (high in y) and HH.
///
/// The result has twice the bands' width and height. A smaller `output` gets its top left.
///
/// ```
/// use bitmirror::{Execution, Plane, PlaneMut, idwt};
///
/// let (flat, zero) = (Plane::packed(&[0.25f32; 16], 4, 4)?, Plane::packed(&[0.0; 16], 4, 4)?);
/// let mut picture = [0.0; 64];
/// let output = PlaneMut::packed(&mut picture, 8, 8)?;
/// idwt::level([flat, zero, zero, zero], idwt::Shift::Dc, output, Execution::default())?;
/// assert_eq!(picture, [0.75; 64]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// The bands differ in size, a side of theirs is outside 4 to 8192, or `output` is too large.
pub fn level<T: Coefficient>(
    bands: [Plane<'_, T>; 4],
    shift: Shift,
    output: PlaneMut<'_, f32>,
    execution: Execution,
) -> Result<()> {
    let engine = execution.engine()?;
    let sizes = bands.map(|band| (band.width(), band.height()));
    let (width, height) = sizes[0];
    if sizes != [(width, height); 4] {
        return Err(Error::argument(format!("the four bands differ in size: {sizes:?}")));
    }
    if !BAND_SIDES.contains(&width) || !BAND_SIDES.contains(&height) {
        return Err(Error::argument(format!(
            "the bands are {width}x{height}, but each side must be 4 to 8192"
        )));
    }
    if output.width() > 2 * width || output.height() > 2 * height {
        return Err(Error::argument(format!(
            "bands of {width}x{height} cannot fill an output of {}x{}",
            output.width(),
            output.height()
        )));
    }
    match engine {
        Engine::Reference(_) => reference::dispatch(bands, shift, output, execution),
        Engine::Fast(isa) => fast::level(isa, bands, shift, output, execution),
    }
    Ok(())
}
