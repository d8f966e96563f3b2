//! The sampler's state, and the operands of a call.

use bitmirror::sample::{
    AddressMode, BorderColour, Coordinates, Dialect, Filter, Lookup, MipFilter, Sampler,
};

use crate::pointers::unused;
use crate::status::{Result, lookup};

/// The unit of a point.
pub type bitmirror_coordinates = u32;
/// 0 to 1 spans the texture.
pub const BITMIRROR_COORDINATES_NORMALISED: bitmirror_coordinates = 0;
/// Texels of the level that is read.
pub const BITMIRROR_COORDINATES_PIXEL: bitmirror_coordinates = 1;

/// How texels, or levels, are combined. Integer textures are never blended.
pub type bitmirror_filter = u32;
/// The nearest one.
pub const BITMIRROR_FILTER_NEAREST: bitmirror_filter = 0;
/// A blend of the neighbours.
pub const BITMIRROR_FILTER_LINEAR: bitmirror_filter = 1;
/// For `mip_filter` only: always level 0.
pub const BITMIRROR_FILTER_NONE: bitmirror_filter = 2;

/// What lies outside a texture. The numbers are those of `MTLSamplerAddressMode`.
pub type bitmirror_address = u32;
/// The edge texel.
pub const BITMIRROR_ADDRESS_CLAMP_TO_EDGE: bitmirror_address = 0;
/// The texture again.
pub const BITMIRROR_ADDRESS_REPEAT: bitmirror_address = 2;
/// The texture again, flipped every other time.
pub const BITMIRROR_ADDRESS_MIRRORED_REPEAT: bitmirror_address = 3;
/// Zero.
pub const BITMIRROR_ADDRESS_CLAMP_TO_ZERO: bitmirror_address = 4;
/// The border colour.
pub const BITMIRROR_ADDRESS_CLAMP_TO_BORDER: bitmirror_address = 5;

/// The colour of the border.
pub type bitmirror_border = u32;
/// (0, 0, 0, 0).
pub const BITMIRROR_BORDER_TRANSPARENT_BLACK: bitmirror_border = 0;
/// (0, 0, 0, 1).
pub const BITMIRROR_BORDER_OPAQUE_BLACK: bitmirror_border = 1;
/// (1, 1, 1, 1).
pub const BITMIRROR_BORDER_OPAQUE_WHITE: bitmirror_border = 2;

/// Whose sampler is reproduced. docs/reference/kernels.md says where they part.
pub type bitmirror_dialect = u32;
/// Metal's.
pub const BITMIRROR_DIALECT_METAL: bitmirror_dialect = 0;
/// That of metal2vulkan 0.1.0.
pub const BITMIRROR_DIALECT_METAL2VULKAN: bitmirror_dialect = 1;

const COORDINATES: &[(u32, Coordinates)] = &[
    (BITMIRROR_COORDINATES_NORMALISED, Coordinates::Normalised),
    (BITMIRROR_COORDINATES_PIXEL, Coordinates::Pixel),
];
const FILTERS: &[(u32, Filter)] =
    &[(BITMIRROR_FILTER_NEAREST, Filter::Nearest), (BITMIRROR_FILTER_LINEAR, Filter::Linear)];
const MIP_FILTERS: &[(u32, MipFilter)] = &[
    (BITMIRROR_FILTER_NEAREST, MipFilter::Nearest),
    (BITMIRROR_FILTER_LINEAR, MipFilter::Linear),
    (BITMIRROR_FILTER_NONE, MipFilter::None),
];
const ADDRESS_MODES: &[(u32, AddressMode)] = &[
    (BITMIRROR_ADDRESS_CLAMP_TO_EDGE, AddressMode::ClampToEdge),
    (BITMIRROR_ADDRESS_REPEAT, AddressMode::Repeat),
    (BITMIRROR_ADDRESS_MIRRORED_REPEAT, AddressMode::MirroredRepeat),
    (BITMIRROR_ADDRESS_CLAMP_TO_ZERO, AddressMode::ClampToZero),
    (BITMIRROR_ADDRESS_CLAMP_TO_BORDER, AddressMode::ClampToBorder),
];
const BORDERS: &[(u32, BorderColour)] = &[
    (BITMIRROR_BORDER_TRANSPARENT_BLACK, BorderColour::TransparentBlack),
    (BITMIRROR_BORDER_OPAQUE_BLACK, BorderColour::OpaqueBlack),
    (BITMIRROR_BORDER_OPAQUE_WHITE, BorderColour::OpaqueWhite),
];
const DIALECTS: &[(u32, Dialect)] = &[
    (BITMIRROR_DIALECT_METAL, Dialect::Metal),
    (BITMIRROR_DIALECT_METAL2VULKAN, Dialect::Metal2Vulkan),
];

/// The state of a sampler, with the operands that all points of a call share.
#[repr(C)]
#[derive(Clone, Copy, Default)]
pub struct bitmirror_sampler {
    /// The unit of the points.
    pub coordinates: bitmirror_coordinates,
    /// The filter for levels up to 0.
    pub mag_filter: bitmirror_filter,
    /// The filter for levels above 0.
    pub min_filter: bitmirror_filter,
    /// The filter between levels.
    pub mip_filter: bitmirror_filter,
    /// The address modes of x, y and z.
    pub address: [bitmirror_address; 3],
    /// The colour of the border.
    pub border: bitmirror_border,
    /// Whose behaviour to reproduce.
    pub dialect: bitmirror_dialect,
    /// The explicit level of detail. A gather ignores it.
    pub level: f32,
    /// Whole texels to add on each axis.
    pub offset: [i32; 3],
    /// Not 0 if the offset is no constant of the shader, which matters to metal2vulkan.
    pub dynamic_offset: u32,
    pub reserved: [u64; 4],
}

impl bitmirror_sampler {
    pub(super) fn checked(self) -> Result<(Sampler, Lookup)> {
        unused(&self.reserved, "sampler")?;
        let mut sampler = Sampler::default();
        sampler.coordinates = lookup(COORDINATES, self.coordinates, "unit of coordinates")?;
        sampler.mag_filter = lookup(FILTERS, self.mag_filter, "mag filter")?;
        sampler.min_filter = lookup(FILTERS, self.min_filter, "min filter")?;
        sampler.mip_filter = lookup(MIP_FILTERS, self.mip_filter, "mip filter")?;
        for (mode, code) in sampler.address.iter_mut().zip(self.address) {
            *mode = lookup(ADDRESS_MODES, code, "address mode")?;
        }
        sampler.border = lookup(BORDERS, self.border, "border")?;
        sampler.dialect = lookup(DIALECTS, self.dialect, "dialect")?;
        let mut operands = Lookup::default().with_level(self.level).with_offset(self.offset);
        operands.dynamic_offset = self.dynamic_offset != 0;
        Ok((sampler, operands))
    }
}
