//! The bytes of a stream that have come and are not yet parsed.

use std::io::{self, Read};
use std::mem;

use crate::pyrowave::receive::transport::input::{Beyond, Input, MAX_PEEK};

/// How many bytes a read may fetch beyond those that are needed. They save a separate read of the next
/// length field or small packet, and are few enough to be moved to the front of the buffer cheaply.
const READ_AHEAD: usize = 16 << 10;

/// The buffer grows only with bytes that have really come, never by what a length field claims.
#[derive(Debug, Default)]
pub(super) struct Buffer {
    bytes: Vec<u8>,
    /// The part of `bytes` that has come and has not been consumed.
    start: usize,
    end: usize,
    /// The offset in the stream of the byte at `start`.
    pub(super) position: u64,
    pub(super) beyond: Beyond,
}

impl Buffer {
    /// Forgets the bytes. The next to come are those at `position`.
    pub(super) fn restart(&mut self, position: u64) {
        (self.start, self.end, self.position, self.beyond) = (0, 0, position, Beyond::More);
    }

    pub(super) fn push(&mut self, bytes: &[u8]) {
        // Waiting until half has been consumed moves each byte about once.
        if self.start >= self.end - self.start {
            self.move_to_front();
        }
        self.bytes.truncate(self.end);
        self.bytes.extend_from_slice(bytes);
        self.end += bytes.len();
    }

    /// Reads until there are `wanted` bytes, or the reader ends or fails.
    pub(super) fn fill(&mut self, reader: &mut impl Read, wanted: usize) {
        self.move_to_front();
        while self.end < wanted && matches!(self.beyond, Beyond::More) {
            if self.end == self.bytes.len() {
                self.bytes.resize((2 * self.end).clamp(1 << 16, MAX_PEEK + READ_AHEAD), 0);
            }
            let limit = self.bytes.len().min(wanted + READ_AHEAD);
            match reader.read(&mut self.bytes[self.end..limit]) {
                Ok(0) => self.beyond = Beyond::Nothing,
                Ok(count) => self.end += count,
                Err(error) if error.kind() == io::ErrorKind::Interrupted => {}
                Err(error) => self.beyond = Beyond::Failure(error.into()),
            }
        }
    }

    fn move_to_front(&mut self) {
        if self.start > 0 {
            self.bytes.copy_within(self.start..self.end, 0);
            (self.start, self.end) = (0, self.end - self.start);
        }
    }

    /// Lets `parse` consume bytes.
    pub(super) fn parse<T>(&mut self, parse: impl FnOnce(&mut Input<'_>) -> T) -> T {
        let bytes = &self.bytes[self.start..self.end];
        let mut input = Input::new(bytes, self.position, mem::take(&mut self.beyond));
        let parsed = parse(&mut input);
        self.start += (input.position() - self.position) as usize;
        (self.position, self.beyond) = (input.position(), input.beyond);
        parsed
    }

    /// The last `len` bytes that were consumed, and a function that makes them the next to be parsed.
    pub(super) fn consumed(&mut self, len: usize) -> (&[u8], impl FnOnce()) {
        let Self { bytes, start, position, .. } = self;
        let consumed = &bytes[*start - len..*start];
        (consumed, move || (*start, *position) = (*start - len, *position - len as u64))
    }
}
