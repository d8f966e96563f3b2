//! [`Moves`] on AVX2. Memory bounds them, so 128 bits are enough.

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::{Line, Moves};
use crate::simd::{Avx2, avx2};

impl Moves for Avx2 {
    type Bytes = __m128i;

    #[inline(always)]
    fn zip_pieces<const PIECE: usize>(self, a: __m128i, b: __m128i) -> [__m128i; 2] {
        match PIECE {
            2 => avx2!([_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)]),
            4 => avx2!([_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)]),
            _ => avx2!([_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)]),
        }
    }

    #[inline(always)]
    fn unzip_pieces<const PIECE: usize>(self, a: __m128i, b: __m128i) -> [__m128i; 2] {
        let evens_first: [u8; 16] = match PIECE {
            2 => [0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15],
            4 => [0, 1, 2, 3, 8, 9, 10, 11, 4, 5, 6, 7, 12, 13, 14, 15],
            _ => return self.zip_pieces::<8>(a, b),
        };
        let a = avx2!(_mm_shuffle_epi8(a, must_cast(evens_first)));
        let b = avx2!(_mm_shuffle_epi8(b, must_cast(evens_first)));
        self.zip_pieces::<8>(a, b)
    }

    #[inline(always)]
    fn prefetch(self, byte: &u8) {
        // SAFETY: the token proves the instruction, and a prefetch accesses nothing.
        unsafe { _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(byte).cast()) }
    }

    #[inline(always)]
    unsafe fn stream_line(self, to: &mut Line, from: &Line) {
        let [low, high]: [__m256i; 2] = must_cast(*from);
        let to = to.as_mut_ptr().cast::<__m256i>();
        // SAFETY: `to` holds two vectors. The caller vouches for their alignment and the fence.
        unsafe {
            _mm256_stream_si256(to, low);
            _mm256_stream_si256(to.add(1), high);
        }
    }

    #[inline(always)]
    fn finish_streaming(self) {
        avx2!(_mm_sfence());
    }
}
