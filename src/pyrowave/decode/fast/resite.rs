//! Moving downscaled 4:2:0 chroma to where its siting says it is: see [`resiting_shares`].

use bytemuck::{Zeroable, cast_slice_mut};

use super::task::Task;
use crate::number::{Number, Pair, Value};
use crate::pyrowave::decode::weights::resiting_shares;
use crate::simd::{DerivedOps, VectorOps};

/// Takes the pairs of rows of a chroma plane, and hands them out with each sample blended with its
/// right and lower neighbours. The output is therefore one pair behind the input.
pub(super) struct Resiter<N: Number> {
    number: N,
    /// The shares of the right and of the lower neighbour.
    shares: [f32; 2],
    width: usize,
    height: usize,
    /// The upper row of the next pair to take, and of the next to hand out.
    next_input: usize,
    next_output: usize,
    /// The last four rows, blended with their right neighbours, by row modulo 4.
    rows: [Vec<Value<N>>; 4],
    /// A row as it came, with a spare vector for its repeated last sample.
    padded: Vec<Value<N>>,
}

impl<N: Number> Resiter<N> {
    pub(super) fn new(number: N) -> Self {
        Self {
            number,
            shares: [0.0; 2],
            width: 0,
            height: 0,
            next_input: 0,
            next_output: 0,
            rows: Default::default(),
            padded: Vec::new(),
        }
    }

    /// Prepares to hand out the plane of `component` from row `2 * pair` on. Returns false if that
    /// plane needs no moving.
    pub(super) fn seek(&mut self, task: Task<'_>, component: usize, pair: usize) -> bool {
        let Some(shares) = resiting_shares(task.shape, component, task.skipped, task.colour) else {
            return false;
        };
        (self.shares, (self.width, self.height)) = (shares, task.shape.plane_size(component));
        (self.next_input, self.next_output) = (2 * pair, 2 * pair);
        let vectors = self.width.div_ceil(N::LANES);
        self.padded.resize(vectors + 1, Zeroable::zeroed());
        self.rows.iter_mut().for_each(|row| row.resize(vectors, Zeroable::zeroed()));
        true
    }

    /// Whether another pair must be [pushed](Self::push) before the next can be popped.
    pub(super) fn needs_input(&self) -> bool {
        self.next_input < self.height.min(self.next_output + 3)
    }

    pub(super) fn push(&mut self, pair: &[Pair<N>]) {
        let (n, s) = (self.number, self.number.simd());
        s.vectorised(
            #[inline(always)]
            || {
                for y in 0..2 {
                    for (target, source) in self.padded.iter_mut().zip(pair) {
                        *target = n.unpack_output(source[y], y);
                    }
                    let row: &mut [N::Lane] = cast_slice_mut(&mut self.padded);
                    row[self.width] = row[self.width - 1];
                    let neighbours =
                        row.chunks_exact(N::LANES).zip(row[1..].chunks_exact(N::LANES));
                    let targets = &mut self.rows[(self.next_input + y) % 4];
                    for (target, (own, right)) in targets.iter_mut().zip(neighbours) {
                        *target = n.blend(s.load(own), s.load(right), self.shares[0]);
                    }
                }
            },
        );
        self.next_input += 2;
    }

    pub(super) fn pop(&mut self, pair: &mut [Pair<N>]) {
        let n = self.number;
        n.simd().vectorised(
            #[inline(always)]
            || {
                for y in 0..2 {
                    let row =
                        |y: usize| &self.rows[(self.next_output + y).min(self.height - 1) % 4];
                    for (target, (&own, &below)) in
                        pair.iter_mut().zip(row(y).iter().zip(row(y + 1)))
                    {
                        target[y] = n.pack_output(n.blend(own, below, self.shares[1]), y);
                    }
                }
            },
        );
        self.next_output += 2;
    }
}
