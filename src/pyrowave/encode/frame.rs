//! An encoded frame, and its packets.

use crate::bitstream::layout::LEVELS;
use crate::bitstream::record::{Record, records};
use crate::pyrowave::FrameHeader;

/// A frame in an [`Encoder`](crate::pyrowave::Encoder)'s memory.
#[derive(Clone, Copy, Debug)]
pub struct EncodedFrame<'a> {
    header: FrameHeader,
    bytes: &'a [u8],
    sent_blocks: &'a [u32],
}

impl<'a> EncodedFrame<'a> {
    pub(super) fn new(header: FrameHeader, bytes: &'a [u8], sent_blocks: &'a [u32]) -> Self {
        Self { header, bytes, sent_blocks }
    }

    /// The frame's header. Its colour description includes the depth, for a container.
    pub fn header(&self) -> FrameHeader {
        self.header
    }

    /// The whole frame: the header, then the blocks by rising index, so coarse levels come first.
    pub fn data(&self) -> &'a [u8] {
        self.bytes
    }

    /// Bit `i % 32` of word `i / 32` is set if block `i` was sent. With this a receiver can tell a
    /// lost block from one that is all zeros.
    pub fn sent_blocks(&self) -> &'a [u32] {
        self.sent_blocks
    }

    /// Cuts [`data`](Self::data) between records, into packets of at most `packet_bytes`.
    ///
    /// A longer record is a packet by itself. To have none, see
    /// [`Encoder::set_block_limit`](crate::pyrowave::Encoder::set_block_limit).
    pub fn packets(&self, packet_bytes: usize) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let mut rest = self.bytes;
        std::iter::from_fn(move || {
            let starts = records(rest).flatten().map(|(start, _)| start);
            let mut ends = starts.chain([rest.len()]).skip(1);
            let first = ends.next()?;
            rest.split_off(..ends.take_while(|&end| end <= packet_bytes).last().unwrap_or(first))
        })
    }

    /// How many of the first [`packets`](Self::packets) hold the header and the `levels` coarsest
    /// of the five levels. Losing one of them does the most harm, so protect these first.
    pub fn coarse_packets(&self, packet_bytes: usize, levels: usize) -> usize {
        let mut bands = self.header.shape.bands();
        let first_fine = bands.find(|band| LEVELS - band.level > levels);
        let end = first_fine.map_or(usize::MAX, |band| band.blocks.start);
        let is_coarse = |packet: &&[u8]| match records(packet).next() {
            Some(Ok((_, Record::Block(block)))) => block.index() < end,
            _ => true,
        };
        self.packets(packet_bytes).take_while(is_coarse).count()
    }
}
