//! x86-64 with SSE4.1 and POPCNT: Atoms, Celerons, and everything since 2008.

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::soft_f16::SoftF16;
use super::vector::{enter_with, instructions, vector_types};
use super::vectors::VectorOps;
use super::widths::Width128;

vector_types!(__m128i);

/// The byte shuffle that puts the even i16 of a quad before the odd ones.
pub(super) const EVENS_FIRST: [u8; 16] = [0, 1, 4, 5, 8, 9, 12, 13, 2, 3, 6, 7, 10, 11, 14, 15];

#[derive(Clone, Copy, Debug)]
pub(crate) struct Sse41(pub(super) ());

impl Sse41 {
    pub(super) fn detect() -> Option<Self> {
        (is_x86_feature_detected!("sse4.1") && is_x86_feature_detected!("popcnt"))
            .then_some(Self(()))
    }
}

impl VectorOps for Sse41 {
    type Register = __m128i;

    enter_with!("sse4.1,popcnt");

    instructions! {
        (x: i16) -> I16 { splat16: _mm_set1_epi16(x), }
        (x: i32) -> I32 { splat32: _mm_set1_epi32(x), }
        (a: U8, b: U8) -> U8 {
            and_bits: _mm_and_si128(a, b),
            or_bits: _mm_or_si128(a, b),
            xor_bits: _mm_xor_si128(a, b),
            add8: _mm_add_epi8(a, b),
            sub8: _mm_sub_epi8(a, b),
            look_up: _mm_shuffle_epi8(a, b),
        }
        (mask: Mask, set: U8, clear: U8) -> U8 { select_bits: _mm_blendv_epi8(clear, set, mask), }
        (a: U8, b: U8) -> Mask { equal8: _mm_cmpeq_epi8(a, b), }
        (a: I16, b: I16) -> I16 {
            add16: _mm_add_epi16(a, b),
            sub16: _mm_sub_epi16(a, b),
            add_saturating: _mm_adds_epi16(a, b),
            mul16: _mm_mullo_epi16(a, b),
            mul_q15: _mm_mulhrs_epi16(a, b),
            min16: _mm_min_epi16(a, b),
            max16: _mm_max_epi16(a, b),
        }
        (a: I16) -> I16 { abs16: _mm_abs_epi16(a), }
        (a: I16, b: I16) -> Mask { greater16: _mm_cmpgt_epi16(a, b), }
        (a: I16, bits: i32) -> I16 {
            shift_left16: _mm_sll_epi16(a, _mm_cvtsi32_si128(bits)),
            shift_right_unsigned16: _mm_srl_epi16(a, _mm_cvtsi32_si128(bits)),
        }
        (a: I32, b: I32) -> I32 {
            add32: _mm_add_epi32(a, b),
            sub32: _mm_sub_epi32(a, b),
            mul32: _mm_mullo_epi32(a, b),
            min32: _mm_min_epi32(a, b),
            max32: _mm_max_epi32(a, b),
        }
        (a: I32, b: I32) -> Mask { greater32: _mm_cmpgt_epi32(a, b), }
        (a: I32, bits: i32) -> I32 {
            shift_left32: _mm_sll_epi32(a, _mm_cvtsi32_si128(bits)),
            shift_right32: _mm_sra_epi32(a, _mm_cvtsi32_si128(bits)),
            shift_right_unsigned32: _mm_srl_epi32(a, _mm_cvtsi32_si128(bits)),
        }
        (a: U8, bits: i32) -> U8 { shift_left64: _mm_sll_epi64(a, _mm_cvtsi32_si128(bits)), }
        (a: F32, b: F32) -> F32 {
            add: _mm_add_ps(a, b),
            sub: _mm_sub_ps(a, b),
            mul: _mm_mul_ps(a, b),
            div: _mm_div_ps(a, b),
            min: _mm_min_ps(a, b),
            max: _mm_max_ps(a, b),
        }
        (a: F32, b: F32, c: F32) -> F32 { exact_mul_add: _mm_add_ps(_mm_mul_ps(a, b), c), }
        (a: F32, b: F32) -> Mask {
            equal: _mm_cmpeq_ps(a, b),
            less: _mm_cmplt_ps(a, b),
        }
        (a: F32) -> F32 { floor: _mm_floor_ps(a), }
        (a: I32) -> F32 { to_float: _mm_cvtepi32_ps(a), }
        (a: F32) -> I32 {
            round_to_int: _mm_cvtps_epi32(a),
            truncate_to_int: _mm_cvttps_epi32(a),
        }
        (a: U8, b: U8) -> [U8; 2] { zip8: [_mm_unpacklo_epi8(a, b), _mm_unpackhi_epi8(a, b)], }
        (a: I16, b: I16) -> [I16; 2] {
            zip16: [_mm_unpacklo_epi16(a, b), _mm_unpackhi_epi16(a, b)],
            unzip16: {
                let order = must_cast(EVENS_FIRST);
                let (a, b) = (_mm_shuffle_epi8(a, order), _mm_shuffle_epi8(b, order));
                [_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)]
            },
        }
        (a: I32, b: I32) -> [I32; 2] {
            zip32: [_mm_unpacklo_epi32(a, b), _mm_unpackhi_epi32(a, b)],
            zip64: [_mm_unpacklo_epi64(a, b), _mm_unpackhi_epi64(a, b)],
            unzip32: [_mm_shuffle_ps::<0x88>(a, b), _mm_shuffle_ps::<0xdd>(a, b)],
        }
        (a: I16, b: I16) -> U8 { pack_u8: _mm_packus_epi16(a, b), }
        (a: I32, b: I32) -> I16 {
            pack_i16: _mm_packs_epi32(a, b),
            pack_u16: _mm_packus_epi32(a, b),
        }
    }
}

impl Width128 for Sse41 {
    instructions! {
        (a: U8, b: U8) -> U8 {
            slide_2_bytes: _mm_alignr_epi8::<2>(b, a),
            slide_4_bytes: _mm_alignr_epi8::<4>(b, a),
            slide_12_bytes: _mm_alignr_epi8::<12>(b, a),
            slide_14_bytes: _mm_alignr_epi8::<14>(b, a),
        }
    }
}

impl SoftF16 for Sse41 {}
