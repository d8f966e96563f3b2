//! The packets of a `.wave` file, whose frames are told apart by their counters.
//!
//! Unlike an assembler, this keeps the sound records of a damaged packet, and holds a complete
//! frame until the next begins, so that its counts take in the repeated and surplus blocks.

use std::io::Read;
use std::mem;

use super::{Salvaged, note};
use crate::pyrowave::bitstream::record::records;
use crate::pyrowave::frame::store::Store;
use crate::pyrowave::transport::framing::record_len;
use crate::pyrowave::transport::input::{Buffered, Input, MAX_PEEK, MAX_RECORD, ends_inside};
use crate::pyrowave::transport::sequence::{Place, Sequence, counter_of, steps};
use crate::pyrowave::{Colour, FrameHeader, Options, StreamInfo};
use crate::{Error, ErrorKind, Result};

#[derive(Debug)]
pub(super) struct Packets {
    sequence: Sequence,
    max_pixels: u64,
    /// The position at which the packet that is being read ends.
    packet_end: u64,
    /// The rest of that packet cannot be read as records.
    packet_is_spoilt: bool,
    /// That packet has added to the open frame.
    packet_is_of_frame: bool,
    /// A fault that ended the last frame, and belongs to the next.
    carried: Option<Error>,
    /// The counter of a frame that has had a fault, but no sound record yet.
    unopened: Option<u8>,
    /// The last frame was given up at a fault, and the rest of it is still to be passed over.
    given_up: bool,
}

enum Step {
    More,
    /// The stream has ended, or the next record begins another frame.
    FrameEnds,
    /// With the counter of the record at fault, if that can be read.
    Fault(Error, Option<u8>),
}

impl Packets {
    pub(super) fn new(options: Options, store: Store, info: &StreamInfo) -> Self {
        let mut sequence = Sequence::new(store);
        let shape = info.shape.and_then(|shape| shape.within(options.max_pixels).ok());
        sequence.last_header = shape.map(|shape| FrameHeader {
            shape,
            colour: Colour::default(),
            counter: 0,
            blocks: 0,
        });
        Self {
            sequence,
            max_pixels: options.max_pixels,
            packet_end: 0,
            packet_is_spoilt: false,
            packet_is_of_frame: false,
            carried: None,
            unopened: None,
            given_up: false,
        }
    }

    pub(super) fn records_late(&self) -> u64 {
        self.sequence.late_records
    }

