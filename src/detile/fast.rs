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
mod work;

pub(super) use gather::detile;
pub(super) use padding::{add_padding, remove_padding};
pub(super) use scatter::tile;
pub(super) use swizzle::Swizzle;
pub(super) use work::{Region, Strategy};

use super::parameters::{Parameters, Tables};
use crate::{PlaneMut, Result};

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
