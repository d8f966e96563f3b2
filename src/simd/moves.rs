//! Moving and shuffling opaque bytes.

use bytemuck::{Pod, must_cast};

use super::lanes::EightLanes;
use super::vectors::VectorOps;
use super::widths::{QuadOf, Width256};

/// A cache line.
type Line = [u8; 64];

/// `PIECE` is 2, 4 or 8 bytes.
pub(crate) trait ByteMoves: EightLanes {
    /// Sixteen bytes in a register. As a plain array they would be copied through the stack.
    type Bytes: Pod;

    #[inline(always)]
    fn load_opaque(self, bytes: &[u8; 16]) -> Self::Bytes {
        must_cast(*bytes)
    }

    #[inline(always)]
    fn store_opaque(self, to: &mut [u8; 16], bytes: Self::Bytes) {
        *to = must_cast(bytes);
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
    #[inline(always)]
    fn zip_pieces<const PIECE: usize>(self, a: Self::Bytes, b: Self::Bytes) -> [Self::Bytes; 2] {
        let quad = self.width256().quad();
        match PIECE {
            2 => must_cast(quad.zip16(must_cast(a), must_cast(b))),
            4 => must_cast(quad.zip32(must_cast(a), must_cast(b))),
            _ => must_cast(quad.zip64(must_cast(a), must_cast(b))),
        }
    }

    /// The inverse: the even pieces of `a` and then `b`, and their odd pieces.
    #[inline(always)]
    fn unzip_pieces<const PIECE: usize>(self, a: Self::Bytes, b: Self::Bytes) -> [Self::Bytes; 2] {
        let quad = self.width256().quad();
        match PIECE {
            2 => must_cast(quad.unzip16(must_cast(a), must_cast(b))),
            4 => must_cast(quad.unzip32(must_cast(a), must_cast(b))),
            _ => self.zip_pieces::<8>(a, b),
        }
    }

    /// Copies a line, past the cache if the CPU allows it.
    ///
    /// # Safety
    /// `to` starts a cache line, and is not read before [`Self::finish_streaming`].
    #[inline(always)]
    unsafe fn stream_line(self, to: &mut Line, from: &Line) {
        // SAFETY: the caller has the same duties.
        unsafe { self.width256().stream_line(to, from) }
    }

    /// Orders the streamed lines before every later access.
    #[inline(always)]
    fn finish_streaming(self) {
        self.width256().finish_streaming();
    }
}

impl<S: EightLanes> ByteMoves for S {
    type Bytes = QuadOf<S::Width256, u8>;
}
