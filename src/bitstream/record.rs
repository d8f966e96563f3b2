//! The two kinds of record, and the walk over a packet of them.

use crate::bitstream::{Chroma, Colour, Matrix, Primaries, Range, Shape, Siting, Transfer};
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
    /// No pixel limit applies here, and 8 bytes can claim a picture of a gigabyte. To size a picture,
    /// use [`peek_within`](Self::peek_within) or [`Decoder::peek`](crate::pyrowave::Decoder::peek).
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

    /// Finds the header of a whole frame, which may have at most `max_pixels`.
    ///
    /// # Errors
    /// The frame has no sound header, or is over the limit.
    pub fn peek_within(frame: &[u8], max_pixels: u64) -> Result<Self> {
        let header = Self::peek(frame)?.ok_or_else(|| no_header().offset_by(0))?;
        header.shape.within(max_pixels).map_err(|error| error.offset_by(0))?;
        Ok(header)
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
        let code = flags >> 24 & 3;
        if code != 0 {
            return Err(Error::malformed(format!("the frame header has the unknown code {code}")));
        }
        let side = |bits: u32| (bits & 0x3fff) as usize + 1;
        let chroma = if flags >> 26 & 1 == 1 { Chroma::Yuv444 } else { Chroma::Yuv420 };
        let shape =
            Shape::checked(side(size), side(size >> 14), chroma).map_err(Error::malformed)?;
        let (blocks, possible) = (flags & 0xff_ffff, shape.block_count());
        if blocks as usize > possible {
            return Err(Error::malformed(format!(
                "the frame header announces {blocks} blocks, but {shape} has only {possible}"
            )));
        }
        Ok(Self { shape, colour: colour_of(flags >> 27), counter: counter(size), blocks })
    }
}

/// The description in a header's five colour bits, which are the lowest of `bits`.
pub(crate) fn colour_of(bits: u32) -> Colour {
    let flag = |bit: u32| bits >> bit & 1 == 1;
    Colour {
        primaries: if flag(0) { Primaries::Bt2020 } else { Primaries::Bt709 },
        transfer: if flag(1) { Transfer::Pq } else { Transfer::Sdr },
        matrix: if flag(2) { Matrix::Bt2020 } else { Matrix::Bt709 },
        range: if flag(3) { Range::Limited } else { Range::Full },
        siting: if flag(4) { Siting::Left } else { Siting::Centre },
        ..Colour::default()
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

/// The length of a frame header, and of the two words that begin a block.
pub(crate) const HEAD: usize = 8;

/// The most that one cell adds to a block: its table entries, 18 planes a group, and its signs.
pub(crate) const LONGEST_CELL: usize = 3 + 8 * 18 + 8;

/// The most that a block can use. Anything beyond is padding.
pub(crate) const LONGEST_BLOCK: usize = HEAD + 16 * LONGEST_CELL;

/// A record whose length fits its packet.
#[derive(Clone, Copy, Debug)]
pub(crate) enum Record<'a> {
    Header(FrameHeader),
    Block(BlockRecord<'a>),
}

impl<'a> Record<'a> {
    /// The record that `bytes` begins with.
    #[inline(always)]
    pub(crate) fn first(bytes: &'a [u8]) -> Result<Self> {
        let head = u64::from_le_bytes(*bytes.first_chunk().ok_or_else(|| cut_short(HEAD, bytes))?);
        let [first, second] = [head as u32, (head >> 32) as u32];
        if first >> 31 == 1 {
            return FrameHeader::from_words([first, second]).map(Record::Header);
        }
        let block = BlockRecord { first, second, onward: bytes };
        match block.len() {
            ..HEAD => Err(too_short(block.len())),
            len if len > bytes.len() => Err(cut_short(len, bytes)),
            _ => Ok(Record::Block(block)),
        }
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        match self {
            Self::Header(_) => HEAD,
            Self::Block(block) => block.len(),
        }
    }

    #[inline(always)]
    pub(crate) fn counter(self) -> u8 {
        match self {
            Self::Header(header) => header.counter,
            Self::Block(block) => block.counter(),
        }
    }
}

#[cold]
fn cut_short(len: usize, bytes: &[u8]) -> Error {
    Error::malformed(format!("a record needs {len} bytes, but only {} are left", bytes.len()))
}

#[cold]
fn too_short(len: usize) -> Error {
    Error::malformed(format!("a block's length is {} words, less than its own header", len / 4))
}

/// The record of a block. Nothing is known yet of its body.
#[derive(Clone, Copy, Debug)]
pub(crate) struct BlockRecord<'a> {
    first: u32,
    second: u32,
    onward: &'a [u8],
}

impl<'a> BlockRecord<'a> {
    /// The block that begins `offset` words into `payload`, if one does.
    #[inline(always)]
    pub(crate) fn at(payload: &'a [u8], offset: u32) -> Option<Self> {
        let onward = payload.get((offset as usize).checked_mul(4)?..)?;
        let head = u64::from_le_bytes(*onward.first_chunk()?);
        let block = Self { first: head as u32, second: (head >> 32) as u32, onward };
        (block.first >> 31 == 0 && (HEAD..=onward.len()).contains(&block.len())).then_some(block)
    }

    #[inline(always)]
    pub(crate) fn len(self) -> usize {
        block_len(self.first)
    }

    #[inline(always)]
    pub(crate) fn counter(self) -> u8 {
        counter(self.first)
    }

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        (self.second >> 8) as usize
    }

    /// Bit `4 * row + column` is set for each cell that is coded.
    pub(crate) fn ballot(self) -> u16 {
        self.first as u16
    }

    pub(crate) fn quant_code(self) -> u8 {
        self.second as u8
    }

    #[inline(always)]
    pub(crate) fn bytes(self) -> &'a [u8] {
        &self.onward[..self.len()]
    }

    /// Its bytes and whatever follows them in their packet, which vector loads may run into.
    #[inline(always)]
    pub(crate) fn onward(self) -> &'a [u8] {
        self.onward
    }

    /// Whether two records have the same bytes, apart from their counters.
    pub(crate) fn is_copy_of(self, other: BlockRecord<'_>) -> bool {
        self.ballot() == other.ballot() && self.bytes()[4..] == other.bytes()[4..]
    }

    /// Appends the record with this `counter`, and without padding beyond [`LONGEST_BLOCK`].
    #[inline]
    pub(crate) fn append_to(self, payload: &mut Vec<u8>, counter: u8) {
        let len = self.len().min(LONGEST_BLOCK);
        payload.extend_from_slice(&first_word(self.ballot(), len, counter).to_le_bytes());
        payload.extend_from_slice(&self.onward[4..len]);
    }
}

