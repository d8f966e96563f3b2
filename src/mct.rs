//! The JPEG 2000 colour transforms of j2k-metal, in place on three planes of f32.
//!
//! | Transform | Forward | Inverse, before the addends |
//! |---|---|---|
//! | Reversible (RCT) | Y = ⌊((R + 2G) + B) · ¼⌋ | G = Y − ⌊(Cr + Cb) · ¼⌋ |
//! | | Cb = B − G | R = Cr + G |
//! | | Cr = R − G | B = Cb + G |
//! | Irreversible (ICT) | Y = (.299R + .587G) + .114B | R = 1.402Cr + Y |
//! | | Cb = (−.16875R − .33126G) + .5B | G = (−.71414Cr − .34413Cb) + Y |
//! | | Cr = (.5R − .41869G) − .08131B | B = 1.772Cb + Y |
//!
//! The RCT equals the integer one, in every arithmetic, for integers of magnitude up to 2^22.
//!
//! # Contraction
//! With [`Contraction::Fused`](crate::Contraction), each product fuses with the sum that it feeds.
//! Where two products meet, the left one fuses and the right one is rounded first. That makes the
//! forward ICT equal to [`forward_ict_pinned`]. The RCT changes only where 2G overflows.
//!
//! ```
//! use bitmirror::{Execution, mct};
//!
//! let (mut a, mut b, mut c) = ([127.0], [-128.0], [-28.0]);
//! mct::forward_rct([&mut a, &mut b, &mut c], Execution::default())?;
//! assert_eq!([a, b, c], [[-40.0], [100.0], [255.0]]);
//! mct::inverse_rct([&mut a, &mut b, &mut c], [128.0; 3], Execution::default())?;
//! assert_eq!([a, b, c], [[255.0], [0.0], [100.0]]);
//! # Ok::<(), bitmirror::Error>(())
//! ```

mod fast;
mod reference;
mod transform;

use rayon::prelude::*;

pub use transform::Rounding;

use crate::simd::Engine;
use crate::{Arithmetic, Backend, Error, Execution, Plane, PlaneMut, Result};
use transform::Transform;

/// The code of the reversible transform, for [`inverse`].
pub const REVERSIBLE: u32 = 0;
/// The code of the irreversible transform, for [`inverse`].
pub const IRREVERSIBLE: u32 = 1;

/// Pixels that are worth a trip to another thread.
const TASK: usize = 1 << 16;

/// What the inverse kernel leaves in a status buffer that started as zeros.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[must_use]
pub struct Status {
    /// 0 for success, 1 for an unknown transform.
    pub code: u32,
    /// The unknown transform's code, or 0.
    pub detail: u32,
}

/// Turns R, G, B into Y, Cb, Cr reversibly (`j2k_forward_rct`).
///
/// # Errors
/// The planes differ in length, or `execution` cannot run.
pub fn forward_rct(planes: [&mut [f32]; 3], execution: Execution) -> Result<()> {
    run(Transform::ForwardRct, planes, execution)
}

/// Turns R, G, B into Y, Cb, Cr irreversibly (`j2k_forward_ict`).
///
/// ```
/// # use bitmirror::{Execution, mct};
/// let (mut a, mut b, mut c) = ([1.0], [0.0], [0.0]);
/// mct::forward_ict([&mut a, &mut b, &mut c], Execution::default())?;
/// assert_eq!([a, b, c], [[0.299], [-0.16875], [0.5]]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// The planes differ in length, or `execution` cannot run.
pub fn forward_ict(planes: [&mut [f32]; 3], execution: Execution) -> Result<()> {
    run(Transform::ForwardIct, planes, execution)
}

/// Undoes [`forward_rct`], then adds one of `addends` to each plane.
///
/// # Errors
/// The planes differ in length, or `execution` cannot run.
pub fn inverse_rct(planes: [&mut [f32]; 3], addends: [f32; 3], execution: Execution) -> Result<()> {
    run(Transform::InverseRct(addends), planes, execution)
}

