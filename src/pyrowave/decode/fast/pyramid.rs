//! The levels of one component, each pulling rows from the next coarser one.

use std::ops::Range;

use bytemuck::{Zeroable, cast_slice_mut};

use super::resite::Resiter;
use super::task::Task;
use crate::PlaneMut;
use crate::bitstream::layout::LEVELS;
use crate::dequant::fast::{CodedBand, Reader};
use crate::idwt::fast::{ByteRows, Level, LowBandRows, RowSink};
use crate::number::{CELL, Fixed, Float, Number, Pair};
use crate::pyrowave::{Frame, Shape};
use crate::simd::{FullWidth, Lookahead};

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
}

/// The shortcut from the last lifting pass straight to 8-bit codes.
pub(super) trait DirectBytes: Number {
    /// Writes the next one or two `rows` of the picture. Returns `false`, and does nothing, where
    /// there is no shortcut.
    fn write_bytes(
        pyramid: &mut Pyramid<Self>,
        frame: &Frame<'_>,
        rows: &mut PlaneMut<'_, u8>,
        ahead: &mut Lookahead,
    ) -> bool;
}

impl<S: FullWidth> DirectBytes for Fixed<S> {
    fn write_bytes(
        pyramid: &mut Pyramid<Self>,
        frame: &Frame<'_>,
        rows: &mut PlaneMut<'_, u8>,
        ahead: &mut Lookahead,
    ) -> bool {
        if !pyramid.is_resited {
            let mut upper = rows.take_rows(1);
            let lower = if rows.height() > 0 { rows.row_mut(0) } else { &mut [] };
            let sink = ByteRows([upper.row_mut(0), lower]);
            pull(pyramid.number, frame, &mut pyramid.stages[..pyramid.depth], sink, ahead);
        }
        !pyramid.is_resited
    }
}

/// Rounding floats to codes is a long chain of steps. At the end of the lifting's own chain it is
/// slower than in a pass of its own.
impl<S: FullWidth> DirectBytes for Float<S> {
    fn write_bytes(
        _: &mut Pyramid<Self>,
        _: &Frame<'_>,
        _: &mut PlaneMut<'_, u8>,
        _: &mut Lookahead,
    ) -> bool {
        false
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
