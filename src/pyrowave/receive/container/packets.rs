//! The packets of a `.wave` file, whose frames are told apart by their counters.
//!
//! Unlike an assembler, this keeps the sound records of a damaged packet, and holds a complete
//! frame until the next begins, so that its counts take in the repeated and surplus blocks.

use std::mem;

use super::found::{Bookmark, Found, Resume};
use super::header::StreamInfo;
use crate::bitstream::Colour;
use crate::bitstream::record::Claim;
use crate::pyrowave::options::Options;
use crate::pyrowave::receive::frame::store::{Salvaged, Store};
use crate::pyrowave::receive::totals::Totals;
use crate::pyrowave::receive::transport::input::{Input, Stop, ends_inside};
use crate::pyrowave::receive::transport::pending::{
    ExpectedHeader, PacketInfo, PendingFrame, RecordOrigin,
};
use crate::pyrowave::receive::transport::sequence::{FramesByCounter, PacketSource};
use crate::{Error, ErrorKind, Result};

#[derive(Debug)]
pub(super) struct Packets {
    sequence: FramesByCounter,
    expected: Option<ExpectedHeader>,
    /// The pixel limit, if the size in the file's header is over it and no frame header has given another.
    exceeded: Option<u64>,
    packet: PacketInfo,
    /// Whether the rest of `packet` cannot be read as records.
    packet_is_spoilt: bool,
    /// Where the frame began that was given up at a fault. The rest of it is passed over.
    given_up: Option<RecordOrigin>,
    is_over: bool,
    /// A fault at the end of the stream that belongs to no frame that has begun.
    last_fault: Option<Error>,
}

impl Packets {
    pub(super) fn new(options: Options, like: &Store, info: &StreamInfo) -> Self {
        let shape = info.shape.and_then(|shape| shape.within(options.max_pixels).ok());
        Self {
            sequence: FramesByCounter::new(like.sibling(), PacketSource::File),
            expected: shape.map(|shape| ExpectedHeader::new(shape, Colour::default())),
            exceeded: shape.is_none().then_some(options.max_pixels),
            packet: PacketInfo::default(),
            packet_is_spoilt: false,
            given_up: None,
            is_over: false,
            last_fault: None,
        }
    }

    pub(super) fn seek(&mut self, bookmark: Bookmark) {
        let Resume::Wave { packet: (start, end), expected } = bookmark.resume else { return };
        self.sequence.reset();
        self.packet = PacketInfo { number: self.packet.number + 1, start, end, is_checked: false };
        (self.expected, self.given_up, self.last_fault) = (expected, None, None);
        (self.packet_is_spoilt, self.is_over) = (false, false);
    }

    /// What has been left out between the frames since the last call.
    pub(super) fn take_totals(&mut self) -> Totals {
        mem::take(&mut self.sequence.totals)
    }

    /// If `is_strict`, a fault ends its frame at once, however much of that is still to come.
    pub(super) fn next(
        &mut self,
        input: &mut Input<'_>,
        is_strict: bool,
    ) -> Result<Option<(Found, Bookmark)>, Stop> {
        loop {
            if let Some(ended) = self.sequence.pool.ended.pop_front() {
                match self.close(ended) {
                    Some(found) => return Ok(Some(found)),
                    None => continue,
                }
            }
            let current = &mut self.sequence.current;
            if current.store.fault().is_some_and(|f| is_strict || f.kind() == ErrorKind::Limit)
                && self.given_up.replace(current.progress.first) != Some(current.progress.first)
                && let Some(fault) = current.store.take_fault()
            {
                return Ok(Some((Found::Failed(fault), self.bookmark(&self.sequence.current))));
            }
            if self.is_over {
                return self.last_fault.take().map_or(Ok(None), |fault| Err(fault.into()));
            }
            match self.step(input) {
                Err(Stop::Fault(fault)) => self.end(Some(fault), None),
                stepped => stepped?,
            }
        }
    }

