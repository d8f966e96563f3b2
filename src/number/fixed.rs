//! The `fixed` arithmetic: i16 with 12 fractional bits, whose sums saturate.

use std::marker::PhantomData;

use super::traits::{CELL, Dequantiser, Number, Pair, Step};
use crate::bitstream::wavelet::fixed::{
    ALPHA_FRACTION, BAND_GAINS, BETA, DELTA, GAMMA, K_SQUARED_FRACTION, ONE,
};
use crate::simd::{DerivedOps, F32, FullWidth, I16, I32, U8, Width256};

#[derive(Clone, Copy)]
pub(crate) struct Fixed<S>(pub(crate) S);

impl<S: FullWidth> Fixed<S> {
    #[inline(always)]
    pub(crate) fn times(self, v: I16<S>, weight: i16) -> I16<S> {
        self.0.mul_q15(v, self.0.splat16(weight))
    }
}

impl<S: FullWidth> Number for Fixed<S> {
    type Simd = S;
    type Lane = i16;
    type Stored = I16<S>;
    type Sample = i16;
    type Floats = [F32<S>; 2];
    type Dequantiser = Scaled<S>;

    const RUN: usize = S::SHORT_RUN;
    const LOCKSTEP: usize = 4 / S::REGISTERS;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn dequantiser(self, kind: usize) -> Scaled<S> {
        Scaled { gain: BAND_GAINS[kind], width: PhantomData }
    }

    #[inline(always)]
    fn load_even(self, samples: I16<S>) -> I16<S> {
        samples
    }

    #[inline(always)]
    fn load_odd(self, samples: I16<S>) -> I16<S> {
        samples
    }

    #[inline(always)]
    fn sum(self, a: I16<S>, b: I16<S>) -> I16<S> {
        self.0.add_saturating(a, b)
    }

    #[inline(always)]
    fn lift(self, step: Step, samples: I16<S>, sums: I16<S>) -> I16<S> {
        match step {
            Step::Delta => self.0.sub_saturating(samples, self.times(sums, DELTA)),
            Step::Gamma => self.0.sub_saturating(samples, self.times(sums, GAMMA)),
            Step::Beta => self.sum(samples, self.times(sums, BETA)),
            Step::Alpha => self.sum(self.sum(samples, sums), self.times(sums, ALPHA_FRACTION)),
        }
    }

    #[inline(always)]
    fn lift_zeros(self, sums: I16<S>) -> I16<S> {
        // A negated weight would round ties the other way. The product is too small to saturate.
        self.0.sub16(self.0.zeros(), self.times(sums, GAMMA))
    }

    #[inline(always)]
    fn pair(self, upper: I16<S>, lower: I16<S>) -> [I16<S>; 2] {
        self.0.pair_shorts(upper, lower)
    }

    #[inline(always)]
    fn left_neighbours(self, before: I16<S>, v: I16<S>) -> I16<S> {
        self.0.left_shorts(before, v)
    }

    #[inline(always)]
    fn right_neighbours(self, v: I16<S>, after: I16<S>) -> I16<S> {
        self.0.right_shorts(v, after)
    }

    #[inline(always)]
    fn weave(self, even: I16<S>, odd: I16<S>) -> Pair<Self> {
        self.0.weave_shorts(even, odd)
    }

    #[inline(always)]
    fn to_low_band(self, samples: I16<S>) -> I16<S> {
        self.sum(samples, self.times(samples, K_SQUARED_FRACTION))
    }

    #[inline(always)]
    fn bytes(self, pairs: &[Pair<Self>], y: usize) -> U8<S> {
        let half = self.0.splat16(ONE / 2);
        self.0.shorts_to_u8([
            self.times(self.sum(pairs[0][y], half), 255 * 8),
            self.times(self.sum(pairs[1][y], half), 255 * 8),
        ])
    }

    #[inline(always)]
    fn shorts(self, pairs: &[Pair<Self>], y: usize, bits: u32) -> I16<S> {
        let s = self.0;
        let unit = s.add16(s.clamp16(pairs[0][y], -ONE / 2, ONE / 2), s.splat16(ONE / 2));
        if bits == 10 {
            return self.times(unit, 1023 * 8);
        }
        // The code is 16 * unit, less 1 in the upper half. That half begins 9 steps above the
        // middle, because the format rounds the product with 65535 to f32 first.
        s.sub16(s.shift_left16(unit, 4), self.times(s.sub16(unit, s.splat16(9)), 8))
    }

    #[inline(always)]
    fn floats(self, samples: I16<S>) -> [F32<S>; 2] {
        let s = self.0;
        // As the upper half of an i32, a sample keeps its sign and grows by 2^16.
        let [first, second] = s.zip_quads(s.zip16(s.zeros(), samples));
        let (scale, half) = (s.splat(1.0 / 65536.0 / f32::from(ONE)), s.splat(0.5));
        [
            s.exact_mul_add(s.to_float(first.cast()), scale, half),
            s.exact_mul_add(s.to_float(second.cast()), scale, half),
        ]
    }
}

/// Dequantises to i16, with the gain of one kind of band.
#[derive(Clone, Copy)]
pub(crate) struct Scaled<S> {
    gain: u32,
    width: PhantomData<S>,
}

/// From this product of an odd number and a step size on, a coefficient saturates.
const SATURATING_PRODUCT: u32 = 1 << 30;

impl<S: FullWidth> Dequantiser for Scaled<S> {
    type Row = I16<<S::Width256 as Width256>::Width128>;
    type Rows<V: FullWidth> = I16<V>;
    /// Half a step in units of a sample, with 15 fractional bits.
    type StepSize = u64;

    const ABREAST: usize = Fixed::<S>::LANES / CELL;
    const WIDENS: bool = false;

    #[inline(always)]
    fn step_size(self, quant_code: u8, scale_byte: u8) -> u64 {
        let (mantissa, exponent) = (u64::from(8 + (quant_code & 7)), quant_code >> 3);
        let doubled = 2 * mantissa * u64::from(self.gain) * u64::from(2 + (scale_byte >> 4));
        ((doubled >> exponent) + 1) >> 1
    }

    #[inline(always)]
    fn takes_shorts(step: u64, planes: usize) -> bool {
        step << (planes + 1) < u64::from(SATURATING_PRODUCT)
    }

    #[inline(always)]
    fn short_rows<V: FullWidth>(s: V, odd: I16<V>, step: u64) -> I16<V> {
        let (whole, fraction) = (s.splat16((step >> 15) as i16), s.splat16(step as i16 & 0x7fff));
        s.add16(s.mul16(odd, whole), s.mul_q15(odd, fraction))
    }

    #[inline(always)]
    fn long_rows<V: FullWidth>(s: V, mut odd: [I32<V>; 2], step: u64) -> I16<V> {
        // Both factors are held where they saturate anyway, so that their product fits.
        let step = step.min(u64::from(SATURATING_PRODUCT / 2)) as u32;
        let limit = (SATURATING_PRODUCT / step.max(1)) as i32 + 1;
        for value in &mut odd {
            let held = s.min32(s.max32(*value, s.splat32(-limit)), s.splat32(limit));
            let product = s.add32(s.mul32(held, s.splat32(step as i32)), s.splat32(1 << 14));
            *value = s.shift_right32(product, 15);
        }
        s.pack_i16(odd[0], odd[1])
    }
}
