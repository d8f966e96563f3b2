//! The conversion through signed vector instructions, and what the kernel comes to.

use bytemuck::must_cast;

use super::limits::SATURATED;
use crate::simd::{Isa, Kernel, LANES, Simd};
use crate::{Plane, PlaneMut};

pub(super) fn saturate_all(isa: Isa, input: &[f32], output: &mut [u32]) {
    isa.run(Saturate { input, output });
}

pub(super) fn diagonal_texel<const CHANNELS: usize>(
    isa: Isa,
    source: Plane<'_, [f32; CHANNELS]>,
    destination: &mut PlaneMut<'_, [u32; 4]>,
    k: i32,
    n: i32,
) {
    let place = k as u32 as usize;
    if n > 0 && place < destination.width().min(destination.height()) {
        let texel = &mut destination.row_mut(place)[place];
        *texel = [0, 0, 0, u32::from(CHANNELS < 4)];
        if place < source.width().min(source.height()) {
            saturate_all(isa, &source.row(place)[place], &mut texel[..CHANNELS]);
        }
    }
}

struct Saturate<'a> {
    input: &'a [f32],
    output: &'a mut [u32],
}

impl Kernel for Saturate<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: Simd>(self, s: S) {
        let (input, input_tail) = self.input.as_chunks();
        let (output, output_tail) = self.output.as_chunks_mut();
        for (output, input) in output.iter_mut().zip(input) {
            *output = saturate(s, input);
        }
        let mut last = [0.0; LANES];
        last[..input_tail.len()].copy_from_slice(input_tail);
        output_tail.copy_from_slice(&saturate(s, &last)[..input_tail.len()]);
    }
}

#[inline(always)]
fn saturate<S: Simd>(s: S, input: &[f32; LANES]) -> [u32; LANES] {
    let clamped = s.min(s.max(s.load(input), s.splat(0.0)), s.splat(SATURATED as f32));
    // From 2^31 on, a value less 2^32 is exact, and has the same bits as an i32.
    let too_large = s.less(s.splat(2_147_483_520.0), clamped);
    let wrap = s.with_bits(too_large & s.to_bits(s.splat(4_294_967_296.0)));
    must_cast(s.to_int_array(s.truncate_to_int(clamped - wrap)))
}
