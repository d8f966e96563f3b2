//! The levels of one component, each pulling rows from the next coarser one.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};

use crate::bitstream::layout::LEVELS;
use crate::dequant::fast::{CodedBand, Reader};
use crate::idwt::fast::Level;
use crate::number::{CELL, Number, Pair};
use crate::pyrowave::{Frame, Shape};
use crate::simd::Lookahead;

pub(super) struct Pyramid<N: Number> {
    number: N,
    /// What the buffers were made for.
    shape: Option<Shape>,
    /// Coarsest first. A finer level is added when a component first needs it.
    stages: Vec<Stage<N>>,
    /// How many of them the component at hand goes through.
    depth: usize,
    output: Vec<Pair<N>>,
}

struct Stage<N: Number> {
    level: Level<N>,
    /// For LL, HL, LH and HH. LL has blocks only at the coarsest level.
    bands: [(Reader, Range<usize>); 4],
}

impl<N: Number> Pyramid<N> {
    pub(super) fn new(number: N) -> Self {
        Self { number, shape: None, stages: Vec::new(), depth: 0, output: Vec::new() }
    }

    /// Prepares to hand out the plane of `component` from rows `2 * pair` on, without its
    /// `skipped` finest levels.
    pub(super) fn seek(&mut self, shape: Shape, component: usize, skipped: usize, mut pair: usize) {
        if self.shape.replace(shape) != Some(shape) {
            self.stages.clear();
        }
        let last_level = shape.last_level(component) + skipped;
        self.depth = LEVELS - last_level;
        for built in self.stages.len()..self.depth {
            let size = shape.band_size(LEVELS - 1 - built);
            let level = Level::new(self.number, size);
            self.output.resize(level.output_len(), Zeroable::zeroed());
            let bands = std::array::from_fn(|_| (Reader::new(size.0), 0..0));
            self.stages.push(Stage { level, bands });
        }
        for band in shape.bands().filter(|b| b.component == component && b.level >= last_level) {
            let (reader, blocks) = &mut self.stages[LEVELS - 1 - band.level].bands[band.kind];
            reader.forget();
            *blocks = band.blocks;
        }
        for stage in self.stages[..self.depth].iter_mut().rev() {
            pair = stage.level.seek(pair) / 2;
        }
    }

    /// The next two rows, before the DC shift. They run on to a multiple of four vectors.
    pub(super) fn next_pair(&mut self, frame: &Frame<'_>, ahead: &mut Lookahead) -> &[Pair<N>] {
        let output = self.output.as_chunks_mut::<1>().0;
        pull(self.number, frame, &mut self.stages[..self.depth], output, 0, ahead);
        &self.output
    }
}

/// Writes the next two rows of the last of `stages` to element `place` of each array of `output`.
fn pull<N: Number, const PAIRS: usize>(
    number: N,
    frame: &Frame<'_>,
    stages: &mut [Stage<N>],
    output: &mut [[Pair<N>; PAIRS]],
    place: usize,
    ahead: &mut Lookahead,
) {
    let Some((Stage { level, bands }, coarser)) = stages.split_last_mut() else { return };
    while let Some(request) = level.request() {
        for (kind, (strip, (reader, blocks))) in
            level.strips.iter_mut().zip(&mut *bands).enumerate()
        {
            if Range::is_empty(blocks) {
                let stacks: &mut [[Pair<N>; CELL / 2]] = cast_slice_mut(&mut strip.stacks);
                for row in request.rows.clone().step_by(2) {
                    pull(number, frame, coarser, stacks, row / 2, ahead);
                }
            } else {
                let band =
                    CodedBand { offsets: &frame.offsets[blocks.clone()], payload: frame.payload };
                let output = (cast_slice_mut(&mut strip.stacks), &mut strip.coded[..]);
                let (simd, dequantiser) = (number.simd(), number.dequantiser(kind));
                reader.read(simd, dequantiser, band, request.strip, output, ahead);
            }
        }
        level.lift(&request, ahead);
    }
    level.next_pair(output, place, ahead);
}
