//! Hints to the cache, which need no token.

use crate::PlaneMut;

/// Asks for the cache line at an address, to be used soon. Any will do.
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

/// Two rows that are about to be written, to be fetched a little at a time by a loop that has
/// other work. Written cold, they would fill the store buffer and stop everything behind them.
#[derive(Clone, Copy, Default)]
pub(crate) struct Upcoming {
    addresses: [usize; 2],
    len: usize,
}

impl Upcoming {
    /// For the first and the last of `rows`.
    pub(crate) fn new(rows: &mut PlaneMut<'_, u8>) -> Self {
        let addresses = [0, rows.height() - 1].map(|y| rows.row_mut(y).as_ptr().addr());
        Self { addresses, len: rows.width() }
    }

    /// The left and the right half, for two loops to share.
    pub(crate) fn halves(self) -> [Self; 2] {
        let len = self.len / 2;
        [0, len].map(|x| Self { addresses: self.addresses.map(|row| row + x), len })
    }

    /// The two rows that follow, if the picture goes on.
    pub(crate) fn below(self) -> Self {
        let [upper, lower] = self.addresses;
        Self { addresses: self.addresses.map(|row| row.wrapping_add(2 * (lower - upper))), ..self }
    }

    /// A function that fetches all of both rows in `calls` calls.
    #[inline(always)]
    pub(crate) fn in_steps(self, calls: usize) -> impl FnMut() {
        let [upper, lower] = self.addresses.map(std::ptr::without_provenance::<u8>);
        let (step, mut due, mut done) = (self.len.div_ceil(calls.max(1)), 0, 0);
        move || {
            due += step;
            while done < due {
                prefetch(upper.wrapping_add(done));
                prefetch(lower.wrapping_add(done));
                done += 64;
            }
        }
    }
}
