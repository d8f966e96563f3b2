//! What it means to unpack one cell, whichever instructions do it.

use bytemuck::cast_slice;

use crate::number::{CELL, Dequantiser};
use crate::pyrowave::bitstream::block::Cell;
use crate::simd::{Double, I16, I32, Native};

/// Up to this base a cell is *shallow*: its magnitudes have 7 bits at most. 98 % of real cells are.
pub(super) const MAX_SHALLOW_BASE: usize = 4;

/// A cell that is not empty, and the bytes of `payload` at which its planes and its signs begin.
#[derive(Clone, Copy)]
pub(super) struct Coded<'a> {
    pub(super) cell: Cell,
    pub(super) payload: &'a [u8],
    pub(super) planes: usize,
    pub(super) signs: usize,
    /// Its first bit in the first byte of signs.
    pub(super) first_sign: u8,
}

/// A way to unpack shallow cells. Both methods return how many signs the cell takes.
pub(super) trait Unpacker: Copy {
    /// The vectors that the other cells are unpacked with.
    type Double: Double;

    fn double(self) -> Self::Double;
    fn count_signs(self, cell: Cell, payload: &[u8], planes: usize) -> usize;
    fn unpack<Q: Dequantiser>(self, coded: Coded<'_>, rows: Rows<'_, Q>) -> usize;
}

/// Where the rows of one cell go, and the step size that they get on the way.
pub(super) struct Rows<'a, Q: Dequantiser> {
    /// From the cell's first row on. Its next row is `Q::ABREAST` further.
    pub(super) memory: &'a mut [Q::Row],
    pub(super) step: Q::StepSize,
}

impl<'a, Q: Dequantiser> Rows<'a, Q> {
    /// For cell `column` of a row of stacks.
    #[inline(always)]
    pub(super) fn new(cells: &'a mut [Q::Row], column: usize, step: Q::StepSize) -> Self {
        let first = column / Q::ABREAST * Q::ABREAST * CELL + column % Q::ABREAST;
        Self { memory: &mut cells[first..][..(CELL - 1) * Q::ABREAST + 1], step }
    }

    /// Takes the odd numbers of every second row from `first` on.
    #[inline(always)]
    pub(super) fn put_shorts<V: Native>(&mut self, simd: V, first: usize, odd: I16<V>) {
        let rows = [Q::short_rows(simd, odd, self.step)];
        for (index, &row) in cast_slice(&rows).iter().enumerate() {
            self.memory[(first + 2 * index) * Q::ABREAST] = row;
        }
    }

    /// Takes the odd numbers of row `y`.
    #[inline(always)]
    pub(super) fn put_longs<D: Double>(&mut self, simd: D, y: usize, odd: I32<D>) {
        self.memory[y * Q::ABREAST] = Q::long_row(simd, odd, self.step);
    }
}
