//! The blocks that the interface means by a number of "bands", which are steps of resolution.

use std::ops::Range;

use bitmirror::pyrowave::Shape;

pub const LEVELS: usize = 5;

/// The block indices of the first `bands`: one is LL alone, and each further one completes a level.
pub fn blocks(shape: Shape, bands: usize) -> impl Iterator<Item = Range<usize>> {
    let levels = if bands == 1 { 1 } else { bands.saturating_sub(1) };
    (0..LEVELS).rev().take(levels).flat_map(move |level| {
        (0..3).map(move |component| {
            let all = shape.level_blocks(level, component);
            // LL is the first of the coarsest level's four bands.
            if bands == 1 { all.start..all.start + all.len() / 4 } else { all }
        })
    })
}
