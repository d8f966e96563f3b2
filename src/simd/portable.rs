//! Any target's baseline vectors, through `wide`. Those of its operations whose bits differ
//! between x86 and Arm are avoided.

use bytemuck::{Pod, must_cast};
use wide::{f32x4, i16x8, i32x4, i32x8, u8x16, u32x4, u64x2};

use super::soft_f16::SoftF16;
use super::vector::{instructions, vector_types};
use super::vectors::VectorOps;
use super::widths::Width128;

vector_types!(u8x16);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Portable;

/// Whether `wide`'s quickest minimum and maximum treat NaN as ours are defined to.
const X86: bool = cfg!(target_arch = "x86_64");

impl VectorOps for Portable {
    type Register = u8x16;

    const HAS_LOOK_UP: bool = cfg!(any(target_feature = "ssse3", target_feature = "neon"));

    instructions! {
        (x: i16) -> I16 { splat16: i16x8::splat(x), }
        (x: i32) -> I32 { splat32: i32x4::splat(x), }
        (a: U8, b: U8) -> U8 {
            and_bits: same::<u8x16>(a) & same::<u8x16>(b),
            or_bits: same::<u8x16>(a) | same::<u8x16>(b),
            xor_bits: same::<u8x16>(a) ^ same::<u8x16>(b),
            add8: same::<u8x16>(a) + same::<u8x16>(b),
            sub8: same::<u8x16>(a) - same::<u8x16>(b),
            look_up: same::<u8x16>(a).shuffle_zeroing(same::<u8x16>(b)),
        }
        (mask: Mask, set: U8, clear: U8) -> U8 {
            select_bits: same::<u8x16>(mask).bitselect(same::<u8x16>(set), same::<u8x16>(clear)),
        }
        (a: U8, b: U8) -> Mask { equal8: same::<u8x16>(a).simd_eq(same::<u8x16>(b)), }
        (a: I16, b: I16) -> I16 {
            add16: same::<i16x8>(a) + same::<i16x8>(b),
            sub16: same::<i16x8>(a) - same::<i16x8>(b),
            add_saturating: i16x8::saturating_add(a, b),
            mul16: same::<i16x8>(a) * same::<i16x8>(b),
            mul_q15: i16x8::mul_scale_round(a, b),
            min16: i16x8::min(a, b),
            max16: i16x8::max(a, b),
        }
        (a: I16) -> I16 { abs16: i16x8::abs(a), }
        (a: I16, b: I16) -> Mask { greater16: same::<i16x8>(a).simd_gt(same::<i16x8>(b)), }
        (a: I16, bits: i32) -> I16 {
            shift_left16: same::<i16x8>(a) << bits,
            shift_right_unsigned16: same::<wide::u16x8>(a) >> bits,
        }
        (a: I32, b: I32) -> I32 {
            add32: same::<i32x4>(a) + same::<i32x4>(b),
            sub32: same::<i32x4>(a) - same::<i32x4>(b),
            mul32: same::<i32x4>(a) * same::<i32x4>(b),
            min32: i32x4::min(a, b),
            max32: i32x4::max(a, b),
        }
        (a: I32, b: I32) -> Mask { greater32: same::<i32x4>(a).simd_gt(same::<i32x4>(b)), }
        (a: I32, bits: i32) -> I32 {
            shift_left32: same::<i32x4>(a) << bits,
            shift_right32: same::<i32x4>(a) >> bits,
            shift_right_unsigned32: same::<u32x4>(a) >> bits,
        }
        (a: U8, bits: i32) -> U8 { shift_left64: same::<u64x2>(a) << bits, }
        (a: F32, b: F32) -> F32 {
            add: same::<f32x4>(a) + same::<f32x4>(b),
            sub: same::<f32x4>(a) - same::<f32x4>(b),
            mul: same::<f32x4>(a) * same::<f32x4>(b),
            div: same::<f32x4>(a) / same::<f32x4>(b),
            min: if X86 { f32x4::fast_min(a, b) } else { a.simd_lt(b).select(a, b) },
            max: if X86 { f32x4::fast_max(a, b) } else { a.simd_gt(b).select(a, b) },
        }
        (a: F32, b: F32, c: F32) -> F32 {
            exact_mul_add: same::<f32x4>(a) * same::<f32x4>(b) + same::<f32x4>(c),
        }
        (a: F32, b: F32) -> Mask {
            equal: same::<f32x4>(a).simd_eq(same::<f32x4>(b)),
            less: same::<f32x4>(a).simd_lt(same::<f32x4>(b)),
        }
        (a: F32) -> F32 { floor: floor(a), }
        (a: I32) -> F32 { to_float: f32x4::from_i32x4(a), }
        (a: F32) -> I32 {
            round_to_int: f32x4::fast_round_int(a),
            truncate_to_int: f32x4::fast_trunc_int(a),
        }
        (a: U8, b: U8) -> [U8; 2] { zip8: [u8x16::interleave_low(a, b), a.interleave_high(b)], }
        (a: I16, b: I16) -> [I16; 2] {
            zip16: [i16x8::interleave_low(a, b), a.interleave_high(b)],
            unzip16: unzip::<u16, 8>(must_cast([same::<u8x16>(a), b])),
        }
        (a: I32, b: I32) -> [I32; 2] {
            zip32: [i32x4::interleave_low(a, b), a.interleave_high(b)],
            zip64: [u64x2::interleave_low(a, b), a.interleave_high(b)],
            unzip32: unzip::<u32, 4>(must_cast([same::<u8x16>(a), b])),
        }
        (a: I16, b: I16) -> U8 { pack_u8: u8x16::narrow_i16x8(a, b), }
        (a: I32, b: I32) -> I16 {
            pack_i16: i16x8::from_i32x8_saturate(must_cast([same::<i32x4>(a), b])),
            pack_u16: pack_unsigned(must_cast([same::<i32x4>(a), b])),
        }
    }
}

