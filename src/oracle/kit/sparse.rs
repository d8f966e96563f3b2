//! Frames of one coefficient or a few, each of which adds one difficulty to the plainest.
//!
//! The plainest has a coefficient of +1 in Y's finest HH band. It has one bit plane and a scale of
//! 1, is the first of its group and of its cell, and lies far from every border and tile seam.

use crate::Result;
use crate::bitstream::layout::Band;
use crate::cases::block::{Block, Cell};
use crate::dequant::BLOCK;
use crate::pyrowave::{Chroma, Shape};

/// A frame in which one block of one band is coded.
#[derive(Clone, Copy)]
pub(super) struct Sparse {
    pub(super) name: &'static str,
    pub(super) proves: &'static str,
    /// The width and height of the picture.
    size: (usize, usize),
    component: usize,
    level: usize,
    /// 0 for LL, then HL, LH and HH.
    kind: usize,
    /// The x and y in the band, and the quantised value, of each coefficient. All are in one block.
    coefficients: &'static [(usize, usize, i32)],
    base_planes: u8,
    scale: u8,
    quant_code: u8,
}

/// The plainest case. Its coefficient comes to 0.375, which is plain in 8 bits and does not clamp.
const PLAINEST: Sparse = Sparse {
    name: "single-plain",
    proves: "One coefficient of +1, in the middle of a tile of Y's finest HH band, is decoded.",
    size: (128, 128),
    component: 0,
    level: 0,
    kind: 3,
    coefficients: &[(8, 8, 1)],
    base_planes: 0,
    scale: 6,
    quant_code: 48,
};

/// A picture whose coarsest bands are 7x5, and whose finer ones end inside a tile.
pub(super) const ODD_SIZE: (usize, usize) = (224, 160);

const fn case(name: &'static str, proves: &'static str) -> Sparse {
    Sparse { name, proves, ..PLAINEST }
}

impl Sparse {
    const fn at(self, coefficients: &'static [(usize, usize, i32)]) -> Self {
        Self { coefficients, ..self }
    }

    const fn in_band(self, component: usize, level: usize, kind: usize) -> Self {
        Self { component, level, kind, ..self }
    }

    const fn coded(self, base_planes: u8, scale: u8, quant_code: u8) -> Self {
        Self { base_planes, scale, quant_code, ..self }
    }

    const fn odd(self) -> Self {
        Self { size: ODD_SIZE, ..self }
    }

    pub(super) fn shape(&self) -> Result<Shape> {
        Shape::new(self.size.0, self.size.1, Chroma::Yuv420)
    }

    /// The block with the number `within` in `band`, if that is the one that is coded.
    pub(super) fn block(&self, band: &Band, within: usize) -> Option<Block> {
        let (x, y, _) = self.coefficients[0];
        let own = (self.component, self.level, self.kind);
        let own_block = y / BLOCK * band.width.div_ceil(BLOCK) + x / BLOCK;
        if (band.component, band.level, band.kind) != own || within != own_block {
            return None;
        }
        let mut block = Block { quant_code: self.quant_code, ..Block::default() };
        let Self { base_planes, scale, .. } = *self;
        for &(x, y, value) in self.coefficients {
            let empty = Cell { control: 0, base_planes, scale, values: [[0; 8]; 8] };
            let cell = block.cells[y % BLOCK / 8 * 4 + x % BLOCK / 8].get_or_insert(empty);
            let group = x % 8 / 4 * 4 + y % 8 / 2;
            cell.values[group][x % 4 * 2 + y % 2] = value;
            let extra_planes = value.unsigned_abs().ilog2() + 1 - u32::from(base_planes);
            cell.control |= (extra_planes as u16) << (2 * group);
        }
        Some(block)
    }
}

