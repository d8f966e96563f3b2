//! The walk over a band's rows of cells.
//!
//! Which cells are coded is as good as random, so a branch for each would be mispredicted half the
//! time. Instead a row of blocks is opened at once, and each loop runs over the set bits of a mask.

use bytemuck::Zeroable;

use super::cell::{CodedCell, Rows, Unpacker};
use super::choice::with_unpacker;
use super::mask::{CELLS, CELLS_IN_WORD, set_bits, stacks_with_any};
use crate::bitstream::block::{ABSENT, BLOCK, Block, Cell};
use crate::number::{CELL, Dequantiser};
use crate::simd::{FullWidth, Lookahead, prefetch};

const BLOCKS_IN_WORD: usize = CELLS_IN_WORD / CELLS;

/// The coded form of a band, whose blocks have been checked.
#[derive(Clone, Copy)]
pub(crate) struct CodedBand<'a> {
    pub(crate) offsets: &'a [u32],
    pub(crate) payload: &'a [u8],
}

/// Where a block's cells lie in the payload, and how many of its signs have been read.
#[derive(Clone, Copy, Debug, Zeroable)]
struct BlockCursor {
    /// The offset of the block's first plane in the payload.
    start: usize,
    /// The next sign, in bits from `start`.
    sign_bit: u32,
    quant_code: u8,
    /// The cells, row by row. Only the entries of coded cells are set.
    cells: [CellEntry; CELLS * CELLS],
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(align(8))]
struct CellEntry {
    control: u16,
    scale_byte: u8,
    /// The offset of the cell's first plane from the block's first plane.
    planes: u16,
}

impl BlockCursor {
    /// Reads the tables of the block at `offset`, and returns the ballot of its cells that are not
    /// empty.
    #[inline(always)]
    fn open(&mut self, payload: &[u8], offset: u32) -> u16 {
        let Ok(block) = Block::at(payload, offset) else { return 0 };
        let (mut left, mut empty, mut planes) = (u32::from(block.ballot), 0, 0);
        for cell in block.cells() {
            let place = left.trailing_zeros() as usize % self.cells.len();
            left &= left.wrapping_sub(1);
            let Cell { control, scale_byte } = cell;
            self.cells[place] = CellEntry { control, scale_byte, planes: planes as u16 };
            planes += cell.planes_len();
            empty |= u16::from(control == 0) << place;
        }
        self.start = payload.len() - block.body.len();
        (self.sign_bit, self.quant_code) = (8 * planes as u32, block.quant_code);
        block.ballot & !empty
    }

    #[inline(always)]
    fn coded<'a>(&self, payload: &'a [u8], row: usize, column: usize) -> CodedCell<'a> {
        let CellEntry { control, scale_byte, planes } =
            self.cells[row % CELLS * CELLS + column % CELLS];
        CodedCell {
            cell: Cell { control, scale_byte },
            payload,
            planes: self.start + usize::from(planes),
            signs: self.start + self.sign_bit as usize / 8,
            first_sign: (self.sign_bit % 8) as u8,
        }
    }
}

/// Sixteen blocks side by side, so that one u64 has a bit for each cell of a row.
#[derive(Clone, Copy, Debug, Zeroable)]
struct BlockGroup {
    /// For each row of cells, a mask of the cells that are not empty.
    coded: [u64; CELLS],
    blocks: [BlockCursor; BLOCKS_IN_WORD],
}

impl BlockGroup {
    /// Opens the blocks at `offsets`, and passes over their first `rows` rows of cells.
    #[inline(always)]
    fn open(
        &mut self,
        unpacker: impl Unpacker,
        CodedBand { offsets, payload }: CodedBand<'_>,
        rows: usize,
    ) {
        let sent =
            offsets.iter().rev().fold(0, |sent, &offset| 2 * sent + u64::from(offset != ABSENT));
        let mut coded = [0; CELLS];
        for index in set_bits(sent) {
            let ballot = self.blocks[index % BLOCKS_IN_WORD].open(payload, offsets[index]);
            for (row, coded) in coded.iter_mut().enumerate() {
                *coded |= u64::from(ballot >> (CELLS * row) & 0xf) << (CELLS * index);
            }
        }
        self.coded = coded;
        for (row, &coded) in self.coded.iter().enumerate().take(rows) {
            for column in set_bits(coded) {
                let block = &mut self.blocks[column / CELLS];
                let CodedCell { cell, planes, .. } = block.coded(payload, row, column);
                block.sign_bit += unpacker.count_signs(cell, payload, planes) as u32;
            }
        }
    }

