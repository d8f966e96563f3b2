//! The horizontal pass over two rows at once.

use std::ops::Range;

use super::Pair;
use super::columns::Quads;
use super::lifting::Lifting;
use crate::simd::Simd;

/// Lifts a pair of rows into every `stride`th element of `output`.
///
/// `even` and `odd` begin and end with a spare cell. Outside the runs of cells in `detailed`,
/// `odd` is zeros.
pub(super) fn lift<S: Simd>(
    s: S,
    [even, odd]: [&[Quads<S>]; 2],
    detailed: &[Range<usize>],
    output: &mut [Pair<S>],
    stride: usize,
) {
    s.vectorised(
        #[inline(always)]
        move || {
            let mut state = Lifting::new(s);
            for (cell, quad) in [(0, 1), (1, 0), (1, 1)] {
                state.step::<true>(s, even[cell][quad], odd[cell][quad]);
            }
            // The output is a cell behind, so these are the inputs that complete cells 0, 1, ...
            let (even, odd) = (&even[2..], &odd[2..]);
            let last = even.len() + 1..even.len() + 1;
            let (mut done, mut at) = (0, 0);
            for run in detailed.iter().chain([&last]) {
                let (start, end) = (run.start.saturating_sub(1), run.end - 1);
                for even in &even[done..start] {
                    for &even in even {
                        output[at] = pair(s, state.step_without_odd::<true>(s, even));
                        at += stride;
                    }
                }
                for (even, odd) in even[start..end].iter().zip(&odd[start..end]) {
                    for quad in 0..2 {
                        output[at] = pair(s, state.step::<true>(s, even[quad], odd[quad]));
                        at += stride;
                    }
                }
                done = end;
            }
        },
    );
}

#[inline(always)]
fn pair<S: Simd>(s: S, [even, odd]: [S::F32; 2]) -> Pair<S> {
    s.alternate(s.narrow(even), s.narrow(odd))
}
