//! Floats, ordinary and hard.

use std::ops::Range;

use crate::base::rng::Rng;

/// The values at which f32 and f16 arithmetic, and rounding to integers, change their behaviour.
pub(crate) const SPECIAL: [f32; 20] = [
    0.0,
    -0.0,
    1.0,
    -1.0,
    0.5,
    0.499_999_97,
    -2.5,
    f32::NAN,
    f32::INFINITY,
    f32::NEG_INFINITY,
    f32::MAX,
    f32::MIN,
    f32::MIN_POSITIVE,
    1e-45,
    -1e-40,
    // The largest half, the tie that overflows, and the tie that underflows.
    65504.0,
    65520.0,
    1.0 / (1 << 25) as f32,
    8_388_607.5,
    -16_777_216.0,
];

pub(crate) fn uniform(count: usize, range: Range<f32>, rng: &mut Rng) -> Vec<f32> {
    let unit = |bits: u32| (f64::from(bits) / 2f64.powi(32)) as f32;
    (0..count).map(|_| range.start + (range.end - range.start) * unit(rng.bits())).collect()
}

/// A third each of [`SPECIAL`] values, arbitrary bits, and values of a picture's size.
pub(crate) fn hard(count: usize, rng: &mut Rng) -> Vec<f32> {
    let mut values = uniform(count, -300.0..300.0, rng);
    for value in &mut values {
        match rng.within(0..=2) {
            0 => *value = SPECIAL[rng.bits() as usize % SPECIAL.len()],
            1 => *value = f32::from_bits(rng.bits()),
            _ => {}
        }
    }
    values
}
