//! A frame that is being gathered from packets, and what is known of how they came.

use std::collections::VecDeque;

use crate::bitstream::record::{BlockRecord, FrameHeader, Record};
use crate::bitstream::{Colour, Shape};
use crate::pyrowave::receive::frame::store::{Relation, Store};

/// What a frame whose header is lost is taken to be like.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Expected {
    pub(crate) header: FrameHeader,
    /// The highest index in the frame that had that header.
    reach: usize,
}

impl Expected {
    pub(crate) fn new(shape: Shape, colour: Colour) -> Self {
        Self { header: FrameHeader { shape, colour, counter: 0, blocks: 0 }, reach: 0 }
    }

    /// Whether these blocks can be of the same size. Those of a larger picture lie outside the
    /// layout. Those of a smaller one often do too, but always end early.
    fn fits(self, store: &Store) -> bool {
        2 * store.reach() >= self.reach && store.fits(self.header.shape)
    }
}

/// The packet in which a record came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Packet {
    /// Its number among those that have come, from 1.
    pub(crate) number: u64,
    /// The positions of its first byte, and of the byte after its last.
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// All of its blocks are known to be sound.
    pub(crate) is_checked: bool,
}

/// Where a record came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct Arrival {
    pub(crate) packet: Packet,
    pub(crate) position: u64,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum State {
    #[default]
    Unused,
    /// It takes records.
    Open,
    /// It is closed, and waits to be taken.
    Due,
    /// It has been taken or dropped.
    Done,
}

/// Everything about a gathered frame but its blocks.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Course {
    pub(crate) state: State,
    pub(crate) counter: u8,
    /// The transport's number for the frame, which leaves no doubt whose records these are.
    pub(crate) number: Option<u32>,
    pub(crate) first: Arrival,
    /// How many packets have added to it, the last of them, and their extreme lengths.
    pub(crate) packets: u32,
    pub(crate) last_packet: u64,
    pub(crate) shortest_packet: u64,
    pub(crate) longest_packet: u64,
    /// Two packets have disagreed about a block.
    pub(crate) is_disputed: bool,
    /// The store's mark from before the last packet.
    mark: u32,
    /// It has been complete at the end of a packet.
    was_complete: bool,
    /// Its header was lost, and another stands in.
    is_assumed: bool,
}

#[derive(Debug)]
pub(crate) struct Gathering {
    pub(crate) course: Course,
    pub(crate) store: Store,
    /// A copy with more in it: concealed blocks, or a header that stands in. Those are kept out of
    /// `store`, against which later records are held.
    pub(crate) patched: Store,
    /// The sender's mask of the blocks that it sent, or nothing.
    pub(crate) sent: Vec<u32>,
}

impl Gathering {
    pub(crate) fn new(store: Store) -> Self {
        Self { course: Course::default(), patched: store.sibling(), store, sent: Vec::new() }
    }

    pub(crate) fn clear(&mut self) {
        self.course = Course::default();
        self.store.clear();
        self.patched.clear();
        self.sent.clear();
    }

    pub(crate) fn begin(&mut self, counter: u8, first: Arrival) {
        self.clear();
        let (state, shortest_packet) = (State::Open, u64::MAX);
        self.course = Course { state, counter, first, shortest_packet, ..Course::default() };
    }

    pub(crate) fn is_used(&self) -> bool {
        self.course.state != State::Unused
    }

    pub(crate) fn is_open(&self) -> bool {
        self.course.state == State::Open
    }

    /// Whether all that speaks for this frame is one packet, which does not hold the whole of it.
    pub(crate) fn is_lone(&self) -> bool {
        self.course.packets <= 1 && !self.store.is_complete()
    }

    /// Whether there is evidence that its blocks are of two frames: packets that disagree, or a
    /// count that went past the announced number without stopping there.
    pub(crate) fn is_mixed(&self) -> bool {
        let Course { number, is_disputed, was_complete, packets, .. } = self.course;
        let counts = self.store.counts();
        let has_surplus = self.store.header().is_some() && counts.received > counts.announced;
        number.is_none() && (is_disputed || has_surplus && !was_complete && packets > 1)
    }

