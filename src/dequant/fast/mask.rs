//! Sets of cells along a row, with a bit for each.

use crate::bitstream::block::BLOCK;
use crate::number::CELL;

/// Cells along a side of a block.
pub(super) const CELLS: usize = BLOCK / CELL;

pub(crate) const CELLS_IN_WORD: usize = u64::BITS as usize;

/// Iterates over the positions of the set bits, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut word: u64) -> impl Iterator<Item = usize> {
    std::iter::from_fn(
        #[inline(always)]
        move || {
            let place = std::num::NonZero::new(word)?.trailing_zeros() as usize;
            word &= word - 1;
            Some(place)
        },
    )
}

/// Turns a mask of cells into a mask of stacks of 1, 2 or 4 cells. The bit of a stack's first cell
/// is set if any of the stack's cells is in `cells`.
#[inline(always)]
pub(crate) fn stacks_with_any(cells: u64, cells_in_stack: usize) -> u64 {
    let first_cells = u64::MAX / ((1 << cells_in_stack) - 1);
    (0..cells_in_stack).fold(0, |any, shift| any | cells >> shift) & first_cells
}
