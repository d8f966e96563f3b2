//! Integer vectors as 32 bytes, in two halves of 16 that most operations keep apart.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(test)]
mod tests;
mod wide;

use bytemuck::must_cast;

use super::Lanes;

/// An index for which [`Bytes::look_up`] gives 0.
pub(crate) const NO_BYTE: u8 = 0x80;

pub(crate) trait Bytes: Lanes {
    fn join(self, low: &[u8; 16], high: &[u8; 16]) -> Self::I32;

    /// In each half, alternates the bytes of `a` and `b`: their first eight, then their last.
    fn zip_bytes(self, a: Self::I32, b: Self::I32) -> [Self::I32; 2];
    /// The same with pairs of bytes.
    fn zip_shorts(self, a: Self::I32, b: Self::I32) -> [Self::I32; 2];
    /// In each half, `table[index]`. An index is below 16, or [`NO_BYTE`].
    fn look_up(self, table: Self::I32, indices: Self::I32) -> Self::I32;

    /// A mask of the bytes that are equal.
    fn equal_bytes(self, a: Self::I32, b: Self::I32) -> Self::I32;
    /// Each byte becomes the sum of itself and all before it. The total must be below 256.
    fn running_sum(self, bytes: Self::I32) -> Self::I32;
    /// Shifts zeros into 32-bit lanes.
    fn shift_right_unsigned<const BITS: i32>(self, v: Self::I32) -> Self::I32;

    /// 32 lanes in order, each clamped to a byte.
    fn pack_bytes(self, lanes: [Self::I32; 4]) -> Self::I32;
    /// 16 lanes in order, each clamped to a u16.
    fn pack_shorts(self, lanes: [Self::I32; 2]) -> Self::I32;
    /// Eight pixels from a vector for each of their four channels, clamped to bytes.
    fn pack_pixels(self, channels: [Self::I32; 4]) -> Self::I32;

    #[inline(always)]
    fn splat_byte(self, byte: u8) -> Self::I32 {
        self.splat_int(i32::from_le_bytes([byte; 4]))
    }

    #[inline(always)]
    fn to_byte_array(self, v: Self::I32) -> [u8; 32] {
        must_cast(self.to_int_array(v))
    }
}
