//! From a whole frame in a slice to a [`Frame`].

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::checked::{BlockCounts, Frame};
use super::checker::Checker;
use super::store::{Salvaged, Store};
use crate::bitstream::record::{FrameHeader, Record, differ, records};
use crate::dequant::ABSENT;
use crate::pyrowave::options::Options;
use crate::{Error, Result};

/// A frame is walked and checked in parts of about this many bytes.
const PART: usize = 48 << 10;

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
        FrameHeader::peek_within(bytes, self.options.max_pixels)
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

        if let Some(received) = self.index_and_check(bytes, header, checker) {
            let counts = BlockCounts { announced: header.blocks, received, ..Default::default() };
            return Ok((Frame::new(header, counts, &self.offsets, bytes), None));
        }
        let store = self.store.get_or_insert_with(|| Store::with_checker(checker));
        store.clear();
        store.add_packet(0, bytes);
        store.salvaged(0)
    }

    /// Finds the blocks and counts them, if each is sound and has a place of its own in the layout.
    /// Only one thread can walk the records, so the others check what it has passed.
    fn index_and_check(
        &mut self,
        bytes: &[u8],
        header: FrameHeader,
        checker: Checker,
    ) -> Option<u32> {
        let is_damaged = AtomicBool::new(false);
        let check = |part: Range<usize>| {
            if !checker.are_sound(&bytes[part.start..], part.len()) {
                is_damaged.store(true, Relaxed);
            }
        };
        let received = if self.options.execution.threads() > 1 && bytes.len() > PART {
            rayon::in_place_scope(|scope| {
                self.index(bytes, header, |part| match part.end < bytes.len() {
                    true => scope.spawn(|_| check(part)),
                    false => check(part),
                })
            })
        } else {
            self.index(bytes, header, check)
        };
        received.filter(|_| !is_damaged.into_inner())
    }

    /// Fills the offsets, and gives `passed` the range of each part's records.
    fn index(
        &mut self,
        bytes: &[u8],
        header: FrameHeader,
        mut passed: impl FnMut(Range<usize>),
    ) -> Option<u32> {
        self.offsets.clear();
        self.offsets.resize(header.shape.block_count(), ABSENT);
        let (mut received, mut start) = (0, 0);
        while start < bytes.len() {
            // Each record says where the next is, so the walk would wait for one cache miss after
            // another. Touching every line first lets the misses overlap.
            let lines = bytes[start..].iter().step_by(64).take(PART / 64);
            std::hint::black_box(lines.fold(0, |any, byte| any | byte));
            let mut end = start;
            for record in records(&bytes[start..]) {
                let (_, record) = record.ok()?;
                match record {
                    Record::Header(other) if differ(header, other) => return None,
                    Record::Header(_) => {}
                    Record::Block(block) => {
                        *self.offsets.get_mut(block.index()).filter(|o| **o == ABSENT)? =
                            (end / 4) as u32;
                        received += 1;
                    }
                }
                end += record.len();
                if end - start >= PART {
                    break;
                }
            }
            passed(start..end);
            start = end;
        }
        Some(received)
    }
}
