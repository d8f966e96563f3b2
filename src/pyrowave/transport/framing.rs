//! The wrappings in which streaming protocols send one frame.

use crate::pyrowave::bitstream::record::{Record, records};
use crate::pyrowave::transport::input::{Input, MAX_PEEK, MAX_RECORD, Slice, ends_inside};
use crate::{Error, Result};

/// How the records of one frame are wrapped. `docs/format.md` has the layouts.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Framing {
    /// Not at all: they lie back to back.
    #[default]
    Dense,
    /// In punktfunk's windows, of which the lost ones are all zeros.
    Punktfunk {
        /// The size of a window that the two ends agreed on, with its 4-byte prefix.
        window_bytes: usize,
    },
    /// In either form of the Moonlight forks: with padding records, or as counted packets.
    Moonlight,
}

/// Turns framed frames into dense ones, for [`Decoder::decode`](crate::pyrowave::Decoder::decode) or
/// [`Assembler::push`](crate::pyrowave::Assembler::push).
///
/// Blocks in lost windows are simply absent from the result. If the header can be lost too, give
/// the result to an assembler, which remembers the last one.
///
/// ```
/// use bitmirror::pyrowave::{Deframer, FrameHeader, Framing};
///
/// let window = [8, 0, 0, 0, 0x3f, 0xc1, 0x2c, 0x80, 0, 0, 0, 0, 0, 0, 0, 0];
/// let mut deframer = Deframer::new(Framing::Punktfunk { window_bytes: 16 })?;
/// let dense = deframer.deframe(&window)?;
/// assert_eq!(FrameHeader::peek(dense)?.map(|header| header.shape.width()), Some(320));
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Debug)]
pub struct Deframer {
    framing: Framing,
    pieces: Vec<u8>,
    dense: Vec<u8>,
}

impl Deframer {
    /// Makes a deframer. Memory is allocated by the first frames, and then reused.
    ///
    /// # Errors
    /// A window is shorter than 5 bytes or longer than 1 MiB.
    pub fn new(framing: Framing) -> Result<Self> {
        Ok(Self { framing: framing.checked()?, pieces: Vec::new(), dense: Vec::new() })
    }

    /// The records of one frame, back to back. They are never longer than `framed`.
    ///
    /// # Errors
    /// The framing is malformed, or a packet in it is not a run of whole records.
    pub fn deframe(&mut self, framed: &[u8]) -> Result<&[u8]> {
        self.dense.clear();
        let mut fault = None;
        let walk =
            self.framing.walk(
                &mut Slice::new(framed),
                &mut self.pieces,
                |at, packet| match records(packet).find_map(Result::err) {
                    Some(error) => drop(fault.get_or_insert(error.offset_by(at))),
                    None => self.dense.extend_from_slice(packet),
                },
            );
        fault.map_or(walk, Err).map(|()| &self.dense[..])
    }
}

impl Framing {
    pub(crate) fn checked(self) -> Result<Self> {
        match self {
            Self::Punktfunk { window_bytes } if !(5..=1 << 20).contains(&window_bytes) => {
                Err(Error::argument(format!(
                    "a window must have 5 to 1048576 bytes, not {window_bytes}"
                )))
            }
            _ => Ok(self),
        }
    }

    /// Hands each packet in the rest of `input` to `sink`, with the place where it begins.
    /// Whether a packet holds whole records is for `sink` to find.
    pub(crate) fn walk(
        self,
        input: &mut impl Input,
        pieces: &mut Vec<u8>,
        mut sink: impl FnMut(u64, &[u8]),
    ) -> Result<()> {
        match self {
            Self::Dense => dense(input, u64::MAX, &mut sink),
            Self::Punktfunk { window_bytes } => windows(input, window_bytes, pieces, &mut sink),
            Self::Moonlight => match input.peek(4)? {
                [_, _, _, 0..0x80] => counted_packets(input, &mut sink),
                _ => padded_records(input, &mut sink),
            },
        }
    }
}

