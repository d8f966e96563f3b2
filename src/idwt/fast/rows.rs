//! The horizontal pass over two rows at once.

use std::mem::replace;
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
            for (cell, quad) in [(0, 1), (1, 0)] {
                state.step::<true>(s, even[cell][quad], odd[cell][quad]);
            }
            let mut begun = state.begin::<true>(s, even[1][1], odd[1][1]);
            // The output is a cell behind, so these are the inputs that complete cells 0, 1, ...
            let (even, odd) = (even[2..].as_flattened(), odd[2..].as_flattened());
            let last = even.len() / 2 + 1..even.len() / 2 + 1;
            // The first result is not one yet, and the second overwrites it.
            let (mut at, mut next) = (0, 0);
            let mut done = 0;
            for run in detailed.iter().chain([&last]) {
                let (start, end) = (2 * run.start.saturating_sub(1), 2 * (run.end - 1));
                for &even in &even[done..start] {
                    let earlier = replace(&mut begun, state.begin_without_odd::<true>(s, even));
                    output[at] = pair(s, state.end::<true>(s, earlier));
                    (at, next) = (next, next + stride);
                }
                for (&even, &odd) in even[start..end].iter().zip(&odd[start..end]) {
                    let earlier = replace(&mut begun, state.begin::<true>(s, even, odd));
                    output[at] = pair(s, state.end::<true>(s, earlier));
                    (at, next) = (next, next + stride);
                }
                done = end;
            }
            output[at] = pair(s, state.end::<true>(s, begun));
        },
    );
}

#[inline(always)]
fn pair<S: Simd>(s: S, [even, odd]: [S::F32; 2]) -> Pair<S> {
    s.alternate(s.narrow(even), s.narrow(odd))
}
