//! What the threads that share a frame have in common.

use crate::pyrowave::{Colour, Frame, PixelFormat, Shape};
use crate::simd::Isa;

#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) frame: &'a Frame<'a>,
    /// The picture's, which is the frame's unless levels are skipped.
    pub(crate) shape: Shape,
    /// How many of the finest levels are left out.
    pub(crate) skipped: usize,
    pub(crate) format: PixelFormat,
    pub(crate) colour: Colour,
    pub(crate) isa: Isa,
    pub(crate) threads: usize,
}
