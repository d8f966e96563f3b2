//! The fast form of `idwt`. Tiles and aprons are a GPU matter: whole lines give the same bits.
//!
//! A [`Level`] takes its bands in [`Strip`]s of eight rows, lifts their columns with the state in
//! registers, and then lifts rows two at a time as they are asked for. It skips the work on cells
//! that were not coded, which most are. That can only change the sign of a zero.

mod columns;
mod lifting;
mod rows;

use std::ops::Range;

use bytemuck::Zeroable;

use super::Shift;
use crate::shader::texture::sealed::Row;
use crate::simd::{Halves, Isa, Kernel, LANES, Simd, store_clipped, window};
use crate::{Coefficient, Execution, Plane, PlaneMut};
use columns::Columns;

/// The rows in a strip.
pub(crate) const STRIP: usize = 8;

/// Band rows on either side that reach an output row.
const REACH: usize = 2;

/// Eight samples of an even row, and the eight below them.
pub(crate) type Pair<S> = [<S as Halves>::Half8; 2];

/// An 8x8 cell of a band, row by row.
pub(crate) type Cell<S> = [<S as Halves>::Half8; STRIP];

/// Eight rows of a band, in cells.
pub(crate) struct Strip<S: Simd> {
    pub(crate) cells: Vec<Cell<S>>,
    /// Where this is false the cell counts as zeros, whatever it holds.
    pub(crate) coded: Vec<bool>,
}

impl<S: Simd> Strip<S> {
    /// Looks up the first `len` cells.
    #[inline(always)]
    fn first<'a>(&'a self, len: usize) -> impl Fn(usize) -> Option<&'a Cell<S>> {
        let (cells, coded) = (&self.cells[..len], &self.coded[..len]);
        move |column| coded[column].then_some(&cells[column])
    }
}

/// The rows of the bands that a level needs next.
pub(crate) struct Request {
    /// Which strip, counted from the top.
    pub(crate) strip: usize,
    /// Which of its rows.
    pub(crate) rows: Range<usize>,
}

/// One level of the transform, as a stream of pairs of rows.
pub(crate) struct Level<S: Simd> {
    /// LL, HL, LH and HH, for the caller to fill on request. They are whole blocks wide.
    pub(crate) strips: [Strip<S>; 4],
    width: usize,
    height: usize,
    /// The even columns, from LL and LH, and the odd ones, from HL and HH.
    columns: [Columns<S>; 2],
    /// The turns of the horizontal pass in which the odd columns are not all zero.
    detailed: Vec<Range<usize>>,
    /// The next row of the bands to lift.
    next_row: usize,
    /// The next pair to hand out.
    next_pair: usize,
}

impl<S: Simd> Level<S> {
    /// For bands of the given size, which is at least 4x4.
    pub(crate) fn new(simd: S, (width, height): (usize, usize)) -> Self {
        let cells = width.next_multiple_of(32) / LANES;
        let strip = |_| Strip { cells: vec![Zeroable::zeroed(); cells], coded: vec![true; cells] };
        Self {
            strips: std::array::from_fn(strip),
            width,
            height,
            columns: std::array::from_fn(|parity| Columns::new(simd, width, parity)),
            detailed: Vec::with_capacity(cells / 2),
            next_row: 0,
            next_pair: 0,
        }
    }

    /// The length of a pair of output rows, in [`Pair`]s.
    pub(crate) fn output_len(&self) -> usize {
        (2 * self.width).next_multiple_of(64) / LANES
    }

    /// Makes `pair` the next to be handed out, and returns the first band row that it will need,
    /// which is even.
    pub(crate) fn seek(&mut self, simd: S, pair: usize) -> usize {
        self.next_pair = pair;
        self.next_row = pair.saturating_sub(REACH) & !1;
        self.columns.iter_mut().for_each(|columns| columns.reset(simd));
        self.next_row
    }

