//! The forward 9/7 transform in plain f32, which splits an error into bands.

use crate::bitstream::wavelet::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};
use crate::pyrowave::Shape;
use crate::pyrowave::decode::reference::Image;

/// The side of the tiles in which a GPU makes a level's output.
pub(super) const TILE: usize = 32;

/// How far a pass reads beyond the samples that it makes.
pub(super) const APRON: usize = 4;

/// The size of a plane before its crop.
pub(super) fn coded_size(shape: Shape, plane: usize) -> (usize, usize) {
    let (width, height) = shape.band_size(shape.last_level(plane));
    (2 * width, 2 * height)
}

/// The four bands of an image of even sides, still interleaved. A NaN spreads to what it touches.
pub(super) fn analyse(mut image: Image) -> Image {
    let Image { width, height, .. } = image;
    // Each step changes every other sample, from the first that is named here.
    let steps = [(1, ALPHA), (0, BETA), (1, GAMMA), (0, DELTA)];
    let neighbours =
        |at: usize, len: usize| [at.abs_diff(1), if at + 1 < len { at + 1 } else { at - 1 }];
    for (first, factor) in steps {
        for y in (first..height).step_by(2) {
            let (before, rest) = image.samples.split_at_mut(y * width);
            let (row, after) = rest.split_at_mut(width);
            let [above, below] = neighbours(y, height)
                .map(|other| if other < y { &before[other * width..] } else { &*after });
            for ((sample, above), below) in row.iter_mut().zip(above).zip(below) {
                *sample += factor * (above + below);
            }
        }
    }
    for (row, scale) in image.samples.chunks_mut(width).zip([INV_K, K].into_iter().cycle()) {
        for (first, factor) in steps {
            let mut x = first;
            while x < width {
                let [left, right] = neighbours(x, width);
                row[x] += factor * (row[left] + row[right]);
                x += 2;
            }
        }
        for pair in row.as_chunks_mut().0 {
            *pair = [pair[0] * (scale * INV_K), pair[1] * (scale * K)];
        }
    }
    image
}

/// The LL band of interleaved ones.
pub(super) fn low_band(bands: &Image) -> Image {
    let rows = bands.samples.chunks(bands.width).step_by(2);
    let samples = rows.flat_map(|row| row.iter().step_by(2)).copied().collect();
    Image { width: bands.width / 2, height: bands.height / 2, samples }
}

/// About the root of the energy that a coefficient of 1 adds to its level's output.
pub(super) fn weight(kind: usize) -> f32 {
    [2.0, 1.0, 1.0, 0.5][kind]
}

/// `image` cut or extended to a size. New samples are `fill`, or without it a mirror.
pub(super) fn resize(image: &Image, (width, height): (usize, usize), fill: Option<f32>) -> Image {
    let fold = |at: usize, len: usize| (at % (2 * len)).min(2 * len - 1 - at % (2 * len));
    let mut samples = Vec::with_capacity(width * height);
    for y in 0..height {
        let row = &image.samples[fold(y, image.height) * image.width..][..image.width];
        let kept = if y < image.height { width.min(image.width) } else { 0 };
        samples.extend(&row[..kept]);
        samples.extend((kept..width).map(|x| fill.unwrap_or_else(|| row[fold(x, image.width)])));
    }
    Image { width, height, samples }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::rng::Rng;
    use crate::{Execution, Result, idwt};

    #[test]
    fn analysis_undoes_synthesis() -> Result<()> {
        let mut rng = Rng::new(1);
        let bands = [(); 4].map(|()| Image {
            width: 5,
            height: 19,
            samples: (0..95).map(|_| rng.within(0..=100) as f32).collect(),
        });
        let mut picture = Image::zeros((10, 38));
        let planes = [bands[0].plane()?, bands[1].plane()?, bands[2].plane()?, bands[3].plane()?];
        idwt::level(planes, idwt::Shift::None, picture.plane_mut()?, Execution::default())?;
        for (at, sample) in analyse(picture).samples.iter().enumerate() {
            let (x, y) = (at % 10, at / 10);
            assert_eq!(sample.round(), bands[x % 2 + y % 2 * 2].samples[y / 2 * 5 + x / 2]);
        }
        Ok(())
    }
}
