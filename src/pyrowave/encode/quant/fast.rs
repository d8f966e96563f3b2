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

use bytemuck::Zeroable;

use self::batch::{Batch, BatchMemory};
use self::pack::Packer;
use super::coded::{CodedRun, MOST_CELLS, Peaks};
use super::step::{Search, Step};
use crate::pyrowave::encode::dwt::Coefficients;
use crate::pyrowave::encode::run::BlockSet;
use crate::simd::{DerivedOps, FullWidth, FullWidthKernel};

/// For eight bits, the positions of those that are set, as bytes from the lowest on.
static SET_POSITIONS: [u64; 256] = {
    let mut table = [0; 256];
    let mut bits: usize = 1;
    while bits < table.len() {
        table[bits] = table[bits & (bits - 1)] << 8 | bits.trailing_zeros() as u64;
        bits += 1;
    }
    table
};

/// The working memory of one thread. Nothing in it outlasts a run.
pub(super) struct Workspace {
    batch: BatchMemory,
    packer: Packer,
}

impl Workspace {
    pub(super) fn new() -> Self {
        Self { batch: BatchMemory::zeroed(), packer: Packer::default() }
    }
}

/// Codes the cells of some `blocks` of a run.
pub(super) struct Quantise<'a> {
    pub(super) run: &'a Coefficients,
    pub(super) peaks: &'a [Peaks],
    pub(super) blocks: BlockSet,
    pub(super) step: Step,
    pub(super) search: &'a Search,
    pub(super) workspace: &'a mut Workspace,
    pub(super) coded: &'a mut CodedRun,
}

impl FullWidthKernel for Quantise<'_> {
    type Output = ();

    #[inline(always)]
    fn run<S: FullWidth>(self, simd: S) {
        let Self { run, peaks, blocks, step, search, workspace, coded } = self;
        let mut list = [0; MOST_CELLS + 8];
        let cells = list_cells(peaks, blocks, step.least_peak(search), &mut list);
        let mut upcoming = cells.chunks(S::BYTES / 2);
        batch::prefetch_cells(run, upcoming.next().unwrap_or_default());
        let mut batch = Batch::new(simd, &mut workspace.batch);
        for cells in cells.chunks(S::BYTES / 2) {
            batch.load(simd, run, cells, step);
            batch::prefetch_cells(run, upcoming.next().unwrap_or_default());
            let choice = choose::best(simd, &batch, step, search);
            workspace.packer.append(simd, &batch, &choice, cells, coded);
        }
    }
}

/// Lists the cells of `blocks` whose peak is at least `least`, each as `16 * block + position`, where
/// the position is its bit in the ballot.
#[inline(always)]
fn list_cells<'a>(
    peaks: &[Peaks],
    blocks: BlockSet,
    least: i32,
    list: &'a mut [u8; MOST_CELLS + 8],
) -> &'a [u8] {
    // No peak reaches the largest i16.
    let (least, mut len) = (least.min(i16::MAX.into()) as i16, 0);
    for block in blocks.iter() {
        let mut large = 0u16;
        for (position, &peak) in peaks[block].iter().enumerate() {
            large |= u16::from(peak >= least) << position;
        }
        // Eight bytes are always stored, so that no branch depends on the picture.
        for (half, bits) in large.to_le_bytes().into_iter().enumerate() {
            let first = (16 * block + 8 * half) as u64 * (u64::MAX / 255);
            let cells = SET_POSITIONS[usize::from(bits)] + first;
            list[len..][..8].copy_from_slice(&cells.to_le_bytes());
            len += bits.count_ones() as usize;
        }
    }
    &list[..len]
}
