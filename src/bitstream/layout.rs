//! The bands of a frame, and the numbers of their blocks.

use std::ops::Range;

use super::block::BLOCK;
use crate::bitstream::Shape;

/// Level 0 is the finest.
pub(crate) const LEVELS: usize = 5;

impl Shape {
    /// The size of every band of `level`.
    pub(crate) fn band_size(self, level: usize) -> (usize, usize) {
        let coded = |side: usize| side.next_multiple_of(32).max(128);
        (coded(self.width()) >> (level + 1), coded(self.height()) >> (level + 1))
    }

    /// Every coded band, in the order of the block numbers.
    pub(crate) fn bands(self) -> impl Iterator<Item = Band> {
        let mut next_block = 0;
        (0..LEVELS)
            .rev()
            .flat_map(|level| (0..3).map(move |component| (level, component)))
            .filter(move |&(level, component)| level >= self.last_level(component))
            .flat_map(|(level, component)| {
                let first = usize::from(level != LEVELS - 1);
                (first..4).map(move |kind| (level, component, kind))
            })
            .map(move |(level, component, kind)| {
                let (width, height) = self.band_size(level);
                let first_block = next_block;
                next_block += width.div_ceil(BLOCK) * height.div_ceil(BLOCK);
                Band { level, component, kind, width, height, blocks: first_block..next_block }
            })
    }

    /// The indices of the blocks of `component` (0 to 2) at `level` (0, the finest, to 4). The range
    /// is empty where there are none.
    pub fn level_blocks(self, level: usize, component: usize) -> Range<usize> {
        let bands = self.bands().filter(|band| (band.level, band.component) == (level, component));
        bands.map(|band| band.blocks).reduce(|first, last| first.start..last.end).unwrap_or(0..0)
    }

    /// How many blocks a frame can have.
    pub fn block_count(self) -> usize {
        // Every header record asks this, and a walk over the bands costs many times more.
        let of_level = |level| {
            let (width, height) = self.band_size(level);
            let components = if level < self.last_level(1) { 1 } else { 3 };
            let kinds = if level == LEVELS - 1 { 4 } else { 3 };
            components * kinds * width.div_ceil(BLOCK) * height.div_ceil(BLOCK)
        };
        (0..LEVELS).map(of_level).sum()
    }
}

/// One coded band of a frame.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(crate) struct Band {
    pub(crate) level: usize,
    pub(crate) component: usize,
    /// 0 for LL, which only the coarsest level codes, then HL, LH and HH.
    pub(crate) kind: usize,
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// The numbers of its blocks, row by row.
    pub(crate) blocks: Range<usize>,
}

impl Band {
    /// The column and row of the block `index`, which is one of this band's.
    fn place(&self, index: usize) -> (usize, usize) {
        let (within, columns) = (index - self.blocks.start, self.width.div_ceil(BLOCK));
        (within % columns, within / columns)
    }

    /// The ballot bits of those cells of the block `index` that do not lie wholly in the overhang.
    pub(crate) fn cells_inside(&self, index: usize) -> u16 {
        let (x, y) = self.place(index);
        let cells = |side: usize, block: usize| (side - block * BLOCK).div_ceil(BLOCK / 4).min(4);
        let row = (1u16 << cells(self.width, x)) - 1;
        (0..cells(self.height, y)).map(|y| row << (4 * y)).sum()
    }

    /// This band's blocks that cover the same part of the picture as the block `index` of `other`.
    pub(crate) fn blocks_over(&self, other: &Band, index: usize) -> impl Iterator<Item = usize> {
        let (x, y) = other.place(index);
        let (columns, rows) = (self.width.div_ceil(BLOCK), self.height.div_ceil(BLOCK));
        let span = |at: usize, end: usize| {
            (at << other.level) >> self.level
                ..((at + 1) << other.level).div_ceil(1 << self.level).min(end)
        };
        let (xs, first) = (span(x, columns), self.blocks.start);
        span(y, rows).flat_map(move |y| xs.clone().map(move |x| first + y * columns + x))
    }
}