impl Width128 for Portable {
    instructions! {
        (a: U8, b: U8) -> U8 {
            slide_2_bytes: slide::<u16, 8>(a, b, 1),
            slide_4_bytes: slide::<f32, 4>(a, b, 1),
            slide_12_bytes: slide::<f32, 4>(a, b, 3),
            slide_14_bytes: slide::<u16, 8>(a, b, 7),
        }
    }
}

impl SoftF16 for Portable {}

/// Tells the table which type an operand has, where an operator does not.
#[inline(always)]
fn same<T>(v: T) -> T {
    v
}

/// SSE2 has no floor. Adding 2^23 rounds to an integer, which may be one too many.
#[inline(always)]
fn floor(v: f32x4) -> f32x4 {
    let (all_integers, sign) = (f32x4::splat(8_388_608.0), v & f32x4::splat(-0.0));
    let shifter = (v.abs().simd_lt(all_integers) & all_integers) | sign;
    let nearest = (v + shifter) - shifter;
    (nearest - (v.simd_lt(nearest) & f32x4::splat(1.0))) | sign
}

/// Only a signed pack is everywhere, so the lanes move to its range and back.
#[inline(always)]
fn pack_unsigned(v: i32x8) -> i16x8 {
    let centred = (v & v.simd_gt(i32x8::splat(0))) - i32x8::splat(0x8000);
    i16x8::from_i32x8_saturate(centred) ^ i16x8::splat(i16::MIN)
}

#[inline(always)]
fn unzip<T: Copy, const N: usize>(pairs: [[T; 2]; N]) -> [[T; N]; 2] {
    let [mut even, mut odd] = [[pairs[0][0]; N]; 2];
    for i in 0..N {
        [even[i], odd[i]] = pairs[i];
    }
    [even, odd]
}

#[inline(always)]
fn slide<T: Pod, const N: usize>(a: [T; N], b: [T; N], lanes: usize) -> [T; N] {
    let mut slid = a;
    for i in 0..N {
        slid[i] = if i + lanes < N { a[i + lanes] } else { b[i + lanes - N] };
    }
    slid
}
