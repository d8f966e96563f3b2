//! 64-bit Arm. Its cores notice whole cache lines being written, so stores need no streaming.

use std::arch::aarch64::*;
use std::mem::transmute;

use bytemuck::must_cast;
use half::f16;

use super::vector::{Vector, instructions, vector_types};
use super::vectors::{RegisterPair, VectorOps};
use super::widths::{F16Memory, F16Ops, Width128, exchange_quads};

vector_types!(uint8x16_t);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Neon(());

impl Neon {
    pub(super) fn detect() -> Option<Self> {
        std::arch::is_aarch64_feature_detected!("neon").then_some(Self(()))
    }
}

impl VectorOps for Neon {
    type Register = uint8x16_t;

    instructions! {
        (x: i16) -> I16 { splat16: vdupq_n_s16(x), }
        (x: i32) -> I32 { splat32: vdupq_n_s32(x), }
        (a: U8, b: U8) -> U8 {
            and_bits: vandq_u8(a, b),
            or_bits: vorrq_u8(a, b),
            xor_bits: veorq_u8(a, b),
            add8: vaddq_u8(a, b),
            sub8: vsubq_u8(a, b),
            look_up: vqtbl1q_u8(a, b),
        }
        (mask: Mask, set: U8, clear: U8) -> U8 { select_bits: vbslq_u8(mask, set, clear), }
        (a: U8, b: U8) -> Mask { equal8: vceqq_u8(a, b), }
        (a: I16, b: I16) -> I16 {
            add16: vaddq_s16(a, b),
            sub16: vsubq_s16(a, b),
            add_saturating: vqaddq_s16(a, b),
            mul16: vmulq_s16(a, b),
            mul_q15: vqrdmulhq_s16(a, b),
            min16: vminq_s16(a, b),
            max16: vmaxq_s16(a, b),
        }
        (a: I16) -> I16 { abs16: vabsq_s16(a), }
        (a: I16, b: I16) -> Mask { greater16: vcgtq_s16(a, b), }
        (a: I16, bits: i32) -> I16 {
            shift_left16: vshlq_s16(a, vdupq_n_s16(bits as i16)),
            shift_right_unsigned16: vshlq_u16(a, vdupq_n_s16(-bits as i16)),
        }
        (a: I32, b: I32) -> I32 {
            add32: vaddq_s32(a, b),
            sub32: vsubq_s32(a, b),
            mul32: vmulq_s32(a, b),
            min32: vminq_s32(a, b),
            max32: vmaxq_s32(a, b),
        }
        (a: I32, b: I32) -> Mask { greater32: vcgtq_s32(a, b), }
        (a: I32, bits: i32) -> I32 {
            shift_left32: vshlq_s32(a, vdupq_n_s32(bits)),
            shift_right32: vshlq_s32(a, vdupq_n_s32(-bits)),
            shift_right_unsigned32: vshlq_u32(a, vdupq_n_s32(-bits)),
        }
        (a: U8, bits: i32) -> U8 { shift_left64: vshlq_u64(a, vdupq_n_s64(bits.into())), }
        (a: F32, b: F32) -> F32 {
            add: vaddq_f32(a, b),
            sub: vsubq_f32(a, b),
            mul: vmulq_f32(a, b),
            div: vdivq_f32(a, b),
            min: vbslq_f32(vcltq_f32(a, b), a, b),
            max: vbslq_f32(vcgtq_f32(a, b), a, b),
        }
        (a: F32, b: F32, c: F32) -> F32 { exact_mul_add: vfmaq_f32(c, a, b), }
        (a: F32, b: F32) -> Mask {
            equal: vceqq_f32(a, b),
            less: vcltq_f32(a, b),
        }
        (a: F32) -> F32 { floor: vrndmq_f32(a), }
        (a: I32) -> F32 { to_float: vcvtq_f32_s32(a), }
        (a: F32) -> I32 {
            round_to_int: vcvtnq_s32_f32(a),
            truncate_to_int: vcvtq_s32_f32(a),
        }
        (a: U8, b: U8) -> [U8; 2] { zip8: [vzip1q_u8(a, b), vzip2q_u8(a, b)], }
        (a: I16, b: I16) -> [I16; 2] {
            zip16: [opaque(vzip1q_u16(a, b)), vzip2q_u16(a, b)],
            unzip16: [vuzp1q_u16(a, b), vuzp2q_u16(a, b)],
        }
        (a: I32, b: I32) -> [I32; 2] {
            zip32: [vzip1q_u32(a, b), vzip2q_u32(a, b)],
            zip64: [vzip1q_u64(a, b), vzip2q_u64(a, b)],
            unzip32: [vuzp1q_u32(a, b), vuzp2q_u32(a, b)],
        }
        (a: I16, b: I16) -> U8 { pack_u8: vqmovun_high_s16(vqmovun_s16(a), b), }
        (a: I32, b: I32) -> I16 {
            pack_i16: vqmovn_high_s32(vqmovn_s32(a), b),
            pack_u16: vqmovun_high_s32(vqmovun_s32(a), b),
        }
    }
}

/// Hides a value from LLVM, which would merge a zip and its store into the slower `st2`.
#[inline(always)]
fn opaque(mut v: uint16x8_t) -> uint16x8_t {
    // SAFETY: there is no instruction.
    unsafe {
        std::arch::asm!("/* {:v} */", inout(vreg) v, options(pure, nomem, nostack, preserves_flags));
    }
    v
}

impl Width128 for Neon {
    instructions! {
        (a: U8, b: U8) -> U8 {
            slide_2_bytes: vextq_u8::<2>(a, b),
            slide_4_bytes: vextq_u8::<4>(a, b),
            slide_12_bytes: vextq_u8::<12>(a, b),
            slide_14_bytes: vextq_u8::<14>(a, b),
        }
    }
}

type Floats = Vector<[uint8x16_t; 2], f32>;

/// The conversions are plain NEON. They are wrapped in `transmute` because the `vreinterpret`
/// intrinsics for f16 ask for the optional fp16 extension, and would become calls.
impl F16Ops for RegisterPair<Neon> {
    type F16Vector = I16;
    type Half = u16;

    instructions! {
        (v: Floats) -> I16 {
            narrow: {
                let [low, high]: [float32x4_t; 2] = v;
                vcombine_u16(
                    transmute::<float16x4_t, uint16x4_t>(vcvt_f16_f32(low)),
                    transmute::<float16x4_t, uint16x4_t>(vcvt_f16_f32(high)),
                )
            },
        }
        (v: I16) -> Floats {
            widen: [
                vcvt_f32_f16(transmute::<uint16x4_t, float16x4_t>(vget_low_u16(v))),
                vcvt_f32_f16(transmute::<uint16x4_t, float16x4_t>(vget_high_u16(v))),
            ],
        }
    }

    #[inline(always)]
    fn pair_floats(self, upper: Floats, lower: Floats) -> [I16; 2] {
        let [first, second] = exchange_quads(upper, lower);
        [self.narrow(first), self.narrow(second)]
    }

    #[inline(always)]
    fn weave_floats(self, even: Floats, odd: Floats) -> [I16; 2] {
        self.0.zip16(self.narrow(even), self.narrow(odd))
    }
}

impl F16Memory for RegisterPair<Neon> {
    #[inline(always)]
    fn load_half(self, lanes: &[f16; 8]) -> Floats {
        self.widen(must_cast(*lanes))
    }

    #[inline(always)]
    fn to_half(self, v: Floats) -> [f16; 8] {
        must_cast(self.narrow(v))
    }
}
