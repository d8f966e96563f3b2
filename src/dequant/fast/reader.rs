//! The walk over a band's rows of cells.
//!
//! Which cells are coded is as good as random, so a branch for each would be mispredicted half the
//! time. Instead a row of blocks is opened at once, and each loop runs over the set bits of a mask.

use std::mem::replace;

use bytemuck::Zeroable;

use super::cell::{MAX_SHALLOW_BASE, Rows, ShallowPlanes, Unpacker, sign_bits};
use super::choice::with_unpacker;
use super::mask::{CELLS, CELLS_IN_WORD, set_bits, stacks_with_any};
use super::tables::Tables;
use crate::bitstream::block::{ABSENT, BLOCK, Block, Cell};
use crate::number::{CELL, Dequantiser};
use crate::simd::{FullWidth, Lookahead, Width256, inside, prefetch, window};

const BLOCKS_IN_WORD: usize = CELLS_IN_WORD / CELLS;

/// The coded form of a band, whose blocks have been checked.
#[derive(Clone, Copy)]
pub(crate) struct CodedBand<'a> {
    pub(crate) offsets: &'a [u32],
    pub(crate) payload: &'a [u8],
}

/// What the cells of one block share, and how many of its signs have been read.
#[derive(Clone, Copy, Debug, Zeroable)]
struct BlockCursor {
    /// The offset of the block's first plane in the payload.
    start: usize,
    /// The next sign, in bits from the start of the payload.
    sign_bit: u64,
    /// As [`Dequantiser::block_step`] gives it.
    step: u64,
    /// A cell with fewer base planes than this is unpacked as a shallow one.
    deep_base: usize,
}

/// One row of the cells of a [`BlockGroup`], each array by column.
#[derive(Clone, Copy, Debug, Zeroable)]
struct CellRow {
    /// A bit for each cell that is coded.
    coded: u64,
    controls: [u16; CELLS_IN_WORD],
    scale_bytes: [u8; CELLS_IN_WORD],
    /// The offset of each cell's first plane from its block's first plane.
    planes: [u16; CELLS_IN_WORD],
}

/// Sixteen blocks side by side, so that one u64 has a bit for each cell of a row.
#[derive(Clone, Copy, Debug, Zeroable)]
struct BlockGroup {
    rows: [CellRow; CELLS],
    blocks: [BlockCursor; BLOCKS_IN_WORD],
}

impl BlockGroup {
    /// Reads the tables of the blocks at `offsets`.
    #[inline(always)]
    fn open<D: Width256, Q: Dequantiser>(
        &mut self,
        simd: D,
        dequantiser: Q,
        CodedBand { offsets, payload }: CodedBand<'_>,
    ) {
        let sent =
            offsets.iter().rev().fold(0, |sent, &offset| 2 * sent + u64::from(offset != ABSENT));
        let mut ballots = [0; BLOCKS_IN_WORD];
        for index in set_bits(sent).map(|index| index % BLOCKS_IN_WORD) {
            let Ok(block) = Block::at(payload, offsets[index]) else { continue };
            let tables = Tables::read(simd, &block, payload);
            for (y, row) in self.rows.iter_mut().enumerate() {
                row.controls.as_chunks_mut().0[index] = tables.controls[y];
                row.scale_bytes.as_chunks_mut().0[index] = tables.scale_bytes[y];
                row.planes.as_chunks_mut().0[index] = tables.planes[y];
            }
            let (start, step) =
                (payload.len() - block.body.len(), dequantiser.block_step(block.quant_code));
            let sign_bit = 8 * (start + tables.planes_len) as u64;
            // The loads of a shallow cell must end inside the payload.
            let deep_base = match block.body.len() - block.body_len >= size_of::<ShallowPlanes>() {
                true => Q::most_short_planes(step).saturating_sub(2).min(MAX_SHALLOW_BASE + 1),
                false => 0,
            };
            self.blocks[index] = BlockCursor { start, sign_bit, step, deep_base };
            ballots[index] = block.ballot;
        }
        for (y, row) in self.rows.iter_mut().enumerate() {
            let of_row = ballots.iter().map(|ballot| u64::from(ballot >> (CELLS * y) & 0xf));
            row.coded = of_row.rev().fold(0, |later, cells| later << CELLS | cells);
        }
    }

    /// A cell, and the offset of its first plane in the payload.
    #[inline(always)]
    fn cell(&self, row: usize, column: usize) -> (Cell, usize) {
        let CellRow { controls, scale_bytes, planes, .. } = &self.rows[row];
        let cell = Cell { control: controls[column], scale_byte: scale_bytes[column] };
        (cell, self.blocks[column / CELLS].start + usize::from(planes[column]))
    }

    /// Passes over the signs of one row of cells.
    #[inline(always)]
    fn skip_row(&mut self, unpacker: impl Unpacker, payload: &[u8], row: usize) {
        for column in set_bits(self.rows[row].coded) {
            let (cell, planes) = self.cell(row, column);
            self.blocks[column / CELLS].sign_bit +=
                unpacker.count_signs(cell, payload, planes) as u64;
        }
    }