    /// The frame's own header, if that has arrived.
    pub(crate) fn header(&self) -> Option<FrameHeader> {
        self.store.header().filter(|_| !self.course.is_assumed)
    }

    /// The frame's own header, or else one like `expected` if the blocks fit that.
    pub(crate) fn header_or(&self, expected: Option<Expected>) -> Option<FrameHeader> {
        self.store.header().or_else(|| {
            let like = expected
                .filter(|expected| expected.fits(&self.store) && !self.store.is_refused())?;
            Some(FrameHeader { counter: self.course.counter, ..like.header })
        })
    }

    /// The blocks that are to be decoded, with any that were concealed.
    pub(crate) fn shown(&self) -> &Store {
        if self.patched.counts().concealed > 0 { &self.patched } else { &self.store }
    }

    /// Notes that `packet` is about to add to the frame.
    #[inline]
    pub(crate) fn touch(&mut self, packet: Packet) {
        if self.course.last_packet != packet.number {
            let counts = self.store.counts();
            let course = &mut self.course;
            course.was_complete |= self.store.is_complete() && counts.received == counts.announced;
            course.packets = course.packets.saturating_add(1);
            course.shortest_packet = course.shortest_packet.min(packet.end - packet.start);
            course.longest_packet = course.longest_packet.max(packet.end - packet.start);
            (course.last_packet, course.mark) = (packet.number, self.store.mark());
        }
    }

    /// Whether `block` disagrees with one that an earlier packet brought.
    pub(crate) fn is_disputed_by(
        &self,
        block: BlockRecord<'_>,
        relation: Relation,
        packet: Packet,
    ) -> bool {
        relation == Relation::Contradiction
            && (self.course.last_packet != packet.number
                || self.store.held_at(self.course.mark, block.index()))
    }

    pub(crate) fn add(&mut self, record: Record<'_>, arrival: Arrival) {
        match record {
            Record::Header(header) => {
                if self.store.header().is_none() {
                    self.touch(arrival.packet);
                }
                self.store.add_header(arrival.position, header);
            }
            Record::Block(block) => {
                let relation = self.store.relation(block);
                self.course.is_disputed |= self.is_disputed_by(block, relation, arrival.packet);
                self.add_block(block, relation, arrival);
            }
        }
    }

    #[inline]
    pub(crate) fn add_block(
        &mut self,
        block: BlockRecord<'_>,
        relation: Relation,
        arrival: Arrival,
    ) {
        if matches!(relation, Relation::New | Relation::Part) {
            self.touch(arrival.packet);
        }
        let unchecked_at = (!arrival.packet.is_checked).then_some(arrival.position);
        self.store.add_block(unchecked_at, block, relation);
    }

    /// Adds the commonest kind of packet quickly, or changes nothing: see [`Store::add_plain_packet`].
    pub(crate) fn add_plain_packet(&mut self, bytes: &[u8], packet: Packet) -> bool {
        let before = self.course;
        self.touch(packet);
        let counter = before.number.is_none().then_some(before.counter);
        let is_added = self.is_open() && self.store.add_plain_packet(bytes, counter);
        if !is_added {
            self.course = before;
        }
        is_added
    }

    /// Ends the frame. `expected` learns from its header, or stands in for a lost one if it fits.
    pub(crate) fn close(&mut self, expected: &mut Option<Expected>) {
        self.course.state = State::Done;
        if let Some(header) = self.store.header() {
            *expected = Some(Expected { header, reach: self.store.reach() });
        } else if let Some(header) = self.header_or(*expected) {
            self.store.assume_header(header);
            self.course.is_assumed = true;
        }
    }
}

/// Frames that have ended, and the memory of those that have been dealt with.
#[derive(Debug, Default)]
pub(crate) struct Pool {
    /// Oldest first.
    pub(crate) ended: VecDeque<Gathering>,
    pub(crate) spare: Vec<Gathering>,
}

impl Pool {
    /// An unused gathering, with as much room as `like`.
    pub(crate) fn fresh(&mut self, like: &Store) -> Gathering {
        let mut fresh = self.spare.pop().unwrap_or_else(|| Gathering::new(like.sibling()));
        fresh.clear();
        fresh.store.reserve_like(like);
        fresh
    }
}
