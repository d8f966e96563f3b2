//! One thread's lifting pass, with the roundings of an arithmetic and its precision.

use half::f16;

use crate::base::arithmetic::half_fma;
use crate::bitstream::wavelet::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};
use crate::{Arithmetic, Contraction, Precision};

pub(super) struct Lifting {
    arithmetic: Arithmetic,
    h200_compiler: bool,
    /// For even samples, and for odd ones.
    scales: [f32; 2],
    factors: [f32; 4],
}

fn half(value: f32) -> f32 {
    f16::from_f32(value).to_f32()
}

impl Lifting {
    pub(super) fn new(arithmetic: Arithmetic) -> Self {
        let constant = |value| arithmetic.lifting_constant(value);
        Self {
            arithmetic,
            h200_compiler: arithmetic.has_h200_compiler(),
            scales: [K, INV_K].map(constant),
            factors: [DELTA, GAMMA, BETA, ALPHA].map(constant),
        }
    }

    /// What the tile holds of a texel. The shader declares its sampler `mediump`, which lets a
    /// driver round to f16 even where the tile is f32.
    pub(super) fn fetched(&self, texel: f32) -> f32 {
        if self.h200_compiler { half(texel) } else { self.in_tile(texel) }
    }

    /// What the tile holds of a register.
    pub(super) fn in_tile(&self, value: f32) -> f32 {
        if self.arithmetic.precision == Precision::Single { value } else { half(value) }
    }

    /// Lifts interleaved samples. Each step leaves one more behind at both ends, four in all.
    pub(super) fn lift(&self, values: &mut [f32]) {
        if !self.h200_compiler {
            for (i, value) in values.iter_mut().enumerate() {
                *value = self.mul(*value, self.scales[i % 2]);
            }
        }
        for (step, factor) in self.factors.into_iter().enumerate() {
            for i in (2 + step..values.len() - 1 - step).step_by(2) {
                let neighbours = self.add(values[i - 1], values[i + 1]);
                values[i] = if self.h200_compiler && step < 2 {
                    // This compiler moves the odd neighbours' scale out of their sum and into
                    // DELTA. Each scaling then has one use, and it is the product that gets fused.
                    let factor = if step == 0 { self.mul(factor, self.scales[1]) } else { factor };
                    self.mul_add(values[i], self.scales[step], self.mul(-factor, neighbours))
                } else {
                    self.mul_add(-factor, neighbours, values[i])
                };
            }
        }
    }

    pub(super) fn add(&self, a: f32, b: f32) -> f32 {
        self.in_register(self.arithmetic.add(a, b))
    }

    fn mul(&self, a: f32, b: f32) -> f32 {
        self.in_register(self.arithmetic.mul(a, b))
    }

    fn mul_add(&self, a: f32, b: f32, c: f32) -> f32 {
        match (self.arithmetic.contraction, self.arithmetic.precision.lifts_in_half()) {
            (Contraction::Off, _) => self.add(self.mul(a, b), c),
            (Contraction::Fused, true) => half(half_fma(a, b, c)),
            (Contraction::Fused, false) => self.arithmetic.fma(a, b, c),
        }
    }

    /// f32 has over twice the digits of f16, so rounding a sum or a product twice does no harm.
    fn in_register(&self, value: f32) -> f32 {
        if self.arithmetic.precision.lifts_in_half() { half(value) } else { value }
    }
}
