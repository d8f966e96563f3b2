//! The rule by which records become a frame, whatever container or packets they came in.
//!
//! The first sound copy of a block wins, and parts of a block are joined. A damaged block is a
//! fault only while no sound copy is held. After a record whose length cannot be trusted, the rest
//! of its packet is lost.

use std::mem;

use super::checked::{BlockCounts, Frame};
use super::checker::Checker;
use crate::bitstream::Shape;
use crate::bitstream::parts;
use crate::bitstream::record::{
    BlockRecord, FrameHeader, LONGEST_BLOCK, Record, differ, no_header, records, two_headers,
};
use crate::dequant::ABSENT;
use crate::pyrowave::options::Options;
use crate::{Error, ErrorKind, Result};

/// A frame, and the first fault that was found in it.
pub(crate) type Salvaged<'a> = (Frame<'a>, Option<Error>);

/// What a block record is to the blocks that a [`Store`] holds.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Relation {
    /// None has its index. It is still to be checked.
    New,
    /// It has further cells of one that is held.
    Part,
    /// It says nothing new, or it is a damaged copy.
    Repeat,
    /// It is sound, and has other coefficients than the copy that is held.
    Contradiction,
    /// It lies beyond the layout, or it is a part that is damaged or has another quantiser, which
    /// no one record can hold.
    Unusable,
}

/// One frame, gathered record by record into memory of its own, which its layout bounds.
#[derive(Debug)]
pub(crate) struct Store {
    checker: Checker,
    header: Option<FrameHeader>,
    counts: BlockCounts,
    fault: Option<Error>,
    /// The word offset in `payload` of each block, or [`ABSENT`]. It has the layout's length once the
    /// header is known, and grows as needed before.
    offsets: Vec<u32>,
    payload: Vec<u8>,
    /// The record that was joined last from parts, if any was.
    joined: Vec<u8>,
}

impl Store {
    pub(crate) fn new(options: Options) -> Result<Self> {
        Checker::new(options).map(Self::with_checker)
    }

    pub(super) fn with_checker(checker: Checker) -> Self {
        Self {
            checker,
            header: None,
            counts: BlockCounts::default(),
            fault: None,
            offsets: Vec::new(),
            payload: Vec::new(),
            joined: Vec::new(),
        }
    }

    /// An empty store with the same options.
    pub(crate) fn sibling(&self) -> Self {
        Self::with_checker(self.checker)
    }

    pub(crate) fn clear(&mut self) {
        (self.header, self.counts, self.fault) = (None, BlockCounts::default(), None);
        self.offsets.clear();
        self.payload.clear();
        self.joined.clear();
    }

    /// Gives an empty store as much room as `other` has, so that stores in rotation soon stop
    /// allocating.
    pub(crate) fn reserve_like(&mut self, other: &Self) {
        self.offsets.reserve_exact(other.offsets.capacity());
        self.payload.reserve_exact(other.payload.capacity());
    }

    pub(crate) fn header(&self) -> Option<FrameHeader> {
        self.header
    }

    pub(crate) fn counts(&self) -> BlockCounts {
        self.counts
    }

    pub(crate) fn is_complete(&self) -> bool {
        self.header.is_some() && self.counts.missing() == 0
    }

    /// Whether a block has come in parts.
    pub(crate) fn has_joined(&self) -> bool {
        !self.joined.is_empty()
    }

    /// Whether its header is over the limit, so that its blocks are not worth keeping.
    pub(crate) fn is_refused(&self) -> bool {
        self.header.is_none() && self.fault.as_ref().is_some_and(|f| f.kind() == ErrorKind::Limit)
    }

