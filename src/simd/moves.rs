//! Moving and shuffling opaque bytes.

#[cfg(target_arch = "x86_64")]
mod avx2;
#[cfg(test)]
mod tests;
mod wide;

use bytemuck::Pod;

use super::Lanes;

/// A cache line.
type Line = [u8; 64];

/// `PIECE` is 2, 4 or 8 bytes.
pub(crate) trait Moves: Lanes {
    /// Sixteen bytes in a register. As a plain array they would be copied through the stack.
    type Bytes: Pod;

    #[inline(always)]
    fn load_opaque(self, bytes: &[u8; 16]) -> Self::Bytes {
        bytemuck::must_cast(*bytes)
    }

    #[inline(always)]
    fn store_opaque(self, to: &mut [u8; 16], bytes: Self::Bytes) {
        *to = bytemuck::must_cast(bytes);
    }

    /// `vectors[index ^ flip]` for each flip, with one bounds check: `index` ORed with all the flips
    /// must be in bounds too.
    #[inline(always)]
    fn flipped(self, vectors: &[[u8; 16]], index: usize, flips: [usize; 4]) -> [&[u8; 16]; 4] {
        let [a, b, c, d] = flips;
        assert!(index | (a | b | c | d) < vectors.len());
        // SAFETY: an XOR is at most the OR that was checked, so it cannot overflow when scaled.
        let at = |flip: usize| unsafe { &*vectors.as_ptr().byte_add((index * 16) ^ (flip * 16)) };
        [at(a), at(b), at(c), at(d)]
    }

    /// Alternates the pieces of `a` and `b`, starting with `a`'s first.
    fn zip_pieces<const PIECE: usize>(self, a: Self::Bytes, b: Self::Bytes) -> [Self::Bytes; 2];

    /// The inverse: the even pieces of `a` and then `b`, and their odd pieces.
    fn unzip_pieces<const PIECE: usize>(self, a: Self::Bytes, b: Self::Bytes) -> [Self::Bytes; 2];

    /// Hints that the cache line of `byte` will be read soon.
    fn prefetch(self, byte: &u8);

    /// Copies a line, past the cache if the CPU allows it.
    ///
    /// # Safety
    /// `to` starts a cache line, and is not read before [`Self::finish_streaming`].
    #[inline(always)]
    unsafe fn stream_line(self, to: &mut Line, from: &Line) {
        *to = *from;
    }

    /// Orders the streamed lines before every later access.
    #[inline(always)]
    fn finish_streaming(self) {}
}
