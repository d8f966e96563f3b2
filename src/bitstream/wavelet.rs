//! What both directions of the CDF 9/7 wavelet transform share.

pub(crate) const ALPHA: f32 = -1.586_134_3;
pub(crate) const BETA: f32 = -0.052_980_117;
pub(crate) const GAMMA: f32 = 0.882_911_1;
pub(crate) const DELTA: f32 = 0.443_506_87;
pub(crate) const K: f32 = 1.230_174_1;
pub(crate) const INV_K: f32 = 1.0 / K;

/// The constants of the `fixed` arithmetic, whose samples are i16. `docs/internals/fixed.md`
/// derives them.
///
/// In each direction, even samples are kept on a scale that is |α| times that of odd samples, so
/// that the last lifting step has the weight 1 and needs no multiplication. A sample's *class*
/// counts how many of its two coordinates are odd, and decides its scale.
pub(crate) mod fixed {
    /// A value for each class of sample: both coordinates even, one odd, and both odd.
    pub(crate) type ByClass = [i16; 3];

    /// The class of the sample in column `x` and row `y`.
    pub(crate) const fn class(x: usize, y: usize) -> usize {
        x % 2 + y % 2
    }

    /// The scale of even samples over that of odd ones.
    const RATIO: f64 = -super::ALPHA as f64;
    const K_SQUARED: f64 = super::K as f64 * super::K as f64;

    /// The sample of each class that stands for 1. The middle one leaves twice the room that any
    /// picture needs, and is tuned so that [`HALF`] and the gains to codes round very little.
    pub(crate) const ONE: [f64; 3] = [3939.76 * RATIO, 3939.76, 3939.76 / RATIO];

    /// The samples that stand for 1/2, rounded up. A picture runs from minus these to these.
    pub(crate) const HALF: ByClass = [3125, 1970, 1242];

    /// White in the common scale on which RGB and 16-bit codes are worked out.
    pub(crate) const WHITE: i16 = 8192;

    /// A factor from -1 to 1, with 15 fractional bits.
    pub(crate) const fn weight(factor: f64) -> i16 {
        (factor * 32768.0).round() as i16
    }

    /// The weights that take a sample of each class to the scale on which `one` stands for 1.
    pub(crate) const fn gains_to(one: f64) -> ByClass {
        [weight(one / ONE[0]), weight(one / ONE[1]), weight(one / ONE[2])]
    }

    /// The weights that take eight times a sample to the scale of [`WHITE`].
    pub(crate) const LEVEL_GAINS: ByClass = gains_to(WHITE as f64 / 8.0);

    /// The weights with which the first three lifting steps add neighbours.
    pub(crate) const DELTA: i16 = weight(-super::DELTA as f64 * RATIO);
    pub(crate) const GAMMA: i16 = weight(-super::GAMMA as f64 / RATIO);
    pub(crate) const BETA: i16 = weight(-super::BETA as f64 * RATIO);

    /// The sample that stands for 1 in LL, HL, LH and HH. The scaling by K and 1 / K of both passes
    /// is part of these, so dequantisation does it.
    const BAND_ONE: [f64; 4] = [ONE[0] * K_SQUARED, ONE[1], ONE[1], ONE[2] / K_SQUARED];

    /// Those scales with 12 fractional bits, as dequantisation takes them.
    pub(crate) const BAND_GAINS: [u32; 4] = [
        (BAND_ONE[0] * 4096.0).round() as u32,
        (BAND_ONE[1] * 4096.0).round() as u32,
        (BAND_ONE[2] * 4096.0).round() as u32,
        (BAND_ONE[3] * 4096.0).round() as u32,
    ];

    /// A level's output becomes the next level's LL through these whole factors, and then the
    /// weights [`TO_LOW_BAND`]. Two steps are needed because a weight is below 1.
    pub(crate) const LOW_BAND_FACTORS: ByClass = [2, 3, 4];
    pub(crate) const TO_LOW_BAND: ByClass = [
        weight(BAND_ONE[0] / ONE[0] / LOW_BAND_FACTORS[0] as f64),
        weight(BAND_ONE[0] / ONE[1] / LOW_BAND_FACTORS[1] as f64),
        weight(BAND_ONE[0] / ONE[2] / LOW_BAND_FACTORS[2] as f64),
    ];

    /// The weights that take a sample on LL's scale back to that of its class.
    pub(crate) const FROM_LOW_BAND: ByClass =
        [weight(ONE[0] / BAND_ONE[0]), weight(ONE[1] / BAND_ONE[0]), weight(ONE[2] / BAND_ONE[0])];
}