    /// The frame that [`next`](Self::next) has just found.
    pub(super) fn salvaged(&mut self) -> Result<Salvaged<'_>> {
        let frame = self.sequence.pool.spare.last_mut().unwrap_or(&mut self.sequence.current);
        frame.store.salvaged(frame.progress.first.position)
    }

    fn bookmark(&self, frame: &PendingFrame) -> Bookmark {
        let RecordOrigin { packet, position } = frame.progress.first;
        Bookmark::new(
            position,
            Resume::Wave { packet: (packet.start, packet.end), expected: self.expected },
        )
    }

    /// Gives nothing for a frame that has failed already, or is dropped.
    fn close(&mut self, mut frame: PendingFrame) -> Option<(Found, Bookmark)> {
        let (bookmark, counts) = (self.bookmark(&frame), frame.store.counts());
        let has_records = frame.store.header().is_some() || counts.received + counts.rejected > 0;
        let is_refused = frame.store.is_refused();
        if has_records && !is_refused {
            frame.close(&mut self.expected);
        }
        self.exceeded = self.exceeded.filter(|_| self.expected.is_none());
        let found = if self.given_up.take_if(|first| *first == frame.progress.first).is_some() {
            frame.store.take_fault().filter(|f| f.kind() == ErrorKind::Io).map(Found::Failed)
        } else if frame.store.header().is_some() || frame.store.fault().is_some() {
            Some(Found::Stored)
        } else if let Some(limit) = self.exceeded {
            let cause = format!(
                "the frame has no header, and the file's size is over the limit of {limit} pixels"
            );
            Some(Found::Failed(Error::limit(cause).offset_by(bookmark.position)))
        } else {
            self.sequence.totals.frames_dropped += 1;
            self.sequence.totals.records_dropped += u64::from(counts.received);
            None
        };
        self.sequence.pool.spare.push(frame);
        Some((found?, bookmark))
    }

    /// Reads one record, or the size of a packet.
    #[inline]
    fn step(&mut self, input: &mut Input<'_>) -> Result<(), Stop> {
        if self.packet_is_spoilt {
            input.skip_to(self.packet.end)?;
            (self.packet_is_spoilt, self.packet.end) = (false, input.position());
        }
        let PacketInfo { number, start, end, .. } = self.packet;
        let origin = RecordOrigin { packet: self.packet, position: input.position() };
        if origin.position >= end {
            let Some(size) = input.word("a packet's size")? else {
                self.end(None, None);
                return Ok(());
            };
            let start = input.position();
            let end = start + u64::from(u32::from_le_bytes(size));
            self.packet = PacketInfo { number: number + 1, start, end, is_checked: false };
            return Ok(());
        }
        let len = input.record_len(end)?;
        let ahead = input.peek(len)?;
        let counter = Claim::of(ahead).map(|claim| claim.counter);
        if ahead.len() < len {
            input.consume(ahead.len());
            let (size, len) = (end - start, input.position() - start);
            let fault = ends_inside(format_args!("a packet of {size} bytes, after {len} of them"));
            self.end(Some(fault.offset_by(input.position())), counter);
            return Ok(());
        }
        match input.record(end) {
            Ok(record) => {
                record.into_iter().for_each(|record| self.sequence.take(record, origin));
                input.consume(len);
            }
            Err(Stop::Fault(fault)) => {
                self.sequence.take_fault(fault, counter, origin);
                self.packet_is_spoilt = true;
            }
            Err(starved) => return Err(starved),
        }
        Ok(())
    }

    /// Ends the stream, perhaps inside a record that claims `counter`. The last frame is to blame
    /// if the record is one of its own, or for lack of a counter if it is incomplete.
    fn end(&mut self, fault: Option<Error>, counter: Option<u8>) {
        self.is_over = true;
        self.last_fault = self.sequence.finish();
        let Some(fault) = fault else { return };
        let is_to_blame = |last: &&mut PendingFrame| match counter {
            Some(counter) => counter == last.progress.counter,
            None => !last.store.is_complete(),
        };
        match self.sequence.pool.ended.back_mut().filter(is_to_blame) {
            Some(last) => last.store.note(fault),
            None => self.last_fault = Some(fault),
        }
    }
}
