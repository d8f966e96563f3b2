//! From packets in any order to frames.

use super::loss::{LossPolicy, Progress};
use super::pending::{ExpectedHeader, FrameState, PacketInfo, PendingFrame, RecordOrigin};
use super::ready::ReadyFrames;
use super::screening::check;
use super::sequence::{FramesByCounter, PacketSource};
use super::window::FramesByNumber;
use crate::bitstream::record::{Record, records, steps};
use crate::bitstream::{Colour, Shape};
use crate::pyrowave::options::Options;
use crate::pyrowave::receive::frame::Frame;
use crate::pyrowave::receive::frame::conceal::Concealer;
use crate::pyrowave::receive::frame::store::Store;
use crate::pyrowave::receive::totals::Totals;
use crate::{Error, Result};

/// How many frames may wait to be taken, beside the newest and those of the window.
const MAX_WAITING: usize = 4;

const MAX_WINDOW: usize = 8;

/// Gathers packets, in any order and with any loss, into [`Frame`]s.
///
/// A frame is due once it is complete, once a later frame begins, or when the caller says so with
/// [`flush`](Self::flush). Due frames that pass the [`LossPolicy`] come out of [`pop`](Self::pop),
/// once each and in order. The others are counted in [`totals`](Self::totals).
///
/// A frame whose header is lost takes the size and colour of the last one that had a header, and is
/// dropped if its blocks do not fit that size. Its announced blocks are then an estimate: that
/// frame's, or one more than arrived if that is more.
///
/// If the transport numbers its frames, use [`push_numbered`](Self::push_numbered).
/// `docs/reference/streaming.md` says what cannot be decided otherwise.
///
/// ```
/// use bitmirror::pyrowave::{Assembler, Decoder, LossPolicy, Options, Picture, PixelFormat};
///
/// let mut assembler = Assembler::new(Options::default(), LossPolicy::CoarsestLevel)?;
/// let mut decoder = Decoder::new(Options::default())?;
/// let mut pixels = Vec::new();
/// # let packets = [[0x3f, 0xc1, 0x2c, 0x80, 0, 0, 0, 0]];
/// for packet in &packets {
///     if let Err(error) = assembler.push(packet) {
///         eprintln!("ignoring a packet: {error}");
///     }
///     while let Some(frame) = assembler.pop() {
///         let shape = frame.header().shape;
///         pixels.resize(PixelFormat::Bgra.packed_len(shape), 0);
///         decoder.decode_frame(&frame, Picture::packed(PixelFormat::Bgra, shape, &mut pixels)?)?;
///     }
/// }
/// assert_eq!(assembler.totals().frames_complete, 1);
/// # Ok::<(), bitmirror::Error>(())
/// ```
#[derive(Debug)]
pub struct Assembler {
    /// The frames of packets that come without a number. The newest frame stays there after it is
    /// closed, so that repeats of its packets can be recognised.
    sequence: FramesByCounter,
    /// The frames of packets that come with a number.
    window: FramesByNumber,
    ready: ReadyFrames,
    /// The negotiated size and colour.
    assumed: Option<ExpectedHeader>,
    salvages: bool,
    /// How many packets have been pushed.
    packets: u64,
    /// The number that the last packet came with.
    last_number: Option<u32>,
}

impl Assembler {
    /// Makes an assembler. Memory is allocated by the first frames, and then reused.
    ///
    /// # Errors
    /// The options ask for a backend that cannot run.
    pub fn new(options: Options, policy: LossPolicy) -> Result<Self> {
        let mut assembler = Self {
            sequence: FramesByCounter::new(Store::new(options)?, PacketSource::Network),
            window: FramesByNumber::default(),
            ready: ReadyFrames { policy, ..ReadyFrames::default() },
            assumed: None,
            salvages: options.salvage,
            packets: 0,
            last_number: None,
        };
        assembler.set_concealment(options.conceal);
        Ok(assembler)
    }

