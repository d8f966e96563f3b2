//! Where the levels of a mip chain lie in a *slab*: a layer of an array, or as many slices of a
//! volume as a block is deep.

use super::equation::{BlockShape, Equation};
use super::mode::Mode;
use super::options::SurfaceOptions;

/// The corners of the levels in a 64 KB tail, in micro-tiles. A 4 KB tail uses the last eight.
#[rustfmt::skip]
const TAIL_CORNERS: [(u32, u32); 12] = [
    (8, 0), (0, 8), (4, 0), (0, 4), (2, 0), (1, 2), (0, 3), (0, 2), (1, 1), (1, 0), (0, 1), (0, 0),
];

/// The same for thick blocks. A 4 KB tail uses the last five.
const THICK_TAIL_CORNERS: [(u32, u32); 10] =
    [(4, 0), (0, 4), (2, 0), (1, 2), (0, 3), (0, 2), (1, 1), (1, 0), (0, 1), (0, 0)];

/// The size and place of one mip level.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Level {
    /// Elements in a row.
    pub width: u32,
    /// Rows of elements.
    pub height: u32,
    /// Slices: 1, except in a volume.
    pub depth: u32,
    /// The size of this level of all layers or slices, tightly packed.
    pub linear_bytes: usize,
    /// Bytes from the start of a tiled layer, or of a slab of a volume, to the level's first block.
    pub offset: usize,
    /// Blocks in each row of blocks.
    pub blocks_per_row: u32,
    /// For a level in the tail, the one block that the smallest levels share: the column and row
    /// at which it starts there.
    pub tail: Option<(u32, u32)>,
}

/// Every slab holds the whole chain, even levels that are too shallow to reach it.
#[derive(Clone, Debug, PartialEq, Eq)]
pub(super) struct Chain {
    pub levels: Vec<Level>,
    pub slab_bytes: usize,
    pub slabs: u32,
}

impl Chain {
    /// Takes the size in pixels. `None` if all the slabs together could not be held in memory.
    pub(super) fn lay_out(
        equation: &Equation,
        mode: Mode,
        (width, height): (u32, u32),
        options: &SurfaceOptions,
    ) -> Option<Self> {
        let ((across, down), depth) = (options.pixels_per_element, options.depth.unwrap_or(1));
        // Storage halves the elements and rounds up; what is visible halves the pixels and rounds down.
        let stored = |level: u32| (width.div_ceil(across << level), height.div_ceil(down << level));
        let visible = |pixels: u32, level: u32, unit: u32| (pixels >> level).max(1).div_ceil(unit);

        let (block_width, block_height) = equation.block_size();
        let (unit_width, unit_height) = equation.micro_tile_size();
        let corners = if options.levels == 1 { &[] } else { tail_corners(equation) };
        let (tail_width, tail_height) = largest_in_tail(equation, mode);
        let first_in_tail = (options.levels.saturating_sub(corners.len() as u32)..options.levels)
            .find(|&level| stored(level).0 <= tail_width && stored(level).1 <= tail_height)
            .unwrap_or(options.levels);

        // The tail comes first, then the other levels from the smallest up.
        let mut blocks = u64::from(first_in_tail < options.levels);
        let bytes = |count: u64, each: u32| usize::try_from(count * u64::from(each)).ok();
        let mut levels = Vec::new();
        for level in (0..options.levels).rev() {
            let (width, height) = (visible(width, level, across), visible(height, level, down));
            let depth = visible(depth, level, 1);
            let elements = [width, height, depth, options.layers].map(u64::from).iter().product();
            let linear_bytes = bytes(elements, equation.element_bytes)?;
            let mut placed = Level {
                width,
                height,
                depth,
                linear_bytes,
                offset: 0,
                blocks_per_row: 1,
                tail: None,
            };
            if level >= first_in_tail {
                let (x, y) = corners[(level - first_in_tail) as usize];
                placed.tail = Some((x * unit_width, y * unit_height));
            } else {
                placed.offset = bytes(blocks, equation.block_bytes)?;
                placed.blocks_per_row =
                    options.pitch.unwrap_or(stored(level).0).div_ceil(block_width);
                blocks += u64::from(placed.blocks_per_row * stored(level).1.div_ceil(block_height));
            }
            levels.push(placed);
        }
        levels.reverse();
        let slab_bytes = bytes(blocks, equation.block_bytes)?;
        let slabs = options.layers * depth.div_ceil(equation.block_depth());
        isize::try_from(slab_bytes.checked_mul(slabs as usize)?).ok()?;
        Some(Self { levels, slab_bytes, slabs })
    }
}

/// A corner for each level that the tail can hold.
fn tail_corners(equation: &Equation) -> &'static [(u32, u32)] {
    match (equation.shape, equation.block_bytes) {
        (_, 256) => &[],
        (BlockShape::Thick, 4096) => &THICK_TAIL_CORNERS[5..],
        (BlockShape::Thick, _) => &THICK_TAIL_CORNERS,
        (_, 4096) => &TAIL_CORNERS[4..],
        _ => &TAIL_CORNERS,
    }
}

/// The most columns and rows that a level in the tail can have: as a rule, half a block.
fn largest_in_tail(equation: &Equation, mode: Mode) -> (u32, u32) {
    let (width, height) = equation.block_size();
    match (equation.shape, equation.block_bytes) {
        _ if mode == Mode::DEPTH && equation.element_bytes <= 2 => (64, 128),
        (BlockShape::Thick, 4096) => (width, height / 2),
        _ => (width / 2, height),
    }
}
