//! Address tables, reduced from a term for each element to a term for each quad.

use std::ops::Range;

use super::weave::{QUAD_BYTES, QUAD_ROWS, Weave};
use super::work::{PANEL, Region, STRIPE_ROWS};
use crate::detile::equation::Equation;
use crate::detile::parameters::{Parameters, Tables};

/// The most bytes in the blocks of a panel, so that it and the next fit well in a core's second-level
/// cache.
const PANEL_BLOCK_BYTES: usize = 128 << 10;

/// Addresses that keep every quad in four whole vectors. Terms and flips count vectors.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(in crate::detile) struct Swizzle {
    pub(super) weave: Weave,
    /// From a quad's first vector to its second, and to its third.
    flips: [usize; 2],
    /// For each column of quads, until they repeat.
    x_terms: Vec<usize>,
    /// For each row of quads, until they repeat.
    y_terms: Vec<usize>,
    pub(super) block: Block,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Block {
    pub row_bytes: usize,
    pub rows: usize,
    pub layers: usize,
    pub bytes: usize,
}

impl Block {
    /// The rows that a quad has in each layer, and the layers that it spans.
    #[inline(always)]
    pub(super) fn quad_shape(self) -> (usize, usize) {
        if self.layers == 1 { (QUAD_ROWS, 1) } else { (QUAD_ROWS / 2, 2) }
    }

    /// The layer and the row of each of a quad's rows, from those of its first.
    #[inline(always)]
    pub(super) fn quad(self, (z, y): (usize, usize)) -> [(usize, usize); QUAD_ROWS] {
        let (z2, y2) = if self.layers == 1 { (z, y + 2) } else { (z + 1, y) };
        [(z, y), (z, y + 1), (z2, y2), (z2, y2 + 1)]
    }

    /// Which of its quad's rows a row of a layer is.
    #[inline(always)]
    pub(super) fn row_in_quad(self, y: usize, layer: usize) -> usize {
        if self.layers == 1 { y % QUAD_ROWS } else { layer % 2 * 2 + y % 2 }
    }
}

impl Swizzle {
    pub(in crate::detile) fn of_equation(equation: &Equation) -> Option<Self> {
        let size = equation.element_bytes as usize;
        let (width, height) = equation.block_size();
        let bytes = equation.block_bytes as usize;
        let layers = equation.block_depth() as usize;
        let block =
            Block { row_bytes: width as usize * size, rows: height as usize, layers, bytes };
        let [x, y] = [equation.x, equation.y]
            .map(|axis| axis.terms().into_iter().map(|term| term as usize).collect::<Vec<_>>());
        let next_layer = (layers > 1).then(|| equation.z.term(1) as usize);
        Self::new(&x, &y, next_layer, size, block)
    }