    /// Gives the negotiated size and colour.
    ///
    /// The size lets a first frame survive the loss of its header. It holds until a header gives
    /// another, and again after each [`reset`](Self::reset).
    ///
    /// The colour overrules that of every frame header, because PyroWave's own encoder always writes
    /// "BT.709, full range". [`Colour::default`] is that same non-statement, and leaves the colour to
    /// the headers. To insist on it, give it a bit depth.
    ///
    /// # Errors
    /// The format does not allow the size, or it is over the limit.
    pub fn assume_shape(&mut self, shape: Shape, colour: Colour) -> Result<()> {
        let assumed = ExpectedHeader::new(shape.codable()?, colour);
        self.sequence.current.store.check(Record::Header(assumed.header))?;
        (self.assumed, self.ready.expected) = (Some(assumed), Some(assumed));
        Ok(())
    }

    /// Lets a numbered frame wait for its packets while up to `frames` later ones begin. Those then
    /// wait their turn, so a loss delays the picture by as many frames. The default is 0.
    ///
    /// # Errors
    /// `frames` is over 8.
    pub fn set_window(&mut self, frames: usize) -> Result<()> {
        if frames > MAX_WINDOW {
            let cause = format!("a window has at most {MAX_WINDOW} frames, not {frames}");
            return Err(Error::argument(cause));
        }
        self.window.size = frames;
        Ok(())
    }

    /// Changes [`Options::conceal`]. The policy counts a concealed block as part of its level.
    pub fn set_concealment(&mut self, conceal: bool) {
        let concealer = self.ready.concealer.take();
        let new = || Concealer::new(&self.sequence.current.store);
        self.ready.concealer = conceal.then(|| concealer.unwrap_or_else(new));
    }

    /// Changes [`Options::salvage`].
    pub fn set_salvage(&mut self, salvage: bool) {
        self.salvages = salvage;
    }

    /// Tells which blocks were sent of the frame whose packet was pushed last, so that the policy
    /// need not guess: block `i` is bit `i % 32` of word `i / 32`. The mask may stop early.
    pub fn set_sent_blocks(&mut self, mask: &[u32]) {
        let frame = match self.last_number {
            Some(number) => self.window.find(number),
            None => Some(self.sequence.newest_mut()),
        };
        if let Some(frame) = frame {
            mask.clone_into(&mut frame.sent);
        }
    }

    /// Takes a packet: any run of whole records, of one frame or of several.
    ///
    /// Call [`pop`](Self::pop) afterwards until it has nothing. Four frames can wait beside the
    /// newest; one more drops the oldest.
    ///
    /// # Errors
    /// The packet is malformed, or its frame is over the limit. Nothing of it has been kept, unless
    /// [`Options::salvage`] asks for that, and the assembler can go on.
    pub fn push(&mut self, packet: &[u8]) -> Result<()> {
        let mut about = self.describe(packet, None);
        if packet.is_empty() || self.sequence.take_plain_packet(packet, about) {
            return Ok(());
        }
        let checked = check(packet, Some(&self.sequence.current), &self.sequence.current.store);
        if self.admits(&checked, &mut about) {
            for (at, record) in records(packet).flatten() {
                self.sequence.take(record, RecordOrigin { packet: about, position: at as u64 });
                self.ready.drain(&mut self.sequence.pool, MAX_WAITING);
            }
        }
        checked.map(drop)
    }

