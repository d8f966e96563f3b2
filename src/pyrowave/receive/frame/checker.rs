//! The checks that the walk over the records leaves out.

use crate::Result;
use crate::bitstream::record::{BlockRecord, FrameHeader, Record, records};
use crate::dequant;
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

    /// Whether every block among the records in the first `len` bytes is sound.
    #[inline]
    pub(crate) fn are_sound(self, bytes: &[u8], len: usize) -> bool {
        records(&bytes[..len]).all(|record| match record {
            // With the bytes after it, the last block's loads need no padding.
            Ok((at, Record::Block(_))) => dequant::check(self.engine, &bytes[at..], 0).is_ok(),
            other => other.is_ok(),
        })
    }

    /// A number of blocks that no frame within the limit reaches.
    pub(crate) fn most_blocks(self) -> usize {
        // Three planes of 32x32 blocks, and more than the overhang at the bands' edges adds.
        (self.max_pixels.min(1 << 28) * 3 / 1024) as usize + (1 << 14)
    }
}
