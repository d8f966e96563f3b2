//! The constants of the steps after the wavelet: moving downscaled chroma, and the conversion to
//! R'G'B', as floats and for the `fixed` arithmetic.

use crate::bitstream::Shape;
use crate::bitstream::colour::{Colour, Excursions, Siting};
use crate::bitstream::wavelet::fixed::{ByClass, WHITE, gains_to};
use crate::pyrowave::picture::PixelFormat;

/// The shares of its right and its lower neighbour that each sample of a plane is blended with,
/// if the plane is 4:2:0 chroma without its `skipped` finest levels.
///
/// A low band's samples lie on the even samples of the level above. Chroma that was half a pixel
/// from the luma is therefore only 1/4, 1/8 or 1/16 of a smaller pixel from it. Blending moves it
/// the rest of the way, so that the picture has the stream's siting.
pub(super) fn resiting_shares(
    shape: Shape,
    component: usize,
    skipped: usize,
    colour: Colour,
) -> Option<[f32; 2]> {
    let share = (1.0 - 1.0 / (1 << skipped) as f32) / 4.0;
    let across = if colour.siting == Siting::Left { 0.0 } else { share };
    (skipped > 0 && shape.last_level(component) > 0).then_some([across, share])
}

/// [`RgbWeights`] as integers, for results on the scale of [`WHITE`]. Each weight has 15 fractional
/// bits, and those of chroma expect it at four times that scale.
#[derive(Clone, Copy, Debug)]
pub(super) struct FixedWeights {
    /// The weights of eight times a luma sample.
    pub(super) luma_gains: ByClass,
    /// Added to luma after its gain.
    pub(super) luma_offset: i16,
    /// Added to chroma once it is on the scale of [`WHITE`].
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
            luma_gains: gains_to(
                f64::from(weights.luma_gain / weights.white) * f64::from(WHITE / 8),
            ),
            luma_offset: of_white(weights.luma_offset * weights.luma_gain),
            chroma_offset: (weights.chroma_offset * f32::from(WHITE)).round() as i16,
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
    /// The codes have 8 bits or 16, as `format` needs. Those for scRGB are 16-bit PQ, and those for
    /// tone mapping are PQ levels up to [`WHITE`].
    pub(crate) fn new(colour: Colour, format: PixelFormat) -> Self {
        let white = match format {
            PixelFormat::Rgba16 | PixelFormat::ScRgb => 65535.0,
            _ if format.tone_maps(colour) => f64::from(WHITE),
            _ => 255.0,
        };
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
