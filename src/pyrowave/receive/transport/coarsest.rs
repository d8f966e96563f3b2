//! Telling a lost block of the coarsest level from one that was never sent.

use crate::bitstream::Shape;
use crate::bitstream::layout::{Band, LEVELS};
use crate::pyrowave::receive::frame::store::Store;

/// If the finer blocks beneath an absent coarse block have more bytes than this, the coarse block is
/// unlikely to have been all zero, and counts as lost.
const TELLING_BYTES: usize = 64;

/// Whether nothing of the coarsest level seems lost. Where the sender's mask `sent` has a bit for a
/// block, that decides.
pub(super) fn is_whole(store: &Store, shape: Shape, sent: &[u32]) -> bool {
    shape.bands().take_while(|band| band.level == LEVELS - 1).all(|band| {
        let mut absent = band.blocks.clone().filter(|&index| store.block(index).is_none());
        !absent.any(|index| match sent.get(index / 32) {
            Some(word) => word >> (index % 32) & 1 == 1,
            None => seems_sent(store, shape, &band, index),
        })
    })
}

/// Pictures have more energy at coarse levels than at fine ones, and encoders keep more of it. So a
/// coarse block was sent if much was sent for the same component, direction and place below it.
fn seems_sent(store: &Store, shape: Shape, band: &Band, index: usize) -> bool {
    let of_component = || shape.bands().filter(|other| other.component == band.component);
    if (band.component, band.kind) == (0, 0) {
        // Brightness is zero only in a picture of flat mid-grey.
        let mut luma = of_component().flat_map(|other| other.blocks);
        return store.counts().received == 0 || luma.any(|index| store.block(index).is_some());
    }
    let below = of_component().filter(|other| match band.kind {
        0 => other.level >= LEVELS - 2,
        kind => (other.level, other.kind) == (LEVELS - 2, kind),
    });
    let bytes_in = |other: Band| -> usize {
        other.blocks_over(band, index).filter_map(|i| store.block(i)).map(|block| block.len()).sum()
    };
    below.map(bytes_in).sum::<usize>() > TELLING_BYTES
}
