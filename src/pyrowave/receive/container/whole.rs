//! Streams whose frames each come in one piece: PWV1, and one frame in any framing.

use super::found::{Bookmark, Found};
use crate::Error;
use crate::pyrowave::receive::frame::store::Store;
use crate::pyrowave::receive::transport::framing::{Walk, dense};
use crate::pyrowave::receive::transport::input::{Input, MAX_PEEK, Stop, ends_inside};
use crate::pyrowave::receive::transport::padded::Holes;

/// The frames of a PWV1 file, each after its size.
#[derive(Debug, Default)]
pub(super) struct SizedFrames {
    /// The position and size of the frame that is being read.
    frame: Option<(u64, u32)>,
    /// Where the last frame ends. One that had a fault may not have been read that far.
    last_end: u64,
}

impl SizedFrames {
    pub(super) fn next(
        &mut self,
        input: &mut Input<'_>,
        store: &mut Store,
    ) -> Result<Option<(Found, Bookmark)>, Stop> {
        let (start, size) = match self.frame {
            Some(frame) => frame,
            None => {
                input.skip_to(self.last_end)?;
                let Some(size) = input.word("a frame's size")? else { return Ok(None) };
                store.clear();
                *self.frame.insert((input.position(), u32::from_le_bytes(size)))
            }
        };
        let found = match Self::read(input, store, start, size) {
            Err(Stop::Starved(wanted)) => return Err(Stop::Starved(wanted)),
            Err(Stop::Fault(fault)) => {
                store.note(fault);
                Found::Stored
            }
            Ok(found) => found,
        };
        (self.frame, self.last_end) = (None, start + u64::from(size));
        Ok(Some((found, Bookmark::at(start - 4))))
    }

    /// A frame that fits the buffer stays there. A longer one is gathered in `store`.
    fn read(
        input: &mut Input<'_>,
        store: &mut Store,
        start: u64,
        size: u32,
    ) -> Result<Found, Stop> {
        let cut_short = |end: u64| -> Option<Error> {
            let len = end - start;
            let frame = format_args!("a frame of {size} bytes, after {len} of them");
            (len < u64::from(size)).then(|| ends_inside(frame).offset_by(end))
        };
        if input.position() == start {
            let len = input.peek(MAX_PEEK.min(size as usize))?.len();
            if len < MAX_PEEK || len == size as usize {
                input.consume(len);
                return Ok(Found::InPlace { len, cut_short: cut_short(input.position()) });
            }
        }
        dense(input, start + u64::from(size), &mut |at, record| store.add_packet(at, record))?;
        cut_short(input.position()).map_or(Ok(Found::Stored), |fault| Err(fault.into()))
    }
}

/// One frame in a network framing, which lasts to the end of the stream.
#[derive(Debug)]
pub(super) struct Framed {
    walk: Walk,
    is_over: bool,
}

impl Framed {
    pub(super) fn new(walk: Walk) -> Self {
        Self { walk, is_over: false }
    }

    pub(super) fn restart(&mut self) {
        self.walk.restart();
        self.is_over = false;
    }

    pub(super) fn next(
        &mut self,
        input: &mut Input<'_>,
        store: &mut Store,
    ) -> Result<Option<(Found, Bookmark)>, Stop> {
        if self.is_over {
            input.discard();
            return Ok(None);
        }
        match self.walk.run(input, Holes::default(), |at, packet| store.add_packet(at, packet)) {
            Err(Stop::Starved(wanted)) => return Err(Stop::Starved(wanted)),
            Err(Stop::Fault(fault)) => store.note(fault),
            Ok(()) => {}
        }
        self.is_over = true;
        Ok(Some((Found::Stored, Bookmark::at(0))))
    }
}
