//! The `spec` arithmetic: f32, rounded to f16 between passes.

use std::marker::PhantomData;

use super::traits::{CELL, Dequantiser, Number, Pair, Step};
use crate::bitstream::block::{cell_scale, quantiser};
use crate::bitstream::wavelet::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};
use crate::simd::{DerivedOps, F16Ops, F32, FullWidth, I16, I32, U8};

#[derive(Clone, Copy)]
pub(crate) struct Float<S>(pub(crate) S);

impl<S: FullWidth> Float<S> {
    /// Codes of `bits` bits. NaN and what is too low come out as 0 or less, for a pack to clamp.
    #[inline(always)]
    fn codes(self, samples: S::F16Vector, bits: u32) -> I32<S> {
        let (s, top) = (self.0, ((1 << bits) - 1) as f32);
        // The shift is exact wherever the clamp leaves a say, and so is an f16 times 10 bits.
        let scaled = match bits {
            ..=10 => s.exact_mul_add(s.widen(samples), s.splat(top), s.splat(top / 2.0)),
            _ => s.mul(s.add(s.widen(samples), s.splat(0.5)), s.splat(top)),
        };
        s.round_to_int(s.min(s.splat(top), scaled))
    }
}

impl<S: FullWidth> Number for Float<S> {
    type Simd = S;
    type Lane = f32;
    type Stored = S::F16Vector;
    type Sample = S::Half;
    type Floats = F32<S>;
    type Dequantiser = HalfDequantiser<S>;

    const RUN: usize = S::FLOAT_RUN;
    const LOCKSTEP: usize = 4;

    #[inline(always)]
    fn simd(self) -> S {
        self.0
    }

    #[inline(always)]
    fn dequantiser(self, _: usize) -> HalfDequantiser<S> {
        HalfDequantiser(PhantomData)
    }

    #[inline(always)]
    fn load_even(self, samples: S::F16Vector) -> F32<S> {
        self.0.mul(self.0.widen(samples), self.0.splat(K))
    }

    #[inline(always)]
    fn load_odd(self, samples: S::F16Vector) -> F32<S> {
        self.0.mul(self.0.widen(samples), self.0.splat(INV_K))
    }

    #[inline(always)]
    fn neighbour(self, _: Step, samples: F32<S>) -> F32<S> {
        samples
    }

    #[inline(always)]
    fn sum(self, a: F32<S>, b: F32<S>) -> F32<S> {
        self.0.add(a, b)
    }

    #[inline(always)]
    fn lift(self, step: Step, samples: F32<S>, sums: F32<S>) -> F32<S> {
        let weight = [DELTA, GAMMA, BETA, ALPHA][step as usize];
        self.0.sub(samples, self.0.mul(sums, self.0.splat(weight)))
    }

    #[inline(always)]
    fn lift_zeros(self, sums: F32<S>) -> F32<S> {
        self.0.mul(sums, self.0.splat(-GAMMA))
    }

    #[inline(always)]
    fn pair(self, upper: F32<S>, lower: F32<S>) -> [S::F16Vector; 2] {
        self.0.pair_floats(upper, lower)
    }

    #[inline(always)]
    fn left_neighbours(self, before: F32<S>, v: F32<S>) -> F32<S> {
        self.0.left_floats(before, v)
    }

    #[inline(always)]
    fn right_neighbours(self, v: F32<S>, after: F32<S>) -> F32<S> {
        self.0.right_floats(v, after)
    }

    #[inline(always)]
    fn weave(self, even: F32<S>, odd: F32<S>) -> Pair<Self> {
        self.0.weave_floats(even, odd)
    }

    #[inline(always)]
    fn to_low_band(self, samples: S::F16Vector, _: usize) -> S::F16Vector {
        samples
    }

    #[inline(always)]
    fn unpack_output(self, samples: S::F16Vector, _: usize) -> F32<S> {
        self.0.widen(samples)
    }

    #[inline(always)]
    fn pack_output(self, samples: F32<S>, _: usize) -> S::F16Vector {
        self.0.narrow(samples)
    }

    #[inline(always)]
    fn blend(self, own: F32<S>, other: F32<S>, share: f32) -> F32<S> {
        self.0.add(own, self.0.mul(self.0.sub(other, own), self.0.splat(share)))
    }

