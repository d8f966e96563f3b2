//! PyroWave streams that each isolate one feature or trap.

use super::sparse;
use super::vector::{Vector, VectorFile};
use crate::base::rng::Rng;
use crate::bitstream::layout::{Band, LEVELS};
use crate::cases::block::{Block, Cell, Recipe};
use crate::cases::frame::{header, pwv1, records};
use crate::dequant::BLOCK;
use crate::oracle::stage::stages;
use crate::pyrowave::receive::frame::Parser;
use crate::pyrowave::{Chroma, Decoder, Options, Picture, PixelFormat, Shape};
use crate::{Arithmetic, Backend, Execution, Result};

const DENSE: Recipe = Recipe { blocks: 100, cells: 100, ..Recipe::ORDINARY };

struct Kit {
    execution: Execution,
    vectors: Vec<Vector>,
}

pub(super) fn all(execution: Execution) -> Result<Vec<Vector>> {
    let mut kit = Kit { execution, vectors: Vec::new() };
    // The smallest coded size: nothing is cropped, and each coarse band is part of one block.
    let plain = Shape::new(128, 128, Chroma::Yuv420)?;
    kit.bands(plain)?;
    kit.blocks(plain)?;
    kit.edges()?;
    kit.sizes()?;
    kit.delivery(plain)?;
    kit.borders(
        "odd-border",
        Shape::new(sparse::ODD_SIZE.0, sparse::ODD_SIZE.1, Chroma::Yuv420)?,
        " Bands end inside a tile, and the coarsest are 7x5.",
    )?;
    for case in sparse::CASES {
        kit.still(case.name, case.proves, case.shape()?, |band, within, _| {
            case.block(band, within)
        })?;
    }
    Ok(kit.vectors)
}

/// Each case has its own sequence, so that a new one changes no other.
fn seeded(name: &str) -> Rng {
    Rng::new(name.bytes().fold(0, |seed, byte| seed.wrapping_mul(31).wrapping_add(byte.into())))
}

fn frame(shape: Shape, counter: u8, announced: usize, records: &[Vec<u8>]) -> Vec<u8> {
    [&header(shape, counter, announced)[..], &records.concat()].concat()
}

fn each_cell(mut block: Block, change: impl FnMut(&mut Cell)) -> Option<Block> {
    block.cells.iter_mut().flatten().for_each(change);
    Some(block)
}

/// A block with values only where `wanted` holds for the x and y in the band.
fn only_at(
    band: &Band,
    within: usize,
    rng: &mut Rng,
    wanted: impl Fn([usize; 2]) -> bool,
) -> Block {
    let columns = band.width.div_ceil(BLOCK);
    let mut block = Recipe { coefficients: 100, base_planes: 2..=2, ..DENSE }.block(rng);
    for (at, cell) in block.cells.iter_mut().flatten().enumerate() {
        for (i, value) in cell.values.as_flattened_mut().iter_mut().enumerate() {
            let x = within % columns * BLOCK + at % 4 * 8 + i / 32 * 4 + i % 8 / 2;
            let y = within / columns * BLOCK + at / 4 * 8 + i / 8 % 4 * 2 + i % 2;
            *value *= i32::from(wanted([x, y]));
        }
    }
    block
}

impl Kit {
    fn add(&mut self, name: &str, proves: &str, shape: Shape, frames: &[Vec<u8>]) -> Result<()> {
        let file = |name: &str, bytes| VectorFile::plain(name.into(), bytes);
        let mut vector = Vector::new("pyrowave", name, proves)
            .integer("width", shape.width() as i64)
            .integer("height", shape.height() as i64)
            .choice("chroma", &shape.chroma().to_string())
            .integer("frames", frames.len() as i64);
        vector.inputs.push(file("stream.pwv1", pwv1(shape, frames)));
        // The fast path has the reference's bits, so it makes the outputs that only repeat another
        // at a greater depth.
        let (reference, fast) = (self.execution, self.execution.with_backend(Backend::Auto));
        let mut parser = Parser::default();
        for (number, frame) in frames.iter().enumerate() {
            vector.inputs.push(file(&format!("frame-{number}.bin"), frame.clone()));
            for stage in stages(&parser.parse(frame)?, fast)? {
                let unshifted = stage.samples().iter().map(|value| value - stage.shift());
                vector = vector.optional_by(&unshifted.collect::<Vec<_>>());
            }
        }
        for (stem, format, execution) in [
            ("expected", PixelFormat::Yuv8, reference),
            ("expected", PixelFormat::YuvF32, reference),
            ("expected-nvidia", PixelFormat::Yuv8, reference.with_arithmetic(Arithmetic::NVIDIA)),
            ("expected", PixelFormat::Yuv10, fast),
            ("expected", PixelFormat::Yuv16, fast),
        ] {
            let mut decoder = Decoder::new(Options::default().with_execution(execution))?;
            let len = format.packed_len(shape);
            let mut pictures = vec![0; frames.len() * len];
            for (frame, picture) in frames.iter().zip(pictures.chunks_mut(len)) {
                decoder.decode(frame, Picture::packed(format, shape, picture)?)?;
            }
            vector.outputs.push(file(&format!("{stem}.{format}"), pictures));
        }
        self.vectors.push(vector);
        Ok(())
    }

