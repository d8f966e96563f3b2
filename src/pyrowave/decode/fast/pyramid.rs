//! The levels of one component, each pulling rows from the next coarser one.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};

use super::resite::Resiter;
use super::task::Task;
use crate::bitstream::layout::LEVELS;
use crate::dequant::fast::{CodedBand, Reader};
use crate::idwt::fast::{ByteRows, Level, LowBandRows, RowSink};
use crate::number::{CELL, Number, Pair};
use crate::pyrowave::{Frame, Shape};
use crate::simd::Lookahead;

/// Decodes one component, two rows at a time.
pub(super) struct Pyramid<N: Number> {
    number: N,
    /// The frame shape that the buffers were made for.
    shape: Option<Shape>,
    /// The levels, coarsest first. A finer level is added when a component first needs it.
    stages: Vec<Stage<N>>,
    /// How many of the stages the component at hand goes through.
    depth: usize,
    output: Vec<Pair<N>>,
    resiter: Resiter<N>,
    /// Whether the component at hand goes through the resiter too.
    is_resited: bool,
}

struct Stage<N: Number> {
    level: Level<N>,
    /// The reader and the block numbers of LL, HL, LH and HH. Only the coarsest LL has blocks.
    bands: [(Reader, Range<usize>); 4],
}

impl<N: Number> Pyramid<N> {
    pub(super) fn new(number: N) -> Self {
        Self {
            number,
            shape: None,
            stages: Vec::new(),
            depth: 0,
            output: Vec::new(),
            resiter: Resiter::new(number),
            is_resited: false,
        }
    }

    /// Prepares to hand out the picture's plane of `component` from row `2 * pair` on.
    pub(super) fn seek(&mut self, task: Task<'_>, component: usize, mut pair: usize) {
        let (shape, skipped) = (task.frame.header.shape, task.skipped);
        self.is_resited = self.resiter.seek(task, component, pair);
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

    /// Returns the next two rows, before the DC shift. They are padded to a multiple of four vectors.
    pub(super) fn next_pair(&mut self, frame: &Frame<'_>, ahead: &mut Lookahead) -> &[Pair<N>] {
        let stages = &mut self.stages[..self.depth];
        if self.is_resited {
            while self.resiter.needs_input() {
                pull(self.number, frame, stages, &mut self.output[..], ahead);
                self.resiter.push(&self.output);
            }
            self.resiter.pop(&mut self.output);
        } else {
            pull(self.number, frame, stages, &mut self.output[..], ahead);
        }
        &self.output
    }

    /// Whether [`next_bytes`](Self::next_bytes) can hand out the component at hand.
    pub(super) fn has_bytes(&self) -> bool {
        !self.is_resited
    }

    /// Writes the next two rows straight to the picture, as 8-bit codes.
    pub(super) fn next_bytes(
        &mut self,
        frame: &Frame<'_>,
        rows: [&mut [u8]; 2],
        ahead: &mut Lookahead,
    ) {
        pull(self.number, frame, &mut self.stages[..self.depth], ByteRows(rows), ahead);
    }
}

/// Writes the next two rows of the last of `stages` to `sink`.
fn pull<N: Number>(
    number: N,
    frame: &Frame<'_>,
    stages: &mut [Stage<N>],
    sink: impl RowSink<N>,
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
                    pull(
                        number,
                        frame,
                        coarser,
                        LowBandRows { stacks: &mut *stacks, pair: row / 2 },
                        ahead,
                    );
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
    level.next_pair(sink, ahead);
}
