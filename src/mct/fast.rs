//! The colour transforms, eight pixels at a time.

use super::transform::{CB_IN_BLUE, CB_IN_GREEN, CR_IN_GREEN, CR_IN_RED, ICT, Transform};
use crate::simd::{F32x8, Isa, Kernel, LANES, Simd};

pub(super) fn transform(isa: Isa, transform: Transform, planes: [&mut [f32]; 3]) {
    match transform {
        Transform::ForwardRct => isa.run(InPlace(ForwardRct, planes)),
        Transform::ForwardIct => isa.run(InPlace(ForwardIct, planes)),
        Transform::InverseRct(addends) => isa.run(InPlace(InverseRct(addends), planes)),
        Transform::InverseIct(addends) => isa.run(InPlace(InverseIct(addends), planes)),
    }
}

pub(super) fn deinterleave(isa: Isa, pixels: &[[u8; 3]], offset: i32, rows: [&mut [f32]; 3]) {
    isa.run(Deinterleave { pixels, offset, rows });
}

trait Formula: Copy {
    fn apply<S: Simd>(self, s: S, pixels: [F32x8<S>; 3]) -> [F32x8<S>; 3];
}

#[derive(Clone, Copy)]
struct ForwardRct;

impl Formula for ForwardRct {
    #[inline(always)]
    fn apply<S: Simd>(self, s: S, [r, g, b]: [F32x8<S>; 3]) -> [F32x8<S>; 3] {
        [s.floor((r + (g + g) + b) * s.splat(0.25)), b - g, r - g]
    }
}

#[derive(Clone, Copy)]
struct ForwardIct;

impl Formula for ForwardIct {
    #[inline(always)]
    fn apply<S: Simd>(self, s: S, rgb: [F32x8<S>; 3]) -> [F32x8<S>; 3] {
        [dot(s, ICT[0], rgb), dot(s, ICT[1], rgb), dot(s, ICT[2], rgb)]
    }
}

#[inline(always)]
fn dot<S: Simd>(s: S, weights: [f32; 3], [r, g, b]: [F32x8<S>; 3]) -> F32x8<S> {
    s.splat(weights[0]) * r + s.splat(weights[1]) * g + s.splat(weights[2]) * b
}

#[derive(Clone, Copy)]
struct InverseRct([f32; 3]);

impl Formula for InverseRct {
    #[inline(always)]
    fn apply<S: Simd>(self, s: S, [y, cb, cr]: [F32x8<S>; 3]) -> [F32x8<S>; 3] {
        let g = y - s.floor((cr + cb) * s.splat(0.25));
        [cr + g + s.splat(self.0[0]), g + s.splat(self.0[1]), cb + g + s.splat(self.0[2])]
    }
}

#[derive(Clone, Copy)]
struct InverseIct([f32; 3]);

impl Formula for InverseIct {
    #[inline(always)]
    fn apply<S: Simd>(self, s: S, [y, cb, cr]: [F32x8<S>; 3]) -> [F32x8<S>; 3] {
        [
            cr * s.splat(CR_IN_RED) + y + s.splat(self.0[0]),
            cr * s.splat(CR_IN_GREEN) + cb * s.splat(CB_IN_GREEN) + y + s.splat(self.0[1]),
            cb * s.splat(CB_IN_BLUE) + y + s.splat(self.0[2]),
        ]
    }
}

struct InPlace<'a, F>(F, [&'a mut [f32]; 3]);

impl<F: Formula> Kernel for InPlace<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self(formula, planes) = self;
        let [(a, a_tail), (b, b_tail), (c, c_tail)] = planes.map(<[f32]>::as_chunks_mut::<LANES>);
        for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
            [*a, *b, *c] = to_arrays(s, formula.apply(s, [s.load(a), s.load(b), s.load(c)]));
        }
        if !a_tail.is_empty() {
            let tails = [s.load(&padded(a_tail)), s.load(&padded(b_tail)), s.load(&padded(c_tail))];
            store_part(to_arrays(s, formula.apply(s, tails)), [a_tail, b_tail, c_tail]);
        }
    }
}

struct Deinterleave<'a> {
    pixels: &'a [[u8; 3]],
    offset: i32,
    rows: [&'a mut [f32]; 3],
}

impl Kernel for Deinterleave<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let Self { pixels, offset, mut rows } = self;
        let inside = pixels.len().min(rows[0].len());
        let (pixels, tail) = pixels[..inside].as_chunks();
        let [(y, y_tail), (cb, cb_tail), (cr, cr_tail)] =
            rows.each_mut().map(|row| row[..inside].as_chunks_mut());
        for (((pixels, y), cb), cr) in pixels.iter().zip(y).zip(cb).zip(cr) {
            [*y, *cb, *cr] = from_rgb8(s, pixels, offset);
        }
        if !tail.is_empty() {
            store_part(from_rgb8(s, &padded(tail), offset), [y_tail, cb_tail, cr_tail]);
        }
        let black = to_arrays(s, ForwardRct.apply(s, [s.splat(-(offset as f32)); 3]));
        for (row, black) in rows.into_iter().zip(black) {
            row[inside..].fill(black[0]);
        }
    }
}

#[inline(always)]
fn from_rgb8<S: Simd>(s: S, pixels: &[[u8; 3]; LANES], offset: i32) -> [[f32; LANES]; 3] {
    let ([r, g, b], offset) = (s.load_rgb8(pixels), s.splat_int(offset));
    let rgb = [s.to_float(r - offset), s.to_float(g - offset), s.to_float(b - offset)];
    to_arrays(s, ForwardRct.apply(s, rgb))
}

#[inline(always)]
fn to_arrays<S: Simd>(s: S, [a, b, c]: [F32x8<S>; 3]) -> [[f32; LANES]; 3] {
    [s.to_array(a), s.to_array(b), s.to_array(c)]
}

fn padded<T: Copy + Default>(tail: &[T]) -> [T; LANES] {
    let mut lanes = [T::default(); LANES];
    lanes[..tail.len()].copy_from_slice(tail);
    lanes
}

fn store_part(lanes: [[f32; LANES]; 3], tails: [&mut [f32]; 3]) {
    for (tail, lanes) in tails.into_iter().zip(lanes) {
        tail.copy_from_slice(&lanes[..tail.len()]);
    }
}
