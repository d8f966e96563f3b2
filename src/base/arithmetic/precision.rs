//! The precisions at which PyroWave's own decoder can be built.

use std::fmt;
use std::str::FromStr;

use crate::{Error, Result};

/// Where PyroWave's decoder uses f16. A stream does not record it, and no other kernel has it.
///
/// It prints and parses as the value of upstream's `PYROWAVE_PRECISION`, or as `metal` or `0-spirv`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Precision {
    /// 0, the default on Android: f16 throughout, the lifting too.
    Half,
    /// 1: lifting in f32, with f16 between passes and in the textures of levels 0 and 1.
    #[default]
    Mixed,
    /// 2: f32 throughout.
    Single,
    /// What upstream's Metal port calls 1: the transform of 1, with every texture in f16.
    Metal,
    /// 0 as upstream ships it, in SPIR-V and in the Metal made from that. Its shader compiler
    /// truncates the lifting constants to f16, where [`Self::Half`] rounds them to nearest.
    HalfSpirv,
}

impl Precision {
    /// Every precision, the default first.
    pub const ALL: &[Self] = &[Self::Mixed, Self::Half, Self::Single, Self::Metal, Self::HalfSpirv];

    /// Whether the transform computes in f16.
    pub(crate) fn lifts_in_half(self) -> bool {
        matches!(self, Self::Half | Self::HalfSpirv)
    }

    /// Whether the bands of `level` are kept in an f16 texture rather than an f32 one.
    pub(crate) fn has_half_bands(self, level: usize) -> bool {
        match self {
            Self::Half | Self::HalfSpirv | Self::Metal => true,
            Self::Mixed => level < 2,
            Self::Single => false,
        }
    }
}

impl fmt::Display for Precision {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(match self {
            Self::Half => "0",
            Self::Mixed => "1",
            Self::Single => "2",
            Self::Metal => "metal",
            Self::HalfSpirv => "0-spirv",
        })
    }
}

impl FromStr for Precision {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self> {
        let found = Self::ALL.iter().find(|precision| precision.to_string() == name).copied();
        found.ok_or_else(|| {
            Error::argument(format!("the precision is {name:?}, not 0, 1, 2, metal or 0-spirv"))
        })
    }
}
