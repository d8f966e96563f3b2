//! [`Lanes`] on `wide`, avoiding those of its operations whose bits differ between x86 and Arm.

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;

use bytemuck::must_cast;
use half::f16;
use wide::{f32x8, i16x8, i32x8};

use super::{LANES, Lanes};
use crate::simd::Wide;

const SIGN: i32 = i32::MIN;
const EXPONENT: i32 = 0x7f80_0000;
const SMALLEST_NORMAL_HALF: f32 = 1.0 / 16384.0;
/// 2^112, the ratio of the exponent biases of f32 and f16.
const BIAS_RATIO: f32 = f32::from_bits((127 + 112) << 23);

impl<const NEON: bool> Lanes for Wide<NEON> {
    type F32 = f32x8;
    type I32 = i32x8;

    #[inline(always)]
    fn load(self, lanes: &[f32; LANES]) -> f32x8 {
        must_cast(*lanes)
    }

    #[inline(always)]
    fn to_array(self, v: f32x8) -> [f32; LANES] {
        must_cast(v)
    }

    #[inline(always)]
    fn to_bits(self, v: f32x8) -> i32x8 {
        must_cast(v)
    }

    #[inline(always)]
    fn with_bits(self, bits: i32x8) -> f32x8 {
        must_cast(bits)
    }

    #[inline(always)]
    fn exact_mul_add(self, a: f32x8, b: f32x8, c: f32x8) -> f32x8 {
        if NEON { a.mul_add(b, c) } else { a * b + c }
    }

    #[inline(always)]
    fn min(self, a: f32x8, b: f32x8) -> f32x8 {
        // The definition is that of the x86 instruction.
        if cfg!(target_arch = "x86_64") { a.fast_min(b) } else { a.simd_lt(b).select(a, b) }
    }

    #[inline(always)]
    fn max(self, a: f32x8, b: f32x8) -> f32x8 {
        if cfg!(target_arch = "x86_64") { a.fast_max(b) } else { a.simd_gt(b).select(a, b) }
    }

    #[inline(always)]
    fn equal(self, a: f32x8, b: f32x8) -> i32x8 {
        must_cast(a.simd_eq(b))
    }

    #[inline(always)]
    fn select(self, mask: i32x8, set: f32x8, clear: f32x8) -> f32x8 {
        self.with_bits(mask).select(set, clear)
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self, v: i32x8) -> i32x8 {
        v << BITS
    }

    #[inline(always)]
    fn to_float(self, v: i32x8) -> f32x8 {
        f32x8::from_i32x8(v)
    }

    #[inline(always)]
    fn round_to_int(self, v: f32x8) -> i32x8 {
        v.fast_round_int()
    }

    #[inline(always)]
    fn round_to_half(self, v: f32x8) -> f32x8 {
        if NEON {
            return self.load_half(&self.to_half(v));
        }
        // Adding 1.5 * 2^13 times the value's power of two pushes the bits that f16 lacks off the
        // end, with the adder's own rounding.
        let bits = self.to_bits(v);
        let power = self.with_bits(bits & i32x8::splat(EXPONENT));
        let power = power.fast_max(self.splat(SMALLEST_NORMAL_HALF)).fast_min(self.splat(32768.0));
        let shifter = power * self.splat(12288.0);
        let rounded = (v + shifter) - shifter;
        // What is too large for f16 overflows on the way up, and stays infinite.
        let limited = rounded * self.splat(BIAS_RATIO) * self.splat(1.0 / BIAS_RATIO);
        self.with_bits(self.to_bits(limited) | (bits & i32x8::splat(SIGN)))
    }

    #[inline(always)]
    fn load_half(self, lanes: &[f16; LANES]) -> f32x8 {
        #[cfg(target_arch = "aarch64")]
        if NEON {
            let [low, high]: [uint16x4_t; 2] = must_cast(*lanes);
            return must_cast([neon_half::widen(low), neon_half::widen(high)]);
        }
        let bits = i32x8::from_i16x8(must_cast(*lanes));
        let magnitude: i32x8 = bits & i32x8::splat(0x7fff);
        let rebias = i32x8::splat(112 << 23);
        let special = magnitude.simd_gt(i32x8::splat(0x7bff));
        let normal = (magnitude << 13) + rebias + (special & rebias);
        // Going through an integer keeps slow f32 subnormals out of the way.
        let subnormal = self.to_float(magnitude) * self.splat(SMALLEST_NORMAL_HALF / 1024.0);
        let is_normal = magnitude.simd_gt(i32x8::splat(0x3ff));
        let unsigned = self.select(is_normal, self.with_bits(normal), subnormal);
        self.with_bits(self.to_bits(unsigned) | (bits & i32x8::splat(SIGN)))
    }

    #[inline(always)]
    fn to_half(self, v: f32x8) -> [f16; LANES] {
        #[cfg(target_arch = "aarch64")]
        if NEON {
            let [low, high]: [float32x4_t; 2] = must_cast(v);
            return must_cast([neon_half::narrow(low), neon_half::narrow(high)]);
        }
        let bits = self.to_bits(v);
        let magnitude = bits & i32x8::splat(!SIGN);
        let odd = (magnitude >> 13) & i32x8::splat(1);
        let normal: i32x8 = (magnitude + odd + i32x8::splat(0xfff - (112 << 23))) >> 13;
        // A step of f32 at 0.5 is a step of a subnormal f16.
        let half = self.splat(0.5);
        let subnormal = self.to_bits(self.with_bits(magnitude) + half) - self.to_bits(half);
        let is_normal = magnitude.simd_gt(self.to_bits(self.splat(SMALLEST_NORMAL_HALF)));
        let quiet = magnitude.simd_gt(i32x8::splat(EXPONENT)) & i32x8::splat(0x200);
        let unsigned = is_normal.select(normal.min(i32x8::splat(0x7c00)), subnormal) | quiet;
        let sign = (bits >> 31) & i32x8::splat(-0x8000);
        must_cast(i16x8::from_i32x8_saturate(unsigned | sign))
    }
}

/// The conversions are plain NEON, but the `vreinterpret` intrinsics around them ask for the
/// optional fp16 extension, and would become calls.
#[cfg(target_arch = "aarch64")]
mod neon_half {
    use std::arch::aarch64::*;
    use std::mem::transmute;

    #[inline(always)]
    pub(super) fn widen(bits: uint16x4_t) -> float32x4_t {
        // SAFETY: NEON was detected, and every bit pattern is an f16.
        unsafe { vcvt_f32_f16(transmute::<uint16x4_t, float16x4_t>(bits)) }
    }

    #[inline(always)]
    pub(super) fn narrow(v: float32x4_t) -> uint16x4_t {
        // SAFETY: NEON was detected, and every bit pattern is a u16.
        unsafe { transmute::<float16x4_t, uint16x4_t>(vcvt_f16_f32(v)) }
    }
}