    /// One complete frame of the blocks that `block` supplies.
    fn still(
        &mut self,
        name: &str,
        proves: &str,
        shape: Shape,
        mut block: impl FnMut(&Band, usize, &mut Rng) -> Option<Block>,
    ) -> Result<()> {
        let rng = &mut seeded(name);
        let records = records(shape, 0, |band, within| block(band, within, rng));
        self.add(name, proves, shape, &[frame(shape, 0, records.len(), &records)])
    }

    fn of_recipe(&mut self, name: &str, proves: &str, shape: Shape, recipe: &Recipe) -> Result<()> {
        self.still(name, proves, shape, |_, _, rng| Some(recipe.block(rng)))
    }

    fn bands(&mut self, shape: Shape) -> Result<()> {
        let proves = "Absent blocks are zeros, and the +0.5 shift makes them grey.";
        self.still("no-blocks", proves, shape, |_, _, _| None)?;
        for (component, name) in ["Y", "Cb", "Cr"].into_iter().enumerate() {
            let proves = format!("Only {name} is coded: the planes are in the right order.");
            self.still(&format!("only-{name}"), &proves, shape, |band, _, rng| {
                (band.component == component).then(|| DENSE.block(rng))
            })?;
        }
        for (kind, name) in ["LL", "HL", "LH", "HH"].into_iter().enumerate() {
            let proves = format!("Only {name} bands are coded: their place and gain are right.");
            self.still(&format!("only-{name}"), &proves, shape, |band, _, rng| {
                (band.kind == kind).then(|| DENSE.block(rng))
            })?;
        }
        for level in 0..LEVELS {
            let proves = format!("Only level {level} is coded: its blocks and gain are right.");
            self.still(&format!("only-level-{level}"), &proves, shape, |band, _, rng| {
                (band.level == level).then(|| DENSE.block(rng))
            })?;
        }
        Ok(())
    }

    fn blocks(&mut self, shape: Shape) -> Result<()> {
        let proves = "A group of 0 planes takes no byte and no sign, beside groups that have one.";
        self.still("planes-00", proves, shape, |_, _, rng| {
            let block = Recipe::with_base_planes(0).block(rng);
            each_cell(block, |cell| cell.control = 1 << (2 * rng.within(0..=7)))
        })?;
        for planes in 1..=18u8 {
            let extra = planes.saturating_sub(15).max(1);
            let proves = format!("Groups whose plane count is {planes} are read, top plane first.");
            self.still(&format!("planes-{planes:02}"), &proves, shape, |_, _, rng| {
                // PyroWave's own shader is undefined from code 200 on.
                let block = Block { quant_code: (8 * (planes + 8)).min(192), ..DENSE.block(rng) };
                each_cell(block, |cell| {
                    (cell.base_planes, cell.control) = (planes - extra, 0x5555 * u16::from(extra));
                    cell.scale /= extra;
                })
            })?;
        }
        let recipes = [
            (
                "full-ballots",
                "The scan over all 16 cells holds; simdgroups narrower than 16 split it.",
                DENSE,
            ),
            (
                "sparse-ballots",
                "Tables are indexed by a cell's rank in the ballot, which may be empty.",
                Recipe { cells: 15, ..DENSE },
            ),
            (
                "zero-control-words",
                "A cell whose control word is 0 is zeros and takes no signs, yet its planes are \
                 skipped.",
                Recipe { zero_control: 40, base_planes: 1..=2, ..DENSE },
            ),
            (
                "sparse-signs",
                "Only magnitudes other than 0 take a sign.",
                Recipe { coefficients: 6, ..DENSE },
            ),
            (
                "dense-signs",
                "The sign scan carries across every simdgroup when nearly all 1024 take one.",
                Recipe { coefficients: 100, cells: 100, ..Recipe::with_base_planes(6) },
            ),
            (
                "slack",
                "A block's length, not its contents, leads to the next; padding is ignored.",
                Recipe { max_slack: 40, ..DENSE },
            ),
            (
                "subnormal-halves",
                "Values in the subnormal range of f16 are kept. Only the f32 output shows it.",
                Recipe { quant_codes: 168..=199, ..DENSE },
            ),
            (
                "clamping",
                "Values far beyond black and white clamp only in the last store.",
                Recipe { quant_codes: 56..=71, ..DENSE },
            ),
        ];
        for (name, proves, recipe) in &recipes {
            self.of_recipe(name, proves, shape, recipe)?;
        }
        let proves = "Values beyond f16 become infinities and NaN, and NaN is stored as code 0.";
        self.still("overflow", proves, shape, |band, within, rng| {
            let huge = Recipe { quant_codes: 0..=7, base_planes: 15..=15, cells: 20, ..DENSE };
            Some(if (band.level, within) == (0, 0) { huge } else { DENSE }.block(rng))
        })
    }

