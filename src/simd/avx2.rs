//! x86-64 with AVX2, F16C, FMA, BMI1 and BMI2. It never uses `pdep`, which is slow before Zen 3.

use std::arch::x86_64::*;

use bytemuck::must_cast;
use half::f16;

use super::sse41::{EVENS_FIRST, Sse41};
use super::vector::{Vector, enter_with, instructions, vector_types};
use super::vectors::VectorOps;
use super::widths::{F16Memory, F16Ops, FullWidth, Width256};

vector_types!(__m256i);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Avx2(pub(super) ());

impl Avx2 {
    pub(super) fn detect() -> Option<Self> {
        let present = is_x86_feature_detected!("avx2")
            && is_x86_feature_detected!("f16c")
            && is_x86_feature_detected!("fma")
            && is_x86_feature_detected!("bmi1")
            && is_x86_feature_detected!("bmi2");
        Sse41::detect().filter(|_| present).map(|_| Self(()))
    }
}

impl VectorOps for Avx2 {
    type Register = __m256i;

    enter_with!("avx2,f16c,fma,bmi1,bmi2,popcnt");

    instructions! {
        (x: i16) -> I16 { splat16: _mm256_set1_epi16(x), }
        (x: i32) -> I32 { splat32: _mm256_set1_epi32(x), }
        (a: U8, b: U8) -> U8 {
            and_bits: _mm256_and_si256(a, b),
            or_bits: _mm256_or_si256(a, b),
            xor_bits: _mm256_xor_si256(a, b),
            add8: _mm256_add_epi8(a, b),
            sub8: _mm256_sub_epi8(a, b),
            look_up: _mm256_shuffle_epi8(a, b),
        }
        (mask: Mask, set: U8, clear: U8) -> U8 {
            select_bits: _mm256_blendv_epi8(clear, set, mask),
        }
        (a: U8, b: U8) -> Mask { equal8: _mm256_cmpeq_epi8(a, b), }
        (a: I16, b: I16) -> I16 {
            add16: _mm256_add_epi16(a, b),
            sub16: _mm256_sub_epi16(a, b),
            add_saturating: _mm256_adds_epi16(a, b),
            mul16: _mm256_mullo_epi16(a, b),
            mul_q15: _mm256_mulhrs_epi16(a, b),
            min16: _mm256_min_epi16(a, b),
            max16: _mm256_max_epi16(a, b),
        }
        (a: I16) -> I16 { abs16: _mm256_abs_epi16(a), }
        (a: I16, b: I16) -> Mask { greater16: _mm256_cmpgt_epi16(a, b), }
        (a: I16, bits: i32) -> I16 {
            shift_left16: _mm256_sll_epi16(a, _mm_cvtsi32_si128(bits)),
            shift_right_unsigned16: _mm256_srl_epi16(a, _mm_cvtsi32_si128(bits)),
        }
        (a: I32, b: I32) -> I32 {
            add32: _mm256_add_epi32(a, b),
            sub32: _mm256_sub_epi32(a, b),
            mul32: _mm256_mullo_epi32(a, b),
            min32: _mm256_min_epi32(a, b),
            max32: _mm256_max_epi32(a, b),
        }
        (a: I32, b: I32) -> Mask { greater32: _mm256_cmpgt_epi32(a, b), }
        (a: I32, bits: i32) -> I32 {
            shift_left32: _mm256_sll_epi32(a, _mm_cvtsi32_si128(bits)),
            shift_right32: _mm256_sra_epi32(a, _mm_cvtsi32_si128(bits)),
            shift_right_unsigned32: _mm256_srl_epi32(a, _mm_cvtsi32_si128(bits)),
        }
        (a: U8, bits: i32) -> U8 { shift_left64: _mm256_sll_epi64(a, _mm_cvtsi32_si128(bits)), }
        (a: F32, b: F32) -> F32 {
            add: _mm256_add_ps(a, b),
            sub: _mm256_sub_ps(a, b),
            mul: _mm256_mul_ps(a, b),
            div: _mm256_div_ps(a, b),
            min: _mm256_min_ps(a, b),
            max: _mm256_max_ps(a, b),
        }
        (a: F32, b: F32, c: F32) -> F32 { exact_mul_add: _mm256_fmadd_ps(a, b, c), }
        (a: F32, b: F32) -> Mask {
            equal: _mm256_cmp_ps::<_CMP_EQ_OQ>(a, b),
            less: _mm256_cmp_ps::<_CMP_LT_OQ>(a, b),
        }
        (a: F32) -> F32 { floor: _mm256_floor_ps(a), }
        (a: I32) -> F32 { to_float: _mm256_cvtepi32_ps(a), }
        (a: F32) -> I32 {
            round_to_int: _mm256_cvtps_epi32(a),
            truncate_to_int: _mm256_cvttps_epi32(a),
        }
        (a: U8, b: U8) -> [U8; 2] {
            zip8: [_mm256_unpacklo_epi8(a, b), _mm256_unpackhi_epi8(a, b)],
        }
        (a: I16, b: I16) -> [I16; 2] {
            zip16: [_mm256_unpacklo_epi16(a, b), _mm256_unpackhi_epi16(a, b)],
            unzip16: {
                let order = opaque(must_cast([EVENS_FIRST; 2]));
                let (a, b) = (_mm256_shuffle_epi8(a, order), _mm256_shuffle_epi8(b, order));
                [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)]
            },
        }
        (a: I32, b: I32) -> [I32; 2] {
            zip32: [_mm256_unpacklo_epi32(a, b), _mm256_unpackhi_epi32(a, b)],
            zip64: [_mm256_unpacklo_epi64(a, b), _mm256_unpackhi_epi64(a, b)],
            unzip32: [_mm256_shuffle_ps::<0x88>(a, b), _mm256_shuffle_ps::<0xdd>(a, b)],
        }
        (a: I16, b: I16) -> U8 { pack_u8: _mm256_packus_epi16(a, b), }
        (a: I32, b: I32) -> I16 {
            pack_i16: _mm256_packs_epi32(a, b),
            pack_u16: _mm256_packus_epi32(a, b),
        }
    }
}