    /// What must be put in the strips, and then [lifted](Self::lift), before the next pair.
    pub(crate) fn request(&self) -> Option<Request> {
        let needed = self.height.min(self.next_pair + REACH + 1);
        (self.next_row < needed).then(|| {
            let strip = self.next_row / STRIP;
            Request { strip, rows: self.next_row % STRIP..STRIP.min(self.height - strip * STRIP) }
        })
    }

    pub(crate) fn lift(&mut self, simd: S, request: &Request) {
        let [ll, hl, lh, hh] = &self.strips;
        self.columns[0].lift(simd, ll, lh, request);
        self.columns[1].lift(simd, hl, hh, request);
        self.columns[1].find_detail(&mut self.detailed);
        self.next_row += request.rows.len();
    }

    /// Writes the next two rows to element `place` of each array of `output`.
    pub(crate) fn next_pair<const PAIRS: usize>(
        &mut self,
        simd: S,
        output: &mut [[Pair<S>; PAIRS]],
        place: usize,
    ) {
        // A band row completes the pair that lies `REACH` above it.
        let completed_by = self.next_pair + REACH;
        let slot = match completed_by.checked_sub(self.height) {
            None => completed_by % STRIP,
            Some(past_end) => {
                self.columns.iter_mut().for_each(|columns| columns.finish(simd, past_end));
                0
            }
        };
        let [even, odd] = &self.columns;
        rows::lift(simd, [even.pair(slot), odd.pair(slot)], &self.detailed, output, place);
        self.next_pair += 1;
    }
}

/// The public kernel: a whole level from four planes.
pub(super) fn level<T: Coefficient>(
    isa: Isa,
    bands: [Plane<'_, T>; 4],
    shift: Shift,
    output: PlaneMut<'_, f32>,
    execution: Execution,
) {
    let rows = output.height().div_ceil(execution.threads()).max(64).next_multiple_of(2);
    execution.for_each_stripe(output, rows, |index, output| {
        isa.run(Stripe { bands, shift, first_pair: index * rows / 2, output });
    });
}

struct Stripe<'a, T> {
    bands: [Plane<'a, T>; 4],
    shift: Shift,
    first_pair: usize,
    output: PlaneMut<'a, f32>,
}

impl<T: Coefficient> Kernel for Stripe<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(mut self, simd: S) {
        let mut level = Level::new(simd, (self.bands[0].width(), self.bands[0].height()));
        let mut pair = vec![Pair::<S>::zeroed(); level.output_len()];
        // Adding -0 changes no value, not even -0.
        let shift = simd.splat(if self.shift == Shift::Dc { 0.5 } else { -0.0 });
        level.seek(simd, self.first_pair);
        for y in 0..self.output.height() {
            if y % 2 == 0 {
                while let Some(request) = level.request() {
                    for (strip, band) in level.strips.iter_mut().zip(self.bands) {
                        load_strip(simd, band, &request, strip);
                    }
                    level.lift(simd, &request);
                }
                level.next_pair(simd, pair.as_chunks_mut::<1>().0, 0);
            }
            for (target, samples) in self.output.row_mut(y).chunks_mut(LANES).zip(&pair) {
                store_clipped(simd.to_array(simd.widen(samples[y % 2]) + shift), target);
            }
        }
    }
}

#[inline(always)]
fn load_strip<S: Simd, T: Coefficient>(
    simd: S,
    band: Plane<'_, T>,
    request: &Request,
    strip: &mut Strip<S>,
) {
    for y in request.rows.clone() {
        for (texels, cell) in
            band.row(STRIP * request.strip + y).chunks(LANES).zip(&mut strip.cells)
        {
            cell[y] = simd.narrow(match T::as_row(texels) {
                Row::Half(texels) => simd.load_half(window(texels, &mut None)),
                Row::Float(texels) => simd.load(window(texels, &mut None)),
            });
        }
    }
}
