//! Values that are exact in f16, kept in a backend's cheapest form, and the wavelet's shuffles.

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;
#[cfg(target_arch = "x86_64")]
use std::arch::x86_64::*;

use bytemuck::{Pod, must_cast};
use wide::{f32x4, f32x8};

#[cfg(target_arch = "aarch64")]
use super::neon;
#[cfg(target_arch = "x86_64")]
use super::{Avx2, avx2, lanes::avx2::F32};
use super::{Lanes, Wide};

/// A *quad* is the first or the last four lanes of a vector.
pub(crate) trait Halves: Lanes {
    /// Eight values: f16 where an instruction converts them, and rounded f32 elsewhere.
    type Half8: Pod + Send + Sync;
    /// One lane of a `Half8`, to be copied and no more.
    type Half: Pod;

    /// Rounds to the nearest f16, ties to even.
    fn narrow(self, v: Self::F32) -> Self::Half8;
    fn widen(self, v: Self::Half8) -> Self::F32;

    /// `a0 b0 a1 b1 a2 b2 a3 b3`, and the same from lane 4 on.
    fn alternate(self, a: Self::Half8, b: Self::Half8) -> [Self::Half8; 2];
    /// The first quads of `a` and `b`, and their last quads.
    fn alternate_quads(self, a: Self::Half8, b: Self::Half8) -> [Self::Half8; 2];
    /// Like [`Halves::alternate`], on f32.
    fn alternate_floats(self, a: Self::F32, b: Self::F32) -> [Self::F32; 2];

    /// In each quad, `before3 v0 v1 v2`.
    fn left_neighbours(self, before: Self::F32, v: Self::F32) -> Self::F32;
    /// In each quad, `v1 v2 v3 after0`.
    fn right_neighbours(self, v: Self::F32, after: Self::F32) -> Self::F32;
}

#[cfg(target_arch = "x86_64")]
impl Halves for Avx2 {
    type Half8 = __m128i;
    type Half = u16;

    #[inline(always)]
    fn narrow(self, v: F32) -> __m128i {
        avx2!(_mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(v.0))
    }

    #[inline(always)]
    fn widen(self, v: __m128i) -> F32 {
        F32(avx2!(_mm256_cvtph_ps(v)))
    }

    #[inline(always)]
    fn alternate(self, a: __m128i, b: __m128i) -> [__m128i; 2] {
        avx2!([_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)])
    }

    #[inline(always)]
    fn alternate_quads(self, a: __m128i, b: __m128i) -> [__m128i; 2] {
        avx2!([_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)])
    }

    #[inline(always)]
    fn alternate_floats(self, a: F32, b: F32) -> [F32; 2] {
        let (low, high) = avx2!((_mm256_unpacklo_ps(a.0, b.0), _mm256_unpackhi_ps(a.0, b.0)));
        [
            F32(avx2!(_mm256_permute2f128_ps::<0x20>(low, high))),
            F32(avx2!(_mm256_permute2f128_ps::<0x31>(low, high))),
        ]
    }

    #[inline(always)]
    fn left_neighbours(self, before: F32, v: F32) -> F32 {
        F32(avx2!(slide::<12>(before.0, v.0)))
    }

    #[inline(always)]
    fn right_neighbours(self, v: F32, after: F32) -> F32 {
        F32(avx2!(slide::<4>(v.0, after.0)))
    }
}

/// `vpalignr`. Given the intrinsic between float operations, LLVM emits two `vshufps` instead.
#[cfg(target_arch = "x86_64")]
#[inline]
#[target_feature(enable = "avx2")]
fn slide<const BYTES: i32>(low: __m256, high: __m256) -> __m256 {
    let slid;
    // SAFETY: one AVX2 instruction on registers, in a function that requires AVX2.
    unsafe {
        std::arch::asm!(
            "vpalignr {}, {}, {}, {}",
            lateout(ymm_reg) slid,
            in(ymm_reg) high,
            in(ymm_reg) low,
            const BYTES,
            options(pure, nomem, nostack, preserves_flags),
        );
    }
    slid
}

