//! [`Lanes`] on AVX2.

use std::arch::x86_64::*;
use std::ops::{Add, BitAnd, BitOr, BitXor, Div, Mul, Sub};

use bytemuck::must_cast;
use half::f16;

use super::{LANES, Lanes};
use crate::simd::{Avx2, avx2};

/// Made only through an [`Avx2`] token, so a value is proof of the instructions too.
#[derive(Clone, Copy)]
pub(crate) struct F32(pub(in crate::simd) __m256);

/// Made only through an [`Avx2`] token, like [`F32`].
#[derive(Clone, Copy)]
pub(crate) struct I32(pub(in crate::simd) __m256i);

macro_rules! operators {
    ($vector:ident: $($operator:ident $method:ident $intrinsic:ident),*) => {$(
        impl $operator for $vector {
            type Output = Self;

            #[inline(always)]
            fn $method(self, other: Self) -> Self {
                Self(avx2!($intrinsic(self.0, other.0)))
            }
        }
    )*};
}

operators!(F32: Add add _mm256_add_ps, Sub sub _mm256_sub_ps);
operators!(F32: Mul mul _mm256_mul_ps, Div div _mm256_div_ps);
operators!(I32: Add add _mm256_add_epi32, Sub sub _mm256_sub_epi32);
operators!(I32: BitAnd bitand _mm256_and_si256, BitOr bitor _mm256_or_si256);
operators!(I32: BitXor bitxor _mm256_xor_si256);

impl Lanes for Avx2 {
    type F32 = F32;
    type I32 = I32;

    #[inline(always)]
    fn load(self, lanes: &[f32; LANES]) -> F32 {
        F32(must_cast(*lanes))
    }

    #[inline(always)]
    fn to_array(self, v: F32) -> [f32; LANES] {
        must_cast(v.0)
    }

    #[inline(always)]
    fn to_bits(self, v: F32) -> I32 {
        I32(must_cast(v.0))
    }

    #[inline(always)]
    fn with_bits(self, bits: I32) -> F32 {
        F32(must_cast(bits.0))
    }

    #[inline(always)]
    fn exact_mul_add(self, a: F32, b: F32, c: F32) -> F32 {
        F32(avx2!(_mm256_fmadd_ps(a.0, b.0, c.0)))
    }

    #[inline(always)]
    fn min(self, a: F32, b: F32) -> F32 {
        F32(avx2!(_mm256_min_ps(a.0, b.0)))
    }

    #[inline(always)]
    fn max(self, a: F32, b: F32) -> F32 {
        F32(avx2!(_mm256_max_ps(a.0, b.0)))
    }

    #[inline(always)]
    fn equal(self, a: F32, b: F32) -> I32 {
        self.to_bits(F32(avx2!(_mm256_cmp_ps::<_CMP_EQ_OQ>(a.0, b.0))))
    }

    #[inline(always)]
    fn select(self, mask: I32, set: F32, clear: F32) -> F32 {
        F32(avx2!(_mm256_blendv_ps(clear.0, set.0, self.with_bits(mask).0)))
    }

    #[inline(always)]
    fn shift_left<const BITS: i32>(self, v: I32) -> I32 {
        I32(avx2!(_mm256_slli_epi32::<BITS>(v.0)))
    }

    #[inline(always)]
    fn to_float(self, v: I32) -> F32 {
        F32(avx2!(_mm256_cvtepi32_ps(v.0)))
    }

    #[inline(always)]
    fn round_to_int(self, v: F32) -> I32 {
        I32(avx2!(_mm256_cvtps_epi32(v.0)))
    }

    #[inline(always)]
    fn round_to_half(self, v: F32) -> F32 {
        self.load_half(&self.to_half(v))
    }

    #[inline(always)]
    fn load_half(self, lanes: &[f16; LANES]) -> F32 {
        F32(avx2!(_mm256_cvtph_ps(must_cast(*lanes))))
    }

    #[inline(always)]
    fn to_half(self, v: F32) -> [f16; LANES] {
        must_cast(avx2!(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(v.0)))
    }
}
