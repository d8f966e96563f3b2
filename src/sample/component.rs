//! The types in which a sample can be returned.

use half::f16;
use half::slice::HalfFloatSliceExt;

/// Four components as the bits of f32, u32 or i32, whichever the texture gives.
pub(super) type Bits = [u32; 4];

/// One component of a result: `f32` or `f16` from a float texture, and `u32`, `i32`, `u16`, `i16`,
/// `u8` or `i8` from an integer one.
///
/// An `f16` is the f32 result rounded once, to nearest even. A narrow integer keeps the low bits.
pub trait Component: Sealed {}

pub trait Sealed: bytemuck::Pod + Send + Sync {
    const IS_FLOAT: bool;

    /// Converts 32-bit results to as many of this type.
    fn narrow(bits: &[u32], results: &mut [Self]);
}

impl<T: Sealed> Component for T {}

impl Sealed for f32 {
    const IS_FLOAT: bool = true;

    fn narrow(bits: &[u32], results: &mut [Self]) {
        results.copy_from_slice(bytemuck::must_cast_slice(bits));
    }
}

impl Sealed for f16 {
    const IS_FLOAT: bool = true;

    fn narrow(bits: &[u32], results: &mut [Self]) {
        results.convert_from_f32_slice(bytemuck::must_cast_slice(bits));
    }
}

macro_rules! integers {
    ($($integer:ty),*) => {$(
        impl Sealed for $integer {
            const IS_FLOAT: bool = false;

            fn narrow(bits: &[u32], results: &mut [Self]) {
                for (result, &bits) in results.iter_mut().zip(bits) {
                    *result = bits as Self;
                }
            }
        }
    )*};
}

integers!(u32, i32, u16, i16, u8, i8);
