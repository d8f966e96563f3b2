//! The definition of each pixel format, one sample at a time.

use super::image::Image;
use super::tone_map;
use crate::base::arithmetic::canonical;
use crate::pyrowave::decode::weights::RgbWeights;
use crate::pyrowave::{Chroma, Colour, Picture, PixelFormat, Shape};
use crate::{Execution, Plane, PlaneMut, Result, f16, present};

/// A decoded frame, as each arithmetic turns its own samples into what the formats hold.
pub(super) struct Source<'a> {
    /// The sample of a component at x and y, on the scale where codes run from 0 to 1.
    pub(super) float: &'a dyn Fn(usize, usize, usize) -> f32,
    /// The same sample as a code of the given bits.
    pub(super) code: &'a dyn Fn(usize, usize, usize, u32) -> u16,
    /// The R'G'B' codes of the pixel at x and y.
    pub(super) rgb: &'a dyn Fn(usize, usize) -> [u16; 3],
}

pub(super) fn store(
    Source { float, code, rgb }: Source<'_>,
    picture: Picture<'_>,
    colour: Colour,
    execution: Execution,
) -> Result<()> {
    let (format, shape) = (picture.format, picture.shape);
    let rgb = |x, y| match format.tone_maps(colour) {
        true => tone_map::to_srgb(rgb(x, y), colour.primaries),
        false => rgb(x, y),
    };
    // In a plane of Cb, Cr pairs, where `x` counts samples.
    let paired = |plane, x: usize, y, bits| match plane {
        0 => code(0, x, y, bits),
        _ => code(1 + x % 2, x / 2, y, bits),
    };
    for (index, plane) in picture.planes.into_iter().enumerate() {
        match format {
            PixelFormat::Yuv8 => fill(plane, |x, y| [code(index, x, y, 8) as u8]),
            PixelFormat::Yuv10 => fill(plane, |x, y| code(index, x, y, 10).to_le_bytes()),
            PixelFormat::Yuv16 => fill(plane, |x, y| code(index, x, y, 16).to_le_bytes()),
            PixelFormat::YuvF32 => fill(plane, |x, y| canonical(float(index, x, y)).to_le_bytes()),
            PixelFormat::Nv12 => fill(plane, |x, y| [paired(index, x, y, 8) as u8]),
            PixelFormat::P010 => fill(plane, |x, y| (paired(index, x, y, 10) << 6).to_le_bytes()),
            PixelFormat::Rgba => fill(plane, |x, y| {
                let [r, g, b] = rgb(x, y);
                [r as u8, g as u8, b as u8, u8::MAX]
            }),
            PixelFormat::Bgra => fill(plane, |x, y| {
                let [r, g, b] = rgb(x, y);
                [b as u8, g as u8, r as u8, u8::MAX]
            }),
            PixelFormat::Rgba16 => fill::<8>(plane, |x, y| {
                let [r, g, b] = rgb(x, y);
                bytemuck::must_cast([r, g, b, u16::MAX])
            }),
            PixelFormat::ScRgb if index == 0 => {
                let light = scrgb(shape, rgb, execution)?;
                fill::<8>(plane, |x, y| bytemuck::must_cast(light[y * shape.width() + x]));
            }
            PixelFormat::ScRgb => {}
        }
    }
    Ok(())
}

fn fill<const BYTES: usize>(
    mut plane: PlaneMut<'_, u8>,
    element: impl Fn(usize, usize) -> [u8; BYTES],
) {
    for y in 0..plane.height() {
        for (x, bytes) in plane.row_mut(y).as_chunks_mut().0.iter_mut().enumerate() {
            *bytes = element(x, y);
        }
    }
}

fn scrgb(
    shape: Shape,
    rgb: impl Fn(usize, usize) -> [u16; 3],
    execution: Execution,
) -> Result<Vec<[f16; 4]>> {
    let (width, height) = (shape.width(), shape.height());
    let pixels = (0..width * height).map(|i| rgb(i % width, i / width));
    let codes: Vec<_> = pixels.map(|[r, g, b]| [r, g, b, u16::MAX]).collect();
    let mut light = vec![[f16::ZERO; 4]; codes.len()];
    let target = PlaneMut::packed(&mut light, width, height)?;
    present::pq_to_scrgb(Plane::packed(&codes, width, height)?, target, execution)?;
    Ok(light)
}

