//! What a case asks of a port, in words.
//!
//! The features of a stream are read from its blocks, so the cases of every kit have them. Those of
//! another kernel's case are its parameters.

use std::collections::BTreeSet;
use std::path::Path;

use super::manifest::Case;
use crate::bitstream::block::Block;
use crate::bitstream::layout::{Band, LEVELS};
use crate::dequant::{self, ABSENT, BLOCK};
use crate::oracle::coding::PLANE_NAMES;
use crate::oracle::stage::StageId;
use crate::oracle::wavelet;
use crate::pyrowave::{Frame, Options, Reader};
use crate::{Execution, PlaneMut, Result, Threading};

/// A threadgroup of the transform covers this many coefficients of a band, along each axis.
const TILE: usize = wavelet::TILE / 2;

/// The transform reads this many coefficients beyond a tile or a border.
const APRON: usize = wavelet::APRON / 2;

#[derive(Default)]
pub(super) struct Features {
    /// Each is a phrase that completes "a case with".
    pub(super) names: BTreeSet<String>,
    pub(super) is_stream: bool,
    /// How complex the case is: a stream's coefficients other than 0, or another case's elements.
    pub(super) size: usize,
}

pub(super) fn of_case(kit: &Path, case: &Case) -> Result<Features> {
    let mut features = Features { is_stream: case.kernel == "pyrowave", ..Features::default() };
    if !features.is_stream {
        features
            .names
            .extend(case.parameters.iter().map(|(name, value)| format!("{name} {value}")));
        let axes = case.outputs.first().and_then(|output| output.shape.as_ref()).into_iter();
        features.size = axes.flatten().fold(1, |size, &len| size.saturating_mul(len));
        return Ok(features);
    }
    let stream = case.first_input(kit)?;
    let mut reader = Reader::new(&stream[..], Options::default())?;
    while let Some(frame) = reader.next_frame()? {
        features.add_frame(&frame)?;
    }
    features.add([(reader.frames_read() > 1, "more than one frame")]);
    Ok(features)
}

impl Features {
    fn add<const N: usize>(&mut self, features: [(bool, &str); N]) {
        for (is_present, name) in features {
            if is_present && !self.names.contains(name) {
                self.names.insert(name.into());
            }
        }
    }

    fn add_frame(&mut self, frame: &Frame<'_>) -> Result<()> {
        let (shape, counts) = (frame.header.shape, frame.counts);
        let (half_width, half_height) = shape.band_size(0);
        self.add([
            (shape.last_level(1) == 0, "4:4:4 chroma"),
            (shape.plane_size(0) != (2 * half_width, 2 * half_height), "a picture that is cropped"),
            (half_width != half_height, "bands that are not square"),
            (frame.offsets.contains(&ABSENT), "blocks that were not sent"),
            (counts.missing() > 0, "blocks that were announced and lost"),
            (counts.repeated > 0, "a block that is sent twice"),
            (counts.rejected > 0, "a block whose index is past the last"),
        ]);
        let execution = Execution::default().with_threading(Threading::Single);
        for band in shape.bands() {
            for (within, &offset) in frame.offsets[band.blocks.clone()].iter().enumerate() {
                let Some(Ok(block)) = (offset != ABSENT).then(|| Block::at(frame.payload, offset))
                else {
                    continue;
                };
                let mut values = [0f32; BLOCK * BLOCK];
                let plane = PlaneMut::packed(&mut values, BLOCK, BLOCK)?;
                dequant::band(&[offset], frame.payload, plane, execution)?;
                self.add_tables(&block);
                self.add_values(&band, within, &values);
            }
        }
        Ok(())
    }

    fn add_tables(&mut self, block: &Block<'_>) {
        self.add([
            (!block.quant_code.is_multiple_of(8), "a quantiser whose step is no power of two"),
            (block.quant_code >= 128, "a quantiser code of 128 or more"),
            (block.ballot.count_ones() > 1, "several coded cells in a block"),
        ]);
        for cell in block.cells() {
            let planes = (0..8).map(|group| cell.planes(group)).max().unwrap_or(0);
            let scale = cell.scale_byte >> 4;
            self.add([
                (planes > 1, "more than one bit plane"),
                (planes > 8, "more than 8 bit planes"),
                (planes > 16, "more than 16 bit planes"),
                (cell.base_planes() > 0, "base planes in a cell's scale byte"),
                (cell.control == 0, "a control word of 0"),
                (scale != 6, "a cell whose scale is not 1"),
                (scale >= 8, "a scale byte whose top bit is set"),
            ]);
        }
    }

