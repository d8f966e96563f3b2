//! SharpEmu's fixed presentation shaders: one triangle over the whole target, and what fills it.
//!
//! The shaders that read a source use a linear, clamp-to-edge sampler. Pixel x of a target W wide
//! samples a source w wide at texel coordinate (x + 0.5) · w / W, computed in f64 and rounded to
//! f32, as [`sample`](crate::sample) describes. A source of the target's own size is read texel
//! for texel, unfiltered.
//!
//! Stores round as the [`Arithmetic`](crate::Arithmetic) says for the target's [`Pixel`] format.
//!
//! # Contraction
//! With [`Contraction::Fused`](crate::Contraction), the PQ curve's c2 − c3 · p is one fma, a row of
//! the colour matrix is fma(b, m2, fma(r, m0, g · m1)), and filtering fuses as in `sample`.
//!
//! ```
//! use bitmirror::{Execution, Plane, PlaneMut, f16, present};
//!
//! // 10000 nits and opaque, then black and transparent.
//! let codes = [[u16::MAX; 4], [0; 4]];
//! let mut linear = [[f16::ZERO; 4]; 2];
//! let target = PlaneMut::packed(&mut linear, 2, 1)?;
//! present::pq_to_scrgb(Plane::packed(&codes, 2, 1)?, target, Execution::default())?;
//! assert_eq!(linear[0].map(f32::from), [125.0, 125.0, 125.0, 1.0]);
//! assert_eq!(linear[1].map(f32::from), [0.0; 4]);
//! # Ok::<(), bitmirror::Error>(())
//! ```

mod fast;
mod interval;
mod pass;
mod pixel;
mod pq;
mod reference;

pub(crate) use fast::light_of_pq_codes;
pub use interval::{pow_interval, pq_to_scrgb_interval};
pub use pixel::{Pixel, Rgb10A2};
pub(crate) use pq::BT2020_TO_BT709;
pub use pq::{pow, pq_to_linear};

use crate::simd::Engine;
use crate::{Error, Execution, Plane, PlaneMut, Result};
use pass::{Shader, Stripe};

/// Up to here, f32 holds every pixel's centre.
const LONGEST_SIDE: usize = 1 << 23;
/// Pixels that are worth a trip to another thread.
const TASK: usize = 1 << 15;

/// What the vertex shader gives for one vertex.
#[derive(Clone, Copy, Debug, PartialEq)]
#[non_exhaustive]
pub struct Vertex {
    /// The position in clip space.
    pub position: [f32; 4],
    /// The value of every attribute.
    pub attribute: [f32; 4],
}

/// The full-screen triangle's vertex shader. It looks at the low two bits of `index`.
///
/// ```
/// let corner = bitmirror::present::vertex(1);
/// assert_eq!(corner.position, [3.0, -1.0, 0.0, 1.0]);
/// assert_eq!(corner.attribute, [2.0, 0.0, 0.0, 1.0]);
/// ```
pub fn vertex(index: u32) -> Vertex {
    let [u, v] = [index << 1, index].map(|bits| (bits & 2) as f32);
    Vertex { position: [u * 2.0 - 1.0, v * 2.0 - 1.0, 0.0, 1.0], attribute: [u, v, 0.0, 1.0] }
}

/// Copies `source` with red, green and blue multiplied by `scale`. A scale of 1 multiplies nothing.
///
/// ```
/// # use bitmirror::{Execution, Plane, PlaneMut, present};
/// let source = Plane::packed(&[[0u8, 0, 0, 255], [255; 4]], 2, 1)?;
/// let mut wider = [[0.0f32; 4]; 4];
/// present::copy(source, 2.0, PlaneMut::packed(&mut wider, 4, 1)?, Execution::default())?;
/// assert_eq!(wider.map(|[red, ..]| red), [0.0, 0.5, 1.5, 2.0]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// The source is empty and the target is not; their sizes differ and a side is above 2^23; or
/// `execution` cannot run.
pub fn copy<S: Pixel, T: Pixel>(
    source: Plane<'_, S>,
    scale: f32,
    target: PlaneMut<'_, T>,
    execution: Execution,
) -> Result<()> {
    shade(Shader::Copy { scale }, source, target, execution)
}

/// Turns BT.2020 PQ into linear scRGB, where 1.0 is 80 nits. Alpha passes through.
///
/// Each channel goes through [`pq_to_linear`], and then the colour through the matrix from BT.2020
/// to BT.709, which may make it negative. A GPU's result lies in [`pq_to_scrgb_interval`].
///
/// When the sizes are equal, a call allocates nothing on one thread and is cheap enough for a
/// single row. All formats but f32 then go through a table, built once for the process.
///
/// # Errors
/// As [`copy`].
pub fn pq_to_scrgb<S: Pixel, T: Pixel>(
    source: Plane<'_, S>,
    target: PlaneMut<'_, T>,
    execution: Execution,
) -> Result<()> {
    shade(Shader::PqToScrgb, source, target, execution)
}

