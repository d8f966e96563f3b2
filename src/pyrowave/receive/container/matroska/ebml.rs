//! EBML (RFC 8794), the syntax of Matroska: an element is an ID, a size, and that many bytes.

use crate::Error;
use crate::pyrowave::receive::transport::input::{Beyond, Input, Stop};

/// The IDs of the elements that give a file its structure, named as in RFC 9559.
pub(super) mod id {
    pub(crate) const EBML: u32 = 0x1a45_dfa3;
    pub(crate) const SEGMENT: u32 = 0x1853_8067;
    pub(crate) const VOID: u32 = 0xec;
    pub(crate) const CRC_32: u32 = 0xbf;

    pub(crate) const INFO: u32 = 0x1549_a966;
    pub(crate) const TIMESTAMP_SCALE: u32 = 0x2a_d7b1;

    pub(crate) const TRACKS: u32 = 0x1654_ae6b;
    pub(crate) const TRACK_ENTRY: u32 = 0xae;

    pub(crate) const ATTACHMENTS: u32 = 0x1941_a469;
    pub(crate) const ATTACHED_FILE: u32 = 0x61a7;
    pub(crate) const FILE_DATA: u32 = 0x465c;

    pub(crate) const CLUSTER: u32 = 0x1f43_b675;
    pub(crate) const TIMESTAMP: u32 = 0xe7;
    pub(crate) const POSITION: u32 = 0xa7;
    pub(crate) const PREV_SIZE: u32 = 0xab;
    pub(crate) const SIMPLE_BLOCK: u32 = 0xa3;

    pub(crate) const BLOCK_GROUP: u32 = 0xa0;
    pub(crate) const BLOCK: u32 = 0xa1;
    pub(crate) const BLOCK_DURATION: u32 = 0x9b;
    pub(crate) const REFERENCE_PRIORITY: u32 = 0xfa;
    pub(crate) const REFERENCE_BLOCK: u32 = 0xfb;
    pub(crate) const CODEC_STATE: u32 = 0xa4;
    pub(crate) const SLICES: u32 = 0x8e;

    /// Matroska gives IDs of four bytes to a segment, to its children, and to nothing below them.
    pub(crate) fn is_top_level(id: u32) -> bool {
        id >> 24 != 0
    }
}

/// Why a field could not be read.
pub(super) enum Unreadable {
    /// More bytes must come first, or reading them has failed.
    Stop(Stop),
    /// The stream ends inside the field.
    Ended,
    /// The bytes cannot be such a field.
    Invalid,
    /// The field is valid, but cannot be right where it stands.
    Fault(Error),
}

impl From<Stop> for Unreadable {
    fn from(stop: Stop) -> Self {
        Self::Stop(stop)
    }
}

/// Reads fields ahead of an input's position, and consumes none of them.
///
/// It asks for no byte beyond the field in hand, so that a live stream is never waited for in vain.
pub(super) struct Fields<'i, 'a> {
    input: &'i mut Input<'a>,
    /// How many bytes the fields so far have taken.
    len: usize,
}

impl<'i, 'a> Fields<'i, 'a> {
    pub(super) fn new(input: &'i mut Input<'a>) -> Self {
        Self { input, len: 0 }
    }

    /// The offset in the stream of the next field.
    pub(super) fn position(&self) -> u64 {
        self.input.position() + self.len as u64
    }

    /// Consumes the fields that have been read.
    pub(super) fn consume(self) {
        self.input.consume(self.len);
    }

    /// The next `len` bytes, or as many as the stream has. They stay the next field.
    pub(super) fn up_to(&mut self, len: usize) -> Result<&'a [u8], Stop> {
        Ok(&self.input.peek(self.len + len)?[self.len..])
    }

    pub(super) fn bytes(&mut self, len: usize) -> Result<&'a [u8], Unreadable> {
        let bytes = self.up_to(len)?.get(..len).ok_or(Unreadable::Ended)?;
        self.len += len;
        Ok(bytes)
    }

    /// An element's ID, which keeps the marker bit of its length.
    pub(super) fn id(&mut self) -> Result<u32, Unreadable> {
        self.variable(4).map(|(value, marker)| (value | marker) as u32)
    }

    /// An element's size or a block's track number. All ones, which mean "unknown", give `None`.
    pub(super) fn size(&mut self) -> Result<Option<u64>, Unreadable> {
        self.variable(8).map(|(value, marker)| (value != marker - 1).then_some(value))
    }

    /// The body of an element that holds an unsigned integer of `size` bytes.
    pub(super) fn integer(&mut self, size: u64) -> Result<u64, Unreadable> {
        match size {
            ..=8 => self.bytes(size as usize).map(big_endian),
            _ => Err(Unreadable::Invalid),
        }
    }

    /// An integer of up to `longest` bytes, and the set bit before it, whose place gives its length.
    fn variable(&mut self, longest: usize) -> Result<(u64, u64), Unreadable> {
        let first = *self.up_to(1)?.first().ok_or(Unreadable::Ended)?;
        let len = first.leading_zeros() as usize + 1;
        if len > longest {
            return Err(Unreadable::Invalid);
        }
        let marker = 1 << (7 * len);
        Ok((big_endian(self.bytes(len)?) ^ marker, marker))
    }
}

fn big_endian(bytes: &[u8]) -> u64 {
    bytes.iter().fold(0, |value, &byte| value << 8 | u64::from(byte))
}

/// The body of an element that is in memory.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Element<'a> {
    pub(super) bytes: &'a [u8],
    /// The offset of `bytes` in the stream.
    pub(super) position: u64,
}

impl<'a> Element<'a> {
    /// The ID and body of each child, up to the first that is malformed.
    pub(super) fn children(mut self) -> impl Iterator<Item = (u32, Element<'a>)> {
        std::iter::from_fn(move || self.take_child())
    }

    /// The offset up to which the body is a run of whole children.
    pub(super) fn end_of_children(self) -> u64 {
        let ends = self.children().map(|(_, child)| child.position + child.bytes.len() as u64);
        ends.last().unwrap_or(self.position)
    }

    pub(super) fn child(self, id: u32) -> Option<Element<'a>> {
        self.children().find(|&(found, _)| found == id).map(|(_, child)| child)
    }

    /// The value of the child `id`, which holds an unsigned integer.
    pub(super) fn integer(self, id: u32) -> Option<u64> {
        self.child(id).map(|child| big_endian(child.bytes))
    }

    fn take_child(&mut self) -> Option<(u32, Element<'a>)> {
        let mut input = Input::new(self.bytes, self.position, Beyond::Nothing);
        let mut fields = Fields::new(&mut input);
        let id = fields.id().ok().filter(|&id| !id::is_top_level(id))?;
        let size = usize::try_from(fields.size().ok()??).ok()?;
        let position = fields.position();
        let (bytes, rest) = self.bytes[fields.len..].split_at_checked(size)?;
        *self = Self { bytes: rest, position: position + size as u64 };
        Some((id, Self { bytes, position }))
    }
}
