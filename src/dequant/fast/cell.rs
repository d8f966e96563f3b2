//! What it means to unpack one cell, whichever instructions do it.

use bytemuck::{Pod, cast_slice};

use crate::bitstream::block::Cell;
use crate::number::{CELL, Dequantiser};
use crate::simd::{DerivedOps, FullWidth, I16, U8, window};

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

impl Coded<'_> {
    /// The 64 bits from the first sign on.
    #[inline(always)]
    pub(super) fn sign_bits(self) -> u64 {
        let [first, rest @ ..]: [u8; 9] = *window(self.payload, self.signs, &mut None);
        let skipped = self.first_sign % 8;
        u64::from(first) >> skipped | u64::from_le_bytes(rest) << (8 - skipped)
    }
}

/// A way to unpack cells. Counting and unpacking return how many signs the cell takes.
pub(super) trait Unpacker: Copy {
    type Magnitudes: Copy;

    /// Runs `body`, which must be marked `#[inline(always)]`, with this unpacker's instructions.
    fn outlined<R>(self, body: impl FnOnce() -> R) -> R;

    /// The first half of unpacking a shallow cell. For a deep one the result means nothing.
    fn magnitudes(self, cell: Cell, payload: &[u8], planes: usize) -> Self::Magnitudes;
    fn count_shallow(self, cell: Cell, payload: &[u8], planes: usize) -> usize;
    fn unpack_shallow<Q: Dequantiser>(
        self,
        magnitudes: Self::Magnitudes,
        coded: Coded<'_>,
        rows: Rows<'_, Q>,
    ) -> usize;
    /// For up to 18 planes, which make three bytes of magnitude.
    fn count_deep(self, cell: Cell, payload: &[u8], planes: usize) -> usize;
    fn unpack_deep<Q: Dequantiser>(self, coded: Coded<'_>, rows: Rows<'_, Q>) -> usize;

    /// For any cell, whose planes begin at byte `planes` of `payload`.
    #[inline(always)]
    fn count_signs(self, cell: Cell, payload: &[u8], planes: usize) -> usize {
        if cell.control == 0 {
            0
        } else if cell.base_planes() <= MAX_SHALLOW_BASE {
            self.count_shallow(cell, payload, planes)
        } else {
            rarely();
            self.outlined(
                #[inline(always)]
                move || self.count_deep(cell, payload, planes),
            )
        }
    }

    #[inline(always)]
    fn unpack<Q: Dequantiser>(
        self,
        magnitudes: Self::Magnitudes,
        coded: Coded<'_>,
        rows: Rows<'_, Q>,
    ) -> usize {
        let base = coded.cell.base_planes();
        if base <= MAX_SHALLOW_BASE && Q::takes_shorts(rows.step, base + 3) {
            return self.unpack_shallow(magnitudes, coded, rows);
        }
        rarely();
        self.outlined(
            #[inline(always)]
            move || self.unpack_deep(coded, rows),
        )
    }
}

/// Tells the compiler to keep the other path straight.
#[cold]
#[inline(always)]
fn rarely() {}

/// A word with 1 in each byte.
pub(super) const ONES: u64 = u64::MAX / 255;

/// A byte for each of the cell's groups: how many planes it has, and where they end.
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
    /// From the cell's first row on. Its next row is `Q::ABREAST` further.
    memory: &'a mut [Q::Row],
    step: Q::StepSize,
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
    pub(super) fn put_shorts<V: FullWidth>(&mut self, simd: V, first: usize, odd: I16<V>) {
        self.put(first, Q::short_rows(simd, odd, self.step));
    }

    /// The same, for 128 times the odd numbers, as their lower and their upper halves.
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
            self.memory[(first + 2 * index) * Q::ABREAST] = row;
        }
    }
}

/// The arguments of two calls of [`Rows::put_longs`], from three bytes of magnitude and the masks
/// of the coefficients that are not zero and that are negative.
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
