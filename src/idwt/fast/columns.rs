//! The vertical pass over the even columns of a level, or over the odd ones.

use std::hint::select_unpredictable;
use std::ops::Range;

use bytemuck::Zeroable;

use super::lifting::{Lifting, TURN};
use super::strip::{Request, Stack, Strip};
use crate::dequant::fast::mask::{CELLS_IN_WORD, set_bits, stacks_with_any};
use crate::number::{CELL, Number};
use crate::simd::{Lookahead, VectorOps};

/// A stack's width of two lifted rows, as two paired vectors.
type Paired<N> = [<N as Number>::Stored; 2];

/// What the previous strip left in the stacks of 64 neighbouring cells. Each mask has one bit for a
/// stack, at the position of the stack's first cell.
#[derive(Clone, Copy)]
struct StackMasks {
    /// The stacks that lie inside the band.
    inside: u64,
    /// The stacks that had coefficients. The lifting state of the others is all zeros.
    any_rows: u64,
    /// The stacks that had coefficients in the odd rows.
    odd_rows: u64,
    /// The stacks whose output may not be zeros, because that strip or the one above it had
    /// coefficients.
    output: u64,
}

/// Lifts the columns of two bands downward, one strip at a time.
pub(super) struct Columns<N: Number> {
    number: N,
    /// The lifting state of each stack, after the last row that was lifted.
    states: Vec<Lifting<N>>,
    masks: Vec<StackMasks>,
    /// Eight *slots*, one for each row of a strip. A slot holds the pair of output rows that its
    /// band row completed, with a spare stack at both ends.
    lifted: Vec<Paired<N>>,
    /// The distance between two slots in `lifted`.
    stride: usize,
    /// For the two columns beyond each side of the band: the column's sample index in a slot, and
    /// the index of the column inside the band that it mirrors.
    mirror: [(usize, usize); 4],
}

