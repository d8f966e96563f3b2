//! The places and times of a file's frames, for its duration and for seeking.

use std::time::Duration;

use bitmirror::pyrowave::{Bookmark, Options, StreamParser};

/// The bytes that are pulled from upstream at a time.
pub const PIECE: u32 = 256 << 10;

/// How long each frame of a file without a rate is shown.
const STILL: Duration = Duration::from_millis(40);

/// When the frame of a bookmark is shown.
pub fn start_of(bookmark: Bookmark) -> Duration {
    bookmark.timestamp().unwrap_or(STILL * bookmark.frame() as u32)
}

/// When the last frame that `parser` has read ends.
pub fn end_of(parser: &StreamParser) -> Duration {
    parser.time_read().unwrap_or(STILL * parser.frames_read() as u32)
}

pub fn new_parser() -> StreamParser {
    StreamParser::new(Options::default().with_salvage(true))
        .expect("the default backend runs everywhere")
}

/// PyroWave files have no index of their own, so this one reads ahead of the playback.
pub struct Index {
    parser: StreamParser,
    frames: Vec<Bookmark>,
    /// The offset of the next byte to read.
    offset: u64,
    pub is_complete: bool,
}

impl Default for Index {
    fn default() -> Self {
        Self { parser: new_parser(), frames: Vec::new(), offset: 0, is_complete: false }
    }
}

impl Index {
    /// Reads one more piece of the file.
    pub fn extend(&mut self, sink: &gst::Pad) -> Result<(), gst::FlowError> {
        if !self.is_complete {
            self.is_complete = !pull_into(&mut self.parser, sink, &mut self.offset)?;
            // The playback warns of damage when it gets there.
            while !matches!(self.parser.next_frame(), Ok(None)) {
                self.frames.extend(self.parser.bookmark());
            }
        }
        Ok(())
    }

    /// The frame that is on the screen at `time`.
    pub fn find(
        &mut self,
        sink: &gst::Pad,
        time: Duration,
    ) -> Result<Option<Bookmark>, gst::FlowError> {
        while !self.is_complete && self.frames.last().is_none_or(|&last| start_of(last) <= time) {
            self.extend(sink)?;
        }
        // Times are rounded to nanoseconds, by us and by the caller, and not always the same way.
        let begun = self
            .frames
            .partition_point(|&frame| start_of(frame) <= time + Duration::from_micros(1));
        Ok(self.frames.get(begun.saturating_sub(1)).copied())
    }

    /// The length of a file of `bytes`. Until the index is complete, it is an estimate.
    pub fn duration(&self, bytes: Option<u64>) -> Option<Duration> {
        let read = end_of(&self.parser);
        if self.is_complete {
            return Some(read);
        }
        let share = self.parser.bytes_read() as f64 / bytes? as f64;
        Duration::try_from_secs_f64(read.as_secs_f64() / share)
            .ok()
            .filter(|_| !self.frames.is_empty())
    }
}

/// Gives `parser` the piece at `offset`, and moves that on. It returns false at the file's end.
pub fn pull_into(
    parser: &mut StreamParser,
    sink: &gst::Pad,
    offset: &mut u64,
) -> Result<bool, gst::FlowError> {
    use gst::prelude::*;

    match sink.pull_range(*offset, PIECE) {
        Ok(piece) if piece.size() > 0 => {
            parser.push(&piece.map_readable().map_err(|_| gst::FlowError::Error)?);
            *offset += piece.size() as u64;
            Ok(true)
        }
        Ok(_) | Err(gst::FlowError::Eos) => {
            parser.finish();
            Ok(false)
        }
        Err(error) => Err(error),
    }
}
