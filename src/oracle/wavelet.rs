//! The 9/7 transform in plain f32, both ways. Without the roundings to f16 it is linear, so it can
//! split an error into bands, and predict what a fault adds to the reference's picture.

use crate::pyrowave::decode::reference::Image;
use crate::wavelet::{ALPHA, BETA, DELTA, GAMMA, INV_K, K};

/// How far a pass reads beyond the samples that it makes.
pub(super) const APRON: usize = 4;

/// What a pass reads beyond the end of its interleaved samples.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Extension {
    /// The right one.
    Mirror,
    RepeatingMirror,
    Clamp,
    /// The same two, applied after the scaling by K.
    LateRepeatingMirror,
    LateClamp,
    Zero,
    Wrap,
    BandMirror,
    BandRepeatingMirror,
    BandClamp,
}

impl Extension {
    pub(super) const ALL: [Self; 10] = [
        Self::Mirror,
        Self::BandRepeatingMirror,
        Self::BandClamp,
        Self::BandMirror,
        Self::RepeatingMirror,
        Self::Clamp,
        Self::LateRepeatingMirror,
        Self::LateClamp,
        Self::Zero,
        Self::Wrap,
    ];

    pub(super) fn describe(self) -> &'static str {
        match self {
            Self::Mirror => "a mirror",
            Self::RepeatingMirror | Self::LateRepeatingMirror => {
                "a mirror that repeats the edge sample"
            }
            Self::Clamp | Self::LateClamp => "the edge sample",
            Self::Zero => "zeros",
            Self::Wrap => "the opposite edge",
            Self::BandMirror => "each band's own mirror, which never repeats the edge texel",
            Self::BandRepeatingMirror => {
                "each band's own mirror, which always repeats the edge texel"
            }
            Self::BandClamp => "each band's edge texel",
        }
    }

    fn read(self, line: &[f32], at: isize) -> f32 {
        let len = line.len() as isize;
        let fold = |at: isize, len: isize, repeat: isize| {
            if at < 0 { -at - repeat } else { at.min(2 * len - 2 + repeat - at) }
        };
        let in_band = |texel: isize| 2 * texel + (at & 1);
        let index = match self {
            _ if (0..len).contains(&at) => at,
            Self::Zero => return 0.0,
            Self::Mirror => fold(at, len, 0),
            Self::RepeatingMirror | Self::LateRepeatingMirror => fold(at, len, 1),
            Self::Clamp | Self::LateClamp => at,
            Self::Wrap => at.rem_euclid(len),
            Self::BandMirror => in_band(fold(at >> 1, len / 2, 0)),
            Self::BandRepeatingMirror => in_band(fold(at >> 1, len / 2, 1)),
            Self::BandClamp => in_band((at >> 1).clamp(0, len / 2 - 1)),
        };
        let index = index.clamp(0, len - 1);
        let scale = |at: isize| if at & 1 == 0 { K } else { INV_K };
        let is_late = matches!(self, Self::LateRepeatingMirror | Self::LateClamp);
        line[index as usize] * if is_late { scale(index) / scale(at) } else { 1.0 }
    }
}

/// What a level reads beyond its borders, and beyond each 32x32 tile in place of its neighbours.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) struct Edges {
    pub(super) border: Extension,
    pub(super) seam: Option<Extension>,
    /// Where those two apply: left and right, then top and bottom. Elsewhere all is well.
    pub(super) sides: [[bool; 2]; 2],
}

impl Edges {
    pub(super) const RIGHT: Self =
        Self { border: Extension::Mirror, seam: None, sides: [[true; 2]; 2] };
}

