//! Detiling an element at a time, for tables that keep no quad together.

use std::ops::Range;

use super::work::{Region, STRIPE_ROWS, Strategy, cut, stripes};
use crate::PlaneMut;
use crate::detile::parameters::{Parameters, Tables};

/// The columns that are copied before going down, so that their blocks stay in the cache.
const PANEL_COLUMNS: usize = 256;

/// In `linear`, the layers lie one below the other.
pub(super) fn detile(
    tables: Tables<'_>,
    parameters: &Parameters,
    region: &Region,
    tiled: &[u8],
    linear: PlaneMut<'_, u8>,
    strategy: Strategy,
) {
    let copy = match parameters.bytes_per_element {
        1 => copy_stripe::<1>,
        2 => copy_stripe::<2>,
        4 => copy_stripe::<4>,
        8 => copy_stripe::<8>,
        12 => copy_stripe::<12>,
        _ => copy_stripe::<16>,
    };
    strategy.for_each(stripes(linear, region, STRIPE_ROWS), |(layer, rows, linear)| {
        copy(&tiled[layer * region.slab_bytes..], tables, parameters, rows, linear);
    });
}

fn copy_stripe<const SIZE: usize>(
    tiled: &[u8],
    tables: Tables<'_>,
    p: &Parameters,
    rows: Range<usize>,
    mut linear: PlaneMut<'_, u8>,
) {
    let tiled = tiled.as_chunks::<SIZE>().0;
    let [block_width, block_height, block_elements, blocks_per_row] =
        [p.block_width, p.block_height, p.block_elements, p.blocks_per_row].map(|n| n as usize);
    for panel in cut(0..p.width as usize, PANEL_COLUMNS) {
        // The start of each column's block, and its term or its column in the block table.
        let column = |x: usize| match tables {
            Tables::Xor { x_terms, .. } => x_terms[x & p.x_mask as usize] as usize,
            Tables::Block(_) => x % block_width,
        };
        let columns: Vec<_> =
            panel.clone().map(|x| (x / block_width * block_elements, column(x))).collect();

        for y in rows.clone() {
            let blocks = &tiled[y / block_height * blocks_per_row * block_elements..];
            let row = linear.row_mut(y - rows.start).as_chunks_mut().0;
            let elements = row[panel.clone()].iter_mut().zip(&columns);
            match tables {
                Tables::Xor { y_terms, .. } => {
                    let y_term = y_terms[y & p.y_mask as usize] as usize;
                    elements.for_each(|(to, &(block, term))| *to = blocks[block + (term ^ y_term)]);
                }
                Tables::Block(table) => {
                    let offsets = &table[y % block_height * block_width..];
                    elements
                        .for_each(|(to, &(block, x))| *to = blocks[block + offsets[x] as usize]);
                }
            }
        }
    }
}
