//! A whole band or plane, as the reference holds it.

use crate::{Plane, PlaneMut, Result};

/// The contents of a texture, widened to f32.
#[derive(Clone, Debug, PartialEq)]
pub(crate) struct Image {
    pub(crate) width: usize,
    pub(crate) height: usize,
    /// Row by row, without padding.
    pub(crate) samples: Vec<f32>,
}

impl Image {
    pub(crate) fn zeros((width, height): (usize, usize)) -> Self {
        Self { width, height, samples: vec![0.0; width * height] }
    }

    pub(crate) fn plane(&self) -> Result<Plane<'_, f32>> {
        Plane::packed(&self.samples, self.width, self.height)
    }

    pub(crate) fn plane_mut(&mut self) -> Result<PlaneMut<'_, f32>> {
        PlaneMut::packed(&mut self.samples, self.width, self.height)
    }
}
