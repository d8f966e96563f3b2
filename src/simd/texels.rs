//! Fetching and converting texels.
//!
//! A vector holds one component of eight texels, or two RGBA texels side by side, one a *half*.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(test)]
mod tests;
mod wide;

use super::{LANES, Lanes};

pub(crate) trait Texels: Lanes {
    /// As `f32::floor`, for every input.
    fn floor(self, v: Self::F32) -> Self::F32;
    /// Toward zero. Every lane must fit an i32.
    fn truncate_to_int(self, v: Self::F32) -> Self::I32;
    /// The mask of `a < b`, which a NaN clears.
    fn less(self, a: Self::F32, b: Self::F32) -> Self::I32;
    /// The wrapping product.
    fn mul_int(self, a: Self::I32, b: Self::I32) -> Self::I32;

    /// The red, green and blue bytes of eight packed pixels.
    fn load_rgb8(self, pixels: &[[u8; 3]; LANES]) -> [Self::I32; 3];
    /// Zero-extends eight bytes.
    fn load_bytes(self, bytes: [u8; LANES]) -> Self::I32;
    /// Gathers two texels into the low and the high half.
    fn load_texels(self, low: &[f32; 4], high: &[f32; 4]) -> Self::F32;
    /// Fills each half with its own lane `LANE`, from 0 to 3.
    fn spread<const LANE: usize>(self, v: Self::F32) -> Self::F32;
    /// Transposes the 4x4 matrix of the low halves, and that of the high halves.
    fn transpose_halves(self, rows: [Self::F32; 4]) -> [Self::F32; 4];
}

/// For a byte shuffle: zero-extends every third byte from `first` into four 32-bit lanes.
#[cfg(any(target_arch = "x86_64", target_arch = "aarch64"))]
const fn every_third_byte(first: u32) -> [u32; 4] {
    let lane = 0x8080_8000 + first;
    [lane, lane + 3, lane + 6, lane + 9]
}
