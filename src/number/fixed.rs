//! The `fixed` arithmetic: i16 whose scale depends on the sample's class, and whose sums wrap.

use std::marker::PhantomData;

use super::traits::{CELL, Dequantiser, Number, Pair, Step};
use crate::bitstream::wavelet::fixed::{
    BAND_GAINS, BETA, ByClass, DELTA, FROM_LOW_BAND, GAMMA, HALF, LEVEL_GAINS, LOW_BAND_FACTORS,
    ONE, TO_LOW_BAND, WHITE, class, gains_to, weight,
};
use crate::simd::{DerivedOps, F32, FullWidth, I16, I32, U8, Width256};

#[derive(Clone, Copy)]
pub(crate) struct Fixed<S>(pub(crate) S);

impl<S: FullWidth> Fixed<S> {
    /// `v` times a weight of 15 fractional bits, to nearest.
    #[inline(always)]
    pub(crate) fn times(self, v: I16<S>, weight: i16) -> I16<S> {
        self.0.mul_q15(v, self.0.splat16(weight))
    }

    /// For each lane of row `y`, the value that its class has in `values`.
    #[inline(always)]
    fn by_class(self, values: ByClass, y: usize) -> I16<S> {
        // An index that depends on `y` would put the table on the stack, inside the hot loops.
        if y == 0 {
            self.alternating(values[0], values[1])
        } else {
            self.alternating(values[1], values[2])
        }
    }

    #[inline(always)]
    fn alternating(self, even: i16, odd: i16) -> I16<S> {
        self.0.splat32(i32::from(odd) << 16 | i32::from(even as u16)).cast()
    }

    /// For each lane of a paired vector of columns of the parity `x`, the value that its class has
    /// in `values`.
    #[inline(always)]
    fn paired_by_class(self, values: ByClass, x: usize) -> I16<S> {
        let (s, upper, lower) = (self.0, values[class(x, 0)], values[class(x, 1)]);
        match S::SHORT_RUN {
            1 => self.alternating(upper, lower),
            _ => s.pair_shorts(s.splat16(upper), s.splat16(lower))[0],
        }
    }

    /// Samples of row `y`, clamped to the picture's range, times eight and times their class's
    /// weight in `gains`.
    #[inline(always)]
    pub(crate) fn clamp_and_scale(self, samples: I16<S>, y: usize, gains: ByClass) -> I16<S> {
        let s = self.0;
        let (low, high) =
            (self.by_class([-HALF[0], -HALF[1], -HALF[2]], y), self.by_class(HALF, y));
        s.mul_q15(s.shift_left16(s.min16(s.max16(samples, low), high), 3), self.by_class(gains, y))
    }

    /// Codes of at most 10 bits from samples of row `y`, not yet clamped.
    #[inline(always)]
    fn codes<const BITS: u32>(self, samples: I16<S>, y: usize) -> I16<S> {
        let gains = const { gains_to(((1 << BITS) - 1) as f64) };
        let shifted = self.0.add_saturating(samples, self.by_class(HALF, y));
        self.0.mul_q15(shifted, self.by_class(gains, y))
    }

    /// Like [`weave`](Number::weave) followed by [`bytes`](Number::bytes), in fewer operations. The
    /// first half of the result is the upper row.
    #[inline(always)]
    pub(crate) fn weave_bytes(self, even: I16<S>, odd: I16<S>) -> U8<S> {
        let (s, mut codes) = (self.0, [even, odd]);
        for (x, codes) in codes.iter_mut().enumerate() {
            let shifted = s.add_saturating(*codes, self.paired_by_class(HALF, x));
            *codes = s.mul_q15(shifted, self.paired_by_class(const { gains_to(255.0) }, x));
        }
        s.weave_bytes(codes[0], codes[1])
    }

    /// Clamps levels to 0..=[`WHITE`], and turns them into 16-bit codes.
    #[inline(always)]
    pub(crate) fn levels_to_shorts(self, levels: I16<S>) -> I16<S> {
        let (s, levels) = (self.0, self.0.clamp16(levels, 0, WHITE));
        // Times 65535 / 8192 is times eight, less 1 in the upper half of the range.
        s.sub16(s.shift_left16(levels, 3), self.times(s.sub16(levels, s.splat16(1)), 4))
    }
}

impl<S: FullWidth> Number for Fixed<S> {
    type Simd = S;
    type Lane = i16;
    type Stored = I16<S>;
    type Sample = i16;
    type Floats = [F32<S>; 2];
    type Dequantiser = FixedDequantiser<S>;

