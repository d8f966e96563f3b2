//! [`Moves`] on the portable and NEON backends.
//!
//! Arm cores notice whole lines being written and stream by themselves, so stores are plain.

#[cfg(target_arch = "aarch64")]
use std::arch::aarch64::*;

use bytemuck::must_cast;
use wide::u8x16;

use super::Moves;
use crate::simd::Wide;
#[cfg(target_arch = "aarch64")]
use crate::simd::neon;

/// Both halves of a NEON permutation.
#[cfg(target_arch = "aarch64")]
macro_rules! permute {
    ($first:ident, $second:ident, $a:ident, $b:ident) => {{
        let (a, b) = (must_cast($a), must_cast($b));
        must_cast(neon!([$first(a, b), $second(a, b)]))
    }};
}

impl<const NEON: bool> Moves for Wide<NEON> {
    type Bytes = u8x16;

    #[inline(always)]
    fn zip_pieces<const PIECE: usize>(self, a: u8x16, b: u8x16) -> [u8x16; 2] {
        match PIECE {
            #[cfg(target_arch = "aarch64")]
            2 if NEON => permute!(vzip1q_u16, vzip2q_u16, a, b),
            #[cfg(target_arch = "aarch64")]
            4 if NEON => permute!(vzip1q_u32, vzip2q_u32, a, b),
            2 => must_cast(zip::<u16, 8>(must_cast([a, b]))),
            4 => must_cast(zip::<u32, 4>(must_cast([a, b]))),
            _ => must_cast(zip::<u64, 2>(must_cast([a, b]))),
        }
    }

    #[inline(always)]
    fn unzip_pieces<const PIECE: usize>(self, a: u8x16, b: u8x16) -> [u8x16; 2] {
        match PIECE {
            #[cfg(target_arch = "aarch64")]
            2 if NEON => permute!(vuzp1q_u16, vuzp2q_u16, a, b),
            #[cfg(target_arch = "aarch64")]
            4 if NEON => permute!(vuzp1q_u32, vuzp2q_u32, a, b),
            2 => must_cast(unzip::<u16, 8>(must_cast([a, b]))),
            4 => must_cast(unzip::<u32, 4>(must_cast([a, b]))),
            _ => must_cast(unzip::<u64, 2>(must_cast([a, b]))),
        }
    }

    #[inline(always)]
    fn prefetch(self, _byte: &u8) {
        #[cfg(target_arch = "x86_64")]
        // SAFETY: every x86-64 has the instruction, and a prefetch accesses nothing.
        unsafe {
            use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
            _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(_byte).cast());
        }
        #[cfg(target_arch = "aarch64")]
        // SAFETY: as on x86-64. The intrinsic is not stable yet.
        unsafe {
            std::arch::asm!(
                "prfm pldl2keep, [{}]",
                in(reg) _byte,
                options(nostack, readonly, preserves_flags),
            );
        }
    }
}

#[inline(always)]
fn zip<T: Copy, const N: usize>([a, b]: [[T; N]; 2]) -> [[T; 2]; N] {
    let mut pairs = [[a[0]; 2]; N];
    for i in 0..N {
        pairs[i] = [a[i], b[i]];
    }
    pairs
}

#[inline(always)]
fn unzip<T: Copy, const N: usize>(pairs: [[T; 2]; N]) -> [[T; N]; 2] {
    let [mut even, mut odd] = [[pairs[0][0]; N]; 2];
    for i in 0..N {
        [even[i], odd[i]] = pairs[i];
    }
    [even, odd]
}
