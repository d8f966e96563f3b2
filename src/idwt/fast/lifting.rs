//! The four lifting steps as a stream, down the columns or along the rows.

use std::mem::replace;

use bytemuck::Zeroable;

use crate::number::{Number, Step, Value};

/// A *turn* is one iteration of a hot loop, and lifts this many vectors.
pub(super) const TURN: usize = 4;

/// Builds an array of `LEN` vectors. `array::from_fn` would compile its closure without the backend's
/// instructions.
macro_rules! each {
    (|$index:ident| $vector:expr) => {{
        let mut vectors = [Value::<N>::zeroed(); LEN];
        #[allow(clippy::needless_range_loop)]
        for $index in 0..LEN {
            vectors[$index] = $vector;
        }
        vectors
    }};
}

/// The state of the lifting filter: the latest odd input, and the latest result of each step but
/// the last. Later samples depend on nothing else.
///
/// Down the columns, a vector is neighbouring columns and each is followed by the next row. Along
/// the rows (`ALONG_ROWS`), it is a paired vector, followed by the next columns of both its rows.
/// Either way, the output is two vectors behind the input.
///
/// Each step is taken by `LEN` vectors before the next step: see [`Number::LOCKSTEP`].
#[derive(Clone, Copy)]
pub(crate) struct Lifting<N: Number> {
    odd: Value<N>,
    after_delta: Value<N>,
    after_gamma: Value<N>,
    after_beta: Value<N>,
}

/// Finished even samples and odd ones.
type Lifted<N, const LEN: usize> = [[Value<N>; LEN]; 2];

impl<N: Number> Lifting<N> {
    #[inline(always)]
    pub(super) fn new() -> Self {
        let zero = Zeroable::zeroed();
        Self { odd: zero, after_delta: zero, after_gamma: zero, after_beta: zero }
    }

    /// Lifts one turn. `store` gets each output's index in the turn, its even samples and its odd
    /// ones. `odd` may be `None` if the odd samples are zero, and were zero in the previous vector.
    #[inline(always)]
    pub(super) fn turn<const ALONG_ROWS: bool>(
        &mut self,
        n: N,
        even: &[N::Stored; TURN],
        odd: Option<&[N::Stored; TURN]>,
        store: impl FnMut(usize, Value<N>, Value<N>),
    ) {
        match const { N::LOCKSTEP } {
            1 => self.turn_by::<ALONG_ROWS, 1>(n, even, odd, store),
            2 => self.turn_by::<ALONG_ROWS, 2>(n, even, odd, store),
            _ => self.turn_by::<ALONG_ROWS, TURN>(n, even, odd, store),
        }
    }

    #[inline(always)]
    fn turn_by<const ALONG_ROWS: bool, const LEN: usize>(
        &mut self,
        n: N,
        even: &[N::Stored; TURN],
        odd: Option<&[N::Stored; TURN]>,
        mut store: impl FnMut(usize, Value<N>, Value<N>),
    ) {
        for (part, even) in even.as_chunks().0.iter().enumerate() {
            let [even, odd] = match odd {
                Some(odd) => self.advance::<ALONG_ROWS, LEN>(n, even, &odd.as_chunks().0[part]),
                None => self.advance_without_odd::<ALONG_ROWS, LEN>(n, even),
            };
            for i in 0..LEN {
                store(LEN * part + i, even[i], odd[i]);
            }
        }
    }

    /// Takes `LEN` vectors of even and odd samples, and returns as many finished ones.
    #[inline(always)]
    pub(super) fn advance<const ALONG_ROWS: bool, const LEN: usize>(
        &mut self,
        n: N,
        even: &[N::Stored; LEN],
        odd: &[N::Stored; LEN],
    ) -> Lifted<N, LEN> {
        let odd = each!(|i| n.load_odd(odd[i]));
        let (odd, sums) = delay::<N, ALONG_ROWS, LEFT, LEN>(n, Step::Delta, &mut self.odd, odd);
        let even = each!(|i| n.lift(Step::Delta, n.load_even(even[i]), sums[i]));
        let (even, sums) =
            delay::<N, ALONG_ROWS, RIGHT, LEN>(n, Step::Gamma, &mut self.after_delta, even);
        self.last_steps::<ALONG_ROWS, LEN>(n, even, each!(|i| n.lift(Step::Gamma, odd[i], sums[i])))
    }

    #[inline(always)]
    fn advance_without_odd<const ALONG_ROWS: bool, const LEN: usize>(
        &mut self,
        n: N,
        even: &[N::Stored; LEN],
    ) -> Lifted<N, LEN> {
        let even = each!(|i| n.load_even(even[i]));
        let (even, sums) =
            delay::<N, ALONG_ROWS, RIGHT, LEN>(n, Step::Gamma, &mut self.after_delta, even);
        self.last_steps::<ALONG_ROWS, LEN>(n, even, each!(|i| n.lift_zeros(sums[i])))
    }

    /// Returns the last two outputs of a column. The signal is mirrored at the edge, and so is the
    /// result of every step, so the state already holds all that lies beyond it.
    #[inline(always)]
    pub(super) fn last_outputs(mut self, n: N) -> Lifted<N, 2> {
        let even = self.after_delta;
        let neighbour = n.neighbour(Step::Gamma, even);
        let odd = n.lift(Step::Gamma, self.odd, n.sum(neighbour, neighbour));
        self.last_steps::<false, 2>(n, [even, even], [odd, self.after_gamma])
    }

    /// Takes the beta and the alpha step.
    #[inline(always)]
    fn last_steps<const ALONG_ROWS: bool, const LEN: usize>(
        &mut self,
        n: N,
        even: [Value<N>; LEN],
        odd: [Value<N>; LEN],
    ) -> Lifted<N, LEN> {
        let (odd, sums) =
            delay::<N, ALONG_ROWS, LEFT, LEN>(n, Step::Beta, &mut self.after_gamma, odd);
        let even = each!(|i| n.lift(Step::Beta, even[i], sums[i]));
        let (even, sums) =
            delay::<N, ALONG_ROWS, RIGHT, LEN>(n, Step::Alpha, &mut self.after_beta, even);
        [even, each!(|i| n.lift(Step::Alpha, odd[i], sums[i]))]
    }
}

const LEFT: bool = true;
const RIGHT: bool = false;

/// Passes `new` through the one-vector delay `held`. Also returns the sums of neighbours: each
/// sample of `new` with the one to its `LEFT`, or each delayed sample with the one to its `RIGHT`.
#[inline(always)]
fn delay<N: Number, const ALONG_ROWS: bool, const SIDE: bool, const LEN: usize>(
    n: N,
    step: Step,
    held: &mut Value<N>,
    new: [Value<N>; LEN],
) -> ([Value<N>; LEN], [Value<N>; LEN]) {
    let delayed = each!(|i| replace(held, new[i]));
    let mut previous = n.neighbour(step, delayed[0]);
    let sums = each!(|i| {
        let later = n.neighbour(step, new[i]);
        let earlier = replace(&mut previous, later);
        match (ALONG_ROWS, SIDE) {
            (false, _) => n.sum(earlier, later),
            (true, LEFT) => n.sum(n.left_neighbours(earlier, later), later),
            (true, RIGHT) => n.sum(earlier, n.right_neighbours(earlier, later)),
        }
    });
    (delayed, sums)
}
