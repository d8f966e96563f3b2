//! The wrappings in which streaming protocols send one frame.

use std::str::FromStr;

use super::input::{Input, MAX_PEEK, Stop, ends_inside};
use super::padded::{Holes, PaddedRecords};
use crate::bitstream::record::{Claim, records};
use crate::{Error, Result};

/// The first bytes of a frame in [`Framing::Artemis`].
const ARTEMIS: &[u8; 4] = b"PYRW";

/// How the records of one frame are wrapped. `docs/internals/format.md` has the layouts.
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
    /// In planck's chunks, each with the frame header first and zeros last.
    Planck {
        /// The size of a chunk that the two ends agreed on.
        chunk_bytes: usize,
    },
    /// As the counted packets of artemis-android-pyrowave, which begin with `PYRW`.
    Artemis,
}

impl FromStr for Framing {
    type Err = Error;

    /// Takes `dense`, `punktfunk:WINDOW_BYTES`, `moonlight`, `planck:CHUNK_BYTES` or `artemis`.
    fn from_str(text: &str) -> Result<Self> {
        let sized =
            text.split_once(':').and_then(|(name, bytes)| Some((name, bytes.parse().ok()?)));
        let framing = match (text, sized) {
            ("dense", _) => Self::Dense,
            ("moonlight", _) => Self::Moonlight,
            ("artemis", _) => Self::Artemis,
            (_, Some(("punktfunk", window_bytes))) => Self::Punktfunk { window_bytes },
            (_, Some(("planck", chunk_bytes))) => Self::Planck { chunk_bytes },
            _ => {
                return Err(Error::argument(format!(
                    "unknown framing '{text}': expected punktfunk:WINDOW_BYTES, such as \
                     punktfunk:1408, moonlight, planck:CHUNK_BYTES, such as planck:1200, or artemis"
                )));
            }
        };
        FramingWalk::new(framing).map(|_| framing)
    }
}

/// A walk over one framed frame, which can stop for more bytes and go on.
#[derive(Debug)]
pub(crate) struct FramingWalk {
    framing: Framing,
    /// The form that this frame has, which is unknown until its first bytes have been seen.
    form: Option<Form>,
    /// The packet that is being joined from windows.
    pieces: Vec<u8>,
}

#[derive(Debug)]
enum Form {
    Dense,
    Padded(PaddedRecords),
    Counted(Counted),
    /// punktfunk's windows. `unfinished` is the offset at which the packet in `pieces` began.
    Windows {
        window_bytes: usize,
        unfinished: Option<u64>,
    },
    Chunks {
        chunk_bytes: usize,
    },
}

impl FramingWalk {
    pub(crate) fn new(framing: Framing) -> Result<Self> {
        let (what, bytes, least) = match framing {
            Framing::Punktfunk { window_bytes } => ("window", window_bytes, 5),
            Framing::Planck { chunk_bytes } => ("chunk", chunk_bytes, 8),
            _ => ("", 0, 0),
        };
        if !(least..=1 << 20).contains(&bytes) {
            let cause = format!("a {what} must have {least} to 1048576 bytes, not {bytes}");
            return Err(Error::argument(cause));
        }
        Ok(Self { framing, form: None, pieces: Vec::new() })
    }

    /// Gets ready for another frame.
    pub(crate) fn restart(&mut self) {
        self.form = None;
    }

    /// Hands each packet in the rest of `input` to `deliver`, with the place where it begins.
    /// Whether a packet holds whole records is for `deliver` to find.
    pub(crate) fn run(
        &mut self,
        input: &mut Input<'_>,
        holes: Holes<'_>,
        mut deliver: impl FnMut(u64, &[u8]),
    ) -> Result<(), Stop> {
        let form = match &mut self.form {
            Some(form) => form,
            unknown => unknown.insert(Form::of(self.framing, input, holes)?),
        };
        let deliver = &mut deliver;
        match form {
            Form::Dense => dense(input, u64::MAX, deliver),
            Form::Padded(padded) => padded.walk(input, holes, deliver),
            Form::Counted(counted) => counted.walk(input, deliver),
            Form::Windows { window_bytes, unfinished } => {
                windows(input, *window_bytes, holes, (&mut self.pieces, unfinished), deliver)
            }
            Form::Chunks { chunk_bytes } => chunks(input, *chunk_bytes, holes, deliver),
        }
    }
}

impl Form {
    /// Consumes what comes before the first packet.
    fn of(framing: Framing, input: &mut Input<'_>, holes: Holes<'_>) -> Result<Self, Stop> {
        let (start, has_holes) = (input.peek(8)?, !holes.lost.is_empty());
        let is_counted = Claim::of(start).is_some_and(|claim| !claim.is_header);
        Ok(match framing {
            Framing::Punktfunk { window_bytes } => Self::Windows { window_bytes, unfinished: None },
            Framing::Planck { chunk_bytes } => Self::Chunks { chunk_bytes },
            Framing::Dense if !has_holes => Self::Dense,
            Framing::Dense => Self::Padded(PaddedRecords::default()),
            Framing::Moonlight if !is_counted => Self::Padded(PaddedRecords::default()),
            _ if has_holes || start == [0; 8] => Self::Padded(PaddedRecords::among_sizes()),
            Framing::Moonlight => {
                let count = input.word("the count of packets")?.map_or(0, u32::from_le_bytes);
                Self::Counted(Counted::new(count, u32::from_le_bytes))
            }
            Framing::Artemis => match start.strip_prefix(ARTEMIS) {
                Some(&[1, high, low, _]) => {
                    input.consume(start.len());
                    let count = u16::from_be_bytes([high, low]).into();
                    Self::Counted(Counted::new(count, u32::from_be_bytes))
                }
                _ => {
                    let cause = "an artemis frame must begin with PYRW, the version 1 and a count";
                    return Err(Error::malformed(cause).offset_by(input.position()).into());
                }
            },
        })
    }
}

