//! The shaders as a pipeline over short runs of f32 pixels: load, shade, store.
//!
//! A vector holds two pixels. A run stays in the first-level cache between the stages.

mod colour;
mod curve;
mod format;
mod resize;

use super::Pixel;
use super::pass::{Shader, Stripe};
use super::pq::BT2020_TO_BT709;
use crate::Plane;
use crate::simd::{Isa, Kernel, LANES, Simd};
use colour::{Colour, RUN, twice};
pub(crate) use curve::light_of_pq_codes;
use resize::Resizer;

#[repr(align(32))]
struct Run([Colour; RUN]);

impl Run {
    fn new() -> Self {
        Self([[0.0; 4]; RUN])
    }

    /// The vectors that hold the first `pixels`.
    fn pairs(&mut self, pixels: usize) -> &mut [[f32; LANES]] {
        &mut self.0.as_flattened_mut().as_chunks_mut().0[..pixels.div_ceil(2)]
    }

    fn shade(&mut self, isa: Isa, shader: Shader, pixels: usize) {
        match shader {
            Shader::Copy { scale: 1.0 } => {}
            Shader::Copy { scale } => isa.run(Scale(self.pairs(pixels), scale)),
            Shader::PqToScrgb => {
                curve::linearize(isa, &mut self.0[..pixels]);
                isa.run(ToBt709(self.pairs(pixels)));
            }
        }
    }

    fn store<T: Pixel>(&self, isa: Isa, target: &mut [T]) {
        format::store(isa, &self.0[..target.len()], T::view_mut(target));
    }
}

pub(super) fn solid<T: Pixel>(isa: Isa, colour: Colour, mut stripe: Stripe<'_, T>) {
    let mut pixel = [T::zeroed()];
    format::store(isa, &[colour], T::view_mut(&mut pixel));
    (0..stripe.rows.height()).for_each(|y| stripe.rows.row_mut(y).fill(pixel[0]));
}

pub(super) fn attribute<T: Pixel>(isa: Isa, mut stripe: Stripe<'_, T>) {
    let [width, height] = stripe.size;
    let centre = |pixel: usize, pixels: usize| ((pixel as f64 + 0.5) / pixels as f64) as f32;
    let across: Vec<f32> = (0..width).map(|x| centre(x, width)).collect();
    let mut run = Run::new();
    for y in 0..stripe.rows.height() {
        let down = centre(stripe.top + y, height);
        for (target, across) in stripe.rows.row_mut(y).chunks_mut(RUN).zip(across.chunks(RUN)) {
            for (colour, &across) in run.0.iter_mut().zip(across) {
                *colour = [across, down, 0.0, 1.0];
            }
            run.store(isa, target);
        }
    }
}

/// Shades a source of the target's size.
pub(super) fn shade<S: Pixel, T: Pixel>(
    isa: Isa,
    shader: Shader,
    source: Plane<'_, S>,
    mut stripe: Stripe<'_, T>,
) {
    let mut run = Run::new();
    for y in 0..stripe.rows.height() {
        shade_row(isa, shader, source.row(stripe.top + y), stripe.rows.row_mut(y), &mut run);
    }
}

fn shade_row<S: Pixel, T: Pixel>(
    isa: Isa,
    shader: Shader,
    source: &[S],
    target: &mut [T],
    run: &mut Run,
) {
    for (target, source) in target.chunks_mut(RUN).zip(source.chunks(RUN)) {
        let (source, pixels) = (S::view(source), target.len());
        if matches!(shader, Shader::PqToScrgb) && curve::look_up(isa, source, &mut run.0) {
            isa.run(ToBt709(run.pairs(pixels)));
        } else {
            format::load(isa, source, &mut run.0[..pixels]);
            run.shade(isa, shader, pixels);
        }
        run.store(isa, target);
    }
}

pub(super) fn shade_resized<S: Pixel, T: Pixel>(
    isa: Isa,
    shader: Shader,
    source: Plane<'_, S>,
    mut stripe: Stripe<'_, T>,
) {
    let mut resizer = Resizer::new(isa, [source.width(), source.height()], stripe.size);
    let mut run = Run::new();
    for y in 0..stripe.rows.height() {
        resizer.seek(stripe.top + y, |row| S::view(source.row(row)));
        for (index, target) in stripe.rows.row_mut(y).chunks_mut(RUN).enumerate() {
            resizer.filter(index * RUN, run.pairs(target.len()));
            run.shade(isa, shader, target.len());
            run.store(isa, target);
        }
    }
}

struct Scale<'a>(&'a mut [[f32; LANES]], f32);

impl Kernel for Scale<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let scale = twice(s, [self.1, self.1, self.1, 1.0]);
        for pair in self.0 {
            *pair = s.to_array(s.load(pair) * scale);
        }
    }
}

struct ToBt709<'a>(&'a mut [[f32; LANES]]);

impl Kernel for ToBt709<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let [r, g, b] = BT2020_TO_BT709;
        let from_red = twice(s, [r[0], g[0], b[0], 0.0]);
        let from_green = twice(s, [r[1], g[1], b[1], 0.0]);
        let from_blue = twice(s, [r[2], g[2], b[2], 0.0]);
        let is_alpha = s.load_int(&[0, 0, 0, -1, 0, 0, 0, -1]);
        for pair in self.0 {
            let v = s.load(pair);
            let mixed = s.spread::<0>(v) * from_red
                + s.spread::<1>(v) * from_green
                + s.spread::<2>(v) * from_blue;
            *pair = s.to_array(s.select(is_alpha, v, mixed));
        }
    }
}
