//! Hints to the cache, which need no token.

use crate::PlaneMut;

/// Asks for the cache line at an address, to be used soon. The address need not be valid.
#[inline(always)]
pub(crate) fn prefetch(_address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and a prefetch accesses nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(_address.cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as on x86-64. The intrinsic is not stable yet.
    unsafe {
        std::arch::asm!(
            "prfm pldl2keep, [{}]",
            in(reg) _address,
            options(nostack, readonly, preserves_flags),
        );
    }
}

/// Asks for a cache line in every 64 bytes of `elements`.
#[inline(always)]
pub(crate) fn prefetch_all<T: bytemuck::Pod>(elements: &[T]) {
    for line in bytemuck::cast_slice::<T, u8>(elements).chunks(64) {
        prefetch(&line[0]);
    }
}

/// Fetches the rows of a plane ahead of the code that uses them. Written cold, they would fill
/// the store buffer and stall everything behind them. A burst of prefetches would stall too, so
/// every hot loop asks for a few lines, about one in twenty cycles.
#[derive(Clone, Copy, Default)]
pub(crate) struct Lookahead {
    /// The address to fetch next.
    next: usize,
    /// The address at which fetching stops.
    limit: usize,
}

impl Lookahead {
    /// How many rows ahead to fetch. The work on a strip gives 16 rows, and must fetch them all.
    const ROWS: usize = 20;

    /// Makes a lookahead over elements that will soon be read.
    pub(crate) fn over<T>(elements: &[T]) -> Self {
        let ends = elements.as_ptr_range();
        Self { next: ends.start.addr() & !63, limit: ends.end.addr() }
    }

    /// Says that `rows` are the next to be written.
    pub(crate) fn aim(&mut self, rows: &mut PlaneMut<'_, u8>) {
        let [start, last] = [0, rows.height() - 1].map(|y| rows.row_mut(y).as_ptr().addr());
        // Padding is fetched too, so a plane with much of it is left alone.
        let stride = if last - start <= 2 * rows.width() { last - start } else { 0 };
        self.limit = start.saturating_add(Self::ROWS * stride);
        if !(start..self.limit.saturating_add(stride)).contains(&self.next) {
            self.next = start;
        }
    }

    /// Asks for the next lines, which are to be written.
    #[inline(always)]
    pub(crate) fn fetch(&mut self, lines: usize) {
        // Arm cores notice whole lines being written and do not read them, unless asked to.
        if cfg!(target_arch = "x86_64") {
            self.fetch_to_read(lines);
        }
    }

    #[inline(always)]
    pub(crate) fn fetch_to_read(&mut self, lines: usize) {
        if self.next < self.limit {
            for _ in 0..lines {
                prefetch(std::ptr::without_provenance(self.next));
                self.next = self.next.wrapping_add(64);
            }
        }
    }
}
