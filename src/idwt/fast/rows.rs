//! The horizontal pass over two rows at once.

use std::ops::Range;

use super::lifting::{Lifting, TURN};
use super::sink::RowSink;
use crate::number::Number;
use crate::simd::{Lookahead, VectorOps};

/// Lifts a pair of rows into `sink`.
///
/// `even` and `odd` are the paired vectors of the even and the odd columns: three that prime the
/// filter, and then a multiple of [`TURN`]. `detailed` lists the runs of turns in which `odd` may
/// hold anything but zeros. The other turns skip the steps that would add those zeros.
pub(super) fn lift<N: Number>(
    n: N,
    [even, odd]: [&[N::Stored]; 2],
    detailed: &[Range<usize>],
    sink: impl RowSink<N>,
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

            let even = even.as_chunks::<TURN>().0;
            let odd = &odd.as_chunks().0[..even.len()];
            // As locals, these cannot alias the output, and stay in registers.
            let (mut sink, mut lookahead, mut done) = (sink, *ahead, 0);
            for run in 0..=detailed.len() {
                let Range { start, end } =
                    detailed.get(run).cloned().unwrap_or(even.len()..even.len());
                #[expect(clippy::needless_range_loop, reason = "it mirrors the loop below")]
                for turn in done..start.min(even.len()) {
                    lookahead.fetch(3);
                    sink.lift_turn(n, &mut state, turn, &even[turn], None);
                }
                for turn in start..end.min(even.len()) {
                    lookahead.fetch(3);
                    sink.lift_turn(n, &mut state, turn, &even[turn], Some(&odd[turn]));
                }
                done = end;
            }
            *ahead = lookahead;
        },
    );
}
