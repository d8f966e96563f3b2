//! The sizes of pictures and threadgroups that jobs share.

/// The size of the pictures on which single kernels are timed.
pub(super) const TIMED_SIZE: (usize, usize) = (3840, 2160);

/// The threadgroups of kernels that work on each element, or each pixel, by itself.
pub(super) const ROW_GROUP: [usize; 3] = [256, 1, 1];
pub(super) const TILE_GROUP: [usize; 3] = [32, 8, 1];

/// Sizes and counts as a kernel's parameters.
pub(super) fn words<const N: usize>(numbers: [usize; N]) -> [u32; N] {
    numbers.map(|number| number as u32)
}
