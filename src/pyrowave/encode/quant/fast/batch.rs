//! A vector's worth of cells, with what every scale needs to know of them.

use crate::pyrowave::encode::dwt::{Coefficients, Row};
use crate::pyrowave::encode::quant::step::{LARGEST_ERROR, Step};
use crate::simd::{DerivedOps, I16, VectorOps, prefetch_all};

/// The most cells in a batch.
pub(super) const MOST_LANES: usize = 32;

/// The rows of cells, eight coefficients each, that lie from one row of a run to the next.
const PIECES: usize = size_of::<Row>() / 16;

/// From the first row of a cell, which is `16 * block + position`, to its last.
#[inline(always)]
fn pieces_of(run: &Coefficients, cell: u8) -> &[[i16; 8]; 7 * PIECES + 1] {
    let (block, position) = (usize::from(cell / 16), usize::from(cell % 16));
    let pieces: &[[i16; 8]] = bytemuck::must_cast_slice(&run.rows[..]);
    let first = 8 * (position / 4) * PIECES + 4 * block + position % 4;
    pieces[first..].first_chunk().expect("a cell lies inside its run")
}

/// Asks for the cache lines of `cells`. The four cells of a block's row share theirs.
#[inline(always)]
pub(super) fn prefetch_cells(run: &Coefficients, cells: &[u8]) {
    let mut wanted = cells.iter().fold(0u64, |rows, cell| rows | 1 << (cell / 4));
    while wanted != 0 {
        let pieces = pieces_of(run, 4 * wanted.trailing_zeros() as u8);
        wanted &= wanted - 1;
        for y in 0..8 {
            prefetch_all(&pieces[y * PIECES]);
        }
    }
}

/// One group of each cell.
#[derive(Clone, Copy)]
pub(super) struct Group<V: VectorOps> {
    pub(super) values: [I16<V>; 8],
    /// The absolute values, in the units of the search.
    pub(super) sizes: [I16<V>; 8],
    /// The squared error of a zero, less the price of the sign that it saves.
    pub(super) zero_costs: [I16<V>; 8],
    pub(super) peak: I16<V>,
    pub(super) cost_of_zeros: I16<V>,
}

pub(super) struct Batch<V: VectorOps> {
    pub(super) groups: [Group<V>; 8],
    pub(super) peak: I16<V>,
}

impl<V: VectorOps> Batch<V> {
    #[inline(always)]
    pub(super) fn new(simd: V) -> Self {
        let (peak, eight) = (simd.zeros(), [simd.zeros(); 8]);
        let group =
            Group { values: eight, sizes: eight, zero_costs: eight, peak, cost_of_zeros: peak };
        Self { groups: [group; 8], peak }
    }

    /// Takes `cells`, each `16 * block + position`. Spare lanes repeat the first.
    #[inline(always)]
    pub(super) fn load(&mut self, simd: V, run: &Coefficients, cells: &[u8], step: Step) {
        let mut rows = [pieces_of(run, cells[0]); MOST_LANES];
        for (rows, &cell) in rows.iter_mut().zip(cells) {
            *rows = pieces_of(run, cell);
        }
        for y in 0..8 {
            let mut row: [I16<V>; 8] = [simd.zeros(); 8];
            for (lane, vector) in row.iter_mut().enumerate() {
                let quads = bytemuck::cast_slice_mut(std::slice::from_mut(vector));
                for (quad, piece) in quads.iter_mut().enumerate() {
                    *piece = rows[8 * quad + lane][y * PIECES];
                }
            }
            let columns = shuffle(simd, shuffle(simd, shuffle(simd, row)));
            for (x, column) in columns.into_iter().enumerate() {
                self.groups[4 * (x / 4) + y / 2].values[2 * (x % 4) + y % 2] = column;
            }
        }

        self.peak = simd.zeros();
        for group in &mut self.groups {
            let (mut peak, mut cost_of_zeros) = (simd.zeros(), simd.zeros());
            for i in 0..8 {
                let stored = simd.abs16(group.values[i]);
                let whole = simd.mul16(stored, simd.splat16(step.whole));
                let size = simd.add16(whole, simd.mul_q15(stored, simd.splat16(step.fraction)));
                let error = simd.min16(size, simd.splat16(LARGEST_ERROR));
                let cost = simd.mul16(error, error);
                group.sizes[i] = size;
                group.zero_costs[i] = simd.sub16(cost, simd.splat16(step.bit_price));
                peak = simd.max16(peak, size);
                cost_of_zeros = simd.add_saturating(cost_of_zeros, cost);
            }
            (group.peak, group.cost_of_zeros) = (peak, cost_of_zeros);
            self.peak = simd.max16(self.peak, peak);
        }
    }
}

/// A perfect shuffle of the lanes of each quad. Three of them transpose eight by eight.
#[inline(always)]
fn shuffle<V: VectorOps>(simd: V, v: [I16<V>; 8]) -> [I16<V>; 8] {
    let ([a, b], [c, d]) = (simd.zip16(v[0], v[4]), simd.zip16(v[1], v[5]));
    let ([e, f], [g, h]) = (simd.zip16(v[2], v[6]), simd.zip16(v[3], v[7]));
    [a, b, c, d, e, f, g, h]
}
