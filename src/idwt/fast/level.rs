//! One level of the transform, which takes its bands in strips and hands out pairs of rows.
//!
//! It lifts a strip's columns with the state in registers, and then lifts rows two at a time as
//! they are asked for. It skips the work on cells that were not coded, which most are. That can
//! only change the sign of a zero.

use std::ops::Range;

use super::columns::Columns;
use super::lifting::TURN;
use super::rows;
use super::sink::RowSink;
use super::strip::{Request, Strip};
use crate::number::{CELL, Number};
use crate::simd::Lookahead;

/// How many band rows above and below its own a pair of output rows depends on.
const REACH: usize = 2;

/// One level of the transform, as a stream of pairs of rows.
pub(crate) struct Level<N: Number> {
    /// LL, HL, LH and HH, for the caller to fill on request. They are whole blocks wide.
    pub(crate) strips: [Strip<N>; 4],
    number: N,
    width: usize,
    height: usize,
    /// The even columns, from LL and LH, and the odd ones, from HL and HH.
    columns: [Columns<N>; 2],
    /// The turns of the horizontal pass in which the odd columns are not all zero.
    detailed: Vec<Range<usize>>,
    /// The next row of the bands to lift.
    next_row: usize,
    /// The next pair to hand out.
    next_pair: usize,
}

impl<N: Number> Level<N> {
    /// Makes a level for bands of the given size, which is at least 4x4.
    pub(crate) fn new(number: N, (width, height): (usize, usize)) -> Self {
        // The next coarser level writes LL in whole turns.
        let stacks = width.div_ceil(N::LANES).next_multiple_of(TURN);
        Self {
            strips: std::array::from_fn(|_| Strip::new(stacks)),
            number,
            width,
            height,
            columns: std::array::from_fn(|parity| Columns::new(number, width, parity)),
            detailed: Vec::with_capacity(stacks / 2),
            next_row: 0,
            next_pair: 0,
        }
    }

    /// The length of a pair of output rows, in vectors.
    pub(crate) fn output_len(&self) -> usize {
        (2 * self.width.div_ceil(N::LANES)).next_multiple_of(TURN)
    }

    /// Makes `pair` the next to be handed out, and returns the first band row that it will need,
    /// which is even.
    pub(crate) fn seek(&mut self, pair: usize) -> usize {
        self.next_pair = pair;
        self.next_row = pair.saturating_sub(REACH) & !1;
        self.columns.iter_mut().for_each(Columns::reset);
        self.next_row
    }

    /// Returns the band rows that the caller must put in the strips, and then [lift](Self::lift),
    /// before the next pair can be handed out. `None` means that the pair is ready.
    pub(crate) fn request(&self) -> Option<Request> {
        let needed = self.height.min(self.next_pair + REACH + 1);
        (self.next_row < needed).then(|| {
            let strip = self.next_row / CELL;
            Request { strip, rows: self.next_row % CELL..CELL.min(self.height - strip * CELL) }
        })
    }

    /// Lifts the columns of the requested rows, which the caller has put in the strips.
    pub(crate) fn lift(&mut self, request: &Request, ahead: &mut Lookahead) {
        let [ll, hl, lh, hh] = &self.strips;
        self.columns[0].lift(ll, lh, request, ahead);
        self.columns[1].lift(hl, hh, request, ahead);
        self.columns[1].find_detail(&mut self.detailed);
        self.next_row += request.rows.len();
    }

    /// Writes the next two rows to `sink`.
    pub(crate) fn next_pair(&mut self, sink: impl RowSink<N>, ahead: &mut Lookahead) {
        // A band row completes the pair that lies `REACH` above it.
        let completed_by = self.next_pair + REACH;
        let slot = match completed_by.checked_sub(self.height) {
            None => completed_by % CELL,
            Some(past_end) => {
                self.columns.iter_mut().for_each(|columns| columns.finish(past_end));
                0
            }
        };
        let [even, odd] = &self.columns;
        rows::lift(self.number, [even.pair(slot), odd.pair(slot)], &self.detailed, sink, ahead);
        self.next_pair += 1;
    }
}
