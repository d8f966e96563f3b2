//! From the bytes of a stream, in pieces of any size, to frames.

use std::io::Read;

use super::bare::BareFrames;
use super::buffer::Buffer;
use super::found::{Bookmark, Found};
use super::header::{Container, StreamInfo};
use super::packets::Packets;
use super::whole::{Framed, SizedFrames};
use crate::pyrowave::options::Options;
use crate::pyrowave::receive::frame::conceal::Concealer;
use crate::pyrowave::receive::frame::store::{Salvaged, Store};
use crate::pyrowave::receive::frame::{Frame, Parser};
use crate::pyrowave::receive::transport::framing::{ARTEMIS, Framing, Walk};
use crate::pyrowave::receive::transport::input::{Beyond, Input, Stop};
use crate::pyrowave::receive::transport::sequence::Tally;
use crate::{Error, Result};

/// Finds the frames of a PWV1 file, a `.wave` file or bare frames in bytes that it is given. It
/// never waits, so it suits an event loop or a browser. [`Reader`](crate::pyrowave::Reader) is this
/// with a [`Read`].
///
/// How the bytes are cut into pieces makes no difference to the frames or the errors.
///
/// ```
/// use bitmirror::pyrowave::{Options, StreamParser};
///
/// let mut parser = StreamParser::new(Options::default())?;
/// let file = std::fs::read("samples/photo-1080p.pwv1")?;
/// for piece in file.chunks(50_000).map(Some).chain([None]) {
///     match piece {
///         Some(piece) => parser.push(piece),
///         None => parser.finish(),
///     }
///     while let Some(frame) = parser.next_frame()? {
///         assert_eq!(frame.header().shape.to_string(), "1920x1080 4:2:0");
///     }
/// }
/// assert_eq!(parser.frames_read(), 1);
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Debug)]
pub struct StreamParser {
    options: Options,
    buffer: Buffer,
    info: Option<StreamInfo>,
    body: Body,
    /// For frames that are decoded where they lie in the buffer.
    in_place: Parser,
    /// For the others, but for those of a `.wave` file.
    store: Store,
    concealer: Option<Concealer>,
    /// A frame that has been found, and is about to be handed out.
    found: Option<(Found, Bookmark)>,
    bookmark: Option<Bookmark>,
    frames: u64,
}

#[derive(Debug)]
enum Body {
    /// The file's header has not come yet.
    Unknown,
    /// The file's header was refused.
    Refused,
    Sized(SizedFrames),
    Bare(Box<BareFrames>),
    Packets(Box<Packets>),
    Framed(Framed),
}

impl StreamParser {
    /// Makes a parser that tells the container by its content.
    ///
    /// # Errors
    /// The options ask for a backend that cannot run.
    pub fn new(options: Options) -> Result<Self> {
        Ok(Self {
            options,
            buffer: Buffer::default(),
            info: None,
            body: Body::Unknown,
            in_place: Parser::new(options),
            store: Store::new(options)?,
            concealer: None,
            found: None,
            bookmark: None,
            frames: 0,
        })
    }

    /// Makes a parser that takes all that it is given as one frame in a network framing.
    ///
    /// # Errors
    /// The framing's window size is out of range, or the options ask for a backend that cannot run.
    pub fn framed(framing: Framing, options: Options) -> Result<Self> {
        let body = Body::Framed(Framed::new(Walk::new(framing)?));
        Ok(Self { info: Some(StreamInfo::BARE), body, ..Self::new(options)? })
    }

    /// Takes lost blocks from the frame before, where those that arrived show that the picture has
    /// not changed. It is off by default.
    pub fn set_concealment(&mut self, conceal: bool) {
        let concealer = self.concealer.take();
        self.concealer = conceal.then(|| concealer.unwrap_or_else(|| Concealer::new(&self.store)));
    }

