//! Samples from pixels, a row at a time. The loops are plain, so that the compiler vectorises them.

use super::layout::{Codes, Layout, MatrixChange, Mix};
use crate::pyrowave::encode::dwt::UNIT;
use crate::pyrowave::{Siting, SourcePicture};
use crate::simd::{FullWidth, FullWidthKernel, Isa, Lookahead};

/// How many chroma samples are resampled at once.
const PIECE: usize = 256;

pub(super) fn read(
    isa: Isa,
    picture: &SourcePicture<'_>,
    component: usize,
    layout: &Layout,
    (x, y): (usize, usize),
    samples: &mut [i16],
) -> Lookahead {
    let (width, height) = picture.shape.plane_size(component);
    let (x, y) = (x.min(width - 1), y.min(height - 1));
    let (inside, beyond) = samples.split_at_mut(samples.len().min(width - x));
    let is_halved = width != picture.shape.width();
    let ahead = below(picture, layout, (x, y), inside.len(), width);
    isa.run_full_width(Row { picture, layout, is_halved, x, y, samples: inside });
    if let Layout::Bt601(change) = *layout {
        let is_finer = width != picture.shape.plane_size(1).0;
        isa.run_full_width(CorrectRow { picture, change, is_finer, x, y, samples: inside });
    }
    if let Some(&last) = inside.last() {
        beyond.fill(last);
    }
    ahead
}

/// The pixels to prefetch: those of the same columns two rows down. Where a row of chroma comes from
/// two rows of RGB, they are of the lower one.
fn below(
    picture: &SourcePicture<'_>,
    layout: &Layout,
    (x, y): (usize, usize),
    len: usize,
    width: usize,
) -> Lookahead {
    let (plane, rows) = match layout {
        Layout::Codes(codes) | Layout::Bt601(MatrixChange { own: codes, .. }) => {
            (&picture.planes[codes.plane], 1)
        }
        Layout::Rgb(_) => (&picture.planes[0], picture.shape.width() / width),
    };
    let bytes = plane.width() / width;
    let y = (rows * (y + 3) - 1).min(plane.height() - 1);
    Lookahead::over(&plane.row(y)[bytes * x..][..bytes * len])
}

struct Row<'a> {
    picture: &'a SourcePicture<'a>,
    layout: &'a Layout,
    is_halved: bool,
    x: usize,
    y: usize,
    samples: &'a mut [i16],
}

impl FullWidthKernel for Row<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, _: S) {
        let Self { picture, layout, is_halved, x, y, samples } = self;
        match *layout {
            Layout::Codes(codes) | Layout::Bt601(MatrixChange { own: codes, .. }) => {
                from_codes(picture.planes[codes.plane].row(y), codes, x, samples)
            }
            Layout::Rgb(mix) if is_halved => from_four_pixels(picture, mix, (x, y), samples),
            Layout::Rgb(mix) => from_rgb(picture.planes[0].row(y), mix, x, samples),
        }
    }
}

/// Sets each sample to `convert` of an element of `N` bytes, from element `x` on.
#[inline(always)]
fn map<const N: usize>(
    row: &[u8],
    x: usize,
    samples: &mut [i16],
    convert: impl Fn([u8; N]) -> i16,
) {
    for (sample, &element) in samples.iter_mut().zip(&row.as_chunks().0[x..]) {
        *sample = convert(element);
    }
}

#[inline(always)]
fn from_codes(row: &[u8], codes: Codes, x: usize, samples: &mut [i16]) {
    const MIDDLE: i16 = UNIT as i16 / 2;
    let largest = (1 << codes.depth.bits()) - 1;
    let byte = |code: u8| i16::from(code) * (UNIT / 255) as i16 - MIDDLE;
    let word = |stored: u16| {
        let code = u32::from(stored >> codes.shift).min(largest);
        ((code * codes.gain + (1 << 16)) >> 17) as i16 - MIDDLE
    };
    match (largest, codes.of_pair) {
        (255, None) => map(row, x, samples, |[code]| byte(code)),
        (255, Some(which)) => {
            map(row, x, samples, |pair| byte((u16::from_le_bytes(pair) >> (8 * which)) as u8));
        }
        (_, None) => map(row, x, samples, |code| word(u16::from_le_bytes(code))),
        (_, Some(which)) => {
            map(row, x, samples, |pair| word((u32::from_le_bytes(pair) >> (16 * which)) as u16));
        }
    }
}

#[inline(always)]
fn from_rgb(row: &[u8], mix: Mix, x: usize, samples: &mut [i16]) {
    let [a, b, c] = mix.weights.map(i32::from);
    let mixed = |first: i32, second: i32, third: i32| {
        ((a * first + b * second + c * third + mix.offset) >> mix.shift) as i16
    };
    if mix.is_deep {
        map(row, x, samples, |pixel| {
            let channel =
                |index: u32| i32::from((u64::from_le_bytes(pixel) >> (16 * index)) as u16);
            mixed(channel(0), channel(1), channel(2))
        });
    } else {
        map(row, x, samples, |pixel| {
            let pixel = i32::from_le_bytes(pixel);
            mixed(pixel & 255, pixel >> 8 & 255, pixel >> 16 & 255)
        });
    }
}

