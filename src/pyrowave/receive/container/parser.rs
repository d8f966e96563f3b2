//! From the bytes of a stream, in pieces of any size, to frames.

use std::io::Read;
use std::time::Duration;

use super::bare::BareFrames;
use super::buffer::Buffer;
use super::found::{Bookmark, CurrentFile, Found, Resume};
use super::header::{Container, StreamInfo};
use super::matroska::MatroskaFrames;
use super::packets::Packets;
use super::whole::{Framed, Pwv1Frames};
use crate::pyrowave::options::Options;
use crate::pyrowave::receive::frame::conceal::Concealer;
use crate::pyrowave::receive::frame::store::Store;
use crate::pyrowave::receive::frame::{Frame, Parser};
use crate::pyrowave::receive::totals::Totals;
use crate::pyrowave::receive::transport::framing::{Framing, FramingWalk};
use crate::pyrowave::receive::transport::input::{Beyond, Input, Stop};
use crate::{Error, FileKind, Result};

/// Finds the frames of a PWV1, Matroska or `.wave` file, or bare frames, in bytes that it is given. It
/// never waits, so it suits an event loop or a browser. [`Reader`](crate::pyrowave::Reader) is this
/// with a [`Read`]. PWV1 files that were joined end to end are read as one stream, and so are Matroska
/// files.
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
    /// The file that is being read, once its header has been parsed.
    file: Option<CurrentFile>,
    body: Body,
    /// Indexes the frames that are decoded where they lie in the buffer.
    in_place: Parser,
    /// Gathers the other frames, except those of a `.wave` file.
    store: Store,
    concealer: Option<Concealer>,
    /// A frame that has been found, and is about to be handed out.
    found: Option<(Found, Bookmark)>,
    /// The place of the frame that was handed out last, and its first fault.
    bookmark: Option<Bookmark>,
    fault: Option<Error>,
    /// The offset before which no bytes are searched again for the frames that a damaged one covers.
    /// Each byte is then parsed twice at most.
    searched_to: u64,
    frames: u64,
    totals: Totals,
}

