//! x86-64 with the AVX-512 of Skylake servers, and the later byte instructions where present.

use std::arch::x86_64::*;

use bytemuck::must_cast;

use super::avx2::Avx2;
use super::sse41::EVENS_FIRST;
use super::vbmi2::Vbmi2;
use super::vector::{Vector, enter_with, instructions, vector_types};
use super::vectors::VectorOps;
use super::widths::{F16Ops, FullWidth};

vector_types!(__m512i);

const NEAREST: i32 = _MM_FROUND_TO_NEAREST_INT;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx512 {
    vbmi2: Option<Vbmi2>,
}

impl Avx512 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx512f")
            && is_x86_feature_detected!("avx512bw")
            && is_x86_feature_detected!("avx512dq")
            && is_x86_feature_detected!("avx512vl");
        Avx2::detect().filter(|_| present)?;
        // SAFETY: all that this token proves has just been detected.
        Some(Self { vbmi2: unsafe { Vbmi2::detect() } })
    }

    /// The backend as a Skylake server runs it.
    #[cfg(test)]
    pub(super) fn without_vbmi2(self) -> Self {
        Self { vbmi2: None }
    }
}

impl Vbmi2 {
    #[inline(always)]
    pub(crate) fn vectors(self) -> Avx512 {
        Avx512 { vbmi2: Some(self) }
    }
}

impl VectorOps for Avx512 {
    type Register = __m512i;

    enter_with!("avx512f,avx512bw,avx512dq,avx512vl,bmi1,bmi2,popcnt");

