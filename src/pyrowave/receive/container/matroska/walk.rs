//! Walks through the elements of a Matroska file in order, and finds its way again after damage.
//!
//! The walk enters segments, clusters and block groups whatever their sizes say, so those may be
//! unknown. Nor does it trust the size of an element that it has no use for: it searches the bytes
//! for a [landmark](super::landmark) as it passes over them. A wrong size therefore hides no frame.

use std::mem;

use super::block::{BlockHead, frame_size, start_of_frame};
use super::ebml::{Element, Fields, Unreadable, id};
use super::landmark::Landmarks;
use super::tracks::{Track, needs_remuxing};
use crate::Error;
use crate::bitstream::record::HEAD;
use crate::pyrowave::receive::container::clock::Stamp;
use crate::pyrowave::receive::container::header::StreamInfo;
use crate::pyrowave::receive::transport::input::{Input, MAX_PEEK, Stop, ends_inside};

/// The nanoseconds in a tick of a file that does not say.
const DEFAULT_TICK: u64 = 1_000_000;

/// How much of the elements `Info` and `Tracks` is read.
const LONGEST_HEAD_ELEMENT: usize = MAX_PEEK / 2;

/// Something that the walk has come to.
pub(super) enum Event {
    /// A file begins: the first, or one that was joined on.
    File,
    /// A list of tracks has given the PyroWave track, or the reason why there is none to read.
    Track(Result<StreamInfo, Error>),
    /// A frame of that track comes next in the input.
    Frame(Block),
    /// The last frame lasts this many nanoseconds.
    FrameLength(u64),
    /// The file is damaged or cut short here. The walk goes on at the next landmark.
    Damage(Error),
    /// The stream has ended.
    End,
}

/// The block that holds a frame.
#[derive(Clone, Copy, Debug)]
pub(super) struct Block {
    /// The offset of the block's ID, and what it takes to walk on from there.
    pub(super) start: (u64, Context),
    /// The offset at which the frame ends.
    pub(super) end: u64,
    /// The frame's time, unless that of its cluster was lost.
    pub(super) stamp: Option<Stamp>,
    /// The frame's header, if the muxer stripped bytes from it. The input is then past the header.
    pub(super) restored_header: Option<[u8; HEAD]>,
}

/// What the elements before a position say about those after it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Context {
    track: Option<Track>,
    /// The nanoseconds in a unit of the file's times.
    tick: u64,
    /// The time of the current cluster, in ticks.
    cluster_time: Option<u64>,
    /// The offsets at which the latest segment, cluster, and block group or attached file end. Each
    /// is 0 if it is unknown.
    segment_end: u64,
    cluster_end: u64,
    group_end: u64,
}

impl Default for Context {
    fn default() -> Self {
        let (segment_end, cluster_end, group_end) = (0, 0, 0);
        let (track, tick, cluster_time) = (None, DEFAULT_TICK, None);
        Self { track, tick, cluster_time, segment_end, cluster_end, group_end }
    }
}

/// How the walk passes over bytes.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Caution {
    /// They are not looked at: a frame that has been read, or an attached file, which may itself be
    /// Matroska.
    Trust,
    /// A landmark among them shows that the element which claims them is damaged.
    Watch,
    /// Damage has been reported already, and the walk goes on at the first landmark among them.
    Recover,
}

/// Bytes that are being passed over.
#[derive(Clone, Copy, Debug)]
struct Skip {
    /// The offset of the element that they belong to.
    element: u64,
    end: u64,
    caution: Caution,
}

/// The state of the walk between two calls.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Walk {
    context: Context,
    skip: Option<Skip>,
    /// Whether the current file has had a cluster or a list of tracks, so that its head is over.
    is_past_head: bool,
    /// Whether the last block was of the PyroWave track and in the current block group.
    is_in_frames_group: bool,
    /// How many bytes have been passed over in search of a landmark since this was last cleared.
    pub(super) bytes_skipped: u64,
}

fn damaged(at: u64, cause: &str) -> Error {
    Error::malformed(format!("the Matroska file is damaged: {cause}")).offset_by(at)
}

impl Walk {
    /// A walk that starts at a block of the PyroWave track.
    pub(super) fn resume(context: Context) -> Self {
        Self { context, is_past_head: true, ..Self::default() }
    }

    /// The nanoseconds in a unit of the file's times.
    pub(super) fn tick(&self) -> u64 {
        self.context.tick
    }

    /// Whether the file was written as a live stream, by a muxer that could not go back to its size.
    pub(super) fn is_live(&self) -> bool {
        self.context.segment_end == 0
    }

    /// Says that the last frame is damaged. The size of its block may be the cause, so whatever is
    /// left of the block in the input is searched for a landmark.
    pub(super) fn distrust_frame(&mut self) {
        self.skip.iter_mut().for_each(|skip| skip.caution = Caution::Recover);
    }

