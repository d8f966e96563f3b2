//! A frame as the decoder takes it.

use std::time::Duration;

use crate::Error;
use crate::bitstream::record::{BlockRecord, FrameHeader};

/// What became of a frame's blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BlockCounts {
    /// How many the frame header says were sent.
    pub announced: u32,
    /// How many different ones arrived and will be decoded. One that came in parts counts once.
    pub received: u32,
    /// Further copies of those. The first sound copy wins.
    pub repeated: u32,
    /// Those that were skipped: beyond the frame's layout, damaged, or parts that do not fit.
    pub rejected: u32,
    /// Those that did not arrive and were taken from the frame before. They still count as missing.
    pub concealed: u32,
}

impl BlockCounts {
    /// How many of the announced blocks did not arrive. Unless concealed, they decode as zeros.
    pub fn missing(self) -> u32 {
        self.announced.saturating_sub(self.received)
    }
}

/// A frame that has been checked, so that decoding it cannot fail.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(crate) header: FrameHeader,
    pub(crate) counts: BlockCounts,
    /// For each block of the layout, `dequant::ABSENT` or a word offset that passed the check.
    pub(crate) offsets: &'a [u32],
    pub(crate) payload: &'a [u8],
    timestamp: Option<Duration>,
    fault: Option<&'a Error>,
}

impl<'a> Frame<'a> {
    pub(crate) fn new(
        header: FrameHeader,
        counts: BlockCounts,
        offsets: &'a [u32],
        payload: &'a [u8],
    ) -> Self {
        Self { header, counts, offsets, payload, timestamp: None, fault: None }
    }

    pub(crate) fn with_timestamp(self, timestamp: Option<Duration>) -> Self {
        Self { timestamp, ..self }
    }

    pub(crate) fn with_fault(self, fault: Option<&'a Error>) -> Self {
        Self { fault, ..self }
    }

    /// Its size, colour and counter.
    pub fn header(&self) -> FrameHeader {
        self.header
    }

    /// What became of its blocks.
    pub fn counts(&self) -> BlockCounts {
        self.counts
    }

    /// When the frame is to be shown, counted from the first frame of its stream.
    ///
    /// Matroska stores a time for each frame, so there may be gaps. In the other containers the time
    /// follows from the frame rate. It never goes back, not even where files were joined. There is
    /// none for a stream without a rate, or for a frame from an [`Assembler`](crate::pyrowave::Assembler).
    pub fn timestamp(&self) -> Option<Duration> {
        self.timestamp
    }

    /// The first damage that a reader found in it. Only [`Options::salvage`](crate::pyrowave::Options::salvage)
    /// lets such a frame through.
    pub fn fault(&self) -> Option<&'a Error> {
        self.fault
    }

    /// The records of the blocks that will be decoded, coarsest first. After
    /// [`FrameHeader::to_bytes`], they make a whole frame.
    pub fn blocks(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let frame = *self;
        (0..self.offsets.len()).filter_map(move |index| frame.block(index))
    }

    /// The record of the block `index`, unless it is absent or beyond the layout.
    fn block(&self, index: usize) -> Option<&'a [u8]> {
        self.record(index).map(BlockRecord::bytes)
    }

    pub(crate) fn record(&self, index: usize) -> Option<BlockRecord<'a>> {
        BlockRecord::at(self.payload, *self.offsets.get(index)?)
    }
}
