//! Looking ahead in a slice or a stream, without trusting its length fields.

use std::io::{ErrorKind, Read};

use crate::{Error, Result};

/// The most that is ever looked at in one piece. Anything longer is read record by record.
pub(crate) const MAX_PEEK: usize = 4 << 20;

/// The longest that a record's length field can make it.
pub(crate) const MAX_RECORD: usize = 4 * 0xfff;

/// Bytes that are consumed from the front.
pub(crate) trait Input {
    /// The next `len` bytes, or fewer at the end.
    fn peek(&mut self, len: usize) -> Result<&[u8]>;

    /// Passes over bytes that have been peeked at.
    fn consume(&mut self, len: usize);

    /// How many bytes have been consumed.
    fn position(&self) -> u64;

    /// Passes over `len` bytes, and tells whether there were that many.
    fn skip(&mut self, mut len: u64) -> Result<bool> {
        while len > 0 {
            let piece = self.peek(len.min(1 << 16) as usize)?.len();
            if piece == 0 {
                return Ok(false);
            }
            self.consume(piece);
            len -= piece as u64;
        }
        Ok(true)
    }

    /// Consumes a little-endian u32, which `what` names. There is none at the very end.
    fn word(&mut self, what: &str) -> Result<Option<u32>> {
        let at = self.position();
        let bytes = self.peek(4)?;
        let (len, word) = (bytes.len(), bytes.first_chunk().copied().map(u32::from_le_bytes));
        self.consume(len);
        match len {
            0 | 4 => Ok(word),
            _ => Err(ends_inside(what).offset_by(at)),
        }
    }
}

pub(crate) fn ends_inside(what: impl std::fmt::Display) -> Error {
    Error::malformed(format!("the data ends inside {what}"))
}

/// A slice as an [`Input`].
pub(crate) struct Slice<'a> {
    bytes: &'a [u8],
    position: usize,
}

impl<'a> Slice<'a> {
    pub(crate) fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, position: 0 }
    }
}

impl Input for Slice<'_> {
    fn peek(&mut self, len: usize) -> Result<&[u8]> {
        let rest = &self.bytes[self.position..];
        Ok(&rest[..len.min(rest.len())])
    }

    fn consume(&mut self, len: usize) {
        self.position += len;
    }

    fn position(&self) -> u64 {
        self.position as u64
    }
}

/// A reader as an [`Input`]. Its buffer grows only with bytes that have really come.
#[derive(Debug)]
pub(crate) struct Buffered<R> {
    reader: R,
    buffer: Vec<u8>,
    /// The part of `buffer` that has been read and not consumed.
    start: usize,
    end: usize,
    position: u64,
    /// The reader has ended or failed, and is not asked again.
    exhausted: bool,
}

impl<R: Read> Buffered<R> {
    /// Asked for beyond each need: it saves the read of the next length field, and gathers small
    /// packets, yet is little to move to the front of the buffer.
    const READ_AHEAD: usize = 16 << 10;

    pub(crate) fn new(reader: R) -> Self {
        Self { reader, buffer: Vec::new(), start: 0, end: 0, position: 0, exhausted: false }
    }

    /// Consumes bytes that have been peeked at, and lends them.
    pub(crate) fn take(&mut self, len: usize) -> &[u8] {
        self.consume(len);
        &self.buffer[self.start - len..self.start]
    }

    fn fill(&mut self, len: usize) -> Result<()> {
        self.buffer.copy_within(self.start..self.end, 0);
        (self.start, self.end) = (0, self.end - self.start);
        while self.end < len && !self.exhausted {
            if self.end == self.buffer.len() {
                self.buffer.resize((2 * self.end).clamp(1 << 16, MAX_PEEK + Self::READ_AHEAD), 0);
            }
            let limit = self.buffer.len().min(len + Self::READ_AHEAD);
            match self.reader.read(&mut self.buffer[self.end..limit]) {
                Ok(0) => self.exhausted = true,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                Err(error) => {
                    let at = self.position + self.end as u64;
                    (self.end, self.exhausted) = (0, true);
                    return Err(Error::from(error).offset_by(at));
                }
            }
        }
        Ok(())
    }
}

impl<R: Read> Input for Buffered<R> {
    #[inline]
    fn peek(&mut self, len: usize) -> Result<&[u8]> {
        debug_assert!(len <= MAX_PEEK);
        if self.end - self.start < len && !self.exhausted {
            self.fill(len)?;
        }
        Ok(&self.buffer[self.start..self.end.min(self.start + len)])
    }

    #[inline]
    fn consume(&mut self, len: usize) {
        self.start += len;
        self.position += len as u64;
    }

    fn position(&self) -> u64 {
        self.position
    }
}