impl FullWidth for Avx2 {
    type Width256 = Self;

    #[inline(always)]
    fn width256(self) -> Self {
        self
    }

    #[inline(always)]
    fn zip_quads<T>(self, [a, b]: [Vector<__m256i, T>; 2]) -> [Vector<__m256i, T>; 2] {
        let ([a_low, a_high], [b_low, b_high]) = (self.split(a), self.split(b));
        [self.join(a_low, b_low), self.join(a_high, b_high)]
    }

    #[inline(always)]
    fn in_order<T>(self, v: Vector<__m256i, T>) -> Vector<__m256i, T> {
        // SAFETY: the token proves the instruction.
        Vector::new(unsafe { _mm256_permute4x64_epi64::<0b11_01_10_00>(v.0) })
    }

    instructions! {
        (v: [I32; 4]) -> U8 {
            ints_to_u8: {
                let [a, b, c, d]: [__m256i; 4] = v;
                let bytes = _mm256_packus_epi16(_mm256_packs_epi32(a, b), _mm256_packs_epi32(c, d));
                _mm256_permutevar8x32_epi32(bytes, must_cast([0, 4, 1, 5, 2, 6, 3, 7]))
            },
        }
        (a: I16, b: I16) -> I16 {
            left_shorts: _mm256_alignr_epi8::<14>(b, a),
            right_shorts: _mm256_alignr_epi8::<2>(b, a),
        }
        (a: F32, b: F32) -> F32 {
            left_floats: slide::<12>(a, b),
            right_floats: slide::<4>(a, b),
        }
    }
}

/// Hides a shuffle's order from LLVM, which would turn an unzip's four instructions into eight.
#[inline]
#[target_feature(enable = "avx2")]
fn opaque(mut v: __m256i) -> __m256i {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {} */", inout(ymm_reg) v, options(pure, nomem, nostack, preserves_flags));
    }
    v
}

/// `vpalignr`. Given the intrinsic between float operations, LLVM emits two `vshufps` instead.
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

impl F16Ops for Avx2 {
    type F16Vector = __m128i;
    type Half = u16;

    instructions! {
        (v: F32) -> __m128i { narrow: _mm256_cvtps_ph::<_MM_FROUND_TO_NEAREST_INT>(v), }
        (v: __m128i) -> F32 { widen: _mm256_cvtph_ps(v), }
    }

    #[inline(always)]
    fn pair_floats(self, upper: F32, lower: F32) -> [__m128i; 2] {
        must_cast(self.quad().zip64(must_cast(self.narrow(upper)), must_cast(self.narrow(lower))))
    }

    #[inline(always)]
    fn weave_floats(self, even: F32, odd: F32) -> [__m128i; 2] {
        must_cast(self.quad().zip16(must_cast(self.narrow(even)), must_cast(self.narrow(odd))))
    }
}

impl F16Memory for Avx2 {
    #[inline(always)]
    fn load_half(self, lanes: &[f16; 8]) -> F32 {
        self.widen(must_cast(*lanes))
    }

    #[inline(always)]
    fn to_half(self, v: F32) -> [f16; 8] {
        must_cast(self.narrow(v))
    }
}

impl Width256 for Avx2 {
    type Width128 = Sse41;

    #[inline(always)]
    fn quad(self) -> Sse41 {
        Sse41(())
    }

    #[inline(always)]
    fn join<T>(self, low: Vector<__m128i, T>, high: Vector<__m128i, T>) -> Vector<__m256i, T> {
        // SAFETY: the token proves the instruction.
        Vector::new(unsafe { _mm256_set_m128i(high.0, low.0) })
    }

    #[inline(always)]
    fn split<T>(self, v: Vector<__m256i, T>) -> [Vector<__m128i, T>; 2] {
        // SAFETY: the token proves the instructions.
        let (low, high) =
            unsafe { (_mm256_castsi256_si128(v.0), _mm256_extracti128_si256::<1>(v.0)) };
        [Vector::new(low), Vector::new(high)]
    }

    #[inline(always)]
    unsafe fn stream_line(self, to: &mut [u8; 64], from: &[u8; 64]) {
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
        // SAFETY: every x86-64 has the instruction.
        unsafe { _mm_sfence() }
    }
}