/// The first word of a block of `len` bytes.
#[inline(always)]
pub(super) fn first_word(ballot: u16, len: usize, counter: u8) -> u32 {
    u32::from(ballot) | (len as u32 / 4) << 16 | u32::from(counter & 7) << 28
}

/// Gives the counter of a frame to a record whose own is 0.
#[inline(always)]
pub(crate) fn set_counter(record: &mut [u8], counter: u8) {
    record[3] |= (counter & 7) << 4;
}

#[inline(always)]
fn block_len(first_word: u32) -> usize {
    4 * (first_word >> 16 & 0xfff) as usize
}

#[inline(always)]
fn counter(first_word: u32) -> u8 {
    (first_word >> 28 & 7) as u8
}

/// What the first word of a record says, however malformed the rest is.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Claim {
    pub(crate) is_header: bool,
    pub(crate) counter: u8,
    /// How many bytes it takes to judge the record.
    pub(crate) len: usize,
}

impl Claim {
    #[inline]
    pub(crate) fn of(bytes: &[u8]) -> Option<Self> {
        let first = u32::from_le_bytes(*bytes.first_chunk()?);
        let is_header = first >> 31 == 1;
        let len = if is_header { HEAD } else { block_len(first).max(HEAD) };
        Some(Self { is_header, counter: counter(first), len })
    }

    /// The index that these bytes would give a block.
    pub(crate) fn index(head: &[u8; HEAD]) -> usize {
        (u64::from_le_bytes(*head) >> 40) as usize
    }
}

/// How many frames the counter `to` is after `from`, modulo 8.
pub(crate) fn steps(from: u8, to: u8) -> u8 {
    to.wrapping_sub(from) & 7
}

/// The records of a packet, each with its offset in bytes. The first error ends the walk.
#[inline(always)]
pub(crate) fn records(packet: &[u8]) -> impl Iterator<Item = Result<(usize, Record<'_>)>> {
    let mut offset = 0;
    std::iter::from_fn(move || {
        let start = offset;
        let rest = packet.get(start..).filter(|rest| !rest.is_empty())?;
        let record = Record::first(rest).map_err(|error| error.offset_by(start as u64));
        offset += record.as_ref().map_or(rest.len(), |record| record.len());
        Some(record.map(|record| (start, record)))
    })
}