/// Undoes [`forward_ict`] as nearly as its rounded constants allow, then adds one of `addends` to
/// each plane.
///
/// ```
/// # use bitmirror::{Execution, mct};
/// let (mut a, mut b, mut c) = ([0.0], [0.0], [1.0]);
/// mct::inverse_ict([&mut a, &mut b, &mut c], [0.0, 0.0, 128.0], Execution::default())?;
/// assert_eq!([a, b, c], [[1.402], [-0.71414], [128.0]]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// The planes differ in length, or `execution` cannot run.
pub fn inverse_ict(planes: [&mut [f32]; 3], addends: [f32; 3], execution: Execution) -> Result<()> {
    run(Transform::InverseIct(addends), planes, execution)
}

/// The whole of `j2k_inverse_mct`, which takes [`REVERSIBLE`] or [`IRREVERSIBLE`] as a number.
///
/// Any other `transform` leaves the planes alone and gives the status (1, `transform`), unless
/// the planes are empty: then no thread runs that could write it.
///
/// ```
/// # use bitmirror::{Execution, mct};
/// let status = mct::inverse([&mut [1.0], &mut [2.0], &mut [3.0]], 7, [0.0; 3], Execution::default())?;
/// assert_eq!((status.code, status.detail), (1, 7));
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// The planes differ in length, or `execution` cannot run.
pub fn inverse(
    planes: [&mut [f32]; 3],
    transform: u32,
    addends: [f32; 3],
    execution: Execution,
) -> Result<Status> {
    match transform {
        REVERSIBLE => inverse_rct(planes, addends, execution)?,
        IRREVERSIBLE => inverse_ict(planes, addends, execution)?,
        _ => {
            execution.engine()?;
            if common_length(&planes)? > 0 {
                return Ok(Status { code: 1, detail: transform });
            }
        }
    }
    Ok(Status::default())
}

/// The forward ICT as j2k-metal has it from 0.8.1 on: each row is fma(c, B, fma(a, R, b · G)),
/// whatever the contraction. Only the reference has it.
///
/// # Errors
/// The planes differ in length, or `execution` names a fast backend.
pub fn forward_ict_pinned(planes: [&mut [f32]; 3], execution: Execution) -> Result<()> {
    let arithmetic = reference_only(execution)?;
    split(planes, execution, |part| {
        reference::dispatch(part, |rgb| reference::forward_ict_pinned(rgb, arithmetic));
    })
}

/// The inverse ICT as j2k-metal 0.13.1 has it: R = fma(Cr, 1.402, Y),
/// G = fma(Cr, −.71414, fma(Cb, −.34413, Y)) and B = fma(Cb, 1.772, Y), whatever the contraction.
/// Only the reference has it.
///
/// ```
/// # use bitmirror::{Execution, mct::{self, Rounding}};
/// let (mut a, mut b, mut c) = ([0.0], [0.0], [10.0]);
/// let planes = [&mut a[..], &mut b, &mut c];
/// mct::inverse_ict_pinned(planes, Rounding::NearestEven, [128.0; 3], Execution::default())?;
/// assert_eq!([a, b, c], [[142.0], [121.0], [128.0]]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// The planes differ in length, or `execution` names a fast backend.
pub fn inverse_ict_pinned(
    planes: [&mut [f32]; 3],
    rounding: Rounding,
    addends: [f32; 3],
    execution: Execution,
) -> Result<()> {
    let arithmetic = reference_only(execution)?;
    split(planes, execution, |part| {
        reference::dispatch(part, |ycc| {
            reference::inverse_ict_pinned(ycc, rounding, addends, arithmetic)
        });
    })
}

