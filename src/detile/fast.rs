//! The fast path: whole vectors, in an order that suits the cache.
//!
//! Its unit is the *quad*: 16 bytes of each of four rows, which every GFX10 swizzle keeps in four
//! whole vectors. The rows are four of one layer or, where blocks are several slices deep, two of
//! each of two slices. [`Swizzle`] finds the quads in the address tables, and `gather` and `scatter`
//! move them. `elements` serves a caller's tables that have none, and `padding` the linear mode.
//!
//! A *panel* is the part of a row of blocks that is finished before moving right. A *stripe* is the
//! rows of one slab that a thread takes at a time.

mod elements;
mod gather;
mod padding;
mod scatter;
mod swizzle;
mod weave;

use std::ops::Range;

use rayon::prelude::*;

pub(super) use gather::detile;
pub(super) use padding::{add_padding, remove_padding};
pub(super) use scatter::tile;
pub(super) use swizzle::Swizzle;

use super::{Parameters, Tables};
use crate::simd::Isa;
use crate::{Execution, PlaneMut, Result};

/// Bytes in a cache line.
const LINE: usize = 64;

/// The most bytes in a row of a panel: the width of the widest block.
const PANEL: usize = 1024;

/// The fewest rows in a stripe, over all its layers.
const STRIPE_ROWS: usize = 64;

/// The part of a tiled level that is copied, which is not empty, and how the level's blocks lie.
pub(super) struct Region {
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
pub(super) struct Strategy {
    isa: Isa,
    streaming: bool,
    parallel: bool,
}

impl Strategy {
    pub(super) fn new(isa: Isa, bytes: usize, execution: Execution) -> Self {
        Self {
            isa,
            // A smaller output may still be in the cache when the caller reads it.
            streaming: bytes >= 4 << 20,
            // A smaller copy is over before another thread has woken.
            parallel: bytes >= 1 << 20 && execution.threads() > 1,
        }
    }

    fn for_each<J: Send>(self, jobs: impl Iterator<Item = J> + Send, work: impl Fn(J) + Sync) {
        self.for_each_with_buffer(jobs, |_, job| work(job));
    }

    /// `work` also gets a buffer that its thread keeps from one job to the next.
    fn for_each_with_buffer<J: Send>(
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

/// The kernel. The arguments have passed [`Parameters::check`], and `linear` has no spare bytes.
pub(super) fn dispatch(
    tiled: &[u8],
    tables: Tables<'_>,
    parameters: &Parameters,
    linear: &mut [u8],
    strategy: Strategy,
) -> Result<()> {
    let size = parameters.bytes_per_element as usize;
    let (row_bytes, rows) = (parameters.width as usize * size, parameters.height as usize);
    let all_rows = linear.len() / row_bytes;
    let block_bytes = parameters.block_elements as usize * size;
    let region = Region {
        bytes: 0..row_bytes,
        rows: 0..rows,
        layers: 0..all_rows / rows,
        // A distance that is never gone, with one row of blocks or one layer, may be of any size.
        pitch: (parameters.blocks_per_row as usize).saturating_mul(block_bytes),
        slab_bytes: (parameters.slice_elements as usize).saturating_mul(size),
    };
    let linear = PlaneMut::packed(linear, row_bytes, all_rows)?;
    match Swizzle::of_tables(tables, parameters) {
        Some(swizzle) => detile(&swizzle.window(region, |_| 0), tiled, linear, strategy),
        None => elements::detile(tables, parameters, &region, tiled, linear, strategy),
    }
    Ok(())
}

/// Cuts `range` at the multiples of `step`.
#[inline(always)]
fn cut(range: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let Range { start, end } = range;
    (start / step..end.div_ceil(step)).map(move |i| start.max(i * step)..end.min((i + 1) * step))
}

/// Divides linear layers, which lie one below the other, into stripes of `step` rows: a layer, its
/// rows, and their output.
fn stripes<'a>(
    mut linear: PlaneMut<'a, u8>,
    region: &Region,
    step: usize,
) -> impl Iterator<Item = (usize, Range<usize>, PlaneMut<'a, u8>)> {
    (region.layers.clone())
        .flat_map(move |layer| cut(region.rows.clone(), step).map(move |rows| (layer, rows)))
        .map(move |(layer, rows)| (layer, rows.clone(), linear.take_rows(rows.len())))
}
