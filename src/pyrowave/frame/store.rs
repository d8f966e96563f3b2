//! One frame, gathered record by record into memory of its own.

use crate::Result;
use crate::dequant::{self, ABSENT};
use crate::execution::Engine;
use crate::pyrowave::bitstream::layout::LEVELS;
use crate::pyrowave::bitstream::record::{Record, differ, two_headers};
use crate::pyrowave::{BlockCounts, Frame, FrameHeader, Options};

/// The most that a block can use: its header, and for 16 cells the tables, 18 planes and signs.
const LONGEST_BLOCK: usize = 8 + 16 * (3 + 8 * 18 + 8);

/// Keeps the first sound copy of each block, so its size is bounded by the frame's layout.
#[derive(Debug)]
pub(crate) struct Store {
    engine: Engine,
    max_pixels: u64,
    header: Option<FrameHeader>,
    counts: BlockCounts,
    /// As long as the layout once the header is known, and as long as needed before.
    offsets: Vec<u32>,
    payload: Vec<u8>,
}

impl Store {
    pub(crate) fn new(options: Options) -> Result<Self> {
        Ok(Self {
            engine: options.execution.engine_among(crate::execution::FLOAT_AND_FIXED)?,
            max_pixels: options.max_pixels,
            header: None,
            counts: BlockCounts::default(),
            offsets: Vec::new(),
            payload: Vec::new(),
        })
    }

    /// An empty store with as much room as this one.
    pub(crate) fn sibling(&self) -> Self {
        Self {
            header: None,
            counts: BlockCounts::default(),
            offsets: Vec::with_capacity(self.offsets.capacity()),
            payload: Vec::with_capacity(self.payload.capacity()),
            ..*self
        }
    }

    pub(crate) fn clear(&mut self) {
        self.header = None;
        self.counts = BlockCounts::default();
        self.offsets.clear();
        self.payload.clear();
    }

    pub(crate) fn header(&self) -> Option<FrameHeader> {
        self.header
    }

    pub(crate) fn counts(&self) -> BlockCounts {
        self.counts
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.header.is_some() && self.counts.missing() == 0
    }

    pub(crate) fn frame(&self) -> Option<Frame<'_>> {
        let Self { counts, ref offsets, ref payload, .. } = *self;
        Some(Frame { header: self.header?, counts, offsets, payload })
    }

    /// Whether every block of the coarsest level is there.
    pub(crate) fn has_coarsest_level(&self, header: FrameHeader) -> bool {
        let bands = header.shape.bands().take_while(|band| band.level == LEVELS - 1);
        bands.flat_map(|band| band.blocks).all(|index| self.holds(index))
    }

    /// Whether a block of this number would be kept.
    #[inline]
    pub(crate) fn wants(&self, index: usize) -> bool {
        index < self.index_limit() && !self.holds(index)
    }

    #[inline]
    fn holds(&self, index: usize) -> bool {
        self.offsets.get(index).is_some_and(|&offset| offset != ABSENT)
    }

    #[inline]
    fn index_limit(&self) -> usize {
        match self.header {
            Some(_) => self.offsets.len(),
            // Three planes of 32x32 blocks, and more than the overhang at the bands' edges adds.
            None => (self.max_pixels.min(1 << 28) * 3 / 1024) as usize + (1 << 14),
        }
    }

    /// Checks what the walk over the records could not. `bytes` begins with `record`.
    #[inline]
    pub(crate) fn check(&self, record: Record<'_>, bytes: &[u8]) -> Result<()> {
        match record {
            Record::Header(header) => header.shape.within(self.max_pixels).map(drop),
            Record::Block { .. } => dequant::check(self.engine, bytes, 0),
        }
    }

    /// Checks a record and keeps it, whatever its counter is. `bytes` begins with `record`.
    #[inline]
    pub(crate) fn add(&mut self, record: Record<'_>, bytes: &[u8]) -> Result<()> {
        match record {
            Record::Header(header) => {
                self.check(record, bytes)?;
                if self.header.is_some_and(|held| differ(held, header)) {
                    return Err(two_headers());
                }
                self.keep_header(header);
            }
            Record::Block { index, bytes: block, .. } => {
                if self.wants(index) {
                    self.check(record, bytes).inspect_err(|_| self.reject())?;
                }
                self.keep_block(index, block);
            }
        }
        Ok(())
    }

    /// Takes a header that passed [`check`](Self::check), unless there is one already.
    pub(crate) fn keep_header(&mut self, header: FrameHeader) {
        if self.header.is_some() {
            return;
        }
        let blocks = header.shape.block_count();
        let beyond = self.offsets.iter().skip(blocks).filter(|&&offset| offset != ABSENT).count();
        self.offsets.resize(blocks, ABSENT);
        self.counts.received -= beyond as u32;
        self.counts.rejected = self.counts.rejected.saturating_add(beyond as u32);
        self.counts.announced = header.blocks;
        self.header = Some(header);
    }

    /// Stands in for a lost header, with a block count that leaves the frame partial.
    pub(crate) fn assume_header(&mut self, header: FrameHeader) {
        self.keep_header(header);
        self.counts.announced = header.blocks.max(self.counts.received + 1);
        // A header that announced more than its layout holds could not be read back.
        let blocks = self.counts.announced.min(self.offsets.len() as u32);
        self.header = Some(FrameHeader { blocks, ..header });
    }

    /// Takes a block that passed [`check`](Self::check), or counts one that is not wanted.
    #[inline]
    pub(crate) fn keep_block(&mut self, index: usize, block: &[u8]) {
        if !self.wants(index) {
            self.count_unwanted(index);
            return;
        }
        if index >= self.offsets.len() {
            self.offsets.resize(index + 1, ABSENT);
        }
        let start = self.payload.len();
        self.offsets[index] = (start / 4) as u32;
        self.counts.received += 1;
        self.payload.extend_from_slice(&block[..block.len().min(LONGEST_BLOCK)]);
        if block.len() > LONGEST_BLOCK {
            let field = u16::from(block[3] & 0xf0) << 8 | (LONGEST_BLOCK / 4) as u16;
            self.payload[start + 2..start + 4].copy_from_slice(&field.to_le_bytes());
        }
    }

    #[inline]
    fn count_unwanted(&mut self, index: usize) {
        if self.holds(index) {
            self.counts.repeated = self.counts.repeated.saturating_add(1);
        } else {
            self.reject();
        }
    }

    fn reject(&mut self) {
        self.counts.rejected = self.counts.rejected.saturating_add(1);
    }
}
