//! From a frame back to its records, to send or store it again.

use crate::dequant::ABSENT;
use crate::pyrowave::Frame;

impl<'a> Frame<'a> {
    /// The records of the blocks that will be decoded, coarsest first. After
    /// [`FrameHeader::to_bytes`], they make a whole frame.
    pub fn blocks(&self) -> impl Iterator<Item = &'a [u8]> + use<'a> {
        let payload = self.payload;
        self.offsets.iter().filter(|&&offset| offset != ABSENT).map(move |&offset| {
            let record = &payload[4 * offset as usize..];
            &record[..4 * usize::from(u16::from_le_bytes([record[2], record[3]]) & 0xfff)]
        })
    }
}
