//! [`Bytes`] on `wide`.

use bytemuck::must_cast;
use wide::{i16x8, i32x8, u8x16, u32x8};

use super::Bytes;
use crate::simd::Wide;

#[inline(always)]
fn halves(v: i32x8) -> [u8x16; 2] {
    must_cast(v)
}

#[inline(always)]
fn pack_two(a: i32x8, b: i32x8) -> u8x16 {
    u8x16::narrow_i16x8(i16x8::from_i32x8_saturate(a), i16x8::from_i32x8_saturate(b))
}

impl<const NEON: bool> Bytes for Wide<NEON> {
    #[inline(always)]
    fn join(self, low: &[u8; 16], high: &[u8; 16]) -> i32x8 {
        must_cast([u8x16::from_array(*low), u8x16::from_array(*high)])
    }

    #[inline(always)]
    fn zip_bytes(self, a: i32x8, b: i32x8) -> [i32x8; 2] {
        let ([a0, a1], [b0, b1]) = (halves(a), halves(b));
        [
            must_cast([a0.interleave_low(b0), a1.interleave_low(b1)]),
            must_cast([a0.interleave_high(b0), a1.interleave_high(b1)]),
        ]
    }

    #[inline(always)]
    fn zip_shorts(self, a: i32x8, b: i32x8) -> [i32x8; 2] {
        let ([a0, a1], [b0, b1]): ([i16x8; 2], [i16x8; 2]) = (must_cast(a), must_cast(b));
        [
            must_cast([a0.interleave_low(b0), a1.interleave_low(b1)]),
            must_cast([a0.interleave_high(b0), a1.interleave_high(b1)]),
        ]
    }

    #[inline(always)]
    fn look_up(self, table: i32x8, indices: i32x8) -> i32x8 {
        let ([t0, t1], [i0, i1]) = (halves(table), halves(indices));
        must_cast([t0.shuffle_zeroing(i0), t1.shuffle_zeroing(i1)])
    }

    #[inline(always)]
    fn equal_bytes(self, a: i32x8, b: i32x8) -> i32x8 {
        let ([a0, a1], [b0, b1]) = (halves(a), halves(b));
        must_cast([a0.simd_eq(b0), a1.simd_eq(b1)])
    }

    #[inline(always)]
    fn running_sum(self, bytes: i32x8) -> i32x8 {
        const EVERY_BYTE: u64 = u64::MAX / 255;
        let mut words: [u64; 4] = must_cast(bytes);
        let mut total = 0;
        for word in &mut words {
            *word = (*word + total).wrapping_mul(EVERY_BYTE);
            total = *word >> 56;
        }
        must_cast(words)
    }

    #[inline(always)]
    fn shift_right_unsigned<const BITS: i32>(self, v: i32x8) -> i32x8 {
        must_cast::<u32x8, _>(must_cast::<_, u32x8>(v) >> BITS)
    }

    #[inline(always)]
    fn pack_bytes(self, [a, b, c, d]: [i32x8; 4]) -> i32x8 {
        must_cast([pack_two(a, b), pack_two(c, d)])
    }

    #[inline(always)]
    fn pack_shorts(self, [a, b]: [i32x8; 2]) -> i32x8 {
        // Only a signed pack is everywhere, so the lanes move to its range and back.
        let (zero, bias) = (i32x8::splat(0), i32x8::splat(0x8000));
        let packed = [
            i16x8::from_i32x8_saturate((a & a.simd_gt(zero)) - bias),
            i16x8::from_i32x8_saturate((b & b.simd_gt(zero)) - bias),
        ];
        must_cast::<_, i32x8>(packed) ^ must_cast::<_, i32x8>([0x8000u16; 16])
    }

    #[inline(always)]
    fn pack_pixels(self, [first, second, third, fourth]: [i32x8; 4]) -> i32x8 {
        let (even, odd) = (pack_two(first, third), pack_two(second, fourth));
        let [front, back]: [i16x8; 2] =
            must_cast([even.interleave_low(odd), even.interleave_high(odd)]);
        must_cast([front.interleave_low(back), front.interleave_high(back)])
    }
}
