//! From a run of coefficients to its block records, at a given step.

use std::ops::Range;
use std::sync::{Mutex, PoisonError};

use super::pyramid::{Place, Run};
use crate::bitstream::record::HEAD;
use crate::bitstream::write::{BlockLabel, LONGEST_WRITTEN_BLOCK, write_block};
use crate::pyrowave::encode::dwt::{RUN, band_unit};
use crate::pyrowave::encode::quant::{self, CodedRun, OCTAVE, Search, Step};
use crate::simd::Engine;

/// What a block takes besides its cells: its header, and half a word of padding on average.
const BLOCK_BITS: i32 = 8 * HEAD as i32 + 16;

/// The records of one run, back to back.
pub(super) struct Records {
    first_block: usize,
    bytes: Vec<u8>,
    /// The length of each block's record, or 0.
    lens: [u16; RUN],
}

impl Records {
    pub(super) fn new(place: Place, run: &Run) -> Self {
        let bytes = Vec::with_capacity(run.peaks.len() * LONGEST_WRITTEN_BLOCK);
        Self { first_block: place.first_block, bytes, lens: [0; RUN] }
    }

    pub(super) fn bytes(&self) -> &[u8] {
        &self.bytes
    }

    /// The indices in the frame of the blocks that are sent.
    pub(super) fn indices(&self) -> impl Iterator<Item = usize> {
        (0..RUN).filter(|&block| self.lens[block] != 0).map(|block| self.first_block + block)
    }

    pub(super) fn len_of(&self, block: usize) -> usize {
        usize::from(self.lens[block])
    }

    /// Replaces the record of `block` with the one in `other`.
    pub(super) fn adopt(&mut self, block: usize, other: &Self) {
        self.bytes.splice(self.range(block), other.bytes[other.range(block)].iter().copied());
        self.lens[block] = other.lens[block];
    }

    fn range(&self, block: usize) -> Range<usize> {
        let start = (0..block).map(|block| self.len_of(block)).sum();
        start..start + self.len_of(block)
    }
}

/// The settings that all blocks of a frame are coded with.
pub(super) struct Coder<'a> {
    pub(super) engine: Engine,
    pub(super) search: &'static Search,
    pub(super) block_limit: usize,
    pub(super) counter: u8,
    /// One for each thread.
    pub(super) scratch: &'a [Mutex<CodedRun>],
}

impl Coder<'_> {
    /// Codes `run`, in place of what `records` held.
    pub(super) fn code(&self, run: &Run, kind: usize, log_step: i32, records: &mut Records) {
        let thread = if self.scratch.len() > 1 { rayon::current_thread_index() } else { None };
        let coded = self.scratch[thread.unwrap_or(0) % self.scratch.len()].lock();
        let mut coded = coded.unwrap_or_else(PoisonError::into_inner);
        let mut quantise = |blocks: Range<usize>, log_step: i32, records: &mut Records| {
            let peaks = run.peaks[blocks.clone()].as_flattened();
            let peak = peaks.iter().fold(0, |peak, &cell| cell.max(peak));
            let step = Step::new(log_step, band_unit(kind), peak);
            let input = (&run.coefficients, &run.peaks[..]);
            quant::run(self.engine, input, blocks.clone(), step, self.search, &mut coded);
            for (block, cells) in coded.blocks().enumerate().take(blocks.end).skip(blocks.start) {
                let start = records.bytes.len();
                if step.pays_for(BLOCK_BITS, cells.gain) {
                    let index = records.first_block + block;
                    let label =
                        BlockLabel { index, counter: self.counter, quant_code: step.quant_code };
                    write_block(label, cells.cells, cells.planes, &mut records.bytes);
                }
                records.lens[block] = (records.bytes.len() - start) as u16;
                if records.len_of(block) > self.block_limit {
                    records.bytes.truncate(start);
                    return block;
                }
            }
            RUN
        };
        records.bytes.clear();
        let (mut next, end) = (0, run.peaks.len());
        while next < end {
            next = quantise(next..end, log_step, records);
            if next < end {
                let mut coarser = log_step + OCTAVE / 4;
                while quantise(next..next + 1, coarser, records) == next {
                    coarser += OCTAVE / 4;
                }
                next += 1;
            }
        }
    }
}
