//! The fast path: whole vectors, in an order that suits the cache.
//!
//! [`Swizzle`] finds the vectors in the address tables. `gather` and `scatter` move them, and
//! `elements` serves the tables that have none.

mod elements;
mod gather;
mod scatter;
mod swizzle;
mod weave;

use std::ops::Range;

use rayon::prelude::*;

pub(super) use gather::detile;
pub(super) use scatter::tile;
pub(super) use swizzle::{Swizzle, Window};

use super::{Parameters, Tables};
use crate::simd::Isa;
use crate::{Execution, PlaneMut, Result};

/// Bytes in a cache line.
const LINE: usize = 64;

/// The bytes of each row that are moved before going down: the width of the widest block.
const PANEL: usize = 1024;

/// The fewest rows in a thread's share.
const BAND_ROWS: usize = 64;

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
        if self.parallel { jobs.par_bridge().for_each(&work) } else { jobs.for_each(work) }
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
    let tiled_layer = |layer: usize| &tiled[layer * parameters.slice_elements as usize * size..];
    let all_rows = linear.len() / row_bytes;
    let layers = PlaneMut::packed(linear, row_bytes, all_rows)?;
    match Swizzle::of_tables(tables, parameters) {
        Some(swizzle) => {
            let window = swizzle.window(parameters.blocks_per_row, 0..row_bytes, 0..rows);
            detile(&window, |layer| (tiled_layer(layer), 0), layers, strategy);
        }
        None => elements::detile(tables, parameters, tiled_layer, layers, strategy),
    }
    Ok(())
}

/// Cuts `range` at the multiples of `step`.
fn cut(range: Range<usize>, step: usize) -> impl Iterator<Item = Range<usize>> + Clone {
    let Range { start, end } = range;
    (start / step..end.div_ceil(step)).map(move |i| start.max(i * step)..end.min((i + 1) * step))
}

/// Divides layers that lie one below the other into bands: a layer, its rows, and their output.
fn bands(
    mut layers: PlaneMut<'_, u8>,
    rows: Range<usize>,
    step: usize,
) -> impl Iterator<Item = (usize, Range<usize>, PlaneMut<'_, u8>)> {
    (0..layers.height() / rows.len())
        .flat_map(move |layer| cut(rows.clone(), step).map(move |rows| (layer, rows)))
        .map(move |(layer, rows)| (layer, rows.clone(), layers.take_rows(rows.len())))
}
