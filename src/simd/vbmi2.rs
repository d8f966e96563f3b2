//! The byte and bit instructions that Ice Lake and Zen 4 add to AVX-512.

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::avx512::opaque;
use super::vector::{Flag, Vector, enter_with, instructions};

type U8 = Vector<__m512i, u8>;
type Mask = Vector<__m512i, Flag>;

/// The token for VBMI, VBMI2 and GFNI. In a `u64` of flags, bit i stands for byte i. Every CPU
/// that has these also has a fast `pdep`.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Vbmi2(());

impl Vbmi2 {
    /// # Safety
    /// The CPU has all that the `Avx512` token proves, since this token proves that too.
    pub(super) unsafe fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512vbmi")
            && is_x86_feature_detected!("avx512vbmi2")
            && is_x86_feature_detected!("gfni");
        present.then_some(Self(()))
    }

    enter_with!("avx512bw,avx512dq,avx512vl,avx512vbmi,avx512vbmi2,gfni,bmi1,bmi2,popcnt" pub(crate));
}

/// Moving bytes and bits across a whole register.
pub(crate) trait CrossLaneOps: Copy {
    /// Deals the first bytes of `v` out to the flagged places, and zeros to the others.
    fn expand(self, places: u64, v: U8) -> U8;
    /// In each eight bytes, bit j of byte 7 - i becomes bit i of byte j.
    fn transpose_bits(self, v: U8) -> U8;
    /// For each byte of `starts`, the eight bits of its u64 of `v` that begin at that bit.
    fn bits_from(self, v: U8, starts: U8) -> U8;
    /// `v[index]` for each index, which is below 64.
    fn permute(self, v: U8, indices: U8) -> U8;
    /// `from[index]` for each flagged index, which is below 192, and zeros for the others.
    fn pick(self, flags: u64, from: [U8; 3], indices: U8) -> U8;
    fn below(self, a: U8, b: U8) -> u64;
    fn non_zero(self, v: U8) -> u64;
    /// Deals the lowest of `bits` out to the flagged places.
    fn deposit(self, bits: u64, places: u64) -> u64;
    fn to_mask(self, flags: u64) -> Mask;
    fn increment_where(self, flags: u64, v: U8) -> U8;
    fn negate_where(self, flags: u64, v: U8) -> U8;
}

impl CrossLaneOps for Vbmi2 {
    instructions! {
        (flags: u64, v: U8) -> U8 {
            // On Zen 4 and 5 the zeroing form waits for what its destination held before.
            expand: _mm512_mask_expand_epi8(opaque(_mm512_setzero_si512()), flags, v),
            increment_where: _mm512_mask_add_epi8(v, flags, v, _mm512_set1_epi8(1)),
            negate_where: _mm512_mask_sub_epi8(v, flags, _mm512_setzero_si512(), v),
        }
        (v: U8) -> U8 {
            transpose_bits: {
                let each_bit = must_cast([[1u8, 2, 4, 8, 16, 32, 64, 128]; 8]);
                _mm512_gf2p8affine_epi64_epi8::<0>(each_bit, v)
            },
        }
        (v: U8, starts: U8) -> U8 { bits_from: _mm512_multishift_epi64_epi8(starts, v), }
        (v: U8, indices: U8) -> U8 { permute: _mm512_permutexvar_epi8(indices, v), }
        (flags: u64, from: [U8; 3], indices: U8) -> U8 {
            pick: {
                let [first, second, third]: [__m512i; 3] = from;
                let early = _mm512_maskz_permutex2var_epi8(flags, first, indices, second);
                _mm512_mask_permutexvar_epi8(early, flags & _mm512_movepi8_mask(indices), indices, third)
            },
        }
        (a: U8, b: U8) -> u64 { below: _mm512_cmplt_epu8_mask(a, b), }
        (v: U8) -> u64 { non_zero: _mm512_test_epi8_mask(v, v), }
        (bits: u64, places: u64) -> u64 { deposit: _pdep_u64(bits, places), }
        (flags: u64) -> Mask { to_mask: _mm512_movm_epi8(flags), }
    }
}
