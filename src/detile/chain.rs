//! Where the levels of a mip chain lie in a layer.

use super::equation::Equation;
use super::{Mode, SurfaceOptions};

/// The corners of the levels in a 64 KB tail, in micro-tiles. A 4 KB tail uses the last eight.
#[rustfmt::skip]
const TAIL_CORNERS: [(u32, u32); 12] = [
    (8, 0), (0, 8), (4, 0), (0, 4), (2, 0), (1, 2), (0, 3), (0, 2), (1, 1), (1, 0), (0, 1), (0, 0),
];

/// The size and place of one mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Level {
    /// Elements in a row.
    pub width: u32,
    /// Rows of elements.
    pub height: u32,
    /// The size of this level of all layers, tightly packed.
    pub linear_bytes: usize,
    /// Bytes from the start of a tiled layer to the level's first block.
    pub offset: usize,
    /// Blocks in each row of blocks.
    pub blocks_per_row: u32,
    /// For a level in the tail, the one block that the smallest levels share: the column and row
    /// at which it starts there.
    pub tail: Option<(u32, u32)>,
}

/// The levels of a surface of this size in pixels, and the bytes of one tiled layer. `None` if
/// all the layers together could not be held in memory.
pub(super) fn lay_out(
    equation: &Equation,
    mode: Mode,
    (width, height): (u32, u32),
    options: &SurfaceOptions,
) -> Option<(Vec<Level>, usize)> {
    let (across, down) = options.pixels_per_element;
    // Storage halves the elements and rounds up; what is visible halves the pixels and rounds down.
    let stored = |level: u32| (width.div_ceil(across << level), height.div_ceil(down << level));
    let visible = |pixels: u32, level: u32, unit: u32| (pixels >> level).max(1).div_ceil(unit);

    let (block_width, block_height) = equation.block_size();
    let (unit_width, unit_height) = equation.micro_tile_size();
    let corners = match equation.block_bytes {
        _ if options.levels == 1 => &[],
        256 => &[],
        4096 => &TAIL_CORNERS[4..],
        _ => &TAIL_CORNERS[..],
    };
    let (tail_width, tail_height) = match equation.element_bytes {
        1 | 2 if mode == Mode::DEPTH => (64, 128),
        _ => (block_width / 2, block_height),
    };
    let first_in_tail = (options.levels.saturating_sub(corners.len() as u32)..options.levels)
        .find(|&level| stored(level).0 <= tail_width && stored(level).1 <= tail_height)
        .unwrap_or(options.levels);

    // The tail comes first, then the other levels from the smallest up.
    let mut blocks = u64::from(first_in_tail < options.levels);
    let bytes = |count: u64, each: u32| usize::try_from(count * u64::from(each)).ok();
    let mut levels = Vec::new();
    for level in (0..options.levels).rev() {
        let (width, height) = (visible(width, level, across), visible(height, level, down));
        let elements = u64::from(width) * u64::from(height) * u64::from(options.layers);
        let linear_bytes = bytes(elements, equation.element_bytes)?;
        let mut placed =
            Level { width, height, linear_bytes, offset: 0, blocks_per_row: 1, tail: None };
        if level >= first_in_tail {
            let (x, y) = corners[(level - first_in_tail) as usize];
            placed.tail = Some((x * unit_width, y * unit_height));
        } else {
            placed.offset = bytes(blocks, equation.block_bytes)?;
            placed.blocks_per_row = stored(level).0.div_ceil(block_width);
            blocks += u64::from(placed.blocks_per_row * stored(level).1.div_ceil(block_height));
        }
        levels.push(placed);
    }
    levels.reverse();
    let slice_bytes = bytes(blocks, equation.block_bytes)?;
    isize::try_from(slice_bytes.checked_mul(options.layers as usize)?).ok()?;
    Some((levels, slice_bytes))
}
