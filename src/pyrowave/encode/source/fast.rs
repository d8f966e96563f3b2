//! Samples from pixels, a row at a time. The loops are plain, so that the compiler vectorises them.

use super::layout::{Codes, Layout, Mix};
use crate::pyrowave::encode::dwt::UNIT;
use crate::pyrowave::{Siting, SourcePicture};
use crate::simd::{FullWidth, FullWidthKernel, Isa, Lookahead};

/// How many chroma samples are made at once from full-size ones.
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
    if let Some(&last) = inside.last() {
        beyond.fill(last);
    }
    ahead
}

/// The pixels of the same columns two rows down. Of chroma from two rows of RGB, it is the lower.
fn below(
    picture: &SourcePicture<'_>,
    layout: &Layout,
    (x, y): (usize, usize),
    len: usize,
    width: usize,
) -> Lookahead {
    let (plane, rows) = match layout {
        Layout::Codes(codes) => (&picture.planes[codes.plane], 1),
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
            Layout::Codes(codes) => {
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