#[inline(always)]
fn from_four_pixels(
    picture: &SourcePicture<'_>,
    mix: Mix,
    (x, y): (usize, usize),
    samples: &mut [i16],
) {
    // Each row begins with the two pixels to the left of the piece.
    let mut rows = [[0; 2 + 2 * PIECE]; 2];
    for (x, piece) in (x..).step_by(PIECE).zip(samples.chunks_mut(PIECE)) {
        let missing = if x == 0 { 2 } else { 0 };
        for (y, row) in (2 * y..).zip(&mut rows) {
            let pixels = picture.planes[0].row(y);
            from_rgb(pixels, mix, 2 * x + missing - 2, &mut row[missing..2 + 2 * piece.len()]);
            if x == 0 {
                row[1] = row[2];
            }
        }
        let [upper, lower] = &mut rows;
        upper.iter_mut().zip(&*lower).for_each(|(upper, lower)| *upper = (*upper + lower) >> 1);
        let pairs = upper.as_chunks::<2>().0;
        let is_left = picture.colour.siting == Siting::Left;
        for ((sample, &[_, before]), &[even, odd]) in piece.iter_mut().zip(pairs).zip(&pairs[1..]) {
            // The 3 also makes up for rounding down above.
            *sample = (if is_left { before } else { odd } + 2 * even + odd + 3) >> 2;
        }
    }
}

/// Turns a part of a row of BT.601 samples into BT.709.
struct CorrectRow<'a> {
    picture: &'a SourcePicture<'a>,
    change: MatrixChange,
    /// Whether the row has two samples for each of chroma.
    is_finer: bool,
    x: usize,
    y: usize,
    samples: &'a mut [i16],
}

impl FullWidthKernel for CorrectRow<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, _: S) {
        const MIDDLE: i16 = UNIT as i16 / 2;
        let Self { picture, change, is_finer, x, y, samples } = self;
        let mut corrections = [0; 2 * PIECE + 2];
        for (x, piece) in (x..).step_by(2 * PIECE).zip(samples.chunks_mut(2 * PIECE)) {
            let corrections = if is_finer {
                let pairs = (x % 2 + piece.len()).div_ceil(2);
                let pairs = &mut corrections.as_chunks_mut().0[..pairs];
                interpolate_corrections(picture, change, (x / 2, y), pairs);
                &corrections[x % 2..]
            } else {
                find_corrections(picture, change, (x, y), &mut corrections[..piece.len()]);
                &corrections[..]
            };
            for (sample, correction) in piece.iter_mut().zip(corrections) {
                *sample = (*sample + correction).clamp(-MIDDLE, MIDDLE);
            }
        }
    }
}

/// The corrections at the chroma samples from column `x` of row `y` on.
#[inline(always)]
fn find_corrections(
    picture: &SourcePicture<'_>,
    change: MatrixChange,
    (x, y): (usize, usize),
    corrections: &mut [i16],
) {
    let chroma = &mut [0; 2 * PIECE][..corrections.len()];
    corrections.fill(0);
    for (codes, weight) in change.chroma.into_iter().zip(change.weights) {
        from_codes(picture.planes[codes.plane].row(y), codes, x, chroma);
        for (correction, sample) in corrections.iter_mut().zip(&*chroma) {
            let product = i32::from(sample - change.grey) * i32::from(weight);
            *correction += ((product + (1 << 14)) >> 15) as i16;
        }
    }
}

/// The corrections for pairs of pixels in luma row `y`, from the pair of chroma column `x` on.
#[inline(always)]
fn interpolate_corrections(
    picture: &SourcePicture<'_>,
    change: MatrixChange,
    (x, y): (usize, usize),
    pairs: &mut [[i16; 2]],
) {
    let (width, height) = picture.shape.plane_size(1);
    let other_y = if y % 2 == 0 { (y / 2).saturating_sub(1) } else { (y / 2 + 1).min(height - 1) };
    // Each row has one more column on both sides, which repeats its neighbour at the picture's edge.
    let (first, end) = (x.saturating_sub(1), width.min(x + pairs.len() + 1));
    let (inside, mut rows) = (first + 1 - x..end + 1 - x, [[0; PIECE + 3]; 2]);
    for (y, row) in [y / 2, other_y].into_iter().zip(&mut rows) {
        find_corrections(picture, change, (first, y), &mut row[inside.clone()]);
        (row[0], row[pairs.len() + 1]) = (row[inside.start], row[inside.end - 1]);
    }
    let [near, far] = &mut rows;
    near.iter_mut().zip(&*far).for_each(|(near, far)| *near = 3 * *near + far);
    let (of_left, of_right) = if picture.colour.siting == Siting::Left { (0, 2) } else { (1, 1) };
    let columns = near.iter().zip(&near[1..]).zip(&near[2..]);
    for (pair, ((left, own), right)) in pairs.iter_mut().zip(columns) {
        *pair = [
            (of_left * left + (4 - of_left) * own + 8) >> 4,
            (of_right * right + (4 - of_right) * own + 8) >> 4,
        ];
    }
}
