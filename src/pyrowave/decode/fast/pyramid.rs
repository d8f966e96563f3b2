//! The levels of one component, each pulling rows from the next coarser one.

use std::ops::Range;

use bytemuck::Zeroable;

use crate::dequant::fast::{Reader, Sink};
use crate::idwt::fast::{Level, Pair, STRIP, Strip};
use crate::pyrowave::bitstream::layout::LEVELS;
use crate::pyrowave::{Frame, Shape};
use crate::simd::{LANES, Simd};

pub(super) struct Pyramid<S: Simd> {
    simd: S,
    /// What the buffers were made for.
    shape: Option<Shape>,
    /// Coarsest first. A finer level is added when a component first needs it.
    stages: Vec<Stage<S>>,
    /// How many of them the component at hand has.
    depth: usize,
    output: Vec<Pair<S>>,
}

struct Stage<S: Simd> {
    level: Level<S>,
    /// For LL, HL, LH and HH. LL has blocks only at the coarsest level.
    bands: [(Reader, Range<usize>); 4],
}

impl<S: Simd> Pyramid<S> {
    pub(super) fn new(simd: S) -> Self {
        Self { simd, shape: None, stages: Vec::new(), depth: 0, output: Vec::new() }
    }

    /// Prepares to hand out the plane of `component` from rows `2 * pair` on.
    pub(super) fn seek(&mut self, shape: Shape, component: usize, mut pair: usize) {
        if self.shape.replace(shape) != Some(shape) {
            self.stages.clear();
        }
        self.depth = LEVELS - shape.last_level(component);
        for built in self.stages.len()..self.depth {
            let size = shape.band_size(LEVELS - 1 - built);
            let level = Level::new(self.simd, size);
            self.output.resize(level.output_len().next_multiple_of(8), Zeroable::zeroed());
            let bands = std::array::from_fn(|_| (Reader::new(size.0), 0..0));
            self.stages.push(Stage { level, bands });
        }
        for band in shape.bands().filter(|band| band.component == component) {
            let (reader, blocks) = &mut self.stages[LEVELS - 1 - band.level].bands[band.kind];
            reader.forget();
            *blocks = band.blocks;
        }
        for stage in self.stages[..self.depth].iter_mut().rev() {
            pair = stage.level.seek(self.simd, pair) / 2;
        }
    }

    /// The next two rows, before the DC shift. They run on to a multiple of 64 samples.
    pub(super) fn next_pair(&mut self, frame: &Frame<'_>) -> &[Pair<S>] {
        pull(
            self.simd,
            frame,
            &mut self.stages[..self.depth],
            self.output.as_chunks_mut::<1>().0,
            0,
        );
        &self.output
    }
}

/// Writes the next two rows of the last of `stages` to element `place` of each array of `output`.
fn pull<S: Simd, const PAIRS: usize>(
    simd: S,
    frame: &Frame<'_>,
    stages: &mut [Stage<S>],
    output: &mut [[Pair<S>; PAIRS]],
    place: usize,
) {
    let Some((Stage { level, bands }, coarser)) = stages.split_last_mut() else { return };
    while let Some(request) = level.request() {
        for (strip, (reader, blocks)) in level.strips.iter_mut().zip(bands.iter_mut()) {
            if Range::is_empty(blocks) {
                let cells: &mut [[Pair<S>; STRIP / 2]] = bytemuck::cast_slice_mut(&mut strip.cells);
                for row in request.rows.clone().step_by(2) {
                    pull(simd, frame, coarser, cells, row / 2);
                }
            } else {
                unpack(
                    simd,
                    reader,
                    (&frame.offsets[blocks.clone()], frame.payload),
                    request.strip,
                    strip,
                );
            }
        }
        level.lift(simd, &request);
    }
    level.next_pair(simd, output, place);
}

fn unpack<S: Simd>(
    simd: S,
    reader: &mut Reader,
    band: (&[u32], &[u8]),
    row: usize,
    strip: &mut Strip<S>,
) {
    strip.coded.fill(false);
    simd.vectorised(
        #[inline(always)]
        move || reader.read(simd, band, row, strip),
    );
}

impl<S: Simd> Sink<S> for Strip<S> {
    #[inline(always)]
    fn put(&mut self, simd: S, column: usize, rows: [S::F32; LANES]) {
        self.coded[column] = true;
        for (stored, row) in self.cells[column].iter_mut().zip(rows) {
            *stored = simd.narrow(row);
        }
    }
}