    pub(super) fn next(
        &mut self,
        input: &mut Buffered<impl Read>,
        stop_at_fault: bool,
    ) -> Result<Option<Salvaged<'_>>> {
        if mem::take(&mut self.given_up) {
            let fault = self.gather(input, false);
            if self.sequence.is_open() {
                self.sequence.close();
            }
            fault.filter(|fault| fault.kind() == ErrorKind::Io).map_or(Ok(()), Err)?;
        }
        let mut fault = self.gather(input, stop_at_fault);
        if let Some(fault) = fault.take_if(|f| stop_at_fault && f.kind() == ErrorKind::Malformed) {
            self.given_up = true;
            return Err(fault);
        }
        if !self.sequence.is_open() {
            return fault.map_or(Ok(None), Err);
        }
        self.sequence.close();
        match (self.sequence.store.frame(), fault) {
            (_, Some(fault)) if is_final(&fault, stop_at_fault) => Err(fault),
            (Some(frame), fault) => Ok(Some((frame, fault))),
            (None, fault) => Err(fault.unwrap_or_else(|| {
                let limit = self.max_pixels;
                let cause = format!(
                    "the frame has no header, and the file's size is over the limit of {limit} pixels"
                );
                Error::limit(cause).offset_by(input.position())
            })),
        }
    }

    /// Reads to the end of a frame or to a final fault, and gives the frame's fault.
    fn gather(&mut self, input: &mut Buffered<impl Read>, stop_at_fault: bool) -> Option<Error> {
        let mut fault = self.carried.take();
        while !fault.as_ref().is_some_and(|fault| is_final(fault, stop_at_fault)) {
            let step = self.step(input).unwrap_or_else(|error| Step::Fault(error, None));
            let (error, counter) = match step {
                Step::More => continue,
                Step::FrameEnds => break,
                Step::Fault(error, counter) => (error, counter),
            };
            let ends_frame = self.is_of_next_frame(counter);
            if ends_frame || !self.sequence.is_open() {
                self.unopened = counter.filter(|_| counter != self.sequence.counter());
            }
            if ends_frame {
                self.carried = Some(error);
                break;
            }
            note(&mut fault, error);
        }
        fault
    }

    /// Whether the open frame lies wholly before a fault, and so is not to blame for it.
    fn is_of_next_frame(&self, counter: Option<u8>) -> bool {
        let place = counter.map_or(Place::Late, |counter| self.sequence.place_by_counter(counter));
        let is_complete = self.sequence.store.is_complete();
        let follows = self.sequence.counter().zip(counter).is_some_and(|(a, b)| steps(a, b) == 1);
        self.sequence.is_open()
            && match place {
                Place::Current => false,
                Place::Next => !self.packet_is_of_frame || follows && is_complete,
                Place::Late => !self.packet_is_of_frame && is_complete,
            }
    }

    /// Reads one record, or the size of a packet.
    fn step(&mut self, input: &mut Buffered<impl Read>) -> Result<Step> {
        if mem::take(&mut self.packet_is_spoilt) {
            let rest = mem::take(&mut self.packet_end).saturating_sub(input.position());
            input.skip(rest)?;
        }
        let at = input.position();
        if at >= self.packet_end {
            return self.begin_packet(input);
        }
        let ahead = input.peek((self.packet_end - at).min(MAX_RECORD as u64) as usize)?;
        let counter = counter_at(ahead);
        if self.unopened.take_if(|lost| counter.is_some_and(|c| steps(*lost, c) == 1)).is_some() {
            return Ok(Step::FrameEnds);
        }
        let record = match records(ahead).next() {
            Some(Ok((_, record))) => record,
            unsound => {
                self.packet_is_spoilt = true;
                let error =
                    unsound.and_then(Result::err).unwrap_or_else(|| ends_inside("a packet"));
                return Ok(Step::Fault(error.offset_by(at), counter));
            }
        };
        let (place, counter) = (self.sequence.place(record), counter_of(record));
        if place == Place::Next {
            if self.sequence.is_open() {
                return Ok(Step::FrameEnds);
            }
            self.sequence.begin(counter);
            self.unopened = None;
        }
        let mut added = Ok(());
        if self.sequence.admit(record, place) {
            self.packet_is_of_frame = true;
            added = self.sequence.store.add(record, ahead);
        }
        let len = record_len(record);
        input.consume(len);
        Ok(added.map_or_else(|e| Step::Fault(e.offset_by(at), Some(counter)), |()| Step::More))
    }

    fn begin_packet(&mut self, input: &mut Buffered<impl Read>) -> Result<Step> {
        self.packet_is_of_frame = false;
        let Some(size) = input.word("a packet's size")? else { return Ok(Step::FrameEnds) };
        let (start, wanted) = (input.position(), MAX_PEEK.min(size as usize));
        let packet = input.peek(wanted)?;
        let len = packet.len();
        if len == wanted {
            self.packet_end = start + u64::from(size);
            return Ok(Step::More);
        }
        self.packet_end = start + len as u64;
        let error = ends_inside(format_args!("a packet of {size} bytes, after {len} of them"));
        Ok(Step::Fault(error.offset_by(self.packet_end), counter_at(packet)))
    }
}

fn is_final(fault: &Error, stop_at_fault: bool) -> bool {
    stop_at_fault || fault.kind() == ErrorKind::Limit
}

/// The counter of the record that `bytes` begins with, however malformed the rest is.
fn counter_at(bytes: &[u8]) -> Option<u8> {
    bytes.get(3).map(|byte| byte >> 4 & 7)
}