/// Fills `target` with one colour.
///
/// ```
/// # use bitmirror::{Execution, PlaneMut, present};
/// let mut pixels = [[0u8; 4]; 2];
/// present::solid([1.0, 0.5, -3.0, 1.0], PlaneMut::packed(&mut pixels, 2, 1)?, Execution::default())?;
/// assert_eq!(pixels, [[255, 128, 0, 255]; 2]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// `execution` cannot run.
pub fn solid<T: Pixel>(
    colour: [f32; 4],
    target: PlaneMut<'_, T>,
    execution: Execution,
) -> Result<()> {
    draw(target, execution, |engine, stripe| match engine {
        Engine::Reference(alu) => reference::draw(stripe, alu, |_, _| colour),
        Engine::Fast(isa) => fast::solid(isa, colour, stripe),
    })
}

/// Writes each pixel's interpolated attribute, ((x + 0.5) / width, (y + 0.5) / height, 0, 1), with
/// y = 0 at the top. A GPU's interpolator may differ from these ideal values in the last bits.
///
/// ```
/// # use bitmirror::{Execution, PlaneMut, present};
/// let mut pixels = [[0.0f32; 4]; 2];
/// present::attribute(PlaneMut::packed(&mut pixels, 2, 1)?, Execution::default())?;
/// assert_eq!(pixels, [[0.25, 0.5, 0.0, 1.0], [0.75, 0.5, 0.0, 1.0]]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// `execution` cannot run.
pub fn attribute<T: Pixel>(target: PlaneMut<'_, T>, execution: Execution) -> Result<()> {
    draw(target, execution, |engine, stripe| match engine {
        Engine::Reference(alu) => reference::attribute(stripe, alu),
        Engine::Fast(isa) => fast::attribute(isa, stripe),
    })
}

/// The pass whose fragment shader has no output, so that it takes no colour target. With the
/// depth test passing and depth writes on, each pixel gets the triangle's depth, 0.
///
/// ```
/// # use bitmirror::{Execution, PlaneMut, present};
/// let mut depth = [1.0; 4];
/// present::depth_only(PlaneMut::packed(&mut depth, 2, 2)?, Execution::default())?;
/// assert_eq!(depth, [0.0; 4]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// `execution` cannot run.
pub fn depth_only(depth: PlaneMut<'_, f32>, execution: Execution) -> Result<()> {
    let [_, _, z, w] = vertex(0).position;
    draw(depth, execution, |_, mut stripe| {
        (0..stripe.rows.height()).for_each(|y| stripe.rows.row_mut(y).fill(z / w));
    })
}

fn shade<S: Pixel, T: Pixel>(
    shader: Shader,
    source: Plane<'_, S>,
    target: PlaneMut<'_, T>,
    execution: Execution,
) -> Result<()> {
    let (from, to) = ([source.width(), source.height()], [target.width(), target.height()]);
    if from != to && !to.contains(&0) {
        if from.contains(&0) {
            return Err(Error::argument("an empty source cannot fill a target"));
        }
        if let Some(side) = from.into_iter().chain(to).find(|&side| side > LONGEST_SIDE) {
            return Err(Error::limit(format!("a side of {side} is too long to be resized")));
        }
    }
    draw(target, execution, |engine, stripe| match engine {
        Engine::Reference(alu) => reference::shade(shader, source, stripe, alu),
        Engine::Fast(isa) if from == to => fast::shade(isa, shader, source, stripe),
        Engine::Fast(isa) => fast::shade_resized(isa, shader, source, stripe),
    })
}

/// Gives `fill` the target, in stripes if there are threads to share them.
fn draw<T: Send>(
    target: PlaneMut<'_, T>,
    execution: Execution,
    fill: impl Fn(Engine, Stripe<'_, T>) + Sync,
) -> Result<()> {
    let engine = execution.engine()?;
    let size @ [width, height] = [target.width(), target.height()];
    if size.contains(&0) {
        return Ok(());
    }
    if height > TASK.div_ceil(width) && execution.threads() > 1 {
        // Few stripes, because each resized one reads its first source rows anew.
        let rows = TASK.div_ceil(width).max(height / (8 * execution.threads()));
        execution.for_each_stripe(target, rows, |index, stripe| {
            fill(engine, Stripe { rows: stripe, top: index * rows, size });
        });
    } else {
        fill(engine, Stripe { rows: target, top: 0, size });
    }
    Ok(())
}