    /// The tables have passed [`Parameters::check`].
    pub(super) fn of_tables(tables: Tables<'_>, p: &Parameters) -> Option<Self> {
        let size = p.bytes_per_element as usize;
        let (block_width, rows) = (p.block_width as usize, p.block_height as usize);
        let bytes = p.block_elements as usize * size;
        let block = Block { row_bytes: block_width.checked_mul(size)?, rows, layers: 1, bytes };
        let in_bytes = |term: u32| (term < p.block_elements).then(|| term as usize * size);
        let (x, y): (Option<Vec<_>>, Option<Vec<_>>) = match tables {
            Tables::Xor { x_terms, y_terms } => {
                // Whole quads reach past the surface's edge, to entries that nobody has checked.
                let terms = |table: &[u32], mask: u32, side: u32, quad: usize| {
                    let period = (u64::from(mask) + 1).next_power_of_two();
                    let count = (period.min(side.into()) as usize).next_multiple_of(quad);
                    (0..count).map(|i| in_bytes(*table.get(i & mask as usize)?)).collect()
                };
                let x = terms(x_terms, p.x_mask, p.width, QUAD_BYTES / size);
                (x, terms(y_terms, p.y_mask, p.height, QUAD_ROWS))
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
        Self::new(&x?, &y?, None, size, block)
    }

    /// Takes terms in bytes, for each column and row of elements until they repeat. If quads span
    /// two layers, `next_layer` is what going from the first to the second flips.
    fn new(
        x_terms: &[usize],
        y_terms: &[usize],
        next_layer: Option<usize>,
        size: usize,
        block: Block,
    ) -> Option<Self> {
        let whole_quads = block.bytes.is_power_of_two()
            && block.bytes >= QUAD_BYTES
            && block.row_bytes.is_multiple_of(QUAD_BYTES)
            && block.rows.is_multiple_of(QUAD_ROWS);
        if !whole_quads {
            return None;
        }
        let (x_terms, x_flips) = quad_terms(x_terms, QUAD_BYTES / size)?;
        let (y_terms, mut y_flips) = quad_terms(y_terms, block.quad_shape().0)?;
        y_flips.extend(next_layer);
        let within_element = (0..size.ilog2()).map(|bit| 1 << bit);
        let x_flips: Vec<usize> = within_element.chain(x_flips).collect();
        let (weave, flips) = Weave::recognise(x_flips.try_into().ok()?, y_flips.try_into().ok()?)?;
        let flips = [in_vectors(flips[0])?, in_vectors(flips[1])?];
        Some(Self { weave, flips, x_terms, y_terms, block })
    }

    /// `key` gives what a layer flips in every byte offset.
    pub(in crate::detile) fn window(
        &self,
        region: Region,
        key: impl Fn(usize) -> usize,
    ) -> Window<'_> {
        let quads = |range: &Range<usize>, side| range.start / side..range.end.div_ceil(side);
        let block_start = |quad| quad * QUAD_BYTES / self.block.row_bytes * self.block.bytes;
        let columns = quads(&region.bytes, QUAD_BYTES)
            .map(|quad| block_start(quad) / QUAD_BYTES + self.x_terms[quad % self.x_terms.len()])
            .collect();
        let (rows, layers) = self.block.quad_shape();
        let row_terms =
            quads(&region.rows, rows).map(|quad| self.y_terms[quad % self.y_terms.len()]).collect();
        let layer_terms =
            quads(&region.layers, layers).map(|quad| key(quad * layers) / QUAD_BYTES).collect();
        Window { swizzle: self, region, columns, row_terms, layer_terms }
    }
}

fn in_vectors(bytes: usize) -> Option<usize> {
    bytes.is_multiple_of(QUAD_BYTES).then_some(bytes / QUAD_BYTES)
}

/// The term of each quad along one axis, and what each bit of the place in a quad flips, provided
/// that it flips the same everywhere.
fn quad_terms(terms: &[usize], side: usize) -> Option<(Vec<usize>, Vec<usize>)> {
    let flips: Vec<usize> = (0..side.ilog2()).map(|bit| terms[1 << bit] ^ terms[0]).collect();
    let term_of = |quad: &[usize]| {
        // Clearing the lowest set bit of a place must undo that bit's flip.
        let follows = |i: usize| quad[i] ^ quad[i & (i - 1)] == flips[i.trailing_zeros() as usize];
        in_vectors(quad[0]).filter(|_| (1..side).all(follows))
    };
    Some((terms.chunks(side).map(term_of).collect::<Option<_>>()?, flips))
}

/// A region, with a term for each column, row and layer of quads that it touches.
pub(in crate::detile) struct Window<'a> {
    pub(super) swizzle: &'a Swizzle,
    pub(super) region: Region,
    columns: Vec<usize>,
    row_terms: Vec<usize>,
    layer_terms: Vec<usize>,
}

impl Window<'_> {
    /// For each quad that `bytes` touches, a term that includes the start of its block.
    #[inline(always)]
    pub(super) fn columns(&self, bytes: &Range<usize>) -> &[usize] {
        let first = self.region.bytes.start / QUAD_BYTES;
        &self.columns[bytes.start / QUAD_BYTES - first..bytes.end.div_ceil(QUAD_BYTES) - first]
    }

    /// XORed with one of [`Self::columns`], these find the four vectors of a quad in its row of
    /// blocks. The quad holds row `y` of `layer`.
    #[inline(always)]
    pub(super) fn row_terms(&self, y: usize, layer: usize) -> [usize; 4] {
        let Swizzle { flips: [second, third], block, .. } = self.swizzle;
        let (rows, layers) = block.quad_shape();
        let index =
            |at: usize, first: usize, side: usize| (at >> side.ilog2()) - (first >> side.ilog2());
        let term = self.row_terms[index(y, self.region.rows.start, rows)]
            ^ self.layer_terms[index(layer, self.region.layers.start, layers)];
        [term, term ^ second, term ^ third, term ^ second ^ third]
    }

    /// Where the row of blocks that holds row `y` of `layer` starts in its level.
    pub(super) fn row_of_blocks(&self, y: usize, layer: usize) -> usize {
        let Block { rows, layers, .. } = self.swizzle.block;
        layer / layers * self.region.slab_bytes + y / rows * self.region.pitch
    }

    /// Where the blocks that `bytes` touches lie in their row of blocks.
    #[inline(always)]
    pub(super) fn blocks(&self, bytes: &Range<usize>) -> Range<usize> {
        let Block { row_bytes, bytes: size, .. } = self.swizzle.block;
        bytes.start / row_bytes * size..bytes.end.div_ceil(row_bytes) * size
    }

    /// The rows that a stripe has in each layer, which are whole rows of blocks.
    pub(super) fn stripe_rows(&self) -> usize {
        let Block { rows, layers, .. } = self.swizzle.block;
        STRIPE_ROWS.div_ceil(layers).next_multiple_of(rows)
    }

    /// The bytes in a row of a panel.
    pub(super) fn panel_bytes(&self) -> usize {
        let Block { rows, layers, .. } = self.swizzle.block;
        if layers == 1 { PANEL } else { PANEL.min(PANEL_BLOCK_BYTES / (rows * layers)) }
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