/// The reader of what follows the file's header.
#[derive(Debug)]
enum Body {
    /// The file's first bytes have not come yet.
    Unknown,
    /// The file's header was refused.
    Refused,
    Pwv1(Pwv1Frames),
    Matroska(Box<MatroskaFrames>),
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
        let store = Store::new(options)?;
        Ok(Self {
            options,
            buffer: Buffer::default(),
            file: None,
            body: Body::Unknown,
            in_place: Parser::new(options),
            concealer: options.conceal.then(|| Concealer::new(&store)),
            store,
            found: None,
            bookmark: None,
            fault: None,
            searched_to: 0,
            frames: 0,
            totals: Totals::default(),
        })
    }

    /// Makes a parser that takes all that it is given as one frame in a network framing.
    ///
    /// # Errors
    /// The framing's window size is out of range, or the options ask for a backend that cannot run.
    pub fn framed(framing: Framing, options: Options) -> Result<Self> {
        let body = Body::Framed(Framed::new(FramingWalk::new(framing)?));
        Ok(Self { file: Some(CurrentFile::first(StreamInfo::BARE)), body, ..Self::new(options)? })
    }

    /// Changes [`Options::conceal`].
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

    /// What the container says, once a call for a frame has got past its header. Where files were
    /// joined, this describes the latest.
    pub fn info(&self) -> Option<StreamInfo> {
        self.file.map(|file| file.info)
    }

    /// The next frame. `None` asks for more bytes, or after [`finish`](Self::finish) is the end.
    /// The frame's colour description is the container's, as far as that has one. Missing blocks
    /// are no error: see [`Frame::counts`].
    ///
    /// # Errors
    /// - The frame is malformed or over the limit. With [`Options::salvage`], a malformed frame is an
    ///   error only if it has no sound header. The next call goes on after the frame.
    /// - The container is damaged between frames. The error names the frame that is to come, and
    ///   takes no number of its own. The next call goes on with the first frame that can be found.
    /// - The file's header is malformed or of another format. That error names no frame, and nothing
    ///   follows it.
    pub fn next_frame(&mut self) -> Result<Option<Frame<'_>>> {
        let taken = self.take(self.options.salvage)?;
        Ok(taken.map(|(frame, fault)| frame.with_fault(fault.as_ref())))
    }

    /// The place of the frame that was last returned or failed. There is none after damage between
    /// frames.
    pub fn bookmark(&self) -> Option<Bookmark> {
        self.bookmark
    }

    /// Forgets the bytes that it has, and makes the frame of a `bookmark` of this stream the next.
    /// Push the stream from [`Bookmark::position`] on. The file's header must have been parsed.
    pub fn seek(&mut self, bookmark: Bookmark) {
        self.buffer.restart(bookmark.position);
        (self.frames, self.searched_to) = (bookmark.frame, 0);
        (self.found, self.bookmark) = (None, None);
        self.file = self.file.map(|file| bookmark.file.unwrap_or(file));
        self.concealer.iter_mut().for_each(Concealer::reset);
        self.store.clear();
        match (&mut self.body, bookmark.resume) {
            (Body::Unknown | Body::Refused, _) => {}
            (Body::Pwv1(frames), _) => *frames = Pwv1Frames::default(),
            (Body::Matroska(frames), Resume::Matroska(context)) if self.file.is_some() => {
                **frames = MatroskaFrames::resume(context);
            }
            (Body::Matroska(frames), _) => **frames = MatroskaFrames::default(),
            (Body::Bare(frames), _) => **frames = BareFrames::new(&self.store),
            (Body::Packets(packets), _) => packets.seek(bookmark),
            (Body::Framed(frame), _) => frame.restart(),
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

    /// The time at which the last frame that was read ends. After the last frame of all, this is the
    /// length of the stream. There is none where frames have no [timestamp](Frame::timestamp).
    pub fn time_read(&self) -> Option<Duration> {
        self.file.filter(|file| file.info.is_timed()).map(|file| file.clock.end())
    }

    /// The account of the frames that were returned, and of what was left out between them. A seek
    /// does not clear it.
    pub fn totals(&self) -> Totals {
        self.totals
    }

    /// Starts the account anew, as after frames that were only passed over.
    pub fn clear_totals(&mut self) {
        self.totals = Totals::default();
    }

    pub(super) fn options(&self) -> Options {
        self.options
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
    pub(super) fn read_frame(&mut self, reader: &mut impl Read, salvage: bool) {
        while let Some(wanted) = self.find(salvage) {
            self.buffer.fill(reader, wanted);
        }
    }

    fn parse_header(&mut self) -> Result<(), Stop> {
        if self.file.is_some() || matches!(self.body, Body::Refused) {
            return Ok(());
        }
        let (options, store, body) = (self.options, &self.store, &mut self.body);
        let parsed = self.buffer.parse(|input| {
            if let Body::Unknown = body {
                match FileKind::of(input.peek(4)?) {
                    Some(FileKind::Matroska) => *body = Body::Matroska(Box::default()),
                    Some(FileKind::Artemis) => {
                        *body = Body::Framed(Framed::new(FramingWalk::new(Framing::Artemis)?));
                        return Ok(StreamInfo::BARE);
                    }
                    _ => {}
                }
            }
            if let Body::Matroska(frames) = body {
                return frames.open(input);
            }
            let info = StreamInfo::read(input)?;
            *body = match info.container {
                Container::Pwv1 => Body::Pwv1(Pwv1Frames::default()),
                Container::Wave => Body::Packets(Box::new(Packets::new(options, store, &info))),
                _ => Body::Bare(Box::new(BareFrames::new(store))),
            };
            Ok(info)
        });
        if let Err(Stop::Fault(_)) = parsed {
            self.body = Body::Refused;
        }
        parsed.map(|info| self.file = Some(CurrentFile::first(info)))
    }

    /// Parses on to the end of a frame. If that takes more bytes, it tells how many.
    fn find(&mut self, salvage: bool) -> Option<usize> {
        let file = self.file.as_mut().filter(|_| self.found.is_none())?;
        let (body, store, totals) = (&mut self.body, &mut self.store, &mut self.totals);
        let found = self.buffer.parse(|input: &mut Input<'_>| match body {
            Body::Unknown | Body::Refused => Ok(None),
            Body::Pwv1(frames) => frames.next(input, store, file),
            Body::Matroska(frames) => {
                let found = frames.next(input, store, file);
                totals.bytes_skipped += frames.take_bytes_skipped();
                found
            }
            Body::Bare(frames) => frames.next(input, store),
            Body::Packets(packets) => {
                let found = packets.next(input, !salvage);
                totals.add_strays(packets.take_totals());
                found
            }
            Body::Framed(frame) => frame.next(input, store),
        });
        self.found = match found {
            Ok(found) => found,
            Err(Stop::Starved(wanted)) => return Some(wanted),
            Err(Stop::Fault(fault)) if matches!(self.body, Body::Matroska(_)) => {
                Some((Found::Damage(fault), Bookmark::default()))
            }
            Err(Stop::Fault(fault)) => {
                Some((Found::Failed(fault), Bookmark::at(self.buffer.position)))
            }
        };
        None
    }

    /// Hands out the next frame, and the slot that holds its first fault. Without `salvage`, a fault
    /// is the error instead.
    pub(super) fn take(
        &mut self,
        salvage: bool,
    ) -> Result<Option<(Frame<'_>, &mut Option<Error>)>> {
        if let Err(Stop::Fault(fault)) = self.parse_header() {
            return Err(fault);
        }
        self.find(salvage);
        let Some(((found, bookmark), file)) = self.found.take().zip(self.file.as_mut()) else {
            return Ok(None);
        };
        let number = self.frames;
        if let Found::Damage(fault) = found {
            self.bookmark = None;
            return Err(fault.in_frame(number));
        }
        let (stamp, mut matroska) = match &mut self.body {
            Body::Matroska(frames) => (frames.stamp, Some(frames)),
            _ => (None, None),
        };
        let (before, time) = (*file, file.clock.advance(file.info.frame_rate, stamp));
        let timestamp = file.info.is_timed().then_some(time);
        self.bookmark = Some(Bookmark { frame: number, timestamp, file: Some(before), ..bookmark });
        self.frames += 1;

        let salvaged = match found {
            Found::Failed(fault) | Found::Damage(fault) => Err(fault),
            Found::Stored => {
                // A frame that was gathered record by record has been read only as far as it is sound.
                matroska.iter_mut().for_each(|frames| frames.distrust_frame());
                match &mut self.body {
                    Body::Packets(packets) => packets.salvaged(),
                    _ => self.store.salvaged(bookmark.position),
                }
            }
            Found::InPlace { len, cut_short } => {
                let (start, end) = (self.buffer.position - len as u64, self.buffer.position);
                let (bytes, parse_again) = self.buffer.consumed(len);
                let placed = |fault: Error| fault.offset_by(start);
                let salvaged = match self.in_place.salvage(bytes) {
                    Ok((frame, fault)) => Ok((frame, cut_short.or(fault.map(placed)))),
                    Err(fault) => Err(cut_short.unwrap_or_else(|| placed(fault))),
                };
                // A frame that is damaged or cut off may cover later ones, which the body searches for.
                if !matches!(salvaged, Ok((_, None))) && start >= self.searched_to {
                    parse_again();
                    self.searched_to = end;
                    matroska.iter_mut().for_each(|frames| frames.distrust_frame());
                }
                salvaged
            }
        };
        let (mut frame, fault) = salvaged.map_err(|fault| fault.in_frame(number))?;
        if let Some(concealer) = &mut self.concealer {
            frame = concealer.conceal(&frame);
        }
        self.fault = match fault {
            Some(fault) if !salvage => return Err(fault.in_frame(number)),
            fault => fault.map(|fault| fault.in_frame(number)),
        };
        frame.header.colour = before.info.correct(frame.header.colour);
        self.totals.add_frame(frame.counts);
        self.totals.add_blocks(frame.counts);
        Ok(Some((frame.with_timestamp(timestamp), &mut self.fault)))
    }
}
