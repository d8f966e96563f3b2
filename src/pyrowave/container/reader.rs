//! From a file or a pipe to frames.

mod packets;
mod whole;

use std::io::Read;

use crate::pyrowave::frame::store::Store;
use crate::pyrowave::transport::input::{Buffered, Input};
use crate::pyrowave::{Container, Frame, Framing, Options, StreamInfo};
use crate::{Error, ErrorKind, Result};
use packets::Packets;
use whole::WholeFrames;

/// A frame, and the first fault that was found in it.
type Salvaged<'a> = (Frame<'a>, Option<Error>);

/// Keeps a frame's first fault, unless a later one says why nothing more of it is read.
fn note(fault: &mut Option<Error>, later: Error) {
    if fault.is_none() || later.kind() != ErrorKind::Malformed {
        *fault = Some(later);
    }
}

/// Reads the frames of a PWV1 file, a `.wave` file or a bare frame, as they come.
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
    input: Buffered<R>,
    info: StreamInfo,
    body: Body,
    frames: u64,
}

#[derive(Debug)]
enum Body {
    Whole(WholeFrames),
    Packets(Packets),
}

impl<R: Read> Reader<R> {
    /// Tells the container by its content, and reads its header.
    ///
    /// # Errors
    /// Reading fails, the header is malformed or of another format, or the options ask for a
    /// backend that cannot run.
    pub fn new(input: R, options: Options) -> Result<Self> {
        let store = Store::new(options)?;
        let mut input = Buffered::new(input);
        let info = StreamInfo::read(&mut input)?;
        let body = match info.container {
            Container::Pwv1 => Body::Whole(WholeFrames::sized(options, store)),
            Container::Bare => Body::Whole(WholeFrames::single(options, store, Framing::Dense)),
            Container::Wave => Body::Packets(Packets::new(options, store, &info)),
        };
        Ok(Self { input, info, body, frames: 0 })
    }

    /// Reads the whole of `input` as one frame in a network framing.
    ///
    /// # Errors
    /// The framing's window size is out of range, or the options ask for a backend that cannot run.
    pub fn framed(input: R, framing: Framing, options: Options) -> Result<Self> {
        let frames = WholeFrames::single(options, Store::new(options)?, framing.checked()?);
        let (input, body) = (Buffered::new(input), Body::Whole(frames));
        Ok(Self { input, info: StreamInfo::BARE, body, frames: 0 })
    }

    /// What the container says.
    pub fn info(&self) -> StreamInfo {
        self.info
    }

    /// The next frame, or `None` at the end. Its colour description is the container's, as far as
    /// that has one. Missing blocks are no error: see [`Frame::counts`].
    ///
    /// In a `.wave` file, a frame ends where the next begins.
    ///
    /// # Errors
    /// Reading fails, or the frame is malformed or over the limit.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>> {
        match self.read(true)? {
            Some((_, Some(fault))) => Err(fault),
            sound => Ok(sound.map(|(frame, _)| frame)),
        }
    }

    /// Like [`next_frame`](Self::next_frame), but a damaged frame comes with its sound blocks and
    /// its first fault.
    ///
    /// # Errors
    /// Nothing of the frame can be used: it has no sound header, or is over the limit.
    pub fn salvage_frame(&mut self) -> Result<Option<(Frame<'_>, Option<Error>)>> {
        self.read(false)
    }

    /// How many frames have been returned or have failed, which is the number of the next.
    pub fn frames_read(&self) -> u64 {
        self.frames
    }

    /// How many bytes of the stream have been dealt with.
    pub fn bytes_read(&self) -> u64 {
        self.input.position()
    }

    /// How many blocks and headers of a `.wave` file came too late for their frame.
    pub fn records_late(&self) -> u64 {
        match &self.body {
            Body::Whole(_) => 0,
            Body::Packets(packets) => packets.records_late(),
        }
    }

    fn read(&mut self, stop_at_fault: bool) -> Result<Option<Salvaged<'_>>> {
        let outcome = match &mut self.body {
            Body::Whole(frames) => frames.next(&mut self.input),
            Body::Packets(packets) => packets.next(&mut self.input, stop_at_fault),
        };
        let Some(outcome) = outcome.transpose() else { return Ok(None) };
        let number = self.frames;
        self.frames += 1;
        let (mut frame, fault) = outcome.map_err(|error| error.in_frame(number))?;
        frame.header.colour = self.info.correct(frame.header.colour);
        Ok(Some((frame, fault.map(|fault| fault.in_frame(number)))))
    }
}
