//! `quant`: from wavelet coefficients to PyroWave's coded cells, the inverse of `dequant`.
//!
//! For each cell it tries a list of scales, and keeps the one with the least squared error plus the
//! price of its bits. A cell, a group or a coefficient is left at zero where that costs less.
//! Everything is in 16-bit integers, in units of 1/32 of the block's quantiser.

mod coded;
mod fast;
mod reference;
mod step;

pub(crate) use coded::{CodedRun, Peaks};
pub(crate) use step::{FLAT_PEAK, OCTAVE, Search, Step};

use crate::pyrowave::encode::dwt::Coefficients;
use crate::pyrowave::encode::run::BlockSet;
use crate::simd::Engine;

/// Finds the largest absolute coefficient of each cell.
pub(crate) fn peaks(engine: Engine, run: &Coefficients, peaks: &mut [Peaks]) {
    match engine {
        Engine::Reference(_) => reference::peaks(run, peaks),
        Engine::Fast(isa) => fast::peaks(isa, run, peaks),
    }
}

/// Codes the cells of some `blocks` of a run, in place of what `coded` held.
pub(super) fn run(
    engine: Engine,
    (run, peaks): (&Coefficients, &[Peaks]),
    blocks: BlockSet,
    step: Step,
    search: &Search,
    coded: &mut CodedRun,
) {
    coded.clear();
    match engine {
        Engine::Reference(_) => reference::run(run, peaks, blocks, step, search, coded),
        Engine::Fast(isa) => fast::run(isa, run, peaks, blocks, step, search, coded),
    }
}
