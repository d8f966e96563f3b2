//! [`Texels`] on AVX2.

use std::arch::x86_64::*;

use bytemuck::{must_cast, must_cast_ref, pod_read_unaligned};

use super::{Texels, every_third_byte};
use crate::simd::{Avx2, LANES, Lanes, avx2};

impl Avx2 {
    #[inline(always)]
    fn floats(self, raw: __m256) -> <Self as Lanes>::F32 {
        self.load(&must_cast(raw))
    }

    #[inline(always)]
    fn ints(self, raw: __m256i) -> <Self as Lanes>::I32 {
        self.load_int(&must_cast(raw))
    }
}

impl Texels for Avx2 {
    #[inline(always)]
    fn floor(self, v: Self::F32) -> Self::F32 {
        self.floats(avx2!(_mm256_floor_ps(v.0)))
    }

    #[inline(always)]
    fn truncate_to_int(self, v: Self::F32) -> Self::I32 {
        self.ints(avx2!(_mm256_cvttps_epi32(v.0)))
    }

    #[inline(always)]
    fn less(self, a: Self::F32, b: Self::F32) -> Self::I32 {
        self.to_bits(self.floats(avx2!(_mm256_cmp_ps::<_CMP_LT_OQ>(a.0, b.0))))
    }

    #[inline(always)]
    fn mul_int(self, a: Self::I32, b: Self::I32) -> Self::I32 {
        self.ints(avx2!(_mm256_mullo_epi32(a.0, b.0)))
    }

    #[inline(always)]
    fn load_rgb8(self, pixels: &[[u8; 3]; LANES]) -> [Self::I32; 3] {
        let bytes: &[u8; 24] = must_cast_ref(pixels);
        // The second load overlaps the first, so that it ends with the last pixel.
        let (low, high) = (pod_read_unaligned(&bytes[..16]), pod_read_unaligned(&bytes[8..]));
        let both = avx2!(_mm256_set_m128i(high, low));
        let red = must_cast([every_third_byte(0), every_third_byte(4)]);
        let green = must_cast([every_third_byte(1), every_third_byte(5)]);
        let blue = must_cast([every_third_byte(2), every_third_byte(6)]);
        [
            self.ints(avx2!(_mm256_shuffle_epi8(both, red))),
            self.ints(avx2!(_mm256_shuffle_epi8(both, green))),
            self.ints(avx2!(_mm256_shuffle_epi8(both, blue))),
        ]
    }

    #[inline(always)]
    fn load_bytes(self, bytes: [u8; LANES]) -> Self::I32 {
        self.ints(avx2!(_mm256_cvtepu8_epi32(_mm_cvtsi64_si128(must_cast(bytes)))))
    }

    #[inline(always)]
    fn load_texels(self, low: &[f32; 4], high: &[f32; 4]) -> Self::F32 {
        self.floats(avx2!(_mm256_set_m128(must_cast(*high), must_cast(*low))))
    }

    #[inline(always)]
    fn spread<const LANE: usize>(self, v: Self::F32) -> Self::F32 {
        self.floats(avx2!(_mm256_permutevar_ps(v.0, _mm256_set1_epi32(LANE as i32))))
    }

    #[inline(always)]
    fn transpose_halves(self, [a, b, c, d]: [Self::F32; 4]) -> [Self::F32; 4] {
        let (ac01, ac23) = avx2!((_mm256_unpacklo_ps(a.0, c.0), _mm256_unpackhi_ps(a.0, c.0)));
        let (bd01, bd23) = avx2!((_mm256_unpacklo_ps(b.0, d.0), _mm256_unpackhi_ps(b.0, d.0)));
        [
            self.floats(avx2!(_mm256_unpacklo_ps(ac01, bd01))),
            self.floats(avx2!(_mm256_unpackhi_ps(ac01, bd01))),
            self.floats(avx2!(_mm256_unpacklo_ps(ac23, bd23))),
            self.floats(avx2!(_mm256_unpackhi_ps(ac23, bd23))),
        ]
    }
}
