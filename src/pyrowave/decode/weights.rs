//! The constants of the conversion to R'G'B', as floats and for the `fixed` arithmetic.

use crate::bitstream::colour::{Colour, Excursions, Siting};
use crate::bitstream::wavelet::fixed::ONE;
use crate::pyrowave::picture::PixelFormat;

/// White, before it becomes a code: the conversion's results have 13 fractional bits.
pub(super) const WHITE: i16 = 2 * ONE;

/// [`RgbWeights`] as integers. Gains, and the luma offset, are fractions of [`WHITE`].
#[derive(Clone, Copy, Debug)]
pub(super) struct FixedWeights {
    pub(super) luma_gain: i16,
    /// Added after the gain.
    pub(super) luma_offset: i16,
    /// In units of a sample.
    pub(super) chroma_offset: i16,
    pub(super) cr_to_red: i16,
    pub(super) cb_to_green: i16,
    pub(super) cr_to_green: i16,
    pub(super) cb_to_blue: i16,
    /// For an even pixel and an odd one, the share of the farther chroma sample of a row, with
    /// 15 fractional bits.
    pub(super) far: [i16; 2],
}

impl From<RgbWeights> for FixedWeights {
    fn from(weights: RgbWeights) -> Self {
        let of_white = |x: f32| (x / weights.white * f32::from(WHITE)).round() as i16;
        Self {
            luma_gain: of_white(weights.luma_gain),
            luma_offset: of_white(weights.luma_offset * weights.luma_gain),
            chroma_offset: (weights.chroma_offset * f32::from(ONE)).round() as i16,
            cr_to_red: of_white(weights.cr_to_red),
            cb_to_green: of_white(weights.cb_to_green),
            cr_to_green: of_white(weights.cr_to_green),
            cb_to_blue: of_white(weights.cb_to_blue),
            far: weights.upsampling.map(|[near, far]| (far / (near + far) * 32768.0) as i16),
        }
    }
}

/// The constants that turn samples in -0.5..=0.5, before the DC shift, into RGB codes:
///
/// ```text
/// y = (Y + luma_offset) * luma_gain        R = y + cr_to_red * cr
/// cb = Cb + chroma_offset                  G = y + (cb_to_green * cb + cr_to_green * cr)
/// cr = Cr + chroma_offset                  B = y + cb_to_blue * cb
/// ```
#[derive(Clone, Copy, Debug)]
pub(crate) struct RgbWeights {
    pub(crate) luma_offset: f32,
    pub(crate) luma_gain: f32,
    pub(crate) chroma_offset: f32,
    pub(crate) cr_to_red: f32,
    pub(crate) cb_to_green: f32,
    pub(crate) cr_to_green: f32,
    pub(crate) cb_to_blue: f32,
    /// The code of white.
    pub(crate) white: f32,
    /// For an even pixel and an odd one, the weights of the nearer and the farther chroma sample
    /// of a row. They sum to a quarter, because rows are then mixed as `3 * near + far`.
    pub(crate) upsampling: [[f32; 2]; 2],
}

impl RgbWeights {
    /// The codes have 8 bits or 16, as `format` needs. Those for scRGB are 16-bit PQ.
    pub(crate) fn new(colour: Colour, format: PixelFormat) -> Self {
        let is_deep = matches!(format, PixelFormat::Rgba16 | PixelFormat::ScRgb);
        let white = if is_deep { 65535.0 } else { 255.0 };
        let (red, blue) = colour.matrix.red_and_blue();
        let green = 1.0 - red - blue;
        let Excursions { black, luma_span, grey, chroma_span } = colour.excursions();
        let cr_to_red = 2.0 * (1.0 - red) * white / chroma_span;
        let cb_to_blue = 2.0 * (1.0 - blue) * white / chroma_span;
        Self {
            luma_offset: (0.5 - black) as f32,
            luma_gain: (white / luma_span) as f32,
            chroma_offset: (0.5 - grey) as f32,
            cr_to_red: cr_to_red as f32,
            cb_to_green: (-cb_to_blue * blue / green) as f32,
            cr_to_green: (-cr_to_red * red / green) as f32,
            cb_to_blue: cb_to_blue as f32,
            white: white as f32,
            upsampling: match colour.siting {
                Siting::Centre => [[0.1875, 0.0625]; 2],
                Siting::Left => [[0.25, 0.0], [0.125, 0.125]],
            },
        }
    }
}
