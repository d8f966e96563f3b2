//! WebAssembly's 128-bit vectors. A module cannot detect them, so the build decides.

use std::arch::wasm32::*;

use super::soft_f16::SoftF16;
use super::vector::{instructions, vector_types};
use super::vectors::VectorOps;
use super::widths::Width128;

vector_types!(v128);

#[derive(Clone, Copy, Debug)]
pub(crate) struct Simd128;

impl VectorOps for Simd128 {
    type Register = v128;

    instructions! {
        (x: i16) -> I16 { splat16: i16x8_splat(x), }
        (x: i32) -> I32 { splat32: i32x4_splat(x), }
        (a: U8, b: U8) -> U8 {
            and_bits: v128_and(a, b),
            or_bits: v128_or(a, b),
            xor_bits: v128_xor(a, b),
            add8: u8x16_add(a, b),
            sub8: u8x16_sub(a, b),
            look_up: u8x16_swizzle(a, b),
        }
        (mask: Mask, set: U8, clear: U8) -> U8 { select_bits: v128_bitselect(set, clear, mask), }
        (a: U8, b: U8) -> Mask { equal8: u8x16_eq(a, b), }
        (a: I16, b: I16) -> I16 {
            add16: i16x8_add(a, b),
            sub16: i16x8_sub(a, b),
            add_saturating: i16x8_add_sat(a, b),
            mul16: i16x8_mul(a, b),
            mul_q15: i16x8_q15mulr_sat(a, b),
            min16: i16x8_min(a, b),
            max16: i16x8_max(a, b),
        }
        (a: I16) -> I16 { abs16: i16x8_abs(a), }
        (a: I16, b: I16) -> Mask { greater16: i16x8_gt(a, b), }
        (a: I16, bits: i32) -> I16 {
            shift_left16: i16x8_shl(a, bits as u32),
            shift_right_unsigned16: u16x8_shr(a, bits as u32),
        }
        (a: I32, b: I32) -> I32 {
            add32: i32x4_add(a, b),
            sub32: i32x4_sub(a, b),
            mul32: i32x4_mul(a, b),
            min32: i32x4_min(a, b),
            max32: i32x4_max(a, b),
        }
        (a: I32, b: I32) -> Mask { greater32: i32x4_gt(a, b), }
        (a: I32, bits: i32) -> I32 {
            shift_left32: i32x4_shl(a, bits as u32),
            shift_right32: i32x4_shr(a, bits as u32),
            shift_right_unsigned32: u32x4_shr(a, bits as u32),
        }
        (a: U8, bits: i32) -> U8 { shift_left64: u64x2_shl(a, bits as u32), }
        (a: F32, b: F32) -> F32 {
            add: f32x4_add(a, b),
            sub: f32x4_sub(a, b),
            mul: f32x4_mul(a, b),
            div: f32x4_div(a, b),
            min: f32x4_pmin(b, a),
            max: f32x4_pmax(b, a),
        }
        (a: F32, b: F32, c: F32) -> F32 { exact_mul_add: f32x4_add(f32x4_mul(a, b), c), }
        (a: F32, b: F32) -> Mask {
            equal: f32x4_eq(a, b),
            less: f32x4_lt(a, b),
        }
        (a: F32) -> F32 { floor: f32x4_floor(a), }
        (a: I32) -> F32 { to_float: f32x4_convert_i32x4(a), }
        (a: F32) -> I32 {
            round_to_int: i32x4_trunc_sat_f32x4(f32x4_nearest(a)),
            truncate_to_int: i32x4_trunc_sat_f32x4(a),
        }
        (a: U8, b: U8) -> [U8; 2] {
            zip8: [
                u8x16_shuffle::<0, 16, 1, 17, 2, 18, 3, 19, 4, 20, 5, 21, 6, 22, 7, 23>(a, b),
                u8x16_shuffle::<8, 24, 9, 25, 10, 26, 11, 27, 12, 28, 13, 29, 14, 30, 15, 31>(a, b),
            ],
        }
        (a: I16, b: I16) -> [I16; 2] {
            zip16: [
                u16x8_shuffle::<0, 8, 1, 9, 2, 10, 3, 11>(a, b),
                u16x8_shuffle::<4, 12, 5, 13, 6, 14, 7, 15>(a, b),
            ],
            unzip16: [
                u16x8_shuffle::<0, 2, 4, 6, 8, 10, 12, 14>(a, b),
                u16x8_shuffle::<1, 3, 5, 7, 9, 11, 13, 15>(a, b),
            ],
        }
        (a: I32, b: I32) -> [I32; 2] {
            zip32: [u32x4_shuffle::<0, 4, 1, 5>(a, b), u32x4_shuffle::<2, 6, 3, 7>(a, b)],
            zip64: [u64x2_shuffle::<0, 2>(a, b), u64x2_shuffle::<1, 3>(a, b)],
            unzip32: [u32x4_shuffle::<0, 2, 4, 6>(a, b), u32x4_shuffle::<1, 3, 5, 7>(a, b)],
        }
        (a: I16, b: I16) -> U8 { pack_u8: u8x16_narrow_i16x8(a, b), }
        (a: I32, b: I32) -> I16 {
            pack_i16: i16x8_narrow_i32x4(a, b),
            pack_u16: u16x8_narrow_i32x4(a, b),
        }
    }
}

impl Width128 for Simd128 {
    instructions! {
        (a: U8, b: U8) -> U8 {
            slide_2_bytes: u16x8_shuffle::<1, 2, 3, 4, 5, 6, 7, 8>(a, b),
            slide_4_bytes: u32x4_shuffle::<1, 2, 3, 4>(a, b),
            slide_12_bytes: u32x4_shuffle::<3, 4, 5, 6>(a, b),
            slide_14_bytes: u16x8_shuffle::<7, 8, 9, 10, 11, 12, 13, 14>(a, b),
        }
    }
}

impl SoftF16 for Simd128 {}
