//! The quantiser with a cell in each lane.
//!
//! Most cells are too small to try. The others are gathered, a vector's worth at a time, and
//! transposed so that each vector has the same coefficient of all of them. Choosing scales, counting
//! planes and packing bits then need no step across lanes and no branch.

mod batch;
mod choose;
mod pack;
mod peaks;

pub(super) use peaks::peaks;

use self::batch::Batch;
use self::pack::Packer;
use super::coded::{CodedRun, MOST_CELLS, Peaks};
use super::step::{Search, Step};
use crate::pyrowave::encode::dwt::Coefficients;
use crate::pyrowave::encode::run::BlockSet;
use crate::simd::{DerivedOps, FullWidth, FullWidthKernel, Isa};

pub(super) fn run(
    isa: Isa,
    run: &Coefficients,
    peaks: &[Peaks],
    blocks: BlockSet,
    step: Step,
    search: &Search,
    coded: &mut CodedRun,
) {
    let least = step.least_peak(search);
    let (mut cells, mut len) = ([0; MOST_CELLS], 0);
    for block in blocks.iter() {
        for (cell, &peak) in (16 * block..).zip(&peaks[block]) {
            cells[len % MOST_CELLS] = cell as u8;
            len += usize::from(i32::from(peak) >= least);
        }
    }
    if len > 0 {
        isa.run_full_width(Quantise { run, cells: &cells[..len], step, search, coded });
    }
}

struct Quantise<'a> {
    run: &'a Coefficients,
    /// Each is `16 * block + position`.
    cells: &'a [u8],
    step: Step,
    search: &'a Search,
    coded: &'a mut CodedRun,
}

impl FullWidthKernel for Quantise<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, simd: S) {
        let Self { run, cells, step, search, coded } = self;
        let mut upcoming = cells.chunks(S::BYTES / 2);
        batch::prefetch_cells(run, upcoming.next().unwrap_or_default());
        let (mut batch, mut packer) = (Batch::new(simd), Packer::new());
        for cells in cells.chunks(S::BYTES / 2) {
            batch.load(simd, run, cells, step);
            batch::prefetch_cells(run, upcoming.next().unwrap_or_default());
            let choice = choose::best(simd, &batch, step, search);
            packer.append(simd, &batch, &choice, cells, coded);
        }
    }
}
