//! The vertical pass over the even columns of a level, or over the odd ones.

use std::mem::replace;
use std::ops::Range;

use bytemuck::Zeroable;

use super::lifting::{Lifted, Lifting, TURN};
use super::{Cell, Request, STRIP, Strip};
use crate::simd::{Halves, LANES, Simd};

/// A cell's width of two lifted rows: columns 0 to 3 of both, then columns 4 to 7 of both.
type Quads<S> = [<S as Halves>::Half8; 2];

/// What the last strip has left behind in a column of cells.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Trace {
    /// State and output are zeros.
    None,
    /// It had no coefficients here, but its output still showed those of the strip before.
    Output,
    /// It had coefficients in the even rows only.
    EvenRows,
    /// It had coefficients in the odd rows.
    OddRows,
}

pub(super) struct Columns<S: Simd> {
    states: Vec<Lifting<S>>,
    traces: Vec<Trace>,
    /// For each row of the strip, the pair that it completed, with spare cells at both ends.
    lifted: Vec<Quads<S>>,
    stride: usize,
    /// For the two columns beyond each side: their place in a pair, and that of their image.
    mirror: [(usize, usize); 4],
}

impl<S: Simd> Columns<S> {
    /// `parity` is 0 for the even columns and 1 for the odd.
    pub(super) fn new(simd: S, width: usize, parity: usize) -> Self {
        let cells = width.div_ceil(LANES);
        // Rows that are an odd number of cache lines apart do not compete for the same sets.
        let stride = cells.next_multiple_of(4) + 2;
        let (first, last) = (LANES, LANES + width - 1);
        let mirror = [
            (first - 1, first + 1 - parity),
            (first - 2, first + 2 - parity),
            (last + 1, last - parity),
            (last + 2, last - 1 - parity),
        ];
        let place = |column: usize| column / 4 * 8 + column % 4;
        Self {
            states: vec![Lifting::new(simd); cells],
            traces: vec![Trace::None; cells],
            lifted: vec![Zeroable::zeroed(); STRIP * stride],
            stride,
            mirror: mirror.map(|(outside, image)| (place(outside), place(image))),
        }
    }

    pub(super) fn reset(&mut self, simd: S) {
        for (state, trace) in self.states.iter_mut().zip(&mut self.traces) {
            if *trace != Trace::None {
                (*state, *trace) = (Lifting::new(simd), Trace::Output);
            }
        }
    }

    /// The quads of a pair of rows as the horizontal pass takes them: from the one before the
    /// left edge, three and then whole turns.
    pub(super) fn pair(&self, slot: usize) -> &[S::Half8] {
        let quads = self.lifted[slot * self.stride..].as_flattened();
        &quads[1..][..3 + (2 * self.states.len()).next_multiple_of(TURN)]
    }

    /// Lifts the requested rows of the bands that are `low` and `high` in y.
    pub(super) fn lift(&mut self, s: S, low: &Strip<S>, high: &Strip<S>, request: &Request) {
        s.vectorised(
            #[inline(always)]
            || {
                // With every slice cut to one length, the loop has no bounds checks.
                let len = self.states.len();
                let mut rows = self.lifted.chunks_exact_mut(self.stride);
                let mut output: [&mut [Quads<S>]; STRIP] = Default::default();
                for output in &mut output {
                    *output = &mut rows.next().unwrap_or_default()[1..][..len];
                }
                let (states, traces) = (&mut self.states[..len], &mut self.traces[..len]);
                let (low, high) = (low.first(len), high.first(len));
                let zeros = Cell::<S>::zeroed();
                let at_top = request.strip == 0 && request.rows.start == 0;
                let ordinary = request.rows == (0..STRIP) && !at_top;

                for column in 0..len {
                    let (even, odd) = (low(column), high(column));
                    let trace = match (even, odd) {
                        (_, Some(_)) => Trace::OddRows,
                        (Some(_), _) => Trace::EvenRows,
                        _ if traces[column] > Trace::Output => Trace::Output,
                        _ => Trace::None,
                    };
                    let before = replace(&mut traces[column], trace);
                    if trace == Trace::None {
                        if before == Trace::Output {
                            output.iter_mut().for_each(|row| row[column] = Zeroable::zeroed());
                        }
                        continue;
                    }
                    let cells = [even.unwrap_or(&zeros), odd.unwrap_or(&zeros)];
                    let mut cell =
                        CellPass { s, state: states[column], cells, output: &mut output, column };
                    if !ordinary {
                        cell.row_by_row(request.rows.clone(), at_top);
                    } else if before.max(trace) == Trace::OddRows {
                        cell.whole(true);
                    } else {
                        cell.whole(false);
                    }
                    states[column] = cell.state;
                }
            },
        );
        self.mirror_sides(request.rows.clone());
    }

