//! The vertical pass over the even columns of a level, or over the odd ones.

use std::mem::replace;
use std::ops::Range;

use bytemuck::Zeroable;

use super::lifting::{Lifted, Lifting, TURN};
use super::strip::{Request, Stack, Strip};
use crate::number::{CELL, Number};
use crate::simd::Vectors;

/// A stack's width of two lifted rows, as two paired vectors.
type Paired<N> = [<N as Number>::Stored; 2];

/// What the last strip has left behind in a column of stacks.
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

pub(super) struct Columns<N: Number> {
    number: N,
    states: Vec<Lifting<N>>,
    traces: Vec<Trace>,
    /// For each row of the strip, the pair that it completed, with a spare stack at both ends.
    lifted: Vec<Paired<N>>,
    stride: usize,
    /// For the two columns beyond each side: their place in a pair, and that of their image.
    mirror: [(usize, usize); 4],
}

impl<N: Number> Columns<N> {
    /// `parity` is 0 for the even columns and 1 for the odd.
    pub(super) fn new(number: N, width: usize, parity: usize) -> Self {
        let stacks = width.div_ceil(N::LANES);
        // Rows that are not a multiple of four stacks apart compete less for the cache's sets.
        let stride = stacks.next_multiple_of(4) + 2;
        let (first, last) = (N::LANES, N::LANES + width - 1);
        let mirror = [
            (first - 1, first + 1 - parity),
            (first - 2, first + 2 - parity),
            (last + 1, last - parity),
            (last + 2, last - 1 - parity),
        ];
        let place = |column: usize| column / N::RUN * 2 * N::RUN + column % N::RUN;
        Self {
            number,
            states: vec![Lifting::new(); stacks],
            traces: vec![Trace::None; stacks],
            lifted: vec![Zeroable::zeroed(); CELL * stride],
            stride,
            mirror: mirror.map(|(outside, image)| (place(outside), place(image))),
        }
    }

    pub(super) fn reset(&mut self) {
        for (state, trace) in self.states.iter_mut().zip(&mut self.traces) {
            if *trace != Trace::None {
                (*state, *trace) = (Lifting::new(), Trace::Output);
            }
        }
    }

    /// The paired vectors of two rows as the horizontal pass takes them: from the one before the
    /// left edge, three and then whole turns.
    pub(super) fn pair(&self, slot: usize) -> &[N::Stored] {
        let vectors = self.lifted[slot * self.stride..].as_flattened();
        &vectors[1..][..3 + (2 * self.states.len()).next_multiple_of(TURN)]
    }

    /// Lifts the requested rows of the bands that are `low` and `high` in y.
    pub(super) fn lift(&mut self, low: &Strip<N>, high: &Strip<N>, request: &Request) {
        let n = self.number;
        n.simd().vectorised(
            #[inline(always)]
            || {
                // With every slice cut to one length, the loop has no bounds checks.
                let len = self.states.len();
                let mut rows = self.lifted.chunks_exact_mut(self.stride);
                let mut output: [&mut [Paired<N>]; CELL] = Default::default();
                for output in &mut output {
                    *output = &mut rows.next().unwrap_or_default()[1..][..len];
                }
                let (states, traces) = (&mut self.states[..len], &mut self.traces[..len]);
                let (low, high) = (low.first(len), high.first(len));
                let zeros = Stack::<N>::zeroed();
                let at_top = request.strip == 0 && request.rows.start == 0;
                let ordinary = request.rows == (0..CELL) && !at_top;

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
                    let stacks = [even.unwrap_or(&zeros), odd.unwrap_or(&zeros)];
                    let mut pass =
                        StackPass { n, state: states[column], stacks, output: &mut output, column };
                    if !ordinary {
                        pass.row_by_row(request.rows.clone(), at_top);
                    } else if before.max(trace) == Trace::OddRows {
                        pass.whole(true);
                    } else {
                        pass.whole(false);
                    }
                    states[column] = pass.state;
                }
            },
        );
        self.mirror_sides(request.rows.clone());
    }

    /// Puts the first or the second of the two pairs that follow the last row into slot 0.
    pub(super) fn finish(&mut self, which: usize) {
        let n = self.number;
        n.simd().vectorised(
            #[inline(always)]
            || {
                for (state, output) in self.states.iter().zip(&mut self.lifted[1..]) {
                    let [even, odd] = state.last_outputs(n);
                    *output = n.pair(even[which], odd[which]);
                }
            },
        );
        self.mirror_sides(0..1);
    }

    fn mirror_sides(&mut self, slots: Range<usize>) {
        for slot in slots {
            let pair: &mut [N::Sample] =
                bytemuck::cast_slice_mut(&mut self.lifted[slot * self.stride..]);
            for (outside, image) in self.mirror {
                (pair[outside], pair[outside + N::RUN]) = (pair[image], pair[image + N::RUN]);
            }
        }
    }

    /// The runs of turns in which the horizontal pass must read these columns.
    pub(super) fn find_detail(&self, runs: &mut Vec<Range<usize>>) {
        const { assert!(TURN == 4) };
        runs.clear();
        // Turn `t` reads stacks `2t + 1` and `2t + 2`, and goes on from where stack `2t` ended.
        let busy = |turn: usize| {
            let traces = &self.traces[2 * turn..];
            [0, 1, 2]
                .iter()
                .fold(false, |any, &i| any | traces.get(i).is_some_and(|&t| t != Trace::None))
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

/// The work on one stack.
struct StackPass<'a, 'b, N: Number> {
    n: N,
    state: Lifting<N>,
    /// The even rows and the odd rows.
    stacks: [&'a Stack<N>; 2],
    output: &'a mut [&'b mut [Paired<N>]; CELL],
    column: usize,
}

impl<N: Number> StackPass<'_, '_, N> {
    #[inline(always)]
    fn whole(&mut self, with_odd_rows: bool) {
        let [even, odd] = [self.stacks[0].as_chunks().0, self.stacks[1].as_chunks().0];
        for turn in 0..CELL / TURN {
            let lifted = match with_odd_rows {
                true => self.state.advance::<false, TURN>(self.n, &even[turn], &odd[turn]),
                false => self.state.advance_without_odd::<false, TURN>(self.n, &even[turn]),
            };
            self.store(TURN * turn, lifted);
        }
    }

    #[inline(always)]
    fn row_by_row(&mut self, rows: Range<usize>, at_top: bool) {
        let [even, odd] = self.stacks;
        if at_top {
            // Rows -2 and -1, in the mirror.
            self.state.advance::<false, 2>(self.n, &[even[2], even[1]], &[odd[1], odd[0]]);
        }
        for y in rows {
            let lifted = self.state.advance::<false, 1>(self.n, &[even[y]], &[odd[y]]);
            self.store(y, lifted);
        }
    }

    #[inline(always)]
    fn store<const LEN: usize>(&mut self, first_row: usize, [even, odd]: Lifted<N, LEN>) {
        for y in 0..LEN {
            self.output[first_row + y][self.column] = self.n.pair(even[y], odd[y]);
        }
    }
}
