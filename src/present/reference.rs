//! The fragment shaders, one invocation for each pixel.

use std::array::from_fn;

use half::f16;

use super::pass::{Shader, Stripe};
use super::pixel::{Pixels, PixelsMut};
use super::pq::{BT2020_TO_BT709, pq_to_linear};
use super::{Pixel, Rgb10A2};
use crate::{Arithmetic, Plane, sample};

type Colour = [f32; 4];

const RGB10A2_BITS: [u32; 4] = [10, 10, 10, 2];

/// Runs `fragment` at each x and y, and stores its colour.
pub(super) fn draw<T: Pixel>(
    mut stripe: Stripe<'_, T>,
    alu: Arithmetic,
    fragment: impl Fn(usize, usize) -> Colour,
) {
    for y in 0..stripe.rows.height() {
        let row = stripe.rows.row_mut(y);
        for x in 0..row.len() {
            store(T::view_mut(row), x, fragment(x, stripe.top + y), alu);
        }
    }
}

pub(super) fn attribute<T: Pixel>(stripe: Stripe<'_, T>, alu: Arithmetic) {
    let [width, height] = stripe.size;
    draw(stripe, alu, |x, y| [interpolate(x, width, 1), interpolate(y, height, 1), 0.0, 1.0]);
}

pub(super) fn shade<S: Pixel, T: Pixel>(
    shader: Shader,
    source: Plane<'_, S>,
    stripe: Stripe<'_, T>,
    alu: Arithmetic,
) {
    let (from, to) = ([source.width(), source.height()], stripe.size);
    let texel = |x, y| load(S::view(source.row(y)), x);
    draw(stripe, alu, |x, y| {
        let colour = if from == to {
            texel(x, y)
        } else {
            let position = [interpolate(x, to[0], from[0]), interpolate(y, to[1], from[1])];
            sample::bilinear(from.map(|side| side as u32), position, alu, texel)
        };
        match shader {
            Shader::Copy { scale: 1.0 } => colour,
            Shader::Copy { scale } => {
                from_fn(|c| alu.mul(colour[c], [scale, scale, scale, 1.0][c]))
            }
            Shader::PqToScrgb => pq_to_scrgb(colour, alu),
        }
    });
}

/// The value at the centre of `pixel`, of something that goes from 0 to `span` over `pixels`.
fn interpolate(pixel: usize, pixels: usize, span: usize) -> f32 {
    ((pixel as f64 + 0.5) * span as f64 / pixels as f64) as f32
}

fn pq_to_scrgb([r, g, b, alpha]: Colour, alu: Arithmetic) -> Colour {
    let [r, g, b] = [r, g, b].map(|code| pq_to_linear(code, alu));
    let [r, g, b] =
        BT2020_TO_BT709.map(|[m0, m1, m2]| alu.mul_add(b, m2, alu.mul_add(r, m0, alu.mul(g, m1))));
    [r, g, b, alpha]
}

fn load(row: Pixels<'_>, x: usize) -> Colour {
    let unorm = |code: u16, bits: u32| f32::from(code) / ((1 << bits) - 1) as f32;
    match row {
        Pixels::F32(row) => row[x],
        Pixels::F16(row) => row[x].map(f16::to_f32),
        Pixels::Unorm8(row) => row[x].map(|code| unorm(code.into(), 8)),
        Pixels::Unorm16(row) => row[x].map(|code| unorm(code, 16)),
        Pixels::Rgb10A2(row) => from_fn(|c| unorm(row[x].codes()[c], RGB10A2_BITS[c])),
    }
}

fn store(row: PixelsMut<'_>, x: usize, colour: Colour, alu: Arithmetic) {
    match row {
        PixelsMut::F32(row) => row[x] = colour,
        PixelsMut::F16(row) => row[x] = colour.map(|value| alu.store_half(value)),
        PixelsMut::Unorm8(row) => row[x] = colour.map(|value| alu.store_unorm(value, 8) as u8),
        PixelsMut::Unorm16(row) => row[x] = colour.map(|value| alu.store_unorm(value, 16)),
        PixelsMut::Rgb10A2(row) => {
            row[x] = Rgb10A2::from_codes(from_fn(|c| alu.store_unorm(colour[c], RGB10A2_BITS[c])));
        }
    }
}
