//! What both directions of the CDF 9/7 wavelet transform share.

pub(crate) const ALPHA: f32 = -1.586_134_3;
pub(crate) const BETA: f32 = -0.052_980_117;
pub(crate) const GAMMA: f32 = 0.882_911_1;
pub(crate) const DELTA: f32 = 0.443_506_87;
pub(crate) const K: f32 = 1.230_174_1;
pub(crate) const INV_K: f32 = 1.0 / K;

/// The constants of the `fixed` arithmetic, whose samples are i16 with 12 fractional bits.
pub(crate) mod fixed {
    /// The sample that stands for 1. Real streams reach 4.8 between lifting steps, so one more
    /// fractional bit would overflow.
    pub(crate) const ONE: i16 = 4096;

    /// The sizes of the lifting weights, with 15 fractional bits. Alpha's is less 1.
    pub(crate) const DELTA: i16 = 14533;
    pub(crate) const GAMMA: i16 = 28931;
    pub(crate) const BETA: i16 = 1736;
    pub(crate) const ALPHA_FRACTION: i16 = 19206;

    /// K² - 1, with 15 fractional bits. A level's output times K² is the next level's LL.
    pub(crate) const K_SQUARED_FRACTION: i16 = 16821;

    /// The scaling by K and 1 / K of both passes, which dequantisation does in their place, for
    /// LL, HL, LH and HH. They have 24 fractional bits.
    pub(crate) const BAND_GAINS: [u32; 4] = [25_389_436, 1 << 24, 1 << 24, 11_086_303];
}