    #[inline(always)]
    fn bytes(self, pairs: &[Pair<Self>], y: usize) -> U8<S> {
        self.0.ints_to_u8([
            self.codes(pairs[0][y], 8),
            self.codes(pairs[1][y], 8),
            self.codes(pairs[2][y], 8),
            self.codes(pairs[3][y], 8),
        ])
    }

    #[inline(always)]
    fn shorts(self, pairs: &[Pair<Self>], y: usize, bits: u32) -> I16<S> {
        self.0.ints_to_u16([self.codes(pairs[0][y], bits), self.codes(pairs[1][y], bits)])
    }

    #[inline(always)]
    fn floats(self, samples: S::F16Vector, _: usize) -> F32<S> {
        self.0.canonical(self.0.add(self.0.widen(samples), self.0.splat(0.5)))
    }
}

/// The factor for each top half of a scale byte.
const CELL_SCALES: [f32; 16] = {
    let (mut scales, mut nibble) = ([0.0; 16], 0);
    while nibble < scales.len() {
        scales[nibble] = cell_scale((nibble << 4) as u8);
        nibble += 1;
    }
    scales
};

/// Dequantises to f32.
#[derive(Clone, Copy)]
pub(crate) struct FloatDequantiser;

impl Dequantiser for FloatDequantiser {
    type Row = [f32; CELL];
    type Rows<V: FullWidth> = [F32<V>; 2];
    type StepSize = f32;

    const CELLS_IN_STACK: usize = 1;
    const WIDENS: bool = true;

    #[inline(always)]
    fn block_step(self, quant_code: u8) -> u64 {
        quantiser(quant_code).to_bits().into()
    }

    #[inline(always)]
    fn step_size(block_step: u64, scale_byte: u8) -> f32 {
        f32::from_bits(block_step as u32) * CELL_SCALES[usize::from(scale_byte >> 4)]
    }

    #[inline(always)]
    fn most_short_planes(_: u64) -> usize {
        usize::MAX
    }

    #[inline(always)]
    fn short_rows<V: FullWidth>(s: V, odd: I16<V>, step: f32) -> [F32<V>; 2] {
        // As the upper half of an i32, a number keeps its sign and grows by 2^16.
        let [first, second] = s.zip16(s.zeros(), odd);
        Self::long_rows(s, [first.cast(), second.cast()], step / 65536.0)
    }

    #[inline(always)]
    fn long_rows<V: FullWidth>(s: V, [first, second]: [I32<V>; 2], step: f32) -> [F32<V>; 2] {
        let factor = s.splat(step / 2.0);
        [s.mul(s.to_float(first), factor), s.mul(s.to_float(second), factor)]
    }
}

/// Dequantises to f32 and rounds to f16, as the transform does when it loads a coefficient.
#[derive(Clone, Copy)]
pub(crate) struct HalfDequantiser<S>(PhantomData<S>);

impl<S: FullWidth> Dequantiser for HalfDequantiser<S> {
    type Row = <S::Width256 as F16Ops>::F16Vector;
    type Rows<V: FullWidth> = [V::F16Vector; 2];
    type StepSize = f32;

    const CELLS_IN_STACK: usize = Float::<S>::LANES / CELL;
    const WIDENS: bool = true;

    #[inline(always)]
    fn block_step(self, quant_code: u8) -> u64 {
        FloatDequantiser.block_step(quant_code)
    }

    #[inline(always)]
    fn step_size(block_step: u64, scale_byte: u8) -> f32 {
        FloatDequantiser::step_size(block_step, scale_byte)
    }

    #[inline(always)]
    fn most_short_planes(_: u64) -> usize {
        usize::MAX
    }

    #[inline(always)]
    fn short_rows<V: FullWidth>(s: V, odd: I16<V>, step: f32) -> [V::F16Vector; 2] {
        let [first, second] = FloatDequantiser::short_rows(s, odd, step);
        [s.narrow(first), s.narrow(second)]
    }

    #[inline(always)]
    fn long_rows<V: FullWidth>(s: V, odd: [I32<V>; 2], step: f32) -> [V::F16Vector; 2] {
        let [first, second] = FloatDequantiser::long_rows(s, odd, step);
        [s.narrow(first), s.narrow(second)]
    }
}
