//! What a copy covers, and how it is divided among threads.

use std::ops::Range;

use rayon::prelude::*;

use crate::simd::Isa;
use crate::{Execution, PlaneMut};

/// Bytes in a cache line.
pub(super) const LINE: usize = 64;

/// The most bytes in a row of a panel: the width of the widest block.
pub(super) const PANEL: usize = 1024;

/// The fewest rows in a stripe, over all its layers.
pub(super) const STRIPE_ROWS: usize = 64;

/// The part of a tiled level that is copied, which is not empty, and how the level's blocks lie.
pub(in crate::detile) struct Region {
    /// The bytes of each row.
    pub bytes: Range<usize>,
    pub rows: Range<usize>,
    /// Layers of an array, or slices of a volume.
    pub layers: Range<usize>,
    /// Bytes from one row of blocks to the next.
    pub pitch: usize,
    /// Bytes from one slab to the next. A slab is as many layers as a block is deep.
    pub slab_bytes: usize,
}

/// How a copy runs, which depends on its size.
#[derive(Clone, Copy)]
pub(in crate::detile) struct Strategy {
    pub(super) isa: Isa,
    pub(super) streaming: bool,
    parallel: bool,
}

impl Strategy {
    pub(in crate::detile) fn new(isa: Isa, bytes: usize, execution: Execution) -> Self {
        Self {
            isa,
            // A smaller output may still be in the cache when the caller reads it.
            streaming: bytes >= 4 << 20,
            // A smaller copy is over before another thread has woken.
            parallel: bytes >= 1 << 20 && execution.threads() > 1,
        }
    }

    pub(super) fn for_each<J: Send>(
        self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(J) + Sync,
    ) {
        self.for_each_with_buffer(jobs, |_, job| work(job));
    }

    /// `work` also gets a buffer that its thread keeps from one job to the next.
    pub(super) fn for_each_with_buffer<J: Send>(
        self,
        jobs: impl Iterator<Item = J> + Send,
        work: impl Fn(&mut Vec<u8>, J) + Sync,
    ) {
        if self.parallel {
            jobs.par_bridge().for_each_init(Vec::new, &work);
        } else {
            let mut buffer = Vec::new();
            jobs.for_each(|job| work(&mut buffer, job));
        }
    }
}

/// Cuts `range` at the multiples of `step`.
#[inline(always)]
pub(super) fn cut(range: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let Range { start, end } = range;
    (start / step..end.div_ceil(step)).map(move |i| start.max(i * step)..end.min((i + 1) * step))
}

/// Divides linear layers, which lie one below the other, into stripes of `step` rows: a layer, its
/// rows, and their output.
pub(super) fn stripes<'a>(
    mut linear: PlaneMut<'a, u8>,
    region: &Region,
    step: usize,
) -> impl Iterator<Item = (usize, Range<usize>, PlaneMut<'a, u8>)> {
    (region.layers.clone())
        .flat_map(move |layer| cut(region.rows.clone(), step).map(move |rows| (layer, rows)))
        .map(move |(layer, rows)| (layer, rows.clone(), linear.take_rows(rows.len())))
}
