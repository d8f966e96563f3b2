//! What it means to unpack one cell, whichever instructions do it.

use bytemuck::{Pod, cast_slice};

use crate::bitstream::block::Cell;
use crate::number::{CELL, Dequantiser};
use crate::simd::{DerivedOps, FullWidth, I16, U8, window};

/// A cell with at most this many base planes is *shallow*: its magnitudes have 7 bits at most.
/// About 98 % of real cells are shallow, and the others are *deep*.
pub(super) const MAX_SHALLOW_BASE: usize = 4;

/// The bytes from a shallow cell's first plane on, as far as the loads of its planes may reach.
pub(super) type ShallowPlanes = [u8; 80];

/// The 64 bits of `bytes` from bit `first` of the first byte on.
#[inline(always)]
pub(super) fn sign_bits(&[byte, rest @ ..]: &[u8; 9], first: u64) -> u64 {
    u64::from(byte) >> (first % 8) | u64::from_le_bytes(rest) << (8 - first % 8)
}

/// A way to unpack cells. `signs` holds the cell's sign bits from bit 0 on. Counting and unpacking
/// return how many of them the cell takes.
pub(super) trait Unpacker: Copy {
    type Magnitudes: Copy;

    /// Runs `body`, which must be marked `#[inline(always)]`, with this unpacker's instructions.
    fn outlined<R>(self, body: impl FnOnce() -> R) -> R;

    /// Gathers the magnitudes of a shallow cell. For a deep cell the result means nothing.
    fn magnitudes(self, cell: Cell, planes: &ShallowPlanes) -> Self::Magnitudes;
    fn count_shallow(self, cell: Cell, planes: &ShallowPlanes) -> usize;
    fn unpack_shallow<Q: Dequantiser>(
        self,
        magnitudes: Self::Magnitudes,
        signs: u64,
        rows: Rows<'_, Q>,
    ) -> usize;
    /// Counts the signs of a cell of up to 18 planes, which make three bytes of magnitude. They
    /// begin at byte `planes` of `payload`.
    fn count_deep(self, cell: Cell, payload: &[u8], planes: usize) -> usize;
    fn unpack_deep<Q: Dequantiser>(
        self,
        cell: Cell,
        payload: &[u8],
        planes: usize,
        signs: u64,
        rows: Rows<'_, Q>,
    ) -> usize;

    /// Counts the signs of any cell, whose planes begin at byte `planes` of `payload`.
    #[inline(always)]
    fn count_signs(self, cell: Cell, payload: &[u8], planes: usize) -> usize {
        if cell.control == 0 {
            0
        } else if cell.base_planes() <= MAX_SHALLOW_BASE {
            self.count_shallow(cell, window(payload, planes, &mut None))
        } else {
            cold_path();
            self.outlined(
                #[inline(always)]
                move || self.count_deep(cell, payload, planes),
            )
        }
    }
}

/// Tells the compiler to keep the other path straight.
#[cold]
#[inline(always)]
fn cold_path() {}

/// A word with 1 in each byte.
pub(super) const ONES: u64 = u64::MAX / 255;

/// Returns two words with a byte for each of the cell's groups: how many planes the group has, and
/// the offset at which they end.
#[inline(always)]
pub(super) fn plane_counts_and_ends(cell: Cell) -> (u64, u64) {
    let mut extra = u64::from(cell.control);
    for (shift, mask) in [(24, 0xff_0000_00ff), (12, 0x000f_000f_000f_000f), (6, 3 * ONES)] {
        extra = (extra | extra << shift) & mask;
    }
    let counts = extra + cell.base_planes() as u64 * ONES;
    (counts, counts.wrapping_mul(ONES))
}

/// Where the rows of one cell go, and the step size that they get on the way.
pub(super) struct Rows<'a, Q: Dequantiser> {
    /// The strip's memory from the cell's first row on. Its next row is `Q::CELLS_IN_STACK` further.
    memory: &'a mut [Q::Row],
    step: Q::StepSize,
}

impl<'a, Q: Dequantiser> Rows<'a, Q> {
    /// Finds the rows of the cell numbered `column` in a strip.
    #[inline(always)]
    pub(super) fn new(cells: &'a mut [Q::Row], column: usize, step: Q::StepSize) -> Self {
        let first =
            column / Q::CELLS_IN_STACK * Q::CELLS_IN_STACK * CELL + column % Q::CELLS_IN_STACK;
        Self { memory: &mut cells[first..][..(CELL - 1) * Q::CELLS_IN_STACK + 1], step }
    }

    /// Dequantises and stores every second row from `first` on, given their odd numbers as
    /// [`Dequantiser`] defines them.
    #[inline(always)]
    pub(super) fn put_shorts<V: FullWidth>(&mut self, simd: V, first: usize, odd: I16<V>) {
        self.put(first, Q::short_rows(simd, odd, self.step));
    }

    /// Does the same for a deep cell, given the lower and the upper 16 bits of 128 times each odd
    /// number.
    #[inline(always)]
    pub(super) fn put_longs<V: FullWidth>(
        &mut self,
        s: V,
        first: usize,
        [lower, upper]: [U8<V>; 2],
    ) {
        let [left, right] = s.zip16(lower.cast(), upper.cast());
        let odd = [s.shift_right32(left.cast(), 7), s.shift_right32(right.cast(), 7)];
        self.put(first, Q::long_rows(s, odd, self.step));
    }

    #[inline(always)]
    fn put(&mut self, first: usize, rows: impl Pod) {
        for (index, &row) in cast_slice(&[rows]).iter().enumerate() {
            self.memory[(first + 2 * index) * Q::CELLS_IN_STACK] = row;
        }
    }
}

/// Returns the arguments of two calls of [`Rows::put_longs`]. It takes three bytes of magnitude, a
/// mask of the coefficients that are not zero, and a mask of those that are negative.
#[inline(always)]
pub(super) fn signed_longs<V: FullWidth>(
    s: V,
    [low, middle, high]: [U8<V>; 3],
    non_zero: U8<V>,
    negative: U8<V>,
) -> [[U8<V>; 2]; 2] {
    // With 8 fractional bits, -(m + 0.5) is !m + 0.5.
    let lower = s.zip8(s.and(non_zero, s.splat8(0x80)), s.xor(low, negative));
    let upper = s.zip8(s.xor(middle, negative), s.xor(high, negative));
    [[lower[0], upper[0]], [lower[1], upper[1]]]
}