    instructions! {
        (x: i16) -> I16 { splat16: _mm512_set1_epi16(x), }
        (x: i32) -> I32 { splat32: _mm512_set1_epi32(x), }
        (a: U8, b: U8) -> U8 {
            and_bits: _mm512_and_si512(a, b),
            or_bits: _mm512_or_si512(a, b),
            xor_bits: _mm512_xor_si512(a, b),
            add8: _mm512_add_epi8(a, b),
            sub8: _mm512_sub_epi8(a, b),
            look_up: _mm512_shuffle_epi8(a, b),
        }
        (mask: Mask, set: U8, clear: U8) -> U8 {
            // In this form LLVM keeps a comparison's result in a mask register.
            select_bits: _mm512_or_si512(_mm512_and_si512(mask, set), _mm512_andnot_si512(mask, clear)),
        }
        (a: U8, b: U8) -> Mask { equal8: _mm512_movm_epi8(_mm512_cmpeq_epi8_mask(a, b)), }
        (a: I16, b: I16) -> I16 {
            add16: _mm512_add_epi16(a, b),
            sub16: _mm512_sub_epi16(a, b),
            add_saturating: _mm512_adds_epi16(a, b),
            mul16: _mm512_mullo_epi16(a, b),
            mul_q15: _mm512_mulhrs_epi16(a, b),
            min16: _mm512_min_epi16(a, b),
            max16: _mm512_max_epi16(a, b),
        }
        (a: I16) -> I16 { abs16: _mm512_abs_epi16(a), }
        (a: I16, b: I16) -> Mask { greater16: _mm512_movm_epi16(_mm512_cmpgt_epi16_mask(a, b)), }
        (a: I16, bits: i32) -> I16 {
            shift_left16: _mm512_sll_epi16(a, _mm_cvtsi32_si128(bits)),
            shift_right_unsigned16: _mm512_srl_epi16(a, _mm_cvtsi32_si128(bits)),
        }
        (a: I32, b: I32) -> I32 {
            add32: _mm512_add_epi32(a, b),
            sub32: _mm512_sub_epi32(a, b),
            mul32: _mm512_mullo_epi32(a, b),
            min32: _mm512_min_epi32(a, b),
            max32: _mm512_max_epi32(a, b),
        }
        (a: I32, b: I32) -> Mask { greater32: _mm512_movm_epi32(_mm512_cmpgt_epi32_mask(a, b)), }
        (a: I32, bits: i32) -> I32 {
            shift_left32: _mm512_sll_epi32(a, _mm_cvtsi32_si128(bits)),
            shift_right32: _mm512_sra_epi32(a, _mm_cvtsi32_si128(bits)),
            shift_right_unsigned32: _mm512_srl_epi32(a, _mm_cvtsi32_si128(bits)),
        }
        (a: U8, bits: i32) -> U8 { shift_left64: _mm512_sll_epi64(a, _mm_cvtsi32_si128(bits)), }
        (a: F32, b: F32) -> F32 {
            add: _mm512_add_ps(a, b),
            sub: _mm512_sub_ps(a, b),
            mul: _mm512_mul_ps(a, b),
            div: _mm512_div_ps(a, b),
            min: _mm512_min_ps(a, b),
            max: _mm512_max_ps(a, b),
        }
        (a: F32, b: F32, c: F32) -> F32 { exact_mul_add: _mm512_fmadd_ps(a, b, c), }
        (a: F32, b: F32) -> Mask {
            equal: _mm512_movm_epi32(_mm512_cmp_ps_mask::<_CMP_EQ_OQ>(a, b)),
            less: _mm512_movm_epi32(_mm512_cmp_ps_mask::<_CMP_LT_OQ>(a, b)),
        }
        (a: F32) -> F32 {
            floor: _mm512_roundscale_ps::<{ _MM_FROUND_TO_NEG_INF | _MM_FROUND_NO_EXC }>(a),
        }
        (a: I32) -> F32 { to_float: _mm512_cvtepi32_ps(a), }
        (a: F32) -> I32 {
            round_to_int: _mm512_cvtps_epi32(a),
            truncate_to_int: _mm512_cvttps_epi32(a),
        }
        (a: U8, b: U8) -> [U8; 2] {
            zip8: [_mm512_unpacklo_epi8(a, b), _mm512_unpackhi_epi8(a, b)],
        }
        (a: I16, b: I16) -> [I16; 2] {
            zip16: [_mm512_unpacklo_epi16(a, b), _mm512_unpackhi_epi16(a, b)],
            unzip16: {
                let order = opaque(must_cast([EVENS_FIRST; 4]));
                let (a, b) = (_mm512_shuffle_epi8(a, order), _mm512_shuffle_epi8(b, order));
                [_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b)]
            },
        }
        (a: I32, b: I32) -> [I32; 2] {
            zip32: [_mm512_unpacklo_epi32(a, b), _mm512_unpackhi_epi32(a, b)],
            zip64: [_mm512_unpacklo_epi64(a, b), _mm512_unpackhi_epi64(a, b)],
            unzip32: [_mm512_shuffle_ps::<0x88>(a, b), _mm512_shuffle_ps::<0xdd>(a, b)],
        }
        (a: I16, b: I16) -> U8 { pack_u8: _mm512_packus_epi16(a, b), }
        (a: I32, b: I32) -> I16 {
            pack_i16: _mm512_packs_epi32(a, b),
            pack_u16: _mm512_packus_epi32(a, b),
        }
    }
}

/// Paired rows alternate sample by sample, so that a column is 4 or 8 bytes, which `valignd`
/// moves across the whole register.
impl FullWidth for Avx512 {
    type Width256 = Avx2;

    const SHORT_RUN: usize = 1;

    #[inline(always)]
    fn width256(self) -> Avx2 {
        Avx2(())
    }

    #[inline(always)]
    fn vbmi2(self) -> Option<Vbmi2> {
        self.vbmi2
    }

    #[inline(always)]
    fn zip_quads<T>(self, [a, b]: [Vector<__m512i, T>; 2]) -> [Vector<__m512i, T>; 2] {
        let first = must_cast([0u64, 1, 8, 9, 2, 3, 10, 11]);
        let second = must_cast([4u64, 5, 12, 13, 6, 7, 14, 15]);
        // SAFETY: the token proves the instruction.
        unsafe {
            let (a, b) = (opaque(a.0), opaque(b.0));
            [
                Vector::new(_mm512_permutex2var_epi64(a, first, b)),
                Vector::new(_mm512_permutex2var_epi64(a, second, b)),
            ]
        }
    }

    #[inline(always)]
    fn in_order<T>(self, v: Vector<__m512i, T>) -> Vector<__m512i, T> {
        let order = must_cast([0u64, 2, 4, 6, 1, 3, 5, 7]);
        // SAFETY: the token proves the instruction.
        Vector::new(unsafe { _mm512_permutexvar_epi64(order, v.0) })
    }