/// The shuffles of f32 that the two backends on `wide` share. Compilers know these patterns.
macro_rules! float_shuffles {
    () => {
        #[inline(always)]
        fn alternate_floats(self, a: f32x8, b: f32x8) -> [f32x8; 2] {
            let ([a0, a1], [b0, b1]): ([f32x4; 2], [f32x4; 2]) = (must_cast(a), must_cast(b));
            [
                must_cast([a0.interleave_low(b0), a0.interleave_high(b0)]),
                must_cast([a1.interleave_low(b1), a1.interleave_high(b1)]),
            ]
        }

        #[inline(always)]
        fn left_neighbours(self, before: f32x8, v: f32x8) -> f32x8 {
            let (b, v) = (before.to_array(), v.to_array());
            f32x8::from_array([b[3], v[0], v[1], v[2], b[7], v[4], v[5], v[6]])
        }

        #[inline(always)]
        fn right_neighbours(self, v: f32x8, after: f32x8) -> f32x8 {
            let (v, a) = (v.to_array(), after.to_array());
            f32x8::from_array([v[1], v[2], v[3], a[0], v[5], v[6], v[7], a[4]])
        }
    };
}

impl Halves for Wide<false> {
    type Half8 = f32x8;
    type Half = f32;

    #[inline(always)]
    fn narrow(self, v: f32x8) -> f32x8 {
        self.round_to_half(v)
    }

    #[inline(always)]
    fn widen(self, v: f32x8) -> f32x8 {
        v
    }

    #[inline(always)]
    fn alternate(self, a: f32x8, b: f32x8) -> [f32x8; 2] {
        self.alternate_floats(a, b)
    }

    #[inline(always)]
    fn alternate_quads(self, a: f32x8, b: f32x8) -> [f32x8; 2] {
        let ([a0, a1], [b0, b1]): ([f32x4; 2], [f32x4; 2]) = (must_cast(a), must_cast(b));
        [must_cast([a0, b0]), must_cast([a1, b1])]
    }

    float_shuffles!();
}

#[cfg(target_arch = "aarch64")]
impl Halves for Wide<true> {
    type Half8 = uint16x8_t;
    type Half = u16;

    #[inline(always)]
    fn narrow(self, v: f32x8) -> uint16x8_t {
        must_cast(self.to_half(v))
    }

    #[inline(always)]
    fn widen(self, v: uint16x8_t) -> f32x8 {
        self.load_half(&must_cast(v))
    }

    #[inline(always)]
    fn alternate(self, a: uint16x8_t, b: uint16x8_t) -> [uint16x8_t; 2] {
        neon!([vzip1q_u16(a, b), vzip2q_u16(a, b)])
    }

    #[inline(always)]
    fn alternate_quads(self, a: uint16x8_t, b: uint16x8_t) -> [uint16x8_t; 2] {
        let (a, b) = (must_cast(a), must_cast(b));
        [must_cast(neon!(vzip1q_u64(a, b))), must_cast(neon!(vzip2q_u64(a, b)))]
    }

    float_shuffles!();
}

#[cfg(test)]
mod tests {
    use crate::simd::{Isa, Kernel, Simd};

    struct Shuffles;

    impl Kernel for Shuffles {
        type Output = ();

        #[inline(always)]
        fn run<S: Simd>(self, s: S) {
            let numbers = |v: S::F32| s.to_array(v).map(|x| x as u8);
            let a = s.load(&[0.0, 1.0, 2.0, 3.0, 4.0, 5.0, 6.0, 7.0]);
            let b = a + s.splat(10.0);
            assert_eq!(numbers(s.left_neighbours(a, b)), [3, 10, 11, 12, 7, 14, 15, 16]);
            assert_eq!(numbers(s.right_neighbours(a, b)), [1, 2, 3, 10, 5, 6, 7, 14]);
            let alternated = [[0, 10, 1, 11, 2, 12, 3, 13], [4, 14, 5, 15, 6, 16, 7, 17]];
            assert_eq!(s.alternate_floats(a, b).map(numbers), alternated);

            let (a, b) = (s.narrow(a), s.narrow(b));
            assert_eq!(s.alternate(a, b).map(|v| numbers(s.widen(v))), alternated);
            let quads = [[0, 1, 2, 3, 10, 11, 12, 13], [4, 5, 6, 7, 14, 15, 16, 17]];
            assert_eq!(s.alternate_quads(a, b).map(|v| numbers(s.widen(v))), quads);
        }
    }

    #[test]
    fn shuffles_put_lanes_where_they_say() {
        Isa::available().for_each(|isa| isa.run(Shuffles));
    }
}
