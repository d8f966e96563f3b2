//! Looking ahead in bytes that may not all have come yet, without trusting their length fields.

use crate::Error;
use crate::bitstream::record::{Claim, HEAD, Record};

/// The most bytes that are ever looked at in one piece. Anything longer is read record by record.
pub(crate) const MAX_PEEK: usize = 4 << 20;

/// Why a parser cannot go on.
#[derive(Debug)]
pub(crate) enum Stop {
    /// The parser needs this many bytes from the current position. It can be called again when they have
    /// come, because parsers consume nothing that their state does not account for.
    Starved(usize),
    Fault(Error),
}

impl From<Error> for Stop {
    fn from(fault: Error) -> Self {
        Self::Fault(fault)
    }
}

pub(crate) fn ends_inside(what: impl std::fmt::Display) -> Error {
    Error::malformed(format!("the data ends inside {what}"))
}

/// What follows the bytes that an [`Input`] has.
#[derive(Debug, Default)]
pub(crate) enum Beyond {
    #[default]
    More,
    Nothing,
    /// A read that failed. Whoever first needs more bytes gets the error, and the input ends.
    Failure(Error),
}

/// Bytes that are consumed from the front.
pub(crate) struct Input<'a> {
    bytes: &'a [u8],
    position: u64,
    pub(crate) beyond: Beyond,
}

impl<'a> Input<'a> {
    pub(crate) fn new(bytes: &'a [u8], position: u64, beyond: Beyond) -> Self {
        Self { bytes, position, beyond }
    }

    /// The offset of the next byte in the stream.
    pub(crate) fn position(&self) -> u64 {
        self.position
    }

    /// The bytes that have come and have not been consumed.
    pub(crate) fn held(&self) -> &'a [u8] {
        self.bytes
    }

    /// The next `len` bytes, or fewer at the end.
    #[inline]
    pub(crate) fn peek(&mut self, len: usize) -> Result<&'a [u8], Stop> {
        self.bytes.get(..len).map_or_else(|| self.fall_short(len), Ok)
    }

    #[cold]
    fn fall_short(&mut self, len: usize) -> Result<&'a [u8], Stop> {
        if let Beyond::More = self.beyond {
            return Err(Stop::Starved(len));
        }
        match std::mem::replace(&mut self.beyond, Beyond::Nothing) {
            Beyond::Failure(error) => {
                self.discard();
                Err(error.offset_by(self.position).into())
            }
            _ => Ok(self.bytes),
        }
    }

    /// Passes over bytes that have been peeked at.
    #[inline]
    pub(crate) fn consume(&mut self, len: usize) {
        self.bytes = &self.bytes[len..];
        self.position += len as u64;
    }

    /// Passes over all the bytes that have come.
    pub(crate) fn discard(&mut self) {
        self.consume(self.bytes.len());
    }

    /// Passes over everything before the position `end`, and tells whether there was that much.
    pub(crate) fn skip_to(&mut self, end: u64) -> Result<bool, Stop> {
        self.consume(self.available_before(end));
        Ok(self.position >= end || !self.peek(1)?.is_empty())
    }

    /// Passes over bytes until `begins_here` accepts a position before `end`, and tells whether it has.
    /// `begins_here` is only asked where the next byte passes `may_begin`.
    pub(crate) fn search(
        &mut self,
        end: u64,
        may_begin: impl Fn(u8) -> bool,
        mut begins_here: impl FnMut(&mut Self) -> Result<bool, Stop>,
    ) -> Result<bool, Stop> {
        loop {
            let ahead = &self.bytes[..self.available_before(end)];
            self.consume(ahead.iter().position(|&byte| may_begin(byte)).unwrap_or(ahead.len()));
            if self.position >= end || self.peek(1)?.is_empty() {
                return Ok(false);
            } else if begins_here(self)? {
                return Ok(true);
            }
            self.consume(1);
        }
    }

    #[inline]
    fn available_before(&self, end: u64) -> usize {
        end.saturating_sub(self.position).min(self.bytes.len() as u64) as usize
    }

    /// Consumes the four bytes that `what` names. There are none at the very end.
    pub(crate) fn word(&mut self, what: &str) -> Result<Option<[u8; 4]>, Stop> {
        let (at, bytes) = (self.position, self.peek(4)?);
        self.consume(bytes.len());
        match bytes.len() {
            0 | 4 => Ok(bytes.first_chunk().copied()),
            _ => Err(ends_inside(what).offset_by(at).into()),
        }
    }

    /// How many bytes it takes to judge the next record, of a packet that ends at `end`.
    #[inline]
    pub(crate) fn record_len(&mut self, end: u64) -> Result<usize, Stop> {
        let room = end.saturating_sub(self.position);
        let within = |len: usize| room.min(len as u64) as usize;
        Ok(within(Claim::of(self.peek(within(HEAD))?).map_or(HEAD, |claim| claim.len)))
    }

    /// The next record, which is not consumed. There is none at `end`, or at the end of the input.
    #[inline]
    pub(crate) fn record(&mut self, end: u64) -> Result<Option<Record<'a>>, Stop> {
        let len = self.record_len(end)?;
        if self.peek(len)?.is_empty() {
            return Ok(None);
        }
        let record = Record::first(&self.bytes[..self.available_before(end)]);
        Ok(Some(record.map_err(|fault| fault.offset_by(self.position))?))
    }
}
