//! How far a hardware sampler may stray from the exact sample, by Vulkan's precision rules.

use std::array::from_fn;
use std::ops::RangeInclusive;

use super::plan::{Axis, Footprint, Level, Plan};
use super::reference::fetch;
use super::texture::Image;
use super::{Coordinates, Lookup, Point, Sampler, Texels, Texture};
use crate::{Error, Result};

/// How many fractional bits a GPU's sampler keeps. Vulkan reports both numbers among a device's
/// limits, and guarantees at least 4 of each. The default, 8 and 4, suits today's GPUs.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct FilterPrecision {
    /// The bits of a coordinate, measured in texels: `subTexelPrecisionBits`.
    pub sub_texel_bits: u8,
    /// The bits of a level of detail: `mipmapPrecisionBits`.
    pub mipmap_bits: u8,
}

impl Default for FilterPrecision {
    fn default() -> Self {
        Self { sub_texel_bits: 8, mipmap_bits: 4 }
    }
}

/// The values that a hardware sampler may give for each component of [`sample`](super::sample). It
/// is `None` where no rule applies: if the coordinate, the level or a texel in reach is not finite,
/// or the coordinate is so large that its rounding error spans whole texels.
///
/// A sampler rounds coordinates and levels, up or down, to the bits of `precision`, and may filter
/// in no more precision than the texture's format has.
///
/// ```
/// # use bitmirror::sample::*;
/// let texture = Texture::new(Layout::d1(2).with_channels(1), Texels::F32(&[0.0, 256.0]))?;
/// let (sampler, point) = (Sampler::pixel(Filter::Linear), Point::d1(0.8));
/// let allowed =
///     sample_interval(&texture, sampler, Lookup::default(), point, FilterPrecision::default())?;
/// // The exact value is 76.8, and a weight of 8 bits gives 76 or 77.
/// let red = &allowed.unwrap()[0];
/// assert!(red.contains(&76.0) && red.contains(&77.0) && !red.contains(&77.1));
/// # Ok::<(), bitmirror::Error>(())
/// ```
///
/// # Errors
/// The texture holds integers, or the [`Dialect`](super::Dialect) does not define the level or the
/// offset.
pub fn sample_interval(
    texture: &Texture<'_>,
    sampler: Sampler,
    lookup: Lookup,
    point: Point,
    precision: FilterPrecision,
) -> Result<Option<[RangeInclusive<f32>; 4]>> {
    let Some(image) = texture.image() else { return Ok(Some(from_fn(|_| 0.0..=0.0))) };
    if !image.texels.is_float() {
        return Err(Error::argument("an integer texture is never filtered, so it has no interval"));
    }
    // This refuses what `sample` refuses. A rounded level that the dialect refuses is just not read.
    Plan::sample(image, sampler, lookup)?;
    let level = f64::from(lookup.level);
    let [below, above] = on_grid(level, level, precision.mipmap_bits).map(|level| level as f32);
    // Halfway between two levels, the nearest may be either.
    let past_a_tie = if above.fract() == 0.5 { above.next_up() } else { above };
    let plans = [below, lookup.level, above, past_a_tie]
        .into_iter()
        .filter_map(|level| Plan::sample(image, sampler, lookup.with_level(level)).ok());
    let hardware = Hardware { coordinates: sampler.coordinates, point, precision };
    let each: Option<Vec<_>> = plans.map(|plan| hardware.blend(&plan)).collect();
    let hull =
        each.filter(|_| level.is_finite()).and_then(|all| all.into_iter().reduce(Bounds::hull));
    Ok(hull.map(|Bounds { low, high }| from_fn(|c| low[c] as f32..=high[c] as f32)))
}

/// `low` rounded down and `high` rounded up to `bits` fractional bits.
fn on_grid(low: f64, high: f64, bits: u8) -> [f64; 2] {
    let steps = libm::exp2(bits.into());
    [(low * steps).floor() / steps, (high * steps).ceil() / steps]
}

/// The least and the greatest value of each component.
#[derive(Clone, Copy)]
struct Bounds {
    low: [f64; 4],
    high: [f64; 4],
}

impl Bounds {
    fn hull(self, other: Self) -> Self {
        let low = from_fn(|c| self.low[c].min(other.low[c]));
        Self { low, high: from_fn(|c| self.high[c].max(other.high[c])) }
    }

