//! A frame that is being gathered from packets, and what is known of how they came.

use std::collections::VecDeque;

use crate::bitstream::record::{BlockRecord, FrameHeader, Record};
use crate::bitstream::{Colour, Shape};
use crate::pyrowave::receive::frame::store::{Relation, Store};

/// The header that stands in for a lost one: the last that arrived, or the negotiated one.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct ExpectedHeader {
    pub(crate) header: FrameHeader,
    /// The highest block index in the frame that had this header.
    highest_index: usize,
}

impl ExpectedHeader {
    pub(crate) fn new(shape: Shape, colour: Colour) -> Self {
        Self { header: FrameHeader { shape, colour, counter: 0, blocks: 0 }, highest_index: 0 }
    }

    /// Whether the blocks in `store` can belong to a picture of this header's size. Blocks of a larger
    /// picture lie outside the layout. Those of a smaller one often do too, and their indices always
    /// stop well short of the last frame's.
    fn fits(self, store: &Store) -> bool {
        2 * store.highest_index() >= self.highest_index && store.fits(self.header.shape)
    }
}

/// The packet in which a record came.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct PacketInfo {
    /// The packet's place in the order of arrival, counted from 1.
    pub(crate) number: u64,
    /// The offsets of the packet's first byte, and of the byte after its last.
    pub(crate) start: u64,
    pub(crate) end: u64,
    /// Whether all of the packet's blocks are already known to be sound.
    pub(crate) is_checked: bool,
}

/// The packet that brought a record, and the record's offset in that packet or file.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct RecordOrigin {
    pub(crate) packet: PacketInfo,
    pub(crate) position: u64,
}

/// How far a frame has got on its way through an assembler.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum FrameState {
    /// No record has begun a frame here.
    #[default]
    Unused,
    /// The frame still takes records.
    Open,
    /// The frame is closed, and waits to be taken.
    Due,
    /// The frame has been taken or dropped.
    Done,
}

/// What is known of how a pending frame's records have arrived.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct FrameProgress {
    pub(crate) state: FrameState,
    pub(crate) counter: u8,
    /// The transport's number for the frame, which leaves no doubt whose records these are.
    pub(crate) number: Option<u32>,
    /// Where the frame's first record came from.
    pub(crate) first: RecordOrigin,
    /// How many packets have added to the frame.
    pub(crate) packets: u32,
    /// The [`PacketInfo::number`] of the last of those packets.
    pub(crate) last_packet: u64,
    /// The lengths in bytes of the shortest and the longest of those packets.
    pub(crate) shortest_packet: u64,
    pub(crate) longest_packet: u64,
    /// Whether two packets have brought different contents for one block.
    pub(crate) is_disputed: bool,
    /// The [`Store::mark`] from before the last packet, which tells that packet's blocks from earlier ones.
    mark: u32,
    /// Whether the frame had exactly its announced blocks at the end of some packet.
    was_complete: bool,
    /// Whether the frame's header was lost, and an [`ExpectedHeader`] stands in for it.
    has_borrowed_header: bool,
}

/// A frame that is being gathered, or waits to be taken. Its memory is reused for later frames.
#[derive(Debug)]
pub(crate) struct PendingFrame {
    pub(crate) progress: FrameProgress,
    pub(crate) store: Store,
    /// A copy of `store` to which concealed blocks or a stand-in header were added. They are kept out of
    /// `store` itself, because later records are compared with what really arrived.
    pub(crate) patched: Store,
    /// The sender's mask of the blocks that it sent, or nothing.
    pub(crate) sent: Vec<u32>,
}

impl PendingFrame {
    pub(crate) fn new(store: Store) -> Self {
        Self {
            progress: FrameProgress::default(),
            patched: store.sibling(),
            store,
            sent: Vec::new(),
        }
    }

    pub(crate) fn clear(&mut self) {
        self.progress = FrameProgress::default();
        self.store.clear();
        self.patched.clear();
        self.sent.clear();
    }

    pub(crate) fn begin(&mut self, counter: u8, first: RecordOrigin) {
        self.clear();
        let (state, shortest_packet) = (FrameState::Open, u64::MAX);
        self.progress =
            FrameProgress { state, counter, first, shortest_packet, ..FrameProgress::default() };
    }

    pub(crate) fn is_used(&self) -> bool {
        self.progress.state != FrameState::Unused
    }

    pub(crate) fn is_open(&self) -> bool {
        self.progress.state == FrameState::Open
    }

    /// Whether the frame is incomplete and all of it came in one packet, which may have been stale.
    pub(crate) fn rests_on_one_packet(&self) -> bool {
        self.progress.packets <= 1 && !self.store.is_complete()
    }

