//! Address tables, reduced from a term for each element to a term for each cell.

use std::ops::Range;

use super::BAND_ROWS;
use super::weave::{CELL_BYTES, CELL_ROWS, Weave};
use crate::detile::equation::Equation;
use crate::detile::{Parameters, Tables};

/// Addresses that keep every cell in four whole vectors. Terms and flips count vectors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::detile) struct Swizzle {
    pub(super) weave: Weave,
    /// From a cell's first vector to its second, and to its third.
    flips: [usize; 2],
    /// For each column of cells, until they repeat.
    x_terms: Vec<usize>,
    /// For each row of cells, until they repeat.
    y_terms: Vec<usize>,
    pub(super) block: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub row_bytes: usize,
    pub rows: usize,
    pub bytes: usize,
}

impl Swizzle {
    pub(in crate::detile) fn of_equation(equation: &Equation) -> Option<Self> {
        let size = equation.element_bytes as usize;
        let (width, height) = equation.block_size();
        let bytes = equation.block_bytes as usize;
        let block = Block { row_bytes: width as usize * size, rows: height as usize, bytes };
        let [x, y] = [equation.x, equation.y]
            .map(|axis| axis.terms().into_iter().map(|term| term as usize).collect::<Vec<_>>());
        Self::new(&x, &y, size, block)
    }

    /// The tables have passed [`Parameters::check`].
    pub(super) fn of_tables(tables: Tables<'_>, p: &Parameters) -> Option<Self> {
        let size = p.bytes_per_element as usize;
        let (block_width, rows) = (p.block_width as usize, p.block_height as usize);
        let bytes = p.block_elements as usize * size;
        let block = Block { row_bytes: block_width.checked_mul(size)?, rows, bytes };
        let in_bytes = |term: u32| (term < p.block_elements).then(|| term as usize * size);
        let (x, y): (Option<Vec<_>>, Option<Vec<_>>) = match tables {
            Tables::Xor { x_terms, y_terms } => {
                // Whole cells reach past the surface's edge, to entries that nobody has checked.
                let terms = |table: &[u32], mask: u32, side: u32, cell: usize| {
                    let period = (u64::from(mask) + 1).next_power_of_two();
                    let count = (period.min(side.into()) as usize).next_multiple_of(cell);
                    (0..count).map(|i| in_bytes(*table.get(i & mask as usize)?)).collect()
                };
                let x = terms(x_terms, p.x_mask, p.width, CELL_BYTES / size);
                (x, terms(y_terms, p.y_mask, p.height, CELL_ROWS))
            }
            Tables::Block(table) => {
                // Most block tables are the XOR of their first row and a term for each row.
                let first = &table[..block_width];
                let term_of = |row: &[u32]| {
                    let term = row[0] ^ first[0];
                    let others = row.iter().zip(first).fold(0, |all, (a, b)| all | (a ^ b ^ term));
                    in_bytes(term).filter(|_| others == 0)
                };
                let x = first.iter().copied().map(in_bytes).collect();
                (x, table.chunks(block_width).take(rows).map(term_of).collect())
            }
        };
        Self::new(&x?, &y?, size, block)
    }

    /// Takes terms in bytes, for each column and row of elements until they repeat.
    fn new(x_terms: &[usize], y_terms: &[usize], size: usize, block: Block) -> Option<Self> {
        let whole_cells = block.bytes.is_power_of_two()
            && block.bytes >= CELL_BYTES
            && block.row_bytes.is_multiple_of(CELL_BYTES)
            && block.rows.is_multiple_of(CELL_ROWS);
        if !whole_cells {
            return None;
        }
        let (x_terms, x_flips) = cell_terms(x_terms, CELL_BYTES / size)?;
        let (y_terms, y_flips) = cell_terms(y_terms, CELL_ROWS)?;
        let within_element = (0..size.ilog2()).map(|bit| 1 << bit);
        let x_flips: Vec<usize> = within_element.chain(x_flips).collect();
        let (weave, flips) = Weave::recognise(x_flips.try_into().ok()?, y_flips.try_into().ok()?)?;
        let flips = [in_vectors(flips[0])?, in_vectors(flips[1])?];
        Some(Self { weave, flips, x_terms, y_terms, block })
    }