/// Subtracts `sample_offset` from packed RGB8 and writes its forward RCT
/// (`j2k_lossless_deinterleave_rct_rgb8_to_planes`).
///
/// `source` is measured in bytes, three a pixel. Smaller planes crop it. Larger ones are padded
/// with black, which is (−`sample_offset`, 0, 0). The offset is subtracted as a wrapping i32.
///
/// ```
/// # use bitmirror::{Execution, Plane, PlaneMut, mct};
/// let mut planes = [[0.0; 2]; 3];
/// let views = planes.each_mut().map(|plane| PlaneMut::packed(plane, 2, 1).unwrap());
/// let orange = Plane::packed(&[255, 128, 0], 3, 1)?;
/// mct::deinterleave_rct_rgb8(orange, 128, views, Execution::default())?;
/// assert_eq!(planes, [[-1.0, -128.0], [-128.0, 0.0], [127.0, 0.0]]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// A source row is not whole pixels, the planes differ in size, or `execution` cannot run.
pub fn deinterleave_rct_rgb8(
    source: Plane<'_, u8>,
    sample_offset: u32,
    mut planes: [PlaneMut<'_, f32>; 3],
    execution: Execution,
) -> Result<()> {
    let engine = execution.engine()?;
    if !source.width().is_multiple_of(3) {
        let bytes = source.width();
        return Err(Error::argument(format!("a row of {bytes} bytes is not whole RGB8 pixels")));
    }
    let sizes = planes.each_ref().map(|plane| (plane.width(), plane.height()));
    let (width, height) = sizes[0];
    if sizes != [(width, height); 3] {
        return Err(Error::argument(format!("the three planes differ in size: {sizes:?}")));
    }
    if width == 0 {
        return Ok(());
    }
    let fill = |(top, mut stripes): (usize, [PlaneMut<'_, f32>; 3])| {
        for y in 0..stripes[0].height() {
            let bytes = if top + y < source.height() { source.row(top + y) } else { &[] };
            let (pixels, offset) = (bytes.as_chunks().0, sample_offset as i32);
            let rows = stripes.each_mut().map(|stripe| stripe.row_mut(y));
            match engine {
                Engine::Reference(arithmetic) => {
                    reference::deinterleave(pixels, offset, rows, arithmetic);
                }
                Engine::Fast(isa) => fast::deinterleave(isa, pixels, offset, rows),
            }
        }
    };
    let rows = TASK.div_ceil(width);
    if height > rows && execution.threads() > 1 {
        let stripe = |top| (top, planes.each_mut().map(|plane| plane.take_rows(rows)));
        (0..height).step_by(rows).map(stripe).collect::<Vec<_>>().into_par_iter().for_each(fill);
    } else {
        fill((0, planes));
    }
    Ok(())
}

fn run(transform: Transform, planes: [&mut [f32]; 3], execution: Execution) -> Result<()> {
    let engine = execution.engine()?;
    split(planes, execution, |part| match engine {
        Engine::Reference(arithmetic) => reference::transform(transform, part, arithmetic),
        Engine::Fast(isa) => fast::transform(isa, transform, part),
    })
}

fn reference_only(execution: Execution) -> Result<Arithmetic> {
    match execution.backend {
        Backend::Auto | Backend::Reference => Ok(execution.arithmetic),
        backend => Err(Error::argument(format!(
            "the {backend} backend lacks the pinned transforms; the reference has them"
        ))),
    }
}

fn common_length(planes: &[&mut [f32]; 3]) -> Result<usize> {
    match planes.each_ref().map(|plane| plane.len()) {
        [a, b, c] if a == b && a == c => Ok(a),
        [a, b, c] => {
            Err(Error::argument(format!("the three planes differ in length: {a}, {b} and {c}")))
        }
    }
}

/// Gives `work` the planes, in parts if there are threads to share them.
fn split(
    planes: [&mut [f32]; 3],
    execution: Execution,
    work: impl Fn([&mut [f32]; 3]) + Sync,
) -> Result<()> {
    if common_length(&planes)? > TASK && execution.threads() > 1 {
        let [a, b, c] = planes.map(|plane| plane.par_chunks_mut(TASK));
        (a, b, c).into_par_iter().for_each(|parts| work(parts.into()));
    } else {
        work(planes);
    }
    Ok(())
}
