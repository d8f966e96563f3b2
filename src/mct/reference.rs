//! The colour transforms with one GPU thread for each pixel.

use std::array::from_fn;

use super::transform::{CB_IN_BLUE, CB_IN_GREEN, CR_IN_GREEN, CR_IN_RED, ICT, Rounding, Transform};
use crate::Arithmetic;

type Pixel = [f32; 3];

/// Runs `thread` once for each position in the planes.
pub(super) fn dispatch([p0, p1, p2]: [&mut [f32]; 3], thread: impl Fn(Pixel) -> Pixel) {
    for id in 0..p0.len() {
        [p0[id], p1[id], p2[id]] = thread([p0[id], p1[id], p2[id]]);
    }
}

pub(super) fn transform(transform: Transform, planes: [&mut [f32]; 3], alu: Arithmetic) {
    dispatch(planes, |pixel| match transform {
        Transform::ForwardRct => forward_rct(pixel, alu),
        Transform::ForwardIct => forward_ict(pixel, alu),
        Transform::InverseRct(addends) => add(inverse_rct(pixel, alu), addends, alu),
        Transform::InverseIct(addends) => add(inverse_ict(pixel, alu), addends, alu),
    });
}

/// One row of the grid. `pixels` is empty below the source.
pub(super) fn deinterleave(
    pixels: &[[u8; 3]],
    offset: i32,
    [luma, cb, cr]: [&mut [f32]; 3],
    alu: Arithmetic,
) {
    for x in 0..luma.len() {
        let rgb = match pixels.get(x) {
            Some(pixel) => pixel.map(|byte| i32::from(byte).wrapping_sub(offset) as f32),
            None => [-(offset as f32); 3],
        };
        [luma[x], cb[x], cr[x]] = forward_rct(rgb, alu);
    }
}

fn forward_rct([r, g, b]: Pixel, alu: Arithmetic) -> Pixel {
    let sum = alu.add(alu.mul_add(2.0, g, r), b);
    [alu.mul(sum, 0.25).floor(), alu.sub(b, g), alu.sub(r, g)]
}

fn inverse_rct([y, cb, cr]: Pixel, alu: Arithmetic) -> Pixel {
    let g = alu.sub(y, alu.mul(alu.add(cr, cb), 0.25).floor());
    [alu.add(cr, g), g, alu.add(cb, g)]
}

fn forward_ict([r, g, b]: Pixel, alu: Arithmetic) -> Pixel {
    ICT.map(|[wr, wg, wb]| alu.mul_add(wb, b, alu.mul_add(wr, r, alu.mul(wg, g))))
}

fn inverse_ict([y, cb, cr]: Pixel, alu: Arithmetic) -> Pixel {
    let green_chroma = alu.mul_add(cr, CR_IN_GREEN, alu.mul(cb, CB_IN_GREEN));
    [alu.mul_add(cr, CR_IN_RED, y), alu.add(green_chroma, y), alu.mul_add(cb, CB_IN_BLUE, y)]
}

pub(super) fn forward_ict_pinned([r, g, b]: Pixel, alu: Arithmetic) -> Pixel {
    ICT.map(|[wr, wg, wb]| alu.fma(wb, b, alu.fma(wr, r, alu.mul(wg, g))))
}

pub(super) fn inverse_ict_pinned(
    [y, cb, cr]: Pixel,
    rounding: Rounding,
    addends: Pixel,
    alu: Arithmetic,
) -> Pixel {
    let green = alu.fma(cr, CR_IN_GREEN, alu.fma(cb, CB_IN_GREEN, y));
    let rgb = [alu.fma(cr, CR_IN_RED, y), green, alu.fma(cb, CB_IN_BLUE, y)];
    match rounding {
        Rounding::None => add(rgb, addends, alu),
        // The original rounds by way of an integer, so its zeros are always positive.
        Rounding::NearestEven => add(rgb.map(|x| x.round_ties_even() + 0.0), addends, alu),
    }
}

fn add(pixel: Pixel, addends: Pixel, alu: Arithmetic) -> Pixel {
    from_fn(|plane| alu.add(pixel[plane], addends[plane]))
}
