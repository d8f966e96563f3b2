//! A frame whose blocks have been found and checked, and the parser that makes one from a slice.

mod resend;
pub(crate) mod store;

use rayon::prelude::*;

use crate::dequant::{self, ABSENT};
use crate::pyrowave::bitstream::record::{Record, differ, no_header, records, two_headers};
use crate::pyrowave::{FrameHeader, Options};
use crate::{Error, Result};

/// What became of a frame's blocks.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct BlockCounts {
    /// How many the frame header says were sent.
    pub announced: u32,
    /// How many different ones arrived and will be decoded.
    pub received: u32,
    /// Further copies of those. The first copy wins.
    pub repeated: u32,
    /// Those that were skipped: beyond the frame's layout, or damaged.
    pub rejected: u32,
}

impl BlockCounts {
    /// How many of the announced blocks are not there, and decode as zeros.
    pub fn missing(self) -> u32 {
        self.announced.saturating_sub(self.received)
    }
}

/// A frame that has been checked, so that decoding it cannot fail.
#[derive(Clone, Copy, Debug)]
pub struct Frame<'a> {
    pub(crate) header: FrameHeader,
    pub(crate) counts: BlockCounts,
    /// For each block of the layout, [`ABSENT`] or a word offset that passed [`dequant::check`].
    pub(crate) offsets: &'a [u32],
    pub(crate) payload: &'a [u8],
}

impl Frame<'_> {
    /// Its size, colour and counter.
    pub fn header(&self) -> FrameHeader {
        self.header
    }

    /// What became of its blocks.
    pub fn counts(&self) -> BlockCounts {
        self.counts
    }
}

/// Indexes whole frames where they lie, without copying them.
#[derive(Debug, Default)]
pub(crate) struct Parser {
    options: Options,
    offsets: Vec<u32>,
}

impl Parser {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, offsets: Vec::new() }
    }

    /// The frame in `bytes`, if nothing in it is malformed.
    pub(crate) fn parse<'a>(&'a mut self, bytes: &'a [u8]) -> Result<Frame<'a>> {
        let (frame, damage) = self.salvage(bytes)?;
        damage.map_or(Ok(frame), Err)
    }

    /// The sound blocks of the frame in `bytes`, and the first fault among the rest.
    /// It fails only if there is no usable header.
    pub(crate) fn salvage<'a>(&'a mut self, bytes: &'a [u8]) -> Result<(Frame<'a>, Option<Error>)> {
        if bytes.len() as u64 / 4 >= u64::from(ABSENT) {
            return Err(Error::limit("a frame must be shorter than 16 GiB"));
        }
        let header = FrameHeader::peek(bytes)?.ok_or_else(|| no_header().offset_by(0))?;
        header.shape.within(self.options.max_pixels).map_err(|error| error.offset_by(0))?;

        let mut counts = BlockCounts { announced: header.blocks, ..BlockCounts::default() };
        let bad_record = self.index(bytes, header, &mut counts).err();
        let (dropped, bad_block) = self.drop_malformed_blocks(bytes)?;
        counts.received -= dropped;
        counts.rejected += dropped;
        // Indexing stops at a bad record, so a bad block comes before it.
        Ok((
            Frame { header, counts, offsets: &self.offsets, payload: bytes },
            bad_block.or(bad_record),
        ))
    }

    fn index(&mut self, bytes: &[u8], header: FrameHeader, counts: &mut BlockCounts) -> Result<()> {
        self.offsets.clear();
        self.offsets.resize(header.shape.block_count(), ABSENT);
        // Each record says where the next is, so the walk would wait for one cache miss after
        // another. Touching every line first lets the misses overlap.
        std::hint::black_box(bytes.iter().step_by(64).fold(0, |any, byte| any | byte));
        for record in records(bytes) {
            match record? {
                (at, Record::Header(other)) => {
                    if differ(header, other) {
                        return Err(two_headers().offset_by(at as u64));
                    }
                }
                (at, Record::Block { index, .. }) => match self.offsets.get_mut(index) {
                    None => counts.rejected += 1,
                    Some(offset @ &mut ABSENT) => {
                        *offset = (at / 4) as u32;
                        counts.received += 1;
                    }
                    Some(_) => counts.repeated += 1,
                },
            }
        }
        Ok(())
    }

    /// Returns how many there were, and the fault of the one that lies first.
    fn drop_malformed_blocks(&mut self, bytes: &[u8]) -> Result<(u32, Option<Error>)> {
        const BLOCKS_PER_TASK: usize = 256;
        let execution = self.options.execution;
        let engine = execution.engine_among(crate::execution::FLOAT_AND_FIXED)?;
        let merge = |(a, first): (u32, Option<Error>), (b, second): (u32, Option<Error>)| {
            (a + b, first.into_iter().chain(second).min_by_key(Error::byte))
        };
        let sift = |offsets: &mut [u32]| {
            let mut faults = (0, None);
            for offset in offsets.iter_mut().filter(|offset| **offset != ABSENT) {
                if let Err(error) = dequant::check(engine, bytes, *offset) {
                    *offset = ABSENT;
                    faults = merge(faults, (1, Some(error)));
                }
            }
            faults
        };
        Ok(if execution.threads() > 1 {
            self.offsets.par_chunks_mut(BLOCKS_PER_TASK).map(sift).reduce(|| (0, None), merge)
        } else {
            sift(&mut self.offsets)
        })
    }
}