    const RUN: usize = S::SHORT_RUN;
    const LOCKSTEP: usize = 4 / S::REGISTERS;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn dequantiser(self, kind: usize) -> FixedDequantiser<S> {
        FixedDequantiser { gain: BAND_GAINS[kind], width: PhantomData }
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
    fn neighbour(self, step: Step, samples: I16<S>) -> I16<S> {
        // These neighbours are the largest values of all, and their sum could overflow.
        if matches!(step, Step::Beta) { self.times(samples, BETA) } else { samples }
    }

    #[inline(always)]
    fn sum(self, a: I16<S>, b: I16<S>) -> I16<S> {
        self.0.add16(a, b)
    }

    #[inline(always)]
    fn lift(self, step: Step, samples: I16<S>, sums: I16<S>) -> I16<S> {
        match step {
            Step::Delta => self.sum(samples, self.times(sums, DELTA)),
            Step::Gamma => self.sum(samples, self.times(sums, GAMMA)),
            Step::Beta | Step::Alpha => self.sum(samples, sums),
        }
    }

    #[inline(always)]
    fn lift_zeros(self, sums: I16<S>) -> I16<S> {
        self.times(sums, GAMMA)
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
    fn to_low_band(self, samples: I16<S>, y: usize) -> I16<S> {
        let raised = self.0.mul16(samples, self.by_class(LOW_BAND_FACTORS, y));
        self.0.mul_q15(raised, self.by_class(TO_LOW_BAND, y))
    }

    #[inline(always)]
    fn unpack_output(self, samples: I16<S>, y: usize) -> I16<S> {
        self.to_low_band(samples, y)
    }

    #[inline(always)]
    fn pack_output(self, samples: I16<S>, y: usize) -> I16<S> {
        self.0.mul_q15(samples, self.by_class(FROM_LOW_BAND, y))
    }

    #[inline(always)]
    fn blend(self, own: I16<S>, other: I16<S>, share: f32) -> I16<S> {
        self.sum(own, self.times(self.0.sub16(other, own), weight(share.into())))
    }

    #[inline(always)]
    fn bytes(self, pairs: &[Pair<Self>], y: usize) -> U8<S> {
        self.0.shorts_to_u8([self.codes::<8>(pairs[0][y], y), self.codes::<8>(pairs[1][y], y)])
    }

    #[inline(always)]
    fn shorts(self, pairs: &[Pair<Self>], y: usize, bits: u32) -> I16<S> {
        if bits == 10 {
            return self.0.clamp16(self.codes::<10>(pairs[0][y], y), 0, 1023);
        }
        let centred = self.clamp_and_scale(pairs[0][y], y, LEVEL_GAINS);
        self.levels_to_shorts(self.sum(centred, self.0.splat16(WHITE / 2)))
    }

    #[inline(always)]
    fn floats(self, samples: I16<S>, y: usize) -> [F32<S>; 2] {
        let s = self.0;
        // As the upper half of an i32, a sample keeps its sign and grows by 2^16.
        let [first, second] = s.zip_quads(s.zip16(s.zeros(), samples));
        let [even, odd] =
            [class(0, y), class(1, y)].map(|class| (1.0 / ONE[class]) as f32 / 65536.0);
        let (scales, half) =
            (s.zip32(s.splat(even).cast(), s.splat(odd).cast())[0].cast(), s.splat(0.5));
        [
            s.add(s.mul(s.to_float(first.cast()), scales), half),
            s.add(s.mul(s.to_float(second.cast()), scales), half),
        ]
    }
}

/// Dequantises to i16, with the gain of one kind of band.
#[derive(Clone, Copy)]
pub(crate) struct FixedDequantiser<S> {
    gain: u32,
    width: PhantomData<S>,
}

/// From this product of an odd number and a step size on, a coefficient saturates.
const SATURATING_PRODUCT: u32 = 1 << 30;

impl<S: FullWidth> Dequantiser for FixedDequantiser<S> {
    type Row = I16<<S::Width256 as Width256>::Width128>;
    type Rows<V: FullWidth> = I16<V>;
    /// Half a step in units of a sample, with 15 fractional bits.
    type StepSize = u64;

    const CELLS_IN_STACK: usize = Fixed::<S>::LANES / CELL;
    const WIDENS: bool = false;

    #[inline(always)]
    fn block_step(self, quant_code: u8) -> u64 {
        // This has 31 more fractional bits than a step size. From the limit on, every cell saturates.
        let (mantissa, exponent) = (u64::from(8 + (quant_code & 7)), quant_code >> 3);
        ((mantissa * u64::from(self.gain)) << (31 - exponent)).min(1 << 59)
    }

    #[inline(always)]
    fn step_size(block_step: u64, scale_byte: u8) -> u64 {
        (block_step * u64::from(2 + (scale_byte >> 4)) + (1 << 30)) >> 31
    }

    #[inline(always)]
    fn most_short_planes(block_step: u64) -> usize {
        let step_bits = u64::BITS - Self::step_size(block_step, u8::MAX).leading_zeros();
        SATURATING_PRODUCT.ilog2().saturating_sub(step_bits + 1) as usize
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