    /// `values` are those of block number `within` of `band`, row by row.
    fn add_values(&mut self, band: &Band, within: usize, values: &[f32]) {
        let coded = values.iter().enumerate().filter(|(_, value)| **value != 0.0);
        let places: Vec<_> = coded.map(|(at, _)| [at % BLOCK, at / BLOCK]).collect();
        let Some(&[first_x, first_y]) = places.first() else { return };
        self.size += places.len();
        let (part, columns) = (StageId::of(band).part, band.width.div_ceil(BLOCK));
        let any = |test: &dyn Fn(usize, usize) -> bool| places.iter().any(|&[x, y]| test(x, y));
        self.add([
            (true, "a coefficient other than 0"),
            (true, &format!("a coefficient in {}", PLANE_NAMES[band.component])),
            (true, &format!("a coefficient in an {part} band")),
            (true, &format!("a coefficient at level {}", band.level)),
            (band.component > 0, "a coefficient in chroma"),
            (band.level > 0, "a coefficient that passes from one level to the next"),
            (
                band.level == LEVELS - 1 && band.width % 2 + band.height % 2 > 0,
                "bands of an odd size",
            ),
            (values.iter().any(|&value| value < 0.0), "a negative coefficient"),
            (places.len() > 1, "several signs in a block"),
            (places.len() > 8, "more than a byte of signs in a block"),
            (places.len() > 32, "more than a word of signs in a block"),
            (
                any(&|x, y| (x / 4, y / 2) != (first_x / 4, first_y / 2)),
                "signs in several 4x2 groups of a block",
            ),
            (
                any(&|_, y| y / 8 != first_y / 8),
                "signs in several rows of cells (several simdgroups)",
            ),
            (
                any(&|x, y| x % 4 + y % 2 > 0),
                "a coefficient that is not the first of its 4x2 group",
            ),
            (
                any(&|x, y| x % 8 / 4 + y % 8 / 2 > 0),
                "a coefficient outside the first group of its cell",
            ),
            (
                any(&|x, y| (1..7).contains(&(x % 4 * 2 + y % 2))),
                "a coefficient between the first and the last of its 4x2 group",
            ),
            (any(&|x, y| x / 8 != y / 8), "a cell off the diagonal of its block"),
            (any(&|_, y| y >= BLOCK / 2), "a coefficient in the last 8 cells of its block"),
            (within > 0, "a block that is not the first of its band"),
            (within >= columns, "a block below the first row of its band"),
        ]);
        for [x, y] in places {
            let (x, y) = (within % columns * BLOCK + x, within / columns * BLOCK + y);
            self.add_place([x, y], band);
        }
    }

    /// Adds the borders and the seams between tiles that a coefficient's place in its band is near.
    fn add_place(&mut self, place: [usize; 2], band: &Band) {
        let size = [band.width, band.height];
        if place[0] >= size[0] || place[1] >= size[1] {
            return self.add([(true, "a coefficient in the overhang of its block")]);
        }
        let [left, top] = place.map(|at| at < APRON);
        let [right, bottom] = [0, 1].map(|axis| place[axis] + APRON >= size[axis]);
        // The finer levels spread a coefficient by up to as much again as its own level does.
        let reach = if band.level > 0 { APRON + 1 } else { APRON };
        let reaches_far_border = (0..2).any(|axis| place[axis] + reach >= size[axis]);
        let [in_x, in_y] = [0, 1].map(|axis| {
            let seam = (place[axis] + APRON) / TILE * TILE;
            seam > 0 && seam < size[axis] && place[axis] < seam + APRON
        });
        self.add([
            (left, "a coefficient at the left border"),
            (top, "a coefficient at the top border"),
            (right, "a coefficient at the right border"),
            (bottom, "a coefficient at the bottom border"),
            (left || top, "a coefficient that reaches a near border (left or top)"),
            (reaches_far_border, "a coefficient that reaches a far border (right or bottom)"),
            (in_x, "a coefficient beside a vertical seam between tiles"),
            (in_y, "a coefficient beside a horizontal seam between tiles"),
            (in_x && in_y, "a coefficient at a corner where four tiles meet"),
        ]);
    }
}
