//! The definition of each pixel format's samples, one at a time.

use super::layout::{Codes, Layout, MatrixChange, Mix};
use crate::pyrowave::encode::dwt::UNIT;
use crate::pyrowave::{Siting, SourcePicture};

pub(super) fn read(
    picture: &SourcePicture<'_>,
    component: usize,
    layout: &Layout,
    (left, y): (usize, usize),
    samples: &mut [i16],
) {
    let (width, height) = picture.shape.plane_size(component);
    for (x, sample) in (left..).zip(samples) {
        let (x, y) = (x.min(width - 1), y.min(height - 1));
        *sample = match layout {
            Layout::Codes(codes) => from_code(picture, codes, x, y),
            Layout::Bt601(change) => from_bt601(picture, change, component, x, y),
            Layout::Rgb(mix) if width == picture.shape.width() => from_rgb(picture, mix, x, y),
            Layout::Rgb(mix) => {
                let first = match picture.colour.siting {
                    Siting::Centre => 2 * x + 1,
                    Siting::Left => (2 * x).saturating_sub(1),
                };
                let column = |x| {
                    (from_rgb(picture, mix, x, 2 * y) + from_rgb(picture, mix, x, 2 * y + 1)) >> 1
                };
                (column(first) + 2 * column(2 * x) + column(2 * x + 1) + 3) >> 2
            }
        } as i16;
    }
}

fn element(row: &[u8], index: usize, is_deep: bool) -> u32 {
    if is_deep {
        u16::from_le_bytes([row[2 * index], row[2 * index + 1]]).into()
    } else {
        row[index].into()
    }
}

fn from_code(picture: &SourcePicture<'_>, codes: &Codes, x: usize, y: usize) -> i32 {
    let (row, bits) = (picture.planes[codes.plane].row(y), codes.depth.bits());
    let stored = element(row, codes.of_pair.map_or(x, |which| 2 * x + which), bits > 8);
    let code = (stored >> codes.shift).min((1 << bits) - 1);
    ((code * codes.gain + (1 << 16)) >> 17) as i32 - UNIT / 2
}

fn from_bt601(
    picture: &SourcePicture<'_>,
    change: &MatrixChange,
    component: usize,
    x: usize,
    y: usize,
) -> i32 {
    let correction_at = |x, y| -> i32 {
        let term = |which: usize| {
            let chroma = from_code(picture, &change.chroma[which], x, y) - i32::from(change.grey);
            (chroma * i32::from(change.weights[which]) + (1 << 14)) >> 15
        };
        term(0) + term(1)
    };
    let (width, height) = picture.shape.plane_size(1);
    let correction = if picture.shape.plane_size(component).0 == width {
        correction_at(x, y)
    } else {
        // The chroma sample on the other side of a pixel from its own.
        let beside = |pixel: usize, len: usize| match pixel % 2 {
            0 => (pixel / 2).saturating_sub(1),
            _ => (pixel / 2 + 1).min(len - 1),
        };
        let column = |x| 3 * correction_at(x, y / 2) + correction_at(x, beside(y, height));
        let quarters_beside = match picture.colour.siting {
            Siting::Centre => 1,
            Siting::Left => 2 * (x % 2) as i32,
        };
        let sum =
            (4 - quarters_beside) * column(x / 2) + quarters_beside * column(beside(x, width));
        (sum + 8) >> 4
    };
    (from_code(picture, &change.own, x, y) + correction).clamp(-UNIT / 2, UNIT / 2)
}

fn from_rgb(picture: &SourcePicture<'_>, mix: &Mix, x: usize, y: usize) -> i32 {
    let channel = |index| element(picture.planes[0].row(y), 4 * x + index, mix.is_deep) as i32;
    let sum: i32 = (0..3).map(|index| i32::from(mix.weights[index]) * channel(index)).sum();
    (sum + mix.offset) >> mix.shift
}
