//! The horizontal pass over two rows at once.

use std::ops::Range;

use super::lifting::{Lifting, TURN};
use crate::number::{Number, Pair};
use crate::simd::{Lookahead, VectorOps};

/// Lifts a pair of rows into element `place` of each array of `output`. Arrays of more than one pair
/// are the stacks of the next level's LL band.
///
/// `even` and `odd` begin with a spare vector and run on for two more than whole turns. Outside the
/// runs of turns in `detailed`, `odd` is zeros.
pub(super) fn lift<N: Number, const PAIRS: usize>(
    n: N,
    [even, odd]: [&[N::Stored]; 2],
    detailed: &[Range<usize>],
    output: &mut [[Pair<N>; PAIRS]],
    place: usize,
    ahead: &mut Lookahead,
) {
    n.simd().vectorised(
        #[inline(always)]
        move || {
            let (Some((first_even, even)), Some((first_odd, odd))) =
                (even.split_first_chunk(), odd.split_first_chunk())
            else {
                return;
            };
            let mut state = Lifting::new();
            state.advance::<true, 3>(n, first_even, first_odd);

            let (even, odd) = (even.as_chunks().0, odd.as_chunks().0);
            let output = output.as_chunks_mut().0;
            let (mut done, mut lookahead) = (0, *ahead);
            for &Range { start, end } in detailed.iter().chain([&(even.len()..even.len())]) {
                for (even, output) in even[done..start].iter().zip(&mut output[done..start]) {
                    lookahead.fetch(3);
                    turn(n, &mut state, even, None, output, place);
                }
                let inputs = even[start..end].iter().zip(&odd[start..end]);
                for ((even, odd), output) in inputs.zip(&mut output[start..end]) {
                    lookahead.fetch(3);
                    turn(n, &mut state, even, Some(odd), output, place);
                }
                done = end;
            }
            *ahead = lookahead;
        },
    );
}

#[inline(always)]
fn turn<N: Number, const PAIRS: usize>(
    n: N,
    state: &mut Lifting<N>,
    even: &[N::Stored; TURN],
    odd: Option<&[N::Stored; TURN]>,
    output: &mut [[Pair<N>; PAIRS]; TURN],
    place: usize,
) {
    state.turn::<true>(
        n,
        even,
        odd,
        #[inline(always)]
        |i, even, odd| {
            let [upper, lower] = n.weave(even, odd);
            output[i][place % PAIRS] = match PAIRS {
                1 => [upper, lower],
                _ => [n.to_low_band(upper), n.to_low_band(lower)],
            };
        },
    );
}