    /// What a filter may make of `self` and `other`, with `weight` for `other`, in the arithmetic
    /// that `image`'s format allows.
    fn mix(self, other: Self, weight: f64, image: Image<'_>) -> Self {
        let Self { low, high } = self.hull(other);
        let error: [f64; 4] = from_fn(|c| rounding_error(image, low[c].abs().max(high[c].abs())));
        let between = |a: f64, b: f64| a + (b - a) * weight;
        Self {
            low: from_fn(|c| between(self.low[c], other.low[c]) - error[c]),
            high: from_fn(|c| between(self.high[c], other.high[c]) + error[c]),
        }
    }
}

/// The error of one interpolation between values up to `magnitude`. Vulkan leaves it open, so this
/// is one step of the texture's format, and four for f32, where the arithmetic has no spare bits.
fn rounding_error(image: Image<'_>, magnitude: f64) -> f64 {
    let in_f32 = 4.0 * f64::from(f32::EPSILON) * magnitude + f64::from(f32::MIN_POSITIVE);
    in_f32
        + match image.texels {
            Texels::Unorm8(_) => 1.0 / 255.0,
            Texels::Unorm16(_) => 1.0 / 65535.0,
            Texels::F16(_) => (magnitude / 1024.0).max(half::f16::MIN_POSITIVE_SUBNORMAL.into()),
            _ => 0.0,
        }
}

/// One sample on a GPU of some precision.
struct Hardware {
    coordinates: Coordinates,
    point: Point,
    precision: FilterPrecision,
}

impl Hardware {
    fn blend(&self, plan: &Plan<'_>) -> Option<Bounds> {
        let dimensions = plan.image.layout.dimensions;
        let finer = self.filter(plan, &plan.level, dimensions, [0; 3])?;
        let Some((level, weight)) = &plan.coarser else { return Some(finer) };
        Some(finer.mix(self.filter(plan, level, dimensions, [0; 3])?, (*weight).into(), plan.image))
    }

    /// Filters along the first `axes` axes. `index` has the texel's place on the others.
    fn filter(
        &self,
        plan: &Plan<'_>,
        level: &Level,
        axes: usize,
        index: [i32; 3],
    ) -> Option<Bounds> {
        let Some(axis) = axes.checked_sub(1) else {
            let texel = fetch(plan, level, self.point.layer, index).map(f32::from_bits);
            // Converting a code to a float may be off by a little, and subnormals may be flushed.
            let error =
                |x: f32| 2.0 * f64::from(f32::EPSILON * x.abs()) + f64::from(f32::MIN_POSITIVE);
            let [low, high] = [-1.0, 1.0].map(|side| texel.map(|x| f64::from(x) + side * error(x)));
            return texel.iter().all(|x| x.is_finite()).then_some(Bounds { low, high });
        };
        let line = |texel: f64| {
            let at = (texel as i32).wrapping_add(level.axes[axis].offset);
            self.filter(plan, level, axis, from_fn(|a| if a == axis { at } else { index[a] }))
        };
        let [low, high] = self.reach(&level.axes[axis], self.point.position[axis])?;
        if plan.footprint == Footprint::Nearest {
            return Some(line(low.floor())?.hull(line(high.floor())?));
        }
        // The result is linear between texel centres, so its extremes are at the ends of the reach,
        // or at a centre within it.
        let [low, high] = [low - 0.5, high - 0.5];
        let at = |x: f64| Some(line(x.floor())?.mix(line(x.ceil())?, x - x.floor(), plan.image));
        Some(at(low)?.hull(at(high)?).hull(at(low.ceil().min(high))?))
    }

    /// The least and the greatest place, in texels, for which the sampler may take `coordinate`.
    /// They are less than a texel apart.
    fn reach(&self, axis: &Axis, coordinate: f32) -> Option<[f64; 2]> {
        let x = (f64::from(coordinate) + f64::from(axis.shift)) * f64::from(axis.scale);
        // A normalised coordinate is wrapped and scaled in f32, in either order.
        let error = match self.coordinates {
            Coordinates::Normalised => {
                2.0 * f64::from(f32::EPSILON) * (x.abs() + f64::from(axis.scale))
            }
            Coordinates::Pixel => 0.0,
        };
        let ends = on_grid(x - error, x + error, self.precision.sub_texel_bits);
        let [low, high] = ends.map(|end| end.clamp(axis.low.into(), axis.high.into()));
        (x.is_finite() && error < 0.25 && high - low < 1.0).then_some([low, high])
    }
}
