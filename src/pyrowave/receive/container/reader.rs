//! From a file or a pipe to frames.

use std::io::Read;

use super::header::StreamInfo;
use super::parser::StreamParser;
use crate::pyrowave::options::Options;
use crate::pyrowave::receive::frame::Frame;
use crate::pyrowave::receive::transport::Framing;
use crate::{Error, Result};

/// Reads the frames of a PWV1 file, a `.wave` file or bare frames, as they come. It is a
/// [`StreamParser`] that fetches its own bytes.
///
/// It has its own buffer. Its memory is bounded by the size of a frame, whatever the length fields
/// claim and however often blocks are repeated.
///
/// Errors carry the number of the frame and the offset in the stream. After one, reading goes on
/// with the next frame, or ends if there can be none.
///
/// ```
/// use bitmirror::pyrowave::{Options, Reader};
///
/// let file = std::fs::File::open("samples/photo-1080p.pwv1")?;
/// let mut reader = Reader::new(file, Options::default())?;
/// assert_eq!(reader.info().frame_rate, Some((60, 1)));
/// while let Some(frame) = reader.next_frame()? {
///     assert_eq!(frame.header().shape.to_string(), "1920x1080 4:2:0");
///     assert_eq!(frame.counts().missing(), 0);
/// }
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Debug)]
pub struct Reader<R> {
    input: R,
    parser: StreamParser,
}

impl<R: Read> Reader<R> {
    /// Tells the container by its content, and reads its header.
    ///
    /// # Errors
    /// Reading fails, the header is malformed or of another format, or the options ask for a
    /// backend that cannot run.
    pub fn new(mut input: R, options: Options) -> Result<Self> {
        let mut parser = StreamParser::new(options)?;
        parser.read_header(&mut input)?;
        Ok(Self { input, parser })
    }

    /// Reads the whole of `input` as one frame in a network framing.
    ///
    /// # Errors
    /// The framing's window size is out of range, or the options ask for a backend that cannot run.
    pub fn framed(input: R, framing: Framing, options: Options) -> Result<Self> {
        Ok(Self { input, parser: StreamParser::framed(framing, options)? })
    }

    /// What the container says.
    pub fn info(&self) -> StreamInfo {
        self.parser.info().unwrap_or(StreamInfo::BARE)
    }

    /// The input. The reader may have read further than it has parsed.
    pub fn get_ref(&self) -> &R {
        &self.input
    }

    /// See [`StreamParser::set_concealment`].
    pub fn set_concealment(&mut self, conceal: bool) {
        self.parser.set_concealment(conceal);
    }

    /// The next frame, or `None` at the end. Its colour description is the container's, as far as
    /// that has one. Missing blocks are no error: see [`Frame::counts`].
    ///
    /// In a `.wave` file and among bare frames, a frame ends where the next begins.
    ///
    /// # Errors
    /// Reading fails, or the frame is malformed or over the limit.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>> {
        self.parser.read_frame(&mut self.input, true);
        self.parser.next_frame()
    }

    /// Like [`next_frame`](Self::next_frame), but a damaged frame comes with its sound blocks and
    /// its first fault.
    ///
    /// # Errors
    /// Nothing of the frame can be used: it has no sound header, or is over the limit.
    pub fn salvage_frame(&mut self) -> Result<Option<(Frame<'_>, Option<Error>)>> {
        self.parser.read_frame(&mut self.input, false);
        self.parser.salvage_frame()
    }

    /// How many frames have been returned or have failed, which is the number of the next.
    pub fn frames_read(&self) -> u64 {
        self.parser.frames_read()
    }

    /// How many bytes of the stream have been dealt with.
    pub fn bytes_read(&self) -> u64 {
        self.parser.bytes_read()
    }

    /// See [`StreamParser::records_late`].
    pub fn records_late(&self) -> u64 {
        self.parser.records_late()
    }

    /// See [`StreamParser::records_dropped`].
    pub fn records_dropped(&self) -> u64 {
        self.parser.records_dropped()
    }

    /// See [`StreamParser::frames_dropped`].
    pub fn frames_dropped(&self) -> u64 {
        self.parser.frames_dropped()
    }
}
