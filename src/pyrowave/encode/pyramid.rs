//! A frame's wavelet coefficients, in tiles that threads transform independently.

use super::estimate::Histogram;
use super::source::Source;
use super::tasks;
use crate::Execution;
use crate::dwt::{self, Coefficients, Input, RUN};
use crate::execution::Engine;
use crate::pyrowave::bitstream::layout::{Band, LEVELS};
use crate::pyrowave::{Depth, Shape};
use crate::quant::{self, Peaks};
use crate::simd::prefetch_all;

/// Blocks that are side by side in one band.
pub(super) struct Run {
    pub(super) coefficients: Coefficients,
    pub(super) peaks: Vec<Peaks>,
    pub(super) histogram: Histogram,
}

/// Where a run is, in the pyramid and in the bitstream.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    level: usize,
    tile: usize,
    pub(super) kind: usize,
    /// The band's position in [`Shape::bands`].
    pub(super) band: usize,
    pub(super) first_block: usize,
}

/// The same run of LL, HL, LH and HH.
struct Tile {
    component: usize,
    corner: (usize, usize),
    runs: [Run; 4],
}

/// The tiles of one level, row by row. The components of one place follow each other, so that
/// they find interleaved pixels in the cache.
struct Level {
    tiles: Vec<Tile>,
    tiles_across: usize,
    components: usize,
}

pub(super) struct Pyramid {
    pub(super) shape: Shape,
    /// That of the samples that were transformed, if they were whole codes.
    pub(super) depth: Option<Depth>,
    levels: [Level; LEVELS],
}

impl Pyramid {
    pub(super) fn new(shape: Shape) -> Self {
        Self { shape, depth: None, levels: std::array::from_fn(|level| Level::new(shape, level)) }
    }

    /// The places of the runs that can be sent, by rising block index.
    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.shape.bands().enumerate().flat_map(
            |(band, Band { level, component, kind, width, blocks, .. })| {
                let tiles = self.levels[level].tiles.iter().enumerate();
                tiles.filter(move |(_, tile)| tile.component == component).map(
                    move |(tile, Tile { corner, .. })| {
                        let first_block =
                            blocks.start + corner.1 / 32 * width.div_ceil(32) + corner.0 / 32;
                        Place { level, tile, kind, band, first_block }
                    },
                )
            },
        )
    }

    pub(super) fn run(&self, place: Place) -> &Run {
        &self.levels[place.level].tiles[place.tile].runs[place.kind]
    }

    /// Transforms a picture of this shape.
    pub(super) fn analyse(&mut self, source: &Source<'_>, engine: Engine, execution: Execution) {
        let shape = self.shape;
        self.depth = source.sample_depth();
        for level in 0..LEVELS {
            let (finer, rest) = self.levels.split_at_mut(level);
            tasks::for_each(execution, &mut rest[0].tiles, |tile| {
                let component = tile.component;
                let read = |x, y, samples: &mut [i16]| match finer.last() {
                    Some(finer) if component < finer.components => {
                        finer.read_low(component, x, y, samples);
                    }
                    _ => source.read(engine, component, x, y, samples),
                };
                let input =
                    Input { band_size: shape.band_size(level), corner: tile.corner, read: &read };
                dwt::tile(engine, &input, tile.runs.each_mut().map(|run| &mut run.coefficients));

                let (width, height) = visible_size(shape, component, level);
                let visible =
                    (width.saturating_sub(tile.corner.0), height.saturating_sub(tile.corner.1));
                for run in &mut tile.runs[usize::from(level < LEVELS - 1)..] {
                    run.zero_beyond(visible);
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

impl Level {
    fn new(shape: Shape, level: usize) -> Self {
        let (width, height) = shape.band_size(level);
        let components = if level < shape.last_level(1) { 1 } else { 3 };
        let mut tiles = Vec::new();
        for top in (0..height).step_by(32) {
            for left in (0..width).step_by(32 * RUN) {
                let blocks = (width - left).div_ceil(32).min(RUN);
                tiles.extend((0..components).map(|component| Tile {
                    component,
                    corner: (left, top),
                    runs: std::array::from_fn(|_| Run::new(blocks)),
                }));
            }
        }
        Self { tiles, tiles_across: width.div_ceil(32 * RUN), components }
    }

    /// Copies a part of a row of LL.
    fn read_low(&self, component: usize, mut x: usize, y: usize, mut samples: &mut [i16]) {
        while !samples.is_empty() {
            let (place, left) = (y / 32 * self.tiles_across + x / (32 * RUN), x % (32 * RUN));
            let rows = &self.tiles[place * self.components + component].runs[0].coefficients.rows;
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

    fn zero_beyond(&mut self, (width, height): (usize, usize)) {
        let Coefficients { rows, blocks } = &mut self.coefficients;
        let end = 32 * *blocks;
        for (y, row) in rows.iter_mut().enumerate() {
            let first = if y < height { width } else { 0 };
            if first < end {
                row.0[first..end].fill(0);
            }
        }
    }
}
