//! What the forward transform reads and writes, and its number format.

use bytemuck::{Pod, Zeroable};

use crate::bitstream::wavelet::{ALPHA, BETA, DELTA, GAMMA, K};
use crate::simd::Lookahead;

/// The distance from black to white, so samples lie within half of it from 0.
///
/// It is 42 * 255, which makes 8-bit codes exact. The absolute weights of the samples in any sum
/// of any level add up to at most 5.96, so nothing reaches 2^15.
pub(crate) const UNIT: i32 = 10710;

/// The most blocks that a kernel takes at once. A run of them is side by side in one band.
pub(crate) const RUN: usize = 16;

/// How far beyond a tile the four lifting steps reach, in samples.
pub(crate) const APRON: usize = 4;

// The weights of the lifting steps, with 15 fractional bits.
pub(super) const ODD_WEIGHT: i16 = q15(1.0 / -ALPHA);
pub(super) const HALF: i16 = q15(0.5);
pub(super) const FIRST_UPDATE: i16 = q15(2.0 * BETA * -ALPHA);
pub(super) const SECOND_PREDICTION: i16 = q15(GAMMA / -ALPHA);
pub(super) const SECOND_UPDATE: i16 = q15(DELTA * -ALPHA);

/// Scales LL so that a flat area keeps its value. It is nearly `1 / K²`, but is derived from the
/// rounded weights, whose error would otherwise add up to a tenth of a 10-bit code over the levels.
pub(super) const LL_WEIGHT: i16 = {
    const ONE: f64 = 32768.0;
    let odd = ODD_WEIGHT as f64 / ONE - 2.0;
    let even = 1.0 + odd * FIRST_UPDATE as f64 / ONE;
    let high = odd + 2.0 * even * SECOND_PREDICTION as f64 / ONE;
    let low = even + 2.0 * high * SECOND_UPDATE as f64 / ONE;
    (ONE / (low * low)).round() as i16
};

const fn q15(weight: f32) -> i16 {
    (weight * 32768.0).round() as i16
}

/// What a stored 1 is worth to a decoder, in LL, HL, LH or HH.
pub(crate) fn band_unit(kind: usize) -> f64 {
    let (alpha, k) = (f64::from(-ALPHA), f64::from(K));
    [1.0, alpha, alpha, alpha * k * alpha * k][kind] / f64::from(UNIT)
}

/// The coefficients of a run of blocks, row by row.
pub(crate) struct Coefficients {
    pub(crate) rows: Box<[Row; 32]>,
    /// How many blocks the run has, from 1 to [`RUN`].
    pub(crate) blocks: usize,
}

/// One row of a run. It has a cache line for each block, and a spare one so that the rows of a block
/// do not all fall into the same cache set.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C, align(64))]
pub(crate) struct Row(pub(crate) [i16; 32 * (RUN + 1)]);

impl Coefficients {
    pub(crate) fn new(blocks: usize) -> Self {
        Self { rows: Box::new([Row([0; _]); _]), blocks }
    }
}

/// A plane of samples, and the place of a tile in it.
pub(crate) struct Input<'a> {
    /// The width and height of each band, at least 4. The plane has twice as many samples each way.
    pub(crate) band_size: (usize, usize),
    /// The tile's first column and row in the bands.
    pub(crate) corner: (usize, usize),
    /// Fills a slice with the samples that begin at a column and row. All are inside the plane.
    /// It returns the memory to prefetch, which is that of the same samples two rows further down.
    /// A tile's rows are too short for the CPU to predict it.
    pub(crate) read: &'a dyn Fn(usize, usize, &mut [i16]) -> Lookahead,
}