    /// Puts the first or the second of the two pairs that follow the last row into slot 0.
    pub(super) fn finish(&mut self, s: S, which: usize) {
        s.vectorised(
            #[inline(always)]
            || {
                for (state, output) in self.states.iter().zip(&mut self.lifted[1..]) {
                    let [even, odd] = state.last_outputs(s);
                    *output = s.alternate_quads(even[which], odd[which]);
                }
            },
        );
        self.mirror_sides(0..1);
    }

    fn mirror_sides(&mut self, slots: Range<usize>) {
        for slot in slots {
            let pair: &mut [S::Half] =
                bytemuck::cast_slice_mut(&mut self.lifted[slot * self.stride..]);
            for (outside, image) in self.mirror {
                (pair[outside], pair[outside + 4]) = (pair[image], pair[image + 4]);
            }
        }
    }

    /// The runs of turns in which the horizontal pass must read these columns.
    pub(super) fn find_detail(&self, runs: &mut Vec<Range<usize>>) {
        const { assert!(TURN == 4) };
        runs.clear();
        // Turn `t` reads cells `2t + 1` and `2t + 2`, and goes on from where cell `2t` ended.
        let busy = |turn: usize| {
            let cells = &self.traces[2 * turn..];
            [0, 1, 2]
                .iter()
                .fold(false, |any, &i| any | cells.get(i).is_some_and(|&t| t != Trace::None))
        };
        let turns = self.traces.len().div_ceil(2);
        let mut start = None;
        for turn in 0..=turns {
            match (start, turn < turns && busy(turn)) {
                (None, true) => start = Some(turn),
                (Some(_), false) => runs.extend(start.take().map(|start| start..turn)),
                _ => {}
            }
        }
    }
}

/// The work on one cell.
struct CellPass<'a, 'b, S: Simd> {
    s: S,
    state: Lifting<S>,
    /// The even rows and the odd rows.
    cells: [&'a Cell<S>; 2],
    output: &'a mut [&'b mut [Quads<S>]; STRIP],
    column: usize,
}

impl<S: Simd> CellPass<'_, '_, S> {
    #[inline(always)]
    fn whole(&mut self, with_odd_rows: bool) {
        let [even, odd] = [self.cells[0].as_chunks().0, self.cells[1].as_chunks().0];
        for turn in 0..STRIP / TURN {
            let lifted = match with_odd_rows {
                true => self.state.advance::<false, TURN>(self.s, &even[turn], &odd[turn]),
                false => self.state.advance_without_odd::<false, TURN>(self.s, &even[turn]),
            };
            self.store(TURN * turn, lifted);
        }
    }

    #[inline(always)]
    fn row_by_row(&mut self, rows: Range<usize>, at_top: bool) {
        let [even, odd] = self.cells;
        if at_top {
            // Rows -2 and -1, in the mirror.
            self.state.advance::<false, 2>(self.s, &[even[2], even[1]], &[odd[1], odd[0]]);
        }
        for y in rows {
            let lifted = self.state.advance::<false, 1>(self.s, &[even[y]], &[odd[y]]);
            self.store(y, lifted);
        }
    }

    #[inline(always)]
    fn store<const N: usize>(&mut self, first_row: usize, [even, odd]: Lifted<S, N>) {
        for y in 0..N {
            self.output[first_row + y][self.column] = self.s.alternate_quads(even[y], odd[y]);
        }
    }
}
