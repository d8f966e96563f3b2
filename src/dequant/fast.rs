//! The fast form of `wavelet_dequant`. It walks a band in rows of cells, a whole cell at once.

mod cell;
mod choice;
#[cfg(target_arch = "x86_64")]
mod expand;
pub(crate) mod mask;
mod reader;
mod shuffle;
mod tables;

use crate::bitstream::block::{BLOCK, Block};
use crate::number::{CELL, FloatDequantiser};
use crate::shader::texture::sealed::Row;
use crate::simd::{
    DerivedOps, F16Memory, FullWidth, FullWidthKernel, Isa, Lookahead, store_clipped,
};
use crate::{Coefficient, Execution, PlaneMut};
use cell::Unpacker;
use choice::with_unpacker;
use mask::{CELLS, CELLS_IN_WORD, set_bits};
pub(crate) use reader::{CodedBand, Reader};

/// Tells whether a block's tables, planes and signs end inside it.
pub(super) struct IsSound<'a> {
    pub(super) payload: &'a [u8],
    pub(super) offset: u32,
}

impl FullWidthKernel for IsSound<'_> {
    type Output = bool;

    #[inline(always)]
    fn run<S: FullWidth>(self, simd: S) -> bool {
        with_unpacker!(simd, |unpacker| is_sound(unpacker, self.payload, self.offset))
    }
}

#[inline(always)]
fn is_sound(unpacker: impl Unpacker, payload: &[u8], offset: u32) -> bool {
    let Ok(block) = Block::at(payload, offset) else { return false };
    let (mut planes_len, mut signs) = (0, 0);
    for cell in block.cells() {
        signs += unpacker.count_signs(cell, block.body, planes_len);
        planes_len += cell.planes_len();
    }
    planes_len + signs.div_ceil(8) <= block.body_len
}

/// The public kernel: a whole band into a plane.
pub(super) fn band<T: Coefficient>(
    isa: Isa,
    band: CodedBand<'_>,
    output: PlaneMut<'_, T>,
    execution: Execution,
) {
    execution.for_each_stripe(output, BLOCK, |block_row, output| {
        isa.run_full_width(BlockRow { band, block_row, output });
    });
}

struct BlockRow<'a, T> {
    band: CodedBand<'a>,
    block_row: usize,
    output: PlaneMut<'a, T>,
}

impl<T: Coefficient> FullWidthKernel for BlockRow<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(mut self, simd: S) {
        let (width, blocks) = (self.output.width(), self.output.width().div_ceil(BLOCK));
        let (mut reader, mut coded) =
            (Reader::new(width), vec![0; (CELLS * blocks).div_ceil(CELLS_IN_WORD)]);
        let mut cells = vec![[0.0; CELL]; blocks * CELLS * CELL];
        for row in 0..self.output.height().div_ceil(CELL) {
            let row = CELLS * self.block_row + row;
            reader.read(
                simd,
                FloatDequantiser,
                self.band,
                row,
                (&mut cells, &mut coded),
                &mut Lookahead::default(),
            );
            let mut rows = self.output.take_rows(CELL);
            (0..rows.height()).for_each(|y| rows.row_mut(y).fill(T::default()));
            for (word, &coded) in coded.iter().enumerate() {
                for column in set_bits(coded).map(|cell| CELLS_IN_WORD * word + cell) {
                    let (d, start) = (simd.width256(), width.min(CELL * column));
                    for (y, values) in cells[CELL * column..][..rows.height()].iter().enumerate() {
                        match T::as_row_mut(&mut rows.row_mut(y)[start..]) {
                            Row::Half(rest) => store_clipped(&d.to_half(d.load(values)), rest),
                            Row::Float(rest) => store_clipped(values, rest),
                        }
                    }
                }
            }
        }
    }
}