impl<N: Number> Columns<N> {
    /// The cells in a stack.
    const CELLS_IN_STACK: usize = N::LANES / CELL;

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
        let cells = stacks * Self::CELLS_IN_STACK;
        let masks = (0..cells).step_by(CELLS_IN_WORD).map(|first| {
            let inside = u64::MAX >> CELLS_IN_WORD.saturating_sub(cells - first);
            StackMasks {
                inside: stacks_with_any(inside, Self::CELLS_IN_STACK),
                any_rows: 0,
                odd_rows: 0,
                output: 0,
            }
        });
        Self {
            number,
            states: vec![Lifting::new(); stacks],
            masks: masks.collect(),
            lifted: vec![Zeroable::zeroed(); CELL * stride],
            stride,
            mirror: mirror.map(|(outside, image)| (place(outside), place(image))),
        }
    }

    pub(super) fn reset(&mut self) {
        self.states.fill(Lifting::new());
        for masks in &mut self.masks {
            (masks.any_rows, masks.odd_rows) = (0, 0);
        }
    }

    /// Returns the two lifted rows in `slot`: three vectors that prime the horizontal filter, of
    /// which the first lies left of the band, and then a multiple of [`TURN`].
    pub(super) fn pair(&self, slot: usize) -> &[N::Stored] {
        let vectors = self.lifted[slot * self.stride..].as_flattened();
        &vectors[1..][..3 + (2 * self.states.len()).next_multiple_of(TURN)]
    }

    /// Lifts the requested rows of two bands, of which `low` is vertically low-pass.
    pub(super) fn lift(
        &mut self,
        low: &Strip<N>,
        high: &Strip<N>,
        request: &Request,
        ahead: &mut Lookahead,
    ) {
        let n = self.number;
        n.simd().vectorised(
            #[inline(always)]
            || {
                // With every slice cut to one length, the loops have one bounds check.
                let len = self.states.len();
                let mut rows = self.lifted.chunks_exact_mut(self.stride);
                let mut output: [&mut [Paired<N>]; CELL] = Default::default();
                for output in &mut output {
                    *output = &mut rows.next().unwrap_or_default()[1..][..len];
                }
                let (states, zeros) = (&mut self.states[..len], Stack::<N>::zeroed());
                let stacks = [&low.stacks[..len], &high.stacks[..len]];
                let at_top = request.strip == 0 && request.rows.start == 0;
                let ordinary = request.rows == (0..CELL) && !at_top;

                for (word, masks) in self.masks.iter_mut().enumerate() {
                    let before = *masks;
                    let even =
                        stacks_with_any(low.coded[word], Self::CELLS_IN_STACK) & before.inside;
                    let odd =
                        stacks_with_any(high.coded[word], Self::CELLS_IN_STACK) & before.inside;
                    let busy = even | odd | before.any_rows;
                    *masks =
                        StackMasks { any_rows: even | odd, odd_rows: odd, output: busy, ..before };

                    let column_of =
                        |cell: usize| (CELLS_IN_WORD * word + cell) / Self::CELLS_IN_STACK;
                    for column in set_bits(before.output & !busy).map(column_of) {
                        output.iter_mut().for_each(|row| row[column] = Zeroable::zeroed());
                    }
                    // Each way of lifting has a loop of its own, so that no stack needs a branch.
                    macro_rules! lift_each {
                        ($cells:expr, |$pass:ident| $lift:expr) => {
                            for cell in set_bits($cells) {
                                let column = column_of(cell);
                                let stacks = [
                                    select_unpredictable(
                                        even >> cell & 1 == 1,
                                        &stacks[0][column],
                                        &zeros,
                                    ),
                                    select_unpredictable(
                                        odd >> cell & 1 == 1,
                                        &stacks[1][column],
                                        &zeros,
                                    ),
                                ];
                                let (state, output) = (states[column], &mut output);
                                let mut $pass = StackPass { n, state, stacks, output, column };
                                ahead.fetch(6);
                                $lift;
                                states[column] = $pass.state;
                            }
                        };
                    }
                    if ordinary {
                        lift_each!(odd | before.odd_rows, |pass| pass.whole(true));
                        lift_each!(busy & !(odd | before.odd_rows), |pass| pass.whole(false));
                    } else {
                        lift_each!(busy, |pass| pass.row_by_row(request.rows.clone(), at_top));
                    }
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

    /// Fills the two columns beyond each side with their mirror images.
    fn mirror_sides(&mut self, slots: Range<usize>) {
        let samples: &mut [N::Sample] = bytemuck::cast_slice_mut(&mut self.lifted);
        // With a copy of the places, their bounds are checked once for all slots.
        let (len, mirror) = (2 * N::LANES * self.stride, self.mirror);
        for slot in slots {
            let pair = &mut samples[slot * len..][..len];
            for (outside, image) in mirror {
                (pair[outside], pair[outside + N::RUN]) = (pair[image], pair[image + N::RUN]);
            }
        }
    }

    /// Lists the runs of turns of the horizontal pass in which these columns may not be zeros.
    pub(super) fn find_detail(&self, runs: &mut Vec<Range<usize>>) {
        const { assert!(TURN == 4) };
        runs.clear();
        // Turn `t` reads stacks `2t + 1` and `2t + 2`, and goes on from where stack `2t` ended.
        let (stack, turn) = (Self::CELLS_IN_STACK, 2 * Self::CELLS_IN_STACK);
        let word = |index: usize| self.masks.get(index).map_or(0, |masks| masks.output);
        let (mut start, mut was_busy) = (None, 0);
        for index in 0..=self.masks.len() {
            let third = word(index) >> turn | word(index + 1) << (CELLS_IN_WORD - turn);
            let busy =
                (word(index) | word(index) >> stack | third) & (u64::MAX / ((1 << turn) - 1));
            for cell in set_bits(busy ^ (busy << turn | was_busy)) {
                let edge = (CELLS_IN_WORD * index + cell) / turn;
                match start.take() {
                    None => start = Some(edge),
                    Some(start) => runs.push(start..edge),
                }
            }
            was_busy = busy >> (CELLS_IN_WORD - turn);
        }
    }
}

/// The vertical lifting of one stack of a strip.
struct StackPass<'a, 'b, N: Number> {
    n: N,
    state: Lifting<N>,
    /// The even rows and the odd rows.
    stacks: [&'a Stack<N>; 2],
    output: &'a mut [&'b mut [Paired<N>]; CELL],
    column: usize,
}

impl<N: Number> StackPass<'_, '_, N> {
    /// Lifts all eight rows. Without `with_odd_rows`, the high-pass rows are known to be zeros.
    #[inline(always)]
    fn whole(&mut self, with_odd_rows: bool) {
        let [even, odd] = [self.stacks[0].as_chunks().0, self.stacks[1].as_chunks().0];
        for turn in 0..CELL / TURN {
            self.state.turn::<false>(
                self.n,
                &even[turn],
                with_odd_rows.then_some(&odd[turn]),
                #[inline(always)]
                |y, even, odd| self.output[TURN * turn + y][self.column] = self.n.pair(even, odd),
            );
        }
    }

    /// Lifts some of the rows, for a strip at the edge of a band or of a thread's part.
    #[inline(always)]
    fn row_by_row(&mut self, rows: Range<usize>, at_top: bool) {
        let [even, odd] = self.stacks;
        if at_top {
            // The filter is primed with rows -2 and -1, which mirror the first rows.
            self.state.advance::<false, 2>(self.n, &[even[2], even[1]], &[odd[1], odd[0]]);
        }
        for y in rows {
            let [[even], [odd]] = self.state.advance::<false, 1>(self.n, &[even[y]], &[odd[y]]);
            self.output[y][self.column] = self.n.pair(even, odd);
        }
    }
}
