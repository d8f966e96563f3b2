//! A run: the coefficients of up to 16 blocks that lie side by side in one band.

use std::mem;

use super::dwt::{Coefficients, RUN};
use super::estimate::Histogram;
use super::quant::{self, FLAT_PEAK, Peaks};
use crate::simd::{Engine, prefetch_all};

/// A set of the blocks of one run.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) struct BlockSet(u16);

impl BlockSet {
    pub(super) const EMPTY: Self = Self(0);

    /// The first `count` blocks, where `count` is 1 to [`RUN`].
    pub(super) fn first(count: usize) -> Self {
        Self(u16::MAX >> (RUN - count))
    }

    pub(super) fn len(self) -> usize {
        self.0.count_ones() as usize
    }

    pub(super) fn contains(self, block: usize) -> bool {
        self.0 >> block & 1 == 1
    }

    pub(super) fn insert(&mut self, block: usize) {
        self.0 |= 1 << block;
    }

    pub(super) fn remove(&mut self, block: usize) {
        self.0 &= !(1 << block);
    }

    pub(super) fn without(self, other: Self) -> Self {
        Self(self.0 & !other.0)
    }

    pub(super) fn filter(self, keep: impl Fn(usize) -> bool) -> Self {
        Self(self.iter().fold(0, |kept, block| kept | u16::from(keep(block)) << block))
    }

    /// The blocks from left to right.
    pub(super) fn iter(mut self) -> impl Iterator<Item = usize> {
        std::iter::from_fn(move || {
            let block = (self.0 != 0).then(|| self.0.trailing_zeros() as usize)?;
            self.0 &= self.0 - 1;
            Some(block)
        })
    }
}

pub(super) struct Run {
    pub(super) coefficients: Coefficients,
    /// The peaks of each block's cells.
    pub(super) peaks: Vec<Peaks>,
    /// The same in the frame before. They mean something only for the blocks in `changed`.
    previous_peaks: Vec<Peaks>,
    /// The largest of all the peaks.
    pub(super) largest_peak: i16,
    pub(super) histogram: Histogram,
    /// The blocks that are not flat, and so are sent if the step is fine enough.
    pub(super) detailed: BlockSet,
    /// The blocks whose coefficients differ from those of the frame before.
    pub(super) changed: BlockSet,
}

impl Run {
    pub(super) fn new(blocks: usize) -> Self {
        Self {
            coefficients: Coefficients::new(blocks),
            peaks: vec![Peaks::default(); blocks],
            previous_peaks: vec![Peaks::default(); blocks],
            largest_peak: 0,
            histogram: Histogram::EMPTY,
            detailed: BlockSet::EMPTY,
            changed: BlockSet::EMPTY,
        }
    }

    pub(super) fn blocks(&self) -> BlockSet {
        BlockSet::first(self.peaks.len())
    }

    /// Asks for the memory that [`replace`](Self::replace) reads and writes beside the coefficients.
    pub(super) fn prefetch_peaks(&self) {
        prefetch_all(&self.peaks);
        prefetch_all(&self.previous_peaks);
    }

    /// Takes the coefficients of a new frame, and leaves the old ones in their place. Those beyond
    /// the `visible` width and height become zeros.
    pub(super) fn replace(
        &mut self,
        engine: Engine,
        other: &mut Coefficients,
        visible: (usize, usize),
    ) {
        mem::swap(&mut self.coefficients, other);
        mem::swap(&mut self.peaks, &mut self.previous_peaks);
        self.zero_beyond(visible);
        quant::peaks(engine, &self.coefficients, &mut self.peaks);

        let (was_detailed, blocks) = (self.detailed, self.blocks());
        (self.largest_peak, self.detailed) = (0, BlockSet::EMPTY);
        for (block, peaks) in self.peaks.iter().enumerate() {
            let peak = peaks.iter().fold(0, |peak, &cell| cell.max(peak));
            self.largest_peak = self.largest_peak.max(peak);
            if peak > FLAT_PEAK {
                self.detailed.insert(block);
            }
        }
        self.histogram = Histogram::of(self.detailed.iter().map(|block| &self.peaks[block]));
        // The peaks nearly always show a change, so the old coefficients are seldom read.
        self.changed = blocks.filter(|block| match self.detailed.contains(block) {
            true => self.peaks[block] != self.previous_peaks[block] || self.differs(other, block),
            false => was_detailed.contains(block),
        });
    }

    /// How many cells of `block` have detail and seem to be as they were in the frame before. These
    /// would flicker if the block's step changed.
    pub(super) fn still_cells(&self, block: usize) -> usize {
        let before = if self.changed.contains(block) { &self.previous_peaks } else { &self.peaks };
        let pairs = self.peaks[block].iter().zip(&before[block]);
        pairs.filter(|&(&peak, &before)| peak > FLAT_PEAK && peak == before).count()
    }

    fn differs(&self, other: &Coefficients, block: usize) -> bool {
        let mut rows = self.coefficients.rows.iter().zip(other.rows.iter());
        rows.any(|(new, old)| new.0[32 * block..][..32] != old.0[32 * block..][..32])
    }

    fn zero_beyond(&mut self, (width, height): (usize, usize)) {
        let Coefficients { rows, blocks } = &mut self.coefficients;
        let end = 32 * *blocks;
        for (y, row) in rows.iter_mut().enumerate() {
            let first = if y < height { width } else { 0 };
            if first < end {
                row.0[first..end].fill(0);
            }
        }
    }
}
