//! A frame's wavelet coefficients, in tiles that threads transform independently.

use super::estimate::Histogram;
use super::source::Source;
use super::tasks::{self, Home};
use crate::Execution;
use crate::bitstream::layout::{Band, LEVELS};
use crate::pyrowave::encode::dwt::{self, Coefficients, Input, RUN};
use crate::pyrowave::encode::quant::{self, Peaks};
use crate::pyrowave::{BitDepth, Shape};
use crate::simd::Engine;
use crate::simd::{Lookahead, prefetch_all};

/// Blocks that are side by side in one band.
pub(super) struct Run {
    pub(super) coefficients: Coefficients,
    pub(super) peaks: Vec<Peaks>,
    pub(super) histogram: Histogram,
}

/// Where a run is, in the pyramid and in the bitstream.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    stage: usize,
    tile: usize,
    pub(super) home: Home,
    pub(super) kind: usize,
    /// The band's position in [`Shape::bands`].
    pub(super) band: usize,
    pub(super) first_block: usize,
}

/// The same run of LL, HL, LH and HH.
struct Tile {
    component: usize,
    level: usize,
    corner: (usize, usize),
    home: Home,
    runs: [Run; 4],
}

/// The tiles that are equally many levels from the pixels, and so can be made at the same time.
struct Stage {
    /// By their homes, so that the components of one place find interleaved pixels in the cache.
    tiles: Vec<Tile>,
    /// For each component and row of tiles, their positions in `tiles`.
    grids: [Vec<Vec<usize>>; 3],
}

pub(super) struct Pyramid {
    pub(super) shape: Shape,
    /// That of the samples that were transformed, if they were whole codes.
    pub(super) depth: Option<BitDepth>,
    stages: [Stage; LEVELS],
}

impl Pyramid {
    pub(super) fn new(shape: Shape) -> Self {
        Self { shape, depth: None, stages: std::array::from_fn(|stage| Stage::new(shape, stage)) }
    }

    /// The places of the runs that can be sent, by rising block index.
    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.shape.bands().enumerate().flat_map(move |(number, band)| {
            let Band { level, component, kind, width, blocks, .. } = band;
            let stage = level - self.shape.last_level(component);
            self.stages[stage].grids[component].iter().flatten().map(move |&tile| {
                let Tile { corner: (left, top), home, .. } = self.stages[stage].tiles[tile];
                let first_block = blocks.start + top / 32 * width.div_ceil(32) + left / 32;
                Place { stage, tile, home, kind, band: number, first_block }
            })
        })
    }

    pub(super) fn run(&self, place: Place) -> &Run {
        &self.stages[place.stage].tiles[place.tile].runs[place.kind]
    }

    /// Transforms a picture of this shape.
    pub(super) fn analyse(&mut self, source: &Source<'_>, engine: Engine, execution: Execution) {
        let shape = self.shape;
        self.depth = source.sample_depth();
        for stage in 0..LEVELS {
            let (finer, rest) = self.stages.split_at_mut(stage);
            tasks::for_each(execution, &mut rest[0].tiles, Tile::home, |tile| {
                let Tile { component, level, .. } = *tile;
                let read = |x, y, samples: &mut [i16]| match finer.last() {
                    Some(finer) => {
                        finer.read_low(component, x, y, samples);
                        Lookahead::default()
                    }
                    None => source.read(engine, component, x, y, samples),
                };
                let input =
                    Input { band_size: shape.band_size(level), corner: tile.corner, read: &read };
                dwt::tile(engine, &input, tile.runs.each_mut().map(|run| &mut run.coefficients));

                let (width, height) = visible_size(shape, component, level);
                let visible =
                    (width.saturating_sub(tile.corner.0), height.saturating_sub(tile.corner.1));
                let written_rows = input.band_size.1 - tile.corner.1;
                for run in &mut tile.runs[usize::from(level < LEVELS - 1)..] {
                    run.zero_beyond(visible, written_rows);
                    quant::peaks(engine, &run.coefficients, &mut run.peaks);
                    run.histogram = Histogram::of(&run.peaks);
                }
            });
        }
    }
}

/// How much of a band has any effect inside the picture. The rest would only code the padding.
fn visible_size(shape: Shape, component: usize, level: usize) -> (usize, usize) {
    let (width, height) = shape.plane_size(component);
    let levels = shape.last_level(component)..=level;
    let visible = |side: usize| levels.clone().fold(side, |side, _| side / 2 + 2);
    let (band_width, band_height) = shape.band_size(level);
    (visible(width).min(band_width), visible(height).min(band_height))
}

impl Tile {
    fn home(&self) -> Home {
        self.home
    }
}

impl Stage {
    fn new(shape: Shape, stage: usize) -> Self {
        let (mut tiles, mut grids) = (Vec::new(), [const { Vec::new() }; 3]);
        for (component, grid) in grids.iter_mut().enumerate() {
            let level = stage + shape.last_level(component);
            if level == LEVELS {
                continue;
            }
            let (width, height) = shape.band_size(level);
            let (across, down) = (width.div_ceil(32 * RUN), height.div_ceil(32));
            *grid = vec![Vec::new(); down];
            tiles.extend((0..across * down).map(|index| {
                let corner = (index % across * 32 * RUN, index / across * 32);
                let blocks = (width - corner.0).div_ceil(32).min(RUN);
                let runs = std::array::from_fn(|_| Run::new(blocks));
                Tile { component, level, corner, home: Home::new(index, across * down), runs }
            }));
        }
        tiles.sort_by_key(Tile::home);
        for (position, tile) in tiles.iter().enumerate() {
            grids[tile.component][tile.corner.1 / 32].push(position);
        }
        Self { tiles, grids }
    }

    /// Copies a part of a row of LL.
    fn read_low(&self, component: usize, mut x: usize, y: usize, mut samples: &mut [i16]) {
        while !samples.is_empty() {
            let (tile, left) = (self.grids[component][y / 32][x / (32 * RUN)], x % (32 * RUN));
            let rows = &self.tiles[tile].runs[0].coefficients.rows;
            let (piece, rest) = samples.split_at_mut((32 * RUN - left).min(samples.len()));
            piece.copy_from_slice(&rows[y % 32].0[left..][..piece.len()]);
            if let Some(later) = rows.get(y % 32 + 2) {
                prefetch_all(&later.0[left..][..piece.len()]);
            }
            (x, samples) = (x + piece.len(), rest);
        }
    }
}

impl Run {
    fn new(blocks: usize) -> Self {
        Self {
            coefficients: Coefficients::new(blocks),
            peaks: vec![Peaks::default(); blocks],
            histogram: Histogram::EMPTY,
        }
    }

    /// Rows past the first `written_rows` are still zeros.
    fn zero_beyond(&mut self, (width, height): (usize, usize), written_rows: usize) {
        let Coefficients { rows, blocks } = &mut self.coefficients;
        let end = 32 * *blocks;
        for (y, row) in rows.iter_mut().enumerate().take(written_rows) {
            let first = if y < height { width } else { 0 };
            if first < end {
                row.0[first..end].fill(0);
            }
        }
    }
}
