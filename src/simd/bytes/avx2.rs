//! [`Bytes`] on AVX2.

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::Bytes;
use crate::simd::lanes::avx2::I32;
use crate::simd::{Avx2, avx2};

/// Turns four bytes of each channel into four pixels.
const TRANSPOSE: [u8; 16] = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];

/// In each half, four bytes from each vector in turn.
#[inline(always)]
fn pack_halves([a, b, c, d]: [I32; 4]) -> I32 {
    I32(avx2!(_mm256_packus_epi16(_mm256_packs_epi32(a.0, b.0), _mm256_packs_epi32(c.0, d.0))))
}

impl Bytes for Avx2 {
    #[inline(always)]
    fn join(self, low: &[u8; 16], high: &[u8; 16]) -> I32 {
        I32(avx2!(_mm256_set_m128i(must_cast(*high), must_cast(*low))))
    }

    #[inline(always)]
    fn zip_bytes(self, a: I32, b: I32) -> [I32; 2] {
        avx2!([I32(_mm256_unpacklo_epi8(a.0, b.0)), I32(_mm256_unpackhi_epi8(a.0, b.0))])
    }

    #[inline(always)]
    fn zip_shorts(self, a: I32, b: I32) -> [I32; 2] {
        avx2!([I32(_mm256_unpacklo_epi16(a.0, b.0)), I32(_mm256_unpackhi_epi16(a.0, b.0))])
    }

    #[inline(always)]
    fn look_up(self, table: I32, indices: I32) -> I32 {
        I32(avx2!(_mm256_shuffle_epi8(table.0, indices.0)))
    }

    #[inline(always)]
    fn equal_bytes(self, a: I32, b: I32) -> I32 {
        I32(avx2!(_mm256_cmpeq_epi8(a.0, b.0)))
    }

    #[inline(always)]
    fn running_sum(self, bytes: I32) -> I32 {
        const N: u8 = super::NO_BYTE;
        const CARRY_8: [u8; 16] = [N, N, N, N, N, N, N, N, 7, 7, 7, 7, 7, 7, 7, 7];
        let mut sums = bytes;
        sums = sums + I32(avx2!(_mm256_slli_epi64::<8>(sums.0)));
        sums = sums + I32(avx2!(_mm256_slli_epi64::<16>(sums.0)));
        sums = sums + I32(avx2!(_mm256_slli_epi64::<32>(sums.0)));
        let sums = sums + self.look_up(sums, self.join(&CARRY_8, &CARRY_8));
        let low_total = avx2!(_mm_shuffle_epi8(_mm256_castsi256_si128(sums.0), _mm_set1_epi8(15)));
        sums + I32(avx2!(_mm256_set_m128i(low_total, _mm_setzero_si128())))
    }

    #[inline(always)]
    fn shift_right_unsigned<const BITS: i32>(self, v: I32) -> I32 {
        I32(avx2!(_mm256_srli_epi32::<BITS>(v.0)))
    }

    #[inline(always)]
    fn pack_bytes(self, lanes: [I32; 4]) -> I32 {
        let order = must_cast([0, 4, 1, 5, 2, 6, 3, 7]);
        I32(avx2!(_mm256_permutevar8x32_epi32(pack_halves(lanes).0, order)))
    }

    #[inline(always)]
    fn pack_shorts(self, [a, b]: [I32; 2]) -> I32 {
        I32(avx2!(_mm256_permute4x64_epi64::<0b11_01_10_00>(_mm256_packus_epi32(a.0, b.0))))
    }

    #[inline(always)]
    fn pack_pixels(self, channels: [I32; 4]) -> I32 {
        self.look_up(pack_halves(channels), self.join(&TRANSPOSE, &TRANSPOSE))
    }
}
