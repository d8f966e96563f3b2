//! What the samples mean: the colour description of a frame.

use crate::base::names::names;
use crate::{Error, Result};

/// The chromaticities of red, green and blue.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Primaries {
    /// Those of BT.709 and sRGB.
    #[default]
    Bt709,
    /// Those of BT.2020.
    Bt2020,
}

/// The curve between light and signal.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Transfer {
    /// Standard dynamic range.
    #[default]
    Sdr,
    /// SMPTE ST 2084.
    Pq,
}

/// The weights of R', G' and B' in Y'.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Matrix {
    /// Those of BT.709.
    #[default]
    Bt709,
    /// Those of BT.2020, without constant luminance.
    Bt2020,
    /// Those of BT.601. A frame header cannot signal them, so only the caller can name them.
    Bt601,
}

impl Matrix {
    /// The weights of R' and B'. G' has the rest.
    pub(crate) fn red_and_blue(self) -> (f64, f64) {
        match self {
            Self::Bt709 => (0.2126, 0.0722),
            Self::Bt2020 => (0.2627, 0.0593),
            Self::Bt601 => (0.299, 0.114),
        }
    }
}

/// Which codes are black and white.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Range {
    /// The lowest and the highest.
    #[default]
    Full,
    /// 16 and 235, in 8 bits.
    Limited,
}

/// Where a 4:2:0 chroma sample lies among its 2x2 pixels. It is always between their rows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Siting {
    /// Between the columns, as in JPEG.
    #[default]
    Centre,
    /// On the left column, as in MPEG-2.
    Left,
}

names!(Primaries, "primaries", { Bt709: "bt709", Bt2020: "bt2020" });
names!(Transfer, "transfer", { Sdr: "sdr", Pq: "pq" });
names!(Matrix, "matrix", { Bt709: "bt709", Bt2020: "bt2020", Bt601: "bt601" });
names!(Range, "range", { Full: "full", Limited: "limited" });
names!(Siting, "siting", { Centre: "centre", Left: "left" });

/// The bits of the samples that were encoded, from 8 to 16.
///
/// The bitstream scales every depth to 0..=1, which puts black, white and grey in slightly
/// different places: limited-range white is 235/255 in 8 bits, but 940/1023 in 10.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct BitDepth(u8);

impl BitDepth {
    /// 8 bits.
    pub const EIGHT: Self = Self(8);
    /// 10 bits.
    pub const TEN: Self = Self(10);
    /// 16 bits.
    pub const SIXTEEN: Self = Self(16);

    /// Checks a number of bits.
    ///
    /// # Errors
    /// It is outside 8 to 16.
    pub fn new(bits: u8) -> Result<Self> {
        match bits {
            8..=16 => Ok(Self(bits)),
            _ => Err(Error::argument(format!("the bit depth is {bits}, but must be 8 to 16"))),
        }
    }

    /// The number of bits.
    pub fn bits(self) -> u8 {
        self.0
    }
}

/// The colour description of a frame. Only the RGB pixel formats depend on it.
///
/// PyroWave's own encoder always sends the default, whatever the video is, so prefer what a
/// container or the application's protocol says.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Colour {
    /// The primaries.
    pub primaries: Primaries,
    /// The transfer curve.
    pub transfer: Transfer,
    /// The Y'CbCr matrix.
    pub matrix: Matrix,
    /// The range of the codes.
    pub range: Range,
    /// The place of 4:2:0 chroma samples.
    pub siting: Siting,
    /// The depth of the samples that were encoded. Only a container or the caller can tell it.
    pub bit_depth: Option<BitDepth>,
}

impl Colour {
    /// The depth whose codes define black, white and grey. Where none is known it is 8 bits, or
    /// 10 for PQ, which BT.2100 does not define in fewer.
    pub fn reference_bit_depth(self) -> BitDepth {
        let usual = if self.transfer == Transfer::Pq { BitDepth::TEN } else { BitDepth::EIGHT };
        self.bit_depth.unwrap_or(usual)
    }

    pub(crate) fn excursions(self) -> Excursions {
        let depth = self.reference_bit_depth().bits();
        let byte_step = f64::from(1 << (depth - 8)) / f64::from((1 << depth) - 1);
        let (black, luma_span, chroma_span) = match self.range {
            Range::Full => (0.0, 1.0, 1.0),
            Range::Limited => (16.0 * byte_step, 219.0 * byte_step, 224.0 * byte_step),
        };
        Excursions { black, luma_span, grey: 128.0 * byte_step, chroma_span }
    }
}

/// Where luma and chroma lie among samples that run from 0 to 1.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Excursions {
    pub(crate) black: f64,
    /// From black to white.
    pub(crate) luma_span: f64,
    /// The chroma of no colour, which is the middle of its span.
    pub(crate) grey: f64,
    pub(crate) chroma_span: f64,
}