pub(super) const CASES: &[Sparse] = &[
    PLAINEST,
    // The bands.
    case("single-hl", "One coefficient in HL, the band that is high in x, stays in that band.")
        .in_band(0, 0, 1),
    case("single-lh", "One coefficient in LH, the band that is high in y, stays in that band.")
        .in_band(0, 0, 2),
    case("single-level-1", "One coefficient at level 1 reaches level 0 through its LL band.")
        .in_band(0, 1, 3),
    case("single-level-2", "One coefficient at level 2 passes through two more levels.")
        .in_band(0, 2, 3),
    case("single-level-3", "One coefficient at level 3 passes through three more levels.")
        .in_band(0, 3, 3)
        .at(&[(4, 4, 1)]),
    case("single-level-4", "One coefficient at level 4, whose bands are smaller than a tile.")
        .in_band(0, 4, 3)
        .at(&[(1, 1, 1)]),
    case("single-ll", "One coefficient in LL, which only level 4 codes.")
        .in_band(0, 4, 0)
        .coded(0, 6, 56)
        .at(&[(1, 1, 1)]),
    case("single-cb", "One coefficient in Cb stays in that plane.").in_band(1, 1, 3),
    case("single-cr", "One coefficient in Cr stays in that plane.").in_band(2, 1, 3),
    // The value.
    case("single-negative", "The sign of one coefficient is applied.").at(&[(8, 8, -1)]),
    case("single-two-planes", "A magnitude of 2: the top bit plane comes first.")
        .at(&[(8, 8, 2)])
        .coded(0, 6, 56),
    case("single-base-planes", "A magnitude of 12: the cell's base planes add to the group's.")
        .at(&[(8, 8, 12)])
        .coded(3, 6, 72),
    case("single-18-planes", "A magnitude of 18 bits is kept whole.")
        .at(&[(8, 8, 0x3_4000)])
        .coded(15, 6, 184),
    case("single-small-scale", "A cell's scale code of 2 halves its values.").coded(0, 2, 48),
    case("single-large-scale", "A cell's scale code of 14, with its top bit set, doubles them.")
        .coded(0, 14, 56),
    case("single-quantiser", "The low three bits of the quantiser code are a mantissa.")
        .coded(0, 6, 61),
    // The place in the block.
    case("single-down-in-group", "The second bit of a plane is the coefficient below the first.")
        .at(&[(8, 9, 1)]),
    case("single-across-in-group", "The fifth bit of a plane is two columns right of the first.")
        .at(&[(10, 8, 1)]),
    case("single-group-below", "The second 4x2 group of a cell lies below the first.")
        .at(&[(8, 10, 1)]),
    case("single-group-beside", "The fifth 4x2 group of a cell lies right of the first.")
        .at(&[(12, 8, 1)]),
    case("single-cell-beside", "The cells of a block are numbered along rows.").at(&[(24, 8, 1)]),
    case("single-last-cell", "The last of a block's 16 cells is read.").at(&[(24, 24, 1)]),
    case("single-block-beside", "The second block of a band lies right of the first.")
        .at(&[(40, 8, 1)]),
    case("single-block-below", "The second row of blocks follows the first.").at(&[(8, 40, 1)]),
    // The place in the transform.
    case("single-left", "One coefficient is mirrored at the left border.").at(&[(0, 8, 1)]),
    case("single-top", "One coefficient is mirrored at the top border.").at(&[(8, 0, 1)]),
    case("single-right", "One coefficient is mirrored at the right border.").at(&[(63, 8, 1)]),
    case("single-bottom", "One coefficient is mirrored at the bottom border.").at(&[(8, 63, 1)]),
    case(
        "single-seam-x",
        "One coefficient reaches the tile on its left, through that tile's apron.",
    )
    .at(&[(16, 8, 1)]),
    case("single-seam-y", "One coefficient reaches the tile above it, through that tile's apron.")
        .at(&[(8, 16, 1)]),
    case("single-corner-after", "One coefficient reaches the far corner of another tile's apron.")
        .at(&[(16, 16, 1)]),
    case(
        "single-corner-before",
        "One coefficient reaches the near corner of another tile's apron.",
    )
    .at(&[(15, 15, 1)]),
    case("single-odd-right", "One coefficient is mirrored at the right border of a 7x5 band.")
        .odd()
        .in_band(0, 4, 0)
        .coded(0, 6, 56)
        .at(&[(6, 2, 1)]),
    case("single-odd-bottom", "One coefficient is mirrored at the bottom border of a 7x5 band.")
        .odd()
        .in_band(0, 4, 0)
        .coded(0, 6, 56)
        .at(&[(3, 4, 1)]),
    // What one coefficient cannot show: the sums that lead to the next one's planes and sign.
    case("pair-in-group", "Two coefficients of one 4x2 group take consecutive signs.")
        .at(&[(8, 8, 1), (10, 9, -1)]),
    case("pair-of-groups", "The planes and signs of a group follow those of the group before.")
        .at(&[(8, 8, 1), (12, 12, -2)])
        .coded(0, 6, 56),
    case(
        "pair-of-cells",
        "The tables, planes and signs of a cell follow those of the cell before.",
    )
    .at(&[(8, 8, 1), (24, 8, -2)])
    .coded(0, 6, 56),
    case("pair-of-simdgroups", "The count of signs carries from one row of cells to the next.")
        .at(&[(8, 8, 1), (24, 24, -1)]),
];
