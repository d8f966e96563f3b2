//! A frame's wavelet coefficients, in tiles that threads transform independently.

use super::changes::ChangeDetector;
use super::dwt::{self, APRON, Coefficients, Input, RUN};
use super::run::{BlockSet, Run};
use super::source::Source;
use super::tasks::{self, Home, PerThread};
use crate::Execution;
use crate::bitstream::layout::{Band, LEVELS};
use crate::pyrowave::{BitDepth, Shape};
use crate::simd::{Engine, Lookahead, prefetch_all};

/// How many pixels beyond its own a sample can depend on, by the resampling of chroma.
const RESAMPLING_REACH: usize = 4;

/// Where a run is, in the pyramid and in the bitstream.
#[derive(Clone, Copy, Debug)]
pub(super) struct Place {
    stage: usize,
    tile: usize,
    pub(super) home: Home,
    pub(super) level: usize,
    pub(super) is_chroma: bool,
    /// 0 for LL, then HL, LH and HH.
    pub(super) kind: usize,
    /// The band's position in [`Shape::bands`].
    pub(super) band: usize,
    /// The index in the frame of the run's first block.
    pub(super) first_block: usize,
}

/// The four runs, of LL, HL, LH and HH, that come from one area of a plane.
struct Tile {
    component: usize,
    level: usize,
    /// The first column and row of the runs in their bands.
    corner: (usize, usize),
    home: Home,
    runs: [Run; 4],
}

/// The tiles that are equally many levels from the pixels, and so can be made at the same time.
struct Stage {
    /// The tiles in the order of their homes, so that the components of one place find interleaved pixels in the cache.
    tiles: Vec<Tile>,
    /// For each component and row of tiles, their positions in `tiles`.
    grids: [Vec<Vec<usize>>; 3],
}

pub(super) struct Pyramid {
    pub(super) shape: Shape,
    /// The depth of the samples that were transformed, if they were whole codes.
    pub(super) depth: Option<BitDepth>,
    stages: [Stage; LEVELS],
    detector: ChangeDetector,
    /// A tile is transformed into these, which then change places with its old coefficients.
    spares: PerThread<[Coefficients; 4]>,
}

impl Pyramid {
    pub(super) fn new(shape: Shape) -> Self {
        Self {
            shape,
            depth: None,
            stages: std::array::from_fn(|stage| Stage::new(shape, stage)),
            detector: ChangeDetector::new(shape),
            spares: PerThread::new(),
        }
    }

    /// The places of the runs that can be sent, by rising block index.
    pub(super) fn places(&self) -> impl Iterator<Item = Place> {
        self.shape.bands().enumerate().flat_map(move |(number, band)| {
            let Band { level, component, kind, width, blocks, .. } = band;
            let stage = level - self.shape.last_level(component);
            self.stages[stage].grids[component].iter().flatten().map(move |&tile| {
                let Tile { corner: (left, top), home, .. } = self.stages[stage].tiles[tile];
                let first_block = blocks.start + top / 32 * width.div_ceil(32) + left / 32;
                let is_chroma = component != 0;
                Place { stage, tile, home, level, is_chroma, kind, band: number, first_block }
            })
        })
    }

    pub(super) fn run(&self, place: Place) -> &Run {
        &self.stages[place.stage].tiles[place.tile].runs[place.kind]
    }

    /// Transforms a picture of this shape, where it differs from the one before.
    pub(super) fn analyse(&mut self, source: &Source<'_>, engine: Engine, execution: Execution) {
        self.depth = source.sample_depth();
        self.detector.compare(source.picture(), execution);
        self.spares.provide(execution, || std::array::from_fn(|_| Coefficients::new(RUN)));
        let Self { shape, stages, detector, spares, .. } = self;
        for stage in 0..LEVELS {
            let (finer, rest) = stages.split_at_mut(stage);
            tasks::for_each(execution, &mut rest[0].tiles, Tile::home, |tile| {
                if !tile.may_differ(detector) {
                    return tile.runs.iter_mut().for_each(|run| run.changed = BlockSet::EMPTY);
                }
                let component = tile.component;
                let read = |x, y, samples: &mut [i16]| match finer.last() {
                    Some(finer) => {
                        finer.read_low(component, x, y, samples);
                        Lookahead::default()
                    }
                    None => source.read(engine, component, x, y, samples),
                };
                let band_size = shape.band_size(tile.level);
                let input = Input { band_size, corner: tile.corner, read: &read };
                tile.transform(engine, &input, *shape, &mut spares.mine());
            });
        }
        let finest = &stages[0].tiles;
        let changed = finest.iter().filter(|tile| tile.has_changed()).count();
        detector.count_frame(2 * changed > finest.len());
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
    /// Whether a pixel that this tile's coefficients depend on may have changed.
    fn may_differ(&self, detector: &ChangeDetector) -> bool {
        // The filters of all levels up to this one reach less far than its own would twice.
        let pixels = |start: usize, len: usize| {
            let (first, end) = (start.saturating_sub(APRON), start + len + APRON);
            let scale = 2 << self.level;
            (first * scale).saturating_sub(RESAMPLING_REACH)..end * scale + RESAMPLING_REACH
        };
        detector.may_differ(pixels(self.corner.0, 32 * RUN), pixels(self.corner.1, 32))
    }

    fn transform(
        &mut self,
        engine: Engine,
        input: &Input<'_>,
        shape: Shape,
        spares: &mut [Coefficients; 4],
    ) {
        let blocks = self.runs[0].coefficients.blocks;
        spares.iter_mut().for_each(|spare| spare.blocks = blocks);
        self.runs[1..].iter().for_each(Run::prefetch_peaks);
        dwt::tile(engine, input, spares.each_mut());

        let (width, height) = visible_size(shape, self.component, self.level);
        let visible = (width.saturating_sub(self.corner.0), height.saturating_sub(self.corner.1));
        for (kind, (run, new)) in self.runs.iter_mut().zip(spares).enumerate() {
            // Only the coarsest LL is sent. The others are the input of the next level.
            if kind == 0 && self.level < LEVELS - 1 {
                std::mem::swap(&mut run.coefficients, new);
            } else {
                run.replace(engine, new, visible);
            }
        }
    }

    fn has_changed(&self) -> bool {
        self.runs.iter().any(|run| run.changed != BlockSet::EMPTY)
    }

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
