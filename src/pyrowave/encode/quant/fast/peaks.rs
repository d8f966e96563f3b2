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
            find_peaks_of_block(simd.width256(), self.run, block, peaks);
        }
    }
}

#[inline(always)]
fn find_peaks_of_block<D: Width256>(simd: D, run: &Coefficients, block: usize, peaks: &mut Peaks) {
    // Each vector gets the largest value in each column of two cells that lie side by side.
    let mut columns = [simd.zeros(); 8];
    for (pair, columns) in columns.iter_mut().enumerate() {
        for row in &run.rows[8 * (pair / 2)..][..8] {
            *columns =
                simd.max16(*columns, simd.abs16(simd.load(&row.0[32 * block + 16 * (pair % 2)..])));
        }
    }
    let [a, b, c, d, e, f, g, h] = columns;
    let first = halve_by_max(simd, halve_by_max(simd, a, e), halve_by_max(simd, c, g));
    let second = halve_by_max(simd, halve_by_max(simd, b, f), halve_by_max(simd, d, h));
    let [even_cells, odd_cells] = simd.split(halve_by_max(simd, first, second));
    let [low, high] = simd.quad().zip16(even_cells, odd_cells);
    simd.store(simd.join(low, high), peaks);
}

/// Halves the lanes of `a` and of `b` by keeping the larger of two that belong to the same cell, and
/// interleaves what is left of both. After three rounds each cell has one lane.
#[inline(always)]
fn halve_by_max<D: Width256>(simd: D, a: I16<D>, b: I16<D>) -> I16<D> {
    let [low, high] = simd.zip16(a, b);
    simd.max16(low, high)
}
