//! What the parsers of the containers give to the one above them.

use crate::Error;
use crate::pyrowave::receive::transport::gathering::Expected;

/// The place of a frame in its stream, to [`seek`](crate::pyrowave::StreamParser::seek) to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub(super) position: u64,
    pub(super) frame: u64,
    /// In a `.wave` file: the packet in which the frame begins, and what stands in for its header.
    pub(super) packet: (u64, u64),
    pub(super) expected: Option<Expected>,
}

impl Bookmark {
    pub(super) fn at(position: u64) -> Self {
        Self { position, ..Self::default() }
    }

    /// The offset in the stream from which bytes must be pushed after the seek.
    pub fn position(self) -> u64 {
        self.position
    }

    /// The number of the frame, from 0.
    pub fn frame(self) -> u64 {
        self.frame
    }
}

/// The next frame of a stream, or what is left of it.
#[derive(Debug)]
pub(super) enum Found {
    /// It is the last `len` bytes that were consumed, and the stream ends inside it if `cut_short`.
    InPlace { len: usize, cut_short: Option<Error> },
    /// It is in the parser's store, with its fault.
    Stored,
    /// Nothing of it can be used.
    Failed(Error),
}