    /// The rectangle of these bytes of these rows, which is not empty.
    pub(in crate::detile) fn window(
        &self,
        blocks_per_row: u32,
        bytes: Range<usize>,
        rows: Range<usize>,
    ) -> Window<'_> {
        let block_start = |cell| cell * CELL_BYTES / self.block.row_bytes * self.block.bytes;
        let columns = (bytes.start / CELL_BYTES..bytes.end.div_ceil(CELL_BYTES))
            .map(|cell| block_start(cell) / CELL_BYTES + self.x_terms[cell % self.x_terms.len()])
            .collect();
        let pitch = (blocks_per_row as usize).saturating_mul(self.block.bytes);
        Window { swizzle: self, pitch, bytes, rows, columns }
    }
}

fn in_vectors(bytes: usize) -> Option<usize> {
    bytes.is_multiple_of(CELL_BYTES).then_some(bytes / CELL_BYTES)
}

/// The term of each cell along one axis, and what each bit of the place in a cell flips, provided
/// that it flips the same everywhere.
fn cell_terms(terms: &[usize], side: usize) -> Option<(Vec<usize>, Vec<usize>)> {
    let flips: Vec<usize> = (0..side.ilog2()).map(|bit| terms[1 << bit] ^ terms[0]).collect();
    let term_of = |cell: &[usize]| {
        // Clearing the lowest set bit of a place must undo that bit's flip.
        let follows = |i: usize| cell[i] ^ cell[i & (i - 1)] == flips[i.trailing_zeros() as usize];
        in_vectors(cell[0]).filter(|_| (1..side).all(follows))
    };
    Some((terms.chunks(side).map(term_of).collect::<Option<_>>()?, flips))
}

/// A rectangle of a tiled level.
pub(in crate::detile) struct Window<'a> {
    pub(super) swizzle: &'a Swizzle,
    /// Bytes from one row of blocks to the next.
    pub(super) pitch: usize,
    pub(super) bytes: Range<usize>,
    pub(super) rows: Range<usize>,
    columns: Vec<usize>,
}

impl Window<'_> {
    /// For each cell that `bytes` touches, a term that includes the start of its block.
    #[inline(always)]
    pub(super) fn columns(&self, bytes: &Range<usize>) -> &[usize] {
        let first = self.bytes.start / CELL_BYTES;
        &self.columns[bytes.start / CELL_BYTES - first..bytes.end.div_ceil(CELL_BYTES) - first]
    }

    /// XORed with one of [`Self::columns`], these find the vectors of the cell on row `y` in its
    /// row of blocks. `key` is flipped in every byte offset.
    #[inline(always)]
    pub(super) fn row_terms(&self, y: usize, key: usize) -> [usize; 4] {
        let Swizzle { y_terms, flips: [second, third], .. } = self.swizzle;
        let term = y_terms[y / CELL_ROWS % y_terms.len()] ^ (key / CELL_BYTES);
        [term, term ^ second, term ^ third, term ^ second ^ third]
    }

    /// Where the blocks that `bytes` touches lie in their row of blocks.
    #[inline(always)]
    pub(super) fn blocks(&self, bytes: &Range<usize>) -> Range<usize> {
        let Block { row_bytes, bytes: size, .. } = self.swizzle.block;
        bytes.start / row_bytes * size..bytes.end.div_ceil(row_bytes) * size
    }

    /// The rows in a thread's share, which are whole rows of blocks.
    pub(super) fn band_rows(&self) -> usize {
        BAND_ROWS.next_multiple_of(self.swizzle.block.rows)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::detile::{Config, Mode, Surface, SurfaceOptions};

    #[test]
    fn every_real_layout_moves_as_vectors() {
        for &config in Config::ALL {
            for &mode in Mode::ALL {
                for size in [1, 2, 4, 8, 16].into_iter().filter(|&n| (mode, n) != (Mode::DEPTH, 16))
                {
                    let options = SurfaceOptions::default().with_config(config);
                    let surface = Surface::new(mode, size, 999, 999, options).unwrap();
                    let ours = Swizzle::of_equation(&surface.equation);
                    assert!(ours.is_some(), "{config} {mode} {size}");

                    let dispatch = surface.dispatch(0, 0).unwrap();
                    let found = |tables| Swizzle::of_tables(tables, &dispatch.parameters);
                    assert!(found(dispatch.tables()).is_some(), "{config} {mode} {size}");
                    if let Some(table) = &dispatch.block_table() {
                        assert_eq!(found(Tables::Block(table)), ours, "{config} {mode} {size}");
                    }
                }
            }
        }
    }
}