    /// Walks on to the next event. It fails only for lack of bytes, or when reading them fails.
    pub(super) fn next(&mut self, input: &mut Input<'_>) -> Result<Event, Stop> {
        loop {
            if let Some(skip) = self.skip
                && let Some(fault) = self.pass_over(input, skip)?
            {
                return Ok(Event::Damage(fault));
            }
            let at = input.position();
            let fault = match input.peek(1)? {
                [] if at >= self.context.segment_end.max(self.context.cluster_end) => {
                    return Ok(Event::End);
                }
                // Some recorders and file systems fill a finished file up with zeros.
                [0] if (1..=at).contains(&self.context.segment_end) => {
                    input.consume(1);
                    continue;
                }
                _ => match self.element(Fields::new(input)) {
                    Ok(None) => continue,
                    Ok(Some(event)) => return Ok(event),
                    Err(Unreadable::Fault(fault)) => fault,
                    Err(Unreadable::Stop(stop)) => return Err(stop),
                    Err(Unreadable::Ended) => ends_inside("a Matroska element").offset_by(at),
                    Err(Unreadable::Invalid) => damaged(at, "no valid element begins here"),
                },
            };
            let passed = input.peek(1)?.len();
            input.consume(passed);
            self.bytes_skipped += passed as u64;
            self.recover_from(at);
            return Ok(Event::Damage(fault));
        }
    }

    /// Starts the search for the next landmark, after damage in the element at `at`.
    fn recover_from(&mut self, at: u64) {
        self.forget_sizes();
        self.skip = Some(Skip { element: at, end: u64::MAX, caution: Caution::Recover });
    }

    /// After damage, no size that was read before it is held against the elements that follow.
    fn forget_sizes(&mut self) {
        let context = &mut self.context;
        (context.segment_end, context.cluster_end, context.group_end) = (0, 0, 0);
    }

    /// Passes over the bytes of `skip`, and returns the damage that is new among them.
    fn pass_over(&mut self, input: &mut Input<'_>, skip: Skip) -> Result<Option<Error>, Stop> {
        let with_head = !self.is_past_head || skip.caution == Caution::Recover;
        let from = input.position();
        let found = match skip.caution {
            Caution::Trust => input.skip_to(skip.end).map(|_| false),
            _ => Landmarks { track: self.context.track, with_head }.search(input, skip.end),
        };
        if skip.end == u64::MAX {
            self.bytes_skipped += input.position() - from;
        }
        let found = found?;
        self.skip = None;
        if input.position() >= skip.end {
            return Ok(None);
        }
        self.forget_sizes();
        Ok(match (skip.caution, found) {
            (Caution::Recover, _) => None,
            (_, false) => Some(ends_inside("a Matroska element").offset_by(skip.element)),
            (_, true) => {
                self.bytes_skipped += input.position() - skip.element;
                let cause = format!(
                    "the element here has a wrong ID or size, and covers the one at byte {}",
                    input.position()
                );
                Some(damaged(skip.element, &cause))
            }
        })
    }

    /// Deals with the element that comes next. On failure nothing has been consumed.
    fn element(&mut self, mut fields: Fields<'_, '_>) -> Result<Option<Event>, Unreadable> {
        let at = fields.position();
        let (id, size) = (fields.id()?, fields.size()?);
        let known_end = size.map(|size| fields.position() + size);
        let Context { segment_end, cluster_end, group_end, .. } = self.context;
        if id::is_top_level(id) && at < cluster_end || id == id::EBML && at < segment_end {
            self.forget_sizes();
            let fault = damaged(at, "what comes before this is shorter than its size says");
            return Ok(Some(Event::Damage(fault)));
        }
        if id == id::SEGMENT && mem::take(&mut self.is_past_head) {
            return Ok(Some(Event::Damage(damaged(
                at,
                "the file that begins here lacks its header",
            ))));
        }
        if id == id::SEGMENT || id == id::CLUSTER {
            fields.consume();
            return Ok(self.enter(id, at, known_end.unwrap_or(0)));
        }
        let end = known_end.ok_or(Unreadable::Invalid)?;
        if [cluster_end, group_end].iter().any(|&outer| at < outer && outer < end) {
            return Err(Unreadable::Fault(damaged(
                at,
                "the element here is longer than the one around it",
            )));
        }
        let (size, mut caution, mut event) = (end - fields.position(), Caution::Watch, None);
        match id {
            id::SIMPLE_BLOCK | id::BLOCK => return self.block(fields, at, end),
            id::INFO | id::TRACKS => return self.head_element(fields, id, at, end),
            id::ATTACHMENTS | id::ATTACHED_FILE | id::BLOCK_GROUP => {
                self.context.group_end = if id == id::ATTACHMENTS { 0 } else { end };
                self.is_in_frames_group = false;
                fields.consume();
                return Ok(None);
            }
            id::TIMESTAMP => self.context.cluster_time = Some(fields.integer(size)?),
            id::BLOCK_DURATION => {
                let nanos = fields.integer(size)?.saturating_mul(self.context.tick);
                event = self.is_in_frames_group.then_some(Event::FrameLength(nanos));
            }
            id::POSITION | id::PREV_SIZE | id::REFERENCE_PRIORITY | id::REFERENCE_BLOCK => {
                fields.integer(size)?;
            }
            id::FILE_DATA if at < group_end => caution = Caution::Trust,
            id::CODEC_STATE | id::SLICES if at < group_end => {}
            id::EBML => self.is_past_head = false,
            id::VOID | id::CRC_32 => {}
            // Later versions may add elements, which must be passed over. But no short ID is free
            // for them here, and 0x20 to 0x23 are what one flipped bit makes of a block's ID.
            ..=0xff | 0x20_0000..=0x23_ffff => return Err(Unreadable::Invalid),
            _ => {}
        }
        fields.consume();
        self.skip = Some(Skip { element: at, end, caution });
        Ok(event)
    }

