//! The fast form of `idwt`. Tiles and aprons are a GPU matter: whole lines give the same bits.

mod columns;
mod level;
mod lifting;
mod rows;
mod sink;
mod strip;

use bytemuck::{Zeroable, cast_slice, cast_slice_mut};

use super::shift::Shift;
use crate::number::{CELL, Float, Number, Pair};
use crate::shader::texture::sealed::Row;
use crate::simd::{DerivedOps, F16Memory, F16Ops, FullWidth, FullWidthKernel, Isa};
use crate::simd::{Lookahead, store_clipped, window};
use crate::{Coefficient, Execution, Plane, PlaneMut};
pub(crate) use level::Level;
pub(crate) use sink::{ByteRows, LowBandRows, RowSink};
pub(crate) use strip::{Request, Strip};

/// The public kernel: a whole level from four planes.
pub(super) fn level<T: Coefficient>(
    isa: Isa,
    bands: [Plane<'_, T>; 4],
    shift: Shift,
    output: PlaneMut<'_, f32>,
    execution: Execution,
) {
    let rows = output.height().div_ceil(execution.threads()).max(64).next_multiple_of(2);
    execution.for_each_stripe(output, rows, |index, output| {
        isa.run_full_width(Stripe { bands, shift, first_pair: index * rows / 2, output });
    });
}

struct Stripe<'a, T> {
    bands: [Plane<'a, T>; 4],
    shift: Shift,
    first_pair: usize,
    output: PlaneMut<'a, f32>,
}

impl<T: Coefficient> FullWidthKernel for Stripe<'_, T> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(mut self, s: S) {
        let mut level = Level::new(Float(s), (self.bands[0].width(), self.bands[0].height()));
        let mut pair = vec![Pair::<Float<S>>::zeroed(); level.output_len()];
        // Adding -0 changes no value, not even -0.
        let shift = s.splat(if self.shift == Shift::Dc { 0.5 } else { -0.0 });
        let ahead = &mut Lookahead::default();
        level.seek(self.first_pair);
        for y in 0..self.output.height() {
            if y % 2 == 0 {
                while let Some(request) = level.request() {
                    for (strip, band) in level.strips.iter_mut().zip(self.bands) {
                        load_strip(s, band, &request, strip);
                    }
                    level.lift(&request, ahead);
                }
                level.next_pair(&mut pair[..], ahead);
            }
            let targets = self.output.row_mut(y).chunks_mut(Float::<S>::LANES);
            for (target, samples) in targets.zip(&pair) {
                store_clipped(cast_slice(&[s.add(s.widen(samples[y % 2]), shift)]), target);
            }
        }
    }
}

#[inline(always)]
fn load_strip<S: FullWidth, T: Coefficient>(
    simd: S,
    band: Plane<'_, T>,
    request: &Request,
    strip: &mut Strip<Float<S>>,
) {
    let (d, cells_in_stack) = (simd.width256(), Float::<S>::LANES / CELL);
    let cell_rows = cast_slice_mut(&mut strip.stacks);
    for y in request.rows.clone() {
        for (x, texels) in band.row(CELL * request.strip + y).chunks(CELL).enumerate() {
            let values = match T::as_row(texels) {
                Row::Half(texels) => d.load_half(window(texels, 0, &mut None)),
                Row::Float(texels) => d.load(window::<_, CELL>(texels, 0, &mut None)),
            };
            cell_rows[(x / cells_in_stack * CELL + y) * cells_in_stack + x % cells_in_stack] =
                d.narrow(values);
        }
    }
}
