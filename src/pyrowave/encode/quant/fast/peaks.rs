//! The largest absolute coefficient of each cell.

use crate::pyrowave::encode::dwt::{Coefficients, RUN};
use crate::pyrowave::encode::quant::coded::Peaks;
use crate::simd::{DerivedOps, FullWidth, FullWidthKernel, I16, Isa, VectorOps, Width256};

pub(in crate::pyrowave::encode::quant) fn peaks(isa: Isa, run: &Coefficients, peaks: &mut [Peaks]) {
    isa.run_full_width(FindPeaks { run, peaks });
}

struct FindPeaks<'a> {
    run: &'a Coefficients,
    peaks: &'a mut [Peaks],
}

impl FullWidthKernel for FindPeaks<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, simd: S) {
        for (block, peaks) in self.peaks.iter_mut().enumerate().take(RUN) {
            of_block(simd.width256(), self.run, block, peaks);
        }
    }
}

#[inline(always)]
fn of_block<D: Width256>(simd: D, run: &Coefficients, block: usize, peaks: &mut Peaks) {
    // Each vector has the columns of two cells.
    let mut columns = [simd.zeros(); 8];
    for (pair, columns) in columns.iter_mut().enumerate() {
        for row in &run.rows[8 * (pair / 2)..][..8] {
            *columns =
                simd.max16(*columns, simd.abs16(simd.load(&row.0[32 * block + 16 * (pair % 2)..])));
        }
    }
    let [a, b, c, d, e, f, g, h] = columns;
    let first = fold(simd, fold(simd, a, e), fold(simd, c, g));
    let second = fold(simd, fold(simd, b, f), fold(simd, d, h));
    let [even_cells, odd_cells] = simd.split(fold(simd, first, second));
    let [low, high] = simd.quad().zip16(even_cells, odd_cells);
    simd.store(simd.join(low, high), peaks);
}

/// Halves the lanes of `a` and of `b` by keeping the larger of two, and alternates what is left.
#[inline(always)]
fn fold<D: Width256>(simd: D, a: I16<D>, b: I16<D>) -> I16<D> {
    let [low, high] = simd.zip16(a, b);
    simd.max16(low, high)
}
