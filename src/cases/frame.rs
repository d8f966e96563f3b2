//! Writing PyroWave frames.

use super::block::Recipe;
use super::rng::Rng;
use crate::pyrowave::{Chroma, Shape};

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
