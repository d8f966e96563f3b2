//! f16 for the instruction sets that have no conversion of their own.

use half::f16;

use super::vectors::{
    DerivedOps, F32, I16, I32, PairArgument, PairResult, RegisterPair, VectorOps,
};
use super::widths::{F16Memory, F16Ops, Width128, exchange_quads};

/// An instruction set that rounds to f16 by ordinary arithmetic, and keeps the result as f32.
pub(crate) trait SoftF16: Width128 {}

const SIGN: i32 = i32::MIN;
const EXPONENT: i32 = 0x7f80_0000;
const SMALLEST_NORMAL_HALF: f32 = 1.0 / 16384.0;
/// 2^112, the ratio of the exponent biases of f32 and f16.
const BIAS_RATIO: f32 = f32::from_bits((127 + 112) << 23);

#[inline(always)]
fn masked<V: VectorOps>(s: V, v: F32<V>, bits: i32) -> F32<V> {
    s.and(v, s.splat32(bits).cast())
}

impl<Q: SoftF16> F16Ops for RegisterPair<Q> {
    type F16Vector = F32<Self>;
    type Half = f32;

    #[inline(always)]
    fn narrow(self, v: F32<Self>) -> F32<Self> {
        // Adding 1.5 * 2^13 times the value's power of two pushes the bits that f16 lacks off the
        // end, with the adder's own rounding.
        let power = self.max(masked(self, v, EXPONENT), self.splat(SMALLEST_NORMAL_HALF));
        let shifter = self.mul(self.min(power, self.splat(32768.0)), self.splat(12288.0));
        let rounded = self.sub(self.add(v, shifter), shifter);
        // What is too large for f16 overflows on the way up, and stays infinite.
        let raised = self.mul(rounded, self.splat(BIAS_RATIO));
        self.or(self.mul(raised, self.splat(1.0 / BIAS_RATIO)), masked(self, v, SIGN))
    }

    #[inline(always)]
    fn widen(self, v: F32<Self>) -> F32<Self> {
        v
    }

    #[inline(always)]
    fn pair_floats(self, upper: F32<Self>, lower: F32<Self>) -> [F32<Self>; 2] {
        exchange_quads(self.narrow(upper), self.narrow(lower))
    }

    #[inline(always)]
    fn weave_floats(self, even: F32<Self>, odd: F32<Self>) -> [F32<Self>; 2] {
        let [first, second] = self.zip32(self.narrow(even).cast(), self.narrow(odd).cast());
        exchange_quads(first.cast(), second.cast())
    }
}

impl<Q: SoftF16> F16Memory for RegisterPair<Q> {
    #[inline(always)]
    fn load_half(self, lanes: &[f16; 8]) -> F32<Self> {
        let [low, high] = self.0.zip16(self.0.zeros(), self.0.load(lanes).cast());
        let raised: I16<Self> = PairResult::join(low, high);
        let magnitude = self.shift_right32(masked(self, raised.cast(), !SIGN).cast(), 16);
        let rebias = self.splat32(112 << 23);
        let special = self.and(self.greater32(magnitude, self.splat32(0x7bff)).cast(), rebias);
        let normal = self.add32(self.add32(self.shift_left32(magnitude, 13), rebias), special);
        // Going through an integer keeps slow f32 subnormals out of the way.
        let step = self.splat(SMALLEST_NORMAL_HALF / 1024.0);
        let subnormal = self.mul(self.to_float(magnitude), step);
        let is_normal = self.greater32(magnitude, self.splat32(0x3ff));
        self.or(self.select(is_normal, normal.cast(), subnormal), masked(self, raised.cast(), SIGN))
    }

    #[inline(always)]
    fn to_half(self, v: F32<Self>) -> [f16; 8] {
        let magnitude: I32<Self> = masked(self, v, !SIGN).cast();
        let odd = self.and(self.shift_right32(magnitude, 13), self.splat32(1));
        let biased = self.add32(self.add32(magnitude, odd), self.splat32(0xfff - (112 << 23)));
        let normal = self.min32(self.shift_right32(biased, 13), self.splat32(0x7c00));
        // A step of f32 at 0.5 is a step of a subnormal f16.
        let half = self.splat(0.5);
        let subnormal = self.sub32(self.add(magnitude.cast(), half).cast(), half.cast());
        let is_normal = self.greater32(magnitude, self.splat(SMALLEST_NORMAL_HALF).cast());
        let is_nan = self.greater32(magnitude, self.splat32(EXPONENT));
        let quiet = self.and(is_nan.cast(), self.splat32(0x200));
        let sign = self.shift_right32(masked(self, v, SIGN).cast(), 16);
        let bits = self.or(self.or(self.select(is_normal, normal, subnormal), quiet), sign);
        let mut lanes = [f16::ZERO; 8];
        self.0.store(self.0.pack_i16(bits.part(0), bits.part(1)).cast(), &mut lanes);
        lanes
    }
}
