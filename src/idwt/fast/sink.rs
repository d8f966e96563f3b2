//! Where the horizontal pass puts a finished pair of rows.

use bytemuck::{Zeroable, bytes_of};

use super::lifting::{Lifting, TURN};
use crate::number::{CELL, Fixed, Number, Pair};
use crate::simd::{DerivedOps, FullWidth, I16, U8};

/// Takes the output of the horizontal pass, while it is still in registers.
pub(crate) trait RowSink<N: Number> {
    /// Has `state` lift the vectors of one turn, and stores the result as the turn numbered `turn`.
    /// It must be `#[inline(always)]`.
    fn lift_turn(
        &mut self,
        n: N,
        state: &mut Lifting<N>,
        turn: usize,
        even: &[N::Stored; TURN],
        odd: Option<&[N::Stored; TURN]>,
    );
}

/// The rows as they are, for a later step to turn into pixels.
impl<N: Number> RowSink<N> for &mut [Pair<N>] {
    #[inline(always)]
    fn lift_turn(
        &mut self,
        n: N,
        state: &mut Lifting<N>,
        turn: usize,
        even: &[N::Stored; TURN],
        odd: Option<&[N::Stored; TURN]>,
    ) {
        let output = &mut self.as_chunks_mut::<TURN>().0[turn];
        state.turn::<true>(
            n,
            even,
            odd,
            #[inline(always)]
            |i, even, odd| output[i] = n.weave(even, odd),
        );
    }
}

/// Two rows of a strip of the next finer level's LL band.
pub(crate) struct LowBandRows<'a, N: Number> {
    /// The strip's stacks, each seen as four pairs of rows.
    pub(crate) stacks: &'a mut [[Pair<N>; CELL / 2]],
    /// Which of those pairs is written.
    pub(crate) pair: usize,
}

impl<N: Number> RowSink<N> for LowBandRows<'_, N> {
    #[inline(always)]
    fn lift_turn(
        &mut self,
        n: N,
        state: &mut Lifting<N>,
        turn: usize,
        even: &[N::Stored; TURN],
        odd: Option<&[N::Stored; TURN]>,
    ) {
        let (stacks, pair) =
            (&mut self.stacks.as_chunks_mut::<TURN>().0[turn], self.pair % (CELL / 2));
        state.turn::<true>(
            n,
            even,
            odd,
            #[inline(always)]
            |i, even, odd| {
                let [upper, lower] = n.weave(even, odd);
                stacks[i][pair] = [n.to_low_band(upper, 0), n.to_low_band(lower, 1)];
            },
        );
    }
}

/// Two rows of the picture, as 8-bit codes. The lower row is empty, or as long as the upper.
pub(crate) struct ByteRows<'a>(pub(crate) [&'a mut [u8]; 2]);

impl<S: FullWidth> RowSink<Fixed<S>> for ByteRows<'_> {
    #[inline(always)]
    fn lift_turn(
        &mut self,
        n: Fixed<S>,
        state: &mut Lifting<Fixed<S>>,
        turn: usize,
        even: &[I16<S>; TURN],
        odd: Option<&[I16<S>; TURN]>,
    ) {
        // A register of codes has `half` bytes of each row.
        let (half, mut codes) = (S::BYTES / 2, [U8::<S>::zeroed(); TURN]);
        state.turn::<true>(
            n,
            even,
            odd,
            #[inline(always)]
            |i, even, odd| codes[i] = n.weave_bytes(even, odd),
        );
        let columns = turn * TURN * half..(turn + 1) * TURN * half;
        let [upper, lower] = &mut self.0;
        if let (Some(upper), Some(lower)) =
            (upper.get_mut(columns.clone()), lower.get_mut(columns.clone()))
        {
            for i in 0..TURN {
                let (above, below) = bytes_of(&codes[i]).split_at(half);
                upper[i * half..][..half].copy_from_slice(above);
                lower[i * half..][..half].copy_from_slice(below);
            }
        } else {
            let [a, b, c, d] = codes;
            store_last_turn([upper, lower], columns.start, &[a, b, c, d]);
        }
    }
}

/// Stores as much of a turn's `codes` as the rows have room for from column `start` on.
#[cold]
#[inline(never)]
fn store_last_turn<T: bytemuck::Pod>(rows: [&mut [u8]; 2], start: usize, codes: &[T]) {
    let half = size_of::<T>() / 2;
    for (y, row) in rows.into_iter().enumerate() {
        for (target, codes) in row.get_mut(start..).unwrap_or_default().chunks_mut(half).zip(codes)
        {
            target.copy_from_slice(&bytes_of(codes)[y * half..][..target.len()]);
        }
    }
}
