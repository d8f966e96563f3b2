//! Streams whose frames each come in one piece: PWV1, and one frame in any framing.

use std::io::Read;

use super::{Salvaged, note};
use crate::pyrowave::bitstream::record::{no_header, records};
use crate::pyrowave::frame::Parser;
use crate::pyrowave::frame::store::Store;
use crate::pyrowave::transport::framing::dense;
use crate::pyrowave::transport::input::{Buffered, Input, MAX_PEEK, ends_inside};
use crate::pyrowave::{Framing, Options};
use crate::{Error, ErrorKind, Result};

#[derive(Clone, Copy, Debug)]
enum Next {
    /// A size and a frame, at this position or, if a frame was given up, after skipping to it.
    Sized(Option<u64>),
    /// One frame that lasts to the end.
    Single(Framing),
    End,
}

#[derive(Debug)]
pub(super) struct WholeFrames {
    next: Next,
    /// For frames that fit the input's buffer, which are decoded where they lie.
    parser: Parser,
    /// For the others.
    store: Store,
}

impl WholeFrames {
    pub(super) fn sized(options: Options, store: Store) -> Self {
        Self { next: Next::Sized(None), parser: Parser::new(options), store }
    }

    pub(super) fn single(options: Options, store: Store, framing: Framing) -> Self {
        Self { next: Next::Single(framing), parser: Parser::new(options), store }
    }

    pub(super) fn next<'a>(
        &'a mut self,
        input: &'a mut Buffered<impl Read>,
    ) -> Result<Option<Salvaged<'a>>> {
        match std::mem::replace(&mut self.next, Next::End) {
            Next::Sized(at) => {
                input.skip(at.map_or(0, |at| at - input.position()))?;
                let Some(size) = input.word("a frame's size")? else { return Ok(None) };
                self.next = Next::Sized(Some(input.position() + u64::from(size)));
                self.of_size(input, size).map(Some)
            }
            Next::Single(framing) => {
                let mut gatherer = Gatherer::new(&mut self.store, input.position());
                let walk = framing.walk(input, &mut Vec::new(), |at, run| gatherer.add(at, run));
                gatherer.finish(walk).map(Some)
            }
            Next::End => Ok(None),
        }
    }

    fn of_size<'a>(
        &'a mut self,
        input: &'a mut Buffered<impl Read>,
        size: u32,
    ) -> Result<Salvaged<'a>> {
        let start = input.position();
        let cut_short = |len: u64| {
            let frame = format_args!("a frame of {size} bytes, after {len} of them");
            ends_inside(frame).offset_by(start + len)
        };
        let wanted = MAX_PEEK.min(size as usize);
        let len = input.peek(wanted)?.len();
        if len < wanted {
            let frame = self.parser.salvage(input.take(len)).map_err(|_| cut_short(len as u64))?.0;
            return Ok((frame, Some(cut_short(len as u64))));
        }
        if len == size as usize {
            let placed = |error: Error| error.offset_by(start);
            let (frame, fault) = self.parser.salvage(input.take(len)).map_err(placed)?;
            return Ok((frame, fault.map(placed)));
        }
        let mut gatherer = Gatherer::new(&mut self.store, start);
        let walk = dense(input, start + u64::from(size), &mut |at, run| gatherer.add(at, run));
        let len = input.position() - start;
        gatherer.finish(walk.and_then(|()| match len < u64::from(size) {
            true => Err(cut_short(len)),
            false => Ok(()),
        }))
    }
}

/// Fills a store with the sound records of one frame, and remembers the first fault.
struct Gatherer<'a> {
    store: &'a mut Store,
    start: u64,
    fault: Option<Error>,
}

impl<'a> Gatherer<'a> {
    fn new(store: &'a mut Store, start: u64) -> Self {
        store.clear();
        Self { store, start, fault: None }
    }

    fn add(&mut self, position: u64, packet: &[u8]) {
        for record in records(packet) {
            if self.is_refused() {
                return;
            }
            let added = record.and_then(|(at, record)| {
                self.store.add(record, &packet[at..]).map_err(|error| error.offset_by(at as u64))
            });
            if let Err(error) = added {
                note(&mut self.fault, error.offset_by(position));
            }
        }
    }

    /// The frame is over the limit, so its blocks are not worth keeping.
    fn is_refused(&self) -> bool {
        self.fault.as_ref().is_some_and(|fault| fault.kind() == ErrorKind::Limit)
            && self.store.header().is_none()
    }

    fn finish(self, walk: Result<()>) -> Result<Salvaged<'a>> {
        let mut fault = self.fault;
        if let Err(error) = walk {
            note(&mut fault, error);
        }
        match Store::frame(self.store) {
            Some(frame) => Ok((frame, fault)),
            None => Err(fault.unwrap_or_else(|| no_header().offset_by(self.start))),
        }
    }
}