/// Hands over the records that lie before the position `end`, or before the end of `input`.
pub(crate) fn dense(
    input: &mut impl Input,
    end: u64,
    sink: &mut impl FnMut(u64, &[u8]),
) -> Result<()> {
    while one_record(input, end, sink)? {}
    Ok(())
}

/// Tells whether there was one.
fn one_record(input: &mut impl Input, end: u64, sink: &mut impl FnMut(u64, &[u8])) -> Result<bool> {
    let at = input.position();
    let ahead = input.peek((end - at).min(MAX_RECORD as u64) as usize)?;
    let Some(record) = records(ahead).next() else { return Ok(false) };
    let len = record_len(record.map_err(|error| error.offset_by(at))?.1);
    sink(at, &ahead[..len]);
    input.consume(len);
    Ok(true)
}

pub(crate) fn record_len(record: Record<'_>) -> usize {
    match record {
        Record::Header(_) => 8,
        Record::Block { bytes, .. } => bytes.len(),
    }
}

fn padded_records(input: &mut impl Input, sink: &mut impl FnMut(u64, &[u8])) -> Result<()> {
    const PADDING: &str = "a padding record";
    loop {
        let at = input.position();
        if input.peek(4)? == [0xff; 4] {
            input.consume(4);
            match input.word(PADDING)? {
                Some(words) if input.skip(4 * u64::from(words))? => {}
                _ => return Err(ends_inside(PADDING).offset_by(at)),
            }
        } else if !one_record(input, u64::MAX, sink)? {
            return Ok(());
        }
    }
}

fn counted_packets(input: &mut impl Input, sink: &mut impl FnMut(u64, &[u8])) -> Result<()> {
    let count = input.word("the count of packets")?.unwrap_or(0);
    for number in 0..count {
        let at = input.position();
        let cut_short = || ends_inside(format_args!("packet {number} of {count}")).offset_by(at);
        let size = input.word("a packet's size")?.ok_or_else(cut_short)?;
        let end = at + 4 + u64::from(size);
        if size as usize <= MAX_PEEK {
            let packet = input.peek(size as usize)?;
            let len = packet.len();
            sink(at + 4, packet);
            input.consume(len);
        } else {
            dense(input, end, sink)?;
        }
        if input.position() < end {
            return Err(cut_short());
        }
    }
    let at = input.position();
    match input.peek(1)? {
        [] => Ok(()),
        _ => {
            Err(Error::malformed(format!("there is data after the {count} packets")).offset_by(at))
        }
    }
}

fn windows(
    input: &mut impl Input,
    window_bytes: usize,
    pieces: &mut Vec<u8>,
    sink: &mut impl FnMut(u64, &[u8]),
) -> Result<()> {
    const WHOLE: u16 = 0;
    const FIRST: u16 = 1;
    const MIDDLE: u16 = 2;
    const LAST: u16 = 3;

    // Where the packet in `pieces` began. Every window drops it, unless it continues it.
    let mut unfinished = None;
    loop {
        let at = input.position() + 4;
        let window = input.peek(window_bytes)?;
        let Some((&[a, b, c, d], room)) = window.split_first_chunk() else { return Ok(()) };
        let (used, kind) = (u16::from_le_bytes([a, b]), u16::from_le_bytes([c, d]));
        if (room.len() + 1..=window_bytes - 4).contains(&usize::from(used)) {
            return Err(ends_inside("a window").offset_by(at + room.len() as u64));
        }
        match (kind, room.get(..usize::from(used)), unfinished.take()) {
            (WHOLE, Some(body), _) => sink(at, body),
            (FIRST, Some(body), _) => {
                body.clone_into(pieces);
                unfinished = Some(at);
            }
            (MIDDLE | LAST, Some(body), Some(start)) => {
                if pieces.len() + body.len() > MAX_PEEK {
                    let cause = "a packet that is sent in pieces must not be longer than 4 MiB";
                    return Err(Error::limit(cause).offset_by(start));
                }
                pieces.extend_from_slice(body);
                match kind {
                    LAST => sink(start, pieces),
                    _ => unfinished = Some(start),
                }
            }
            _ => {}
        }
        let len = window.len();
        input.consume(len);
    }
}
