//! From packets in any order to frames.

use std::collections::VecDeque;
use std::mem;

use crate::Result;
use crate::pyrowave::bitstream::record::{Record, differ, records, two_headers};
use crate::pyrowave::frame::store::Store;
use crate::pyrowave::transport::sequence::{Place, Sequence, counter_of, steps};
use crate::pyrowave::{BlockCounts, Frame, FrameHeader, LossPolicy, Options, Progress, Totals};

/// How many frames may wait to be taken, beside the newest.
const MAX_WAITING: usize = 4;

/// Gathers packets, in any order and with any loss, into [`Frame`]s.
///
/// A frame is due once it is complete, once a later frame begins, or when the caller says so with
/// [`flush`](Self::flush). Due frames that pass the [`LossPolicy`] come out of [`pop`](Self::pop),
/// once each and in order. The others are counted in [`totals`](Self::totals).
///
/// A frame whose header is lost takes the size and colour of the last one that had a header. Its
/// announced blocks are then an estimate: that frame's, or one more than arrived if that is more.
///
/// ```
/// use bitmirror::pyrowave::{Assembler, Decoder, LossPolicy, Options, Picture, PixelFormat};
///
/// let mut assembler = Assembler::new(Options::default(), LossPolicy::OverHalf)?;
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
    policy: LossPolicy,
    sequence: Sequence,
    /// The newest frame is closed, has passed the policy, and has not been taken.
    newest_is_due: bool,
    /// Older frames that have passed the policy, oldest first.
    waiting: VecDeque<Store>,
    spare: Vec<Store>,
    /// Without the newest frame's blocks and the late records, which the sequence counts.
    totals: Totals,
}

impl Assembler {
    /// Makes an assembler. Memory is allocated by the first frames, and then reused.
    ///
    /// # Errors
    /// The options ask for a backend that cannot run.
    pub fn new(options: Options, policy: LossPolicy) -> Result<Self> {
        Ok(Self {
            policy,
            sequence: Sequence::new(Store::new(options)?),
            newest_is_due: false,
            waiting: VecDeque::with_capacity(MAX_WAITING),
            spare: Vec::with_capacity(MAX_WAITING),
            totals: Totals::default(),
        })
    }

    /// Takes a packet: any run of whole records, of one frame or of several.
    ///
    /// Call [`pop`](Self::pop) afterwards until it has nothing. Four frames can wait beside the
    /// newest; one more drops the oldest.
    ///
    /// # Errors
    /// The packet is malformed, or its frame is over the limit. Nothing of it has been kept, and
    /// the assembler can go on.
    pub fn push(&mut self, packet: &[u8]) -> Result<()> {
        self.check(packet).inspect_err(|_| self.totals.packets_refused += 1)?;
        for (_, record) in records(packet).flatten() {
            let place = self.sequence.place(record);
            if place == Place::Next {
                self.begin(counter_of(record));
            }
            if self.sequence.admit(record, place) {
                match record {
                    Record::Header(header) => self.sequence.store.keep_header(header),
                    Record::Block { index, bytes, .. } => {
                        self.sequence.store.keep_block(index, bytes);
                    }
                }
            }
        }
        Ok(())
    }

