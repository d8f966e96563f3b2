//! What the readers of the containers give to the [`StreamParser`](super::StreamParser) above them.

use std::time::Duration;

use super::clock::Clock;
use super::header::StreamInfo;
use super::matroska;
use crate::Error;
use crate::pyrowave::receive::transport::pending::ExpectedHeader;

/// The place of a frame in its stream, to [`seek`](crate::pyrowave::StreamParser::seek) to.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub struct Bookmark {
    pub(super) position: u64,
    pub(super) frame: u64,
    pub(super) timestamp: Option<Duration>,
    /// The file that the frame is in, as it stood before the frame.
    pub(super) file: Option<CurrentFile>,
    pub(super) resume: Resume,
}

/// What the reader of a container must know to start at a frame, beside the frame's position.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(super) enum Resume {
    #[default]
    Nothing,
    Wave {
        /// The offsets of the start and the end of the packet in which the frame begins.
        packet: (u64, u64),
        /// What stands in for the frame's header if that is lost.
        expected: Option<ExpectedHeader>,
    },
    Matroska(matroska::Context),
}

impl Bookmark {
    pub(super) fn new(position: u64, resume: Resume) -> Self {
        Self { position, resume, ..Self::default() }
    }

    pub(super) fn at(position: u64) -> Self {
        Self::new(position, Resume::Nothing)
    }

    /// The offset in the stream from which bytes must be pushed after the seek.
    pub fn position(self) -> u64 {
        self.position
    }

    /// The number of the frame, from 0.
    pub fn frame(self) -> u64 {
        self.frame
    }

    /// The frame's [timestamp](crate::pyrowave::Frame::timestamp), which a frame that failed has too.
    pub fn timestamp(self) -> Option<Duration> {
        self.timestamp
    }
}

/// The file that is being read. It changes where files were joined into one stream.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct CurrentFile {
    pub(super) info: StreamInfo,
    pub(super) clock: Clock,
}

impl CurrentFile {
    pub(super) fn first(info: StreamInfo) -> Self {
        Self { info, clock: Clock::default() }
    }
}

/// The next frame of a stream, or what is left of it.
#[derive(Debug)]
pub(super) enum Found {
    /// The frame is the last `len` bytes that were consumed. If the stream ends inside it, `cut_short`
    /// says so.
    InPlace { len: usize, cut_short: Option<Error> },
    /// The frame is in the parser's store, with its fault.
    Stored,
    /// Nothing of the frame can be used.
    Failed(Error),
    /// The container is damaged between two frames. Any number of frames may be lost with it, or
    /// none, so it takes no frame number.
    Damage(Error),
}
