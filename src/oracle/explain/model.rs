//! A decoder that takes a fault, has every float arithmetic, and decodes only what is asked for.
//!
//! Without a fault it has the reference's bits, but it lifts whole rows and so is many times
//! quicker. A search would take minutes with the reference.

pub(super) mod blocks;
pub(super) mod edges;
mod lifting;

use std::sync::OnceLock;

use super::fault::{Fault, Source};
use super::region::Region;
use crate::Arithmetic;
use crate::bitstream::layout::LEVELS;
use crate::dequant::BLOCK;
use crate::oracle::stage::StageId;
use blocks::{Blocks, Coefficients};
use edges::Axis;
use lifting::Lifting;

pub(super) struct Model<'a> {
    blocks: &'a Blocks<'a>,
    fault: &'a dyn Fault,
    /// The fault's blocks, each made when it is first needed.
    own: Vec<OnceLock<Coefficients>>,
}

impl<'a> Model<'a> {
    pub(super) fn new(blocks: &'a Blocks<'a>, fault: &'a dyn Fault) -> Self {
        Self { blocks, fault, own: vec![OnceLock::new(); blocks.count()] }
    }

    /// The samples of a region before their store, row by row.
    pub(super) fn values(&self, region: &Region, arithmetic: Arithmetic) -> Vec<f32> {
        let (lifting, [xs, ys]) =
            (Lifting::new(arithmetic, self.fault.lifting_factors()), &region.lines);
        let level = self.blocks.shape.last_level(region.plane);
        let mut values = self.output(region.plane, level, [xs, ys], &lifting);
        lifting.shift(&mut values);
        values
    }

    /// For a fault that moves samples: the source of each position of a region.
    pub(super) fn sources(&self, region: &Region) -> Option<Vec<Source>> {
        region.positions().map(|at| self.fault.source(region.plane, at)).collect()
    }

    /// The value behind each source, or 0 where it is no decoded sample.
    pub(super) fn gather(&self, sources: &[Source], arithmetic: Arithmetic) -> Vec<f32> {
        let mut gathered = vec![0.0; sources.len()];
        for plane in 0..3 {
            let wanted = || {
                sources.iter().enumerate().filter_map(move |(index, source)| match *source {
                    Source::At(from, at) if from == plane => Some((index, at)),
                    _ => None,
                })
            };
            let (width, height) = self.blocks.shape.plane_size(plane);
            let mut used = [vec![false; width], vec![false; height]];
            wanted().for_each(|(_, [x, y])| (used[0][x], used[1][y]) = (true, true));
            let lines = used.map(|used| (0..used.len()).filter(|&at| used[at]).collect::<Vec<_>>());
            let mut ranks = [vec![0; width], vec![0; height]];
            for (ranks, lines) in ranks.iter_mut().zip(&lines) {
                lines.iter().enumerate().for_each(|(rank, &line)| ranks[line] = rank);
            }
            let columns = lines[0].len();
            let values = self.values(&Region { plane, lines }, arithmetic);
            for (index, [x, y]) in wanted() {
                gathered[index] = values[ranks[1][y] * columns + ranks[0][x]];
            }
        }
        gathered
    }

    /// A level's output in the columns and rows that `lines` name.
    fn output(
        &self,
        plane: usize,
        level: usize,
        lines: [&[usize]; 2],
        lifting: &Lifting,
    ) -> Vec<f32> {
        if lines.iter().any(|lines| lines.is_empty()) {
            return Vec::new();
        }
        let (width, height) = self.blocks.shape.band_size(level);
        let edges = self.fault.edges(level);
        let [x, y] = [(0, width), (1, height)]
            .map(|(axis, len)| Axis::new(lines[axis], 2 * len, edges, axis));
        let texels = [0, 1, 2, 3].map(|kind| {
            let lines = [&x.texels[kind % 2][..], &y.texels[kind / 2]];
            let mut texels = match kind == 0 && level + 1 < LEVELS {
                true => self.low_band(plane, level + 1, lines, lifting),
                false => self.band(StageId::band(plane, level, kind), lines, lifting),
            };
            lifting.fetch(&mut texels);
            texels
        });

        // The padded samples are kept apart by the parities of x and y, as the bands are, so that
        // every lifting step runs along whole slices.
        let columns = x.taps[0].len();
        let mut samples = [0, 1, 2, 3].map(|kind| {
            let mut samples = Vec::with_capacity(columns * y.taps[0].len());
            for down in &y.taps[kind / 2] {
                let rows = [0, 1].map(|odd| {
                    let row = texels[odd + 2 * down.odd].get(down.rank * x.texels[odd].len()..);
                    row.unwrap_or_default()
                });
                samples.extend(x.taps[kind % 2].iter().map(|across| {
                    match across.scale * down.scale {
                        0.0 => 0.0,
                        scale => rows[across.odd][across.rank] * scale,
                    }
                }));
            }
            samples
        });
        let [ll, hl, lh, hh] = &mut samples;
        let [along_x, along_y] = [0, 1].map(|axis| self.fault.scales(level, axis));
        lifting.pass(ll, lh, columns, along_y);
        lifting.pass(hl, hh, columns, along_y);
        lifting.pass(ll, hl, 1, along_x);
        lifting.pass(lh, hh, 1, along_x);

        let mut output = Vec::with_capacity(x.kept.len() * y.kept.len());
        for &down in &y.kept {
            let rows = [0, 1].map(|odd| &samples[odd + down % 2 * 2][down / 2 * columns..]);
            output.extend(x.kept.iter().map(|&across| rows[across % 2][across / 2]));
        }
        output
    }

    /// The output of `level`, as the next finer one finds it in its texture.
    fn low_band(
        &self,
        plane: usize,
        level: usize,
        lines: [&[usize]; 2],
        lifting: &Lifting,
    ) -> Vec<f32> {
        let mut texels = self.output(plane, level, lines, lifting);
        let (width, height) = self.blocks.shape.band_size(level - 1);
        let [columns, rows] = [(0, width), (1, height)].map(|(axis, len)| {
            lines[axis].partition_point(|&line| line < self.fault.written(level, len))
        });
        for (y, row) in texels.chunks_mut(lines[0].len().max(1)).enumerate() {
            row[if y < rows { columns } else { 0 }..].fill(0.0);
        }
        texels
    }

    /// Part of a coded band, as its texture holds it.
    fn band(&self, id: StageId, [xs, ys]: [&[usize]; 2], lifting: &Lifting) -> Vec<f32> {
        let (source, factor) = self.fault.band(id);
        let Some(band) = self.blocks.band(source).filter(|_| factor != 0.0) else {
            return vec![0.0; xs.len() * ys.len()];
        };
        let runs: Vec<_> = xs.chunk_by(|a, b| a + 1 == *b && b % BLOCK != 0).collect();
        let mut texels = Vec::with_capacity(xs.len() * ys.len());
        for y in ys {
            let first = band.blocks.start + y / BLOCK * band.width.div_ceil(BLOCK);
            for run in &runs {
                let index = first + run[0] / BLOCK;
                let block = self.own[index].get_or_init(|| self.fault.block(self.blocks, index));
                texels.extend_from_slice(&block[y % BLOCK * BLOCK + run[0] % BLOCK..][..run.len()]);
            }
        }
        lifting.store_band(&mut texels, id.level);
        if factor != 1.0 {
            texels.iter_mut().for_each(|texel| *texel *= factor);
        }
        texels
    }
}