    /// Enters the segment or cluster at `at`, which ends at `end` if that is not 0.
    fn enter(&mut self, id: u32, at: u64, end: u64) -> Option<Event> {
        if id == id::SEGMENT {
            // The track stays, in case the list of this file's tracks is damaged.
            self.context =
                Context { track: self.context.track, segment_end: end, ..Context::default() };
            self.is_in_frames_group = false;
            return Some(Event::File);
        }
        (self.context.cluster_end, self.context.group_end, self.is_past_head) = (end, 0, true);
        self.context.track.is_none().then(|| {
            Event::Track(Err(
                needs_remuxing("lists no tracks before its first cluster").offset_by(at)
            ))
        })
    }

    /// Reads the element `Info` or `Tracks`, which begins at `at`.
    fn head_element(
        &mut self,
        mut fields: Fields<'_, '_>,
        id: u32,
        at: u64,
        end: u64,
    ) -> Result<Option<Event>, Unreadable> {
        let position = fields.position();
        let wanted = (end - position).min(LONGEST_HEAD_ELEMENT as u64) as usize;
        let element = Element { bytes: fields.up_to(wanted)?, position };
        let sound_end = element.end_of_children();
        let mut event = None;
        if id == id::INFO {
            let tick = element.integer(id::TIMESTAMP_SCALE).filter(|&tick| tick > 0);
            self.context.tick = tick.unwrap_or(DEFAULT_TICK);
        } else {
            match Track::find(element) {
                Ok((track, info)) => {
                    (self.context.track, self.is_past_head) = (Some(track), true);
                    event = Some(Event::Track(Ok(info)));
                }
                Err(refusal) if sound_end == end => event = Some(Event::Track(Err(refusal))),
                Err(_) => {}
            }
        }
        // The rest of a damaged element is searched, because its size may be what is wrong.
        fields.bytes((sound_end - position) as usize)?;
        fields.consume();
        if sound_end == end || event.is_some() {
            self.skip = Some(Skip { element: at, end, caution: Caution::Watch });
            return Ok(event);
        }
        self.recover_from(at);
        Ok(Some(Event::Damage(match element.bytes.len() < wanted {
            true => ends_inside("the head of the Matroska file").offset_by(sound_end),
            false => damaged(sound_end, "no valid element begins here"),
        })))
    }

    /// Reads the head of the block that begins at `at`.
    fn block(
        &mut self,
        mut fields: Fields<'_, '_>,
        at: u64,
        end: u64,
    ) -> Result<Option<Event>, Unreadable> {
        let (context, head) = (self.context, BlockHead::read(&mut fields, end)?);
        let Some(track) = context.track.filter(|track| track.is_listed(head.track_number)) else {
            return Err(Unreadable::Fault(damaged(
                at,
                "the block here is of no track that the file lists",
            )));
        };
        let start = start_of_frame(&mut fields, end, &track)?;
        let (size, is_ours) = (frame_size(start), head.track_number == track.number);
        if !is_ours && !track.has_twin && size.is_some() && size == track.size {
            return Err(Unreadable::Fault(damaged(
                at,
                "the frame here has the number of another track",
            )));
        } else if is_ours && head.is_laced {
            return Err(Unreadable::Fault(
                needs_remuxing("has laced PyroWave frames, or is damaged").offset_by(at),
            ));
        }
        let restored_header = start.filter(|_| is_ours && !track.stripped().is_empty());
        if restored_header.is_some() {
            fields.bytes(HEAD - track.stripped().len())?;
        }
        fields.consume();
        let caution = if is_ours { Caution::Trust } else { Caution::Watch };
        self.skip = Some(Skip { element: at, end, caution });
        self.is_in_frames_group = is_ours && at < context.group_end;
        if !is_ours {
            return Ok(None);
        }
        self.context.track = Some(track.with_size(size));
        let stamp = context.cluster_time.map(|cluster_time| {
            let ticks = i64::from(head.time).saturating_add_unsigned(cluster_time);
            let nanos = ticks.saturating_mul(context.tick.try_into().unwrap_or(i64::MAX));
            Stamp { nanos, tick: context.tick }
        });
        Ok(Some(Event::Frame(Block { start: (at, context), end, stamp, restored_header })))
    }
}