    /// Whether there is evidence that its blocks are of two frames: packets that disagree, or a
    /// count that went past the announced number without stopping there.
    pub(crate) fn is_mixed(&self) -> bool {
        let FrameProgress { number, is_disputed, was_complete, packets, .. } = self.progress;
        let counts = self.store.counts();
        let has_surplus = self.store.header().is_some() && counts.received > counts.announced;
        number.is_none() && (is_disputed || has_surplus && !was_complete && packets > 1)
    }

    /// The frame's own header, if that has arrived.
    pub(crate) fn header(&self) -> Option<FrameHeader> {
        self.store.header().filter(|_| !self.progress.has_borrowed_header)
    }

    /// The frame's own header, or else one like `expected` if the blocks fit that.
    pub(crate) fn header_or(&self, expected: Option<ExpectedHeader>) -> Option<FrameHeader> {
        self.store.header().or_else(|| {
            let like = expected
                .filter(|expected| expected.fits(&self.store) && !self.store.is_refused())?;
            Some(FrameHeader { counter: self.progress.counter, ..like.header })
        })
    }

    /// The blocks that are to be decoded, with any that were concealed.
    pub(crate) fn shown(&self) -> &Store {
        if self.patched.counts().concealed > 0 { &self.patched } else { &self.store }
    }

    /// Notes that `packet` is about to add to the frame.
    #[inline]
    pub(crate) fn note_packet(&mut self, packet: PacketInfo) {
        if self.progress.last_packet != packet.number {
            let counts = self.store.counts();
            let progress = &mut self.progress;
            progress.was_complete |=
                self.store.is_complete() && counts.received == counts.announced;
            progress.packets = progress.packets.saturating_add(1);
            progress.shortest_packet = progress.shortest_packet.min(packet.end - packet.start);
            progress.longest_packet = progress.longest_packet.max(packet.end - packet.start);
            (progress.last_packet, progress.mark) = (packet.number, self.store.mark());
        }
    }

    /// Whether `block` disagrees with one that an earlier packet brought.
    pub(crate) fn is_disputed_by(
        &self,
        block: BlockRecord<'_>,
        relation: Relation,
        packet: PacketInfo,
    ) -> bool {
        relation == Relation::Contradiction
            && (self.progress.last_packet != packet.number
                || self.store.held_at(self.progress.mark, block.index()))
    }

    pub(crate) fn add(&mut self, record: Record<'_>, origin: RecordOrigin) {
        match record {
            Record::Header(header) => {
                if self.store.header().is_none() {
                    self.note_packet(origin.packet);
                }
                self.store.add_header(origin.position, header);
            }
            Record::Block(block) => {
                let relation = self.store.relation(block);
                self.progress.is_disputed |= self.is_disputed_by(block, relation, origin.packet);
                self.add_block(block, relation, origin);
            }
        }
    }

    #[inline]
    pub(crate) fn add_block(
        &mut self,
        block: BlockRecord<'_>,
        relation: Relation,
        origin: RecordOrigin,
    ) {
        if matches!(relation, Relation::New | Relation::Part) {
            self.note_packet(origin.packet);
        }
        let unchecked_at = (!origin.packet.is_checked).then_some(origin.position);
        self.store.add_block(unchecked_at, block, relation);
    }

    /// Adds the commonest kind of packet quickly, or changes nothing: see [`Store::add_plain_packet`].
    pub(crate) fn add_plain_packet(&mut self, bytes: &[u8], packet: PacketInfo) -> bool {
        let before = self.progress;
        self.note_packet(packet);
        let counter = before.number.is_none().then_some(before.counter);
        let is_added = self.is_open() && self.store.add_plain_packet(bytes, counter);
        if !is_added {
            self.progress = before;
        }
        is_added
    }

    /// Ends the frame. `expected` learns from its header, or stands in for a lost one if it fits.
    pub(crate) fn close(&mut self, expected: &mut Option<ExpectedHeader>) {
        self.progress.state = FrameState::Done;
        if let Some(header) = self.store.header() {
            *expected = Some(ExpectedHeader { header, highest_index: self.store.highest_index() });
        } else if let Some(header) = self.header_or(*expected) {
            self.store.assume_header(header);
            self.progress.has_borrowed_header = true;
        }
    }
}

/// Frames that have ended, and the memory of those that have been dealt with.
#[derive(Debug, Default)]
pub(crate) struct FramePool {
    /// The frames that take no more records and have not been dealt with, oldest first.
    pub(crate) ended: VecDeque<PendingFrame>,
    /// Frames whose memory can be reused.
    pub(crate) spare: Vec<PendingFrame>,
}

impl FramePool {
    /// An unused frame whose store has as much capacity as `like`.
    pub(crate) fn fresh(&mut self, like: &Store) -> PendingFrame {
        let mut fresh = self.spare.pop().unwrap_or_else(|| PendingFrame::new(like.sibling()));
        fresh.clear();
        fresh.store.reserve_like(like);
        fresh
    }
}