    /// Unpacks the coded cells of one row into `output`.
    #[inline(always)]
    fn read_row<Q: Dequantiser>(
        &mut self,
        unpacker: impl Unpacker,
        dequantiser: Q,
        payload: &[u8],
        row: usize,
        output: &mut [Q::Row],
        ahead: &mut Lookahead,
    ) {
        let mut left = self.coded[row];
        if left == 0 {
            return;
        }
        if Q::CELLS_IN_STACK > 1 {
            // A vector is used whole, so the cells beside a coded one must be zeros.
            let mixed = stacks_with_any(left, Q::CELLS_IN_STACK)
                & stacks_with_any(!left, Q::CELLS_IN_STACK);
            for column in set_bits(mixed) {
                output[CELL * column..][..CELL * Q::CELLS_IN_STACK].fill(Zeroable::zeroed());
            }
        }
        let mut next = self.first_magnitudes(unpacker, payload, row, left);
        for column in set_bits(left) {
            // Unpacking a cell is one dependency chain, too long for a CPU to look past. So the next
            // cell's magnitudes are gathered here, to overlap with this cell's signs and scaling.
            let magnitudes = next;
            left &= left - 1;
            if left != 0 {
                next = self.first_magnitudes(unpacker, payload, row, left);
            }
            let block = &mut self.blocks[column / CELLS];
            let coded = block.coded(payload, row, column);
            ahead.fetch(2);
            let step = dequantiser.step_size(block.quant_code, coded.cell.scale_byte);
            let rows = Rows::<Q>::new(output, column, step);
            block.sign_bit += unpacker.unpack(magnitudes, coded, rows) as u32;
        }
    }

    /// Unpacks the magnitudes of the leftmost coded cell in the mask `cells`.
    #[inline(always)]
    fn first_magnitudes<U: Unpacker>(
        &self,
        unpacker: U,
        payload: &[u8],
        row: usize,
        cells: u64,
    ) -> U::Magnitudes {
        let column = cells.trailing_zeros() as usize % CELLS_IN_WORD;
        let CodedCell { cell, planes, .. } =
            self.blocks[column / CELLS].coded(payload, row, column);
        unpacker.magnitudes(cell, payload, planes)
    }
}

/// Reads a band's rows of cells. Reading them in order is cheapest.
#[derive(Debug)]
pub(crate) struct Reader {
    blocks_in_row: usize,
    /// The open row of blocks. The first read allocates it.
    groups: Vec<BlockGroup>,
    /// The row of cells whose signs are next.
    next_row: Option<usize>,
}

impl Reader {
    pub(crate) fn new(band_width: usize) -> Self {
        Self { blocks_in_row: band_width.div_ceil(BLOCK), groups: Vec::new(), next_row: None }
    }

    /// Forgets the open row of blocks. Call it before another band or frame is read.
    pub(crate) fn forget(&mut self) {
        self.next_row = None;
    }

    /// Unpacks row `row` of the band's cells, up to the end of its last block.
    ///
    /// `output` gets stacks of `Q::CELLS_IN_STACK` cells, and `coded` a bit for each cell that is not
    /// empty. A stack without such a cell is not written.
    pub(crate) fn read<S: FullWidth, Q: Dequantiser>(
        &mut self,
        simd: S,
        dequantiser: Q,
        CodedBand { offsets, payload }: CodedBand<'_>,
        row: usize,
        (output, coded): (&mut [Q::Row], &mut [u64]),
        ahead: &mut Lookahead,
    ) {
        let len = self.blocks_in_row;
        self.groups.resize_with(len.div_ceil(BLOCKS_IN_WORD), BlockGroup::zeroed);
        let groups = &mut self.groups[..];
        let (offsets, below) = offsets[row / CELLS * len..].split_at(len);
        if self.next_row.replace(row + 1) != Some(row) || row.is_multiple_of(CELLS) {
            open(simd, groups, CodedBand { offsets, payload }, row % CELLS);
        }
        // Each row of cells prefetches a quarter of the next row of blocks.
        for &offset in
            below.iter().take(len).skip(row % CELLS * len / CELLS).take(len.div_ceil(CELLS))
        {
            let start = if offset == ABSENT { 0 } else { 4 * offset as usize };
            for line in 0..3 {
                prefetch(payload.as_ptr().wrapping_add(start + 64 * line));
            }
        }
        with_unpacker!(simd, |unpacker| {
            let outputs = output.chunks_mut(CELL * CELLS_IN_WORD).zip(coded);
            for (group, (output, coded)) in groups.iter_mut().zip(outputs) {
                group.read_row(unpacker, dequantiser, payload, row % CELLS, output, ahead);
                *coded = group.coded[row % CELLS];
            }
        })
    }
}

fn open<S: FullWidth>(simd: S, groups: &mut [BlockGroup], band: CodedBand<'_>, rows: usize) {
    with_unpacker!(simd, |unpacker| {
        for (group, offsets) in groups.iter_mut().zip(band.offsets.chunks(BLOCKS_IN_WORD)) {
            group.open(unpacker, CodedBand { offsets, ..band }, rows);
        }
    })
}
