//! The vertical pass over the even columns of a level, or over the odd ones.

use std::mem::replace;
use std::ops::Range;

use bytemuck::Zeroable;

use super::lifting::Lifting;
use super::{Cell, Request, STRIP, Strip};
use crate::simd::{Halves, LANES, Simd};

/// A cell's width of two lifted rows: columns 0 to 3 of both, then columns 4 to 7 of both.
pub(super) type Quads<S> = [<S as Halves>::Half8; 2];

/// What a column of cells has left behind.
#[derive(Clone, Copy, PartialEq)]
enum Activity {
    /// The last strip had coefficients here, so the state is not zero.
    Coded,
    /// The last strip had none, but its output still showed those of the one before.
    Fading,
    /// State and output are zeros.
    Silent,
}

pub(super) struct Columns<S: Simd> {
    width: usize,
    /// 0 for the even columns, 1 for the odd.
    parity: usize,
    states: Vec<Lifting<S>>,
    activity: Vec<Activity>,
    /// For each row of the strip, the pair that it completed, with a spare cell at both ends.
    lifted: Vec<Quads<S>>,
    stride: usize,
}

impl<S: Simd> Columns<S> {
    pub(super) fn new(simd: S, width: usize, parity: usize) -> Self {
        let cells = width.div_ceil(LANES);
        // Rows that are an odd number of cache lines apart do not compete for the same sets.
        let stride = (cells + 2).next_multiple_of(4) + 2;
        Self {
            width,
            parity,
            states: vec![Lifting::new(simd); cells],
            activity: vec![Activity::Silent; cells],
            lifted: vec![Zeroable::zeroed(); STRIP * stride],
            stride,
        }
    }

    pub(super) fn reset(&mut self, simd: S) {
        for (state, activity) in self.states.iter_mut().zip(&mut self.activity) {
            if *activity != Activity::Silent {
                (*state, *activity) = (Lifting::new(simd), Activity::Fading);
            }
        }
    }

    pub(super) fn pair(&self, slot: usize) -> &[Quads<S>] {
        &self.lifted[slot * self.stride..][..self.states.len() + 2]
    }

    /// Lifts the requested rows of the bands that are `low` and `high` in y.
    pub(super) fn lift(&mut self, s: S, low: &Strip<S>, high: &Strip<S>, request: &Request) {
        let at_top = request.strip == 0 && request.rows.start == 0;
        let whole = request.rows == (0..STRIP) && !at_top;
        let zeros = Cell::<S>::zeroed();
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
                let (states, activities) = (&mut self.states[..len], &mut self.activity[..len]);
                let (low, high) = (low.first(len), high.first(len));
                for column in 0..len {
                    let (saved, activity) = (&mut states[column], &mut activities[column]);
                    let (even, odd) = (low(column), high(column));
                    if even.is_some() || odd.is_some() {
                        *activity = Activity::Coded;
                    } else if *activity == Activity::Coded {
                        *activity = Activity::Fading;
                    } else {
                        if replace(activity, Activity::Silent) == Activity::Fading {
                            (0..STRIP).for_each(|y| output[y][column] = Zeroable::zeroed());
                        }
                        continue;
                    }
                    let even = even.unwrap_or(&zeros);
                    let mut state = *saved;
                    match odd {
                        Some(odd) if whole => {
                            let mut begun = state.begin::<false>(s, even[0], odd[0]);
                            for y in 1..STRIP {
                                let earlier = replace(&mut begun, state.begin::<false>(s, even[y], odd[y]));
                                output[y - 1][column] = quads(s, state.end::<false>(s, earlier));
                            }
                            output[STRIP - 1][column] = quads(s, state.end::<false>(s, begun));
                        }
                        None if whole => {
                            let mut begun = state.begin::<false>(s, even[0], Zeroable::zeroed());
                            for y in 1..STRIP {
                                let earlier = replace(&mut begun, state.begin_without_odd::<false>(s, even[y]));
                                output[y - 1][column] = quads(s, state.end::<false>(s, earlier));
                            }
                            output[STRIP - 1][column] = quads(s, state.end::<false>(s, begun));
                        }
                        _ => {
                            let odd = odd.unwrap_or(&zeros);
                            if at_top {
                                // Rows -2 and -1, in the mirror.
                                state.step::<false>(s, even[2], odd[1]);
                                state.step::<false>(s, even[1], odd[0]);
                            }
                            for y in request.rows.clone() {
                                output[y][column] =
                                    quads(s, state.step::<false>(s, even[y], odd[y]));
                            }
                        }
                    }
                    *saved = state;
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
                    *output = quads(s, state.last_outputs(s)[which]);
                }
            },
        );
        self.mirror_sides(0..1);
    }

    /// Fills in the two columns beyond each side.
    fn mirror_sides(&mut self, slots: Range<usize>) {
        let (first, last, odd) = (LANES, LANES + self.width - 1, self.parity);
        let place = |column: usize| column / 4 * 8 + column % 4;
        let copies = [1, 2].map(|n| {
            [(first - n, first + n - odd), (last + n, last + 1 - n - odd)]
                .map(|(to, from)| (place(to), place(from)))
        });
        for slot in slots {
            let pair: &mut [S::Half] =
                bytemuck::cast_slice_mut(&mut self.lifted[slot * self.stride..]);
            for &(to, from) in copies.as_flattened() {
                (pair[to], pair[to + 4]) = (pair[from], pair[from + 4]);
            }
        }
    }

    /// The runs of cells whose horizontal lifting must read these columns.
    pub(super) fn find_detail(&self, runs: &mut Vec<Range<usize>>) {
        /// A shorter run of silence saves less than the two mispredicted branches cost.
        const SHORTEST_GAP: usize = 4;
        runs.clear();
        let mut cell = 0;
        for alike in
            self.activity.chunk_by(|a, b| (*a == Activity::Silent) == (*b == Activity::Silent))
        {
            let start = cell;
            cell += alike.len();
            // A cell's last column still counts in the first step of the next.
            match runs.last_mut() {
                _ if alike[0] == Activity::Silent => {}
                Some(run) if start < run.end + SHORTEST_GAP => run.end = cell + 1,
                _ => runs.push(start..cell + 1),
            }
        }
    }
}

#[inline(always)]
fn quads<S: Simd>(s: S, [even_row, odd_row]: [S::F32; 2]) -> Quads<S> {
    s.alternate_quads(s.narrow(even_row), s.narrow(odd_row))
}
