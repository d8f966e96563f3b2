//! The four lifting steps as a stream, in either direction.

use std::mem::replace;

use crate::simd::{Halves, Simd};
use crate::wavelet::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};

/// The vectors that one turn of a hot loop lifts: as many as 16 registers allow.
pub(super) const TURN: usize = 4;

/// The latest result of each step but the last, which is all that later samples depend on.
///
/// Down the columns, a vector is eight neighbouring columns and each is followed by the next row.
/// Along the rows (`ALONG_ROWS`), it is four samples of two rows, followed by their next four.
/// Either way, the output is two vectors behind the input.
///
/// One vector's steps are a chain too long for a CPU to overlap with the next one's, so each
/// step is taken by `N` vectors before the next step.
#[derive(Clone, Copy)]
pub(super) struct Lifting<S: Simd> {
    scaled_odd: S::F32,
    after_delta: S::F32,
    after_gamma: S::F32,
    after_beta: S::F32,
}

/// Finished even samples and odd ones.
pub(super) type Lifted<S, const N: usize> = [[<S as Halves>::Half8; N]; 2];

impl<S: Simd> Lifting<S> {
    #[inline(always)]
    pub(super) fn new(s: S) -> Self {
        let zero = s.splat(0.0);
        Self { scaled_odd: zero, after_delta: zero, after_gamma: zero, after_beta: zero }
    }

    #[inline(always)]
    pub(super) fn advance<const ALONG_ROWS: bool, const N: usize>(
        &mut self,
        s: S,
        even: &[S::Half8; N],
        odd: &[S::Half8; N],
    ) -> Lifted<S, N> {
        let odd = times(s, INV_K, widen(s, odd));
        let (odd, sums) = delay::<S, ALONG_ROWS, LEFT, N>(s, &mut self.scaled_odd, odd);
        let sums = times(s, DELTA, sums);
        let even = minus::<S, N>(times(s, K, widen(s, even)), sums);
        let (even, sums) = delay::<S, ALONG_ROWS, RIGHT, N>(s, &mut self.after_delta, even);
        self.last_steps::<ALONG_ROWS, N>(s, even, minus::<S, N>(odd, times(s, GAMMA, sums)))
    }

    /// The same, where the odd samples are zero now and were zero the time before.
    #[inline(always)]
    pub(super) fn advance_without_odd<const ALONG_ROWS: bool, const N: usize>(
        &mut self,
        s: S,
        even: &[S::Half8; N],
    ) -> Lifted<S, N> {
        let even = times(s, K, widen(s, even));
        let (even, sums) = delay::<S, ALONG_ROWS, RIGHT, N>(s, &mut self.after_delta, even);
        self.last_steps::<ALONG_ROWS, N>(s, even, times(s, -GAMMA, sums))
    }

    /// The last two outputs of a column. A mirrored signal has mirrored steps, so the state has
    /// all that lies beyond the edge.
    #[inline(always)]
    pub(super) fn last_outputs(mut self, s: S) -> Lifted<S, 2> {
        let even = self.after_delta;
        let odd = self.scaled_odd - s.splat(GAMMA) * (even + even);
        self.last_steps::<false, 2>(s, [even, even], [odd, self.after_gamma])
    }

    #[inline(always)]
    fn last_steps<const ALONG_ROWS: bool, const N: usize>(
        &mut self,
        s: S,
        even: [S::F32; N],
        odd: [S::F32; N],
    ) -> Lifted<S, N> {
        let (odd, sums) = delay::<S, ALONG_ROWS, LEFT, N>(s, &mut self.after_gamma, odd);
        let even = minus::<S, N>(even, times(s, BETA, sums));
        let (even, sums) = delay::<S, ALONG_ROWS, RIGHT, N>(s, &mut self.after_beta, even);
        [narrow(s, even), narrow(s, minus::<S, N>(odd, times(s, ALPHA, sums)))]
    }
}

const LEFT: bool = true;
const RIGHT: bool = false;

/// Passes `new` through the one-vector delay `held`. Also returns the sums of neighbours: each
/// sample of `new` with the one to its `LEFT`, or each delayed sample with the one to its `RIGHT`.
#[inline(always)]
fn delay<S: Simd, const ALONG_ROWS: bool, const SIDE: bool, const N: usize>(
    s: S,
    held: &mut S::F32,
    new: [S::F32; N],
) -> ([S::F32; N], [S::F32; N]) {
    let (mut delayed, mut sums) = (new, new);
    for i in 0..N {
        delayed[i] = replace(held, new[i]);
        sums[i] = match (ALONG_ROWS, SIDE) {
            (false, _) => delayed[i] + new[i],
            (true, LEFT) => s.left_neighbours(delayed[i], new[i]) + new[i],
            (true, RIGHT) => delayed[i] + s.right_neighbours(delayed[i], new[i]),
        };
    }
    (delayed, sums)
}

#[inline(always)]
fn times<S: Simd, const N: usize>(s: S, factor: f32, mut vectors: [S::F32; N]) -> [S::F32; N] {
    for vector in &mut vectors {
        *vector = *vector * s.splat(factor);
    }
    vectors
}

#[inline(always)]
fn minus<S: Simd, const N: usize>(mut a: [S::F32; N], b: [S::F32; N]) -> [S::F32; N] {
    for i in 0..N {
        a[i] = a[i] - b[i];
    }
    a
}

#[inline(always)]
fn widen<S: Simd, const N: usize>(s: S, halves: &[S::Half8; N]) -> [S::F32; N] {
    let mut vectors = [s.splat(0.0); N];
    for i in 0..N {
        vectors[i] = s.widen(halves[i]);
    }
    vectors
}

#[inline(always)]
fn narrow<S: Simd, const N: usize>(s: S, vectors: [S::F32; N]) -> [S::Half8; N] {
    let mut halves = [bytemuck::Zeroable::zeroed(); N];
    for i in 0..N {
        halves[i] = s.narrow(vectors[i]);
    }
    halves
}
