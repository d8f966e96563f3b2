//! The fast quantiser, which gives each cell one lane of its vectors.
//!
//! Most cells have too small a peak to be worth trying. The others are taken in batches of 16 or 32,
//! as many as a vector has lanes, and each batch goes through three steps:
//!
//! 1. [`batch`] transposes the cells, so that one vector holds the same coefficient of all of them.
//! 2. [`choose`] finds each cell's scale and each group's number of planes.
//! 3. [`pack`] quantises with those, and writes the planes and signs of the cells that are sent.
//!
//! After the transposition, the arithmetic needs no branch and no step across lanes.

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
    // This lists the cells to try without a branch: each is stored, and counted only if it is large.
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
    /// The cells to try, each as `16 * block + position`, where the position is its bit in the ballot.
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
