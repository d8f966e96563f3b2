//! The constants of the conversion to R'G'B' in the `fixed` arithmetic.

use crate::pyrowave::picture::colour::RgbWeights;
use crate::wavelet::fixed::ONE;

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
    /// In the same units.
    pub(super) grey_zone: i16,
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
            grey_zone: (weights.grey_zone * f32::from(ONE)).round() as i16,
            cr_to_red: of_white(weights.cr_to_red),
            cb_to_green: of_white(weights.cb_to_green),
            cr_to_green: of_white(weights.cr_to_green),
            cb_to_blue: of_white(weights.cb_to_blue),
            far: weights.upsampling.map(|[near, far]| (far / (near + far) * 32768.0) as i16),
        }
    }
}