    /// Copies in the next bytes of the stream. Take the frames afterwards until there is none: only
    /// that frees the bytes. After [`finish`](Self::finish) it does nothing.
    pub fn push(&mut self, bytes: &[u8]) {
        if matches!(self.buffer.beyond, Beyond::More) && !matches!(self.body, Body::Refused) {
            self.buffer.push(bytes);
        }
    }

    /// Says that the stream has ended, which may end a frame.
    pub fn finish(&mut self) {
        self.buffer.beyond = Beyond::Nothing;
    }

    /// What the container says, once a call for a frame has got past its header.
    pub fn info(&self) -> Option<StreamInfo> {
        self.info
    }

    /// The next frame. `None` asks for more bytes, or after [`finish`](Self::finish) is the end.
    /// The frame's colour description is the container's, as far as that has one. Missing blocks
    /// are no error: see [`Frame::counts`].
    ///
    /// # Errors
    /// The frame is malformed or over the limit, and the next call goes on after it. Or the file's
    /// header is malformed or of another format: that error names no frame, and none follows it.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>> {
        match self.take(true)? {
            Some((_, Some(fault))) => Err(fault),
            sound => Ok(sound.map(|(frame, _)| frame)),
        }
    }

    /// Like [`next_frame`](Self::next_frame), but a damaged frame comes with its sound blocks and
    /// its first fault.
    ///
    /// # Errors
    /// Nothing of the frame can be used: it has no sound header, or is over the limit. Or the file's
    /// header is refused.
    pub fn salvage_frame(&mut self) -> Result<Option<(Frame<'_>, Option<Error>)>> {
        self.take(false)
    }

    /// The place of the frame that was last returned or failed.
    pub fn bookmark(&self) -> Option<Bookmark> {
        self.bookmark
    }

    /// Forgets the bytes that it has, and makes the frame of a `bookmark` of this stream the next.
    /// Push the stream from [`Bookmark::position`] on. The file's header must have been parsed.
    pub fn seek(&mut self, bookmark: Bookmark) {
        self.buffer.restart(bookmark.position);
        (self.frames, self.found, self.bookmark) = (bookmark.frame, None, None);
        self.concealer.iter_mut().for_each(Concealer::reset);
        self.store.clear();
        match &mut self.body {
            Body::Unknown | Body::Refused => {}
            Body::Sized(frames) => *frames = SizedFrames::default(),
            Body::Bare(frames) => **frames = BareFrames::new(&self.store),
            Body::Packets(packets) => packets.seek(bookmark),
            Body::Framed(frame) => frame.restart(),
        }
    }

    /// How many frames have been returned or have failed, which is the number of the next.
    pub fn frames_read(&self) -> u64 {
        self.frames
    }

    /// The offset up to which the stream has been dealt with.
    pub fn bytes_read(&self) -> u64 {
        self.buffer.position
    }

    /// How many blocks and headers of a `.wave` file came too late for their frame, or fit none.
    pub fn records_late(&self) -> u64 {
        self.tally().records_late
    }

    /// How many records of a `.wave` file were left out although they may be more than copies or
    /// stragglers of frames that were returned. Unlike late ones, they deserve a warning.
    pub fn records_dropped(&self) -> u64 {
        self.tally().records_dropped
    }

    /// How many frames those dropped records began: ones that came out of order, and ones that lost
    /// their header and do not fit the last size. They have no number.
    pub fn frames_dropped(&self) -> u64 {
        self.tally().frames_dropped
    }

    fn tally(&self) -> Tally {
        match &self.body {
            Body::Packets(packets) => packets.tally(),
            _ => Tally::default(),
        }
    }

    /// Reads until the file's header has been parsed.
    pub(super) fn read_header(&mut self, reader: &mut impl Read) -> Result<()> {
        loop {
            match self.parse_header() {
                Ok(()) => return Ok(()),
                Err(Stop::Starved(wanted)) => self.buffer.fill(reader, wanted),
                Err(Stop::Fault(fault)) => return Err(fault),
            }
        }
    }

    /// Reads until a frame has been found, or the stream has ended.
    pub(super) fn read_frame(&mut self, reader: &mut impl Read, is_strict: bool) {
        while let Some(wanted) = self.find(is_strict) {
            self.buffer.fill(reader, wanted);
        }
    }

    fn parse_header(&mut self) -> Result<(), Stop> {
        let Body::Unknown = self.body else { return Ok(()) };
        let (options, store) = (self.options, &self.store);
        let parsed = self.buffer.parse(|input| {
            if input.peek(ARTEMIS.len())? == ARTEMIS {
                let walk = Walk::new(Framing::Artemis)?;
                return Ok((StreamInfo::BARE, Body::Framed(Framed::new(walk))));
            }
            let info = StreamInfo::read(input)?;
            let body = match info.container {
                Container::Pwv1 => Body::Sized(SizedFrames::default()),
                Container::Bare => Body::Bare(Box::new(BareFrames::new(store))),
                Container::Wave => Body::Packets(Box::new(Packets::new(options, store, &info))),
            };
            Ok((info, body))
        });
        if let Err(Stop::Fault(_)) = parsed {
            self.body = Body::Refused;
        }
        parsed.map(|(info, body)| (self.info, self.body) = (Some(info), body))
    }

    /// Parses on to the end of a frame. If that takes more bytes, it tells how many.
    fn find(&mut self, is_strict: bool) -> Option<usize> {
        if self.found.is_some() {
            return None;
        }
        let (body, store) = (&mut self.body, &mut self.store);
        let find = |input: &mut Input<'_>| match body {
            Body::Unknown | Body::Refused => Ok(None),
            Body::Sized(frames) => frames.next(input, store),
            Body::Bare(frames) => frames.next(input, store),
            Body::Packets(packets) => packets.next(input, is_strict),
            Body::Framed(frame) => frame.next(input, store),
        };
        self.found = match self.buffer.parse(find) {
            Ok(found) => found,
            Err(Stop::Starved(wanted)) => return Some(wanted),
            Err(Stop::Fault(fault)) => {
                Some((Found::Failed(fault), Bookmark::at(self.buffer.position)))
            }
        };
        None
    }

    fn take(&mut self, is_strict: bool) -> Result<Option<Salvaged<'_>>> {
        if let Err(Stop::Fault(fault)) = self.parse_header() {
            return Err(fault);
        }
        self.find(is_strict);
        let Some((found, bookmark)) = self.found.take() else { return Ok(None) };
        let number = self.frames;
        (self.frames, self.bookmark) = (number + 1, Some(Bookmark { frame: number, ..bookmark }));
        let salvaged = match (found, &mut self.body) {
            (Found::Failed(fault), _) => Err(fault),
            (Found::Stored, Body::Packets(packets)) => packets.salvaged(),
            (Found::Stored, _) => self.store.salvaged(bookmark.position),
            (Found::InPlace { len, cut_short }, _) => {
                let placed = |fault: Error| fault.offset_by(self.buffer.position - len as u64);
                match self.in_place.salvage(self.buffer.consumed(len)) {
                    Ok((frame, fault)) => Ok((frame, cut_short.or(fault.map(placed)))),
                    Err(fault) => Err(cut_short.unwrap_or_else(|| placed(fault))),
                }
            }
        };
        let (mut frame, fault) = salvaged.map_err(|fault| fault.in_frame(number))?;
        if let Some(concealer) = &mut self.concealer {
            frame = concealer.conceal(&frame);
        }
        if let Some(info) = self.info {
            frame.header.colour = info.correct(frame.header.colour);
            frame.timestamp = info.frame_rate.map(|(frames, seconds)| {
                std::time::Duration::from_secs(number.saturating_mul(seconds.into())) / frames
            });
        }
        Ok(Some((frame, fault.map(|fault| fault.in_frame(number)))))
    }
}
