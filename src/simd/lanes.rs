//! Lane-wise arithmetic, comparison and conversion.

#[cfg(target_arch = "x86_64")]
pub(super) mod avx2;
#[cfg(test)]
mod tests;
mod wide;

use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use bytemuck::must_cast;
use half::f16;

pub(crate) const LANES: usize = 8;

/// Eight f32 or i32 lanes. Integer arithmetic wraps. A mask has all or none of a lane's bits set.
pub(crate) trait Lanes: Copy + Send + Sync + 'static {
    type F32: Copy
        + Send
        + Sync
        + Add<Output = Self::F32>
        + Sub<Output = Self::F32>
        + Mul<Output = Self::F32>
        + Div<Output = Self::F32>;
    type I32: Copy
        + Add<Output = Self::I32>
        + Sub<Output = Self::I32>
        + BitAnd<Output = Self::I32>
        + BitOr<Output = Self::I32>
        + BitXor<Output = Self::I32>;

    fn load(self, lanes: &[f32; LANES]) -> Self::F32;
    fn to_array(self, v: Self::F32) -> [f32; LANES];
    fn to_bits(self, v: Self::F32) -> Self::I32;
    fn with_bits(self, bits: Self::I32) -> Self::F32;

    /// `a * b + c` for a product that is exact, so that it does not matter whether the two fuse.
    fn exact_mul_add(self, a: Self::F32, b: Self::F32, c: Self::F32) -> Self::F32;
    /// `if a < b { a } else { b }`, so a NaN in `a` gives `b`.
    fn min(self, a: Self::F32, b: Self::F32) -> Self::F32;
    /// `if a > b { a } else { b }`, so a NaN in `a` gives `b`.
    fn max(self, a: Self::F32, b: Self::F32) -> Self::F32;
    fn equal(self, a: Self::F32, b: Self::F32) -> Self::I32;
    fn select(self, mask: Self::I32, set: Self::F32, clear: Self::F32) -> Self::F32;

    fn shift_left<const BITS: i32>(self, v: Self::I32) -> Self::I32;
    fn to_float(self, v: Self::I32) -> Self::F32;
    /// To nearest, ties to even. Lanes must be below 2^31. NaN, and lanes below -2^31, give
    /// something that is not positive.
    fn round_to_int(self, v: Self::F32) -> Self::I32;

    /// The nearest f16, ties to even, widened again.
    fn round_to_half(self, v: Self::F32) -> Self::F32;
    fn load_half(self, lanes: &[f16; LANES]) -> Self::F32;
    /// The nearest f16, ties to even.
    fn to_half(self, v: Self::F32) -> [f16; LANES];

    #[inline(always)]
    fn splat(self, x: f32) -> Self::F32 {
        self.load(&[x; LANES])
    }

    #[inline(always)]
    fn load_int(self, lanes: &[i32; LANES]) -> Self::I32 {
        self.to_bits(self.load(bytemuck::must_cast_ref(lanes)))
    }

    #[inline(always)]
    fn splat_int(self, x: i32) -> Self::I32 {
        self.load_int(&[x; LANES])
    }

    #[inline(always)]
    fn to_int_array(self, v: Self::I32) -> [i32; LANES] {
        must_cast(self.to_array(self.with_bits(v)))
    }

    /// Replaces every NaN by `0x7fc00000`.
    #[inline(always)]
    fn canonical(self, v: Self::F32) -> Self::F32 {
        self.select(self.equal(v, v), v, self.with_bits(self.splat_int(0x7fc0_0000)))
    }
}
