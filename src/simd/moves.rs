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

    /// Lends `bytes` to a [`Sink`]. With `streaming`, whole lines bypass the cache where the CPU
    /// allows it, which saves reading them first.
    #[inline(always)]
    fn sink(self, bytes: &mut [u8], streaming: bool) -> Sink<'_, Self> {
        Sink { simd: self, bytes, streaming }
    }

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

/// A buffer that can only be written. Its borrow keeps streamed lines unread until it is dropped.
pub(crate) struct Sink<'a, S: Moves> {
    simd: S,
    bytes: &'a mut [u8],
    streaming: bool,
}

impl<S: Moves> Sink<'_, S> {
    /// How far byte `at` lies past the start of its cache line.
    #[inline(always)]
    pub(crate) fn phase(&self, at: usize) -> usize {
        self.bytes.as_ptr().addr().wrapping_add(at) % size_of::<Line>()
    }

    /// Copies `from` to byte `at` and on.
    #[inline(always)]
    pub(crate) fn write(&mut self, at: usize, from: &[u8]) {
        let to_next_line = self.phase(at).wrapping_neg() % size_of::<Line>();
        let to = &mut self.bytes[at..][..from.len()];
        if !self.streaming || from.len() < to_next_line {
            return to.copy_from_slice(from);
        }
        let (to_head, to) = to.split_at_mut(to_next_line);
        let (from_head, from) = from.split_at(to_next_line);
        let ((to_lines, to_tail), (from_lines, from_tail)) = (to.as_chunks_mut(), from.as_chunks());
        if !to_head.is_empty() {
            to_head.copy_from_slice(from_head);
        }
        for (to, from) in to_lines.iter_mut().zip(from_lines) {
            // SAFETY: the head ended at a line's start. A sink never reads, and finishes on drop.
            unsafe { self.simd.stream_line(to, from) };
        }
        if !to_tail.is_empty() {
            to_tail.copy_from_slice(from_tail);
        }
    }
}

impl<S: Moves> Drop for Sink<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.streaming {
            self.simd.finish_streaming();
        }
    }
}
