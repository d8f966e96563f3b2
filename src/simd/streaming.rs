//! Writing rows past the cache, which saves reading their lines first.

use super::{ByteMoves, prefetch};
use crate::PlaneMut;

/// Bytes in a cache line.
const LINE: usize = 64;

const PAGE: usize = 4096;

/// Bytes in a vector.
const VECTOR: usize = 16;

/// The index of a plane, and a row of it.
type Row = (usize, usize);

/// Planes that can only be written. Its borrow keeps streamed lines unread until it is dropped.
pub(crate) struct LineWriter<'a, S: ByteMoves> {
    simd: S,
    planes: Vec<PlaneMut<'a, u8>>,
    streaming: bool,
}

impl<'a, S: ByteMoves> LineWriter<'a, S> {
    /// With `streaming`, whole cache lines bypass the cache where the CPU allows it.
    #[inline(always)]
    pub(crate) fn new(simd: S, planes: Vec<PlaneMut<'a, u8>>, streaming: bool) -> Self {
        Self { simd, planes, streaming }
    }

    #[inline(always)]
    fn row(&mut self, (plane, y): Row) -> &mut [u8] {
        self.planes[plane].row_mut(y)
    }

    /// How far byte `x` of a row lies past the start of its cache line.
    #[inline(always)]
    pub(crate) fn phase(&mut self, row: Row, x: usize) -> usize {
        self.row(row).as_ptr().addr().wrapping_add(x) % LINE
    }

    /// Asks for the first cache line of a row, if there is such a row. When a row starts inside a
    /// line, that line cannot be streamed, and storing to it would otherwise wait for memory.
    #[inline(always)]
    pub(crate) fn prefetch_start(&mut self, row: Row) {
        if self.planes.get(row.0).is_some_and(|plane| row.1 < plane.height())
            && self.phase(row, 0) != 0
            && let Some(byte) = self.row(row).first()
        {
            prefetch(byte);
        }
    }

    /// Whether [`Self::write_four`] writes these rows as well as [`Self::write`] would. To be
    /// streamed, they must all start at the same whole vector of a cache line, but at different
    /// places in their pages: Zen 3 streams to rows that are whole pages apart at half the rate.
    #[inline(always)]
    pub(crate) fn suits_four(&mut self, [a, b, c, d]: [Row; 4]) -> bool {
        let mut place = |row| self.row(row).as_ptr().addr() % PAGE;
        let [a, b, c, d] = [place(a), place(b), place(c), place(d)];
        !self.streaming || in_step([a, b, c, d].map(|place| place % LINE)) && a != b && a != c
    }

    /// Writes a vector to each of four rows for each of `items`, from byte `x` on. The rows are in
    /// ascending order. `each_line` is called once for about every four items.
    #[inline(always)]
    pub(crate) fn write_four<T: Copy>(
        &mut self,
        rows: [Row; 4],
        x: usize,
        items: &[T],
        mut vectors: impl FnMut(T) -> [S::Bytes; 4],
        mut each_line: impl FnMut(),
    ) {
        assert!(rows[0] < rows[1] && rows[1] < rows[2] && rows[2] < rows[3]);
        let simd = self.simd;
        let mut starts = [std::ptr::null_mut::<[u8; VECTOR]>(); 4];
        for (start, row) in starts.iter_mut().zip(rows) {
            *start = self.row(row)[x..][..items.len() * VECTOR].as_mut_ptr().cast();
        }
        let phases = starts.map(|start| start.addr() % LINE);
        let streaming = self.streaming && in_step(phases);
        let head =
            if streaming { items.len().min(phases[0].wrapping_neg() % LINE / VECTOR) } else { 0 };
        let (lines, tail) = items[head..].as_chunks();

        for (index, &[p, q, r, s]) in lines.iter().enumerate() {
            each_line();
            let [p, q, r, s] = [vectors(p), vectors(q), vectors(r), vectors(s)];
            for (row, start) in starts.into_iter().enumerate() {
                let line: [u8; LINE] = bytemuck::cast([p[row], q[row], r[row], s[row]]);
                // SAFETY: the rows are distinct and borrowed, and have a vector for each item.
                let to = unsafe { &mut *start.add(head + 4 * index).cast() };
                if streaming {
                    // SAFETY: the head ended at a line's start in all four rows. A writer never
                    // reads, and finishes on drop.
                    unsafe { simd.stream_line(to, &line) };
                } else {
                    *to = line;
                }
            }
        }
        for part in [0..head, items.len() - tail.len()..items.len()] {
            for index in part {
                if index == 0 {
                    each_line();
                }
                for (start, vector) in starts.into_iter().zip(vectors(items[index])) {
                    // SAFETY: the rows are distinct and borrowed, and have a vector for each item.
                    simd.store_opaque(unsafe { &mut *start.add(index) }, vector);
                }
            }
        }
    }

    /// Copies `from` to a row, from byte `x` on.
    #[inline(always)]
    pub(crate) fn write(&mut self, row: Row, x: usize, from: &[u8]) {
        let to_next_line = self.phase(row, x).wrapping_neg() % LINE;
        let to = &mut self.planes[row.0].row_mut(row.1)[x..][..from.len()];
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

#[inline(always)]
fn in_step([a, b, c, d]: [usize; 4]) -> bool {
    (a % VECTOR) | (a ^ b) | (a ^ c) | (a ^ d) == 0
}

impl<S: ByteMoves> Drop for LineWriter<'_, S> {
    #[inline(always)]
    fn drop(&mut self) {
        if self.streaming {
            self.simd.finish_streaming();
        }
    }
}