/// One level's output from its LL, HL, LH and HH bands of `size`. An absent band is zeros.
pub(super) fn synthesise(
    bands: [Option<&Image>; 4],
    (width, height): (usize, usize),
    edges: Edges,
) -> Image {
    let mut image = Image::zeros((2 * width, 2 * height));
    for (kind, band) in bands.into_iter().enumerate() {
        for (y, row) in band.iter().flat_map(|band| band.samples.chunks(width)).enumerate() {
            let start = (2 * y + kind / 2) * 2 * width + kind % 2;
            image.samples[start..].iter_mut().step_by(2).zip(row).for_each(|(to, &x)| *to = x);
        }
    }
    both_ways(image, edges, |line| {
        scale(line, [K, INV_K]);
        for (step, factor) in [DELTA, GAMMA, BETA, ALPHA].into_iter().enumerate() {
            lift(line, 2 - step % 2, -factor);
        }
    })
}

/// The four bands of an image of even sides, still interleaved. A NaN spreads to what it touches.
pub(super) fn analyse(image: Image) -> Image {
    both_ways(image, Edges::RIGHT, |line| {
        for (step, factor) in [ALPHA, BETA, GAMMA, DELTA].into_iter().enumerate() {
            lift(line, 1 + step % 2, factor);
        }
        scale(line, [INV_K, K]);
    })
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

fn scale(line: &mut [f32], [even, odd]: [f32; 2]) {
    for pair in line.as_chunks_mut().0 {
        *pair = [pair[0] * even, pair[1] * odd];
    }
}

fn lift(line: &mut [f32], first: usize, factor: f32) {
    for at in (first..line.len() - 1).step_by(2) {
        line[at] += factor * (line[at - 1] + line[at + 1]);
    }
}

fn both_ways(image: Image, edges: Edges, pass: impl Fn(&mut [f32])) -> Image {
    let transposed = along_rows_and_transpose(&image, edges, 0, &pass);
    along_rows_and_transpose(&transposed, edges, 1, &pass)
}

fn along_rows_and_transpose(
    image: &Image,
    edges: Edges,
    axis: usize,
    pass: &impl Fn(&mut [f32]),
) -> Image {
    // Rows are written out this many at a time, to fill whole cache lines.
    const BATCH: usize = 16;
    let Image { width, height, .. } = *image;
    let tile = if edges.seam.is_some() { 32 } else { width };
    let mut output = Image::zeros((height, width));
    let (mut padded, mut batch) = (Vec::new(), Vec::new());
    for (index, rows) in image.samples.chunks(BATCH * width).enumerate() {
        batch.clear();
        for row in rows.chunks(width) {
            for (start, own) in (0isize..).step_by(tile).zip(row.chunks(tile)) {
                let beyond = |at: isize| match edges.seam {
                    _ if !edges.sides[axis][usize::from(at > 0)] => {
                        Extension::Mirror.read(row, start + at)
                    }
                    Some(seam) if (0..width as isize).contains(&(start + at)) => seam.read(own, at),
                    Some(seam) if seam == edges.border => seam.read(own, at),
                    _ => edges.border.read(row, start + at),
                };
                padded.clear();
                padded.extend((-(APRON as isize)..0).map(beyond));
                padded.extend(own);
                padded.extend((own.len() as isize..).take(APRON).map(beyond));
                pass(&mut padded);
                batch.extend(&padded[APRON..][..own.len()]);
            }
        }
        for (x, column) in output.samples.chunks_mut(height).enumerate() {
            let from = batch[x..].iter().step_by(width);
            column[index * BATCH..].iter_mut().zip(from).for_each(|(to, &sample)| *to = sample);
        }
    }
    output
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::cases::rng::Rng;

    #[test]
    fn analysis_undoes_synthesis() {
        let mut rng = Rng::new(1);
        let bands = [(); 4].map(|()| Image {
            width: 5,
            height: 19,
            samples: (0..95).map(|_| rng.within(0..=100) as f32).collect(),
        });
        let found = analyse(synthesise(bands.each_ref().map(Some), (5, 19), Edges::RIGHT));
        for (at, sample) in found.samples.iter().enumerate() {
            let (x, y) = (at % 10, at / 10);
            assert_eq!(sample.round(), bands[x % 2 + y % 2 * 2].samples[y / 2 * 5 + x / 2]);
        }
    }
}
