//! The walk over a band's rows of cells.
//!
//! Which cells are coded is as good as random, so a branch for each would be mispredicted half the
//! time. Instead a row of blocks is opened at once, and each loop runs over the set bits of a mask.

use bytemuck::Zeroable;

use super::cell::{Coded, Rows, Unpacker};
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
struct OpenBlock {
    /// The first byte of its planes.
    start: usize,
    /// The next sign, in bits from `start`.
    sign_bit: u32,
    quant_code: u8,
    /// By place in the block. Only the coded ones are set.
    cells: [OpenCell; CELLS * CELLS],
}

#[derive(Clone, Copy, Debug, Zeroable)]
#[repr(align(8))]
struct OpenCell {
    control: u16,
    scale_byte: u8,
    /// Its first plane, in bytes from the block's.
    planes: u16,
}

impl OpenBlock {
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
            self.cells[place] = OpenCell { control, scale_byte, planes: planes as u16 };
            planes += cell.planes_len();
            empty |= u16::from(control == 0) << place;
        }
        self.start = payload.len() - block.body.len();
        (self.sign_bit, self.quant_code) = (8 * planes as u32, block.quant_code);
        block.ballot & !empty
    }

    #[inline(always)]
    fn coded<'a>(&self, payload: &'a [u8], row: usize, column: usize) -> Coded<'a> {
        let OpenCell { control, scale_byte, planes } =
            self.cells[row % CELLS * CELLS + column % CELLS];
        Coded {
            cell: Cell { control, scale_byte },
            payload,
            planes: self.start + usize::from(planes),
            signs: self.start + self.sign_bit as usize / 8,
            first_sign: (self.sign_bit % 8) as u8,
        }
    }
}

/// As many blocks, side by side, as one word of a mask has cells for.
#[derive(Clone, Copy, Debug, Zeroable)]
struct Span {
    /// For each row of cells, a bit for each that is not empty.
    coded: [u64; CELLS],
    blocks: [OpenBlock; BLOCKS_IN_WORD],
}

impl Span {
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
                let Coded { cell, planes, .. } = block.coded(payload, row, column);
                block.sign_bit += unpacker.count_signs(cell, payload, planes) as u32;
            }
        }
    }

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
        if Q::ABREAST > 1 {
            // A vector is used whole, so the cells beside a coded one must be zeros.
            let mixed = stacks_with_any(left, Q::ABREAST) & stacks_with_any(!left, Q::ABREAST);
            for column in set_bits(mixed) {
                output[CELL * column..][..CELL * Q::ABREAST].fill(Zeroable::zeroed());
            }
        }
        let mut next = self.first_magnitudes(unpacker, payload, row, left);
        for column in set_bits(left) {
            // A cell's work is one chain, too long for a CPU to see past it. So the first half of
            // the next cell's goes beside the second half of this one's.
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

    /// Those of the first of `cells`.
    #[inline(always)]
    fn first_magnitudes<U: Unpacker>(
        &self,
        unpacker: U,
        payload: &[u8],
        row: usize,
        cells: u64,
    ) -> U::Magnitudes {
        let column = cells.trailing_zeros() as usize % CELLS_IN_WORD;
        let Coded { cell, planes, .. } = self.blocks[column / CELLS].coded(payload, row, column);
        unpacker.magnitudes(cell, payload, planes)
    }
}

/// Reads a band's rows of cells. Reading them in order is cheapest.
#[derive(Debug)]
pub(crate) struct Reader {
    blocks_in_row: usize,
    /// Allocated by the first read.
    spans: Vec<Span>,
    /// The row of cells whose signs are next.
    next_row: Option<usize>,
}

impl Reader {
    pub(crate) fn new(band_width: usize) -> Self {
        Self { blocks_in_row: band_width.div_ceil(BLOCK), spans: Vec::new(), next_row: None }
    }

    /// Must be called before another band or frame is read.
    pub(crate) fn forget(&mut self) {
        self.next_row = None;
    }

    /// Unpacks row `row` of the band's cells, up to the end of its last block.
    ///
    /// `output` gets stacks of `Q::ABREAST` cells, and `coded` a bit for each cell that is not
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
        self.spans.resize_with(len.div_ceil(BLOCKS_IN_WORD), Span::zeroed);
        let spans = &mut self.spans[..];
        let (offsets, below) = offsets[row / CELLS * len..].split_at(len);
        if self.next_row.replace(row + 1) != Some(row) || row.is_multiple_of(CELLS) {
            open(simd, spans, CodedBand { offsets, payload }, row % CELLS);
        }
        // Each row of cells fetches a quarter of the next row of blocks.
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
            for (span, (output, coded)) in spans.iter_mut().zip(outputs) {
                span.read_row(unpacker, dequantiser, payload, row % CELLS, output, ahead);
                *coded = span.coded[row % CELLS];
            }
        })
    }
}

fn open<S: FullWidth>(simd: S, spans: &mut [Span], band: CodedBand<'_>, rows: usize) {
    with_unpacker!(simd, |unpacker| {
        for (span, offsets) in spans.iter_mut().zip(band.offsets.chunks(BLOCKS_IN_WORD)) {
            span.open(unpacker, CodedBand { offsets, ..band }, rows);
        }
    })
}
