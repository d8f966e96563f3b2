//! What a pass is given: its shader, and its part of the target.

use crate::PlaneMut;

/// The fragment shaders that read a source.
#[derive(Clone, Copy)]
pub(super) enum Shader {
    Copy { scale: f32 },
    PqToScrgb,
}

/// Rows of a target, for one thread to fill.
pub(super) struct Stripe<'a, T> {
    pub(super) rows: PlaneMut<'a, T>,
    pub(super) top: usize,
    /// The size of the whole target.
    pub(super) size: [usize; 2],
}