    #[inline(always)]
    fn pair_shorts(self, upper: I16, lower: I16) -> [I16; 2] {
        self.zip_quads(self.zip16(upper, lower))
    }

    #[inline(always)]
    fn weave_bytes(self, even: I16, odd: I16) -> U8 {
        const BY_ROW: [u8; 16] = [0, 8, 2, 10, 4, 12, 6, 14, 1, 9, 3, 11, 5, 13, 7, 15];
        let rows = self.in_order(self.look_up(self.pack_u8(even, odd), must_cast([BY_ROW; 4])));
        // SAFETY: the token proves the instructions.
        Vector::new(unsafe { opaque(rows.0) })
    }

    #[inline(always)]
    fn unpair_shorts(self, first: I16, second: I16) -> [I16; 2] {
        let [upper, lower] = self.unzip16(first, second);
        [self.in_order(upper), self.in_order(lower)]
    }

    #[inline(always)]
    fn unweave_shorts(self, upper: I16, lower: I16) -> [I16; 2] {
        // With a run of one column, weaving transposes squares of four, and so undoes itself.
        self.weave_shorts(upper, lower)
    }

    instructions! {
        (v: [I32; 4]) -> U8 {
            ints_to_u8: {
                let [a, b, c, d]: [__m512i; 4] = v;
                let bytes = _mm512_packus_epi16(_mm512_packs_epi32(a, b), _mm512_packs_epi32(c, d));
                let order = [0, 4, 8, 12, 1, 5, 9, 13, 2, 6, 10, 14, 3, 7, 11, 15];
                _mm512_permutexvar_epi32(must_cast(order), bytes)
            },
        }
        (even: I16, odd: I16) -> [I16; 2] {
            weave_shorts: {
                let swap = opaque(must_cast([[2u8, 3, 0, 1, 6, 7, 4, 5, 10, 11, 8, 9, 14, 15, 12, 13]; 4]));
                [
                    _mm512_mask_shuffle_epi8(even, 0xcccc_cccc_cccc_cccc, odd, swap),
                    _mm512_mask_shuffle_epi8(odd, 0x3333_3333_3333_3333, even, swap),
                ]
            },
        }
        (a: I16, b: I16) -> I16 {
            left_shorts: _mm512_alignr_epi32::<15>(b, a),
            right_shorts: _mm512_alignr_epi32::<1>(b, a),
        }
        (a: F32, b: F32) -> F32 {
            left_floats: _mm512_alignr_epi64::<7>(b, a),
            right_floats: _mm512_alignr_epi64::<1>(b, a),
        }
    }
}

/// Hides a value from LLVM, which would merge the instructions around it into slower ones, as `vpermt2w`.
#[inline]
#[target_feature(enable = "avx512f")]
pub(super) fn opaque(mut v: __m512i) -> __m512i {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {} */", inout(zmm_reg) v, options(pure, nomem, nostack, preserves_flags));
    }
    v
}

impl F16Ops for Avx512 {
    type F16Vector = __m256i;
    type Half = u16;

    const FLOAT_RUN: usize = 1;

    instructions! {
        (v: F32) -> __m256i { narrow: _mm512_cvtps_ph::<NEAREST>(v), }
        (v: __m256i) -> F32 { widen: _mm512_cvtph_ps(v), }
        (upper: F32, lower: F32) -> [__m256i; 2] {
            pair_floats: {
                let first = must_cast([0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23]);
                let second = _mm512_add_epi32(first, _mm512_set1_epi32(8));
                [
                    _mm512_cvtps_ph::<NEAREST>(_mm512_permutex2var_ps(upper, first, lower)),
                    _mm512_cvtps_ph::<NEAREST>(_mm512_permutex2var_ps(upper, second, lower)),
                ]
            },
        }
        (even: F32, odd: F32) -> [__m256i; 2] {
            weave_floats: [
                _mm512_cvtps_ph::<NEAREST>(_mm512_mask_moveldup_ps(even, 0xaaaa, odd)),
                _mm512_cvtps_ph::<NEAREST>(_mm512_mask_movehdup_ps(odd, 0x5555, even)),
            ],
        }
    }
}
