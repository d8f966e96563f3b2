//! Writing PyroWave frames.

use super::block::{Block, Recipe};
use crate::base::rng::Rng;
use crate::bitstream::layout::Band;
use crate::bitstream::{Chroma, Shape};

/// A frame header record with the default colour description.
pub(crate) fn header(shape: Shape, counter: u8, blocks: usize) -> [u8; 8] {
    let size = (shape.width() - 1) as u64 | ((shape.height() - 1) as u64) << 14;
    let flags = blocks as u64 | u64::from(shape.chroma() == Chroma::Yuv444) << 26;
    (size | u64::from(counter & 7) << 28 | 1 << 31 | flags << 32).to_le_bytes()
}

/// A whole frame whose blocks follow `recipe`.
pub(crate) fn random(shape: Shape, recipe: &Recipe, rng: &mut Rng) -> Vec<u8> {
    let (offsets, payload) = recipe.band(shape.block_count(), rng);
    let sent = offsets.iter().filter(|&&offset| offset != crate::dequant::ABSENT).count();
    [&header(shape, 0, sent), &payload[..]].concat()
}

/// The records of the blocks that `block` supplies, given a band and a block's number within it.
pub(crate) fn records(
    shape: Shape,
    counter: u8,
    mut block: impl FnMut(&Band, usize) -> Option<Block>,
) -> Vec<Vec<u8>> {
    let mut records = Vec::new();
    for band in shape.bands() {
        for (within, index) in band.blocks.clone().enumerate() {
            records.extend(block(&band, within).map(|block| block.record(index, counter)));
        }
    }
    records
}

/// A PWV1 file of whole frames, at 60 a second and 8 bits.
pub(crate) fn pwv1(shape: Shape, frames: &[Vec<u8>]) -> Vec<u8> {
    let mut description = header(shape, 0, 0);
    description[3] &= 0x7f;
    let rate = [60u32, 1].map(u32::to_le_bytes);
    let mut file = [b"PWV1", &description[..], rate.as_flattened(), &[8, 1, 0, 0]].concat();
    for frame in frames {
        file.extend((frame.len() as u32).to_le_bytes());
        file.extend(frame);
    }
    file
}
