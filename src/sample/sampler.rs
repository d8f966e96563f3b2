//! The state of a sampler, and the operands of one sampling instruction.

use bytemuck::{Pod, Zeroable};

use super::AddressMode;

/// The unit of a [`Point`].
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Coordinates {
    /// 0 to 1 spans the texture.
    #[default]
    Normalised,
    /// Texels of the level that is read. The centre of the first is 0.5.
    Pixel,
}

/// How texels within a level are combined. Integer textures are never blended.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Filter {
    /// The texel that holds the point.
    #[default]
    Nearest,
    /// The 2, 4 or 8 texels around it.
    Linear,
}

/// How a [`Lookup::level`] chooses among mip levels, once clamped to those that exist.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum MipFilter {
    /// Always level 0.
    None,
    /// The nearest level, or the finer one at a tie.
    #[default]
    Nearest,
    /// A blend of the two nearest.
    Linear,
}

/// What [`AddressMode::ClampToBorder`] reads outside. Channels that the format lacks stay
/// (0, 0, 0, 1).
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum BorderColour {
    /// (0, 0, 0, 0).
    #[default]
    TransparentBlack,
    /// (0, 0, 0, 1).
    OpaqueBlack,
    /// (1, 1, 1, 1).
    OpaqueWhite,
}

/// Whose sampler is reproduced.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Dialect {
    /// Metal's. An offset outside −8 ..= 7 is an error, and a NaN level is 0. Pixel coordinates
    /// may repeat and use mip levels, which Metal leaves undefined.
    #[default]
    Metal,
    /// That of metal2vulkan 0.1.0. It emulates pixel coordinates and integer textures in the
    /// shader, and there it parts from Metal:
    ///
    /// | | Metal | Emulated |
    /// |---|---|---|
    /// | Repeat, mirrored repeat, clamp to border | as named | clamp to edge |
    /// | Clamp to zero, in a format without alpha | alpha 1 | alpha 0 |
    /// | Min and mag filter differ | chosen by the level | nearest |
    /// | 1D array, linear filter | linear | nearest |
    /// | Level | clamped, then the mip filter | truncated; one that is absent is an error |
    /// | Offset | −8 ..= 7 | any, in wrapping i32 |
    /// | Normalised coordinate | clamped to −9 ..= n + 9 | saturated to i32 |
    ///
    /// It leaves three cases to the hardware, and those follow [`Dialect::Metal`]: normalised
    /// sampling of floats, normalised gathers, and linear filtering of a plain 1D texture.
    /// A 1D texture never gets an offset.
    Metal2Vulkan,
}

/// The state of a sampler. Start from a constructor and set single fields.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Sampler {
    /// The unit of the coordinates.
    pub coordinates: Coordinates,
    /// The filter for levels up to 0.
    pub mag_filter: Filter,
    /// The filter for levels above 0.
    pub min_filter: Filter,
    /// The filter between levels.
    pub mip_filter: MipFilter,
    /// The address modes of x, y and z. A border on one axis wins over a zero on another.
    pub address: [AddressMode; 3],
    /// The colour of the border.
    pub border: BorderColour,
    /// Whose behaviour to reproduce.
    pub dialect: Dialect,
}

impl Sampler {
    /// Normalised coordinates, clamped to the edge.
    pub fn normalised(filter: Filter) -> Self {
        Self { mag_filter: filter, min_filter: filter, ..Self::default() }
    }

    /// Pixel coordinates, clamped to the edge.
    pub fn pixel(filter: Filter) -> Self {
        Self { coordinates: Coordinates::Pixel, ..Self::normalised(filter) }
    }

    /// The same, with `mode` on every axis.
    #[must_use]
    pub fn with_address(self, mode: AddressMode) -> Self {
        Self { address: [mode; 3], ..self }
    }

    /// The same, in another dialect.
    #[must_use]
    pub fn with_dialect(self, dialect: Dialect) -> Self {
        Self { dialect, ..self }
    }
}

/// The operands that all points of a call share.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
#[non_exhaustive]
pub struct Lookup {
    /// The explicit level of detail.
    pub level: f32,
    /// Whole texels to add on each axis, before addressing.
    pub offset: [i32; 3],
    /// The offset is not a constant of the shader. When [`Dialect::Metal2Vulkan`] samples through
    /// the hardware, it then adds offset / (size at level 0) to the coordinate instead.
    pub dynamic_offset: bool,
}

impl Lookup {
    /// The same, at another level.
    #[must_use]
    pub fn with_level(self, level: f32) -> Self {
        Self { level, ..self }
    }

    /// The same, with another offset.
    #[must_use]
    pub fn with_offset(self, offset: [i32; 3]) -> Self {
        Self { offset, ..self }
    }
}

/// A place in a texture. What the texture does not have is ignored.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C)]
pub struct Point {
    /// x, y and z.
    pub position: [f32; 3],
    /// The layer of an array. Any past the end reads the last.
    pub layer: u32,
}

impl Point {
    /// A place in a 1D texture.
    pub fn d1(x: f32) -> Self {
        Self::d3(x, 0.0, 0.0)
    }

    /// A place in a 2D texture.
    pub fn d2(x: f32, y: f32) -> Self {
        Self::d3(x, y, 0.0)
    }

    /// A place in a 3D texture.
    pub fn d3(x: f32, y: f32, z: f32) -> Self {
        Self { position: [x, y, z], layer: 0 }
    }

    /// The same place in another layer.
    #[must_use]
    pub fn in_layer(self, layer: u32) -> Self {
        Self { layer, ..self }
    }
}
