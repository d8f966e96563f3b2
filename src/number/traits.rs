//! What a number format must be able to do.

use bytemuck::Pod;

use crate::simd::{FullWidth, I16, I32, U8, Vector, VectorOps};

/// The side of a cell, in coefficients.
pub(crate) const CELL: usize = 8;

/// A vector of samples, as it is computed with.
pub(crate) type Value<N> =
    Vector<<<N as Number>::Simd as VectorOps>::Register, <N as Number>::Lane>;

/// A vector of samples of an even row, and those below them.
pub(crate) type Pair<N> = [<N as Number>::Stored; 2];

/// The lifting steps of synthesis, in their order.
#[derive(Clone, Copy)]
pub(crate) enum Step {
    Delta,
    Gamma,
    Beta,
    Alpha,
}

/// A number format on one backend: how samples are stored, lifted and turned into codes.
///
/// Every method must be `#[inline(always)]`.
pub(crate) trait Number: Copy + Send + Sync + 'static {
    type Simd: FullWidth;
    /// A sample in a register.
    type Lane: Pod + Send + Sync;
    /// A vector of samples in memory, between two passes.
    type Stored: Pod + Send + Sync;
    /// One sample of [`Stored`](Self::Stored).
    type Sample: Pod;
    /// A vector of samples as f32.
    type Floats: Pod;
    type Dequantiser: Dequantiser;

    /// The samples in a vector: a whole number of rows of cells.
    const LANES: usize = size_of::<Self::Stored>() / size_of::<Self::Sample>();
    /// How many columns of one row lie together in a [paired vector](crate::simd::FullWidth).
    const RUN: usize;
    /// How many vectors take each lifting step together: 1, 2 or 4. One vector's steps are a chain
    /// too long for a CPU to overlap with the next one's, but more need more registers.
    const LOCKSTEP: usize;

    fn simd(self) -> Self::Simd;
    /// The dequantiser for a band of `kind`: 0 for LL, then HL, LH and HH.
    fn dequantiser(self, kind: usize) -> Self::Dequantiser;

    /// Low-pass samples, as the first lifting step takes them.
    fn load_even(self, samples: Self::Stored) -> Value<Self>;
    /// High-pass samples, as the first lifting step takes them.
    fn load_odd(self, samples: Self::Stored) -> Value<Self>;
    /// What `step` makes of each neighbour before it adds the two.
    fn neighbour(self, step: Step, samples: Value<Self>) -> Value<Self>;
    fn sum(self, a: Value<Self>, b: Value<Self>) -> Value<Self>;
    /// One step on `samples`, given the sums of their two [neighbours](Self::neighbour).
    fn lift(self, step: Step, samples: Value<Self>, sums: Value<Self>) -> Value<Self>;
    /// [`Step::Gamma`] on samples that are zero. The result may differ in the sign of a zero.
    fn lift_zeros(self, sums: Value<Self>) -> Value<Self>;

    /// Ends the vertical pass: two rows become paired vectors.
    fn pair(self, upper: Value<Self>, lower: Value<Self>) -> [Self::Stored; 2];
    /// The left neighbour of each sample of the paired vector `v`, which follows `before`.
    fn left_neighbours(self, before: Value<Self>, v: Value<Self>) -> Value<Self>;
    /// The right neighbour of each sample of the paired vector `v`, which `after` follows.
    fn right_neighbours(self, v: Value<Self>, after: Value<Self>) -> Value<Self>;
    /// Ends the horizontal pass: paired vectors of even and odd columns become two rows.
    fn weave(self, even: Value<Self>, odd: Value<Self>) -> Pair<Self>;
    /// Row `y` of a level's output, as the LL band of the next level.
    fn to_low_band(self, samples: Self::Stored, y: usize) -> Self::Stored;

    /// Row `y` of a level's output in a form where any two samples can be [blended](Self::blend).
    fn unpack_output(self, samples: Self::Stored, y: usize) -> Value<Self>;
    /// The inverse of [`unpack_output`](Self::unpack_output).
    fn pack_output(self, samples: Value<Self>, y: usize) -> Self::Stored;
    /// Moves `own` toward `other` by `share` of the distance.
    fn blend(self, own: Value<Self>, other: Value<Self>, share: f32) -> Value<Self>;

    /// A register of 8-bit codes, from row `y` of as many of `pairs` as fill it.
    fn bytes(self, pairs: &[Pair<Self>], y: usize) -> U8<Self::Simd>;
    /// The same with codes of 10 or 16 bits.
    fn shorts(self, pairs: &[Pair<Self>], y: usize, bits: u32) -> I16<Self::Simd>;
    /// Samples of row `y`, on the scale where codes run from 0 to 1.
    fn floats(self, samples: Self::Stored, y: usize) -> Self::Floats;
}

/// Turns *odd numbers* into coefficients. For a magnitude m the odd number is 2m + 1 with the
/// coefficient's sign, or 0 if m is 0. The coefficient is that times half the cell's step.
pub(crate) trait Dequantiser: Copy {
    /// The coefficients of one row of a cell.
    type Row: Pod;
    /// The coefficients that one vector of i16 becomes: two vectors if the format is twice as wide.
    type Rows<V: FullWidth>: Pod;
    type StepSize: Copy;

    /// How many cells lie side by side in one vector of the format.
    const CELLS_IN_STACK: usize;
    /// Whether [`short_rows`](Self::short_rows) widens its input by a zip, and so needs it as a
    /// pack would have left it, instead of in order.
    const WIDENS: bool;

    /// The part of the step size that a whole block shares, in a form of the dequantiser's own.
    fn block_step(self, quant_code: u8) -> u64;
    fn step_size(block_step: u64, scale_byte: u8) -> Self::StepSize;
    /// The most planes that a cell of such a block may have for `short_rows` to be right.
    fn most_short_planes(block_step: u64) -> usize;
    /// Dequantises odd numbers that fit an i16.
    fn short_rows<V: FullWidth>(simd: V, odd: I16<V>, step: Self::StepSize) -> Self::Rows<V>;
    /// Dequantises odd numbers of any size, in the order in which a zip would widen the shorts.
    fn long_rows<V: FullWidth>(simd: V, odd: [I32<V>; 2], step: Self::StepSize) -> Self::Rows<V>;
}
