//! Writing rows past the cache, which saves reading their lines first.

use super::Moves;
use crate::PlaneMut;

/// Bytes in a cache line.
const LINE: usize = 64;

/// Rows that can only be written. Its borrow keeps streamed lines unread until it is dropped.
pub(crate) struct LineWriter<'a, S: Moves> {
    simd: S,
    rows: PlaneMut<'a, u8>,
    streaming: bool,
}

impl<'a, S: Moves> LineWriter<'a, S> {
    /// With `streaming`, whole cache lines bypass the cache where the CPU allows it.
    #[inline(always)]
    pub(crate) fn new(simd: S, rows: PlaneMut<'a, u8>, streaming: bool) -> Self {
        Self { simd, rows, streaming }
    }

    /// How far byte `x` of row `y` lies past the start of its cache line.
    #[inline(always)]
    pub(crate) fn phase(&mut self, x: usize, y: usize) -> usize {
        self.rows.row_mut(y).as_ptr().addr().wrapping_add(x) % LINE
    }

    /// Copies `from` to row `y`, from byte `x` on.
    #[inline(always)]
    pub(crate) fn write(&mut self, x: usize, y: usize, from: &[u8]) {
        let to_next_line = self.phase(x, y).wrapping_neg() % LINE;
        let to = &mut self.rows.row_mut(y)[x..][..from.len()];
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
            // SAFETY: the head ended at a line's start. A writer never reads, and finishes on drop.
            unsafe { self.simd.stream_line(to, from) };
        }
        if !to_tail.is_empty() {
            to_tail.copy_from_slice(from_tail);
        }
    }
}

impl<S: Moves> Drop for LineWriter<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.streaming {
            self.simd.finish_streaming();
        }
    }
}
