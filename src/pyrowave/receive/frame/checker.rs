//! The checks that the walk over the records leaves out.

use crate::Result;
use crate::bitstream::record::{BlockRecord, FrameHeader};
use crate::dequant::{self, ABSENT};
use crate::pyrowave::options::Options;
use crate::simd::{Engine, FLOAT_AND_FIXED};

/// Holds blocks against their own lengths, and headers against the pixel limit.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Checker {
    engine: Engine,
    max_pixels: u64,
}

impl Checker {
    pub(crate) fn new(options: Options) -> Result<Self> {
        let engine = options.execution.engine_among(FLOAT_AND_FIXED)?;
        Ok(Self { engine, max_pixels: options.max_pixels })
    }

    pub(crate) fn header(self, header: FrameHeader) -> Result<()> {
        header.shape.within(self.max_pixels).map(drop)
    }

    #[inline]
    pub(crate) fn block(self, block: BlockRecord<'_>) -> Result<()> {
        dequant::check(self.engine, block.onward(), 0)
    }

    /// Whether every block at one of these word offsets is sound. Some may be [`ABSENT`].
    #[inline]
    pub(crate) fn are_sound(self, payload: &[u8], offsets: &[u32]) -> bool {
        let mut present = offsets.iter().filter(|&&offset| offset != ABSENT);
        present.all(|&offset| dequant::check(self.engine, payload, offset).is_ok())
    }

    /// More blocks than any frame within the limit has.
    pub(crate) fn most_blocks(self) -> usize {
        // Three planes of 32x32 blocks, and more than the overhang at the bands' edges adds.
        (self.max_pixels.min(1 << 28) * 3 / 1024) as usize + (1 << 14)
    }
}
