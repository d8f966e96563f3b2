//! The colour transforms, a whole vector of pixels at a time.

use bytemuck::must_cast;

use super::transform::{CB_IN_BLUE, CB_IN_GREEN, CR_IN_GREEN, CR_IN_RED, ICT, Transform};
use crate::simd::{
    DerivedOps, F32, F32x8, FullWidth, FullWidthKernel, Isa, Kernel, LANES, Simd, VectorOps,
};

/// The pixels of one turn of the loop, which is a few vectors on every backend.
const TURN: usize = 32;

pub(super) fn transform(isa: Isa, transform: Transform, planes: [&mut [f32]; 3]) {
    match transform {
        Transform::ForwardRct => isa.run_full_width(InPlace(ForwardRct, planes)),
        Transform::ForwardIct => isa.run_full_width(InPlace(ForwardIct, planes)),
        Transform::InverseRct(addends) => isa.run_full_width(InPlace(InverseRct(addends), planes)),
        Transform::InverseIct(addends) => isa.run_full_width(InPlace(InverseIct(addends), planes)),
    }
}

pub(super) fn deinterleave(isa: Isa, pixels: &[[u8; 3]], offset: i32, rows: [&mut [f32]; 3]) {
    isa.run(Deinterleave { pixels, offset, rows });
}

trait Formula: Copy {
    fn apply<V: VectorOps>(self, s: V, pixels: [F32<V>; 3]) -> [F32<V>; 3];
}

#[derive(Clone, Copy)]
struct ForwardRct;

impl Formula for ForwardRct {
    #[inline(always)]
    fn apply<V: VectorOps>(self, s: V, [r, g, b]: [F32<V>; 3]) -> [F32<V>; 3] {
        let sum = s.add(s.add(r, s.add(g, g)), b);
        [s.floor(s.mul(sum, s.splat(0.25))), s.sub(b, g), s.sub(r, g)]
    }
}

#[derive(Clone, Copy)]
struct ForwardIct;

impl Formula for ForwardIct {
    #[inline(always)]
    fn apply<V: VectorOps>(self, s: V, rgb: [F32<V>; 3]) -> [F32<V>; 3] {
        [dot(s, ICT[0], rgb), dot(s, ICT[1], rgb), dot(s, ICT[2], rgb)]
    }
}

#[inline(always)]
fn dot<V: VectorOps>(s: V, weights: [f32; 3], [r, g, b]: [F32<V>; 3]) -> F32<V> {
    let red_and_green = s.add(s.mul(s.splat(weights[0]), r), s.mul(s.splat(weights[1]), g));
    s.add(red_and_green, s.mul(s.splat(weights[2]), b))
}

#[derive(Clone, Copy)]
struct InverseRct([f32; 3]);

impl Formula for InverseRct {
    #[inline(always)]
    fn apply<V: VectorOps>(self, s: V, [y, cb, cr]: [F32<V>; 3]) -> [F32<V>; 3] {
        let g = s.sub(y, s.floor(s.mul(s.add(cr, cb), s.splat(0.25))));
        [
            s.add(s.add(cr, g), s.splat(self.0[0])),
            s.add(g, s.splat(self.0[1])),
            s.add(s.add(cb, g), s.splat(self.0[2])),
        ]
    }
}

#[derive(Clone, Copy)]
struct InverseIct([f32; 3]);

impl Formula for InverseIct {
    #[inline(always)]
    fn apply<V: VectorOps>(self, s: V, [y, cb, cr]: [F32<V>; 3]) -> [F32<V>; 3] {
        let green = s.add(s.mul(cr, s.splat(CR_IN_GREEN)), s.mul(cb, s.splat(CB_IN_GREEN)));
        [
            s.add(s.add(s.mul(cr, s.splat(CR_IN_RED)), y), s.splat(self.0[0])),
            s.add(s.add(green, y), s.splat(self.0[1])),
            s.add(s.add(s.mul(cb, s.splat(CB_IN_BLUE)), y), s.splat(self.0[2])),
        ]
    }
}

struct InPlace<'a, F>(F, [&'a mut [f32]; 3]);

impl<F: Formula> FullWidthKernel for InPlace<'_, F> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, s: S) {
        let Self(formula, [a, b, c]) = self;
        let ((a, a_tail), (b, b_tail), (c, c_tail)) =
            (a.as_chunks_mut(), b.as_chunks_mut(), c.as_chunks_mut());
        for ((a, b), c) in a.iter_mut().zip(b).zip(c) {
            turn(s, formula, [a, b, c]);
        }
        if !a_tail.is_empty() {
            let mut tails = [padded(a_tail), padded(b_tail), padded(c_tail)];
            turn(s, formula, tails.each_mut());
            store_part(tails, [a_tail, b_tail, c_tail]);
        }
    }
}

#[inline(always)]
fn turn<V: VectorOps>(s: V, formula: impl Formula, [a, b, c]: [&mut [f32; TURN]; 3]) {
    let lanes = V::BYTES / size_of::<f32>();
    for vector in 0..TURN / lanes {
        let at = vector * lanes;
        let [x, y, z] = formula.apply(s, [s.load(&a[at..]), s.load(&b[at..]), s.load(&c[at..])]);
        s.store(x, &mut a[at..]);
        s.store(y, &mut b[at..]);
        s.store(z, &mut c[at..]);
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
        let black = forward_rct(s, [s.splat(-(offset as f32)); 3]);
        for (row, black) in rows.into_iter().zip(black) {
            row[inside..].fill(black[0]);
        }
    }
}

#[inline(always)]
fn from_rgb8<S: Simd>(s: S, pixels: &[[u8; 3]; LANES], offset: i32) -> [[f32; LANES]; 3] {
    let ([r, g, b], offset) = (s.load_rgb8(pixels), s.splat_int(offset));
    forward_rct(s, [s.to_float(r - offset), s.to_float(g - offset), s.to_float(b - offset)])
}

#[inline(always)]
fn forward_rct<S: Simd>(s: S, [r, g, b]: [F32x8<S>; 3]) -> [[f32; LANES]; 3] {
    let rgb = must_cast([s.to_array(r), s.to_array(g), s.to_array(b)]);
    must_cast(ForwardRct.apply(s.width256(), rgb))
}

fn padded<T: Copy + Default, const N: usize>(tail: &[T]) -> [T; N] {
    let mut lanes = [T::default(); N];
    lanes[..tail.len()].copy_from_slice(tail);
    lanes
}

fn store_part<const N: usize>(lanes: [[f32; N]; 3], tails: [&mut [f32]; 3]) {
    for (tail, lanes) in tails.into_iter().zip(lanes) {
        tail.copy_from_slice(&lanes[..tail.len()]);
    }
}
