//! A frame decoded as a GPU decodes it: whole bands, then whole levels, by the kernels' references.

mod fixed;
mod image;
mod pixels;
mod tone_map;

use half::f16;

pub(crate) use image::Image;

use crate::bitstream::layout::{Band, LEVELS};
use crate::idwt::{self, Shift};
use crate::pyrowave::decode::weights::{RgbWeights, resiting_shares};
use crate::pyrowave::{Colour, Frame, Picture, Shape};
use crate::shader::SIMD_WIDTH;
use crate::{Arithmetic, Coefficient, Execution, PlaneMut, Result, dequant};

/// Decodes a frame without its `skipped` finest levels.
pub(super) fn decode(
    frame: &Frame<'_>,
    picture: Picture<'_>,
    colour: Colour,
    skipped: usize,
    execution: Execution,
) -> Result<()> {
    let (shape, weights) = (picture.shape, RgbWeights::new(colour, picture.format));
    let last_level = |component| shape.last_level(component) + skipped;
    let shares = |component| resiting_shares(shape, component, skipped, colour);
    if execution.arithmetic.fixed_point {
        let planes = [0, 1, 2].map(|c| {
            let plane = fixed::plane(frame, c, last_level(c), shape.plane_size(c));
            shares(c).map(|shares| fixed::resited(&plane, shares)).unwrap_or(plane)
        });
        let (integers, white) = (weights.into(), weights.white as u32);
        let source = pixels::Source {
            float: &|c, x, y| fixed::float(&planes[c], x, y),
            code: &|c, x, y, bits| fixed::code(&planes[c], x, y, bits),
            rgb: &|x, y| fixed::rgb(&planes, shape.chroma(), (x, y), &integers, white),
        };
        // Only scRGB computes with floats, and does so as `spec` does.
        return pixels::store(source, picture, colour, execution.with_arithmetic(Arithmetic::SPEC));
    }
    let plane = |component| -> Result<Image> {
        let band = |band: &Band| dequantise(frame, band, SIMD_WIDTH, execution);
        let mut smaller = None;
        let keep = |level, low: &mut Image| {
            if skipped > 0 && level == last_level(component) {
                smaller = Some(downscaled(low, shape.plane_size(component), shares(component)));
            }
        };
        let whole = synthesise(frame.header.shape, component, band, keep, execution)?;
        Ok(smaller.unwrap_or(whole))
    };
    let planes = [plane(0)?, plane(1)?, plane(2)?];
    let float = |c: usize, x: usize, y: usize| planes[c].samples[y * planes[c].width + x];
    let source = pixels::Source {
        float: &float,
        code: &|c, x, y, bits| execution.arithmetic.store_unorm(float(c, x, y), bits),
        rgb: &|x, y| pixels::rgb(&planes, shape.chroma(), x, y, &weights),
    };
    pixels::store(source, picture, colour, execution)
}

/// A plane of a downscaled picture, from the corner of a level's output, which lacks the DC shift.
/// With `shares`, each sample is blended with its right and its lower neighbour.
fn downscaled(low: &Image, (width, height): (usize, usize), shares: Option<[f32; 2]>) -> Image {
    let at = |x: usize, y: usize| low.samples[y.min(height - 1) * low.width + x.min(width - 1)];
    let sample = |x, y| {
        let Some([across, down]) = shares else { return at(x, y) };
        let blend = |own: f32, other: f32, share: f32| own + (other - own) * share;
        let in_row = |y| blend(at(x, y), at(x + 1, y), across);
        f16::from_f32(blend(in_row(y), in_row(y + 1), down)).to_f32()
    };
    let samples = (0..width * height).map(|i| sample(i % width, i / width) + 0.5).collect();
    Image { width, height, samples }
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
