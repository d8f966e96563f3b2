//! From a run of coefficients to its block records, at given steps.

use super::dwt::{RUN, band_unit};
use super::quant::{OCTAVE, Quantiser, Search, Step};
use super::run::{BlockSet, Run};
use super::tasks::PerThread;
use crate::bitstream::record::HEAD;
use crate::bitstream::write::{BlockLabel, LONGEST_WRITTEN_BLOCK, write_block};
use crate::simd::{Engine, prefetch_all};

/// What a block takes besides its cells: its header, and half a word of padding on average.
const BLOCK_BITS: i32 = 8 * HEAD as i32 + 16;

/// The records of one run. Their counters are 0, since they may serve in many frames.
pub(super) struct Records {
    /// The index in the frame of the run's first block.
    first_block: usize,
    /// The records back to back, in any order.
    bytes: Vec<u8>,
    /// Where in `bytes` each block's record begins.
    starts: [u16; RUN],
    /// The length of each block's record, which is 0 for a block that is not sent.
    lens: [u16; RUN],
}

impl Records {
    pub(super) fn new(first_block: usize, blocks: usize) -> Self {
        let bytes = Vec::with_capacity(blocks * LONGEST_WRITTEN_BLOCK);
        Self { first_block, bytes, starts: [0; RUN], lens: [0; RUN] }
    }

    /// The bytes of all the records.
    pub(super) fn len(&self) -> usize {
        self.bytes.len()
    }

    pub(super) fn len_of(&self, block: usize) -> usize {
        usize::from(self.lens[block])
    }

    /// The blocks that are sent, from left to right, each with its index in the frame.
    pub(super) fn sent(&self) -> impl Iterator<Item = (usize, &[u8])> {
        let sent = BlockSet::first(RUN).filter(|block| self.lens[block] != 0);
        sent.iter().map(|block| (self.first_block + block, self.record(block)))
    }

    /// Replaces the record of `block` with the one in `other`.
    pub(super) fn adopt(&mut self, block: usize, other: &Self) {
        let (start, len) = (self.starts[block], self.lens[block]);
        self.bytes.drain(usize::from(start)..usize::from(start + len));
        self.starts.iter_mut().filter(|later| **later > start).for_each(|later| *later -= len);
        (self.starts[block], self.lens[block]) = (self.bytes.len() as u16, other.lens[block]);
        self.bytes.extend_from_slice(other.record(block));
    }

    pub(super) fn prefetch(&self) {
        prefetch_all(&self.bytes);
    }

    fn record(&self, block: usize) -> &[u8] {
        &self.bytes[usize::from(self.starts[block])..][..self.len_of(block)]
    }

    fn clear(&mut self) {
        self.bytes.clear();
        (self.starts, self.lens) = ([0; RUN], [0; RUN]);
    }
}

/// The settings that all blocks of a frame are coded with.
pub(super) struct Coder<'a> {
    pub(super) engine: Engine,
    pub(super) search: &'static Search,
    /// The most bytes that one record may take.
    pub(super) block_limit: usize,
    pub(super) scratch: &'a PerThread<Quantiser>,
}

impl Coder<'_> {
    /// Codes `blocks` of a run in a band of this `kind`, each at its step, in place of all that
    /// `records` held. A block's record does not depend on which others are coded with it.
    pub(super) fn code(
        &self,
        run: &Run,
        kind: usize,
        mut blocks: BlockSet,
        mut log_steps: [i32; RUN],
        records: &mut Records,
    ) {
        let mut quantiser = self.scratch.mine();
        // The new records will take about the memory of the old ones, which has left the cache.
        records.prefetch();
        prefetch_all(&run.peaks);
        records.clear();
        blocks = blocks.filter(|block| run.detailed.contains(block));
        // The quantiser takes all the blocks of one step at once.
        while let Some(log_step) = blocks.iter().next().map(|block| log_steps[block]) {
            let together = blocks.filter(|block| log_steps[block] == log_step);
            let step = Step::new(log_step, band_unit(kind), run.largest_peak);
            let search = if step.is_too_coarse { &Search::FINE_SCALES } else { self.search };
            let input = (&run.coefficients, &run.peaks[..]);
            let coded = quantiser.run(self.engine, input, together, step, search);
            for (block, cells) in coded.blocks().enumerate().filter(|b| together.contains(b.0)) {
                let start = records.bytes.len();
                if step.pays_for(BLOCK_BITS, cells.gain) {
                    let index = records.first_block + block;
                    let label = BlockLabel { index, counter: 0, quant_code: step.quant_code };
                    write_block(label, cells.cells, cells.planes, &mut records.bytes);
                }
                let len = records.bytes.len() - start;
                if len > self.block_limit {
                    records.bytes.truncate(start);
                    log_steps[block] += OCTAVE / 4;
                } else {
                    (records.starts[block], records.lens[block]) = (start as u16, len as u16);
                    blocks.remove(block);
                }
            }
        }
    }
}
