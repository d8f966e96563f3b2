//! Pixels as f32, the form in which the stages hand them on.

use bytemuck::must_cast;

use crate::simd::{F32x8, Simd};

pub(super) type Colour = [f32; 4];

/// Pixels in a run. It is even, so that a run of odd length can be rounded up to whole vectors.
pub(super) const RUN: usize = 256;

#[inline(always)]
pub(super) fn twice<S: Simd>(s: S, colour: Colour) -> F32x8<S> {
    s.load(&must_cast([colour; 2]))
}
