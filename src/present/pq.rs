//! The SMPTE ST 2084 curve and the colour matrix, in the shader's f32 steps.

use crate::Arithmetic;

pub(super) const INVERSE_M1: f32 = 16384.0 / 2610.0;
pub(super) const INVERSE_M2: f32 = 32.0 / 2523.0;
pub(super) const C1: f32 = 3424.0 / 4096.0;
pub(super) const C2: f32 = 2413.0 / 128.0;
pub(super) const C3: f32 = 2392.0 / 128.0;
/// 10000 nits, in scRGB's unit of 80.
pub(super) const PEAK: f32 = 125.0;

/// Rounded to six decimals, as the shader has it.
pub(crate) const BT2020_TO_BT709: [[f32; 3]; 3] = [
    [1.660_491, -0.587_641, -0.072_850],
    [-0.124_550, 1.132_9, -0.008_349],
    [-0.018_151, -0.100_579, 1.118_73],
];

/// `x` to the power `y`, with the same bits on every platform: the f64 `pow` of the `libm` crate,
/// rounded to f32. Special values follow IEEE 754. For a GPU's, see [`pow_interval`].
///
/// [`pow_interval`]: super::pow_interval
pub fn pow(x: f32, y: f32) -> f32 {
    libm::pow(x.into(), y.into()) as f32
}

/// The light of one PQ `code`, where 1.0 is 80 nits: 125 · (max(p − c1, 0) / (c2 − c3 · p))^(1/m1)
/// for p = code^(1/m2).
///
/// Nothing is clamped. Where a GPU's result is undefined, below 0 and past the pole near 1.99206,
/// this one is NaN.
///
/// ```
/// use bitmirror::{Arithmetic, present::pq_to_linear};
///
/// assert_eq!(pq_to_linear(0.5, Arithmetic::SPEC).to_bits(), 0x3f93_9704);
/// assert_eq!(pq_to_linear(0.5, Arithmetic::NVIDIA).to_bits(), 0x3f93_97b0);
/// ```
pub fn pq_to_linear(code: f32, arithmetic: Arithmetic) -> f32 {
    let alu = arithmetic;
    let p = pow(alu.flush(code), INVERSE_M2);
    let ratio = alu.div(alu.sub(p, C1).max(0.0), alu.mul_add(-C3, p, C2));
    alu.mul(pow(ratio, INVERSE_M1), PEAK)
}
