//! A software texture sampler, in Metal's behaviour or in that of metal2vulkan's emulation.
//!
//! On each axis of n texels, a coordinate goes through these f32 steps:
//!
//! 1. A normalised coordinate is multiplied by n.
//! 2. It is clamped to −9 ..= n + 9, or to ±2^23 if the axis repeats. NaN becomes the low bound.
//! 3. Nearest filtering reads texel ⌊x⌋ + offset. Linear filtering takes b = x − 0.5 and reads
//!    ⌊b⌋ + offset and the next texel, with weights 1 − f and f for f = b − ⌊b⌋.
//! 4. The [`AddressMode`] resolves each index.
//!
//! Taps are summed from +0.0, x fastest, then y, then z, each with the weight (wx · wy) · wz.
//! A tap of weight zero adds +0.0 even if its texel is infinite or NaN. Weights keep all their
//! bits, whereas sampler hardware keeps about eight: [`sample_interval`] says what it may return.
//!
//! # Contraction
//! With [`Contraction::Fused`](crate::Contraction), `sum + texel · weight` is one fma, and so is
//! the finer level's product in a blend of two levels. Coordinates and weights never fuse.
//!
//! ```
//! use bitmirror::Execution;
//! use bitmirror::sample::{self, Filter, Layout, Lookup, Point, Sampler, Texels, Texture};
//!
//! let layout = Layout::d2(2, 2).with_channels(1);
//! let texture = Texture::new(layout, Texels::F32(&[0.0, 10.0, 20.0, 30.0]))?;
//! let sampler = Sampler::pixel(Filter::Linear);
//! let point = Point::d2(1.0, 0.75);
//! let colour: [f32; 4] =
//!     sample::sample(&texture, sampler, Lookup::default(), point, Execution::default())?;
//! assert_eq!(colour, [10.0, 0.0, 0.0, 1.0]);
//! # Ok::<(), bitmirror::Error>(())
//! ```

mod component;
mod fast;
mod interval;
mod plan;
mod reference;
mod sampler;
mod texture;

use rayon::prelude::*;

pub use crate::shader::AddressMode;
pub use component::Component;
pub use interval::{FilterPrecision, sample_interval};
pub(crate) use reference::bilinear;
pub use sampler::{BorderColour, Coordinates, Dialect, Filter, Lookup, MipFilter, Point, Sampler};
pub use texture::{Layout, Texels, Texture};

use crate::simd::Engine;
use crate::{Error, Execution, Result};
use fast::BATCH;
use plan::Plan;

/// Points that are worth a trip to another thread.
const TASK: usize = 128 * BATCH;

/// Samples one point.
///
/// # Errors
/// As [`sample_batch`].
pub fn sample<R: Component>(
    texture: &Texture<'_>,
    sampler: Sampler,
    lookup: Lookup,
    point: Point,
    execution: Execution,
) -> Result<[R; 4]> {
    let mut result = [[R::zeroed(); 4]];
    sample_batch(texture, sampler, lookup, &[point], &mut result, execution)?;
    Ok(result[0])
}

/// Samples each of `points`.
///
/// # Errors
/// The lengths differ; `R` is a float for an integer texture or the reverse; the [`Dialect`] does
/// not define the level or the offset; or `execution` cannot run.
pub fn sample_batch<R: Component>(
    texture: &Texture<'_>,
    sampler: Sampler,
    lookup: Lookup,
    points: &[Point],
    results: &mut [[R; 4]],
    execution: Execution,
) -> Result<()> {
    run(texture, |image| Plan::sample(image, sampler, lookup), points, results, execution)
}

/// Reads one `component`, from 0 to 3, of the four texels around `point`, at level 0.
///
/// The order is (left, bottom), (right, bottom), (right, top), (left, top), where top is the
/// lower y. Here 0.5 is subtracted before the coordinate is clamped.
///
/// ```
/// # use bitmirror::{Execution, sample::*};
/// let texture = Texture::new(Layout::d2(2, 2).with_channels(1), Texels::U8(&[1, 2, 3, 4]))?;
/// let (sampler, centre) = (Sampler::normalised(Filter::Nearest), Point::d2(0.5, 0.5));
/// let reds: [u8; 4] = gather(&texture, sampler, 0, [0, 0], centre, Execution::default())?;
/// assert_eq!(reds, [3, 4, 2, 1]);
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// As [`gather_batch`].
pub fn gather<R: Component>(
    texture: &Texture<'_>,
    sampler: Sampler,
    component: usize,
    offset: [i32; 2],
    point: Point,
    execution: Execution,
) -> Result<[R; 4]> {
    let mut result = [[R::zeroed(); 4]];
    gather_batch(texture, sampler, component, offset, &[point], &mut result, execution)?;
    Ok(result[0])
}

/// Gathers around each of `points`.
///
/// # Errors
/// The texture is not 2D or a 2D array, `component` is above 3, or as [`sample_batch`].
pub fn gather_batch<R: Component>(
    texture: &Texture<'_>,
    sampler: Sampler,
    component: usize,
    offset: [i32; 2],
    points: &[Point],
    results: &mut [[R; 4]],
    execution: Execution,
) -> Result<()> {
    if component > 3 {
        return Err(Error::argument(format!("a texel has components 0 to 3, not {component}")));
    }
    let plan = |image| Plan::gather(image, sampler, component, offset);
    run(texture, plan, points, results, execution)
}

fn run<'a, R: Component>(
    texture: &Texture<'a>,
    plan: impl FnOnce(texture::Image<'a>) -> Result<Plan<'a>>,
    points: &[Point],
    results: &mut [[R; 4]],
    execution: Execution,
) -> Result<()> {
    let engine = execution.engine()?;
    if points.len() != results.len() {
        let (points, room) = (points.len(), results.len());
        return Err(Error::argument(format!("{points} points do not fit {room} results")));
    }
    let Some(image) = texture.image() else {
        results.fill([R::zeroed(); 4]);
        return Ok(());
    };
    if R::IS_FLOAT != image.texels.is_float() {
        return Err(Error::argument(if R::IS_FLOAT {
            "an integer texture gives integers, not floats"
        } else {
            "a float or normalised texture gives floats, not integers"
        }));
    }
    let plan = plan(image)?;
    let task = |(points, results): (&[Point], &mut [[R; 4]])| {
        let mut bits = [[0; 4]; BATCH];
        for (points, results) in points.chunks(BATCH).zip(results.chunks_mut(BATCH)) {
            match engine {
                Engine::Reference(alu) => reference::batch(&plan, points, &mut bits, alu),
                Engine::Fast(isa) => fast::batch(isa, &plan, points, &mut bits),
            }
            R::narrow(bits[..results.len()].as_flattened(), results.as_flattened_mut());
        }
    };
    if points.len() > TASK && execution.threads() > 1 {
        points.par_chunks(TASK).zip(results.par_chunks_mut(TASK)).for_each(task);
    } else {
        task((points, results));
    }
    Ok(())
}
