//! From a frame back to its records, to send or store it again.

use super::{Chroma, Frame, FrameHeader, Matrix, Primaries, Range, Siting, Transfer};
use crate::dequant::ABSENT;

impl FrameHeader {
    /// The header as a record.
    pub fn to_bytes(self) -> [u8; 8] {
        let Self { shape, colour, counter, blocks } = self;
        let size = (shape.width() - 1) as u32 | ((shape.height() - 1) as u32) << 14;
        let first = size | u32::from(counter & 7) << 28 | 1 << 31;
        let second = blocks & 0xff_ffff
            | u32::from(shape.chroma() == Chroma::Yuv444) << 26
            | u32::from(colour.primaries == Primaries::Bt2020) << 27
            | u32::from(colour.transfer == Transfer::Pq) << 28
            | u32::from(colour.matrix == Matrix::Bt2020) << 29
            | u32::from(colour.range == Range::Limited) << 30
            | u32::from(colour.siting == Siting::Left) << 31;
        (u64::from(first) | u64::from(second) << 32).to_le_bytes()
    }
}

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