/// The R'G'B' codes of a pixel. This is our own step, so no `Arithmetic` applies.
pub(super) fn rgb(
    [luma, cb, cr]: &[Image; 3],
    chroma: Chroma,
    x: usize,
    y: usize,
    weights: &RgbWeights,
) -> [u16; 3] {
    let centred = |plane: &Image, x: usize, y: usize| {
        let sample = plane.samples[y * plane.width + x];
        (if sample > 0.0 { sample.min(1.0) } else { 0.0 }) - 0.5
    };
    let far = |pixel: usize, samples: usize| match pixel % 2 {
        0 => (pixel / 2).saturating_sub(1),
        _ => (pixel / 2 + 1).min(samples - 1),
    };
    let [cb, cr] = [cb, cr].map(|plane| {
        let at = |x, y| centred(plane, x, y) + weights.chroma_offset;
        if chroma == Chroma::Yuv444 {
            return at(x, y);
        }
        let [near_weight, far_weight] = weights.upsampling[x % 2];
        let in_row = |y| at(x / 2, y) * near_weight + at(far(x, plane.width), y) * far_weight;
        in_row(y / 2) * 3.0 + in_row(far(y, plane.height))
    });
    let luma = (centred(luma, x, y) + weights.luma_offset) * weights.luma_gain;
    let differences = [
        weights.cr_to_red * cr,
        weights.cb_to_green * cb + weights.cr_to_green * cr,
        weights.cb_to_blue * cb,
    ];
    differences.map(|d| (luma + d).clamp(0.0, weights.white).round_ties_even() as u16)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::pyrowave::{BitDepth, Matrix, Range};

    fn convert(codes: [u32; 3], bits: u8, range: Range, matrix: Matrix) -> [u16; 3] {
        let colour =
            Colour { bit_depth: BitDepth::new(bits).ok(), range, matrix, ..Colour::default() };
        let top = ((1 << bits) - 1) as f32;
        let image = |code| Image { width: 1, height: 1, samples: vec![code as f32 / top] };
        rgb(&codes.map(image), Chroma::Yuv444, 0, 0, &RgbWeights::new(colour, PixelFormat::Rgba16))
    }

    #[test]
    fn black_and_white_are_exact_and_grey_is_neutral() {
        for bits in 8..=16 {
            let (step, top) = (1 << (bits - 8), (1 << bits) - 1);
            let levels = [(Range::Full, 0, top), (Range::Limited, 16 * step, 235 * step)];
            for (range, black, white) in levels {
                for matrix in [Matrix::Bt601, Matrix::Bt709, Matrix::Bt2020] {
                    let grey = |y| convert([y, 128 * step, 128 * step], bits, range, matrix);
                    assert_eq!([grey(black), grey(white)], [[0; 3], [65535; 3]], "{bits} bits");
                    let [r, g, b] = grey(100 * step);
                    assert!(r == g && g == b, "{bits} bits");
                }
            }
        }
    }

    /// The codes of red, green and blue, worked out from the equations of the standards.
    #[test]
    fn the_primaries_come_back_within_their_rounding() {
        use {Matrix::*, Range::*};
        for (matrix, range, bits, primaries) in [
            (Bt601, Limited, 8, [[81, 90, 240], [145, 54, 34], [41, 240, 110]]),
            (Bt709, Limited, 8, [[63, 102, 240], [173, 42, 26], [32, 240, 118]]),
            (Bt709, Limited, 10, [[250, 409, 960], [691, 167, 105], [127, 960, 471]]),
            (Bt709, Full, 8, [[54, 99, 255], [182, 30, 12], [18, 255, 116]]),
            (Bt2020, Limited, 10, [[294, 387, 960], [658, 189, 100], [116, 960, 476]]),
            (Bt2020, Limited, 12, [[1177, 1548, 3840], [2632, 756, 400], [464, 3840, 1904]]),
            (Bt2020, Full, 10, [[269, 369, 1023], [694, 143, 42], [61, 1023, 471]]),
        ] {
            for (lit, codes) in primaries.into_iter().enumerate() {
                let found = convert(codes, bits, range, matrix);
                let mut exact = [0; 3];
                exact[lit] = u16::MAX;
                // Half a code of Y' and of a colour difference are under two codes of R', G' or B'.
                let is_near = |c: usize| found[c].abs_diff(exact[c]) < 1 << (17 - bits);
                assert!((0..3).all(is_near), "{codes:?} gives {found:?}");
            }
        }
    }
}
