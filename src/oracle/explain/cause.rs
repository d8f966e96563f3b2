//! The causes that can be named.

use crate::Arithmetic;
use crate::oracle::difference::Difference;
use crate::oracle::pattern::Pattern;
use crate::oracle::stage::StageId;

/// Why a candidate differs.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Cause {
    /// No fault: the port has the rounding and the precision that the explanation names.
    Arithmetic,
    /// The scan over a block's 16 cells was split between simdgroups.
    #[non_exhaustive]
    NarrowSimdgroup {
        /// The lanes in a simdgroup.
        width: usize,
    },
    /// The transform reads the wrong samples beyond the picture's borders.
    Mirroring,
    /// The transform reads the wrong samples beyond the edges of its tiles.
    TileSeams,
    /// A band or a level is missing or has the wrong scale.
    #[non_exhaustive]
    Gain {
        /// The bands that are affected. For a wrong K, which affects all, the finest HH bands.
        bands: Vec<StageId>,
        /// What they were multiplied by: 0 if they are missing.
        factor: f32,
    },
    /// A constant of the lifting has another value.
    LiftingConstant,
    /// Cb and Cr have changed places.
    SwappedChroma,
    /// The samples were converted between full and limited range.
    Range,
    /// The samples have another depth, scale or place in their words than the format's.
    Depth,
    /// Rows were read back with their padding, or at the wrong pitch.
    Stride,
    /// The picture is upside down, mirrored or transposed.
    Flip,
    /// The picture has moved by a few samples.
    Shift,
    /// The samples went through the sRGB curve, one way or the other.
    Transfer,
    /// A region was left at a constant.
    Unwritten,
    /// Codes were truncated, not rounded.
    Truncation,
    /// Codes wrap around where they should clamp, or floats are clamped.
    Clamp,
    /// Some blocks are missing, or left over from an earlier frame.
    #[non_exhaustive]
    Blocks {
        /// The indices of those that decoded as zeros.
        missing: Vec<usize>,
        /// The indices of those that hold what an earlier frame sent.
        stale: Vec<usize>,
    },
    /// Coefficients have the wrong magnitudes, signs or places.
    Dequantisation,
    /// Bands have changed places.
    BandOrder,
    /// The planes are interleaved where the format has them apart, or the reverse.
    Interleaving,
}

impl Cause {
    /// Its name in the command's JSON, such as `tile-seams`.
    pub fn kind(&self) -> &'static str {
        match self {
            Self::Arithmetic => "arithmetic",
            Self::NarrowSimdgroup { .. } => "narrow-simdgroup",
            Self::Mirroring => "mirroring",
            Self::TileSeams => "tile-seams",
            Self::Gain { .. } => "gain",
            Self::LiftingConstant => "lifting-constant",
            Self::SwappedChroma => "swapped-chroma",
            Self::Range => "range",
            Self::Depth => "depth",
            Self::Stride => "stride",
            Self::Flip => "flip",
            Self::Shift => "shift",
            Self::Transfer => "transfer",
            Self::Unwritten => "unwritten",
            Self::Truncation => "truncation",
            Self::Clamp => "clamp",
            Self::Blocks { .. } => "blocks",
            Self::Dequantisation => "dequantisation",
            Self::BandOrder => "band-order",
            Self::Interleaving => "interleaving",
        }
    }
}

/// A cause with its evidence.
pub(super) struct Finding {
    pub(super) cause: Cause,
    /// Whether a model of the cause leaves only rounding.
    pub(super) is_proved: bool,
    pub(super) pattern: Option<Pattern>,
    pub(super) arithmetic: Option<Arithmetic>,
    pub(super) summary: String,
    pub(super) remainder: Option<Difference>,
}