    /// Unpacks the coded cells of one row into `output`.
    #[inline(always)]
    fn read_row<Q: Dequantiser>(
        &mut self,
        unpacker: impl Unpacker,
        payload: &[u8],
        row: usize,
        output: &mut [Q::Row],
        ahead: &mut Lookahead,
    ) {
        let mut left = self.rows[row].coded;
        if Q::CELLS_IN_STACK > 1 {
            // A vector is used whole, so the cells beside a coded one must be zeros.
            let mixed = stacks_with_any(left, Q::CELLS_IN_STACK)
                & stacks_with_any(!left, Q::CELLS_IN_STACK);
            for column in set_bits(mixed) {
                output[CELL * column..][..CELL * Q::CELLS_IN_STACK].fill(Zeroable::zeroed());
            }
        }
        while left != 0 {
            left = self.read_shallow::<Q>(unpacker, payload, (row, left), output, ahead);
            if left != 0 {
                let column = left.trailing_zeros() as usize;
                unpacker.outlined(
                    #[inline(always)]
                    || self.read_deep::<Q>(unpacker, payload, (row, column), output),
                );
                left &= left - 1;
            }
        }
    }

    /// Unpacks the cells of `row` in the mask `left` up to the first that is deep, and returns the mask
    /// of those that remain. This loop calls nothing, so its constants stay in registers.
    #[inline(always)]
    fn read_shallow<Q: Dequantiser>(
        &mut self,
        unpacker: impl Unpacker,
        payload: &[u8],
        (row, mut left): (usize, u64),
        output: &mut [Q::Row],
        ahead: &mut Lookahead,
    ) -> u64 {
        let mut lookahead = *ahead;
        let mut next = self.first_magnitudes(unpacker, payload, row, left);
        while left != 0 {
            // Unpacking a cell is one dependency chain, too long for a CPU to look past. So the next
            // cell's magnitudes are gathered here, to overlap with this cell's signs and scaling.
            let (column, later) = (left.trailing_zeros() as usize, left & (left - 1));
            let magnitudes =
                replace(&mut next, self.first_magnitudes(unpacker, payload, row, later));
            let (cell, _) = self.cell(row, column);
            let block = &mut self.blocks[column / CELLS];
            if cell.base_planes() >= block.deep_base {
                break;
            }
            lookahead.fetch(2);
            let signs = sign_bits(inside(payload, (block.sign_bit / 8) as usize), block.sign_bit);
            let rows = Rows::<Q>::new(output, column, Q::step_size(block.step, cell.scale_byte));
            block.sign_bit += unpacker.unpack_shallow(magnitudes, signs, rows) as u64;
            left = later;
        }
        *ahead = lookahead;
        left
    }

    /// Unpacks the magnitudes of the leftmost cell in the mask `cells`. They mean nothing if that cell
    /// is deep, or if there is none.
    #[inline(always)]
    fn first_magnitudes<U: Unpacker>(
        &self,
        unpacker: U,
        payload: &[u8],
        row: usize,
        cells: u64,
    ) -> U::Magnitudes {
        let (cell, planes) = self.cell(row, cells.trailing_zeros() as usize % CELLS_IN_WORD);
        unpacker.magnitudes(cell, inside(payload, planes))
    }

    #[inline(always)]
    fn read_deep<Q: Dequantiser>(
        &mut self,
        unpacker: impl Unpacker,
        payload: &[u8],
        (row, column): (usize, usize),
        output: &mut [Q::Row],
    ) {
        let (cell, planes) = self.cell(row, column);
        let block = &mut self.blocks[column / CELLS];
        let signs =
            sign_bits(window(payload, (block.sign_bit / 8) as usize, &mut None), block.sign_bit);
        let rows = Rows::<Q>::new(output, column, Q::step_size(block.step, cell.scale_byte));
        block.sign_bit += unpacker.unpack_deep(cell, payload, planes, signs, rows) as u64;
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
    /// `output` gets stacks of `Q::CELLS_IN_STACK` cells, and `coded` a bit for each cell that is
    /// coded. A stack without such a cell is not written.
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
            open(simd.width256(), dequantiser, groups, CodedBand { offsets, payload });
            (0..row % CELLS).for_each(|above| skip_row(simd, groups, payload, above));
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
                group.read_row::<Q>(unpacker, payload, row % CELLS, output, ahead);
                *coded = group.rows[row % CELLS].coded;
            }
        })
    }
}

fn open<D: Width256, Q: Dequantiser>(
    simd: D,
    dequantiser: Q,
    groups: &mut [BlockGroup],
    band: CodedBand<'_>,
) {
    simd.vectorised(
        #[inline(always)]
        move || {
            for (group, offsets) in groups.iter_mut().zip(band.offsets.chunks(BLOCKS_IN_WORD)) {
                group.open(simd, dequantiser, CodedBand { offsets, ..band });
            }
        },
    );
}

fn skip_row<S: FullWidth>(simd: S, groups: &mut [BlockGroup], payload: &[u8], row: usize) {
    with_unpacker!(simd, |unpacker| {
        for group in groups {
            group.skip_row(unpacker, payload, row);
        }
    })
}
