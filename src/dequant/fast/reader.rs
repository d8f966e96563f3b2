//! The walk over a band's rows of cells.

use bytemuck::Zeroable;

use super::cell::{Coded, Rows, Unpacker};
use super::{CELLS, shuffle, with_unpacker};
use crate::dequant::{ABSENT, BLOCK};
use crate::number::{CELL, Dequantiser};
use crate::pyrowave::bitstream::block::{Block, Cell};
use crate::simd::Native;

/// The coded form of a band, whose blocks have been checked.
#[derive(Clone, Copy)]
pub(crate) struct Band<'a> {
    pub(crate) offsets: &'a [u32],
    pub(crate) payload: &'a [u8],
}

/// How far a block has been read.
#[derive(Clone, Copy, Debug, Default)]
struct Cursor {
    /// Where its control words begin in the payload. The other places count from there.
    start: usize,
    /// The cells that are left, with the next row of them in the low bits.
    ballot: u16,
    quant_code: u8,
    control_word: u16,
    scale_byte: u16,
    planes: u16,
    sign_bit: u16,
}

impl Cursor {
    #[inline(always)]
    fn open(payload: &[u8], offset: u32) -> Self {
        let Ok(block) = Block::at(payload, offset) else { return Self::default() };
        let cells = block.scale_bytes.len();
        Self {
            start: payload.len() - block.body.len() - 3 * cells,
            ballot: block.ballot,
            quant_code: block.quant_code,
            control_word: 0,
            scale_byte: 2 * cells as u16,
            planes: 3 * cells as u16,
            sign_bit: 8 * (3 * cells + block.planes_len()) as u16,
        }
    }

    /// The next cell, and the bytes from its planes on. `bytes` begins at `start`.
    #[inline(always)]
    fn next_cell<'a>(&mut self, bytes: &'a [u8]) -> (Cell, &'a [u8]) {
        let control = &bytes[usize::from(self.control_word)..][..2];
        let control = u16::from_le_bytes([control[0], control[1]]);
        let cell = Cell { control, scale_byte: bytes[usize::from(self.scale_byte)] };
        let planes = &bytes[usize::from(self.planes)..];
        self.control_word += 2;
        self.scale_byte += 1;
        self.planes += cell.planes_len() as u16;
        (cell, planes)
    }

    #[inline(always)]
    fn skip_rows(&mut self, unpacker: impl Unpacker, payload: &[u8], rows: usize) {
        for _ in 0..(self.ballot & ((1 << (CELLS * rows)) - 1)).count_ones() {
            let (cell, planes) = self.next_cell(&payload[self.start..]);
            self.sign_bit += shuffle::count_signs(unpacker, cell, planes) as u16;
        }
        self.ballot >>= CELLS * rows;
    }

    /// Unpacks the next row of cells, and returns a bit for each that it wrote.
    #[inline(always)]
    fn read_row<Q: Dequantiser>(
        &mut self,
        unpacker: impl Unpacker,
        dequantiser: Q,
        payload: &[u8],
        output: &mut [Q::Row; CELLS * CELL],
    ) -> u8 {
        let mut written = (self.ballot & ((1 << CELLS) - 1)) as u8;
        self.ballot >>= CELLS;
        if written == 0 {
            return 0;
        }
        if Q::ABREAST > 1 {
            // A vector is used whole, so the cells beside a coded one must be zeros.
            *output = [Zeroable::zeroed(); CELLS * CELL];
        }
        let (mut cursor, bytes, mut left) = (*self, &payload[self.start..], written);
        while left != 0 {
            let column = left.trailing_zeros() as usize % CELLS;
            left &= left - 1;
            let (cell, planes) = cursor.next_cell(bytes);
            if cell.control == 0 {
                written &= !(1 << column);
                continue;
            }
            let signs = &bytes[usize::from(cursor.sign_bit / 8)..];
            let coded = Coded { cell, planes, signs, first_sign: (cursor.sign_bit % 8) as u8 };
            let step = dequantiser.step_size(cursor.quant_code, cell.scale_byte);
            let rows = Rows::<Q>::new(output, column, step);
            cursor.sign_bit += shuffle::unpack(unpacker, coded, rows) as u16;
        }
        *self = cursor;
        written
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

    /// Unpacks row `row` of the band's cells, up to the end of its last block.
    ///
    /// `output` gets vectors of `Q::ABREAST` cells' width, eight rows of one and then of the next.
    /// `coded` gets a bit for each cell of each block. A vector without such a bit is not written.
    pub(crate) fn read<S: Native, Q: Dequantiser>(
        &mut self,
        simd: S,
        dequantiser: Q,
        Band { offsets, payload }: Band<'_>,
        row: usize,
        output: &mut [Q::Row],
        coded: &mut [u8],
    ) {
        let reopen = self.next_row.replace(row + 1) != Some(row) || row.is_multiple_of(CELLS);
        let offsets = &offsets[row / CELLS * self.cursors.len()..];
        let cursors = &mut self.cursors[..];
        with_unpacker!(simd, |unpacker| {
            if reopen {
                for (cursor, &offset) in cursors.iter_mut().zip(offsets) {
                    cursor.ballot = 0;
                    if offset != ABSENT {
                        *cursor = Cursor::open(payload, offset);
                        cursor.skip_rows(unpacker, payload, row % CELLS);
                    }
                }
            }
            let blocks = output.as_chunks_mut().0.iter_mut().zip(coded);
            for (cursor, (output, coded)) in cursors.iter_mut().zip(blocks) {
                *coded = cursor.read_row(unpacker, dequantiser, payload, output);
            }
        })
    }
}
