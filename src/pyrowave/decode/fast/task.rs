//! What the threads that share a frame have in common.

use crate::Execution;
use crate::pyrowave::{Colour, Frame, PixelFormat, Shape};
use crate::simd::Isa;

#[derive(Clone, Copy)]
pub(crate) struct Task<'a> {
    pub(crate) frame: &'a Frame<'a>,
    /// The picture's shape, which is the frame's unless levels are skipped.
    pub(crate) shape: Shape,
    /// How many of the finest levels are left out.
    pub(crate) skipped: usize,
    pub(crate) format: PixelFormat,
    pub(crate) colour: Colour,
    pub(crate) isa: Isa,
    /// This says how many threads to use. A plain count would keep the linker from seeing that a
    /// browser's build needs no rayon.
    pub(crate) execution: Execution,
}