/// Hands over the records that lie before the position `end`, or before the end of `input`.
pub(crate) fn dense(
    input: &mut Input<'_>,
    end: u64,
    deliver: &mut impl FnMut(u64, &[u8]),
) -> Result<(), Stop> {
    while let Some(record) = input.record(end)? {
        deliver(input.position(), input.peek(record.len())?);
        input.consume(record.len());
    }
    Ok(())
}

/// A known number of packets, each after its size.
#[derive(Debug)]
struct Counted {
    count: u32,
    done: u32,
    read_size: fn([u8; 4]) -> u32,
    /// The position and size of the packet that is being read.
    packet: Option<(u64, u32)>,
}

impl Counted {
    fn new(count: u32, read_size: fn([u8; 4]) -> u32) -> Self {
        Self { count, done: 0, read_size, packet: None }
    }

    fn walk(
        &mut self,
        input: &mut Input<'_>,
        deliver: &mut impl FnMut(u64, &[u8]),
    ) -> Result<(), Stop> {
        let count = self.count;
        while self.done < count {
            let (number, at) = (self.done, self.packet.map_or(input.position(), |(at, _)| at));
            let cut_short =
                || ends_inside(format_args!("packet {number} of {count}")).offset_by(at);
            let size = match self.packet {
                Some((_, size)) => size,
                None => (self.read_size)(input.word("a packet's size")?.ok_or_else(cut_short)?),
            };
            self.packet = Some((at, size));
            let end = at + 4 + u64::from(size);
            if size as usize <= MAX_PEEK {
                let packet = input.peek(size as usize)?;
                deliver(at + 4, packet);
                input.consume(packet.len());
            } else {
                dense(input, end, deliver)?;
            }
            if input.position() < end {
                return Err(cut_short().into());
            }
            (self.done, self.packet) = (number + 1, None);
        }
        if input.peek(1)?.is_empty() {
            return Ok(());
        }
        let cause = format!("there is data after the {count} packets");
        Err(Error::malformed(cause).offset_by(input.position()).into())
    }
}

fn chunks(
    input: &mut Input<'_>,
    chunk_bytes: usize,
    holes: Holes<'_>,
    deliver: &mut impl FnMut(u64, &[u8]),
) -> Result<(), Stop> {
    loop {
        let (at, chunk) = (input.position(), input.peek(chunk_bytes)?);
        if chunk.is_empty() {
            return Ok(());
        }
        let ends = records(chunk).map_while(Result::ok).map(|(at, record)| at + record.len());
        let (sound, rest) = chunk.split_at(ends.last().unwrap_or(0));
        if holes.end_of_first(at, chunk.len()).is_none() {
            deliver(at, if rest.iter().all(|&byte| byte == 0) { sound } else { chunk });
        }
        input.consume(chunk.len());
    }
}

fn windows(
    input: &mut Input<'_>,
    window_bytes: usize,
    holes: Holes<'_>,
    (pieces, unfinished): (&mut Vec<u8>, &mut Option<u64>),
    deliver: &mut impl FnMut(u64, &[u8]),
) -> Result<(), Stop> {
    const WHOLE: u16 = 0;
    const FIRST: u16 = 1;
    const MIDDLE: u16 = 2;
    const LAST: u16 = 3;

    loop {
        let (at, window) = (input.position() + 4, input.peek(window_bytes)?);
        let Some((&[a, b, c, d], room)) = window.split_first_chunk() else { return Ok(()) };
        let (used, kind) = (u16::from_le_bytes([a, b]).into(), u16::from_le_bytes([c, d]));
        let is_whole = holes.end_of_first(at - 4, 4 + used).is_none();
        if is_whole && (room.len() + 1..=window_bytes - 4).contains(&used) {
            return Err(ends_inside("a window").offset_by(at + room.len() as u64).into());
        }
        // Every window drops an unfinished packet, unless it continues it.
        match (kind, room.get(..used).filter(|_| is_whole), unfinished.take()) {
            (WHOLE, Some(body), _) => deliver(at, body),
            (FIRST, Some(body), _) => {
                body.clone_into(pieces);
                *unfinished = Some(at);
            }
            (MIDDLE | LAST, Some(body), Some(start)) => {
                if pieces.len() + body.len() > MAX_PEEK {
                    let cause = "a packet that is sent in pieces must not be longer than 4 MiB";
                    return Err(Error::limit(cause).offset_by(start).into());
                }
                pieces.extend_from_slice(body);
                match kind {
                    LAST => deliver(start, pieces),
                    _ => *unfinished = Some(start),
                }
            }
            _ => {}
        }
        input.consume(window.len());
    }
}
