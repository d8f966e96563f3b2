//! Where the horizontal pass puts a finished pair of rows.

use bytemuck::{Zeroable, bytes_of};

use super::lifting::{Lifting, TURN};
use crate::number::{CELL, Number, Pair, Value};
use crate::simd::{DerivedOps, U8};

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

impl<N: Number> RowSink<N> for ByteRows<'_> {
    #[inline(always)]
    fn lift_turn(
        &mut self,
        n: N,
        state: &mut Lifting<N>,
        turn: usize,
        even: &[N::Stored; TURN],
        odd: Option<&[N::Stored; TURN]>,
    ) {
        // A register of codes has `half` bytes of each row, which come from `vectors` vectors.
        let half = <N::Simd>::BYTES / 2;
        let vectors = half / N::LANES;
        let [mut evens, mut odds] = [[Value::<N>::zeroed(); TURN]; 2];
        let mut codes = [U8::<N::Simd>::zeroed(); TURN];
        state.turn::<true>(
            n,
            even,
            odd,
            #[inline(always)]
            |i, even, odd| {
                (evens[i], odds[i]) = (even, odd);
                if (i + 1) % vectors == 0 {
                    let first = i + 1 - vectors;
                    codes[i / vectors] = n.weave_bytes(&evens[first..], &odds[first..]);
                }
            },
        );
        let columns = turn * TURN * N::LANES..(turn + 1) * TURN * N::LANES;
        let [upper, lower] = &mut self.0;
        if let (Some(upper), Some(lower)) =
            (upper.get_mut(columns.clone()), lower.get_mut(columns.clone()))
        {
            for i in 0..TURN / vectors {
                let (above, below) = bytes_of(&codes[i]).split_at(half);
                upper[i * half..][..half].copy_from_slice(above);
                lower[i * half..][..half].copy_from_slice(below);
            }
        } else {
            let [a, b, c, d] = codes;
            store_last_turn([upper, lower], columns.start, &[a, b, c, d][..TURN / vectors]);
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
