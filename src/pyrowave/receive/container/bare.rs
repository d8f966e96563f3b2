//! Frames back to back, each with its header first.
//!
//! A header that differs from the last begins a frame. An equal one may be a repeat within a frame,
//! or begin the next of a stream whose counter stands still. The blocks after it tell.

use std::mem;

use super::found::{Bookmark, Found};
use crate::bitstream::record::{BlockRecord, Claim, FrameHeader, HEAD, Record};
use crate::pyrowave::receive::frame::store::{Relation, Store};
use crate::pyrowave::receive::transport::input::{Input, Stop};
use crate::pyrowave::receive::transport::padded::PADDING;
use crate::{Error, Reason};

#[derive(Debug)]
pub(super) struct BareFrames {
    frame: Store,
    start: u64,
    /// A header equal to that of `frame`, and the repeated blocks that have followed it. They may turn out
    /// to be the next frame, or only repeats.
    again: Store,
    again_start: u64,
    copies: u32,
    /// Whether the input has ended or had a malformed record, after which no other can be found.
    is_over: bool,
    /// The fault of a frame that has nothing else.
    last_fault: Option<Error>,
}

impl BareFrames {
    pub(super) fn new(like: &Store) -> Self {
        Self {
            frame: like.sibling(),
            start: 0,
            again: like.sibling(),
            again_start: 0,
            copies: 0,
            is_over: false,
            last_fault: None,
        }
    }

    /// A frame that has ended is swapped into `ended`.
    pub(super) fn next(
        &mut self,
        input: &mut Input<'_>,
        ended: &mut Store,
    ) -> Result<Option<(Found, Bookmark)>, Stop> {
        while !self.is_over {
            let at = input.position();
            let record = match self.record(input) {
                Ok(Some(record)) => record,
                Ok(None) => break,
                Err(Stop::Starved(wanted)) => return Err(Stop::Starved(wanted)),
                Err(Stop::Fault(fault)) => {
                    self.give_up(fault, input.peek(HEAD).unwrap_or_default());
                    break;
                }
            };
            let ends_frame = match record {
                Record::Header(header) if self.frame.header().is_some_and(|h| h != header) => {
                    self.take_back_copies();
                    return Ok(Some(self.end_frame(ended)));
                }
                Record::Header(header) => self.take_header(at, header),
                Record::Block(block) => self.take_block(at, block),
            };
            input.consume(record.len());
            if ends_frame {
                return Ok(Some(self.end_frame(ended)));
            }
        }
        self.is_over = true;
        self.take_back_copies();
        if self.frame.header().is_some() {
            return Ok(Some(self.end_frame(ended)));
        }
        input.discard();
        self.last_fault.take().map_or(Ok(None), |fault| Err(fault.into()))
    }

    /// The next record, with a fault that names the framing if one seems to be the cause.
    fn record<'a>(&self, input: &mut Input<'a>) -> Result<Option<Record<'a>>, Stop> {
        let head = input.peek(HEAD)?;
        // Padding reads as the header of the largest size that there is.
        let is_padding = head.starts_with(&PADDING)
            && self.frame.header().is_some_and(|last| last.to_bytes()[..3] != PADDING[..3]);
        let (reason, cause) = if is_padding {
            (Reason::PaddingRecord, "there is a padding record, as in the moonlight framing")
        } else if head == [0; HEAD] {
            (
                Reason::ZeroPadding,
                "zeros stand where a record should begin, as in the planck and moonlight framings",
            )
        } else {
            return input.record(u64::MAX);
        };
        Err(Error::malformed(cause).because(reason).offset_by(input.position()).into())
    }

    /// Tells whether the frame has ended, as one that is over the limit does at once.
    fn take_header(&mut self, at: u64, header: FrameHeader) -> bool {
        if self.frame.header().is_none() {
            self.start = at;
            self.frame.add_header(at, header);
        } else if self.again.header().is_none() {
            self.again_start = at;
            self.again.add_header(at, header);
        }
        self.frame.is_refused() || self.again.is_complete()
    }

    /// Tells whether the frame has ended, because the block shows that `again` is the next.
    fn take_block(&mut self, at: u64, block: BlockRecord<'_>) -> bool {
        if self.frame.header().is_none() {
            return false;
        }
        let relation = self.frame.relation(block);
        let is_of_next = match relation {
            Relation::Contradiction => true,
            Relation::New => self.frame.is_complete(),
            _ => false,
        };
        if self.again.header().is_some() && (is_of_next || relation == Relation::Repeat) {
            self.again.add(at, Record::Block(block));
            self.copies = self.copies.saturating_add(1);
            return is_of_next || self.again.is_complete();
        }
        self.take_back_copies();
        self.frame.add_block(Some(at), block, relation);
        false
    }

    /// The blocks in `again` were only repeats.
    fn take_back_copies(&mut self) {
        if self.again.header().is_some() {
            self.frame.count_repeats(mem::take(&mut self.copies));
            self.again.clear();
        }
    }

    /// A complete frame is not to blame for a bad header after it, or for a record that has
    /// another counter.
    fn give_up(&mut self, fault: Error, head: &[u8]) {
        let counter = self.frame.header().map(|header| header.counter);
        let is_of_next = Claim::of(head).is_none_or(|c| c.is_header || Some(c.counter) != counter);
        match counter.is_none() || is_of_next && self.frame.is_complete() {
            true => self.last_fault = Some(fault),
            false => self.frame.note(fault),
        }
    }

    /// Moves the frame to `ended`, and goes on with `again`, which may be empty.
    fn end_frame(&mut self, ended: &mut Store) -> (Found, Bookmark) {
        mem::swap(&mut self.frame, ended);
        mem::swap(&mut self.frame, &mut self.again);
        self.again.clear();
        self.copies = 0;
        (Found::Stored, Bookmark::at(mem::replace(&mut self.start, self.again_start)))
    }
}