    /// A case for each border, with values only in the two lines of each band that lie along it.
    fn borders(&mut self, prefix: &str, shape: Shape, note: &str) -> Result<()> {
        for (side, name) in ["left", "top", "right", "bottom"].into_iter().enumerate() {
            let proves = format!("The {name} border mirrors without repeating its sample.{note}");
            self.still(&format!("{prefix}-{name}"), &proves, shape, |band, within, rng| {
                let (axis, size) = (side % 2, [band.width, band.height]);
                let lines = if side < 2 { 0..2 } else { size[axis] - 2..size[axis] };
                Some(only_at(band, within, rng, |at| lines.contains(&at[axis])))
            })?;
        }
        Ok(())
    }

    fn edges(&mut self) -> Result<()> {
        self.borders("border", Shape::new(128, 128, Chroma::Yuv444)?, "")?;
        let wide = Shape::new(320, 192, Chroma::Yuv420)?;
        let proves =
            "Values beside the seams of 32x32 tiles reach the next tile through its apron.";
        self.still("tile-seams", proves, wide, |band, within, rng| {
            let beside_seam = |at: usize| at >= 14 && (at + 2) % 16 < 4;
            Some(only_at(band, within, rng, |at| at.into_iter().any(beside_seam)))
        })?;
        let proves = "Cells in a block's overhang take their planes and signs, and are discarded.";
        self.of_recipe("partial-blocks", proves, Shape::new(160, 160, Chroma::Yuv420)?, &DENSE)
    }

    fn sizes(&mut self) -> Result<()> {
        use Chroma::{Yuv420, Yuv444};
        for (width, height, chroma, proves) in [
            (1, 1, Yuv444, "The smallest picture is still coded at 128x128."),
            (2, 2, Yuv420, "The smallest 4:2:0 picture has one sample of each chroma."),
            (17, 33, Yuv444, "Odd sides are cropped from the coded size."),
            (127, 127, Yuv444, "The mirror stands at the coded size, not at the picture's."),
            (129, 129, Yuv444, "One sample past 128 rounds up to 160, with odd bands at level 4."),
            (130, 66, Yuv420, "4:2:0 chroma may have odd sides, and has no level 0."),
            (1090, 2, Yuv420, "Blocks are numbered along rows, in every band up to level 4."),
            (3, 1031, Yuv444, "Rows of blocks follow each other, in every band up to level 4."),
        ] {
            let shape = Shape::new(width, height, chroma)?;
            self.of_recipe(&format!("size-{width}x{height}"), proves, shape, &Recipe::ORDINARY)?;
        }
        Ok(())
    }

    fn delivery(&mut self, shape: Shape) -> Result<()> {
        let rng = &mut seeded("delivery");
        let mut made = |counter| records(shape, counter, |_, _| Some(Recipe::ORDINARY.block(rng)));
        let (blocks, others, next) = (made(0), made(0), made(1));
        let all = blocks.len();
        let some = |blocks: &[Vec<u8>]| blocks.iter().step_by(2).cloned().collect::<Vec<_>>();
        let whole = frame(shape, 0, all, &blocks);
        let mut reversed = blocks.clone();
        reversed.insert(all / 2, header(shape, 0, all).into());
        reversed.reverse();
        let repeated = [&blocks[..all - 1], &others[..all - 1], &blocks[all - 1..]].concat();
        let stray = DENSE.block(rng).record(shape.block_count(), 0);
        let cases = [
            ("any-order", "Records come in any order, the header too.", vec![reversed.concat()]),
            (
                "repeated-blocks",
                "Of two copies of a block, the first wins.",
                vec![frame(shape, 0, all, &repeated)],
            ),
            (
                "index-beyond-layout",
                "A block whose index is past the last is skipped.",
                vec![frame(shape, 0, all, &[&[stray], &blocks[..]].concat())],
            ),
            (
                "lost-blocks",
                "Blocks that were announced and lost are zeros.",
                vec![frame(shape, 0, all, &some(&blocks))],
            ),
            (
                "lost-coarsest-level",
                "The finer levels decode without level 4.",
                vec![frame(shape, 0, all, &blocks[12..])],
            ),
            (
                "nothing-carries-over",
                "A block that the second frame lacks is zeros, not the first frame's.",
                vec![whole, frame(shape, 1, some(&next).len(), &some(&next))],
            ),
        ];
        cases.iter().try_for_each(|(name, proves, frames)| self.add(name, proves, shape, frames))
    }
}