    #[inline]
    pub(crate) fn block(&self, index: usize) -> Option<BlockRecord<'_>> {
        BlockRecord::at(&self.payload, *self.offsets.get(index)?)
    }

    /// The block that was kept first.
    pub(crate) fn first_block(&self) -> Option<BlockRecord<'_>> {
        BlockRecord::at(&self.payload, 0)
    }

    /// The highest index that is held, or 0.
    pub(crate) fn highest_index(&self) -> usize {
        self.offsets.iter().rposition(|&offset| offset != ABSENT).unwrap_or(0)
    }

    /// A mark that tells the blocks that are held now from later ones.
    pub(crate) fn mark(&self) -> u32 {
        (self.payload.len() / 4) as u32
    }

    /// Whether the block `index` was held when `mark` was taken.
    pub(crate) fn held_at(&self, mark: u32, index: usize) -> bool {
        self.offsets.get(index).is_some_and(|&offset| offset < mark)
    }

    /// Whether an encoder could have sent these blocks for a picture of `shape`. It sends none
    /// beyond the layout, and no cell that lies wholly outside its band.
    pub(crate) fn fits(&self, shape: Shape) -> bool {
        self.offsets.iter().skip(shape.block_count()).all(|&offset| offset == ABSENT)
            && shape.bands().all(|band| {
                let mut blocks = band.blocks.clone().filter_map(|index| self.block(index));
                blocks.all(|block| block.ballot() & !band.cells_inside(block.index()) == 0)
            })
    }

    pub(crate) fn frame(&self) -> Option<Frame<'_>> {
        Some(Frame::new(self.header?, self.counts, &self.offsets, &self.payload))
    }

    /// The frame and its fault, or why there is none. It began at the position `start`.
    pub(crate) fn salvaged(&mut self, start: u64) -> Result<Salvaged<'_>> {
        let fault = self.fault.take();
        match self.frame() {
            Some(frame) => Ok((frame, fault)),
            None => Err(fault.unwrap_or_else(|| no_header().offset_by(start))),
        }
    }

    pub(crate) fn fault(&self) -> Option<&Error> {
        self.fault.as_ref()
    }

    pub(crate) fn take_fault(&mut self) -> Option<Error> {
        self.fault.take()
    }

    /// Keeps the frame's first fault, unless a later one says why nothing more of it is read.
    pub(crate) fn note(&mut self, fault: Error) {
        if self.fault.is_none() || fault.kind() != ErrorKind::Malformed {
            self.fault = Some(fault);
        }
    }

    /// The fault that [`add`](Self::add) would find in `record`, if the store were empty.
    #[inline]
    pub(crate) fn check(&self, record: Record<'_>) -> Result<()> {
        match record {
            Record::Header(header) => self.checker.header(header),
            Record::Block(block) => self.checker.block(block),
        }
    }

    /// Adds the records of a packet that begins at `position`, whatever their counters are.
    pub(crate) fn add_packet(&mut self, position: u64, packet: &[u8]) {
        for record in records(packet) {
            match record {
                Ok((at, record)) => self.add(position + at as u64, record),
                Err(fault) => self.note(fault.offset_by(position)),
            }
        }
    }

    /// Adds the record at `position`, or notes its fault.
    #[inline]
    pub(crate) fn add(&mut self, position: u64, record: Record<'_>) {
        match record {
            Record::Header(header) => self.add_header(position, header),
            Record::Block(block) => self.add_block(Some(position), block, self.relation(block)),
        }
    }

    pub(crate) fn add_header(&mut self, position: u64, header: FrameHeader) {
        let added = match self.header {
            Some(held) if differ(held, header) => Err(two_headers()),
            None if !self.is_refused() => {
                self.checker.header(header).map(|()| self.set_header(header))
            }
            _ => Ok(()),
        };
        added.unwrap_or_else(|fault| self.note(fault.offset_by(position)));
    }

    fn set_header(&mut self, header: FrameHeader) {
        let blocks = header.shape.block_count();
        let beyond = self.offsets.iter().skip(blocks).filter(|&&offset| offset != ABSENT).count();
        make_room(&mut self.offsets, blocks);
        self.offsets.resize(blocks, ABSENT);
        self.counts.received -= beyond as u32;
        self.counts.rejected = self.counts.rejected.saturating_add(beyond as u32);
        self.counts.announced = header.blocks;
        self.header = Some(header);
    }

    /// Stands in for a lost header, with a block count that leaves the frame partial.
    pub(crate) fn assume_header(&mut self, header: FrameHeader) {
        self.set_header(header);
        self.counts.announced = header.blocks.max(self.counts.received + 1);
        // A header that announced more than its layout holds could not be read back.
        let blocks = self.counts.announced.min(self.offsets.len() as u32);
        self.header = Some(FrameHeader { blocks, ..header });
    }

    #[inline]
    pub(crate) fn relation(&self, block: BlockRecord<'_>) -> Relation {
        match (self.block(block.index()), self.header) {
            (Some(held), _) => self.relation_to(held, block),
            (None, Some(_)) if block.index() < self.offsets.len() => Relation::New,
            (None, None) if block.index() < self.checker.most_blocks() && !self.is_refused() => {
                Relation::New
            }
            (None, _) => Relation::Unusable,
        }
    }

    fn relation_to(&self, held: BlockRecord<'_>, block: BlockRecord<'_>) -> Relation {
        let is_sound = || self.checker.block(block).is_ok();
        match parts::are_disjoint(held, block) {
            true if held.quant_code() == block.quant_code() && is_sound() => Relation::Part,
            true => Relation::Unusable,
            false if block.is_copy_of(held) || !is_sound() || parts::contains(held, block) => {
                Relation::Repeat
            }
            false => Relation::Contradiction,
        }
    }

    /// Adds a block whose [`relation`](Self::relation) is known. `unchecked_at` is its position,
    /// unless it has passed [`check`](Self::check).
    #[inline]
    pub(crate) fn add_block(
        &mut self,
        unchecked_at: Option<u64>,
        block: BlockRecord<'_>,
        relation: Relation,
    ) {
        match relation {
            Relation::New => match unchecked_at.map(|at| (at, self.checker.block(block))) {
                Some((at, Err(fault))) => {
                    self.counts.rejected = self.counts.rejected.saturating_add(1);
                    self.note(fault.offset_by(at));
                }
                _ => {
                    self.keep(block, block.counter());
                    self.counts.received += 1;
                }
            },
            Relation::Part => self.join(block),
            Relation::Repeat | Relation::Contradiction => self.count_repeats(1),
            Relation::Unusable => {
                self.counts.rejected = self.counts.rejected.saturating_add(1);
            }
        }
    }

    pub(crate) fn count_repeats(&mut self, blocks: u32) {
        self.counts.repeated = self.counts.repeated.saturating_add(blocks);
    }

    #[inline]
    fn keep(&mut self, block: BlockRecord<'_>, counter: u8) {
        if block.index() >= self.offsets.len() {
            make_room(&mut self.offsets, block.index() + 1);
            self.offsets.resize(block.index() + 1, ABSENT);
        }
        self.offsets[block.index()] = self.mark();
        let len = self.payload.len() + block.len();
        make_room(&mut self.payload, len);
        block.append_to(&mut self.payload, counter);
    }

    fn join(&mut self, part: BlockRecord<'_>) {
        let mut joined = mem::take(&mut self.joined);
        if let Some(held) = self.block(part.index()) {
            parts::join(held, part, &mut joined);
        }
        if let Some(block) = BlockRecord::at(&joined, 0) {
            self.keep(block, block.counter());
        }
        self.joined = joined;
    }

    /// Adds an ordinary packet in one copy: nothing but sound, new blocks, with `counter` if that
    /// is given, for a frame that has its header. Otherwise it changes nothing, and says so.
    pub(crate) fn add_plain_packet(&mut self, packet: &[u8], counter: Option<u8>) -> bool {
        if self.header.is_none() {
            return false;
        }
        let (mark, mut words, mut blocks) = (self.mark(), 0, 0);
        while let Some(block) = BlockRecord::at(packet, words)
            && counter.is_none_or(|counter| counter == block.counter())
            && block.len() <= LONGEST_BLOCK
            && let Some(offset @ &mut ABSENT) = self.offsets.get_mut(block.index())
            && self.checker.block(block).is_ok()
        {
            *offset = mark + words;
            (words, blocks) = (words + block.len() as u32 / 4, blocks + 1);
        }
        if 4 * words as usize != packet.len() {
            for (_, record) in records(&packet[..4 * words as usize]).flatten() {
                if let Record::Block(block) = record {
                    self.offsets[block.index()] = ABSENT;
                }
            }
            return false;
        }
        let len = self.payload.len() + packet.len();
        make_room(&mut self.payload, len);
        self.payload.extend_from_slice(packet);
        self.counts.received += blocks;
        true
    }

    /// Becomes a copy of the blocks of `other`, and of its header if it has one.
    #[cfg(feature = "internal")]
    pub(crate) fn copy_store(&mut self, other: &Self) {
        self.copy(other.header, other.counts, &other.offsets, &other.payload);
    }

    pub(crate) fn copy_frame(&mut self, frame: &Frame<'_>) {
        self.copy(Some(frame.header), frame.counts, frame.offsets, frame.payload);
    }

    fn copy(
        &mut self,
        header: Option<FrameHeader>,
        counts: BlockCounts,
        offsets: &[u32],
        payload: &[u8],
    ) {
        self.clear();
        (self.header, self.counts) = (header, counts);
        self.offsets.extend_from_slice(offsets);
        make_room(&mut self.payload, payload.len());
        self.payload.extend_from_slice(payload);
    }

    /// Takes a sound block of another frame in place of an absent one.
    pub(super) fn conceal_with(&mut self, block: BlockRecord<'_>) {
        self.keep(block, self.header.map_or(0, |header| header.counter));
        self.counts.concealed += 1;
    }
}

/// Grows to a power of two, so that frames of about one size settle on one capacity.
#[inline]
fn make_room<T>(items: &mut Vec<T>, len: usize) {
    if len > items.capacity() {
        items.reserve_exact(len.checked_next_power_of_two().unwrap_or(len) - items.len());
    }
}
