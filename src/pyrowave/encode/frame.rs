//! An encoded frame, and its packets.

use super::packets::{LEAST_SAFE_PACKET, ShortenedCopies, cut};
use crate::Result;
use crate::bitstream::layout::LEVELS;
use crate::bitstream::record::{Record, records};
use crate::pyrowave::FrameHeader;

/// A frame in an [`Encoder`](crate::pyrowave::Encoder)'s memory.
#[derive(Clone, Copy, Debug)]
pub struct EncodedFrame<'a> {
    pub(super) header: FrameHeader,
    pub(super) bytes: &'a [u8],
    pub(super) sent_blocks: &'a [u32],
    pub(super) shortened: &'a ShortenedCopies,
}

impl<'a> EncodedFrame<'a> {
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

    /// Cuts the frame between records, into packets of at most `packet_bytes`.
    ///
    /// A block that is longer than a packet is quantised more coarsely for the packets, and stays as
    /// it is in [`data`](Self::data). [`Encoder::set_block_limit`] does that better and sooner.
    ///
    /// # Errors
    /// The size is under 512 bytes, and cannot be met without ruining the picture.
    ///
    /// [`Encoder::set_block_limit`]: crate::pyrowave::Encoder::set_block_limit
    pub fn try_packets(
        &self,
        packet_bytes: usize,
    ) -> Result<impl Iterator<Item = &'a [u8]> + use<'a>> {
        Ok(cut(self.shortened.fitting(self.bytes, packet_bytes)?, packet_bytes))
    }

    /// Like [`try_packets`](Self::try_packets), but a size that cannot be met is raised to 512 bytes.
    pub fn packets(&self, packet_bytes: usize) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let fitting = |size| Some((self.shortened.fitting(self.bytes, size).ok()?, size));
        let fitted = fitting(packet_bytes).or_else(|| fitting(packet_bytes.max(LEAST_SAFE_PACKET)));
        let (frame, size) = fitted.unwrap_or((self.bytes, packet_bytes));
        cut(frame, size)
    }

    /// The records of the blocks in [`data`](Self::data), whatever their lengths.
    #[cfg(feature = "internal")]
    #[doc(hidden)]
    pub fn blocks(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        cut(self.bytes, 0).skip(1)
    }

    /// How many of the first [packets](Self::try_packets) hold the header and the `levels` coarsest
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
