//! From a framed frame in memory to its records.

use std::ops::Range;

use super::framing::{Framing, FramingWalk};
use super::input::{Beyond, Input, Stop};
use super::padded::Holes;
use crate::bitstream::record::records;
use crate::{Error, Result};

/// Turns framed frames into dense ones, for [`Decoder::decode`](crate::pyrowave::Decoder::decode) or
/// [`Assembler::push`](crate::pyrowave::Assembler::push).
///
/// Blocks that were lost are simply absent from the result. If the header can be lost too, give
/// the result to an assembler, which remembers the last one.
///
/// ```
/// use bitmirror::pyrowave::{Decoder, Deframer, Framing, Options};
///
/// let window = [8, 0, 0, 0, 0x3f, 0xc1, 0x2c, 0x80, 0, 0, 0, 0, 0, 0, 0, 0];
/// let mut deframer = Deframer::new(Framing::Punktfunk { window_bytes: 16 })?;
/// let dense = deframer.deframe(&window)?;
/// assert_eq!(Decoder::new(Options::default())?.peek(dense)?.shape.width(), 320);
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Debug)]
pub struct Deframer {
    walk: FramingWalk,
    dense: Vec<u8>,
}

impl Deframer {
    /// Makes a deframer. Memory is allocated by the first frames, and then reused.
    ///
    /// # Errors
    /// A window is shorter than 5 bytes or a chunk than 8, or either is longer than 1 MiB.
    pub fn new(framing: Framing) -> Result<Self> {
        Ok(Self { walk: FramingWalk::new(framing)?, dense: Vec::new() })
    }

    /// The records of one frame, back to back. They are never longer than `framed`.
    ///
    /// Zeros where a window, a chunk or a Moonlight record should begin are taken for a loss.
    ///
    /// # Errors
    /// The framing is malformed, or a packet in it is not a run of whole records.
    pub fn deframe(&mut self, framed: &[u8]) -> Result<&[u8]> {
        self.deframe_with_losses(framed, &[], &[])
    }

    /// Like [`deframe`](Self::deframe), when the transport knows which bytes of `framed` are `lost`.
    /// No record that they touch is in the result, whatever stands in their place.
    ///
    /// After a hole, the next record is searched for. `record_starts` spares the search where it
    /// can: it has offsets at which a record is known to begin, such as those of the payloads that
    /// Moonlight flags. It may be empty.
    ///
    /// # Errors
    /// Those of `deframe`, or a list does not rise, or a range is empty or ends past `framed`.
    pub fn deframe_with_losses(
        &mut self,
        framed: &[u8],
        lost: &[Range<usize>],
        record_starts: &[usize],
    ) -> Result<&[u8]> {
        let edges = lost.iter().flat_map(|hole| [hole.start, hole.end]).chain([framed.len()]);
        if !edges.is_sorted() || lost.iter().any(Range::is_empty) || !record_starts.is_sorted() {
            return Err(Error::argument(
                "the lost ranges and the record starts must rise, and each range must be a part \
                 of the frame",
            ));
        }
        self.dense.clear();
        self.walk.restart();
        let (mut input, mut fault) = (Input::new(framed, 0, Beyond::Nothing), None);
        let deliver = |at, packet: &[u8]| match records(packet).find_map(Result::err) {
            Some(error) => drop(fault.get_or_insert(error.offset_by(at))),
            None => self.dense.extend_from_slice(packet),
        };
        let walked = self.walk.run(&mut input, Holes { lost, record_starts }, deliver);
        match (fault, walked) {
            (Some(fault), _) | (None, Err(Stop::Fault(fault))) => Err(fault),
            _ => Ok(&self.dense),
        }
    }
}
