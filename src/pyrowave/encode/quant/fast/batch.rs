//! Gathering cells into the lanes of vectors, with the values that do not depend on their scale.

use bytemuck::{Pod, Zeroable, bytes_of_mut, from_bytes_mut};

use crate::pyrowave::encode::dwt::{Coefficients, Row};
use crate::pyrowave::encode::quant::step::{LARGEST_ERROR, Step};
use crate::simd::{DerivedOps, I16, VectorOps, prefetch_all};

/// The most cells in a batch.
pub(super) const MOST_LANES: usize = 32;

/// The distance from one row of a cell to its next, in units of eight coefficients.
const CELL_STRIDE: usize = size_of::<Row>() / 16;

/// The run's memory from the first row of a cell to its last. Row `y` is at `y * CELL_STRIDE`.
/// `cell` is `16 * block + position`.
#[inline(always)]
fn rows_of_cell(run: &Coefficients, cell: u8) -> &[[i16; 8]; 7 * CELL_STRIDE + 1] {
    let (block, position) = (usize::from(cell / 16), usize::from(cell % 16));
    let cell_rows: &[[i16; 8]] = bytemuck::must_cast_slice(&run.rows[..]);
    let first = 8 * (position / 4) * CELL_STRIDE + 4 * block + position % 4;
    cell_rows[first..].first_chunk().expect("a cell lies inside its run")
}

/// Prefetches `cells`. Four cells side by side share their cache lines, so those are asked for once.
#[inline(always)]
pub(super) fn prefetch_cells(run: &Coefficients, cells: &[u8]) {
    let mut wanted = cells.iter().fold(0u64, |rows, cell| rows | 1 << (cell / 4));
    while wanted != 0 {
        let cell_rows = rows_of_cell(run, 4 * wanted.trailing_zeros() as u8);
        wanted &= wanted - 1;
        for y in 0..8 {
            prefetch_all(&cell_rows[y * CELL_STRIDE]);
        }
    }
}

/// A vector for each coefficient of each group.
type ByCoefficient<V> = [[I16<V>; 8]; 8];

/// Room for the large arrays of a [`Batch`] of the widest vectors. It is kept from run to run,
/// so that it need not be cleared each time.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(super) struct BatchMemory([[i16; 64 * MOST_LANES]; 3]);

/// The same group of every cell in a batch. Each array has a vector for each of its coefficients.
#[derive(Clone, Copy)]
pub(super) struct Group<'a, V: VectorOps> {
    /// The coefficients as the transform stored them.
    pub(super) values: &'a [I16<V>; 8],
    /// The absolute values, in search units.
    pub(super) sizes: &'a [I16<V>; 8],
    /// The cost of sending each as zero: its squared error, less the price of the sign that this saves.
    pub(super) zero_costs: &'a [I16<V>; 8],
    /// The largest of the sizes.
    pub(super) peak: I16<V>,
    /// The cost of not sending the group at all.
    pub(super) cost_of_zeros: I16<V>,
}

/// As many cells as a vector has lanes. Its arrays hold the fields of each [`Group`].
pub(super) struct Batch<'a, V: VectorOps> {
    values: &'a mut ByCoefficient<V>,
    sizes: &'a mut ByCoefficient<V>,
    zero_costs: &'a mut ByCoefficient<V>,
    peaks: [I16<V>; 8],
    costs_of_zeros: [I16<V>; 8],
    /// The largest size in each cell.
    pub(super) peak: I16<V>,
}

impl<'a, V: VectorOps> Batch<'a, V> {
    #[inline(always)]
    pub(super) fn new(simd: V, memory: &'a mut BatchMemory) -> Self {
        let bytes = &mut bytes_of_mut(memory)[..size_of::<[ByCoefficient<V>; 3]>()];
        let [values, sizes, zero_costs] = from_bytes_mut::<[ByCoefficient<V>; 3]>(bytes);
        let (peak, eight) = (simd.zeros(), [simd.zeros(); 8]);
        Self { values, sizes, zero_costs, peaks: eight, costs_of_zeros: eight, peak }
    }

    #[inline(always)]
    pub(super) fn group(&self, index: usize) -> Group<'_, V> {
        Group {
            values: &self.values[index],
            sizes: &self.sizes[index],
            zero_costs: &self.zero_costs[index],
            peak: self.peaks[index],
            cost_of_zeros: self.costs_of_zeros[index],
        }
    }

    /// Fills the batch with `cells`, each `16 * block + position`. Spare lanes repeat the first cell.
    #[inline(always)]
    pub(super) fn load(&mut self, simd: V, run: &Coefficients, cells: &[u8], step: Step) {
        let mut rows = [rows_of_cell(run, cells[0]); MOST_LANES];
        for (rows, &cell) in rows.iter_mut().zip(cells) {
            *rows = rows_of_cell(run, cell);
        }
        for y in 0..8 {
            // Each 16 bytes of a vector get row `y` of one cell. Transposing then gives the columns.
            let mut row: [I16<V>; 8] = [simd.zeros(); 8];
            for (lane, vector) in row.iter_mut().enumerate() {
                let quads = bytemuck::cast_slice_mut(std::slice::from_mut(vector));
                for (quad, cell_row) in quads.iter_mut().enumerate() {
                    *cell_row = rows[8 * quad + lane][y * CELL_STRIDE];
                }
            }
            let columns =
                interleave_lanes(simd, interleave_lanes(simd, interleave_lanes(simd, row)));
            for (x, column) in columns.into_iter().enumerate() {
                self.values[4 * (x / 4) + y / 2][2 * (x % 4) + y % 2] = column;
            }
        }

        self.peak = simd.zeros();
        for group in 0..8 {
            let (mut peak, mut cost_of_zeros) = (simd.zeros(), simd.zeros());
            for i in 0..8 {
                let stored = simd.abs16(self.values[group][i]);
                let whole = simd.mul16(stored, simd.splat16(step.whole));
                let size = simd.add16(whole, simd.mul_q15(stored, simd.splat16(step.fraction)));
                let error = simd.min16(size, simd.splat16(LARGEST_ERROR));
                let cost = simd.mul16(error, error);
                self.sizes[group][i] = size;
                self.zero_costs[group][i] = simd.sub16(cost, simd.splat16(step.bit_price));
                peak = simd.max16(peak, size);
                cost_of_zeros = simd.add_saturating(cost_of_zeros, cost);
            }
            (self.peaks[group], self.costs_of_zeros[group]) = (peak, cost_of_zeros);
            self.peak = simd.max16(self.peak, peak);
        }
    }
}

/// Interleaves the first four vectors with the last four, within each 16 bytes. Doing so three times
/// transposes each square of 8x8 lanes.
#[inline(always)]
fn interleave_lanes<V: VectorOps>(simd: V, v: [I16<V>; 8]) -> [I16<V>; 8] {
    let ([a, b], [c, d]) = (simd.zip16(v[0], v[4]), simd.zip16(v[1], v[5]));
    let ([e, f], [g, h]) = (simd.zip16(v[2], v[6]), simd.zip16(v[3], v[7]));
    [a, b, c, d, e, f, g, h]
}
