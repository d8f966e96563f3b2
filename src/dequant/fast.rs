//! The fast form of `wavelet_dequant`. It walks a band in rows of 8x8 cells, a whole cell at once.

mod cell;

use super::{ABSENT, BLOCK, cell_scale, quantiser};
use crate::pyrowave::bitstream::block::{Block, Cell};
use crate::shader::texture::sealed::Row;
use crate::simd::{Isa, Kernel, LANES, Simd, store_clipped};
use crate::{Coefficient, Execution, PlaneMut};

/// Cells along a side of a block.
const CELLS: usize = BLOCK / LANES;

/// Where the coded cells of a row go. It is not told of the others.
pub(crate) trait Sink<S: Simd> {
    fn put(&mut self, simd: S, column: usize, rows: [S::F32; LANES]);
}

/// How far a block has been read. Places count from the start of the payload.
#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    /// The cells that are left, with the next row of them in the low bits.
    ballot: u16,
    quantiser: f32,
    control_word: usize,
    scale_byte: usize,
    planes: usize,
    signs: usize,
    signs_taken: usize,
}

impl Cursor {
    #[inline(always)]
    fn open(payload: &[u8], offset: u32) -> Self {
        let Ok(block) = Block::at(payload, offset) else { return Self::default() };
        let (planes, cells) = (payload.len() - block.body.len(), block.scale_bytes.len());
        Self {
            ballot: block.ballot,
            quantiser: quantiser(block.quant_code),
            control_word: planes - 3 * cells,
            scale_byte: planes - cells,
            planes,
            signs: planes + block.planes_len(),
            signs_taken: 0,
        }
    }

    /// The next cell, and the payload from its planes on.
    #[inline(always)]
    fn next_cell<'a>(&mut self, payload: &'a [u8]) -> (Cell, &'a [u8]) {
        let control = &payload[self.control_word..][..2];
        let control = u16::from_le_bytes([control[0], control[1]]);
        let cell = Cell { control, scale_byte: payload[self.scale_byte] };
        let planes = &payload[self.planes..];
        self.control_word += 2;
        self.scale_byte += 1;
        self.planes += cell.planes_len();
        (cell, planes)
    }

    #[inline(always)]
    fn skip_rows<S: Simd>(&mut self, simd: S, payload: &[u8], rows: usize) {
        for _ in 0..(self.ballot & ((1 << (CELLS * rows)) - 1)).count_ones() {
            let (cell, planes) = self.next_cell(payload);
            self.signs_taken += cell::count_signs(simd, cell, planes);
        }
        self.ballot >>= CELLS * rows;
    }
}

/// Reads a band's rows of cells. Reading them in order is cheapest.
#[derive(Debug)]
pub(crate) struct Reader {
    cursors: Vec<Cursor>,
    /// The row at which the cursors stand.
    next_row: Option<usize>,
}

impl Reader {
    pub(crate) fn new(band_width: usize) -> Self {
        Self { cursors: vec![Cursor::default(); band_width.div_ceil(BLOCK)], next_row: None }
    }

    /// Must be called before another band or frame is read.
    pub(crate) fn forget(&mut self) {
        self.next_row = None;
    }

    /// Unpacks row `row` of a band whose blocks have been checked. Columns go up to the end of
    /// the last block.
    #[inline(always)]
    pub(crate) fn read<S: Simd>(
        &mut self,
        simd: S,
        (offsets, payload): (&[u32], &[u8]),
        row: usize,
        sink: &mut impl Sink<S>,
    ) {
        if row.is_multiple_of(CELLS) || self.next_row != Some(row) {
            let offsets = &offsets[row / CELLS * self.cursors.len()..];
            for (cursor, &offset) in self.cursors.iter_mut().zip(offsets) {
                cursor.ballot = 0;
                if offset != ABSENT {
                    *cursor = Cursor::open(payload, offset);
                    cursor.skip_rows(simd, payload, row % CELLS);
                }
            }
        }
        self.next_row = Some(row + 1);

        for (block, cursor) in self.cursors.iter_mut().enumerate() {
            let mut coded = cursor.ballot & ((1 << CELLS) - 1);
            cursor.ballot >>= CELLS;
            while coded != 0 {
                let column = CELLS * block + coded.trailing_zeros() as usize;
                coded &= coded - 1;
                let (cell, planes) = cursor.next_cell(payload);
                if cell.control != 0 {
                    let input = cell::Input {
                        cell,
                        planes,
                        signs: &payload[cursor.signs + cursor.signs_taken / 8..],
                        first_sign: (cursor.signs_taken % 8) as u8,
                        step: cursor.quantiser * cell_scale(cell.scale_byte),
                    };
                    cursor.signs_taken += cell::unpack(simd, &input, column, sink);
                }
            }
        }
    }
}

/// Tells whether a block's tables, planes and signs end inside it.
pub(super) struct IsSound<'a> {
    pub(super) payload: &'a [u8],
    pub(super) offset: u32,
}

impl Kernel for IsSound<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: Simd>(self, simd: S) -> bool {
        let Ok(block) = Block::at(self.payload, self.offset) else { return false };
        let (mut planes_len, mut signs) = (0, 0);
        for cell in block.cells() {
            let Some(planes) = block.body.get(planes_len..) else { return false };
            signs += cell::count_signs(simd, cell, planes);
            planes_len += cell.planes_len();
        }
        planes_len + signs.div_ceil(8) <= block.body_len
    }
}

/// The public kernel: a whole band into a plane.
pub(super) fn band<T: Coefficient>(
    isa: Isa,
    offsets: &[u32],
    payload: &[u8],
    output: PlaneMut<'_, T>,
    execution: Execution,
) {
    execution.for_each_stripe(output, BLOCK, |block_row, output| {
        isa.run(BlockRow { offsets, payload, block_row, output });
    });
}

struct BlockRow<'a, T> {
    offsets: &'a [u32],
    payload: &'a [u8],
    block_row: usize,
    output: PlaneMut<'a, T>,
}

impl<T: Coefficient> Kernel for BlockRow<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let mut reader = Reader::new(self.output.width());
        for row in 0..self.output.height().div_ceil(LANES) {
            let mut rows = self.output.take_rows(LANES);
            (0..rows.height()).for_each(|y| rows.row_mut(y).fill(T::default()));
            let band = (self.offsets, self.payload);
            reader.read(simd, band, CELLS * self.block_row + row, &mut rows);
        }
    }
}

impl<S: Simd, T: Coefficient> Sink<S> for PlaneMut<'_, T> {
    #[inline(always)]
    fn put(&mut self, simd: S, column: usize, rows: [S::F32; LANES]) {
        let start = (LANES * column).min(self.width());
        for (y, row) in rows.into_iter().enumerate().take(self.height()) {
            match T::as_row_mut(&mut self.row_mut(y)[start..]) {
                Row::Half(rest) => store_clipped(simd.to_half(row), rest),
                Row::Float(rest) => store_clipped(simd.to_array(row), rest),
            }
        }
    }
}
