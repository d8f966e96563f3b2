//! The four lifting steps as a stream, in either direction.

use crate::idwt::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};
use crate::simd::Simd;

/// The latest result of each step but the last, which is all that later samples depend on.
///
/// Down the columns, a vector is eight neighbouring columns and each is followed by the next row.
/// Along the rows (`ALONG_ROWS`), it is four samples of two rows, followed by their next four.
/// Either way, the output is two vectors behind the input.
///
/// The steps form one chain that is too long for a CPU to overlap with the next. So they come in
/// two parts, and hot loops [begin](Self::begin) on the next input before they
/// [end](Self::end) the last.
#[derive(Clone, Copy)]
pub(super) struct Lifting<S: Simd> {
    scaled_odd: S::F32,
    after_delta: S::F32,
    after_gamma: S::F32,
    after_beta: S::F32,
}

/// Even and odd samples that have had the first two steps.
#[derive(Clone, Copy)]
pub(super) struct Begun<S: Simd> {
    even: S::F32,
    odd: S::F32,
}

impl<S: Simd> Lifting<S> {
    #[inline(always)]
    pub(super) fn new(s: S) -> Self {
        let zero = s.splat(0.0);
        Self { scaled_odd: zero, after_delta: zero, after_gamma: zero, after_beta: zero }
    }

    /// Takes a vector of even samples and one of odd samples.
    #[inline(always)]
    pub(super) fn begin<const ALONG_ROWS: bool>(&mut self, s: S, even: S::Half8, odd: S::Half8) -> Begun<S> {
        let (even, odd) = (s.widen(even) * s.splat(K), s.widen(odd) * s.splat(INV_K));
        let even = even - s.splat(DELTA) * with_left::<S, ALONG_ROWS>(s, self.scaled_odd, odd);
        let neighbours = with_right::<S, ALONG_ROWS>(s, self.after_delta, even);
        let begun = Begun { even: self.after_delta, odd: self.scaled_odd - s.splat(GAMMA) * neighbours };
        (self.scaled_odd, self.after_delta) = (odd, even);
        begun
    }

    /// The same, where the odd samples are zero now and were zero the time before.
    #[inline(always)]
    pub(super) fn begin_without_odd<const ALONG_ROWS: bool>(&mut self, s: S, even: S::Half8) -> Begun<S> {
        let even = s.widen(even) * s.splat(K);
        let neighbours = with_right::<S, ALONG_ROWS>(s, self.after_delta, even);
        let begun = Begun { even: self.after_delta, odd: s.splat(-GAMMA) * neighbours };
        self.after_delta = even;
        begun
    }

    /// Returns finished even samples and odd ones.
    #[inline(always)]
    pub(super) fn end<const ALONG_ROWS: bool>(&mut self, s: S, begun: Begun<S>) -> [S::F32; 2] {
        let neighbours = with_left::<S, ALONG_ROWS>(s, self.after_gamma, begun.odd);
        let even = begun.even - s.splat(BETA) * neighbours;
        let neighbours = with_right::<S, ALONG_ROWS>(s, self.after_beta, even);
        let output = [self.after_beta, self.after_gamma - s.splat(ALPHA) * neighbours];
        (self.after_gamma, self.after_beta) = (begun.odd, even);
        output
    }

    #[inline(always)]
    pub(super) fn step<const ALONG_ROWS: bool>(&mut self, s: S, even: S::Half8, odd: S::Half8) -> [S::F32; 2] {
        let begun = self.begin::<ALONG_ROWS>(s, even, odd);
        self.end::<ALONG_ROWS>(s, begun)
    }

    /// The last two outputs of a column. A mirrored signal has mirrored steps, so the state has
    /// all that lies beyond the edge.
    #[inline(always)]
    pub(super) fn last_outputs(mut self, s: S) -> [[S::F32; 2]; 2] {
        let even = self.after_delta;
        let odd = self.scaled_odd - s.splat(GAMMA) * (even + even);
        let before_last = self.end::<false>(s, Begun { even, odd });
        let even = self.after_beta;
        [before_last, [even, odd - s.splat(ALPHA) * (even + even)]]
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
