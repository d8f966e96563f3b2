//! Hints to the cache, which need no token.

/// Asks for the cache line of `byte`, to be used soon.
#[inline(always)]
pub(crate) fn prefetch(_byte: &u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has the instruction, and a prefetch accesses nothing.
    unsafe {
        use std::arch::x86_64::{_MM_HINT_T1, _mm_prefetch};
        _mm_prefetch::<_MM_HINT_T1>(std::ptr::from_ref(_byte).cast());
    }
    #[cfg(target_arch = "aarch64")]
    // SAFETY: as on x86-64. The intrinsic is not stable yet.
    unsafe {
        std::arch::asm!(
            "prfm pldl2keep, [{}]",
            in(reg) _byte,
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
