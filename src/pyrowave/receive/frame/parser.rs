//! From a whole frame in a slice to a [`Frame`].

use rayon::prelude::*;

use super::checked::{BlockCounts, Frame};
use super::checker::Checker;
use super::store::{Salvaged, Store};
use crate::bitstream::record::{FrameHeader, Record, differ, no_header, records};
use crate::dequant::ABSENT;
use crate::pyrowave::options::Options;
use crate::{Error, Result};

/// Indexes a clean frame where it lies. Any other goes through a [`Store`], which has the rules.
#[derive(Debug, Default)]
pub(crate) struct Parser {
    options: Options,
    offsets: Vec<u32>,
    store: Option<Store>,
}

impl Parser {
    pub(crate) fn new(options: Options) -> Self {
        Self { options, offsets: Vec::new(), store: None }
    }

    /// The header of the frame in `bytes`, if it is within the limit.
    pub(crate) fn header(&self, bytes: &[u8]) -> Result<FrameHeader> {
        let header = FrameHeader::peek(bytes)?.ok_or_else(|| no_header().offset_by(0))?;
        header.shape.within(self.options.max_pixels).map_err(|error| error.offset_by(0))?;
        Ok(header)
    }

    /// The frame in `bytes`, if nothing in it is malformed.
    pub(crate) fn parse<'a>(&'a mut self, bytes: &'a [u8]) -> Result<Frame<'a>> {
        let (frame, fault) = self.salvage(bytes)?;
        fault.map_or(Ok(frame), Err)
    }

    /// The sound blocks of the frame in `bytes`, and the first fault among the rest.
    /// It fails only if there is no usable header.
    pub(crate) fn salvage<'a>(&'a mut self, bytes: &'a [u8]) -> Result<Salvaged<'a>> {
        if bytes.len() as u64 / 4 >= u64::from(ABSENT) {
            return Err(Error::limit("a frame must be shorter than 16 GiB"));
        }
        let checker = Checker::new(self.options)?;
        let header = self.header(bytes)?;

        if let Some(received) = self.index(bytes, header)
            && self.are_sound(checker, bytes)
        {
            let counts = BlockCounts { announced: header.blocks, received, ..Default::default() };
            return Ok((Frame::new(header, counts, &self.offsets, bytes), None));
        }
        let store = self.store.get_or_insert_with(|| Store::with_checker(checker));
        store.clear();
        store.add_packet(0, bytes);
        store.salvaged(0)
    }

    /// Finds the blocks and counts them, if each has a place of its own in the layout.
    fn index(&mut self, bytes: &[u8], header: FrameHeader) -> Option<u32> {
        self.offsets.clear();
        self.offsets.resize(header.shape.block_count(), ABSENT);
        // Each record says where the next is, so the walk would wait for one cache miss after
        // another. Touching every line first lets the misses overlap.
        std::hint::black_box(bytes.iter().step_by(64).fold(0, |any, byte| any | byte));
        let mut received = 0;
        for record in records(bytes) {
            match record.ok()? {
                (_, Record::Header(other)) if differ(header, other) => return None,
                (_, Record::Header(_)) => {}
                (at, Record::Block(block)) => {
                    *self.offsets.get_mut(block.index()).filter(|o| **o == ABSENT)? =
                        (at / 4) as u32;
                    received += 1;
                }
            }
        }
        Some(received)
    }

    fn are_sound(&self, checker: Checker, bytes: &[u8]) -> bool {
        const BLOCKS_PER_TASK: usize = 256;
        if self.options.execution.threads() > 1 {
            self.offsets.par_chunks(BLOCKS_PER_TASK).all(|task| checker.are_sound(bytes, task))
        } else {
            checker.are_sound(bytes, &self.offsets)
        }
    }
}
