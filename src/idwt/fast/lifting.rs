//! The four lifting steps as a stream, in either direction.

use crate::idwt::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};
use crate::simd::Simd;

/// The latest result of each step but the last, which is all that later samples depend on.
///
/// Down the columns, a vector is eight neighbouring columns and each is followed by the next row.
/// Along the rows (`ALONG_ROWS`), it is four samples of two rows, followed by their next four.
/// Either way, the output is two vectors behind the input.
#[derive(Clone, Copy)]
pub(super) struct Lifting<S: Simd> {
    scaled_odd: S::F32,
    after_delta: S::F32,
    after_gamma: S::F32,
    after_beta: S::F32,
}

impl<S: Simd> Lifting<S> {
    #[inline(always)]
    pub(super) fn new(s: S) -> Self {
        let zero = s.splat(0.0);
        Self { scaled_odd: zero, after_delta: zero, after_gamma: zero, after_beta: zero }
    }

    /// Takes a vector of even samples and one of odd samples, and returns two finished ones.
    #[inline(always)]
    pub(super) fn step<const ALONG_ROWS: bool>(
        &mut self,
        s: S,
        even: S::Half8,
        odd: S::Half8,
    ) -> [S::F32; 2] {
        let (even, odd) = (s.widen(even) * s.splat(K), s.widen(odd) * s.splat(INV_K));
        let delta = even - s.splat(DELTA) * with_left::<S, ALONG_ROWS>(s, self.scaled_odd, odd);
        let neighbours = with_right::<S, ALONG_ROWS>(s, self.after_delta, delta);
        let gamma = self.scaled_odd - s.splat(GAMMA) * neighbours;
        self.scaled_odd = odd;
        self.last_two_steps::<ALONG_ROWS>(s, delta, gamma)
    }

    /// The same, where the odd samples are zero now and were zero in the step before.
    #[inline(always)]
    pub(super) fn step_without_odd<const ALONG_ROWS: bool>(
        &mut self,
        s: S,
        even: S::Half8,
    ) -> [S::F32; 2] {
        let delta = s.widen(even) * s.splat(K);
        let gamma = s.splat(-GAMMA) * with_right::<S, ALONG_ROWS>(s, self.after_delta, delta);
        self.last_two_steps::<ALONG_ROWS>(s, delta, gamma)
    }

    /// The last two outputs of a column. A mirrored signal has mirrored steps, so the state has
    /// all that lies beyond the edge.
    #[inline(always)]
    pub(super) fn last_outputs(mut self, s: S) -> [[S::F32; 2]; 2] {
        let delta = self.after_delta;
        let gamma = self.scaled_odd - s.splat(GAMMA) * (delta + delta);
        let before_last = self.last_two_steps::<false>(s, delta, gamma);
        let beta = self.after_beta;
        [before_last, [beta, gamma - s.splat(ALPHA) * (beta + beta)]]
    }

    #[inline(always)]
    fn last_two_steps<const ALONG_ROWS: bool>(
        &mut self,
        s: S,
        delta: S::F32,
        gamma: S::F32,
    ) -> [S::F32; 2] {
        let neighbours = with_left::<S, ALONG_ROWS>(s, self.after_gamma, gamma);
        let beta = self.after_delta - s.splat(BETA) * neighbours;
        let neighbours = with_right::<S, ALONG_ROWS>(s, self.after_beta, beta);
        let output = [self.after_beta, self.after_gamma - s.splat(ALPHA) * neighbours];
        (self.after_delta, self.after_gamma, self.after_beta) = (delta, gamma, beta);
        output
    }
}

/// Each sample of `v` plus the one before it.
#[inline(always)]
fn with_left<S: Simd, const ALONG_ROWS: bool>(s: S, before: S::F32, v: S::F32) -> S::F32 {
    v + if ALONG_ROWS { s.left_neighbours(before, v) } else { before }
}

/// Each sample of `v` plus the one after it.
#[inline(always)]
fn with_right<S: Simd, const ALONG_ROWS: bool>(s: S, v: S::F32, after: S::F32) -> S::F32 {
    v + if ALONG_ROWS { s.right_neighbours(v, after) } else { after }
}