    /// Takes a packet of the frame that the transport calls `number`: an RTP timestamp, or an index.
    ///
    /// Numbers rise from frame to frame, by any step, and may wrap. Frames can then never be mixed,
    /// whatever their counters are. Call [`reset`](Self::reset) when the numbering begins anew, or
    /// 16 frames pass for late. Do not use this and [`push`](Self::push) on one stream.
    ///
    /// # Errors
    /// Those of `push`.
    pub fn push_numbered(&mut self, packet: &[u8], number: u32) -> Result<()> {
        let mut about = self.describe(packet, Some(number));
        let open = self.window.find(number);
        let mut checked = Ok(true);
        if !packet.is_empty() && !open.is_some_and(|frame| frame.add_plain_packet(packet, about)) {
            let open = self.window.find(number).map(|frame| &*frame);
            checked = check(packet, open, &self.sequence.current.store);
            if self.admits(&checked, &mut about) {
                self.add_numbered(packet, number, about);
            }
        }
        let last = self.window.last_counter();
        self.window.release(&mut self.sequence.pool, |frame| self.ready.is_whole(frame));
        self.drain_window(last);
        checked.map(drop)
    }

    /// Takes the oldest frame that is due.
    pub fn pop(&mut self) -> Option<Frame<'_>> {
        let assumed = self.assumed;
        let frame = if let Some(oldest) = self.ready.waiting.pop_front() {
            self.sequence.pool.spare.push(oldest);
            self.sequence.pool.spare.last_mut()?
        } else {
            if self.ready.is_whole(&self.sequence.current) {
                self.ready.close(&mut self.sequence.current);
            }
            Some(&mut self.sequence.current)
                .filter(|frame| frame.progress.state == FrameState::Due)?
        };
        frame.progress.state = FrameState::Done;
        self.ready.totals.add_frame(frame.store.counts());
        frame.shown().frame().map(|frame| with_negotiated_colour(frame, assumed))
    }

    /// The frame that [`pop`](Self::pop) would take.
    pub fn peek(&self) -> Option<Frame<'_>> {
        let current = &self.sequence.current;
        let is_due = current.progress.state == FrameState::Due || self.ready.is_whole(current);
        let frame = self.ready.waiting.front().or(is_due.then_some(current))?.shown().frame()?;
        Some(with_negotiated_colour(frame, self.assumed))
    }

    /// Stops waiting for the rest of every frame, as at a deadline or the end of a stream. Each is
    /// then due, or dropped if the policy refuses it.
    pub fn flush(&mut self) {
        self.sequence.settle();
        self.ready.drain(&mut self.sequence.pool, MAX_WAITING);
        self.ready.close(&mut self.sequence.current);
        let last = self.window.last_counter();
        while !self.window.open.is_empty() {
            self.window.release_oldest(&mut self.sequence.pool);
        }
        self.drain_window(last);
    }

    /// What has arrived of the newest frame, unless it has been taken or flushed.
    pub fn progress(&self) -> Option<Progress> {
        let frame = Some(self.newest_pending()).filter(|frame| frame.is_open())?;
        Some(Progress {
            counter: frame.progress.counter,
            number: frame.progress.number,
            header: frame.header(),
            counts: frame.store.counts(),
            acceptable: self.ready.accepts(frame),
        })
    }

    /// A number for the newest frame that differs from frame to frame, even where the counter does not.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn newest_serial(&self) -> u64 {
        let first = self.newest_pending().progress.first;
        first.packet.number << 24 ^ first.position
    }

    /// Whether the block `index` of the newest frame has arrived.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn has_block(&self, index: usize) -> bool {
        self.newest_pending().store.block(index).is_some()
    }

    /// The newest frame as it stands, whatever the policy says, if its size is known. It goes on
    /// taking packets, and nothing is concealed.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn newest(&mut self) -> Option<Frame<'_>> {
        let frame = self.window.open.back_mut().unwrap_or(self.sequence.newest_mut());
        if frame.store.header().is_some() || !frame.is_open() {
            return frame.store.frame();
        }
        let header = frame.header_or(self.ready.expected)?;
        frame.patched.copy_store(&frame.store);
        frame.patched.assume_header(header);
        frame.patched.frame()
    }

    /// The account of all packets so far. A reset does not clear it.
    pub fn totals(&self) -> Totals {
        let mut totals = self.ready.totals;
        totals.records_late += self.sequence.records_late();
        totals.records_dropped += self.sequence.totals.records_dropped;
        totals.frames_skipped += self.sequence.totals.frames_skipped;
        for frame in self.window.open.iter().chain([&self.sequence.current]) {
            totals.add_blocks(frame.store.counts());
        }
        totals
    }

    /// Drops every frame, and forgets the counter, the numbering and the size, as after a seek or a
    /// reconnection. The settings stay.
    pub fn reset(&mut self) {
        let Self { sequence, window, ready, .. } = self;
        ready.totals.frames_dropped += ready.waiting.len() as u64;
        for frame in window.open.iter().chain([&sequence.current]) {
            let is_lost = matches!(frame.progress.state, FrameState::Open | FrameState::Due);
            ready.totals.frames_dropped += u64::from(is_lost);
            ready.totals.add_blocks(frame.store.counts());
        }
        sequence.pool.spare.extend(ready.waiting.drain(..).chain(window.open.drain(..)));
        sequence.reset();
        window.reset();
        ready.concealer.iter_mut().for_each(Concealer::reset);
        (ready.expected, ready.sender_cuts_blocks) = (self.assumed, false);
    }

    fn newest_pending(&self) -> &PendingFrame {
        self.window.open.back().unwrap_or(self.sequence.newest())
    }

    /// How many due frames may wait to be taken.
    fn room(&self) -> usize {
        MAX_WAITING + if self.last_number.is_some() { 1 + self.window.size } else { 0 }
    }

    /// Counts a packet that has arrived, and gives it its place in the order of arrival.
    fn describe(&mut self, packet: &[u8], number: Option<u32>) -> PacketInfo {
        (self.packets, self.last_number) = (self.packets + 1, number);
        PacketInfo { number: self.packets, start: 0, end: packet.len() as u64, is_checked: false }
    }

    /// Whether to keep the records of a packet for which [`check`] returned `checked`.
    fn admits(&mut self, checked: &Result<bool>, packet: &mut PacketInfo) -> bool {
        packet.is_checked = matches!(checked, Ok(true));
        self.ready.totals.packets_refused += u64::from(checked.is_err());
        checked.is_ok() || self.salvages
    }

    fn add_numbered(&mut self, bytes: &[u8], number: u32, packet: PacketInfo) {
        if self.window.find(number).is_none() && self.window.has_begun_anew(number) {
            self.flush();
            self.window.reset();
        }
        if self.window.is_late(number) {
            self.ready.totals.records_late += records(bytes).flatten().count() as u64;
            return;
        }
        for (at, record) in records(bytes).flatten() {
            let origin = RecordOrigin { packet, position: at as u64 };
            if self.window.find(number).is_none() {
                let mut frame = self.sequence.pool.fresh(&self.sequence.current.store);
                frame.begin(record.counter(), origin);
                frame.progress.number = Some(number);
                self.window.insert(frame);
            }
            self.window.find(number).into_iter().for_each(|frame| frame.add(record, origin));
        }
    }

    /// Deals with the frames that the window has released since the one with the counter `last`.
    fn drain_window(&mut self, mut last: Option<u8>) {
        for counter in self.sequence.pool.ended.iter().map(|frame| frame.progress.counter) {
            let skipped = last.replace(counter).map_or(0, |last| steps(last + 1, counter));
            self.ready.totals.frames_skipped += u64::from(skipped);
        }
        let room = self.room();
        self.ready.drain(&mut self.sequence.pool, room);
    }
}

fn with_negotiated_colour(mut frame: Frame<'_>, assumed: Option<ExpectedHeader>) -> Frame<'_> {
    let negotiated = assumed.map(|assumed| assumed.header.colour);
    let negotiated = negotiated.filter(|&colour| colour != Colour::default());
    frame.header.colour = negotiated.unwrap_or(frame.header.colour);
    frame
}
