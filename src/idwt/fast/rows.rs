//! The horizontal pass over two rows at once.

use std::ops::Range;

use super::Pair;
use super::lifting::{Lifted, Lifting, TURN};
use crate::simd::Simd;

/// Lifts a pair of rows into element `place` of each array of `output`.
///
/// `even` and `odd` begin with a spare quad and run on for two more than whole turns. Outside the
/// runs of turns in `detailed`, `odd` is zeros.
pub(super) fn lift<S: Simd, const PAIRS: usize>(
    s: S,
    [even, odd]: [&[S::Half8]; 2],
    detailed: &[Range<usize>],
    output: &mut [[Pair<S>; PAIRS]],
    place: usize,
) {
    s.vectorised(
        #[inline(always)]
        move || {
            let (Some((first_even, even)), Some((first_odd, odd))) =
                (even.split_first_chunk(), odd.split_first_chunk())
            else {
                return;
            };
            let mut state = Lifting::new(s);
            state.advance::<true, 3>(s, first_even, first_odd);

            let (even, odd) = (even.as_chunks().0, odd.as_chunks().0);
            let output = output.as_chunks_mut().0;
            let mut done = 0;
            for &Range { start, end } in detailed.iter().chain([&(even.len()..even.len())]) {
                for (even, output) in even[done..start].iter().zip(&mut output[done..start]) {
                    store(s, state.advance_without_odd::<true, TURN>(s, even), output, place);
                }
                let inputs = even[start..end].iter().zip(&odd[start..end]);
                for ((even, odd), output) in inputs.zip(&mut output[start..end]) {
                    store(s, state.advance::<true, TURN>(s, even, odd), output, place);
                }
                done = end;
            }
        },
    );
}

#[inline(always)]
fn store<S: Simd, const PAIRS: usize>(
    s: S,
    [even, odd]: Lifted<S, TURN>,
    output: &mut [[Pair<S>; PAIRS]; TURN],
    place: usize,
) {
    for quad in 0..TURN {
        output[quad][place % PAIRS] = s.alternate(even[quad], odd[quad]);
    }
}
