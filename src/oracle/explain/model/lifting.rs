//! The transform's arithmetic on whole slices, without branches so that it vectorises.

use crate::base::arithmetic::{fma, half_fma};
use crate::{Arithmetic, Contraction, HalfStore, Precision};

const LARGEST_HALF: f32 = 65504.0;

/// The distance between the two f16 values around `magnitude`.
#[inline(always)]
fn half_step(magnitude: f32) -> f32 {
    const SMALLEST_NORMAL: f32 = 1.0 / 16384.0;
    f32::from_bits(magnitude.to_bits() & 0x7f80_0000).clamp(SMALLEST_NORMAL, 65536.0) / 1024.0
}

/// The nearest f16. Adding 2^23 steps pushes the lower bits out of an f32.
#[inline(always)]
fn half(value: f32) -> f32 {
    let bias = half_step(value.abs()) * 8_388_608.0;
    let rounded = (value.abs() + bias) - bias;
    if rounded > LARGEST_HALF { f32::INFINITY } else { rounded }.copysign(value)
}

#[inline(always)]
fn half_toward_zero(value: f32) -> f32 {
    let magnitude = if value.is_finite() { value.abs().min(LARGEST_HALF) } else { value.abs() };
    let nearest = half(magnitude);
    if nearest > magnitude { nearest - half_step(magnitude) } else { nearest }.copysign(value)
}

fn each(values: &mut [f32], change: impl Fn(f32) -> f32) {
    values.iter_mut().for_each(|value| *value = change(*value));
}

pub(super) struct Lifting {
    arithmetic: Arithmetic,
    /// The factors of the four lifting steps, in their order.
    factors: [f32; 4],
}

impl Lifting {
    pub(super) fn new(arithmetic: Arithmetic, factors: [f32; 4]) -> Self {
        Self { arithmetic, factors }
    }

    /// Rounds dequantised values as the textures of `level` store them.
    pub(super) fn store_band(&self, texels: &mut [f32], level: usize) {
        match self.arithmetic.half_store {
            _ if !self.arithmetic.precision.has_half_bands(level) => {}
            HalfStore::NearestEven => each(texels, half),
            HalfStore::TowardZero => each(texels, half_toward_zero),
        }
    }

    /// Rounds texels as the load from a texture into the tile does.
    pub(super) fn fetch(&self, texels: &mut [f32]) {
        if self.arithmetic.precision != Precision::Single || self.arithmetic.has_h200_compiler() {
            each(texels, half);
        }
    }

    /// Adds the 0.5 that turns the last level's output into the picture.
    pub(super) fn shift(&self, values: &mut [f32]) {
        match self.arithmetic.precision.lifts_in_half() {
            true => each(values, |value| half(value + 0.5)),
            false => each(values, |value| value + 0.5),
        }
    }

    /// Lifts lines in which `odd[i]` lies between `even[i]` and `even[i + distance]`.
    pub(super) fn pass(
        &self,
        even: &mut [f32],
        odd: &mut [f32],
        distance: usize,
        scales: [f32; 2],
    ) {
        let lines = [&mut *even, &mut *odd];
        match (self.arithmetic.precision.lifts_in_half(), self.arithmetic.contraction) {
            (true, Contraction::Off) => {
                self.steps(lines, distance, scales, half, |a, b, c| half(half(a * b) + c));
            }
            (true, Contraction::Fused) => {
                self.steps(lines, distance, scales, half, |a, b, c| half(half_fma(a, b, c)));
            }
            (false, Contraction::Off) => {
                self.steps(lines, distance, scales, |x| x, |a, b, c| a * b + c)
            }
            (false, Contraction::Fused) => self.steps(lines, distance, scales, |x| x, fma),
        }
        if matches!(self.arithmetic.precision, Precision::Mixed | Precision::Metal) {
            each(even, half);
            each(odd, half);
        }
    }

    fn steps(
        &self,
        [even, odd]: [&mut [f32]; 2],
        distance: usize,
        scales: [f32; 2],
        round: impl Fn(f32) -> f32,
        mul_add: impl Fn(f32, f32, f32) -> f32,
    ) {
        let constant = |value| self.arithmetic.lifting_constant(value);
        let (scales, merged) = (scales.map(constant), self.arithmetic.has_h200_compiler());
        if !merged {
            each(even, |value| round(value * scales[0]));
            each(odd, |value| round(value * scales[1]));
        }
        for (step, factor) in self.factors.map(constant).into_iter().enumerate() {
            let (changed, others) = match step % 2 {
                0 => (&mut even[distance..], &*odd),
                _ => (&mut *odd, &*even),
            };
            let samples = changed.iter_mut().zip(others.iter().zip(&others[distance..]));
            if merged && step < 2 {
                let factor = if step == 0 { round(factor * scales[1]) } else { factor };
                for (x, (a, b)) in samples {
                    *x = mul_add(*x, scales[step], round(-factor * round(a + b)));
                }
            } else {
                samples.for_each(|(x, (a, b))| *x = mul_add(-factor, round(a + b), *x));
            }
        }
    }
}
