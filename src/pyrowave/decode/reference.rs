//! A frame decoded as a GPU decodes it: whole bands, then whole levels, by the kernels' references.

mod pixels;

use half::f16;

use crate::idwt::{self, Shift};
use crate::pyrowave::bitstream::layout::{Band, LEVELS};
use crate::pyrowave::{Colour, Frame, Picture, Shape};
use crate::shader::SIMD_WIDTH;
use crate::{Coefficient, Execution, Plane, PlaneMut, Result, dequant};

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

pub(super) fn decode(
    frame: &Frame<'_>,
    picture: Picture<'_>,
    colour: Colour,
    execution: Execution,
) -> Result<()> {
    let plane = |component| {
        let band = |band: &Band| dequantise(frame, band, SIMD_WIDTH, execution);
        synthesise(frame.header.shape, component, band, |_, _| (), execution)
    };
    pixels::store(&[plane(0)?, plane(1)?, plane(2)?], picture, colour, execution)
}

/// One band as its texture holds it, on a GPU whose simdgroups have `simd_width` lanes.
pub(crate) fn dequantise(
    frame: &Frame<'_>,
    band: &Band,
    simd_width: usize,
    execution: Execution,
) -> Result<Image> {
    fn through<T: Coefficient>(
        frame: &Frame<'_>,
        band: &Band,
        simd_width: usize,
        execution: Execution,
    ) -> Result<Vec<f32>> {
        let mut texels = vec![T::default(); band.width * band.height];
        let texture = PlaneMut::packed(&mut texels, band.width, band.height)?;
        let offsets = &frame.offsets[band.blocks.clone()];
        dequant::reference::dispatch(offsets, frame.payload, texture, simd_width, execution);
        Ok(texels.into_iter().map(T::load).collect())
    }
    let is_half = execution.arithmetic.precision.has_half_bands(band.level);
    let texture = if is_half { through::<f16> } else { through::<f32> };
    let samples = texture(frame, band, simd_width, execution)?;
    Ok(Image { width: band.width, height: band.height, samples })
}

/// The plane of one component, shifted and cropped, from the bands that `band` supplies.
///
/// `inspect` sees, and may change, the output of each level, coarsest first. That of the last
/// level is the plane itself.
pub(crate) fn synthesise(
    shape: Shape,
    component: usize,
    mut band: impl FnMut(&Band) -> Result<Image>,
    mut inspect: impl FnMut(usize, &mut Image),
    execution: Execution,
) -> Result<Image> {
    let last_level = shape.last_level(component);
    // Where a level's output goes to an f16 texture it is f16 already, so that store is left out.
    let mut inputs = Vec::new();
    for level in (last_level..LEVELS).rev() {
        for coded in shape.bands().filter(|b| (b.level, b.component) == (level, component)) {
            inputs.push(band(&coded)?);
        }
        let (size, shift) = match level == last_level {
            true => (shape.plane_size(component), Shift::Dc),
            false => (shape.band_size(level - 1), Shift::None),
        };
        let mut output = Image::zeros(size);
        let bands =
            [inputs[0].plane()?, inputs[1].plane()?, inputs[2].plane()?, inputs[3].plane()?];
        idwt::level(bands, shift, output.plane_mut()?, execution)?;
        inspect(level, &mut output);
        inputs = vec![output];
    }
    Ok(inputs.remove(0))
}
