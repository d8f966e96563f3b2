//! The two kinds of record, and the walk over a packet of them.

use crate::pyrowave::{Chroma, Colour, Matrix, Primaries, Range, Shape, Siting, Transfer};
use crate::{Error, Result};

/// The record that describes a frame.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct FrameHeader {
    /// The size and chroma sampling.
    pub shape: Shape,
    /// The colour description, as far as the encoder filled it in.
    pub colour: Colour,
    /// The frame's number, modulo 8.
    pub counter: u8,
    /// How many blocks were sent. Blocks that are all zero are not.
    pub blocks: u32,
}

impl FrameHeader {
    /// Finds the first header in a frame or packet, and reads no more than is needed for that.
    ///
    /// No pixel limit applies here, so check the size before allocating a picture for it.
    ///
    /// # Errors
    /// The header, or a record before it, is malformed.
    pub fn peek(packet: &[u8]) -> Result<Option<Self>> {
        for record in records(packet) {
            if let (_, Record::Header(header)) = record? {
                return Ok(Some(header));
            }
        }
        Ok(None)
    }

    /// The header as a record.
    pub fn to_bytes(self) -> [u8; 8] {
        let Self { shape, colour, counter, blocks } = self;
        let size = (shape.width() - 1) as u32 | ((shape.height() - 1) as u32) << 14;
        let first = size | u32::from(counter & 7) << 28 | 1 << 31;
        let second = blocks & 0xff_ffff
            | u32::from(shape.chroma() == Chroma::Yuv444) << 26
            | u32::from(colour.primaries == Primaries::Bt2020) << 27
            | u32::from(colour.transfer == Transfer::Pq) << 28
            | u32::from(colour.matrix == Matrix::Bt2020) << 29
            | u32::from(colour.range == Range::Limited) << 30
            | u32::from(colour.siting == Siting::Left) << 31;
        (u64::from(first) | u64::from(second) << 32).to_le_bytes()
    }

    /// Reads a header's two words, whatever their kind bit says.
    pub(crate) fn from_words([size, flags]: [u32; 2]) -> Result<Self> {
        let flag = |bit: u32| flags >> bit & 1 == 1;
        let code = flags >> 24 & 3;
        if code != 0 {
            return Err(Error::malformed(format!("the frame header has the unknown code {code}")));
        }
        let side = |bits: u32| (bits & 0x3fff) as usize + 1;
        let chroma = if flag(26) { Chroma::Yuv444 } else { Chroma::Yuv420 };
        let shape =
            Shape::checked(side(size), side(size >> 14), chroma).map_err(Error::malformed)?;
        let (blocks, possible) = (flags & 0xff_ffff, shape.block_count());
        if blocks as usize > possible {
            return Err(Error::malformed(format!(
                "the frame header announces {blocks} blocks, but {shape} has only {possible}"
            )));
        }
        let colour = Colour {
            primaries: if flag(27) { Primaries::Bt2020 } else { Primaries::Bt709 },
            transfer: if flag(28) { Transfer::Pq } else { Transfer::Sdr },
            matrix: if flag(29) { Matrix::Bt2020 } else { Matrix::Bt709 },
            range: if flag(30) { Range::Limited } else { Range::Full },
            siting: if flag(31) { Siting::Left } else { Siting::Centre },
            ..Colour::default()
        };
        Ok(Self { shape, colour, counter: counter(size), blocks })
    }
}

/// Whether two headers differ in more than their counters.
pub(crate) fn differ(first: FrameHeader, second: FrameHeader) -> bool {
    first != FrameHeader { counter: first.counter, ..second }
}

pub(crate) fn two_headers() -> Error {
    Error::malformed("the frame has two different headers")
}

pub(crate) fn no_header() -> Error {
    Error::malformed("the frame has no header")
}

/// A record whose length fits its packet. Nothing is known yet of a block's body.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Record<'a> {
    Header(FrameHeader),
    Block { counter: u8, index: usize, bytes: &'a [u8] },
}

fn counter(first_word: u32) -> u8 {
    (first_word >> 28 & 7) as u8
}

/// The records of a packet, each with its offset in bytes. The first error ends the walk.
pub(crate) fn records(packet: &[u8]) -> impl Iterator<Item = Result<(usize, Record<'_>)>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset;
        let rest = packet.get(start..).filter(|rest| !rest.is_empty())?;
        let record = first_record(rest).map_err(|error| error.offset_by(start as u64));
        offset += match record {
            Ok(Record::Header(_)) => 8,
            Ok(Record::Block { bytes, .. }) => bytes.len(),
            Err(_) => rest.len(),
        };
        Some(record.map(|record| (start, record)))
    })
}

#[inline(always)]
fn first_record(bytes: &[u8]) -> Result<Record<'_>> {
    let cut_short = |len: usize| {
        Error::malformed(format!("a record needs {len} bytes, but only {} are left", bytes.len()))
    };
    let head = u64::from_le_bytes(*bytes.first_chunk().ok_or_else(|| cut_short(8))?);
    let [first, second] = [head as u32, (head >> 32) as u32];
    if first >> 31 == 1 {
        return FrameHeader::from_words([first, second]).map(Record::Header);
    }
    let words = (first >> 16 & 0xfff) as usize;
    if words < 2 {
        return Err(Error::malformed(format!(
            "a block's length is {words} words, less than its own header"
        )));
    }
    let bytes = bytes.get(..4 * words).ok_or_else(|| cut_short(4 * words))?;
    Ok(Record::Block { counter: counter(first), index: (second >> 8) as usize, bytes })
}