    /// Takes the oldest frame that is due.
    pub fn pop(&mut self) -> Option<Frame<'_>> {
        let store = if let Some(oldest) = self.waiting.pop_front() {
            self.spare.push(oldest);
            self.spare.last()?
        } else {
            if self.sequence.store.is_complete() {
                self.flush();
            }
            mem::take(&mut self.newest_is_due).then_some(&self.sequence.store)?
        };
        match store.is_complete() {
            true => self.totals.frames_complete += 1,
            false => self.totals.frames_partial += 1,
        }
        store.frame()
    }

    /// The frame that [`pop`](Self::pop) would take.
    pub fn peek(&self) -> Option<Frame<'_>> {
        let newest = &self.sequence.store;
        let is_due = self.newest_is_due || self.sequence.is_open() && newest.is_complete();
        self.waiting.front().or(is_due.then_some(newest))?.frame()
    }

    /// Stops waiting for the rest of the newest frame, as at a deadline or the end of a stream.
    /// It is then due, or dropped if the policy refuses it.
    pub fn flush(&mut self) {
        if self.sequence.is_open() {
            self.newest_is_due = self.newest_is_acceptable();
            self.totals.frames_dropped += u64::from(!self.newest_is_due);
            self.sequence.close();
        }
    }

    /// What has arrived of the newest frame, unless it has been taken or flushed.
    pub fn progress(&self) -> Option<Progress> {
        Some(Progress {
            counter: self.sequence.counter().filter(|_| self.sequence.is_open())?,
            header: self.sequence.header(),
            counts: self.sequence.store.counts(),
            acceptable: self.newest_is_acceptable(),
        })
    }

    /// The account of all packets so far. A reset does not clear it.
    pub fn totals(&self) -> Totals {
        let mut totals = Totals { records_late: self.sequence.late_records, ..self.totals };
        totals.add_blocks(self.sequence.store.counts());
        totals
    }

    /// Drops every frame, and forgets the counter and the size, as after a seek or a reconnection.
    pub fn reset(&mut self) {
        let newest = self.sequence.is_open() || self.newest_is_due;
        self.totals.frames_dropped += self.waiting.len() as u64 + u64::from(newest);
        self.totals.add_blocks(self.sequence.store.counts());
        self.spare.extend(self.waiting.drain(..));
        self.newest_is_due = false;
        self.sequence.reset();
    }

    /// Finds every fault that a record of `packet` could cause, before any of them is kept.
    fn check(&self, packet: &[u8]) -> Result<()> {
        let sequence = &self.sequence;
        // While no record may have begun a frame, it is known which blocks will be ignored.
        let mut same_frame = true;
        let mut held: Option<FrameHeader> = sequence.header();
        for record in records(packet) {
            let (at, record) = record?;
            let placed = |error: crate::Error| error.offset_by(at as u64);
            let place = sequence.place(record);
            if same_frame && place == Place::Next {
                (same_frame, held) = (false, None);
            }
            match record {
                Record::Header(header) => {
                    if held.is_some_and(|h| h.counter == header.counter && differ(h, header)) {
                        return Err(placed(two_headers()));
                    }
                    held = Some(header);
                    same_frame &= place == Place::Current;
                }
                Record::Block { index, .. } => {
                    if same_frame && (place == Place::Late || !sequence.store.wants(index)) {
                        continue;
                    }
                }
            }
            sequence.store.check(record, &packet[at..]).map_err(placed)?;
        }
        Ok(())
    }

    fn begin(&mut self, counter: u8) {
        self.flush();
        self.totals.add_blocks(self.sequence.store.counts());
        if let Some(last) = self.sequence.counter() {
            self.totals.frames_skipped += u64::from(steps(last + 1, counter));
        }
        if mem::take(&mut self.newest_is_due) {
            if self.waiting.len() == MAX_WAITING {
                self.spare.extend(self.waiting.pop_front());
                self.totals.frames_dropped += 1;
            }
            let empty = self.spare.pop().unwrap_or_else(|| self.sequence.store.sibling());
            self.waiting.push_back(mem::replace(&mut self.sequence.store, empty));
        }
        self.sequence.begin(counter);
    }

    fn newest_is_acceptable(&self) -> bool {
        let store = &self.sequence.store;
        self.sequence.header_or_last().is_some_and(|header| {
            let counts = store.counts();
            let announced = match store.header() {
                Some(_) => header.blocks,
                None => header.blocks.max(counts.received + 1),
            };
            let counts = BlockCounts { announced, ..counts };
            self.policy.accepts(counts, || store.has_coarsest_level(header))
        })
    }
}
