//! [`Texels`] on `wide`.

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;

use bytemuck::must_cast;
use wide::{f32x4, f32x8, i32x8};

use super::Texels;
#[cfg(target_arch = "aarch64")]
use crate::simd::neon;
use crate::simd::{LANES, Lanes, Wide};

/// From 2^23 on, every f32 is an integer.
const ALL_INTEGERS: f32 = 8_388_608.0;

impl<const NEON: bool> Texels for Wide<NEON> {
    #[inline(always)]
    fn floor(self, v: f32x8) -> f32x8 {
        #[cfg(target_arch = "aarch64")]
        if NEON {
            let [low, high]: [float32x4_t; 2] = must_cast(v);
            return must_cast(neon!([vrndmq_f32(low), vrndmq_f32(high)]));
        }
        // SSE2 has no floor. Adding 2^23 rounds to an integer, which may be one too many.
        let sign = v & self.splat(-0.0);
        let shifter = (v.abs().simd_lt(self.splat(ALL_INTEGERS)) & self.splat(ALL_INTEGERS)) | sign;
        let nearest = (v + shifter) - shifter;
        (nearest - (v.simd_lt(nearest) & self.splat(1.0))) | sign
    }

    #[inline(always)]
    fn truncate_to_int(self, v: f32x8) -> i32x8 {
        v.fast_trunc_int()
    }

    #[inline(always)]
    fn less(self, a: f32x8, b: f32x8) -> i32x8 {
        must_cast(a.simd_lt(b))
    }

    #[inline(always)]
    fn mul_int(self, a: i32x8, b: i32x8) -> i32x8 {
        a * b
    }

    #[inline(always)]
    fn load_rgb8(self, pixels: &[[u8; 3]; LANES]) -> [i32x8; 3] {
        let bytes = pixels.as_flattened();
        #[cfg(target_arch = "aarch64")]
        if NEON {
            let low: uint8x16_t = bytemuck::pod_read_unaligned(&bytes[..16]);
            let high: uint8x16_t = bytemuck::pod_read_unaligned(&bytes[8..]);
            let pick = |from, first| {
                let indices = must_cast(super::every_third_byte(first));
                neon!(vqtbl1q_u8(from, indices))
            };
            return [0, 1, 2]
                .map(|channel| must_cast([pick(low, channel), pick(high, 4 + channel)]));
        }
        // One word a pixel. The last word starts a byte early, to stay inside.
        let word = |at: usize| i32::from_le_bytes(bytemuck::pod_read_unaligned(&bytes[at..at + 4]));
        let words = i32x8::from_array([
            word(0),
            word(3),
            word(6),
            word(9),
            word(12),
            word(15),
            word(18),
            word(20) >> 8,
        ]);
        let byte = i32x8::splat(0xff);
        [words & byte, (words >> 8) & byte, (words >> 16) & byte]
    }

    #[inline(always)]
    fn load_bytes(self, bytes: [u8; LANES]) -> i32x8 {
        i32x8::from_array(bytes.map(i32::from))
    }

    #[inline(always)]
    fn load_texels(self, low: &[f32; 4], high: &[f32; 4]) -> f32x8 {
        must_cast([*low, *high])
    }

    #[inline(always)]
    fn spread<const LANE: usize>(self, v: f32x8) -> f32x8 {
        let [low, high]: [[f32; 4]; 2] = must_cast(v);
        must_cast([f32x4::splat(low[LANE]), f32x4::splat(high[LANE])])
    }

    #[inline(always)]
    fn transpose_halves(self, rows: [f32x8; 4]) -> [f32x8; 4] {
        let [a, b, c, d]: [[f32x4; 2]; 4] = must_cast(rows);
        let low = f32x4::transpose([a[0], b[0], c[0], d[0]]);
        let high = f32x4::transpose([a[1], b[1], c[1], d[1]]);
        must_cast([low[0], high[0], low[1], high[1], low[2], high[2], low[3], high[3]])
    }
}
