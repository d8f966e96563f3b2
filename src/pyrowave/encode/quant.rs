//! `quant`: from wavelet coefficients to PyroWave's coded cells, the inverse of `dequant`.
//!
//! A block has 16 cells of 8x8 coefficients, and a cell has 8 groups of 4x2. The block has a
//! quantiser, each cell multiplies that by a scale, and each group sends its magnitudes as a number
//! of bit planes. `docs/internals/format.md` has the layout.
//!
//! For each cell this tries a list of scales, and keeps the one with the least *cost*: the squared
//! error plus the price of the bits. A cell, a group or a coefficient is left at zero where that
//! costs less. Everything is in 16-bit integers, in *search units* of 1/32 of the block's quantiser.
//! A coefficient's *size* is its absolute value in these units, and a *peak* is the largest absolute
//! value in a group or a cell.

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

/// The quantiser of one thread, which holds its last result.
pub(super) struct Quantiser {
    workspace: fast::Workspace,
    coded: CodedRun,
}

impl Quantiser {
    pub(super) fn new() -> Self {
        Self { workspace: fast::Workspace::new(), coded: CodedRun::new() }
    }

    /// Codes the cells of some `blocks` of a run.
    pub(super) fn run(
        &mut self,
        engine: Engine,
        (run, peaks): (&Coefficients, &[Peaks]),
        blocks: BlockSet,
        step: Step,
        search: &Search,
    ) -> &CodedRun {
        let Self { workspace, coded } = self;
        coded.clear();
        match engine {
            Engine::Reference(_) => reference::run(run, peaks, blocks, step, search, coded),
            Engine::Fast(isa) => isa.run_full_width(fast::Quantise {
                run,
                peaks,
                blocks,
                step,
                search,
                workspace,
                coded,
            }),
        }
        coded
    }
}
