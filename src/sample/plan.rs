//! Settles, once a call, everything that does not depend on the point. The dialects end here.

use std::array::from_fn;

use super::component::Bits;
use super::texture::Image;
use super::{AddressMode, BorderColour, Coordinates, Dialect, Filter};
use super::{Lookup, MipFilter, Sampler};
use crate::{Error, Result};

/// Beyond the largest offset, so the clamp changes no finite coordinate's texels.
const MARGIN: f32 = 9.0;
/// Where f32 runs out of fractional bits.
const FARTHEST_REPEAT: f32 = 8_388_608.0;
/// The largest f32 that is an i32.
const FARTHEST_INDEX: f32 = 2_147_483_520.0;

/// The way from a coordinate c to texel space: clamp((c + shift) * scale, low, high).
#[derive(Clone, Copy)]
pub(super) struct Axis {
    pub(super) size: u32,
    pub(super) mode: AddressMode,
    pub(super) shift: f32,
    pub(super) scale: f32,
    pub(super) low: f32,
    pub(super) high: f32,
    pub(super) offset: i32,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Footprint {
    Nearest,
    Linear,
    Gather { component: usize },
}

#[derive(Clone, Copy)]
pub(super) struct Level {
    pub(super) first_texel: usize,
    pub(super) axes: [Axis; 3],
}

pub(super) struct Plan<'a> {
    pub(super) image: Image<'a>,
    pub(super) footprint: Footprint,
    pub(super) level: Level,
    /// The next level and its weight, when two are blended.
    pub(super) coarser: Option<(Level, f32)>,
    /// The texels outside a [`AddressMode::ClampToZero`] and a [`AddressMode::ClampToBorder`] axis.
    pub(super) zero: Bits,
    pub(super) border: Bits,
}

impl<'a> Plan<'a> {
    pub(super) fn sample(image: Image<'a>, sampler: Sampler, mut lookup: Lookup) -> Result<Self> {
        if sampler.dialect == Dialect::Metal {
            return Self::metal(image, sampler, Lookup { dynamic_offset: false, ..lookup });
        }
        let (layout, is_float) = (image.layout, image.texels.is_float());
        if layout.dimensions == 1 {
            lookup.offset = [0; 3];
        }
        let linear = is_float && [sampler.min_filter, sampler.mag_filter] == [Filter::Linear; 2];
        let footprint = match (sampler.coordinates, linear, layout.dimensions, layout.layers) {
            (Coordinates::Normalised, ..) if is_float => None,
            (_, true, 1, None) => None,
            (_, true, 2.., _) => Some(Footprint::Linear),
            _ => Some(Footprint::Nearest),
        };
        match footprint {
            Some(footprint) => Self::emulated(image, sampler, lookup, footprint),
            None => Self::metal(image, sampler, lookup),
        }
    }

    pub(super) fn gather(
        image: Image<'a>,
        sampler: Sampler,
        component: usize,
        [x, y]: [i32; 2],
    ) -> Result<Self> {
        if image.layout.dimensions != 2 {
            return Err(Error::argument("only 2D textures and their arrays can be gathered from"));
        }
        let footprint = Footprint::Gather { component };
        let lookup = Lookup::default().with_offset([x, y, 0]);
        if sampler.dialect == Dialect::Metal2Vulkan && sampler.coordinates == Coordinates::Pixel {
            Self::emulated(image, sampler, lookup, footprint)
        } else {
            Ok(Self { footprint, ..Self::metal(image, sampler, lookup)? })
        }
    }

    fn metal(image: Image<'a>, sampler: Sampler, lookup: Lookup) -> Result<Self> {
        let (layout, is_float) = (image.layout, image.texels.is_float());
        let offsets = &lookup.offset[..layout.dimensions];
        if !lookup.dynamic_offset && offsets.iter().any(|offset| !(-8..=7).contains(offset)) {
            return Err(Error::argument(format!("the offset {offsets:?} is outside -8 to 7")));
        }
        let level = |index: f32| {
            let mut level = Level::new(image, sampler, index as u32, lookup.offset);
            if lookup.dynamic_offset {
                for (axis, size) in level.axes.iter_mut().zip(layout.size) {
                    axis.shift = std::mem::take(&mut axis.offset) as f32 / size as f32;
                }
            }
            level
        };
        let minified = lookup.level > 0.0;
        let detail = if minified { lookup.level.min((layout.levels - 1) as f32) } else { 0.0 };
        let (finer, fraction) = (detail.floor(), detail.fract());
        let (level, coarser) = match sampler.mip_filter {
            MipFilter::None => (level(0.0), None),
            MipFilter::Linear if is_float && fraction > 0.0 => {
                (level(finer), Some((level(finer + 1.0), fraction)))
            }
            _ => (level(if fraction > 0.5 { finer + 1.0 } else { finer }), None),
        };
        let filter = if minified { sampler.min_filter } else { sampler.mag_filter };
        let linear = is_float && filter == Filter::Linear;
        Ok(Self {
            image,
            footprint: if linear { Footprint::Linear } else { Footprint::Nearest },
            level,
            coarser,
            zero: border_texel(image, BorderColour::TransparentBlack),
            border: border_texel(image, sampler.border),
        })
    }

    fn emulated(
        image: Image<'a>,
        sampler: Sampler,
        lookup: Lookup,
        footprint: Footprint,
    ) -> Result<Self> {
        let (index, levels) = (lookup.level, image.layout.levels);
        if !(0.0..levels as f32).contains(&index) {
            return Err(Error::argument(format!(
                "metal2vulkan does not define level {index} of a texture with {levels}"
            )));
        }
        let address = sampler.address.map(|mode| match mode {
            AddressMode::ClampToZero => mode,
            _ => AddressMode::ClampToEdge,
        });
        let mut level =
            Level::new(image, Sampler { address, ..sampler }, index as u32, lookup.offset);
        if sampler.coordinates == Coordinates::Normalised {
            for axis in &mut level.axes {
                (axis.low, axis.high) = (-FARTHEST_INDEX, FARTHEST_INDEX);
            }
        }
        Ok(Self { image, footprint, level, coarser: None, zero: [0; 4], border: [0; 4] })
    }
}

impl Level {
    fn new(image: Image<'_>, sampler: Sampler, index: u32, offset: [i32; 3]) -> Self {
        let sizes = image.layout.size_at(index);
        let axes = from_fn(|axis| {
            let normalised = sampler.coordinates == Coordinates::Normalised;
            Axis {
                scale: if normalised { sizes[axis] as f32 } else { 1.0 },
                offset: offset[axis],
                ..Axis::pixel(sizes[axis], sampler.address[axis])
            }
        });
        Self { first_texel: image.layout.texels_before(index) as usize, axes }
    }
}

impl Axis {
    pub(super) fn pixel(size: u32, mode: AddressMode) -> Self {
        let (low, high) = match mode {
            AddressMode::Repeat | AddressMode::MirroredRepeat => {
                (-FARTHEST_REPEAT, FARTHEST_REPEAT)
            }
            _ => (-MARGIN, size as f32 + MARGIN),
        };
        Self { size, mode, shift: 0.0, scale: 1.0, low, high, offset: 0 }
    }
}

fn border_texel(image: Image<'_>, colour: BorderColour) -> Bits {
    let one = image.texels.one();
    let full = match colour {
        BorderColour::TransparentBlack => [0; 4],
        BorderColour::OpaqueBlack => [0, 0, 0, one],
        BorderColour::OpaqueWhite => [one; 4],
    };
    from_fn(|channel| if channel < image.layout.channels { full } else { [0, 0, 0, one] }[channel])
}
