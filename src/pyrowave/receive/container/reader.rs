//! From a file or a pipe to frames.

use std::io::Read;
use std::time::Duration;

use super::header::StreamInfo;
use super::parser::StreamParser;
use crate::pyrowave::options::Options;
use crate::pyrowave::receive::frame::Frame;
use crate::pyrowave::receive::totals::Totals;
use crate::pyrowave::receive::transport::Framing;
use crate::{Error, Result};

/// Reads the frames of a PWV1, Matroska or `.wave` file, or bare frames, as they come. It is a
/// [`StreamParser`] that fetches its own bytes, and it never seeks.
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

    /// What the container says. Where files were joined, this describes the latest.
    pub fn info(&self) -> StreamInfo {
        self.parser.info().unwrap_or(StreamInfo::BARE)
    }

    /// The input. The reader may have read further than it has parsed.
    pub fn get_ref(&self) -> &R {
        &self.input
    }

    /// Changes [`Options::conceal`].
    pub fn set_concealment(&mut self, conceal: bool) {
        self.parser.set_concealment(conceal);
    }

    /// The next frame, or `None` at the end. Its colour description is the container's, as far as
    /// that has one. Missing blocks are no error: see [`Frame::counts`].
    ///
    /// In a `.wave` file and among bare frames, a frame ends where the next begins.
    ///
    /// # Errors
    /// Reading fails, or as [`StreamParser::next_frame`].
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>> {
        self.parser.read_frame(&mut self.input, self.parser.options().salvage);
        self.parser.next_frame()
    }

    /// Reads one frame as if [`Options::salvage`] were on, and hands its first fault over with it.
    ///
    /// # Errors
    /// Nothing of the frame can be used: it has no sound header, or is over the limit. Or the
    /// container is damaged before it.
    pub fn salvage_frame(&mut self) -> Result<Option<(Frame<'_>, Option<Error>)>> {
        self.parser.read_frame(&mut self.input, true);
        Ok(self.parser.take(true)?.map(|(frame, fault)| (frame, fault.take())))
    }

    /// How many frames have been returned or have failed, which is the number of the next.
    pub fn frames_read(&self) -> u64 {
        self.parser.frames_read()
    }

    /// How many bytes of the stream have been dealt with.
    pub fn bytes_read(&self) -> u64 {
        self.parser.bytes_read()
    }

    /// See [`StreamParser::time_read`].
    pub fn time_read(&self) -> Option<Duration> {
        self.parser.time_read()
    }

    /// The account of the frames that were returned, and of what was left out between them.
    pub fn totals(&self) -> Totals {
        self.parser.totals()
    }

    /// Starts the account anew, as after frames that were only passed over.
    pub fn clear_totals(&mut self) {
        self.parser.clear_totals();
    }
}
