//! Textures: a shape, and borrowed texels.

use half::f16;

use crate::{Error, Result};

/// With these limits, the index arithmetic of an axis is exact in f32, and an index fits an i32.
const LONGEST_SIDE: u32 = 1 << 20;
const MOST_TEXELS: u64 = i32::MAX as u64;

/// The shape of a texture. It starts with four channels and one level.
///
/// Texels are packed: channels, then x, y, z or layer, then level. Each level halves every side,
/// rounding down but not below 1, and has all the layers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Layout {
    pub(super) dimensions: usize,
    pub(super) size: [u32; 3],
    pub(super) layers: Option<u32>,
    pub(super) levels: u32,
    pub(super) channels: usize,
}

impl Layout {
    /// A 1D texture.
    pub fn d1(width: u32) -> Self {
        Self { dimensions: 1, ..Self::d3(width, 1, 1) }
    }

    /// An array of 1D textures.
    pub fn d1_array(width: u32, layers: u32) -> Self {
        Self { layers: Some(layers), ..Self::d1(width) }
    }

    /// A 2D texture.
    pub fn d2(width: u32, height: u32) -> Self {
        Self { dimensions: 2, ..Self::d3(width, height, 1) }
    }

    /// An array of 2D textures.
    pub fn d2_array(width: u32, height: u32, layers: u32) -> Self {
        Self { layers: Some(layers), ..Self::d2(width, height) }
    }

    /// A 3D texture.
    pub fn d3(width: u32, height: u32, depth: u32) -> Self {
        Self { dimensions: 3, size: [width, height, depth], layers: None, levels: 1, channels: 4 }
    }

    /// The same, with this many mip levels.
    #[must_use]
    pub fn with_levels(self, levels: u32) -> Self {
        Self { levels, ..self }
    }

    /// The same, with 1 to 4 channels. Missing ones read as (0, 0, 0, 1).
    #[must_use]
    pub fn with_channels(self, channels: usize) -> Self {
        Self { channels, ..self }
    }

    /// How many values the texture holds, over all its channels and levels.
    ///
    /// # Errors
    /// A size is 0 or above 2^20, there are 2^31 texels or more, or the count of channels or
    /// levels is impossible.
    pub fn values(self) -> Result<usize> {
        let Self { size: [width, height, depth], levels, channels, .. } = self;
        for side in [width, height, depth, self.layer_count()] {
            if side == 0 {
                return Err(Error::argument("a texture's sides and layers number at least 1"));
            }
            if side > LONGEST_SIDE {
                return Err(Error::limit(format!("a side of {side} is above {LONGEST_SIDE}")));
            }
        }
        if !(1..=4).contains(&channels) {
            return Err(Error::argument(format!("a texel has 1 to 4 channels, not {channels}")));
        }
        let most_levels = width.max(height).max(depth).ilog2() + 1;
        if !(1..=most_levels).contains(&levels) {
            return Err(Error::argument(format!(
                "a texture of this size has 1 to {most_levels} levels, not {levels}"
            )));
        }
        let texels = self.texels_before(levels);
        (texels <= MOST_TEXELS)
            .then(|| (texels as usize).checked_mul(channels))
            .flatten()
            .ok_or_else(|| Error::limit(format!("a texture of {texels} texels is too large")))
    }

    pub(super) fn layer_count(self) -> u32 {
        self.layers.unwrap_or(1)
    }

    pub(super) fn size_at(self, level: u32) -> [u32; 3] {
        self.size.map(|side| (side >> level).max(1))
    }

    pub(super) fn texels_before(self, level: u32) -> u64 {
        let one_layer = |level| self.size_at(level).map(u64::from).iter().product::<u64>();
        (0..level).map(one_layer).sum::<u64>() * u64::from(self.layer_count())
    }
}

/// The values of a texture, in its format. The first four formats are sampled as floats.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub enum Texels<'a> {
    /// 32-bit floats.
    F32(&'a [f32]),
    /// 16-bit floats.
    F16(&'a [f16]),
    /// Codes that stand for code / 255.
    Unorm8(&'a [u8]),
    /// Codes that stand for code / 65535.
    Unorm16(&'a [u16]),
    /// Unsigned 8-bit integers.
    U8(&'a [u8]),
    /// Unsigned 16-bit integers.
    U16(&'a [u16]),
    /// Unsigned 32-bit integers.
    U32(&'a [u32]),
    /// Signed 8-bit integers.
    I8(&'a [i8]),
    /// Signed 16-bit integers.
    I16(&'a [i16]),
    /// Signed 32-bit integers.
    I32(&'a [i32]),
}

impl Texels<'_> {
    pub(super) fn is_float(self) -> bool {
        matches!(self, Self::F32(_) | Self::F16(_) | Self::Unorm8(_) | Self::Unorm16(_))
    }

    /// The bits of 1 in the type that the format is sampled as.
    pub(super) fn one(self) -> u32 {
        if self.is_float() { 1f32.to_bits() } else { 1 }
    }

    fn len(self) -> usize {
        match self {
            Self::F32(values) => values.len(),
            Self::F16(values) => values.len(),
            Self::Unorm8(values) | Self::U8(values) => values.len(),
            Self::Unorm16(values) | Self::U16(values) => values.len(),
            Self::U32(values) => values.len(),
            Self::I8(values) => values.len(),
            Self::I16(values) => values.len(),
            Self::I32(values) => values.len(),
        }
    }
}

/// A texture that is not null.
#[derive(Clone, Copy, Debug)]
pub(super) struct Image<'a> {
    pub(super) layout: Layout,
    pub(super) texels: Texels<'a>,
}

/// Texels that were checked against their [`Layout`].
#[derive(Clone, Copy, Debug)]
pub struct Texture<'a>(Option<Image<'a>>);

impl<'a> Texture<'a> {
    /// Views `texels`.
    ///
    /// # Errors
    /// Their count is not [`Layout::values`], or that fails.
    pub fn new(layout: Layout, texels: Texels<'a>) -> Result<Self> {
        let (needed, given) = (layout.values()?, texels.len());
        if needed != given {
            return Err(Error::argument(format!("the layout has {needed} values, not {given}")));
        }
        Ok(Self(Some(Image { layout, texels })))
    }

    /// The texture of an empty binding. Every sample of it is (0, 0, 0, 0), in any type.
    pub fn null() -> Self {
        Self(None)
    }

    pub(super) fn image(&self) -> Option<Image<'a>> {
        self.0
    }
}
